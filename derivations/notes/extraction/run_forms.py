"""Recognise the regressors of a model that is written with dots or a sum, as β_1 x_i1 + … + β_k x_ik is."""

from dataclasses import replace

from derivations.notes.parsing.parsed import ParsedDocument
from derivations.notes.parsing.term_forms import COLUMN_COUNT_LETTERS, factors
from derivations.terms.fits import i, j, run_of
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, sym

_COEFFICIENT_LETTERS = ("b", "B", "w")


def split_regressor_sum(term: Term, at: frozenset[Term]) -> list[tuple[Symbol, Term]]:
    """Split a model's term Σ_j β_j x_ij into [(β_j, the regressors x_i1, …, x_ik as one term)]; [] for other terms.

    `at` has the observation's index, i. A sum from j = 0 also gives a first pair (β_0, 1), since x_i0 is 1 by
    convention.
    """
    if term.op != Op.SUM or len(term.args) != 4 or len(at) > 1:
        return []
    body, number, first, last = term.args
    pair = sorted(factors(body), key=lambda each: not _is_coefficient(each, number))
    if len(pair) != 2 or not _is_coefficient(pair[0], number) or first.op != Op.NUM or first.data > 2:
        return []
    name, regressor = pair[0].data, pair[1]
    is_member = (
        regressor.op == Op.SYM
        and set(regressor.args) == {number, *at}
        and not (regressor.data.accents or regressor.data.is_greek)
    )
    if not is_member or regressor.data.below != "#" * (1 + len(at)) or last.free or len(last.names) != 1:
        return []
    indices = [j if arg is number else i for arg in regressor.args] if at else [i, j]
    run = run_of(sym(regressor.data.with_below("##"), *indices), ONE if first is ZERO else first, last)
    return [(name.with_below("0"), ONE), (name, run)] if first is ZERO else [(name, run)]


def _is_coefficient(term: Term, number: Term) -> bool:
    if term.op != Op.SYM or term.args != (number,) or term.data.below != "#":
        return False
    return bool(term.data.is_greek or term.data.letter in _COEFFICIENT_LETTERS)


def width_of_design(matrix: Term) -> Term | None:
    """Return the number of columns of a matrix of x_ij written with dots both ways, or None for any other term.

    That is k, or k + 1 if a column of ones comes first.
    """
    has_ones = matrix.op == Op.MATRIX and len(matrix.args) == matrix.data == 2 and matrix.args[0].op == Op.ONES
    match matrix.args[1] if has_ones else matrix:
        case Term(Op.COLUMN, (Term(Op.TRANSPOSE, (Term(Op.COLUMN, (Term(Op.SYM, _, name), _, width)),)), _, _)):
            if name.lower() == "x_{##}" and width.data in COLUMN_COUNT_LETTERS:
                return width + 1 if has_ones else width
    return None


def with_index_order_of_the_text(model: Regression, text: ParsedDocument) -> Regression:
    """Return the model with x_ji for x_ij, if the document writes the observation's index last and never first.

    Otherwise the model is unchanged. A model that is written without that index does not show the order.
    """
    if model.run is None:
        return model
    member = model.run.args[0]
    terms = (side.term for formula in text.formulas.values() for side in formula.sides if side.term)
    places = {
        part.args.index(i)
        for term in terms
        if member.data in term.names
        for part in term.walk()
        if part.op == Op.SYM and part.data == member.data and i in part.args
    }
    numbered_first = (
        text.symbol_counts[member.data.with_below("1#")] or text.symbol_counts[member.data.with_below("2#")]
    )
    if places != {1} and (places or not numbered_first):
        return model
    run = run_of(member.with_args([j, i]), *model.run.args[2:])
    return replace(model, regressors=tuple(run if each is model.run else each for each in model.regressors))
