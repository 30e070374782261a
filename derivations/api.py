"""The Python function `derive`. It returns a derivation that can be shown, saved or used in SymPy."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from derivations import steps
from derivations.claims import Maths, as_list
from derivations.output.derivation import WorkedDerivation, WorkedEstimator
from derivations.steps import layout

if TYPE_CHECKING:
    from derivations.terms.notation import Notation


@overload
def derive(
    *,
    estimator: Maths,
    target: Maths | None = None,
    given: Iterable[Maths] | Maths = (),
    model: str = "simple",
    notation: str | Path | Notation = "default",
    detail: Literal["full", "brief"] = "full",
    blanks: bool = False,
    preamble: bool = True,
) -> WorkedEstimator: ...


@overload
def derive(
    what: Maths | None = None,
    given: Iterable[Maths] | Maths = (),
    model: str = "simple",
    notation: str | Path | Notation = "default",
    *,
    minimize: Maths | None = None,
    maximize: Maths | None = None,
    over: Iterable[Maths] | Maths = (),
    detail: Literal["full", "brief"] = "full",
    blanks: bool = False,
    preamble: bool = True,
) -> WorkedDerivation: ...


def derive(
    what: Maths | None = None,
    given: Iterable[Maths] | Maths = (),
    model: str = "simple",
    notation: str | Path | Notation = "default",
    *,
    estimator: Maths | None = None,
    target: Maths | None = None,
    minimize: Maths | None = None,
    maximize: Maths | None = None,
    over: Iterable[Maths] | Maths = (),
    detail: Literal["full", "brief"] = "full",
    blanks: bool = False,
    preamble: bool = True,
) -> WorkedDerivation:
    r"""Write a derivation, with each line proved. Every formula is LaTeX or SymPy.

    Ask for one of these:

    - `what`: the name of a result, an expression to evaluate, or a relation to show;
    - `estimator`: its expectation, bias, variance and mean squared error, as an estimator of `target`;
    - `minimize` or `maximize`: the optimum of an objective `over` some variables.

    `given` holds definitions and assumptions, added to those of `model`. `detail="brief"` folds routine lines, and
    `blanks` leaves the middle lines empty. `preamble=False` leaves out the lists of the model's assumptions and of
    the results used. Raises InputError if the question cannot be read.

    >>> variance = derive(r"\operatorname{Var}(\hat{\beta}_1)")
    >>> print(variance.result)
    \frac{\sigma^2}{S_{xx}}
    >>> variance.expr
    sigma**2/S_xx
    >>> derive(estimator=r"\bar{y} / \bar{x}").bias
    beta_0/xbar
    """
    layout.DerivationLayout(detail)  # It refuses an unknown detail, before the work is done.
    given, over = as_list(given), as_list(over)
    derivation = steps.derive(
        what,
        given,
        model,
        notation,
        estimator=estimator,
        target=target,
        minimize=minimize,
        maximize=maximize,
        over=over,
    )
    asked = [what, estimator, target, minimize, maximize, *given, *over]
    typed = [formula for formula in asked if formula is not None and not isinstance(formula, str)]
    return (WorkedDerivation if estimator is None else WorkedEstimator)([derivation], detail, blanks, typed, preamble)
