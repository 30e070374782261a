"""What every rule needs: the normal form of a subterm, and a record of the assumptions used."""

from __future__ import annotations

from collections.abc import Callable

from derivations.kernel import work_limits
from derivations.kernel.scalar.ratio import Ratio, Ring
from derivations.kernel.scalar.rules import Rules, first_answer
from derivations.kernel.work_limits import OutOfReachError, RejectedError, WorkBudget, check_limit
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import Term, with_customary_indices


class NormaliserCore:
    """The base class that puts terms in normal form, a canonical quotient of polynomials, and caches the results.

    It looks up each operator in `rules`, which start empty, and records the assumptions and definitions used.
    """

    def __init__(self, setting: Setting, budget: WorkBudget | None = None) -> None:
        self.setting = setting
        self.ring = Ring(budget)
        self.budget = self.ring.budget
        self.rules = Rules()
        # Once it is sealed, a term that needs a further side condition is refused.
        self.sealed = False
        # The assumptions and definitions used so far, in order.
        self.cited: dict[Assumption, None] = {}
        self.unfolded: dict[Definition, None] = {}
        # Sums and variances met so far: those that are sums of squares show the signs of their factors.
        self.spreads: list[Term] = []
        self._values: dict[Term, Ratio] = {}
        self._reductions: list[Callable[[Ratio], Ratio]] = []
        self._steps = 0
        self.rules.caches.append(self._values)

    def value(self, term: Term) -> Ratio:
        """Return the normal form of a term that is a number.

        Raises OutOfReachError if no rule gives one, and UndefinedError if the term has a value on no sample.
        """
        found = self._values.get(term)
        if found is None:
            self.step()
            for hook in self.rules.value_hooks:
                if (found := hook(term)) is not None:
                    break
            else:
                found = self.value_by_table(term)
            self._values[term] = found
            if term.op in self.rules.spread_operators and not self.sealed:
                self.spreads.append(term)
        return found

    def value_by_table(self, term: Term) -> Ratio:
        """Return the term's normal form by its operator's scalar rule, skipping overrides such as for matrices.

        Raises OutOfReachError if the operator has no such rule.
        """
        rule = self.rules.value.get(term.op)
        if rule is None:
            raise OutOfReachError(f"`{term.op}` has no value as a number")
        return rule(term)

    def is_number(self, term: Term) -> bool:
        """True if the term is a scalar, and False if it is something else, such as a matrix."""
        return not any(test(term) for test in self.rules.non_number_tests)

    def normal_term(self, term: Term) -> Term:
        """Return the normal form of any term, number or not, written as a term."""
        return first_answer(self.rules.normal_term_hooks, term) or self.value(term).term()

    def term(self, value: Ratio) -> Term:
        """Return a normal form written as an ordinary term, with the usual letters i, j, … as summation indices."""
        return with_customary_indices(value.term())

    def atom(self, term: Term) -> Ratio:
        """Return the term as one indivisible variable of the polynomials, as √a or Σx² is.

        It is not simplified further.
        """
        if reduction := self.rules.reduction.get(term.op):
            self.add_reduction(reduction)
        variable = self.ring.atom(term)
        self._values.setdefault(term, variable)
        return variable

    def add_reduction(self, reduction: Callable[[Ratio], Ratio]) -> None:
        """Register a function that simplifies a normal form, such as by (√a)² = a, for `reduced` to apply from now on.

        Registering the same function again does nothing.
        """
        if reduction not in self._reductions:
            self._reductions.append(reduction)

    def reduced(self, value: Ratio) -> Ratio:
        """Return the value after each registered simplification, such as (√a)² = a, has been applied in turn.

        Polynomial arithmetic treats √a as a plain variable, so call this after multiplying normal forms.
        """
        for reduction in self._reductions:
            value = reduction(value)
        return value

    def step(self) -> None:
        """Count one step of work. Raises OutOfReachError or BudgetSpentError if there have been too many."""
        self._steps += 1
        self.budget.spend(work_limits.WORK_PER_STEP)
        check_limit(self._steps, work_limits.MAX_STEPS, "steps")

    def cite(self, fact: Assumption) -> Assumption:
        """Record that the proof uses an assumption, and return the assumption."""
        self.cited[fact] = None
        return fact

    def meaning(self, name: str) -> Definition | None:
        """Return a symbol's definition or model equation, and record that it is used. None if it has neither."""
        meaning = self.setting.meaning(name)
        if meaning and not meaning.body.free <= meaning.head.free:
            raise OutOfReachError("a definition has an index that its symbol lacks")
        if meaning and name in self.setting.definitions:
            self.unfolded[meaning] = None
        elif meaning:
            self.cite(Assumption("equation", (meaning.head,), meaning.body))
        return meaning

    def constraint(self, number: int) -> Term:
        """Return the relation of the assumption at this position in the setting, and record that it is used.

        Raises RejectedError if that assumption is not a constraint.
        """
        fact = self.setting.assumptions[number]
        if fact.kind != "constraint" or fact.value is None:
            raise RejectedError("it cites as a constraint what is not one")
        self.cite(fact)
        return fact.value
