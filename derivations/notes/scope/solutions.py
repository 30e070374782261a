"""Solve one equation for a symbol, where it is linear in that symbol or can be unwrapped until it is."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.work_limits import BudgetSpentError, OutOfReachError, UndefinedError, WorkBudget
from derivations.terms.operators import Op, Operator
from derivations.terms.setting import Setting
from derivations.terms.term import ONE, Term, equal, node, substitute

_WORK_FOR_AN_EQUATION = 3_000
_INVERSES: Mapping[Operator, Callable[[Term], Term]] = {
    Op.LOG: lambda value: node(Op.EXP, value),
    Op.EXP: lambda value: node(Op.LOG, value),
    Op.SQRT: lambda value: value**2,
}


class Solution(NamedTuple):
    """An equation solved for a symbol: head = body, provided that `divisor` is not zero."""

    head: Term
    body: Term
    divisor: Term = ONE


def linear_solutions(equation: Term, setting: Setting, claim: Term) -> list[Solution]:
    """Return a solution for each symbol in which the equation is linear, once its fractions are cleared.

    A solution of 0 is left out, so ab = 0 has none. The result is also empty if the equation is too large or undefined.
    `claim` only sets the order: solutions that divide by a number come first, and then those for a symbol on its left
    side.
    """
    budget = WorkBudget()
    budget.limit = _WORK_FOR_AN_EQUATION
    found = []
    with suppress(OutOfReachError, UndefinedError, BudgetSpentError):
        polynomial = Normaliser(setting, budget).value(equation.args[0] - equation.args[1]).numerator
        for atom in polynomial.atoms():
            powers = polynomial.in_powers_of(atom) if atom.op == Op.SYM else {}
            # With no constant term the solution would be 0, though it may be the other factor that vanishes.
            if powers.keys() == {0, 1}:
                found.append(Solution(atom, (-powers[0] * powers[1] ** -1).term(), powers[1].term()))
    subjects = claim.args[0].names
    return sorted(found, key=lambda each: (bool(each.divisor.names), each.head.data not in subjects, each.head.key))


def solved_for(unknown: Term, formula: Term, value: Term) -> Term | None:
    """Return the only value of the symbol `unknown` at which the formula can equal `value`, or None if none is found.

    It is found if the formula nests logarithms, exponentials, roots and ratios of linear terms round the unknown.
    """
    if formula is unknown:
        return value
    if formula.op in _INVERSES:
        return solved_for(unknown, formula.args[0], _INVERSES[formula.op](value))
    pieces = _pieces_with(unknown, formula)
    if len(pieces) != 1 or formula in pieces:
        return None
    [piece] = pieces
    equation = equal(substitute(formula, {piece: unknown}), value)
    solution = next((each for each in linear_solutions(equation, Setting(), equation) if each.head is unknown), None)
    return solution and solved_for(unknown, piece, solution.body)


def _pieces_with(unknown: Term, formula: Term) -> set[Term]:
    """Return the largest parts of the formula that have the unknown, and are no sums, products or quotients."""
    if unknown.data not in formula.names:
        return set()
    if formula.op not in (Op.ADD, Op.NEG, Op.MUL, Op.DIV) and not (formula.op == Op.POW and formula.args[1] is -ONE):
        return {formula}
    return set().union(*[_pieces_with(unknown, each) for each in formula.args])
