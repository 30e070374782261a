import math
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
import statsmodels.formula.api as smf

import derivations
import numeric
from derivations import InputError
from derivations.document import Code, Heading
from derivations.keys.build import build_papers
from derivations.keys.fields import NumberField
from derivations.keys.interpretation import ColumnWords, Interpreter
from derivations.keys.layout import answer_key, question_sheet
from derivations.keys.phrases import plural
from derivations.keys.problem_file import read_problem_set
from derivations.keys.regression.one_way import one_way_quantities
from derivations.keys.regression.symbols import RegressionSymbols
from derivations.keys.regression.worked_regression import origin_quantities, overall_quantities
from derivations.output.documents import render
from derivations.prover import decide
from derivations.terms.notation import PRESETS, notation
from derivations.terms.printing import to_latex
from derivations.terms.setting import Setting
from derivations.terms.term import equal, substitute

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
WAGES, FIVE = EXAMPLES / "wages.csv", EXAMPLES / "five-points.csv"
MODEL = f"file = '{WAGES}'\ny = 'wage'\nx = ['educ', 'exper', 'exper^2', 'C(region)']"
LINE = f"file = '{FIVE}'\ny = 'Y'\nx = 'X'"
FORMULA = "wage ~ educ + exper + I(exper**2) + C(region)"
SYMBOLS = RegressionSymbols(notation("default"))


@pytest.fixture
def paper(tmp_path):
    def set_one(data, *questions, top=""):
        listed = "".join(f"\n[[question]]\n{question}" for question in questions)
        (tmp_path / "set.toml").write_text(f"format = 1\n{top}\n[data]\n{data}{listed}", encoding="utf-8")
        return build_papers(read_problem_set(tmp_path / "set.toml"))[0]

    return set_one


def values(paper):
    return {each.column: float(each.value) for each in paper.fields if isinstance(each, NumberField)}


def text(document):
    return " ".join(render(document).split())


def with_formulas(term, quantities):
    """The term with each quantity replaced by its formula, down to those that have none."""
    formulas = {each.symbol: each.formula for each in quantities.values() if each.formula}
    while (expanded := substitute(term, formulas)) is not term:
        term = expanded
    return term


@pytest.mark.parametrize(
    "claim",
    [
        r"\sum x_i (y_i - b x_i) = 0",
        r"\sum (y_i - b x_i)^2 \le \sum (y_i - c x_i)^2",
        r"\sum (y_i - b x_i)^2 = SSE_0",
        r"Var(b) = \sigma^2 / \sum x_i^2",
        r"E[SSE_0] = (n - 1) \sigma^2",
    ],
)
def test_the_formulas_for_a_line_through_the_origin_are_proved(claim):
    quantities = origin_quantities(numeric.fit([1, 2], [1, 3], intercept=False), SYMBOLS)
    slope, sse = (to_latex(quantities[name].formula) for name in ("b0", "sse"))
    given = [f"b = {slope}", r"\beta_0 = 0"]
    assert derivations.prove(claim.replace("SSE_0", sse), given).verdict == "proved"


@pytest.mark.parametrize("intercept", [True, False])
def test_each_other_route_is_proved(intercept):
    fit = numeric.fit([1, 2, 4], [1, 3, 3], intercept=intercept)
    quantities = overall_quantities(fit, SYMBOLS) if intercept else origin_quantities(fit, SYMBOLS)
    routes = [equal(each.formula, route) for each in quantities.values() for route in each.other_routes]
    assert {decide(with_formulas(route, quantities), Setting()).verdict for route in routes} == {"proved"}


def test_the_shortcut_for_the_sum_between_groups_is_proved():
    quantities = one_way_quantities(3, SYMBOLS)
    claim = with_formulas(equal(quantities["between"].formula, *quantities["between"].other_routes), quantities)
    size = quantities["n1"].symbol + quantities["n2"].symbol + quantities["n3"].symbol
    assert decide(substitute(claim, {SYMBOLS.n: size}), Setting()).verdict == "proved"


def test_a_line_through_the_origin_is_worked_by_hand(paper):
    made, peer = paper(LINE + "\nintercept = false"), smf.ols("Y ~ 0 + X", pd.read_csv(FIVE)).fit()
    assert list(values(made).values()) == pytest.approx(
        [
            peer.params["X"],
            peer.scale,
            math.sqrt(peer.scale),
            peer.bse["X"],
            peer.tvalues["X"],
            *peer.conf_int().iloc[0],
        ]
    )
    assert "β̂₁ = (Σ xᵢ yᵢ) / Σ xᵢ² = 54.75/55 ≈ 0.9955" in text(answer_key(made))
    assert "54.75" not in text(question_sheet(made))


