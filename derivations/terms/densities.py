"""The densities of the common laws, from which the likelihood of a sample is built."""

from collections.abc import Callable, Mapping

from derivations.terms.distributions import NORMAL
from derivations.terms.operators import MATRIX_OPS, Op
from derivations.terms.term import ONE, Term, add, node, rewrite

_TWO_PI = 2 * Term(Op.PI)


def _log(body: Term) -> Term:
    return node(Op.LOG, body)


def normal_log_likelihoods(sum_of_squares: Term, variance: Term, size: Term) -> list[Term]:
    """Return two terms for the log-likelihood of `size` independent N(0, variance) errors with this sum of squares.

    The first is in full, and the second leaves out the constant with 2π.
    """
    fit = sum_of_squares / (2 * variance)
    return [-(size / 2 * _log(_TWO_PI * variance)) - fit, -(size / 2 * _log(variance)) - fit]


def binary_log_likelihood(response: Term, chance: Term, size: Term) -> Term:
    """Return log ∏ pᵢ^yᵢ (1 − pᵢ)^(1 − yᵢ), for independent responses yᵢ that are 1 with the chances pᵢ, and else 0.

    `response` must have exactly one free index, over which the product runs from 1 to `size`.
    """
    [over] = response.free
    return _log(node(Op.PROD, chance**response * (1 - chance) ** (1 - response), over, ONE, size))


def _normal(x: Term, mean: Term, variance: Term) -> list[Term]:
    fit = (x - mean) ** 2 / (2 * variance)
    return [-(_log(_TWO_PI * variance) / 2) - fit, -(_log(variance) / 2) - fit]


def _poisson(x: Term, rate: Term) -> list[Term]:
    kernel = x * _log(rate) - rate
    return [kernel - _log(Term(Op.CALL, (x,), "factorial")), kernel]


def _exponential(x: Term, rate: Term) -> list[Term]:
    return [_log(rate) - rate * x, -_log(rate) - x / rate]


# By the keys of `distributions.NAMED_LAWS`. Each takes a point, and then the parameters.
_LOG_DENSITIES: Mapping[str, Callable[..., list[Term]]] = {
    NORMAL: _normal,
    "Poisson": _poisson,
    "Bernoulli": lambda x, p: [x * _log(p) + (1 - x) * _log(1 - p)],
    "exponential": _exponential,
    "exponential by mean": lambda x, mean: _exponential(x, mean)[1:],
    # It counts the trials, or only the failures.
    "geometric": lambda x, p: [_log(p) + (x - 1) * _log(1 - p), _log(p) + x * _log(1 - p)],
}


def log_densities(distribution: Term, point: Term) -> list[Term]:
    """Return the formulas that an author may mean by a named distribution's log-density at `point`, likeliest first.

    They differ in a constant that is often dropped, or in what the parameter stands for. Only the normal, Poisson,
    Bernoulli, exponential and geometric laws are covered; any other gives [].
    """
    density = _LOG_DENSITIES.get(distribution.data)
    return density(point, *distribution.args) if density and distribution.args else []


def has_one_parametrisation(distribution: Term) -> bool:
    """False for the exponential and the geometric distribution, which texts parametrise in two ways; else True.

    For those two, `log_densities` gives really different densities: by rate or mean, and by trials or failures. Only
    the keys "exponential" and "geometric" give False.
    """
    return distribution.data not in ("exponential", "geometric")


def with_logarithms_expanded(term: Term) -> Term:
    """Return the term with each log of a product, quotient, power or exponential expanded: log ab is log a + log b.

    The two are equal wherever every factor is positive, as those of a likelihood are. The logarithm of a plain number
    such as 2π, or of a product with a matrix operator in it, is left whole.
    """
    return rewrite(term, lambda part: _expanded_log(part.args[0]) if part.op == Op.LOG else part)


def _expanded_log(body: Term) -> Term:
    if not body.names:
        return _log(body)
    match body:
        case Term(Op.EXP, (exponent,)):
            return exponent
        case Term(Op.MUL, factors) if body.ops.isdisjoint(MATRIX_OPS):
            return add(*map(_expanded_log, factors))
        case Term(Op.DIV, (above, below)):
            return _expanded_log(above) - _expanded_log(below)
        case Term(Op.POW, (base, exponent)):
            return exponent * _expanded_log(base)
        case Term(Op.PROD, (factor, *limits)):
            return Term(Op.SUM, (_expanded_log(factor), *limits))
    return _log(body)
