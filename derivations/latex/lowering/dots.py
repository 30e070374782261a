"""Lowers sums, products and vectors that are written with dots, by finding their general term."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.symbols import split_digits, subscript_cells
from derivations.latex.tree import EMPTY, SyntaxNode, joined
from derivations.terms.operators import Op, Operator
from derivations.terms.term import ONE, Term, fresh_index, index, node, num, substitute


class Progression(NamedTuple):
    """The general term of items written with dots: x_i for i from 1 to n, for x_1 + … + x_n.

    The written items[start:stop] are the values of `body` as the index `over` runs from `first` to `last`.
    """

    body: Term
    over: Term
    first: Term
    last: Term
    start: int
    stop: int

    def bind(self, op: Operator) -> Term:
        """Return the term Σ or Π of the general term over its index range, as `op` is Op.SUM or Op.PROD."""
        return node(op, self.body, self.over, self.first, self.last)


def _generalise(
    a: SyntaxNode, b: SyntaxNode, hole: Callable[[SyntaxNode], SyntaxNode], ends: list[tuple[SyntaxNode, SyntaxNode]]
) -> SyntaxNode:
    """Return the tree that a and b share, with hole(part of b) wherever they differ.

    Each pair of differing parts is appended to `ends`.
    """
    if a.same(b):
        return a
    if a.kind == b.kind == "script":
        cells = [subscript_cells(side.children[1]) for side in (a, b)]
        if len(cells[0]) == 1 < len(cells[1]):
            cells[0] = split_digits(cells[0][0])
        if len(cells[0]) == len(cells[1]) > 1:
            below = joined("list", [_generalise(x, y, hole, ends) for x, y in zip(*cells, strict=True)])
            base, above = (_generalise(a.children[at], b.children[at], hole, ends) for at in (0, 2))
            return a._replace(children=(base, below, above))
    if a.children and (a.kind, a.text, len(a.children)) == (b.kind, b.text, len(b.children)):
        return a._replace(
            children=tuple(_generalise(x, y, hole, ends) for x, y in zip(a.children, b.children, strict=True))
        )
    ends.append((a, b))
    return hole(b)


def _without_squares(item: SyntaxNode) -> SyntaxNode:
    """Return a product with each square of a subscripted symbol as two factors: x_k x_k for x_k²."""
    factors: list[SyntaxNode] = []
    for factor in item.parts("product"):
        is_square = factor.kind == "script" and factor.children[2].is_("number", "2")
        factors += [factor._replace(children=(*factor.children[:2], EMPTY))] * 2 if is_square else [factor]
    return joined("product", factors)


def _common_pattern(a: SyntaxNode, b: SyntaxNode, hole: SyntaxNode) -> tuple[SyntaxNode, SyntaxNode, SyntaxNode] | None:
    """Return the pattern of a and b, and what fills its hole in each; None unless they differ in one index.

    One of them may have a square where the other has two factors, as x_1² and x_1 x_k have.
    """
    if a.kind == b.kind == "signed" and a.text == b.text:
        inner = _common_pattern(a.children[0], b.children[0], hole)
        return inner and (a._replace(children=inner[:1]), inner[1], inner[2])
    if len(a.parts("product")) != len(b.parts("product")):
        a, b = _without_squares(a), _without_squares(b)
    ends: list[tuple[SyntaxNode, SyntaxNode]] = []
    pattern = _generalise(a, b, lambda _: hole, ends)
    if not ends or not all(x.same(ends[0][0]) and y.same(ends[0][1]) for x, y in ends):
        return None
    fits = all(part.kind in ("number", "letter", "add", "signed") for end in ends[0] for part in end.walk())
    return (pattern, *ends[0]) if fits else None


def _is_next(a: SyntaxNode, b: SyntaxNode) -> bool:
    """True if b is a + 1, as 2 follows 1 and n follows n - 1."""

    def offset(end: SyntaxNode) -> tuple[str, int] | None:
        """Return ("n", -1) for n - 1, ("", 2) for 2, and None for anything more complex."""
        first, *rest = end.parts("add")
        if not rest:
            return ("", int(first.text)) if first.text.isdigit() else (first.text, 0)
        plain = len(rest) == 1 and rest[0].text in "+-" and rest[0].children[0].text.isdigit()
        return (first.text, int(rest[0].text + rest[0].children[0].text)) if plain else None

    before, after = offset(a), offset(b)
    return before is not None and after == (before[0], before[1] + 1)


def unused_index(context: LoweringContext, items: Sequence[SyntaxNode], *taken: Term) -> Term:
    """Return the term for a new index, whose letter is not in `items` or `taken` and is bound by no enclosing sum."""
    letters = {part.text for item in items for part in item.walk() if part.kind == "letter"}
    return fresh_index([*map(index, letters | context.bound), *taken])


def lower_with_indices(context: LoweringContext, pattern: SyntaxNode, *indices: Term) -> Term:
    """Convert the syntax tree `pattern` to a term, treating `indices` as if enclosing sums ran over them."""
    outer, context.bound = context.bound, context.bound | {each.data for each in indices}
    body = context.term(pattern)
    context.bound = outer
    return body


def _pair_pattern(
    item: SyntaxNode, last: SyntaxNode, holes: Sequence[SyntaxNode]
) -> tuple[SyntaxNode, tuple[int, int], SyntaxNode] | None:
    """Match a term such as a_1 a_2 with a last term a_{n-1} a_n.

    Return their pattern, the two numbers and n, or None if they do not match.
    """
    ends: list[tuple[SyntaxNode, SyntaxNode]] = []
    pattern = _generalise(item, last, lambda end: holes[0] if end.kind == "add" else holes[1], ends)
    places = [[end for end in ends if (end[1].kind == "add") is is_first] for is_first in (True, False)]
    if not all(place and all(a.same(place[0][0]) and b.same(place[0][1]) for a, b in place) for place in places):
        return None
    (first, before), (second, size) = places[0][0], places[1][0]
    fits = first.text.isdigit() and second.text.isdigit() and size.kind == "letter" and _is_next(before, size)
    return (pattern, (int(first.text), int(second.text)), size) if fits else None


def pair_progression(
    context: LoweringContext, items: Sequence[SyntaxNode], at: int, dots: SyntaxNode
) -> Progression | None:
    """Find the general term of a_1 a_2 + … + a_{n-1} a_n, as a sum over all pairs i < j or over neighbours.

    `items` are the summands, and the dots are items[at]. Return None if the items are not of this form. If the terms
    shown fit both sums, the vocabulary's choice decides, or else a leading factor 2 means all pairs; with neither, it
    raises AmbiguityError.
    """
    i = unused_index(context, items)
    j = unused_index(context, items, i)
    holes = [SyntaxNode("letter", each.data, (), dots.start, dots.end) for each in (i, j)]
    if not 0 < at < len(items) - 1 or (found := _pair_pattern(items[at - 1], items[at + 1], holes)) is None:
        return None
    pattern, shown, start = found[0], [found[1]], at - 1
    while start and (more := _pair_pattern(items[start - 1], items[at + 1], holes)) and more[0].same(pattern):
        shown, start = [more[1], *shown], start - 1
    steps = range(1, len(shown) + 1)
    runs = {"all": [(1, k + 1) for k in steps], "neighbours": [(k, k + 1) for k in steps]}
    if not (fitting := [name for name, run in runs.items() if run == shown]):
        return None
    # A factor of 2 is the mark of the cross terms of a square.
    usual = "all" if pattern.parts("product")[0].is_("number", "2") else None
    reading = fitting[0] if len(fitting) == 1 else context.choose("dotted-pairs", dots, usual)
    body, size = lower_with_indices(context, pattern, i, j), context.term(found[2])
    if reading == "all":
        return Progression(node(Op.SUM, body, j, ONE, size, node(Op.LT, i, j)), i, ONE, size, start, at + 2)
    return Progression(substitute(body, {j: i + 1}), i, ONE, size - 1, start, at + 2)


def find_progression(context: LoweringContext, items: Sequence[SyntaxNode], at: int, dots: SyntaxNode) -> Progression:
    """Find the general term and index range of items written with dots: x_i, i = 1 to n, for x_1, …, x_n.

    The dots are items[at]. Raises LatexError if the items around them show no pattern.
    """
    over = unused_index(context, items)
    hole = SyntaxNode("letter", over.data, (), dots.start, dots.end)
    found = _common_pattern(items[at - 1], items[at + 1], hole) if 0 < at < len(items) - 1 else None
    if found is None or found[1].kind == "add" or (found[1].kind == "letter" and found[1].text not in context.indices):
        raise dots.error("the terms on either side of these dots show no pattern")
    pattern, first, last = found
    start, stop = at - 1, at + 2
    while start and (more := _common_pattern(items[start - 1], items[at + 1], hole)) and more[0].same(pattern):
        if not _is_next(more[1], first):
            if more[1].kind != "number":
                break
            raise dots.error("the terms before these dots do not go up in ones")
        start, first = start - 1, more[1]
    while stop < len(items) and (more := _common_pattern(items[at - 1], items[stop], hole)) and more[0].same(pattern):
        if not _is_next(last, more[2]):
            break
        stop, last = stop + 1, more[2]
    if first.kind == "number" == last.kind and float(last.text) <= float(first.text):
        raise dots.error("the terms around these dots do not go up")
    run = Progression(
        lower_with_indices(context, pattern, over), over, context.term(first), context.term(last), start, stop
    )
    context.limited_sums.append(run.bind(Op.SUM))
    return run


def run_before_odd_term(
    context: LoweringContext, items: Sequence[SyntaxNode], at: int, dots: SyntaxNode
) -> Progression | None:
    """Find the general term of a dotted sum whose last term breaks the pattern by one letter.

    For a_1 b_1 + a_2 b_2 + … + a_n c_n, return a_i b_i for i from 1 to n − 1, leaving the last term to be read as
    written. The dots are items[at]. Return None if the items are not of this form, or if the last term may belong to
    another sequence, as in x_1 + x_2 + … + y_m.
    """
    if not 1 < at < len(items) - 1:
        return None
    ends: list[tuple[SyntaxNode, SyntaxNode]] = []
    _generalise(items[at - 1], items[at + 1], lambda part: part, ends)
    odd = [(usual, written) for usual, written in ends if usual.kind == written.kind == "letter"]
    if len(odd) != 1 or len(ends) < 2:
        return None
    [(usual, written)] = odd
    if len(ends) == 2 and usual.text.lower() != written.text.lower():
        return None
    expected = _generalise(items[at - 1], items[at + 1], lambda part: usual if part is written else part, [])
    run = find_progression(context, [*items[: at + 1], expected], at, dots)
    return run._replace(last=run.last + num(-1), stop=at + 1) if run.start < at - 1 else None


def find_dots(items: Sequence[SyntaxNode]) -> int | None:
    """Return the position of the first dots among the items, or None."""
    return next((at for at, item in enumerate(items) if item.kind == "dots"), None)


def dotted_vector(context: LoweringContext, items: Sequence[SyntaxNode], op: Operator) -> Term | None:
    """Return the column vector (Op.COLUMN) or diagonal matrix (Op.DIAG) with entries written as x_1, …, x_n.

    Return None if the items have no dots. Raises LatexError unless they follow one pattern from index 1 to the end.
    """
    at = find_dots(items)
    if at is None:
        return None
    run = find_progression(context, items, at, items[at])
    if (run.start, run.stop, run.first) != (0, len(items), ONE):
        raise items[at].error("entries with dots are read only if they run from the first to the last")
    return node(op, run.body, run.over, run.last)
