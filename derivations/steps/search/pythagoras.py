"""Splitting a sum of squares by Pythagoras: write its terms as a sum, and show that the cross terms vanish."""

from collections.abc import Callable
from itertools import combinations, product

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.joining import CONSTANTS_OUT
from derivations.steps.derivation import ABOVE, Lemma, Step, chain_of, listed
from derivations.steps.search import Search
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, equal, mul, node, substitute, total

_CROSS_TERMS = ("multiply out; the two cross terms are one number",)


def _root(term: Term, at: Term, context: RuleContext) -> Term | None:
    """Return uᵢ at this index, if the term is Σ uᵢ² over the sample or is a name for that."""
    meaning = context.setting.definitions.get(term.data) if term.op == Op.SYM else None
    match meaning.body if meaning else term:
        case Term(Op.SUM, (Term(Op.POW, (body, Term(Op.NUM, _, 2))), bound, _, size)) if size is context.setting.size:
            return substitute(body, {bound: at})
    return None


def _vector(term: Term, context: RuleContext) -> Term | None:
    """Return u, if the term is u'u, with or without the transpose taken inside u."""
    word = context.product(term).word
    half = mul(*word[len(word) // 2 :])
    is_even = word and len(word) % 2 == 0
    return half if is_even and context.holds(equal(term, mul(node(Op.TRANSPOSE, half), half))) else None


def _of_vectors(left: Term, right: Term, search: Callable[[Term], Search], context: RuleContext) -> list[Step]:
    """Return the steps from u'u to v'v + w'w, where u = v ± w and w'v = 0; no steps for any other two terms."""
    whole, v, w = (_vector(each, context) for each in (left, *right.args))
    signs = [sign for sign in (1, -1) if whole and v and w and context.holds(equal(whole, v + sign * w))]
    if not whole or not v or not w or not signs:
        return []
    split = context.added([v, context.multiplied(signs[0] * w)])
    cross = mul(*context.product(right.args[1]).word[: len(context.product(w).word)], v)
    parts = [search(whole).steps(split), search(cross).steps(ZERO)]
    if any(step.leap for steps in parts for step in steps):
        return []
    splitting, vanishing = (Lemma(ABOVE, equal(each[0].left, each[-1].right), steps=tuple(each)) for each in parts)
    return chain_of(
        left,
        (mul(node(Op.TRANSPOSE, split), split), ("from", splitting)),
        (context.added([right.args[0], context.multiplied(2 * signs[0] * cross), right.args[1]]), _CROSS_TERMS),
        (right, ("the cross term is zero", vanishing)),
    )


def _scaled_root(term: Term, at: Term, context: RuleContext) -> Term | None:
    """Return c uᵢ if the term is c² Σ uᵢ², or c if it is n c², so that the term is its sum of squares. Else None."""
    whole = context.merged(context.product(term))
    odd = [(base, power) for base, power in whole.powers if power % 2]
    if whole.scale != 1 or [power for _, power in odd] != [1]:
        return None
    root = ONE if odd[0][0] is context.setting.size else _root(odd[0][0], at, context)
    return root and context.multiplied(*[base ** (power // 2) for base, power in whole.powers if power % 2 == 0], root)


def in_three_parts(left: Term, right: Term, search: Callable[[Term], Search], context: RuleContext) -> list[Step]:
    """Return the steps from `left`, a sum of squares, to `right`, which is Σu² + Σv² + Σw²; [] for any other two terms.

    `left` must be Σz² with z = ±u ± v ± w, and the rules must show that each cross term, such as Σuv, is 0. A term of
    `right` may have its constants outside, as n c² and b² Sxx have. `search(term)` makes a new `Search` from a term.
    """
    if left.op != Op.SUM or right.op != Op.ADD or len(right.args) != 3:
        return []
    at, size = left.args[1], context.setting.size
    whole, roots = _root(left, at, context), [root for each in right.args if (root := _scaled_root(each, at, context))]
    if whole is None or len(roots) != 3:
        return []
    signed = (Term(Op.ADD, parts) for parts in product(*[(root, context.multiplied(-root)) for root in roots]))
    split = next((each for each in signed if context.holds(equal(whole, each))), None)
    if split is None:
        return []
    crosses = [total(context.multiplied(*pair), at, size) for pair in combinations(split.args, 2)]
    if not all(context.holds(equal(cross, ZERO)) for cross in crosses):
        return []
    chains = [search(split).steps(whole), *[search(cross).steps(ZERO) for cross in crosses]]
    if any(step.leap for steps in chains for step in steps):
        return []
    splitting, *vanishing = (Lemma(ABOVE, equal(each[0].left, each[-1].right), steps=tuple(each)) for each in chains)
    squares = Term(Op.ADD, tuple(total(context.multiplied(root**2), at, size) for root in roots))
    names = [(part,) for part in context.subterms(right) if part.op == Op.SYM and _root(part, at, context)]
    naming = ("; definitions of " if len(names) > 1 else "; definition of ", *listed(names)) if names else ()
    return chain_of(
        left,
        (total(split**2, at, size), ("from", splitting)),
        (squares, ("expand the square; each cross term sums to zero", *vanishing)),
        (right, (*CONSTANTS_OUT, *naming)),
    )


def by_pythagoras(left: Term, right: Term, search: Callable[[Term], Search], context: RuleContext) -> list[Step]:
    """Return the steps from `left`, Σ u², to `right`, Σ v² + Σ w², where u = v + w and Σ v w = 0.

    The vector form, from u'u to v'v + w'w, is taken too. `search` starts a search from a term. The list is empty for
    any other two terms, or if no rules show that the cross term is zero.
    """
    if right.op != Op.ADD or len(right.args) != 2:
        return []
    if left.op != Op.SUM:
        return _of_vectors(left, right, search, context)
    at, size = left.args[1], context.setting.size
    whole, v, w = (_root(each, at, context) for each in (left, *right.args))
    if not whole or not v or not w or not context.holds(equal(whole, v + w)):
        return []
    cross = total(context.multiplied(v, w), at, size)
    vanishing = search(cross).steps(ZERO)
    if any(step.leap for step in vanishing):
        return []
    split, squares = Term(Op.ADD, (v, w)), [total(each**2, at, size) for each in (v, w)]
    # Beside a residual, it is the fitted value that is added and subtracted.
    brackets = [each for each in (v, w) if each.op == Op.ADD]
    brought_in = [p for each in brackets for p in each.walk() if p.op == Op.SYM and p.data not in whole.names]
    steps = chain_of(
        left,
        (total(split**2, at, size), ("add and subtract ", brought_in[0]) if brought_in else ("regroup the terms",)),
        (squares[0] + 2 * cross + squares[1], ("expand the square, and sum term by term",)),
        (squares[0] + squares[1], ("the cross term is zero", Lemma(ABOVE, equal(cross, ZERO), steps=tuple(vanishing)))),
    )
    names = [(each,) for each in right.args if each.op == Op.SYM]
    opening = "definitions of " if len(names) > 1 else "definition of "
    return [*steps, Step(steps[-1].right, right, (opening, *listed(names)))] if names else steps
