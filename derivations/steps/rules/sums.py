"""Rules that split a Σ, change its range or order, or work it out."""

from collections.abc import Callable
from itertools import permutations

from derivations.steps.algebra.closed_forms import best_arrangement, closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.joining import CONSTANTS_OUT
from derivations.steps.algebra.products import Product, is_deviation, is_full_sum
from derivations.steps.rules.change import Change, rule
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, node, num, substitute, total


def linear(term: Term, context: RuleContext, over: Callable[[Term], Term]) -> Term:
    """Return the sum or mean `term` taken term by term, with the constants outside: Σ(a xᵢ + yᵢ) becomes a Σxᵢ + Σyᵢ.

    `over` is called on the part of each summand that has the bound index, which is 1 for a constant, and returns its
    sum or mean.
    """
    body, bound = term.args[:2]
    parts = []
    for part in context.summands(body, whole_deviations=not is_deviation(body)):
        left, inside, right = part.split_by(lambda base: bound in base.free)
        parts.append(context.multiplied(left, over(context.multiplied(inside)), right))
    return context.added(parts)


@rule(Op.SUM)
def term_by_term(term: Term, context: RuleContext) -> Change | None:
    """Split a Σ into one for each summand, with the constants outside: Σ (a xᵢ + b) becomes a Σ xᵢ + n b.

    Brackets that are multiplied together are not opened. None if nothing changes.
    """

    def over(body: Term) -> Term:
        return count if body is ONE and len(term.args) == 4 else term.with_args([body, *term.args[1:]])

    first, last = term.args[2:4]
    count = last if first is ONE else context.added(context.collected(context.summands(last - first + 1)))

    new, body = linear(term, context, over), term.args[0]
    if new.op == Op.SUM and context.alike(new, term):
        return None
    if term.args[1] not in body.free:
        return Change(new, ("the sum has ", count, " equal terms"))
    if body.op == Op.ADD:
        return Change(new, ("sum term by term",), ("combine the sums",))
    return Change(new, CONSTANTS_OUT, ("constants go inside the sum",))


@rule(Op.SUM)
def split(term: Term, context: RuleContext) -> Change | None:
    """Split a Σ into one for each summand, with the constants outside; None if nothing changes.

    Unlike `term_by_term`, it also gives None for Σ (xᵢ - μ) where μ is the assumed mean of xᵢ, since the moments of
    that sum are simple.
    """
    return None if context.centring_assumption(term.args[0]) else term_by_term.apply(term, context)


@rule(Op.SUM)
def constants_out(term: Term, context: RuleContext) -> Change | None:
    """Take the factors without the summation index out of a Σ: Σ c (xᵢ + yᵢ) becomes c Σ (xᵢ + yᵢ).

    The sum is not split. None if there is no such factor, or if the whole summand is constant.
    """
    left, inside, right = context.product(term.args[0]).split_by(lambda base: term.args[1] in base.free)
    if left == Product() or inside == Product():
        return None
    return Change(
        context.multiplied(left, term.with_args([context.multiplied(inside), *term.args[1:]]), right), CONSTANTS_OUT
    )


@rule(Op.SUM)
def repeated_bracket(term: Term, context: RuleContext) -> Change | None:
    """Inside a Σ, factor a bracket that is a constant times another: Σ (u - v)(c u - c v) becomes Σ c (u - v)².

    None if the summand has no two such brackets, or if c is only a number.
    """
    product = context.product(term.args[0])
    brackets = [base for base, power in product.powers if base.op == Op.ADD and power > 0]
    for bracket, other in permutations(brackets, 2):
        constant = context.summands(bracket, False)[0].split_by(lambda base: term.args[1] in base.free)[0]
        multiple = context.added(constant.times(part) for part in context.summands(other, False))
        if constant.powers and context.alike(bracket, multiple):
            body = context.replaced(term.args[0], {bracket: context.multiplied(constant, other)}.get)
            return Change(term.with_args([body, *term.args[1:]]), ("factor",), ("multiply out",))
    return None


@rule(Op.SUM)
def open_one_factor(term: Term, context: RuleContext) -> Change | None:
    """Write Σ w (x - m)² as Σ w (x - m) x - m Σ w (x - m), where a lemma says that the last sum is zero. Else None.

    A plain deviation xᵢ - x̄ is opened only if the first of those sums is a side of the claim.
    """
    whole = context.merged(context.product(term.args[0]))
    for base, power in whole.powers:
        if base.op == Op.ADD and power == 2 and len(base.args) == 2 and term.args[1] not in base.args[1].free:
            once = context.multiplied(context.merged(whole.times(Product(powers=((base, -1),))), cancel=True))
            plain = term.with_args([once, *term.args[1:]])
            first = term.with_args([context.multiplied(once, base.args[0]), *term.args[1:]])
            is_wanted = not is_deviation(base) or context.is_claimed(first)
            if is_wanted and any(value is ZERO for value, _ in context.known_values(plain)):
                new = context.added([first, context.multiplied(base.args[1], plain)])
                return Change(new, ("multiply out one of the two brackets",), ("combine the sums",))
    return None


@rule(Op.SUM)
def pick_out(term: Term, context: RuleContext) -> Change | None:
    """Replace Σⱼ δᵢⱼ aⱼ by aᵢ, where δ is Kronecker's delta. None for any other sum, or if the step is not proved."""
    body, bound = term.args[:2]
    product = context.product(body)
    for base, power in product.powers if is_full_sum(term) else ():
        if base.op == Op.DELTA and power > 0 and bound in base.args and base.args[0] is not base.args[1]:
            other = base.args[base.args[0] is bound]
            rest = product._replace(powers=tuple(pair for pair in product.powers if pair[0] is not base))
            new = context.with_powers(substitute(context.multiplied(rest), {bound: other}))
            if context.holds(node(Op.EQ, term, new)):
                return Change(new, ("every other term is multiplied by zero",))
    return None


