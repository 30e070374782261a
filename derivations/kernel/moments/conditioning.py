"""What a moment is conditional on, and which atoms are therefore known."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import BINDERS, RELATIONS, Op
from derivations.terms.term import Term, by_key, equal, sym

# Random atoms, other normal forms and whole sequences (`all`), sorted.
Given = tuple[Term, ...]


class Conditioning:
    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._normaliser = normaliser
        self._random = normaliser.setting.random
        self._leaves: dict[tuple[Term, Given], list[Term]] = {}

    def known(self, term: Term, given: Given) -> bool:
        return not self.leaves(term, given)

    def leaves(self, term: Term, given: Given) -> list[Term]:
        """The random symbols, not given, on which a normal form depends; under a sum, their whole sequences."""
        if self._random.isdisjoint(term.names) or term in given:
            return []
        if (term, given) not in self._leaves:
            self._leaves[term, given] = by_key(set(self._new_leaves(term, given)))
        return self._leaves[term, given]

    def _new_leaves(self, term: Term, given: Given) -> list[Term]:
        if term.op in (Op.SYM, Op.ALL):
            return [term] if term.data in self._random and Term(Op.ALL, (), term.data) not in given else []
        if term.op in BINDERS:
            bound = term.args[1]
            inner = self.leaves(term.args[0], tuple(condition for condition in given if bound not in condition.free))
            return [Term(Op.ALL, (), leaf.data) if bound in leaf.free else leaf for leaf in inner]
        # A conditional mean is a function of its conditions alone, and a mean at an event is a number.
        parts = [c for c in term.args[1:] if c.op != Op.EQ] if term.op == Op.E else term.args
        return [leaf for part in parts for leaf in self.leaves(part, given)]

    def read(self, conditions: Iterable[Term]) -> tuple[Given, dict[Term, Term]]:
        """The conditions in normal form, less the fixed ones; and the value that each event gives its variable."""
        given, events = set(), {}
        for condition in conditions:
            subject = condition.args[0] if condition.op in RELATIONS else condition
            generator = self._whole(subject.data) if subject.op == Op.ALL else self._generator(subject)
            if condition.op in RELATIONS:
                value = self._normaliser.normal_term(condition.args[1])
                simple = (
                    condition.op == Op.EQ and generator is subject and subject.op == Op.SYM and subject not in events
                )
                if not self.known(value, ()) or (generator and not simple):
                    raise OutOfReachError("a moment is conditional on an event other than variable = value")
                if generator:
                    events[generator] = value
            if generator:
                given.add(generator)
        return tuple(by_key(given)), events

    def _generator(self, term: Term) -> Term | None:
        """What carries the same information: Σx for x̄. None if the term is fixed."""
        if not self._normaliser.is_number(term):
            whole = self._normaliser.normal_term(term)
            return None if self.known(whole, ()) else whole
        value = self._normaliser.value(term)
        parts = [part for part in value.collect(lambda atom: not self.known(atom, ())) if part[0]]
        if not parts:
            return None
        (monomial, scale), *more = parts
        if not more and len(monomial) == 1 and monomial[0][1] == 1 and self._normaliser.signs.is_nonzero(scale):
            return monomial[0][0]
        return value.term()

    def _whole(self, name: str) -> Term | None:
        """The same for a sequence: with x fixed, to know every y is to know every error."""
        if "#" not in name:
            return self._generator(sym(name))
        if self._normaliser.setting.meaning(name) is None:
            return Term(Op.ALL, (), name) if name in self._random else None
        variable = self._normaliser.indices.bound(self._normaliser.indices.position(self._normaliser.setting.size), ())
        member = self._generator(sym(name, *[variable] * name.count("#")))
        if member is None:
            return None
        if member.op != Op.SYM or member.args != (variable,) or name.count("#") != 1:
            raise OutOfReachError("a moment is conditional on a sequence that mixes several random ones")
        return Term(Op.ALL, (), member.data)

    def at_events(self, value: Ratio, events: Mapping[Term, Term]) -> Ratio:
        """E[Y | X = x] is E[Y | X], a function of X, taken at x."""
        if not events:
            return value

        def at(term: Term) -> Term:
            if term in events or self.known(term, ()):
                return events.get(term, term)
            if term.op == Op.E and all(c in events for c in term.args[1:]):
                return self._atom(term.with_args([term.args[0], *[equal(c, events[c]) for c in term.args[1:]]]))
            if term.op in BINDERS or term.op in (Op.E, Op.SYM):
                raise OutOfReachError("a moment is conditional on both events and variables")
            return term.with_args(map(at, term.args))

        return self._normaliser.value(at(value.term()))

    def _atom(self, term: Term) -> Term:
        self._normaliser.atom(term)
        return term
