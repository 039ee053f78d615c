"""The data behind the charts and the threshold slider."""
