"""Bytes as text."""

from collections.abc import Sequence

from charset_normalizer import from_bytes

from numeric.errors import DataError


def decode(data: bytes, expected: Sequence[str] = ()) -> tuple[str, str]:
    """The text and its encoding. Numbers say little of an encoding, so words that are `expected` in it decide."""
    try:
        readings = [(data.decode("utf-8-sig"), "utf_8")]
    except UnicodeDecodeError:
        readings = [(str(match), match.encoding) for match in from_bytes(data, threshold=1)]
    best = max(readings, key=lambda reading: sum(word in reading[0][:100_000] for word in expected), default=None)
    if best is None or "\0" in best[0]:
        raise DataError("it is not a text table, a workbook or a Stata file; save it as CSV (UTF-8)")
    return best
