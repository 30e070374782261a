"""A sample's law in a few words: all its outcomes if they are few, and otherwise how it is built."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from itertools import islice

from flint import fmpq

from numeric.exact.errors import CannotEvaluateError, UndefinedValueError
from numeric.exact.evaluation.evaluator import Evaluator
from numeric.exact.evaluation.moments import outcomes
from numeric.exact.laws.layout import BELL, COINS, SKEWED, TIED
from numeric.exact.numbers.matrices import entries
from numeric.exact.problem.families import RandomFamily
from numeric.exact.results import export_number
from numeric.exact.sampling.sample import ExactSample

_MOST_READ, _MOST_SHOWN, _FINEST_CHANCE = 64, 9, 1000
_SUBSCRIPTS = str.maketrans("0123456789-", "₀₁₂₃₄₅₆₇₈₉₋")
_SHAPES = {
    BELL: "0, ±1 or ±2 standard deviations from its mean with chances 1/2, 1/3, 1/6",
    COINS: "one standard deviation above or below its mean with equal chances",
    SKEWED: "2 standard deviations above its mean with chance 1/5, or else 1/2 below",
}


def describe_law(sample: ExactSample) -> str:
    """Return the law of the sample's random symbols as text, such as "X = 0 or 1 with equal chances"."""
    families = list(sample.problem.families.values())
    if table := _table(sample, families):
        return table
    return "; ".join((not each.parents and _table(sample, [each])) or _in_words(sample, each) for each in families)


def _unicode_name(name: str, indices: tuple[int, ...] = ()) -> str:
    """Return a member's name with its Greek letters and subscripts in Unicode, such as "ε₁"."""

    def letter(command: re.Match[str]) -> str:
        case = "CAPITAL" if command[1][0].isupper() else "SMALL"
        with suppress(KeyError):
            return unicodedata.lookup(f"GREEK {case} LETTER {command[1].upper().replace('LAMBDA', 'LAMDA')}")
        return command[0]

    for index in indices:
        name = name.replace("#", str(index), 1)
    name = re.sub(r"\\(?:var)?([A-Za-z]+)", letter, name.replace("#", ""))
    return re.sub(r"_\{([-\d]*)\}", lambda script: script[1].translate(_SUBSCRIPTS), name)


def _tuple(parts: list[str]) -> str:
    """Return "(a, b)" for several parts, or the one part alone."""
    return f"({', '.join(parts)})" if len(parts) > 1 else parts[0]


def _table(sample: ExactSample, families: list[RandomFamily]) -> str:
    """Return a list of the families' outcomes and their chances, or "" if they are many or words would be shorter."""
    if sample.variant != TIED and not any(each.is_table or len(sample.law.layout.rows(each)) == 1 for each in families):
        return ""
    rows = [(family, row) for family in families for row in sample.law.layout.rows(family)]
    members = list(dict.fromkeys((family.name, row[: family.slots]) for family, row in rows))

    def read(evaluator: Evaluator) -> str:
        return _tuple(
            [_tuple([str(export_number(entry)) for entry in entries(evaluator.member(*each))]) for each in members]
        )

    try:
        found = list(islice(outcomes(sample.evaluator.before_draws(), read), _MOST_READ + 1))
    except (CannotEvaluateError, UndefinedValueError):
        return ""
    chances: dict[str, fmpq] = {}
    for weight, _, values in found:
        chances[values] = chances.get(values, 0) + weight
    if (
        len(found) > _MOST_READ
        or len(chances) > _MOST_SHOWN
        or any(each.q > _FINEST_CHANCE for each in chances.values())
    ):
        return ""
    listed = f"{_tuple([_unicode_name(*member) for member in members])} = {' or '.join(chances)}"
    if len(chances) == 1:
        return f"{listed} always"
    written = [str(weight) for weight in chances.values()]
    return f"{listed} with " + ("equal chances" if len(set(written)) == 1 else f"chances {', '.join(written)}")


def _in_words(sample: ExactSample, family: RandomFamily) -> str:
    """Return a description of one family's law: its shape, its parameters and how its members depend on each other."""
    name, layout = _unicode_name(family.name), sample.law.layout
    if family.is_table:
        return f"{name} taking a few values" + (
            ", independently in each row" if layout.has_source_per_row(family) else ""
        )
    means, drifts, scales, correlations = (
        [
            str(export_number(sample.cells[cell]))
            for cell in sorted(sample.read, key=repr)
            if (cell[0], *cell[2][:1]) == (family.name, tag)
        ]
        for tag in ("mean", "drift", "scale", "rho")
    )
    numbers = (("mean", means), ("its mean moved by", drifts), ("sd", scales))
    details = "".join(f", with {word} {_tuple(values)}" for word, values in numbers if values)
    if family.influences:
        details += f", given {', '.join(map(_unicode_name, family.influences))}, on which the rest of its law depends"
    shape = "normal" if family.has("normal") else _SHAPES.get(sample.variant, "skewed")
    is_correlated = any(value != "0" for value in correlations)
    if is_correlated and not family.has("normal") and set(correlations) - {"0", "1", "-1"}:
        shape = "taking a few values"
    if len(layout.rows(family)) == 1:
        return f"{name} {shape}{details}" + (", correlated with the rest" if is_correlated else "")
    is_independent = family.has("normal") or layout.has_source_per_row(family)
    relation = "independent" if is_independent else "uncorrelated but dependent"
    if is_correlated:
        relation = "correlated"
    return f"{relation} {name}, each {shape}{details}"