@rule(Op.SUM)
def to_the_full_range(term: Term, context: RuleContext) -> Change | None:
    """Rewrite a sum over nearly 1..n, such as over j ≠ i or from 0, as the sum over 1..n less or plus one term.

    A sum of at most 12 terms, with numbers as limits, is written out. None for any other sum.
    """
    body, bound, first, last, *conditions = term.args
    if (bound not in body.free and not conditions) or any(
        part.op == Op.SYM and any(arg.op == Op.ADD for arg in part.args) for part in body.walk()
    ):
        return None
    match conditions:
        case [] if first.op == last.op == Op.NUM and 0 <= last.data - first.data < 12:
            places = range(int(first.data), int(last.data) + 1)
            return Change(context.added(substitute(body, {bound: num(at)}) for at in places), ("write the sum out",))
        case [Term(Op.NE, (a, b))] if bound in (a, b):
            skipped, whole = b if a is bound else a, node(Op.SUM, body, bound, first, last)
        case [] if first is ZERO:
            new = context.added([substitute(body, {bound: ZERO}), total(body, bound, last)])
            return Change(new, ("take the first term apart",), ("take the term into the sum",))
        case [] if first.op == Op.NUM and first.data == 2:
            skipped, whole = ONE, total(body, bound, last)
        case [] if first is ONE and context.alike(last, context.setting.size - 1):
            skipped, whole = context.setting.size, total(body, bound, context.setting.size)
        case _:
            return None
    return Change(context.added([whole, -substitute(body, {bound: skipped})]), ("the whole sum, less one term",))


@rule(Op.SUM)
def unordered_pairs(term: Term, context: RuleContext) -> Change | None:
    """Write a double sum over the pairs i < j, or i > j, as half of the double sum over i ≠ j.

    None for any other sum, or unless the two are proved equal, as they are for a summand that is symmetric in i and j.
    """
    inner, i, _, last = term.args[:4]
    if inner.op != Op.SUM or len(term.args) > 4:
        return None
    body, j, start, size, *conditions = inner.args
    ordered = [c.op in (Op.LT, Op.GT) and {*c.args} == {i, j} for c in conditions] == [True]
    if not (ordered or i in start.free or i in size.free):
        return None
    size = last if i in size.free else size
    new = num(1) / 2 * total(node(Op.SUM, body, j, ONE, size, node(Op.NE, j, i)), i, size)
    symmetric = context.holds(node(Op.EQ, term, new))
    return Change(new, ("the term is symmetric, so count each pair in both orders and halve",)) if symmetric else None


@rule(Op.DELTA)
def settle_delta(term: Term, context: RuleContext) -> Change | None:
    """Replace Kronecker's δᵢⱼ by 1 if its indices are the same or assumed equal, and by 0 if assumed to differ.

    None if neither is known.
    """
    a, b = term.args
    if a is b:
        return Change(ONE, ("the two indices are the same",))
    for fact in context.setting.assumptions:
        if fact.value and fact.value.op in (Op.EQ, Op.NE, Op.LT, Op.GT) and {*fact.value.args} == {a, b}:
            return Change(ONE if fact.value.op == Op.EQ else ZERO, context.explained(fact))
    return None


@rule(Op.SUM)
def simplify_summand(term: Term, context: RuleContext) -> Change | None:
    """Simplify the fractions inside a Σ.

    None unless its summand is not random, and shrinks to less than half its length.
    """
    body = term.args[0]
    neat = best_arrangement(body, context) if {Op.DIV, Op.ADD} <= body.ops and not context.random_parts(body) else body
    return (
        Change(term.with_args([neat, *term.args[1:]]), ("simplify",))
        if 2 * context.size(neat) < context.size(body)
        else None
    )


@rule(Op.SUM)
def exchange(term: Term, context: RuleContext) -> Change | None:
    """Write Σᵢ Σⱼ a as Σⱼ Σᵢ a.

    None unless the inner sum is the whole summand, both start at 1 and skip no index, and the inner limit does not use
    i.
    """
    inner = term.args[0]
    if (
        not (is_full_sum(term) and is_full_sum(inner))
        or inner.args[1] is term.args[1]
        or term.args[1] in inner.args[3].free
    ):
        return None
    new = inner.with_args([term.with_args([inner.args[0], *term.args[1:]]), *inner.args[1:]])
    return Change(new, ("exchange the order of the sums",))


@rule(Op.SUM)
def exchange_to_evaluate(term: Term, context: RuleContext) -> Change | None:
    """Write Σᵢ Σⱼ a as Σⱼ Σᵢ a, if an earlier result or a given equation then has a value for the inner sum.

    Constant factors of that inner sum are ignored. None if there is no such value, or the sums cannot be exchanged.
    """
    if (change := exchange.apply(term, context)) is None:
        return None
    inner = change.term.args[0]
    varying = context.product(inner.args[0]).split_by(lambda base: inner.args[1] in base.free)[1]
    return change if context.known_values(inner.with_args([context.multiplied(varying), *inner.args[1:]])) else None


@rule(Op.SUM)
def whole_numbers(term: Term, context: RuleContext) -> Change | None:
    """Replace a sum of its own index, or of a power of that, by its formula: Σ i becomes n(n + 1)/2.

    None for any other sum, or if no formula is found.
    """
    body, bound = term.args[:2]
    value = closed_form(term, context) if body is bound or (body.op == Op.POW and body.args[0] is bound) else None
    return (
        Change(value, ("the sum of the whole numbers" if body is bound else "a sum of powers",))
        if value and Op.SUM not in value.ops
        else None
    )