@pytest.mark.parametrize(
    ("keys", "t", "words"),
    [
        ("value = 0.1", 2.51935, "critical value is 3.182. The size of t is not above it, so we do not reject"),
        ("value = 0.1\nalternative = 'greater'", 2.51935, "2.353. The statistic is above it, so we reject"),
        (
            "value = 0.1\nalternative = 'less'",
            2.51935,
            "not below it, so we do not reject the hypothesis (the p-value is 0.9569",
        ),
        ("value = 2\nalternative = 'less'", -2.95124, "−2.353. The statistic is below it, so we reject"),
        ("value = -1\nlevel = 0.99", 5.68654, "two-sided 1% critical value is 5.841"),
        ("of = 'intercept'", 0.06511, "too little evidence that the true intercept differs from 0"),
    ],
)
def test_a_line_is_tested_against_any_value_on_either_side(paper, keys, t, words):
    made = paper(LINE, f"ask = 'test'\n{keys}")
    assert values(made) == pytest.approx({"Q1 t": t}, abs=1e-5)
    assert words in text(answer_key(made))


@pytest.mark.parametrize(
    ("keys", "hypothesis"),
    [
        ("", "educ, exper, I(exper ** 2), C(region)[T.south], C(region)[T.west]"),
        ("of = ['exper', 'exper**2']", "exper, I(exper ** 2)"),
        ("restrictions = 'educ = 2*exper'", "educ = 2*exper"),
        ("restrictions = 'region[south] = -region[west] = -2.5'", "C(region)[T.south] = -2.5, C(region)[T.west] = 2.5"),
        ("of = 'exper^2'\nrestrictions = ['intercept + 12 educ - 1 = 9']", "I(exper ** 2), Intercept + 12*educ = 10"),
    ],
)
@pytest.mark.parametrize("robust", [False, True])
def test_an_f_test_agrees_with_statsmodels(paper, keys, hypothesis, robust):
    made = paper(f"{MODEL}\nrobust = {str(robust).lower()}", f"ask = 'f-test'\n{keys}")
    peer = smf.ols(FORMULA, pd.read_csv(WAGES)).fit(cov_type="HC1" if robust else "nonrobust").f_test(hypothesis)
    if robust:
        assert values(made) == {"Q1 restrictions": peer.df_num, "Q1 residual df": 594}
        assert f"The robust statistic is F = {peer.fvalue:.3f}" in text(question_sheet(made))
    else:
        assert values(made) == pytest.approx({"Q1 F": peer.fvalue})


def test_the_output_leaves_out_what_is_asked(paper):
    asked = ["ask = 'test'", "ask = 'interval'", "ask = 'r-squared'", "ask = 'f-test'"]
    sheet, full = (text(question_sheet(paper(MODEL, *each))) for each in (asked, ["ask = 'interpret'"]))
    for heading in ("p-value", "95% low", "Adj R-squared", "Prob > F"):
        assert heading in full
        assert heading not in sheet


def test_a_student_who_reads_the_output_and_rounds_every_step_is_within_tolerance(paper):
    made = paper(MODEL, "ask = 'test'\nvalue = 1", "ask = 'turning-point'", "ask = 'f-test'")
    fit = numeric.fit_file(WAGES, "wage", ["educ", "exper", "exper^2", "C(region)"])

    def kept(number):
        return float(f"{number:.3f}" if abs(number) >= 0.1 else f"{number:.3g}")

    t, turn, f = (each for each in made.fields if isinstance(each, NumberField))
    assert Fraction(round(kept(kept(fit["educ"].estimate) - 1) / kept(fit["educ"].se), 2)) in t.accepted
    assert Fraction(round(kept(fit["exper"].estimate) / kept(-2 * fit["exper^2"].estimate), 2)) in turn.accepted
    assert Fraction(round(kept(fit.r2) / 5 / kept((1 - kept(fit.r2)) / 594), 2)) in f.accepted
    assert all(each.tolerance < abs(each.value) / 30 for each in (t, turn, f))


