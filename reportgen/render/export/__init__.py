"""The report's tables and charts, one at a time: for `export`, and for Python."""
