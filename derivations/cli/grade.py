"""`betahat grade`: mark a class's answers to a problem set."""

from dataclasses import replace
from pathlib import Path

import click

from derivations.cli.key import papers_or_exit, warn
from derivations.errors import InputError
from derivations.keys.roster import students_of


@click.command("grade")
@click.argument("problem_set", metavar="SET.toml", type=click.Path(path_type=Path))
@click.argument("answers", metavar="ANSWERS.csv", type=click.Path(path_type=Path))
@click.option("--variants", type=click.IntRange(1), help="The number of variants that `betahat key` made.")
@click.option("--students", type=click.Path(path_type=Path), help="The roster for which `betahat key` made variants.")
@click.option("--seed", type=int, help="The seed that `betahat key` was given, if any.")
@click.option("--notation", metavar="NAME|FILE", help="The notation that `betahat key` was given, if any.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The gradebook (.csv). The pages of feedback and the list for the teacher go beside it.",
)
@click.option(
    "--pages",
    type=click.Choice(["html", "md", "tex", "pdf", "txt"]),
    default="html",
    show_default=True,
    help="The format of those pages.",
)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(
    problem_set: Path,
    answers: Path,
    variants: int | None,
    students: Path | None,
    seed: int | None,
    notation: str | None,
    output: Path | None,
    pages: str,
    form: str,
) -> None:
    """Mark numbers, typed formulas and typed proofs, and list what a teacher must mark.

    ANSWERS.csv has a column `student`, and a column for each answer. Those for numbers, formulas and proofs, such as
    `Q1 slope` and `Q6 proof`, are named as in the CSV file that `betahat key` writes. That file has no columns for
    prose: name them `Q1 explanation` in a question with numbers, and `Q9 answer` in any other. A warning names each
    column that is missing.

    \b
      betahat grade homework.toml answers.csv
      betahat grade homework.toml answers.csv --students roster.csv -o marks.csv
    """
    from derivations.keys.problem_file import read_problem_set
    from derivations.marking.grading import grade
    from derivations.output.documents import render
    from derivations.output.files import refuse_inputs
    from derivations.output.grades import write_grades
    from derivations.output.grades.pages import summary
    from derivations.output.grades.tables import as_json

    if problem_set.suffix.lower() != ".toml":
        raise InputError(f"{problem_set}: give the problem set (.toml) first, and then the answers")
    if output and output.suffix.lower() != ".csv":
        raise InputError(f"{output}: the gradebook's name must end in .csv; --pages chooses the format of the feedback")
    problems = read_problem_set(problem_set)
    problems = replace(problems, seed=problems.seed if seed is None else seed, notation=notation or problems.notation)
    inputs = [path for path in (problem_set, answers, students, problems.source.file, Path(problems.notation)) if path]
    refuse_inputs([output] if output else [], inputs)
    marks = grade(papers_or_exit(problems, students_of(variants, students, warn), problem_set), answers)
    for note in [*marks.warnings, *marks.other_papers]:
        warn(note)
    written = write_grades(marks, output, f".{pages}", inputs) if output else []
    click.echo(as_json(marks) if form == "json" else render(summary(marks, lists_answers=not output)).rstrip())
    if written:
        click.echo("\n".join(["", *written]), err=form == "json")
