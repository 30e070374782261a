"""Derivations of what no one listed: expressions, relations, estimators and objectives."""

import pytest
import sympy

from derivations import InputError, derive, prove
from derivations.terms.printing import to_text


def shown(worked):
    """Its statements as text, once it is seen to have no leap."""
    assert worked.verdict == "proved"
    assert not [step for step in worked.derivation.steps if step.leap]
    return [to_text(statement) for statement in worked.derivation.statements]


@pytest.mark.parametrize(
    ("expression", "model", "answer"),
    [
        (r"\operatorname{Var}(\hat\beta_0 + 2\hat\beta_1)", "simple", "σ² (1/n + (x̄ − 2)² / Sxx)"),
        (r"E[SSR]", "simple", "σ² + β₁² Sxx"),
        (r"\operatorname{Cov}(e_i, \hat\beta_1)", "simple", "0"),
        (r"\sum_i \sum_j (x_i - x_j)^2", "simple", "2 n Sxx"),
        (r"\sum (x_i - a)^2", "simple", "Sxx + n (x̄ − a)²"),
        (r"\sum e_i y_i", "simple", "SSE"),
        (r"\hat\beta_1", "simple", "Sxy/Sxx"),
        (r"\operatorname{Var}(\hat\beta_1)", "hetero", "(Σ (xᵢ − x̄)² σᵢ²) / Sxx²"),
        (r"\operatorname{Var}(\hat\beta_1)", "random", "σ² E[1/Sxx]"),
        (r"\operatorname{Var}(\hat\sigma^2)", "normal", "2 σ⁴ / (n − 2)"),
        (r"E[(\hat\beta_1 - \beta_1)^4]", "normal", "3 σ⁴ / Sxx²"),
        (r"E[\bar x^2]", "iid", "σ²/n + μ²"),
        (r"\operatorname{Var}(aX + bY)", "none", "a² Var(X) + b² Var(Y) + 2 a b Cov(X, Y)"),
        (r"\operatorname{Var}(e)", "matrix", "σ² M"),
    ],
)
def test_an_expression_gets_its_textbook_form(expression, model, answer):
    worked = derive(expression, model=model)
    assert shown(worked)[-1].endswith(f"= {answer}")
    assert prove(f"{expression} = {worked.result}", model=model).verdict == "proved"


def test_each_step_can_be_proved_from_its_latex():
    given = [r"\tilde\beta = \frac{\sum x_i y_i}{\sum x_i^2}"]
    worked = derive(r"\operatorname{Var}(\tilde\beta)", given)
    assert worked.result == r"\frac{\sigma^2}{\sum_{i=1}^n x_i^2}"
    assert {prove(step["tex"], given).verdict for step in worked.steps} == {"proved"}


def test_a_result_is_not_cited_as_its_own_proof():
    worked = derive(r"\operatorname{Var}(\hat\beta_1)", model="normal")
    assert "slope-variance" not in [name for step in worked.steps for name in step["lemmas"]]


def test_a_lemma_is_not_used_where_a_given_makes_it_false():
    worked = derive(r"\sum k_i", [r"k_i = x_i"])
    assert worked.result == r"n \bar{x}"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\hat\beta_1 = \beta_1 + \sum k_i \varepsilon_i", []),
        (r"\sum (x_i - a)^2 = S_{xx} + n (\bar x - a)^2", []),
        (r"\frac{1}{n} \le h_{ii} \le 1", []),
        (r"S_{xy}^2 \le S_{xx} S_{yy}", []),
        (r"\sum (y_i - a - b x_i)^2 \ge SSE", []),
        (r"\sum w_i^2 \ge \frac{1}{n}", [r"\sum w_i = 1"]),
        (r"\operatorname{Var}(\sum a_i y_i) \ge \frac{\sigma^2}{S_{xx}}", [r"\sum a_i = 0", r"\sum a_i x_i = 1"]),
    ],
)
def test_a_relation_is_shown_in_several_steps(claim, given):
    worked = derive(claim, given)
    assert shown(worked)
    assert len(worked.steps) > 3


def test_a_false_relation_gets_its_counterexample_instead():
    worked = derive(r"\sum k_i x_i = 0")
    assert (worked.verdict, worked.steps, worked.result) == ("refuted", [], None)
    assert "left 1, right 0" in repr(worked)


