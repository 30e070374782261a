"""The `betahat` command. Each subcommand is the `command` of a module of its name, imported when called."""

import gc
from importlib import import_module
from typing import Any

import click

from derivations.collector import THRESHOLDS
from derivations.errors import InputError, JudgesDisagreeError
from numeric.errors import DataError

COMMANDS = ("check", "prove", "derive", "fit", "key", "simulate")
EXIT_STATUS = {"proved": 0, "refuted": 1, "undecided": 3}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, DataError) as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(2)
        except JudgesDisagreeError as error:
            click.echo(f"internal error, please report it: {error}", err=True)
            ctx.exit(4)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="betahat")
def main() -> None:
    """Derive, prove and check the algebra of least squares for every sample size."""
    gc.set_threshold(*THRESHOLDS)
