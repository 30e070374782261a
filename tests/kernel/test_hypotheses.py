"""A theorem carries everything that it rests on."""

from dataclasses import replace

import pytest

from derivations import prove
from derivations.kernel.theorem import Identity, certify
from derivations.kernel.work_limits import RejectedError
from derivations.prover import decide, decision
from derivations.prover.search import attempt
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import ONE, N, equal, index, node, sym, total
from tests.prover.verdict_table import cases

X, c, m = sym("X"), sym("c"), sym("m")
NO_VARIANCE = equal(node(Op.VAR, X), 0)
ROOT_OF_SQUARE = equal(node(Op.SQRT, c**2), c)


def test_a_variance_is_zero_only_on_the_hypothesis_that_its_variable_is_fixed():
    theorem = certify(NO_VARIANCE, Setting(), Identity())
    assert theorem.declarations.fixed == {"X", "n"}
    assert "fixed: X, n" in repr(theorem)
    with pytest.raises(RejectedError):
        certify(NO_VARIANCE, Setting(random=frozenset("X")), Identity())


def test_a_theorem_lists_its_own_positive_symbols_and_no_others():
    theorem = certify(ROOT_OF_SQUARE, Setting(positive=frozenset("cd")), Identity())
    assert theorem.declarations.positive == {"c"}


def test_a_theorem_lists_shapes_sizes_and_ranges():
    setting = Setting(shapes={"X": (m, ONE), "Z": (c, c)}, ranges={"j": m})
    declared = certify(equal(X, X), setting, Identity()).declarations
    assert (declared.shapes, declared.sizes, declared.ranges) == ((("X", (m, ONE)),), (m, N), (("j", m),))


def test_a_theorem_lists_a_constraint_that_it_used_only_for_being_defined():
    divides = Assumption("constraint", value=equal(1 / c, X))
    assert certify(node(Op.GT, c**2, 0), Setting().assuming(divides), Identity(c**2)).assumptions == (divides,)
    sums = Assumption("constraint", value=equal(total(X, index("i"), m), 1))
    assert certify(node(Op.GT, m, 0), Setting().assuming(sums), Identity(m)).assumptions == (sums,)


def test_a_theorem_answers_only_its_claim_in_a_setting_that_grants_its_hypotheses():
    fact = Assumption("constraint", value=node(Op.GT, c, 0))
    setting = Setting().assuming(fact).defining(Definition(m, c))
    claim = equal(node(Op.SQRT, m**2) + node(Op.VAR, X), c)
    theorem = certify(claim, setting, Identity())
    assert theorem.proves(claim, setting)
    assert not theorem.proves(NO_VARIANCE, setting)
    assert not theorem.proves(claim, setting.without(fact))
    assert not theorem.proves(claim, setting.defining(Definition(m, 2 * c)))
    assert not theorem.proves(claim, replace(setting, random=frozenset("X")))
    assert not theorem.proves(claim, replace(setting, shapes={"X": (N, ONE)}))


def test_a_search_that_returns_a_theorem_of_another_claim_proves_nothing(monkeypatch):
    other = certify(equal(c, c), Setting(), Identity())
    monkeypatch.setattr(decision, "attempt", lambda *_: (other, ""))
    assert decide(equal(c, 1), Setting()).verdict == "refuted"


def test_every_theorem_of_the_verdict_table_is_proved_again_from_its_own_hypotheses_alone():
    proved = [case for case in cases("core") if case.verdict == "proved"]
    assert len(proved) > 100
    for _, model, claim, given in proved:
        result = prove(claim, given, model)
        for link in result.links or [result]:
            again, reason = attempt(link.theorem.claim, link.theorem.setting)
            assert again, (claim, given, reason)
