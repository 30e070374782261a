"""The kernel accepts a sound certificate of each kind, and rejects one that is tampered with."""

import dataclasses

import pytest

from derivations import claims, prove
from derivations.kernel.matrices.signs import gram
from derivations.kernel.theorem import Cases, Identity, Theorem, certify
from derivations.kernel.work_limits import RejectedError
from derivations.terms import models
from derivations.terms.models import i, j, x
from derivations.terms.operators import Op
from derivations.terms.shapes import infer
from derivations.terms.term import ONE, ZERO, N, Term, equal, node, num, substitute, sym, total


def stated(claim, *given, model="none", also=()):
    reading = claims.read([claim, *also], given, models.model(model))
    claim, setting = infer(reading.terms[0], reading.setting)
    return claim, setting, *reading.terms[1:]


def constraint(number, *indices):
    return node(Op.GIVEN, *indices, data=number)


def rejects(claim, setting, certificate):
    with pytest.raises(RejectedError):
        certify(claim, setting, certificate)


FOUND = [
    (r"E[\sum a_i y_i] = \beta_1", [r"\sum a_i = 0", r"\sum a_i x_i = 1"], "simple"),
    (r"S_{xx} = n \bar{x} (1 - \bar{x})", ["x_i^2 = x_i"], "simple"),
    (r"\sum w_i^2 \geq 1/n", [r"\sum w_i = 1"], "simple"),
    (r"S_{xy}^2 \leq S_{xx} S_{yy}", [], "simple"),
    (r"|S_{xy}| \leq \sqrt{S_{xx} S_{yy}}", [], "simple"),
    (r"E[X]^2 \leq E[X^2]", [], "none"),
    (r"\operatorname{Var}(Cy) \geq \operatorname{Var}(\hat{\beta})", ["CX = I"], "matrix"),
    (r"(y - Xb)'(y - Xb) \geq e'e", [], "matrix"),
]


@pytest.mark.parametrize(("claim", "given", "model"), FOUND)
def test_a_found_witness_is_accepted_and_a_changed_one_is_not(claim, given, model):
    result = prove(claim, given, model)
    witness = result.theorem.certificate.witness
    assert certify(result.claim, result.setting, Identity(witness)).claim is result.claim
    for changed in (ZERO, -witness, Term(Op.MUL, (num(2), witness))):
        rejects(result.claim, result.setting, Identity(changed))
    reversed_claim = Term(Op.LT if result.claim.op == Op.EQ else result.claim.op, result.claim.args[::-1])
    for each in (witness, -witness):
        rejects(reversed_claim, result.setting, Identity(each))


def test_a_multiplier_may_not_divide_by_its_constraint():
    claim, setting, multiplier = stated(
        r"\sum a_i x_i = 7", r"\sum a_i = 0", also=[r"\frac{\sum a_i x_i - 7}{\sum a_i}"]
    )
    rejects(claim, setting, Identity(Term(Op.MUL, (multiplier, constraint(0)))))


def test_a_multiplier_may_divide_by_the_claims_own_denominator():
    claim, setting = stated(r"\frac{a + b}{c} = 0", "a + b = 0")
    assert certify(claim, setting, Identity(Term(Op.MUL, (1 / sym("c"), constraint(0))))).assumptions


def test_an_inequality_is_not_a_zero():
    claim, setting = stated("a + b = 0", r"a + b \geq 0")
    rejects(claim, setting, Identity(constraint(0)))


def test_a_law_cannot_be_cited_as_a_constraint():
    claim, setting = stated(r"\beta_0 = \beta_1", model="simple")
    rejects(claim, setting, Identity(constraint(0)))


def test_a_claim_cannot_cite_a_constraint():
    _, setting = stated("a = a", "a + b = 0")
    rejects(equal(constraint(0), constraint(0)), setting, Identity())


def test_a_constraint_on_the_claims_indices_does_not_hold_at_others():
    claim, setting = stated(r"\delta_{lj} = 0", r"i \neq j")
    rejects(claim, setting, Identity())


def test_the_square_of_a_root_assumes_the_claim():
    claim, setting = stated(r"S_{xy} \geq 0", model="simple")
    rejects(claim, setting, Identity(node(Op.SQRT, models.Sxy) ** 2))


def test_the_exponential_of_a_logarithm_assumes_the_claim():
    claim, setting = stated("c > 0")
    rejects(claim, setting, Identity(node(Op.EXP, node(Op.LOG, sym("c")))))


def test_a_square_shows_a_weak_inequality_and_not_a_strict_one():
    claim, setting, square = stated(r"a^2 + b^2 \geq 2ab", also=["(a - b)^2"])
    assert certify(claim, setting, Identity(square))
    rejects(Term(Op.GT, claim.args), setting, Identity(square))


def test_a_denominator_at_one_index_is_not_one_at_every_index():
    claim, setting = stated(r"\frac{x_i}{x_i} \sum_j x_j^2 > 0")
    rejects(claim, setting, Identity(total(substitute(x, {i: j}) ** 2, j)))
    claim, setting = stated(r"\frac{x_i}{x_i} = 1")
    rejects(claim, setting, Identity(total(x / x - 1, i)))


