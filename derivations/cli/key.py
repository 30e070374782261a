"""`betahat key`: a question sheet and its worked key."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from derivations.cli import EXIT_STATUS
from derivations.cli.data_options import data_options, parse_summary, refuse_file_options, require_columns
from derivations.errors import InputError
from derivations.keys.paper import Paper
from derivations.keys.problem_set import ProblemSet, QuestionSpec
from derivations.keys.roster import Student, students_of


def _without_none(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _problems(file: Path | None, x: tuple[str, ...], y: str | None, summary: str | None, **options: Any) -> ProblemSet:
    """The problem set that the arguments describe. An option overrides what a TOML file says."""
    from derivations.keys.problem_file import read_problem_set

    is_problem_set = file is not None and file.suffix.lower() == ".toml"
    problems = read_problem_set(file) if file and is_problem_set else ProblemSet()
    data = None if is_problem_set else file
    if data:
        require_columns(y, x)
    if summary is not None and (data or problems.source.file):
        raise click.UsageError("give either a data file or --summary")
    if summary is not None:
        refuse_file_options(options["sheet"], options["decimal"])
    changes = _without_none(file=data, x=x or None, y=y)
    changes |= _without_none(**{name: options.pop(name) for name in ("sheet", "decimal", "sample")})
    if options.pop("no_intercept"):
        changes["intercept"] = False
    if options.pop("robust"):
        changes["robust"] = True
    changes |= {} if summary is None else {"summary": parse_summary(summary)}
    return replace(problems, source=replace(problems.source, **changes), **_without_none(**options))


def warn(note: str) -> None:
    """Print the note on standard error, after "warning: "."""
    click.echo(f"warning: {note}", err=True)


def papers_or_exit(
    problems: ProblemSet, students: list[Student] | None, file: Path | None, more: Sequence[QuestionSpec] = ()
) -> list[Paper]:
    """Build and return the problem set's homework papers, one for each student, or print an error and exit.

    With no `students` there is one paper. `more` are further questions to ask, and `file` is only named in the error.
    The status is 1 if a question's claim is false, 3 if it is undecided, and 2 for other bad input.
    """
    from derivations.keys.algebra import UnprovedError
    from derivations.keys.build import build_papers

    try:
        return build_papers(problems, students, more)
    except InputError as error:
        place = f"{file}: " if file else ""
        click.echo(f"error: {place}{error}", err=True)
        raise SystemExit(EXIT_STATUS[error.verdict] if isinstance(error, UnprovedError) else 2) from None


@click.command("key")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@data_options
@click.option("--seed", type=int, help="Make small data that works out by hand; the same seed gives the same files.")
@click.option("--variants", type=click.IntRange(1), help="Make this many sheets and keys, each with its own data.")
@click.option("--students", type=click.Path(path_type=Path), help="Make a variant for each name in this file.")
@click.option(
    "--sample", type=click.IntRange(3), metavar="N", help="Give each variant its own N rows of the data file."
)
@click.option("--predict", metavar="X[,X...]", multiple=True, help="Add a question on the prediction at this value.")
@click.option("--anscombe", is_flag=True, help="Add the question on Anscombe's four sets; with no data, ask only it.")
@click.option("--notation", metavar="NAME|FILE", help="A preset, such as wooldridge, or a TOML file.")
@click.option("--title", help="The title of the sheet and the key.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The key (.tex, .md, .html or .pdf), or a quiz for Moodle (.xml) or Canvas (.zip).",
)
def command(
    variants: int | None,
    students: Path | None,
    predict: tuple[str, ...],
    anscombe: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Write a question sheet and its worked key.

    FILE is a data file or a problem set (.toml). The sheet is written beside the key. With no -o, the key is printed.

    \b
      betahat key data.csv --y wage --x schooling -o key.pdf
      betahat key data.csv --y 'log(wage)' --x educ --x 'C(region)' --robust -o key.pdf
      betahat key --summary 'n=5 mean_x=3 mean_y=3 sxx=10 sxy=9.75 syy=13.125' -o key.html
      betahat key homework.toml --variants 30 --seed 7 -o homework.tex
      betahat key homework.toml --variants 30 --seed 7 -o quiz.xml
    """
    from derivations.keys.layout import answer_key
    from derivations.output.documents import format_of, render
    from derivations.output.key import paper_warnings, write_papers
    from derivations.output.quiz import QUIZ_ENDINGS, is_quiz, write_quiz
    from derivations.terms.notation import notation

    if output:
        format_of(output, QUIZ_ENDINGS)
        if is_quiz(output) and students:
            raise InputError(
                "in a quiz, the learning system draws each student's variant: use --variants, not --students"
            )
    elif variants or students:
        raise InputError("variants need files: add -o NAME.tex, .md, .html or .pdf")
    if options["notation"]:
        # A fault in this option is not the file's.
        notation(options["notation"])
    problems, file = _problems(**options), options["file"]
    more = [QuestionSpec("ask", "prediction", at=tuple(map(str.strip, value.split(",")))) for value in predict]
    if anscombe:
        more.append(QuestionSpec("ask", "anscombe"))
    if anscombe and file is None and problems.seed is None and problems.source.summary is None:
        problems, more = replace(problems, questions=tuple(more)), []
    papers = papers_or_exit(problems, students_of(variants, students, warn), file, more)
    for note in paper_warnings(papers, None if output and is_quiz(output) else output):
        warn(note)
    inputs = [path for path in (file, students, problems.source.file, Path(problems.notation)) if path]
    if output is None:
        click.echo(render(answer_key(papers[0])).rstrip())
    else:
        write = write_quiz if is_quiz(output) else write_papers
        click.echo("\n".join(write(papers, output, inputs)))
