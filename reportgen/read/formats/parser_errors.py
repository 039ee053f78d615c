"""The errors of other libraries' parsers, for quoting in a message."""

_LONGEST_REASON = 200


def brief_reason(error: BaseException) -> str:
    """Return the start of an error's first line."""
    first_line = str(error).partition("\n")[0]
    return first_line[:_LONGEST_REASON]
