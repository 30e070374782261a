"""Expectations, variances and covariances of polynomials in the data."""

from dataclasses import dataclass

import sympy
from sympy import Dummy, Expr, Indexed, IndexedBase

from derivations.symbolic.sums import BeyondMethodError, PowerSum, at, delta, sum_over, t
from derivations.symbols import i


@dataclass(frozen=True)
class DataLaw:
    """The assumed moments of the random data: the data[i] are uncorrelated, with this mean and variance at i.

    Everything else is fixed. Its methods take expectations and covariances of polynomials in the data.
    """

    data: IndexedBase
    mean: Expr
    variance: Expr
    is_normal: bool = False

    def covariance(self, first: Expr, second: Expr) -> Expr:
        """Return Cov(first, second) of two polynomials in the data.

        All sums, in and out, are `PowerSum`s such as Σxy.
        """
        return self.expectation(first * second) - self.expectation(first) * self.expectation(second)

    def expectation(self, value: Expr) -> Expr:
        """Return E[value] of a polynomial in the data. All sums, in and out, are `PowerSum`s such as Σxy.

        Raises BeyondMethodError if it is no polynomial, or needs higher moments than are known.
        """
        random = [part for part in value.atoms(PowerSum, Indexed) if part.has(self.data) and part != self.data[t]]
        if not random:
            return value
        numerator, denominator = sympy.fraction(sympy.cancel(value))
        polynomial = numerator.as_poly(*random)
        if polynomial is None or denominator.has(self.data):
            raise BeyondMethodError("it takes a moment of something that is not a polynomial in the data")
        terms = []
        for powers, coefficient in polynomial.terms():
            factors = [part for part, power in zip(random, powers, strict=True) for _ in range(power)]
            terms.append(coefficient * self._of_product(factors))
        return sympy.Add(*terms) / denominator

    def _of_product(self, factors: list[Expr]) -> Expr:
        """The mean of a product of power sums and observations: E[Σa·y × Σb·y] = ΣᵢΣⱼ aᵢ bⱼ E[yᵢ yⱼ]."""
        indices = [Dummy() for _ in factors]
        sums = {index: factor for index, factor in zip(indices, factors, strict=True) if factor.func == PowerSum}
        summands = [factor.args[0].xreplace({t: index}) for index, factor in sums.items()]
        product = sympy.Mul(*summands, *[factor for factor in factors if factor.func != PowerSum])
        fixed, random = product.as_independent(self.data, as_Add=False)
        observations = []
        for observation, power in random.as_powers_dict().items() if random != 1 else ():
            if power < 0:
                raise BeyondMethodError("it takes a moment of something that is not a polynomial in the data")
            observations += [observation.indices[0]] * power
        if len(observations) > (4 if self.is_normal else 2):
            raise BeyondMethodError("it needs higher moments than the method takes")
        mean = fixed * self._of_observations(observations)
        for index in sums:
            mean = sum_over(mean, index)
        return mean

    def _of_observations(self, observations: list[Expr]) -> Expr:
        """E[yᵢ yⱼ] = E[yᵢ] E[yⱼ] + Cov(yᵢ, yⱼ). For normal data, Stein's lemma extends this to more factors."""
        if not observations:
            return sympy.S.One
        first, *rest = observations
        mean = at(self.mean, i, first) * self._of_observations(rest)
        for place, other in enumerate(rest):
            covariance = at(self.variance, i, first) * delta(first, other)
            mean += covariance * self._of_observations(rest[:place] + rest[place + 1 :])
        return mean
