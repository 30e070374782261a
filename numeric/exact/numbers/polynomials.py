"""Polynomials in a law's random variables, so that one evaluation serves for every outcome of independent sources."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NoReturn, Protocol

from numeric.exact.budget import StepBudget
from numeric.exact.errors import WorkLimitError
from numeric.exact.numbers.scalars import NIL, UNIT, RandomValue, Value, is_zero

# A monomial is one integer, with a byte for each variable's exponent: a product of monomials is their sum.
_MAX_DEGREE = 255


class VariableOwner(Protocol):
    """The interface of the registry in which the variables of a `RandomPolynomial` are numbered.

    It gives the polynomial a `work` budget to charge, and `require_outcomes` to raise when a definite value is needed.
    `RandomVariables` implements it.
    """

    work: StepBudget

    def require_outcomes(self, variables: list[int]) -> NoReturn:
        """Always raise, because an operation needs definite values of the random variables with these numbers.

        The error is OutcomeNeeded if some are discrete, so that their outcomes can be tried in turn. If all are normal,
        it is CannotEvaluateError.
        """


def exponents(monomial: int) -> Iterator[tuple[int, int]]:
    """Yield (variable number, exponent) for each variable of a monomial, which is packed one byte to an exponent."""
    while monomial:
        variable = (monomial.bit_length() - 1) >> 3
        exponent = monomial >> 8 * variable
        monomial -= exponent << 8 * variable
        yield variable, exponent


class RandomPolynomial(RandomValue):
    """A random quantity, held exactly as a polynomial in random variables that have mean 0 and variance 1.

    `terms` maps each monomial to its coefficient. A monomial is an integer, with one byte for each variable's exponent.
    `owner` numbers the variables, and `degree` is an upper bound on the degree. Arithmetic returns a plain number when
    no variable is left.
    """

    __slots__ = ("degree", "owner", "terms")

    def __init__(self, owner: VariableOwner, terms: dict[int, Value], degree: int) -> None:
        self.owner, self.terms, self.degree = owner, terms, degree

    @staticmethod
    def variable(owner: VariableOwner, number: int) -> RandomPolynomial:
        """Return the polynomial that is just the variable with this number."""
        return RandomPolynomial(owner, {1 << 8 * number: UNIT}, 1)

    def variables(self) -> list[int]:
        """Return the numbers of the variables that occur in the polynomial, in order."""
        return sorted({variable for monomial in self.terms for variable, _ in exponents(monomial)})

    def require_outcomes(self) -> NoReturn:
        """Always raise, for an operation such as division that needs this polynomial's value at a definite outcome.

        The error is OutcomeNeeded, naming the discrete draws to fix; or CannotEvaluateError if all its variables are
        normal.
        """
        self.owner.require_outcomes(self.variables())

    def plus(self, other: Value) -> Value:
        """Return self + other, which is a number if every variable cancels."""
        more, degree = (other.terms, other.degree) if isinstance(other, RandomPolynomial) else ({0: other}, 0)
        self.owner.work.spend(len(more))
        terms = self.terms.copy()
        for monomial, factor in more.items():
            terms[monomial] = total = terms[monomial] + factor if monomial in terms else factor
            if is_zero(total):
                del terms[monomial]
        return RandomPolynomial(self.owner, terms, max(degree, self.degree)) if any(terms) else terms.get(0, NIL)

    def can_multiply(self, other: RandomPolynomial) -> bool:
        """True if the product with `other` has a degree low enough to be stored, at one byte for each exponent."""
        return self.degree + other.degree <= _MAX_DEGREE

    def times(self, other: Value) -> Value:
        """Return self * other. Raises WorkLimitError if the degree would be too high."""
        if not isinstance(other, RandomPolynomial):
            if is_zero(other):
                return NIL
            self.owner.work.spend(len(self.terms) // 2)
            return RandomPolynomial(
                self.owner, {key: factor * other for key, factor in self.terms.items()}, self.degree
            )
        if not self.can_multiply(other):
            raise WorkLimitError
        self.owner.work.spend(len(self.terms) * len(other.terms) // 2)
        terms: dict[int, Value] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                key = left + right
                terms[key] = terms[key] + a * b if key in terms else a * b
        return RandomPolynomial(self.owner, terms, self.degree + other.degree)

    def linear_map(self, image: Callable[[int], Value]) -> Value:
        """Return the sum of coefficient * image(monomial) over the polynomial's terms.

        A monomial is passed as an integer that packs its exponents. If `image` gives each one's expectation, the result
        is the polynomial's expectation.
        """
        self.owner.work.spend(len(self.terms))
        total: Value = NIL
        for monomial, factor in self.terms.items():
            if not is_zero(value := image(monomial)):
                total = total + factor * value
        return total
