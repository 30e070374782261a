"""Fitting a chain of steps to a slide: minor steps are merged, and a part that changes alone is worked out first."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from derivations.steps.algebra import manipulations
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.joining import CONSTANTS_OUT
from derivations.steps.algebra.products import Product
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step, listed
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, equal

# A chain of more steps than the first has its bookkeeping merged, and of more than the second its tidying too.
_FEW_STEPS, _SLIDE = 6, 8
# A line of this size is never too long.
_SHORT_LINE = 18
_TIDYING: dict[Reason, str] = {
    manipulations.CANCEL: ", and cancel",
    manipulations.COLLECT: ", and collect terms",
    manipulations.EQUAL_TERMS: "; equal terms cancel",
    CONSTANTS_OUT: "; constants come out of the sum",
}
_DONE_IN_ONE = (manipulations.MULTIPLY_OUT, manipulations.COLLECT, ("covariance is linear in each argument",))
_DEFINITION = ("definition of ", "definitions of ")


def room_for(sides: Iterable[Term], context: RuleContext) -> int:
    """Return the size in symbols above which a line counts as too long, in a derivation of a claim with these sides.

    It is twice the size of the largest side, and at least 18.
    """
    return max(_SHORT_LINE, *[2 * context.size(side) for side in sides])


def fits_a_slide(steps: Sequence[Step], room: int, context: RuleContext) -> bool:
    """True if the steps, with their side calculations, are few, all explained, and each at most `room` symbols long."""
    every = [*steps, *[each for step in steps for lemma in step.lemmas for each in lemma.steps]]
    return len(every) <= _SLIDE and not any(step.leap or context.size(step.right) > room for step in every)


def _defined(step: Step) -> list[Term]:
    """Return the symbols whose definitions the step uses, if it does nothing else."""
    words = {part for part in step.reason[1:] if not isinstance(part, Term)}
    plain = step.reason[0] in _DEFINITION and words <= {", ", " and "}
    return [part for part in step.reason if isinstance(part, Term)] if plain else []


def _as_definitions(first: Step, second: Step) -> Reason:
    """Definitions that could have been used side by side go on one line."""
    ones, others = _defined(first), _defined(second)
    ends = first.left.names | second.right.names
    if not ones or not others or not all(each.op == Op.SYM and each.names <= ends for each in ones + others):
        return ()
    return ("definitions of ", *listed((each,) for each in ones + others)) if set(ones) != set(others) else first.reason


def _as_bookkeeping(first: Step, second: Step) -> Reason:
    if (first.reason, second.reason) == (manipulations.MULTIPLY_OUT, ("sum term by term",)):
        return ("expand the sum",)
    match first.reason, second.reason:
        case (Term(Op.EQ), *_), (Term(Op.EQ, (Term(Op.SYM) as replaced, _)) as equation, *_):
            # Two symbols of one line are replaced side by side.
            alone = [part for part in first.reason if isinstance(part, Term) and part.op == Op.EQ]
            if (
                len(alone) == 1
                and alone[0].args[0].op == Op.SYM
                and replaced.data in first.left.names - alone[0].names - second.right.names
                and equation.names & second.right.names
            ):
                return (*first.reason, "; ", *second.reason)
    return first.reason if first.reason == second.reason and not first.lemmas else ()


def _as_one_step(first: Step, second: Step) -> Reason:
    """What takes the rules two passes, and a reader one, goes on one line."""
    return first.reason if first.reason == second.reason and first.reason in _DONE_IN_ONE else ()


def _as_tidied(first: Step, second: Step) -> Reason:
    tidied = isinstance(last := first.reason[-1], str) and last.endswith(tuple(_TIDYING.values()))
    if second.reason == manipulations.CANCEL and last == _TIDYING[manipulations.CANCEL]:
        return first.reason
    return (*first.reason, _TIDYING[second.reason]) if second.reason in _TIDYING and not tidied else ()


def _merged(steps: list[Step], most: int, reason_for: Callable[[Step, Step], Reason]) -> list[Step]:
    """Return the steps with pairs merged, for as long as there are more than `most` and `reason_for` allows."""
    steps, at = list(steps), 0
    while len(steps) > most and at + 1 < len(steps):
        if not (steps[at].leap or steps[at + 1].leap) and (reason := reason_for(steps[at], steps[at + 1])):
            steps[at : at + 2] = [replace(steps[at], right=steps[at + 1].right, reason=reason)]
        else:
            at += 1
    return steps


def without_loops(steps: list[Step], context: RuleContext) -> list[Step]:
    """Return a chain's steps without any stretch that comes back to a line already written."""
    kept: list[Step] = []
    for step in steps:
        if kept and step is not steps[-1] and context.alike(step.right, steps[0].left):
            kept = []
            continue
        earlier = next((at for at, each in enumerate(kept) if context.alike(each.right, step.right)), None)
        if earlier is None:
            kept.append(replace(step, left=kept[-1].right) if kept else replace(step, left=steps[0].left))
        else:
            kept[earlier:] = [replace(kept[earlier], right=step.right)]
    return kept


def _less_shared_summands(lines: Sequence[Term], context: RuleContext) -> list[Term]:
    sums = [[context.multiplied(part) for part in context.summands(line)] for line in lines]
    shared = set.intersection(*[set(map(context.canonical, parts)) for parts in sums])
    if not shared:
        return list(lines)
    return [context.added(part for part in parts if context.canonical(part) not in shared) for parts in sums]


