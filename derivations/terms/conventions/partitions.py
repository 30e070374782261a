"""What a symbol means beside a partitioned regression y = X₁β₁ + X₂β₂ + ε."""

from derivations.terms.conventions.convention import Convention
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.operators import Op
from derivations.terms.projections import projection_onto
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term, node, sorted_by_key, sym


def of_partition(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formula for a symbol of the partitioned regression y = X₁β₁ + X₂β₂ + ε; None for any other.

    P_1 or H_1 is the projection onto X₁, and M_1 is I less that. X, β and β̂ are their two blocks joined.
    """
    model = fit.model
    if not model.is_partitioned or name.slots:
        return None
    if name.bare in ("M", "P", "H") and (
        block := next((x for x in model.regressors if x.data.below == name.below), None)
    ):
        projection = projection_onto(block)
        return Convention(
            (node(Op.IDENTITY, fit.size) - projection if name.letter == "M" else projection,), is_usual=True
        )
    if all(each.data.bare == name for each in model.regressors):
        return Convention((node(Op.MATRIX, *sorted_by_key(model.regressors), data=2),), is_usual=True)
    for blocks in (model.parameters, model.estimates):
        if all(each.bare == name for each in blocks):
            return Convention((_stacked(blocks),), is_usual=True, is_standard=blocks is model.estimates)
    return None


def _stacked(names: tuple[Symbol, ...]) -> Term:
    return node(Op.MATRIX, *map(sym, sorted(names)), data=1)
