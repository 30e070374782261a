"""The rules of one normaliser. A subject, such as moments or matrices, extends the scalar core by adding to them.

There are two kinds. A *table* has one rule for each operator. A *hook* is a list of functions that are tried in order;
each returns None to decline.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from derivations.kernel.scalar.monomials import Monomial
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import SignSet
from derivations.terms.operators import Operator
from derivations.terms.setting import Setting
from derivations.terms.term import Term

Answer = TypeVar("Answer")


class Differentiator(Protocol):
    """The interface of the object that each rule of differentiation receives, to differentiate subterms with.

    `variable` is the symbol with respect to which the derivative is taken, and `setting` has the definitions and
    assumptions. `of(term)` returns a term's derivative.
    """

    # The symbol with respect to which it is taken.
    variable: Term
    setting: Setting

    def of(self, term: Term) -> Term:
        """Return the derivative of a term."""


class Rules:
    """A normaliser's rules for each operator's normal form, sign and derivative, and hooks that override them.

    Each extension, such as moments or matrices, adds its rules here. Every rule is trusted.
    """

    def __init__(self) -> None:
        # Tables.
        # The normal form of a term that is a number.
        self.value: dict[Operator, Callable[[Term], Ratio]] = {}
        # The signs that a term's written form allows. With no rule, any sign is possible.
        self.sign: dict[Operator, Callable[[Term], SignSet]] = {}
        # The derivative of a term, as another term. With no rule, the derivative is out of reach.
        self.derivative: dict[Operator, Callable[[Differentiator, Term], Term]] = {}
        # Simplifies products of the atoms that have this operator, as in (√a)² = a.
        self.reduction: dict[Operator, Callable[[Ratio], Ratio]] = {}

        # Hooks. The first three are tried before the table of the same name.
        self.value_hooks: list[Callable[[Term], Ratio | None]] = []
        self.sign_hooks: list[Callable[[Term], SignSet | None]] = []
        self.derivative_hooks: list[Callable[[Differentiator, Term], Term | None]] = []
        # The sign of a product, from its factors.
        self.product_sign_hooks: list[Callable[[Sequence[Term]], SignSet | None]] = []
        # The sum of a monomial over the whole range of an index.
        self.power_sum_hooks: list[Callable[[Monomial, Term], Ratio | None]] = []
        # The normal form, as a term, of something that may not be a number.
        self.normal_term_hooks: list[Callable[[Term], Term | None]] = []

        # Each says whether a term is something other than a number, such as a matrix.
        self.non_number_tests: list[Callable[[Term], bool]] = []
        # Operators whose terms are often sums of squares, and so may show the signs of their factors.
        self.spread_operators: set[Operator] = set()
        # Operators whose value can depend on a symbol that is not written in them, as a mean depends on a parameter.
        self.implicit_operators: set[Operator] = set()
        # Caches of normal forms. Entries are dropped, newest first, if a side condition that they used is withdrawn.
        self.caches: list[dict[Term, Any]] = []


def first_answer(hooks: Iterable[Callable[..., Answer | None]], *arguments: object) -> Answer | None:
    """Call each hook with the arguments, and return the first answer that is not None."""
    for hook in hooks:
        if (answer := hook(*arguments)) is not None:
            return answer
    return None