def test_an_answer_follows_through_from_a_students_own_output(paper):
    made = paper(MODEL, "ask = 'output'\nof = 'educ'", "ask = 'test'\nvalue = 1")
    own = {"Q1 coefficient of educ": Fraction(2), "Q1 SE of educ": Fraction(1, 4)}
    assert [each.value for each in made.questions[1].fields[0].follow_through(own)] == [4]


@pytest.mark.parametrize(
    ("y", "x", "words"),
    [
        (
            "log(wage)",
            "educ",
            "one more year of educ goes with a rise of about 7.1% (7.3% by the exact formula) in wage",
        ),
        ("wage", "log(educ)", "a rise of 1% in educ goes with a rise of about 0.175 dollars in wage"),
        ("log(wage)", "log(educ)", "a rise of 1% in educ goes with a rise of about 0.895% in wage"),
        ("wage", "female", "wage is 4.021 dollars lower where female is 1 than where it is 0"),
        ("wage", "C(region, west)", "where region is north than where it is west"),
    ],
)
def test_a_coefficient_is_interpreted_in_its_units(y, x, words):
    fit = numeric.fit_file(WAGES, y, x)
    assert words in Interpreter(fit, fit.model, ColumnWords(units={"wage": "dollar", "educ": "year"})).of_slope(0)


def test_a_summary_of_logarithms_is_interpreted_as_a_percentage(paper):
    summary = "summary = { n = 50, mean_x = 12, mean_y = 2, sxx = 100, sxy = 7, syy = 9 }"
    assert "a rise of about 7.0%" in text(answer_key(paper(f"{summary}\ny = 'log(wage)'\nx = 'educ'", "ask = 'slope'")))


@pytest.mark.parametrize("name", PRESETS)
def test_the_coefficients_have_different_symbols_in_every_notation(name):
    symbols = RegressionSymbols(notation(name))
    assert len({symbol(place) for symbol in (symbols.estimate, symbols.parameter) for place in (None, 0, 1, 2)}) == 8


def test_awkward_names_and_labels_reach_the_code_only_in_a_safe_form(paper, tmp_path, monkeypatch):
    labels = ['a"b', "$x`y'", "=1+1"]
    rows = [f'{row % 7},5;{row * row % 11};"{labels[row % 3].replace(chr(34), chr(34) * 2)}"' for row in range(12)]
    (tmp_path / "my data.csv").write_text("\n".join(["Survey", "pay (€);class;if", *rows, ";4;=1+1"]), encoding="utf-8")
    made = paper("file = 'my data.csv'\ny = 'pay (€)'\nx = ['class', 'C(if)']", "ask = 'output'\nof = 'class'")
    assert made.data.file.name == "my-data-handout.csv"
    pd.DataFrame(made.data.file.rows[1:], columns=made.data.file.rows[0]).to_csv(tmp_path / made.data.file.name)
    scripts = {each.language: each.text for each in made.data.appendix if isinstance(each, Code)}
    assert not set("$`'\\") & set(scripts["stata"])
    monkeypatch.chdir(tmp_path)
    found = {"print": lambda *_: None}
    exec(scripts["python"], found)
    assert found["m"].params["class_"] == pytest.approx(values(made)["Q1 coefficient of class"])


def test_a_plain_csv_file_is_handed_out_as_it_is(paper):
    made = paper(MODEL, "ask = 'interpret'")
    assert made.data.file is None
    assert 'read.csv("wages.csv"' in text(answer_key(made))


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("ask = 'interpret'\nof = 'edu'", "no coefficient 'edu'; its coefficients are"),
        ("ask = 'test'\nof = 'C(region)'", r"choose one of 'region\[south\]', 'region\[west\]'"),
        ("ask = 'test'\nalternative = 'greather'", "did you mean 'greater'"),
        ("ask = 'slope'\nvalue = 1", "takes no `value`"),
        ("ask = 'f-test'\nrestrictions = ['educ = 0', '2 educ = 1']", "follows from the others, or contradicts"),
        ("ask = 'f-test'\nrestrictions = 'educ * exper = 0'", "cannot read the restriction"),
        ("ask = 'f-test'\nrestrictions = 'educ'", "needs an equals sign"),
        ("ask = 'prediction'\nat = { educ = 12 }", "one value for each of 'educ', 'exper', 'region'"),
        ("ask = 'prediction'\nat = { educ = 1, exper = 1, region = 'east' }", "has no level 'east'"),
        ("ask = 'effect'\nof = 'educ'\nat = 3", "is the same everywhere"),
        ("ask = 'turning-point'\nof = 'educ'", r"needs educ and educ\^2"),
        ("ask = 'sums'", "needs one plain regressor"),
        ("ask = 'one-way-anova'", "needs `by`"),
        ("ask = 'one-way-anova'\nby = 'exper'", "at most 12 can be worked by hand"),
        ("ask = 'blanks'\nrobust = true\nblanks = ['f']", "cannot have the blank 'f'"),
    ],
)
def test_a_question_that_cannot_be_asked_gets_its_number_and_cause(paper, question, cause):
    with pytest.raises(InputError, match=f"question 1: .*{cause}"):
        paper(MODEL, question)