def test_a_witness_may_not_speak_of_a_larger_sample_or_of_another_index():
    claim, setting = stated(r"n \geq 3")
    rejects(claim, setting, Identity(N - 3 + ZERO * total(node(Op.DELTA, i, 3), i)))
    claim, setting = stated("a = a")
    rejects(claim, setting, Identity(x - x))


def test_a_witness_may_not_make_a_number_a_size_by_summing_up_to_it():
    claim, setting = stated("c > 0")
    c = sym("c")
    rejects(claim, setting, Identity(total(ONE, i, c)))
    rejects(claim, setting, Identity(c + ZERO * total(x, i, c)))


def test_a_gram_determinant_needs_its_pattern_and_weights_that_are_not_negative():
    claim, setting, a, b, w = stated(
        r"\sum w_i a_i^2 \sum w_i b_i^2 \geq (\sum w_i a_i b_i)^2", also=["a_i", "b_i", "w_i"]
    )
    witness = Identity(gram(total(ONE, i), w, [a, b]))
    rejects(claim, setting, witness)
    assert certify(claim, stated("a = a", "w_i > 0")[1], witness)
    claim, setting, c = stated(r"\sum a_i^2 \sum c_i^2 \geq (\sum a_i b_i)^2", also=["c_i"])
    forged = substitute(gram(total(ONE, i), ONE, [a, b]), {total(Term(Op.MUL, (ONE, b, b)), i): total(c**2, i)})
    rejects(claim, setting, Identity(forged))


def test_a_root_exceeds_a_term_only_if_the_excess_is_not_negative():
    claim, setting = stated(r"\sqrt{a^2 + b} \geq a")
    a, b = sym("a"), sym("b")
    rejects(claim, setting, Identity(Term(Op.ADD, (node(Op.SQRT, Term(Op.ADD, (a**2, b))), -a))))
    claim, setting = stated(r"\sqrt{b^2 + c^2} \geq a")
    rejects(claim, setting, Identity(Term(Op.ADD, (node(Op.SQRT, Term(Op.ADD, (b**2, sym("c") ** 2))), -a))))


def test_each_case_of_a_split_is_checked():
    claim, setting = stated(r"\delta_{ij} x_i = \delta_{ij} x_j")
    rejects(claim, setting, Identity())
    assert certify(claim, setting, Cases(i, j, Identity(), Identity()))
    rejects(claim, setting, Cases(i, ONE, Identity(), Identity()))
    for false in (r"\delta_{ij} = 0", r"\delta_{ij} = 1"):
        rejects(*stated(false), Cases(i, j, Identity(), Identity()))


def test_a_split_is_on_indices_or_sizes_alone():
    rejects(*stated("a = a"), Cases(sym("a"), ZERO, Identity(), Identity()))
    rejects(*stated("x_i - x_j = x_i - x_j"), Cases(i, j + 1, Identity(), Identity()))


def test_a_case_of_one_size_does_not_settle_the_others():
    rejects(*stated("S_{xx} = 0"), Cases(N, ONE, Identity(), Identity()))


def test_a_case_may_not_narrow_another_samples_size():
    claim, setting = stated(r"\sum_{j=1}^m \delta_{ij} = 1")
    with pytest.raises(RejectedError, match="larger sample"):
        certify(claim, setting, Cases(i, num(7), Identity(), Identity()))


def test_a_matrix_square_needs_a_transpose_and_a_middle_that_is_not_negative():
    for false in (r"A A \geq 0", r"A' B A \geq 0", r"A' B \geq 0", r"A^2 \geq 0"):
        claim, setting = stated(false, model="matrix")
        rejects(claim, setting, Identity(claim.args[0]))
    claim, setting = stated(r"A' B A \geq 0", r"B \geq 0", model="matrix")
    assert certify(claim, setting, Identity(claim.args[0]))
    rejects(Term(Op.GT, claim.args), setting, Identity(claim.args[0]))


def test_a_witness_may_not_invert_a_matrix_that_the_claim_does_not():
    claim, setting = stated("A'A > 0", model="matrix")
    gram_matrix = claim.args[0]
    rejects(claim, setting, Identity((gram_matrix**-1) ** -1))


def test_only_the_kernel_makes_a_theorem_and_none_can_be_changed():
    theorem = prove(r"\sum e_i = 0").theorem
    with pytest.raises(TypeError):
        Theorem(equal(0, 1), (), (), theorem.declarations, (), Identity(), None)
    with pytest.raises((TypeError, ValueError)):
        dataclasses.replace(theorem, claim=equal(0, 1))
    with pytest.raises(dataclasses.FrozenInstanceError):
        theorem.claim = equal(0, 1)


def test_a_determinant_that_is_not_a_grams_shows_no_sign():
    claim, setting = stated(r"\sum a_i b_i c_i - 1 \geq 0")
    a, b, c = (sym(f"{letter}_{{#}}", i) for letter in "abc")
    rejects(claim, setting, Identity(node(Op.DET, node(Op.MATRIX, total(a * b * c, i), 1, 1, 1, data=2))))
