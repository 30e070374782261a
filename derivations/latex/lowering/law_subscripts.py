r"""Finds the subscripts that name the law under which a moment or a probability is taken, as in E_\theta or P_0."""

from collections.abc import Iterable

from derivations.latex.commands import FUNCTION_OF_WORD, GREEK
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, SyntaxNode
from derivations.terms.operators import MOMENTS, Operator

# The words and letters for a probability, a moment, or a statistic that is built from moments.
_TAKEN_UNDER_A_LAW = frozenset(
    word for word, op in FUNCTION_OF_WORD.items() if op in MOMENTS or not isinstance(op, Operator)
).union(["C", "P", "Pr", "Prob", "prob", "pr"])


def names_a_law(below: SyntaxNode) -> bool:
    r"""True if this subscript has only parameters, numbers or words, as \theta_0 has, and no variable such as X."""
    return all(part.text in GREEK and part.text != r"\varepsilon" for part in below.walk() if part.kind == "letter")


def law_subscripts(parts: Iterable[SyntaxNode]) -> frozenset[str]:
    r"""Return the subscripts that name a law on these nodes, and not their children: \theta for E_\theta."""
    return frozenset(
        spell(part.children[1])
        for part in parts
        if part.kind == "script" and part.children[1] is not EMPTY
        if _without_fonts(part.children[0]).text in _TAKEN_UNDER_A_LAW and names_a_law(part.children[1])
    )


def varies_with(factors: Iterable[SyntaxNode], variables: Iterable[SyntaxNode]) -> bool:
    r"""True if a letter of the `variables` names a law in the factors. E_\theta is read as E, which hides that."""
    letters = {part.text for each in variables for part in each.walk() if part.text in GREEK}
    laws = law_subscripts(part for factor in factors for part in factor.walk()) if letters else ()
    return any(letter in law for law in laws for letter in letters)


def _without_fonts(base: SyntaxNode) -> SyntaxNode:
    while base.kind == "font" or base.is_("group", "{"):
        base = base.children[0]
    return base
