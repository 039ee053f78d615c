"""Whether a file is still exactly as we wrote it. No other file is ever replaced or deleted.

ledger.py   the checksums of what was written, which lie beside it
shapes.py   how a file is judged that no ledger lists, such as one of release 1.1
on_disk.py  checks and writes files by those two. A site's `Writer` does the same for any place
"""
