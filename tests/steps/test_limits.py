"""The limit in probability of an estimator, and the laws of the usual statistics."""

import pytest

from derivations import derive, prove

IV = r"\frac{S_{zy}}{S_{zx}}"


def said(worked):
    return " ".join(repr(worked).split())


def test_the_instrumental_estimate_is_not_called_unbiased_because_the_regressor_was_fixed():
    words = said(derive(estimator=IV))
    assert "So it is unbiased" not in words
    assert "consistent for β₁ if Cov(z, ε) = 0" in words


def test_an_estimator_with_no_mean_gets_its_limit_alone():
    given = [r"y = \beta_0 + \beta_1 x + u", r"\operatorname{Cov}(z, u) = 0"]
    worked = derive(estimator=IV, given=given, model="none")
    assert str(worked.limit) == "beta_1"
    assert "No formula for its mean" in said(worked)


def test_a_biased_estimator_may_be_consistent():
    words = said(derive(estimator=r"\frac{S_{xy}}{S_{xx} + \lambda}"))
    assert "bias −λ β₁ / (Sxx + λ)" in words
    assert "So it is consistent for β₁." in words


def test_a_limit_goes_through_the_law_of_large_numbers():
    assert "the law of large numbers" in said(derive("slope-consistent"))


@pytest.mark.parametrize(
    ("claim", "model"),
    [
        (r"\operatorname{plim} \hat\beta_1 = 2 \beta_1", "population"),
        (r"SSE/\sigma^2 \sim \chi^2_{n-1}", "normal"),
        (r"\hat\beta_1 \sim N(\beta_1, \sigma^2/S_{xx})", "simple"),
    ],
)
def test_a_limit_or_a_law_that_does_not_follow_gets_no_steps(claim, model):
    worked = derive(claim, model=model)
    assert worked.verdict != "proved"
    assert not worked.steps


@pytest.mark.parametrize(("preset", "slope", "truth"), [("gujarati", r"\hat\beta_2", "2"), ("kutner", "b_1", "1")])
def test_the_slope_is_consistent_under_the_name_that_a_course_gives_it(preset, slope, truth):
    assert prove(rf"\operatorname{{plim}} {slope} = \beta_{truth}", model="population", notation=preset)


def test_an_estimator_with_only_a_limit_keeps_its_target():
    given = [r"y = \beta_0 + \beta_1 x + u", r"\operatorname{Cov}(z, u) = 0"]
    worked = derive(estimator=IV, target=r"\beta_1", given=given, model="none")
    assert repr(worked.derivation.moments.target) == "β₁"
