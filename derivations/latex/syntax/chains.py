"""Splits a display into chains, such as a = b = c, and parses each side on its own."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from derivations.latex.commands import CONNECTIVES
from derivations.latex.syntax.parser import parse_tokens
from derivations.latex.syntax.rows import LOOKAHEAD, SEPARATORS, RowItem, has_sign_ahead, is_aside, row_items
from derivations.latex.syntax.sign_labels import LAW_SIGNS, arrow_sign, pop_sign_labels
from derivations.latex.syntax.tokeniser import tokenise
from derivations.latex.syntax.tokens import LatexToken
from derivations.latex.tree import LatexError, LocatedText, SyntaxNode

MAX_LENGTH = 200_000
# What separates a chain from the one before it. The first chain of a display has "start".
Joint: TypeAlias = Literal["start", "row", "implies", "iff", "comma", "gap", "text", "colon", "aside"]
_JOINT_OF_TOKEN: dict[str, Joint] = {"implies": "implies", "iff": "iff", "colon": "colon"}


class DisplaySide(NamedTuple):
    """One expression in a chain such as a = b = c: its offsets, and its syntax tree or else its parse error.

    It has neither if nothing is written there, as when a display starts with "=" to continue an earlier one.
    """

    start: int
    end: int
    tree: SyntaxNode | None = None
    error: LatexError | None = None

    @property
    def empty(self) -> bool:
        """True if nothing is written on this side."""
        return self.tree is None and self.error is None


class RelationSign(NamedTuple):
    """The relation sign between two sides. `op` is its standard spelling, and `label` any text above it."""

    op: str
    start: int
    end: int
    label: str = ""


class DisplayChain(NamedTuple):
    """A parsed chain of expressions joined by relation signs, such as a = b <= c, from one piece of LaTeX maths.

    `joint` says what separates it from the previous chain. `before` and `after` are the words around it.
    """

    sides: tuple[DisplaySide, ...]
    signs: tuple[RelationSign, ...]
    joint: Joint
    before: tuple[LocatedText, ...]
    after: tuple[LocatedText, ...]
    start: int
    end: int


@dataclass(eq=False)
class _ChainDraft:
    """A chain that is still being collected. Its sides are lists of tokens."""

    joint: Joint
    before: list[LocatedText]
    sides: list[list[LatexToken]] = field(default_factory=lambda: [[]])
    signs: list[RelationSign] = field(default_factory=list)
    after: list[LocatedText] = field(default_factory=list)
    columns: set[int] = field(default_factory=set)  # Those in which its signs are aligned.

    @property
    def unfinished(self) -> bool:
        """True if the last side is empty, or ends in an operator or an opening bracket."""
        last = self.sides[-1]
        is_script = len(last) > 1 and last[-2].kind in ("^", "_")
        return not last or (not is_script and RowItem(last[-1].kind, last[-1:]).is_operator) or last[-1].kind == "open"


class _ChainSplitter:
    """Collects the chains of a display, row by row, into `drafts`."""

    def __init__(self, tex: str) -> None:
        self.tex = tex
        self.drafts: list[_ChainDraft] = []
        self.above: list[_ChainDraft] = []  # The chains of the row before.
        self.row: list[_ChainDraft] = []
        self.current: _ChainDraft | None = None
        self.joint: Joint | None = "start"  # What will separate the next chain from the last.
        self.words: list[LocatedText] = []

    def read_row(self, row: list[RowItem], asides: bool = True) -> None:
        """Add one row's items to the chains. If `asides` is false, no bracket is taken for a comment."""
        if asides:
            row = [
                item._replace(kind="aside") if item.kind == "group" and is_aside(self.tex, row, at) else item
                for at, item in enumerate(row)
            ]
        column = 0
        for at, item in enumerate(row):
            if item.kind == "&":
                column += 1
            if item.kind == "sign":
                aligned = "&" in (row[at - 1].kind if at else "", row[at + 1].kind if at + 1 < len(row) else "")
                self.add_sign(item, column if aligned else -1)
            elif item.kind in SEPARATORS:
                self.read_separator(row, at)
            else:
                if self.current is None:
                    self.current = self.chain_with_open_side(row, at) or self.begin_chain()
                self.current.sides[-1] += item.tokens
        if self.row:
            self.row[0].after += self.words
            self.above, self.row, self.words = self.row, [], []
        self.end_chain("row")

    def end_chain(self, joint: Joint) -> None:
        """End the current chain, and record what separates it from the next. An arrow outranks spaces and rows."""
        self.current = None
        outranks = (
            self.joint is None
            or joint in ("implies", "iff")
            or (joint == "text" and self.joint in ("gap", "comma"))
            or (joint == "row" and self.joint not in ("implies", "iff", "start"))
        )
        if outranks:
            self.joint = joint

    def begin_chain(self) -> _ChainDraft:
        """Start a new chain in this row, and return it."""
        draft = _ChainDraft(self.joint or "gap", self.words)
        self.drafts.append(draft)
        return self.resume_chain(draft, keep_words=True)

    def resume_chain(self, draft: _ChainDraft, keep_words: bool = False) -> _ChainDraft:
        """Carry a chain on in this row, and return it. Waiting words go after it, unless `keep_words`."""
        if not keep_words:
            draft.after += self.words
        self.row.append(draft)
        self.joint, self.words = None, []
        return draft

    def chain_above(self, column: int) -> _ChainDraft | None:
        """Return the chain of the previous row that a sign in this column carries on, if any.

        The column is -1 for a sign that is not aligned.
        """
        aligned = [
            draft for draft in self.above[:LOOKAHEAD] if column in draft.columns and draft not in self.row[:LOOKAHEAD]
        ]
        if column >= 0 and aligned:
            return aligned[0]
        if self.row:
            return None
        main = [draft for draft in self.above if draft.joint in ("implies", "iff")] or self.above[:1]
        return main[-1] if main else None

    def chain_with_open_side(self, row: list[RowItem], at: int) -> _ChainDraft | None:
        """Return the chain of the previous row whose last side goes on with row[at], if any."""
        above = None if self.row else self.chain_above(-1)
        if above is None or self.joint != "row" or self.words:
            return None
        first, has_sign = row[at], has_sign_ahead(row, at, ("joint", "text", "aside"))
        indented = any(item.kind == "gap" for item in row[:at]) and any(item.kind == "&" for item in row[:at])
        if above.unfinished or (first.is_operator and (first.text != "-" or not has_sign or indented)):
            return self.resume_chain(above)
        if at and not has_sign and above.signs:
            token = first.tokens[0]
            above.sides[-1].append(token._replace(kind="bad", text="this row has no sign to join it to the one before"))
            return self.resume_chain(above)
        return None

    def add_sign(self, item: RowItem, column: int) -> None:
        """Add a relation sign to the current chain, to the chain above, or else to a new chain."""
        if self.current is None:
            named = (
                self.words
                and not _is_comment(self.words[-1].text)
                and self.tex[self.words[-1].end : item.tokens[0].start].strip(" &\t") == ""
            )
            above = None if named else self.chain_above(column) or (self.row[-1] if self.row else None)
            if named:
                text, start, end = self.words.pop()
                self.current = self.begin_chain()
                self.current.sides[0].append(LatexToken("text", text, start, end))
            else:
                self.current = self.resume_chain(above) if above else self.begin_chain()
        draft, token = self.current, item.tokens[0]
        if token.text == "→":
            token = token._replace(text=arrow_sign(f"{item.label} {self.tex[token.start : token.end]}"))
        if draft.signs and not draft.sides[-1] and draft.signs[-1].op == token.text:
            draft.signs.pop()  # One row ends with the sign, and the next repeats it.
        else:
            draft.sides.append([])
        draft.signs.append(RelationSign(token.text, token.start, token.end, item.label))
        draft.columns.add(column)

    def read_separator(self, row: list[RowItem], at: int) -> None:
        """Handle row[at], which may end the chain: words, an aside, an arrow, punctuation, a gap or an &."""
        item, draft = row[at], self.current
        start, end = item.tokens[0].start, item.tokens[-1].end
        if item.kind == "text":
            if draft and draft.unfinished and not _is_comment(item.text):
                draft.sides[-1] += item.tokens
                return
            self.words.append(LocatedText(item.text, start, end))
            self.end_chain("text")
        elif item.kind == "aside":
            self.read_aside(item)
        elif item.kind == "joint":
            if item.text == "colon" and draft and not draft.signs and draft.sides[0] and draft is self.drafts[-1]:
                first = draft.sides[0][0].start
                self.words = [*draft.before, LocatedText(self.tex[first:end], first, end)]
                self.drafts.pop()
                self.row.pop()
            self.end_chain(_JOINT_OF_TOKEN[item.text])
        elif draft and _ends_chain(row, at, draft):
            self.end_chain("gap" if item.kind in ("gap", "&") else "comma")
        elif draft and item.kind in (",", "."):
            draft.sides[-1] += item.tokens
        elif draft and draft.signs and not draft.unfinished and _starts_column(row, at):
            draft.sides[-1].append(item.tokens[0]._replace(kind="bad", text="the next column may be a comment"))

    def read_aside(self, item: RowItem) -> None:
        """Handle a comment in brackets. One with a relation becomes chains of its own, and any other becomes words."""
        start, end = item.tokens[0].start, item.tokens[-1].end
        self.end_chain("gap")
        if not any(token.kind == "sign" for token in item.tokens):
            self.words.append(LocatedText(re.sub(r"\\text[a-z]*|[{}]", "", self.tex[start:end]), start, end))
            return
        inner = _ChainSplitter(self.tex)
        inner.joint = "aside"
        inner.read_row([part for part in row_items(self.tex, item.tokens[1:-1]) if part.kind != "row"], asides=False)
        for draft in inner.drafts:
            draft.joint = "aside"
        self.drafts += inner.drafts


