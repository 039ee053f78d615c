"""Each kind of file, read as a `Table`. Nothing here knows what the columns mean."""
