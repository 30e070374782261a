"""Slides: every frame fits, each step has an overlay, text stays text, and the checker proves what is written."""

import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import pytest
from click.testing import CliRunner

import derivations
from derivations.cli.derive import command
from derivations.document import Chain, Citation, Document, Heading, Items, Line, Paragraph, Strong, numeral
from derivations.output.derivation import WorkedDerivation
from derivations.output.documents import render
from derivations.output.documents.pdf import compile_latex
from derivations.output.documents.slides.measuring import SlideSize
from derivations.output.documents.slides.pagination import paginate
from derivations.steps import catalogue
from derivations.terms.models import Sxx, i, x, x_bar, y
from derivations.terms.notation import PRESETS, notation
from derivations.terms.term import N, add, total

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
needs_pdftotext = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
AWKWARD = r"<2> a_b & 5% \end{frame} \input{x} [1] 中 β $ -- `x` ~ # ]{.reason} :::"
LONG = add(*[total((x - x_bar) ** power * y, i) / Sxx for power in range(2, 8)])
# Room for four rows of plain numbers.
SMALL = SlideSize(width=40, height=8, widest_formula=30, title_letters=60, scales=True)


@cache
def everything(preset):
    course = notation(preset)
    return WorkedDerivation([catalogue.derived(name, course) for name in catalogue.ENTRIES])


def misfits(deck, handout=True):
    """Return TeX's complaints of anything too wide or too tall. A handout has one page a frame, and so is quick."""
    deck = deck.replace("aspectratio", "handout,aspectratio") if handout else deck
    # With no auxiliary files, TeX is run only once.
    log = compile_latex(r"\nofiles" + deck)[1]
    return re.findall(r"Overfull.*|Frame text is shrunk.*", log)


def pages(path):
    text = subprocess.run(["pdftotext", str(path), "-"], capture_output=True, text=True, check=True).stdout
    return text.split("\f")[:-1]


def rows_by_slide(lines):
    """Return each slide's rows as text, for a chain of numbers that is dealt onto small slides."""
    slides = paginate(Document("", [Chain(lines)]), SMALL)
    return [
        [f"{line.left.data if line.left else ''}{line.sign}{'_' if line.blank else line.right.data}" for line in lines]
        for lines in [slide.blocks[0].lines for slide in slides]
    ]


def numbers(signs, blank=False):
    return [
        Line(None if at else numeral("0"), numeral(str(at + 1)), "a reason", sign, blank)
        for at, sign in enumerate(signs)
    ]


@needs_tex
@pytest.mark.parametrize("preset", PRESETS)
def test_every_frame_of_the_catalogue_fits(preset):
    assert misfits(everything(preset).render("beamer")) == []


@pytest.mark.parametrize(("preset", "form"), [*[(each, "beamer") for each in PRESETS], ("wooldridge", "revealjs")])
def test_a_strict_check_proves_every_step_on_the_catalogues_slides(preset, form):
    name = "all.tex" if form == "beamer" else "all.qmd"
    report = derivations.check_text(everything(preset).render(form), name=name, strict=True)
    assert [(step.line, step.outcome) for step in report.steps if step.outcome not in ("proved", "given")] == []
    assert report.status == 0
    written = sum(len(each.steps) for each in everything(preset).derivations)
    assert sum(step.outcome == "proved" for step in report.steps) >= written


@needs_tex
@pytest.mark.parametrize(
    "question",
    [
        {"estimator": r"\frac{\bar y}{\bar x}", "blanks": True},
        {"what": r"S_{xy}^2 \le S_{xx} S_{yy}"},
        {"minimize": r"\sum (y_i - a - b x_i - c z_i)^2", "over": ["a", "b", "c"]},
    ],
)
def test_the_frames_of_a_question_fit(question):
    assert misfits(derivations.derive(**question).render("beamer")) == []


@needs_tex
def test_frames_fit_when_pasted_into_a_narrower_deck_with_a_theme():
    frames = re.findall(r"(?s)\\begin\{frame\}.*?\\end\{frame\}", derivations.derive("gauss-markov").render("beamer"))
    deck = "\n".join([r"\documentclass[handout]{beamer}\usetheme{Warsaw}\begin{document}", *frames, r"\end{document}"])
    assert "Overfull" not in compile_latex(deck)[1]


@needs_tex
def test_awkward_text_and_wide_formulas_compile_and_fit():
    reason = [AWKWARD, Citation(AWKWARD, [AWKWARD, x], is_assumption=True)]
    chain = Chain([Line(x, LONG / N, reason), Line(None, LONG, reason), Line(None, x, reason, blank=True)])
    blocks = [Heading(AWKWARD), Paragraph([AWKWARD, Strong(AWKWARD)]), Items([AWKWARD] * 20), chain]
    assert misfits(render(Document(AWKWARD, blocks), "beamer"), handout=False) == []


