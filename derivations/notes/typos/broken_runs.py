"""Finds a term that breaks the pattern of its neighbours, as the last does in a_1 X_1 + a_2 X_2 + … + a_n x_n."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from derivations.latex import SyntaxNode
from derivations.latex.commands import GREEK
from derivations.latex.lowering.symbols import subscript_cells
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY
from derivations.notes.typos.typo import Typo


class _Factor(NamedTuple):
    """A subscripted symbol in a term, with each part spelled out."""

    node: SyntaxNode
    accents: tuple[str, ...]
    letter: str
    cells: tuple[str, ...]
    power: str


class _Item(NamedTuple):
    """A term of a run, as its subscripted symbols and the spelling of everything else."""

    node: SyntaxNode
    factors: tuple[_Factor, ...]
    frame: tuple[str, ...]

    @property
    def symbols(self) -> tuple[tuple[tuple[str, ...], str], ...]:
        """The accents and the letter of each factor."""
        return tuple((factor.accents, factor.letter) for factor in self.factors)

    @property
    def cells(self) -> tuple[tuple[_Factor, str], ...]:
        """Each part of each subscript, with the factor that has it."""
        return tuple((factor, cell) for factor in self.factors for cell in factor.cells)


class _Run(NamedTuple):
    """The terms round some dots: the two before them, and the one after.

    `first` is None unless it has the same symbols as `second`.
    """

    first: _Item | None
    second: _Item
    last: _Item
    is_a_sum: bool


def broken_run(side: SyntaxNode) -> Typo | None:
    """Return a typing slip if a term of a series written with dots breaks the pattern of the others; or else None.

    Its letter, accent, square or subscript may differ, as the last term's does in a_1 X_1 + a_2 X_2 + … + a_n x_n.
    """
    for run in _runs(side):
        if found := _other_symbol(run) or _lost_square(run) or _stray_subscript(run):
            factor, difference = found
            shown = ", ".join(spell(item.node) for item in (run.first, run.second) if item)
            reason = f"the terms {shown}, …, {spell(run.last.node)} follow no one pattern"
            return Typo(reason, f"the {difference} of {spell(factor.node)} is out of step")
    return None


def _runs(side: SyntaxNode) -> Iterator[_Run]:
    """Yield the run at each set of dots in a sum, a list, or a row or a column of a matrix."""
    for part in side.walk():
        if part.kind in ("add", "list"):
            yield from _runs_in(part.children, is_a_sum=part.kind == "add")
        elif part.kind == "matrix" and len({len(row.children) for row in part.children}) == 1:
            for column in zip(*[row.children for row in part.children], strict=True):
                yield from _runs_in(column, is_a_sum=False)


def _runs_in(nodes: Sequence[SyntaxNode], is_a_sum: bool) -> Iterator[_Run]:
    """Yield the runs of these terms whose two ends are written in the same form."""
    terms = [node.children[0] if node.kind == "signed" else node for node in nodes]
    for at in (at for at in range(1, len(terms) - 1) if terms[at].kind == "dots"):
        second, last = _as_item(terms[at - 1]), _as_item(terms[at + 1])
        if second.frame != last.frame or not any(cell[:1].isdigit() for _, cell in second.cells):
            continue
        if any(_is_like(_as_item(each), second) for each in terms[at + 2 : at + 3]) and second.symbols != last.symbols:
            continue  # Two sequences take turns, as in x_1, y_1, …, x_n, y_n.
        first = _as_item(terms[at - 2]) if at > 1 else None
        yield _Run(first if first and _is_like(first, second) else None, second, last, is_a_sum)


def _is_like(a: _Item, b: _Item) -> bool:
    return a.frame == b.frame and a.symbols == b.symbols


def _other_symbol(run: _Run) -> tuple[_Factor, str] | None:
    """Return the one factor of the last term that has another accent or case, or, after two terms, another letter."""
    pairs = zip(run.second.factors, run.last.factors, strict=True)
    unlike = [(a, b) for a, b in pairs if (a.accents, a.letter) != (b.accents, b.letter)]
    if len(unlike) != 1:
        return None
    before, after = unlike[0]
    if before.letter == after.letter:
        return after, "accent"
    is_shown = before.letter.lower() == after.letter.lower() or run.first is not None
    return (after, "letter") if is_shown and before.accents == after.accents else None


def _lost_square(run: _Run) -> tuple[_Factor, str] | None:
    """Return the factor of a sum's last term that lacks the square which the two terms before the dots have."""
    if run.first is None or not run.is_a_sum:
        return None
    columns = zip(run.first.factors, run.second.factors, run.last.factors, strict=True)
    return next(((c, "exponent") for a, b, c in columns if a.power == b.power == "2" and not c.power), None)


def _stray_subscript(run: _Run) -> tuple[_Factor, str] | None:
    """Return a factor whose subscript does not move as it does in the other two terms."""
    if run.first is None or not _is_like(run.second, run.last):
        return None
    items = (run.first, run.second, run.last)
    if len({tuple(len(factor.cells) for factor in item.factors) for item in items}) > 1:
        return None
    places = list(zip(*[item.cells for item in items], strict=True))
    for (_, a), (factor, b), (_, c) in places:
        if a == c != b:
            return factor, "subscript"
    for one, other in combinations(places, 2):
        if stray := _out_of_step(one, other):
            return stray, "subscript"
    return None


def _out_of_step(one: Sequence[tuple[_Factor, str]], other: Sequence[tuple[_Factor, str]]) -> _Factor | None:
    """Return the factor that fails to move with another, given both at the three terms of a run.

    Their subscripts must agree at the first term and one more. The terms of a double sum, as in a_1 b_1 + a_1 b_2 + … +
    a_n b_n, rightly disagree at the second, so there one of the two must be a Greek coefficient.
    """
    agree = [a == b for (_, a), (_, b) in zip(one, other, strict=True)]
    letters = one[0][0].letter, other[0][0].letter
    if letters[0] == letters[1]:
        return None
    if agree == [True, True, False] and one[0][1] != one[1][1]:
        return one[2][0] if one[2][1].isdigit() else other[2][0]
    if agree == [True, False, True] and one[0][1] != one[2][1] and any(each in GREEK for each in letters):
        return one[1][0] if one[1][1] == one[0][1] else other[1][0]
    return None


def _as_factor(node: SyntaxNode) -> _Factor | None:
    """Return the node taken apart if it is one letter with a subscript, wherever its accents stand; else None."""
    accents, below, above, part = [], EMPTY, EMPTY, node
    while part.kind in ("script", "accent", "font") or part.is_("group", "{"):
        if part.kind == "accent":
            accents.append(part.text)
        elif part.kind == "script":
            below = below if part.children[1] is EMPTY else part.children[1]
            above = above if part.children[2] is EMPTY else part.children[2]
        part = part.children[0]
    if part.kind != "letter" or below is EMPTY:
        return None
    cells = [cell.children[0] if cell.is_("group", "(") else cell for cell in subscript_cells(below)]
    return _Factor(node, tuple(accents), part.text, tuple(map(spell, cells)), spell(above))


def _as_item(node: SyntaxNode) -> _Item:
    factors, frame, stack = [], [], [node]
    while stack:
        part = stack.pop()
        if factor := _as_factor(part):
            factors.append(factor)
            frame.append("factor")
        else:
            frame.append(f"{part.kind} {part.text} {len(part.children)}")
            stack += part.children[::-1]
    return _Item(node, tuple(factors), tuple(frame))
