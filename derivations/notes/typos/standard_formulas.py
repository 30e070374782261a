"""Finds two common slips in standard formulas: a variance with no square, and a normal density with no minus."""

from derivations.latex import SyntaxNode
from derivations.latex.commands import FUNCTION_OF_WORD
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, scripts
from derivations.notes.typos.typo import Typo
from derivations.notes.typos.written_factors import products_in, written_factors
from derivations.terms.operators import Op

_DEVIATIONS = (r"\sigma", r"\hat{\sigma}", "s", "S")
_SUMS_OF_SQUARES = ("SSE", "SSR", "SST", "RSS", "ESS", "TSS", "MSE")


def is_a_variance(factor: SyntaxNode) -> bool:
    """True for σ², s² and the like, with any subscript, and for the word Var."""
    base, _, power = scripts(factor)
    is_named = factor.kind == "word" and FUNCTION_OF_WORD.get(factor.text) == Op.VAR
    return is_named or (power.is_("number", "2") and spell(base) in _DEVIATIONS)


def unsquared_deviations(left: SyntaxNode, right: SyntaxNode) -> Typo | None:
    """Return a likely typo if `left = right` gives a variance as a sum of deviations that are not squared; or None.

    An example is s² = Σ(x_i − x̄)/(n − 1). The left may also be a sum of squares, such as SSE. The right must be one
    term, with no square anywhere in it.
    """
    if not any(is_a_variance(each) or each.is_("word", *_SUMS_OF_SQUARES) for each in written_factors(left)):
        return None
    if right.kind == "add" or any(map(_has_a_square, right.walk())):
        return None
    for factors in products_in(right):
        if len(factors) > 1 and factors[-2].is_("big", "sum") and _is_a_deviation(factors[-1]):
            reason = f"{spell(left)} is made of squares, but these deviations are not squared"
            return Typo(reason, f"{spell(factors[-1])}^2 may be meant")
    return None


def _has_a_square(node: SyntaxNode) -> bool:
    return scripts(node)[2].is_("number", "2")


def _is_a_deviation(factor: SyntaxNode) -> bool:
    """True for a bracket that subtracts something from one observation, as (y_i − ȳ) does."""
    terms = factor.children[0].parts("add") if factor.is_("group", "(", "[") else ()
    if len(terms) < 2 or not terms[1].is_("signed", "-"):
        return False
    letter, below, above = scripts(terms[0])
    return spell(letter) in ("x", "y", "X", "Y") and below is not EMPTY and above is EMPTY


def growing_density(side: SyntaxNode) -> Typo | None:
    """Return a likely typo if an expression looks like a normal density whose exponent lacks its minus; or else None.

    An example is 1/√(2π) · exp(x²/2). Nothing is reported if the expression also has an exponential of another form,
    since a positive exponent may have been split off from a negative one.
    """
    exponents, has_the_constant = [], False
    for factors in products_in(side):
        for at in range(len(factors)):
            if exponent := _exponent_at(factors, at):
                exponents.append(exponent)
                has_the_constant |= any(map(_divides_by_two_pi, factors[:at]))
    if has_the_constant and all(map(_is_half_a_square, exponents)):
        reason = "the exponent of a normal density is negative, and this one is not"
        return Typo(reason, "a minus sign may be lost")
    return None


def _exponent_at(factors: list[SyntaxNode], at: int) -> SyntaxNode | None:
    """Return the u of e^u or exp(u), if that starts at this factor."""
    base, below, above = scripts(factors[at])
    if spell(base) == "e" and below is EMPTY and above is not EMPTY:
        return above
    if spell(factors[at]) != "exp" or at + 1 == len(factors):
        return None
    argument = factors[at + 1]
    return argument.children[0] if argument.kind == "group" else argument


def _divides_by_two_pi(factor: SyntaxNode) -> bool:
    """True if the factor has 2π in a denominator, or under a negative power."""
    base, _, above = scripts(factor)
    if spell(above).startswith("-"):
        return r"2\pi" in spell(base) and not any(part.kind == "frac" for part in base.walk())
    return any(part.kind == "frac" and r"2\pi" in spell(part.children[1]) for part in base.walk())


def _is_half_a_square(exponent: SyntaxNode) -> bool:
    """True for one term with a square and a 2 in a denominator, in which a minus only ever subtracts."""
    parts = list(exponent.walk())
    subtracted = {term for part in parts if part.kind == "add" for term in part.children[1:]}
    has_a_minus = any(part.kind == "signed" and part not in subtracted for part in parts)
    is_halved = any(part.kind == "frac" and spell(part.children[1]).startswith("2") for part in parts)
    is_one_term = all(factor.kind != "add" for factor in written_factors(exponent))
    has_a_log = any(spell(part) in ("log", "ln") for part in parts)
    return is_one_term and is_halved and any(map(_has_a_square, parts)) and not (has_a_minus or has_a_log)
