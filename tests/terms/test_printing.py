"""Writing terms: few brackets, no ambiguity, and no command that a user chose."""

import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derivations import latex, prover
from derivations.terms import models
from derivations.terms.models import SSE, SST, Sxx, beta_0, fitted, i, j, k, sigma, slope, x, x_bar, y
from derivations.terms.operators import Op
from derivations.terms.printing import to_latex, to_text
from derivations.terms.term import N, Term, add, equal, mean, mul, node, num, substitute, sym, total

a, b = sym("a"), sym("b")


@pytest.mark.parametrize(
    ("term", "tex", "text"),
    [
        ((x - x_bar) / Sxx, r"\frac{x_i - \bar{x}}{S_{xx}}", "(xᵢ − x̄) / Sxx"),
        (a - (b - 1), "a - (b - 1)", "a − (b − 1)"),
        (a + num(-2) * b, "a - 2 b", "a − 2 b"),
        (mul(2, 3), r"2 \cdot 3", "2 · 3"),
        (mul(2, Fraction(1, 2)), r"2 \cdot \frac{1}{2}", "2 · 1/2"),
        ((-a) ** 2, "(-a)^2", "(−a)²"),
        (node(Op.E, y) ** 2, r"(\operatorname{E}[y_i])^2", "(E[yᵢ])²"),
        (total(x, i) * a, r"\left( \sum_{i=1}^n x_i \right) a", "(Σ xᵢ) a"),
        (total(x, i) + y, r"\sum_{j=1}^n x_j + y_i", "Σⱼ xⱼ + yᵢ"),
        (SSE * SST, r"\mathrm{SSE} \, \mathrm{SST}", "SSE SST"),
        (sym("x_{#1}", N + 1), "x_{n+1,1}", "xₙ₊₁,₁"),
        (mean(x * y, i), r"\frac{1}{n} \sum_{i=1}^n x_i y_i", "(1/n) Σ xᵢ yᵢ"),
        (node(Op.DIFF, node(Op.DIFF, sym("Q"), a), b), r"\frac{\partial^2 Q}{\partial a \partial b}", "∂²Q/∂a ∂b"),
    ],
)
def test_it_is_written_as_a_textbook_would(term, tex, text):
    assert (to_latex(term), to_text(term)) == (tex, text)


@given(st.text(alphabet=r"\{}^_%$&#~ aé中" + "\n") | st.sampled_from([r"\input{a}", "^^5cinput", r"\def\x"]))
def test_no_name_brings_a_command_or_an_unpaired_brace(name):
    tex = to_latex(sym(name))
    assert set(re.findall(r"\\[A-Za-z]+", tex)) <= {r"\mathrm"}
    bare = re.sub(r"\\.", "", tex)
    assert bare.count("{") == bare.count("}")
    assert not re.search(r"\^\^|[%$&#~]", bare)


LEAVES = st.sampled_from(
    [x, y, k, x_bar, a, b, N, sigma, beta_0, slope, Sxx, SSE, num(2), num(-3), num(Fraction(1, 2))]
)


def _grown(terms):
    return st.one_of(
        st.builds(lambda *parts: Term(Op.ADD, parts), terms, terms),
        st.builds(lambda *parts: Term(Op.MUL, parts), terms, terms),
        st.builds(lambda term: -term, terms),
        st.builds(lambda term: term**2, terms),
        st.builds(lambda term, below: term / below, terms, st.sampled_from([N, Sxx, a * b, add(a, 1), total(x, i)])),
        st.builds(lambda term: total(term, i), terms),
        st.builds(lambda term: total(x * substitute(term, {i: j}), j), terms),
        st.builds(lambda term: mean(term, i), terms),
    )


def reads_back(term, model="simple"):
    (read,) = latex.read([to_latex(term)], models.model(model))
    return prover.holds(equal(term, read), models.model(model))


@given(st.recursive(LEAVES, _grown, max_leaves=5))
def test_latex_reads_back_to_the_same_value(term):
    assert reads_back(term)


@pytest.mark.parametrize(
    "term",
    [
        node(Op.SUM, sym("x_{#}", j), j, 1, N, node(Op.NE, j, i)),
        node(Op.PROD, x, i, 1, N) * node(Op.LOG, a) * node(Op.EXP, b) * node(Op.ABS, a - b) * node(Op.SQRT, a),
        node(Op.COV, slope, y, node(Op.ALL, data=x.data)) + node(Op.DELTA, i, j),
        node(Op.DIFF, total((y - a * x) ** 2, i), a),
        mean(fitted, i),
        models.least_squares(0, y, [num(1), x], sym("w_{#}", i)),
    ],
)
def test_each_operation_reads_back(term):
    assert reads_back(term)


@pytest.mark.parametrize("name", list(models.model("matrix").definitions))
def test_matrices_read_back(name):
    assert reads_back(models.model("matrix").definitions[name].body, "matrix")
