"""`--write-baseline`, `--baseline` and the setting."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivations.cli import main
from derivations.notes import baseline
from derivations.notes.report import CheckedStep, FileReport
from derivations.notes.sources.places import FilePlace

# Never change this file: later versions of betahat must go on reading it.
VERSION_1 = Path(__file__).parents[1] / "data" / "baseline-1.txt"
TRUE, FALSE, UNREADABLE = "$a + a = 2a$", r"$$\sum (x_i + 1) = \sum x_i + 1$$", r"$\sum x_i = \wibble{x}$"
# The file lists FALSE as an error, and that also waives it as a warning. ERROR is false beyond doubt.
ERROR = r"$$\sum (x_i + 1) = \sum x_i - n$$"
COURSE = (TRUE, UNREADABLE, FALSE, r"\input{gone}")


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notes(*COURSE)


def notes(*formulas, name="a.md"):
    Path(name).write_text("".join(f"We have {formula}\n\n" for formula in formulas), encoding="utf-8")


def check(*options):
    return CliRunner().invoke(main, ["check", ".", *map(str, options)], catch_exceptions=False)


def failing_lines(*options):
    files = json.loads(check("--format", "json", *options).stdout)["files"]
    return [step["line"] for file in files for step in file["steps"] if step["verdict"] not in ("proved", "given")]


def test_one_command_makes_a_course_pass_even_strictly():
    notes(TRUE, UNREADABLE, ERROR, r"\input{gone}")
    assert check("--write-baseline", "known.txt").exit_code == 0
    assert Path("known.txt").read_text() == VERSION_1.read_text().replace(FALSE.strip("$"), ERROR.strip("$"))
    result = check("--baseline", "known.txt", "--strict")
    assert result.exit_code == 0
    assert result.stdout == "3 steps in 1 file: 1 proved, 0 refuted, 2 in the baseline; 0 not checked\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_is_read_however_it_was_saved(encoding):
    Path("known").write_text(VERSION_1.read_text().replace("\t", "    "), encoding, newline="\r\n")
    assert check("--baseline", "known", "--strict").exit_code == 0


def test_moving_and_reflowing_text_changes_nothing():
    notes(r"\input{gone}", UNREADABLE, TRUE)
    notes("words", "\\begin{align}\n\\sum(x_i+1)\n  &= \\sum x_i+1. \\label{sum}\n\\end{align}", name="b.md")
    assert check("--baseline", VERSION_1, "--strict").exit_code == 0


@pytest.mark.parametrize(
    ("added", "usual", "strict"),
    [(FALSE, 0, 3), (ERROR, 1, 1), (UNREADABLE, 0, 3), (r"$\sum y_i = \wibble$", 0, 3)],
)
def test_a_new_step_or_another_copy_is_reported(added, usual, strict):
    notes(*COURSE, added)
    assert failing_lines("--baseline", VERSION_1) == [9]
    assert [check("--baseline", VERSION_1, *more).exit_code for more in ([], ["--strict"])] == [usual, strict]


@pytest.mark.parametrize(
    ("was", "verdict", "code", "is_waived"),
    [
        ("conditional", "undecided", "unknown-symbol", True),
        ("warning", "refuted", "false-step", True),
        ("not-checked", "refuted", "false-step", False),
        ("not-checked", "undecided", "internal-error", False),
    ],
)
def test_an_outcome_may_change_but_not_to_a_new_error(was, verdict, code, is_waived):
    file = FileReport([CheckedStep(FilePlace("a.md", 1, 1), verdict, "a = b", code)])
    baseline.waive([file], f"# betahat baseline, version 1\n{was}\ta = b\n", Path("known"))
    assert (file.steps[0].code == "baseline") == is_waived


def test_the_setting_names_it_before_it_is_written():
    notes(*COURSE, ERROR)
    Path("betahat.toml").write_text("baseline = '.betahat-baseline'")
    assert "--write-baseline makes a baseline" in check().stderr
    assert check("--write-baseline", ".betahat-baseline").exit_code == 0
    assert (check().exit_code, check("--no-baseline").exit_code) == (0, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "known:1: this is not a baseline"),
        ("# betahat baseline, version 2\n", "known:1: this baseline is of version 2"),
        ("# betahat baseline, version 1\n<<<<<<< HEAD\n", "known:2: a line must start with"),
    ],
)
def test_a_bad_baseline_is_refused_with_its_place(content, message):
    Path("known").write_text(content)
    result = check("--baseline", "known")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_nothing_is_lost_and_no_baseline_is_partial():
    Path("known").write_text(VERSION_1.read_text())
    assert check("--write-baseline", "a.md").exit_code == 2
    assert check("--baseline", "known", "-o", "known", "--format", "json").exit_code == 2
    assert check("gone.tex", "--write-baseline", "known").exit_code == 2
    assert Path("known").read_text() == VERSION_1.read_text()
    assert TRUE in Path("a.md").read_text()