def _is_comment(text: str) -> bool:
    """True if these words are a comment, such as "by (3)", and not the name of a quantity."""
    first = text.split()[0].lower().rstrip(",:")
    return first in CONNECTIVES or text[0] in "([" or text[-1] in ":,."


def _ends_chain(row: list[RowItem], at: int, draft: _ChainDraft) -> bool:
    """True if the comma, full stop, gap or & at row[at] ends the chain."""
    ahead = next((k for k in range(at + 1, min(len(row), at + LOOKAHEAD)) if row[k].kind not in ("gap", "&")), None)
    if ahead is None or row[ahead].kind in ("joint", "text", "aside", ",", "."):
        return row[at].kind in (",", ".") and (ahead is None or row[ahead].kind != "," or row[at].kind == ".")
    if not draft.signs or draft.unfinished:
        return False
    if row[at].kind in (",", "."):
        return has_sign_ahead(row, ahead, (",", "joint", "text")) or (
            row[at + 1].kind in ("gap", "&") and not _continues_list(draft, row[ahead])
        )
    if row[ahead].kind == "sign":
        return [item.kind for item in row[at:ahead]].count("&") > 1  # The next pair of columns.
    if row[ahead].is_operator and (
        row[ahead].text != "-" or [item.kind for item in row[ahead + 1 : ahead + 2]] == ["&"]
    ):
        return False
    return has_sign_ahead(row, ahead, ("joint", "text", "aside")) or (
        row[at].kind == row[at + 1].kind == "&" and not row[ahead].is_operator
    )


