"""The catalogue's properties of a least-squares line, verified on one sample."""

from collections.abc import Iterator
from fractions import Fraction

from derivations.document import Block, Inline, Paragraph, Strong
from derivations.keys.calculation.arithmetic import Equality, joined, worked
from derivations.keys.line.formulas import QUANTITIES
from derivations.keys.line.tables import working_table
from derivations.keys.line.worked_line import WorkedLine
from derivations.steps.catalogue import entry, formula
from derivations.terms import models
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, rewrite, substitute

# The intercept's weights are written out, so that the key needs no further symbol.
_WEIGHT, _MEANING = entry("intercept-weights").given[0].args
_INTERCEPT = rewrite(formula("intercept-weights"), lambda part: _MEANING if part is _WEIGHT else part)
PROPERTIES = {
    "Property 1": ("The line passes through the means.", [formula("line-through-means")]),
    "Property 2": ("The fitted values have the same mean as the observed ones.", [formula("fitted-mean")]),
    "Property 3": ("The residuals sum to zero.", [formula("residual-sum")]),
    "Property 4": ("The residuals are uncorrelated with the fitted values.", [formula("residual-fitted")]),
    "Property 5": ("The residuals are uncorrelated with the regressor.", [formula("residual-regressor")]),
    "Property 6": (
        "The estimates are weighted sums of the responses.",
        [*entry("slope-weights").statements[::-1], _INTERCEPT],
    ),
    "The weights": (
        "Their sums do not depend on the responses.",
        [formula(name) for name in ("weights-sum", "weights-regressor", "weights-squares")],
    ),
}


def _sums(term: Term) -> list[Term]:
    return [part for part in term.walk() if part.op == Op.SUM]


def _worked_side(line: WorkedLine, side: Term) -> list[Equality]:
    inputs: dict[Term, Fraction] = {each: line.exercise.total(each.args[0]) for each in _sums(side)}
    names = line.sheet.graph.named_in(substitute(side, dict.fromkeys(inputs, N)))
    inputs |= {QUANTITIES[name].symbol: line.sheet.value(name) for name in names}
    return worked(side, inputs, set(), line.sheet.places)


def verified_properties(line: WorkedLine) -> Iterator[Block]:
    """Yield the solution that checks the properties of least squares, such as Σeᵢ = 0, in numbers on this sample.

    It is a table of the columns needed, and then a paragraph for each property with its sides worked out.
    """
    relations = [relation for _, each in PROPERTIES.values() for relation in each]
    tabled = (models.fitted, models.residual, models.k, models.k * models.y)
    bodies = [each.args[0] for relation in relations for each in _sums(relation) if each.args[0] not in tabled]
    yield Paragraph("These columns, with those of the working table, give every sum that is needed.")
    yield working_table(line.exercise, bodies, line.sheet.places)
    for name, (words, each) in PROPERTIES.items():
        shown: list[Inline] = []
        for relation in each:
            left, right = sorted(relation.args, key=lambda side: side.op in (Op.SYM, Op.MEAN, Op.NUM))
            shown += ["; ", joined(line.exercise.written(left), _worked_side(line, left))]
            if right.op != Op.NUM:
                shown += [" and ", joined(line.exercise.written(right), _worked_side(line, right))]
        yield Paragraph([Strong(f"{name}. "), words.replace(".", ": "), *shown[1:], "."])
