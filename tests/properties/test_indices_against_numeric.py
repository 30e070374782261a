"""The two judges agree on seeded terms with several indices, with lags, and with geometric sums."""

from dataclasses import replace
from random import Random

import pytest

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar import bounds, geometric, shifts, sums
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.terms.models import MODELS, i, j
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, N, equal, index, mean, node, num, sym, total
from numeric.judge import cross_check

k, t, s = index("k"), index("t"), index("s")
a, h, rho = sym("a"), sym("h"), sym(r"\rho")
TERMS_TRIED = 40


def size(group):
    return sym("n_{#}", group)


def in_groups(draw):
    """A product of two linear forms in the data of unequal groups, summed, and perhaps under a moment."""

    def factor():
        group, letter = draw.choice([i, i, k, ONE]), draw.choice(["y_{##}", r"\varepsilon_{##}"])
        return draw.choice(
            [
                sym(letter, i, j),
                mean(sym(letter, group, j), j, size(group)),
                total(sym(letter, group, j), j, size(group)),
                total(total(sym(letter, i, j), j, size(i)), i, a),
                size(group) * sym(r"\tau_{#}", group),
            ]
        )

    term = draw.choice([node(Op.COV, factor(), factor()), node(Op.E, factor() * factor()), factor() * factor()])
    term = total(term, j, size(i))
    for over in draw.sample([i, k], draw.choice([1, 2, 2])):
        term = total(term, over, a)
    return term


def with_lags(draw):
    """A sum of products of lagged shocks, or the covariance of two such sums."""

    def member(at):
        return sym(r"\varepsilon_{#}", at + draw.choice([-2, -1, 0, 1]) if draw.random() < 0.8 else N + 1 - at)

    def summed(body):
        return node(Op.SUM, body, t, draw.choice([ONE, num(2)]), draw.choice([N, N - 1]))

    return draw.choice(
        [
            summed(member(t) * member(t)),
            summed(t * member(t)),
            node(Op.COV, summed(member(t)), summed(sym("x_{#}", t) * member(t))),
            node(Op.COV, summed(member(t)), member(s)),
        ]
    )


def autoregressive(draw):
    """A covariance of a stationary series with itself or its shocks, or a geometric sum."""

    def member():
        return sym(draw.choice(["u_{#}", "u_{#}", r"\varepsilon_{#}"]), draw.choice([t, t - 1, t + 2, t + h, s, ONE]))

    exponent = draw.choice([j, 2 * j - 1, t - j, j + h])
    progression = node(
        Op.SUM, draw.choice([rho, rho**2, 1 - rho]) ** exponent, j, draw.choice([0, 1]), draw.choice([t, N])
    )
    return draw.choice([node(Op.COV, member(), member()), node(Op.COV, member(), member()), progression])


def constrained(setting, *relations):
    return setting.assuming(*[Assumption("constraint", value=each) for each in relations])


_UNBALANCED = MODELS["anova-unbalanced"]
KINDS = {
    "groups": (in_groups, replace(_UNBALANCED, ranges={**_UNBALANCED.ranges, "k": a})),
    "lags": (with_lags, MODELS["series"]),
    "autoregression": (autoregressive, constrained(MODELS["ar1"], node(Op.GE, h, 1), node(Op.LT, s, t))),
}


def statuses(kind):
    """What `numeric` says of each seeded term's being equal to its normal form."""
    build, setting = KINDS[kind]
    for seed in range(TERMS_TRIED):
        term, normaliser = build(Random(seed)), Normaliser(setting)
        normaliser.prepare(equal(term, term))
        try:
            normal = normaliser.term(normaliser.value(term))
        except (OutOfReachError, UndefinedError):
            continue
        yield cross_check(equal(term, normal), constrained(setting, *normaliser.conditions.collected())).status


@pytest.mark.parametrize("kind", KINDS)
def test_a_normal_form_has_the_value_of_its_term(kind):
    found = list(statuses(kind))
    assert "differs" not in found
    assert found.count("agrees") >= TERMS_TRIED // 2


def _drops_the_ends(self, body, variable, steps):
    return self._sums.over(self._value(shifts.substitute(body, {variable: variable + steps})), variable)


FAULTS = {
    "a shifted sum loses its ends": ("lags", shifts.ShiftedSums, "_moved", _drops_the_ends),
    "a lag is always in the sample": ("lags", shifts.ShiftedSums, "_inside", lambda self, *_: self._ring.one),
    "every bound holds": ("autoregression", bounds.PositionBounds, "is_at_least", lambda *_: True),
    "a power of a power loses its exponent": ("autoregression", geometric, "_as_monomial", lambda _: ((rho, 1),)),
    "a group is summed before its members": ("groups", sums.Sums, "innermost_first", lambda _, each: list(each)),
}


@pytest.mark.parametrize(("kind", "owner", "name", "fault"), FAULTS.values(), ids=FAULTS)
def test_a_fault_planted_in_the_kernel_is_noticed(kind, owner, name, fault, monkeypatch):
    monkeypatch.setattr(owner, name, fault)
    assert "differs" in statuses(kind)
