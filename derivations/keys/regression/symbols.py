"""The symbols of a regression with several regressors, in a course's notation."""

from derivations.terms import models
from derivations.terms.notation import Notation
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, node, sym


def in_words(text: str) -> Term:
    """Return a symbol that is a word of betahat's own, such as df, set upright."""
    return node(Op.NAMED, sym("w"), data=rf"\mathrm{{{text}}}")


def subscripted(symbol: Term, below: object) -> Term:
    """Return a symbol with this subscript in place of any that it has."""
    return sym(symbol.data.with_below(str(below)))


class RegressionSymbols:
    """Gives the course's symbols. A slope is given by its place among the slopes, from 0."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self.n, self.sse, self.ssr, self.sst = map(self.written, (N, models.SSE, models.SSR, models.SST))
        self.error_sd = self.written(sym(r"\hat{\sigma}"))
        below = notation.term(models.beta_1).data.below
        # Some courses call the intercept β₁, so that the first slope is β₂.
        self._first_slope = int(below) if below.isdigit() else 1

    def written(self, term: Term) -> Term:
        """Return a term of the default notation as the course prints it."""
        return self._notation.written(self._notation.term(term))

    def of_slope(self, symbol: Term, place: int) -> Term:
        """Return the default notation's symbol, such as β̂₁ or xᵢ, as the course writes it for one of the slopes."""
        return subscripted(self._notation.term(symbol), self._first_slope + place)

    def estimate(self, place: int | None) -> Term:
        """Return the symbol of a slope's estimate, or for None that of the intercept's."""
        return self.written(models.intercept) if place is None else self.of_slope(models.slope, place)

    def parameter(self, place: int | None) -> Term:
        """Return the symbol of a true slope, or for None that of the true intercept."""
        return self.written(models.beta_0) if place is None else self.of_slope(models.beta_1, place)

    def without_index(self, symbol: Term) -> Term:
        """Return the course's letter for a sequence such as ŷᵢ, with no index."""
        return subscripted(self._notation.term(symbol), "")
