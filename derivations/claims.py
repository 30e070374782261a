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
from derivations.latex.claim_reader import ClaimAndGivens
from derivations.prover import Result, contradiction, decide, holds, provisos, wording
from derivations.terms import models
from derivations.terms.distributions import CHI_SQUARED, NORMAL, is_approximate, uncorrelated_members
from derivations.terms.events import event_subjects
from derivations.terms.givens import assume
from derivations.terms.limits import (
    limit_claims,
    setting_for_limits,
    with_scaled_variances,
    with_statistics_of_the_line,
)
from derivations.terms.lookup import ConventionalMeaning, ConventionTable
from derivations.terms.operators import BINDERS, LAW_RELATIONS, RELATIONS, Op
from derivations.terms.printing import to_latex, to_text
from derivations.terms.printing.names import text_name
from derivations.terms.randomness import (
    is_customary_constant,
    taken_as_fixed,
    with_fewest_random_letters,
    with_random_letters,
)
from derivations.terms.sampling import has_limits
from derivations.terms.series_givens import assume_series, givens_about_series
from derivations.terms.setting import Setting
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, equal, node, rename

if TYPE_CHECKING:
    from sympy import Basic

    from derivations.terms.notation import Notation

Maths: TypeAlias = "str | Term | Basic"

# The forms whose usual reading is too weak a guess to refute on, and how to write the other reading plainly.
_DOUBTFUL = {
    "parametrisation": "its law has the other usual parameters: write Exp(1/m) for the mean m, or the like",
    "label": "its superscript is a power, not a label: write (X)^k",
    "letters": "the letters that stand together multiply: put spaces between them",
    "mixed": r"a whole number and the fraction after it are read the other way: write + or \cdot between them",
    "blocks": r"its spaced bracket is read the other way: write a comma or \cdot between the factors",
}


@dataclass(frozen=True)
class ParsedClaim:
    """A user's formulas, parsed into `terms`, with the `setting` (definitions and assumptions) in which to judge them.

    The setting is the model's, with the user's givens assumed. `remarks` tell the user how the notation was read. A
    letter that nothing declares has not yet been guessed to be random or fixed.
    """

    terms: list[Term]
    setting: Setting
    remarks: list[str]
    # The letters that a given declares to be numbers.
    numbers: frozenset[str]
    # Those that it declares to be matrices.
    matrices: frozenset[Symbol]
    # The option taken at each kind of ambiguous form.
    choices: Mapping[str, str]
    # The customary meanings of the plain letters that were left arbitrary.
    passed_over: Sequence[ConventionalMeaning]


class ProveResult(Result):
    """What `prove` returns. It is true only if the claim is proved, so that `assert prove(...)` can fail."""

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def _is_defined_by(name: Symbol, given: Term) -> bool:
    """True if the given defines the name, as d_i = 1/n does, and does not merely give it a value."""
    if given.op != Op.EQ or given.args[0].op != Op.SYM or given.args[0].data != name:
        return False
    right = given.args[1]
    return bool(name.slots or right.ops & BINDERS or (name.is_word and right.names) or name.accents)


def _conventional_meanings(
    terms: list[Term], givens: list[Term], setting: Setting, sizes: Mapping[str, Term]
) -> list[ConventionalMeaning]:
    """Return the conventional meanings of the names that neither the model nor a given defines.

    Raises InputError for a name such as SSQ, which looks like a sum of squares but has no meaning.
    """
    names = frozenset().union(*[term.names for term in (*terms, *givens)]) - setting.names
    # The d_i of the event d_i = 1 is a variable, and not the weight that is customarily written so.
    names -= {name for name in event_subjects(terms, is_customary_constant) if name.slots and not name.accents}
    if not names:
        return []
    equations = [given for given in givens if given.op == Op.EQ and given.args[0].data in setting.equations]
    table = ConventionTable(reduce(assume, equations, setting), [*terms, *givens], sizes)
    spoken_of = frozenset().union(*[given.names for given in givens])
    if any(map(has_limits, terms)):
        # Under a limit, a population's sample has the statistics of a line, which `prove` defines later.
        names -= with_statistics_of_the_line(setting, models.model("simple")).definitions.keys()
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


