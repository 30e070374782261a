"""The normaliser has a rule for every operator, can be extended, and counts its work against its caller's budget."""

import pytest

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.theorem import Identity, certify
from derivations.kernel.work_limits import BudgetSpentError, OutOfReachError, WorkBudget
from derivations.prover.search import attempt
from derivations.terms.operators import OPERATORS, RELATIONS, Op, OperatorFamily
from derivations.terms.setting import Setting
from derivations.terms.term import equal, index, node, sym, total

a, b, i = sym("a"), sym("b"), index("i")
SQUARE = equal((a + b) ** 2, a**2 + 2 * a * b + b**2)


def test_every_operator_that_can_reach_a_judge_has_a_rule():
    can_reach = {each for each in OPERATORS if each.family not in (OperatorFamily.TEXT_ONLY, OperatorFamily.INTERNAL)}
    # These have no value: a relation or a law is part of a claim, and ALL is a condition of a moment.
    with_a_value = can_reach - RELATIONS - {Op.ALL, Op.LAW, Op.HAS_LAW, Op.INDEPENDENT}
    # A run is only ever part of a design, and a design part of a leverage, a weight or a side condition.
    with_a_value -= {Op.RUN, Op.DESIGN}
    assert Normaliser(Setting()).operators == with_a_value | {Op.ORDER, Op.GIVEN}


def test_the_scalar_core_works_with_no_other_subject():
    scalar = ScalarNormaliser(Setting())
    x = sym("x_{#}", i)
    assert not scalar.value(total(x + a, i) - total(x, i) - sym("n") * a)
    assert not scalar.value(node(Op.DIFF, a**3, a) - 3 * a**2)
    for term in (node(Op.E, a), node(Op.TRACE, a)):
        with pytest.raises(OutOfReachError):
            scalar.value(term)


def test_a_rule_added_to_one_normaliser_applies_to_that_one_alone():
    extended, call = Normaliser(Setting()), node(Op.CALL, a, data="twice")
    extended.rules.value[Op.CALL] = lambda term: extended.value(2 * term.args[0])
    assert not extended.value(call - a - a)
    with pytest.raises(OutOfReachError):
        Normaliser(Setting()).value(call)


def test_a_budget_stops_the_kernel_just_when_the_work_exceeds_it():
    counted = WorkBudget()
    certify(SQUARE, Setting(), Identity(), counted)
    assert certify(SQUARE, Setting(), Identity(), WorkBudget(counted.spent)).claim is SQUARE
    with pytest.raises(BudgetSpentError):
        certify(SQUARE, Setting(), Identity(), WorkBudget(counted.spent - 1))


def test_a_remembered_answer_costs_as_much_as_a_new_one():
    first, second = WorkBudget(), WorkBudget()
    attempt(SQUARE, Setting(), first)
    attempt(SQUARE, Setting(), second)
    assert first.spent == second.spent > 0
    with pytest.raises(BudgetSpentError):
        attempt(SQUARE, Setting(), WorkBudget(first.spent - 1))
