"""The formulas. numpy and the standard library only, and no I/O."""
