"""Which encoding a text file is in. GB18030 and Windows-1252 often both decode, so the text decides."""

import codecs
import re

from reportgen.errors import InputError, quoted

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WESTERN_SIGNS = "€£°§±µ²³½×«»‘’“”„–—…•©®™¿¡\xa0"


def checked_name(encoding: str) -> str:
    try:
        b"a".decode(encoding, "ignore")  # Also refuses codecs that are not for text.
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise InputError(f"--encoding {quoted(encoding)} is not known. Try utf-8, gb18030 or cp1252.") from None


def evident(head: bytes) -> str | None:
    """The encoding that a byte order mark shows, or the zero bytes of UTF-16."""
    if marked := next((name for mark, name in _MARKS if head.startswith(mark)), None):
        return marked
    even, odd = head[0:4096:2].count(0), head[1:4096:2].count(0)
    if max(even, odd) > max(1, len(head[:4096]) // 16) and min(even, odd) * 4 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decoded(data: bytes, encoding: str) -> str | None:
    try:
        return codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeDecodeError:
        return None


def _reads_as_chinese(text: str) -> bool:
    """Nearly all in GB2312, and not just its rare half, which is where pairs of accented letters land."""
    codes = [char.encode("gb2312", "ignore") for char in set(re.findall(r"[^\x00-\x7f]", text))]
    common = sum(bool(code) and code[0] <= 0xD7 for code in codes)
    return sum(map(bool, codes)) >= 0.9 * len(codes) and common >= 0.4 * len(codes)


def _reads_as_western(text: str) -> bool:
    """Accented letters stand in ordinarily cased words, among plain ones."""

    def is_ordinary(word: str) -> bool:
        if len(word) > 1 and not re.search("[A-Za-z]", word):
            return False
        letters = word.strip(_WESTERN_SIGNS)
        parts = re.split(f"[{_WESTERN_SIGNS}]|(?<=[a-z])(?=[A-Z])", letters)
        cased = all(
            not p or (p.isalpha() and (p.islower() or p.replace("ß", "").isupper() or p.istitle())) for p in parts
        )
        return cased and not re.search(r"[^\x00-\x7f]{4}|[ÃÂ][^\x00-\x7f]", word)

    words = {word for word in re.findall(r"[A-Za-z\x80-\uffff]+", text) if not word.isascii()}
    return sum(map(is_ordinary, words)) >= 0.9 * len(words)


def judged(data: bytes, place: str) -> str:
    """For text that is not UTF-8. `data` starts at the start of a line."""
    data = b"\n".join(line for line in data.splitlines() if not line.isascii())[: 1 << 18]
    texts = {name: _decoded(data, name) for name in ("gb18030", "cp1252")}
    tests = {"gb18030": _reads_as_chinese, "cp1252": _reads_as_western}
    plausible = [name for name, text in texts.items() if text and tests[name](text)]
    if len(plausible) == 1:
        return plausible[0]
    readings = "".join(f" As {name} it reads {quoted(text.splitlines()[0])}." for name, text in texts.items() if text)
    raise InputError(
        f"{place}: the text is not UTF-8, and its encoding is unclear.{readings} "
        "Give --encoding, such as gb18030, big5 or cp1252, or save the file as UTF-8."
    )
