"""The options by which `fit` and `key` are told their data."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from derivations.errors import InputError

Command = TypeVar("Command", bound=Callable[..., Any])


def _level(_context: click.Context, _parameter: click.Parameter, value: float | None) -> float | None:
    """Stata's users write 95, and R's 0.95."""
    if value is not None and not (0.5 <= value < 1 or 50 <= value < 100):
        raise click.BadParameter("give a confidence level such as 0.95 or 95")
    return value / 100 if value and value > 1 else value


_OPTIONS = [
    click.option(
        "--y", metavar="COLUMN", help="The response: a column's name or number, or a formula such as 'log(wage)'."
    ),
    click.option(
        "--x",
        metavar="COLUMN",
        multiple=True,
        help="A regressor, such as educ, 'exper^2', 'educ*female' or 'C(region)'; repeat it for several.",
    ),
    click.option("--no-intercept", is_flag=True, help="Fit through the origin."),
    click.option("--robust", is_flag=True, help="Use standard errors that allow for heteroskedasticity (HC1)."),
    click.option(
        "--summary",
        metavar="STATISTICS",
        help="In place of a file: 'n=5 mean_x=3 mean_y=3 sxx=10 sxy=9.75 syy=13.125', or for a 0/1 regressor "
        "'n0=300 n1=300 mean0=6.53 mean1=4.89 sse=55669'.",
    ),
    click.option("--level", type=float, callback=_level, help="The confidence level.  [default: 0.95]"),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook, if several have the columns."),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, if 1,234 is ambiguous."),
]


def data_options(command: Command) -> Command:
    """Add the options that name the data and the model to a command."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def parse_summary(summary: str) -> dict[str, str]:
    """Split a text such as `n=5, mean_x = 3` into a map from each name, in lower case, to its value as text.

    The values are not checked to be numbers. Raises InputError for a word with no = sign, or a name given twice.
    """
    without_gaps = re.sub(r"\s*=\s*", "=", summary)
    found: dict[str, str] = {}
    for word in re.sub(";|, ", " ", without_gaps).split():
        # A comma with no space after it separates pairs only if there are several; otherwise it is in a number.
        for pair in word.split(",") if word.count("=") > 1 else [word]:
            name, sign, value = pair.partition("=")
            if not sign or name.lower() in found:
                raise InputError(f"--summary: {pair!r} is {'given twice' if sign else 'not of the form name=number'}")
            found[name.lower()] = value
    return found


def require_columns(y: str | None, x: Sequence[str]) -> str:
    """Return the response's name. Raises UsageError unless both --y and --x were given."""
    if y is None or not x:
        raise click.UsageError("name the response with --y and the regressor with --x")
    return y


def refuse_file_options(sheet: str | None, decimal: str | None) -> None:
    """Raise a usage error if --sheet or --decimal was given. It is for a command that has --summary and no file."""
    if sheet is not None or decimal is not None:
        raise click.UsageError("--sheet and --decimal say how to read a data file, and do not go with --summary")
