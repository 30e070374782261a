"""Bytes as text: the one place where the encoding of a data file, a class list or notes is decided."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LATIN = ("cp1252", "iso8859-1", "cp1250", "iso8859-2", "cp1254", "cp1257", "mac-roman", "cp850")
_OTHER_SCRIPTS = (
    *("cp1251", "koi8-r", "cp866", "cp1253", "cp1255", "cp1256", "cp874"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
# A few accents fit many code pages, so the commonest gets a head start by this factor.
_WESTERN_ODDS = 2
# The score of a reading that looks garbled is divided by this.
_GARBLED_ODDS = 10
# A reading is in doubt unless it scores this many times as high as any other.
_CLEAR_LEAD = 2
# Readings are compared on this many bytes, from so many before the first that is not ASCII.
_EXCERPT, _LEAD_IN = 20_000, 100


@dataclass(frozen=True)
class Decoded:
    """The result of decoding a file's bytes: the `text`, and the name of the `encoding` that it was found to be in.

    `is_doubtful` is True if another encoding fits nearly as well.
    """

    text: str
    encoding: str
    is_doubtful: bool = False


def decode(data: bytes, expected: Sequence[str] = ()) -> Decoded | None:
    """Return the bytes as text in their likeliest encoding, or None if they are not text.

    An encoding that gives the `expected` words is preferred.

    >>> decode("Größe".encode("cp1252")).text
    'Größe'
    >>> decode("año".encode("cp1252"), expected=["ańo"]).encoding
    'cp1250'
    """
    import chardet

    # chardet scores only the start of what it is given, and ASCII says nothing of a code page. UTF-16 holds zeros.
    first = None if b"\0" in data or data.isascii() else re.search(rb"[\x80-\xff]", data)
    telling = data[max(first.start() - _LEAD_IN, 0) :] if first else data
    found = chardet.detect_all(
        telling,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=(*_UNICODE, *_LATIN, *_OTHER_SCRIPTS),
        prefer_superset=True,
    )
    scores = {codecs.lookup(each["encoding"]).name: each["confidence"] for each in found if each["encoding"]}
    if not scores:
        return None
    encoding, is_doubtful = next(iter(scores)), False
    if first and len(scores) > 1:
        encoding, is_doubtful = _likeliest(telling[:_EXCERPT], scores, expected)
    text = data.decode(encoding, "replace")
    return None if "\0" in text else Decoded(text, encoding, is_doubtful)


def _likeliest(excerpt: bytes, scores: dict[str, float], expected: Sequence[str]) -> tuple[str, bool]:
    """Return the best of the scored encodings for bytes that are not all ASCII, and whether it is in doubt."""
    # Encodings that give the same text are one reading, which goes by the commonest of them.
    readings: dict[str, list[str]] = {}
    for encoding in sorted(scores, key=lambda each: each != "cp1252"):
        readings.setdefault(excerpt.decode(encoding, "replace"), []).append(encoding)
    # Other scripts write whole words outside ASCII. A lone byte is an accent or a sign.
    has_runs = bool(re.search(rb"[\x80-\xff]{2}", excerpt))

    def fitness(text: str) -> tuple[int, bool]:
        folded = _folded(text)
        found = sum(_folded(word) in folded for word in expected if not word.isascii())
        return found, has_runs or readings[text][0] in _LATIN

    def score(text: str) -> float:
        return max(scores[encoding] for encoding in readings[text]) / (_GARBLED_ODDS if _looks_garbled(text) else 1)

    fittest = max(map(fitness, readings))
    rivals = {readings[text][0]: score(text) for text in readings if fitness(text) == fittest}
    best = max(rivals, key=lambda each: rivals[each] * (_WESTERN_ODDS if each == "cp1252" else 1))
    is_close = any(_CLEAR_LEAD * rivals[each] >= rivals[best] for each in rivals if each != best)
    return best, is_close or (not best.startswith("utf") and _has_utf8_line(excerpt))


def _has_utf8_line(data: bytes) -> bool:
    """True if a line outside ASCII is valid UTF-8, as in a file that was put together from two."""
    return any(not line.isascii() and "\ufffd" not in line for line in data.decode("utf-8", "replace").split("\n"))


def _looks_garbled(text: str) -> bool:
    """True if it has a control character outside ASCII, or an accented capital after a small letter, as in JosÈ."""
    after_small = re.findall(r"(?<=[a-z])[^\x00-\x7f]", text)
    return bool(re.search(r"[\x80-\x9f]", text)) or any(map(str.isupper, after_small))


def _folded(text: str) -> str:
    return normalize("NFC", text).casefold()