def _as_equation(meaning: ConventionalMeaning) -> Term:
    return equal(meaning.definition.head, meaning.definition.body)


def _with_meanings(
    terms: list[Term], meanings: list[ConventionalMeaning], setting: Setting
) -> tuple[list[Term], Setting]:
    """Return the terms and setting with these meanings applied.

    A synonym of a symbol in the setting, as TSS is of SST, is replaced by that symbol. Other names are defined.
    """
    definitions = [each for meaning in meanings for each in (meaning.definition, *meaning.further)]
    synonyms = {
        each.head.data: each.body.data
        for each in definitions
        if each.body.op == Op.SYM and each.body.args == each.head.args
    }
    own = [each.with_body(rename(each.body, synonyms)) for each in definitions if each.head.data not in synonyms]
    if synonyms:
        terms = [rename(term, synonyms) for term in terms]
    return terms, (setting.defining(*own) if own else setting)


def read(
    wanted: Sequence[Maths], given: Iterable[Maths] | Maths, setting: Setting, choices: Mapping[str, str] | None = None
) -> ParsedClaim:
    """Parse the `wanted` formulas and their givens, in LaTeX or SymPy, and return the terms with the new setting.

    That is `setting` with the givens assumed, and with symbols such as SSE defined by convention. `choices` gives the
    option to take at a kind of ambiguous form, in place of the usual one. Raises InputError if an input cannot be read,
    or the givens contradict each other.
    """
    found, parsed = _as_terms([*wanted, *as_list(given)], setting, choices)
    count = len(wanted)
    terms, givens = found[:count], [link for relation in found[count:] for link in links(relation)]
    meanings = _conventional_meanings(terms, givens, parsed.setting, parsed.sizes)
    taken = [meaning for meaning in meanings if meaning.is_distinctive]
    found, setting = _with_meanings([*terms, *givens], taken, parsed.setting)
    terms, givens = found[:count], found[count:]
    # Declarations come first, since what a letter is bears on what any other given says of it.
    declarations = sorted((each for each in givens if each.op == Op.DECLARED), key=lambda each: each.data)
    of_series = givens_about_series(givens)
    # So does i ≠ j, which says of which pairs a covariance is given.
    relations = [each for each in givens if each.op != Op.DECLARED]
    in_order = [*declarations, *sorted(relations, key=lambda each: each.ops != {Op.NE, Op.INDEX})]
    setting = reduce(assume, [each for each in in_order if each not in of_series], setting)
    setting = assume_series(setting, of_series, terms)
    first_claim = links(found[0])[0]
    if clash := contradiction(
        first_claim, with_random_letters(setting, first_claim) if setting.constraints else setting
    ):
        raise InputError("the givens contradict each other: " + "; ".join(map(wording.assumption, clash)))
    remarks = [
        _by_convention(each) for each in taken if setting.definitions.get(each.definition.head.data) == each.definition
    ]
    numbers, matrices = (
        frozenset().union(*[each.names for each in declarations if each.data == kind])
        for kind in ("numbers", "matrices")
    )
    passed_over = [meaning for meaning in meanings if not meaning.is_distinctive]
    return ParsedClaim(terms, setting, [*parsed.remarks, *remarks], numbers, matrices, parsed.choices, passed_over)


def _as_terms(
    inputs: Sequence[Maths], setting: Setting, choices: Mapping[str, str] | None
) -> tuple[list[Term], ClaimAndGivens]:
    """Return the inputs as terms, in order, with what the LaTeX reader found. Its setting has SymPy's facts too."""
    terms: list[Term | None] = [each if isinstance(each, Term) else None for each in inputs]
    for k, each in enumerate(inputs):
        if not isinstance(each, str | Term):
            # SymPy is slow to import, so it is loaded only for SymPy input.
            from derivations.terms.sympy_bridge import facts_of, from_sympy, shapes_of

            terms[k] = from_sympy(each)
            setting = replace(setting, shapes={**setting.shapes, **shapes_of(each)})
            setting = reduce(assume, facts_of(each), setting)
    parsed = latex.read_together([each for each in inputs if isinstance(each, str)], setting, choices)
    # The reader applies a given that defines a function, and leaves it out, so it may return fewer terms.
    from_latex = iter(parsed.terms)
    return [term for each in terms if (term := each or next(from_latex, None))], parsed


