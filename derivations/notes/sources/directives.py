"""Instructions to betahat in comments, such as `% betahat: assume ...` and `<!-- betahat: skip -->`."""

from __future__ import annotations

import re
from bisect import bisect_left

from derivations.latex.commands import SIGNS
from derivations.notes.sources.document import Maths, Waiver
from derivations.notes.sources.places import FilePlace, SourceFile

STATEMENTS = ("define", "assume", "model", "notation")
WAIVERS = ("skip", "wrong", "off", "on")
DIRECTIVE = re.compile(
    r"(?:%+|<!--+)\s*betahat\s*:\s*(?P<key>[\w-]*)[\s:=]*(?P<value>.*?)(?:-->)?\Z", re.DOTALL | re.IGNORECASE
)
_RELATION = re.compile("|".join(re.escape(sign) + ("(?![a-zA-Z])" if sign[0] == "\\" else "") for sign in SIGNS))
# In a sentence, x ∈ S and n → ∞ only lead up to the formula that a comment is meant for.
_RANGE = re.compile(r"∈|\\in(?![a-zA-Z])|(?:→|\\to|\\rightarrow)\s*(?:∞|\\infty)")


def has_relation(tex: str) -> bool:
    r"""True if the LaTeX has a relation sign, such as =, \leqslant, \approx or \to."""
    return _RELATION.search(tex) is not None


def find_waivers(source: SourceFile, comments: list[tuple[str, int, int]], formulas: list[Maths]) -> list[Waiver]:
    """Return the stretches of a file that its `betahat: skip`, `wrong` and `off` comments exempt from checking.

    Each of `comments` is (keyword, start offset, end offset). `off` covers all up to `on`. After other text, `skip` and
    `wrong` cover that line, or the display that the line closes. On a line of their own they cover the next line of the
    formula that they are in, or else the next formula.
    """
    if not comments:
        return []
    text, found = source.text, []
    claims = (each for each in formulas if has_relation(each.text if each.display else _RANGE.sub("", each.text)))
    spans = [(maths.origins[0], maths.origins[-1] + 1) for maths in claims]
    off: int | None = None

    for key, start, end in [*comments, ("on", len(text), len(text))]:
        if key == "off":
            off = start if off is None else off
        elif key != "on":
            found.append(Waiver("skip" if key == "skip" else "wrong", _covered(source, spans, start, end)))
        elif off is not None:
            found.append(Waiver("skip", source.place(off, start)))
            off = None
    return found


def _covered(source: SourceFile, spans: list[tuple[int, int]], start: int, end: int) -> FilePlace:
    """Return the place that a `skip` or `wrong` comment at these offsets applies to.

    `spans` has the start and end of each formula that holds a relation.
    """
    text = source.text
    line_start, at = text.rfind("\n", 0, start) + 1, bisect_left(spans, start, key=lambda span: span[1])
    is_inside = at < len(spans) and spans[at][0] <= start
    if text[line_start:start].strip(" \t>"):
        closes = not is_inside and at and re.match(r"[\s>]*(\$\$|\\\]|\\end\b)", text[line_start:start])
        if closes or (not is_inside and at and spans[at - 1][1] >= line_start):
            line_start = min(line_start, spans[at - 1][0])
        elif re.fullmatch(r"[\s>]*(\$\$|\\\[|\\begin\{.*\})\s*", text[line_start:start]) and is_inside:
            return source.place(start, spans[at][1])
        return source.place(line_start, _line_end(text, start))
    if is_inside:
        return source.place(end, _line_end(text, _line_end(text, end) + 1))
    return source.place(end, _line_end(text, spans[at][1] - 1) if at < len(spans) else end)


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return end if end >= 0 else len(text)
