"""Expanding the author's macros, and finding the way back to what was typed."""

import pytest

from derivations.notes.sources.document import Maths
from derivations.notes.sources.loading import from_text


def formulas(text, name="notes.tex"):
    return [piece for piece in from_text(text, name).pieces if isinstance(piece, Maths)]


@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\bh}{\hat\beta} $\bh_1$", r"\hat\beta_1"),
        (r"\newcommand*\E[1]{E[#1]} $\E{\E y}$", "E[E[y]]"),
        (r"\newcommand{\s}[2][i]{\sum_{#1}#2} $\s{x}\s[j]{y}$", r"\sum_{i}x\sum_{j}y"),
        (r"\newcommand{\a}{1}\renewcommand{\a}{2}\providecommand{\a}{3} $\a$", "2"),
        (r"\global\long\def\cov#1#2{C(#1,#2)} $\cov xy$", "C(x,y)"),
        (r"\def\cov(#1,#2){C[#1;#2]} $\cov(x,y)$", "C[x;y]"),
        (r"\def\a{1}\let\b\a\def\a{2} $\a\b$", "21"),
        (r"\let\old=\sum \renewcommand{\sum}{\old\limits} $\sum_i$", r"\sum\limits_i"),
        (r"\DeclareMathOperator*{\Var}{Var} $\Var(y)$", r"\operatorname{Var}(y)"),
        (r"\DeclarePairedDelimiter\p() $\p*{a}\p[\big]{b}$", r"\left(a\right)\left(b\right)"),
        (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1,#2} $\ip{a}{b}$", r"\left(a,b\right)"),
        (r"\NewDocumentCommand\m{O{n} m}{#2/#1} $\m{a}$", "a/n"),
        (r"\newcommand{\bh}{\ensuremath{\hat b}\xspace} $\bh$", r"\hatb"),
        (r"\newcommand{\bb}{\bm{b}} $\hat\bb$", r"\hat{\bm{b}}"),
        (r"\def\s{\sum x} $\frac\s\s$", r"\frac{\sumx}{\sumx}"),
        (r"\newcommand{\ob}[1]{\mkern 1.5mu\overline{#1}} $\ob x$", r"\overline{x}"),
        (r"\def\widebar{\@ifnextchar^{a}{b}} $\widebar x$", r"\widebarx"),
        (r"$$\newcommand{\a}{1}$$ $\a$", "1"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a=b \ee", "a=b"),
        (r"\newcommand{\eq}[1]{\begin{align*}#1\end{align*}} \eq{a=b}", "a=b"),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq}a=b\end{eq}", "a=b"),
        (r"\newenvironment{m}{\begin{bmatrix}}{\end{bmatrix}} $\begin{m}a\end{m}$", r"\begin{bmatrix}a\end{bmatrix}"),
        (r"\newcommand{\f}[2]{#1/#2} $\f{a}$", r"\f{a}"),
        (r"\begin{align*}a\sim\norm[0,1]\end{align*}", r"a\sim\left\|[\right\|0,1]"),
    ],
)
def test_a_macro_stands_for_its_body(text, expected, name):
    assert [maths.text.replace(" ", "") for maths in formulas(text, name)] == [expected]


def test_a_command_does_not_run_into_the_letter_after_it():
    assert formulas(r"\newcommand{\h}[1]{\hat#1} $\h x$")[0].text == r"\hat x"


@pytest.mark.parametrize(
    "definition",
    [
        r"\def\a{\a}",
        r"\def\a{2\a\a}",
        r"\def\a{\b}\def\b{\a}",
        r"\def\b#1{\b{#1#1}}\def\a{\b{x}}",
        "".join(rf"\def\{'a' * k}{{" + ("\\" + "a" * (k + 1)) * 9 + "}" for k in range(1, 12)),
    ],
)
def test_a_runaway_macro_loses_only_its_own_call(definition):
    text = definition + r"\def\c{3} $x = \a = \c$ $y = \c$"
    assert [maths.text.split() for maths in formulas(text)] == [["x", "=", r"\runaway", "=", "3"], ["y", "=", "3"]]
    assert [problem.code for problem in from_text(text, "notes.tex").problems] == ["runaway-macro"]


def test_a_runaway_macro_in_prose_costs_nothing_else():
    assert [maths.text for maths in formulas(r"\def\a{so \a\a}\def\c{3} \a $y = \c$")] == ["y = 3"]


def test_a_sign_is_placed_where_it_was_typed():
    text = "\\def\\is{=}\\def\\box#1{[#1]}\n$\\box{a\n = b} \\is c$"
    (maths,) = formulas(text)
    places = [maths.place(at) for at, sign in enumerate(maths.text) if sign == "="]
    assert [(place.line, place.column) for place in places] == [(3, 2), (3, 7)]


@pytest.mark.parametrize(
    ("written", "old", "new", "mended"),
    [
        (r"$\E{a + b}$", "+", "-", r"$\E{a - b}$"),
        (r"$1 + \xb$", r"\bar{x}", "x_i", r"$1 + x_i$"),
        (r"$1 + \xb$", "x", "y", r"$1 + \bar{y}$"),
        (r"$\twice{a} + 1$", "a", "b", r"$b*a + 1$"),
        (r"$\E{\xb} + 1$", "E[", "V[", r"$V[\bar{x}] + 1$"),
        (r"$\xb + 1$", r"\bar{x} + 1", "2", "$2$"),
        (r"\eq{a + \xb}", "x", "y", r"\eq{a + \bar{y}}"),
        (r"\eq{a + \xb}", "+", "-", r"\eq{a - \xb}"),
        (r"So \fixed.", "+", "-", r"So \fixed."),
    ],
)
def test_an_edit_changes_only_this_use_of_a_macro(written, old, new, mended):
    macros = r"\def\xb{\bar{x}}\def\E#1{E[#1]}\def\twice#1{#1*#1}\def\eq#1{\[#1\]}\def\fixed{$a+b$}"
    (maths,) = formulas(text := macros + written)
    start = maths.text.index(old)
    edit = maths.edit(start, start + len(old), new)
    assert text[: edit.place.start] + edit.new + text[edit.place.end :] == macros + mended
