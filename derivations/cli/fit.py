"""`betahat fit`: the regression table for a data file or for summary statistics."""

from collections.abc import Sequence
from pathlib import Path

import click

import numeric
from derivations.cli.data_options import data_options, parse_summary, refuse_file_options, require_columns
from derivations.errors import InputError


def _point(text: str, names: Sequence[str]) -> dict[str, str]:
    """The values of one --predict option, by the name of their regressor."""
    values = [value.strip() for value in text.split(",")]
    if len(values) != len(names):
        raise InputError(f"--predict {text}: give one value for each of {', '.join(map(repr, names))}, in that order")
    return dict(zip(names, values, strict=True))


@click.command("fit")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@data_options
@click.option("--predict", metavar="X[,X...]", multiple=True, help="Predict here, with intervals; may be repeated.")
@click.option("--residuals", is_flag=True, help="List each row's fitted value, residual and leverage.")
@click.option("--interpret", is_flag=True, help="Say in a sentence what each coefficient means.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(
    file: Path | None,
    y: str | None,
    x: tuple[str, ...],
    no_intercept: bool,
    robust: bool,
    summary: str | None,
    level: float | None,
    sheet: str | None,
    decimal: str | None,
    predict: tuple[str, ...],
    residuals: bool,
    interpret: bool,
    form: str,
) -> None:
    """Fit a regression to FILE (CSV, TSV, .xlsx or .dta) and print its table.

    With --summary in place of FILE, fit a line to summary statistics. Options add predictions, residuals and the
    meaning of each coefficient.
    """
    from derivations.output.fit import as_json, as_text
    from numeric.fitting.summaries import fit_statistics

    if file is not None and summary is None:
        y = require_columns(y, x)
        fit = numeric.fit_file(
            file, y, x, intercept=not no_intercept, level=level or 0.95, robust=robust, sheet=sheet, decimal=decimal
        )
    elif summary is None or file is not None:
        raise click.UsageError("give either a data file or --summary")
    elif no_intercept or len(x) > 1:
        raise click.UsageError("summary statistics describe one regressor and an intercept")
    elif robust:
        raise click.UsageError("robust standard errors need the rows of the data, not summary statistics")
    else:
        refuse_file_options(sheet, decimal)
        fit = fit_statistics(parse_summary(summary), x[0] if x else "x", y or "y", level or 0.95)
    points = [_point(text, fit.model.inputs) for text in predict]
    click.echo((as_json if form == "json" else as_text)(fit, points, residuals, interpret))
