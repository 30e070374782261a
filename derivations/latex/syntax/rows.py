"""Groups the tokens of a display into the items of its rows, and finds the comments among them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from derivations.latex.commands import TokenKind
from derivations.latex.syntax.tokens import LatexToken

# How far along a row to look, so that the work stays in step with its length.
LOOKAHEAD = 100
_OPENER_OF = {"close": "open", "}": "{", "end": "begin"}
SEPARATORS = ("joint", "text", "aside", ",", "gap", "&", ".")
_LABEL = r"[A-Z]+\.?[0-9]+"
_TAG = re.compile(
    r"\(\s*(?:[0-9]+(?:\.[0-9]+)*[a-z]?|[*]+|[ivx]+|\\(?:star|ast|dagger))\s*\)"
    rf"|[(\[]\s*{_LABEL}(?:[-,+ ]+{_LABEL})*\s*[)\]]"
)


class RowItem(NamedTuple):
    """One item in a row of a display: a token outside all brackets, or a bracket with all that it holds.

    A bracket is a `group`, or an `aside` if it is a comment. A `script` is a sign after _ or ^. `label` is what is
    written above a sign.
    """

    kind: TokenKind | Literal["group", "script", "aside"]
    tokens: list[LatexToken]
    label: str = ""

    @property
    def text(self) -> str:
        """The text of the first token."""
        return self.tokens[0].text

    @property
    def is_operator(self) -> bool:
        """True if the item is a plus, a minus, or a sign of multiplication or division."""
        return self.kind == "plus" or (self.kind == "mark" and self.text in (r"\cdot", "*", "/"))


def _closing_positions(tokens: list[LatexToken]) -> dict[int, int]:
    """Map the position of each opening bracket to that of its closing one.

    A bracket that is still open at the next aligned sign is left out.
    """
    partners: dict[int, int] = {}
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token.kind in ("open", "{", "begin"):
            opened.append(at)
        elif token.kind in _OPENER_OF:
            while token.kind != "close" and opened and tokens[opened[-1]].kind == "open":
                opened.pop()
            if opened and tokens[opened[-1]].kind == _OPENER_OF[token.kind]:
                partners[opened.pop()] = at
        elif token.kind == "sign" and at and tokens[at - 1].kind in ("&", "row"):
            while opened and tokens[opened[-1]].kind == "open":
                opened.pop()
    return partners


def row_items(tex: str, tokens: list[LatexToken]) -> Iterator[RowItem]:
    """Yield the top-level items of the tokenised LaTeX `tex`: single tokens, and whole brackets as one item each.

    An item of kind `row` marks each line break.
    """
    partners, at, previous = _closing_positions(tokens), 0, "row"
    systems: set[int] = set()  # The ends of arrays that hold equations, and so are rows of the display.
    while at < len(tokens):
        token, last = tokens[at], partners.get(at, at)
        is_braced_system = token[:2] == ("open", r"\{") and at + 1 < len(tokens) and tokens[at + 1].kind == "begin"
        inner = at + 1 if is_braced_system else at
        if tokens[inner].kind == "begin" and previous in ("row", "joint", "text", "gap") and inner in partners:
            inside = tokens[inner : partners[inner]]
            if any(part.kind == "sign" for part in inside):
                systems.update((partners[inner], last))
                token, last = token._replace(kind="row"), inner
        if at in systems:
            item = RowItem("row", [token])
        elif token.kind == "stack" and (stacked := _stacked_sign(tex, tokens, at, partners)):
            item, last = stacked
        elif previous in ("^", "_") and token.kind in ("mark", "plus"):
            item = RowItem("script", [token])
        elif token.kind == "row" or last == at:
            item = RowItem(token.kind, [token])
        else:
            item = RowItem("group", tokens[at : last + 1])
        yield item
        at, previous = last + 1, previous if item.kind == "&" else item.kind


def _stacked_sign(tex: str, tokens: list[LatexToken], at: int, partners: dict[int, int]) -> tuple[RowItem, int] | None:
    r"""If \overset{label}{=} starts at `at`, return it as one item, with the position of its last token."""
    second = partners.get(at + 1, at + 1) + 1
    last = partners.get(second, second)
    body = [token for token in tokens[second : last + 1] if token.kind not in ("{", "}")]
    inner = _stacked_sign(tex, tokens, second + 1, partners) if body and body[0].kind == "stack" else None
    if inner and inner[1] == last - 1:  # An arrow with one label above it and another below.
        body = inner[0].tokens
    if len(body) != 1 or body[0].kind not in ("sign", "joint"):
        return None
    label = f"{tex[tokens[at + 1].start : tokens[second - 1].end]} {inner[0].label if inner else ''}"
    label = re.sub(r"\\(?:text|math)[a-z]*|\\rm|[{}]", "", label).strip()
    return RowItem(body[0].kind, [body[0]], label), last


def is_aside(tex: str, row: list[RowItem], at: int) -> bool:
    """True if the bracket row[at] is a comment at the end of a side: (i != j), (by independence) or (3)."""
    item = row[at]
    if item.text not in "([" or (at + 1 < len(row) and row[at + 1].kind not in SEPARATORS):
        return False
    before = row[at - 1] if at else RowItem("gap", item.tokens)
    kinds = {token.kind for token in item.tokens}
    apart = before.kind in ("gap", "&", ",", ".")
    if before.is_operator or before.kind == "sign" or (kinds & {"bar", "mid", "begin", "big", "brace"} and not apart):
        return False
    if apart and any(other.kind == "sign" for other in row[max(at - LOOKAHEAD, 0) : at]):
        following_sign = at > 1 and (row[at - 2].kind == "sign" or row[at - 2].is_operator)
        if not following_sign and (_TAG.fullmatch(tex, item.tokens[0].start, item.tokens[-1].end) or "word" in kinds):
            return item.tokens[1].kind == "word" or "word" not in kinds or "sign" in kinds
    is_comment = "text" in kinds or _has_a_sign_of_its_own(item)
    return is_comment and "begin" not in kinds and not _takes_arguments(row, at)


def _has_a_sign_of_its_own(bracket: RowItem) -> bool:
    """True if the bracket holds a relation sign outside any inner bracket. (1 - P(X > c)) has none."""
    depth = 0
    for token in bracket.tokens:
        if token.kind in ("open", "close"):
            depth += 1 if token.kind == "open" else -1
        elif token.kind == "sign" and depth == 1:
            return True
    return False


def _takes_arguments(row: list[RowItem], at: int) -> bool:
    """True if the bracket row[at] holds the arguments of what stands before it, as in P(X = 1)."""
    if not at:
        return False
    before = row[at - 1]
    if before.kind in ("word", "bad") or (at > 1 and row[at - 2].kind == "font"):
        return True
    is_touching = before.tokens[-1].end == row[at].tokens[0].start
    is_subscript = at > 1 and row[at - 2].kind == "_"
    return (is_touching and (before.kind == "letter" or before.text == "1" or is_subscript)) or before.text in (
        "P",
        "I",
    )


def has_sign_ahead(row: list[RowItem], at: int, until: tuple[str, ...]) -> bool:
    """True if a relation sign comes at or after row[at], before any item of a kind in `until`."""
    for position in range(at, min(len(row), at + LOOKAHEAD)):
        if row[position].kind == "sign" or row[position].kind in until:
            return row[position].kind == "sign"
    return False
