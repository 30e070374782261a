"""Named results that need normal errors."""

from derivations.steps.chapters.entry import Chapter, equalities
from derivations.steps.chapters.shorthand import m, s2, sum_i, var
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.terms.models import (
    SSE,
    beta_0,
    beta_1,
    i,
    j,
    sigma,
    x,
    y,
)
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, node, sym, total

_CONSTANT = -(N / 2 * node(Op.LOG, 2 * node(Op.PI) * s2))


def _maker(row: Term, column: Term) -> Term:
    """An entry of the matrix that makes the residuals."""
    return node(Op.DELTA, row, column) - sym("h_{##}", row, column)


NORMAL_ERRORS = Chapter(
    "Normal errors",
    "normal",
    (
        equalities(
            "maximum-likelihood",
            "The maximum-likelihood estimates",
            *(sym(r"\tilde{\sigma}") ** 2, SSE / N),
            about=(
                "Uncorrelated normal errors are independent, so the likelihood is a product of normal "
                "densities. Its logarithm is ",
                _CONSTANT - sum_i((y - beta_0 - beta_1 * x) ** 2) / (2 * s2),
                ". Whatever the variance, it is largest where the sum of squares is smallest, so the estimates of the "
                "coefficients are those of least squares. With them put in, only the variance is left.",
            ),
            objective=OptimisationProblem(
                _CONSTANT - SSE / (2 * s2),
                (s2,),
                (sym(r"\tilde{\sigma}") ** 2,),
                maximise=True,
            ),
            closing=("It is the only stationary point, so it is the maximum over all variances.",),
        ),
        equalities(
            "sse-variance",
            "The variance of the residual sum of squares",
            *(total(_maker(i, m) * _maker(j, m), m), _maker(i, j), var(SSE), 2 * (N - 2) * sigma**4),
        ),
    ),
)