@pytest.mark.parametrize(("size", "cause"), [(600, "less than the 600 complete rows"), (5, "take a larger one")])
def test_a_sample_of_an_impossible_size_is_refused(paper, size, cause):
    with pytest.raises(InputError, match=cause):
        paper(f"{MODEL}\nsample = {size}", "ask = 'interpret'")


def test_a_fit_whose_r_squared_rounds_to_one_still_has_a_tight_f(paper, tmp_path):
    rows = [f"{year},{year % 4},{100 * year + year % 3}" for year in range(1990, 2020)]
    (tmp_path / "trend.csv").write_text("\n".join(["year,cycle,gdp", *rows]))
    made = paper("file = 'trend.csv'\ny = 'gdp'\nx = ['year', 'cycle']", "ask = 'f-test'")
    assert made.fields[0].tolerance < made.fields[0].value / 100


def test_the_output_of_a_perfect_fit_is_refused(paper, tmp_path):
    (tmp_path / "sum.csv").write_text("x,z,y\n1,0,2\n2,1,5\n3,0,6\n4,3,11\n5,1,11\n")
    with pytest.raises(InputError, match="fits perfectly"):
        paper("file = 'sum.csv'\ny = 'y'\nx = ['x', 'z']")


LONG_LINE = f"file = '{WAGES}'\ny = 'wage'\nx = 'educ'"


def test_a_total_sum_of_squares_that_the_sheet_prints_earns_no_points(paper):
    assert list(values(paper(LONG_LINE, "ask = 'anova'"))) == ["Q1 regression SS", "Q1 residual SS"]
    assert list(values(paper(LINE, "ask = 'anova'"))) == ["Q1 total SS", "Q1 regression SS", "Q1 residual SS"]


def test_asking_for_the_means_that_the_sheet_prints_gives_a_warning(paper):
    warning = "The sheet prints the answers to question 1, since the data is long."
    assert paper(LONG_LINE, "ask = 'means'").data.warnings == [warning]


def test_a_large_answer_may_be_rounded_to_four_digits(paper):
    summary = "summary = { n = 50, mean_x = 3, mean_y = 3, sxx = 10, sxy = 9, sd_y = 15.8639 }"
    total = paper(summary, "ask = 'anova'").fields[0]
    assert (total.column, total.key_answer[:7]) == ("Q1 total SS", "12331.5")
    assert [Fraction(each) in total.accepted for each in ("12331.5", "12332", "12330", "12300")] == [1, 1, 1, 0]


def test_a_level_keeps_its_harmless_signs_and_the_sheet_says_if_it_loses_others(paper, tmp_path):
    levels = ["retail & food", "men's 50%", "$5"]
    rows = "".join(f"{number**2 % 7},{levels[number % 3]}\n" for number in range(12))
    (tmp_path / "shops.csv").write_text(f"y,shop\n{rows}")
    made = paper("file = 'shops.csv'\ny = 'y'\nx = ['C(shop)']", "ask = 'f-test'")
    assert [row[2] for row in made.data.file.rows[1:4]] == ["retail & food", "men's 50%", "_5"]
    assert "In the file, “$5” is written “_5”." in text(question_sheet(made))
    assert '== "retail & food"' in text(answer_key(made))


def test_the_rows_of_a_table_have_the_same_decimals_unless_one_is_tiny(paper):
    sheet = render(question_sheet(paper(MODEL.replace("'wage'", "'log(wage)'"), "ask = 'interpret'")))
    rows = [re.findall(r"\d\.(\d+)", line) for line in sheet.splitlines() if line.strip().startswith("β̂")]
    assert len(rows) == 6
    assert [{len(row[column]) for column in (0, 1, 4, 5)} for row in rows] == [{6}, {6}, {6}, {7}, {6}, {6}]