def as_list(formulas: Iterable[Maths] | Maths) -> list[Maths]:
    """Return one formula, or several, as a list."""
    return [formulas] if isinstance(formulas, str) or not isinstance(formulas, Iterable) else list(formulas)


def _by_convention(meaning: ConventionalMeaning) -> str:
    return f"by convention, {to_text(_as_equation(meaning))}"


def links(term: Term) -> tuple[Term, ...]:
    """Return the separate relations of a chain or a conjunction: 0 ≤ R² and R² ≤ 1 for 0 ≤ R² ≤ 1.

    Any other term is returned as a tuple of one.
    """
    return term.args if term.op == Op.AND else (term,)


def starting_setting(model: str, notation: str | Path | Notation = "default") -> Setting:
    """Return the setting of a built-in model, in a notation. Raises InputError if either is unknown."""
    if notation != "default":
        from derivations.terms.notation import notation as load

        return load(notation).setting(model)
    return models.model(model)


def prove(
    claim: Maths,
    given: Iterable[Maths] | Maths | None = (),
    model: str = "simple",
    notation: str | Path | Notation = "default",
) -> ProveResult:
    r"""Prove a relation for every sample size, or refute it, or say why it is undecided.

    The claim and each given are LaTeX or SymPy relations. Raises InputError if one cannot be read.

    >>> prove(r"\sum k_i^2 = \frac{1}{S_{xx}}").verdict
    'proved'
    """
    givens, start = as_list(() if given is None else given), starting_setting(model, notation)
    reading = read([claim], givens, start)
    if has_limits(reading.terms[0]):
        line = starting_setting("simple", notation)
        reading = replace(reading, setting=with_statistics_of_the_line(reading.setting, line))
    relations = links(reading.terms[0])
    for relation in relations:
        if relation.op not in RELATIONS | LAW_RELATIONS:
            raise InputError(f"a claim is an equation, an inequality or a law, and {to_text(relation)} is none of them")
    results = [_judge(each, reading) for relation in relations for each in _as_judged(relation, reading.setting)]
    worst = min(results, key=lambda result: ["refuted", "undecided", "proved"].index(result.verdict))
    remarks = [*reading.remarks, *[remark for result in results for remark in result.remarks]]
    if worst.verdict == "refuted" and (other := next(_other_readings(claim, givens, start, reading), "")):
        return ProveResult("undecided", worst.claim, worst.setting, f"it holds if {other}", remarks=tuple(remarks))
    if worst.counterexample and (unknown := worst.claim.names - reading.setting.names):
        remarks.append(f"{_listed(unknown)}: taken as arbitrary; if something else is meant, define it in a given")
    found = worst.verdict, worst.claim, worst.setting, worst.reason, worst.theorem, worst.counterexample
    return ProveResult(*found, links=tuple(results) if len(results) > 1 else (), remarks=tuple(dict.fromkeys(remarks)))


def _listed(names: Iterable[Symbol]) -> str:
    return ", ".join(text_name(name.whole if name.below == "#" else name.replace("#", "·")) for name in sorted(names))


def _other_readings(claim: Maths, givens: list[Maths], start: Setting, usual: ParsedClaim) -> Iterator[str]:
    """Yield, in words, each other reading of an ambiguous form under which the claim holds."""
    for kind, words in _DOUBTFUL.items():
        if kind in usual.choices:
            [option] = set(AMBIGUITIES[kind][0]) - {usual.choices[kind]}
            with suppress(InputError):
                other = read([claim], givens, start, {kind: option})
                if all(holds(link, with_random_letters(other.setting, link)) for link in links(other.terms[0])):
                    yield words


