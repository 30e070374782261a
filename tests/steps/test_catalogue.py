"""The catalogue: small steps, honest citations, and a document that the checker proves and TeX sets."""

import shutil
from pathlib import Path

import pytest

import derivations
from derivations import prover
from derivations.output.derivation import WorkedDerivation
from derivations.steps import catalogue, layout
from derivations.steps.derivation import ABOVE, Lemma
from derivations.terms.notation import PRESETS, notation
from derivations.terms.operators import MOMENTS
from tests.output.typesetting import typeset

DEFAULT = notation()
PAGE = Path(__file__).parents[2] / "docs" / "catalogue.md"


def everything(preset):
    course = notation(preset)
    return WorkedDerivation([catalogue.derived(name, course) for name in catalogue.ENTRIES])


@pytest.mark.parametrize("name", catalogue.ENTRIES)
def test_each_result_is_reached_in_small_steps_from_earlier_results(name):
    derivation, order = catalogue.derived(name, DEFAULT), list(catalogue.ENTRIES)
    assert derivation.steps
    assert not [step for step in derivation.steps if step.leap or not step.reason]
    cited = [part.source for part in derivation.parts() if isinstance(part, Lemma) and part.source != ABOVE]
    assert all(order.index(source) < order.index(name) for source in cited)


@pytest.mark.parametrize(
    "name", ["slope-unbiased", "slope-variance", "mean-response", "mean-variance", "matrix-variance"]
)
def test_a_line_needs_no_law_but_those_that_it_cites(name):
    derivation = catalogue.derived(name, DEFAULT)
    laws = [fact for fact in derivation.setting.assumptions if fact.kind != "equation"]
    for step in derivation.steps:
        if not any(MOMENTS & lemma.statement.ops for lemma in step.lemmas):
            uncited = [fact for fact in laws if fact not in step.assumptions]
            assert prover.holds(step.relation, derivation.setting.without(*uncited))


def test_unbiasedness_cites_neither_the_variance_nor_the_correlations():
    steps = catalogue.derived("slope-unbiased", DEFAULT).steps
    assert {fact.origin for step in steps for fact in step.assumptions} == {"A0", "A1"}


def test_the_variance_of_a_combination_cites_only_that_the_errors_are_uncorrelated():
    steps = catalogue.derived("linear-combination", DEFAULT).steps
    assert {fact.origin for step in steps for fact in step.assumptions} == {"A3"}


def test_a_course_may_take_letters_that_the_catalogue_uses(tmp_path):
    symbols = {"intercept": r"\alpha", "slope": r"\beta", "slope_estimate": "b", "sample_size": "T"}
    path = tmp_path / "course.toml"
    path.write_text("format = 1\n[symbols]\n" + "".join(f"{role} = '{name}'\n" for role, name in symbols.items()))
    assert "Σ xᵢ² − T x̄²" in everything(path).render()


def test_lemmas_come_first_and_only_those_needed():
    names = [each.name for each in catalogue.with_lemmas(catalogue.derived("weights-sum", DEFAULT), DEFAULT)]
    assert names == ["deviations-sum", "weights-sum"]


def test_a_brief_derivation_keeps_every_citation_and_is_still_a_chain():
    full = catalogue.derived("slope-unbiased", DEFAULT).steps
    brief = layout.fold_steps(full)
    assert len(brief) < len(full)
    assert [(s.assumptions, s.lemmas) for s in brief] == [
        (s.assumptions, s.lemmas) for s in full if s.assumptions or s.lemmas
    ]
    assert [step.left for step in brief] == [full[0].left, *[step.right for step in brief[:-1]]]


@pytest.mark.parametrize("preset", PRESETS)
def test_the_checker_proves_every_step_of_the_whole_catalogue(preset, tmp_path):
    worked = everything(preset)
    assert not [step for each in worked.derivations for step in each.steps if step.leap]
    worked.save(tmp_path / "all.tex")
    (report,) = derivations.check(tmp_path / "all.tex").files
    assert [(step.line, step.verdict) for step in report.steps if step.verdict not in ("proved", "given")] == []
    assert sum(step.verdict == "proved" for step in report.steps) > 450


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("preset", PRESETS)
def test_the_whole_catalogue_is_set_with_no_line_off_the_page(preset):
    assert "Overfull" not in typeset(everything(preset).document())[1]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_long_fraction_in_a_sentence_stays_on_the_page():
    worked = derivations.derive(estimator=r"\bar x^2", model="iid")
    assert r"\bigr) / \bigl(" in worked.render("latex")
    assert "Overfull" not in typeset(worked.document())[1]


def test_the_page_in_the_docs_is_current():
    """To bring it up to date: betahat derive --all -o docs/catalogue.md"""
    assert PAGE.read_text(encoding="utf-8") == everything("default").render("markdown")
