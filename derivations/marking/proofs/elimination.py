"""Deciding whether an equation follows from others by school algebra, with each sum, moment and symbol as a letter."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from derivations.kernel.scalar.ratio import Ratio, Ring
from derivations.kernel.work_limits import WorkBudget
from derivations.marking.proofs.levels import Level, Levels
from derivations.steps.algebra.products import Product
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, mul


class Letters:
    """Turns terms into quotients of polynomials, in which each part that is not arithmetic is one letter.

    A product of matrices is one letter too. The kernel's errors for what is undefined or too large may be raised.
    """

    def __init__(self, levels: Levels, budget: WorkBudget) -> None:
        self.levels, self._algebra, self.ring = levels, levels.algebra, Ring(budget)
        self._by_fingerprint: dict[int, Term] = {}
        self._values: dict[Term, Ratio] = {}
        self._variables: dict[tuple[Term, Level], frozenset[Term]] = {}

    def value(self, term: Term) -> Ratio:
        """Return the term as a quotient of polynomials in its sums, moments, symbols and matrix products.

        The result is cached.
        """
        if term not in self._values:
            algebra = self._algebra
            products = [algebra.merged(each, True) for each in algebra.summands(term, False)]
            self._values[term] = self.ring.sum(map(self._product, products))
        return self._values[term]

    def variables(self, term: Term, level: Level) -> frozenset[Term]:
        """Return the sums, moments and symbols left in the term once it is simplified at this level of reasoning.

        They are the unknowns ("letters") of the term as a quotient of polynomials. Plain parameters, such as n, σ and
        β₁, are left out.
        """
        if (term, level) not in self._variables:
            letters = self.value(self.levels.form(term, level)).atoms()
            self._variables[term, level] = frozenset(each for each in letters if not self.levels.is_parameter(each))
        return self._variables[term, level]

    def _product(self, product: Product) -> Ratio:
        factors = [self._base(base) ** power for base, power in product.powers]
        if len(product.word) == 1 and product.word[0].op == Op.ADD:
            factors.append(self.value(product.word[0]))
        elif product.word:
            factors.append(self._letter(mul(*product.word)))
        return self.ring.product([self.ring.number(product.scale), *factors])

    def _base(self, base: Term) -> Ratio:
        return self.value(base) if base.op == Op.ADD else self._letter(base)

    def _letter(self, term: Term) -> Ratio:
        return self.ring.atom(self._by_fingerprint.setdefault(self.levels.comparison.fingerprint(term), term))


@dataclass(frozen=True)
class Equations:
    """An immutable set of known equations, for testing by elimination whether another follows by elementary algebra.

    Each sum, moment and symbol is treated as one unknown. Each equation is kept solved for one unknown, if it can be.
    """

    letters: Letters
    solved: tuple[tuple[Term, Ratio], ...] = ()
    # The polynomials that are zero and could not be solved. A product is one, since either factor may be the zero.
    unsolved: tuple[Ratio, ...] = ()

    def remainder(self, equation: Term) -> Ratio:
        """Return the numerator of left − right with the known equations put in; zero if the equation follows."""
        left, right = map(self.letters.value, equation.args)
        rest = self._with_solutions((left - right).numerator)
        for zero in map(self._with_solutions, self.unsolved if rest else ()):
            if zero and (rest.top % self._essential(zero).top).is_zero():
                return self.letters.ring.zero
        return rest

    def with_equations(self, equations: Iterable[Term]) -> Equations:
        """Return a new `Equations` that has these `equations` as well; this one is not changed.

        One that already follows is skipped. Each other is solved, if it can be, for one of its sums, moments or
        symbols, preferably one on its left side.
        """
        known = self
        for equation in equations:
            if rest := known.remainder(equation):
                left, right = (set(self.letters.value(side).atoms()) for side in equation.args)
                known = known._with_zero(known._essential(rest), left - right)
        return known

    def _with_solutions(self, polynomial: Ratio) -> Ratio:
        for letter, solution in self.solved:
            if letter in polynomial.atoms():
                parts = [factor * solution**power for power, factor in polynomial.in_powers_of(letter).items()]
                polynomial = self.letters.ring.sum(parts).numerator
        return polynomial

    def _factors_that_may_vanish(self, polynomial: Ratio) -> list[Ratio]:
        """Return the factors of a polynomial that is zero, less those by which one may divide, such as n and Sxx."""
        levels, primes = self.letters.levels, self.letters.ring.primes
        factors = [primes[number] for number in polynomial.factors()[1]]
        variable = [each for each in factors if not all(map(levels.is_parameter, each.atoms()))]
        zeros = [each for each in variable if len(variable) == 1 or levels.is_zero(each.term())]
        return zeros or variable or [polynomial]

    def _essential(self, polynomial: Ratio) -> Ratio:
        return self.letters.ring.product(self._factors_that_may_vanish(polynomial))

    def _with_zero(self, zero: Ratio, preferred: set[Term]) -> Equations:
        def rank(letter: Term) -> tuple[bool, ...]:
            return self.letters.levels.is_parameter(letter), letter not in preferred, letter.op not in MOMENTS

        for letter in sorted(zero.atoms(), key=rank) if len(self._factors_that_may_vanish(zero)) == 1 else ():
            powers = zero.in_powers_of(letter)
            if max(powers) == 1:
                solution = -powers.get(0, self.letters.ring.zero) * powers[1] ** -1
                return replace(self, solved=(*self.solved, (letter, solution)))
        return replace(self, unsolved=(*self.unsolved, zero))
