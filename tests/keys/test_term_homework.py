"""The complete example homework, against statsmodels and SciPy."""

import csv
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from derivations.document import Code
from derivations.keys.build import build_papers
from derivations.keys.fields import NumberField
from derivations.keys.layout import answer_key, question_sheet
from derivations.keys.problem_file import read_problem_set
from derivations.keys.roster import Student, numbered_students
from derivations.output.documents import render

EXAMPLE = Path(__file__).parents[2] / "docs/examples/term-homework.toml"
MAIN = "np.log(wage) ~ educ + exper + I(exper**2) + female + C(region)"


@pytest.fixture(scope="module")
def papers():
    return build_papers(read_problem_set(EXAMPLE), numbered_students(3))


def sample_of(paper):
    """The student's rows, taken from the instructor's own file. Its first row of data is row 2."""
    rows = [int(row[0]) - 2 for row in paper.data.file.rows[1:]]
    return pd.read_csv(EXAMPLE.with_name("wages.csv")).iloc[rows]


def numbers_of(paper):
    return {each.column: each for each in paper.fields if isinstance(each, NumberField)}


def expected_numbers(data):
    line, origin = smf.ols("wage ~ educ", data).fit(), smf.ols("wage ~ 0 + educ", data).fit()
    main, table = smf.ols(MAIN, data).fit(), smf.ols("wage ~ educ + exper + female", data).fit()
    groups = smf.ols("wage ~ C(region)", data).fit()
    robust = smf.ols("np.log(wage) ~ educ * female", data).fit(cov_type="HC1", use_t=True)
    educ, south = main.params["educ"], main.params["C(region)[T.south]"]
    linear, square = main.params["exper"], main.params["I(exper ** 2)"]
    point = pd.DataFrame([{"educ": 16, "exper": 5, "female": 1, "region": "west"}])
    at = main.get_prediction(point).summary_frame().iloc[0]
    return {
        "Q1 slope": line.params["educ"],
        "Q2 t": line.t_test("educ = 1").tvalue.item(),
        "Q3 slope": origin.params["educ"],
        "Q4 percent change": 100 * educ,
        "Q4 exact percent change": 100 * math.expm1(educ),
        "Q5 percent change": 100 * south,
        "Q5 exact percent change": 100 * math.expm1(south),
        "Q6 effect": linear + 20 * square,
        "Q7 turning point": -linear / (2 * square),
        "Q8 t": main.t_test("educ = 0.1").tvalue.item(),
        "Q9 F": main.compare_f_test(smf.ols(MAIN.removesuffix(" + C(region)"), data).fit())[0],
        "Q10 prediction": at["mean"],
        "Q10 mean's lower limit": at["mean_ci_lower"],
        "Q10 mean's upper limit": at["mean_ci_upper"],
        "Q10 new value's lower limit": at["obs_ci_lower"],
        "Q10 new value's upper limit": at["obs_ci_upper"],
        "Q11 t of educ": table.tvalues["educ"],
        "Q11 lower limit": table.conf_int()[0]["educ"],
        "Q11 upper limit": table.conf_int()[1]["educ"],
        "Q11 SE of exper": table.bse["exper"],
        "Q11 coefficient of female": table.params["female"],
        "Q11 regression SS": table.ess,
        "Q11 residual df": table.df_resid,
        "Q11 residual MS": table.mse_resid,
        "Q11 F": table.fvalue,
        "Q11 R-squared": table.rsquared,
        "Q11 adjusted R-squared": table.rsquared_adj,
        "Q11 root MSE": np.sqrt(table.mse_resid),
        "Q12 between SS": groups.ess,
        "Q12 within SS": groups.ssr,
        "Q12 F": stats.f_oneway(*[rows.wage for _, rows in data.groupby("region")]).statistic,
        "Q13 coefficient of educ:female": robust.params["educ:female"],
        "Q13 SE of educ:female": robust.bse["educ:female"],
        "Q15 lower limit": robust.conf_int()[0]["educ:female"],
        "Q15 upper limit": robust.conf_int()[1]["educ:female"],
    }


def test_every_number_agrees_with_statsmodels(papers):
    for paper in papers:
        numbers, expected = numbers_of(paper), expected_numbers(sample_of(paper))
        # The analysis of variance starts from the rounded figures of the sheet.
        assert {column: float(each.value) for column, each in numbers.items()} == {
            column: pytest.approx(value, rel=1e-4 if column.startswith("Q12") else 1e-8)
            for column, value in expected.items()
        }
        assert all(Fraction(expected[column]) in each.accepted for column, each in numbers.items())


def test_the_p_values_agree_with_statsmodels(papers):
    data, key = sample_of(papers[0]), " ".join(render(answer_key(papers[0])).split())
    main, t = smf.ols(MAIN, data).fit(), smf.ols("wage ~ educ", data).fit().t_test("educ = 1").tvalue.item()
    joint = main.f_test("C(region)[T.south] = 0, C(region)[T.west] = 0")
    for p in (stats.t.sf(t, 198), main.t_test("educ = 0.1").pvalue, joint.pvalue):
        assert f"(the p-value is {float(p):.4f})" in key


def test_the_fields_of_each_question_share_out_its_points(papers):
    for question in papers[0].questions:
        assert sum(each.points for each in question.fields) == question.points
        assert sum(item.points for item in question.rubric) == question.points


def test_the_python_script_reproduces_the_numbers_from_the_students_file(papers, tmp_path, monkeypatch):
    paper = papers[1]
    with (tmp_path / paper.data.file.name).open("w", newline="") as file:
        csv.writer(file).writerows(paper.data.file.rows)
    monkeypatch.chdir(tmp_path)
    (script,) = [each.text for each in paper.data.appendix if isinstance(each, Code) and each.language == "python"]
    printed = []
    exec(script, {"print": lambda first, *_: printed.append(str(first))})
    numbers, output = numbers_of(paper), " ".join(printed)
    for column, decimals in {"Q8 t": 3, "Q10 prediction": 4, "Q11 SE of exper": 3, "Q15 lower limit": 3}.items():
        assert f"{float(numbers[column].value):.{decimals}f}" in output
    assert f"F={float(numbers['Q9 F'].value):.12f}"[:-6] in output


def test_the_sheet_gives_no_answer_away(papers):
    sheet = render(question_sheet(papers[0])).replace("−", "-")
    assert [column for column, each in numbers_of(papers[0]).items() if each.key_answer in sheet.split()] == []
    assert "Robust SE" not in sheet
    assert "read.csv" not in sheet


def test_each_student_has_their_own_rows_whoever_else_is_in_the_class():
    problems = read_problem_set(EXAMPLE)
    ada, wei = Student("Ada", "a"), Student("Wei", "w")
    first, second = (paper.data.file.rows for paper in build_papers(problems, [ada, wei]))
    assert len({row[0] for row in first[1:]}) == 200
    assert first != second
    assert build_papers(problems, [wei])[0].data.file.rows == second


def test_a_sample_has_the_rows_that_it_had_in_the_first_release_with_samples(papers):
    assert [row[0] for row in papers[0].data.file.rows[:6]] == ["betahat_row", "6", "14", "16", "17", "27"]
