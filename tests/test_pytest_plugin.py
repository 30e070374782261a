"""The pytest plugin, in a pytest of its own."""

import os
import subprocess
import sys

TRUE = r"We have $\sum (x_i - \bar{x}) = 0$."
FALSE = r"We have $\sum (x_i + 1) = n \bar{x} - n$."


def run(folder, *options):
    command = [sys.executable, "-m", "pytest", "-p", "derivations.pytest_plugin", "-rA", *options]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False).stdout


def test_unasked_it_collects_and_imports_nothing(tmp_path):
    (tmp_path / "a.md").write_text(FALSE)
    (tmp_path / "test_a.py").write_text("import sys\ndef test_a(): assert 'derivations.notes' not in sys.modules")
    assert " 1 passed in " in run(tmp_path)


def test_asked_it_makes_a_test_of_each_document(tmp_path):
    files = {"true.md": TRUE, "main.tex": r"\input{part}", "part.tex": FALSE, "README.md": "No maths", "idle.md": "$x$"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    output = run(tmp_path, "--betahat")
    assert " 1 failed, 1 passed, 1 skipped in " in output
    assert "--> part.tex:1:25" in output
    assert "true.md: 1 proved, 0 refuted; 0 not checked" in output


def test_strict_fails_a_step_that_was_not_checked(tmp_path):
    (tmp_path / "a.md").write_text(TRUE + r" And $\sum x_i = \wibble$.")
    assert " 1 failed in " in run(tmp_path, "--betahat-strict", "a.md")


def test_warnings_and_conditions_are_shown_and_fail_only_a_strict_run(tmp_path):
    (tmp_path / "a.md").write_text("$a = b = c$")
    (tmp_path / "conftest.py").write_text("""
from derivations import notes
from derivations.notes.report import FileReport, Report, CheckedStep
from derivations.notes.sources.places import FilePlace
steps = [CheckedStep(FilePlace("a.md", 1, 4), "undecided", "a = b", code, f"why {code}")
         for code in ("conditional", "suspect")]
notes.check = lambda path, strict: Report([FileReport(steps)], strict=bool(strict))
""")
    output = run(tmp_path, "--betahat")
    assert all(words in output for words in (" 1 passed in ", "why conditional", "warning[suspect]: why suspect"))
    assert " 1 failed in " in run(tmp_path, "--betahat-strict")


def test_a_baseline_in_the_settings_applies(tmp_path):
    (tmp_path / "a.md").write_text(FALSE)
    (tmp_path / "betahat.toml").write_text("baseline = 'known'")
    (tmp_path / "known").write_text("# betahat baseline, version 1\nerror\t" + FALSE.split("$")[1])
    assert " 1 passed in " in run(tmp_path, "--betahat-strict")
