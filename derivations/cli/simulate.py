"""`betahat simulate`: sampling distributions beside their proved means and variances."""

from pathlib import Path

import click

from derivations.errors import InputError

MOST_ROWS = 1000


@click.command("simulate")
@click.option("--estimator", metavar="TEX", multiple=True, help="Simulate this in place of the slope and intercept.")
@click.option("--given", metavar="TEX", multiple=True, help="A definition that an estimator uses.")
@click.option("--n", "-n", type=click.IntRange(3, MOST_ROWS), help="The regressor is 1, 2, ..., n.  [default: 20]")
@click.option("--x", metavar="X,X,...", help="The regressor's values, in place of --n.")
@click.option("--intercept", default="1", metavar="NUMBER", show_default=True, help="The true intercept.")
@click.option("--slope", default="0.5", metavar="NUMBER", show_default=True, help="The true slope.")
@click.option("--sigma", default="1", metavar="NUMBER", show_default=True, help="The errors' standard deviation.")
@click.option("--errors", type=click.Choice(["normal", "uniform", "skewed"]), default="normal", show_default=True)
@click.option("--samples", "--reps", type=click.IntRange(100, 10**6), default=10_000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--notation", default="default", metavar="NAME|FILE", help="A preset, such as wooldridge, or a TOML file."
)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="Of what is printed.")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="With pictures: .tex, .md, .html or .pdf."
)
def command(
    estimator: tuple[str, ...],
    given: tuple[str, ...],
    n: int | None,
    x: str | None,
    errors: str,
    samples: int,
    seed: int,
    notation: str,
    form: str,
    output: Path | None,
    **truth: str,
) -> None:
    """Simulate estimators, and set them against their proved means and variances.

    \b
      betahat simulate --n 10 --sigma 2 -o sampling.html
      betahat simulate --estimator '\\frac{y_n - y_1}{x_n - x_1}' --estimator '\\hat\\beta_1'
    """
    from derivations.keys import sampling
    from derivations.output.documents import render, write_document
    from derivations.output.sampling import as_json
    from derivations.terms.notation import notation as find_notation
    from numeric.data.typed_numbers import required

    xs = [required(value, "--x") for value in (x.replace(",", " ").split() if x else range(1, (n or 20) + 1))]
    if n not in (None, len(xs)):
        raise InputError(f"--x has {len(xs)} values, but --n is {n}")
    if not 3 <= len(xs) <= MOST_ROWS or len(set(xs)) < 2:
        raise InputError(f"--x needs from 3 to {MOST_ROWS} values, not all the same")
    intercept, slope, sigma = (required(truth[name], f"--{name}") for name in ("intercept", "slope", "sigma"))
    if sigma <= 0:
        raise InputError("--sigma must be positive")
    experiment = sampling.Experiment(xs, intercept, slope, sigma, errors, samples, seed, find_notation(notation))
    found = sampling.simulate_estimators(experiment, estimator, given)
    document = sampling.simulation_report(experiment, found)
    if output:
        for note in write_document(document, output, inputs=[Path(notation)]):
            click.echo(f"warning: {note}", err=True)
    if form == "json":
        click.echo(as_json(experiment, found))
    elif not output:
        click.echo(
            render(sampling.without_pictures(document)).rstrip() + "\n\nFor the histograms, add -o sampling.html."
        )
