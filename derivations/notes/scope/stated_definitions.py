"""Look up the definitions that a document gives a symbol, as seen from one step."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derivations.notes.facts import DefinitionFact, FactSource
from derivations.notes.parsing.term_forms import has_events
from derivations.notes.scope.interpretation import InterpretationBuilder, once_per_step
from derivations.terms.distributions import CHI_SQUARED, FISHER, STUDENT
from derivations.terms.events import relations_in_events
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term


class CandidateMeaning(NamedTuple):
    """One formula, `body`, that a symbol may stand for. `source` is "stated", "convention" or "guess".

    With no body, the symbol is arbitrary; or, if `fact` is given, the text defines it in a way that could not be read.
    """

    body: Term | None
    source: FactSource
    fact: DefinitionFact | None = None


@once_per_step
def stated_definitions(builder: InterpretationBuilder, key: str) -> list[DefinitionFact]:
    """Return the notes' definitions of a symbol or function that may apply at the builder's step, the likeliest first.

    `key` is a symbol's name, or a function's name with brackets, such as "Q()". There are at most two, with different
    formulas: usually the one in force and the one before it. A definition just after the step, as in "where …", comes
    first, unless the step's own passage has already given one.
    """
    if (timeline := builder.facts.definitions.get(key)) is None:
        return []
    link, position = builder.link, builder.position

    def is_usable(fact: DefinitionFact) -> bool:
        """A formula is not checked against itself, though the later links of its chain are."""
        is_own = fact.link is not None and fact.link.chain is link.chain and fact.link.chain_index >= link.chain_index
        is_outdated = _is_needless_partition(fact, builder) or _solves_an_earlier_problem(fact, builder)
        return (not is_own or fact.side is None) and not is_outdated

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


def is_put_to_another_use(builder: InterpretationBuilder, fact: DefinitionFact, terms: Sequence[Term]) -> bool:
    """True if the definition `fact` is from an earlier section, and its letter plainly means something else by now.

    `terms` are the expressions around the builder's step. There are three signs of that:

    - The letter has since been given a named distribution.
    - It was defined by a sum or a mean, but `terms` use it as the upper limit of a sum, or as degrees of freedom.
    - It was defined by adding terms, as y_i = a + b x_i is, but `terms` treat it as binary, as in P(y_i = 1).
    """
    name, body = fact.head.data, fact.body
    if fact.link is None or body is None or fact.span.start >= builder.formula.extents.section.start:
        return False
    timeline = builder.facts.assumptions.get(name.whole)
    laws = (each for each in timeline.applying(builder.position) if each.assumption.kind == "law") if timeline else ()
    if any(each.span.start > fact.span.start and each.assumption.subjects[0].data == name for each in laws):
        return True
    if not name.slots:
        return not body.ops.isdisjoint((Op.SUM, Op.MEAN)) and any(name in each.names for each in _counts_in(terms))
    is_a_response = any(
        each.op == Op.EQ and each.args[0].data == name and each.args[1] is ONE for each in relations_in_events(terms)
    )
    return is_a_response and body.op == Op.ADD and not has_events(body)


def _counts_in(terms: Iterable[Term]) -> Iterator[Term]:
    """Yield the upper limit of each sum in the terms, and the degrees of freedom of each χ², t or F law."""
    for part in (part for term in terms if not term.ops.isdisjoint((Op.SUM, Op.LAW)) for part in term.walk()):
        if part.op == Op.SUM:
            yield part.args[3]
        elif part.op == Op.LAW and part.data in (CHI_SQUARED, STUDENT, FISHER):
            yield from part.args


def _is_needless_partition(fact: DefinitionFact, builder: InterpretationBuilder) -> bool:
    """True if another passage cuts a matrix into blocks, as X = [X_1 X_2] does, and the chain names no block."""
    body = fact.body
    if body is None or body.op != Op.MATRIX or fact.written_in.covers(builder.position):
        return False
    are_blocks = all(each.op == Op.SYM and each.data.bare == fact.head.data for each in body.args)
    return are_blocks and not names_a_block(builder, body.args)


def _solves_an_earlier_problem(fact: DefinitionFact, builder: InterpretationBuilder) -> bool:
    """True for a formula for c* or ĉ, if the text has since set out to minimise or maximise a function of c anew."""
    if fact.link is None:
        return False
    objectives = builder.facts.objectives.applying(builder.position)
    return any(
        each.sought and each.span.start > fact.link.position and each.is_solved_by(fact.head) for each in objectives
    )


def names_a_block(builder: InterpretationBuilder, blocks: Iterable[Term]) -> bool:
    """True if the builder's step, or its chain, has a symbol subscripted like one of these blocks of a matrix.

    M_1 has the subscript of the block X_1, for example.
    """
    labels = {block.data.below for block in blocks}
    return any(name.below in labels for side in builder.link.chain for name in side.names)
