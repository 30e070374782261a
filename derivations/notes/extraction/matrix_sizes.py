"""Read the sizes that a sentence gives its matrices: "R is m × k", "an m × k matrix R", or R ∈ ℝ^{m × k}."""

from derivations.latex import SyntaxNode
from derivations.latex.tree import scripts
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.facts import FOREVER, ShapeFact
from derivations.notes.parsing.parsed import ParsedFormula, Span
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import Shape, sym

# How many tokens may part a size from the matrix that follows it.
_REACH = 3


def record_matrix_sizes(found: FactCollector, prose: TokenisedSentence) -> None:
    """Add to `found` the matrix dimensions that a sentence states, as in "R is m × k" or R ∈ ℝ^{m × k}.

    A size is skipped if it could belong to more than one matrix.
    """
    waiting: list[Symbol] = []
    for at, formula in prose.formulas():
        shape, own = _shape_in(formula), _lone_capitals(formula)
        if shape is None:
            waiting += own
            continue
        after = [token.formula for token in prose.tokens[at + 1 : at + 1 + _REACH] if token.formula]
        names = own or waiting or [name for each in after[:1] for name in _lone_capitals(each)]
        if len(set(names)) == 1:
            span = Span(formula.extents.sentence.start, formula.extents.section.end)
            place = formula.maths.place(formula.sides[0].start, formula.sides[-1].end)
            found.shapes[names[0]].append(ShapeFact(span=span, guessed_until=FOREVER, place=place, shape=shape))
        waiting = []


def _lone_capitals(formula: ParsedFormula) -> list[Symbol]:
    """Return, as a list, the capital that a formula with no step opens with, if that is its whole first side."""
    term = formula.sides[0].term if formula.sides and not formula.links else None
    return [term.data] if term and term.op == Op.SYM and term.data.is_capital else []


def _shape_in(formula: ParsedFormula) -> Shape | None:
    """Return m and k if the formula is m × k, or ends in ℝ^{m × k}; or else None."""
    side = formula.sides[-1] if formula.sides and not formula.links else None
    if side is None or side.tree is None or not (r"\times" in side.tex or "×" in side.tex):
        return None
    base, _, above = scripts(side.tree)
    parts: tuple[SyntaxNode, ...] = (above if base.is_("font", r"\mathbb") else side.tree).parts("product")
    if len(parts) == 3 and parts[0].kind == parts[2].kind == "letter" and parts[1].kind == "mark":
        return sym(parts[0].text), sym(parts[2].text)
    return None
