"""Files at an address, through fsspec: `store.py` reads and writes them, and `lease.py` makes jobs on S3 take turns."""