def test_the_room_kept_for_a_question_covers_its_tables_and_its_wrapped_words(paper):
    sheet = question_sheet(paper(MODEL.partition("\nx =")[0], "ask = 'one-way-anova'\nby = 'region'"))
    [at] = [at for at, block in enumerate(sheet.blocks) if isinstance(block, Heading) and block.room]
    printed = render(replace(sheet, blocks=sheet.blocks[at:-1])).splitlines()
    assert sheet.blocks[at].room >= len(printed)


def test_a_long_question_may_start_on_a_page_that_is_half_full(paper):
    sheet = question_sheet(paper(MODEL, "ask = 'interval'"))
    assert [block.room <= 21 for block in sheet.blocks if isinstance(block, Heading) and block.room] == [True]


def test_a_column_may_be_named_in_two_letter_cases():
    fit = numeric.fit_file(FIVE, "Y", ["x", "log(X)"])
    assert fit.design.regressors == ("X", "log(X)")
    with pytest.raises(numeric.DataError, match="'X' is given twice"):
        numeric.fit_file(FIVE, "Y", ["x", "X"])


def test_the_rule_for_final_answers_stays_when_the_data_needs_more_decimals(paper):
    made = paper("summary = { n = 50, mean_x = 3, mean_y = 3, sxx = 900, sxy = 946.359, syy = 996 }", "ask = 'slope'")
    assert made.data.decimals > 3
    assert Fraction("1.05") in made.fields[0].accepted
    assert "A final answer needs at least 2 decimals and at least 2 significant digits" in text(question_sheet(made))


def test_an_effect_may_be_rounded_but_may_not_leave_out_a_small_interaction(paper, tmp_path):
    rows = [f"{x},{d},{(0.1425 - 0.005 * d) * x + e}" for x in (1, 2, 3) for d in (0, 1) for e in (-1, 1)]
    (tmp_path / "near.csv").write_text("\n".join(["x,d,y", *rows]))
    made = paper("file = 'near.csv'\ny = 'y'\nx = ['x', 'd', 'x:d']", "ask = 'effect'\nof = 'x'\nat = { d = 1 }")
    effect = made.fields[0]
    assert [each for each in ("0.13", "0.136", "0.14", "0.1425") if Fraction(each) in effect.accepted] == [
        "0.136",
        "0.14",
    ]
    assert [each.name for each in effect.mistakes] == ["Taking the coefficient of x alone"]


def test_an_instructors_decimals_stay_decimals(paper):
    made = paper(LINE, "ask = 'slope'", top=r"instructions = 'Use $\alpha = 0.05$ and $c = -0.10$.'")
    assert "Use α = 0.05 and c = −0.10." in text(question_sheet(made))


def test_units_have_their_english_plurals():
    units = ["square foot", "mile per gallon", "inch", "penny", "day", "thousand dollars", "kg", "%", "percent"]
    assert list(map(plural, units)) == ["square feet", "miles per gallon", "inches", "pennies", "days", *units[5:]]


def test_only_a_sheet_with_a_line_defines_the_lines_symbols(paper):
    made = paper(MODEL, "ask = 'interpret'", r"claim = '\sum e_i = 0'")
    assert "Here " not in text(question_sheet(made))


def test_a_one_way_solution_uses_the_figures_of_the_sheet(paper):
    made = paper(f"file = '{WAGES}'", "ask = 'one-way-anova'\ny = 'wage'\nby = 'region'")
    squared = re.findall(r"· (\d+\.\d+)²", text(answer_key(made)))
    assert squared
    assert set(squared) <= set(text(question_sheet(made)).split())


def test_degrees_of_freedom_have_no_tolerance(paper):
    assert "df equal to 594" in text(answer_key(paper(MODEL, "ask = 'blanks'\nblanks = ['df']")))


def test_the_scripts_fit_every_model_at_its_questions_level(paper):
    made = paper(MODEL, "ask = 'interval'\nlevel = 0.9", "ask = 'slope'\nx = 'educ'\nintercept = false")
    key = text(answer_key(made))
    assert "region_west, data = d) V <- vcov(m) summary(m) confint(m, level = 0.9) " in key
    assert "lm(wage ~ educ + 0, data = d)" in key


def test_an_equation_as_the_model_is_sent_to_given(paper):
    with pytest.raises(InputError, match="goes in `given`"):
        paper(LINE, "claim = 'E[y_i]'\nmodel = 'y_i = b x_i'")
