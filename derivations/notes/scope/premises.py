"""The relations that a step may rest on: what is supposed, the equations being solved, and earlier claims."""

from collections.abc import Iterator

from derivations.notes.facts import DocumentFacts, FactSource, PremiseFact
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, Span
from derivations.notes.parsing.term_forms import factors, has_measured_decimal, has_moments
from derivations.notes.scope.interpretation import Interpretation, Suppositions
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ZERO, Term, equal, node

# How many premises back to look, and how many positions after its last mention an objective may still be solved.
_LOOK_BACK = 40
_SOLVING_REACH = 90
_MAX_SUPPOSED = 6
_MAX_LEMMAS = 3


def _near(facts: DocumentFacts, link: ChainLink, *kinds: str) -> list[tuple[PremiseFact, FactSource]]:
    """The premises of these kinds that apply to a step, the latest first. A chain is no premise of itself."""
    near = (each for each in facts.premises.before(link.position, _LOOK_BACK) if each.kind in kinds)
    others = (each for each in near if not (each.link and each.link.chain is link.chain))
    return [(each, source) for each in others if (source := each.source_at(link.position))]


def stated_values(facts: DocumentFacts, link: ChainLink) -> dict[Term, tuple[PremiseFact, FactSource]]:
    """The latest number that has been given for each symbol or moment."""
    return {
        each.relation.args[0]: (each, source)
        for each, source in reversed(_near(facts, link, "value", "hypothesis"))
        if each.relation.op == Op.EQ
    }


def _bears_on(relation: Term, names: frozenset[Symbol], link: ChainLink) -> bool:
    if not relation.names:  # It is about indices.
        return link.relation is None or relation.free <= link.relation.free
    return Op.CALL not in relation.ops and not relation.names.isdisjoint(names - {"n", "N"} or names)


def supposed(facts: DocumentFacts, link: ChainLink, plain: Interpretation) -> tuple[Suppositions, Suppositions]:
    """The hypotheses and values that are stated here; and those together with the ones that may still be meant."""
    names = plain.setting.reach(*plain.claims) | link.names
    found: dict[Term, tuple[PremiseFact, FactSource]] = {}
    for each, source in _near(facts, link, "hypothesis", "value"):
        relation = each.relation
        is_exact_value = each.kind == "value" and relation.names <= names and not has_measured_decimal(relation)
        if is_exact_value or (each.kind == "hypothesis" and _bears_on(relation, names, link)):
            # A later value for the same thing takes the place of an earlier one.
            found.setdefault(relation.args[0] if relation.op == Op.EQ else relation, (each, source))
    near = list(found.values())[:_MAX_SUPPOSED][::-1]
    return Suppositions(tuple(each for each in near if each[1] == "stated")), Suppositions(tuple(near))


def _first_order_conditions(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink
) -> list[tuple[PremiseFact, FactSource]]:
    """Each derivative of the latest objective is zero, once the text sets out to solve."""
    objectives = facts.objectives.applying(link.position)
    is_set = any(Op.DIFF in each.relation.ops for each, _ in _near(facts, link, "equation"))
    is_solving = is_set or facts.topic_at("solving", link.position) is not None
    if not objectives or not is_solving or link.position - objectives[0].span.start > _SOLVING_REACH:
        return []
    latest = objectives[0]
    name = latest.function.data if latest.function.op in (Op.SYM, Op.CALL) else None
    same = [each for each in objectives if each.function is latest.function or (name and each.function.data == name)]
    slopes = {each.variable: node(Op.DIFF, each.function, each.variable) for each in reversed(same)}
    source: FactSource = "stated" if text.formulas[link.position].extents.passage.covers(latest.span.start) else "guess"
    span = Span(link.position, link.position + 1)
    return [(PremiseFact(span=span, relation=equal(slope, ZERO), kind="equation"), source) for slope in slopes.values()]


