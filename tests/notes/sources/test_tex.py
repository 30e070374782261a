"""Finding the maths, prose and structure of LaTeX."""

import pytest

from derivations.notes.sources.document import Maths, Prose, StructureMark
from derivations.notes.sources.loading import from_text


def formulas(text, name="notes.tex"):
    return [" ".join(piece.text.split()) for piece in from_text(text, name).pieces if isinstance(piece, Maths)]


def marks(text):
    return [(p.kind, p.name, p.title) for p in from_text(text, "notes.tex").pieces if isinstance(p, StructureMark)]


def prose(text):
    return "".join(piece.text for piece in from_text(text, "notes.tex").pieces if isinstance(piece, Prose))


@pytest.mark.parametrize(
    ("text", "display", "environment"),
    [
        ("$a=b$", False, ""),
        (r"\(a=b\)", False, ""),
        (r"\ensuremath{a=b}", False, ""),
        ("$$a=b$$", True, ""),
        (r"\[a=b\]", True, ""),
        (r"\begin{align*}a=b\end{align*}", True, "align"),
        (r"\begin {equation}a=b\end {equation}", True, "equation"),
        (r"\begin{alignat}{2}a=b\end{alignat}", True, "alignat"),
        (r"\begin{IEEEeqnarray}{rCl}a=b\end{IEEEeqnarray}", True, "IEEEeqnarray"),
    ],
)
def test_each_delimiter_opens_a_formula(text, display, environment):
    (maths,) = from_text(text, "notes.tex").pieces
    assert (maths.text, maths.display, maths.environment) == ("a=b", display, environment)


@pytest.mark.parametrize(
    "hidden",
    [
        "% $x=1$\n",
        r"\verb|$x=1$|",
        r"\lstinline{d$x = d$y}",
        r"\mintinline{r}{d$x = d$y}",
        r"\url{http://a.b/%20$x=1$}",
        r"\begin{verbatim} $x=1$ \end{verbatim}",
        r"\lstnewenvironment{code}{}{} \begin{code} $x=1$ \end{code}",
        r"\begin{comment} $x=1$ \end{comment}",
        r"\begin{tikzpicture} \draw ($(a)+(b)$); \end{tikzpicture}",
        r"\iffalse $x=1$ \ifx\a\b $x=2$ \fi $x \iff y$ \fi",
        r"\$5 or \$6, 7\%",
        "\n<<fit>>=\nd$x = d$y\n@\n",
        r"\newcommand{\unused}{$x=1$}",
    ],
)
def test_code_and_comments_are_not_maths(hidden):
    assert formulas(f"$a=b$ {hidden} $c=d$") == ["a=b", "c=d"]


def test_only_the_body_is_read():
    assert formulas(r"\documentclass{a}\title{$x=1$}\begin{document}$a=b$\end{document}$x=2$") == ["a=b"]


def test_maths_nests_inside_text():
    assert formulas(r"$a=b \text{ if $x=0$}$ and $c$$d$") == [r"a=b \text{ if $x=0$}", "c", "d"]


def test_a_comment_hides_the_rest_of_its_line_even_a_closer():
    assert formulas("\\[ a = b % = c \\]\n = d \\]") == ["a = b = d"]


@pytest.mark.parametrize("name", ["notes.tex", "notes.txt", "notes.md"])
@pytest.mark.parametrize(
    "lost", [r"%&= p \\", r"%&= %&= p \\ %&= q \\", "% by the lemma", r"%&= \begin{matrix} p \\ q \end{matrix} \\"]
)
def test_a_comment_whose_line_break_was_lost_ends_before_the_next_live_row(lost, name):
    text = rf"\[ \begin{{aligned}} a &= b \\ {lost} &= c \end{{aligned}} \] so $d=e$"
    assert formulas(text, name) == [r"\begin{aligned} a &= b \\ &= c \end{aligned}", "d=e"]


@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
@pytest.mark.parametrize(
    "text",
    [
        "Let $x = 1 and then $a=b$.\n\nSo $c=d$.",
        "So $a=b$ and $x = 1.\n\nSo $c=d$.",
        "$a=b$ $$x = 1\n\nAnd so we have\n$$c=d$$",
        "$a=b$ \\[x = 1 \\[c=d\\]",
        "$a=b$ \\begin{align}x = 1\n\\begin{align}c=d\\end{align}",
    ],
)
def test_an_unclosed_formula_does_not_hide_later_ones(text, name):
    assert formulas(text, name) == ["a=b", "c=d"]
    assert [problem.code for problem in from_text(text, name).problems] == ["unclosed"]


