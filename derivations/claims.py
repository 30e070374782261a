"""Reading a claim and its givens, from LaTeX or SymPy, and judging it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from derivations import latex
from derivations.errors import InputError
from derivations.latex.ambiguities import AMBIGUITIES
from derivations.prover import Result, contradiction, decide, holds, provisos, wording
from derivations.terms import models
from derivations.terms.givens import assume
from derivations.terms.lookup import Meaning, Table
from derivations.terms.operators import BINDERS, RELATIONS, Op
from derivations.terms.printing import to_latex, to_text
from derivations.terms.printing.names import text_name
from derivations.terms.randomness import with_fewest_random_letters, with_random_letters
from derivations.terms.setting import Setting
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, equal, rename

if TYPE_CHECKING:
    from sympy import Basic

    from derivations.terms.notation import Notation

Maths: TypeAlias = "str | Term | Basic"

# The forms whose usual reading is too weak a guess to refute on, and how to write the other reading plainly.
_DOUBTFUL = {
    "label": "its superscript is a power, not a label: write (X)^k",
    "letters": "the letters that stand together multiply: put spaces between them",
    "mixed": r"a whole number and the fraction after it are read the other way: write + or \cdot between them",
    "blocks": r"its spaced bracket is read the other way: write a comma or \cdot between the factors",
}


@dataclass(frozen=True)
class Reading:
    """Some terms, and the setting that the model and the givens make, before any letter is guessed to be random."""

    terms: list[Term]
    setting: Setting
    remarks: list[str]
    # The letters that a given declares to be numbers.
    numbers: frozenset[str]
    # The option taken at each kind of ambiguous form.
    choices: Mapping[str, str]
    # The customary meanings of the plain letters that were left arbitrary.
    passed_over: Sequence[Meaning]


class Answer(Result):
    """What `prove` returns. It is true only if the claim is proved, so that `assert prove(...)` can fail."""

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def _is_defined_by(name: Symbol, given: Term) -> bool:
    """Whether the given gives the name a meaning of its own, as against a value."""
    if given.op != Op.EQ or given.args[0].op != Op.SYM or given.args[0].data != name:
        return False
    right = given.args[1]
    return bool(name.slots or right.ops & BINDERS or (name.is_word and right.names) or name.accents)


def _customary(terms: list[Term], givens: list[Term], setting: Setting, sizes: Mapping[str, Term]) -> list[Meaning]:
    """What the table of conventions says of the names that neither the model nor a given defines."""
    names = frozenset().union(*[term.names for term in (*terms, *givens)]) - setting.names
    if not names:
        return []
    equations = [given for given in givens if given.op == Op.EQ and given.args[0].data in setting.equations]
    table = Table(reduce(assume, equations, setting), [*terms, *givens], sizes)
    spoken_of = frozenset().union(*[given.names for given in givens])
    found = []
    for name in sorted(names):
        if any(_is_defined_by(name, given) for given in givens):
            continue
        meaning = table.meaning(name)
        if meaning and (name not in spoken_of or (meaning.is_distinctive and (meaning.is_usual or name.is_word))):
            found.append(meaning)
        elif name.is_word and name not in spoken_of and ("SS" in name.letter or "MS" in name.letter):
            raise InputError(f"{name} has no meaning in this model: define it in a given")
    return found


def _stated(meaning: Meaning) -> Term:
    return equal(meaning.definition.head, meaning.definition.body)


def _with_meanings(terms: list[Term], meanings: list[Meaning], setting: Setting) -> tuple[list[Term], Setting]:
    """A name for what the setting has under another, as TSS is for SST, gives way to that. The rest are defined."""
    definitions = [each for meaning in meanings for each in (meaning.definition, *meaning.further)]
    synonyms = {
        each.head.data: each.body.data
        for each in definitions
        if each.body.op == Op.SYM and each.body.args == each.head.args
    }
    own = [each.with_body(rename(each.body, synonyms)) for each in definitions if each.head.data not in synonyms]
    return [rename(term, synonyms) for term in terms] if synonyms else terms, setting.defining(*own) if own else setting


def read(
    wanted: Sequence[Maths], given: Iterable[Maths] | Maths, setting: Setting, choices: Mapping[str, str] | None = None
) -> Reading:
    """Read expressions or relations together with their givens, so that a symbol means the same in all.

    `choices` gives the option to take at a kind of ambiguous form, in place of the usual one.
    """
    inputs = [*wanted, *_as_list(given)]
    terms: list[Term | None] = [each if isinstance(each, Term) else None for each in inputs]
    for k, each in enumerate(inputs):
        if not isinstance(each, str | Term):
            from derivations.terms.sympy_bridge import facts_of, from_sympy, shapes_of

            terms[k], setting = from_sympy(each), replace(setting, shapes={**setting.shapes, **shapes_of(each)})
            setting = reduce(assume, facts_of(each), setting)
    parsed = latex.read_together([each for each in inputs if isinstance(each, str)], setting, choices)
    # The reader applies a given that defines a function, and leaves it out.
    waiting, count = iter(parsed.terms), len(wanted)
    found = [term for each in terms if (term := each or next(waiting, None))]
    found[count:] = [link for relation in found[count:] for link in links(relation)]
    meanings = _customary(found[:count], found[count:], parsed.setting, parsed.sizes)
    taken = [meaning for meaning in meanings if meaning.is_distinctive]
    found, setting = _with_meanings(found, taken, parsed.setting)
    # What a letter is bears on what any other given says of it.
    declarations = sorted((each for each in found[count:] if each.op == Op.DECLARED), key=lambda each: each.data)
    setting = reduce(assume, [*declarations, *[each for each in found[count:] if each.op != Op.DECLARED]], setting)
    if clash := contradiction(links(found[0])[0], setting):
        raise InputError("the givens contradict each other: " + "; ".join(map(wording.assumption, clash)))
    remarks = [
        _by_convention(each) for each in taken if setting.definitions.get(each.definition.head.data) == each.definition
    ]
    numbers = frozenset().union(*[each.names for each in declarations if each.data == "numbers"])
    passed_over = [meaning for meaning in meanings if not meaning.is_distinctive]
    return Reading(found[:count], setting, [*parsed.remarks, *remarks], numbers, parsed.choices, passed_over)


def _as_list(given: Iterable[Maths] | Maths) -> list[Maths]:
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def _by_convention(meaning: Meaning) -> str:
    return f"by convention, {to_text(_stated(meaning))}"


def links(term: Term) -> tuple[Term, ...]:
    """The relations of a chain such as 0 <= R² <= 1."""
    return term.args if term.op == Op.AND else (term,)


def starting_setting(model: str, notation: str | Path | Notation = "default") -> Setting:
    if notation != "default":
        from derivations.terms.notation import notation as load

        return load(notation).setting(model)
    return models.model(model)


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
    givens, start = _as_list(() if given is None else given), starting_setting(model, notation)
    reading = read([claim], givens, start)
    relations = links(reading.terms[0])
    for relation in relations:
        if relation.op not in RELATIONS:
            what = "a law" if relation.op == Op.HAS_LAW else to_text(relation)
            raise InputError(f"a claim is an equation or an inequality, and {what} is neither")
    results = [_judged(relation, reading) for relation in relations]
    worst = min(results, key=lambda result: ["refuted", "undecided", "proved"].index(result.verdict))
    remarks = [*reading.remarks, *[remark for result in results for remark in result.remarks]]
    if worst.verdict == "refuted" and (other := next(_other_readings(claim, givens, start, reading), "")):
        return Answer("undecided", worst.claim, worst.setting, f"it holds if {other}", remarks=tuple(remarks))
    if worst.counterexample and (unknown := worst.claim.names - reading.setting.names):
        remarks.append(f"{_listed(unknown)}: taken as arbitrary; if something else is meant, define it in a given")
    found = worst.verdict, worst.claim, worst.setting, worst.reason, worst.theorem, worst.counterexample
    return Answer(*found, links=tuple(results) if len(results) > 1 else (), remarks=tuple(dict.fromkeys(remarks)))


def _listed(names: Iterable[Symbol]) -> str:
    return ", ".join(text_name(name.whole if name.below == "#" else name.replace("#", "·")) for name in sorted(names))


def _other_readings(claim: Maths, givens: list[Maths], start: Setting, usual: Reading) -> Iterator[str]:
    """The other readings of its doubtful forms under which the claim holds, in words."""
    for kind, words in _DOUBTFUL.items():
        if kind in usual.choices:
            [option] = set(AMBIGUITIES[kind][0]) - {usual.choices[kind]}
            with suppress(InputError):
                other = read([claim], givens, start, {kind: option})
                if all(holds(link, with_random_letters(other.setting, link)) for link in links(other.terms[0])):
                    yield words


def _judged(relation: Term, reading: Reading) -> Result:
    """The verdict on one relation. Neither a proof nor a refutation may rest in silence on a guess about a letter."""
    setting = with_random_letters(reading.setting, relation)
    if doubt := provisos.open_question(relation, setting, reading.numbers):
        return Result("undecided", relation, setting, doubt)
    result = decide(relation, setting)
    if result.verdict == "proved":
        return replace(result, remarks=tuple(provisos.provisos(result, relation, setting, reading.numbers)))
    if meanings := [each for each in reading.passed_over if each.definition.head.data in relation.names]:
        [meant], defined = _with_meanings([relation], meanings, reading.setting)
        if holds(meant, with_random_letters(defined, meant)):
            if not all(each.is_usual for each in meanings):
                stated = " and ".join(f"'{to_latex(_stated(each))}'" for each in meanings)
                return Result("undecided", relation, setting, f"it holds on a customary reading: give {stated}")
            result = _judged(meant, replace(reading, setting=defined, passed_over=()))
            return replace(result, remarks=(*map(_by_convention, meanings), *result.remarks))
    narrow = with_fewest_random_letters(reading.setting, relation)
    if (names := frozenset(map(symbol, setting.random - narrow.random))) and holds(relation, narrow):
        reason = (
            f"it holds if {provisos.are(names, 'fixed')}, which nothing says: {provisos.declaration(names, 'fixed')}"
        )
        return Result("undecided", relation, setting, reason)
    if result.verdict == "refuted" and (hint := provisos.sample_moment(relation, reading.setting)):
        return Result("undecided", relation, setting, hint)
    return result
