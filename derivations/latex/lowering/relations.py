r"""Lowers relations, such as a = b <= c and d \in \{0, 1\}."""

from collections.abc import Sequence

from derivations.latex.lowering import symbols
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.names import spell
from derivations.latex.tree import SyntaxNode
from derivations.latex.vocabulary import SPARE_INDICES
from derivations.terms.operators import RELATIONS, Op, Operator
from derivations.terms.term import Term, index, node

_RELATION_OF_SIGN: dict[str, Operator] = {
    ":=": Op.EQ,
    "=:": Op.EQ,
    "≡": Op.EQ,
    "~": Op.HAS_LAW,
    "⊥": Op.INDEPENDENT,
    **{op: op for op in RELATIONS},
}


def relation_term(context: LoweringContext, at: SyntaxNode) -> Term:
    """Return the term for a relation. A chain gives the conjunction of its links, and d ∈ {0, 1} gives d² = d."""
    sides, signs = at.children[::2], at.children[1::2]
    if len(signs) == 1 and signs[0].text == "∈" and spell(sides[1]) in (r"\{0,1\}", r"\{1,0\}"):
        dummy = context.term(sides[0])
        return node(Op.EQ, dummy**2, dummy)
    names = [symbols.index_name(side) for side in sides]
    has_index = any(name and name[0] in context.indices | context.bound for name in names)
    among_indices = has_index and symbols.compares_indices(at, context.indices | SPARE_INDICES)
    terms = [
        index(name) if among_indices and name else context.term(side) for name, side in zip(names, sides, strict=True)
    ]
    return conjunction(
        [_relation_between(sign.text, a, b, sign) for sign, a, b in zip(signs, terms, terms[1:], strict=False)]
    )


def _relation_between(op: str, left: Term, right: Term, at: SyntaxNode) -> Term:
    """Return the relation that the sign `op` states. Raises LatexError for a sign such as ≈."""
    if op not in _RELATION_OF_SIGN:
        raise at.error("this sign is not an equality or an inequality")
    return node(_RELATION_OF_SIGN[op], left, right)


def conjunction(links: Sequence[Term]) -> Term:
    """Return one term that states all of these relations."""
    return links[0] if len(links) == 1 else Term(Op.AND, tuple(links))
