"""The definitions that a document has given a symbol, as seen from one step."""

from typing import NamedTuple

from derivations.notes.facts import DefinitionFact, FactSource
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.term import Term


class CandidateMeaning(NamedTuple):
    """One thing that a symbol may mean. With no body it is arbitrary or, if the text defines it, opaque."""

    body: Term | None
    source: FactSource
    meaning: DefinitionFact | None = None


def stated_definitions(builder: InterpretationBuilder, key: str) -> list[DefinitionFact]:
    """The definition in force, and the one before it; or else one that is about to come."""
    if (timeline := builder.facts.definitions.get(key)) is None:
        return []
    link = builder.link

    def is_usable(meaning: DefinitionFact) -> bool:
        """A formula is not checked against itself, though the later links of its chain are."""
        is_own = (
            meaning.link is not None
            and meaning.link.chain is link.chain
            and meaning.link.chain_index >= link.chain_index
        )
        return not is_own or meaning.side is None

    found = list(filter(is_usable, timeline.applying(builder.position, 6)))
    # Past its own section, a formula that may have been a mere claim yields to a definition that is still in force.
    found.sort(key=lambda each: each.is_checked and not each.span.covers(builder.position))
    coming = timeline.after(builder.position)
    if coming and is_usable(coming) and not (found and found[0].written_in.covers(builder.position)):
        extents = builder.formula.extents
        near = extents.paragraph if found else extents.division
        found = [coming, *found] if near.covers(coming.span.start) else found
    return list({each.body: each for each in reversed(found)}.values())[::-1][:2]
