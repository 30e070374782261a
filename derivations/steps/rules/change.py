"""What a rule returns, and how one rule is applied all through a line."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from derivations.steps.algebra.context import RuleContext
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step, listed
from derivations.terms.operators import Operator
from derivations.terms.term import Term, equal

# The end of a reason whose formula was used for a mean, as ȳ = β₀ + β₁ x̄ + ε̄ uses the model.
AVERAGED = ", averaged"


class Change(NamedTuple):
    """The result of applying a rewriting rule: the new `term`, and the `reason` to print beside the step.

    `backward` is the reason for the same step read in reverse, if that differs. `penalty` and `work` are extra costs
    for the search: for a less natural step, and for any side calculation that it needs.
    """

    term: Term
    reason: Reason
    # The reason when the step is read upwards, if it differs.
    backward: Reason = ()
    # How much less a teacher likes it than an ordinary step.
    penalty: float = 0
    # The cost of the lines that were worked out on their own for it.
    work: float = 0


class Rule(NamedTuple):
    """One way to rewrite a term. `apply` returns a Change, or None where the rule does not fit.

    It is tried on each subterm whose operator is among `ops`, and which has all the symbols in `names`.
    """

    name: str
    ops: frozenset[Operator]
    apply: Callable[[Term, RuleContext], Change | None]
    names: frozenset[str] = frozenset()


def side_calculation(steps: Sequence[Step], context: RuleContext, reason: Reason = ("from",)) -> Change:
    """Return one `Change` that jumps to the last term of a chain of steps, and cites the chain as a side calculation.

    Its justification is the words `reason` and then a `Lemma`, "first term = last term", that carries the steps. They
    are later printed in place of the jump, or before it. Its `work` is the cost of those lines to the search.
    """
    lemma = Lemma(ABOVE, equal(steps[0].left, steps[-1].right), steps=tuple(steps))
    return Change(steps[-1].right, (*reason, lemma), work=0.8 * sum(line_cost(step.right, context) for step in steps))


def line_cost(term: Term, context: RuleContext) -> float:
    """Return the search's cost for writing this term as one more line of a derivation: 1, and more if it is long."""
    return 1 + 0.02 * context.size(term)


def rule(*ops: Operator) -> Callable[[Callable[[Term, RuleContext], Change | None]], Rule]:
    """Return a decorator that makes a function a Rule for subterms with these operators."""
    return lambda apply: Rule(apply.__name__, frozenset(ops), apply)


def apply_everywhere(applied: Rule, term: Term, context: RuleContext) -> Change | None:
    """Return the Change made by applying the rule at every outermost place in the term where it fits, in one step.

    None if it fits nowhere, or if the rule's name is in `context.avoid`.
    """
    ops, names, places = applied.ops, applied.names, context.by_operator(term)
    if ops.isdisjoint(places) or applied.name in context.avoid:
        return None
    tried: dict[Term, Change | None] = context.tried.setdefault(applied, {})

    def at(part: Term) -> Change | None:
        if part not in tried:
            found = applied.apply(part, context) if names <= part.names else None
            tried[part] = found if found and found.term is not part else None
        return tried[part]

    if not any(map(at, chain.from_iterable(filter(None, map(places.get, ops))))):
        return None
    changes: list[Change] = []

    def changed(part: Term) -> Term:
        if ops.isdisjoint(part.ops) or not names <= part.names:
            return part
        if found := part.op in ops and at(part):
            changes.append(found)
            return found.term
        return context.map_parts(part, changed)

    new = changed(term)
    if new is term:
        return None
    changes = list(dict.fromkeys(changes))
    hinted = any(isinstance(part, Lemma) and part.source == ABOVE for found in changes for part in found.reason)
    # What was shown just above was shown in order to be used.
    penalty = max(found.penalty for found in changes) - 0.7 * hinted
    backward = combine_reasons([found.backward or found.reason for found in changes])
    return Change(
        new, combine_reasons([found.reason for found in changes]), backward, penalty, sum(c.work for c in changes)
    )


def combine_reasons(reasons: list[Reason]) -> Reason:
    """Return one justification for a step that rewrote several places, from the justification of each.

    Repeats are dropped, and like ones are joined, as in "definitions of a and b".
    """
    if len(set(reasons)) == 2 and (*(short := min(reasons, key=len)), AVERAGED) in reasons:
        return (*short, ", and its average")
    # A reason with which a longer one begins is said by that one.
    reasons = [
        one for one in reasons if not any(len(other) > len(one) and other[: len(one)] == one for other in reasons)
    ]
    # An equation of the model is cited once.
    equations = {reason[-1] for reason in reasons if reason[0] == "the model" and len(reason) == 2}
    reasons = [one for one in reasons if one[0] == "the model" or one[-1] not in equations]
    if len(above := [reason for reason in reasons if reason[0] == "from"]) > 1:
        others = [reason for reason in reasons if reason not in above]
        return combine_reasons([("from", *[lemma for reason in above for lemma in reason[1:]]), *others])
    sources = {reason[-1] for reason in reasons}
    if len(set(reasons)) > 1 and len(sources) == 1 and isinstance(reasons[0][-1], Lemma) and reasons[0][-1].general:
        return ("by", *sources)
    if len(set(reasons)) > 1 and all(reason[0] == "definition of " and len(reason) == 2 for reason in reasons):
        return ("definitions of ", *listed(reason[1:] for reason in reasons))
    if all(map(_is_a_formula, reasons)):
        return listed(reasons)
    return tuple(part for reason in dict.fromkeys(reasons) for part in ("; ", *reason))[1:]


def _is_a_formula(reason: Reason) -> bool:
    """True for a reason that is one relation with its citation, and has no words."""
    return not any(isinstance(part, str) for part in reason)