def being_solved(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, hypotheses: Suppositions
) -> Suppositions | None:
    """The equations that have been set up before this row, if any. A hat or a star on an unknown marks its solution."""
    terms = [side.term for side in link.chain if side.term]
    if any(Op.DIFF in term.ops for term in terms):
        return None
    derived = _first_order_conditions(text, facts, link)
    written = [each for each in _near(facts, link, "equation")[:4] if Op.DIFF not in each[0].relation.ops]
    # The errors are those at the true coefficients, not at the solution.
    if derived and any(name.bare in ERROR_LETTERS[:2] for name in link.names):
        return None
    equations = derived or written
    relations = [each.relation for each, _ in equations]
    if not equations or (any(map(has_moments, terms)) and not any(map(has_moments, relations)) and not derived):
        return None
    unknowns = sorted({name for relation in relations if derived for name in relation.args[0].args[1].names})
    aliases = {
        twin: name for name in unknowns for twin in _names_of_solution(name) if twin not in unknowns and not name.slots
    }
    names = frozenset().union(*[term.names for term in terms])
    if any(alias in names and name in names for alias, name in aliases.items()):
        return None  # The text tells the unknown from its solution.
    subject = link.chain[0].term
    if subject and subject.op == Op.SYM and derived and subject.data not in (*unknowns, *aliases):
        return None  # It is a formula for something else.
    if derived and names.isdisjoint([*unknowns, *aliases]):
        return None
    return Suppositions((*hypotheses.premises, *equations), tuple(unknowns), tuple(sorted(aliases.items())))


def _names_of_solution(unknown: Symbol) -> list[Symbol]:
    return [unknown.with_accent(HAT), unknown.with_accent(r"\tilde"), unknown.with_accent(""), unknown.with_above("*")]


def _occurs(part: Term, whole: Term) -> bool:
    """Whether it is a subterm, or a run of the factors of one."""
    if not part.names <= whole.names:
        return False
    run = factors(part)
    products = (factors(each) for each in whole.walk())
    return any(each[at : at + len(run)] == run for each in products for at in range(len(each) - len(run) + 1))


def lemmas(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, plain: Interpretation, hypotheses: Suppositions
) -> Iterator[Suppositions]:
    """Frames with earlier claims: the row that an arrow comes from, and those whose subject this step writes out."""
    if link.relation is None:
        return
    earlier = [
        each for each, _ in _near(facts, link, "lemma", "value") if set(each.relation.args) != set(link.relation.args)
    ]
    is_row = text.formulas[link.position].follows_an_arrow and link.is_first
    behind = plain.setting.reach(*plain.claims) | link.names
    usable = [
        each
        for k, each in enumerate(earlier)
        if Op.CALL not in each.relation.ops and not has_measured_decimal(each.relation) and each.relation.names
        if (is_row and k == 0) or _occurs(each.relation.args[0], link.relation) or _is_about(each.relation, behind)
    ]
    latest = list({each.relation.args[0]: each for each in reversed(usable)}.values())
    latest = sorted(latest, key=lambda each: -each.span.start)[:_MAX_LEMMAS]
    groups = [(each,) for each in latest] + [tuple(latest)] * (len(latest) > 1)
    for group in groups:
        # Lemmas are no help unless they speak of a symbol that has no meaning, if there is one.
        spoken_of = plain.setting.reach(*[each.relation for each in group])
        is_freeing = any(each.relation.args[0].data in plain.setting.definitions for each in group)
        if is_freeing or not plain.one_sided_unknowns or not plain.one_sided_unknowns.isdisjoint(spoken_of):
            yield Suppositions((*hypotheses.premises, *[(each, "guess") for each in group]))


def _is_about(relation: Term, names: frozenset[Symbol]) -> bool:
    """Whether it says that something in these letters alone is 0 or 1, as Σ c_i = 0 does."""
    return relation.args[1].op in (Op.NUM, Op.IDENTITY) and relation.names <= names
