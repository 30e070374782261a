import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivations.cli import main
from derivations.keys.build import build_papers
from derivations.keys.layout import answer_key, question_sheet
from derivations.keys.problem_file import read_problem_set
from derivations.keys.problem_set import DataSource, ProblemSet, QuestionSpec
from derivations.keys.roster import Student
from derivations.output import companions
from derivations.terms.notation import PRESETS
from tests.output.typesetting import typeset

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
FIVE = [EXAMPLES / "five-points.csv", "--y", "Y", "--x", "X"]
AWKWARD = ["a_b & 5%", "<b>", "=1+1", r"{slope} \input{x} $"]
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_fit_prints_the_fixed_json():
    report = json.loads(run("fit", *FIVE, "--format", "json", "--predict", 6, "--residuals"))
    assert {"n", "ss_model", "ss_residual", "r2", "adj_r2", "rmse", "f"} <= report.keys()
    assert [(each["estimate"], each["exact"]) for each in report["coefficients"]] == [(0.075, "3/40"), (0.975, "39/40")]
    assert {"name", "se", "t", "p", "ci_low", "ci_high"} <= report["coefficients"][0].keys()
    assert (report["predictions"][0]["value"], report["observations"]["leverage"][0]) == (5.925, 0.6)


def test_residuals_are_listed_in_columns():
    assert run("fit", *FIVE, "--residuals").splitlines()[-7:-3] == [
        "Obs |  X      Y   Fitted   Residual   Leverage",
        "----+-----------------------------------------",
        "  1 |  1   0.75     1.05       -0.3        0.6",
        "  2 |  2   2.25    2.025      0.225        0.3",
    ]


def test_the_json_of_a_perfect_fit_has_no_infinity():
    summary = "n = 5, mean_x=1,mean_y=1 sxx=2; sxy=2 sse=0"
    assert json.loads(run("fit", "--summary", summary, "--format", "json"))["f"] is None


def test_bad_data_exits_with_2(tmp_path):
    assert "cannot read it" in run("fit", tmp_path / "none.csv", "--y", "y", "--x", "x", status=2)


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_point_that_is_not_a_number_is_bad_input(form):
    assert "'abc' is not a number" in run("fit", *FIVE, "--predict", "abc", "--format", form, status=2)


def test_two_groups_are_explained_as_a_difference_of_means():
    key = " ".join(run("key", EXAMPLES / "smoking.toml").split())
    assert "4.893333 − 6.533333 = −1.64" in key
    assert "its slope is their difference" in key


def test_the_sheet_holds_no_answer(tmp_path):
    run("key", *FIVE, "-o", tmp_path / "key.md")
    assert "0.975" in (tmp_path / "key.md").read_text()
    assert "0.975" not in (tmp_path / "key-questions.md").read_text()


@pytest.mark.parametrize(
    "source",
    [
        *[[*FIVE, "--predict", 6, "--notation", name] for name in PRESETS],
        *[[path] for path in ("homework", "smoking", "term-homework")],
    ],
    ids=lambda source: source[-1],
)
def test_check_refutes_nothing_in_a_key(tmp_path, source):
    run("key", *(source if source[1:] else [EXAMPLES / f"{source[0]}.toml"]), "-o", tmp_path / "key.tex")
    (report,) = json.loads(CliRunner().invoke(main, ["check", str(tmp_path / "key.tex"), "--format", "json"]).stdout)[
        "files"
    ]
    verdicts = {step["verdict"] for step in report["steps"]}
    assert "proved" in verdicts
    assert not verdicts & {"refuted", "unreadable"}


def test_a_false_claim_stops_the_build_with_its_counterexample(tmp_path):
    (tmp_path / "set.toml").write_text("format = 1\n[[question]]\nclaim = '\\sum k_i^2 = S_{xx}'\n")
    said = run("key", tmp_path / "set.toml", "-o", tmp_path / "key.tex", status=1)
    assert "question 1" in said
    assert "for x = (" in said
    assert not list(tmp_path.glob("*.tex"))


def test_the_same_seed_gives_the_same_bytes(tmp_path):
    for folder in "ab":
        run("key", EXAMPLES / "homework.toml", "--variants", 2, "-o", tmp_path / folder / "quiz.tex")
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / folder).rglob("*.*")} for folder in "ab")
    assert first == second
    assert len(set(first.values())) == 6


def test_an_input_is_never_written_over(tmp_path):
    (tmp_path / "class.csv").write_text("Ada\n")
    run("key", "--seed", 1, "--students", tmp_path / "class.csv", "-o", tmp_path / "class.tex", status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Ada\n"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "named", "other"),
    [
        (["key", "--seed", 1, "--variants", 2], "hw.html", "hw.csv"),
        (["key", "--seed", 1, "--variants", 2], "hw.tex", "hw-keys/hw-2-key.tex"),
        (["key", "--seed", 1], "hw.tex", "hw-questions.tex"),
        (["simulate", "--samples", 100], "hw.md", "hw-figure-2.svg"),
    ],
)
def test_a_file_that_was_not_named_is_not_replaced(tmp_path, command, named, other):
    (tmp_path / other).parent.mkdir(exist_ok=True)
    (tmp_path / other).write_bytes(b"student,x,y,mark\n")
    assert f"{Path(other)}: writing {named} would replace" in run(*command, "-o", tmp_path / named, status=2)
    assert contents(tmp_path) == {Path(other).name: b"student,x,y,mark\n"}


