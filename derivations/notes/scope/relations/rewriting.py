"""Put one side of an earlier equation in place of the other, as a reader does to solve Ax = b by x = A⁻¹b."""

from collections.abc import Iterator

from derivations.notes.facts import DocumentFacts, PremiseFact
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument
from derivations.notes.parsing.term_forms import factors, has_matrices
from derivations.notes.scope.relations.earlier_equations import as_lemmas, related_equations
from derivations.notes.scope.relations.premises import earlier_conclusions, occurs_in
from derivations.terms.operators import Op
from derivations.terms.term import Term, mul, rewrite

# An equation that has one of these alone on a side gives a value to it, or says nothing of it.
_SIMPLE = (Op.SYM, Op.NUM, Op.IDENTITY, Op.ONES)


def rewritten_steps(text: ParsedDocument, facts: DocumentFacts, step: ChainLink) -> Iterator[tuple[PremiseFact, Term]]:
    """Substitute each nearby equation into a step about matrices; yield (that equation, the step after substitution).

    One side of the equation, where it occurs in the step, is replaced by the other. The latest equations come first. A
    step with a derivative yields nothing, since an equation may hold at one point only.
    """
    relation = step.relation
    if relation is None or relation.op != Op.EQ or not has_matrices(relation) or Op.DIFF in relation.ops:
        return
    links = as_lemmas(related_equations(text, facts, step, step.names))
    for lemma in {each.relation: each for each in (*links, *earlier_conclusions(facts, step))}.values():
        equation = lemma.relation
        if equation.free or set(equation.args) == set(relation.args):
            continue
        for old, new in (equation.args, equation.args[::-1]):
            if old.op not in _SIMPLE and occurs_in(old, relation):
                yield lemma, _with_factors_replaced(relation, old, new)
                break


def _with_factors_replaced(term: Term, old: Term, new: Term) -> Term:
    """Return the term with `new` for `old`, where that is a subterm or some consecutive factors of a product."""
    run = factors(old)

    def replaced(part: Term) -> Term:
        own = factors(part)
        start = next((at for at in range(len(own)) if own[at : at + len(run)] == run), None)
        return part if start is None else mul(*own[:start], new, *own[start + len(run) :])

    return rewrite(term, replaced)
