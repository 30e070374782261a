"""Side conditions: what must hold for a term to have a value, such as a denominator that is not zero."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from derivations.kernel.scalar.core import NormaliserCore
from derivations.kernel.scalar.indices import Indices
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import NONPOSITIVE, STATED_SIGN
from derivations.kernel.scalar.signs import Signs
from derivations.kernel.work_limits import OutOfReachError, RejectedError, UndefinedError
from derivations.terms.operators import Op
from derivations.terms.term import Term


class SideConditions:
    """Collects what must hold for the terms met so far to be defined, such as that a denominator is not zero.

    The conditions are collected before anything cancels, so x/x needs x ≠ 0.
    """

    def __init__(self, core: NormaliserCore, indices: Indices, signs: Signs) -> None:
        self._core, self._indices, self._signs = core, indices, signs
        self._conditions: dict[Term, None] = {}

    def collected(self) -> list[Term]:
        """Return the conditions as relations, those on sizes first."""
        return [*self._indices.conditions(), *self._conditions]

    def require(self, condition: Term) -> None:
        """Record the side condition `a != 0`, `a > 0` or `a >= 0`, unless it is already known to hold.

        Raises UndefinedError for `a != 0` if a is always zero, and for `a > 0` if a is shown never to be positive.
        Raises RejectedError if the condition is new and the claim's conditions are already final.
        """
        subject, stated = condition.args[0], STATED_SIGN[condition.op]
        value = self._core.value(subject)
        if condition in self._conditions or (
            value.constant is not None and self._signs.of_ratio(value).implies(stated)
        ):
            return
        if not value:
            raise UndefinedError("it divides by, or takes the logarithm of, a term that is always zero")
        if condition.op == Op.NE:
            new = [
                prime
                for prime, power in value.factors()[1].items()
                if power > 0 and prime not in self._signs.nonzero_primes
            ]
            if not new or (self._core.sealed and self._signs.is_nonzero(value)):
                return
        elif (sign := self._signs.of(subject)).implies(stated):
            return
        elif condition.op == Op.GT and sign.implies(NONPOSITIVE):
            raise UndefinedError("it takes the logarithm of a term that is never positive")
        self.refuse_if_sealed("a denominator, root or logarithm")
        # A product of positive symbols and sizes is plainly positive, so no condition on it is listed.
        always = self._core.setting.positive.union(*[size.names for size in self._indices.sizes])
        if not (subject.names <= always and subject.ops <= {Op.SYM, Op.NUM, Op.PI, Op.MUL, Op.POW, Op.SQRT}):
            self._conditions[condition] = None
        if condition.op != Op.GE:
            self._note_nonzero(value)

    def _note_nonzero(self, value: Ratio) -> None:
        """Record that each factor of the value is not zero, nor what stands under a root among them."""
        for prime in value.factors()[1]:
            self._signs.nonzero_primes[prime] = None
            if (factor := self._core.ring.primes[prime].term()).op == Op.SQRT:
                self._note_nonzero(self._core.value(factor.args[0]))

    def record(self, condition: Term, what: str) -> None:
        """Record a side condition without trying to show it. `what` names the thing that needs it, for the error.

        Raises RejectedError if the claim's conditions are already final.
        """
        self.refuse_if_sealed(what)
        self._conditions[condition] = None

    def refuse_if_sealed(self, what: str) -> None:
        """Raise RejectedError if no new side condition may be added, as when a certificate is being checked.

        `what` names the thing that would need one, such as "a denominator", for the message.
        """
        if self._core.sealed:
            raise RejectedError(f"it has {what} that is neither the claim's own nor shown to be valid")

    @contextmanager
    def on_part_of_the_range(self) -> Iterator[None]:
        """Return a context manager in which to normalise a sum over only some indices, such as i from 2 to n.

        Such a summand is evaluated at every index, so its denominators get noted as nonzero even at indices that the
        sum skips. If the block noted such a fact about an indexed term, then on leaving it, the nonzero facts and
        normal forms cached in the block are discarded, and the cache of signs is cleared. An UndefinedError in the
        block becomes an OutOfReachError.
        """
        core, nonzero = self._core, self._signs.nonzero_primes
        tables: list[dict[Any, Any]] = [nonzero, *core.rules.caches]
        lengths, spreads = [len(table) for table in tables], len(core.spreads)
        try:
            yield
        except UndefinedError as error:
            raise OutOfReachError("a summand has no value at an index that its sum skips") from error
        new_primes = list(nonzero)[lengths[0] :]
        if any(atom.free for prime in new_primes for atom in core.ring.primes[prime].atoms()):
            for table, length in zip(tables, lengths, strict=True):
                while len(table) > length:
                    table.popitem()
            del core.spreads[spreads:]
            self._signs.forget()
