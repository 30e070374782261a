"""End what was supposed when words leave it behind, as "otherwise" and "now let a be arbitrary" do."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.facts import ScopedFact
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol

_Fact = TypeVar("_Fact", bound=ScopedFact)
_SUPPOSED = ("hypothesis", "value")
# How many facts of one list back a sentence may end one.
_LOOK_BACK = 40
# How many tokens may stand between a symbol and a word such as "arbitrary".
_REACH = 3


class WithdrawalReader:
    """Makes guesses of the suppositions in `found` that a sentence gives up.

    Give it the sentences in order, each before its own relations are read.
    """

    def __init__(self, found: FactCollector) -> None:
        self._found = found
        self._previous: TokenisedSentence | None = None
        # The latest sentence that supposed something, unless a whole paragraph has come since.
        self._supposing: TokenisedSentence | None = None

    def read(self, prose: TokenisedSentence) -> None:
        """End the last supposition if the sentence turns to the other case, and any on a symbol that it sets free."""
        self._note_supposition(prose)
        found, start = self._found, prose.sentence.extents.sentence.start
        if self._supposing and _leaves_the_case(prose):
            self._end_what_is_supposed_in(self._supposing, start)
        for name, is_arbitrary in _lone_symbols(prose):
            if is_arbitrary or "change" in prose.topics:
                self._end_hypotheses_on(name, start)
            if is_arbitrary:
                _end(found.definitions.get(name, []), start, lambda _: True)

    def _note_supposition(self, prose: TokenisedSentence) -> None:
        """Bring `_supposing` up to date, now that the sentence before `prose` has been read."""
        previous, self._previous = self._previous, prose
        if previous is None:
            return
        extents = previous.sentence.extents
        has_a_premise = any(
            each.kind in _SUPPOSED and extents.sentence.covers(each.span.start) for each in self._found.premises[-1:]
        )
        if "suppose" in previous.cues or has_a_premise:
            self._supposing = previous
        elif self._supposing and self._supposing.sentence.extents.paragraph != extents.paragraph:
            self._supposing = None

    def _end_hypotheses_on(self, name: Symbol, position: int) -> None:
        _end(self._found.premises, position, lambda each: each.kind in _SUPPOSED and name in each.relation.names)

    def _end_what_is_supposed_in(self, prose: TokenisedSentence, position: int) -> None:
        found, sentence = self._found, prose.sentence.extents.sentence

        def is_its_own(fact: ScopedFact) -> bool:
            return sentence.covers(fact.span.start)

        _end(found.premises, position, lambda each: each.kind in _SUPPOSED and is_its_own(each))
        if "suppose" in prose.cues:
            for assumptions in found.assumptions.values():
                _end(assumptions, position, is_its_own)
            # "Suppose a = b" is recorded as a definition of a.
            supposed = [each for at, each in prose.formulas() if prose.leads.get(at) == "suppose"]
            links = {link for each in supposed for link in each.links}
            for name in {name for link in links for name in link.left.names}:
                _end(found.definitions.get(name, []), position, lambda each: each.link in links)


def _end(facts: list[_Fact], position: int, is_given_up: Callable[[_Fact], bool]) -> None:
    """Make guesses, from `position` on, of those of the earlier facts that are in force there and are given up."""
    for at in range(max(len(facts) - _LOOK_BACK, 0), len(facts)):
        fact = facts[at]
        if fact.span.start < position < fact.span.end and is_given_up(fact):
            facts[at] = fact.ended_at(position)


def _leaves_the_case(prose: TokenisedSentence) -> bool:
    """True for "otherwise, a = b" and "if not, a = b", for "drop this assumption", and for a contradiction."""
    tokens = prose.tokens
    is_if_not = len(tokens) > 2 and "if" in tokens[0].cues and "not" in tokens[1].cues and tokens[2].text == ","
    turns = is_if_not or any("otherwise" in each.cues for each in tokens[:2])
    is_dropped = prose.cues >= {"removal", "assumption"}
    # A contradiction is reached under the supposition, so a sentence that has a step still needs it.
    return turns or is_dropped or ("contradiction" in prose.cues and not any(each.is_relation for each in tokens))


def _lone_symbols(prose: TokenisedSentence) -> Iterator[tuple[Symbol, bool]]:
    """Yield each symbol that is a formula of its own, and whether words such as "for any" call it arbitrary."""
    tokens = prose.tokens
    for at, _ in prose.formulas():
        names = [each.data for each in tokens[at].listed_terms if each.op == Op.SYM and not each.args]
        before = [each for each in tokens[max(at - _REACH, 0) : at] if not each.formula and not each.joins_a_list]
        while before and before[-1].cues & {"constant", "parameter", "matrix"}:
            before.pop()
        after = tokens[at + 1 : at + 1 + _REACH]
        is_said = bool(after) and "is" in after[0].cues and any("arbitrary" in each.cues for each in after)
        yield from ((name, is_said or any("arbitrary" in each.cues for each in before[-1:])) for name in names)
