"""Confusion matrices, wherever a file has put them."""
