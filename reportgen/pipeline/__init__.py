"""What the command and the Python functions do, from options to files.

evaluation.py      the stages in their order, from inputs or a saved report to `Results`
evaluated.py       what that gives: the results, and the wrong rows
deferred.py        puts off the charts and findings of a small run in Python
saved_reports.py   opens a saved report
provenance.py      what a report records of its making
presentation.py    how it is to look
baseline.py        finds what --baseline names, and sets the results against it
wrong_rows.py      gathers errors.csv
saving.py          writes a report's files; exporting.py writes one table or chart
publishing.py      takes a saved report to a site
remote_reports.py  finds and fetches a report or a site at an address
"""
