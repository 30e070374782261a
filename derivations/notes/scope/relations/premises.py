"""Find the relations that a step may use: hypotheses, values, equations being solved, and earlier claims."""

from collections.abc import Iterator

from derivations.notes.facts import DocumentFacts, FactSource, PremiseFact, PremiseKind
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, Span
from derivations.notes.parsing.term_forms import (
    factors,
    has_measured_decimal,
    has_moments,
    is_likelihood,
    names_a_solution,
    unsquared,
)
from derivations.notes.scope.assumptions.laws import null_hypothesis
from derivations.notes.scope.interpretation import Interpretation, Suppositions
from derivations.notes.scope.relations.supposed_events import is_supposed_event
from derivations.terms.events import relations_in_events
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.sampling import has_limits
from derivations.terms.symbol import HAT, TILDE, Symbol
from derivations.terms.term import ZERO, Term, equal, node

# How many premises back to look, and how many positions after its last mention an objective may still be solved.
_LOOK_BACK = 40
_SOLVING_REACH = 90
_MAX_SUPPOSED = 6
_MAX_LEMMAS = 4


def _nearby_premises(
    facts: DocumentFacts, link: ChainLink, *kinds: PremiseKind
) -> list[tuple[PremiseFact, FactSource]]:
    """Return the premises of these kinds that apply to a step, the latest first, except those of its own chain."""
    near = (each for each in facts.premises.before(link.position, _LOOK_BACK) if each.kind in kinds)
    others = (each for each in near if not (each.link and each.link.chain is link.chain))
    return [(each, source) for each in others if (source := each.source_at(link.position))]


def recent_equations(facts: DocumentFacts, link: ChainLink) -> dict[Term, tuple[PremiseFact, FactSource]]:
    """Return the values that the notes give or suppose shortly before the step `link`, such as n = 20, by left side.

    Each entry is (the statement, its source). The source is "stated" if the statement is still in force at the step,
    and otherwise "guess". The right side need not be a number. Of several statements with one left side, the latest
    wins.
    """
    return {
        each.relation.args[0]: (each, source)
        for each, source in reversed(_nearby_premises(facts, link, "value", "hypothesis"))
        if each.relation.op == Op.EQ
    }


def earlier_conclusions(facts: DocumentFacts, link: ChainLink) -> list[PremiseFact]:
    """Return a = c for each chain a = b = c claimed shortly before the step `link` in its section, the latest first.

    Those with rounded decimals are left out.
    """
    return [each for each, _ in _nearby_premises(facts, link, "lemma") if not has_measured_decimal(each.relation)]


def _bears_on(relation: Term, names: frozenset[Symbol], link: ChainLink) -> bool:
    """True if a hypothesis shares a symbol with the step or, if it has only indices, is about the step's own."""
    if not relation.names:  # It is about indices.
        return link.relation is None or relation.free <= link.relation.free
    return Op.CALL not in relation.ops and not relation.names.isdisjoint(names - {"n", "N"} or names)


def _is_given_up(hypothesis: Term, link: ChainLink) -> bool:
    """True if the hypothesis makes a moment zero, and the step's right side still has that moment."""
    moment, value = hypothesis.args
    is_zero_moment = hypothesis.op == Op.EQ and value is ZERO and moment.op in MOMENTS
    return is_zero_moment and link.right.term is not None and moment in link.right.term.walk()


def hypotheses_at(facts: DocumentFacts, link: ChainLink, plain: Interpretation) -> tuple[Suppositions, Suppositions]:
    """Return the suppositions, such as "if x̄ = 0", and the given values that are relevant to the step `link`.

    There are two sets. The first has only those in force at the step. The second adds earlier ones that may have
    lapsed, as guesses. `plain` is the step as understood without any. A supposed value of a letter that is random in
    the step is an event, and is in neither.
    """
    names = plain.setting.names_used_by(*plain.claims) | link.names
    if has_limits(plain.claims[0]):  # What is supposed of x bears on the limit of a sum of the x_i.
        names |= {name.whole for name in names}
    found: dict[Term, tuple[PremiseFact, FactSource]] = {}
    for each, source in _nearby_premises(facts, link, "hypothesis", "value"):
        relation = each.relation
        if (source == "guess" and _is_given_up(relation, link)) or is_supposed_event(relation, plain):
            continue
        is_exact_value = each.kind == "value" and relation.names <= names and not has_measured_decimal(relation)
        if is_exact_value or (each.kind == "hypothesis" and _bears_on(relation, names, link)):
            # A later value for the same thing takes the place of an earlier one.
            found.setdefault(relation.args[0] if relation.op == Op.EQ else relation, (each, source))
    for each in null_hypothesis(facts, link):
        found.setdefault(each.relation.args[0], (each, "guess"))
    near = list(found.values())[:_MAX_SUPPOSED][::-1]
    return Suppositions(tuple(each for each in near if each[1] == "stated")), Suppositions(tuple(near))


