"""The customary symbols γ_k, γ(k), ρ_k and ρ(k), for the autocovariances and autocorrelations of a series."""

import re

from derivations.terms.operators import Op
from derivations.terms.series import PERIOD, shifted
from derivations.terms.symbol import symbol
from derivations.terms.term import ZERO, Term, node, num, rewrite, sym

_COVARIANCE, _CORRELATION = r"\gamma", r"\rho"
_LAG = re.compile(r"(?P<letter>[hjks]|\\tau|\\ell)?(?P<number>[-+]?[0-9]+)?")


def lag_of(term: Term, series: Term) -> Term | None:
    """Return the lag k if the term is an autocovariance or autocorrelation symbol, such as γ_k or ρ(k); else None.

    `series` is the time series x_t in question. A call may carry its letter, as γ_x(k) does, but no other. A lag with t
    in it gives None, as do the subscripts 11, 22 and 33, which mark partial autocorrelations.
    """
    if term.op not in (Op.SYM, Op.CALL) or not term.data.startswith((_COVARIANCE, _CORRELATION)):
        return None
    name = symbol(term.data)
    if name.letter not in (_COVARIANCE, _CORRELATION) or name.above:
        return None
    if term.op == Op.CALL or name.slots:
        is_of_series = name.below == "#" if name.slots else name.below.lower() in ("", series.data.letter.lower())
        return term.args[0] if is_of_series and len(term.args) == 1 and PERIOD not in term.free else None
    # ρ_11 is a partial autocorrelation.
    if not name.below or name.below in ("11", "22", "33") or not (found := _LAG.fullmatch(name.below)):
        return None
    return shifted(sym(found["letter"]) if found["letter"] else ZERO, num(int(found["number"] or 0)))


def with_autocovariances(term: Term, series: Term, coefficients: frozenset[str]) -> Term:
    """Return the term with each γ_k or γ(k) written as Cov(x_t, x_{t−k}), and each ρ_k or ρ(k) as that over Var(x_t).

    `series` is the term x_t, and γ_0 becomes Var(x_t). `coefficients` has names that the model already uses, such as a
    coefficient ρ_1, which are left alone.
    """

    def as_moment(part: Term) -> Term:
        lag = lag_of(part, series)
        if lag is None or (part.op == Op.SYM and part.data in coefficients):
            return part
        variance = node(Op.VAR, series)
        earlier = series.with_args([*series.args[:-1], shifted(PERIOD, -lag)])
        covariance = variance if lag is ZERO else node(Op.COV, series, earlier)
        return covariance if part.data.startswith(_COVARIANCE) else covariance / variance

    return rewrite(term, as_moment)
