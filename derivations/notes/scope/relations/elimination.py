"""Use earlier equations as a reader would: solve each for one symbol, and put the solution in everywhere.

A constraint acts only on the outermost polynomial of a claim. A solution also reaches inside exp, log and inverses.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.work_limits import BudgetSpentError, OutOfReachError, UndefinedError, WorkBudget
from derivations.notes.facts import PremiseFact
from derivations.notes.parsing.term_forms import has_matrices, has_moments
from derivations.notes.scope.interpretation import Dependency, Interpretation
from derivations.terms.operators import Op, Operator
from derivations.terms.printing import to_text
from derivations.terms.setting import Assumption, Definition, Setting, is_definable
from derivations.terms.term import ONE, ZERO, Term, equal, node, substitute, with_customary_indices

_WORK_FOR_AN_EQUATION = 3_000
_INVERSES: Mapping[Operator, Callable[[Term], Term]] = {
    Op.LOG: lambda value: node(Op.EXP, value),
    Op.EXP: lambda value: node(Op.LOG, value),
    Op.SQRT: lambda value: value**2,
}


class _Solution(NamedTuple):
    """An equation solved for a symbol: head = body, provided that `divisor` is not zero."""

    head: Term
    body: Term
    divisor: Term = ONE


def with_lemmas_solved(reading: Interpretation, may_have_matrices: bool) -> Interpretation:
    """Return the reading with each earlier equation turned into a definition, where it can be solved for a symbol.

    An equation that cannot be solved stays a constraint. The report cites the equation as written in either case.
    If the letters may be matrices, only an equation with a lone symbol on one side is solved.
    """
    setting, dependencies = reading.setting, dict(reading.dependencies)
    for key, dependency in reading.dependencies.items():
        is_lemma = isinstance(dependency.fact, PremiseFact) and dependency.fact.kind == "lemma"
        if not (is_lemma and isinstance(key, Assumption) and key.value):
            continue
        others = setting.without(key)
        solutions = _solutions(key.value, others, reading.claims[0], may_have_matrices)
        if solution := next((each for each in solutions if _can_define(each, others)), None):
            name = solution.head.data
            shapes = {other: shape for other, shape in others.shapes.items() if other != name}
            setting = replace(others.defining(Definition(solution.head, solution.body)), shapes=shapes)
            dependencies[name] = dependencies.pop(key)
            if solution.divisor.names:
                condition = to_text(node(Op.NE, with_customary_indices(solution.divisor), ZERO))
                dependencies[condition] = Dependency(condition, "guess")
    return replace(reading, setting=setting, dependencies=dependencies)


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
    solution = next((each for each in _linear_solutions(equation, Setting(), equation) if each.head is unknown), None)
    return solution and solved_for(unknown, piece, solution.body)


def _pieces_with(unknown: Term, formula: Term) -> set[Term]:
    """Return the largest parts of the formula that have the unknown, and are no sums, products or quotients."""
    if unknown.data not in formula.names:
        return set()
    if formula.op not in (Op.ADD, Op.NEG, Op.MUL, Op.DIV) and not (formula.op == Op.POW and formula.args[1] is -ONE):
        return {formula}
    return set().union(*[_pieces_with(unknown, each) for each in formula.args])


def _can_define(solution: _Solution, setting: Setting) -> bool:
    """True if the solved symbol is so far arbitrary, and its solution does not lead back to it."""
    head, body = solution.head, solution.body
    if not is_definable(head) or setting.meaning(head.data) or head.data in setting.size.names:
        return False
    has_a_law = any(subject.data == head.data for fact in setting.assumptions for subject in fact.subjects)
    return not has_a_law and body.free <= head.free and head.data not in setting.names_used_by(body)


def _solutions(equation: Term, setting: Setting, claim: Term, may_have_matrices: bool) -> Iterator[_Solution]:
    """Yield the ways to solve the equation, the most useful first."""
    left, right = equation.args
    as_written = [_Solution(left, right), _Solution(right, left)]
    if Op.LOG not in (left.op, right.op):
        yield from as_written
    is_plain = not any(has_matrices(term) or has_moments(term) for term in (equation, claim))
    if is_plain and not (may_have_matrices or setting.has_matrices):
        yield from _linear_solutions(_without_logarithm(equation), setting, claim)
    yield from as_written


def _without_logarithm(equation: Term) -> Term:
    """Return a = exp(b) for log(a) = b, on whichever side the logarithm is. Any other equation is unchanged."""
    for side, other in (equation.args, equation.args[::-1]):
        if side.op == Op.LOG:
            return equal(side.args[0], node(Op.EXP, other))
    return equation


def _linear_solutions(equation: Term, setting: Setting, claim: Term) -> list[_Solution]:
    """Return a solution for each symbol in which the equation is linear, once its fractions are cleared.

    Those with a number for their coefficient come first, and then those on the left of the claim.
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
                found.append(_Solution(atom, (-powers[0] * powers[1] ** -1).term(), powers[1].term()))
    subjects = claim.args[0].names
    return sorted(found, key=lambda each: (bool(each.divisor.names), each.head.data not in subjects, each.head.key))