def _less_shared_factors(lines: Sequence[Term], context: RuleContext) -> list[Term]:
    products = {line: context.merged(context.product(line)) for line in lines if line is not ZERO}
    if not products or any(product.word for product in products.values()):
        return list(lines)
    first = next(iter(products.values()))
    keys = [{(context.canonical(base), power) for base, power in product.powers} for product in products.values()]
    shared = set.intersection(*keys)
    # n/n is cancelled unseen, so a power of n belongs to the frame even if a later line lacks it.
    size = context.setting.size
    frame = [pair for pair in first.powers if (context.canonical(pair[0]), pair[1]) in shared or pair[0] is size]

    def rest(product: Product) -> Product:
        powers = [
            pair for pair in product.powers if pair[0] is size or (context.canonical(pair[0]), pair[1]) not in shared
        ]
        divisor = Product(first.scale, tuple(pair for pair in frame if pair[0] is size))
        return context.merged(Product(product.scale, tuple(powers)).times(divisor.to_power(-1)))

    # What is left of the first line may be a denominator, whose reciprocal is then the part that changes.
    below = len(products) == len(set(lines)) and [power for _, power in rest(first).powers] == [-1]
    if not frame and not below and first.scale == 1:
        return list(lines)
    return [
        line if line is ZERO else context.multiplied(rest(products[line]).to_power(-1 if below else 1))
        for line in lines
    ]


def _changing_part(lines: Sequence[Term], context: RuleContext) -> list[Term]:
    """Return the smallest part of each line that holds all that changes, or the lines if there is no such part."""
    best = current = list(lines)
    while True:
        inner = _less_shared_factors(_less_shared_summands(current, context), context)
        if context.size(inner[0]) >= context.size(current[0]):
            return best
        current = inner
        stands_there = context.canonical(inner[0]) in map(context.canonical, context.subterms(lines[0]))
        is_bracket = inner[0].op == Op.ADD and context.size(inner[0]) <= _SHORT_LINE // 2
        if stands_there and (is_bracket or inner[0].op in (Op.SUM, Op.NAMED, Op.SYM, *MOMENTS)):
            best = inner


def _with_parts_first(steps: list[Step], room: int, context: RuleContext) -> list[Step]:
    """Make a side calculation of each stretch that changes one part only and has a line longer than `room`."""
    lines = [steps[0].left, *[step.right for step in steps]]
    for start in range(len(steps) - 1):
        parts: list[Term] = []
        for end in range(start + 2, len(lines)):
            inner = _changing_part(lines[start : end + 1], context)
            uses_frame = steps[end - 1].reason == manipulations.SPLIT_FRACTION
            if (
                inner[0] is lines[start]
                or uses_frame
                or any(lemma.steps for step in steps[start:end] for lemma in step.lemmas)
            ):
                break
            parts = inner if context.size(inner[-1]) <= min(map(context.size, inner[1:])) else parts
        end = start + len(parts) - 1
        widest = max(map(context.size, lines[start + 1 : end])) if parts else 0
        if widest > room and widest - max(map(context.size, parts)) >= 4:
            own = [replace(step, left=parts[at], right=parts[at + 1]) for at, step in enumerate(steps[start:end])]
            lemma = Lemma(ABOVE, equal(parts[0], parts[-1]), steps=tuple(own))
            rest = _with_parts_first(steps[end:], room, context) if steps[end:] else []
            return [*steps[:start], Step(lines[start], lines[end], ("from", lemma)), *rest]
    return steps


def _as_cited_together(first: Step, second: Step) -> Reason:
    both = all(step.reason == ("from", *step.lemmas) for step in (first, second))
    return (*first.reason, *second.lemmas) if both else ()


def polished(steps: list[Step], room: int, context: RuleContext) -> list[Step]:
    """Return a more readable chain with the same ends: detours are cut, and minor steps merged.

    Where a line is longer than `room` symbols, its parts are worked out first as side calculations.
    """

    def as_too_long(first: Step, second: Step) -> Reason:
        hidden = context.size(first.right) > max(room, context.size(second.right))
        return _as_bookkeeping(first, second) or _as_tidied(first, second) if hidden else ()

    def as_short_definitions(first: Step, second: Step) -> Reason:
        return (
            _as_definitions(first, second) if context.size(second.right) <= max(room, context.size(first.right)) else ()
        )

    def as_cancelling(first: Step, second: Step) -> Reason:
        """To split one fraction and put it together again, shorter, is to cancel."""
        is_undone = (first.reason, second.reason) == (manipulations.SPLIT_FRACTION, manipulations.COMMON_DENOMINATOR)
        if not is_undone or len(context.summands(first.left)) != len(context.summands(second.right)):
            return ()
        is_shorter = context.size(second.right) < context.size(first.left)
        return ("cancel a common factor",) if is_shorter else manipulations.MULTIPLY_AND_DIVIDE

    steps = _merged(_merged(without_loops(steps, context), 1, as_short_definitions), 1, as_cancelling)
    steps = _merged(_merged(steps, 1, _as_one_step), 1, as_too_long)
    steps = _merged(steps, _FEW_STEPS, _as_bookkeeping)
    if all(context.size(step.right) <= room for step in steps):
        return _merged(steps, _SLIDE, _as_tidied)
    # Once one part is worked out on its own, so are any others that crowd their lines, if there is room for the steps.
    for longest in (room // 2, 3 * room // 4, room):
        outer = _merged(_with_parts_first(steps, longest, context), 1, _as_cited_together)
        apart = sum(len(lemma.steps) for step in outer for lemma in step.lemmas)
        outer = _merged(outer, _SLIDE - apart, _as_tidied)
        if len(outer) + apart <= _SLIDE:
            break
    return outer
