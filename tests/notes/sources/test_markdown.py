"""Finding the maths, prose and structure of Markdown and notebooks."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derivations.notes.sources.document import Maths, Prose, StructureMark
from derivations.notes.sources.loading import from_text


def formulas(text, name="notes.md"):
    document = from_text(text, name)
    assert not document.problems
    return [" ".join(piece.text.split()) for piece in document.pieces if isinstance(piece, Maths)]


@pytest.mark.parametrize(
    "text",
    [
        "$a = b$",
        "$ a = b $",
        "$$\na\n=\nb\n$$ {#eq-one}",
        "$$\n\na = b\n\n$$",
        "> $$\n> a =\n>\n> b\n> $$",
        "- item\n\n    $a = b$",
        "Text\n\n    $$a = b$$",
        "```{math}\n:label: one\na = b\n```",
        "```math\na = b\n```",
        ":::{math}\na = b\n:::",
        "{math}`a = b`",
        "$`a = b`$",
        r"\\(a = b\\)",
        "\\begin{align}\na = b\n\\end{align}",
        "````{prf:theorem} Name\n```python\n'$x=1$'\n```\n$a = b$\n````",
        "```{theorem, name='A'}\n$a = b$\n```",
        "```{=latex}\n\\[a = b\\]\n```",
        "| left | $a = b$ |",
        "# Why $a = b$",
        "[see $a = b$](http://x.y/$z=1$)",
        "$$a <!-- = c --> = b$$",
        "::: {.code-fold}\n$a = b$\n:::",
        "::: {.callout-note title='Why $a = b$'}\n:::",
        "Text[^1].\n\n[^1]: First.\n\n    Also $a = b$.",
        "Term\n\n:   First.\n\n    Also $a = b$.",
        "!!! note\n\n    Also $a = b$.",
        "[Neave, 1970]: he wrote $a = b$.",
        "```{prf:algorithm} OLS\n$a = b$\n```",
        "```{a-directive-of-my-own}\n$a = b$\n```",
        "```{figure} a.png\n:name: a\nWhen $a = b$\n```",
        "```{eval-rst}\n.. math::\n   :label: one\n\n   a = b\n\nSo.\n```",
        "```{math}\n---\nlabel: one\n---\na = b\n```",
        "```{theorem, name='Of {a} and }'}\n$a = b$\n```",
        "```{r, engine='theorem'}\n$a = b$\n```",
        "```{r, fig.cap='Of `x`'}\nd$x = d$y\n```\n$a = b$\n```{r}\n```",
        "About 95\n% of them think $a = b$.",
        "> ```math\n> a\n> = b\n> ```",
        "- > ```math\n  > a = b\n  > ```",
        "Deviations: {$$}a = b{/$$}.",
        "<script type='math/tex'>a = b</script>",
        "- a stray `\n- $a = b$ and `code`",
        "---\nabstract: |\n  We show $a = b$.\n---",
        "---\n# Part 1\n\nSo $a = b$.\n\n---",
        "End with \\end{document}. $a = b$",
    ],
)
def test_each_way_to_write_maths_is_found(text):
    assert formulas(text) == ["a = b"]


@pytest.mark.parametrize(
    "hidden",
    [
        "```{r}\nd$x = d$y\n```",
        "~~~\n$x=1$\n~~~",
        "````\n```\n$x=1$\n```\n````",
        "```{code-cell} python\n'$x=1$'\n```",
        "> ```\n> $x=1$\n> ```",
        "1. ```r\n   d$x = d$y\n   ```",
        "    d$x = d$y + 1",
        "`d$x = d$y` and ``$x=`1`$``",
        "<!--\n$x=1$\n\n-->",
        "<pre>$x=1$</pre>",
        ":::{code-block} r\n$x=1$\n:::",
        "```{.python}\n'$x=1$'\n```",
        "```{=latex}\n% $x=1$\n```",
        "\\begin{proof}\n% $x=1$\n\\end{proof}",
        "It costs $5, or $10 with n = 2.",
        "From $5-$10, and $3.50/$4.",
        "Wages in US$ rose; 5$ is 95% of it.",
        r"Costs \$5 = \$2 + \$3.",
        "Regress d$wage on d$age.",
    ],
)
def test_code_comments_and_prices_are_not_maths(hidden):
    assert formulas(f"$a=b$\n\n{hidden}\n\n$c=d$") == ["a=b", "c=d"]


def test_a_blank_line_parts_the_equations_of_mysts_math_only():
    assert formulas("```{math}\na = b\n\nc = d\n```") == ["a = b", "c = d"]
    assert formulas("```math\na = b\n\n= d\n```") == ["a = b = d"]


def test_a_quote_keeps_a_sign_that_starts_a_line():
    assert formulas("> $$a\n> > b$$\n\n> ```math\n> a\n> > b\n> ```") == ["a > b", "a > b"]


def test_a_matrix_needs_no_dollars():
    assert formulas(r"\begin{array}{rl} a &= b \end{array}") == [r"\begin{array}{rl} a &= b \end{array}"]


def test_a_stray_fence_is_reported_and_hides_nothing():
    document = from_text("```\n\nSo $a = b$.\n\n```{r}\nd$x = d$y\n```")
    assert [piece.text for piece in document.pieces if isinstance(piece, Maths)] == ["a = b"]
    assert [problem.code for problem in document.problems] == ["unclosed"]


@pytest.mark.parametrize(
    "table",
    [
        "| h | k |\n|---|---|\n| $a$ | $b$\n| $c$ | $d$ |",
        "h | k\n--|--\n$a$ | $b$\n$c$ | $d$",
        "h    k\n---  ---\n$a$  $b$\n$c$  $d$",
        "--------\nh    k\n---  ---\n$a$  $b$\n\n$c$  $d$\n--------",
        "+-----+-----+\n| $a$ | $b$ |\n+-----+-----+\n| $c$ | $d$ |\n+-----+-----+",
        "<table><tr><td>$a$</td><td>$b$</td></tr><tr><td>$c$</td><td>$d$</td></tr></table>",
        "\\begin{tabular}{ll} $a$ & $b$ \\\\[2pt] $c$ & $d$ \\end{tabular}",
    ],
)
def test_each_cell_of_a_table_is_parted_from_the_next(table):
    pieces = from_text(f"{table}\n\n$e$ | $f$").pieces
    outline = "".join(p.text if isinstance(p, Maths) else "|" * isinstance(p, StructureMark) for p in pieces)
    assert [cell for cell in outline.split("|") if cell] == ["a", "b", "c", "d", "ef"]


def test_inline_code_leaves_a_placeholder_in_the_prose():
    assert [piece.text for piece in from_text("$a$ `x[1]` $=9$").pieces] == ["a", " [code] ", "=9"]


@pytest.mark.parametrize("opening", ["---\nPart: 1", "<!--", "```", "::: proof", "$$ 1 +"])
def test_nothing_left_open_in_a_notebook_cell_reaches_the_next_but_macros_do(opening):
    cells = [opening, r"$\newcommand{\b}{B}$", r"$a = \b$", "---\n```\n--> $$"]
    raw = json.dumps({"cells": [{"cell_type": "markdown", "source": cell} for cell in cells]})
    pieces = from_text(raw, "a.ipynb").pieces
    assert [piece.text for piece in pieces if isinstance(piece, Maths)] == ["a = B"]
    assert [piece.name for piece in pieces if isinstance(piece, StructureMark)][-3:] == ["notebook"] * 3


def test_a_price_does_not_take_the_formula_after_it():
    assert formulas("At $5 a unit, $2 + 2 = 4$ and $ 1 = 1 $.") == ["2 + 2 = 4", "1 = 1"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"$\sum\_{i} x\_i \* 2$", r"\sum_{i}x_i*2"),
        (r"$\text{log\_wage}$", r"\text{log\_wage}"),
        (r"$$a \\\\ b &lt; c$$", r"a\\b<c"),
        (r"$E\\{y\\}$", r"E\{y\}"),
        (r"\\[ \\hat{b}\_1 \\\\ c \\]", r"\hat{b}_1\\c"),
        ("$R^2 = 59%$", r"R^2=59\%"),
    ],
)
def test_markdown_escapes_are_undone(written, meant):
    assert [text.replace(" ", "") for text in formulas(written)] == [meant]


@pytest.mark.parametrize(
    "front",
    [
        "header-includes:\n  - \\newcommand{\\E}[1]{\\mathbb{E}#1}",
        'header-includes:\n  - "\\\\newcommand{\\\\E}[1]{\\\\mathbb{E}#1}"',
        "math:\n  '\\E': '\\mathbb{E}#1'\nauthor: 'A'",
        'text: |\n  MathJax = { tex: { macros: {\n    E: ["\\\\mathbb{E}#1", 1]\n  } } };',
        'mathjax:\n  macros:\n    E: ["\\\\mathbb{E}#1", 1]',
    ],
)
def test_front_matter_defines_macros(front):
    assert formulas(f"---\nfilter: $x=1$\n{front}\n---\n$\\E{{y}}\\author$") == [r"\mathbb{E}y\author"]


def test_structure_is_marked_in_order():
    text = "Top\n===\n\n## Sub {#s}\n::: {#thm-gm}\n- a\n:::\n::::{admonition} Example 2: Wages\n:class: tip\n::::\n"
    assert [(p.kind, p.name, p.title, p.level) for p in from_text(text).pieces if isinstance(p, StructureMark)] == [
        ("heading", "section", "Top", 1),
        ("heading", "section", "Sub", 2),
        ("begin", "theorem", "", 0),
        ("item", "", "", 0),
        ("end", "theorem", "", 0),
        ("begin", "example", "Example 2: Wages", 0),
        ("end", "example", "", 0),
    ]


def test_prose_loses_its_markup():
    (prose,) = from_text("**Proof:** the [errors](/D/err) are _not_ <b>normal</b>").pieces
    assert prose.text == "Proof: the errors are not normal"


@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebook_is_placed_and_edited_in_its_json(indent):
    cells = [
        {"cell_type": "code", "source": ["'$x=1$'"]},
        {"cell_type": "markdown", "source": ['é 𝛽 "so"\n', "$\\bar{x} = y$"]},
        {"cell_type": "markdown", "source": "$c=d$"},
    ]
    raw = json.dumps({"cells": cells}, indent=indent)
    first, second = (piece for piece in from_text(raw, "a.ipynb").pieces if isinstance(piece, Maths))
    place, edit = first.place(first.text.index("=")), first.edit(0, 7, r"\hat{x}")
    assert raw.split("\n")[place.line - 1][place.column - 1 :].startswith("= y")
    mended = json.loads(raw[: edit.place.start] + edit.new + raw[edit.place.end :])
    assert (mended["cells"][1]["source"][1], second.text) == (r"$\hat{x} = y$", "c=d")


FRAGMENTS = r"""
$ $$ \[ \] \( \) { } [ ] % \\ \ \begin \end {align} {proof} {document} \def \let \newcommand \a #1 x = ` ``` ::: {math}
<!-- --> --- === # > - | \item \section \frametitle \newenvironment \text \ensuremath betahat:skip betahat:off \\( \\)
betahat:define \verb \iffalse \documentclass \DeclarePairedDelimiter \def\a#1{#1\a} \def\b{$} \b
\newif\ifa \ifa \atrue \else \fi \edef \global \begin{tabular}{>{$}c<{$}} & --|-- {$$} {/$$} [^1]: title: ..
"""


@given(
    st.lists(st.sampled_from([*FRAGMENTS.split(), " ", "\n", "\n\n", "\r\n"]), max_size=40),
    st.sampled_from(["a.md", "a.tex"]),
)
def test_any_text_is_read_and_every_character_has_a_place(fragments, name):
    text = "".join(fragments)
    for piece in from_text(text, name).pieces:
        if isinstance(piece, Maths | Prose):
            assert len(piece.text) == len(piece.origins)
            assert all(0 <= piece.place(at).start < piece.place(at).end <= len(text) for at in range(len(piece.text)))
