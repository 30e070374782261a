"""Linear and quadratic forms in jointly normal variables, and the equations that give their laws.

Write Γ(A, B) for ∇A'Σ∇B at an arbitrary point, where Σ is the variance of the normal variables. In standard
variables, a quadratic form Q is Σ λz² + bz + c, and Γ(Q, Q) = 4Q says that each λ is 0 or 1 and that Q is a sum of
squares (z + b/2)². So Q is χ² if it also vanishes at the mean, and then its degrees of freedom are E[Q]. A and B are
independent if ∇A'Σ∇B = 0 with each gradient at a point of its own, since they are then functions of orthogonal sets of
the z. One common point is not enough: Γ(x² − y², xy) = 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from derivations.kernel.moments.conditioning import GivenTerms
from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Kind, Setting
from derivations.terms.symbol import Symbol
from derivations.terms.term import Shape, Term, node, sym, with_customary_indices

_LINEAR_IN_FIRST = frozenset({Op.NEG, Op.DIV, Op.SUM, Op.TRANSPOSE, Op.TRACE, Op.COLUMN, Op.DIAG, Op.ENTRY})
_NOT_A_FORM = "it is not made of linear and quadratic forms in normal variables"


def _point(name: Symbol, which: int = 0) -> Symbol:
    """The name of a random symbol's value at the first (0) or second (1) arbitrary point. No user can write it."""
    return name.with_above(f"{name.above} fixed {which}")