def _starts_column(row: list[RowItem], at: int) -> bool:
    """True if row[at] is an & with a factor after it, and no operator joins that factor to the side."""
    following = row[at + 1] if at + 1 < len(row) else row[at]
    is_factor = following.kind not in (*SEPARATORS, "sign") and not following.is_operator
    return row[at].kind == "&" and is_factor and any(item.kind == "sign" for item in row[max(at - LOOKAHEAD, 0) : at])


def _continues_list(draft: _ChainDraft, following: RowItem) -> bool:
    r"""True if the item after a comma goes on with a list such as 1, 2, \dots, n."""
    return following.kind in ("dots", "number") or draft.sides[-1][-1].kind == "dots"


def _parse_side(tokens: list[LatexToken], at: int) -> DisplaySide:
    """Parse one side, keeping any error. An empty side is placed at the offset `at`."""
    if not tokens:
        return DisplaySide(at, at)
    start, end = tokens[0].start, tokens[-1].end
    try:
        return DisplaySide(start, end, parse_tokens(tokens))
    except LatexError as error:
        return DisplaySide(start, end, error=error.with_traceback(None))


def _parse_chain(draft: _ChainDraft) -> DisplayChain:
    for at, sign in enumerate(draft.signs):
        if sign.op in LAW_SIGNS and (label := pop_sign_labels(draft.sides[at], draft.sides[at + 1])):
            draft.signs[at] = sign._replace(label=f"{sign.label} {label}".strip())
    places = [draft.signs[0].start if draft.signs else 0, *[sign.end for sign in draft.signs]]
    sides = tuple(map(_parse_side, draft.sides, places))
    before, after = tuple(draft.before), tuple(draft.after)
    return DisplayChain(sides, tuple(draft.signs), draft.joint, before, after, sides[0].start, sides[-1].end)


def split(tex: str, words: Collection[str] = ()) -> list[DisplayChain]:
    """Split LaTeX maths, which may have many rows, into parsed chains of relations such as a = b = c, in order.

    This never raises: a side that cannot be parsed holds its error. `words` are runs of letters to read as one name.
    """
    return list(_split(tex, frozenset(words)))


# Cached, since prose repeats a few short formulas, and the callers of `split` share no object.
@lru_cache(maxsize=1024)
def _split(tex: str, words: frozenset[str]) -> tuple[DisplayChain, ...]:
    if len(tex) > MAX_LENGTH:
        error = LatexError(f"a display of more than {MAX_LENGTH} characters", 0, len(tex))
        return (DisplayChain((DisplaySide(0, len(tex), error=error),), (), "start", (), (), 0, len(tex)),)
    splitter, row = _ChainSplitter(tex), []
    for item in [*row_items(tex, tokenise(tex, words)), RowItem("row", [])]:
        if item.kind != "row":
            row.append(item)
        elif row:
            splitter.read_row(row)
            row = []
    if splitter.drafts:
        splitter.drafts[-1].after += splitter.words
    return tuple(map(_parse_chain, splitter.drafts))
