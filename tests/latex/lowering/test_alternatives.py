"""The vocabulary decides what a symbol means, and an ambiguous form has all its readings."""

import pickle
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.latex import LatexError, Vocabulary, learn, lower, parse, read, readings, split
from derivations.terms.models import MODELS
from derivations.terms.operators import OPERATORS, Op
from derivations.terms.term import Term, index, node, sym


def term(tex, **vocabulary):
    return lower(parse(tex), Vocabulary(**vocabulary))


@pytest.mark.parametrize(
    ("tex", "meanings"),
    [
        (r"a \pm b \mp c", ["a + b - c", "a - b + c"]),
        ("E(u)^2", ["(E[u])^2", "E[u^2]"]),
        ("E(a - b)(c - d)", ["E[(a - b)(c - d)]", "E[a - b] \\cdot (c - d)"]),
        ("a/bc", [r"\frac{a}{bc}", r"\frac{a}{b} c"]),
        (r"\sum_j a_j + b_j", [r"\sum_j (a_j + b_j)", r"(\sum_j a_j) + b_j"]),
        (r"\sigma^2\{b\}", ["Var(b)", r"\sigma^2 b"]),
        (r"\sum a_i + b_i + c", [r"\sum (a_i + b_i) + c", r"\sum (a_i + b_i + c)", r"(\sum a_i) + b_i + c"]),
        (r"\sum x_i - \bar x", [r"(\sum x_i) - \bar x", r"\sum (x_i - \bar x)"]),
        (r"\log a (b + c)", [r"\log(a (b + c))", r"\log(a) (b + c)"]),
        ("a + b", ["a + b"]),
    ],
)
def test_every_reading_is_given_with_the_usual_one_first(tex, meanings):
    assert [reading.term for reading in readings(parse(tex), Vocabulary())] == [term(each) for each in meanings]


@pytest.mark.parametrize(
    ("tex", "name"), [(r"\bar X", r"\bar{X}"), (r"\pi", r"\pi"), ("I_n", "I_{n}"), ("x'", "x^{'}")]
)
def test_a_name_overrides_convention(tex, name):
    assert term(tex, matrices=True) is not sym(name)
    assert term(tex, matrices=True, names=frozenset([name])) is sym(name)


def test_a_numeric_subscript_is_an_index_only_on_a_sequence():
    assert term("b_1") is sym("b_{1}")
    assert term("b_1", sequences=frozenset(["b_{#}"])) is sym("b_{#}", 1)


def test_bold_is_emphasis_unless_it_is_declared():
    assert term(r"\mathbf{x}") is sym("x")
    assert term(r"\boldsymbol{x}", bold=frozenset("x")) is sym(r"\mathbf{x}")


def test_a_function_is_left_as_a_call():
    assert term("RSS(b)") is Term(Op.CALL, (sym("b"),), "RSS")
    assert term(r"\mathcal{N}(a, b)") is Term(Op.CALL, (sym("a"), sym("b")), "N")
    assert term(r"\limsup_{n \to \infty} b") is Term(Op.CALL, (sym("b"),), "limsup")
    assert term(r"\nabla \mathcal{L}_\lambda(w)") is term(r"\nabla_w \mathcal{L}_\lambda(w)")
    assert term(r"\arg\min_b Q") is Term(Op.CALL, (sym("Q"), sym("b")), "argmin")


def test_the_letter_of_a_sum_is_learned_as_an_index():
    vocabulary = learn(Vocabulary(), [parse(r"\sum_{n=1}^N y_n")])
    assert lower(parse("y_n y_N"), vocabulary) is sym("y_{#}", index("n")) * sym("y_{#}", sym("N"))


def test_a_prime_is_a_transpose_where_the_text_has_matrices():
    assert lower(parse("b'"), learn(Vocabulary(), [parse("X'X")])) is node(Op.TRANSPOSE, sym("b"))
    assert lower(parse("b'"), learn(Vocabulary(), [parse("f'(x)")])) is sym("b^{'}")


def test_the_label_of_a_brace_is_kept():
    [reading] = readings(parse(r"\underbrace{a b}_{c} + d"), Vocabulary())
    assert [(body, label.text) for body, label in reading.labels] == [(term("a b"), "c")]


def test_the_tree_keeps_the_digits_shown_and_each_span():
    tex = r"\frac{0.50}{\hat\beta_1}"
    above, below = parse(tex).children
    assert (above.text, tex[below.start : below.end]) == ("0.50", r"\hat\beta_1")


@pytest.mark.parametrize("tex", ["a/bc", "(a"])
def test_an_error_crosses_between_processes(tex):
    with pytest.raises(LatexError) as caught:
        term(tex)
    assert pickle.loads(pickle.dumps(caught.value)).start == caught.value.start


PIECES = r"""
x y i j n 1 2 0.5 E V I d e T SSE Var Cov \sum \sum_i \sum_{i<j} \prod \bar \hat \frac \sqrt \over \partial
\log \mathbf \mathrm \text \underbrace \overset \underset \substack \left \right \begin{pmatrix} \end{pmatrix}
\dots \cdot \pm \quad \sigma \Sigma \min \nabla \mid \| \{ \} \\ \ne \in \sim \bf \color + - / = < , . : & | '
( ) [ ] { } { } _ _ ^ ^ x_i x_1 x_n
""".split()  # noqa: SIM905


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["simple", "matrix"]))
def test_any_text_is_read_or_refused_with_a_place_inside_it(pieces, model):
    tex = " ".join(pieces)
    for side in (side for chain in split(tex) for side in chain.sides):
        assert 0 <= side.start <= side.end <= len(tex)
        with suppress(LatexError):
            assert side.tree is None or readings(side.tree, Vocabulary())
    try:
        read([tex], MODELS[model])
    except LatexError as error:
        assert 0 <= error.start <= error.end <= len(tex)


@pytest.mark.parametrize("tex", ["N(0,1)", "x_{1,2}", "i = 1,2", "a = 1,2,3", r"a = 1,2,\dots,n", "[0,1]", r"\{0,1\}"])
def test_a_comma_in_a_list_marks_no_decimals(tex):
    assert not any("." in part.text for part in parse(tex).walk())


@pytest.mark.parametrize(
    ("operator", "word"),
    [(operator, word) for operator in OPERATORS for word in operator.read_as if operator not in (Op.COV, Op.DIAG)],
)
def test_each_word_that_an_operator_declares_is_read_as_that_operator(operator, word):
    assert term(rf"\operatorname{{{word}}}(a)") is node(operator, sym("a"))