def supposed_event(text: ParsedDocument, facts: DocumentFacts, link: ChainLink, plain: Interpretation) -> Term | None:
    """Return an event, such as Y = 0 for a random Y, that the step's paragraph supposes; or None.

    Such a supposition restricts the outcomes, so it cannot be assumed as an ordinary hypothesis when the step `link` is
    checked. An event that the step itself writes, as E[X | Y = 0] does, is not returned. `plain` is the step as
    understood without hypotheses, and says which letters are random.
    """
    paragraph = text.formulas[link.position].extents.paragraph
    near = _nearby_premises(facts, link, "hypothesis", "value") if plain.setting.random else []
    stated = (each.relation for each, source in near if source == "stated" and paragraph.covers(each.span.start))
    events = (each for each in stated if is_supposed_event(each, plain))
    return next((each for each in events if each not in relations_in_events(plain.claims)), None)


def _first_order_conditions(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink
) -> list[tuple[PremiseFact, FactSource]]:
    """Return "derivative = 0" for each variable of the latest objective, if the text has set out to solve."""
    objectives = facts.objectives.applying(link.position)
    is_set = any(Op.DIFF in each.relation.ops for each, _ in _nearby_premises(facts, link, "equation"))
    is_solution = any(each.is_solved_by(unsquared(link.chain[0].term or ZERO)) for each in objectives[:4])
    is_of_a_likelihood = any(is_likelihood(part) for each in objectives[:1] for part in each.function.walk())
    is_solving = is_set or (is_solution and is_of_a_likelihood) or facts.topic_at("solving", link.position) is not None
    if not objectives or not is_solving or link.position - objectives[0].span.start > _SOLVING_REACH:
        return []
    latest = objectives[0]
    name = latest.function.data if latest.function.op in (Op.SYM, Op.CALL) else None
    same = [each for each in objectives if each.function is latest.function or (name and each.function.data == name)]
    slopes = {each.variable: node(Op.DIFF, each.function, each.variable) for each in reversed(same)}
    source: FactSource = "stated" if text.formulas[link.position].extents.passage.covers(latest.span.start) else "guess"
    span = Span(link.position, link.position + 1)
    return [(PremiseFact(span=span, relation=equal(slope, ZERO), kind="equation"), source) for slope in slopes.values()]


def equations_being_solved(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, hypotheses: Suppositions
) -> Suppositions | None:
    """If the step `link` may be a line in solving some equations, return `hypotheses` plus those equations; else None.

    They are the first-order conditions of the function last minimised or maximised, or else equations that the text has
    set up.
    """
    terms = [side.term for side in link.chain if side.term]
    if any(Op.DIFF in term.ops for term in terms):
        return None
    if conditions := _first_order_conditions(text, facts, link):
        return _solving_conditions(link, terms, conditions, hypotheses)
    written = [each for each in _nearby_premises(facts, link, "equation")[:4] if Op.DIFF not in each[0].relation.ops]
    brings_in_moments = any(map(has_moments, terms)) and not any(has_moments(each.relation) for each, _ in written)
    return Suppositions((*hypotheses.premises, *written)) if written and not brings_in_moments else None


def _solving_conditions(
    link: ChainLink, terms: list[Term], conditions: list[tuple[PremiseFact, FactSource]], hypotheses: Suppositions
) -> Suppositions | None:
    """Return the suppositions for solving first-order conditions, or None if the chain is about something else."""
    if any(name.bare in ERROR_LETTERS[:2] for name in link.names):
        return None  # The errors are those at the true coefficients, not at the solution.
    derivatives = [premise.relation.args[0] for premise, _ in conditions]
    unknowns = sorted({name for derivative in derivatives for name in derivative.args[1].names})
    aliases = {
        alias: name
        for name in unknowns
        if not name.slots
        for alias in _names_of_solution(name, link)
        if alias not in unknowns
    }
    solved_for = {*unknowns, *aliases}
    names = frozenset().union(*[term.names for term in terms])
    if any(alias in names and name in names for alias, name in aliases.items()):
        return None  # The text tells the unknown from its solution.
    subject = link.chain[0].term
    if names.isdisjoint(solved_for) or (subject and subject.op == Op.SYM and subject.data not in solved_for):
        return None  # It is a formula for something else.
    return Suppositions((*hypotheses.premises, *conditions), tuple(unknowns), tuple(sorted(aliases.items())))


