"""What the sheet says: the right reason for a step, and how the question was taken."""

from fractions import Fraction

import pytest

from derivations import InputError, derive


def words(*question, **options):
    return " ".join(repr(derive(*question, **options)).split())


def reasons(*question, **options):
    return [step["reason"] for step in derive(*question, **options).steps]


def test_a_conditional_mean_is_cited_as_one():
    assert "E[β̂₁ | x] = β₁ (3)" in reasons("slope-variance", model="random")


def test_a_mean_with_no_condition_comes_by_iterated_expectations():
    assert reasons(r"E[\varepsilon]", model="population") == ["iterated expectations", "E[ε | x] = 0 (A1)"]


def test_taking_out_what_is_known_is_not_called_linearity():
    said = reasons(r"E[x^2 \varepsilon]", model="population")
    assert "what is known given x comes out" in said
    assert "expectation is linear" not in said


def test_symmetry_is_named_only_where_it_is_used():
    assert sum("hⱼᵢ = hᵢⱼ by symmetry" in reason for reason in reasons("Cov(e_i, e_j)")) == 2


def test_a_brief_reason_calls_only_algebra_algebra():
    said = reasons(r"E[s^2 + \bar x]", model="iid", detail="brief")
    assert said[0].startswith("expectation is linear, then")


@pytest.mark.parametrize(
    ("question", "remark"),
    [
        ({"estimator": r"\hat\beta_1", "given": "x_i = x_i^* + v_i"}, "We take xᵢ* and vᵢ to be fixed, not random."),
        ({"what": "Var(a X)", "model": "none"}, "We take a to be fixed, not random; and X to be random"),
        ({"what": r"\sum (x_i - a)^2"}, "We take a to be arbitrary."),
        ({"what": r"E[\sum x_i y_i]", "notation": "kutner"}, "This notation writes the data as Xᵢ and Yᵢ."),
        ({"what": "slope-variance", "given": r"\sigma_i = x_i"}, "Nothing in the question depends on σᵢ = xᵢ"),
        ({"what": "least-squares", "given": r"\beta_0 = 0"}, "Nothing in the question depends on β₀ = 0"),
        ({"what": r"Var(\bar y)", "given": "Var(u_i) = 2"}, "Nothing in the question depends on the law of uᵢ"),
    ],
)
def test_the_sheet_says_how_the_question_was_taken(question, remark):
    assert remark in words(**question)


@pytest.mark.parametrize(
    "question",
    [
        {"minimize": r"\sum (y_i - a - b x_i)^2", "over": ["a", "b"], "given": "a = 0"},
        {"what": r"Var(\hat\beta_1)", "given": r"\sigma_i = x_i", "model": "hetero"},
        {"what": r"Var(\bar y)", "given": "n = 4"},
        {"what": r"Var(\bar y)", "given": r"\sigma = 2"},
        {"what": r"\hat\beta_1 = \sum k_i \varepsilon_i", "given": r"\beta_1 = 0"},
    ],
)
def test_a_plain_question_gets_no_remark(question):
    assert derive(**question).as_json()["remarks"] == []


@pytest.mark.parametrize(
    ("objective", "over"), [(r"\sum w_i (y_i - a - b x_i)^2", "ab"), (r"\sum (y_i - b x_i - c z_i)^2", "bc")]
)
def test_the_second_variable_is_solved_outright_and_the_minor_has_its_reason(objective, over):
    worked = derive(minimize=objective, over=list(over))
    assert "the Cauchy–Schwarz inequality" in [step["reason"] for step in worked.steps]
    assert worked.derivation.statements[-1].args[1].names.isdisjoint(over)


def test_gauss_markov_with_a_random_regressor_is_conditional():
    worked = derive("gauss-markov", model="random")
    assert worked.verdict == "proved"
    assert r"\mid x" in worked.result


def test_a_counterexample_is_short_and_its_symbols_are_defined():
    worked = derive("gauss-markov", model="hetero")
    example = worked.derivation.counterexample
    a, x, s = ([example.values[name, (i,)] for i in (1, 2, 3)] for name in ("a_{#}", "x_{#}", r"\sigma_{#}"))
    assert (sum(a), sum(u * v for u, v in zip(a, x, strict=True))) == (0, 1)
    assert sum((u * v) ** 2 for u, v in zip(a, s, strict=True)) == example.left < example.right
    assert Fraction(example.left).denominator < 1000
    assert "β̃ = Σ aᵢ yᵢ" in repr(worked)


def test_ridge_has_its_textbook_bias_and_a_mean_squared_error():
    text = words(estimator=r"(X'X + \lambda I)^{-1} X'y", model="matrix")
    assert "= −λ (Xᵀ X + λ Iₚ)⁻¹ β equal terms cancel" in text
    assert "+ λ² (Xᵀ X + λ Iₚ)⁻¹ β βᵀ (Xᵀ X + λ Iₚ)⁻¹" in text


def test_a_repeated_bracket_is_factored_and_not_multiplied_out():
    said = reasons(estimator=r"\frac{\sum_{i=2}^n (x_i - x_{i-1})(y_i - y_{i-1})}{\sum_{i=2}^n (x_i - x_{i-1})^2}")
    assert said[2:4] == ["factor", "constants come out of the sum"]
    assert "multiply out" not in said


def test_a_covariance_for_different_indices_is_stated_as_it_was_given():
    text = words(r"Var(\bar y)", r"Cov(\varepsilon_i, \varepsilon_j) = \rho \sigma^2 \quad (i \ne j)")
    assert "(G1) Cov(εᵢ, εⱼ) = ρ σ² for i ≠ j" in text
    assert "δ" not in text


def test_weights_on_single_observations_are_told_in_words():
    text = words(estimator=r"\frac{y_n - y_1}{x_n - x_1}")
    assert "1 / (xₙ − x₁) on yₙ, −1 / (xₙ − x₁) on y₁ and 0 on each other yᵢ" in text
    assert "mean β₁, bias 0, variance 2 σ² / (xₙ − x₁)²" in text
    assert "δ" not in text


def test_arrows_stand_in_a_column():
    worked = derive("least-squares")
    assert {row.index("⇒") for row in worked.render().splitlines() if "⇒" in row} == {2}
    assert {row.index(r"\Rightarrow") for row in worked.render("latex").splitlines() if "Rightarrow" in row} == {1}


def test_an_unknown_ending_is_answered_with_all_the_known_ones(tmp_path):
    with pytest.raises(InputError, match=r"\.qmd, \.Rmd, .* or \.json"):
        derive("slope-variance").save(tmp_path / "x.docx")
