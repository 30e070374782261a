"""Look up the definitions that a document gives a symbol, as seen from one step."""

from typing import NamedTuple

from derivations.notes.facts import DefinitionFact, FactSource
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.term import Term


class CandidateMeaning(NamedTuple):
    """One thing that a symbol may stand for, with its source.

    With no body, the symbol is arbitrary; or, if `fact` is given, the text defines it in a way that was not read.
    """

    body: Term | None
    source: FactSource
    fact: DefinitionFact | None = None


def stated_definitions(builder: InterpretationBuilder, key: str) -> list[DefinitionFact]:
    """Return at most two definitions with this `definition_key`, the likeliest first, each with a different body.

    They are the one in force and the one before it. One that follows the step closely comes first, unless the step's
    own passage has already given one.
    """
    if (timeline := builder.facts.definitions.get(key)) is None:
        return []
    link, position = builder.link, builder.position

    def is_usable(fact: DefinitionFact) -> bool:
        """A formula is not checked against itself, though the later links of its chain are."""
        is_own = fact.link is not None and fact.link.chain is link.chain and fact.link.chain_index >= link.chain_index
        return not is_own or fact.side is None

    found = list(filter(is_usable, timeline.applying(position, 6)))
    # Past its own section, a formula that may have been a mere claim yields to a definition that is still in force.
    found.sort(key=lambda each: each.is_checked and not each.span.covers(position))
    coming = timeline.after(position)
    if coming and is_usable(coming) and not (found and found[0].written_in.covers(position)):
        extents = builder.formula.extents
        nearby = extents.paragraph if found else extents.division
        if nearby.covers(coming.span.start):
            found.insert(0, coming)
    # Each body is represented by its likeliest definition, and ranked by its least likely.
    by_body = {each.body: each for each in reversed(found)}
    ranked = list(reversed(by_body.values()))
    # A definition that is given again, in so many words, is in force again.
    if found and not found[0].is_checked and found[0].span.covers(position):
        ranked.sort(key=lambda each: each is not found[0])
    return ranked[:2]
