"""Formulas that may be put in for a part of a term, such as Σkᵢyᵢ for β̂₁."""

from collections.abc import Iterator
from typing import NamedTuple

from derivations.marking.proofs.comparison import Comparison
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Setting, is_definable
from derivations.terms.term import Term, add, rewrite, substitute


class Formula(NamedTuple):
    """A substitution rule: `head` is a symbol or a moment, and `body` is what it equals at every value of its index."""

    head: Term
    body: Term


def _is_deviation(term: Term) -> bool:
    """True for the likes of zᵢ − z̄."""
    match term:
        case Term(Op.ADD, (Term(Op.SYM) as member, Term(Op.NEG, (Term(Op.MEAN),)))):
            return len(member.free) == 1
    return False


def formulas_in(equation: Term, setting: Setting) -> Iterator[Formula]:
    """Yield the substitution rules "head = body" that come from solving the equation by moving terms across.

    The head is a symbol that the setting or its model defines, and that is a side or is added in one. So yᵢ = ŷᵢ + eᵢ
    gives eᵢ = yᵢ − ŷᵢ, among others. The head may also be a whole side that is a moment with one free index, such as
    E[yᵢ], or a left side that is the deviation of a defined sequence, such as zᵢ − z̄.
    """
    left, right = equation.args
    if (
        _is_deviation(left)
        and left.args[0].data in setting.definitions
        and left.names - right.names - setting.size.names
    ):
        yield Formula(left, right)
    for one, other in (equation.args, equation.args[::-1]):
        parts = one.args if one.op == Op.ADD else (one,)
        for at, head in enumerate(parts):
            body = add(other, *[-part for part in (*parts[:at], *parts[at + 1 :])])
            is_symbol = is_definable(head) and setting.meaning(head.data) and head.data not in body.names
            is_moment = head is one and head.op in MOMENTS and len(head.free) == 1 and head not in body.walk()
            if (is_symbol or is_moment) and body.free <= head.free:
                yield Formula(head, body)


def put_in(formula: Formula, term: Term, comparison: Comparison) -> Term:
    """Return the term with the substitution rule `formula` applied: each occurrence of its head becomes its body.

    Indices are matched, so a rule for yᵢ also replaces yⱼ. Names of sums, such as Sxx, are then written out. If the
    term lacks one of the head's symbols, it is returned as it is.
    """
    head, body = formula

    def instance(part: Term) -> Term:
        if part.op == head.op == Op.SYM and part.data == head.data:
            return substitute(body, dict(zip(head.args, part.args, strict=True)))
        if part.op != head.op or part.op == Op.SYM or part.names != head.names:
            return part
        at = dict(zip(head.free, part.free, strict=False))
        is_instance = len(part.free) == 1 and comparison.form(substitute(head, at)) is comparison.form(part)
        return substitute(body, at) if is_instance else part

    return comparison.written_out(rewrite(term, instance)) if head.names <= term.names else term
