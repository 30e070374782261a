"""Notations: the presets, users' files, and what each does to terms and settings."""

from pathlib import Path

import pytest

from derivations import InputError, prover
from derivations.terms import models
from derivations.terms.notation import PRESETS, notation
from derivations.terms.printing import to_latex, to_text
from derivations.terms.term import equal, node, sym

FROZEN = Path(__file__).parents[1] / "data" / "notations" / "format-1.toml"


def own(tmp_path, text):
    path = tmp_path / "course.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return notation(path)


def shown(course, term):
    return to_text(course.written(course.term(term)))


@pytest.mark.parametrize("preset", PRESETS)
def test_writing_a_term_in_a_notation_keeps_its_value(preset):
    course = notation(preset)
    for term in [models.Sxy / models.Sxx, (models.x - models.x_bar) * models.k, node("Var", models.slope)]:
        renamed = course.term(term)
        assert prover.holds(equal(renamed, course.written(renamed)), course.setting())


def test_wooldridge_swaps_the_two_sums_of_squares():
    setting = notation("wooldridge").setting()
    assert to_text(setting.definitions["SSR"].body) == "Σ u\u0302ᵢ²"
    assert "SSR" in setting.definitions[r"\hat{\sigma}"].body.names


def test_gujarati_counts_from_one_and_writes_deviations_small():
    assert shown(notation("gujarati"), equal(models.slope, models.Sxy / models.Sxx)) == "β̂₂ = (Σ xᵢ yᵢ) / Σ xᵢ²"


def test_a_residual_may_be_fitted_less_observed():
    course = notation("deviations")
    assert prover.holds(course.term(equal(models.residual, models.fitted - models.y)), course.setting())


def test_a_symbol_whose_name_is_taken_gets_a_tilde():
    assert to_latex(notation("kutner").term(sym("b_{1}") - models.slope)) == r"\tilde{b}_1 - b_1"


def test_a_file_of_the_first_format_still_opens():
    course = notation(FROZEN)
    assert shown(course, node("Var", models.slope) * models.Sxx) == "Var(b | X) SXX"
    assert course.symbol("residual") == r"\hat{\epsilon}_{#}"
    assert course.symbol("leverage") == "p_{##}"
    assert course.fitted_minus_observed


def test_a_file_from_notepad_is_read_like_any_other(tmp_path):
    course = own(tmp_path, "\ufeffformat = 1\r\n[symbols]\r\nslope = 'γ_1'\r\n")
    assert course.symbol("slope") == r"\gamma_{1}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[symbols]", "format = 1"),
        ("format = 2", "format 2 is not one"),
        ("format = 1\nsymbol = 1", "did you mean 'symbols'"),
        ("format = 1\nbased_on = 'greene'", "unknown preset"),
        ("format = 1\nsymbols = 3", "must be a table"),
        ("format = 1\n[symbols]\nslop = 'b'", "did you mean 'slope'"),
        ('format = 1\n[symbols]\nslope = "\\beta"', "single quotes"),
        ('format = 1\n[symbols]\nslope = "\\gamma"', "single quotes"),
        ("format = 1\n[symbols]\nslope = 'a + b'", "not one symbol"),
        ("format = 1\n[symbols]\nslope = '\\input{x}'", "not one symbol"),
        ("format = 1\n[symbols]\nerror = 'u'", "needs the subscript i"),
        ("format = 1\n[symbols]\nerror = 'e_i'", "error and residual are both"),
        ("format = 1\n[symbols]\nerror_sd_estimate = 's^2'", "is a square"),
        ("format = 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"course.toml: .*{message}"):
        own(tmp_path, text)


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(InputError, match="wooldridge"):
        notation("woolridge")
