"""The rules of one normaliser. A subject, such as moments or matrices, extends the scalar core by adding to them.

There are two kinds. A *table* has one rule for each operator. A *hook* is a list of functions that are tried in order;
each returns None to decline.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from derivations.kernel.scalar.monomials import Monomial
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import SignSet
from derivations.terms.operators import Operator
from derivations.terms.setting import Setting
from derivations.terms.term import Term

Answer = TypeVar("Answer")


class Differentiator(Protocol):
    """A derivative that is being taken, as a rule of differentiation sees it."""

    # The symbol with respect to which it is taken.
    variable: Term
    setting: Setting

    def of(self, term: Term) -> Term:
        """Return the derivative of a term."""


@dataclass
class Rules:
    """Everything that a subject can add to the scalar core. Each rule is trusted."""

    # Tables.
    # The normal form of a term that is a number.
    value: dict[Operator, Callable[[Term], Ratio]] = field(default_factory=dict)
    # The signs that a term's written form allows. With no rule, any sign is possible.
    sign: dict[Operator, Callable[[Term], SignSet]] = field(default_factory=dict)
    # The derivative of a term, as another term. With no rule, the derivative is out of reach.
    derivative: dict[Operator, Callable[[Differentiator, Term], Term]] = field(default_factory=dict)
    # Simplifies products of the atoms that have this operator, as in (√a)² = a.
    reduction: dict[Operator, Callable[[Ratio], Ratio]] = field(default_factory=dict)

    # Hooks. The first three are tried before the table of the same name.
    value_hooks: list[Callable[[Term], Ratio | None]] = field(default_factory=list)
    sign_hooks: list[Callable[[Term], SignSet | None]] = field(default_factory=list)
    derivative_hooks: list[Callable[[Differentiator, Term], Term | None]] = field(default_factory=list)
    # The sign of a product, from its factors.
    product_sign_hooks: list[Callable[[Sequence[Term]], SignSet | None]] = field(default_factory=list)
    # The sum of a monomial over the whole range of an index.
    power_sum_hooks: list[Callable[[Monomial, Term], Ratio | None]] = field(default_factory=list)
    # The normal form, as a term, of something that may not be a number.
    normal_term_hooks: list[Callable[[Term], Term | None]] = field(default_factory=list)

    # Each says whether a term is something other than a number, such as a matrix.
    non_number_tests: list[Callable[[Term], bool]] = field(default_factory=list)
    # Operators whose terms are often sums of squares, and so may show the signs of their factors.
    spread_operators: set[Operator] = field(default_factory=set)
    # Operators whose value can depend on a symbol that is not written in them, as a mean depends on a parameter.
    implicit_operators: set[Operator] = field(default_factory=set)
    # Caches of normal forms. Entries are dropped, newest first, if a side condition that they used is withdrawn.
    caches: list[dict[Term, Any]] = field(default_factory=list)


def first_answer(hooks: Iterable[Callable[..., Answer | None]], *arguments: object) -> Answer | None:
    """Call each hook with the arguments, and return the first answer that is not None."""
    for hook in hooks:
        if (answer := hook(*arguments)) is not None:
            return answer
    return None
