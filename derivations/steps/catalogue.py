"""The catalogue in a course's notation: its statements at once, and its derivations on demand."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from derivations.errors import InputError
from derivations.steps.algebra.naming import with_names
from derivations.steps.builder import DerivationBuilder
from derivations.steps.chapters import ALIASES, CHAPTERS
from derivations.steps.chapters.entry import CatalogueEntry
from derivations.steps.derivation import Derivation, Lemma, Reason
from derivations.steps.optimisation.optimise import optimise
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.steps.proving import NotShownError
from derivations.steps.strategies.consistency import ready_for_limits
from derivations.steps.strategies.relations import derive_relation
from derivations.terms import models
from derivations.terms.givens import assume
from derivations.terms.notation import Notation
from derivations.terms.notation import notation as find_notation
from derivations.terms.operators import LAW_RELATIONS, Op
from derivations.terms.randomness import with_random_letters
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Assumption, Setting
from derivations.terms.shapes import infer
from derivations.terms.term import Term, substitute, total

ENTRIES = {entry.name: entry for part in CHAPTERS for entry in part.entries}
MODEL_OF = {entry.name: part.model for part in CHAPTERS for entry in part.entries}
NAMES = (*ENTRIES, *ALIASES)
# The one sum in a statement whose sign is that of the residuals.
_AGAINST_THE_DATA = total(models.residual * models.y, models.i)


def entry(name: str) -> CatalogueEntry:
    """Return the catalogue's entry with this name or alias. Raises InputError, with near names, if there is none."""
    if name not in NAMES:
        near = get_close_matches(name.lower(), NAMES, 3, cutoff=0.5)
        advice = f"did you mean {' or '.join(near)}?" if near else "`betahat derive --list` shows their names"
        raise InputError(f"there is no result called {name!r}; {advice}")
    return ENTRIES[ALIASES[name][0] if name in ALIASES else name]


def _translated(term: Term, notation: Notation) -> Term:
    """Return a statement in the notation's symbols, with the sign that the notation gives a residual."""
    if notation.fitted_minus_observed and term.op == Op.EQ and term.args[1].op == Op.ADD:
        if term.args[0] is models.residual:  # It stays alone on the left, so that later steps can put it in.
            opposites = [each.args[0] if each.op == Op.NEG else -each for each in reversed(term.args[1].args)]
            term = term.with_args([models.residual, Term(Op.ADD, tuple(opposites))])
        else:
            term = substitute(term, {models.residual: -models.residual})
    elif notation.fitted_minus_observed and term.op == Op.EQ and term.args[0] is _AGAINST_THE_DATA:
        term = term.with_args([_AGAINST_THE_DATA, -term.args[1]])
    return notation.term(term)


def formulas(name: str, notation: Notation) -> list[Term]:
    """Return the statements of the built-in result with this name, in the notation's symbols, with the main one last.

    Intermediate statements that only guide its derivation are left out. An alias such as "slope" gives only the one
    statement that it names.
    """
    statements = [entry(name).statements[ALIASES[name][1]]] if name in ALIASES else entry(name).results
    return [_translated(statement, _notation_of(name, notation)) for statement in statements]


def formula(name: str, notation: str | Path | Notation = "default") -> Term:
    """Return the main statement of the named result, in the notation's symbols."""
    return formulas(name, find_notation(notation))[-1]


def _with_a_model(setting: Setting) -> Setting:
    """Return the setting with a given formula for the population's response as the equation of its model."""
    meaning = setting.definitions.get(models.y.data.whole)
    if meaning is None:
        return setting
    equation = Assumption("equation", (meaning.head,), meaning.body, origin="A0")
    return setting.undefining(meaning.head.data).assuming(equation)


@lru_cache(maxsize=512)
def setting_of(name: str, notation: Notation) -> Setting:
    """Return the setting in which the named result holds: its chapter's model and its own givens."""
    setting, notation = models.model(MODEL_OF[entry(name).name]), _notation_of(name, notation)
    if not entry(name).given and not has_limits(entry(name).statements[-1]) and not setting.ranges:
        return notation.setting(MODEL_OF[entry(name).name])
    setting = with_names(setting)[0]
    for relation in entry(name).given:
        setting = assume(setting, relation)
    last = entry(name).statements[-1]
    if not setting.equations:
        setting = _with_a_model(with_random_letters(setting, last))
    setting = notation.adapt(setting if last.op in LAW_RELATIONS else infer(last, setting)[1])
    return ready_for_limits(setting, notation.term(last), notation) if has_limits(last) else setting


