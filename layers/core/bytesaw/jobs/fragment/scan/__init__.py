"""The scan of an X12 source. It plans pieces as spans, and knows no piece format and no transaction set."""
