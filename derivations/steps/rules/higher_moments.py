"""Moments above the second: of normal variables by Isserlis's theorem, and of independent ones by their indices."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product
from math import comb, prod

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_full_sum
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Reason, listed
from derivations.steps.rules.change import Change, rule
from derivations.steps.rules.cross_terms import row_of
from derivations.steps.rules.moments import Given, covariance
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, ZERO, Term, equal, fresh_index, mul, node, substitute, total

# The highest power of one factor, and the most factors that are paired off or grouped in every way.
_HIGHEST, _MOST_PAIRED, _MOST_GROUPED = 8, 6, 4


def _factors(term: Term, context: RuleContext) -> list[Term]:
    """Return the factors of a plain product, each as often as its power; none if it has a constant or a divisor."""
    scale, powers, word = context.merged(context.product(term))
    plain = scale == 1 and not word and all(0 < power <= _HIGHEST for _, power in powers)
    return [base for base, power in powers for _ in range(power)] if plain else []


def _partitions(factors: Sequence[Term], largest: int) -> Iterator[list[list[Term]]]:
    """Each way to put the factors into blocks of at most this size."""
    if not factors:
        yield []
        return
    for blocks in _partitions(factors[:-1], largest):
        for at, block in enumerate(blocks):
            if len(block) < largest:
                yield [*blocks[:at], [*block, factors[-1]], *blocks[at + 1 :]]
        yield [*blocks, [factors[-1]]]


def _power(base: Term, order: int, given: Given, context: RuleContext) -> list[Term]:
    """Return the summands of E[baseᵒʳᵈᵉʳ] for a normal variable, in its mean and variance."""
    mean, variance = node(Op.E, base, *given), node(Op.VAR, base, *given)
    return [
        context.multiplied(comb(order, 2 * k) * prod(range(1, 2 * k, 2)) * mean ** (order - 2 * k) * variance**k)
        for k in range(order // 2, -1, -1)
    ]


def _between(left: list[Term], right: list[Term], given: Given, context: RuleContext) -> list[Term]:
    """One covariance links the two products and the other factors give their means, or two covariances link them."""
    parts = []
    for a, b in product(range(len(left)), range(len(right))):
        others = [node(Op.E, factor, *given) for factor in left[:a] + left[a + 1 :] + right[:b] + right[b + 1 :]]
        parts.append(context.multiplied(*others, covariance(left[a], right[b], given, context)))
    for order in permutations(right) if len(left) == len(right) == 2 else ():
        parts.insert(
            0, context.multiplied(*[covariance(a, b, given, context) for a, b in zip(left, order, strict=True)])
        )
    return parts


def _paired(factors: list[Term], given: Given, context: RuleContext) -> tuple[list[Term], Reason]:
    """Each pair gives its covariance, and a factor left over its mean, which is left out if a lemma makes it zero."""
    means = {factor: node(Op.E, factor, *given) for factor in factors}
    zeros = {each: why for each, mean in means.items() for value, why in context.known_values(mean) if value is ZERO}
    parts = [
        context.multiplied(*[covariance(a, rest[0], given, context) if rest else means[a] for a, *rest in blocks])
        for blocks in _partitions(factors, 2)
        if not any(len(block) == 1 and block[0] in zeros for block in blocks)
    ]
    return parts, listed(zeros.values())


@rule(Op.E, Op.VAR, Op.COV)
def normal_moments(term: Term, context: RuleContext) -> Change | None:
    """Write a higher moment of normal variables in their means and covariances, by Isserlis's theorem.

    It takes E of a product of three to six factors or of a power up to the eighth, and Var or Cov of products of two.
    None for any other moment, or unless each factor is linear in normal variables.
    """
    if not any(fact.kind == "normal" for fact in context.setting.assumptions):
        return None
    sides, given = parts_of_moment(term)
    facts = context.assumptions_about(("normal",), context.setting.names_used_by(term))
    left, right = _factors(sides[0], context), _factors(sides[-1], context)
    # What is linear in normal variables is normal itself.
    if not facts or any(context.degree(factor, given) != 1 for factor in left + right):
        return None
    centred: Reason = ()
    if term.op == Op.E and len(left) > 2 and len(set(left)) == 1:
        parts = _power(left[0], len(left), given, context)
    elif term.op == Op.E and 2 < len(left) <= _MOST_PAIRED:
        parts, centred = _paired(left, given, context)
    elif term.op != Op.E and sorted([len(left), len(right)]) in ([1, 2], [2, 2]):
        parts = _between(left, right, given, context)
    else:
        return None
    new = context.added(context.collected(map(context.product, parts)))
    return Change(new, listed([("Isserlis's theorem, since ", *context.explained(facts[0])), centred]))


def _laws(kind: str, term: Term, context: RuleContext) -> list[Assumption]:
    facts = [fact for fact in context.setting.assumptions if fact.kind == kind]
    return facts and [fact for fact in facts if fact.subjects[0].data in context.setting.names_used_by(term)]


@rule(Op.E)
def independent_factors(term: Term, context: RuleContext) -> Change | None:
    """Split E of a product into one E for each independent observation: E[ε₁² ε₂] becomes E[ε₁²] E[ε₂].

    None for a product of fewer than three factors, powers counted, or unless the assumptions prove the split.
    """
    (body,), given = parts_of_moment(term)
    rows: dict[Term | None, list[Term]] = {}
    for factor in _factors(body, context):
        rows.setdefault(row_of(factor, given, context), []).append(factor)
    if len(rows) < 2 or None in rows or sum(map(len, rows.values())) < 3:
        return None
    facts = _laws("independent", term, context) or _laws("uncorrelated", term, context) + _laws("normal", term, context)
    new = context.multiplied(*[node(Op.E, context.multiplied(*factors), *given) for factors in rows.values()])
    if not facts or not context.holds(equal(term, new)):
        return None
    apart = [fact for fact in context.setting.assumptions if fact.value and fact.value.op == Op.NE]
    return Change(new, ("different observations are independent", *facts, *apart))


def _is_alike_in_every_row(body: Term, context: RuleContext) -> bool:
    """Whether all that has an index in it is identically distributed."""
    names = {subject.data for fact in _laws("identical", body, context) for subject in fact.subjects}
    indexed = [part for part in body.walk() if part.args and part.op not in (Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW)]
    return all(part.op == Op.SYM and part.data in names for part in indexed) and not any(
        arg.op == Op.INDEX for part in body.walk() if part.op != Op.SYM for arg in part.args
    )


@rule(Op.E)
def coinciding(term: Term, context: RuleContext) -> Change | None:
    """Expand E of a product of two to four sums, such as E[(Σεᵢ)³], by the cases of which indices are equal.

    Each case is a product of expectations, and those with a factor of mean zero are dropped. None unless the
    observations are assumed independent and the step is proved. None too for a product of just two sums that are linear
    in the data.
    """
    (body,), given = parts_of_moment(term)
    sums, facts = _factors(body, context), _laws("independent", term, context)
    if not (facts and 1 < len(sums) <= _MOST_GROUPED and not term.free) or not all(
        is_full_sum(each) and each.args[3] is sums[0].args[3] and row_of(each.args[0], given, context) is each.args[1]
        for each in sums
    ):
        return None
    if len(sums) == 2 and all(context.degree(each, given) == 1 for each in sums):
        return None
    size, letters = sums[0].args[3], [fresh_index(())]
    while len(letters) < len(sums):
        letters.append(fresh_index(letters))
    identical = all(_is_alike_in_every_row(each.args[0], context) for each in sums)

    def mean(block: list[Term], at: Term) -> Term:
        return node(Op.E, context.multiplied(*[substitute(each.args[0], {each.args[1]: at}) for each in block]), *given)

    def pattern(blocks: list[list[Term]]) -> Term:
        if identical:
            return mul(size, *[size - k for k in range(1, len(blocks))], *[mean(block, ONE) for block in blocks])
        blocks = sorted(blocks, key=lambda block: (-len(block), mean(block, ONE).key))
        whole = context.multiplied(*map(mean, blocks, letters))
        for at in reversed(range(len(blocks))):
            whole = node(Op.SUM, whole, letters[at], ONE, size, *[node(Op.NE, letters[at], b) for b in letters[:at]])
        return whole

    centred = [each for each in dict.fromkeys(sums) if context.holds(equal(mean([each], letters[0]), ZERO))]
    kept = [blocks for blocks in _partitions(sums, len(sums)) if not any([each] in blocks for each in centred)]
    new = context.added(context.collected(context.product(pattern(blocks)) for blocks in kept))
    reason: Reason = ("group the terms by which indices are equal", *facts)
    if identical:
        reason += tuple(_laws("identical", term, context))
    if centred:
        reason += ("; a lone deviation has mean zero", *_laws("mean", term, context))
    return Change(new, reason) if context.holds(equal(term, new)) else None


@rule(Op.E)
def multiple_sum(term: Term, context: RuleContext) -> Change | None:
    """Write E of a product with sums in it as a multiple sum of expectations: E[Σᵢ aᵢ Σⱼ bⱼ] as Σᵢ Σⱼ E[aᵢ bⱼ].

    None unless the product has two to four factors, powers counted, and at least one is a Σ from 1 that skips no index.
    """
    factors = _factors(term.args[0], context)
    sums = [factor for factor in factors if is_full_sum(factor)]
    if not sums or not 1 < len(factors) <= _MOST_GROUPED:
        return None
    letters = list(term.free)
    for _ in sums:
        letters.append(fresh_index(letters))
    pairs = list(zip(sums, letters[len(term.free) :], strict=True))
    bodies = [substitute(each.args[0], {each.args[1]: letter}) for each, letter in pairs]
    new = term.with_args([context.multiplied(*[f for f in factors if f not in sums], *bodies), *term.args[1:]])
    for each, letter in reversed(pairs):
        new = total(new, letter, each.args[3])
    return Change(new, ("multiply the sums out; expectation is linear",), penalty=1)


@rule(Op.E, Op.VAR, Op.COV)
def same_law(term: Term, context: RuleContext) -> Change | None:
    """Write a third or higher moment of any observation as that of the first: E[x₁⁴] for E[xᵢ⁴].

    None unless the observations are assumed to be identically distributed.
    """
    facts, (sides, given) = _laws("identical", term, context), parts_of_moment(term)
    if not facts or given or sum(len(_factors(side, context)) for side in (*sides, *sides[: term.op == Op.VAR])) < 3:
        return None
    at = row_of(sides[0], (), context)
    if at is None or not all(row_of(s, (), context) is at and _is_alike_in_every_row(s, context) for s in sides):
        return None
    first = {leaf: leaf.with_args([ONE]) for side in sides for leaf in context.random_parts(side)}
    return Change(substitute(term, first), context.explained(facts[0]))


@rule(Op.E)
def central(term: Term, context: RuleContext) -> Change | None:
    """Take one step towards writing an E in moments about the mean, where μ is assumed to be the mean of x.

    E[(x - μ)²] becomes Var(x); a bare x beside x - μ becomes (x - μ) + μ; and in a product of three or more factors, x̄
    - μ becomes (1/n) Σ (xᵢ - μ). None for any other term.
    """
    (body,), given = parts_of_moment(term)
    factors = _factors(body, context)
    for bracket in factors if len(factors) > 1 and not given else ():
        match bracket:
            case Term(Op.ADD, (Term(Op.MEAN, (member, at, size)), shift)) if len(factors) > 2:
                if context.centring_assumption(deviation := Term(Op.ADD, (member, shift))):
                    new = context.replaced(term, {bracket: 1 / size * total(deviation, at, size)}.get)
                    return Change(new, ("definition of ", bracket.args[0]))
        if not (fact := context.centring_assumption(bracket)):
            continue
        member, mean = bracket.args[0], bracket.args[1].args[0]
        if factors == [bracket, bracket]:
            return Change(node(Op.VAR, member), ("definition of variance, since ", *context.explained(fact)))
        if member in factors:
            factors.remove(member)
            parts = [context.multiplied(bracket, *factors), context.multiplied(mean, *factors)]
            return Change(node(Op.E, context.added(parts)), ("add and subtract ", mean))
    return None


@rule(Op.E)
def independent_variables(term: Term, context: RuleContext) -> Change | None:
    """Write E of a product of powers of independent variables as a product of expectations: E[X²Y] as E[X²] E[Y].

    None for any other expectation, if the assumptions do not prove the step, or if it is the very equation being
    derived.
    """
    facts = context.assumptions_about(("unrelated",), term.names)
    whole = context.merged(context.product(term.args[0]))
    if not facts or whole.scale != 1 or len(whole.powers) < 2 or any(base.op != Op.SYM for base in whole.bases):
        return None
    means = [term.with_args([context.multiplied(base**power), *term.args[1:]]) for base, power in whole.powers]
    new = context.multiplied(*means)
    is_asked = context.is_claimed(term) and context.is_claimed(new)
    return Change(new, context.explained(facts[0])) if not is_asked and context.holds(equal(term, new)) else None
