"""The kernel's rules for a fit on any number of regressors, against `numeric`, which writes each design out."""

import random
from dataclasses import replace

import pytest

from derivations.kernel.designs import DesignRules
from derivations.kernel.normaliser import Normaliser
from derivations.kernel.theorem import Identity, OpenGoalError, certify
from derivations.terms.fits import DesignFit, i, j, run_member, run_of
from derivations.terms.models import MODELS, y
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.term import ONE, equal, node, num, sym, total, with_customary_indices
from numeric.judge import cross_check

k, q, x = sym("k"), sym("q"), sym("x_{##}", i, j)
RUN = run_of(x, ONE, k)
SETTING = replace(MODELS["multiple"], definitions={}, assumptions=(), random=frozenset())
WHOLE = DesignFit(y, (ONE, RUN))
FITS = [
    WHOLE,
    DesignFit(y, (RUN,)),
    DesignFit(y, (ONE, run_of(x, num(2), k))),
    DesignFit(y, (ONE, run_of(x, ONE, k - 1))),
    DesignFit(y, (ONE, run_of(x, ONE, k - q))),
    *[replace(WHOLE, skipped=number) for number in (ONE, j, k)],
]
REGRESSORS = [run_member(RUN, number) for number in (ONE, num(2), j, k)]


def sequence(draw):
    """A regressor, a constant, or the residuals or fitted values of some fit."""
    fit = draw.choice(FITS).of(draw.choice([y, y, *REGRESSORS]))
    return draw.choice([ONE, draw.choice(REGRESSORS), fit.residual, fit.fitted])


def statistic(draw):
    """A sum of products of two sequences, or a coefficient of the fit of one."""
    fit = draw.choice(FITS).of(sequence(draw))
    coefficient = fit.coefficient(draw.choice([ONE, *REGRESSORS]))
    return coefficient if coefficient and draw.random() < 0.4 else total(sequence(draw) * sequence(draw), i)


def findings(count):
    """What `numeric` finds of each of some seeded statistics, set equal to its normal form."""
    found = []
    for seed in range(count):
        term, normaliser = statistic(random.Random(seed)), Normaliser(SETTING)
        normal = with_customary_indices(normaliser.value(term).term(), term.free)
        found.append(cross_check(equal(term, normal), SETTING).status)
    return found


def test_a_normal_form_has_the_value_of_its_term():
    found = findings(60)
    assert "differs" not in found
    assert found.count("agrees") >= 50


FAULTS = {
    "any design is within any other": ("_is_within", lambda self, small, large: True),
    "every number is that of a regressor": ("_values_outside", lambda self, position, design: []),
    "every coefficient is one": ("_coefficient", lambda self, design, position, combination, row: ONE),
}


@pytest.mark.parametrize(("method", "faulty"), FAULTS.values(), ids=FAULTS)
def test_numeric_notices_a_planted_fault(monkeypatch, method, faulty):
    monkeypatch.setattr(DesignRules, method, faulty)
    assert "differs" in findings(60)


def test_residuals_add_up_to_zero_only_with_an_intercept():
    certify(equal(total(WHOLE.residual, i), 0), SETTING, Identity())
    with pytest.raises(OpenGoalError):
        certify(equal(total(DesignFit(y, (RUN,)).residual, i), 0), SETTING, Identity())


def test_a_theorem_lists_full_rank_as_its_condition():
    theorem = certify(equal(total(WHOLE.residual * x, i), 0), SETTING, Identity())
    assert [each.args[0].op for each in theorem.conditions if each.op == Op.NE] == [Op.DESIGN]


def test_a_design_is_printed_by_its_columns():
    design = node(Op.DESIGN, RUN, i, sym("n"), data=True)
    assert to_text(design) == "Gram(1, xᵢ₁, …, xᵢₖ)"
    assert to_text(node(Op.WEIGHT, design, ONE, 2, k)) == "weight₁₂(1, xᵢ₁, …, xᵢₖ; −k)"
