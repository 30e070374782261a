"""What a reader is told before the steps: the model, the definitions, the givens and the lemmas."""

import re
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import Literal, TypeAlias

from derivations.document import Block, Inline, Items, Paragraph, Strong
from derivations.steps.algebra.context import given_facts
from derivations.steps.algebra.naming import OPAQUE, is_correlation
from derivations.steps.algebra.recurrences import given_start, recurrence
from derivations.steps.chapters import CHAPTERS
from derivations.steps.derivation import SOLVED, Derivation, Lemma, listed
from derivations.steps.layout.assumptions import course_name, in_words, variation
from derivations.steps.layout.citations import Citations
from derivations.terms.notation.assumptions import AssumptionName
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.sampling import has_limits
from derivations.terms.series import lags_in_the_sample
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import ONE, ZERO, Term, equal, node, total

_ORDER = [entry.name for part in CHAPTERS for entry in part.entries]
# How the lemmas are listed: with their names in the catalogue, without, as what a student may use, or not at all.
LemmaList: TypeAlias = Literal["named", "plain", "allowed", "omitted"]
INTRODUCTIONS = {
    "named": "These results are used; each is derived under the name beside it.",
    "plain": "These results are used.",
    "allowed": "You may use these results.",
}
# These stand among the stated things once δ, and the notation for means, have been explained.
_DELTA, _MEAN = "delta", "mean"


def _needs_model(derivation: Derivation) -> bool:
    """True if the derivation uses the model's assumptions, so that they must be stated."""
    setting = derivation.setting
    return any(
        not MOMENTS.isdisjoint(part.ops) if isinstance(part, Term) else isinstance(part, Assumption) and part.subjects
        for part in derivation.parts()
    ) or bool(setting.shapes or any(fact.kind == "normal" for fact in setting.assumptions))


def _given_values(derivation: Derivation) -> list[Definition]:
    """Return the givens that set a parameter of the model, as β₁ = 0 does. A step may rest on one unwritten."""
    setting = derivation.setting
    of_the_model = frozenset().union(*[each.body.names for each in setting.equations.values()])
    values = [each for each in setting.definitions.values() if each.is_given_value]
    return [each for each in values if each.head.data in of_the_model] if _needs_model(derivation) else []


def _has_limits(derivation: Derivation) -> bool:
    """True for a result of the catalogue about limits. A user's question says how they are taken in a remark."""
    return bool(derivation.name) and any(map(has_limits, derivation.statements))


def _is_a_slope(symbol: Term) -> bool:
    return bool(symbol.data.bare == r"\beta")


def _what_is_fixed(setting: Setting) -> Iterator[Inline]:
    for fact in setting.assumptions:
        if fact.kind == "identical" and not setting.equations:
            yield from ("The ", fact.subjects[0], " are a random sample. ")
    parts = [part for meaning in setting.equations.values() for part in meaning.body.walk() if part.op == Op.SYM]
    for part in parts:
        if not part.args and part.data in setting.random and not setting.shapes and part is not parts[-1]:
            yield from ("The regressor ", part, " is random. ")
        rows, columns = setting.shapes.get(part.data, (ONE, ONE))
        if part.args and part.data not in setting.random and not setting.meaning(part.data) and not _is_a_slope(part):
            yield from ("The ", part, " are fixed. ")
        elif part.data in setting.fixed and columns is not ONE:
            yield from ("The matrix ", part, " is fixed and of full rank, with ", rows, " rows and ", columns)
            yield " columns. "


def _labelled(name: AssumptionName, statement: Sequence[Inline]) -> list[Inline]:
    title = [f" ({name.title})"] if name.title else []
    return [f"({name.label}) ", *statement, *title]


def _number_of_label(item: Sequence[Inline]) -> float:
    number = re.search(r"\d+", str(item[0]))
    return int(number[0]) if number else inf


def _start_of_a_stationary_series(series: Sequence[Definition], facts: Sequence[Assumption]) -> list[Assumption]:
    """Return the facts that together say that the first series is stationary: those under the label of its start."""
    labels = [
        fact.origin
        for fact in facts
        if series and fact.kind == "variance" and fact.subjects[0].data.letter == series[0].head.data.letter
    ]
    return [fact for fact in facts if labels and fact.origin == labels[0] and fact.kind != "equation"]


def _in_a_sentence(head: Term, derivation: Derivation) -> list[Inline]:
    """Return the words that define a residual, or a sum of squares, of a fit on some of the regressors."""
    body = derivation.setting.definitions[head.data].body
    if body.op == Op.ADD:
        return [
            "Let ",
            head,
            " be the residual from regressing ",
            body.args[0],
            " on the other regressors and a constant.",
        ]
    return ["Let ", head**2 if body.op == Op.SQRT else head, " be that of the fit without the last q regressors."]


