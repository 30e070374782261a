"""The SymPy judge: it unfolds a model's definitions, and tells whether an equation holds for every n."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import sympy
from sympy import Eq, Expr, Indexed, IndexedBase, KroneckerDelta
from sympy.core.relational import Relational
from sympy.utilities.iterables import multiset_partitions

from derivations.symbolic.definitions import LAWS, definitions
from derivations.symbolic.moments import DataLaw
from derivations.symbolic.sums import BeyondMethodError, PowerSum, delta, evaluate_sum, t
from derivations.symbols import Cov, E, Var, i, n, varepsilon, y

# Beyond these, to open the brackets takes too long.
HIGHEST_POWER, MOST_TERMS = 20, 1000
_FUNCTIONS = (sympy.log, sympy.exp, sympy.Abs)


def model(
    name: str = "simple",
    given: Mapping[Expr, Expr] | None = None,
    mean: Expr | None = None,
    constraints: Iterable[Relational] = (),
) -> SympyJudge:
    """Return the SymPy judge for one of the models "simple", "normal", "hetero", "iid" and "none".

    `given` has more definitions, such as {d[i]: 1/n - k[i]*xbar}, `mean` replaces the mean of observation i, and
    `constraints` are relations that the sample meets. Raises BeyondMethodError for any other model.
    """
    if name not in LAWS:
        raise BeyondMethodError(f"it has no model {name!r}")
    law = LAWS[name]
    if law and mean is not None:
        law = replace(law, mean=mean)
    errors = {varepsilon[i]: y[i] - law.mean} if law and law.data == y else {}
    return SympyJudge({**definitions(name), **errors, **(given or {})}, law, constraints)


class SympyJudge:
    """Decides with SymPy alone whether an equation about a sample holds for every sample size n.

    It is given the symbols' `definitions`, the `law` of the data if moments are to be taken, and any `constraints` on
    the sample. A symbol with no definition is an arbitrary fixed number, or sequence.
    """

    def __init__(
        self, definitions: Mapping[Expr, Expr], law: DataLaw | None = None, constraints: Iterable[Relational] = ()
    ) -> None:
        self.definitions, self.law, self.constraints = dict(definitions), law, list(constraints)
        self._heads = {head.base: head for head in definitions if isinstance(head, Indexed)}
        self._values: dict[Expr, Expr] = {}
        # What the constraints make of some power sums, and the sequences that they make all 0 or 1.
        self._known: dict[Expr, Expr] = {}
        self._binary: set[IndexedBase] = set()
        for constraint in self.constraints:
            self._impose(constraint)

    def holds(self, equation: Eq) -> bool:
        """True if the equation holds for every n wherever both sides are defined, and False if it fails on a sample.

        Raises BeyondMethodError if neither can be shown.
        """
        if not isinstance(equation, Eq):
            raise BeyondMethodError("it is not an equation")
        difference = self.value(equation.lhs) - self.value(equation.rhs)
        left_over = [case for case in map(sympy.cancel, _cases(difference)) if case != 0]
        if not left_over:
            return True
        # Only a quotient of polynomials in unrelated symbols is sure to be nonzero somewhere.
        if self.constraints:
            raise BeyondMethodError("the sides differ in form, but the constraints may make them equal")
        for case in left_over:
            has_root = any(not power.exp.is_Integer for power in case.atoms(sympy.Pow))
            if not has_root and not case.has(*_FUNCTIONS, KroneckerDelta, sympy.nan, sympy.zoo):
                return False
        raise BeyondMethodError("the sides differ in form, but are not both quotients of polynomials")

    def exceeds(self, larger: Expr, smaller: Expr, by: Expr) -> bool:
        """Prove larger ≥ smaller, by checking that the difference equals `by` and that `by` is a sum of squares.

        Return True, or raise BeyondMethodError if either check fails. It never returns False.
        """
        if not (_is_made_of_squares(by) and self.holds(Eq(larger, smaller + by, evaluate=False))):
            raise BeyondMethodError("the difference was not written as a sum of squares")
        return True

    def value(self, expression: Expr) -> Expr:
        """The expression with its definitions put in, its moments taken, and its sums written as power sums.

        >>> from derivations.symbols import S_xx
        >>> model().value(S_xx)
        (n*Σ(x[t]**2) - Σ(x[t])**2)/n
        """
        if expression not in self._values:
            self._values[expression] = self._value(expression)
        return self._values[expression]

    def _value(self, expression: Expr) -> Expr:
        if not isinstance(expression, Expr) or expression.is_Matrix:
            raise BeyondMethodError("it is not scalar algebra")
        if isinstance(expression, Indexed):
            return self._observation(expression)
        if expression in self.definitions:
            return self.value(self.definitions[expression])
        if expression.is_Symbol or expression.is_Rational or expression is sympy.pi:
            return expression
        if isinstance(expression, sympy.Sum):
            return self._simplified(evaluate_sum(self.value(expression.function), *expression.limits))
        if expression.func in (E, Var, Cov):
            return self._simplified(self._moment(expression))
        if isinstance(expression, sympy.Derivative):
            return self._derivative(expression)
        if isinstance(expression, KroneckerDelta):
            return delta(*map(_checked_index, expression.args))
        if not isinstance(expression, (sympy.Add, sympy.Mul, sympy.Pow, *_FUNCTIONS)):
            raise BeyondMethodError(f"it has no rule for {expression.func.__name__}")
        arguments = [self.value(argument) for argument in expression.args]
        if expression.is_Pow and arguments[1].is_number and abs(arguments[1]) > HIGHEST_POWER:
            raise BeyondMethodError(f"it has a power above {HIGHEST_POWER}")
        if expression.is_Pow and arguments[1].is_negative and sympy.cancel(arguments[0]) == 0:
            raise BeyondMethodError("it divides by zero")
        return _checked_size(expression.func(*arguments))

    def _observation(self, member: Indexed) -> Expr:
        """Return the value of one member of a sequence, from the sequence's definition if it has one."""
        indices = list(map(_checked_index, member.indices))
        head = self._heads.get(member.base)
        if head is None or head.rank != member.rank:
            return member
        # The definition's own sums are taken first, so that none of them can capture an index.
        body = self.value(self.definitions[head])
        return body.xreplace(dict(zip(head.indices, indices, strict=True))).replace(KroneckerDelta, delta)

    def _moment(self, moment: Expr) -> Expr:
        count = 2 if moment.func == Cov else 1
        if self.law is None or self.value(self.law.data[t]) != self.law.data[t]:
            raise BeyondMethodError("the law of the data is not given")
        # To condition on what is fixed changes nothing.
        for condition in moment.args[count:]:
            if self.value(condition[t] if isinstance(condition, IndexedBase) else condition).has(self.law.data):
                raise BeyondMethodError("it conditions on something random")
        law = replace(self.law, mean=self.value(self.law.mean), variance=self.value(self.law.variance))
        values = [self.value(argument) for argument in moment.args[:count]]
        if moment.func == E:
            return law.expectation(values[0])
        _checked_size(values[0] * values[-1])
        return law.covariance(values[0], values[-1])

    def _derivative(self, derivative: sympy.Derivative) -> Expr:
        for variable in derivative.variables:
            is_tied = variable in self.definitions or (self.law and self.law.mean.has(variable))
            if not variable.is_Symbol or variable == n or is_tied or self.constraints:
                raise BeyondMethodError(f"it differentiates by {variable}, which is not a free variable")
        return self.value(derivative.expr).diff(*derivative.variables)

    def _impose(self, constraint: Relational) -> None:
        """Use x[i]**2 = x[i], or an equation that can be solved for a power sum. Other constraints are left unused."""
        if not isinstance(constraint, Eq):
            return
        member = constraint.rhs
        if isinstance(member, Indexed) and constraint.lhs == member**2 and member.indices == (i,):
            self._binary.add(member.base)
        else:
            zero = sympy.expand(self.value(constraint.lhs - constraint.rhs))
            is_about_chance = self.law is not None and zero.has(self.law.data)
            for unknown in sorted(zero.atoms(PowerSum), key=str) if not is_about_chance else ():
                slope = zero.coeff(unknown)
                rest = zero - slope * unknown
                # A number times a power of n is never zero.
                if slope.as_coeff_exponent(n)[0].is_Rational and not rest.has(unknown):
                    solved = {unknown: -rest / slope}
                    self._known = {old: value.xreplace(solved) for old, value in self._known.items()} | solved
                    break
        self._values.clear()

    def _simplified(self, value: Expr) -> Expr:
        powers = [power for power in value.atoms(sympy.Pow) if power.exp.is_Integer and power.exp > 0]
        flat = {power: power.base for power in powers if getattr(power.base, "base", None) in self._binary}
        return sympy.cancel(value.xreplace(flat).xreplace(self._known))


