"""From a file to a typed table, with notes on what was decided."""
