"""The familiar regression table, as plain text."""

import math
from collections.abc import Sequence
from typing import Protocol

from numeric.data.width import display_width
from numeric.fitting.inference import Coefficient
from numeric.fitting.solution import Design


class FitFigures(Protocol):
    """The attributes that a fit must have for its regression table to be printed. `Fit` has all of them."""

    design: Design
    n: int
    dropped: int
    robust: bool
    notes: Sequence[str]
    level: float
    coefficients: list[Coefficient]
    df_model: int
    df_residual: int
    ss_model: float
    ss_residual: float
    ss_total: float
    r2: float
    adj_r2: float
    rmse: float
    f: float

    @property
    def f_p(self) -> float:
        """The p-value of the F statistic."""


def significant(value: float, digits: int = 7) -> str:
    """Return the number as text with so many significant digits, or "." if it is NaN."""
    return "." if math.isnan(value) else f"{value + 0.0:.{digits}g}"


def fixed(value: float, places: int) -> str:
    """Return the number as text with so many decimal places; from 10⁹ on with an exponent, and "." if it is NaN."""
    return f"{value:z.{places}f}" if abs(value) < 1e9 else significant(value, 4)


def analysis_of_variance(fit: FitFigures) -> list[list[str]]:
    """Return the cells of the analysis of variance, with the header first."""
    sources = [
        ("Model", fit.ss_model, fit.df_model),
        ("Residual", fit.ss_residual, fit.df_residual),
        ("Total", fit.ss_total, fit.df_model + fit.df_residual),
    ]
    rows = [[source, significant(ss, 9), str(df), significant(ss / df, 9)] for source, ss, df in sources]
    return [["Source", "SS", "df", "MS"], *rows]


def overall(fit: FitFigures) -> list[list[str]]:
    """Return a [label, value] pair of strings for each of the fit's n, F, p-value, R², adjusted R² and root MSE."""
    return [
        ["Number of obs", str(fit.n)],
        [f"F({fit.df_model}, {fit.df_residual})", fixed(fit.f, 2)],
        ["Prob > F", fixed(fit.f_p, 4)],
        ["R-squared", fixed(fit.r2, 4)],
        ["Adj R-squared", fixed(fit.adj_r2, 4)],
        ["Root MSE", significant(fit.rmse, 5)],
    ]


def coefficients(fit: FitFigures) -> list[list[str]]:
    """Return the cells of the table of coefficients, with the header first."""
    level = f"{fit.level * 100:g}%"
    return [
        [
            fit.design.response,
            "Coef.",
            "Robust SE" if fit.robust else "Std. err.",
            "t",
            "P>|t|",
            f"{level} low",
            f"{level} high",
        ],
        *[
            [
                each.name,
                *map(significant, (each.estimate, each.se)),
                *[fixed(value, 3) for value in (each.t, each.p)],
                *map(significant, (each.ci_low, each.ci_high)),
            ]
            for each in fit.coefficients
        ],
    ]


def remarks(fit: FitFigures) -> list[str]:
    """Return the sentences that go below the table, such as how many rows were dropped."""
    rows = "1 row was" if fit.dropped == 1 else f"{fit.dropped} rows were"
    said = {
        f"{rows} dropped for missing values.": fit.dropped,
        "With no intercept, the sums of squares and R-squared are taken about 0.": not fit.design.intercept,
        "The standard errors, tests and intervals are robust to heteroskedasticity (HC1).": fit.robust,
        "The fit is perfect, so t, F and the intervals say nothing.": not fit.ss_residual,
    }
    return [remark for remark, applies in said.items() if applies] + list(fit.notes)


def aligned_lines(rows: Sequence[Sequence[str]], rules: Sequence[int] = (1,)) -> list[str]:
    """Return a table of strings as lines of text, with every column right-aligned and a vertical bar after the first.

    A horizontal line of dashes goes above each row whose position, from 0, is in `rules`. By default that is the row
    below the header.
    """
    rows = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for at, row in enumerate(rows):
        first, *rest = [" " * (width - display_width(cell)) + cell for cell, width in zip(row, widths, strict=True)]
        if at in rules:
            lines.append("-" * (widths[0] + 1) + "+" + "-" * (sum(widths[1:]) + 3 * len(rest) - 1))
        lines.append(f"{first} |  {'   '.join(rest)}")
    return lines


def regression_table(fit: FitFigures) -> str:
    """Return the whole table: the analysis of variance, the overall figures, the coefficients and the remarks."""
    left, below = aligned_lines(analysis_of_variance(fit), rules=(1, 3)), aligned_lines(coefficients(fit))
    figures = overall(fit)
    names, values = (max(map(len, column)) for column in zip(*figures, strict=True))
    right = [f"{name:<{names}} = {value:>{values}}" for name, value in figures]
    gap = max(len(left[0]) + 4, display_width(below[0]) - len(right[0]))
    top = [f"{first:<{gap}}{second}" for first, second in zip(left, right, strict=True)]
    return "\n".join([*top, "", *below, "", *remarks(fit)]).rstrip()
