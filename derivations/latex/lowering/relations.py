r"""Lowers relations, such as a = b <= c and d \in \{0, 1\}."""

from collections.abc import Sequence

from derivations.latex.lowering import symbols
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.names import spell
from derivations.latex.syntax.sign_labels import IN_DISTRIBUTION, IN_PROBABILITY, LAW_SIGNS, as_law
from derivations.latex.tree import EMPTY, SyntaxNode
from derivations.latex.vocabulary import SPARE_INDICES
from derivations.terms.distributions import law_relation
from derivations.terms.operators import RELATIONS, Op, Operator
from derivations.terms.term import Term, index, node

_RELATION_OF_SIGN: dict[str, Operator] = {
    ":=": Op.EQ,
    "=:": Op.EQ,
    "≡": Op.EQ,
    **{op: op for op in RELATIONS},
}


def relation_term(context: LoweringContext, at: SyntaxNode) -> Term:
    """Return the term for a relation node: an equation, an inequality, X ~ law, X ⊥ Y, or a limit such as T →p θ.

    A chain gives the conjunction of its links, d ∈ {0, 1} gives d² = d, and T →p θ gives plim T = θ. Raises LatexError
    for a sign that is not read, such as ≈.
    """
    sides, signs = list(at.children[::2]), at.children[1::2]
    if len(signs) == 1 and signs[0].text == "∈" and spell(sides[1]) in (r"\{0,1\}", r"\{1,0\}"):
        dummy = context.term(sides[0])
        return node(Op.EQ, dummy**2, dummy)
    if len(signs) == 1 and signs[0].text == "⊥":
        return independence_term(context, *sides)
    names = [symbols.index_name(side) for side in sides]
    counts = {size.data for size in context.vocabulary.ranges.values()}  # In j ≠ k, k may be the last value of j.
    names = [None if name in counts else name for name in names]
    has_index = any(name and name[0] in context.indices | context.bound for name in names)
    among_indices = has_index and symbols.compares_indices(at, context.indices | SPARE_INDICES)
    sides = [as_law(side) if at and signs[at - 1].text in LAW_SIGNS else side for at, side in enumerate(sides)]
    terms = [
        index(name) if among_indices and name else context.term(side) for name, side in zip(names, sides, strict=True)
    ]
    return conjunction(
        [_relation_between(sign.text, a, b, sign) for sign, a, b in zip(signs, terms, terms[1:], strict=False)]
    )


def independence_term(context: LoweringContext, left: SyntaxNode, right: SyntaxNode) -> Term:
    """Return the term which states that `left` and `right` are independent, as in X ⊥ Y or (X, W) ⊥ Y | Z."""
    right, given = right.children if right.kind == "given" else (right, EMPTY)
    sides = [side.children[0] if side.kind == "group" else side for side in (left, right)]
    return node(Op.INDEPENDENT, *map(context.term, [*sides, *given.parts("list")]))


def _relation_between(op: str, left: Term, right: Term, at: SyntaxNode) -> Term:
    """Return the relation that the sign `op` states. Raises LatexError for a sign such as ≈."""
    if op == IN_PROBABILITY:
        return node(Op.EQ, node(Op.PLIM, left), right)
    if op in LAW_SIGNS and (claim := law_relation(left, right)):
        label = "asymptotically" if op == IN_DISTRIBUTION else "".join(each.text for each in at.children)
        return Term(Op.HAS_LAW, claim.args, label or None)
    if op in LAW_SIGNS:
        raise at.error("what follows this sign is not a known distribution")
    if op not in _RELATION_OF_SIGN:
        raise at.error("this sign is not an equality or an inequality")
    return node(_RELATION_OF_SIGN[op], left, right)


def conjunction(links: Sequence[Term]) -> Term:
    """Return one term that states all of these relations."""
    return links[0] if len(links) == 1 else Term(Op.AND, tuple(links))
