"""A fitted line with the names of its variables, and the columns of its working table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, cast

from derivations.document import Text
from derivations.errors import InputError
from derivations.keys.calculation.quantities import standard_error_symbol
from derivations.terms import models
from derivations.terms.notation import Notation
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, node, rewrite, substitute
from numeric.fitting.result import Fit
from numeric.judge import evaluate

# A sheet lists at most this many rows. With more, it gives the means and sums, and shows the first rows only.
LISTED_ROWS = 25
MOST_ROWS = 20_000


@dataclass(frozen=True)
class LineExercise:
    """The input to a by-hand exercise on simple regression: the exact fit, its variables' names and the notation.

    The fit is to rows of data, or to the summary `statistics` that the sheet gives.
    """

    fit: Fit
    notation: Notation
    x_name: str
    y_name: str
    # A student must keep this many decimals, or more if the data needs them.
    decimals: int = 3
    statistics: Mapping[str, Fraction] = field(default_factory=dict)
    # A sentence on what the slope means, in place of the usual one.
    slope_meaning: str = ""
    _columns: dict[Term, Sequence[Fraction]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if self.has_rows and self.fit.n + self.fit.dropped > MOST_ROWS:
            raise InputError(f"a key takes at most {MOST_ROWS:,} rows; for more, give its statistics with --summary")
        if not self.fit.ss_total:
            raise InputError(f"column {self.y_name!r} is constant, so there is nothing to explain")

    @property
    def has_rows(self) -> bool:
        """True if the exercise has the observations themselves, and False if it has only summary statistics."""
        return bool(self.fit.columns)

    @property
    def is_long(self) -> bool:
        """True if the data has more than `LISTED_ROWS` rows, which are too many to list or to add up by hand."""
        return self.has_rows and self.fit.n > LISTED_ROWS

    @cached_property
    def groups(self) -> Mapping[str, Fraction]:
        """The size and the mean response of each group if the regressor is a 0/1 dummy; otherwise an empty mapping.

        The keys are "n0" and "mean0" for x = 0, and "n1" and "mean1" for x = 1.
        """
        if not self.has_rows:
            return {name: value for name, value in self.statistics.items() if name[-1] in "01"}
        if set(self.fit.columns[0]) != {0, 1}:
            return {}
        members = [[y for x, y in zip(*self.fit.columns, strict=True) if x == group] for group in (0, 1)]
        sizes = {f"n{group}": Fraction(len(ys)) for group, ys in enumerate(members)}
        return sizes | {f"mean{group}": Fraction(sum(ys), len(ys)) for group, ys in enumerate(members)}

    def column(self, body: Term) -> Sequence[Fraction]:
        """Return the exact value of a term such as xᵢ − x̄ or eᵢ at each observation, in order.

        `body` is written in the default notation, but its symbols have the course's definitions, such as its sign for a
        residual. The exercise must have rows of data.
        """
        if body not in self._columns:
            term = node(Op.COLUMN, self.notation.term(substitute(body, self._means)), models.i, self.fit.n)
            rows = evaluate(term, self.notation.setting(), self._values)
            self._columns[body] = [entry for (entry,) in cast(Sequence[Sequence[Fraction]], rows)]
        return self._columns[body]

    def total(self, body: Term) -> Fraction:
        """Return the exact sum over all the rows of a term such as (xᵢ − x̄)²."""
        values = self.column(body)
        denominator = lcm(*{value.denominator for value in values})
        return Fraction(sum(value.numerator * (denominator // value.denominator) for value in values), denominator)

    @cached_property
    def _means(self) -> dict[Term, Term]:
        centres = self.fit.solution.centres
        return {
            mean: node(Op.NAMED, value, data="")
            for mean, value in zip((models.x_bar, models.y_bar), centres, strict=True)
        }

    @cached_property
    def _values(self) -> dict[str, Any]:
        solution = self.fit.solution
        known = {
            N: self.fit.n,
            models.x: list(self.fit.columns[0]),
            models.y: list(self.fit.columns[1]),
            models.Sxx: solution.scatter(0, 0),
            models.slope: solution.slope,
            models.intercept: solution.intercept,
        }
        return {self.notation.term(symbol).data: value for symbol, value in known.items()}

    def name_and_symbol(self, variable: Term) -> Text:
        """Return the text "hours (xᵢ)" for the regressor `models.x`, or the like for the response `models.y`.

        It is the symbol alone if the variable's name is that letter.
        """
        name, symbol = self.x_name if variable is models.x else self.y_name, self.written(variable)
        return symbol if name.lower() == symbol.data.lower().removesuffix("_{#}") else [name, " (", symbol, ")"]

    def written(self, term: Term) -> Term:
        """Return the term, given in betahat's default symbols, rewritten in the symbols of the course's notation.

        A standard error in it is also given its printed name, such as se(β̂₁).
        """
        return rewrite(self.notation.written(self.notation.term(term)), _with_named_standard_error)


def _with_named_standard_error(term: Term) -> Term:
    """Name a standard error se(β̂₁). The estimate's symbol is known only once the notation has been applied."""
    if term.op == Op.NAMED and term.data == "se":
        (variance,) = term.args[0].args
        return standard_error_symbol(variance.args[0])
    return term
