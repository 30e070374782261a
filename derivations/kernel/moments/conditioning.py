"""What a moment is conditional on, and which atoms are therefore known."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.operators import BINDERS, RELATIONS, Op
from derivations.terms.term import Term, equal, sorted_by_key, sym

# The conditions of a moment, sorted: random atoms, other normal forms, and whole sequences (`Op.ALL`).
GivenTerms = tuple[Term, ...]


class Conditioning:
    """Works out what a conditional moment such as E[Y | X] is conditional on, and which terms are constant given that.

    It parses the conditions, lists the symbols that are still random, and evaluates a moment at an event X = x.
    """

    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._normaliser = normaliser
        self._random = normaliser.setting.random
        self._random_symbols: dict[tuple[Term, GivenTerms], list[Term]] = {}

    def is_constant_given(self, term: Term, given: GivenTerms) -> bool:
        """True if a normal form is a constant to a moment with these conditions: it is fixed, or a function of them."""
        return not self.random_symbols(term, given)

    def random_symbols(self, term: Term, given: GivenTerms) -> list[Term]:
        """Return the random symbols on which a normal form depends, other than those given.

        For a symbol under a sum, it returns the whole sequence, as an `Op.ALL` term.
        """
        if self._random.isdisjoint(term.names) or term in given:
            return []
        if (term, given) not in self._random_symbols:
            self._random_symbols[term, given] = sorted_by_key(set(self._find_random_symbols(term, given)))
        return self._random_symbols[term, given]

    def _find_random_symbols(self, term: Term, given: GivenTerms) -> list[Term]:
        if term.op in (Op.SYM, Op.ALL):
            return [term] if term.data in self._random and Term(Op.ALL, (), term.data) not in given else []
        if term.op in BINDERS:
            bound = term.args[1]
            inner = self.random_symbols(
                term.args[0], tuple(condition for condition in given if bound not in condition.free)
            )
            return [Term(Op.ALL, (), symbol.data) if bound in symbol.free else symbol for symbol in inner]
        # A conditional mean is a function of its conditions alone, and a mean at an event is a number.
        parts = [c for c in term.args[1:] if c.op != Op.EQ] if term.op == Op.E else term.args
        return [symbol for part in parts for symbol in self.random_symbols(part, given)]

    def read(self, conditions: Iterable[Term]) -> tuple[GivenTerms, dict[Term, Term]]:
        """Parse the conditions after the bar in E[… | …], and return the pair (given, events).

        `given` is a sorted tuple of the random quantities conditioned on, in normal form; a condition that is not
        random is dropped. `events` maps X to x for each condition X = x, and each such X is in `given` too. Raises
        OutOfReachError for any other kind of event, such as X > 0.
        """
        given, events = set(), {}
        for condition in conditions:
            subject = condition.args[0] if condition.op in RELATIONS else condition
            generator = self._whole(subject.data) if subject.op == Op.ALL else self._generator(subject)
            if condition.op in RELATIONS:
                value = self._normaliser.normal_term(condition.args[1])
                simple = (
                    condition.op == Op.EQ and generator is subject and subject.op == Op.SYM and subject not in events
                )
                if not self.is_constant_given(value, ()) or (generator and not simple):
                    raise OutOfReachError("a moment is conditional on an event other than variable = value")
                if generator:
                    events[generator] = value
            if generator:
                given.add(generator)
        return tuple(sorted_by_key(given)), events

    def _generator(self, term: Term) -> Term | None:
        """A normal form that carries the same information as the term, as Σx does for x̄. None if the term is fixed."""
        if not self._normaliser.is_number(term):
            whole = self._normaliser.normal_term(term)
            return None if self.is_constant_given(whole, ()) else whole
        value = self._normaliser.value(term)
        parts = [part for part in value.collect(lambda atom: not self.is_constant_given(atom, ())) if part[0]]
        if not parts:
            return None
        (monomial, scale), *more = parts
        if not more and len(monomial) == 1 and monomial[0][1] == 1 and self._normaliser.signs.is_nonzero(scale):
            return monomial[0][0]
        return value.term()

    def _whole(self, name: str) -> Term | None:
        """The same for a whole sequence: with x fixed, to know every y is to know every error."""
        if "#" not in name:
            return self._generator(sym(name))
        if self._normaliser.setting.meaning(name) is None:
            return Term(Op.ALL, (), name) if name in self._random else None
        variable = self._normaliser.indices.new_index(
            self._normaliser.indices.normal_position(self._normaliser.setting.size), ()
        )
        member = self._generator(sym(name, *[variable] * name.count("#")))
        if member is None:
            return None
        if member.op != Op.SYM or member.args != (variable,) or name.count("#") != 1:
            raise OutOfReachError("a moment is conditional on a sequence that mixes several random ones")
        return Term(Op.ALL, (), member.data)

    def at_events(self, value: Ratio, events: Mapping[Term, Term]) -> Ratio:
        """Return a conditional moment at these values of its conditions: E[Y | X = x], from E[Y | X].

        `events` maps each X to its x; if it is empty, the value is unchanged. Otherwise it raises OutOfReachError if
        the value also depends on a random variable that `events` lacks.
        """
        if not events:
            return value

        def at(term: Term) -> Term:
            if term in events or self.is_constant_given(term, ()):
                return events.get(term, term)
            if term.op == Op.E and all(c in events for c in term.args[1:]):
                return self._atom(term.with_args([term.args[0], *[equal(c, events[c]) for c in term.args[1:]]]))
            if term.op in BINDERS or term.op in (Op.E, Op.SYM):
                raise OutOfReachError("a moment is conditional on both events and variables")
            return term.with_args(map(at, term.args))

        return self._normaliser.value(at(value.term()))

    def _atom(self, term: Term) -> Term:
        """Make the term an atom, so that it is not normalised again, and return it."""
        self._normaliser.atom(term)
        return term
