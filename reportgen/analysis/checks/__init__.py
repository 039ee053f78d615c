"""The checks that make findings. `run.py` lists them."""
