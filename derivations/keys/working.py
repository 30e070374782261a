"""Putting numbers into the formulas: exact values, lines that add up as shown, tolerances and mistaken answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count, product
from typing import TypeAlias

from derivations.document import Line, numeral
from derivations.keys import rounding
from derivations.keys.exercise import Exercise
from derivations.keys.formulas import QUANTITIES, ROUTES
from derivations.terms import models
from derivations.terms.operators import operator_named
from derivations.terms.printing import to_text
from derivations.terms.setting import Setting
from derivations.terms.term import N, Term, node, num, substitute
from numeric.fitting.result import critical_t
from numeric.judge import CannotEvaluateError, UndefinedValueError, evaluate

_EMPTY = Setting()
_MOST_DECIMALS = 40
# The share by which rounding may move each of these.
_LOOSEST = {"sxx": Fraction(1, 50), "syy": Fraction(1, 50), "slope": Fraction(1, 50), "mse": Fraction(1, 20)}
# Students often find F as t², and R² as r².
_SQUARE_OF = {"f": "t", "r2": "r"}
# Past this many characters, the numbers go on a row below the formula.
_ROW = 76

# A sign, = or ≈, and what follows it.
Link: TypeAlias = tuple[str, Term]


@lru_cache(maxsize=4096)
def arithmetic(term: Term) -> Fraction:
    """The value of a term that holds only numbers; of a root, to far more digits than are ever shown."""
    value = evaluate(term, _EMPTY, {})
    return Fraction(getattr(value, "near", value))  # type: ignore[arg-type]


def _with_numbers(formula: Term, texts: Mapping[Term, str]) -> Term:
    return substitute(formula, {symbol: numeral(text) for symbol, text in texts.items()})


def _adds_up(numbers: Term, value: Fraction, decimals: int) -> bool:
    result = Fraction(rounding.written(value, decimals))
    places = max(rounding.places_for(value, decimals), rounding.exact_places(result, 400) or 0)
    try:
        return rounding.rounded(arithmetic(numbers), places) == result
    except (UndefinedValueError, CannotEvaluateError):
        return False


def worked(
    formula: Term, inputs: Mapping[Term, Fraction], typed: set[Term], decimals: int, twins: Sequence[Term] = ()
) -> list[Link]:
    """The formula with numbers put in, then its result.

    The inputs get as many digits as it takes for the line, worked as it is shown, to round to the result. The same
    digits must serve its `twins`, such as the other end of an interval.
    """
    exact = {symbol: num(number) for symbol, number in inputs.items()}
    values = {each: arithmetic(substitute(each, exact)) for each in (formula, *twins)}
    for more in count(decimals):
        texts = {
            s: rounding.as_typed(v) if s in typed and more == decimals else rounding.written(v, more)
            for s, v in inputs.items()
        }
        if all(_adds_up(_with_numbers(each, texts), value, decimals) for each, value in values.items()):
            break
    numbers, value = _with_numbers(formula, texts), values[formula]
    result = rounding.written(value, decimals)
    last = ("=" if arithmetic(numbers) == Fraction(result) == value else "~=", numeral(result))
    first = ("=" if all(Fraction(texts[s]) == inputs[s] for s in inputs) else "~=", numbers)
    return [last] if formula in inputs else [first, last]


def joined(first: Term, links: Sequence[Link]) -> Term:
    """a = b ≈ c, as one term to print."""
    return reduce(lambda left, link: node(operator_named(link[0]), left, link[1]), links, first)


@dataclass(frozen=True)
class Mistake:
    """A wrong way to work: other values or formulas for some quantities. It shows first in those that it `spoils`."""

    name: str
    spoils: tuple[str, ...]
    changes: Mapping[str, Term | Fraction]


class Working:
    """Every quantity of one exercise. `at` is the point of a prediction."""

    def __init__(
        self, exercise: Exercise, at: Fraction | None = None, changes: Mapping[str, Term | Fraction] = {}
    ) -> None:
        self.exercise, self.at = exercise, at
        fit = exercise.fit
        self.given = {
            **exercise.groups,
            **exercise.statistics,
            "critical": Fraction(critical_t(fit.df_residual, fit.level)),
        }
        self.given |= {} if at is None else {"at": at}
        self._formulas = {name: quantity.formula for name, quantity in QUANTITIES.items() if quantity.formula}
        for statistic in exercise.statistics:
            self._formulas |= ROUTES.get(statistic, {})
        self._values = dict(self.given)
        if exercise.has_rows:
            self._values |= {
                "n": Fraction(fit.n),
                "sum_x": fit.n * fit.solution.centres[0],
                "sum_y": fit.n * fit.solution.centres[1],
            }
            self._values |= {
                name: fit.solution.scatter(j, k) for name, j, k in [("sxx", 0, 0), ("sxy", 0, 1), ("syy", 1, 1)]
            }
        for name, change in changes.items():
            if isinstance(change, Term):
                self._formulas[name] = change
            else:
                self._values[name] = change
        self._supplied = frozenset(self._values)
        self._symbols = {
            q.symbol: name for name, q in QUANTITIES.items() if name in self._values or name in self._formulas
        }
        del self._symbols[QUANTITIES["difference"].symbol]
        self._bounds: dict[tuple[str, int], tuple[Fraction, Fraction]] = {}
        self._mistaken: dict[str, Working] = {}
        self._decimals = 0

    def inputs(self, name: str) -> list[str]:
        return [] if name in self._supplied else self.named_in(self._formulas[name])

    def depends_on(self, name: str) -> set[str]:
        return {name}.union(*map(self.depends_on, self.inputs(name)))

    def named_in(self, term: Term) -> list[str]:
        if term in self._symbols:
            return [self._symbols[term]]
        return list(dict.fromkeys(name for part in term.args for name in self.named_in(part)))

    def _result(self, name: str, inputs: Mapping[str, Fraction]) -> Fraction:
        numbers = {QUANTITIES[each].symbol: num(value) for each, value in inputs.items()}
        return arithmetic(substitute(self._formulas[name], numbers))

    def value(self, name: str) -> Fraction:
        if name not in self._values:
            self._values[name] = self._result(name, {each: self.value(each) for each in self.inputs(name)})
        return self._values[name]

    def symbol(self, name: str) -> Term:
        return self.exercise.written(QUANTITIES[name].symbol)

    def text(self, name: str, places: int = 0) -> str:
        if self._is_typed(name):
            return rounding.as_typed(self.value(name))
        return rounding.written(self.value(name), places or self.places)

    def number(self, name: str) -> Term:
        return numeral(self.text(name))

    def sign(self, name: str) -> str:
        return "=" if Fraction(self.text(name)) == self.value(name) else "~="

    def _is_typed(self, name: str) -> bool:
        return name in self.exercise.statistics or name in ("n", "at", "sum_x", "sum_y")

    def needed(self, name: str) -> Iterator[str]:
        """The quantities that must be worked out to reach this one, in order and with it last."""
        if name in self._formulas and name not in self.given:
            for each in sorted(self.inputs(name), key=list(QUANTITIES).index):
                yield from self.needed(each)
            yield name

    def lines(self, name: str) -> list[Line]:
        """Formula, numbers, result."""
        symbol, formula = self.symbol(name), self._formulas[name]
        if name in self._supplied:
            links = [(self.sign(name), self.number(name))]
        else:
            inputs = {QUANTITIES[each].symbol: self.value(each) for each in self.inputs(name)}
            typed = {QUANTITIES[each].symbol for each in self.inputs(name) if self._is_typed(each)}
            stem, _, end = name.rpartition("_")
            ends = [self._formulas[f"{stem}_{each}"] for each in ("low", "high") if end in ("low", "high")]
            links = worked(formula, inputs, typed, self.places, ends)
        written = self.exercise.written(formula)
        if written is symbol or symbol.data in ("lower", "upper"):
            symbol = written
        else:
            links.insert(0, ("=", written))
        (sign, first), *rest = links
        if len(rest) < 2 or len(to_text(joined(symbol, links))) <= _ROW:
            return [Line(symbol, joined(first, rest), "from the working table" * (name in self._supplied), sign)]
        return [Line(symbol, first, sign=sign), Line(None, joined(rest[0][1], rest[1:]), sign=rest[0][0])]

    @property
    def decimals(self) -> int:
        """The fewest decimals with which a student's sums, slope and error variance come near the truth."""
        if not self._decimals:
            self._decimals = next(filter(self._enough, range(self.exercise.decimals, _MOST_DECIMALS)), _MOST_DECIMALS)
        return self._decimals

    @property
    def places(self) -> int:
        """The key shows more decimals than a student must keep."""
        return max(4, self.decimals + 1)

    def _enough(self, decimals: int) -> bool:
        for name, share in _LOOSEST.items():
            try:
                low, high = self._range(name, decimals)
            except (UndefinedValueError, CannotEvaluateError):
                return False
            if self.value(name) and high - low > 2 * share * abs(self.value(name)):
                return False
        return True

    def _range(self, name: str, decimals: int) -> tuple[Fraction, Fraction]:
        """Where the result can lie if every step is rounded or cut. Its extremes are at those of the inputs."""
        if (name, decimals) not in self._bounds:
            inputs, slack = self.inputs(name), self._table_slack(name, decimals)
            corners = product(*[dict.fromkeys(self._range(each, decimals)) for each in inputs])
            results = [self.value(name), *[self._result(name, dict(zip(inputs, c, strict=True))) for c in corners if c]]
            if name in _SQUARE_OF:
                results += [end**2 for end in self._range(_SQUARE_OF[name], decimals)]
            low, high = min(*results, self.value(name) - slack), max(*results, self.value(name) + slack)
            if name in ("sse", "mse"):
                low = max(low, Fraction(0))
            self._bounds[name, decimals] = (
                (low, high) if self._is_typed(name) else rounding.outward(low, high, decimals)
            )
        return self._bounds[name, decimals]

    def _table_slack(self, name: str, decimals: int) -> Fraction:
        """How far a column's sum of products can be off when each factor and product in it is rounded."""
        exercise = self.exercise
        dx, dy, e = models.x - models.x_bar, models.y - models.y_bar, models.residual
        factors = {"sxx": (dx, dx), "sxy": (dx, dy), "syy": (dy, dy), "sse": (e, e)}
        if name not in factors or not exercise.has_rows or exercise.is_long:
            return Fraction(0)
        # Each factor is a difference, and what is subtracted has been rounded too.
        subtracted = {dx: [self.value("mean_x")], dy: [self.value("mean_y")], e: exercise.column(models.fitted)}

        def errors(factor: Term) -> list[Fraction]:
            shift = max(rounding.slip(each, decimals) for each in subtracted[factor])
            return [shift + rounding.slip(each, decimals, shift) for each in exercise.column(factor)]

        slack = Fraction(0)
        for a, b, da, db in zip(*map(exercise.column, factors[name]), *map(errors, factors[name]), strict=True):
            spread = abs(a) * db + abs(b) * da + da * db
            slack += spread + rounding.slip(a * b, decimals, spread)
        return slack

    def tolerance(self, name: str) -> Fraction:
        """It is measured from the answer as shown, and lets the last rounding drop one more digit, down to two."""
        low, high = self._range(name, self.decimals)
        answer = Fraction(self.text(name))
        last = Fraction(1, 2 * 10 ** rounding.places_for(answer, max(2, self.decimals - 1)))
        return rounding.rounded_up(
            max(high - answer, answer - low, last) if low == high else max(high - answer, answer - low) + last
        )

    def mistakes(self) -> list[Mistake]:
        n, mean_x, mean_y = (self.value(name) for name in ("n", "mean_x", "mean_y"))
        sxx, sxy, syy = (self.value(name) for name in ("sxx", "sxy", "syy"))
        line = {name: QUANTITIES[name].formula or self.value(name) for name in ("slope", "intercept")}
        swapped = {"mean_x": mean_y, "mean_y": mean_x, "sxx": syy, "sxy": sxy, "syy": sxx}
        raw = {"sxx": sxx + n * mean_x**2, "sxy": sxy + n * mean_x * mean_y, "syy": syy + n * mean_y**2}
        spread = ("mse", "rmse", "slope_se", "intercept_se", "t", "f")
        names, size = (self.exercise.x_name, self.exercise.y_name), self.symbol("n").data
        size = size if size.isalpha() else "n"
        return [
            Mistake("Swapping {} and {}".format(*names), ("slope", "intercept"), line | swapped),
            Mistake("Not centring the sums on the means", (*raw, "slope", "intercept"), line | raw),
            Mistake(f"Dividing by {size} in place of {size} − 2", spread, {"mse": models.SSE / N}),
            Mistake(f"Dividing by {size} − 1 in place of {size} − 2", spread, {"mse": models.SSE / (N - 1)}),
            Mistake("Taking the unexplained share", ("r2",), {"r2": models.SSE / models.SST}),
            Mistake(
                "Using the normal critical value",
                ("slope_low", "slope_high"),
                {"critical": Fraction(critical_t(10**12, self.exercise.fit.level))},
            ),
        ]

    def mistaken(self, mistake: Mistake, name: str) -> Fraction | None:
        """The answer that a mistake gives, unless it cannot be told from the right one."""
        if name not in mistake.spoils:
            return None
        if mistake.name not in self._mistaken:
            self._mistaken[mistake.name] = Working(self.exercise, self.at, mistake.changes)
        value = self._mistaken[mistake.name].value(name)
        return value if abs(value - self.value(name)) > self.tolerance(name) else None
