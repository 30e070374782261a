"""The symbols of a regression with several regressors, in a course's notation."""

from derivations.terms import models
from derivations.terms.notation import Notation
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, node, sym


def upright_symbol(text: str) -> Term:
    """Return a term that prints as this word in upright letters, such as df or SSB.

    The text is put into LaTeX unescaped, so it must not come from a user.
    """
    return node(Op.NAMED, sym("w"), data=rf"\mathrm{{{text}}}")


def subscripted(symbol: Term, below: object) -> Term:
    """Return a symbol with this subscript in place of any that it has."""
    return sym(symbol.data.with_below(str(below)))


class RegressionSymbols:
    """Gives the symbols for a multiple regression's coefficients and sums of squares, in a course's notation.

    A `place` is a slope's position from 0, or None for the intercept.
    """

    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self.n, self.sse, self.ssr, self.sst = map(self.written, (N, models.SSE, models.SSR, models.SST))
        self.error_sd = self.written(sym(r"\hat{\sigma}"))
        below = notation.term(models.beta_1).data.below
        # Some courses call the intercept β₁, so that the first slope is β₂.
        self._first_slope = int(below) if below.isdigit() else 1

    def written(self, term: Term) -> Term:
        """Return the term, given in betahat's default symbols, rewritten in the symbols of the course's notation."""
        return self._notation.written(self._notation.term(term))

    def of_slope(self, symbol: Term, place: int) -> Term:
        """Return the course's version of `symbol`, with its subscript replaced by the number of one regressor.

        `place` is the regressor's position among the slopes, from 0. In the default notation the place 1 turns β̂₁ into
        β̂₂, and xᵢ into x₂. In a course whose intercept is β₁, the numbers are one higher.
        """
        return subscripted(self._notation.term(symbol), self._first_slope + place)

    def estimate(self, place: int | None) -> Term:
        """Return the symbol, such as β̂₂, for the estimated slope at this position from 0; None is the intercept."""
        return self.written(models.intercept) if place is None else self.of_slope(models.slope, place)

    def parameter(self, place: int | None) -> Term:
        """Return the symbol, such as β₂, for the true slope at this position from 0; for None, the intercept's."""
        return self.written(models.beta_0) if place is None else self.of_slope(models.beta_1, place)

    def without_index(self, symbol: Term) -> Term:
        """Return the course's letter for a sequence such as ŷᵢ, with no index."""
        return subscripted(self._notation.term(symbol), "")
