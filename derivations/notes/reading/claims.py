"""What a link claims under one reading: relations, and the setting in which to judge them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from derivations.latex import Reading
from derivations.notes.reading.completing import completed
from derivations.notes.reading.draft import Draft
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.ledger import Hypothesis, Ledger, before
from derivations.notes.reading.resolver import Resolver
from derivations.notes.reading.statements import EQUALS, Link, Statement
from derivations.notes.reading.symbols import (
    hatted,
)
from derivations.terms.setting import Assumption, Definition
from derivations.terms.term import Term, equal, node, sym


class Frame(NamedTuple):
    """What is taken for granted besides the document's meanings."""

    hypotheses: tuple[Hypothesis, ...] = ()
    # Symbols that are being solved for, whatever they mean elsewhere, and other names that the text gives them.
    unknowns: tuple[str, ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()

    @property
    def solved_for(self) -> frozenset[str]:
        return frozenset([*self.unknowns, *dict(self.aliases)])

    @property
    def is_derived(self) -> bool:
        """Whether its equations are the derivatives of an objective, rather than rows that the text writes out."""
        return any(each.link is None for each in self.hypotheses)


def is_normal(term: Term | None) -> bool:
    return term is not None and term.op == "call" and term.data == "N" and len(term.args) == 2


def subject_of(link: Link) -> Term | None:
    """What a statement of distribution is about."""
    chain = link.statement.chain
    earlier = chain[: chain.index(link.right)] if link.right in chain else []
    return next((side.term for side in reversed(earlier) if not is_normal(side.term)), None)


def _pick(readings: Sequence[Reading], wanted: Mapping[str, object]) -> Term:
    agreeing = (
        each for each in readings if all(wanted.get(kind, option) == option for kind, option in each.choices.items())
    )
    return next(agreeing, readings[0]).term


def relations(link: Link, sides: Sequence[Sequence[Reading]], choices: Choices, found: Interpretation) -> list[Term]:
    """A sign with ± on its sides claims two relations; so does a normal law, of its mean and of its variance."""
    options: dict[str, list[object]] = {}
    for kind, option in (item for side in sides for reading in side for item in reading.choices.items()):
        options.setdefault(kind, []).append(option)
    signs = list(dict.fromkeys(options.pop("pm", [None])))
    wanted = {kind: found.ask(choices, kind, list(dict.fromkeys(listed))) for kind, listed in options.items()}
    pairs = [[_pick(side, {**wanted, "pm": sign}) for side in sides] for sign in signs]
    if link.sign != "~":
        return [node("=" if link.sign in EQUALS else link.sign, *pair) for pair in pairs]
    left, right = pairs[0]
    if is_normal(left):
        return [equal(a, b) for a, b in zip(left.args, right.args, strict=True)]
    spread = right.args[1] ** 2 if found.ask(choices, "N(m, sd)", [False], [True]) else right.args[1]
    return [equal(node("E", left), right.args[0]), equal(node("Var", left), spread)]


def _varied(resolver: Resolver) -> tuple[str, ...]:
    """In the chain of a derivative by an estimate, the estimates are arbitrary: at their values, it is all 0 = 0."""
    model = resolver.model
    slopes = [part for term in resolver.at.terms[:2] if "diff" in term.ops for part in term.walk() if part.op == "diff"]
    variables = {twin for slope in slopes for name in slope.args[1].names for twin in (name, hatted(name))}
    is_of_fit = model is not None and not variables.isdisjoint(model.estimates)
    own = [name for slope in slopes for name in slope.args[1].names if "#" not in name]
    # So are the other variables of the same function, though the text has since solved for them.
    fellows = before(resolver.ledger.objectives.get(resolver.at.section, ()), resolver.at.position) if own else []
    own += [name for each in fellows for name in each.variable.names if "#" not in name]
    return tuple(sorted({*own, *(model.estimates if model and is_of_fit else ())}))


def interpret(
    ledger: Ledger,
    at: Statement,
    terms: Sequence[Term],
    choices: Choices,
    frame: Frame | None = None,
    found: Interpretation | None = None,
) -> Interpretation:
    """The terms, with a setting that gives them their meanings at this statement."""
    frame = frame or Frame()
    hypotheses = [*frame.hypotheses, *[each for each in ledger.directed if each.start <= at.position]]
    everything: Sequence[Term] = [*terms, *[each.relation for each in hypotheses]]
    resolver = Resolver(ledger, at, choices, everything, found or Interpretation())
    unknowns = (*frame.unknowns, *_varied(resolver))
    resolver.seen.update(unknowns, dict(frame.aliases))
    resolver.definitions |= {alias: Definition(sym(alias), resolver.read(sym(name))) for alias, name in frame.aliases}
    draft = Draft(resolver, [resolver.read(term) for term in everything])
    setting = completed(draft)
    constraints = [Assumption("constraint", value=relation) for relation in draft.terms[len(terms) :]]
    found = resolver.found
    found.sources |= {fact: each.place for fact, each in zip(constraints, hypotheses, strict=True)}
    found.known.update(unknowns)
    if frame.unknowns:
        found.known |= setting.reach(*draft.terms[len(terms) :])
    found.terms = tuple(draft.terms[: len(terms)])
    found.setting = replace(setting, assumptions=(*setting.assumptions, *constraints))
    return found