@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
@pytest.mark.parametrize("opener", [r"\[", r"\begin{align}", r"\section{", r"\begin{aligned}", r"\iffalse "])
def test_a_flood_of_openers_is_refused(opener, name):
    assert from_text(opener * 400, name).problems[-1].code == "too-many-faults"


def test_structure_is_marked_in_order():
    text = r"""\newtheorem{thm}{Theorem}\section*[s]{The \emph{slope}}
    \begin{frame}[t]\frametitle{Means}\begin{thm}[Gauss]\begin{itemize}\item<2-> a\end{thm}\end{frame}\begin{proof}"""
    assert marks(text) == [
        ("heading", "section", "The slope"),
        ("heading", "frame", "Means"),
        ("begin", "theorem", "Gauss"),
        ("begin", "list", ""),
        ("item", "", ""),
        ("end", "list", ""),
        ("end", "theorem", ""),
        ("begin", "proof", ""),
        ("end", "proof", ""),
    ]


def test_prose_keeps_its_words_and_paragraphs():
    text = "The \\textbf{errors}~are\n% aside\n\\pause\n\\textcolor{red}{uncorrelated}\\label{a}.\n\nNext"
    assert [paragraph.split() for paragraph in prose(text).split("\n\n")] == [
        ["The", "errors", "are", "uncorrelated."],
        ["Next"],
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\def\a{1}{\def\a{2}$\a$}$\a$", ["2", "1"]),
        (r"\def\a{1}\begin{proof}\renewcommand{\a}{2}$\a$\end{proof}$\a$", ["2", "1"]),
        (r"\def\a{1}\begingroup\let\a\pi\endgroup$\def\a{3}\a$ $\a$", ["3", "1"]),
        (r"{{\def\a{0}\gdef\a{1}\global\def\b{2}\def\c{3}}}$\a\b\c$", [r"12\c"]),
        (r"\documentclass{a}\AtBeginDocument{\def\a{1}}\begin{document}$\a$", ["1"]),
        (r"\ifthenelse{\equal{a}{b}}{}{\def\a{1}}$\a$", ["1"]),
        (r"\def\k{2}\edef\a{\k\noexpand\k}\def\k{3}$\a$", ["23"]),
        (r"\def\k{1}\edef\k{\k+1}$\k$", ["1+1"]),
        (r"\def\k{\k}\edef\a{\k}$\a$", [r"\a"]),
    ],
)
def test_a_definition_holds_where_tex_has_it_hold(text, expected):
    assert formulas(text) == expected


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", ["no"]),
        (r"\soltrue", ["yes"]),
        (r"{\soltrue}", ["no"]),
        (r"{\global\soltrue}", ["yes"]),
        (r"\let\ifsol\iftrue", ["yes"]),
        (r"\iffalse\soltrue\fi", ["no"]),
        (r"\ifdefined\answers\soltrue\else\solfalse\fi", ["yes", "no"]),
        (r"\DeclareOption{answers}{\soltrue}", ["yes", "no"]),
        (r"\newcommand{\answers}{\soltrue}", ["yes", "no"]),
    ],
)
def test_a_branch_is_passed_over_only_if_it_is_certainly_not_typeset(setting, expected):
    branches = r"\ifsol \ifx\a\b \else \fi $yes$ \else \ifthenelse{}{}{} $no$ \fi $end$"
    assert formulas(rf"\newif\ifsol {setting} {branches}") == [*expected, "end"]


def test_a_switch_works_inside_a_formula():
    assert formulas(r"\newif\ifsol $a \iff \ifsol b \else c \fi$") == [r"a \iff c"]


@pytest.mark.parametrize("columns", ["l>{$}c<{$}>{$}p{1cm}<{$}", r"|l|*{2}{>{\(}c<{\)}}", "@{}lMM"])
def test_a_column_of_maths_needs_no_dollars(columns):
    rows = r"\hline one & a=b & {c} \\ \hline \multicolumn{2}{c}{two} & d"
    table = rf"\newcolumntype{{M}}{{>{{$}}c<{{$}}}}\begin{{tabular}}{{{columns}}}{rows}\end{{tabular}}"
    assert formulas(table) == ["a=b", "{c}", "d"]
