"""Where the models fail: the wrong rows, suspect labels and weak spots."""
