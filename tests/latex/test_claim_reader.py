"""A claim is read as its author meant it, or refused with the place and the cause."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from derivations import prove
from derivations.latex import LatexError, read, read_together
from derivations.terms.models import MODELS
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.term import ONE, N, Term, index, mean, node, num, sym, total

i, j = index("i"), index("j")
x = sym("x_{#}", i)


def term(tex, *given, model="simple"):
    return read([tex, *given], MODELS[model])[0]


def forms():
    model = "simple"
    for line in Path(__file__).with_name("forms.txt").read_text(encoding="utf-8").splitlines():
        if line in MODELS:
            model = line
        elif not line.startswith("#"):
            yield model, *line.split(" ==> ")


@pytest.mark.parametrize(("model", "written", "plain"), list(forms()))
def test_a_common_spelling_means_the_same_as_its_plain_form(model, written, plain):
    assert term(written, model=model) is term(plain, model=model)


@pytest.mark.parametrize(
    ("tex", "meant"),
    [
        (r"\sum_{i=1}^n x_i", total(x, i)),
        (r"\sum x_i", total(x, i)),
        (r"\bar{x}", mean(x, i)),
        (r"\bar{\hat{y}}", mean(sym(r"\hat{y}_{#}", i), i)),
        ("E[u_i]", node(Op.E, sym("u_{#}", i))),
        ("E[x_i | x]", node(Op.E, x, Term(Op.ALL, (), "x_{#}"))),
        ("n(n-1)", N * (N + num(-1))),
        ("a {g}_{k}+b", sym("a") * sym("g_{k}") + sym("b")),
        ("x_0 x_{n+1} b_0", sym("x_{#}", 0) * sym("x_{#}", N + 1) * sym("b_{0}")),
        ("x_{i1} x_{1i}", sym("x_{#1}", i) * sym("x_{1#}", i)),
        (r"\delta_{ij}", node(Op.DELTA, i, j)),
        (r"\tilde{x}_i^{*2}", sym(r"\tilde{x}_{#}^{*}", i) ** 2),
        ("0.975", num(Fraction(39, 40))),
        (r"\sum_{j \ne i} x_j", node(Op.SUM, sym("x_{#}", j), j, ONE, N, node(Op.NE, j, i))),
        (r"\frac{\partial a}{\partial \sigma^2}", node(Op.DIFF, sym("a"), sym(r"\sigma") ** 2)),
        (r"0 \le a < 1", node(Op.AND, node(Op.LE, 0, sym("a")), node(Op.LT, sym("a"), 1))),
    ],
)
def test_the_term_is_the_one_meant(tex, meant):
    assert term(tex) is meant


@pytest.mark.parametrize(
    ("tex", "place", "cause"),
    [
        ("x ( x + 1", "(", "never closed"),
        (r"\frac{a}{b", "{", "never closed"),
        ("a + b)", ")", "closes nothing"),
        (r"a + \foo b", r"\foo", "unknown command"),
        ("a @ b", "@", "unknown character"),
        ("a + ", "+", "missing"),
        ("a = ", "=", "each side"),
        (r"\Delta(x) = 1", r"\Delta", "unknown function"),
        ("x_i_j", "_", "double subscript"),
        ("x^10", "10", "first digit"),
        ("a/bc", "bc", "could be either"),
        ("E[a - b]^2", "[a - b]^2", "could be either"),
        (r"a \pm b", r"\pm b", "two formulas"),
        (r"\sum h_{ij}", r"\sum", "i or j"),
        (r"\sum_{i \in A} x_i", r"i \in A", "range"),
        (r"x_1 + x_3 + \dots + x_n", r"\dots", "in ones"),
        (r"a + \dots + a", r"\dots", "no pattern"),
        ("a = 1,000", "1,000", "decimals or thousands"),
        (r"a = 1\,25", "25", "side by side"),
        ("a = 1{,}000", "1{,}000", "decimals or thousands"),
        (r"a \approx b", r"\approx", "not an equality"),
        (r"a = b \text{ if } c = 0", "c = 0", "as a given"),
        (r"a = b \Rightarrow c = 0", "c = 0", "as a given"),
        (r"a = b \text{ roughly speaking}", r"\text{ roughly speaking}", "not read"),
        ("sigma^2 = 1", "sigma^2", "backslash"),
        (r"E[\hat\beta_j] = 0", r"\hat\beta_j", "one by one"),
        (r"\log_X(Y) = 0", "X", "subscript"),
        (r"\log_2 a = 0", "2", "subscript"),
        ("__import__('os')", "_", "belongs to nothing"),
    ],
)
def test_what_cannot_be_read_is_refused_at_its_place(tex, place, cause):
    with pytest.raises(LatexError, match=cause) as caught:
        term(tex)
    assert tex[caught.value.start : caught.value.end] == place


def test_every_sample_claim_is_read_as_relations():
    for line in (Path(__file__).parents[1] / "data/claims.jsonl").read_text().splitlines():
        row = json.loads(line)
        assert {each.op for each in read([row["claim"], *row["given"]], MODELS[row["model"]])} <= RELATIONS


def test_the_message_points_into_the_text_at_fault():
    with pytest.raises(LatexError) as caught:
        term("a = b", "x ( x + 1")
    assert str(caught.value) == "this bracket is never closed, at character 3\n  x ( x + 1\n    ^"


@pytest.mark.parametrize(
    "tex",
    [
        "(" * 500 + "a" + ")" * 500,
        "a" + "^{a" * 500 + "}" * 500,
        r"\hat" * 500 + " a",
        r"\sum" * 500 + " x_i",
        r"\sum x_i " * 300,
        r"\log " * 500 + "a",
        "a" + "/a" * 500,
        "a" + "'" * 900,
        "a" + "^2'" * 500,
        "-" * 500 + "a",
        "a + " * 5000 + "a",
        "9" * 5000,
        "a " * 200_000,
    ],
    ids=range(13),
)
def test_input_past_a_limit_is_refused(tex):
    with pytest.raises(LatexError):
        term(tex, model="matrix")


def test_a_given_may_define_a_function():
    assert term(r"Q(1, c) + \frac{dQ}{db}", "Q(a, b) = a b") is term(r"1 c + \frac{d}{db} a b")
    with pytest.raises(LatexError, match="by itself"):
        term("Q(1)", "Q(a) = Q(a) + a")


def test_a_given_overrides_a_convention():
    assert term(r"\bar{z}", r"\bar{z} = \sum w_i z_i") is sym(r"\bar{z}")
    assert term(r"\bar{x}", r"\bar{x} = 0") is mean(x, i)


def test_a_second_sample_has_its_own_size():
    terms, setting, *_ = read_together([r"\bar{z} \sum_{j=1}^m z_j = z_j"], MODELS["none"])
    assert mean(sym("z_{#}", i), i, sym("m")) in terms[0].walk()
    assert setting.ranges == {"j": sym("m")}


def test_a_guess_comes_with_a_remark():
    assert read_together([r"\sum x_i yi"], MODELS["simple"]).remarks == ["yi is read as y_i"]


@pytest.mark.parametrize(
    ("claim", "model", "verdict"),
    [
        (r"\frac{1}{2^{99}} = \frac{1}{2^{98}}", "simple", "refuted"),
        (r"\sum x_i y_i = \frac{(\sum x_i)(\sum y_i)}{n}", "simple", "refuted"),
        (r"\sum_{j \ne i} (x_j - \bar{x}) = 0", "simple", "refuted"),
        (r"Cov(y_i, y_j) = 0 \quad (i \ne j)", "simple", "proved"),
        (r"S_{xz} = \sum (x_i - \bar{x}) z_i", "simple", "proved"),
        (r"r_{xy}^2 = R^2", "simple", "proved"),
        (r"MSE(\hat\beta_1) = Var(\hat\beta_1) + Bias(\hat\beta_1)^2", "simple", "proved"),
        (r"Corr(X, -X) sd(X)^2 = -Var(X)", "none", "proved"),
        (r"E[\hat\beta_j] = \beta_j", "matrix", "proved"),
        (r"\sum h_{ii} = p", "matrix", "proved"),
    ],
)
def test_the_reading_gives_the_right_verdict(claim, model, verdict):
    assert prove(claim, model=model).verdict == verdict
