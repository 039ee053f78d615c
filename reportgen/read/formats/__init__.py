"""A reader for each kind of file, and for data that is already in memory. Each gives a `Table`."""
