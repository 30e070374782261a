"""Short ways to write the terms of the named results."""

from derivations.terms.models import (
    i,
    j,
    k,
    sigma,
    x,
    x_bar,
    y,
    y_bar,
)
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, as_term, equal, index, node, sym, total


def sum_i(body: Term) -> Term:
    """Return the sum of the body over i from 1 to n."""
    return total(body, i)


def at(term: Term, place: Term | int) -> Term:
    """Return the one-index symbol `term` with `place` as its index: `at(x, 0)` is x₀, where x is xᵢ."""
    return term.with_args([as_term(place)])


def expectation(body: Term) -> Term:
    """Return E[body]."""
    return node(Op.E, body)


def var(body: Term) -> Term:
    """Return Var(body)."""
    return node(Op.VAR, body)


def cov(a: Term, b: Term) -> Term:
    """Return Cov(a, b)."""
    return node(Op.COV, a, b)


def has_law(statistic: Term, name: str, *parameters: Term | int) -> Term:
    """Return the statement "statistic ~ name(parameters)". The distribution is "normal", "chi-squared", "t" or "F"."""
    return node(Op.HAS_LAW, statistic, node(Op.LAW, *parameters, data=name))


def plim(body: Term) -> Term:
    """Return the limit in probability of the body."""
    return node(Op.PLIM, body)


def transpose(matrix: Term) -> Term:
    """Return the transpose of a matrix."""
    return node(Op.TRANSPOSE, matrix)


a, d = sym("a_{#}", i), sym("d_{#}", i)
h, h_ij = sym("h_{##}", i, i), sym("h_{##}", i, j)
# A third index, after i and j.
m = index("l")
dx, dy, s2 = x - x_bar, y - y_bar, sigma**2
INTERCEPT_WEIGHTS = (equal(d, 1 / N - k * x_bar),)
