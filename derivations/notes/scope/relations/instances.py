"""Instances of earlier general equations: at an observation, a solution, stated numbers, or another condition."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from derivations.notes.facts import DocumentFacts, PremiseFact
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, ParsedSide, Span
from derivations.notes.parsing.term_forms import has_moments, is_numeral, moment_conditions, moment_operands, moments_in
from derivations.notes.scope.conditioning import values_for_letters
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.symbol import HAT, TILDE
from derivations.terms.term import Term, substitute, sym

_LOOK_BACK = 300
_REACH_OF_A_FORMULA = 20


def with_terms_replaced(side: ParsedSide, replacements: Mapping[Term, Term]) -> ParsedSide:
    """Return a copy of one side of a relation with these substitutions made in its term.

    Any alternative meanings of ambiguous notation are dropped.
    """
    return replace(
        side, readings=tuple(each._replace(term=substitute(each.term, replacements)) for each in side.readings[:1])
    )


def at_the_observation(equation: ChainLink, step: ChainLink) -> ChainLink:
    """Restate an earlier equation with the observation index that `step` uses: η = log μ becomes η_i = log μ_i.

    This is done if the equation has no free index or moment, and the step writes at least two of its letters only with
    an index. Otherwise the equation is returned unchanged.
    """
    if equation.relation is None or equation.relation.free or step.relation is None or not step.relation.free:
        return equation
    members = (part for part in step.relation.walk() if part.op == Op.SYM and part.data.below == "#")
    generic = {sym(each.data.whole): each for each in members if each.data.whole in equation.names - step.names}
    if len(generic) < 2 or has_moments(equation.relation):
        return equation
    return replace(equation, chain=tuple(with_terms_replaced(side, generic) for side in equation.chain))


def formula_at_values(
    text: ParsedDocument, facts: DocumentFacts, step: ChainLink
) -> tuple[ChainLink, dict[Term, tuple[Term, ChainLink]]] | None:
    """Find an earlier formula of which the step is a special case, with numbers put in for some of its letters.

    An example is ŷ = 2.1 + 0.5 x + 1.3 D, and then the step "for D = 1, ŷ = 3.4 + 0.5 x". Return (the earlier formula,
    values). `values` maps each such letter to (its number, the equation that gives it), here D to (1, D = 1).

    The formula must have the step's left side, and the step's own sentence must give a number to every letter of it
    that the step lacks. Otherwise return None. The arithmetic is not checked here.
    """
    subject, extents = step.left.term, text.formulas[step.position].extents
    if subject is None or subject.op not in (Op.SYM, Op.CALL) or not step.is_first or step.sign != "=":
        return None
    before = text.links[max(step.number - _REACH_OF_A_FORMULA, 0) : step.number]
    values = {
        letter: (number, each)
        for each in before
        if extents.sentence.covers(each.position) and each.sign == "="
        if (letter := each.left.term) and letter.op == Op.SYM and (number := each.chain[-1].term) and is_numeral(number)
    }
    for other in reversed(before) if values else ():
        is_formula = other.left.term is subject and other.sign == "=" and other.is_first and other.relation is not None
        if is_formula and extents.section.covers(other.position) and facts.roles[other.number] != "disowned":
            lacking = other.names - step.names
            used = {letter: found for letter, found in values.items() if letter.data in lacking}
            if lacking and lacking == {letter.data for letter in used}:
                return other, used
    return None


def system_unknowns(equation: Term) -> tuple[Term, ...]:
    """If the equation is a linear system M v = c, with v a column of letters, return those letters; otherwise ()."""
    left = equation.args[0]
    column = left.args[-1] if left.op == Op.MUL else left
    is_system = column is not left and column.op == Op.MATRIX and all(each.op == Op.SYM for each in column.args)
    return column.args if is_system else ()


def at_the_solution(equation: ChainLink, step: ChainLink) -> ChainLink:
    """Return an earlier linear system with its unknowns renamed as `step` names their solutions: b̂ for b, θ̂ for θ.

    The system is an equation M v = c, where v is a column of letters. It is renamed only if the step has none of those
    letters bare, and has exactly one version of each with a hat or a tilde. Otherwise `equation` is returned unchanged.
    """
    unknowns = system_unknowns(equation.relation) if equation.relation else ()
    if not unknowns or any(each.data in step.names or each.data.accents or each.args for each in unknowns):
        return equation
    marked = [name for name in step.names - equation.names if name.accents in ((HAT,), (TILDE,)) and not name.slots]
    solution = {}
    for unknown in unknowns:
        found = [
            name for name in marked if name.letter == unknown.data.letter and name.below.startswith(unknown.data.below)
        ]
        if len(found) != 1:
            return equation
        solution[unknown] = sym(found[0])
    return replace(equation, chain=tuple(with_terms_replaced(side, solution) for side in equation.chain))


def conditional_moment_formulas(
    text: ParsedDocument, facts: DocumentFacts, step: ChainLink
) -> Iterator[tuple[PremiseFact, dict[Term, Term]]]:
    """Yield the earlier formulas, such as E(Y | X = x) = α + βx, that `step` uses at another value of x; latest first.

    Each comes with a mapping from the step's moments to their values by that formula: E(Y | X = 2) to α + 2β.
    """
    wanted = [each for each in moments_in(step.relation) if _conditioning_values(each)] if step.relation else []
    for other in reversed(text.links[max(step.number - _LOOK_BACK, 0) : step.number]) if wanted else ():
        relation, is_asserted = other.relation, facts.roles[other.number] != "disowned"
        if relation is None or relation.op != Op.EQ or other.chain is step.chain or not is_asserted:
            continue
        general, formula = relation.args
        if general.op not in MOMENTS or has_moments(formula):
            continue
        values = {each: substitute(formula, moved) for each in wanted if (moved := _match(general, each)) is not None}
        if values and list(values) != [general]:
            span = Span(other.position, other.position)
            yield PremiseFact(span=span, place=other.place, link=other, relation=relation, kind="lemma"), values


def _conditioning_values(moment: Term) -> dict[Term, Term]:
    """Return {X: x, Z: z} for a moment given X = x and Z = z, or nothing if it has a condition of another form."""
    conditions = moment_conditions(moment)
    return {each.args[0]: each.args[1] for each in conditions} if all(each.op == Op.EQ for each in conditions) else {}


def _match(general: Term, particular: Term) -> dict[Term, Term] | None:
    """Return what must be put for each conditioning letter of one moment to give the other, or None if nothing does."""
    letters, values = _conditioning_values(general), _conditioning_values(particular)
    is_alike = general.op == particular.op and moment_operands(general) == moment_operands(particular)
    if not is_alike or letters.keys() != values.keys() or any(each.op != Op.SYM for each in letters.values()):
        return None
    return values_for_letters(general, letters, values)
