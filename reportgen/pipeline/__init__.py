"""Wires the stages together. The command and the Python functions both come through here."""
