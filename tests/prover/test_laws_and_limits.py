"""Verdicts on limits and on laws, what they say, and that a fault in the kernel's rules for them cannot pass."""

import pytest

from derivations import prove
from derivations.errors import JudgesDisagreeError
from derivations.kernel.laws.gaussian_forms import GaussianForms
from derivations.kernel.laws.reduction import LawReduction
from derivations.kernel.moments import limits
from derivations.kernel.theorem import Identity, certify, certify_law
from derivations.kernel.work_limits import RejectedError
from derivations.prover import search
from derivations.terms import models
from derivations.terms.distributions import CHI_SQUARED, has_law
from derivations.terms.term import N, equal, num

TWO_STANDARD_NORMALS = [r"X \sim N(0, 1)", r"Y \sim N(0, 1)", r"X \perp Y"]


def test_a_limit_lists_the_random_sample_among_its_assumptions():
    details = dict(prove(r"\operatorname{plim} \hat\beta_1 = \beta_1", model="population").details())
    assert "the observations (εᵢ, xᵢ) are independent" in details["assuming"]


def test_a_bracket_with_only_the_sample_size_is_the_first_factor_of_a_limit():
    assert prove(r"\operatorname{plim} (1/n) \sum x_i = \mu", model="iid").verdict == "proved"
    assert prove(r"\operatorname{plim} (1/n) \sum x_i = 0", model="iid").verdict == "refuted"


def test_a_limit_over_fixed_regressors_says_which_model_to_choose():
    assert "choose the model `population`" in prove(r"\operatorname{plim} \hat\beta_1 = \beta_1").reason


def test_a_law_needs_normal_errors():
    details = dict(prove(r"SSE/\sigma^2 \sim \chi^2_{n-2}", model="normal").details())
    assert "the εᵢ are jointly normal" in details["assuming"]


def test_wrong_degrees_of_freedom_are_named_and_shown():
    result = prove(r"\frac{\hat\beta_1 - \beta_1}{\hat\sigma / \sqrt{S_{xx}}} \sim t_{n-1}", model="normal")
    assert result.reason == "its denominator has other degrees of freedom"
    assert result.counterexample.right - result.counterexample.left == 1


def test_an_ambiguous_parametrisation_is_noted():
    result = prove(r"E[X] = 1/\lambda", r"X \sim \operatorname{Exp}(\lambda)", "none")
    assert "the parameter of the exponential law is its rate" in result.remarks


def test_a_theorem_of_another_equation_proves_no_law():
    setting = models.model("normal")
    reduction = LawReduction(has_law(models.SSE / models.sigma**2, CHI_SQUARED, N), setting)
    with pytest.raises(RejectedError):
        certify_law(reduction, certify(equal(1, 1), setting, Identity()))


@pytest.fixture
def plant(monkeypatch):
    """Replace a rule of the kernel. Proofs are remembered, so none made before or under the fault may be reused."""
    search._answer_and_work.cache_clear()
    yield monkeypatch.setattr
    search._answer_and_work.cache_clear()


def test_a_kernel_that_takes_every_form_for_idempotent_is_caught(plant):
    plant(GaussianForms, "gamma", lambda forms, a, b: 4 * forms.at_the_point(a))
    with pytest.raises(JudgesDisagreeError):
        prove(r"X^2/2 + 3 Y^2/2 \sim \chi^2_2", TWO_STANDARD_NORMALS, "none")


def test_a_kernel_that_takes_all_statistics_for_independent_is_caught(plant):
    plant(GaussianForms, "gamma_at_two_points", lambda forms, a, b: num(0))
    with pytest.raises(JudgesDisagreeError):
        prove(r"X \perp X^2 + Y^2", TWO_STANDARD_NORMALS, "none")


def test_a_kernel_that_ignores_degrees_of_freedom_is_caught(plant):
    plant(LawReduction, "_multiple_of_chi_squared", lambda reduction, form, degrees: [])
    with pytest.raises(JudgesDisagreeError):
        prove(r"X^2 / Y^2 \sim F_{1, 2}", TWO_STANDARD_NORMALS, "none")


def test_a_kernel_with_a_wrong_delta_method_is_caught(plant):
    plant(limits, "derivative", lambda function, mean, normaliser: num(1))
    with pytest.raises(JudgesDisagreeError):
        prove(r"\operatorname{Avar}(\bar x^2) = \sigma^2", model="iid")


def test_a_kernel_with_a_wrong_law_of_large_numbers_is_caught(plant):
    plant(limits.FunctionOfMeans, "_mean", lambda function, power_sum: num(0))
    with pytest.raises(JudgesDisagreeError):
        prove(r"\operatorname{plim} \bar x = 0", model="iid")


def test_a_sum_from_a_letter_lists_that_its_range_does_not_run_backwards():
    result = prove(r"\sum_{t=h+1}^n 1 = n - h", r"h \geq 1", "none")
    assert dict(result.details())["defined where"] == "n − h ≥ 0"


@pytest.mark.parametrize(
    "claim",
    [
        r"\frac{\hat\beta_1 - \beta_1}{\hat\sigma / \sqrt{S_{xx}}} \sim t_{n-3}",
        r"\frac{(\hat\beta_1 - \beta_1)^2 S_{xx}}{\hat\sigma^2} \sim F_{1, n-3}",
        r"SSE / \sigma^2 \sim \chi^2_{n-3}",
    ],
)
def test_a_counterexample_to_a_law_has_degrees_of_freedom(claim):
    assert prove(claim, model="normal").counterexample.right > 0
