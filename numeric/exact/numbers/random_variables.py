"""The standard random variables of a law, and the moments of polynomials in them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from math import prod
from typing import NoReturn

from flint import fmpq

from numeric.exact.budget import StepBudget
from numeric.exact.errors import CannotEvaluateError, OutcomeNeeded, UndefinedValueError
from numeric.exact.numbers.matrices import dot
from numeric.exact.numbers.polynomials import RandomPolynomial, exponents
from numeric.exact.numbers.scalars import NIL, UNIT, Value, invert, is_zero, sign
from numeric.exact.numbers.sources import RandomSource, joint_moment


class RandomVariables:
    """A registry of one distribution's basic random variables, which computes exact moments of polynomials in them.

    Each variable gets a number when it is first named, and has mean 0 and variance 1. It is either a function of a
    discrete random draw, or an independent standard normal.
    """

    def __init__(self, work: StepBudget) -> None:
        self.work = work
        self._places: list[tuple[RandomSource, int] | None] = []
        self._polynomials: dict[Hashable, RandomPolynomial] = {}
        self._moments: dict[int, fmpq] = {}

    def named(self, key: Hashable, place: tuple[RandomSource, int] | None = None) -> RandomPolynomial:
        """Return the standardised random variable with this key, as a polynomial. It is created at first use.

        `place` is the discrete draw that it is defined on, and its position there; None makes it standard normal.
        """
        if key not in self._polynomials:
            self._polynomials[key] = RandomPolynomial.variable(self, len(self._places))
            self._places.append(place)
        return self._polynomials[key]

    def raise_if_any_discrete(self, variables: list[int]) -> None:
        """Raise OutcomeNeeded if any of these numbered random variables is discrete; do nothing if all are normal.

        The error names the draws behind the discrete ones, so that the caller can evaluate again at each of their
        outcomes.
        """
        sources = [place[0] for variable in variables if (place := self._places[variable])]
        if sources:
            raise OutcomeNeeded(*dict.fromkeys(sources))

    def require_outcomes(self, variables: list[int]) -> NoReturn:
        """Always raise: OutcomeNeeded if some of these numbered variables are discrete, or else CannotEvaluateError.

        It is called when an operation needs their values at a definite outcome, which a normal variable cannot be
        given.
        """
        self.raise_if_any_discrete(variables)
        raise CannotEvaluateError("it takes a moment of a function of normal variables that is not a polynomial")

    def moment(self, monomial: int) -> fmpq:
        """Return the exact expectation of a product of powers of these random variables.

        `monomial` packs the exponents into one integer, a byte for each variable, as `RandomPolynomial` does.
        """
        if monomial not in self._moments:
            self.work.spend(4)
            value = UNIT
            powers: dict[RandomSource, list[tuple[int, int]]] = {}
            for variable, exponent in exponents(monomial):
                if place := self._places[variable]:
                    powers.setdefault(place[0], []).append((place[1], exponent))
                else:
                    value *= 0 if exponent % 2 else prod(range(1, exponent, 2))
            for source, columns in powers.items():
                value = value and value * joint_moment(source.distribution, tuple(sorted(columns)))
            self._moments[monomial] = value
        return self._moments[monomial]

    def covariance(self, left: RandomPolynomial, right: RandomPolynomial) -> Value:
        """Return the covariance of two polynomials.

        Monomials with no source in common are independent, so in a large sample most pairs are skipped.
        """
        sharing: dict[Hashable, list[int]] = {}
        for monomial in right.terms:
            for source in self._sources(monomial):
                sharing.setdefault(source, []).append(monomial)
        total: Value = NIL
        for ours, factor in left.terms.items():
            others = dict.fromkeys(each for source in self._sources(ours) for each in sharing.get(source, ()))
            self.work.spend(1 + len(others))
            for theirs in others:
                if joint := self.moment(ours + theirs) - self.moment(ours) * self.moment(theirs):
                    total = total + factor * right.terms[theirs] * joint
        return total

    def _sources(self, monomial: int) -> list[Hashable]:
        """Return the source of each variable in the monomial. A normal variable is its own source."""
        return [place[0] if (place := self._places[each]) else each for each, _ in exponents(monomial)]

    def integrator(self, known: list[tuple[RandomPolynomial, Value]]) -> Callable[[RandomPolynomial], Value]:
        """Return a function that gives a polynomial's expectation, conditional on what is `known`.

        `known` pairs linear forms in the normal variables with their observed values.
        """
        if not known:
            return lambda polynomial: polynomial.linear_map(self.moment)
        images = self._conditioned(known)
        # A mask of the bytes of a monomial that hold the independent copies' exponents.
        twins = sum(255 * next(iter(self.named(("twin", variable)).terms)) for variable in images)

        def over_twins(monomial: int) -> Value:
            kept = monomial & ~twins
            rest = RandomPolynomial(self, {kept: UNIT}, sum(power for _, power in exponents(kept))) if kept else UNIT
            return rest * self.moment(monomial & twins)

        def image(monomial: int) -> Value:
            moved: Value = UNIT
            for variable, exponent in exponents(monomial):
                if variable in images:
                    monomial -= exponent << 8 * variable
                    moved = prod([images[variable]] * exponent, start=moved)
            return (moved.linear_map(over_twins) if isinstance(moved, RandomPolynomial) else moved) * self.moment(
                monomial
            )

        return lambda polynomial: polynomial.linear_map(image)

    def _conditioned(self, known: list[tuple[RandomPolynomial, Value]]) -> dict[int, Value]:
        """Return each normal in `known` as its projection on the known forms, plus an independent copy's residual."""
        if any(sum(power for _, power in exponents(monomial)) > 1 for form, _ in known for monomial in form.terms):
            raise CannotEvaluateError("it conditions on a function of normal variables that is not linear")
        involved = sorted({variable for form, _ in known for variable in form.variables()})
        twins = [self.named(("twin", variable)) for variable in involved]
        images: list[Value] = list(twins)
        axes: list[tuple[list[Value], Value, Value]] = []
        for form, seen in known:
            axis = [form.terms.get(1 << 8 * variable, NIL) for variable in involved]
            seen = seen - form.terms.get(0, NIL)
            for earlier, scale, value in axes:
                share = dot(axis, earlier) * scale
                axis, seen = [a - share * b for a, b in zip(axis, earlier, strict=True)], seen - share * value
            if sign(length := dot(axis, axis)) == 0:
                if not is_zero(seen):
                    raise UndefinedValueError("a condition that never holds")
                continue
            axes.append((axis, invert(length), seen))
            shift = (seen - dot(axis, twins)) * invert(length)
            images = [image + shift * part for image, part in zip(images, axis, strict=True)]
        return dict(zip(involved, images, strict=True))
