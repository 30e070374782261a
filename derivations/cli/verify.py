"""`betahat verify`: the verdicts of SymPy, the kernel and a concrete sample on each result."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derivations.cli import EXIT_STATUS
from derivations.errors import JudgesDisagreeError
from numeric.errors import DataError

if TYPE_CHECKING:
    from derivations.verification.sample import DataSample


@click.command("verify")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--data", type=click.Path(path_type=Path), metavar="FILE", help="The sample: CSV, TSV, .xlsx or .dta.")
@click.option("--x", metavar="COLUMN", help="The regressor in that file.")
@click.option("--y", metavar="COLUMN", help="The response in that file.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook, if several have the columns.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, if 1,234 is ambiguous.")
@click.option("--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True)
@click.pass_context
def command(
    ctx: click.Context,
    names: tuple[str, ...],
    data: Path | None,
    x: str | None,
    y: str | None,
    sheet: str | None,
    decimal: str | None,
    form: str,
) -> None:
    """Verify results with SymPy, the kernel and a concrete sample.

    Each NAME is a result from `betahat derive --list`, or your own relation in LaTeX. With none, all the results are
    verified. Exits with 0 if all are true, 1 if one is false, 3 if one is undecided and 4 if the judges disagree.

    \b
      betahat verify slope-variance covariance
      betahat verify '\\sum k_i x_i = 1' --data wages.csv --x educ --y wage
    """
    from derivations.output.documents import render
    from derivations.steps.catalogue import ENTRIES
    from derivations.verification import report, verify_on
    from derivations.verification.sample import FIVE_POINTS

    if data is not None and x is not None and y is not None:
        sample = _read_sample(data, x, y, sheet, decimal)
    elif any(option is not None for option in (data, x, y, sheet, decimal)):
        raise click.UsageError("a sample of your own needs all of --data FILE, --x COLUMN and --y COLUMN")
    else:
        sample = FIVE_POINTS
    found = [verify_on(sample, name) for name in names or ENTRIES]
    if form == "json":
        click.echo(json.dumps(report.as_json(found), ensure_ascii=False, indent=2))
    else:
        click.echo(render(report.document(found), form), nl=False)
    if disputed := [repr(row.statement) for each in found for row in each.rows if row.judges_disagree]:
        raise JudgesDisagreeError(f"the judges disagree on {'; '.join(disputed)}")
    verdicts = {each.verdict for each in found}
    ctx.exit(EXIT_STATUS[min(verdicts, key=["refuted", "undecided", "proved"].index)])


def _read_sample(path: Path, x: str, y: str, sheet: str | None, decimal: str | None) -> DataSample:
    from derivations.verification.sample import DataSample
    from numeric.data.files import read_columns

    table = read_columns(path, [x, y], sheet, decimal)
    for note in table.notes:
        click.echo(f"note: {note}", err=True)
    try:
        return DataSample.of(*table.columns)
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
