"""Time series: lags, and what an equation such as x_t = c + φ x_{t−1} + ε_t is taken to mean.

Such a recurrence is put to the judges as a definition, in one of two ways that they both already know.

- Any recurrence defines its shock: ε_t is x_t − c − φ x_{t−1}, and the series is arbitrary. That settles algebra.
- One of the first order defines the series by its start and the shocks since: x_t = φ^t x_0 + Σ φ^{t−s} (c + ε_s).
  That settles moments. If the series is stationary, its start has the one mean and variance that every period keeps.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.setting import Assumption, Definition, Setting, is_definable
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, add, index, mul, node, num, substitute, sym, total

PERIOD = index("t")
# The letters in which the shocks of a series are written.
SHOCK_LETTERS = frozenset([*ERROR_LETTERS, r"\eta", r"\nu", r"\xi", r"\omega", "a", "v", "w", "z", "Z", "W"])
_EARLIER_PERIODS = index("s"), index("r")


def _signed_summands(term: Term) -> list[tuple[int, Term]]:
    if term.op == Op.NUM and term.data < 0:
        return [(-1, num(-term.data))]
    if term.op == Op.NEG:
        return [(-sign, each) for sign, each in _signed_summands(term.args[0])]
    return [pair for each in term.args for pair in _signed_summands(each)] if term.op == Op.ADD else [(1, term)]


def shifted(position: Term, periods: Term) -> Term:
    """Return the subscript position + periods, with its numbers added up: t − 1 and −1 give t − 2."""
    parts = _signed_summands(position + periods)
    count = sum(sign * each.data for sign, each in parts if each.op == Op.NUM)
    letters = [each if sign > 0 else -each for sign, each in parts if each.op != Op.NUM]
    if not letters:
        return num(count)
    return add(*letters, *([num(count)] if count else []))


def lagged_positions(terms: Iterable[Term]) -> list[Term]:
    """Return the distinct subscripts in these terms that lag or lead a free index, such as t − 1 and t + h."""
    found = (
        position
        for term in terms
        if Op.ADD in term.ops
        for part in term.walk()
        if part.op == Op.SYM
        for position in part.args
        if position.op == Op.ADD and position.free and position.free <= term.free
    )
    return list(dict.fromkeys(found))


def letter_for_a_member(relation: Term) -> Symbol | None:
    """Return the symbol z if the relation is like z = x_t: a plain letter on the left, an indexed symbol on the right.

    Such an equation gives a letter with no index a value that varies with a free index. Return None for any other
    relation, such as h = t − s, and for one with a moment, such as μ = E[x_t].
    """
    if relation.op != Op.EQ or not relation.free or not MOMENTS.isdisjoint(relation.ops):
        return None
    letter, value = relation.args
    has_a_member = any(part.op == Op.SYM and part.free for part in value.walk())
    name: Symbol | None = letter.data if letter.op == Op.SYM and not letter.args and has_a_member else None
    return name


def lag_letters(terms: Iterable[Term]) -> list[Term]:
    """Return the letters that these terms use as the length of a lag or a lead: h for x_{t−h}."""
    summands = (each for position in lagged_positions(terms) for _, each in _signed_summands(position))
    return list(dict.fromkeys(each for each in summands if each.op == Op.SYM and not each.args))


def lags_in_the_sample(terms: Iterable[Term]) -> list[Term]:
    """Return the inequalities that keep the terms' lagged subscripts at 1 or above: t > 2 for x_{t−2}.

    x_{t−h} gives t > h. Of x_{t−1} and x_{t−2}, only the longer lag gives an inequality. A lead such as x_{t+1} gives
    none.
    """
    deepest: dict[tuple[Term, Term], Term] = {}
    for position in lagged_positions(terms):
        (sign, first), *rest = _signed_summands(position)
        back = add(*[each if sign < 0 else -each for sign, each in rest if each.op != Op.NUM])
        count = sum(-sign * each.data for sign, each in rest if each.op == Op.NUM)
        is_earlier = all(sign < 0 for sign, each in rest if each.op != Op.NUM) and (back is not ZERO or count > 0)
        if sign > 0 and first.op == Op.INDEX and is_earlier and (not back.free or (back.op == Op.INDEX and not count)):
            deepest[first, back] = max(num(count), deepest.get((first, back), num(count)), key=lambda each: each.data)
    return [
        node(Op.GT, first, count if back is ZERO else shifted(back, count)) for (first, back), count in deepest.items()
    ]


def with_time_indices(terms: Sequence[Term]) -> list[Term]:
    """Return the terms with the ordinary symbols t, s and k turned into the index variables of the same names.

    So in Var(x_t) = t σ², the factor t becomes the time index of x_t. A letter changes only if it is a free index in
    one of the terms, and nothing changes unless t is.
    """
    indices = frozenset().union(*[term.free for term in terms])
    letters = {sym(each.data): each for each in indices if each.data in "tsk"} if PERIOD in indices else {}
    return [substitute(term, letters) for term in terms] if letters else list(terms)


@dataclass(frozen=True)
class Recurrence:
    """A time-series equation `head` = `body`, such as x_t = φ x_{t−1} + ε_t, whose innovation ε_t is the `shock`."""

    head: Term
    body: Term
    shock: Term

    @staticmethod
    def of(left: Term, right: Term) -> Recurrence | None:
        """Return left = right as a `Recurrence` if it gives x_t by its own lags plus a shock, and otherwise None.

        The index must be t, the right side plain arithmetic, and the shock an added term with one of `SHOCK_LETTERS`,
        such as ε_t or u_t, that is not added or subtracted again. The left side may also be x_t − μ or x_t − x_{t−1}.
        """
        (sign, head), *moved = _signed_summands(left)
        if sign < 0 or not (is_definable(head) and head.args and head.args[-1] is PERIOD) or head.data.accents:
            return None
        _, body = with_time_indices([head, add(*[each if sign < 0 else -each for sign, each in moved], right)])
        members = [part for part in body.walk() if part.op == Op.SYM and part.data == head.data]
        is_lagged = all(each.args[:-1] == head.args[:-1] and _lag_of(each.args[-1]) for each in members)
        is_plain = body.ops <= {Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.SYM, Op.NUM, Op.INDEX}
        summands = _signed_summands(body)
        shocks = [
            each
            for sign, each in summands
            if sign > 0 and each.op == Op.SYM and each.args == head.args and each.data.letter in SHOCK_LETTERS
        ]
        if not (members and is_lagged and is_plain and shocks and body.free <= head.free) or shocks[-1].data.accents:
            return None
        is_added_once = sum(each is shocks[-1] for _, each in summands) == 1
        return Recurrence(head, body, shocks[-1]) if is_added_once else None

    def _without_shock(self) -> Term:
        parts = _signed_summands(self.body)
        return add(*[each if sign > 0 else -each for sign, each in parts if each is not self.shock])

    def shock_definition(self) -> Definition | None:
        """Return a `Definition` of the shock from the series: ε_t = x_t − φ x_{t−1} for x_t = φ x_{t−1} + ε_t.

        Return None if the equation also has lags of the shock, such as ε_{t−1}.
        """
        expected = self._without_shock()
        return None if self.shock.data in expected.names else Definition(self.shock, self.head - expected)

    def first_order(self) -> Autoregression | None:
        """Return the recurrence as x_t = c + φ x_{t−1} + ε_t, or None if it is not of that form."""
        previous = self.head.with_args([*self.head.args[:-1], shifted(PERIOD, num(-1))])
        linear = _linear_in(self._without_shock(), previous)
        if linear is None or any(PERIOD in each.free for each in linear):
            return None
        return Autoregression(self.head, *linear, self.shock)


def _lag_of(position: Term) -> int:
    """Return k for the position t − k with a whole k above 0, and otherwise 0."""
    match position:
        case Term(Op.ADD, (first, Term(Op.NUM, _, shift))) if first is PERIOD and shift < 0:
            return int(-shift)
    return 0


def _plus(*terms: Term) -> Term:
    return add(*[each for each in terms if each is not ZERO])


def _times(*factors: Term) -> Term:
    return ZERO if ZERO in factors else mul(*[each for each in factors if each is not ONE])


def _linear_in(term: Term, variable: Term) -> tuple[Term, Term] | None:
    """Return a and b such that the term is a + b × variable, or None if its form does not show that."""
    if variable.data not in term.names:
        return term, ZERO
    if term is variable:
        return ZERO, ONE
    parts = [_linear_in(each, variable) for each in term.args] if term.op in (Op.ADD, Op.NEG, Op.MUL) else [None]
    pairs = [each for each in parts if each]
    if len(pairs) < len(parts):
        return None
    constants, slopes = zip(*pairs, strict=True)
    if term.op == Op.ADD:
        return _plus(*constants), _plus(*slopes)
    if term.op == Op.NEG:
        return (ZERO if constants[0] is ZERO else -constants[0]), -slopes[0]
    varying = [at for at, slope in enumerate(slopes) if slope is not ZERO]
    if len(varying) != 1:
        return None
    others = [each for at, each in enumerate(constants) if at != varying[0]]
    return _times(*others, constants[varying[0]]), _times(*others, slopes[varying[0]])


@dataclass(frozen=True)
class Autoregression:
    """The first-order autoregression x_t = c + φ x_{t−1} + ε_t, held as four terms.

    `head` is x_t, `constant` is c, `coefficient` is φ and `shock` is ε_t. It is a random walk if φ is 1.
    """

    head: Term
    constant: Term
    coefficient: Term
    shock: Term

    @property
    def start(self) -> Term:
        """The symbol x_0 for the series' starting value. It is a name of its own, and no member of the sequence x_t."""
        name: Symbol = self.head.data
        return sym(name.with_below("#" * (name.slots - 1) + "0"), *self.head.args[:-1])

    def definition(self, start: Term) -> Definition:
        """Return the definition of x_t in solved form, φ^t x_0 + Σ_{s=1..t} φ^{t−s} (c + ε_s), with `start` for x_0."""
        earlier = next(each for each in _EARLIER_PERIODS if each not in self.head.free)
        shock = substitute(self.shock, {PERIOD: earlier})
        if self.coefficient is ONE:
            body = _plus(start, _times(self.constant, PERIOD), total(shock, earlier, PERIOD))
        else:
            since = total(self.coefficient ** (PERIOD - earlier) * _plus(self.constant, shock), earlier, PERIOD)
            body = _plus(_times(self.coefficient**PERIOD, start), since)
        before = substitute(self.head, {PERIOD: PERIOD - 1})
        carried = before if self.coefficient is ONE else self.coefficient * before
        solved = [node(Op.EQ, self.head, _plus(self.constant, carried, self.shock))]
        solved += [] if start is self.start else [node(Op.EQ, self.start, start)]
        return Definition(self.head, body, solves=tuple(solved))

    def start_is_unrelated(self) -> Assumption:
        """Return the assumption that the series' starting value x_0 is independent of all its shocks ε_t."""
        return Assumption("unrelated", (self.start, self.shock))

    def stationarity(self, shock_mean: Term, shock_variance: Term) -> list[Assumption]:
        """Return the four assumptions that make x_t = c + φ x_{t−1} + ε_t stationary, given ε's mean and variance.

        They are E[x_0] = (c + E[ε]) / (1 − φ), Var(x_0) = Var(ε) / (1 − φ²), φ > −1 and φ < 1.
        """
        drift = _plus(self.constant, shock_mean)
        return [
            Assumption("mean", (self.start,), drift if drift is ZERO else drift / (1 - self.coefficient)),
            Assumption("variance", (self.start,), shock_variance / (1 - self.coefficient**2)),
            Assumption("constraint", value=node(Op.GT, self.coefficient, -1)),
            Assumption("constraint", value=node(Op.LT, self.coefficient, 1)),
        ]


