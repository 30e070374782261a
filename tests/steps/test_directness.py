"""A derivation takes the direct way, says all that it does, and closes with only the conditions that it needs."""

from unicodedata import normalize

import pytest

from derivations import derive
from tests.steps.test_trial_questions import is_vague


def shown(question, given=(), model="simple", **options):
    """The derivation as one line of text, once it is seen to have no leap and no vague step."""
    worked = derive(question, given=list(given), model=model, **options)
    assert worked.verdict == "proved"
    assert not [step for step in worked.derivation.steps if step.leap or is_vague(step)]
    return " ".join(normalize("NFC", worked.render()).split())


def test_an_autoregression_needs_no_condition_that_its_factor_is_not_zero():
    text = shown(r"Var(u_t - u_{t-1}) = \frac{2\sigma^2}{1 + \rho}", model="ar1")
    assert text.endswith("This holds wherever 1 − ρ² ≠ 0.")


def test_the_factor_of_an_autoregression_must_not_be_zero_where_the_claim_divides_by_it():
    assert "wherever ρ ≠ 0" in shown(r"u_{t-1} = (u_t - \varepsilon_t)/\rho", model="ar1")


def test_a_symbol_in_the_closing_condition_is_defined():
    text = shown(r"\sum e_i y_i = \sum e_i^2")
    assert text.endswith("wherever Sxx ≠ 0.")
    assert "Sxx = Σ (xᵢ − x̄)²" in text


@pytest.mark.parametrize(
    ("question", "model", "result"),
    [
        (r"\sum_{i=1}^n \hat r_{ij} y_i = \hat\beta_j \sum_{i=1}^n \hat r_{ij}^2", "multiple", "k-partialling-out"),
        (r"\sum (x_i - \bar x)^2 = \sum x_i (x_i - \bar x)", "simple", "centring"),
        ("SSE = (1 - R^2) SST", "simple", "unexplained-share"),
    ],
)
def test_a_result_that_is_the_question_rearranged_is_not_cited(question, model, result):
    steps = derive(question, model=model).derivation.steps
    assert len(steps) > 1
    assert result not in {lemma.source for step in steps for lemma in step.lemmas}


def test_cross_terms_of_matrices_vanish_on_a_line_of_their_own():
    text = shown(r"y'y = \hat\beta' X'X \hat\beta + e'e", model="matrix")
    assert "multiply out = β̂ᵀ Xᵀ X β̂ + eᵀ e Xᵀ e = 0" in text
    assert "yᵀ X β̂" not in text


def test_rescaled_data_have_their_deviation_found_first():
    text = shown(r"\bar y - \frac{S_{wy}}{S_{ww}} \bar w = \hat\beta_0 + 32 \hat\beta_1", [r"w_i = \frac59 (x_i - 32)"])
    assert "First, wᵢ − w̄ =" in text
    assert "Swy = 5 Sxy / 9 (above) and Sww = 25 Sxx / 81 (above)" in text


def test_a_sum_is_given_its_other_name_to_use_an_earlier_result():
    assert len(derive(r"E[S_{yy}] = (n - 1) \sigma^2 + \beta_1^2 S_{xx}").derivation.steps) == 5


def test_a_summation_index_keeps_its_letter_once_the_free_index_has_gone():
    assert "(1/T²) Σⱼ σ²" in shown(r"Var(u_{it} - \bar u_i) = \sigma^2 (1 - 1/T)", model="panel")


@pytest.mark.parametrize(
    ("question", "given", "model", "words"),
    [
        (r"R^2 - \bar R^2 = \frac{k (1 - R^2)}{n - k - 1}", [], "multiple", "(1 − R²) / (n − k − 1)) cancel"),
        (r"R^2 = \frac{k F}{k F + n - k - 1}", [r"F = \frac{SSR/k}{SSE/(n-k-1)}"], "multiple", "(SSR/SSE + 1)) factor"),
        (r"\sum (\hat y_i - \bar y)(y_i - \bar y) = \hat\beta_1^2 S_{xx}", [], "simple", "Sxy = β̂₁ Sxx"),
        (r"y'y = \hat\beta' X' y + e'e", [], "matrix", "a number is its own transpose"),
        (r"Corr(u_t, u_{t-1}) = \rho", [], "ar1", "= ρ Var(uₜ) / Var(uₜ)"),
        (r"Avar(\bar x^2) = 4 \mu^2 \sigma^2", [], "iid", "the delta method: m² has the derivative 2 m"),
        (r"Avar(\hat\beta_1) = \sigma^2 / Var(x)", [], "population", "Var((x − E[x]) ε) / (Var(x))² Slutsky's theorem"),
        (r"R^2 \ge R_r^2", [], "multiple", "= (SSEᵣ − SSE) / SST"),
        (
            r"\sum (y_i - a - b x_i)^2 = SSE + n (\bar y - a - b \bar x)^2 + (b - \hat\beta_1)^2 S_{xx}",
            [],
            "simple",
            "each cross term sums to zero",
        ),
    ],
)
def test_the_main_step_is_named(question, given, model, words):
    assert words in shown(question, given, model)


def test_a_restricted_fit_is_compared_through_orthogonal_parts():
    text = shown(r"SSE_r \ge SSE", model="multiple")
    assert "expand the square, and sum term by term" in text
    assert "leverage" not in text