def _names_of_solution(unknown: Symbol, link: ChainLink) -> list[Symbol]:
    """Return the ways to write the solution for an unknown: with a hat, a tilde, no accent, a star, or as labelled."""
    usual = [unknown.with_accent(HAT), unknown.with_accent(TILDE), unknown.with_accent(""), unknown.with_above("*")]
    return [*usual, *[name for name in sorted(link.names) if names_a_solution(name, unknown)]]


def occurs_in(part: Term, whole: Term) -> bool:
    """True if `part` is a subterm of `whole`, or consecutive factors of a product in it."""
    if not part.names <= whole.names:
        return False
    run = factors(part)
    products = (factors(each) for each in whole.walk())
    return any(each[at : at + len(run)] == run for each in products for at in range(len(each) - len(run) + 1))


def lemma_sets(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, plain: Interpretation, hypotheses: Suppositions
) -> Iterator[Suppositions]:
    """Yield sets of premises to try for the step `link`: `hypotheses` plus earlier claims of the notes that it may use.

    Up to four claims are added, first each alone and then all together. They are marked as guesses; the hypotheses keep
    their own sources. `plain` is the step as understood without them. A set is skipped if it cannot explain an
    undefined symbol that only one side of the step has.
    """
    lemmas = _usable_lemmas(text, facts, link, plain)
    groups = [[each] for each in lemmas]
    if len(lemmas) > 1:
        groups.append(lemmas)
    for group in groups:
        # If the step has a one-sided unknown, lemmas are no help unless they mention it.
        mentioned = plain.setting.names_used_by(*[each.relation for each in group])
        replaces_a_definition = any(each.relation.args[0].data in plain.setting.definitions for each in group)
        if replaces_a_definition or not plain.one_sided_unknowns or plain.one_sided_unknowns & mentioned:
            yield Suppositions((*hypotheses.premises, *[(each, "guess") for each in group]))


def _usable_lemmas(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, plain: Interpretation
) -> list[PremiseFact]:
    """Return a few earlier claims that the step may use, the likeliest first, and one for each left side.

    A claim may be used if an arrow leads from it to the step, if the step contains its left side, or if it gives a
    constant value to an expression in the step's letters.
    """
    if (step := link.relation) is None:
        return []
    nearby = _nearby_premises(facts, link, "lemma", "value")
    earlier = [each for each, _ in nearby if set(each.relation.args) != set(step.args)]
    follows_an_arrow = text.formulas[link.position].follows_an_arrow and link.is_first
    names = plain.setting.names_used_by(*plain.claims) | link.names
    usable = []
    for k, premise in enumerate(earlier):
        lemma = premise.relation
        if Op.CALL in lemma.ops or has_measured_decimal(lemma) or not lemma.names or is_supposed_event(lemma, plain):
            continue
        if has_moments(lemma) and not has_moments(step) and _is_parameter(lemma.args[0]):
            continue  # Read with the moments of the sample, it would equate the parameter with its estimate.
        if (follows_an_arrow and k == 0) or occurs_in(lemma.args[0], step) or _is_about(lemma, names):
            usable.append(premise)
    by_left_side = {each.relation.args[0]: each for each in reversed(usable)}

    def rank(each: PremiseFact) -> tuple[bool, int]:
        subject = each.relation.args[0]
        return subject.op in MOMENTS and not occurs_in(subject, step), -each.span.start

    return sorted(by_left_side.values(), key=rank)[:_MAX_LEMMAS]


def _is_parameter(term: Term) -> bool:
    return term.op == Op.SYM and term.data.is_greek and not term.data.accents


def _is_about(relation: Term, names: frozenset[Symbol]) -> bool:
    """True if it gives a moment of these names in closed form, or sets an expression in them to a number or to I."""
    left, right = relation.args
    is_moment = left.op in MOMENTS and not has_moments(right)
    return (is_moment or right.op in (Op.NUM, Op.IDENTITY)) and relation.names <= names
