"""Find where a step uses the formula of a function at a point that may lie outside its stated domain."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from derivations.notes.facts import DefinitionFact, PremiseFact
from derivations.notes.scope.interpretation import Dependency
from derivations.terms.events import is_bound_variable
from derivations.terms.floats import approximately, is_arithmetic
from derivations.terms.mass_functions import FROM_LIMIT, UP_TO_LIMIT
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.symbol import symbol
from derivations.terms.term import Term, substitute

# The lower and the upper limit of each variable of integration. None stands for no limit.
_Ranges: TypeAlias = Mapping[Term, tuple[Term | None, Term | None]]
_Functions: TypeAlias = Mapping[str, DefinitionFact]


def guesses_on_domains(terms: Iterable[Term], used: Iterable[Dependency]) -> list[str]:
    """Return a phrase for each call in the terms whose argument is not plainly in its function's stated domain.

    `used` has the definitions and values that the step relies on. A letter with no value is taken to be in the domain.
    """
    facts = [each.fact for each in used]
    functions = {each.head.data: each for each in facts if isinstance(each, DefinitionFact) and each.head.op == Op.CALL}
    if all(each.domain == () for each in functions.values()):
        return []
    equations = (each.relation.args for each in facts if isinstance(each, PremiseFact) and each.relation.op == Op.EQ)
    values = {letter: value for letter, value in equations if letter.op == Op.SYM}
    calls = (call for term in terms for call in _calls_outside(substitute(term, values), functions, {}))
    return [f"the formula for {name} also holds at {point}" for name, point in dict.fromkeys(calls)]


def _calls_outside(term: Term, functions: _Functions, ranges: _Ranges) -> Iterator[tuple[str, str]]:
    """Yield the function and the point, in words, of each such call in the term and in the formulas that it calls."""
    if term.op == Op.INTEGRAL:
        ranges = {**ranges, term.args[1]: _limits(term)}
    for each in term.args:
        yield from _calls_outside(each, functions, ranges)
    if term.op != Op.CALL:
        return
    name = symbol(term.data)
    fact = functions.get(term.data) or (functions.get(name.with_above("")) if set(name.above) == {"'"} else None)
    if fact is None or len(fact.head.args) != len(term.args):
        return
    point = dict(zip(fact.head.args, term.args, strict=True))
    if fact.domain is None:
        is_inside = all(map(_is_any_point, term.args))
    else:
        is_inside = all(_holds_throughout(each, point, ranges) for each in fact.domain)
    if not is_inside:
        is_integrated = any(is_bound_variable(each) for each in term.names)
        where = "every point of the integral" if is_integrated else ", ".join(map(to_text, term.args))
        yield to_text(fact.head), where
    if fact.body:
        others = {key: each for key, each in functions.items() if each is not fact}
        yield from _calls_outside(substitute(fact.body, point), others, ranges)


def _limits(integral: Term) -> tuple[Term | None, Term | None]:
    limits = integral.args[2:]
    if integral.data == FROM_LIMIT:
        return limits[0], None
    if integral.data == UP_TO_LIMIT:
        return None, limits[0]
    return (limits[0], limits[1]) if len(limits) == 2 else (None, None)


def _is_any_point(term: Term) -> bool:
    """True for a letter or a mean, which a step means to be some point of the domain."""
    return term.op == Op.MEAN or (term.op == Op.SYM and not is_bound_variable(term.data))


def _holds_throughout(condition: Term, point: Mapping[Term, Term], ranges: _Ranges) -> bool:
    """True if the inequality plainly holds with `point` for its parameters, over the range of any integral."""
    if all(_is_any_point(value) for parameter, value in point.items() if parameter.names & condition.names):
        return True
    low, high = substitute(condition, point).args[:: -1 if condition.op in (Op.GT, Op.GE) else 1]
    if low in ranges or high in ranges:  # An integral is not changed by one point, such as an end of its range.
        limit, bound = (ranges[low][1], high) if low in ranges else (ranges[high][0], low)
        if condition.op == Op.NE or limit is bound or (limit and _is_any_point(limit)):
            return True
        gap = limit and (_difference(bound, limit) if low in ranges else _difference(limit, bound))
        return isinstance(gap, float) and gap >= 0
    if (gap := _difference(high, low)) is None:
        return low is high and condition.op in (Op.LE, Op.GE)
    return gap != 0 if condition.op == Op.NE else gap > 0 or (gap == 0 and condition.op in (Op.LE, Op.GE))


def _difference(a: Term, b: Term) -> float | None:
    """Return a − b if both are numbers, and otherwise None."""
    try:
        return approximately(a) - approximately(b) if is_arithmetic(a) and is_arithmetic(b) else None
    except (ArithmeticError, ValueError):
        return None
