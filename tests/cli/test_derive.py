"""`betahat derive` on the command line."""

import json

import pytest
from click.testing import CliRunner

import derivations
from derivations.cli import main
from derivations.steps.catalogue import ENTRIES


def run(*arguments):
    return CliRunner().invoke(main, ["derive", *map(str, arguments)])


def test_each_assumption_is_cited_on_the_line_that_uses_it():
    lines = run("slope-variance").output.splitlines()
    assert any("Σ kᵢ² Var(yᵢ)" in line and line.endswith("the errors are uncorrelated (A3)") for line in lines)


def test_json_has_the_result_and_each_step_with_its_reason():
    found = json.loads(run(r"\operatorname{Var}(\hat\beta_1)", "--format", "json").output)
    assert found["result"] == r"\frac{\sigma^2}{S_{xx}}"
    assert len(found["steps"]) > 3
    assert all(step["tex"] and step["reason"] for step in found["steps"])


def test_the_list_names_every_result():
    assert [each["name"] for each in json.loads(run("--list", "--format", "json").output)["results"]] == list(ENTRIES)
    assert "gauss-markov" in run("--list").output


@pytest.mark.parametrize(
    ("ending", "mark"), [("tex", r"\documentclass"), ("qmd", "$$"), ("html", "<math"), ("json", '"steps"')]
)
def test_the_ending_chooses_the_format(tmp_path, ending, mark):
    assert run("weights-sum", "-o", tmp_path / f"out.{ending}").exit_code == 0
    assert mark in (tmp_path / f"out.{ending}").read_text(encoding="utf-8")


def test_a_fragment_has_no_preamble():
    output = run("weights-sum", "--format", "fragment").output
    assert r"\begin{align*}" in output
    assert r"\documentclass" not in output


def test_blanks_keep_the_reasons_and_hide_the_middle_lines():
    output = run("slope-variance", "--blanks").output
    assert "Var(yᵢ)" not in output
    assert "uncorrelated (A3)" in output
    assert "σ²/Sxx" in output


def test_a_question_may_start_with_a_minus():
    assert run(r"-\sum k_i").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([r"\sum k_i = 1"], 1),
        ([r"\frac{1}{"], 2),
        (["--all", "slope"], 2),
        (["slope", "--format", "pdf"], 2),
        (["--detial"], 2),
        (["--minimize", "b", "--over", "b"], 3),
    ],
)
def test_the_exit_status_says_what_happened(arguments, status):
    assert run(*arguments).exit_code == status


def test_nothing_is_written_for_a_false_relation(tmp_path):
    assert "left 0, right 1" in run(r"\sum k_i = 1", "-o", tmp_path / "out.tex").output
    assert not list(tmp_path.iterdir())


def test_a_notebook_shows_it_as_maths():
    assert r"\begin{aligned}" in derivations.derive("weights-sum")._repr_markdown_()
