"""Whether a reader can see from its form that a term is not negative, and the words that say why."""

from derivations.steps.algebra.context import RuleContext
from derivations.steps.derivation import Reason
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, node

_SQUARE, _SQUARES = "a square is not negative", "a sum of squares is not negative"
_VARIANCE, _CAUCHY = "a variance is not negative", "the Cauchy–Schwarz inequality"


def _meant(term: Term, context: RuleContext) -> Term:
    """Return what a defined symbol or a name stands for; any other term is returned as it is."""
    meaning = context.setting.definitions.get(term.data) if term.op == Op.SYM else None
    return context.with_powers(meaning.at(term.args)) if meaning else term.args[0] if term.op == Op.NAMED else term


def cauchy_schwarz(term: Term, context: RuleContext) -> tuple[Term, Term] | None:
    """If the term is a difference that Cauchy–Schwarz shows not to be negative, return the factors of its product.

    Sxx Szz - Sxz² gives the two sums of squares, written out, and Var(X) Var(Y) - Cov(X, Y)² the two variances. Any
    other term gives None.
    """
    parts = sorted(context.summands(term), key=lambda part: part.scale)
    if [(part.scale, [power for _, power in part.powers]) for part in parts] != [(-1, [2]), (1, [1, 1])]:
        return None
    cross, a, b = (_meant(base, context) for part in parts for base in part.bases)
    if cross.op == Op.COV and a.op == b.op == Op.VAR:
        return (a, b) if context.alike(cross, node(Op.COV, a.args[0], *b.args)) else None
    fits = cross.op == a.op == b.op == Op.SUM and cross.args[1:] == a.args[1:] == b.args[1:]
    squares = fits and _grounds(a, context) is not None
    return (a, b) if squares and context.alike(cross.args[0] ** 2, a.args[0] * b.args[0]) else None


def _grounds(term: Term, context: RuleContext) -> set[str] | None:
    """Return the facts by which the term is not negative; None if its form does not show that."""
    if term.op == Op.ADD and cauchy_schwarz(term, context):
        return {_CAUCHY}
    parts, found = context.summands(term, whole_deviations=False), set()
    for part in parts:
        for base, power in part.powers:
            if power % 2 == 0 and base.data not in context.setting.positive:
                found.add(_SQUARE if len(parts) == 1 else _SQUARES)
            elif power % 2:
                if (inner := _grounds_of_factor(base, context)) is None:
                    return None
                found |= inner
    if any(part.scale < 0 or part.word for part in parts):
        return set() if term.names and term.names <= _sizes(context) and _is_given(term, context) else None
    return found


def _sizes(context: RuleContext) -> frozenset[str]:
    """Return the names of the sample size, and of the other counts up to which an index runs."""
    return context.setting.size.names.union(*[each.names for each in context.setting.ranges.values()])


def _is_given(term: Term, context: RuleContext) -> bool:
    return context.holds(node(Op.GE, term, ZERO))


def _grounds_of_factor(base: Term, context: RuleContext) -> set[str] | None:
    setting = context.setting
    if base.op in (Op.SQRT, Op.ABS, Op.EXP, Op.PI) or base.data in _sizes(context) | setting.positive:
        return set()
    if base.op == Op.VAR:
        return {_VARIANCE}
    if base.op in (Op.SUM, Op.MEAN, Op.E):
        inner = _grounds(base.args[0], context)
        return {_SQUARES} if inner == {_SQUARE} and base.op != Op.E else inner
    if base.op == Op.ADD or _meant(base, context) is not base:
        return _grounds(_meant(base, context), context)
    bounded = any(base.names <= relation.names for relation in setting.constraints if relation.op != Op.EQ)
    return set() if bounded and _is_given(base, context) else None


def is_never_negative(term: Term, context: RuleContext) -> bool:
    """True if the term is plainly not negative, as a square, a variance, or a sum or product of such terms is.

    Roots, absolute values, sample sizes, symbols assumed positive and a Cauchy–Schwarz difference count too.
    Definitions are looked into. False means only that the form does not show the sign.
    """
    return _grounds(term, context) is not None


def why_not_negative(term: Term, context: RuleContext) -> Reason:
    """Return words that say why the term is not negative, such as ("a sum of squares is not negative",).

    Return () if the term's form does not show its sign.
    """
    grounds = _grounds(term, context)
    if grounds is None:
        return ()
    if grounds == {_SQUARE, _SQUARES}:
        return ("neither a square nor a sum of squares is negative",)
    plain = "no factor is negative" if term.names else "arithmetic"
    return (next((each for each in (_CAUCHY, _VARIANCE, _SQUARES, _SQUARE) if each in grounds), plain),)
