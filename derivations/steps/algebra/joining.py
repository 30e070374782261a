"""Making lines read as one chain: the school algebra between two of them, and steps that are better joined or split."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_deviation
from derivations.steps.derivation import Lemma, Reason, Step
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, substitute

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


def with_square_shown(step: Step, context: RuleContext) -> Iterator[Step]:
    """Yield the step, or two steps where it puts in t² and t has a root: first t itself, then its square."""
    for meaning in [context.setting.definitions.get(part.data) for part in step.reason if isinstance(part, Term)]:
        if meaning and meaning.body.op != Op.SQRT and Op.SQRT in meaning.body.ops:
            before, after = (meaning.head**2 in side.walk() for side in (step.left, step.right))
            if before != after:
                middle = substitute(step.left if before else step.right, {meaning.head: meaning.body})
                yield Step(step.left, middle, step.reason if before else SQUARING[1])
                yield Step(middle, step.right, SQUARING[0] if before else step.reason)
                return
    yield step


def algebra_steps(one: Term, other: Term, context: RuleContext) -> list[Step]:
    """Return up to two named steps of school algebra from one term to the other; none if they are alike."""
    if context.alike(one, other):
        return []

    if other.op != Op.ADD and context.alike(one, context.expanded(other, lambda b: b in context.product(other).bases)):
        return [Step(one, other, ("factor",))]

    def opened(term: Term, deviations: bool, deep: bool = True) -> Term:
        if deep and term.op in (Op.SUM, *MOMENTS):
            return context.map_parts(term, lambda part: opened(part, deviations))
        parts = context.summands(context.expanded(term, lambda b: deviations or not is_deviation(b)), not deviations)
        inner = {
            base: opened(base, deviations)
            for part in parts
            for base in part.bases
            if deep and base.op in (Op.SUM, *MOMENTS)
        }
        return context.added(context.collected(context.summands(substitute(context.added(parts), inner))))

    for deep, deviations in product((False, True), repeat=2):
        middle, end = opened(one, deviations, deep), opened(other, deviations, deep)
        if context.alike(middle, end):
            break
    if context.alike(middle, other):
        return [Step(one, other, ("multiply out",) if context.size(other) >= context.size(one) else ("simplify",))]
    fractions = len(context.summands(middle)) > len(context.summands(other)) and Op.DIV in middle.ops
    gather: Reason = (
        ("factor",) if context.alike(middle, end) else ("use a common denominator",) if fractions else ("simplify",)
    )
    if context.alike(middle, one):
        return [Step(one, other, gather)]
    if context.size(one) + context.size(other) < 24 or context.size(middle) > 2 * context.size(one):
        factored = other.op == Op.MUL and any(arg.op == Op.ADD for arg in other.args)
        shorter = "simplify" if context.size(other) < context.size(one) else "rearrange"
        return [Step(one, other, ("collect terms and factor" if factored else shorter,))]
    opening = "multiply out" if context.size(middle) >= context.size(one) else "simplify"
    return [Step(one, middle, (opening,)), Step(middle, other, gather)]
