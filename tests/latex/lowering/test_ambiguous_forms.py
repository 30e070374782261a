"""Notation that could mean two things is never only a product or a power."""

import pytest

from derivations.latex import LatexError, Vocabulary, learn, lower, parse, readings
from derivations.terms.operators import Op
from derivations.terms.term import Term, index, node, sym


def meanings(tex, *beside):
    """Every reading of a formula in a text that has these others too."""
    trees = [parse(each) for each in (tex, *beside)]
    return [reading.term for reading in readings(trees[0], learn(Vocabulary(), trees))]


def plain(tex):
    return lower(parse(tex), Vocabulary())


@pytest.mark.parametrize(
    ("tex", "name"),
    [
        (r"\rho(2)", r"\rho"),
        ("Y(2)", "Y"),
        (r"\varphi(Z)", r"\varphi"),
        (r"B(\hat\mu)", "B"),
        (r"\hat\mu(Y_1, \dots, Y_n)", r"\hat{\mu}"),
        ("h^{-1}(u)", "h^{-1}"),
        (r"b''(\theta)", "b^{''}"),
        (r"\Delta x_i", r"\Delta"),
        (r"\Delta^2 (a + b)", r"\Delta^{2}"),
        (r"(1 - \rho L)^{-1} (1 - L) x_t", "lag"),
        (r"\sup_t a b", "sup"),
        (r"\underset{t}{\inf} a", "inf"),
        (r"\operatorname{rank} A", "rank"),
    ],
)
@pytest.mark.parametrize("beside", ["a", "X'X"])
def test_an_unknown_function_is_never_read_as_a_product(tex, name, beside):
    assert [(term.op, term.data) for term in meanings(tex, beside)] == [("call", name)]


@pytest.mark.parametrize(
    "tex",
    [r"n(n-1)", r"\beta_1(x_i - \bar x)", r"\beta_1(0)", r"\sigma^2(X'X)^{-1}", "X(X'X)^{-1}X'", "2(3)", "p(1-p)"],
)
def test_a_plain_product_stays_one_where_its_letter_is_also_called(tex):
    [term] = meanings(tex, "p(x)", r"\sigma^2(b)", "X(t)", r"\beta(t)")
    assert Op.CALL not in term.ops


def test_a_letter_that_is_called_once_is_a_function_before_its_other_brackets():
    assert [term.op for term in meanings(r"\tau(a + b)")] == ["mul"]
    assert [term.op for term in meanings(r"\tau(a + b)", r"\tau(a)")] == ["call", "mul"]


@pytest.mark.parametrize(
    ("one", "other"),
    [(r"P(A \mid B)", "P(A, B)"), (r"\lim_{x \to 0} a", r"\lim_{x \to 1} a"), (r"\min_{b > 0} b", r"\min_b b")],
)
def test_different_calls_are_different_terms(one, other):
    assert plain(one) is not plain(other)


def test_a_call_depends_on_the_index_of_its_function():
    assert plain("Y_i(2)") is Term(Op.CALL, (index("i"), plain("2")), "Y_{#}")


@pytest.mark.parametrize(
    ("tex", "first", "second"),
    [
        ("M^Z", sym("M^{Z}"), sym("M") ** sym("Z")),
        ("W_i^1", sym("W_{#}^{1}", index("i")), plain("W_i") ** 1),
        ("w^j", sym("w") ** index("j"), sym("w^{#}", index("j"))),
        ("b^{(t+1)}", sym("b^{(t+1)}"), plain("(b)^{t+1}")),
        ("e^T", node(Op.TRANSPOSE, sym("e")), node(Op.EXP, sym("T"))),
        (r"3\frac{1}{4}", plain(r"3 + \frac14"), plain(r"3 \cdot \frac14")),
        (r"[A \quad B]", plain("[A, B]"), plain("A B")),
        ("[Z_1 Z_2]", plain("[Z_1, Z_2]"), plain("Z_1 Z_2")),
        ("E[a - b][c - d]", plain("E[(a - b)(c - d)]"), plain(r"E[a - b] \cdot (c - d)")),
        (r"|\mathbf{v}|", plain(r"\|v\|"), plain("|v|")),
        ("TP", sym("TP"), plain("T P")),
    ],
)
def test_a_form_with_two_meanings_has_both(tex, first, second):
    assert meanings(tex) == [first, second]


@pytest.mark.parametrize(
    ("tex", "meaning"),
    [
        (r"\mathbb{Cov}[A; B] + \mathbb{Var}[A]", "Cov(A, B) + Var(A)"),
        (r"\mathbb \mathbb E[A]", "E[A]"),
        ("E[UV']", r"E[U V^\top]"),
        (r"\underset{1}{z}", "z_1"),
        ("x^n + x^2", "(x)^n + (x)^2"),
        (r"\sin a \cos b + \max(a, b) c", r"\sin(a) \cos(b) + (\max(a, b)) c"),
        (r"(\log \; a) + [E \; b]", r"\log(a) + E[b]"),
        (r"E[X \; Y]", "E[X Y]"),
        ("XYZ + ABC + npq + AE[X]", "X Y Z + A B C + n p q + A E[X]"),
        (r"FPR + MSTR + \widehat{LATE}_i", r"\mathrm{FPR} + \mathrm{MSTR} + \hat{\mathrm{LATE}}_i"),
    ],
)
def test_a_form_with_one_meaning_has_only_that(tex, meaning):
    assert meanings(tex) == [plain(meaning)]


def test_capitals_that_each_stand_apart_multiply():
    assert meanings("PQ", "P + Q") == [plain("P Q")]
    assert meanings("PQR", "P'Q + R") == [plain("P Q R")]


def test_the_sizes_beside_a_partition_are_no_factor():
    with pytest.raises(LatexError, match="may be a label"):
        plain(r"\begin{bmatrix} a \\ b \end{bmatrix} \begin{array}{l} p \\ q \end{array}")


def test_a_subscript_that_holds_the_index_of_its_sum_varies_with_it():
    assert index("j") in plain(r"\sum_{j=1}^p z_{t+h-j}").args[0].free
