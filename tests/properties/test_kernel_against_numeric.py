"""The two judges, which share no code, agree on generated terms."""

import pytest
from hypothesis import assume, given, note, reject, settings
from hypothesis import strategies as st

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.prover import holds
from derivations.terms.printing import to_latex
from derivations.terms.term import equal, node
from numeric.judge import cross_check, find_counterexample
from tests.properties.edits import edited, matrix_rules, scalar_rules, slips
from tests.properties.grammars import CONSTRAINED_MATRIX, MATRIX, SCALAR, matrices, scalars
from tests.properties.normal_forms import written

FORMS = {name: (scalars(grammar), grammar.setting, scalar_rules) for name, grammar in SCALAR.items()}
FORMS["matrices"] = (matrices(), MATRIX, matrix_rules)
FORMS["constrained matrices"] = (matrices(), CONSTRAINED_MATRIX, matrix_rules)
COMPLETE = [name for name, grammar in SCALAR.items() if grammar.complete]

# There are many grammars, so each takes a third of the profile's examples.
briefly = settings(max_examples=settings().max_examples // 3)


def shown(claim):
    note(to_latex(claim))
    return claim


@pytest.mark.parametrize("form", SCALAR)
@briefly
@given(data=st.data())
def test_a_normal_form_has_the_value_of_its_term(form, data):
    terms, setting, _ = FORMS[form]
    term, normaliser = data.draw(terms), Normaliser(setting)
    try:
        normal = written(normaliser.term(normaliser.value(term)))
    except (OutOfReachError, UndefinedError):
        reject()
    check = cross_check(shown(equal(term, normal)), setting)
    assume(check.status in ("agrees", "differs"))
    assert check.status != "differs"


@pytest.mark.parametrize("form", FORMS)
@briefly
@given(data=st.data())
def test_a_rewrite_keeps_the_value_and_is_proved_where_the_kernel_is_complete(form, data):
    terms, setting, rules = FORMS[form]
    term = data.draw(terms)
    claim = shown(equal(term, data.draw(edited(term, setting, rules, times=3))))
    check = cross_check(claim, setting)
    assume(check.status in ("agrees", "differs"))
    assert check.status != "differs"
    assert form not in COMPLETE or holds(claim, setting)


@pytest.mark.parametrize("form", FORMS)
@briefly
@given(data=st.data())
def test_a_slip_that_changes_the_value_is_never_proved(form, data):
    terms, setting, rules = FORMS[form]
    term = data.draw(terms)
    slipped = data.draw(edited(data.draw(edited(term, setting, rules)), setting, slips))
    claim = shown(equal(term, slipped))
    assume(find_counterexample(claim, setting, shrink=False))
    assert not holds(claim, setting)


@pytest.mark.parametrize("form", ["sums", "quotients", "fits", "simple", "functions", "constraints", "dummies"])
@briefly
@given(data=st.data(), relation=st.sampled_from([">=", ">", "!="]))
def test_a_false_inequality_is_never_proved(form, data, relation):
    terms, setting, _ = FORMS[form]
    square = data.draw(terms) ** 2
    claim = shown(node(relation, square, data.draw(st.one_of(st.just(0), edited(square, setting, slips)))))
    assume(find_counterexample(claim, setting, shrink=False))
    assert not holds(claim, setting)
