"""A derivation shows what a teacher would: it takes nothing for granted that was asked, and names its main step."""

from unicodedata import normalize

import pytest

from derivations import derive, steps
from derivations.steps.algebra.school import VAGUE

EQUAL_COVARIANCES = [r"Var(y_i) = \sigma^2", r"Cov(y_i, y_j) = \rho \sigma^2"]


def shown(*question, **options):
    """The derivation as one line of text, once it is seen to have no leap and no vague step."""
    worked = derive(*question, **options)
    assert worked.verdict == "proved"
    assert not [step for step in worked.derivation.steps if step.leap or (step.reason in VAGUE and not step.follows)]
    return " ".join(normalize("NFC", worked.render()).split())


def cited(derivation):
    return {lemma.source for step in derivation.steps for lemma in step.lemmas}


@pytest.mark.parametrize(
    ("question", "model", "result"),
    [
        (r"Var(y_0 - \hat\beta_0 - \hat\beta_1 x_0)", "simple", "prediction-variance"),
        (r"E[\frac1n \sum (x_i - \bar x)^2]", "iid", "sample-variance"),
        (r"Var(\hat\beta_1 \mid x)", "random", "slope-variance"),
        (r"E[MSA]", "anova-random", "random-between"),
    ],
)
def test_a_result_that_is_the_question_in_other_terms_is_derived_and_not_cited(question, model, result):
    assert result not in cited(steps.derive(question, model=model))
    assert result in cited(steps.derive(question, model=model, self_contained=False))


@pytest.mark.parametrize(
    ("question", "given", "model", "words"),
    [
        ("Var(aX + b) = a^2 Var(X)", [], "none", "definition of variance"),
        (r"\sum (x_i - a)(y_i - b) = S_{xy} + n (\bar x - a)(\bar y - b)", [], "none", "add and subtract x̄ and ȳ"),
        (r"\sum (w_i - \bar w)^2 = S_{xx} + S_{yy} - 2 S_{xy}", ["w_i = x_i - y_i"], "none", "regroup into deviations"),
        (r"\sum (y_i - a - b x_i)^2 = SSE + \sum (\hat y_i - a - b x_i)^2", [], "simple", "the cross term is zero"),
        (r"(y - Xb)'(y - Xb) = e'e + (b - \hat\beta)'X'X(b - \hat\beta)", [], "matrix", "the cross term is zero"),
        (r"Var(\bar y)", EQUAL_COVARIANCES, "none", "there are n variances and n (n − 1) covariances"),
        (r"Var(\hat\sigma^2)", [], "normal", "whose variance is 2 (n − 2)"),
        (r"E[y \mid D = 1] = a + b", ["y = a + b D + u", r"E[u \mid D] = 0"], "none", "put the value of D into"),
        (r"Cov(D, Y) / Var(D) = E[Y \mid D = 1] - E[Y \mid D = 0]", ["D^2 = D"], "none", "D is 1 with"),
        (r"Y = \frac{a + I}{1 - b}", ["C = a + b Y", "Y = C + I"], "none", "(1 − b) Y = a + I"),
        (r"\tilde\beta_j = \hat\beta_j + \hat\beta_k \tilde\delta_j", [r"j \neq k"], "multiple", "the short fit is"),
        (r"E[\hat\sigma^2]", [], "multiple", "the trace of a projection is its rank"),
        (r"\bar R^2 \le R^2", [], "multiple", "k SSE / ((n − k − 1) SST)"),
        (r"((XA)'XA)^{-1}(XA)'y = A^{-1} \hat\beta", [], "matrix", "the inverse of a product of square matrices"),
        (r"E[\varepsilon' A \varepsilon] = \sigma^2 \operatorname{tr}(A)", [], "matrix", "a number is its own trace"),
        (r"\operatorname{plim} s^2", [], "iid", "E[x₁²] − (E[x₁])²"),
        (r"Corr(u_t, u_{t-1}) = \rho", [], "ar1", "Corr(uₜ, uₜ₋₁) = Cov(uₜ, uₜ₋₁)"),
        ("Cov(x_t, x_{t-2})", [r"x_t = \phi x_{t-1} + \varepsilon_t", "x_t stationary"], "series", "solve for Var(xₜ)"),
        (r"Cov(X, Y) = Cov(X, E[Y \mid X])", [], "none", "The right-hand side comes to the same"),
        (r"Var(\bar y_{1.} - \bar y_{2.})", [], "anova", "a dot the index that is averaged over"),
        (
            r"E[\hat\beta_1] = \beta_1",
            [r"y_i = \beta_0 + \beta_1 x_i + \beta_2 z_i + u_i", "S_{xz} = 0"],
            "simple",
            "Sxz = 0",
        ),
    ],
)
def test_the_main_step_is_on_the_page(question, given, model, words):
    assert normalize("NFC", words) in shown(question, given, model)


def test_a_beginner_meets_no_kronecker_delta():
    assert "δ" not in shown(r"Var(\bar y)", EQUAL_COVARIANCES, "none") + shown("k-partialling-out")


def test_the_best_linear_predictor_is_a_covariance_over_a_variance():
    assert "b = Cov(Y, X) / Var(X)" in shown(minimize="E[(Y - a - b X)^2]", over=["a", "b"], model="none")


def test_weighted_least_squares_is_written_with_weighted_means():
    text = shown(minimize=r"\sum w_i (y_i - a - b x_i)^2", over=["a", "b"], given=["w_i > 0"])
    assert normalize("NFC", "a = ȳ* − b x̄*") in text


def test_an_assumption_is_not_listed_as_a_derived_result():
    assert "error-uncorrelated" not in cited(steps.derive(r"E[x y]", model="population"))


def test_a_hint_that_no_step_uses_is_left_out():
    assert normalize("NFC", "Cov(yᵢ, ȳ)") not in shown(r"Cov(e_i, \hat\beta_1) = 0")


def test_a_restriction_of_the_indices_is_not_called_idle():
    assert "to no effect" not in shown("Cov(y_{ij}, y_{il})", [r"j \neq l"], "anova-random")


def test_the_passages_of_an_estimator_are_labelled_in_order():
    topics = [passage.topic for passage in steps.derive(estimator=r"\bar x / 2", model="iid").passages]
    assert list(dict.fromkeys(topics)) == ["opening", "expectation", "bias", "variance", "mse", "summary", "limit"]


def test_a_slide_recalls_a_calculation_from_an_earlier_slide():
    frames = derive("two-stages").render("beamer").split(r"\begin{frame}")[1:]
    recalling = [each for each in frames if "from before" in each]
    assert recalling
    assert all(r"Recall (before)~$\hat{x}_i - \bar{x} =" in frame for frame in recalling)
    assert not [each for each in frames if "from above" in each]


@pytest.mark.parametrize("preset", ["gujarati", "kutner", "deviations"])
def test_any_number_of_regressors_has_one_family_of_coefficients_in_every_notation(preset):
    text = derive(r"E[\hat\beta_0]", model="multiple", notation=preset).render("text")
    assert "β₀ + Σ[j=1..k] βⱼ xᵢⱼ" in text
    assert "no smaller steps" not in text
