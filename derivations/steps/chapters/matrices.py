"""Named results on least squares in matrix form."""

from derivations.steps.chapters.entry import CatalogueEntry, Chapter, equalities
from derivations.steps.chapters.shorthand import expectation, s2, transpose, var
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.terms.operators import Op
from derivations.terms.term import N, equal, node, sym

X, Y, H, M, D, b, p = map(sym, ["X", "y", "H", "M", "D", "b", "p"])
beta, estimate, errors, residuals = sym(r"\beta"), sym(r"\hat{\beta}"), sym(r"\varepsilon"), sym("e")
inverse = (transpose(X) * X) ** -1
Y_hat = sym(r"\hat{y}")
rival = sym(r"\tilde{\beta}")


MATRICES = Chapter(
    "Least squares in matrix form",
    "matrix",
    (
        equalities(
            "matrix-estimates",
            "The normal equations and the estimates in matrix form",
            *(estimate, inverse * transpose(X) * Y),
            objective=OptimisationProblem(transpose(Y - X * b) * (Y - X * b), (b,), (estimate,)),
        ),
        equalities(
            "matrix-error", "The estimates as the truth plus noise", estimate, beta + inverse * transpose(X) * errors
        ),
        equalities("matrix-unbiased", "The estimates are unbiased", expectation(estimate), beta),
        equalities("matrix-variance", "The variance of the estimates", var(estimate), s2 * inverse),
        equalities(
            "projections",
            "The hat matrix and the residual maker",
            *(
                transpose(H),
                H,
                H * H,
                H,
                node(Op.TRACE, H),
                p,
                transpose(M),
                M,
                M * M,
                M,
                M * X,
                0,
                transpose(X) * M,
                0,
                node(Op.TRACE, M),
                N - p,
            ),
        ),
        equalities(
            "matrix-expected-sse",
            "The mean of the residual sum of squares in matrix form",
            *(
                residuals,
                Y - X * estimate,
                residuals,
                M * errors,
                expectation(transpose(residuals) * residuals),
                (N - p) * s2,
            ),
        ),
        equalities(
            "matrix-orthogonality",
            "The residuals are orthogonal to the regressors and to the fitted values",
            *(transpose(X) * residuals, 0, transpose(Y_hat) * residuals, 0, Y, Y_hat + residuals),
            *(transpose(X) * X * estimate, transpose(X) * Y),
        ),
        CatalogueEntry(
            "matrix-gauss-markov",
            "Gauss–Markov in matrix form",
            (
                equal(expectation(rival), beta),
                equal(var(rival), s2 * inverse + s2 * D * transpose(D)),
                node(Op.GE, var(rival), var(estimate)),
            ),
            given=(equal(rival, (inverse * transpose(X) + D) * Y), equal(D * X, 0)),
            about=(
                "Any linear estimator has this form for some fixed ",
                D,
                ". Its mean is ",
                beta + D * X * beta,
                ", so the condition is what makes it unbiased. One variance matrix is at least another in the "
                "sense that their difference is positive semidefinite.",
            ),
            closing=("The variances are equal only where ", D, " is zero, that is, for least squares itself."),
            signed_form=s2 * D * transpose(D),
            hints=2,
        ),
    ),
)
