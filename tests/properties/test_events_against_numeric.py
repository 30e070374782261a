"""The kernel's rules for events and integrals agree with `numeric` on drawn terms, and planted faults do not."""

import random

import pytest

from derivations.kernel.events import indicators, integrals
from derivations.kernel.events.conditional import EventConditioning
from derivations.kernel.normaliser import Normaliser
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.terms import events
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, add, equal, mul, node, num, sym
from numeric.judge import cross_check

X, Y, D, F, A, c = map(sym, "XYDFAc")
x = events.bound_variable(Symbol("x"))
BINARY = [Assumption("constraint", value=equal(each**2, each)) for each in (D, F)]
PLAIN = Setting(assumptions=tuple(BINARY), random=frozenset("XYDFA"))
SETTINGS = [
    PLAIN,
    PLAIN.assuming(Assumption("apart", (D, Y, F))),
    PLAIN.assuming(Assumption("constraint", value=node(Op.GE, D, F))),
]


def event(draw, depth=1):
    """Return the indicator of a relation, of a named event, or of a combination of such."""
    if depth and draw.random() < 0.4:
        first, second = event(draw, depth - 1), event(draw, depth - 1)
        return draw.choice([first * second, events.union(first, second), events.complement(first) * second])
    left = draw.choice([X, X, -X, 2 * X + 1, c * X, node(Op.ABS, X), D, D - F, D * X + F, X - Y])
    relation = node(draw.choice([Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE]), left, draw.choice([0, 1, -1, c]))
    return events.indicator(relation) if draw.random() < 0.85 else events.named_event(A)


def moment(draw):
    """Return a probability, a moment given an event, or a sum over the values of X."""
    body = mul(*draw.choices([X, Y, D, F, event(draw)], k=2))
    at_x = equal(X, x)
    weight = events.probability(events.indicator(at_x))
    return draw.choice(
        [
            events.probability(event(draw) * event(draw)),
            node(Op.E, body * event(draw)),
            node(draw.choice([Op.E, Op.VAR]), body, *events.as_conditions(event(draw, 0))),
            node(Op.E, body, D) + node(Op.E, Y, equal(D, ONE)),
            node(Op.VALUE_SUM, x ** draw.randint(1, 2) * node(Op.E, events.indicator(at_x) * body), x, X),
            node(Op.VALUE_SUM, node(Op.E, Y, at_x) ** draw.randint(1, 2) * weight, x, X),
        ]
    )


def integral(draw):
    """Return the integral of a polynomial between limits, or of one times a normal density."""
    polynomial = add(*[draw.choice([c, num(1), num(-3)]) * x ** draw.randint(1, 5) for _ in range(2)], 2)
    if draw.random() < 0.5:
        return node(Op.INTEGRAL, polynomial, x, draw.choice([0, -1, c]), draw.choice([2, c**2]))
    return node(Op.INTEGRAL, polynomial * node(Op.EXP, -((x - c) ** 2) / draw.choice([1, 2, 8])), x)


def statuses(make, count):
    """Yield what `numeric` says of "term = its normal form", for so many drawn terms."""
    for seed in range(count):
        draw = random.Random(seed)
        term, setting = make(draw), draw.choice(SETTINGS)
        normaliser = Normaliser(setting)
        normaliser.prepare(term)
        try:
            yield cross_check(equal(term, normaliser.term(normaliser.value(term))), setting).status
        except (OutOfReachError, UndefinedError):
            continue


@pytest.mark.parametrize(("make", "count"), [(moment, 150), (integral, 30)])
def test_a_term_has_the_value_of_its_normal_form(make, count):
    found = list(statuses(make, count))
    assert "differs" not in found
    assert found.count("agrees") > 0.8 * count


FAULTS = {
    "any two binary variables are ordered": (indicators.Indicators, "_is_at_most", lambda *_: True, moment),
    "each event implies every other": (indicators.Indicators, "_truth_given", lambda *_: True, moment),
    "every event fixes X at 0": (
        indicators.Indicators,
        "variable_and_value",
        lambda self, _: (X, self._ring.zero),
        moment,
    ),
    "a binary condition is idle": (
        EventConditioning,
        "_by_both_values",
        lambda self, term, _: self.value(term.with_args(term.args[:1])),
        moment,
    ),
    "a power is integrated without its divisor": (integrals, "_of_power", lambda _, __, a, b: b - a, integral),
    "a normal moment lacks its double factorial": (integrals, "prod", lambda _: 1, integral),
}


@pytest.mark.parametrize(("owner", "name", "fault", "make"), FAULTS.values(), ids=FAULTS)
def test_numeric_notices_a_fault_planted_in_the_kernel(monkeypatch, owner, name, fault, make):
    monkeypatch.setattr(owner, name, fault)
    assert "differs" in statuses(make, 150)
