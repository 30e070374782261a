"""A notation names the classical assumptions, and a name goes only to a fact that says what the book's does."""

import re

import pytest

from derivations import InputError, derive
from derivations.terms.notation import notation

TWO_REGRESSORS = r"y_i = \beta_0 + \beta_1 x_i + \beta_2 z_i + u_i"


def listed(*question, **options):
    """Return the label and statement of each assumption in the preamble, without its title."""
    unwrapped = repr(derive(*question, **options)).replace("\n    ", " ")
    items = re.findall(r"• \(([^)]*[A-Za-z][^)]*)\) (.*)", unwrapped)
    return [(label, re.sub(r" \([a-z ,]+\)$", "", statement)) for label, statement in items]


def course(tmp_path, text):
    path = tmp_path / "course.toml"
    path.write_text("format = 1\n" + text, encoding="utf-8")
    return path


def test_wooldridges_names_match_what_each_assumption_says():
    assert listed("slope-variance", notation="wooldridge") == [
        ("SLR.1", "yᵢ = β₀ + β₁ xᵢ + uᵢ"),
        ("SLR.2", "the uᵢ are uncorrelated: Cov(uᵢ, uⱼ) = 0 for i ≠ j"),
        ("SLR.3", "the xᵢ are not all equal"),
        ("SLR.4", "E[uᵢ] = 0"),
        ("SLR.5", "Var(uᵢ) = σ²"),
    ]


def test_a_step_cites_the_books_name():
    reasons = [step["reason"] for step in derive("slope-variance", notation="wooldridge").steps]
    assert "the errors have constant variance (SLR.5)" in reasons


def test_several_regressors_have_names_of_their_own():
    labels = [label for label, _ in listed("E[y_i]", TWO_REGRESSORS, notation="wooldridge")]
    assert labels == ["MLR.1", "MLR.2", "MLR.3", "MLR.4", "MLR.5"]


def test_spherical_errors_are_two_assumptions():
    assert ("MLR.2, MLR.5", "Var(u) = σ² Iₙ") in listed("Var(y)", model="matrix", notation="wooldridge")


@pytest.mark.parametrize(
    ("options", "fact"),
    [
        ({"model": "hetero"}, ("A2", "Var(uᵢ) = σᵢ²")),
        ({"given": r"E[u_i] = \mu"}, ("G1", "E[uᵢ] = μ")),
        ({"given": r"y_i = \beta_0 + \beta_1 x_i^\gamma + u_i"}, ("A1", "E[uᵢ] = 0")),
        ({"model": "iid"}, ("A1", "E[xᵢ] = μ")),
    ],
)
def test_a_fact_that_is_not_the_books_does_not_get_its_name(options, fact):
    assert fact in listed("E[2 x_i]" if options.get("model") == "iid" else "E[2 u_i]", notation="wooldridge", **options)


def test_a_file_without_names_takes_those_of_its_preset(tmp_path):
    assert listed("slope-variance", notation=course(tmp_path, "based_on = 'wooldridge'"))[0][0] == "SLR.1"


def test_a_files_names_replace_all_those_of_its_preset(tmp_path):
    path = course(tmp_path, "based_on = 'wooldridge'\n[assumptions]\nzero_mean = 'H2'")
    assert [label for label, _ in listed("slope-variance", notation=path)] == ["H2", "A0", "A2", "A3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("assumptions = 3", "assumptions must be a table"),
        ("[assumptions]\nzero_means = 'H2'", "did you mean 'zero_mean'"),
        ("[assumptions]\nnormal = 6", "normal must be a label"),
        ("[assumptions]\nnormal = { lable = 'H' }", "did you mean 'label'"),
        ("[assumptions]\nnormal = '6'", "number the results and the givens"),
        (f"[assumptions.multiple]\nnormal = '{'H' * 25}'", "at most 24 characters"),
    ],
)
def test_a_bad_name_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"course.toml: .*{message}"):
        notation(course(tmp_path, text))
