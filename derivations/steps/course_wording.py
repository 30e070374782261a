"""A step as the course writes it: in its notation, and with a reason that fits what the reader then sees."""

from collections.abc import Iterator, Set
from dataclasses import replace

from derivations import prover
from derivations.steps.algebra.context import RuleContext
from derivations.steps.derivation import Reason, Step, listed
from derivations.terms.notation import Notation
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal


def _count(term: Term, names: Set[str]) -> int:
    """Return how often symbols with these names occur in the term."""
    return term.data in names if term.op == Op.SYM else sum(_count(arg, names) for arg in term.args)


def _visible_definitions(reason: Reason, left: Term, right: Term) -> Reason:
    """Return "definitions of a, b and c" without those that make no difference as the course writes the two lines."""
    names = [part for part in reason if isinstance(part, Term)]
    unseen = [
        each
        for each in names
        if each.op == Op.SUM or (each.args and each in left.walk() and each in right.walk() and each.op == Op.SYM)
    ]
    kept = [each for each in names if each not in unseen]
    if not unseen or not kept or not all(part in (", ", " and ") for part in reason[1:] if not isinstance(part, Term)):
        return reason
    return ("definitions of " if len(kept) > 1 else "definition of ", *listed((each,) for each in kept))


def worded(reason: Reason, notation: Notation) -> Reason:
    """Return the reason with its formulas in the course's notation."""
    return tuple(notation.written(part) if isinstance(part, Term) else part for part in reason)


def written_step(step: Step, notation: Notation, context: RuleContext) -> Step:
    """Return the step with its two sides and its justification in the form that this notation prints.

    The justification is adjusted to what the reader then sees. If the notation has one letter for X - X̄, a step that
    opens that bracket also quotes the letter's definition. Definitions that make no visible change are not mentioned. A
    step that uses hⱼᵢ = hᵢⱼ gains the words "by symmetry".
    """
    left, right, reason = (
        notation.written(step.left),
        notation.written(step.right),
        worded(step.reason, notation),
    )
    if reason[:1] == ("definitions of ",):
        reason = _visible_definitions(reason, left, right)
    if all(isinstance(part, str) for part in reason) and not step.follows:
        for name in sorted((left.names | right.names) - step.left.names - step.right.names):
            meaning = context.setting.definitions.get(name)
            gained = (
                [_count(right, names) - _count(left, names) for names in ({name}, meaning.body.names)]
                if meaning
                else []
            )
            if meaning and gained[0] * gained[1] < 0:
                reason = (equal(meaning.head, meaning.body), "; ", *reason)
    for mirrored in _mirrored(step, context):
        reason = (*reason, "; ", notation.written(mirrored), " by symmetry")
    return replace(step, left=left, right=right, reason=reason)


def _mirrored(step: Step, context: RuleContext) -> Iterator[Term]:
    """Each equation such as hⱼᵢ = hᵢⱼ that the step needs. The rules take the two for one."""
    before, after = (
        [part for part in context.by_operator(side).get(Op.SYM, ()) if len(part.args) == 2]
        for side in (step.left, step.right)
    )
    for part in before:
        mirror = part.with_args(part.args[::-1])
        gone = part not in after and mirror in after and context.alike(part, mirror)
        if gone and not prover.holds(step.relation, context.setting.undefining(part.data)):
            yield equal(part, mirror)
