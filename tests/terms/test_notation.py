"""Notations: the presets, users' files, and what each does to terms and settings."""

from pathlib import Path

import pytest

from derivations import InputError, derive, prove, prover
from derivations.terms import models
from derivations.terms.notation import PRESETS, notation
from derivations.terms.operators import Op
from derivations.terms.printing import PrintStyle, to_latex, to_text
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
    for term in [models.Sxy / models.Sxx, (models.x - models.x_bar) * models.k, node(Op.VAR, models.slope)]:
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
    assert shown(course, node(Op.VAR, models.slope) * models.Sxx) == "Var(b | X) SXX"
    assert course.symbol("residual") == r"\hat{\epsilon}_{#}"
    assert course.symbol("leverage") == "p_{##}"
    assert course.fitted_minus_observed


SERIES = "format = 1\nindices = ['t', 's']\n[symbols]\nsample_size = 'T'\nerror = 'u_t'\nleverage = 'p_{ts}'\n"


def test_a_time_series_is_read_and_written_with_its_own_indices(tmp_path):
    course = own(tmp_path, SERIES)
    worked = derive(r"\operatorname{Cov}(e_t, y_s)", [r"t \neq s"], notation=course)
    assert worked.result == r"-\sigma^2 p_{ts}"
    assert "Cov(uₜ, uₛ) = 0 for t ≠ s" in repr(worked)
    assert not {"ᵢ", "ⱼ"} & set(repr(worked))
    assert {prove(step["tex"], [r"t \neq s"], notation=course).verdict for step in worked.steps} == {"proved"}


def test_a_new_sequence_and_a_new_model_may_have_the_course_s_index(tmp_path):
    given = [r"y_t = \beta_0 + \beta_1 x_t + \beta_2 z_t + u_t", "w_t = k_t z_t"]
    worked = derive(r"E[\hat\beta_1] = \beta_1 + \beta_2 \sum w_t", given, notation=own(tmp_path, SERIES))
    assert "(A0) yₜ = β₀ + β₁ xₜ + β₂ zₜ + uₜ" in repr(worked)
    assert "ᵢ" not in repr(worked)


def test_an_i_that_is_typed_beside_a_t_stays_another_index(tmp_path):
    worked = derive(r"\operatorname{Cov}(\hat y_t, y_i)", notation=own(tmp_path, SERIES))
    assert worked.result in (r"\sigma^2 p_{ti}", r"\sigma^2 p_{it}")


@pytest.mark.parametrize("indices", ["ij", "ji", "ts", "it", "ti", "jt", "tj"])
def test_no_two_indices_get_one_letter(indices):
    style = PrintStyle(indices)
    assert style.printed_index("i") + style.printed_index("j") == indices
    assert [style.original_index(style.printed_index(name)) for name in "ijklrst"] == [*"ijklrst"]


def test_kutner_has_its_moments_in_braces():
    worked = derive(r"\sigma\{b_0, \bar Y\}", notation="kutner")
    assert worked.steps[0]["tex"].startswith(r"\sigma\{b_0, \bar{Y}\} = ")
    assert "(A1) E{εᵢ} = 0" in repr(worked)
    assert "(A2) σ²{εᵢ} = σ²" in repr(worked)


def test_a_variance_in_braces_is_never_read_back_as_a_product():
    steps = derive("mean-response", notation="kutner").steps
    assert any(r"\operatorname{Var}\left\{ \frac{1}{n}" in step["tex"] for step in steps)
    assert {prove(step["tex"], notation="kutner").verdict for step in steps} == {"proved"}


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
        ("format = 1\nindices = 't'", "two different letters"),
        ("format = 1\nindices = ['t', 'n']", "unknown index 'n'"),
        ("format = 1\nindices = ['t', 's']\n[symbols]\nerror = 'u'", "needs the subscript t"),
        ("format = 1\nmoments = 'brace'", "did you mean 'braces'"),
        ("format = 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"course.toml: .*{message}"):
        own(tmp_path, text)


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(InputError, match="wooldridge"):
        notation("woolridge")
