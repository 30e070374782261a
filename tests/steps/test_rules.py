"""The rules beyond a first course, each by a question that needs it, and the steps that no rule can break up."""

import json
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

import pytest

from derivations import derive, prove
from derivations.steps import Derivation
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import Step
from derivations.steps.proving import NotShownError
from derivations.terms.models import Sxx, i, k, x, x_bar
from derivations.terms.notation import notation
from derivations.terms.printing import to_text
from derivations.terms.term import ONE, ZERO, total

DATA = Path(__file__).parents[1] / "data"
TWO = r"y_i = \beta_0 + \beta_1 x_{i1} + \beta_2 x_{i2} + u_i"
CLAIMS = [
    json.loads(line)
    for name in ("claims", "exercises")
    for line in (DATA / f"{name}.jsonl").read_text("utf-8").splitlines()
]


def reasons(worked):
    """All its reasons as one text, once it is seen to have no leap."""
    assert worked.verdict == "proved"
    assert not [step for step in worked.derivation.steps if step.leap]
    return " / ".join(step["reason"] for step in worked.steps)


def lines(derivation: Derivation):
    return [to_text(step.right) for step in derivation.steps]


@pytest.mark.parametrize("case", [each for each in CLAIMS if each["true"]], ids=lambda case: case["claim"])
def test_a_true_claim_is_derived_with_no_leap(case):
    worked = derive(case["claim"], case["given"], case["model"])
    assert "no smaller steps" not in reasons(worked)
    for passage in worked.derivation.passages:
        links = [step for step in passage.steps if not step.follows]
        assert [step.left for step in links[1:]] == [step.right for step in links[:-1]]


@pytest.mark.parametrize(
    ("expression", "model", "answer", "reason"),
    [
        (r"E[(\sum \varepsilon_i)^4]", "normal", "3 n² σ⁴", "Isserlis's theorem"),
        (r"Cov(\hat\beta_1, \hat\beta_1^2)", "normal", "2 β₁ σ² / Sxx", "Isserlis's theorem"),
        (r"E[\varepsilon_1^2 \varepsilon_2^2]", "normal", "σ⁴", "are independent (A3, A4)"),
        (r"E[(\bar x - \mu)^3]", "iid", "(1/n²) E[(x₁ − μ)³]", "which indices are equal (A3, A4); a lone deviation"),
        (r"E[(\sum a_i (x_i - \mu))^3]", "iid", "(Σ aᵢ³) E[(x₁ − μ)³]", "identically distributed (A4)"),
        (r"Cov(\bar x, s^2)", "iid", "(1/n) E[(x₁ − μ)³]", "add and subtract μ"),
        (r"Var(s^2)", "iid", "(1/n) E[(x₁ − μ)⁴] − (n − 3) σ⁴ / (n (n − 1))", "definition of variance, since"),
        (r"Var(y)", "population", "σ² + β₁² Var(x)", "the law of total variance"),
        (r"E[\varepsilon x^2]", "population", "0", "iterated expectations"),
        (r"\sqrt{S_{xx}} \sqrt{S_{yy}} / S_{xx}", "simple", "√(Syy/Sxx)", "under one root"),
        (r"Corr(\hat\beta_0, \hat\beta_1)", "simple", "−x̄ / √(x̄² + Sxx/n)", "out of the root"),
        (r"\sum_{i<j} (x_i - x_j)^2", "simple", "n Sxx", "count each pair in both orders"),
        (r"\sum_{i=1}^{n-1} x_i", "simple", "n x̄ − xₙ", "the whole sum, less one term"),
        (r"Var(\hat y_i)", "hetero", "Σⱼ hᵢⱼ² σⱼ²", "the errors are uncorrelated (A3)"),
    ],
)
def test_an_expression_is_worked_out_by_the_rule_that_it_needs(expression, model, answer, reason):
    worked = derive(expression, model=model)
    assert reason in reasons(worked)
    assert to_text(worked.derivation.answer) == answer
    assert {prove(step["tex"], model=model).verdict for step in worked.steps} == {"proved"}


@pytest.mark.parametrize(
    ("claim", "given", "model", "reason"),
    [
        (r"E[X E[Y \mid X]] = E[XY]", [], "none", "what is known given X goes inside"),
        (r"Cov(y_i, y_j) = \sigma^2", ["i = j"], "simple", "i = j (G1)"),
        (r"\sum_{i=0}^n x_i = x_0 + n \bar x", [], "none", "take the first term apart"),
        (r"\sum e_i x_{i2} = 0", [TWO], "simple", "the normal equations for eᵢ"),
        (r"E[\bar y] = \beta_1 \bar x", [r"\beta_0 = 0"], "simple", "β₀ = 0"),
        (
            r"\det\begin{pmatrix} n & \sum x_i \\ \sum x_i & \sum x_i^2 \end{pmatrix} = n S_{xx}",
            [],
            "none",
            "order two",
        ),
        (
            r"\begin{pmatrix} 1 \\ a \end{pmatrix}^\top \begin{pmatrix} 1 & b \\ b & 1 \end{pmatrix}"
            r" = \begin{pmatrix} 1 + ab & a + b \end{pmatrix}",
            [],
            "none",
            "multiply rows by columns",
        ),
        (r"E[\varepsilon \varepsilon'] = \sigma^2 I", [], "matrix", "definition of variance"),
    ],
)
def test_a_relation_is_shown_by_the_rule_that_it_needs(claim, given, model, reason):
    assert reason in reasons(derive(claim, given, model))


