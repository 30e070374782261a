"""Making lines read as one chain: steps that are better joined or split."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import summed_over_other_letters
from derivations.steps.derivation import Lemma, Reason, Step, listed
from derivations.terms.operators import Op
from derivations.terms.term import Term, rename, substitute

CONSTANTS_OUT: Reason = ("constants come out of the sum",)
SQUARING: tuple[Reason, Reason] = ("square it",), ("write it as a square",)


def merge_steps(steps: list[Step]) -> list[Step]:
    """Return a tidier copy of a chain of steps, with the same two ends.

    A step that only takes constants out of a sum is merged into the step before it, if that one cites an assumption. A
    justification that quotes a lemma's equation is cut to "by (lemma)" if the equation's left side is a whole side of
    the step.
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
    """Yield the steps, with side calculations written inline where they are the whole step.

    A step from a to b that only cites a side calculation from a to b is replaced by that calculation's own steps.
    """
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
    """Yield the step, split in two if it substitutes for t² where the definition of t has a square root.

    One of the two puts in the definition of t, and the other does the squaring. Any other step is yielded unchanged.
    """
    for meaning in [context.setting.definitions.get(part.data) for part in step.reason if isinstance(part, Term)]:
        if meaning and meaning.body.op not in (Op.SQRT, Op.NAMED) and Op.SQRT in meaning.body.ops:
            before, after = (meaning.head**2 in side.walk() for side in (step.left, step.right))
            if before != after:
                middle = substitute(step.left if before else step.right, {meaning.head: meaning.body})
                yield Step(step.left, middle, step.reason if before else SQUARING[1])
                yield Step(middle, step.right, SQUARING[0] if before else step.reason)
                return
    yield step


def with_indices_apart(steps: list[Step]) -> list[Step]:
    """Return the chain with summation indices renamed, so that none is a letter that is free in the first line.

    Only the lines between the two ends that have lost that free index are changed. On the way from Var(uₜ - ū), for
    example, Σₜ σ² is written Σⱼ σ².
    """
    steps = list(steps)
    for at in range(len(steps) - 1):
        line = steps[at].right
        if steps[at + 1].left is line and not steps[at + 1].follows and (lost := steps[0].left.free - line.free):
            line = summed_over_other_letters(line, lost)
            steps[at], steps[at + 1] = replace(steps[at], right=line), replace(steps[at + 1], left=line)
    return steps


def renaming_between(one: Lemma, other: Lemma, context: RuleContext) -> Reason:
    """Return words such as "x for y" if the proof of `other` is the proof of `one` with symbols renamed.

    They let a derivation say "likewise" in place of repeating the steps. Otherwise return an empty tuple.
    """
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