def _checked_index(index: Expr) -> Expr:
    """Return the index if it is a variable, 1, or 0 for a new observation.

    Any other number may be past n, so it raises BeyondMethodError.
    """
    if not (index.is_Symbol or index in (0, 1)):
        raise BeyondMethodError(f"it cannot tell which observation has the index {index}")
    return index


def _checked_size(value: Expr) -> Expr:
    if _terms(value) > MOST_TERMS:
        raise BeyondMethodError("it is too long with its brackets opened")
    return value


def _terms(value: Expr) -> int:
    """Return about how many terms the value has once its brackets are opened."""
    if value.is_Pow and value.exp.is_Rational:
        power = abs(int(value.exp)) or 1
        return math.comb(_terms(value.base) + power - 1, power)
    return sum(map(_terms, value.args)) if value.is_Add else math.prod(map(_terms, value.args)) if value.is_Mul else 1


def _cases(value: Expr) -> Iterator[Expr]:
    """The value for each way in which its free indices can be equal: for i and j, where i = j and where i ≠ j."""
    variables = {index for each in value.atoms(KroneckerDelta) for index in each.args} - {1, n}
    for groups in multiset_partitions(sorted(variables, key=str)) if variables else [[]]:
        case = value.xreplace({index: group[0] for group in groups for index in group})
        yield case.xreplace({each: 0 for each in case.atoms(KroneckerDelta) if set(each.args) <= variables})


def _is_made_of_squares(value: Expr) -> bool:
    if isinstance(value, sympy.Sum):
        return _is_made_of_squares(value.function)
    if value.is_Add or value.is_Mul:
        return all(map(_is_made_of_squares, value.args))
    return bool(value.exp.is_even if value.is_Pow else value.is_nonnegative)
