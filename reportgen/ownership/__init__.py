"""Whether a file is still exactly as we wrote it. No other file is ever replaced or deleted.

ledger.py   the checksums of what was written, which lie beside it. `Ledger.is_ours` decides
marks.py    what our files carry to say that they came from us
shapes.py   how a file is judged that no ledger lists, such as one of release 1.1
on_disk.py  checks and writes a folder's files. A site's `Writer` does so for any place, and asks the ledger too
"""
