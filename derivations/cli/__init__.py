"""The `betahat` command. Each subcommand is the `command` of a module of its name, imported when called."""

import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from derivations.errors import InputError, JudgesDisagreeError
from derivations.garbage_collection import THRESHOLDS
from numeric.errors import DataError

COMMANDS = ("check", "prove", "verify", "derive", "fit", "key", "grade", "simulate")
EXIT_STATUS = {"proved": 0, "refuted": 1, "undecided": 3}
BAD_INPUT, FAULT, INTERRUPTED = 2, 4, 130


def _set_up_output() -> None:
    """Print UTF-8 everywhere: on Windows, a pipe's default encoding has no mathematical signs."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def _exit_statuses() -> Iterator[None]:
    """Give each failure its own exit status. Python and click would give most of them 1, which means refuted."""
    try:
        yield
    except (click.UsageError, click.exceptions.Exit):
        raise
    except (InputError, DataError, click.ClickException) as error:
        _stop(BAD_INPUT, f"error: {error}")
    except (KeyboardInterrupt, click.Abort):
        _stop(INTERRUPTED, "interrupted")
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough and needs no message.
        _stop(BAD_INPUT, "")
    except OSError as error:
        _stop(BAD_INPUT, f"error: {error.filename or 'input or output failed'}: {error.strerror or error}")
    except JudgesDisagreeError as error:
        _stop(FAULT, f"internal error, please report it: {error}")
    except Exception:
        _stop(FAULT, f"internal error, please report it:\n{traceback.format_exc().rstrip()}")


def _stop(status: int, message: str) -> NoReturn:
    with suppress(OSError):
        click.echo(message, err=True, nl=bool(message))
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python flushes once more as it exits, and would change the status if that failed too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names of betahat's subcommands, without importing them."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import and return the subcommand of this name, or None if there is none."""
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Run the command line, with standard output and standard error in UTF-8."""
        _set_up_output()
        return super().main(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse the arguments as click does, but exit with betahat's own status on a failure."""
        with _exit_statuses():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand as click does, but exit with betahat's own status on a failure."""
        with _exit_statuses():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="betahat")
def main() -> None:
    """Derive, prove and check the algebra of least squares for every sample size."""
    gc.set_threshold(*THRESHOLDS)
    # Python would otherwise search every object for cycles once more as it exits, which can take a tenth of a second.
    atexit.register(gc.freeze)