@pytest.mark.parametrize("ending", ["tex", "md", "html", "txt", pytest.param("pdf", marks=needs_tex)])
def test_a_sheet_is_replaced_until_it_has_been_edited(tmp_path, ending):
    key, sheet = tmp_path / f"hw.{ending}", tmp_path / f"hw-questions.{ending}"
    run("key", "--seed", 1, "-o", key)
    first = sheet.read_bytes()
    run("key", "--seed", 2, "-o", key)
    assert sheet.read_bytes() != first
    sheet.write_bytes(sheet.read_bytes() + b"Good luck!")
    before = contents(tmp_path)
    run("key", "--seed", 3, "-o", key, status=2)
    assert contents(tmp_path) == before


def test_data_with_the_first_columns_of_the_answers_is_not_replaced(tmp_path):
    (tmp_path / "hw.csv").write_bytes(b"student,x,y\nAda,1,2\n")
    run("key", "--seed", 1, "--variants", 2, "-o", tmp_path / "hw.html", status=2)
    assert contents(tmp_path) == {"hw.csv": b"student,x,y\nAda,1,2\n"}


def without_checksums(monkeypatch, *arguments):
    """Run as version 0.1.0 did."""
    with monkeypatch.context() as patch:
        patch.setattr(companions, "_stamped", lambda _path, content: content)
        run(*arguments)


@pytest.mark.parametrize("ending", ["tex", "md", "html"])
@pytest.mark.parametrize("command", [["key"], ["key", "--variants", 2], ["simulate", "--samples", 100]])
def test_files_from_before_checksums_are_kept_and_the_build_goes_on(tmp_path, monkeypatch, command, ending):
    command = [*command, "-o", tmp_path / f"hw.{ending}", "--seed"]
    without_checksums(monkeypatch, *command, 1)
    before = {name: content for name, content in contents(tmp_path).items() if not name.startswith("hw.")}
    assert (".bak" in run(*command, 2)) == bool(before)
    assert ".bak" not in run(*command, 3)
    assert {name[:-4]: content for name, content in contents(tmp_path).items() if name.endswith(".bak")} == before


@pytest.mark.parametrize("other", ["hw-questions.tex", "hw-questions.tex.bak"])
def test_beside_an_earlier_key_neither_a_strange_file_nor_a_backup_is_replaced(tmp_path, monkeypatch, other):
    without_checksums(monkeypatch, "key", "--seed", 1, "-o", tmp_path / "hw.tex")
    (tmp_path / other).write_text("My own questions\n")
    before = contents(tmp_path)
    run("key", "--seed", 2, "-o", tmp_path / "hw.tex", status=2)
    assert contents(tmp_path) == before


def test_variants_replace_an_earlier_set(tmp_path):
    for seed in (1, 2):
        run("key", "--seed", seed, "--variants", 2, "-o", tmp_path / "hw.md")


