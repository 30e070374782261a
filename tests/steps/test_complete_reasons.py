"""A derivation says all that it rests on, finishes its answer, and states its conditions as the reader sees them."""

from unicodedata import normalize

import pytest

from derivations import check_text, derive, prover
from derivations.terms.operators import MOMENTS

GRAND_MEAN = r"\operatorname{Var}(\bar y_{..})"
NOISY = ["w = x + v", "Cov(x, v) = 0", r"Cov(v, \varepsilon) = 0"]
NULL = [r"\beta_1 = 0"]
F_IN_R_SQUARED = r"\frac{(n-2) R^2}{1 - R^2} \sim F_{1,n-2}"
T_IN_R = r"\frac{r \sqrt{n-2}}{\sqrt{1 - r^2}} \sim t_{n-2}"
AR_DIFFERENCE = r"Var(u_t - u_{t-1}) = \frac{2\sigma^2}{1 + \rho}"


def shown(question, given=(), model="simple"):
    return " ".join(normalize("NFC", str(derive(question, given=given, model=model))).split())


@pytest.mark.parametrize(
    ("question", "given", "model"),
    [
        (GRAND_MEAN, [], "anova-random"),
        (r"Var(\sum_i \sum_j y_{ij})", [], "anova-random"),
        (r"Cov(\bar y_{i.}, \bar y_{..})", [], "anova-random"),
        ("Var(x_t)", [r"x_t = \phi x_{t-1} + \varepsilon_t", "x_t stationary"], "series"),
    ],
)
def test_a_step_holds_without_the_laws_that_it_does_not_cite(question, given, model):
    derivation = derive(question, given=given, model=model).derivation
    laws = [fact for fact in derivation.setting.assumptions if fact.kind in ("uncorrelated", "unrelated")]
    citing = [step for step in derivation.steps if step.assumptions and step.relation.ops & MOMENTS]
    assert any(fact.kind == "unrelated" for step in citing for fact in step.assumptions)
    for step in [step for step in citing if not step.lemmas]:
        uncited = [fact for fact in laws if fact not in step.assumptions]
        assert prover.holds(step.relation, derivation.setting.without(*uncited))


def test_a_mean_with_random_effects_goes_by_averaging_the_model():
    text = shown(GRAND_MEAN, model="anova-random")
    assert "ȳ_(··) = μ + (1/a) Σ[i=1..a] τᵢ + ε̄_(··) average each term of the model (A0)" in text
    assert "Cov(" not in text.partition("First")[2]


def test_a_fraction_is_not_split_only_to_be_put_together_again():
    last = derive(r"\frac{a^2 b + a c}{a^2 d} = \frac{a b + c}{a d}", model="none").steps
    assert "split the fraction" not in [step["reason"] for step in last]
    assert "split the fraction" not in shown(r"Var(\frac{1}{an} \sum_i \sum_j y_{ij})", model="anova-random")


def test_a_limit_ends_on_the_reliability_ratio_with_the_condition_that_the_reader_sees():
    question = r"\operatorname{plim} S_{wy}/S_{ww}"
    ratio = r"\frac{\operatorname{Var}(x)}{\operatorname{Var}(x) + \operatorname{Var}(v)}"
    assert derive(question, given=NOISY, model="population").result == rf"\beta_1 \cdot {ratio}"
    assert shown(question, NOISY, "population").endswith("This holds wherever Var(w) ≠ 0.")


@pytest.mark.parametrize(
    ("claim", "given", "usual"),
    [
        (F_IN_R_SQUARED, NULL, "SSR / (SSE / (n − 2))"),
        (T_IN_R, [*NULL, r"r = S_{xy}/\sqrt{S_{xx} S_{yy}}"], "β̂₁ √Sxx / σ̂"),
    ],
)
def test_a_statistic_in_the_correlation_is_first_written_in_sums_of_squares(claim, given, usual):
    assert not [step for step in derive(claim, given=given, model="normal").derivation.steps if step.leap]
    assert f"it equals {usual}" in shown(claim, given, "normal")


@pytest.mark.parametrize("form", ["latex", "beamer"])
def test_a_null_hypothesis_is_a_supposition_that_the_checker_follows(form):
    written = derive(F_IN_R_SQUARED, given=NULL, model="normal").render(form)
    assert r"Suppose that $\beta_1 = 0$." in written
    assert check_text(written, name="f.tex", strict=True).status == 0


def test_a_false_law_is_refuted_and_is_no_objective():
    assert shown(r"\hat\beta_1 \sim N(0, 1)", model="normal").startswith("refuted")


def test_an_estimate_is_said_to_be_normal_for_a_reason():
    assert "β̂₁ is linear in normal variables (A4), so normal" in shown("t-law")


def test_a_lag_in_the_sample_is_explained_and_the_assumptions_are_in_order():
    text = shown(AR_DIFFERENCE, model="ar1")
    assert "Suppose that t > 1. Then each lag is in the sample." in text
    assert "(G1)" not in text
    assert text.index("(A3)") < text.index("(A4)")
    assert "the variance of a difference" in text


def test_a_double_sum_shows_both_indices():
    assert "Σᵢ Σⱼ (xᵢ − xⱼ)²" in shown(r"\sum_i \sum_j (x_i - x_j)^2", model="none")


def test_the_foot_of_a_slide_does_not_repeat_that_the_errors_are_uncorrelated():
    frames = derive("slope-variance").render("beamer").split(r"\begin{frame}")
    (frame,) = [frame for frame in frames if "the errors are uncorrelated" in frame]
    assert "uncorrelated" not in frame.partition("Recall")[2]


@pytest.mark.parametrize("name", ["frisch-waugh", "slope-variance"])
def test_what_is_to_be_shown_is_on_the_first_slide(name):
    assert "To show" in derive(name).render("beamer").split(r"\begin{frame}")[1]