def test_a_moment_with_no_closed_form_is_undecided():
    worked = derive("E[S_{yy} / S_{xy}]")
    assert worked.verdict == "undecided"
    assert "no closed form" in repr(worked)


def test_what_is_already_plain_is_left_as_it_is():
    assert derive(r"\sum \log x_i").result == r"\sum_{i=1}^n \log(x_i)"


def test_two_regressors_go_in_small_steps():
    worked = derive(r"\operatorname{Var}(\hat\beta_1)", r"y_i = \beta_0 + \beta_1 x_{i1} + \beta_2 x_{i2} + u_i")
    assert shown(worked) == ["Var(β̂₁) = σ² / (S₁₁ − S₁₂²/S₂₂)"]
    assert "S_" not in worked.result


def test_a_named_result_in_another_model_is_worked_out_afresh():
    assert shown(derive("slope-variance", model="hetero")) == ["Var(β̂₁) = (1/Sxx²) Σ (xᵢ − x̄)² σᵢ²"]


def test_a_question_may_be_in_sympy_or_in_a_course_notation():
    i, n = sympy.symbols("i n")
    assert derive(sympy.Sum(sympy.IndexedBase("k")[i] ** 2, (i, 1, n))).result == r"\frac{1}{S_{xx}}"
    assert shown(derive(r"E[\hat\beta_2^2]", notation="gujarati")) == ["E[β̂₂²] = σ² / Σ xᵢ² + β₂²"]


@pytest.mark.parametrize(
    ("estimator", "mean", "variance", "words"),
    [
        (r"\bar y / \bar x", "β₁ + β₀/x̄", "σ² / (n x̄²)", "vanishes if β₀ = 0."),
        (r"\frac1n \sum y_i / x_i", "β₁ + (β₀/n) Σ 1/xᵢ", "(σ²/n²) Σ 1/xᵢ²", "β₀ = 0 or Σ 1/xᵢ = 0"),
        (r"S_{zy} / S_{zx}", "β₁", "σ² Szz / Szx²", "consistent for β₁ if Cov(z, ε) = 0"),
        (r"\frac{S_{xy}}{S_{xx} + \lambda}", "β₁ Sxx / (Sxx + λ)", "σ² Sxx / (Sxx + λ)²", "λ = 0"),
        (r"c \hat\beta_1", "c β₁", "c² σ² / Sxx", "c = 1"),
    ],
)
def test_an_estimator_gets_its_whole_story(estimator, mean, variance, words):
    worked = derive(estimator=estimator)
    statements = shown(worked)
    assert f"E[θ̃] = {mean}" in statements
    assert f"Var(θ̃) = {variance}" in statements
    assert statements[0] == "θ̃ = Σ wᵢ yᵢ"
    assert words in " ".join(repr(worked).split())


def test_a_function_of_the_estimates_is_taken_to_estimate_that_function():
    assert "E[β̂₁²] − β₁² = σ²/Sxx" in shown(derive(estimator=r"\hat\beta_1^2", model="normal"))
    assert "unbiased for β₀ + 2 β₁" in repr(derive(estimator=r"\hat\beta_0 + 2 \hat\beta_1"))


def test_an_estimator_whose_mean_holds_no_parameter_is_given_no_target():
    worked = derive(estimator=r"\bar\varepsilon")
    assert shown(worked)[-2:] == ["E[θ̃] = 0", "Var(θ̃) = σ²/n"]
    assert "no bias until a target is named" in repr(worked)


def test_the_first_and_last_observations_are_said_to_be_two():
    worked = derive(estimator=r"\frac{x_1 + x_n}{2}", model="iid")
    assert "Var(θ̃) = σ²/2" in shown(worked)
    assert "n > 1" in repr(worked)


def test_a_variance_that_needs_fourth_moments_is_left_out_of_the_story():
    text = repr(derive(estimator=r"\frac{SST}{n - 1}", target=r"\sigma^2"))
    assert "Its variance needs higher moments" in text
    assert "The bias vanishes if β₁ = 0." in text
    assert "Sxx ≠ 0" in text


def test_the_variance_of_an_estimator_cites_a_result_that_comes_after_its_mean():
    cited = [name for step in derive(estimator=r"\hat\sigma^2", model="normal").steps for name in step["lemmas"]]
    assert cited[:2] == ["expected-sse", "sse-variance"]


def test_weights_that_depend_on_a_random_regressor_are_still_weights():
    assert "linear in the yᵢ, but its weights are random" in repr(derive(estimator=r"\hat\beta_1", model="random"))


