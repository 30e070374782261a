"""Limits in probability and asymptotic variances of smooth functions of sample means.

The rows of the sample must be independent and have one law. Then each power sum is n times a mean that tends to a
moment (the law of large numbers), a continuous function of such means tends to the same function of the moments, and
its asymptotic variance is that of its linear part (the central limit theorem and the delta method).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from derivations.kernel.moments.expectations import Moments
from derivations.kernel.scalar.derivatives import derivative
from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import NONNEGATIVE
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.terms.operators import BINDERS, LIMITS, Op
from derivations.terms.randomness import is_customary_constant
from derivations.terms.sampling import changes_with_the_sample, names_outside_limits
from derivations.terms.term import ONE, ZERO, Term, add, mul, node, num, rewrite, substitute, sym


class LeadingTerm(NamedTuple):
    """The fastest-growing part of a quantity that is n^order × (coefficient + a remainder that tends to 0).

    The coefficient is a term in constants and in symbols that stand for sample means.
    """

    order: Fraction
    coefficient: Term


def _without_ones(term: Term) -> Term:
    """Drop an exponent or factors that are 1, so that a side condition reads as a person would write it."""
    if term.op == Op.POW and term.args[1] is ONE:
        return term.args[0]
    if term.op != Op.MUL:
        return term
    first, *rest = [factor for factor in term.args if factor is not ONE] or [ONE]
    return -mul(*rest) if first is num(-1) else mul(first, *rest)


class ScalarLimits:
    """The rules for the probability limit (plim) and the asymptotic variance (Avar) of a scalar.

    They apply the law of large numbers and the delta method to functions of sample means. A limit that they do not give
    is left unevaluated. Making one adds the rules to the normaliser.
    """

    def __init__(self, normaliser: ScalarNormaliser, moments: Moments) -> None:
        self._normaliser, self._moments = normaliser, moments
        # The limits that the claim or a constraint names, and which are therefore taken to exist.
        self.named: dict[Term, None] = {}
        # The symbols that those relations have outside every limit. They cannot depend on the sample.
        self._constants: set[str] = set()
        # Returns the leading term of a trace. `MatrixLimits` sets it.
        self.of_trace: Callable[[Term, FunctionOfMeans], LeadingTerm] | None = None
        normaliser.rules.value.update(dict.fromkeys(LIMITS, self._value))
        normaliser.rules.sign[Op.AVAR] = lambda term: NONNEGATIVE

    def note_named_limits(self, claim: Term) -> None:
        """Record each plim that the claim or its setting mentions, which is then taken to exist.

        Call it before normalising. The symbols outside the plim in those relations are recorded as constants.
        """
        setting = self._normaliser.setting
        defined = [each.body for each in setting.definitions.values() if each.body.op == Op.PLIM]
        for term in (claim, *setting.constraints, *defined):
            if Op.PLIM in term.ops:
                self.named.update(dict.fromkeys(part for part in term.walk() if part.op == Op.PLIM))
                self._constants |= names_outside_limits(term)

    def is_constant(self, matrix: Term) -> bool:
        """True if a matrix symbol is taken not to change as the sample grows.

        It must be fixed, and be either a Greek parameter such as β, or outside the plim in a relation that has one, as
        Q is in plim X'X/n = Q.
        """
        is_parameter = matrix.data.is_greek and is_customary_constant(matrix.data)
        is_fixed = not matrix.args and matrix.data not in self._normaliser.setting.random
        return is_fixed and (is_parameter or matrix.data in self._constants)

    def new_function_of_means(self) -> FunctionOfMeans:
        """Return a fresh `FunctionOfMeans`: the helper that finds one expression's plim or asymptotic variance.

        It remembers the sample means that it meets, so each limit needs its own.
        """
        return FunctionOfMeans(self._normaliser, self._moments, self)

    def _value(self, term: Term) -> Ratio:
        body = self._normaliser.value(term.args[0])
        function = self.new_function_of_means()
        try:
            return function.limit(body) if term.op == Op.PLIM else function.asymptotic_variance(body)
        except (OutOfReachError, UndefinedError):
            return self._normaliser.atom(node(term.op, body.term()))


class FunctionOfMeans:
    """Finds the plim or the asymptotic variance of one normal form, by writing it as a function of sample means.

    Its methods raise OutOfReachError if the normal form is no such function.
    """

    def __init__(self, normaliser: ScalarNormaliser, moments: Moments, limits: ScalarLimits) -> None:
        self._normaliser, self._moments, self._limits = normaliser, moments, limits
        self._size = normaliser.indices.normal_position(normaliser.setting.size)
        # The symbol that stands for each power sum over n, and for each symbol the summand at the first observation.
        self._stand_ins: dict[Term, Term] = {}
        self._summands: dict[Term, Term] = {}
        # False once something was dropped, or met, that need not be smaller than 1/√n.
        self._is_precise = True
        # True once a log n was met. It may magnify a remainder of which nothing is known but that it tends to 0.
        self._has_log_of_the_size = False

    @property
    def has_no_means(self) -> bool:
        """True if none of the expressions given to this object so far has a sum over the sample in it."""
        return not self._summands

    def limit(self, body: Ratio) -> Ratio:
        """Return the normal form of the body's limit in probability, in which each sample mean has become a moment."""
        return self._at_moments(self._function(body))

    def asymptotic_variance(self, body: Ratio) -> Ratio:
        """Return the variance of the normal law to which √n (body - its limit) tends."""
        function = self._function(body)
        self._at_moments(function)
        if not self._is_precise:
            raise OutOfReachError("it may differ from a function of means by as much as 1/√n")
        slopes = {mean: self._at_moments(derivative(function, mean, self._normaliser)) for mean in self._summands}
        influence = add(*[slope.term() * self._summands[mean] for mean, slope in slopes.items() if slope])
        return self._free_of_the_size(self._normaliser.value(node(Op.VAR, influence)))

    def _function(self, body: Ratio) -> Term:
        """The function of sample means from which the body differs by a remainder that tends to 0."""
        if self._size.op != Op.SYM:
            raise OutOfReachError("the sample size cannot grow")
        order, function = self.of_ratio(body)
        if order > 0 or (self._has_log_of_the_size and not self._is_precise):
            raise OutOfReachError("it may grow with the sample size")
        if self._summands:
            self._require_one_random_sample()
        if order < 0:
            self._is_precise &= order <= -1
            return ZERO * function  # The factor is kept for its side conditions.
        return function

    def _require_one_random_sample(self) -> None:
        symbols = self._moments.conditioning.random_symbols(mul(*self._summands.values()), ())
        cite = self._moments.cite_assumption
        if not (cite("independent", symbols, ()) and cite("identical", symbols, ())):
            raise OutOfReachError("the observations are not known to be independent and to have one law")

    def _at_moments(self, function: Term) -> Ratio:
        """The function at the limits of the means. Its denominators there become side conditions."""
        moments = {mean: node(Op.E, summand) for mean, summand in self._summands.items()}
        at_limits = rewrite(substitute(function, moments), _without_ones)
        return self._free_of_the_size(self._normaliser.value(at_limits), moments.values())

    def _free_of_the_size(self, value: Ratio, moments: Iterable[Term] = ()) -> Ratio:
        """Return the value. Raises OutOfReachError if it, or one of these moments, depends on the sample size."""
        values = [value, *map(self._normaliser.value, moments)]
        if any(self._size.data in names_outside_limits(atom) for each in values for atom in each.atoms()):
            raise OutOfReachError("the law changes with the sample size")
        return value

    def of_ratio(self, value: Ratio) -> LeadingTerm:
        """Return the power of n at which the value grows, and the coefficient of that power, as a `LeadingTerm`.

        Each sum over the sample counts as n times a sample mean, so Σx_i² has order 1, and 1/Σx_i² has order −1. The
        coefficient is written in new symbols for those means, which this object records. Raises OutOfReachError if the
        value is not a function of n and sample means.
        """
        order, coefficient = self._of_polynomial(value)
        for prime, power in value.below.items():
            below = self._of_polynomial(value.ring.primes[prime])
            order, coefficient = order - power * below.order, coefficient / below.coefficient**power
        return LeadingTerm(order, coefficient)

    def _of_polynomial(self, value: Ratio) -> LeadingTerm:
        """The terms of the highest order in the numerator."""
        terms = [self._of_monomial(scale, monomial) for scale, monomial in value.monomials()]
        highest = max((order for order, _ in terms), default=Fraction(0))
        self._is_precise &= all(order == highest or order <= highest - 1 for order, _ in terms)
        return LeadingTerm(highest, add(*[coefficient for order, coefficient in terms if order == highest]))

    def _of_monomial(self, scale: Fraction, monomial: Monomial) -> LeadingTerm:
        factors = [(self._of_atom(atom), power) for atom, power in monomial]
        order = sum((each.order * power for each, power in factors), Fraction(0))
        return LeadingTerm(order, num(scale) * product((each.coefficient, power) for each, power in factors))

    def _of_atom(self, atom: Term) -> LeadingTerm:
        if atom is self._size:
            return LeadingTerm(Fraction(1), ONE)
        if atom.op == Op.SUM and atom.args[3] is self._size:
            return LeadingTerm(Fraction(1), self._mean(atom))
        if atom.op not in LIMITS and not atom.names.isdisjoint(self._normaliser.setting.shapes):
            return self._of_matrices(atom)
        is_settled = not any(changes_with_the_sample(name, self._size) for name in atom.names)
        if atom.op in LIMITS or (is_settled and self._moments.conditioning.is_constant_given(atom, ())):
            return LeadingTerm(Fraction(0), atom)
        if atom.op == Op.SYM and set(atom.args) <= {self._size} and node(Op.PLIM, atom) in self._limits.named:
            self._is_precise = False
            return LeadingTerm(Fraction(0), self._normaliser.atom(node(Op.PLIM, atom)).term())
        if atom.op in (Op.SQRT, Op.LOG, Op.EXP):
            return self._of_function(atom)
        raise OutOfReachError("it is not a function of sample means")

    def _of_matrices(self, atom: Term) -> LeadingTerm:
        self._is_precise = False
        if atom.op == Op.SQRT:
            return self._of_function(atom)
        if atom.op != Op.TRACE or self._limits.of_trace is None:
            raise OutOfReachError("a matrix may grow with the sample")
        return self._limits.of_trace(atom, self)

    def _of_function(self, atom: Term) -> LeadingTerm:
        """Return the leading term of a root, a logarithm or an exponential, by the continuous mapping theorem.

        A logarithm keeps a multiple of log n, which must cancel later.
        """
        argument = atom.args[0].args[0] if atom.op == Op.LOG and atom.args[0].op == Op.ABS else atom.args[0]
        order, coefficient = self.of_ratio(self._normaliser.value(argument))
        if self._size.data in names_outside_limits(coefficient):
            raise OutOfReachError("it is a function of log n")
        if atom.op == Op.SQRT:
            return LeadingTerm(order / 2, node(Op.SQRT, coefficient))
        if atom.op == Op.LOG:
            self._has_log_of_the_size |= order != 0
            return LeadingTerm(
                Fraction(0), num(order) * node(Op.LOG, self._size) + node(Op.LOG, node(Op.ABS, coefficient))
            )
        if order != 0:
            raise OutOfReachError("its exponent is not a function of sample means")
        return LeadingTerm(order, node(Op.EXP, coefficient))

    def _mean(self, power_sum: Term) -> Term:
        """A stand-in for the power sum over n. Its summand must depend on nothing but constants and one random row."""
        summand, row = power_sum.args[:2]
        members = [part for part in summand.walk() if part.op == Op.SYM and row in part.free]
        is_of_one_row = all(each.args == (row,) and each.data in self._normaliser.setting.random for each in members)
        rest = substitute(summand, dict.fromkeys(members, ONE))
        is_settled = not any(changes_with_the_sample(name, self._size) for name in rest.names)
        is_constant = is_settled and self._moments.conditioning.is_constant_given(rest, ())
        if not (members and is_of_one_row and is_constant) or rest.free or not summand.ops.isdisjoint(BINDERS):
            raise OutOfReachError("a sum is not over a random sample")
        if any(part.op == Op.E and row in part.free for part in summand.walk()):
            raise OutOfReachError("a sum is of moments")
        # No user can write this name.
        mean = self._stand_ins.setdefault(power_sum, sym(f"mean {len(self._stand_ins)}"))
        self._summands[mean] = substitute(summand, {row: ONE})
        return mean
