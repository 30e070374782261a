"""What every command shares: its output's encoding, and exit status 1 for a refutation only."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivations.cli import main

ROOT = Path(__file__).parents[2]
TRUE = r"\sum k_i^2 = \frac{1}{S_{xx}}"


def betahat(*arguments, encoding="utf-8", **streams):
    command = [sys.executable, "-c", "from derivations.cli import main; main()", *map(str, arguments)]
    settings = os.environ | {"PYTHONIOENCODING": encoding, "PYTHONPATH": str(ROOT)}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, env=settings, check=False, **streams)


@pytest.mark.parametrize(
    "arguments",
    [
        ["prove", TRUE],
        ["derive", "slope-variance"],
        ["key", "--seed", 1],
        ["simulate", "--samples", 100],
        ["fit", "--summary", "n=5 mean_x=3 mean_y=3 sxx=10 sxy=9 syy=13", "--x", "β"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_output_is_utf8_in_a_windows_pipe(arguments):
    run = betahat(*arguments, encoding="cp1252")
    assert (run.returncode, run.stderr) == (0, b"")
    assert not run.stdout.decode().isascii()


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (ZeroDivisionError(), 4, "internal error, please report it"),
        (MemoryError(), 4, "internal error, please report it"),
        (PermissionError(13, "Permission denied", "a.toml"), 2, "error: a.toml: Permission denied"),
    ],
)
def test_a_failure_does_not_exit_as_a_refutation(monkeypatch, failure, status, message):
    def fail(*_):
        raise failure

    monkeypatch.setattr("derivations.cli.prove.prove", fail)
    result = CliRunner().invoke(main, ["prove", TRUE])
    assert result.exit_code == status
    assert result.stderr.startswith(message)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("arguments", [["prove", TRUE], ["--version"]])
def test_a_closed_pipe_exits_quietly_with_2(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    run = betahat(*arguments, stdout=writer)
    os.close(writer)
    assert (run.returncode, run.stderr) == (2, b"")


def test_the_file_behind_standard_input_is_not_written_over(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text(f"${TRUE}$")
    with notes.open() as file:
        run = betahat("check", "-", "-o", notes, stdin=file)
    assert (run.returncode, notes.read_text()) == (2, f"${TRUE}$")
    assert b"this is an input" in run.stderr


@pytest.mark.parametrize("command", ["fit", "key"])
@pytest.mark.parametrize("option", [["--sheet", "Data"], ["--decimal", "comma"]])
def test_an_option_for_a_file_does_not_go_with_a_summary(command, option):
    result = CliRunner().invoke(main, [command, "--summary", "n=5 mean_x=3 mean_y=3 sxx=10 sxy=9 syy=13", *option])
    assert result.exit_code == 2
    assert "do not go with --summary" in result.output