def test_errors_that_are_only_uncorrelated_get_no_rule_for_independent_ones():
    worked = derive(r"E[\varepsilon_1^2 \varepsilon_2^2]")
    assert (worked.steps, worked.verdict) == ([], "undecided")
    assert derive(r"Var(SSE)").verdict == "undecided"


@pytest.mark.parametrize(
    ("claim", "given", "model", "signed_form", "why"),
    [
        (r"SSR \le SST", [], "simple", "SSE", "a sum of squares is not negative"),
        (r"Var(e_i) \le \sigma^2", [], "simple", "σ² hᵢᵢ", "a sum of squares is not negative"),
        (r"Var(\hat\beta_0) \ge \sigma^2/n", [], "simple", "σ² x̄² / Sxx", "nor a sum of squares is negative"),
        (
            r"S_{xx} + \lambda > 0",
            [r"\lambda > 0"],
            "simple",
            "Sxx + λ",
            "no term is negative, and one is positive (G1)",
        ),
        (r"h_{ii} \le 1", [], "simple", "Σⱼ (δᵢⱼ − hᵢⱼ)²", "a sum of squares is not negative"),
        (r"a^2 + b^2 \ge 2ab", [], "none", "(a − b)²", "a square is not negative"),
        (r"S_{xx} S_{yy} - S_{xy}^2 \ge 0", [], "none", "(1/2) Σᵢ Σⱼ (", "a sum of squares is not negative"),
        (r"Var(E[Y \mid X]) \le Var(Y)", [], "none", "E[Var(Y | X)]", "a variance is not negative"),
        (r"Cov(X, Y)^2 \le Var(X) Var(Y)", [], "none", "Var(X) Var(Y − ", "a variance is not negative"),
        (r"Var(\hat y_i) \le Var(y_i)", [], "simple", "Var(yᵢ − ŷᵢ)", "a variance is not negative"),
        (
            r"\sum e_i^2 \le \sum \varepsilon_i^2",
            [],
            "simple",
            "Σ (ŷᵢ − β₀ − β₁ xᵢ)²",
            "a sum of squares is not negative",
        ),
    ],
)
def test_an_inequality_ends_on_a_form_that_shows_its_sign(claim, given, model, signed_form, why):
    worked = derive(claim, given, model)
    assert reasons(worked).endswith(why)
    assert signed_form in normalize("NFC", to_text(worked.derivation.steps[-1].left))


def test_gauss_markov_writes_each_weight_as_that_of_least_squares_and_a_gap():
    shown = lines(derive("gauss-markov").derivation)
    order = ["σ² Σ aᵢ²", "σ² Σ (kᵢ + dᵢ)²", "σ² (1/Sxx + Σ dᵢ²)", "Var(β̂₁) + σ² Σ dᵢ²", "Var(β̂₁)"]
    assert [line for line in shown if line in order] == order


def test_the_best_weights_for_the_intercept_are_named_and_summed_first():
    worked = derive(r"Var(\sum a_i y_i) \ge Var(\hat\beta_0)", [r"\sum a_i = 1", r"\sum a_i x_i = 0"])
    assert "Σ wᵢ² = 1/n + x̄²/Sxx (above) and Σ wᵢ dᵢ = 0 (above)" in reasons(worked)


def test_a_long_part_is_worked_out_on_its_own_before_the_chain_that_uses_it():
    *asides, main = derive("Var(s^2)", model="iid").derivation.passages
    assert [passage.words for passage in (*asides, main)] == [("First,",), ("Now",)]
    cited = [lemma.statement.args for step in main.steps for lemma in step.lemmas if lemma.steps]
    assert cited == [(asides[0].steps[0].left, asides[0].steps[-1].right)]


def test_a_short_side_is_reached_from_the_long_one_and_not_conjured_into_it():
    derivation = derive("sxx-about-mean").derivation
    assert derivation.passages[0].words == ("Start from the right-hand side.",)
    assert lines(derivation)[-1] == "Sxx"


def test_a_result_about_another_meaning_of_a_letter_is_not_cited():
    """In Kutner's notation s² is the estimate of the error variance, and also the variance of a sample."""
    cited = [name for step in derive("sample-variance", notation="kutner").steps for name in step["lemmas"]]
    assert "mean-variance" in cited
    assert "sigma-unbiased" not in cited


def test_a_square_of_a_statistic_with_a_root_is_written_before_it_is_taken():
    assert "write it as a square / definition of t" in reasons(derive("f-equals-t-squared"))


def test_a_step_that_no_rule_can_break_up_says_so_and_cites_what_it_needs():
    (step,) = derive(r"\sigma^2 = \mu (1 - \mu)", ["x_i^2 = x_i"], "iid").steps
    assert step["reason"] == "proved in one step; no smaller steps were found (A1, A2, G1)"


def builder():
    return DerivationBuilder(notation().setting(), notation())


def test_a_false_line_between_true_ones_is_left_out_and_the_next_is_a_leap():
    """The two wrong steps are wrong by opposite amounts, so the chain's ends agree."""
    terms = [total(k, i), total((x - x_bar) / Sxx, i), ONE, ZERO]
    writer = builder()
    writer.add_passage((), [Step(left, right, ("because ", k)) for left, right in pairwise(terms)])
    steps = writer.derivation("", ZERO).steps
    assert [(step.right, step.leap) for step in steps] == [(terms[1], False), (ZERO, True)]


def test_a_chain_whose_last_line_is_false_is_no_derivation():
    terms = [total(k, i), total((x - x_bar) / Sxx, i), ONE]
    with pytest.raises(NotShownError, match="could not prove one of the steps"):
        builder().add_passage((), [Step(left, right, ("because ", k)) for left, right in pairwise(terms)])
