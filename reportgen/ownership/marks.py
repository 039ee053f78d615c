"""The marks by which a file says that it came from us. A marked file may still have been changed since."""

PAGE_MARK = b"<!-- a reportgen report -->"
SITE_MARK = b"<!-- a reportgen site -->"
PDF_ID = b"reportgen"
PDF_MARK = b"/ID [(" + PDF_ID
JSON_MARK = b'"format":"reportgen"'
CSV_HEADER = "model,metric,class,by,group,across,value,se,low,high,method,reason"

_END_BYTES = 1 << 17


def _without_spaces(content: bytes) -> bytes:
    return b"".join(content.split())


def has_mark(content: bytes, mark: bytes) -> bool:
    """Look for a mark near either end of a file. Spaces do not count, since tools reformat."""
    ends = content[:_END_BYTES] + content[-_END_BYTES:]
    return _without_spaces(mark) in _without_spaces(ends)
