"""The two infinite sums that have a finite form: a geometric series, and the moving average of an autoregression."""

from typing import NamedTuple

from derivations.terms.floats import approximately, is_arithmetic
from derivations.terms.operators import Op
from derivations.terms.series import PERIOD, Autoregression, shifted
from derivations.terms.term import ONE, ZERO, Term, mul, node, num, substitute

INFINITY = r"\infty"
# A ratio that is nearer to ±1 than this may be ±1 but for rounding.
_ROUNDING = 1e-9


class FiniteForm(NamedTuple):
    """The closed form `value` of an infinite sum, and the `condition` |r| < 1 for it, or None if it needs none."""

    value: Term
    condition: Term | None


def is_infinite_sum(term: Term) -> bool:
    """True if the term is a sum from a number to ∞, with no condition on its index."""
    if term.op != Op.SUM or len(term.args) > 4:
        return False
    first, last = term.args[2:]
    return first.op == Op.NUM and last.op == Op.CALL and last.data == INFINITY


def _slope(exponent: Term, variable: Term) -> int | None:
    """Return k if the exponent is k times the variable plus a constant, for a whole k. Otherwise return None."""
    if variable not in exponent.free:
        return 0
    match exponent:
        case Term(Op.INDEX):
            return 1
        case Term(Op.MUL, (Term(Op.NUM, _, times), other)) if other is variable and times.denominator == 1:
            return int(times)
        case Term(Op.ADD, summands):
            slopes = [_slope(each, variable) for each in summands]
            return None if None in slopes else sum(filter(None, slopes))
    return None


def _ratio(term: Term, variable: Term) -> Term | None:
    """Return r if the term's form shows that one more in the variable multiplies it by r. Otherwise return None."""
    if variable not in term.free:
        return ONE
    match term:
        case Term(Op.MUL, factors):
            ratios = [_ratio(each, variable) for each in factors]
            return mul(*[each for each in ratios if each and each is not ONE]) if all(ratios) else None
        case Term(Op.POW, (base, exponent)) if variable not in base.free:
            slope = _slope(exponent, variable)
            return None if slope is None or slope < 1 else base if slope == 1 else base**slope
        case Term(Op.POW, (base, exponent)) if exponent.op == Op.NUM and exponent.data > 0:
            ratio = _ratio(base, variable)
            return ratio and ratio**exponent
    return None


def has_geometric_weights(body: Term, variable: Term) -> bool:
    """True if the summand `body`, apart from factors that are indexed symbols, is geometric in the index `variable`.

    That is so of c r^j and of φ^j ε_{t−j}, in j. False if that part is constant in the index, or is like j r^j.
    """
    weights = [each for each in (body.args if body.op == Op.MUL else [body]) if not (each.op == Op.SYM and each.args)]
    return _ratio(mul(*weights), variable) not in (None, ONE)


def _may_converge(ratio: Term) -> bool:
    """True if the common ratio has letters in it, or is a number that is clearly between −1 and 1."""
    try:
        return not is_arithmetic(ratio) or abs(approximately(ratio)) < 1 - _ROUNDING
    except (ArithmeticError, ValueError):
        return False


def _is_below_one(ratio: Term) -> Term:
    return node(Op.LT, node(Op.ABS, ratio), 1)


def finite_form(total: Term, series: Autoregression | None) -> FiniteForm | None:
    """Return the value of an infinite sum and its condition, or None if it diverges or no closed form is known.

    `total` must pass `is_infinite_sum`. The known forms are a geometric series Σ c r^j, and Σ c φ^j ε_{t−j} with the φ
    and ε of the stationary `series`. Only a geometric series whose ratio is a number has no condition.
    """
    body, variable, first, _ = total.args
    if ratio := _ratio(body, variable):
        if not _may_converge(ratio):
            return None
        condition = None if is_arithmetic(ratio) else _is_below_one(ratio)
        return FiniteForm(substitute(body, {variable: first}) / (1 - ratio), condition)
    if series is None or not _may_converge(series.coefficient) or body.op != Op.MUL:
        return None
    shock = series.shock.with_args([*series.shock.args[:-1], PERIOD - variable])
    weight = mul(*[each for each in body.args if each is not shock])
    if body.args.count(shock) != 1 or _ratio(weight, variable) is not series.coefficient:
        return None
    member = series.head.with_args([*series.head.args[:-1], shifted(PERIOD, num(-first.data))])
    centred = member if series.constant is ZERO else member - series.constant / (1 - series.coefficient)
    return FiniteForm(substitute(weight, {variable: first}) * centred, _is_below_one(series.coefficient))
