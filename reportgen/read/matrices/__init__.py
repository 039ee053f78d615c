"""Confusion matrices, wherever a file has put them.

`in_text`, `in_grids` and `in_json` each search one kind of content.
`as_tables` makes a `Table` of what they find.
"""
