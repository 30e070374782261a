"""Suggest edits for the common slips in probabilities: p for 1 - p, and P(A | B) for P(B | A)."""

from collections.abc import Iterator
from itertools import pairwise

from derivations.latex import SyntaxNode
from derivations.latex.names import spell
from derivations.latex.tree import joined

# The letters of a probability, whether they stand alone or before a bracket.
_PROBABILITIES = ("p", "q", r"\pi", "P", "Pr", "e")
_ONLY_APPLIED = ("P", "Pr", "e")


def _is_complement(part: SyntaxNode) -> bool:
    """True for a bracket such as (1 - p)."""
    terms = part.children[0].parts("add") if part.kind == "group" else ()
    return len(terms) == 2 and terms[0].is_("number", "1") and terms[1].is_("signed", "-")


def event_replacements(tex: str, tree: SyntaxNode) -> Iterator[tuple[SyntaxNode, str]]:
    """Yield (part, new LaTeX) for each edit that may mend a formula in probabilities, such as (1-p) for p.

    `tree` is the syntax of `tex`. Nothing is yielded if the formula shows no sign of a probability.
    """
    parts = list(tree.walk())
    complements = {spell(part.children[0].children[1].children[0]): part for part in parts if _is_complement(part)}
    has_share = any(part.is_("letter", r"\pi") for part in parts) and not any(part.kind == "root" for part in parts)
    has_events = any(
        part.kind == "given" or (part.kind == "group" and part.children[0].kind == "relation") for part in parts
    )
    if not (has_share or has_events or any(name[:1] in "pqDWT" or name == r"\pi" for name in complements)):
        return

    def text(part: SyntaxNode) -> str:
        return tex[part.start : part.end]

    for weight in _weights(parts, list(complements.values())):
        yield weight, f"(1-{text(weight)})"
        yield weight, f"{text(weight)}(1-{text(weight)})"
        if other := complements.get(spell(weight)):
            first, second = sorted((weight, other), key=lambda part: part.start)
            yield joined("product", [first, second]), text(second) + " " + tex[first.end : second.start] + text(first)
    for complement in complements.values():
        yield complement, text(complement.children[0].children[1].children[0])
    for part in parts:
        if part.kind == "given" and part.children[0].kind == part.children[1].kind:
            yield part, rf"{text(part.children[1])} \mid {text(part.children[0])}"


def _weights(parts: list[SyntaxNode], complements: list[SyntaxNode]) -> Iterator[SyntaxNode]:
    """Yield each probability that is written as a factor, such as π, P(A) or p(X), outside these complements."""
    inside = {part for complement in complements for part in complement.walk()}
    for product in (part for part in parts if part.kind == "product" and part not in inside):
        for factor, following in pairwise([*product.children, None]):
            if factor is None or spell(factor) not in _PROBABILITIES:
                continue
            is_applied = following is not None and following.kind == "group" and following not in complements
            if following and is_applied and (spell(factor) in _ONLY_APPLIED or following.children[0].kind != "add"):
                yield joined("product", [factor, following])
            elif spell(factor) not in _ONLY_APPLIED:
                yield factor
