"""A false step gets the small edit that makes it true."""

from functools import reduce

import pytest

from derivations.latex import Vocabulary, learn, lower, parse, read
from derivations.notes.checker import check_document
from derivations.notes.repair import MAX_TRIES, Size, Source, repair
from derivations.notes.repair.screen import Screen
from derivations.notes.sources.loading import from_text
from derivations.prover import holds
from derivations.terms.givens import assume
from derivations.terms.models import MODELS
from derivations.terms.term import equal


def repaired(left, right, definition=None, model="simple", largest=Size.OTHER):
    texts = [left, right, *([definition[1]] if definition else [])]
    trees = [parse(text) for text in texts]
    vocabulary = learn(Vocabulary.of(MODELS[model]), trees)

    def accept(k, tree):
        terms = [lower(tree if at == k else old, vocabulary) for at, old in enumerate(trees)]
        setting = MODELS[model]
        if definition:
            setting = assume(setting, equal(lower(parse(definition[0]), vocabulary), terms[2]))
        return holds(equal(*terms[:2]), setting)

    assert not accept(0, trees[0])
    found = repair([Source("% \n" + text, 3, 3 + len(text), largest) for text in texts], accept)
    if found:
        text = "% \n" + texts[found.source]
        assert (text[3 : found.start] + found.new + text[found.end :]).split() == found.tex.split()
    return found


@pytest.mark.parametrize(
    ("left", "right", "mended"),
    [
        ("S_{xx}", r"\sum x_i^2 + n\bar{x}^2", r"\sum x_i^2 - n\bar{x}^2"),
        ("S_{xx}", r"\sum x_i^2 - n\bar{x}", r"\sum x_i^2 - n\bar{x}^2"),
        ("S_{xx}", r"\sum x_i^2 - \bar{x}^2", r"\sum x_i^2 - n \bar{x}^2"),
        ("S_{xx}", r"\sum x_i^3 - n\bar{x}^2", r"\sum x_i^2 - n\bar{x}^2"),
        ("S_{xx}", r"x_i^2 - n\bar{x}^2", r"\sum x_i^2 - n\bar{x}^2"),
        ("S_{xx}", r"\sum x_i^2 - \frac1n \sum x_i^2", r"\sum x_i^2 - \frac1n \left(\sum x_i\right)^2"),
        ("S_{xy}", r"\sum (x_i - \bar y) y_i", r"\sum (x_i - \bar x) y_i"),
        ("S_{xy}", r"\sum (x_i - \bar{x}) y_i^2", r"\sum (x_i - \bar{x}) y_i"),
        ("S_{xy}", r"2 \sum (x_i - \bar{x}) y_i", r"\sum (x_i - \bar{x}) y_i"),
        (r"\hat\beta_0", r"\bar y - \beta_1 \bar x", r"\bar y - \hat{\beta}_1 \bar x"),
        (r"\hat\beta_0", r"\bar y - \hat\beta_1", r"\bar y - \hat\beta_1 \bar{x}"),
        (r"\hat\beta_1", r"\frac{S_{xx}}{S_{xy}}", r"\frac{S_{xy}}{S_{xx}}"),
        ("E[SSE]", r"n\sigma^2", r"(n-2)\sigma^2"),
        ("E[SSE]", r"(n-1)\sigma^2", r"(n-2)\sigma^2"),
        (r"Cov(\hat\beta_0, \hat\beta_1)", r"\frac{\sigma^2 \bar x}{S_{xx}}", r"-\frac{\sigma^2 \bar x}{S_{xx}}"),
        (r"\sum_j h_{ij} x_j", r"x_j", "x_i"),
    ],
)
def test_a_slip_of_one_token_is_undone(left, right, mended):
    assert repaired(left, right).tex == mended


@pytest.mark.parametrize(
    ("left", "right", "mended"),
    [
        (r"\hat\beta", "(X'X) X'y", "(X'X)^{-1} X'y"),
        (r"\hat\beta", r"(X^\top X)^{-1} X y", r"(X^\top X)^{-1} X^\top y"),
        (r"\hat\beta", r"(X'X)^{-1} y", "(X'X)^{-1} X' y"),
    ],
)
def test_a_slip_among_matrices_is_undone_in_the_authors_notation(left, right, mended):
    assert repaired(left, right, model="matrix").tex == mended


def test_the_slip_may_be_in_a_definition():
    found = repaired(r"\hat\beta_0", r"\sum d_i y_i", ("d_i", r"\frac{1}{n} - k_i x_i"))
    assert (found.source, found.message) == (2, r"with \bar{x} for x_i")


def test_the_caller_can_limit_the_size_of_the_edit():
    assert repaired("S_{xx}", r"\sum x_i^2 + n\bar{x}^2", largest=Size.NUMBER)
    assert not repaired("S_{xx}", r"\sum x_i^2 - \bar{x}^2", largest=Size.NUMBER)
    assert repaired("S_{xx}", r"\sum x_i^2 - \bar{x}^2", largest=Size.FACTOR)
    assert not repaired(r"\hat\beta_1", r"\frac{S_{xx}}{S_{xy}}", largest=Size.FACTOR)


def test_copying_the_other_side_is_no_repair():
    assert repaired(r"\hat\beta_1", r"\beta_1") is None


def test_the_search_is_bounded():
    calls = []
    text = " + ".join(rf"a_{k} \bar{{x}}^2 (y_i - b_{k})" for k in range(10))
    assert repair([Source(text, 0, len(text))] * 2, lambda k, tree: calls.append(k)) is None
    assert 0 < len(calls) <= MAX_TRIES


@pytest.mark.parametrize(
    ("claim", "given", "rejected"),
    [
        (r"S_{xx} = \sum x_i^2 - n \bar x", [], True),
        (r"S_{xx} = \sum x_i^2 - n \bar x^2", [], False),
        (r"S_{xx} = \sum x_i^2", [r"\bar x = 0"], False),
        (r"S_{xx} \le \sum x_i^2", [], False),
    ],
)
def test_the_screen_rejects_only_what_the_prover_would(claim, given, rejected):
    claim, *given = read([claim, *given], MODELS["simple"])
    setting, screen = reduce(assume, given, MODELS["simple"]), Screen()
    screen.learn(claim, setting)
    assert screen.rejects(claim) == rejected != holds(claim, setting)


def test_a_dropped_factor_is_put_back_in_a_document():
    text = r"We have $$\sum (x_i - \bar x)(z_i - \bar z) = \sum x_i z_i - n \bar x = \sum (x_i - \bar x) z_i$$"
    step = check_document(from_text(text)).steps[0]
    [edit] = step.fix.edits
    mended = text[: edit.place.start] + edit.new + text[edit.place.end :]
    assert step.verdict == "refuted"
    assert [each.verdict for each in check_document(from_text(mended)).steps] == ["proved", "proved"]


def test_a_repair_touches_only_what_it_changes_and_says_where():
    found = repaired(r"\hat\beta", "(X'X) X'y", model="matrix")
    assert (found.new, found.end - found.start) == ("^{-1}", 0)
    found = repaired(r"(a + b)^2", r"a^2 + 2 a b + b^2 + b^2 - b")
    assert found.message == "with b for the first b^2"


def test_the_other_side_transposed_is_no_repair():
    text = r"The model is $y = X\beta + u$. Put $e = y - X(X^\top X)^{-1}X^\top y$."
    text += r" So $$\operatorname{Var}(e) = \sigma^2 I$$"
    step = check_document(from_text(text, "notes.md")).steps[-1]
    assert "(I - H)" in step.fix.message
