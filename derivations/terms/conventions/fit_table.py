"""The table of symbols with fixed spellings that name a quantity of a least-squares fit, such as SSE, R and h_ij."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from derivations.terms.conventions.convention import Convention
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, i, j
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term, node, square_root, substitute


class _Row(NamedTuple):
    """One convention: its spellings, and the formulas that they may stand for."""

    # Canonical names, parted by spaces. A # stands for an index.
    spellings: str
    # Gives the formulas for a fit, the most usual first. The other fields are those of `Convention`.
    readings: Callable[[FitFormulas], tuple[Term | None, ...]]
    is_usual: bool = False
    is_standard: bool = False
    group: str = ""


def _labelled(stems: str, labels: str) -> str:
    """Return each stem with each label as its subscript: SS_{res} SS_{Res} SS_{RES} for "SS" and "res"."""
    spelled = [form for label in labels.split() for form in (label, label.title(), label.upper())]
    return " ".join(f"{stem}_{{{label}}}" for stem in stems.split() for label in spelled)


def _for_each_error(template: str) -> str:
    """Return the template once for each letter that may name an error, with that letter in place of "?"."""
    return " ".join(template.replace("?", letter) for letter in ERROR_LETTERS)


def _error_deviations(fit: FitFormulas) -> tuple[Term | None, ...]:
    """Return the estimates of σ that divide the residual sum of squares by n − p, by n, and by n − 1."""
    return (
        square_root(fit.mean_square),
        square_root(fit.residual_ss_over(fit.size)),
        square_root(fit.residual_ss_over(fit.size - 1)),
    )


def _all_ones(fit: FitFormulas) -> Term:
    return fit.ones * node(Op.TRANSPOSE, fit.ones)


_OF_ANY_FIT = (
    _Row("SSE SS_{E}", lambda f: (f.residual_ss, f.explained_ss), group="SSE"),
    _Row("SSR SS_{R}", lambda f: (f.explained_ss, f.residual_ss), group="SSE"),
    _Row("RSS", lambda f: (f.residual_ss, f.explained_ss), is_usual=True, group="RSS"),
    _Row("ESS", lambda f: (f.explained_ss, f.residual_ss), group="RSS"),
    _Row(
        _labelled("SS", "res resid residual residuals err error") + " SSRes SSres",
        lambda f: (f.residual_ss,),
        is_usual=True,
    ),
    _Row(
        _labelled("SS", "reg regr regression mod model exp explained") + " SSM MSS RegSS SSReg SSreg",
        lambda f: (f.explained_ss,),
        is_usual=True,
    ),
    _Row(
        _labelled("SS", "t tot total") + " SST SSTO TSS SSTot SStot",
        lambda f: (f.total_ss, f.uncentred_total_ss),
        is_usual=True,
    ),
    _Row(_labelled("MS", "e res error") + " MSE", lambda f: (f.mean_square, f.residual_ss_over(f.size))),
    _Row(_labelled("MS", "r reg") + " MSR", lambda f: (*f.explained_mean_squares, f.mean_square)),
    _Row(r"\hat{\sigma} s S RSE " + _for_each_error(r"\hat{\sigma}_{?} s_{?} S_{?}"), _error_deviations),
    _Row(
        r"\hat{\sigma}_{ML} \hat{\sigma}_{MLE} \hat{\sigma}^{ML} \hat{\sigma}^{MLE}",
        lambda f: (square_root(f.residual_ss_over(f.size)),),
        is_usual=True,
        is_standard=True,
    ),
    _Row(
        r"\tilde{\sigma}",
        lambda f: (square_root(f.residual_ss_over(f.size)), square_root(f.mean_square)),
        is_usual=True,
    ),
    _Row(
        "R",
        lambda f: (square_root(f.r_squared), square_root(1 - f.residual_ss_over(f.uncentred_total_ss))),
        is_usual=True,
        is_standard=True,
    ),
    _Row(
        r"\bar{R} " + _labelled("R", "a adj"),
        lambda f: (square_root(1 - f.mean_square * (f.size - 1) / f.total_ss),),
        is_usual=True,
        is_standard=True,
    ),
)
_LEVERAGES = (
    _Row("h_{##}", lambda f: (f.leverage,), is_usual=True, is_standard=True),
    _Row("h_{#}", lambda f: (substitute(f.leverage, {j: i}),)),
)
_OF_SCALAR_FORM = (
    _Row("e_{#}", lambda f: (f.residual, f.y_hat - f.y, f.error), is_usual=True),
    _Row(_for_each_error(r"\hat{?}_{#}"), lambda f: (f.residual, f.y_hat - f.y), is_usual=True, is_standard=True),
    _Row(_for_each_error("?_{#}") + " r_{#}", lambda f: (None, f.error, f.residual)),
)
_OF_A_LINE = (
    _Row("k_{#}", lambda f: (f.slope_weight,)),
    _Row("a_{#} c_{#} w_{#}", lambda f: (None, f.slope_weight)),
    _Row("d_{#}", lambda f: (None, f.intercept_weight)),
)
_OF_MATRIX_FORM = (
    _Row("e", lambda f: (f.residual, f.error), is_usual=True),
    _Row(_for_each_error(r"\hat{?}"), lambda f: (f.residual,), is_usual=True, is_standard=True),
    _Row(_for_each_error("?") + " r", lambda f: (None, f.error, f.residual)),
    _Row("H H_{X} P_{X}", lambda f: (f.hat_matrix,), is_usual=True, is_standard=True),
    _Row("M_{X}", lambda f: (f.residual_maker,), is_usual=True, is_standard=True),
    _Row("P", lambda f: (f.hat_matrix,)),
    _Row("M", lambda f: (f.residual_maker,)),
    _Row("M_{0} M^{0}", lambda f: (node(Op.IDENTITY, f.size) - _all_ones(f) / f.size,)),
    _Row("J", lambda f: (_all_ones(f),)),
    _Row(r"\iota", lambda f: (f.ones,), is_usual=True),
)


def _by_spelling(*rows: _Row) -> Mapping[str, _Row]:
    """Index the rows by spelling. Where two share one, the earlier row wins."""
    return {spelling: row for row in reversed(rows) for spelling in row.spellings.split()}


_MATRIX_TABLE = _by_spelling(*_OF_MATRIX_FORM, *_LEVERAGES, *_OF_ANY_FIT)
_LINE_TABLE = _by_spelling(*_OF_SCALAR_FORM, *_OF_A_LINE, *_LEVERAGES, *_OF_ANY_FIT)
_SEVERAL_TABLE = _by_spelling(*_OF_SCALAR_FORM, *_LEVERAGES, *_OF_ANY_FIT)
_SCALAR_TABLE = _by_spelling(*_OF_SCALAR_FORM, *_OF_ANY_FIT)


def tabled_convention(name: Symbol, fit: FitFormulas) -> Convention | None:
    """Return the formulas that a symbol with a fixed spelling, such as SSE, R or h_ij, may stand for in this fit.

    Return None if this module's table has no such spelling for the fit's kind of model.
    """
    if fit.model.is_matrix:
        row = _MATRIX_TABLE.get(name)
    elif fit.model.has_several_regressors:
        row = _SEVERAL_TABLE.get(name)
    else:
        row = (_SCALAR_TABLE if fit.model.regressor is None else _LINE_TABLE).get(name)
    return Convention(row.readings(fit), row.is_usual, row.is_standard, row.group) if row else None
