"""Proofs that a step follows from the equations near it."""

from dataclasses import replace
from itertools import islice

from derivations.notes.facts import PremiseFact
from derivations.notes.parsing.parsed import ChainLink
from derivations.notes.parsing.term_forms import has_moments, is_numeral
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Dependency, Interpretation
from derivations.notes.scope.relations.earlier_equations import COEFFICIENTS_REACH, as_lemmas, coefficient_formulas
from derivations.notes.scope.relations.instances import (
    conditional_moment_formulas,
    formula_at_values,
    with_terms_replaced,
)
from derivations.notes.scope.relations.rewriting import rewritten_steps
from derivations.notes.scope.step_scope import can_be_judged
from derivations.notes.solving import proofs
from derivations.notes.solving.proofs import Budget, Proof
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ZERO, Term, equal, node

_WORK, _WORK_FOR_THE_SEARCH = 15_000, 8_000
_MAX_SETS = 3


def proof_from_equations(scope: StepScope) -> Proof | None:
    """Return a proof that the step follows from a few equations near it in the document, or None.

    The proof lists those equations as guessed, rather than stated, premises.
    """
    budget = Budget(_WORK_FOR_THE_SEARCH)
    for reading in islice(scope.from_earlier_equations(), _MAX_SETS):
        if any(Op.MATRIX in each.relation.ops for each, _ in reading.suppositions.premises):
            budget.left += _WORK_FOR_THE_SEARCH  # An equation between blocks is several equations.
        if not reading.one_sided_unknowns and proofs.holds(reading, budget) and not _is_degenerate(reading):
            return proofs.prove(reading, Budget(5 * _WORK))
        if budget.is_spent:
            break
    return None


def proof_by_instances(scope: StepScope) -> Proof | None:
    """Return a proof of the step from an earlier formula for a conditional moment, or None if none is found.

    After E(Y | X = x) = α + βx, the E(Y | X = 2) in a step is replaced by α + 2β, and the result is proved. The proof
    lists that formula as a guessed premise.
    """
    link = scope.link
    for lemma, values in islice(conditional_moment_formulas(scope.text, scope.facts, link), _MAX_SETS):
        sides = [with_terms_replaced(side, values).readings for side in (link.left, link.right)]
        if proof := proofs.prove(scope.read(sides=sides), Budget(_WORK)):
            return _resting_on(proof, lemma)
    return None


def proof_at_values(scope: StepScope) -> Proof | None:
    """Return a proof that the step is an earlier formula with numbers put in for some letters, or None.

    An example is ŷ = 2 + x + 3D, and then "for D = 1, ŷ = 5 + x". The numbers must be given in the step's own sentence.
    The proof lists the formula and those values as guessed premises.
    """
    link, found = scope.link, formula_at_values(scope.text, scope.facts, scope.link)
    if found is None:
        return None
    formula, values = found
    at_values = with_terms_replaced(formula.right, {letter: number for letter, (number, _) in values.items()})
    proof = proofs.prove(scope.read(sides=[at_values.readings, link.right.readings]), Budget(_WORK))
    [lemma] = as_lemmas([formula])
    given = [
        replace(lemma, place=of.place, link=of, relation=equal(each, number)) for each, (number, of) in values.items()
    ]
    return proof and _resting_on(proof, lemma, *given)


def proof_by_braces(scope: StepScope) -> Proof | None:
    """Return a proof of the step that takes the author's underbraces on its left side at their word, or None.

    If E[ε] has 0 written under it, then 0 is put for it. A brace is not believed about a sum of the data or the like,
    which could have been worked out, nor where it is provably wrong.
    """
    link, plain = scope.link, scope.plain_reading
    values = {
        body: label
        for body, label in link.left.labels
        if body is not link.left.term and (is_numeral(label) or label.op == Op.IDENTITY)
        if has_moments(body) or Op.CALL in body.ops or plain.unknown_symbols(body)
    }
    if not values or link.sign != "=":
        return None
    sides = [with_terms_replaced(side, values).readings for side in (link.left, link.right)]
    if not (proof := proofs.prove(scope.read(sides=sides), Budget(_WORK))):
        return None
    claimed = [Assumption("constraint", value=equal(*each)) for each in values.items()]
    if any(_is_plainly_false(scope, body, label) for body, label in values.items()):
        return None
    return replace(proof, dependencies=(*[Dependency(each, "guess") for each in claimed], *proof.dependencies))


def _is_plainly_false(scope: StepScope, body: Term, label: Term) -> bool:
    """True if the kernel proves, in the step's setting, that the term under a brace differs from the brace's number."""
    sides = [[scope.link.left.readings[0]._replace(term=each)] for each in (body, label)]
    reading = scope.read(sides=sides)
    return is_numeral(label) and proofs.holds(reading.with_claim(node(Op.NE, *reading.claims[0].args)), Budget(_WORK))


