"""Find the domain that a sentence gives a function: the 0 < x < 1 of "f(x) = 2x for 0 < x < 1"."""

import re
from collections.abc import Sequence
from itertools import takewhile

from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.parsing.parsed import ParsedFormula, ParsedSide
from derivations.terms.infinite_sums import INFINITY
from derivations.terms.operators import Op
from derivations.terms.term import Term, node

_MEMBERSHIP = re.compile(r"\\in\b|∈")
_WHOLE_SPACE = re.compile(r"\s*(\\math[a-z]+\s*\{?\s*R\s*\}?|\\?R|ℝ)\s*(\^\s*\{?\w\}?)?\s*")


def stated_domain(prose: TokenisedSentence, formula: ParsedFormula, head: Term) -> tuple[Term, ...] | None:
    """Return the inequalities that the sentence puts on the parameters of `head`, which `formula` defines.

    The result is empty if there are none, or if `head` is no function. It is None for a domain that is not understood,
    as in "on the unit interval". What comes after a word such as "then", or after the next formula for the function,
    does not count; nor does what comes after an earlier formula for it, which is the domain of that one.
    """
    if head.op != Op.CALL:
        return ()
    tokens, parameters = prose.tokens, [each for each in head.args if each.op == Op.SYM]
    at = next(at for at, each in prose.formulas() if each is formula)
    pieces = [k for k, each in prose.formulas() if each.links and each.links[0].left.term is head]
    end = min([k for k in pieces if k > at], default=len(tokens))
    after = list(takewhile(lambda each: "then" not in each.cues, tokens[at + 1 : end]))
    before = () if any(k < at for k in pieces) else tokens[:at]
    found: list[tuple[Term, ...] | None] = []
    if len(after) > 1 and "on" in after[0].cues:
        region = after[1].formula
        found.append(_interval(parameters[0], region.sides[0]) if region and region.sides and parameters else None)
    if _has_an_adjective(after, parameters):
        return None
    found += [_conditions(each.formula, parameters) for each in (*before, *after) if each.formula]
    if None in found:
        return None
    return tuple(each for conditions in found for each in conditions or () if not _has_an_infinite_side(each))


def _has_an_adjective(after: Sequence[ProseToken], parameters: list[Term]) -> bool:
    """True if the words after a formula are like "for positive x", though not for "for real x"."""
    match after[:3]:
        case [lead, word, letter] if "where" in lead.cues and lead.text.startswith("for") and word.text.isalpha():
            is_restrictive = word.text == "positive" or word.cues.isdisjoint({"filler", "arbitrary", "constant"})
            return is_restrictive and any(each in parameters for each in letter.listed_terms)
    return False


def _conditions(formula: ParsedFormula, parameters: list[Term]) -> tuple[Term, ...] | None:
    """Return what one formula requires of the parameters, or None if that is not understood."""
    if len(formula.sides) == 2 and formula.sides[0].term in parameters and not formula.links:
        letter, region = formula.sides
        if letter.term and _MEMBERSHIP.search(formula.maths.text, letter.end, region.start):
            return _interval(letter.term, region)
    relations = (link.relation for link in formula.links)
    names = {each.data for each in parameters}
    inequalities = (each for each in relations if each and each.op != Op.EQ and each.names & names)
    return tuple(each for each in inequalities if not any(side.op == Op.CALL and side.args for side in each.args))


def _interval(parameter: Term, region: ParsedSide) -> tuple[Term, ...] | None:
    """Return the bounds of a parameter that lies in [a, b] or (a, b); () for all real numbers; otherwise None."""
    if _WHOLE_SPACE.fullmatch(region.tex):
        return ()
    if region.term is None or region.term.op != Op.MATRIX or len(region.term.args) != 2:
        return None
    low, high = region.term.args
    above, below = (Op.LE if bracket in region.tex else Op.LT for bracket in "[]")
    return node(above, low, parameter), node(below, parameter, high)


def _has_an_infinite_side(relation: Term) -> bool:
    return any(part.op == Op.CALL and part.data == INFINITY for part in relation.walk())
