"""What a reader should know besides the numbers. Each finding is declared once, as `finding.py` explains."""