def test_a_set_that_cannot_be_written_leaves_no_sheet_behind(tmp_path):
    (tmp_path / "hw-keys").write_bytes(b"a file")
    assert "cannot write it" in run("key", "--seed", 1, "--variants", 2, "-o", tmp_path / "hw.tex", status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["hw-keys"]


@pytest.mark.parametrize(("ending", "raw"), [("html", "<b>"), ("md", "<b>"), ("tex", "5%"), ("tex", r"\input")])
def test_names_stay_text(tmp_path, ending, raw):
    (tmp_path / "class.txt").write_text("\n".join([*AWKWARD, "../../up"]))
    names = ["--x", AWKWARD[0] + AWKWARD[1], "--y", AWKWARD[3]]
    run("key", "--seed", 1, "--students", tmp_path / "class.txt", *names, "-o", tmp_path / "out" / f"quiz.{ending}")
    written = [path for path in (tmp_path / "out").rglob("*.*") if path.suffix != ".csv"]
    assert sum(path.suffix == f".{ending}" for path in written) == 11
    assert not any(raw in path.read_text() for path in written)
    rows = list(csv.reader((tmp_path / "out/quiz.csv").read_text("utf-8-sig").splitlines()))
    assert [row[0] for row in rows[1:4]] == ["a_b & 5%", "<b>", "'=1+1"]


def test_a_name_that_pdflatex_cannot_set_is_warned_of(tmp_path):
    (tmp_path / "class.txt").write_text("Zoë Dvořák\nNguyễn\n", encoding="utf-8")
    assert "letters of 'Nguyễn' as" in run(
        "key", "--seed", 1, "--students", tmp_path / "class.txt", "-o", tmp_path / "q.tex"
    )


@needs_tex
def test_a_key_compiles_with_nothing_off_the_page_and_the_same_bytes_each_time():
    problems = ProblemSet(DataSource(x=(AWKWARD[0],), y=AWKWARD[3]), seed=1)
    more = [
        QuestionSpec("ask", "prediction", at=("6",)),
        QuestionSpec("ask", "anscombe"),
        QuestionSpec("prove", "gauss-markov"),
    ]
    (paper,) = build_papers(problems, [Student(AWKWARD[1], "a")], more)
    assert "Overfull" not in typeset(answer_key(paper))[1]
    assert typeset(question_sheet(paper))[0] == typeset(question_sheet(paper))[0]


@pytest.mark.parametrize(
    "options",
    [
        ["--x", "2019,2020,2021,2022", "--sigma", "1e-5", "--slope", "1e6"],
        ["--errors", "skewed", "--x", "1,2,4,9", "--notation", "gujarati"],
        ["--estimator", r"\tilde\beta = \frac{y_n - y_1}{x_n - x_1}", "--estimator", r"\hat\sigma^2", "--sigma", 3],
        ["--estimator", r"\sum w_i y_i", "--given", r"w_i = x_i / \sum x_j^2", "--errors", "uniform"],
    ],
)
def test_simulated_moments_are_near_the_proved_ones(options):
    report = json.loads(run("simulate", *options, "--format", "json"))
    for moment in [each[name] for each in report["estimators"] for name in ("mean", "variance")]:
        assert abs(moment["simulated"] - moment["proved"]) < 4 * moment["error"] < abs(moment["proved"]) / 5


def test_a_simulation_draws_a_histogram_for_each_estimate(tmp_path):
    run("simulate", "-o", tmp_path / "sampling.html")
    assert (tmp_path / "sampling.html").read_text().count("<figure>") == 2


@pytest.mark.parametrize(
    ("estimator", "cause"), [(r"\sum a_i y_i", "has no value"), (r"\log e_1", "undefined"), (r"\bar x", "every sample")]
)
def test_an_estimator_that_cannot_be_simulated_is_refused(estimator, cause):
    assert cause in run("simulate", "--estimator", estimator, status=2)


def test_names_that_fit_several_code_pages_are_warned_of(tmp_path):
    (tmp_path / "class.txt").write_text("Ada\nIvan Perić\n", encoding="cp1250")
    said = run("key", "--seed", 1, "--students", tmp_path / "class.txt", "-o", tmp_path / "q.tex")
    assert "class.txt is not UTF-8" in said
    assert "which gives 'Ivan Peri" in said


WAGES = [EXAMPLES / "wages.csv", "--y", "log(wage)", "--x", "educ", "--x", "C(region)"]


def test_fit_gives_robust_errors_meanings_and_a_prediction_for_a_category():
    report = json.loads(run("fit", *WAGES, "--robust", "--interpret", "--predict", "12,west", "--format", "json"))
    assert [each["name"] for each in report["coefficients"]] == ["(Intercept)", "educ", "region[south]", "region[west]"]
    assert report["robust"] is True
    assert "a rise of about 7.0%" in report["coefficients"][1]["meaning"]
    assert report["predictions"][0]["at"] == {"educ": 12, "region": "west"}


def test_a_students_files_stay_the_same_when_the_roster_changes(tmp_path):
    for folder, rows in {"a": "Ada,1\nLi,2\n", "b": "Zoe,3\nLi,2\n"}.items():
        (tmp_path / f"{folder}.csv").write_text("name,id\n" + rows)
        output = tmp_path / folder / "hw.md"
        run("key", *WAGES, "--robust", "--sample", 40, "--students", tmp_path / f"{folder}.csv", "-o", output)
    first, second = contents(tmp_path / "a"), contents(tmp_path / "b")
    (data,) = [name for name in first if name.startswith("wages-") and name in second]
    assert {name for name in first if first[name] == second.get(name)} == {"hw-li.md", "hw-li-key.md", data}
    assert [row["id"] for row in csv.DictReader(first["hw.csv"].decode("utf-8-sig").splitlines())] == ["1", "2"]


@pytest.mark.parametrize(("output", "folder"), [("hw.md", "hw-questions"), ("hw.xml", "hw-data")])
def test_each_variants_data_is_written_and_is_replaced_by_a_later_set(tmp_path, output, folder):
    run("key", *WAGES[:5], "--sample", 30, "--variants", 2, "-o", tmp_path / output)
    run("key", *WAGES, "--sample", 30, "--variants", 2, "-o", tmp_path / output)
    header, *rows = (tmp_path / folder / "wages-2.csv").read_text().splitlines()
    assert (header, len(rows)) == ("betahat_row,wage,educ,region", 30)


@needs_tex
def test_the_term_homework_compiles_with_nothing_off_the_page():
    (paper,) = build_papers(read_problem_set(EXAMPLES / "term-homework.toml"))
    assert "Overfull" not in typeset(answer_key(paper))[1]
