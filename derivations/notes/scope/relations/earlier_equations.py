"""Choose the few equations near a step from which it may follow, by substituting, rearranging or solving."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from derivations.notes.facts import DocumentFacts, PremiseFact, Role
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, Span
from derivations.notes.parsing.term_forms import has_measured_decimal, has_moments, is_number
from derivations.notes.scope.interpretation import Interpretation, Suppositions
from derivations.notes.scope.relations.instances import at_the_observation, at_the_solution, system_unknowns
from derivations.terms.lettering import identity_sizes
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term

# How many relation signs back to look, and how many of the equations found there are combined.
_LOOK_BACK = 14
_MAX_RELATED = 5
_MAX_TOGETHER = 3
# How many signs after an equation the formulas for its coefficients may stand.
COEFFICIENTS_REACH = 14
_ASSERTING_ROLES: tuple[Role, ...] = ("claim", "naming", "announced", "definition", "model", "equation", "hypothesis")


def equation_sets(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, plain: Interpretation, hypotheses: Suppositions
) -> Iterator[Suppositions]:
    """Yield sets of premises to try for the step `link`: `hypotheses` plus a few nearby equations that may imply it.

    The equations are marked as guesses, and the smallest and nearest sets come first. `plain` is the step as understood
    without them. A set is skipped if it brings in a symbol that neither the step nor another of its equations has,
    since that symbol could not be eliminated. Nothing is yielded unless the step is an equation.
    """
    if link.relation is None or link.relation.op != Op.EQ:
        return
    names = plain.setting.names_used_by(*plain.claims) | link.names
    if coefficients := coefficient_formulas(text, facts, link):
        subjects = frozenset().union(*[each.left.names for each in coefficients])
        spelled_out = link.names.union(*[each.names for each in coefficients]) - subjects
        related = [each for each in related_equations(text, facts, link, spelled_out) if not each.names & subjects]
        for group in _groups(related, spelled_out, spelled_out, facts):
            yield _supposing([*coefficients, *group], hypotheses)
    needed = (plain.one_sided_unknowns & link.names) - identity_sizes(link.relation)
    calls = _calls_on_one_side(link) if plain.one_sided_unknowns & plain.unknown_calls else set()
    for group in _groups(related_equations(text, facts, link, names), names, needed, facts):
        if calls and not any(_has_part(each, call) for each in group for call in calls):
            continue
        suppositions = _supposing(group, hypotheses)
        yield suppositions
        # Where the equations have all the step's letters, they may use them in their own way, as in ax = b.
        have_other_meanings = any(name in plain.setting.definitions for name in link.names - set(suppositions.unknowns))
        # A letter that loses its definition would be held constant in a derivative or an integral.
        may_lose_them = have_other_meanings and plain.claims[0].ops.isdisjoint((Op.DIFF, Op.INTEGRAL))
        if may_lose_them and not link.names.difference(*[each.names for each in group]):
            yield suppositions._replace(unknowns=(*suppositions.unknowns, *sorted(link.names)))


def _calls_on_one_side(link: ChainLink) -> set[Term]:
    """Return the calls of functions that only one side of the step has."""
    left, right = (
        {part for part in side.term.walk() if part.op == Op.CALL} if side.term else set()
        for side in (link.left, link.right)
    )
    return left ^ right


def _has_part(equation: ChainLink, part: Term) -> bool:
    return equation.relation is not None and Op.CALL in equation.relation.ops and part in equation.relation.walk()


def _groups(
    related: list[ChainLink], names: frozenset[Symbol], needed: frozenset[Symbol], facts: DocumentFacts
) -> Iterator[Sequence[ChainLink]]:
    """Yield the small groups of the nearest `related` equations that could give the step, each in reading order."""
    for count in range(1, _MAX_TOGETHER + 1):
        for group in combinations(related[:_MAX_RELATED], count):
            if _could_give(group, names, needed, facts):
                yield group[::-1]


def _asserts_an_equation(facts: DocumentFacts, link: ChainLink) -> bool:
    """True if the link asserts an exact equation between letters. A supposed value, such as b = 0, is not one."""
    relation, role = link.relation, facts.roles[link.number]
    if relation is None or relation.op != Op.EQ or role not in _ASSERTING_ROLES or link.may_be_incomplete:
        return False
    is_special_case = role == "hypothesis" and (
        any(map(is_number, relation.args)) or all(side.op in (Op.SYM, Op.MEAN) for side in relation.args)
    )
    return bool(link.names) and not is_special_case and not has_measured_decimal(relation)


def related_equations(
    text: ParsedDocument, facts: DocumentFacts, link: ChainLink, names: frozenset[Symbol]
) -> list[ChainLink]:
    """Return the equations shortly before the step `link`, in its section, that have one of the symbols `names`.

    The latest come first, restated with the step's observation index or names for a solution where those differ. Left
    out are steps of its own chain, copies of it, supposed values such as b = 0, equations with rounded decimals, and
    equations in moments if its chain has none.
    """
    section, sides = text.formulas[link.position].extents.section, {link.left.term, link.right.term}
    speaks_of_moments = any(side.term and has_moments(side.term) for side in link.chain)
    related = []
    for written in reversed(text.links[max(link.number - _LOOK_BACK, 0) : link.number]):
        other = at_the_solution(at_the_observation(written, link), link)
        is_near = written.chain is not link.chain and section.covers(other.position)
        is_copy = {other.left.term, other.right.term} == sides
        # What holds of moments says nothing of one sample.
        is_of_moments = other.relation is not None and has_moments(other.relation) and not speaks_of_moments
        if (
            is_near
            and not (is_copy or is_of_moments)
            and not other.names.isdisjoint(names)
            and _asserts_an_equation(facts, other)
        ):
            related.append(other)
    return related


def coefficient_formulas(text: ParsedDocument, facts: DocumentFacts, link: ChainLink) -> list[ChainLink]:
    """For a step such as p = π0 + π1 m + w, return the equations soon after it that give π0 = …, π1 = … and so on.

    Return [] unless its passage has at least two such equations.
    """
    left, right = link.left.term, link.right.term
    if left is None or right is None or left.op != Op.SYM or right.op != Op.ADD or not link.stands_alone:
        return []
    passage = text.formulas[link.position].extents.passage
    symbols = {part for part in right.walk() if part.op == Op.SYM}
    formulas: dict[Term | None, ChainLink] = {}
    for later in text.links[link.number + 1 : link.number + 1 + COEFFICIENTS_REACH]:
        is_for_a_coefficient = later.left.term in symbols and later.right.names.isdisjoint(link.names)
        if is_for_a_coefficient and passage.covers(later.position) and _asserts_an_equation(facts, later):
            formulas.setdefault(later.left.term, later)
    return list(formulas.values()) if len(formulas) > 1 else []


def _could_give(
    group: Sequence[ChainLink], names: frozenset[Symbol], needed: frozenset[Symbol], facts: DocumentFacts
) -> bool:
    """True if the equations mention each `needed` symbol, and none has on one side a symbol that nothing else has.

    Such a symbol would absorb its equation, which would then say nothing about the step's `names`. A formula for one
    of those names is exempt, since it is put in as it stands. So is a system, of which the step may use one row.
    """
    if needed.difference(*[each.names for each in group]):
        return False
    for equation in group:
        elsewhere = names.union(*[other.names for other in group if other is not equation])
        subject = equation.left.term
        is_put_in = subject is not None and subject.op == Op.SYM and subject.data in names and len(group) == 1
        one_sided = equation.left.names ^ equation.right.names
        loose = [name for name in one_sided - elsewhere if name not in facts.definitions and name not in "nN"]
        if loose and not is_put_in and not (equation.relation and system_unknowns(equation.relation)):
            return False
    return True


def as_lemmas(equations: Sequence[ChainLink]) -> list[PremiseFact]:
    """Wrap earlier equations of the notes as `PremiseFact`s that a later step may use, skipping unreadable ones."""
    return [
        PremiseFact(
            span=Span(each.position, each.position), place=each.place, link=each, relation=relation, kind="lemma"
        )
        for each in equations
        if (relation := each.relation)
    ]


def _supposing(equations: Sequence[ChainLink], hypotheses: Suppositions) -> Suppositions:
    """Return `hypotheses` plus the equations as lemmas.

    A symbol that one gives a formula for loses its meaning, and so does an unknown of a system.
    """
    lemmas = as_lemmas(equations)
    others = [each for each in hypotheses.premises if each[0].link not in equations]
    subjects = [side.data for lemma in lemmas if (side := lemma.relation.args[0]).op == Op.SYM]
    subjects += [each.data for lemma in lemmas for each in system_unknowns(lemma.relation)]
    return Suppositions((*others, *[(each, "guess") for each in lemmas]), tuple(subjects), solves_lemmas=True)
