"""Each outcome in each form of the report. The steps are made here, so no test depends on the reader."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click import unstyle

from derivations.notes.collating import collate
from derivations.notes.report import CheckedStep, Findings, Fix, ReportedFact
from derivations.notes.sources.document import FileProblem
from derivations.notes.sources.loading import from_text
from derivations.notes.sources.places import FilePlace
from derivations.output.check import github, terminal
from derivations.output.check.as_json import to_json
from derivations.output.check.junit import to_junit
from derivations.output.check.page import to_page
from derivations.output.check.patch import to_patch

NOWHERE = FilePlace("a.md", 1, 1)
STATED = ReportedFact("E[εᵢ] = 0", NOWHERE, "assumption")
GUESS = ReportedFact("the errors are uncorrelated", None, "assumption", "guess")
PROVED = CheckedStep(NOWHERE, "proved", "a = b", uses=(STATED,))
CONDITIONAL = CheckedStep(NOWHERE, "undecided", "a = b", "conditional", "it holds on a guess", uses=(STATED, GUESS))
ERROR = CheckedStep(NOWHERE, "refuted", "a = b", "false-step", "the two sides differ", counterexample="left 0, right 1")
WARNING = replace(ERROR, verdict="undecided", code="suspect", counterexample="left 2, right 3", help="true if x̄ = 0")
GIVEN = CheckedStep(NOWHERE, "given", "a = b")
UNCHECKED = CheckedStep(NOWHERE, "undecided", "a = b", "unknown-symbol", "b has no meaning")
FAULT = CheckedStep(NOWHERE, "undecided", "a = b", "internal-error", "it broke")
ALL = (PROVED, CONDITIONAL, CONDITIONAL, ERROR, WARNING, GIVEN, UNCHECKED)


def report_of(*steps, strict=False, comment=""):
    """A report with these steps, one a line. The repair of an error or a warning is c for b."""
    line = f"$a = b$ {comment}\n"
    document = from_text(line * len(steps), "a.md")
    source, placed = document.sources["a.md"], []
    for start, step in zip(range(0, len(source.text), len(line)), steps, strict=True):
        fix = Fix("a = c", "c for b", (source.edit(start + 5, start + 6, "c"),)) if step.counterexample else None
        placed.append(replace(step, place=source.place(start + 3), fix=fix))
    report = collate([document], [Findings(placed, [STATED])])
    report.strict = strict
    return report


def text(report, verbosity=terminal.USUAL):
    return unstyle(terminal.render(report, verbosity))


def test_the_verdict_and_the_code_give_the_outcome():
    outcomes = ["proved", "conditional", "conditional", "error", "warning", "given", "not-checked"]
    assert [step.outcome for step in ALL] == outcomes


@pytest.mark.parametrize(
    ("steps", "usual", "strict"),
    [
        ([PROVED, GIVEN], 0, 0),
        ([CONDITIONAL], 0, 3),
        ([PROVED, WARNING], 0, 3),
        ([WARNING], 3, 3),
        ([PROVED, ERROR, WARNING], 1, 1),
        ([PROVED, ERROR, FAULT], 4, 4),
    ],
)
def test_exit_status(steps, usual, strict):
    assert (report_of(*steps).status, report_of(*steps, strict=True).status) == (usual, strict)


def test_the_terminal_has_warnings_in_full_and_conditional_steps_by_what_they_need():
    output = text(report_of(*ALL))
    assert "  assumed: E[εᵢ] = 0 (line 1)\n" in output
    assert (
        "a.md:2:4: conditional: needs what the text does not state: the errors are uncorrelated (and 1 more)" in output
    )
    assert "warning[suspect]: the two sides differ\n --> a.md:5:4\n  |\n5 | $a = b$\n  |    ^ left 2, right 3" in output
    assert "  = help: c for b\n  = help: true if x̄ = 0\n" in output
    assert output.endswith("1 proved, 2 conditional, 1 refuted, 1 warning, 1 given; 1 not checked (1 undecided)\n")


def test_verbose_names_the_source_of_each_fact():
    assert "      assumes the errors are uncorrelated (not stated)\n" in text(report_of(CONDITIONAL), terminal.VERBOSE)


def test_quiet_shows_only_what_fails_the_run():
    assert text(report_of(CONDITIONAL, WARNING), terminal.QUIET).count("-->") == 0
    assert text(report_of(CONDITIONAL, WARNING, strict=True), terminal.QUIET).count("-->") == 2


def test_json_has_each_count_and_each_source():
    data = json.loads(to_json(report_of(*ALL)))
    verdicts = {"proved": 1, "refuted": 1, "undecided": 4, "unreadable": 0, "given": 1}
    assert data["summary"] == verdicts | {"conditional": 2, "warning": 1, "not_checked": 1, "baseline": 0}
    assert [fact["source"] for fact in data["files"][0]["steps"][1]["uses"]] == ["stated", "guess"]


@pytest.mark.parametrize(
    ("strict", "levels"), [(False, ["::error", "::warning", "::notice"]), (True, ["::error", *["::warning"] * 4])]
)
def test_annotations_have_a_level_for_each_outcome(strict, levels):
    lines = github.to_github(report_of(*ALL, strict=strict)).splitlines()
    assert [line.split()[0] for line in lines[:-1]] == levels


@pytest.mark.parametrize(
    ("strict", "results"),
    [(False, ["system-out", "system-out", "failure", "skipped", "skipped"]), (True, ["failure"] * 5)],
)
def test_junit_fails_what_fails_the_run(strict, results):
    cases = ElementTree.fromstring(to_junit(report_of(*ALL, strict=strict))).iter("testcase")
    assert [result.tag for case in cases for result in case] == results


def test_the_page_has_a_filter_and_a_row_for_each_outcome():
    page = to_page(report_of(*ALL))
    assert all(f'id="show-{name}"' in page and f'class="step {name}"' in page for name in ("conditional", "warning"))


def test_the_patch_repairs_errors_only(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.md").touch()
    patch, _ = to_patch(report_of(WARNING, ERROR))
    assert patch.endswith(b" $a = b$ \n-$a = b$ \n+$a = c$ \n")


def test_wrong_on_purpose_waives_a_warning():
    report = report_of(WARNING, comment="<!-- betahat: wrong -->", strict=True)
    assert ([step.code for step in report.steps], report.failures) == (["wrong-on-purpose"], [])


@pytest.mark.parametrize("write", [text, to_json, github.to_github, to_junit, to_page])
def test_an_internal_error_is_shown_and_cannot_be_waived(write):
    in_a_step, in_a_file = report_of(FAULT, comment="<!-- betahat: skip -->"), report_of(PROVED)
    in_a_file.files[0].problems.append(FileProblem("warning", "internal-error", "it broke", NOWHERE))
    for report in (in_a_step, in_a_file):
        assert report.status == 4
        assert "it broke" in write(report)
        assert "it broke" in text(report, terminal.QUIET)


def test_the_job_summary_lists_more_than_github_annotates(tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    github.add_job_summary(report_of(*[replace(ERROR, text="```\n<b> = c")] * 12, WARNING))
    lines = summary.read_text(encoding="utf-8").splitlines()
    assert (lines[0], sum(line.startswith("error[false-step] a.md:") for line in lines)) == ("earlier", 12)
    assert [line for line in lines if line.startswith("`")] == ["```text", "```"]


def test_the_job_summary_says_what_does_not_fit(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    monkeypatch.setattr(github, "SUMMARY_BYTES", 150)
    github.add_job_summary(report_of(ERROR, ERROR, ERROR))
    assert "2 more do not fit here." in (tmp_path / "summary.md").read_text(encoding="utf-8")


def test_an_error_whose_repair_overlaps_another_is_named_as_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.md").touch()
    report = report_of(ERROR, ERROR)
    first, second = report.steps
    rival = Fix("a = d", "d for b", (report.sources["a.md"].edit(5, 6, "d"),))
    report.files[0].steps = [first, replace(second, fix=rival)]
    patch, notes = to_patch(report)
    assert b"+$a = c$" in patch
    assert notes == ["a.md:2:4: refuted, and not repaired by the patch"]
