"""The kernel does not rely on the reader, or on shape inference: it refuses a term that has no meaning to it."""

from dataclasses import replace
from fractions import Fraction

import pytest

from derivations.kernel.theorem import Identity, certify
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.terms import models
from derivations.terms.models import i, j, x
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Definition
from derivations.terms.term import ONE, N, Term, equal, node, sym, total

X, y, b, c = sym("X"), sym("y"), sym(r"\beta"), sym("c")
errors, error = sym(r"\varepsilon"), models.error
MATRIX, SIMPLE = models.model("matrix"), models.model("simple")
RANDOM_MEAN = Assumption("mean", (sym("u"),), errors)

OUT_OF_REACH = {
    "a sum of unlike shapes": (X + y, MATRIX),
    "a number added to a matrix": (c + X, MATRIX),
    "a product that does not fit": (X * y, MATRIX),
    "the trace of an oblong": (node(Op.TRACE, X), MATRIX),
    "the determinant of an oblong": (node(Op.DET, X), MATRIX),
    "the inverse of an oblong": (X**-1, MATRIX),
    "an identity of no size": (node(Op.IDENTITY), MATRIX),
    "the logarithm of a matrix": (node(Op.LOG, X), MATRIX),
    "the variance of a matrix": (node(Op.VAR, X), MATRIX),
    "blocks that do not fit": (node(Op.MATRIX, X, b, data=2), MATRIX),
    "an entry outside its side": (node(Op.ENTRY, b, i, 1), MATRIX),
    "a derivative by a matrix": (node(Op.DIFF, node(Op.TRACE, sym("H")), X), MATRIX),
    "a derivative by a sum": (node(Op.DIFF, c, c + 1), SIMPLE),
    "a derivative of an unknown operation": (node(Op.DIFF, node(Op.DELTA, c, 1), c), SIMPLE),
    "a matrix moment at an event": (node(Op.E, errors, equal(sym("u"), 1)), replace(MATRIX, random=frozenset("u"))),
    "a random mean of a vector": (
        node(Op.E, sym("u")),
        replace(MATRIX.assuming(RANDOM_MEAN), random=MATRIX.random | {"u"}, shapes={**MATRIX.shapes, "u": (N, ONE)}),
    ),
    "a random mean": (
        node(Op.E, sym("u")),
        replace(SIMPLE.assuming(Assumption("mean", (sym("u"),), error.with_args([ONE]))), random=SIMPLE.random | {"u"}),
    ),
    "a sum over part of the data": (node(Op.SUM, x, i, 1, N, node(Op.GT, x, 0)), SIMPLE),
    "a sum whose index is in its limit": (node(Op.SUM, x, i, 1, i), SIMPLE),
    "a sum to half a size": (node(Op.SUM, x, i, 1, N + Fraction(1, 2)), SIMPLE),
    "an index that is a fraction": (total(node(Op.DELTA, j, Fraction(3, 2)), j), SIMPLE),
    "a random index": (node(Op.E, sym("x_{#}", c)), replace(SIMPLE, random=frozenset("c"))),
    "a sum of random length": (node(Op.E, total(x, i, c)), replace(SIMPLE, random=frozenset("c"))),
    "a definition with a stray index": (c, SIMPLE.defining(Definition(c, x))),
    "an index that depends on a matrix": (sym("z_{#}", node(Op.TRACE, sym("H"))) * y, MATRIX),
    "an unknown operation": (Term(Op.CALL, (c,), "f"), SIMPLE),
}


@pytest.mark.parametrize("name", OUT_OF_REACH)
def test_a_term_without_a_normal_form_does_not_even_equal_itself(name):
    term, setting = OUT_OF_REACH[name]
    with pytest.raises(OutOfReachError):
        certify(equal(term, term), setting, Identity())


@pytest.mark.parametrize(
    ("term", "setting"),
    [
        (1 / total(x - models.x_bar, i), SIMPLE),
        (node(Op.LOG, -(c**2)), SIMPLE),
        (node(Op.SQRT, -N), SIMPLE),
        ((sym("H") - sym("H")) ** -1, MATRIX),
    ],
)
def test_a_term_that_has_no_value_does_not_even_equal_itself(term, setting):
    with pytest.raises(UndefinedError):
        certify(equal(term, term), setting, Identity())


def test_only_a_relation_is_a_claim():
    with pytest.raises(OutOfReachError):
        certify(c - c, SIMPLE, Identity())