@needs_tex
@needs_pdftotext
def test_a_pdf_shows_one_more_step_on_each_page(tmp_path):
    options = ["deviations-sum", "--format", "beamer", "-o", str(tmp_path / "slides.pdf")]
    assert CliRunner().invoke(command, options).exit_code == 0
    # Beamer sets what is covered far off the page, where pdftotext does not look.
    reasons = [step["reason"].split()[0] for step in derivations.derive("deviations-sum").steps]
    shown = [sum(reason in page.partition("show")[2] for reason in reasons) for page in pages(tmp_path / "slides.pdf")]
    assert shown == [0, 1, 2, 3]


def test_a_long_chain_is_taken_up_where_it_left_off():
    assert rows_by_slide(numbers("=" * 8)) == [
        ["0=1", "=2", "=3", "=4"],
        ["0=4", "=5", "=6"],
        ["0=6", "=7", "=8"],
    ]


def test_an_inequality_is_not_forgotten_on_the_next_slide():
    assert rows_by_slide(numbers(["=", "<=", "=", "=", "=", "="]))[1] == ["0<=4", "=5", "=6"]


def test_after_two_kinds_of_inequality_the_last_step_is_repeated():
    assert rows_by_slide(numbers(["<=", "<", "=", "=", "=", "="]))[1] == ["3=4", "=5", "=6"]


def test_a_wide_left_side_is_not_repeated_on_the_next_slide():
    first, *rest = numbers("=" * 12)
    chain = Chain([replace(first, left=add(*[x**power for power in range(2, 12)])), *rest])
    before, after, *_ = [slide.blocks[0].lines for slide in paginate(Document("", [chain]), SMALL)]
    assert after[0].left is before[-1].right


def test_a_blank_is_not_given_away_on_the_next_slide():
    assert all(row.endswith("_") for slide in rows_by_slide(numbers("=" * 8, blank=True)) for row in slide)


def test_an_assumption_is_highlighted_and_recalled_on_the_frame_that_cites_it():
    deck = derivations.derive("slope-variance", notation="wooldridge").render("beamer")
    (frame,) = [frame for frame in deck.split(r"\begin{frame}") if r"constant variance (\alert{SLR.5})" in frame]
    assert r"(\alert{SLR.5})~$\operatorname{Var}(u_i) = \sigma^2$" in frame


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
def test_pandoc_makes_a_fragment_of_each_step_and_text_stays_text():
    lines = [Line(x, y, AWKWARD), Line(None, x, "second"), Line(None, y, "third")]
    source = render(Document(AWKWARD, [Paragraph(AWKWARD), Chain(lines)]), "revealjs")
    options = ["pandoc", "--from=markdown-smart", "--to=revealjs", "--slide-level=2", "--mathjax", "--wrap=none"]
    page = subprocess.run(options, input=source, capture_output=True, text=True, check=True).stdout
    assert (page.count("<section"), page.count('class="fragment"'), page.count('class="reason"')) == (1, 3, 3)
    assert page.count(AWKWARD.replace("&", "&amp;").replace("<2>", "&lt;2&gt;")) == 3


@pytest.mark.parametrize("form", ["latex", "fragment", "markdown", "html", "beamer", "revealjs"])
def test_a_lemmas_name_in_the_catalogue_is_shown_only_in_the_terminal(form):
    worked = derivations.derive("slope-variance")
    assert "[weights-squares]" in worked.render("text")
    assert "weights-squares" not in worked.render(form)


def test_without_the_preamble_a_lemma_is_spelled_out_where_it_is_used():
    text = CliRunner().invoke(command, ["slope-variance", "--no-preamble"]).output
    assert "Assume that" not in text
    assert "These results are used" not in text
    assert "Define Sxx" in text
    assert re.search(r"= σ²/Sxx +Σ kᵢ² = 1/Sxx\n", text)


def frames_of(**question):
    return re.findall(r"(?s)\\begin\{frame\}.*?\\end\{frame\}", derivations.derive(**question).render("beamer"))


def test_the_foot_does_not_recall_the_step_itself():
    (frame,) = [frame for frame in frames_of(what="t-law") if "For the denominator" in frame]
    assert r"\chi^2" in frame
    assert r"\chi^2" not in frame.partition("Recall")[2]


@pytest.mark.parametrize(
    "question", [{"estimator": r"\bar y/\bar x"}, {"minimize": r"\sum (y_i - a - b x_i)^2", "over": ["a", "b"]}]
)
def test_a_conclusion_is_on_the_slide_of_the_last_step(question):
    last = frames_of(**question)[-1]
    assert "This holds wherever" in last
    assert r"\begin{align*}" in last


def test_an_estimators_slides_name_it_and_their_topics():
    titles = [frame.partition("\n")[0] for frame in frames_of(estimator=r"\frac{\bar y}{\bar x}")]
    assert all(r"The estimator $\frac{\bar{y}}{\bar{x}}$" in title for title in titles)
    assert titles[-1].endswith("limit}")