class GaussianForms:
    """Analyses statistics as linear or quadratic forms in jointly normal variables, to find their distributions.

    It builds their means, their degrees and Γ(a, b) = ∇a'Σ∇b, where Σ is the variables' variance. Making one raises
    OutOfReachError unless the statistics' random symbols are known to be jointly normal. If they are normal only given
    other variables, such as the regressors, `given` has those, and they count as constants. The "arbitrary point" gives
    each Gaussian variable a new fixed symbol as its value.
    """

    def __init__(self, normaliser: Normaliser, *statistics: Term) -> None:
        self._normaliser, self._conditioning = normaliser, normaliser.moments.conditioning
        self._values = [normaliser.normal_term(each) for each in statistics]
        names = frozenset().union(*[each.names for each in self._values])
        facts = [fact for fact in normaliser.setting.assumptions if fact.kind == "normal"]
        conditions = next((fact.given for fact in facts if any(each.data in names for each in fact.subjects)), ())
        self.given: GivenTerms = self._conditioning.read(conditions)[0]
        self.variables = [symbol for each in self._values for symbol in self._random_symbols(each)]
        if any(each.free for each in conditions) or not self._are_jointly_normal():
            raise OutOfReachError("its random variables are not known to be jointly normal")

    def _random_symbols(self, term: Term) -> list[Term]:
        return self._conditioning.random_symbols(term, self.given)

    def _are_jointly_normal(self) -> bool:
        """They are if one assumption says so, or if each is normal and they are independent."""

        def cite(kind: Kind, symbols: list[Term]) -> Assumption | None:
            return self._normaliser.moments.cite_assumption(kind, symbols, self.given)

        if not self.variables or cite("normal", self.variables):
            return bool(self.variables)
        return all(cite("normal", [each]) for each in self.variables) and cite("unrelated", self.variables) is not None

    def is_constant_given(self, term: Term) -> bool:
        """True if a term in normal form is constant with respect to the normal variables: nothing in it is random.

        The variables that are conditioned on, in `given`, count as constants.
        """
        return not self._random_symbols(term)

    def with_shapes_of_the_point(self, setting: Setting) -> Setting:
        """Return a copy of the setting that also declares the shapes of the stand-ins for the normal vectors.

        To evaluate a form at an arbitrary point, each normal variable is replaced by a new non-random symbol, its
        stand-in. There are two points, so each vector has two stand-ins. Both get the vector's own shape.
        """
        vectors = [each.data for each in self.variables if each.data in setting.shapes]
        points: dict[str, Shape] = {_point(name, which): setting.shapes[name] for name in vectors for which in (0, 1)}
        return replace(setting, shapes={**setting.shapes, **points})

    def degree(self, term: Term) -> int:
        """Return the degree of a normalised term in the Gaussian variables.

        Raises OutOfReachError unless the term is built from them by sums, products, squares and linear operations.
        """
        if self.is_constant_given(term):
            return 0
        if term.op == Op.SYM:
            return 1
        if term.op in (Op.ADD, Op.MATRIX):
            return max(map(self.degree, term.args))
        if term.op == Op.MUL:
            return sum(map(self.degree, term.args))
        if term.op == Op.POW and term.args[1].op == Op.NUM and term.args[1].data in (1, 2):
            return self.degree(term.args[0]) * int(term.args[1].data)
        if term.op in _LINEAR_IN_FIRST and all(map(self.is_constant_given, term.args[1:])):
            return self.degree(term.args[0])
        raise OutOfReachError(_NOT_A_FORM)

    def checked_form(self, term: Term, highest_degree: int = 2) -> Term:
        """Check that a normalised term has at most this degree in the Gaussian variables, and return the term.

        Only its bound indices change, to the customary letters. Raises OutOfReachError if the check fails.
        """
        if self.degree(term) > highest_degree:
            raise OutOfReachError("it is not linear in the normal variables" if highest_degree == 1 else _NOT_A_FORM)
        return with_customary_indices(term, term.free)

    def random_factors(self, value: Ratio) -> dict[Term, int]:
        """Return a map from each irreducible factor of the value that contains a normal variable to its exponent.

        A factor of the denominator has a negative exponent. Constant factors are left out, and zero gives {}.
        """
        primes = (
            {value.ring.primes[prime].term(): power for prime, power in value.factors()[1].items()} if value else {}
        )
        return {prime: power for prime, power in primes.items() if power and not self.is_constant_given(prime)}

    def random_polynomials(self, value: Ratio) -> Iterator[Term]:
        """Yield the irreducible factors of the value's numerator and denominator that contain a normal variable.

        A factor that is a square root is replaced by such factors of what is under it: z/√u yields z and u.
        """
        for prime in self.random_factors(value):
            if prime.op == Op.SQRT:
                yield from self.random_polynomials(self._normaliser.value(prime.args[0]))
            else:
                yield prime

    def mean(self, term: Term) -> Term:
        """Return the unevaluated expectation of the term, conditional on any variables in `self.given`."""
        return node(Op.E, term, *self.given)

    def gamma(self, a: Term, b: Term) -> Term:
        """Return a term for ∇a'Σ∇b, with both gradients at one arbitrary value of the normal variables.

        Σ is the variance of those variables, and a and b have degree at most 2 in them. For linear forms it is Cov(a,
        b).
        """
        return node(Op.COV, self._linear_part(a), self._linear_part(b), *self.given)

    def gamma_at_two_points(self, a: Term, b: Term) -> Term:
        """Return a term for ∇a'Σ∇b, with the gradients at two unrelated arbitrary values of the normal variables.

        Σ is the variance of those variables. If the term is identically 0, then a and b are independent.
        """
        return node(Op.COV, self._linear_part(a), self._linear_part(b, 1), *self.given)

    def at_the_point(self, form: Term) -> Term:
        """Return the form evaluated at an arbitrary point: each normal variable is replaced by a new non-random symbol.

        `gamma` uses the same symbols, so the two results can stand in one equation, such as Γ(Q, Q) = 4Q.
        """
        return self._moved(form, lambda point, _: point)

    def at_the_mean(self, form: Term) -> Term:
        """Return the form with each normal variable replaced by its mean."""
        return self._moved(form, lambda _, variable: self.mean(variable))

    def _linear_part(self, form: Term, which: int = 0) -> Term:
        """Return ∇Q(a)·z for a form Q of degree at most 2, at an arbitrary point a. It is (Q(a + z) - Q(a - z))/2."""
        return (self._moved(form, lambda a, z: a + z, which) - self._moved(form, lambda a, z: a - z, which)) / 2

    def _moved(self, term: Term, move: Callable[[Term, Term], Term], which: int = 0) -> Term:
        """The term with move(its value at the point `which`, itself) for each normal variable."""
        if self.is_constant_given(term):
            return term
        if term.op == Op.SYM:
            return move(sym(_point(term.data, which), *term.args), term)
        return term.with_args([self._moved(arg, move, which) for arg in term.args])