class StartAssumption(NamedTuple):
    """A record of the assumption that an autoregression's starting value x_0 is independent of its shocks ε_t.

    `fact` is the `Assumption` itself. `series`, `start` and `shock` are the names of x_t, x_0 and ε_t.
    """

    fact: Assumption
    series: Symbol
    start: Symbol
    shock: Symbol


def assumptions_on_starts(setting: Setting) -> list[StartAssumption]:
    """Return the setting's assumptions that an autoregression's starting value x_0 is independent of its shocks.

    Each is a `StartAssumption`, which also names the series, its starting value and its shock.
    """
    found = []
    for fact in (each for each in setting.assumptions if each.kind == "unrelated"):
        for start, shock in permutations([each.data for each in fact.subjects], 2):
            series = start.with_below("#" * (start.slots + 1))
            definition = setting.definitions.get(series) if start.below.endswith("0") else None
            if definition and {start, shock} <= definition.body.names:
                found.append(StartAssumption(fact, series, start, shock))
    return found


def reaches_before_the_start(claim: Term, assumed: StartAssumption) -> bool:
    """True if the claim uses a time series before it starts: a shock such as ε_0, or a value such as x_{−1}.

    `assumed` names the series, which starts at x_0, and its shocks, which start at ε_1. The index of a sum is tried at
    its limits. A free index, as in ε_{t−1}, is taken to be late enough.
    """
    _, series, start, shock = assumed
    first_periods = {shock: 1, series: 0}
    is_dated_earlier = any(
        name.letter in (start.letter, shock.letter) and name.below[:1] == "-" for name in claim.names
    )
    return is_dated_earlier or _has_a_period_before(claim, first_periods, {})


def _has_a_period_before(
    term: Term, first_periods: Mapping[Symbol, int], limits: Mapping[Term, Sequence[Term]]
) -> bool:
    """True if a member may come before its sequence's first period, as the bound indices run over `limits`."""
    if term.op == Op.SYM:
        return term.data in first_periods and _may_be_below(term.args[-1], first_periods[term.data], limits)
    if term.op in (Op.SUM, Op.MEAN):
        limits = {**limits, term.args[1]: term.args[2:4] if term.op == Op.SUM else (ONE, term.args[2])}
    return any(_has_a_period_before(arg, first_periods, limits) for arg in term.args)


def _may_be_below(position: Term, least: int, limits: Mapping[Term, Sequence[Term]]) -> bool:
    """True if the position, with each bound index at its worst limit, is a number below `least` or is like 1 − h."""
    for variable, (first, last) in reversed(list(limits.items())):
        is_subtracted = (-1, variable) in _signed_summands(position)
        position = substitute(position, {variable: last if is_subtracted else first})
    letters, number = Counter[Term](), 0
    for sign, each in _signed_summands(position):
        if each.op == Op.NUM:
            number += sign * each.data
        else:
            letters[each] += sign
    return not +letters and (number < least or bool(-letters))
