"""Rules for sums, means and brackets."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import permutations

from derivations.steps.algebra.closed_forms import best_arrangement, closed_form
from derivations.steps.algebra.context import RuleContext, parts_of_moment
from derivations.steps.algebra.joining import CONSTANTS_OUT
from derivations.steps.algebra.products import Product, is_deviation, is_full_sum, positive_first
from derivations.steps.algebra.school import CANCEL, MULTIPLY_AND_DIVIDE, name_of_collecting
from derivations.steps.derivation import Reason, chain_of, listed
from derivations.steps.rules.change import Change, Rule, rule, worked
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ONE, ZERO, Term, index, node, num, substitute, total

DEVIATIONS_VANISH: Reason = ("deviations from a mean sum to zero",)
# The penalty for multiplying out a mean square.
_SQUARE_OPENED = 3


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


def averaged(term: Term, context: RuleContext) -> Term:
    """Return the sample mean `term` taken summand by summand: the mean of a + b xᵢ becomes a + b x̄.

    Constant factors come out, and like terms are collected.
    """

    def over(body: Term) -> Term:
        if body is ONE or body.op == Op.ADD:
            return body if body is ONE else averaged(term.with_args([body, *term.args[1:]]), context)
        return term.with_args([body, *term.args[1:]])

    return context.added(context.collected(context.summands(linear(term, context, over), False)))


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


@rule(Op.POW)
def turn_the_square(term: Term, context: RuleContext) -> Change | None:
    """Write (x̄ - xᵢ)² as (xᵢ - x̄)². None for any other power."""
    match term.args:
        case (Term(Op.ADD, (Term(Op.MEAN) as centre, Term(Op.NEG, (Term(Op.SYM) as member,)))), Term(Op.NUM, _, 2)):
            if member.data in centre.names:
                return Change((member - centre) ** 2, ("a square is the same with the sign changed",))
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
def complete(term: Term, context: RuleContext) -> Change | None:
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
def centre(term: Term, context: RuleContext) -> Change | None:
    """Write Σ uᵢvᵢ as S_uv + n ū v̄, where an earlier result gives that formula for the centred sum S_uv. Else None."""
    for name in dict.fromkeys(context.named_sums.values()) if term.args[0].op in (Op.MUL, Op.POW) else ():
        for value, reason in context.known_values(name.args[0] if name.op == Op.NAMED else name):
            if value.op == Op.ADD and context.alike(value.args[0], term):
                rest = context.multiplied(-context.added(value.args[1:]))
                return Change(context.added([name, rest]), reason)
    return None


@rule(Op.SUM)
def recentre(term: Term, context: RuleContext) -> Change | None:
    """In a sum that has xᵢ - x̄ as a factor, write a bare factor xᵢ as (xᵢ - x̄) + x̄.

    None unless the deviations' powers add up to 2 or more, as in Σ (xᵢ - x̄)² xᵢ.
    """
    product = context.product(term.args[0])
    centred = {base.args[0]: Term(Op.ADD, (base, base.args[1].args[0])) for base in product.bases if is_deviation(base)}
    bare = [base for base in product.bases if base in centred]
    if not bare or sum(power for base, power in product.powers if is_deviation(base)) in (0, 1):
        return None
    body = context.multiplied(
        product._replace(powers=tuple((centred.get(base, base), power) for base, power in product.powers))
    )
    return Change(term.with_args([body, *term.args[1:]]), ("add and subtract the mean of ", bare[0]))


def _is_shifted(gap: Term, bound: Term) -> bool:
    """True for xᵢ - c, where i is the bound index, and c is a number other than a mean."""
    match gap:
        case Term(Op.ADD, (Term(Op.SYM, (at,)), Term(Op.NEG, (point,)))):
            return at is bound and not point.free and not is_deviation(gap)
    return False


@rule(Op.SUM)
def about_the_mean(term: Term, context: RuleContext) -> Change | None:
    """Work out Σ (xᵢ - a)(yᵢ - b), or a square, as Σ (xᵢ - x̄)(yᵢ - ȳ) + n (x̄ - a)(ȳ - b).

    None for any other sum, or if a or b is itself a sample mean.
    """
    whole = context.merged(context.product(term.args[0]))
    gaps = [base for base, power in whole.powers for _ in range(min(power, 3))]
    bound, size = term.args[1], term.args[3]
    if not is_full_sum(term) or whole.scale != 1 or len(gaps) != 2 or len(set(gaps)) != len(whole.powers):
        return None
    if not all(_is_shifted(gap, bound) for gap in gaps):
        return None
    means = [node(Op.MEAN, gap.args[0], bound, size) for gap in gaps]
    deviations = [gap.args[0] - centre for gap, centre in zip(gaps, means, strict=True)]
    shifts = [centre + gap.args[1] for gap, centre in zip(gaps, means, strict=True)]

    def summed(*factors: Term) -> Term:
        return total(context.multiplied(*factors), bound, size)

    split = [Term(Op.ADD, pair) for pair in zip(deviations, shifts, strict=True)]
    crosses = [context.product(shift * summed(each)) for shift, each in zip(shifts[::-1], deviations, strict=True)]
    centred, constant = summed(*deviations), context.multiplied(size, *shifts)
    steps = chain_of(
        term,
        (summed(*split), ("add and subtract ", *listed((each,) for each in means))),
        (context.added([centred, *context.collected(crosses), constant]), ("multiply out, and sum term by term",)),
        (centred + constant, DEVIATIONS_VANISH),
    )
    return worked(steps, context)._replace(work=0)


@rule(Op.SUM)
def deviations_vanish(term: Term, context: RuleContext) -> Change | None:
    """Replace Σ (xᵢ - x̄) by zero. None for any other sum, or if this one is itself what is to be shown."""
    vanishes = is_deviation(term.args[0]) and not context.is_claimed(term) and context.holds(node(Op.EQ, term, ZERO))
    return Change(ZERO, DEVIATIONS_VANISH) if vanishes else None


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


def _by_definition(mean: Term) -> Reason:
    """Return the reason "definition of x̄", the same whichever letter is bound, so that it is given once."""
    letter = {mean.args[1]: index("i")} if not mean.free else {}
    return "definition of ", mean.with_args(substitute(arg, letter) for arg in mean.args)


@rule(Op.SUM)
def sum_to_mean(term: Term, context: RuleContext) -> Change | None:
    """Write Σ xᵢ, over the whole sample, as n x̄.

    None unless x is a single symbol with no definition, so not for Σ eᵢ.
    """
    body, bound, _, size = term.args[:4]
    if not (is_full_sum(term) and body.op == Op.SYM and body.args == (bound,) and size is context.setting.size):
        return None
    if body.data in context.setting.definitions:
        return None
    mean = node(Op.MEAN, body, bound, size)
    return Change(size * mean, _by_definition(mean))


def _mean_to_sum(term: Term) -> Change:
    return Change(1 / term.args[2] * total(*term.args), _by_definition(term))


@rule(Op.MEAN)
def mean_to_sum(term: Term, _context: RuleContext) -> Change | None:
    """Write x̄ as (1/n) Σ xᵢ."""
    return _mean_to_sum(term)._replace(penalty=0.5)


@rule(Op.MEAN)
def random_mean_to_sum(term: Term, context: RuleContext) -> Change | None:
    """Write a sample mean such as ȳ as (1/n) Σ yᵢ, if it is random. None for the mean of fixed data."""
    return _mean_to_sum(term) if context.random_parts(term) else None


@rule(Op.ADD)
def into_deviations(term: Term, context: RuleContext) -> Change | None:
    """Regroup a sum or difference into deviations: yᵢ - (ȳ - b x̄) - b xᵢ becomes (yᵢ - ȳ) - b (xᵢ - x̄).

    None unless every summand pairs off into a deviation from a mean, or if it is already written so.
    """
    if not term.free or Op.MEAN not in term.ops or is_deviation(term):
        return None
    parts = list(context.summands(context.expanded(term), False))
    paired = _paired(parts, context)
    is_all_paired = len(context.collected(parts)) == len(parts) == 2 * len(paired)
    if not is_all_paired or all(map(_has_a_deviation, context.summands(term))):
        return None
    reason = "regroup into deviations from the means" if len(paired) > 1 else "factor"
    return Change(context.added(positive_first(paired)), (reason,), ("multiply out",))


def _has_a_deviation(part: Product) -> bool:
    return any(map(is_deviation, part.bases))


def _paired(parts: list[Product], context: RuleContext) -> list[Product]:
    """The summands with each c z_i and -c z̄ joined as c (z_i - z̄)."""
    for part in parts:
        for centre in [base for base, power in part.powers if base.op == Op.MEAN and power == 1]:
            rest = Product(-part.scale, tuple(pair for pair in part.powers if pair[0] is not centre))
            for at, other in enumerate(parts):
                for member in [base for base in other.bases if base.op == Op.SYM and base.data == centre.args[0].data]:
                    if context.alike(context.multiplied(other), context.multiplied(rest, member)):
                        joined = [*parts[:at], rest.times(context.product(member - centre)), *parts[at + 1 :]]
                        return _paired([each for each in joined if each is not part], context)
    return parts


@rule(Op.ADD, Op.MUL, Op.DIV)
def simplify(term: Term, context: RuleContext) -> Change | None:
    """Cancel a common factor in a product or fraction, or collect like terms in a sum or difference.

    a x / x becomes a, and 2a + b - a becomes a + b. None if nothing cancels or can be collected.
    """
    if term.op != Op.ADD:
        if all(power > 0 for _, power in context.product(term).powers):
            return None
        product = context.merged(context.product(term))
        cancelled = context.merged(product, cancel=True)
        return Change(context.multiplied(cancelled), CANCEL, MULTIPLY_AND_DIVIDE) if cancelled != product else None
    for whole_deviations in (True, False) if Op.MEAN in term.ops else (True,):
        parts = context.summands(term, whole_deviations and not is_deviation(term))
        collected = context.collected(parts)
        if len(collected) < len(parts):
            reason = name_of_collecting(parts, collected, context)
            return Change(
                context.added(positive_first(_paired(collected, context))), reason, ("add and subtract equal terms",)
            )
    return None


@rule(Op.MUL, Op.DIV)
def cancel_a_sum(term: Term, context: RuleContext) -> Change | None:
    """Cancel a Σ that is a factor of both the numerator and the denominator of a fraction; None if there is none."""
    sums = [(context.canonical(base), power > 0) for base, power in context.product(term).powers if base.op == Op.SUM]
    return simplify.apply(term, context) if any((key, not above) in sums for key, above in sums) else None


def _is_a_mean_square(term: Term, context: RuleContext) -> bool:
    """True for E[W²], where W is linear in variables with a known variance: Var(W) + E[W]² is the shorter way."""
    match term:
        case Term(Op.E, (Term(Op.POW, (base, Term(Op.NUM, _, 2))),)) if context.degree(base) == 1:
            return bool(context.assumptions_about(("variance",), context.setting.names_used_by(base)))
    return False


def opening(opens: Callable[[Term], bool]) -> Rule:
    """Return the rule that multiplies out the brackets that `opens` chooses, inside a sum, a trace or a moment."""

    def multiply_out(term: Term, context: RuleContext) -> Change | None:
        bodies, rest = parts_of_moment(term) if term.op in MOMENTS else (term.args[:1], term.args[1:])

        def wanted(bracket: Term) -> bool:
            varies = (
                rest[0] in bracket.free
                if term.op == Op.SUM
                else term.op == Op.TRACE or context.random_parts(bracket, rest)
            )
            return bool(varies) and opens(bracket)

        def regrouped(part: Term) -> Term | None:
            change = into_deviations.apply(part, context) if part.op == Op.ADD and wanted(part) else None
            return change and change.term

        grouped = tuple(context.replaced(body, regrouped) for body in bodies)
        new = term.with_args([*[context.expanded(body, wanted) for body in grouped], *rest])
        reason = "multiply out" if grouped == bodies else "regroup into deviations from the means, and multiply out"
        penalty = _SQUARE_OPENED if _is_a_mean_square(term, context) else 0
        return None if context.alike(new, term) else Change(new, (reason,), ("factor",), penalty)

    return Rule("multiply_out", frozenset({Op.SUM, Op.TRACE, *MOMENTS}), multiply_out)


OPEN_ALL_BUT_DEVIATIONS, OPEN_ALL = opening(lambda bracket: not is_deviation(bracket)), opening(lambda _: True)


@lru_cache(maxsize=256)
def _opening_one(chosen: Term) -> Rule:
    """Return the rule that multiplies out this one bracket. It is cached, so that its results are too."""
    return opening(lambda bracket: bracket is chosen)._replace(names=chosen.names)


def openings(term: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield the rewriting rules that multiply out brackets inside the term's sums, moments and traces.

    The first spares deviations such as xᵢ - x̄, the next open one bracket each, and the last opens them all.
    """
    brackets = [
        base
        for part in term.walk()
        if part.op in (Op.SUM, Op.E, Op.TRACE)
        for base in context.product(part.args[0]).bases
        if base.op == Op.ADD
    ]
    yield OPEN_ALL_BUT_DEVIATIONS
    yield from map(_opening_one, dict.fromkeys(brackets) if len(brackets) > 1 else ())
    yield OPEN_ALL
