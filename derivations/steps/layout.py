"""Derivations as blocks of a document: the model and definitions first, the lemmas numbered, then the steps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from derivations.document import Block, Chain, Document, Heading, Inline, Items, Line, Link, Paragraph, Strong, Table
from derivations.errors import InputError
from derivations.steps.context import LAWS, stated
from derivations.steps.derivation import ABOVE, Derivation, Lemma, Reason, Step, listed
from derivations.steps.entries import ALIASES, PARTS
from derivations.terms.setting import Assumption, Definition
from derivations.terms.term import MOMENTS, ZERO, Term, equal, fresh_index, node, substitute

DETAILS = ("full", "brief")
_ORDER = {entry.name: at for at, entry in enumerate(entry for part in PARTS for entry in part.entries)}
_PART_OF = {entry.name: part for part in PARTS for entry in part.entries}
_CITED = "These results are used; each is derived under the name beside it."
_ALLOWED = "You may use these results."
_ACTIVITY = "Fill in each blank line. The reason beside it says what to do."
_VOUCHED = (
    "Every step is proved for all sample sizes at which it is defined, and each result is checked on exact samples."
)


def briefly(steps: Sequence[Step]) -> list[Step]:
    """The steps with each stretch of plain algebra folded into the step that follows it."""
    kept: list[Step] = []
    waiting: list[Step] = []
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        waiting.append(step)
        cites = bool(step.assumptions or step.lemmas or step.leap)
        if cites or following is None or following.sign != "=" or (step.follows and not kept):
            reason = step.reason if cites or step.follows else listed((each.reason for each in waiting), "; ")
            kept.append(replace(step, left=step.left if step.follows else waiting[0].left, reason=reason))
            waiting = []
    return kept


class Sheet:
    """It remembers what has been stated and numbered, so that each thing is said once."""

    def __init__(self, detail: str = "full", blanks: bool = False, handout: bool = False) -> None:
        if detail not in DETAILS:
            raise InputError(f"the detail is {' or '.join(DETAILS)}, not {detail!r}")
        self._detail, self._blanks, self._handout = detail, blanks, handout
        self._numbers: dict[Lemma | str, int] = {}
        self._labels: dict[Assumption, str] = {}
        self._stated: set[Definition | Assumption | Term] = set()

    def words(self, reason: Reason) -> list[Inline]:
        """The reason with its citations as numbers."""
        written: list[Inline] = []
        for cites, run in groupby(reason, key=lambda part: isinstance(part, Lemma | Assumption)):
            parts = list(run)
            if not cites:
                written += [part for part in parts if isinstance(part, str | Term)]
            elif all(isinstance(part, Lemma) and part.source == ABOVE for part in parts):
                written += [
                    " the result above"
                    if written[-1:] == ["by"]
                    else " above"
                    if written[-1:] in (["from"], ["shown"], [" from"])
                    else " (above)"
                ]
            else:
                labels = list(
                    dict.fromkeys(self._label(part) for part in parts if isinstance(part, Lemma | Assumption))
                )
                written += [" (", *[piece for label in labels for piece in (", ", label)][1:], ")"]
        return written

    def _label(self, cited: Lemma | Assumption) -> str | Link:
        if isinstance(cited, Assumption):
            given = sum(label.startswith("G") for label in self._labels.values())
            return self._labels.setdefault(
                cited, cited.origin if re.fullmatch(r"A\d", cited.origin) else f"G{given + 1}"
            )
        if cited.source in self._numbers:
            return Link(str(self._numbers[cited.source]), cited.source)
        return str(self._numbers.setdefault(cited, len(self._numbers) + 1))

    def steps(self, steps: Sequence[Step]) -> list[Step]:
        return briefly(steps) if self._detail == "brief" else list(steps)

    def lay_out(self, derivations: Sequence[Derivation]) -> list[Block]:
        if len(derivations) > 1:
            return list(self._numbered(derivations))
        (alone,) = derivations
        conditions = self.words(listed((condition,) for condition in alone.conditions))
        ending = [Paragraph(["This holds wherever ", *conditions, "."])] if conditions else []
        return [*self.setup(alone), *self.working(alone), *ending]

    def setup(self, derivation: Derivation) -> list[Block]:
        """All that a reader must be told before the steps."""
        return [*self._model([derivation]), *self.premises(derivation)]

    def _numbered(self, derivations: Sequence[Derivation]) -> Iterator[Block]:
        """Results that cite each other, under the headings of the catalogue's parts."""
        model = ""
        for part, run in groupby(derivations, key=lambda each: _PART_OF[each.name]):
            members = list(run)
            yield Heading(part.title)
            if part.model != model:
                model, self._stated = part.model, set()
            yield from self._model(members)
            for derivation in members:
                number = self._numbers.setdefault(derivation.name, len(self._numbers) + 1)
                yield Heading(f"({number}) {derivation.title}", 2, derivation.name)
                yield from [*self.premises(derivation), *self.working(derivation)]

    def _model(self, derivations: Sequence[Derivation]) -> Iterator[Block]:
        """The model's own assumptions, as far as these derivations need them."""
        parts = [part for derivation in derivations for part in derivation.parts()]
        setting = derivations[0].setting
        if (
            not any(isinstance(part, Term) and not MOMENTS.isdisjoint(part.ops) for part in parts)
            and not any(isinstance(part, Assumption) and part.kind != "constraint" for part in parts)
            and not setting.shapes
            and not any(fact.kind == "normal" for fact in setting.assumptions)
        ):
            return
        facts = [f for f in setting.assumptions if f.origin != "given" and f not in self._stated]
        if facts:
            yield Paragraph([Strong("The model."), " ", *_what_is_fixed(derivations[0]), "Assume that:"])
            yield Items([self._assumption(fact, derivations[0]) for fact in facts])
            self._stated |= set(facts)

    def _assumption(self, fact: Assumption, derivation: Derivation) -> list[Inline]:
        written, label = derivation.notation.written, f"({self._label(fact)}) "
        if fact.kind not in LAWS:
            return [label, written(stated(fact))]
        subjects = self.words(listed((subject,) for subject in fact.subjects))
        words = [label, "the ", *subjects, f" are {LAWS[fact.kind]}"]
        if fact.kind == "uncorrelated" and len(fact.subjects) == len(fact.subjects[0].free) == 1:
            (one,), other = fact.subjects[0].free, fresh_index(fact.subjects[0].free)
            pair = node("Cov", fact.subjects[0], substitute(fact.subjects[0], {one: other}), *fact.given)
            words += [": ", written(equal(pair, ZERO)), " for ", node("!=", one, other)]
        return words

    def premises(self, derivation: Derivation) -> Iterator[Block]:
        """The definitions, conditions and lemmas that it uses and that have not been stated."""
        parts, setting = list(derivation.parts()), derivation.setting
        lemmas = [p for p in dict.fromkeys(parts) if isinstance(p, Lemma) and p.source not in (ABOVE, *self._numbers)]
        lemmas.sort(key=lambda lemma: _ORDER[lemma.source])
        facts = [fact for fact in setting.assumptions if fact.origin == "given"]
        quoted = [
            derivation.notation.written(t)
            for t in [*[lemma.statement for lemma in lemmas], *[t for f in facts for t in f.terms]]
        ]
        if sentences := list(self._definitions([*[p for p in parts if isinstance(p, Term)], *quoted], derivation)):
            yield Paragraph([piece for sentence in sentences for piece in (" ", *sentence)][1:])
        if facts:
            yield Paragraph("Suppose that:")
            yield Items([self._assumption(fact, derivation) for fact in facts])
        if lemmas:
            yield Paragraph(_ALLOWED if self._handout else _CITED)
            yield Items(
                [
                    [f"({self._label(lemma)}) ", statement, "" if self._handout else f"  [{lemma.source}]"]
                    for lemma, statement in zip(lemmas, quoted, strict=False)
                ]
            )

    def _definitions(self, terms: Sequence[Term], derivation: Derivation) -> Iterator[list[Inline]]:
        definitions, notation = derivation.setting.definitions, derivation.notation
        found: dict[Term, Term] = {}
        estimates: dict[Term, None] = {}

        def visit(term: Term) -> None:
            for part in term.walk():
                meaning = definitions.get(part.data) if part.op == "sym" else None
                if part.op == "named" and part not in self._stated:
                    self._stated.add(part)
                    found[part] = notation.written(part.args[0])
                elif meaning and meaning not in self._stated and meaning.origin != "stated":
                    self._stated.add(meaning)
                    body = notation.written(meaning.body)
                    if body.op == "coef":
                        estimates[meaning.head] = None
                        continue
                    visit(body := meaning.body if body is meaning.head else body)
                    found.update({meaning.head**2: body.args[0]} if body.op == "sqrt" else {meaning.head: body})

        if derivation.name and any(passage.steps and passage.steps[0].follows for passage in derivation.passages):
            # The estimates are what is being derived, so they are not defined beforehand.
            self._stated |= {
                definitions[side.data] for s in derivation.statements if (side := s.args[0]).data in definitions
            }
        for term in terms:
            visit(term)
        if estimates:
            names = self.words(listed((head,) for head in sorted(estimates, key=lambda head: head.key)))
            yield ["Write ", *names, " for the least-squares estimate" + "s" * (len(estimates) > 1) + "."]
        if found:
            yield ["Define ", *self.words(listed((equal(*pair),) for pair in found.items())), "."]

    def working(self, derivation: Derivation) -> Iterator[Block]:
        if derivation.about:
            yield Paragraph(self.words(derivation.about))
        if derivation.name and not self._handout:
            yield Paragraph(
                [Strong("To show:"), " ", *self.words(listed((each,) for each in derivation.statements)), "."]
            )
        for passage in derivation.passages:
            if passage.words:
                yield Paragraph(self.words(passage.words))
            if passage.steps:
                yield Chain(list(self._lines(self.steps(passage.steps))))

    def _lines(self, steps: Sequence[Step]) -> Iterator[Line]:
        for at, step in enumerate(steps):
            carried = at > 0 and not step.follows and step.left is steps[at - 1].right
            # The student is given the way in, where it is long, and the end to reach.
            blank = self._blanks and (len(steps) > 3) <= at < len(steps) - 1
            left = None if carried else step.left
            yield Line(left, step.right, self.words(step.reason), step.sign, blank, follows=step.follows and at > 0)


