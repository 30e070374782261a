"""`betahat prove`: the verdict on one claim."""

import json

import click

from derivations.claims import prove
from derivations.cli import EXIT_STATUS
from derivations.output.verdict import as_json
from derivations.terms.models import MODELS


@click.command("prove", context_settings={"ignore_unknown_options": True})
@click.argument("claim")
@click.option("--given", multiple=True, metavar="TEX", help="A definition, a constraint or a law. May be repeated.")
@click.option("--model", type=click.Choice(list(MODELS), case_sensitive=False), default="simple", show_default=True)
@click.option("--notation", default="default", metavar="NAME", help="A preset, such as wooldridge, or a TOML file.")
@click.option("--format", "form", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
@click.pass_context
def command(ctx: click.Context, claim: str, given: tuple[str, ...], model: str, notation: str, form: str) -> None:
    r"""Prove CLAIM, a relation in LaTeX, for every sample size, or refute it.

    Exits with 0 if it is proved, 1 if refuted, 2 on bad input and 3 if undecided. For example:

        betahat prove '\sum k_i^2 = \frac{1}{S_{xx}}'
    """
    result = prove(claim, given, model, notation)
    click.echo(json.dumps(as_json(result), ensure_ascii=False, indent=2) if form == "json" else repr(result))
    ctx.exit(EXIT_STATUS[result.verdict])
