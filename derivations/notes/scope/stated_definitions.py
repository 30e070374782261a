"""Look up the definitions that a document gives a symbol, as seen from one step."""

from collections.abc import Iterable
from typing import NamedTuple

from derivations.notes.facts import DefinitionFact, FactSource
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.operators import Op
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
        return (not is_own or fact.side is None) and not _is_needless_partition(fact, builder)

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


def _is_needless_partition(fact: DefinitionFact, builder: InterpretationBuilder) -> bool:
    """True if another passage cuts a matrix into blocks, as X = [X_1 X_2] does, and the chain names no block."""
    body = fact.body
    if body is None or body.op != Op.MATRIX or fact.written_in.covers(builder.position):
        return False
    are_blocks = all(each.op == Op.SYM and each.data.bare == fact.head.data for each in body.args)
    return are_blocks and not names_a_block(builder, body.args)


def names_a_block(builder: InterpretationBuilder, blocks: Iterable[Term]) -> bool:
    """True if the step's chain has a symbol with the subscript of one of these blocks, as M_1 has that of X_1."""
    labels = {block.data.below for block in blocks}
    return any(name.below in labels for side in builder.link.chain for name in side.names)
