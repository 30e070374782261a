r"""Lowers what follows \sim: a distribution such as N(0, 1), \chi^2_{n-2} or \text{Bin}(n, p), or a multiple of one."""

from collections.abc import Sequence

from derivations.latex.lowering.context import LoweringContext
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, SyntaxNode, scripts
from derivations.terms.distributions import (
    CHI_SQUARED,
    FISHER,
    NAMED_LAWS,
    NORMAL,
    STUDENT,
    UNSPECIFIED,
    in_usual_order,
    law,
    law_spelled,
)
from derivations.terms.term import Term

# The parameters of these are degrees of freedom, which may stand in a subscript.
_WITH_DEGREES = (CHI_SQUARED, STUDENT, FISHER)
_LONGEST_NAME = 12


def distribution_term(context: LoweringContext, at: SyntaxNode) -> Term:
    """Return the term for the probability distribution written at node `at`, such as N(0, 1) or σ² χ²_k.

    A node that names no distribution is converted as an ordinary expression.
    """
    factors = at.parts("product")
    for start in range(len(factors)):
        found = None if _continues_a_word(factors, start) else _law_at(context, factors[start:], is_first=start == 0)
        if found is None:
            continue
        distribution, after = found
        if after and not after[0].is_("mark", "/"):
            break
        before = factors[: start - 1] if start and factors[start - 1].is_("mark", r"\cdot") else factors[:start]
        multiple = context.product(before) * distribution if before else distribution
        return context.product(after, multiple) if after else multiple
    return context.term(at)


def _continues_a_word(factors: Sequence[SyntaxNode], at: int) -> bool:
    """True if a Latin letter stands before this factor, as A does in AN(0, 1), so that the two may be one name."""
    return at > 0 and factors[at - 1].text.isalpha() and not spell(factors[at]).startswith(r"\chi")


def _law_at(
    context: LoweringContext, factors: Sequence[SyntaxNode], is_first: bool
) -> tuple[Term, Sequence[SyntaxNode]] | None:
    """Return the distribution with which these factors begin, and the factors after it; or None."""
    count = next((k for k, each in enumerate(factors) if each.kind in ("group", "mark")), len(factors))
    if count > _LONGEST_NAME:
        return None
    base, below, above = scripts(factors[count - 1]) if count else (EMPTY, EMPTY, EMPTY)
    name = "".join(map(spell, [*factors[: max(count - 1, 0)], base])) + ("" if above is EMPTY else f"^{spell(above)}")
    has_bracket = count < len(factors) and factors[count].kind == "group" and factors[count].text in "(["
    written = factors[count] if has_bracket else below
    items = (written.children[0] if written.kind == "group" else written).parts("list")
    key = law_spelled(name, len(items)) if count else UNSPECIFIED if is_first and len(items) == 2 else None
    if key is None or written is EMPTY or (not has_bracket and key not in _WITH_DEGREES):
        return None
    # The subscript of N_p is a dimension. That of χ²_k(λ) makes the bracket a non-centrality.
    if has_bracket and below is not EMPTY and key != NORMAL:
        return None
    if NAMED_LAWS[key].alternative:
        is_usual = context.choose("parametrisation", written, "usual") == "usual"
        key = key if is_usual else NAMED_LAWS[key].alternative
        context.remark(NAMED_LAWS[key].parametrisation, written)
    parameters = [context.term(_without_its_value(each)) for each in items]
    return in_usual_order(law(key, *parameters)), factors[count + 1 if has_bracket else count :]


def _without_its_value(parameter: SyntaxNode) -> SyntaxNode:
    """Return the n - 2 of t_{n-2=18}. Any other parameter is returned as it is."""
    is_worked_out = parameter.kind == "relation" and parameter.children[0].kind == "add"
    return parameter.children[0] if is_worked_out else parameter