def _as_judged(relation: Term, setting: Setting) -> list[Term]:
    """Return the claims that a relation makes. A law for large samples makes claims about limits."""
    if relation.op != Op.HAS_LAW:
        return [with_scaled_variances(relation, setting)]
    if not is_approximate(relation.data):
        independence = uncorrelated_members(relation.args[0], relation.data)
        if independence and relation.args[1].data not in (NORMAL, CHI_SQUARED):
            raise InputError("that the members of a sequence are independent is judged only for the normal and χ² laws")
        return [node(Op.HAS_LAW, *relation.args), *independence]
    if relation.args[1].data != NORMAL:
        raise InputError("of the laws to which a statistic may tend, only the normal is known")
    return limit_claims(relation.args[0], relation.args[1], setting)


def _judge_law(relation: Term, stated: Setting) -> Result:
    """Return the verdict on a law, or on independence. A letter in it is random if it would be so under a moment."""
    statistics = relation.args if relation.op == Op.INDEPENDENT else relation.args[:1]
    moments = Term(Op.AND, (relation, *[node(Op.VAR, each) for each in statistics]))
    setting = with_random_letters(stated, moments)
    result = decide(relation, setting)
    if result.verdict == "proved" and (fixed := taken_as_fixed(setting, moments)):
        return replace(
            result, remarks=(f"the proof takes it that {provisos.say_they_are(fixed, 'fixed, not random')}",)
        )
    return result


def _judge_limit(relation: Term, stated: Setting) -> Result:
    """Return the verdict on a relation between limits, which are taken along a random sample."""
    setting = setting_for_limits(stated, relation)
    result = decide(relation, setting)
    if result.verdict == "proved" and (constants := provisos.taken_as_constant_in_limits(relation, setting)):
        return replace(
            result, remarks=(f"the proof takes it that {provisos.say_they_are(constants, 'the same for every n')}",)
        )
    fixed = {name for name in setting.names_used_by(relation) if name.slots and name in setting.fixed}
    if result.verdict == "undecided" and fixed:
        advice = "a limit needs data that are drawn at random: choose the model `population`, `random` or `iid`"
        return replace(result, reason=f"{provisos.say_they_are(fixed, 'fixed')}, and {advice}")
    return result


def _judge(relation: Term, reading: ParsedClaim) -> Result:
    """Return the verdict on one relation. If it rests on a guess about a letter, it says so, or is undecided."""
    if has_limits(relation):
        return _judge_limit(relation, reading.setting)
    if relation.op in LAW_RELATIONS:
        return _judge_law(relation, reading.setting)
    setting = with_random_letters(reading.setting, relation)
    if doubt := provisos.reason_not_to_judge(relation, setting, reading.numbers):
        return Result("undecided", relation, setting, doubt)
    result = decide(relation, setting)
    if result.verdict == "proved" and (shrunk := reading.matrices & relation.names - result.setting.shapes.keys()):
        reason = f"it has a meaning only if {provisos.say_they_are(shrunk, 'a number', 'numbers')}"
        return Result("undecided", relation, setting, reason)
    if result.verdict == "proved":
        return replace(result, remarks=tuple(provisos.provisos(result, relation, setting, reading.numbers)))
    if meanings := [each for each in reading.passed_over if each.definition.head.data in relation.names]:
        [meant], defined = _with_meanings([relation], meanings, reading.setting)
        if holds(meant, with_random_letters(defined, meant)):
            if not all(each.is_usual for each in meanings):
                stated = " and ".join(f"'{to_latex(_as_equation(each))}'" for each in meanings)
                return Result("undecided", relation, setting, f"it holds on a customary reading: give {stated}")
            result = _judge(meant, replace(reading, setting=defined, passed_over=()))
            return replace(result, remarks=(*map(_by_convention, meanings), *result.remarks))
    narrow = with_fewest_random_letters(reading.setting, relation)
    if (names := frozenset(map(symbol, setting.random - narrow.random))) and holds(relation, narrow):
        condition, advice = provisos.say_they_are(names, "fixed"), provisos.advise_declaring(names, "fixed")
        reason = f"it holds if {condition}, which nothing says: {advice}"
        return Result("undecided", relation, setting, reason)
    if result.verdict == "refuted" and (hint := provisos.hint_about_sample_moments(relation, reading.setting)):
        return Result("undecided", relation, setting, hint)
    return result
