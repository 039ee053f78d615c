"""Charts: Altair builds each kind once, over named data. Users' text is only ever a data value."""