@lru_cache(maxsize=16)
def lemmas(notation: Notation, matrices: bool) -> tuple[Lemma, ...]:
    """Return the statements of the catalogue's built-in results as `Lemma`s that a derivation may cite.

    They are in the catalogue's order and the notation's symbols. With `matrices` they are only those of the matrix
    model, and otherwise all the others. Nothing is proved here.
    """
    return tuple(
        Lemma(each.name, _translated(statement, notation), each.general, setting_of(each.name, notation))
        for each in ENTRIES.values()
        if (MODEL_OF[each.name] == "matrix") == matrices
        for statement in each.results
    )


def _earlier(name: str, notation: Notation) -> Iterator[Lemma]:
    """Yield the lemmas that the named result may cite: those that come before it."""
    for lemma in lemmas(notation, MODEL_OF[name] == "matrix"):
        if lemma.source == name:
            return
        # A letter that an entry brings in, such as dᵢ, may mean something else in another.
        own = [given.args[0] for given in ENTRIES[lemma.source].given if given not in ENTRIES[name].given]
        if not any(notation.term(head).names <= lemma.statement.names for head in own):
            yield lemma


def _notation_of(name: str, notation: Notation) -> Notation:
    return notation.for_model(MODEL_OF[entry(name).name])


@lru_cache(maxsize=512)
def _derived(name: str, notation: Notation) -> Derivation:
    with DerivationBuilder(
        setting_of(name, notation), notation, _earlier(name, notation), ENTRIES[name].avoid
    ) as builder:
        return _written(ENTRIES[name], builder, notation)


def opening(position: int, hints: int) -> Reason:
    """Return the word that introduces the statement at this position, counted from 0, in a named result's derivation.

    The first `hints` statements are intermediate: they get "First," and then "Next,". The one after them gets "Now".
    Later ones get no word, nor does any if `hints` is 0.
    """
    if not hints or position > hints:
        return ()
    if position == hints:
        return ("Now",)
    return ("Next,",) if position else ("First,",)


def _written(found: CatalogueEntry, builder: DerivationBuilder, notation: Notation) -> Derivation:
    """Return the derivation of one entry."""
    term = notation.term
    statements = [_translated(statement, notation) for statement in found.statements]
    if goal := found.objective:
        over, optimum = tuple(map(term, goal.over)), tuple(map(term, goal.optimum))
        optimise(builder, OptimisationProblem(term(goal.function), over, optimum, goal.maximise), statements)
    else:
        for at, statement in enumerate(statements):
            words = opening(at, found.hints) if statement.op == Op.EQ else ()
            derive_relation(builder, statement, found.signed_form and term(found.signed_form), words)
    if found.closing:
        builder.add_passage(tuple(term(part) if isinstance(part, Term) else part for part in found.closing))
    del builder.statements[: found.hints]
    about = tuple(builder.notation.written(term(part)) if isinstance(part, Term) else part for part in found.about)
    return replace(builder.derivation(found.title), name=found.name, about=about)


def derived(name: str, notation: Notation) -> Derivation:
    """Return the step-by-step derivation of the built-in result with this name or alias, in this notation.

    It is worked out on first use, and then cached. Raises InputError for an unknown name, or if the notation's symbols
    clash with those that the result uses.
    """
    try:
        whole = _derived(entry(name).name, _notation_of(name, notation))
    except NotShownError as error:
        raise InputError(
            f"{name} cannot be written in the notation {notation.name}, whose symbols clash with its own"
        ) from error
    return replace(whole, answer=whole.statements[ALIASES[name][1]]) if name in ALIASES else whole


def outline(notation: Notation) -> list[Derivation]:
    """Return a Derivation with no steps for every result of the catalogue, with its name, title and main statement."""
    return [
        Derivation(
            each.title, setting, notation, (notation.within(setting).written(formula(name, notation)),), name=name
        )
        for name, each in ENTRIES.items()
        for setting in [setting_of(name, notation)]
    ]


def with_lemmas(derivation: Derivation, notation: Notation) -> list[Derivation]:
    """Return the derivations of the catalogue's results that this one cites, directly or not, and then itself.

    They are in the catalogue's order.
    """
    needed: set[str] = set()
    waiting = [derivation]
    while waiting:
        sources = {part.source for part in waiting.pop().parts() if isinstance(part, Lemma)} & ENTRIES.keys()
        waiting += [derived(name, notation) for name in sources - needed]
        needed |= sources
    return [*[derived(name, notation) for name in ENTRIES if name in needed], derivation]
