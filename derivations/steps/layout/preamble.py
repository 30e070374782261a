"""What a reader is told before the steps: the model, the definitions, the givens and the lemmas. Each is said once."""

from collections.abc import Iterable, Iterator, Sequence

from derivations.document import Block, Inline, Items, Paragraph, Strong
from derivations.steps.algebra.context import LAWS, given_facts, stated
from derivations.steps.chapters import CHAPTERS
from derivations.steps.derivation import Derivation, Lemma, listed
from derivations.steps.layout.citations import Citations
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import ONE, ZERO, Term, equal, fresh_index, mul, node, substitute

_ORDER = [entry.name for part in CHAPTERS for entry in part.entries]
_CITED = "These results are used; each is derived under the name beside it."
_ALLOWED = "You may use these results."
_DELTA = node(Op.DELTA)


def _needs_model(derivation: Derivation) -> bool:
    """True if the derivation uses the model's assumptions, so that they must be stated."""
    setting = derivation.setting
    return any(
        not MOMENTS.isdisjoint(part.ops) if isinstance(part, Term) else isinstance(part, Assumption) and part.subjects
        for part in derivation.parts()
    ) or bool(setting.shapes or any(fact.kind == "normal" for fact in setting.assumptions))


def _what_is_fixed(setting: Setting) -> Iterator[Inline]:
    for fact in setting.assumptions:
        if fact.kind == "identical" and not setting.equations:
            yield from ("The ", fact.subjects[0], " are a random sample. ")
    parts = [part for meaning in setting.equations.values() for part in meaning.body.walk() if part.op == Op.SYM]
    for part in parts:
        rows, columns = setting.shapes.get(part.data, (ONE, ONE))
        if part.args and part.data not in setting.random and not setting.meaning(part.data):
            yield from ("The ", part, " are fixed. ")
        elif part.data in setting.fixed and columns is not ONE:
            yield from ("The matrix ", part, " is fixed and of full rank, with ", rows, " rows and ", columns)
            yield " columns. "


