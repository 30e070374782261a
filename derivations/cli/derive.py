"""`betahat derive`: a derivation, one reasoned step a line."""

from pathlib import Path
from typing import Any

import click

from derivations.cli import EXIT_STATUS
from derivations.errors import InputError

_FORMATS = ("text", "latex", "fragment", "markdown", "html", "pdf", "beamer", "revealjs", "json")


@click.command("derive", context_settings={"ignore_unknown_options": True})
@click.argument("what", required=False)
@click.option("--given", multiple=True, metavar="TEX", help="A definition, an assumption or a constraint.")
@click.option("--model", default="simple", show_default=True, help="One of the models of `betahat prove`.")
@click.option(
    "--notation", default="default", metavar="NAME|FILE", help="A preset, such as wooldridge, or a TOML file."
)
@click.option("--estimator", metavar="TEX", help="Derive its weights, mean, bias, variance and mean squared error.")
@click.option("--target", metavar="TEX", help="What the estimator estimates, if that is not plain.")
@click.option("--minimize", "--minimise", "minimize", metavar="TEX", help="An objective to minimise.")
@click.option("--maximize", "--maximise", "maximize", metavar="TEX", help="An objective to maximise.")
@click.option("--over", multiple=True, metavar="TEX", help="A variable of the objective; give one for each.")
@click.option("--list", "listing", is_flag=True, help="List the named results.")
@click.option("--all", "everything", is_flag=True, help="Derive every named result, in order.")
@click.option("--lemmas", is_flag=True, help="With a named result, derive those that it rests on too.")
@click.option("--detail", type=click.Choice(["full", "brief"]), default="full", show_default=True)
@click.option("--blanks", is_flag=True, help="Leave steps blank, for a class to fill in.")
@click.option(
    "--preamble/--no-preamble",
    default=True,
    help="List the assumptions and the results used, or not.",
)
@click.option("--format", "form", type=click.Choice(_FORMATS), help="By default text, or what the file's ending says.")
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
def command(
    listing: bool,
    everything: bool,
    lemmas: bool,
    detail: str,
    blanks: bool,
    preamble: bool,
    form: str | None,
    output: Path | None,
    **question: Any,
) -> None:
    """Write a derivation, one reasoned step a line.

    WHAT is a result's name, an expression to evaluate, or a relation to show.

    \b
      betahat derive slope-variance
      betahat derive '\\operatorname{Cov}(\\hat\\beta_0, \\bar y)'
      betahat derive --estimator '\\frac{\\sum x_i y_i}{\\sum x_i^2}'
      betahat derive --minimize '\\sum (y_i - b x_i)^2' --over b
      betahat derive --all --notation gujarati -o notes.pdf
      betahat derive gauss-markov --format beamer -o slides.pdf
    """
    from derivations.output.derivation import CatalogueListing, WorkedDerivation
    from derivations.steps import catalogue, derive
    from derivations.terms.notation import notation

    source = question["notation"]
    course = question["notation"] = notation(source)
    if (question["what"] or "").startswith("--"):
        raise click.NoSuchOption(question["what"])
    asked = any(value for name, value in question.items() if name not in ("notation", "model"))
    if (listing or everything) and (asked or listing == everything or question["model"] != "simple"):
        raise InputError("--list and --all each stand alone: they take no question, --given or --model")
    if listing:
        worked: WorkedDerivation = CatalogueListing(catalogue.outline(course))
    elif everything:
        derivations = [catalogue.derived(name, course) for name in catalogue.ENTRIES]
        worked = WorkedDerivation(derivations, detail, blanks, preamble=preamble)
    else:
        derivation = derive(**question)
        if lemmas and not derivation.name:
            raise InputError("--lemmas goes with a named result in its own model; --list shows the names")
        derivations = catalogue.with_lemmas(derivation, course) if lemmas else [derivation]
        worked = WorkedDerivation(derivations, detail, blanks, preamble=preamble)
    if output and worked.verdict == "proved":
        worked.save(output, form, [Path(source)])
    elif form == "pdf" and not output:
        raise InputError("a PDF needs a file: add -o NAME.pdf")
    else:
        click.echo(worked.render(form if form == "json" or (form and worked.verdict == "proved") else "text"), nl=False)
    raise SystemExit(EXIT_STATUS[worked.verdict])
