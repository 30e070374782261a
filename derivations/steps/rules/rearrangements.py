"""Using a short equation the other way round: R² = SSR/SST as SSR = R² SST, where the goal has R² and no SSR."""

from collections.abc import Iterator
from functools import lru_cache

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product
from derivations.steps.derivation import Reason
from derivations.steps.rules.change import Change, Rule
from derivations.steps.rules.replacing_rules import at_once, is_prepared_sum, replacing_subterm
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal

_PLAIN = frozenset({Op.SYM, Op.NUM, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW})
_LONGEST = 9


def _solved(side: Term, value: Term, unknown: Term, context: RuleContext) -> Term | None:
    """Return the unknown from "side = value", if it stands once in the side, as a summand or a factor."""
    if side is unknown:
        return value
    parts = context.summands(side)
    holding = [part for part in parts if any(unknown.data in base.names for base in part.bases)]
    if len(holding) != 1:
        return None
    rest, inside, _ = holding[0].split_by(lambda base: unknown.data in base.names)
    if len(inside.powers) != 1 or abs(inside.powers[0][1]) != 1 or inside.powers[0][0] is side:
        return None
    moved = [*context.summands(value), *[Product(-1).times(part) for part in parts if part is not holding[0]]]
    if rest.scale < 0:
        moved, rest = [Product(-1).times(part) for part in moved], Product(-1).times(rest)
    alone = context.product(context.added(sorted(moved, key=lambda part: part.scale < 0))).times(rest.to_power(-1))
    base, power = inside.powers[0]
    return _solved(base, context.multiplied(alone.to_power(power)), unknown, context) if alone.scale else None


def _equations(context: RuleContext) -> Iterator[tuple[Term, Term, Reason]]:
    """Yield the two sides of each definition, constraint and lemma among numbers, with the words that cite it."""
    scalars = [each for each in context.setting.definitions.values() if not each.head.args]
    for at, meaning in enumerate(scalars):
        head, body = meaning.head, meaning.body
        head, body = (head**2, body.args[0]) if body.op == Op.SQRT else (head, body)
        yield head, body, (", by the definition of ", head)
        for other in scalars[:at] if body.op == Op.SUM else ():
            if context.alike(other.body, body):
                yield head, other.head, (", by their definitions",)
    for left, right, source in context.plain_equations():
        if not is_prepared_sum(left, source, context):
            yield left, right, (source,)


def _divisors(term: Term, context: RuleContext) -> set[Term]:
    return {base for part in term.walk() if part.op == Op.DIV for base in context.product(part.args[1]).bases}


@lru_cache(maxsize=256)
def _folding(head: Term, body: Term, reason: Reason) -> Rule:
    """Return the rule that writes `head` for the factors of `body` in a product, as SSR for β̂₁² Sxx."""

    def fold(term: Term, context: RuleContext) -> Change | None:
        whole, part = (context.merged(context.product(each)) for each in (term, body))
        powers = dict(whole.powers)
        for way in (1, -1):
            if all(powers.get(base, 0) / (way * power) >= 1 for base, power in part.powers):
                rest = context.merged(whole.times(part.to_power(-way)), cancel=True)
                cancelling = [", and cancel"] if context.merged(whole, cancel=True) != whole else []
                return Change(context.multiplied(rest, context.product(head).to_power(way)), (*reason, *cancelling))
        return None

    return Rule("fold", frozenset({Op.MUL, Op.DIV}), fold, body.names)


def rearrangements(line: Term, goal: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield rewriting rules that bring `line` nearer to the symbols of `goal`, by rearranging a short known equation.

    For example, R² = SSR/SST is used as SSR = R² SST where the goal has R² and no SSR.
    """
    if context.setting.shapes or not MOMENTS.isdisjoint(line.ops):
        return
    definitions = context.setting.definitions
    wanted = goal.names.union(*[definitions[name].body.names for name in goal.names & definitions.keys()])
    equations = [
        (left, right, cited)
        for left, right, cited in _equations(context)
        if not (left.free or right.free)
        and (left.ops | right.ops) <= _PLAIN
        and context.size(equal(left, right)) <= _LONGEST
    ]
    # A name for something in the goal's terms is as good as those terms.
    wanted = wanted.union(*[left.names for left, right, _ in equations if right.names and right.names <= wanted])
    symbols = [part for part in context.by_operator(line).get(Op.SYM, ()) if not part.args]
    unwanted = [part for part in symbols if part.data not in goal.names]
    in_the_goal: dict[Term, Rule] = {}
    for left, right, cited in equations if unwanted else ():
        whole = equal(left, right)
        is_product = len(context.product(right).powers) > 1
        if is_product and left.names <= wanted - line.names and right.names <= line.names and context.holds(whole):
            yield _folding(left, right, (whole, *cited))
        if left.op == right.op == Op.POW and right in line.walk() and context.holds(whole):
            yield replacing_subterm(right, left, (whole, *cited))
        for unknown in unwanted:
            if (unknown.data in left.names) == (unknown.data in right.names):
                continue
            side, other = (left, right) if unknown.data in left.names else (right, left)
            others = whole.names - unknown.names
            # A definition or a lemma that is already solved for the symbol is another rule's.
            is_new = side is not unknown or right.op == Op.SYM
            useful = others & wanted and len(others - wanted - line.names) <= 1
            value = _solved(side, other, unknown, context) if is_new and useful else None
            # To divide by something new would need a side condition that the claim does not.
            if value and _divisors(value, context) <= _divisors(whole, context) and context.holds(whole):
                yield (solved := replacing_subterm(unknown, value, (equal(unknown, value), *cited)))
                if (value.names & goal.names) - line.names:
                    in_the_goal.setdefault(unknown, solved)
    if len(in_the_goal) > 1:
        yield at_once(*in_the_goal.values())