class Preamble:
    """Writes what comes before the steps, and remembers it so that nothing is stated twice.

    On a `handout` the lemmas are listed as allowed, without their names in the catalogue.
    """

    def __init__(self, citations: Citations, handout: bool = False) -> None:
        self._citations, self._handout = citations, handout
        self._stated: set[Definition | Assumption | Term] = set()

    def model(self, derivations: Sequence[Derivation]) -> Iterator[Block]:
        """Yield the model's assumptions, if any of these derivations needs them.

        For a single derivation, an equation that the user gave is listed among them.
        """
        first, alone = derivations[0], len(derivations) == 1
        facts = [f for f in first.setting.assumptions if f.origin != "given" or (alone and f.kind == "equation")]
        facts = [fact for fact in facts if fact not in self._stated]
        if facts and any(map(_needs_model, derivations)):
            self._stated |= set(facts)
            yield Paragraph([Strong("The model."), " ", *_what_is_fixed(first.setting), "Assume that:"])
            yield Items([self._assumption(fact, first) for fact in facts])

    def own(self, derivation: Derivation) -> Iterator[Block]:
        """Yield the definitions, givens and lemmas that the derivation uses."""
        parts, written = list(dict.fromkeys(derivation.parts())), derivation.notation.written
        lemmas = [part for part in parts if isinstance(part, Lemma) and not self._citations.is_shown(part)]
        lemmas.sort(key=lambda lemma: _ORDER.index(lemma.source))
        facts = [fact for fact in given_facts(derivation.setting) if fact not in self._stated]
        if any(fact.kind == "equation" for fact in facts):  # Its errors are new ones, so their law is said again.
            facts += [part for part in parts if isinstance(part, Assumption) and part.subjects and part not in facts]
        terms = [part for part in parts if isinstance(part, Term)] + [written(lemma.statement) for lemma in lemmas]
        if words := self._definitions([*terms, *[written(term) for f in facts for term in f.terms]], derivation):
            yield Paragraph(words)
        if facts:
            yield Paragraph("Suppose that:")
            yield Items([self._assumption(fact, derivation) for fact in facts])
        deltas = [part for term in terms if Op.DELTA in term.ops for part in term.walk() if part.op == Op.DELTA]
        if deltas and _DELTA not in self._stated:
            self._stated.add(_DELTA)
            yield Paragraph(["Here ", deltas[0], " is one if its two indices are equal, and zero otherwise."])
        if lemmas:
            yield Paragraph(_ALLOWED if self._handout else _CITED)
            yield Items([self._lemma(lemma, written(lemma.statement)) for lemma in lemmas])

    def _lemma(self, lemma: Lemma, statement: Term) -> list[Inline]:
        notes = [", for any sequences"] if lemma.general else []
        if not self._handout:
            notes.append(f"  [{lemma.source}]")
        return [f"({self._citations.label(lemma)}) ", statement, *notes]

    def _assumption(self, fact: Assumption, derivation: Derivation) -> list[Inline]:
        written, label = derivation.notation.written, f"({self._citations.label(fact)}) "
        match fact.value:
            # A covariance that is given for i ≠ j is kept as one formula for every pair.
            case Term(Op.EQ, (pair, Term(Op.ADD, (Term(Op.MUL, (same, spread)), Term(Op.MUL, (other, *rest)))))) if (
                same.op == Op.DELTA and spread.op == Op.VAR and other is ONE - same
            ):
                return [label, written(equal(pair, mul(*rest))), " for ", node(Op.NE, *same.args)]
        if fact.kind not in LAWS:
            return [label, written(stated(fact))]
        words = [label, "the ", *self._list(fact.subjects), f" are {LAWS[fact.kind]}"]
        if fact.kind == "uncorrelated" and len(fact.subjects) == len(fact.subjects[0].free) == 1:
            (one,), other = fact.subjects[0].free, fresh_index(fact.subjects[0].free)
            pair = node(Op.COV, fact.subjects[0], substitute(fact.subjects[0], {one: other}), *fact.given)
            words += [": ", written(equal(pair, ZERO)), " for ", node(Op.NE, one, other)]
        return words

    def _list(self, terms: Iterable[Term]) -> list[Inline]:
        return self._citations.words(listed((term,) for term in terms))

    def _definitions(self, terms: Sequence[Term], derivation: Derivation) -> list[Inline]:
        definitions = derivation.setting.definitions
        if any(step.follows for step in derivation.steps):
            # The estimates are what is being derived, so they are not defined beforehand.
            self._stated |= {
                definitions[name] for s in derivation.statements for name in s.args[0].names & definitions.keys()
            }
        found = [pair for term in terms for pair in self._unstated(term, derivation)]
        estimates = sorted([head for head, body in found if body.op == Op.COEF], key=lambda head: head.key)
        squared = [(head**2, body.args[0]) if body.op == Op.SQRT else (head, body) for head, body in found]
        formulas = [equal(head, body) for head, body in squared if body.op != Op.COEF]
        words: list[Inline] = []
        if estimates:
            noun = "estimates" if len(estimates) > 1 else "estimate"
            words += ["Write ", *self._list(estimates), f" for the least-squares {noun}"]
            words += [". " if formulas else "."]
        return [*words, "Define ", *self._list(formulas), "."] if formulas else words

    def _unstated(self, term: Term, derivation: Derivation) -> Iterator[tuple[Term, Term]]:
        """Each new name in the term and what it stands for, after the names that that uses."""
        written = derivation.notation.written
        for part in term.walk():
            meaning = derivation.setting.definitions.get(part.data) if part.op == Op.SYM else None
            if part.op == Op.NAMED and (name := node(Op.SYM, data=part.data)) not in self._stated:
                self._stated.add(name)
                yield part, written(part.args[0])
            elif meaning and meaning not in self._stated and meaning.origin != "stated":
                self._stated.add(meaning)
                # A deviation's own definition is the one place where it is spelled out.
                body = meaning.body if written(meaning.body) is meaning.head else written(meaning.body)
                yield from self._unstated(body, derivation) if body.op != Op.COEF else ()
                yield meaning.head, body