def test_weights_do_not_take_the_letter_of_a_number_in_the_estimator():
    assert shown(derive(estimator=r"w \hat\beta_1"))[0] == "θ̃ = Σ cᵢ yᵢ"


def test_a_factor_that_cancels_from_the_solution_must_not_be_zero():
    worked = derive(minimize=r"E[(c \, SSE - \sigma^2)^2]", over="c", model="normal")
    assert shown(worked)[-1] == "c = 1/n"
    assert r"n - 2 \neq 0" in worked.as_json()["conditions"]


def test_the_best_value_of_a_parameter_has_a_hat():
    assert shown(derive(minimize=r"\sum (y_i - \mu)^2", over=r"\mu")) == ["μ\u0302 = y\u0304"]


def test_a_target_may_be_named():
    assert "E[θ̃] − β₀ = β₁ x̄" in shown(derive(estimator=r"\bar y", target=r"\beta_0"))


@pytest.mark.parametrize(
    ("objective", "over", "solution", "words"),
    [
        (r"\sum (y_i - b x_i)^2", "b", "b = (Σ xᵢ yᵢ) / Σ xᵢ²", "is the minimum"),
        (r"\sum (y_i - a - b x_i)^2", "ab", "b = Sxy/Sxx", "is the minimum"),
        (r"Q(b) = E[(b \hat\beta_1 - \beta_1)^2]", "b", "b = β₁² Sxx / (σ² + β₁² Sxx)", "First take the moments"),
        (r"\sum w_i (y_i - a)^2", "a", "a = (Σ wᵢ yᵢ) / Σ wᵢ", "If wᵢ > 0"),
        (r"\sum (y_i - a - b x_i)^2 + \lambda b^2", "ab", "b = Sxy / (Sxx + λ)", "If λ > 0"),
        (r"\sum (y_i - a - b x_i - c z_i)^2", "abc", "c = (Sxx Syz − Sxy Sxz) / (Sxx Szz − Sxz²)", "is the minimum"),
    ],
)
def test_an_objective_is_minimised(objective, over, solution, words):
    worked = derive(minimize=objective, over=list(over))
    assert shown(worked)[-1] == solution
    assert words in " ".join(repr(worked).split())


@pytest.mark.parametrize(
    ("objective", "over", "reason"),
    [
        (r"n \log b - b \sum x_i^2", ["b"], "second-order condition fails"),
        (r"\sum (y_i - a - b)^2", ["a", "b"], "no single solution"),
        (r"\sum (y_i - b)^4", ["b"], "no single solution"),
        (r"\sum |y_i - b|", ["b"], "out of reach"),
    ],
)
def test_what_has_no_plain_minimum_is_not_given_one(objective, over, reason):
    worked = derive(minimize=objective, over=over)
    assert worked.verdict == "undecided"
    assert reason in repr(worked)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({}, "say what to derive"),
        ({"what": "slope-varience"}, "did you mean slope-variance"),
        ({"minimize": r"\sum (y_i - b)^2"}, "--over"),
        ({"minimize": r"\sum (y_i - b)^2", "over": ["c"]}, "c is not a variable"),
        ({"minimize": r"\sum a_i^2", "over": "a_i", "given": r"\sum a_i = 1"}, "aᵢ stands for a whole sequence"),
        ({"estimator": r"\frac{y_n - y_1}{x_n - x_1}", "notation": "kutner"}, "writes the data as Xᵢ and Yᵢ"),
        ({"what": "slope", "model": "iid"}, "has no meaning in iid"),
        ({"what": r"\operatorname{Var}(b_1)"}, "try --notation kutner"),
        ({"what": r"E[\hat\beta_3]"}, "no meaning in this notation"),
        ({"estimator": "y_i"}, "no free index"),
        ({"estimator": r"\bar x"}, "not an estimator"),
        ({"estimator": r"\bar y > 0"}, "an estimator is a formula"),
        ({"what": "slope", "detail": "some"}, "full or brief"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(question, message):
    with pytest.raises(InputError, match=message):
        derive(**question)


def test_a_side_calculation_may_use_a_side_condition_of_the_question():
    worked = derive(r"\operatorname{Var}(\frac{y_n - y_1}{x_n - x_1}) \ge \operatorname{Var}(\hat\beta_1)")
    assert worked.verdict == "proved"
    assert not any(step.leap for step in worked.derivation.steps)