def proof_by_rewriting(scope: StepScope) -> Proof | None:
    """Return a proof of a matrix equation that is found by substituting a nearby equation into it, or None.

    After Ax = b, for example, the product Ax in the step is replaced by b, and the result is proved. The proof lists
    that equation as a guessed premise.
    """
    link, budget = scope.link, Budget(2 * _WORK)
    for lemma, relation in islice(rewritten_steps(scope.text, scope.facts, link), _MAX_SETS):
        sides = [
            [side.readings[0]._replace(term=term)]
            for side, term in zip((link.left, link.right), relation.args, strict=True)
        ]
        if proof := proofs.prove(scope.without_misfits(scope.read(sides=sides), sides), budget):
            return _resting_on(proof, lemma)
    return None


def _resting_on(proof: Proof, *lemmas: PremiseFact) -> Proof:
    """Return the proof with these earlier equations among the guesses that it used."""
    used = [Dependency(Assumption("constraint", value=each.relation), "guess", each) for each in lemmas]
    return replace(proof, dependencies=(*used, *proof.dependencies))


def reading_as_wrong_solution(scope: StepScope) -> Interpretation | None:
    """If the step claims to solve nearby equations for its left side but is wrong, return that interpretation; else
    None.

    The interpretation assumes those equations, and fails on a sample. The step must be displayed, be drawn as a
    conclusion, and have just the letters that solving those equations leaves.
    """
    link, subject = scope.link, scope.link.left.term
    if subject is None or subject.op != Op.SYM or not link.is_first:
        return None
    if not link.right.names or not scope.text.formulas[link.position].maths.display:
        return None
    is_concluded = scope.text.formulas[link.position].follows_an_arrow or scope.facts.topic_at(
        "conclusion", link.position
    )
    for reading in islice(scope.from_earlier_equations(), _MAX_SETS) if is_concluded else ():
        if _would_solve_for(subject, scope, reading) and proofs.on_samples(reading) == "differs":
            return reading
    return None


def _would_solve_for(subject: Term, scope: StepScope, reading: Interpretation) -> bool:
    """True if solving the reading's equations for the subject would leave the step's letters and no others."""
    equations = [each.relation for each, _ in reading.suppositions.premises if each.kind == "lemma"]
    if len(equations) == 1 and subject in equations[0].args:
        return False  # It is a second formula for one symbol, and may be a new meaning.
    plain = scope.plain_reading
    of_equations, of_step = plain.setting.names_used_by(*equations), plain.setting.names_used_by(*plain.claims)
    return scope.link.names <= of_equations and len(of_equations - of_step) < len(equations)


def _is_degenerate(reading: Interpretation) -> bool:
    """True if the equations make a letter of the step zero. They are then rival models, and do not hold together."""
    letters = [part for part in reading.claims[0].walk() if part.op == Op.SYM]
    budget = Budget(_WORK)
    return any(proofs.holds(reading.with_claim(equal(each, ZERO)), budget) for each in letters)


def dependencies_of_coefficient_formula(scope: StepScope) -> tuple[Dependency, ...] | None:
    """If the step correctly gives a coefficient of an earlier equation, return the facts that this rests on; else None.

    An example is the step π1 = a/(b − c), after the reduced form p = π0 + π1 m + w. It is accepted if, with the step
    put in, that earlier equation is proved from the equations near it. The result has the earlier facts that this proof
    used, and the guess that the step's left side names that coefficient.
    """
    link = scope.link
    equation = _equation_with_coefficient(scope)
    proof = equation and proof_from_equations(StepScope(scope.text, scope.facts, equation))
    if not (equation and proof) or not any(each.fact and each.fact.link is link for each in proof.dependencies):
        return None
    earlier = [
        each
        for each in proof.dependencies
        if not (each.fact and each.fact.link and each.fact.link.number > equation.number)
    ]
    return *earlier, Dependency(f"its left side is the term so named on line {equation.place.line}", "guess")


def _equation_with_coefficient(scope: StepScope) -> ChainLink | None:
    """Return the latest equation that has the step among the formulas for its coefficients, or None."""
    link, subject = scope.link, scope.link.left.term
    if subject is None or subject.op != Op.SYM:
        return None
    for other in reversed(scope.text.links[max(link.number - COEFFICIENTS_REACH, 0) : link.number]):
        if subject.data in other.right.names and link in coefficient_formulas(scope.text, scope.facts, other):
            return other if other.sign == "=" and can_be_judged(other) else None
    return None
