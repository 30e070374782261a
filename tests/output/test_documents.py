"""Rendering a document: users' text stays text, and nothing runs off the page."""

import re
import shutil

import pytest
from markdown_it import MarkdownIt

from derivations import InputError
from derivations.document import Chain, Document, Figure, Heading, Items, Line, Paragraph, Strong, Table, numeral
from derivations.drawing import Drawing, Label
from derivations.output.documents import line_breaking, render, write_document
from derivations.output.documents.html import to_mathml
from derivations.terms.models import Sxx, i, sigma, slope, x, x_bar, y
from derivations.terms.operators import Op
from derivations.terms.printing import to_latex
from derivations.terms.term import N, add, node, total
from tests.output.typesetting import typeset

AWKWARD = r"a_b & 5% <b> =1+1 \input{x} ^^5c [1] 中 Łą β $ -- `x` ~ #"
LONG = add(*[total((x - x_bar) ** power * y, i) / Sxx for power in range(2, 12)])
DOCUMENT = Document(
    AWKWARD,
    [
        Heading(AWKWARD),
        Paragraph([AWKWARD, Strong(AWKWARD), slope, slope]),
        Items([AWKWARD, "1. one"]),
        Chain(
            [
                Line(node(Op.VAR, slope), LONG, AWKWARD),
                Line(None, node(Op.E, sigma * (LONG + 1)), AWKWARD * 3),
                Line(None, LONG / N, "one fraction"),
                Line(None, sigma**7, "left for the student", blank=True),
            ]
        ),
        Chain([Line(LONG, LONG), Line(LONG, x, follows=True)]),
        Table([AWKWARD, x], [["[a]", numeral("-0.150")], [AWKWARD * 3, "2"]], [["*sum", "3"]], "l", AWKWARD),
        Table([x] * 14, [[numeral("12345.678")] * 14]),
    ],
)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_awkward_text_and_long_formulas_compile_and_fit():
    pdf, log = typeset(DOCUMENT)
    assert pdf.startswith(b"%PDF")
    assert "Overfull" not in log


def test_text_stays_text_in_html():
    page = render(DOCUMENT, "html")
    assert "<b>" not in page
    assert "a_b &amp; 5% &lt;b&gt;" in page
    assert "<code>" not in page
    assert not re.search(r"<script|<link|https?://", page)


def test_text_stays_text_in_markdown():
    for text in [AWKWARD, "1. one", "- two", "# three", "&amp; *four* [five](six)"]:
        tokens = MarkdownIt().parse(render(Document("", [Paragraph(text)]), "markdown"))
        assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
        assert "".join(child.content for child in tokens[1].children) == text


@pytest.mark.parametrize("label", ["(1)", "(12)", "(a)", "b)", "iv.", "(IV)"])
def test_a_label_does_not_begin_one_of_pandocs_lists(label):
    written = render(Document("", [Items([f"{label} text"])]), "markdown")
    assert written == f"- {label[:-1]}\\{label[-1]} text\n"
    assert f"<li>{label} text</li>" in MarkdownIt().render(written)


def test_text_cannot_steer_a_terminal():
    assert "\x1b" not in render(Document("\x1b[2J", [Paragraph("\x1b[31m")]))


@pytest.mark.parametrize("form", ["text", "latex", "markdown", "html"])
def test_a_blank_hides_its_formula_and_keeps_its_reason(form):
    def sheet(right):
        return render(Document("", [Chain([Line(x, right, "a hint", blank=True)])]), form)

    assert sheet(sigma**7) == sheet(y)
    assert "a hint" in sheet(y)


def test_a_broken_formula_loses_nothing():
    rows = line_breaking.broken_into_rows(to_latex(LONG), 25)
    assert len(rows) > 2
    assert " ".join(rows) == to_latex(LONG)


def test_a_long_fraction_is_broken_rather_than_shrunk():
    rows = line_breaking.broken_into_rows(to_latex(LONG / N), 25)
    assert rows[0].startswith(r"\frac{1}{n} \Biggl[")
    assert "resizebox" not in "".join(rows)


def test_maths_that_the_converter_cannot_read_is_shown_as_source():
    assert to_mathml(r"\nosuch{<b>}") == r"<code>\nosuch{&lt;b&gt;}</code>"


def test_pictures_are_written_beside_markdown_and_inside_latex_and_html(tmp_path):
    document = Document("", [Figure(Drawing(20, 20, [Label((5, 5), "<b> & 5%")]), "a picture")])
    write_document(document, tmp_path / "my key.tex")
    write_document(document, tmp_path / "key.html")
    write_document(document, tmp_path / "my key.md")
    assert "&lt;b&gt; &amp; 5%" in (tmp_path / "my-key-figure-1.svg").read_text()
    assert "(my-key-figure-1.svg)" in (tmp_path / "my key.md").read_text()
    assert r"\& 5\%" in (tmp_path / "my key.tex").read_text()
    assert "data:image/svg+xml" in (tmp_path / "key.html").read_text()


def test_with_no_tex_engine_the_message_points_to_html(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"\.html"):
        write_document(DOCUMENT, tmp_path / "notes.pdf")
    assert not list(tmp_path.iterdir())
