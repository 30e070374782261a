"""A fitted regression, for the terminal and as JSON."""

import json
import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from derivations.keys.interpretation import ColumnWords, Interpreter
from derivations.output.documents.terminal import plain
from numeric.data.typed_numbers import required
from numeric.fitting.result import Fit
from numeric.fitting.table import aligned_lines, regression_table, significant

_COEFFICIENT = ("name", "estimate", "se", "t", "p", "ci_low", "ci_high")
_OVERALL = ("ss_model", "ss_residual", "ss_total", "df_model", "df_residual", "r2", "adj_r2", "rmse", "f", "f_p")
# Up to this many rows, a column of figures is as narrow as it can be. Beyond, it has room for -1.234567e-100.
_MEASURED, _WIDEST = 1000, 14
_TEXT_WIDTH = 100

# A value for each regressor, as it was typed.
NamedValues = Mapping[str, str]


def _finite(value: Any) -> Any:
    """JSON has neither infinity nor NaN."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _observations(fit: Fit) -> dict[str, list[float]]:
    return {"fitted": fit.fitted.tolist(), "residual": fit.residuals.tolist(), "leverage": fit.leverages.tolist()}


def _meanings(fit: Fit) -> list[str]:
    """A sentence or two on each coefficient."""
    interpreter = Interpreter(fit, fit.model, ColumnWords())
    slopes = list(map(interpreter.of_slope, range(fit.df_model)))
    return [interpreter.of_intercept(), *slopes] if fit.design.intercept else slopes


def _point_as_json(fit: Fit, point: NamedValues) -> dict[str, float | str]:
    """The point's numbers as numbers, and its categories' levels as text."""
    return {
        name: value if name in fit.model.levels else float(required(value, f"the value of {name!r}"))
        for name, value in point.items()
    }


def as_json(fit: Fit, points: Sequence[NamedValues] = (), observations: bool = False, interpret: bool = False) -> str:
    """Return the fitted regression as JSON, with a prediction at each of the `points`.

    `observations` adds each row's fitted value, residual and leverage, and `interpret` a sentence on each coefficient.
    """
    coefficients = [{name: _finite(getattr(each, name)) for name in _COEFFICIENT} for each in fit.coefficients]
    if fit.exact:
        for each, estimate in zip(coefficients, fit.exact.estimates, strict=True):
            # Past this size a fraction helps no reader.
            each["exact"] = str(estimate) if estimate.denominator < 10**100 else None
    if interpret:
        for each, meaning in zip(coefficients, _meanings(fit), strict=True):
            each["meaning"] = meaning
    report = {
        "n": fit.n,
        "dropped": fit.dropped,
        "response": fit.design.response,
        "level": fit.level,
        "robust": fit.robust,
        "coefficients": coefficients,
        **{name: _finite(getattr(fit, name)) for name in _OVERALL},
        "notes": fit.notes,
    }
    if points:
        report["predictions"] = [
            {
                "at": _point_as_json(fit, point),
                **asdict(fit.predict(point)),
            }
            for point in points
        ]
    text = json.dumps(report, indent=2)
    if not observations:
        return text
    # Each list is one line, since indenting a long one takes several times as long as fitting it.
    lists = ",\n".join(f'    "{name}": {json.dumps(values)}' for name, values in _observations(fit).items())
    return text.removesuffix("\n}") + f',\n  "observations": {{\n{lists}\n  }}\n}}'


def as_text(fit: Fit, points: Sequence[NamedValues] = (), observations: bool = False, interpret: bool = False) -> str:
    """Return the regression table as text, with a prediction at each of the `points`.

    `observations` adds each row's fitted value, residual and leverage, and `interpret` a sentence on each coefficient.
    """
    parts = [regression_table(fit)]
    if interpret:
        sentences = [f"{each.name}: {meaning}" for each, meaning in zip(fit.coefficients, _meanings(fit), strict=True)]
        parts.append("\n".join(textwrap.fill(plain(each), _TEXT_WIDTH, subsequent_indent="  ") for each in sentences))
    if points:
        level = f"{fit.level * 100:g}%"
        rows = [["At", "Fitted", "Std. err.", f"{level} for the mean", f"{level} for a new value"]]
        for point in points:
            value, se, ci_low, ci_high, _, pi_low, pi_high = map(significant, asdict(fit.predict(point)).values())
            at = ", ".join(f"{name} = {value}" for name, value in point.items())
            rows.append([at, value, se, f"[{ci_low}, {ci_high}]", f"[{pi_low}, {pi_high}]"])
        parts.append("\n".join(aligned_lines(rows)))
    if observations:
        parts.append(_observation_table(fit))
    return "\n\n".join(parts)


def _observation_table(fit: Fit) -> str:
    """A line for each row. Many lines are formatted in one call, so that listing takes no longer than fitting."""
    headings = ["Obs", *fit.design.columns, "Fitted", "Residual", "Leverage"]
    columns = [np.arange(1, fit.n + 1), *fit.columns, fit.fitted, fit.residuals, fit.leverages]
    # Adding 0 turns -0 into 0.
    rows = np.column_stack([np.asarray(column, float) for column in columns]) + 0.0
    widths = [
        _WIDEST if fit.n > _MEASURED else max(len(significant(value)) for value in column.tolist())
        for column in rows.T[1:]
    ]
    # A row of stand-ins gets each column's final width from the table's own layout.
    *lines, pattern = aligned_lines([headings, ["#" * width for width in (len(str(fit.n)), *widths)]])
    line = re.sub(" *#+", lambda cell: f"%{len(cell[0])}{'.7g' if cell.start() else 'd'}", pattern)
    for start in range(0, fit.n, _MEASURED):
        block = rows[start : start + _MEASURED]
        lines.append("\n".join([line] * len(block)) % tuple(block.ravel().tolist()))
    return "\n".join(lines)
