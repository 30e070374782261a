"""Finds a statistic that cannot have the normal or t law that it is given, whatever its symbols mean."""

from derivations.latex import SyntaxNode
from derivations.latex.tree import scripts
from derivations.notes.typos.standard_formulas import is_a_variance
from derivations.notes.typos.typo import Typo
from derivations.terms.distributions import NORMAL, STUDENT
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term


def impossible_law(statistic: SyntaxNode, law: Term) -> Typo | None:
    """Return a typing slip if a fraction is said to be standard normal or t, but its form rules that out; or else None.

    Such a fraction has absolute-value bars round its numerator, or divides a difference by a variance with no root.
    """
    is_standard = law.op == Op.LAW and (law.data == STUDENT or (law.data == NORMAL and law.args == (ZERO, ONE)))
    if not is_standard or statistic.kind != "frac":
        return None
    above, below = statistic.children
    if above.is_("group", "|"):
        reason = "an absolute value is never negative, but this law is symmetric about 0"
        return Typo(reason, "the statistic without the bars may be meant")
    is_difference = any(part.is_("signed", "-") for part in above.walk())
    if (
        is_difference
        and any(map(is_a_variance, below.parts("product")))
        and not any(map(_may_be_a_square, above.walk()))
    ):
        reason = "the statistic is divided by a variance, so it depends on the units of the data"
        return Typo(reason, "a standard deviation may be meant")
    return None


def _may_be_a_square(part: SyntaxNode) -> bool:
    """True if this part may be in squared units: a square, a spread, a word such as MSE, or a product of data."""
    is_product = part.kind == "product" and sum(scripts(each)[1].is_("letter", *"ijt") for each in part.children) > 1
    is_spread = part.kind == "word" or part.is_("letter", r"\sigma", r"\gamma", "s", "S", "V", "Q")
    return is_spread or is_product or scripts(part)[2].is_("number", "2")
