"""Finds known names, such as SSE and Var, and ordinary words in a run of letters."""

import re
from functools import lru_cache

from derivations.latex.commands import FUNCTION_OF_WORD, OPTIMA

_KNOWN_NAMES = sorted(
    {*FUNCTION_OF_WORD, *OPTIMA, "lim", "plim", "rank", "SE", "se", "OLS", "Pr", "Prob", "Res", "Reg", "Tot", "Err"}
    - {"E", "V"},
    key=lambda w: (-len(w), w),
)
# Sums of squares and mean squares, however they are abbreviated.
_SQUARES = (
    r"(?:Reg|Res|Tot|[A-Z])SS(?![A-Z])|SS(?:[Rr]e[gs]|[Tt]ot|TO|T[Rr]|A[BC]|B[CL]|[A-Z])?|R?MS[ER]|MS(?:T[Rr]|A[BC]|B[CL]|[ABCTW])"
    r"|(?:MS|SP)(?![A-Z])|S[CQ][ERT]"
    r"|S[XY][XY]|S[xy][xy]"
)
_NAME_OR_LETTER = re.compile("|".join([_SQUARES, *_KNOWN_NAMES, "."]))
_PRONOUNCEABLE = re.compile(r"[A-Za-z](?=[a-z]{3})[a-z]*[aeiou][a-z]*|age|[A-Z][a-z]{3,}(?:[A-Z][a-z]+)+")


def is_sum_of_squares(name: str) -> bool:
    """True if the letters are a customary name, three or more long, of a sum of squares or a mean square."""
    return len(name) > 2 and re.fullmatch(_SQUARES, name) is not None


# Cached, since a text repeats a few runs of letters, and each lexer lives for only one formula.
@lru_cache(maxsize=4096)
def split_letters(run: str) -> tuple[str, ...]:
    """Split a run of letters into single letters and known names: "nSSE" gives n and SSE. A word stays whole."""
    parts = _NAME_OR_LETTER.findall(run)
    is_word = _PRONOUNCEABLE.fullmatch(run) and not (len(parts) == 2 and len(parts[0]) == 1)
    return (run,) if is_word else tuple(parts)
