"""Finds a statistic that cannot have the normal or t law that it is given, whatever its symbols mean."""

from derivations.latex import SyntaxNode
from derivations.latex.commands import FUNCTION_OF_WORD
from derivations.latex.names import spell
from derivations.latex.tree import scripts
from derivations.notes.typos.typo import Typo
from derivations.terms.distributions import NORMAL, STUDENT
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term

_DEVIATIONS = (r"\sigma", r"\hat{\sigma}", "s", "S")


def impossible_law(statistic: SyntaxNode, law: Term) -> Typo | None:
    """Return the part of a fraction that keeps it from being standard normal or t, or None.

    That is bars round its numerator, or a variance that divides a difference of things which are not variances.
    """
    is_standard = law.op == Op.LAW and (law.data == STUDENT or (law.data == NORMAL and law.args == (ZERO, ONE)))
    if not is_standard or statistic.kind != "frac":
        return None
    above, below = statistic.children
    if above.is_("group", "|"):
        reason = "an absolute value is never negative, but this law is symmetric about 0"
        return Typo(above, reason, "the statistic without the bars may be meant")
    is_difference = any(part.is_("signed", "-") for part in above.walk())
    if is_difference and not any(map(_may_be_a_square, above.walk())):
        for factor in filter(_is_a_variance, below.parts("product")):
            reason = "the statistic is divided by a variance, so it depends on the units of the data"
            return Typo(factor, reason, "a standard deviation may be meant")
    return None


def _is_a_variance(factor: SyntaxNode) -> bool:
    """True for σ², s² and the like, with any subscript, and for the word Var."""
    base, _, power = scripts(factor)
    is_named = factor.kind == "word" and FUNCTION_OF_WORD.get(factor.text) == Op.VAR
    return is_named or (power.is_("number", "2") and spell(base) in _DEVIATIONS)


def _may_be_a_square(part: SyntaxNode) -> bool:
    """True if this part may be in squared units: a square, a spread, a word such as MSE, or a product of data."""
    is_product = part.kind == "product" and sum(scripts(each)[1].is_("letter", *"ijt") for each in part.children) > 1
    is_spread = part.kind == "word" or part.is_("letter", r"\sigma", r"\gamma", "s", "S", "V", "Q")
    return is_spread or is_product or scripts(part)[2].is_("number", "2")
