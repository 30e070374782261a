"""Bytes as text."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence

from charset_normalizer import from_bytes

from numeric.errors import DataError

_SAMPLE = 20_000


def decode(data: bytes, expected: Sequence[str] = ()) -> tuple[str, str]:
    """The text and its encoding. Numbers say little of an encoding, so words that are `expected` in it decide."""
    try:
        text, encoding = data.decode("utf-8-sig"), "utf_8"
    except UnicodeDecodeError as error:
        matches = from_bytes(_sample(data, error.start), threshold=1)
        best = max(matches, key=lambda match: sum(word in str(match) for word in expected), default=None)
        text, encoding = (data.decode(best.encoding, "replace"), best.encoding) if best else ("\0", "")
    if "\0" in text:
        raise DataError("it is not a text table, a workbook or a Stata file; save it as CSV (UTF-8)")
    return text, encoding


def _sample(data: bytes, around: int) -> bytes:
    """Whole lines near one byte, since trying every encoding on a long file is slow. UTF-16 is known at once."""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return data
    end = data.find(b"\n", around + _SAMPLE)
    return data[data.rfind(b"\n", 0, max(around - _SAMPLE, 0)) + 1 : end if end > 0 else None]
