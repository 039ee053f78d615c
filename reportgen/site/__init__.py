"""A static site of runs, in a folder, on a git branch or at an address.

plan.py        works out what a publish changes; writer.py gives the files their content
layout.py      the paths of those files, and names.py the names that may be part of one
place.py       what a site is read through. folder.py, branch.py and remote.py each give one, and apply a plan
git.py         runs git; scratch.py makes the temporary repository, and elsewhere.py searches the other branches
manifest.py    the records of site.json; entries.py makes a run's, and trends.py a series'
runs.py        reads the runs that a site holds
series.py      which series a report belongs to
baselines.py   which run it is held against
index.py       the front page, with the words of descriptions.py and the charts of history.py
comparable.py  the numbers by which the front page compares any two runs
"""
