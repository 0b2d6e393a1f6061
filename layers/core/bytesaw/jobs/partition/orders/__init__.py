"""Files with record types, where a header record opens an order and its details follow."""
