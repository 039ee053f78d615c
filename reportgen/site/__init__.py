"""A static site of runs, in a folder or on a git branch."""
