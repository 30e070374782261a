"""A derivation goes by the idea that a lecturer would use, and says why where it has nothing to show."""

import pytest
from click.testing import CliRunner

from derivations import derive, prove
from derivations.cli.derive import command
from tests.steps.test_directness import shown

KEYNES = ["C = a + b Y + u", "Y = C + I", "Cov(I, u) = 0", r"Var(u) = \sigma^2"]
MARKET = ["Q = a + b P + u", "Q = c + d P + v", "Cov(u, v) = 0", r"Var(u) = \sigma^2"]
DRIFT = [r"y_t = \delta + y_{t-1} + \varepsilon_t", "y_0 = 0"]
GROUPS = ["x_i^2 = x_i", r"\bar y_1 = \sum x_i y_i / \sum x_i", r"\bar y_0 = \frac{\sum (1 - x_i) y_i}{\sum (1 - x_i)}"]


@pytest.mark.parametrize(
    ("question", "given", "ending"),
    [
        ("Cov(Y, u)", KEYNES, "= σ² / (1 − b) Var(u) = σ² (G3) This holds wherever 1 − b ≠ 0."),
        (r"Cov(Y, u) = \sigma^2/(1 - b)", KEYNES, "= σ² / (1 − b) Var(u) = σ² (G3) This holds wherever 1 − b ≠ 0."),
        ("Cov(P, u)", MARKET, "= −σ² / (b − d) Var(u) = σ² (G3) This holds wherever b − d ≠ 0."),
    ],
)
def test_a_moment_in_simultaneous_equations_goes_by_the_reduced_form(question, given, ending):
    text = shown(question, given, "none")
    assert "the reduced form (above)" in text
    assert text.endswith(ending)


def test_a_false_moment_in_simultaneous_equations_is_refuted():
    assert derive(r"Cov(Y, u) = \sigma^2", given=KEYNES, model="none").verdict == "refuted"


def test_equations_that_settle_nothing_give_no_moment():
    assert derive("Cov(Y, u)", given=["C = a + Y + u", *KEYNES[1:]], model="none").verdict != "proved"


def test_a_pair_of_equations_is_solved_by_putting_one_into_the_other():
    text = shown("y_1 = (a v + u)/(1 - a b)", ["y_1 = a y_2 + u", "y_2 = b y_1 + v"], "none")
    assert "y₁ = a (b y₁ + v) + u put in y₂ (G2)" in text


def test_a_series_is_stated_as_it_was_given():
    text = shown("Var(y_t)", DRIFT, "series")
    assert "Define yₜ = δ + yₜ₋₁ + εₜ and y₀ = 0." in text
    assert "substitute back to y₀ = 0" in text


def test_the_difference_of_a_random_walk_needs_no_sum():
    assert "Σ" not in shown("Var(y_t - y_{t-1})", DRIFT, "series")


@pytest.mark.parametrize(
    ("question", "given", "model", "words"),
    [
        (
            r"\frac{\hat\beta_0 - \beta_0}{\hat\sigma \sqrt{1/n + \bar x^2/S_{xx}}} \sim t_{n-2}",
            [],
            "normal",
            "Cov(β̂₀, eᵢ) = Cov(ȳ − β̂₁ x̄, eᵢ)",
        ),
        (r"E[\bar x (1 - \bar x)]", [], "iid", "(Var(x̄) + (E[x̄])²)"),
        (r"E[(SSE/n - \sigma^2)^2]", [], "normal", "= Var(SSE/n) + (E[SSE/n] − σ²)²"),
        (r"\hat\beta_1 = \bar y_1 - \bar y_0", GROUPS, "simple", "= n x̄ (1 − x̄) (ȳ₁ − ȳ₀) factor"),
        (
            r"\frac{S_{y\hat y}^2}{S_{yy} S_{\hat y\hat y}} = R^2",
            [],
            "simple",
            "= β̂₁ (xᵢ − x̄) the constant terms cancel",
        ),
        ("Var(y_t)", [r"y_t = \rho y_{t-1} + \varepsilon_t", "y_0 = 0"], "series", "σ² (1 − ρ^(2t)) / (1 − ρ²)"),
        ("Cov(X, Y)", [r"E[Y \mid X] = a + b X"], "none", "Cov(X, E[Y | X]) iterated expectations"),
        ("Var(X Y) = Var(X) Var(Y)", [r"X \perp Y", "E[X] = 0", "E[Y] = 0"], "none", "X and Y are independent"),
        ("Var(X - Y) = Var(X + Y)", ["Cov(X, Y) = 0"], "none", "The right-hand side comes to the same"),
        (r"\sum (y_i - \hat y_i)(x_i - c) = 0", [], "simple", "= Σ eᵢ (xᵢ − c) definition of eᵢ"),
        ("E[(x_1 + x_2)^2]", [], "iid", "= Var(x₁ + x₂) + (E[x₁ + x₂])²"),
        ("Cov(X, Y)", ["Var(X + Y) = 10", "Var(X) = 4", "Var(Y) = 2"], "none", "Cov(X, Y) = 2 solve for Cov(X, Y)"),
        ("Var(X)", ["E[X] = 1", "E[X^2] = 5"], "none", "= E[X²] − (E[X])²"),
        (r"\sum (x_i - a)^2 \ge S_{xx}", [], "simple", "= Sxx + n (x̄ − a)² definition of Sxx ≥ Sxx"),
        ("E[(X - p)^3]", ["X^2 = X", "E[X] = p"], "none", "likewise for higher powers"),
        (r"\log \frac{p}{1-p} = z", [r"p = \frac{e^z}{1 + e^z}"], "none", "= log(exp(z))"),
        (r"\frac{a - b/n}{c - d/n} = \frac{n a - b}{n c - d}", [], "none", "multiply above and below by n"),
    ],
)
def test_the_main_idea_is_on_a_line(question, given, model, words):
    assert words in shown(question, given, model)


def test_the_variance_of_a_binary_response_is_factored_without_multiplying_out():
    given = ["y^2 = y", r"E[y \mid x] = a + b x"]
    assert "multiply out" not in shown(r"Var(y \mid x) = (a + b x)(1 - a - b x)", given, "none")


def test_a_binomial_likelihood_is_concave_term_by_term():
    text = shown(None, model="none", maximize=r"k \log p + m \log(1 - p)", over=["p"])
    assert "multiply through by p (1 − p)" in text
    assert "If k > 0 and m > 0, then each term is negative" in text


@pytest.mark.parametrize(
    ("estimator", "model", "why"),
    [
        (r"\frac{y_n - y_1}{x_n - x_1}", "simple", "however large the sample, it rests on single observations"),
        (r"(X'X)^{-1} X'y", "matrix", "limits are not taken in matrices"),
    ],
)
def test_an_estimator_with_no_limit_says_why(estimator, model, why):
    assert f"No limit in probability is given: {why}" in shown(None, model=model, estimator=estimator)


@pytest.mark.parametrize(("question", "status"), [("Cov(X, Y)", 3), (r"\sum x_i^2 y_i", 0)])
def test_a_moment_that_nothing_settles_is_undecided_but_a_sum_is_its_own_closed_form(question, status):
    assert CliRunner().invoke(command, [question, "--model", "none"]).exit_code == status


def test_a_null_hypothesis_is_stated_though_no_step_writes_it():
    claim, null = r"\frac{(n-2) R^2}{1 - R^2} \sim F_{1,n-2}", [r"\beta_1 = 0"]
    assert "β₁ = 0" in str(derive(claim, given=null, model="normal"))
    assert prove(claim, null, "normal").hypotheses()[-1] == "β₁ = 0"
