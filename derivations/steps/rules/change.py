"""What a rule returns, and how one rule is applied all through a line."""

from collections.abc import Callable
from typing import NamedTuple

from derivations.steps.context import Context
from derivations.steps.derivation import ABOVE, Lemma, Reason, listed
from derivations.terms.term import Term


class Change(NamedTuple):
    term: Term
    reason: Reason
    # The reason when the step is read upwards, if it differs.
    backward: Reason = ()
    # How much less a teacher likes it than an ordinary step.
    penalty: float = 0


class Rule(NamedTuple):
    """`apply` is tried on each subterm whose operation is among `ops`, and which has all the symbols in `names`."""

    name: str
    ops: frozenset[str]
    apply: Callable[[Term, Context], Change | None]
    names: frozenset[str] = frozenset()


def rule(*ops: str) -> Callable[[Callable[[Term, Context], Change | None]], Rule]:
    return lambda apply: Rule(apply.__name__, frozenset(ops), apply)


def everywhere(applied: Rule, term: Term, context: Context) -> Change | None:
    """One line of a derivation uses one rule, at every place where it applies."""
    ops, names = applied.ops, applied.names
    if ops.isdisjoint(term.ops) or applied.name in context.avoid:
        return None
    changes: list[Change] = []
    done: dict[Term, tuple[Term, list[Change]]] = context.tried.setdefault(applied, {})

    def change(part: Term) -> Term:
        if ops.isdisjoint(part.ops) or not names <= part.names:
            return part
        if part not in done:
            found = applied.apply(part, context) if part.op in ops else None
            if found and found.term is not part:
                done[part] = found.term, [found]
            else:
                before = len(changes)
                done[part] = context.inside(part, change), changes[before:]
                return done[part][0]
        changes.extend(done[part][1])
        return done[part][0]

    new = change(term)
    if not changes or new is term:
        return None
    hinted = any(isinstance(part, Lemma) and part.source == ABOVE for found in changes for part in found.reason)
    # What was shown just above was shown in order to be used.
    penalty = max(found.penalty for found in changes) - 0.7 * hinted
    backward = together([found.backward or found.reason for found in changes])
    return Change(new, together([found.reason for found in changes]), backward, penalty)


def together(reasons: list[Reason]) -> Reason:
    if len(set(reasons)) == 2 and (short := min(reasons, key=len)) == max(reasons, key=len)[:-1]:
        return (*short, ", and its average")
    sources = {reason[-1] for reason in reasons}
    if len(set(reasons)) > 1 and len(sources) == 1 and isinstance(reasons[0][-1], Lemma) and reasons[0][-1].general:
        return ("by", *sources)
    if len(set(reasons)) > 1 and all(reason[0] == "definition of " and len(reason) == 2 for reason in reasons):
        return ("definitions of ", *listed(reason[1:] for reason in reasons))
    return listed(
        reasons, "; " if len(set(reasons)) == 2 and all(isinstance(reason[0], str) for reason in reasons) else " and "
    )