class Preamble:
    """Writes what a document states before a derivation's steps: the model, definitions, givens and cited results.

    It remembers the model's assumptions and the definitions that it has stated, so as not to repeat them. `citations`
    supplies the labels. `lemma_list` says how the cited results are listed: "plain", "named" with their catalogue
    names, "allowed" as what a student may use, or "omitted".
    """

    def __init__(self, citations: Citations, lemma_list: LemmaList) -> None:
        self._citations, self._lemma_list = citations, lemma_list
        self._stated: set[Definition | Assumption | Term | str] = set()

    def model(self, derivations: Sequence[Derivation]) -> Iterator[Block]:
        """Yield the document blocks that list the model's assumptions, if any of these derivations needs them.

        A given equation that they all share is listed too. Nothing that was stated earlier is repeated.
        """
        first = derivations[0]
        self._citations.derivation = first
        shared = [f for f in first.setting.assumptions if all(f in each.setting.assumptions for each in derivations)]
        facts = [f for f in first.setting.assumptions if f.origin != "given" or (f.kind == "equation" and f in shared)]
        facts = [fact for fact in facts if fact not in self._stated]
        if facts and any(map(_needs_model, derivations)):
            self._stated |= set(facts)
            drawn = ["The observations are a random sample. "] if any(map(_has_limits, derivations)) else []
            yield Paragraph([Strong("The model."), " ", *_what_is_fixed(first.setting), *drawn, "Assume that:"])
            series = [each for each in first.setting.definitions.values() if recurrence(each)]
            start = _start_of_a_stationary_series(series, facts)
            items = self._model_assumptions([fact for fact in facts if fact not in start], first)
            if start:
                self._stated.add(series[0])
                formula = equal(series[0].head, recurrence(series[0]) or ZERO)
                bounds = self._list(fact.value for fact in start if fact.kind == "constraint" and fact.value)
                item: list[Inline] = [f"({start[0].origin}) ", formula, " is stationary, with ", *bounds]
                items.insert(sum(_number_of_label(each) < _number_of_label(item) for each in items), item)
            yield Items(items)

    def own(self, derivation: Derivation, also: Sequence[Term] = (), aim: Iterable[Block] = ()) -> Iterator[Block]:
        """Yield the document blocks that state this derivation's definitions, given assumptions and cited results.

        The model's definitions are skipped if they were stated earlier, and are remembered if not. `also` has further
        formulas, such as side conditions, whose symbols are to be defined too. `aim` has blocks such as "To show: …",
        which are yielded just before the cited results.
        """
        self._citations.derivation = derivation
        # A result's own letters are defined again for each result that uses them, so that it can be shown alone.
        self._stated -= {each for each in derivation.setting.definitions.values() if each.origin == "given"}
        parts, written = list(dict.fromkeys(derivation.parts())), derivation.notation.written
        lemmas = [part for part in parts if isinstance(part, Lemma) and not self._citations.is_shown(part)]
        lemmas.sort(key=lambda lemma: _ORDER.index(lemma.source))
        facts = [fact for fact in given_facts(derivation.setting) if fact not in self._stated]
        observed = lags_in_the_sample(derivation.statements)
        lags = [fact.value for fact in facts if fact.value and fact.value in observed and fact not in parts]
        facts = [fact for fact in facts if fact.value not in lags]
        if any(fact.kind == "equation" for fact in facts):  # Its errors are new ones, so their law is said again.
            facts += [part for part in parts if isinstance(part, Assumption) and part.subjects and part not in facts]
        terms = [part for part in parts if isinstance(part, Term)] + [written(lemma.statement) for lemma in lemmas]
        supposed = [written(t) for f in facts for t in f.terms]
        values = _given_values(derivation)
        self._stated.update(values)
        if words := self._definitions([*terms, *supposed, *also], derivation):
            yield Paragraph(words)
        if values:
            yield Paragraph(["Suppose that ", *self._list(equal(each.head, each.body) for each in values), "."])
        if facts:
            yield Paragraph("Suppose that:")
            yield Items([self._assumption(fact, derivation) for fact in facts])
        if lags:
            yield Paragraph(["Suppose that ", *self._list(lags), ". Then each lag is in the sample."])
        if words := self._means(terms):
            yield Paragraph(words)
        deltas = [part for term in terms if Op.DELTA in term.ops for part in term.walk() if part.op == Op.DELTA]
        if deltas and _DELTA not in self._stated:
            self._stated.add(_DELTA)
            yield Paragraph(["Here ", deltas[0], " is one if its two indices are equal, and zero otherwise."])
        yield from aim
        if lemmas and self._lemma_list != "omitted":
            yield Paragraph(INTRODUCTIONS[self._lemma_list])
            yield Items([self._lemma(lemma, written(lemma.statement)) for lemma in lemmas])

    def _means(self, terms: Sequence[Term]) -> list[Inline]:
        """Return the sentence that explains the first mean with a dot or a numbered regressor, if none has done so."""
        means = [part for term in terms for part in term.walk() if part.op == Op.MEAN and part.args[0].op == Op.SYM]
        unusual = [each for each in means if len(each.args[0].data.below) > 1]
        if not unusual or _MEAN in self._stated:
            return []
        self._stated.add(_MEAN)
        member, bound, size = unusual[0].args
        example = equal(unusual[0], 1 / size * total(member, bound, size))
        dot = ", and a dot the index that is averaged over" if len(member.args) > 1 else ""
        return [f"A bar marks a mean{dot}, as in ", example, "."]

    def _lemma(self, lemma: Lemma, statement: Term) -> list[Inline]:
        is_of_several = sum("#" in name for name in lemma.statement.names) > 1
        notes = [", for any sequences" if is_of_several else ", for any sequence"] if lemma.general else []
        if self._lemma_list == "named":
            notes.append(f"  [{lemma.source}]")
        return [f"({self._citations.label(lemma)}) ", statement, *notes]

    def _assumption(self, fact: Assumption, derivation: Derivation) -> list[Inline]:
        name = course_name(fact, derivation) or AssumptionName(self._citations.label(fact))
        return _labelled(name, in_words(fact, derivation.notation))

    def _model_assumptions(self, facts: Sequence[Assumption], derivation: Derivation) -> list[list[Inline]]:
        """Return an item for each fact. Those that the course names come first, in the order of their labels."""
        named = [self._assumption(fact, derivation) for fact in facts if course_name(fact, derivation)]
        others = [self._assumption(fact, derivation) for fact in facts if not course_name(fact, derivation)]
        if varying := variation(derivation):
            named.append(_labelled(*varying))
        return [*sorted(named, key=_number_of_label), *others]

    def _list(self, terms: Iterable[Term]) -> list[Inline]:
        return self._citations.words(listed((term,) for term in terms))

    def _definitions(self, terms: Sequence[Term], derivation: Derivation) -> list[Inline]:
        definitions = derivation.setting.definitions
        if any(step.follows for step in derivation.steps):
            # The estimates are what is being derived, so they are not defined beforehand.
            solved = [each.args[0] for each in derivation.statements if MOMENTS.isdisjoint(each.args[0].ops)]
            self._stated |= {definitions[name] for each in solved for name in each.names & definitions.keys()}
        found = [pair for term in terms for pair in self._unstated(term, derivation)]
        # A fit on any number of regressors has no formula to show.
        fitted = [head for head, body in found if body.op == Op.COEF or Op.WEIGHT in body.ops]
        estimates = sorted(fitted, key=lambda head: head.key)
        described = [head for head, body in found if Op.LEVERAGE in body.ops]
        squared = [(head**2, body.args[0]) if body.op == Op.SQRT else (head, body) for head, body in found]
        formulas = [equal(head, body) for head, body in squared if body.op != Op.COEF and OPAQUE.isdisjoint(body.ops)]
        words: list[Inline] = []
        if estimates:
            noun = "estimates" if len(estimates) > 1 else "estimate"
            words += ["Write ", *self._list(estimates), f" for the least-squares {noun}"]
            words += [". " if formulas else "."]
        for head in described:
            words += [" " if words and not formulas else "", *_in_a_sentence(head, derivation), " " if formulas else ""]
        return [*words, "Define ", *self._list(formulas), "."] if formulas else words

    def _unstated(self, term: Term, derivation: Derivation) -> Iterator[tuple[Term, Term]]:
        """Each new name in the term and what it stands for, after the names that that uses."""
        written = derivation.notation.written
        for part in term.walk():
            meaning = derivation.setting.definitions.get(part.data) if part.op == Op.SYM else None
            if (
                part.op == Op.NAMED
                and not is_correlation(part)
                and (name := node(Op.SYM, data=part.data)) not in self._stated
            ):
                self._stated.add(name)
                yield part, written(part.args[0])
            elif meaning and meaning not in self._stated and meaning.origin not in ("stated", SOLVED):
                self._stated.add(meaning)
                # A deviation's own definition is the one place where it is spelled out.
                body = meaning.body if written(meaning.body) is meaning.head else written(meaning.body)
                body = recurrence(meaning) or body
                yield from self._unstated(body, derivation) if body.op != Op.COEF else ()
                yield meaning.head, body
                yield from ((start.args[0], start.args[1]) for start in given_start(meaning))
