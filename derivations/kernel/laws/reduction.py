"""The equation from which a claim about a law, or about independence, follows."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import NamedTuple

from derivations.kernel.laws.gaussian_forms import GaussianForms
from derivations.kernel.laws.stated import drops_a_fact, in_normal_variables
from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError, WorkBudget
from derivations.terms.distributions import CHI_SQUARED, FISHER, NORMAL, STUDENT
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.symbol import Symbol
from derivations.terms.term import NUMBER, ONE, ZERO, Shape, Term, add, equal, mul, node, sym


class RatioOfForms(NamedTuple):
    """An F statistic, or a squared t statistic, split as `scale` × `numerator` / `denominator`.

    The numerator and the denominator are quadratic forms in normal variables, and the scale is a constant.
    """

    scale: Term
    numerator: Term
    denominator: Term


class LawReduction:
    """Reduces a claim `T ~ distribution` or `A ⊥ B` to one algebraic `equation`.

    If that holds in `setting`, the claim holds in the `stated` one. Raises OutOfReachError if no rule applies, and
    UndefinedError if a statistic has a value on no sample.
    """

    def __init__(self, claim: Term, stated: Setting, budget: WorkBudget | None = None) -> None:
        self.claim, self.stated = claim, stated
        setting, self._origins = in_normal_variables(claim, stated)
        self.normaliser = Normaliser(setting, budget)
        self.normaliser.prepare(claim)
        statistics = claim.args if claim.op == Op.INDEPENDENT else claim.args[:1]
        self.forms = GaussianForms(self.normaliser, *statistics)
        self.setting = self.forms.with_shapes_of_the_point(setting)
        # Set for a t or an F law.
        self.ratio: RatioOfForms | None = None
        self._weights = 0
        gaps = self._independence(*claim.args) if claim.op == Op.INDEPENDENT else self._law(*claim.args)
        # The statistics are there for their side conditions. Arbitrary weights make one equation of several.
        parts = [ZERO * self._weighted(each, self._shape(each)) for each in statistics] + list(
            map(self._weighted, gaps)
        )
        self.equation = equal(add(*parts), ZERO)

    def stated_assumptions(self, cited: tuple[Assumption, ...]) -> tuple[Assumption, ...]:
        """Return those of the user's own assumptions on which a proof of the claim rests, in their original order.

        `cited` are the assumptions that the proof of `equation` used; those that the reduction used are added. An
        assumption on a normal variable that was made up to define a χ², t or F variable is replaced by the user's
        assumptions that it came from.
        """
        used = {each for fact in (*cited, *self.normaliser.cited) for each in self._origins.get(fact, (fact,))}
        return tuple(fact for fact in self.stated.assumptions if fact in used)

    @property
    def assumes_less(self) -> bool:
        """True if one of the user's assumptions was lost when χ², t and F variables were rewritten in normal ones.

        A proof of `equation` is then still valid, but a counterexample to it need not refute the user's claim.
        """
        return drops_a_fact(self.stated, self.setting, self._origins)

    def is_in_stated_symbols(self, condition: Term) -> bool:
        """True if the side condition has none of the normal variables that this reduction made up.

        They are made up to define the user's χ², t and F variables, as a χ² is a sum of squared normals. A condition
        that has one is taken to hold with probability 1, and is left out of the theorem.
        """
        return condition.names.isdisjoint(self.setting.random - self.stated.random)

    def _weighted(self, term: Term, shape: Shape = NUMBER) -> Term:
        """Return a number that is zero for all values of some new symbols just if the term, of this shape, is zero."""
        height, width = shape
        left = self._new_weight(height)
        left = left if height is ONE else node(Op.TRANSPOSE, left)
        return Term(Op.MUL, (left, term) if width is ONE else (left, term, self._new_weight(width)))

    def _shape(self, statistic: Term) -> Shape:
        """Return the height and the width of a statistic."""
        return self.normaliser.matrices.value(statistic).shape

    def _new_weight(self, length: Term) -> Term:
        """Return a new arbitrary symbol: a column of this length, or a number if the length is 1."""
        self._weights += 1
        name = Symbol(f"weight {self._weights}")  # No user can write this name.
        if length is not ONE:
            self.setting = replace(self.setting, shapes={**self.setting.shapes, name: (length, ONE)})
        return sym(name)

    def _law(self, statistic: Term, law: Term) -> list[Term]:
        """Return terms that are all zero only if the statistic has this law."""
        forms, normal_term = self.forms, self.normaliser.normal_term
        if law.op != Op.LAW or not all(forms.is_constant_given(normal_term(parameter)) for parameter in law.args):
            raise OutOfReachError("a parameter of its law is random")
        if law.data == NORMAL:
            forms.checked_form(normal_term(statistic), highest_degree=1)
            height, variance = self._shape(statistic)[0], node(Op.VAR, statistic, *forms.given)
            return [
                self._weighted(forms.mean(statistic) - law.args[0], (height, ONE)),
                self._weighted(variance - law.args[1], (height, height)),
            ]
        value = self.normaliser.value(statistic)
        if law.data == CHI_SQUARED:
            form = forms.checked_form(value.term())
            is_idempotent = forms.gamma(form, form) - 4 * forms.at_the_point(form)
            return [is_idempotent, forms.at_the_mean(form), forms.mean(form) - law.args[0]]
        if law.data == FISHER:
            return self._fisher(value, *law.args)
        if law.data == STUDENT:
            return self._student(value, law.args[0])
        raise OutOfReachError("only normal, chi-squared, t and F laws are derived")

    def _fisher(self, value: Ratio, top_degrees: Term, bottom_degrees: Term) -> list[Term]:
        """Return terms that are all zero only if the value has the F law with these degrees; and set `ratio`.

        They say that the value is V/E[V] over U/E[U], for independent V and U that are multiples of χ² variables.
        Neither form changes sign, so Γ(V, U) = 0 at one common point is enough for their independence.
        """
        forms, factors = self.forms, self.forms.random_factors(value)
        top = mul(*[prime for prime, power in factors.items() for _ in range(power)])
        bottom = mul(*[prime for prime, power in factors.items() for _ in range(-power)])
        if ONE in (top, bottom):
            raise OutOfReachError("it is not a ratio of two random parts")
        numerator, denominator = forms.checked_form(top), forms.checked_form(bottom)
        scale = self.normaliser.term(value * self.normaliser.value(bottom) * self.normaliser.value(top) ** -1)
        self.ratio = RatioOfForms(scale, numerator, denominator)
        return [
            *self._multiple_of_chi_squared(numerator, top_degrees),
            *self._multiple_of_chi_squared(denominator, bottom_degrees),
            forms.gamma(numerator, denominator),
            scale * forms.mean(numerator) - forms.mean(denominator),
        ]

    def _multiple_of_chi_squared(self, form: Term, degrees: Term) -> list[Term]:
        """Return two terms that are both zero only if degrees × form / E[form] is χ²."""
        forms = self.forms
        is_idempotent = degrees * forms.gamma(form, form) - 4 * forms.mean(form) * forms.at_the_point(form)
        return [is_idempotent, forms.at_the_mean(form)]

    def _student(self, value: Ratio, degrees: Term) -> list[Term]:
        """Return terms that are all zero only if the value has the t law with these degrees; and set `ratio`.

        Its square must be F(1, k), and it must be a linear form times a function of that F's denominator. The linear
        form is then symmetric and independent of the rest, so either sign is as likely.
        """
        square = self.normaliser.reduced(value**2)
        factors = self.forms.random_factors(square)
        above = [prime for prime, power in factors.items() if power > 0]
        gaps = self._fisher(square, ONE, degrees)
        if len(above) != 1 or factors[above[0]] != 2:
            raise OutOfReachError("its numerator is not a linear form")
        rest = value * self.normaliser.value(above[0]) ** -1
        if any(factors.get(prime, 0) >= 0 for prime in self.forms.random_polynomials(rest)):
            raise OutOfReachError("its sign is not that of a linear form")
        return gaps

    def _independence(self, a: Term, b: Term) -> list[Term]:
        """Return terms that are all zero only if a and b are independent: one for each form in a with each in b."""
        if self.forms.given:
            # Γ would show independence given those variables, which both statistics may still share.
            raise OutOfReachError("its variables are normal only given others, such as random regressors")
        return [self.forms.gamma_at_two_points(*pair) for pair in product(self._forms_in(a), self._forms_in(b))]

    def _forms_in(self, statistic: Term) -> list[Term]:
        """Return the linear and quadratic forms of which a statistic is a function. A matrix gives one, weighted."""
        if self.normaliser.is_number(statistic):
            return [
                self.forms.checked_form(each)
                for each in self.forms.random_polynomials(self.normaliser.value(statistic))
            ]
        return [self._weighted(self.forms.checked_form(self.normaliser.normal_term(statistic)), self._shape(statistic))]
