"""A flat file cut into pieces of so many records, with record types kept or left out."""
