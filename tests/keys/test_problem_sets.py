from fractions import Fraction
from pathlib import Path

import pytest

from derivations import InputError
from derivations.keys.build import build_papers
from derivations.keys.layout import answer_key, question_sheet
from derivations.keys.problem_file import read_problem_set
from derivations.output.documents import render

FROZEN = Path(__file__).parents[1] / "data/problem_sets/format-1.toml"
FROZEN_DATA = [[0, 2, 2, 5, 7, 8], [10, 6, 10, 13, 21, 24]]


def test_a_problem_set_of_format_1_still_opens_and_gives_the_same_data():
    (paper,) = build_papers(read_problem_set(FROZEN))
    assert [question.points for question in paper.questions] == [Fraction(5, 2), 5, 4, 4, 4, 4]
    assert [list(paper.data.x), list(paper.data.y)] == FROZEN_DATA
    key, sheet = (" ".join(render(each).split()) for each in (answer_key(paper), question_sheet(paper)))
    assert "1.5 for the sums; 1 for the ratio" in key
    assert "Tickets cost $5." in sheet
    assert "90%" in sheet
    assert "as an estimator of β₁" in sheet
    assert sheet.count("(A1)") == 1
    assert "Marking" not in sheet


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = 'a'", "should begin with format = 1"),
        ("format = 2", "format 2 is not one"),
        ("format = 1\ntitel = 'a'", "did you mean 'title'"),
        ("format = 1\n[question]\nask = 'slope'", r"\[\[question\]\]"),
        ("format = 1\n[[question]]\nask = 'slop'", "question 1: unknown question 'slop'"),
        ("format = 1\n[[question]]\nask = 'slope'\npoints = 'two'", "question 1: points must be"),
        ("format = 1\n[[question]]\nask = 'slope'\npoints = nan", "question 1: points"),
        ("format = 1\n[[question]]\nask = 'prediction'", "needs `at`"),
        ('format = 1\n[[question]]\nclaim = "\\beta_1 = 1"', "single quotes"),
        ("format = 1\n[[question]]\nprove = 'slope-varience'", "question 1: .*slope-variance"),
        ("format = 1\n[[question]]\nask = 'slope'", "there is no data"),
        ("format = 1\n[data]\nfile = 'a.csv'\nrows = 6", "do not go together"),
        ("format = 1\nseed = 1\n[[question]]\nask = 'slope'\ntext = '$\\input{secret}$'", "cannot read"),
    ],
)
def test_a_faulty_problem_set_gets_its_place_and_cause(tmp_path, text, cause):
    (tmp_path / "set.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        build_papers(read_problem_set(tmp_path / "set.toml"))


def test_withheld_lemmas_leave_the_sheet_and_are_derived_in_the_key(tmp_path):
    (tmp_path / "set.toml").write_text("format = 1\n[[question]]\nprove = 'slope-variance'\nlemmas = false")
    (paper,) = build_papers(read_problem_set(tmp_path / "set.toml"))
    assert "Σ kᵢ²" not in render(question_sheet(paper))
    assert "The sum of the squared weights" in render(answer_key(paper))


def test_withholding_the_lemmas_leaves_what_the_sheet_says_after_them(tmp_path):
    claim = r"E[(c\bar{x} - \mu)^2] = \frac{c^2 \sigma^2}{n} + (1 - c)^2 \mu^2"
    question = f"claim = '{claim}'\nmodel = 'iid'\ngiven = ['c fixed']\nlemmas = false"
    (tmp_path / "set.toml").write_text(f"format = 1\n[[question]]\n{question}")
    (paper,) = build_papers(read_problem_set(tmp_path / "set.toml"))
    sheet = render(question_sheet(paper))
    assert "You may use" not in sheet
    assert "c to be fixed" in sheet
