"""`betahat verify`."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from derivations.cli import main
from derivations.steps.catalogue import ENTRIES, MODEL_OF
from derivations.symbolic import SympyJudge


def run(*arguments):
    return CliRunner().invoke(main, ["verify", *map(str, arguments)])


def test_every_result_is_true_by_each_judge_that_reaches_it():
    done = run("--format", "json")
    found = {
        each["name"]: (each["sympy"], each["kernel"], each["numeric"]) for each in json.loads(done.stdout)["results"]
    }
    assert done.exit_code == 0
    assert found.keys() == ENTRIES.keys()
    assert {verdicts[1:] for verdicts in found.values()} == {(True, True)}
    beyond_sympy = {name for name, verdicts in found.items() if verdicts[0] is not True}
    assert {found[name][0] for name in beyond_sympy} == {None}
    assert {name for name in beyond_sympy if MODEL_OF[name] in ("simple", "normal", "hetero", "iid")} == {
        *("slope-law", "sse-law", "t-law", "f-law", "multiple-sum-of-squares", "multiple-ssr", "multiple-f")
    }


def test_a_row_has_the_verdicts_the_values_and_the_statement():
    row = run("weights-squares").stdout.splitlines()[2]
    assert " ".join(row.split()) == "weights-squares true true true 1/10 1/10 Σ kᵢ² = 1/Sxx"


def test_the_sample_comes_from_a_file_less_its_incomplete_rows(tmp_path):
    (data := tmp_path / "data.csv").write_text("wage,educ\n1,0\n1,1\n,3\n2,5\n")
    done = run("weights-squares", "--data", data, "--x", "educ", "--y", "wage", "--format", "json")
    assert json.loads(done.stdout)["results"][0]["statements"][0]["left"] == "1/14"


@pytest.mark.parametrize(
    ("claim", "status"), [(r"\sum k_i = 0", 0), (r"\sum k_i = 1", 1), (r"\frac{1}{\sum e_i} = 1", 3)]
)
def test_the_exit_status_is_the_verdict(claim, status):
    assert run("slope", claim).exit_code == status


def test_judges_that_disagree_are_a_fault(monkeypatch):
    monkeypatch.setattr(SympyJudge, "holds", lambda self, equation: False)
    done = run("weights-sum")
    assert done.exit_code == 4
    assert "the judges disagree on Σ kᵢ = 0" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["slop"], "did you mean slope"),
        (["--x", "X"], "needs all of --data"),
        (["--data", "missing.csv", "--x", "X", "--y", "Y"], "missing.csv"),
    ],
)
def test_a_bad_call_is_explained(arguments, message):
    done = run(*arguments)
    assert (done.exit_code, message in done.stderr) == (2, True)


@pytest.mark.parametrize("arguments", [["--help"], ["prove", "1 = 1"], ["derive", "slope-variance"]])
def test_other_commands_do_not_import_sympy(arguments):
    program = (
        "import atexit, sys; atexit.register(lambda: print('sympy' in sys.modules));"
        "from derivations.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == b"False"
