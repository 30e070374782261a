"""`betahat check`: a verdict on each step of some notes."""

from __future__ import annotations

import os
import sys
import time
from importlib import import_module
from pathlib import Path

import click

from derivations import notes
from derivations.errors import InputError
from derivations.notes import baseline
from derivations.notes.report import Report
from derivations.output.check import terminal
from derivations.output.check.wording import printable
from derivations.output.files import write_files

# Each format's module and function, imported when asked for.
_WRITERS = {
    "json": ("as_json", "to_json"),
    "github": ("github", "to_github"),
    "junit": ("junit", "to_junit"),
    "html": ("page", "to_page"),
}
_ENDINGS = {".json": "json", ".xml": "junit", ".html": "html", ".htm": "html", ".txt": "text", ".log": "text"}
# More processes than this add memory faster than speed.
_MOST_JOBS = 4


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--format", "form", type=click.Choice(["text", *_WRITERS]), help="What to print.  [default: text]")
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the report to a file too: .html, .json, .xml (JUnit) or .txt. May be repeated.",
)
@click.option("--strict/--no-strict", default=None, help="Exit with 3 unless every claim is proved.")
@click.option("--allow-unproved", is_flag=True, help="Exit with 0 even if no step was proved, as a commit hook must.")
@click.option(
    "--baseline",
    "baseline_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Report only the steps that are not in this baseline.  [default: from the settings]",
)
@click.option("--no-baseline", is_flag=True, help="Report every step, though the settings name a baseline.")
@click.option(
    "--write-baseline",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Record each step that is not proved in this file, for --baseline.",
)
@click.option("--explain", is_flag=True, help="Show what each symbol was taken to mean, and from which line.")
@click.option("--diff", is_flag=True, help="Print the repairs of errors as a patch for `git apply`.")
@click.option("--model", metavar="NAME", help="Such as simple, hetero, iid or matrix.  [default: from the text]")
@click.option("--notation", metavar="NAME", help="A preset, or a TOML file.  [default: from the text]")
@click.option("--config", type=click.Path(path_type=Path), help="Settings.  [default: the nearest betahat.toml]")
@click.option("--stdin-name", default="<stdin>", metavar="FILE", help="The name, and so the format, of the input `-`.")
@click.option("-j", "--jobs", type=click.IntRange(1, 64), metavar="N", help="Processes.  [default: the cores, up to 4]")
@click.option("-v", "--verbose", is_flag=True, help="List every step, with what it rests on.")
@click.option("-q", "--quiet", is_flag=True, help="Show only errors and the summary.")
def command(
    paths: tuple[str, ...],
    form: str | None,
    outputs: tuple[Path, ...],
    strict: bool | None,
    allow_unproved: bool,
    baseline_file: Path | None,
    no_baseline: bool,
    write_baseline: Path | None,
    explain: bool,
    diff: bool,
    model: str | None,
    notation: str | None,
    config: Path | None,
    stdin_name: str,
    jobs: int | None,
    verbose: bool,
    quiet: bool,
) -> None:
    """Check every step of notes, as they are written.

    PATH is a .tex, .md, .Rmd, .qmd, .ipynb or .txt file, a folder of them, or - for standard input.

    \b
    Exit status: 0 nothing refuted; 1 a step refuted; 2 bad call or input;
    3 no step proved or conditional or, with --strict, a claim not proved;
    4 a fault in betahat.
    """
    if diff and form:
        raise click.UsageError("--diff and --format both print; write the report to a file with -o")
    if sum(map(bool, (baseline_file, no_baseline, write_baseline))) > 1:
        raise click.UsageError("give only one of --baseline, --no-baseline and --write-baseline")
    if write_baseline in outputs:
        raise click.UsageError("--write-baseline and -o name the same file")
    forms = [_form_of(output, form) for output in outputs]
    with _Progress(quiet) as progress:
        report = notes.check(
            paths,
            model=model,
            notation=notation,
            strict=strict,
            config=config,
            stdin_name=stdin_name,
            jobs=jobs or min(_cores(), _MOST_JOBS),
            progress=progress,
        )
    report.needs_a_proof = not (allow_unproved or write_baseline)
    inputs = [Path(each) for each in (*paths, *report.sources, config, notation) if each]
    if write_baseline:
        _write_baseline(report, write_baseline, inputs)
    elif not no_baseline:
        inputs += baseline.apply(report, baseline_file)

    def written(form: str) -> str:
        if form == "text":
            return terminal.render(report, verbose - quiet, explain)
        module, function = _WRITERS[form]
        return str(getattr(import_module(f"derivations.output.check.{module}"), function)(report))

    reports = {output: click.unstyle(written(own)) for output, own in zip(outputs, forms, strict=True)}
    write_files(reports, inputs)
    if form == "github":
        from derivations.output.check.github import add_job_summary

        add_job_summary(report)
    if diff:
        _print_patch(report)
    elif form in (None, "text") or (outputs and form in forms):
        click.echo(written("text"), nl=False)
    else:
        click.echo(written(form), nl=False)
        _print_errors(report)
    sys.exit(report.status)


def _form_of(output: Path, form: str | None) -> str:
    """Return the format of an output file: the one that its ending names, or else `form`."""
    if own := _ENDINGS.get(output.suffix.lower(), form):
        return own
    raise InputError(f"{output}: end the name with .html, .json, .xml or .txt, or give --format")


def _write_baseline(report: Report, path: Path, inputs: list[Path]) -> None:
    """Write the baseline and apply it, unless bad input or a fault in betahat would leave it incomplete."""
    if report.status in (2, 4):
        click.echo(f"error: {path} was not written, because not all of the notes could be checked", err=True)
    else:
        text = baseline.to_text(report)
        write_files({path: text}, inputs)
        baseline.waive(report.files, text, path)
        click.echo(f"wrote the baseline {path}", err=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _print_errors(report: Report) -> None:
    for diagnostic in terminal.fault_diagnostics(report):
        click.echo(diagnostic, err=True)


def _print_patch(report: Report) -> None:
    from derivations.output.check.patch import to_patch

    patch, remarks = to_patch(report)
    click.echo(patch, nl=False)
    _print_errors(report)
    click.echo("\n".join([*map(printable, remarks), terminal.summary(report)]), err=True)


class _Progress:
    """Shows progress on standard error: a bar in a terminal or, in a log, a line for each quarter of a long run."""

    def __init__(self, quiet: bool) -> None:
        self.quiet, self.is_terminal, self.shown = quiet, sys.stderr.isatty(), -1
        self.started = time.monotonic()

    def __call__(self, fraction: float) -> None:
        percent = round(100 * fraction)
        if self.quiet or percent == self.shown:
            return
        if self.is_terminal:
            click.echo(f"\rchecking [{'#' * (percent // 4):<25}] {percent}%", nl=False, err=True)
        elif max(self.shown, 0) // 25 < percent // 25 < 4 and time.monotonic() - self.started > 3:
            click.echo(f"checking: {percent}%", err=True)
        self.shown = percent

    def __enter__(self) -> _Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_terminal and self.shown >= 0:
            click.echo("\r" + " " * 42 + "\r", nl=False, err=True)
