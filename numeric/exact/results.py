"""The values and counterexamples that the judge returns, in Python's own numbers."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from flint import fmpq

from numeric.exact.numbers.matrices import ExactMatrix
from numeric.exact.numbers.scalars import Surd, Value, ball, midpoint
from numeric.exact.terms import member_name


@dataclass(frozen=True)
class Real:
    """A number that is not known to be rational, with its `text`, such as "√2/2", and a rational `near` it."""

    text: str
    near: Fraction

    def __str__(self) -> str:
        return self.text

    def __float__(self) -> float:
        return float(self.near)


Number: TypeAlias = Fraction | Real
ExportedValue: TypeAlias = Number | tuple[tuple[Number, ...], ...]


@dataclass(frozen=True, repr=False)
class Counterexample:
    """A sample on which a claim is false, with the values of the claim's `left` and `right` sides.

    `values` is keyed by a symbol's name and indices. `sizes` has n and any other sizes, and `indices` the claim's free
    indices. `law` describes the law of the random symbols, and is empty if the law does not matter.
    """

    values: dict[tuple[str, tuple[int, ...]], ExportedValue]
    sizes: dict[str, int]
    indices: dict[str, int]
    left: ExportedValue
    right: ExportedValue
    law: str = ""

    def __repr__(self) -> str:
        named = {member_name(name, at): value for (name, at), value in self.values.items()}
        parts = [f"{name} = {value}" for name, value in {**self.sizes, **self.indices, **named}.items()]
        return f"Counterexample({', '.join(filter(None, [*parts, self.law]))}: left {self.left}, right {self.right})"


def export(value: Value) -> ExportedValue:
    """Return an exact number as a Fraction or a Real, and a matrix as a tuple of rows of these."""
    return (
        tuple(tuple(map(export_number, row)) for row in value.rows)
        if isinstance(value, ExactMatrix)
        else export_number(value)
    )


def export_number(value: Value) -> Number:
    """Return a rational as a Fraction, and any other number as a Real."""
    if type(value) is fmpq:
        return Fraction(int(value.p), int(value.q))
    near = Fraction(*map(int, (midpoint(value).p, midpoint(value).q)))
    if isinstance(value, Surd) and len(value.terms) <= 2:
        text = " + ".join(_root_text(*term) for term in sorted(value.terms, key=lambda term: term[1]))
        return Real(text.replace("+ -", "- "), near)
    return Real("≈" + ball(value).mid().str(8, radius=False), near)


def _root_text(factor: fmpq, radicand: object) -> str:
    """Return factor·√radicand as text, such as "-3√2/4"."""
    if radicand == 1:
        return str(factor)
    top = {1: "", -1: "-"}.get(int(factor.p), str(factor.p))
    return f"{top}√{radicand}" + (f"/{factor.q}" if factor.q != 1 else "")
