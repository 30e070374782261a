"""A fitted regression, for the terminal and as JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from numeric.fitting.result import Fit
from numeric.fitting.table import regression_table, ruled, significant

_COEFFICIENT = ("name", "estimate", "se", "t", "p", "ci_low", "ci_high")
_OVERALL = ("ss_model", "ss_residual", "ss_total", "df_model", "df_residual", "r2", "adj_r2", "rmse", "f", "f_p")

Point = Mapping[str, str]


def _finite(value: Any) -> Any:
    """JSON has neither infinity nor NaN."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _observations(fit: Fit) -> dict[str, list[float]]:
    return {"fitted": fit.fitted.tolist(), "residual": fit.residuals.tolist(), "leverage": fit.leverages.tolist()}


def as_json(fit: Fit, points: Sequence[Point] = (), observations: bool = False) -> str:
    coefficients = [{name: _finite(getattr(each, name)) for name in _COEFFICIENT} for each in fit.coefficients]
    if fit.exact:
        for each, estimate in zip(coefficients, fit.exact.estimates, strict=True):
            # Past this size a fraction helps no reader.
            each["exact"] = str(estimate) if estimate.denominator < 10**100 else None
    report = {
        "n": fit.n,
        "dropped": fit.dropped,
        "response": fit.design.response,
        "level": fit.level,
        "coefficients": coefficients,
        **{name: _finite(getattr(fit, name)) for name in _OVERALL},
        "notes": fit.notes,
    }
    if points:
        report["predictions"] = [
            {"at": {name: float(value) for name, value in point.items()}, **asdict(fit.predict(point))}
            for point in points
        ]
    if observations:
        report["observations"] = _observations(fit)
    return json.dumps(report, indent=2)


def as_text(fit: Fit, points: Sequence[Point] = (), observations: bool = False) -> str:
    parts = [regression_table(fit)]
    if points:
        level = f"{fit.level * 100:g}%"
        rows = [["At", "Fitted", "Std. err.", f"{level} for the mean", f"{level} for a new value"]]
        for point in points:
            value, se, ci_low, ci_high, _, pi_low, pi_high = map(significant, asdict(fit.predict(point)).values())
            at = ", ".join(f"{name} = {value}" for name, value in point.items())
            rows.append([at, value, se, f"[{ci_low}, {ci_high}]", f"[{pi_low}, {pi_high}]"])
        parts.append("\n".join(ruled(rows)))
    if observations:
        figures = zip(*fit.columns, *_observations(fit).values(), strict=True)
        rows = [[str(at), *[significant(float(value)) for value in row]] for at, row in enumerate(figures, 1)]
        parts.append("\n".join(ruled([["Obs", *fit.design.columns, "Fitted", "Residual", "Leverage"], *rows])))
    return "\n\n".join(parts)
