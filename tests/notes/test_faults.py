"""A fault in betahat costs as little as it can, and never passes for a clean run."""

import json

import pytest
from click.testing import CliRunner

from derivations import check, check_text
from derivations.cli import main
from derivations.notes import checker
from tests.notes.outcomes import expect

NOTES = "We have $$a + a = 2a = a \\cdot 2$$\n\nAnd $$(a + b)^2 = a^2 + 2ab + b^2$$\n"


@pytest.fixture
def fail_second_step(monkeypatch):
    def fail_with(error):
        def failing(text, facts, link, may_use_lemmas):
            if link.number == 1:
                raise error
            return decide(text, facts, link, may_use_lemmas)

        decide = checker.decide
        monkeypatch.setattr(checker, "decide", failing)

    return fail_with


def test_a_fault_in_one_step_costs_that_step_alone(fail_second_step):
    first, _, third = expect(NOTES, "proved, proved, proved")
    fail_second_step(KeyError("planted"))
    report = check_text(NOTES)
    before, lost, after = report.steps
    assert (before, after) == (first, third)
    assert (lost.outcome, lost.code, report.status) == ("not-checked", "internal-error", 4)
    assert "planted" in lost.reason


def test_a_slip_beside_a_fault_is_still_an_error(fail_second_step):
    fail_second_step(KeyError("planted"))
    report = check_text(NOTES.replace("+ 2ab", "- 2ab"))
    assert ([step.outcome for step in report.steps], report.status) == (["proved", "not-checked", "error"], 4)


@pytest.mark.parametrize("options", [[], ["--quiet"], ["--allow-unproved"], ["--format", "github"]])
def test_the_command_shows_the_fault_and_does_not_exit_as_clean(fail_second_step, options):
    fail_second_step(KeyError("planted"))
    result = CliRunner().invoke(main, ["check", "-", *options], input=NOTES)
    assert result.exit_code == 4
    assert "internal-error" in result.stdout
    assert "Traceback" not in result.output


def test_json_has_every_step_despite_a_fault(fail_second_step):
    fail_second_step(KeyError("planted"))
    [file] = json.loads(CliRunner().invoke(main, ["check", "-", "--format", "json"], input=NOTES).stdout)["files"]
    assert [step["verdict"] for step in file["steps"]] == ["proved", "undecided", "proved"]


def test_a_step_that_is_nested_too_deeply_is_no_fault(fail_second_step):
    fail_second_step(RecursionError())
    assert expect(NOTES, "proved, not-checked, proved")[1].code == "out-of-reach"


def test_a_step_that_is_too_large_costs_only_itself():
    expect("$(a+b+c)^{9999} = a + b + c$ and $a + a = 2a$", "not-checked, proved")


def test_a_fault_in_reading_one_document_costs_no_other(tmp_path, monkeypatch):
    def failing(document):
        return parse(document) if document.path.endswith("a.md") else 1 / 0

    parse = checker.parse_document
    monkeypatch.setattr(checker, "parse_document", failing)
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text(r"So $\sum (x_i - \bar{x}) = 0$.")
    report = check(tmp_path)
    assert (report.outcomes, [problem.code for problem in report.problems]) == ({"proved": 1}, ["internal-error"])
    assert report.status == 4


def test_a_multiple_of_a_law_that_an_edit_spoils_is_no_fault():
    text = r"Let $y = X\beta + \varepsilon$. Then $$\hat\beta - \beta | X \sim (X'X)^{-1} X' N(0, \sigma^2 I_n)$$"
    assert [step.code for step in check_text(text).steps if step.code == "internal-error"] == []