def _what_is_fixed(derivation: Derivation) -> list[Inline]:
    setting = derivation.setting
    drawn = [fact.subjects[0] for fact in setting.assumptions if fact.kind == "identical" and not setting.equations]
    words: list[Inline] = [piece for subject in drawn for piece in ("The ", subject, " are a random sample. ")]
    for meaning in setting.equations.values():
        for part in dict.fromkeys(meaning.body.walk()):
            if part.op == "sym" and part.data in setting.fixed and part.args:
                words += ["The ", part, " are fixed. "]
            elif (
                part.op == "sym"
                and part.data in setting.fixed
                and setting.shapes.get(part.data, (ZERO, ZERO))[1].op == "sym"
            ):
                rows, columns = setting.shapes[part.data]
                words += [
                    "The matrix ",
                    part,
                    " is fixed and of full rank, with ",
                    rows,
                    " rows and ",
                    columns,
                    " columns. ",
                ]
    return words


def blocks(derivation: Derivation, detail: str = "full", blanks: bool = False) -> list[Block]:
    """A derivation that stands alone, with no heading."""
    return Sheet(detail, blanks).lay_out([derivation])


def document(derivations: Sequence[Derivation], detail: str = "full", blanks: bool = False) -> Document:
    """One derivation, or several from the catalogue in its order."""
    title = "Least squares, step by step" if len(derivations) == len(_ORDER) else derivations[-1].title
    opening = [_ACTIVITY] if blanks else [_VOUCHED] * (len(derivations) > 1)
    return Document(title, [*map(Paragraph, opening), *Sheet(detail, blanks).lay_out(derivations)])


def listing(derivations: Sequence[Derivation]) -> Document:
    tables: list[Block] = []
    for part, run in groupby(derivations, key=lambda each: _PART_OF[each.name]):
        tables += [
            Heading(part.title),
            Table(["name", "result"], [[each.name, each.statement] for each in run], align="ll"),
        ]
    others = [f"{alias} ({name})" for alias, (name, _) in ALIASES.items()]
    return Document("The named results", [*tables, Paragraph(f"Other names: {', '.join(others)}.")])
