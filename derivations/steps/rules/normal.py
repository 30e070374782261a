"""Higher moments of jointly normal variables, from their means and covariances by Isserlis's theorem."""

from itertools import permutations, product
from math import comb, prod

from derivations.steps.context import Context, parts_of_moment
from derivations.steps.rules.change import Change, rule
from derivations.steps.rules.moments import Given, covariance
from derivations.terms.term import Term, node

_HIGHEST = 8


def _factors(term: Term, context: Context) -> list[Term]:
    scale, powers, word = context.merged(context.product(term))
    plain = scale == 1 and not word and all(0 < power <= _HIGHEST for _, power in powers)
    return [base for base, power in powers for _ in range(power)] if plain else []


def _power(base: Term, order: int, given: Given, context: Context) -> list[Term]:
    mean, variance = node("E", base, *given), node("Var", base, *given)
    return [
        context.write(comb(order, 2 * k) * prod(range(1, 2 * k, 2)) * mean ** (order - 2 * k) * variance**k)
        for k in range(order // 2, -1, -1)
    ]


def _between(left: list[Term], right: list[Term], given: Given, context: Context) -> list[Term]:
    """One covariance links the two products and the other factors give their means, or two covariances link them."""
    parts = []
    for a, b in product(range(len(left)), range(len(right))):
        others = [node("E", factor, *given) for factor in left[:a] + left[a + 1 :] + right[:b] + right[b + 1 :]]
        parts.append(context.write(*others, covariance(left[a], right[b], given, context)))
    for order in permutations(right) if len(left) == len(right) == 2 else ():
        parts.insert(0, context.write(*[covariance(a, b, given, context) for a, b in zip(left, order, strict=True)]))
    return parts


@rule("E", "Var", "Cov")
def normal_moments(term: Term, context: Context) -> Change | None:
    sides, given = parts_of_moment(term)
    facts = context.facts(("normal",), context.setting.reach(term))
    left, right = _factors(sides[0], context), _factors(sides[-1], context)
    # What is linear in normal variables is normal itself.
    if not facts or any(context.degree(factor, given) != 1 for factor in left + right):
        return None
    if term.op == "E" and len(left) > 2 and len(set(left)) == 1:
        parts = _power(left[0], len(left), given, context)
    elif term.op != "E" and sorted([len(left), len(right)]) in ([1, 2], [2, 2]):
        parts = _between(left, right, given, context)
    else:
        return None
    new = context.added(context.collected(map(context.product, parts)))
    return Change(new, ("Isserlis's theorem, since ", *context.said(facts[0])))
