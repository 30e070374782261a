"""Making lines read as one chain: steps that are better joined or split."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations

from derivations.steps.algebra.context import RuleContext
from derivations.steps.derivation import Lemma, Reason, Step, listed
from derivations.terms.operators import Op
from derivations.terms.term import Term, rename, substitute

CONSTANTS_OUT: Reason = ("constants come out of the sum",)
SQUARING: tuple[Reason, Reason] = ("square it",), ("write it as a square",)


def merge_steps(steps: list[Step]) -> list[Step]:
    """Return the steps with "constants come out" merged into the assumption before it.

    A reason that only repeats its own line is shortened to the citation.
    """
    kept: list[Step] = []
    for step in steps:
        if kept and kept[-1].assumptions and step.reason == CONSTANTS_OUT:
            step = replace(kept.pop(), right=step.right)
        match step.reason:
            case (Term(Op.EQ, (left, _)), Lemma() as lemma) if left is step.left or left is step.right:
                step = replace(step, reason=("by", lemma))
        kept.append(step)
    return kept


def spliced(steps: Iterable[Step], context: RuleContext) -> Iterator[Step]:
    """Yield the steps, with each that only cites a side calculation of its whole line replaced by that one's steps."""
    for step in steps:
        own = step.lemmas[0].steps if len(step.lemmas) == 1 and not step.follows else ()
        if (
            own
            and not own[-1].follows
            and context.alike(own[0].left, step.left)
            and context.alike(own[-1].right, step.right)
        ):
            inner = [replace(own[0], left=step.left), *own[1:]]
            yield from spliced([*inner[:-1], replace(inner[-1], right=step.right)], context)
        else:
            yield step


def with_square_shown(step: Step, context: RuleContext) -> Iterator[Step]:
    """Yield the step, or two steps where it puts in t² and t has a root: first t itself, then its square."""
    for meaning in [context.setting.definitions.get(part.data) for part in step.reason if isinstance(part, Term)]:
        if meaning and meaning.body.op not in (Op.SQRT, Op.NAMED) and Op.SQRT in meaning.body.ops:
            before, after = (meaning.head**2 in side.walk() for side in (step.left, step.right))
            if before != after:
                middle = substitute(step.left if before else step.right, {meaning.head: meaning.body})
                yield Step(step.left, middle, step.reason if before else SQUARING[1])
                yield Step(middle, step.right, SQUARING[0] if before else step.reason)
                return
    yield step


def same_but_for(one: Lemma, other: Lemma, context: RuleContext) -> Reason:
    """Return words such as "x for y" if the other lemma's steps are the first's in other letters; else no words."""
    first, second = one.statement.args[0], other.statement.args[0]
    is_same_work = [step.reason for step in one.steps] == [step.reason for step in other.steps]
    if is_same_work and first.op == second.op == Op.VAR and one.statement.args[1] is other.statement.args[1]:
        return second.args[0], " for ", first.args[0]
    gone, new = sorted(one.statement.names - other.statement.names), other.statement.names - one.statement.names
    if len(one.steps) != len(other.steps) or not 0 < len(gone) == len(new) <= 4:
        return ()
    symbols = {part.data: part for each in (one, other) for part in each.statement.walk() if part.op == Op.SYM}
    for order in permutations(sorted(new)):
        names: dict[str, str] = dict(zip(gone, order, strict=True))
        pairs = zip(one.steps, other.steps, strict=True)
        if all(context.alike(rename(a.relation, names), b.relation) for a, b in pairs):
            swaps = [name for name in gone if name not in context.setting.definitions] or gone
            return listed((symbols[names[name]], " for ", symbols[name]) for name in swaps)
    return ()
