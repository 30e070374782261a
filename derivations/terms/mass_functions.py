"""Reading densities and mass functions as probabilities, and their integrals as sums over values.

f_X(x) is read as P(X = x), and ∫ g(x) f_X(x) dx as Σ_x g(x) P(X = x). The rules of marginals, conditional laws and
expectations are the same for a density as for a mass function, so an equation of that kind is judged on discrete laws.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from derivations.terms.distributions import CONTINUOUS_LAWS
from derivations.terms.events import (
    NAMED_EVENT,
    bound_variable,
    indicator,
    is_bound_variable,
    probability,
    relations_in_events,
    written_name,
)
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, equal, mul, node, rewrite, substitute, sym

# The data of an `Op.INTEGRAL` that is a sum over values, that runs from its one limit to ∞, or from −∞ to that limit.
SUM_OVER_VALUES, FROM_LIMIT, UP_TO_LIMIT = "sum", "from", "to"
# The name of the call that holds what follows the bar in f(y | x).
GIVEN_BAR = "|"
_DENSITY_LETTERS = frozenset({"f", "p", "P", "Pr", r"\mathbb{P}"})
_VALUE_LETTERS = frozenset([*"uvwxyz", r"\theta"])


def as_value_sum(total: Term) -> Term | None:
    """Rewrite a sum or an integral such as Σ_x x P(X = x) as a sum over all the values of X (`Op.VALUE_SUM`).

    In Σ_j x_j P(X = x_j), the x_j are taken to be all the values of X, each once. Return None if the body has no such
    event X = x, or the range is restricted. The result's data is `SUM_OVER_VALUES` if it was written as a sum, and so
    needs X to be discrete, and None if it was written as an integral.
    """
    body, letter = total.args[:2]
    equations = [each for each in relations_in_events([body]) if each.op == Op.EQ]
    if total.op == Op.SUM:
        levels = [each.args[1] for each in equations if each.args[1].op == Op.SYM and each.args[1].args == (letter,)]
        if not levels or len(total.args) > 4 or total.args[2].data != 1 or total.args[3].op == Op.ADD:
            return None
        bound = bound_variable(levels[0].data.whole)
        body = substitute(body, {levels[0]: bound})
        return None if letter in body.free else as_value_sum(node(Op.INTEGRAL, body, bound, data=SUM_OVER_VALUES))
    variables = {each.args[0] for each in equations if each.args[1] is letter}
    if len(variables) != 1 or total.args[2:] or total.data not in (None, SUM_OVER_VALUES):
        return None
    [variable] = variables
    return node(Op.VALUE_SUM, body, letter, variable, data=total.data) if variable.op == Op.SYM else None


def split_at_bar(call: Term) -> tuple[Sequence[Term], Sequence[Term]]:
    """Return the arguments of a call before its conditioning bar, and those after it: (y,) and (x,) for f(y | x)."""
    has_bar = bool(call.args) and call.args[-1].op == Op.CALL and call.args[-1].data == GIVEN_BAR
    return (call.args[:-1], call.args[-1].args) if has_bar else (call.args, ())


def _is_value(term: Term) -> bool:
    return term.op == Op.SYM and not term.data.accents and written_name(term.data).letter in _VALUE_LETTERS


def _could_be_a_density(call: Term) -> bool:
    """True for a call such as f(x), p(x, y) or f_{Y|X}(y | x), whose arguments are letters for values."""
    if call.op != Op.CALL:
        return False
    name, (values, given) = symbol(call.data), split_at_bar(call)
    is_named_so = name.letter in _DENSITY_LETTERS and not (name.accents or name.above)
    has_plain_subscript = not name.below or len(_subscript_variables(call)) == len(values) + len(given)
    is_given_values = all(_is_value(each) or (each.op == Op.EQ and _is_value(each.args[1])) for each in given)
    return is_named_so and has_plain_subscript and bool(values) and all(map(_is_value, values)) and is_given_values


def _subscript_variables(call: Term) -> list[str]:
    """Return the capitals X and Y of f_{X,Y} or f_{X|Y}; [] if the subscript has anything else."""
    below = symbol(call.data).below
    return re.findall("[A-Z]", below) if re.fullmatch("[A-Z,|]+", below) else []


def relates_densities(left: Term, right: Term) -> bool:
    """True if `left` is a density and `right` a formula in other densities, as in f(x, y) = f(y | x) f(x).

    One density on the right must have a conditioning bar, or a subscript as f_X has; f(x) g(y) does not count. Such an
    equation is a claim to check, and does not define its left side.
    """
    others = [part for part in right.walk() if _could_be_a_density(part)]
    return _could_be_a_density(left) and any(_subscript_variables(each) or split_at_bar(each)[1] for each in others)


def _capital(name: Symbol) -> Symbol:
    """Return the name of the variable that has this letter as a value: X for x, and Θ for θ."""
    plain = written_name(name)
    return plain.with_letter(r"\Theta") if plain.is_greek else plain.other_case


def _has_a_change_of_variable(parts: Sequence[Term], densities: Sequence[Term]) -> bool:
    """True if an equation such as Y = 2X ties the variables of two densities, which then differ by a Jacobian."""
    variables = {name for call in densities for name in _subscript_variables(call)}
    equations = (part for part in parts if part.op == Op.EQ and part.ops.isdisjoint((Op.CALL, *MOMENTS)))
    return any(len(variables & each.names) > 1 for each in equations)


def _has_a_point_of_a_continuous_law(parts: Sequence[Term]) -> bool:
    """True if the parts have a probability P(X = x), and give X a law such as the normal. It is then no density."""
    continuous = [part.args[0] for part in parts if part.op == Op.HAS_LAW and part.args[1].data in CONTINUOUS_LAWS]
    events = [part.args[0] for part in parts if part.op == Op.INDICATOR]
    return any(each.op == Op.EQ and each.args[0] in continuous for each in events)


class DensityReader:
    """Rewrites the densities in one equation as probabilities, f_X(x) as P(X = x), and their integrals as sums.

    It is made from the equation's `sides`. Its `applies` is True if some call in them is plainly a density, and reading
    it as a probability is safe; it is not safe with a change of variable, for example. Its `is_named` is True if every
    density has its variables as a subscript, as f_X has, and the equation has no probability of an event.
    """

    def __init__(self, sides: Iterable[Term]) -> None:
        parts = [part for side in sides for part in side.walk()]
        calls = list(filter(_could_be_a_density, parts))
        in_moments = [arg for part in parts if part.op in MOMENTS for arg in part.args]
        in_moments = [arg.args[0] if arg.op == Op.EQ else arg for arg in in_moments]
        # The letters that the equation uses for random variables.
        self._variables = frozenset[Symbol]().union(*[arg.names for arg in in_moments])
        self._has_probability = any(part.op == Op.INDICATOR for part in parts)
        self.applies = any(map(self._is_plainly_a_density, calls)) and not (
            _has_a_change_of_variable(parts, calls) or _has_a_point_of_a_continuous_law(parts)
        )
        self.is_named = all(map(_subscript_variables, calls)) and not self._has_probability

    def _is_plainly_a_density(self, call: Term) -> bool:
        values, given = split_at_bar(call)
        names = [each.data.whole for each in values]
        is_of_a_variable = any(
            _capital(name) in self._variables or (is_bound_variable(name) and written_name(name) in self._variables)
            for name in names
        )
        return bool(_subscript_variables(call) or given) or is_of_a_variable

    def _variable(self, value: Term) -> Term:
        """Return the variable of which this letter is a value: X for x, unless x is itself used as a variable."""
        name = value.data.whole if value.args else value.data
        is_its_own = written_name(name) in self._variables and _capital(name) not in self._variables
        return sym(written_name(name) if is_its_own else _capital(name))

    def density(self, call: Term) -> Term | None:
        """Return P(X = x | Y = y) for a call such as f(x | y), or None if the call is no density."""
        if not self.applies or not _could_be_a_density(call):
            return None
        values, given = split_at_bar(call)
        letters = [each.args[1] if each.op == Op.EQ else each for each in (*values, *given)]
        variables = list(map(sym, _subscript_variables(call))) or list(map(self._variable, letters))
        if len(set(variables)) < len(variables):
            return None
        events = [equal(variable, value) for variable, value in zip(variables, letters, strict=True)]
        if any(variable is value for variable, value in (event.args for event in events[: len(values)])):
            return None
        conditions = [each.args[0] if each.args[0] is each.args[1] else each for each in events[len(values) :]]
        return probability(mul(*map(indicator, events[: len(values)])), *conditions)

    def total(self, term: Term) -> Term:
        """Rewrite a sum or an integral over x whose body has P(X = x) as a sum over all the values of X.

        If the equation has a probability of an event, an integral's limits become an indicator in the summand, such as
        1{x ≤ b}. Any other term is returned unchanged.
        """
        if term.op not in (Op.SUM, Op.INTEGRAL):
            return term
        if term.op == Op.INTEGRAL and term.args[2:] and self._has_probability:
            body, bound, *limits = term.args
            below = [indicator(node(Op.LE, bound, limit)) for limit in limits]
            inside = (
                below[-1] - below[0] if term.data is None else 1 - below[0] if term.data == FROM_LIMIT else below[0]
            )
            return as_value_sum(node(Op.INTEGRAL, inside * body, bound)) or term
        is_over_observations = term.op == Op.SUM and not self._variables
        return term if is_over_observations else as_value_sum(term) or term


def with_named_events(term: Term, others: Iterable[Term]) -> Term:
    """Return the term with the A of each E[X | A] read as an event, and not as a random variable.

    That is done only for letters that the terms `others` use as events, as in P(A) or 1_A.
    """
    if MOMENTS.isdisjoint(term.ops):
        return term
    named = {each.args[0]: each for each in relations_in_events(others) if each.data == NAMED_EVENT}

    def rule(part: Term) -> Term:
        if part.op not in MOMENTS:
            return part
        count = part.op.required_arguments
        return part.with_args([*part.args[:count], *[named.get(each, each) for each in part.args[count:]]])

    return rewrite(term, rule) if named else term


def as_partition(claim: Term) -> Term | None:
    """Return a claim that sums over events A_i, such as P(B) = Σ P(B | A_i) P(A_i), with them read as a partition.

    Each A_i becomes the event that one variable A takes its i-th value, so the events are disjoint and exhaustive. Each
    sum becomes one over all the values of A. Return None if the claim is not of that form, or already uses the letter A
    alone.
    """
    events = [each for each in relations_in_events([claim]) if each.data == NAMED_EVENT and len(each.args[0].args) == 1]
    if (
        Op.SUM not in claim.ops
        or len({each.args[0].data for each in events}) != 1
        or not all(each.free for each in events)
    ):
        return None
    name = events[0].args[0].data

    def rule(part: Term) -> Term:
        if part.op == Op.EQ and part.data == NAMED_EVENT and part.args[0].data == name:
            return equal(sym(name.whole), sym(name.other_case, *part.args[0].args))
        return (as_value_sum(part) or part) if part.op == Op.SUM else part

    partitioned = rewrite(claim, rule)
    return partitioned if Op.SUM not in partitioned.ops and name.whole not in claim.names else None
