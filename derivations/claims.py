"""Reading a claim and its givens, from LaTeX or SymPy, and judging it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from derivations import latex
from derivations.errors import InputError
from derivations.prover import Result, contradiction, decide, holds, wording
from derivations.terms import models
from derivations.terms.givens import assume
from derivations.terms.printing import to_text
from derivations.terms.printing.names import text_name
from derivations.terms.randomness import guess_random
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import RELATIONS, Term, sym

if TYPE_CHECKING:
    from sympy import Basic

    from derivations.terms.notation import Notation

Maths: TypeAlias = "str | Term | Basic"


@dataclass(frozen=True)
class Reading:
    """Some terms, and the setting that the model and the givens make, before any letter is guessed to be random."""

    terms: list[Term]
    setting: Setting
    remarks: list[str]


class Answer(Result):
    """What `prove` returns. It is true only if the claim is proved, so that `assert prove(...)` can fail."""

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def read(wanted: Sequence[Maths], given: Iterable[Maths] | Maths, setting: Setting) -> Reading:
    """Read expressions or relations together with their givens, so that a symbol means the same in all."""
    inputs = [*wanted, *([given] if isinstance(given, str) or not isinstance(given, Iterable) else given)]
    terms: list[Term | None] = [each if isinstance(each, Term) else None for each in inputs]
    for k, each in enumerate(inputs):
        if not isinstance(each, str | Term):
            from derivations.terms.sympy_bridge import facts_of, from_sympy, shapes_of

            terms[k], setting = from_sympy(each), replace(setting, shapes={**setting.shapes, **shapes_of(each)})
            setting = reduce(assume, facts_of(each), setting)
    texts = [each for each in inputs if isinstance(each, str)]
    parsed, setting, remarks = latex.read_together(texts, setting) if texts else ([], setting, [])
    # The reader applies a given that defines a function, and leaves it out.
    waiting = iter(parsed)
    found = [term for each in terms if (term := each or next(waiting, None))]
    for relation in found[len(wanted) :]:
        for link in links(relation):
            setting = assume(setting, link)
    if clash := contradiction(links(found[0])[0], setting):
        raise InputError("the givens contradict each other: " + "; ".join(map(wording.assumption, clash)))
    return Reading(found[: len(wanted)], setting, remarks)


def links(term: Term) -> tuple[Term, ...]:
    """The relations of a chain such as 0 <= R² <= 1."""
    return term.args if term.op == "and" else (term,)


def starting_setting(model: str, notation: str | Path | Notation = "default") -> Setting:
    if notation != "default":
        from derivations.terms.notation import notation as load

        return load(notation).setting(model)
    return models.model(model)


def _with_residuals(setting: Setting) -> Setting:
    """Whatever the error is called, its hat is the residual."""
    residual = setting.definitions.get("e_{#}") or setting.definitions.get("e")
    if residual is None:
        return setting
    names = [rf"\hat{{{error}}}{residual.head.data[1:]}" for error in ("u", r"\varepsilon")]
    hats = [sym(name, *residual.head.args) for name in names if name not in setting.names]
    return setting.defining(*[Definition(hat, residual.head, "the model") for hat in hats])


def prove(
    claim: Maths,
    given: Iterable[Maths] | Maths | None = (),
    model: str = "simple",
    notation: str | Path | Notation = "default",
) -> Answer:
    r"""Prove a relation for every sample size, or refute it, or say why it is undecided.

    The claim and each given are LaTeX or SymPy relations. Raises InputError if one cannot be read.

    >>> prove(r"\sum k_i^2 = \frac{1}{S_{xx}}").verdict
    'proved'
    """
    reading = read([claim], () if given is None else given, _with_residuals(starting_setting(model, notation)))
    relations = links(reading.terms[0])
    for relation in relations:
        if relation.op not in RELATIONS:
            what = "a law" if relation.op == "~" else to_text(relation)
            raise InputError(f"a claim is an equation or an inequality, and {what} is neither")
    results = [_judged(relation, reading.setting) for relation in relations]
    worst = min(results, key=lambda result: ["refuted", "undecided", "proved"].index(result.verdict))
    remarks = list(reading.remarks)
    if worst.counterexample and (unknown := worst.claim.names - reading.setting.names):
        remarks.append(f"{_listed(unknown)}: taken as arbitrary; if something else is meant, define it in a given")
    found = worst.verdict, worst.claim, worst.setting, worst.reason, worst.theorem, worst.counterexample
    return Answer(*found, links=tuple(results) if len(results) > 1 else (), remarks=tuple(remarks))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(text_name(name.replace("_{#}", "").replace("#", "·")) for name in sorted(names))


def _judged(relation: Term, setting: Setting) -> Result:
    """A refutation must not rest on a guess that a letter is random."""
    guessed = guess_random(setting, relation)
    result = decide(relation, guessed)
    if result.verdict == "refuted" and guessed is not setting:
        narrow = guess_random(setting, relation, widely=False)
        if narrow.random != guessed.random and holds(relation, narrow):
            names = _listed(guessed.random - narrow.random)
            return Result("undecided", relation, setting, f"it holds if {names} is fixed, but not if it is random")
    return result
