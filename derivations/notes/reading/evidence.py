"""Choosing among readings on the evidence of other steps, never of the step that a reading would rescue."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice

from derivations import prover
from derivations.latex import Reading
from derivations.notes.reading.budget import WORK_FOR_A_STEP, Budget, BudgetError, metered
from derivations.notes.reading.claims import Frame, interpret, is_normal, relations, subject_of
from derivations.notes.reading.interpretation import Choices, Interpretation, Question
from derivations.notes.reading.ledger import Ledger
from derivations.notes.reading.statements import EQUALS, Link
from derivations.notes.reading.symbols import has_value
from derivations.terms.setting import Assumption, Setting
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import Term
from numeric.judge import cross_check

# How far to look for other steps, in statements, and how many of them to hear on one question.
_REACH = 60
_WITNESSES = 8
_FEW = 3
_SEARCH = 20
_BEYOND = frozenset({"sqrt", "abs", "log", "exp", "prod", "matrix", "entry", "det"})
_REMEMBERED = 4000
_PLAIN = Frame()


def is_judgeable(link: Link) -> bool:
    if link.sign == "~":
        return (
            is_normal(link.right.term)
            and subject_of(link) is not None
            and all(side.term and has_value(side.term) for side in (link.left, link.right))
        )
    return link.relation is not None


class Evidence:
    def __init__(self, ledger: Ledger, is_sparing: bool = True) -> None:
        # Whether a step lists only the assumptions that it cannot do without, or all that its proof consulted.
        self.ledger, self.is_sparing = ledger, is_sparing
        self._readings: dict[tuple[Link, frozenset[tuple[str, Hashable]], Frame], Interpretation] = {}
        self._truths: dict[Hashable, tuple[bool, int]] = {}
        self.budget = Budget()
        # The unstated assumptions that some step has been shown to need.
        self.needed: set[Assumption] = set()

    def forget(self) -> None:
        """Drop the readings made so far: the ledger has changed, or they will not be needed again."""
        self._readings.clear()

    def tidy(self) -> None:
        """Keep memory bounded, however long the document."""
        for table in (self._readings, self._truths):
            if len(table) > _REMEMBERED:
                table.clear()

    def read(self, link: Link, choices: Choices, frame: Frame = _PLAIN) -> Interpretation:
        key = link, frozenset(choices.items()), frame
        if key not in self._readings:
            self._readings[key] = self.read_sides(link, link.readings, choices, frame)
        return self._readings[key]

    def read_sides(
        self, link: Link, sides: Sequence[Sequence[Reading]], choices: Choices, frame: Frame
    ) -> Interpretation:
        found = Interpretation()
        return interpret(self.ledger, link.statement, relations(link, sides, choices, found), choices, frame, found)

    def shows(self, claim: Term, setting: Setting) -> bool:
        definitions = tuple(setting.definitions.values())
        key = (
            claim,
            definitions,
            setting.assumptions,
            setting.random,
            setting.positive,
            tuple(setting.shapes.items()),
            setting.size,
        )
        self.budget.charge(key, claim, setting)
        if claim.op != "=":
            # The search for an inequality's certificate is long, and a sample often spares it.
            if not self._once((key, "sample"), lambda: cross_check(claim, setting).status != "differs"):
                return False
            self.budget.charge((key, "search"), claim, setting, times=_SEARCH)
        return self._once(key, lambda: prover.holds(claim, setting))

    def _once(self, key: Hashable, question: Callable[[], bool]) -> bool:
        if key not in self._truths:
            self._truths[key] = metered(question)
        answer, work = self._truths[key]
        if work:
            self.budget.pay((key, "work"), work)
        if work > WORK_FOR_A_STEP and not answer:
            raise BudgetError
        return answer

    def is_true(self, found: Interpretation) -> bool:
        return all(self.shows(claim, found.setting) for claim in found.terms)

    def seems(self, claim: Term, setting: Setting) -> bool:
        """Whether it is shown or, where the kernel is not complete, is true on the samples tried."""
        if self.shows(claim, setting):
            return True
        terms = [claim, *[each.body for each in setting.definitions.values()]]
        if claim.op == "=" and not setting.constraints and all(term.ops.isdisjoint(_BEYOND) for term in terms):
            return False
        self.budget.charge((claim, setting.assumptions, *terms), claim, setting)
        try:
            return cross_check(*infer(claim, setting)).status == "agrees"
        except ShapeError:
            return False

    def seems_true(self, found: Interpretation) -> bool:
        return all(self.seems(claim, found.setting) for claim in found.terms)

    def holds(self, link: Link, choices: Choices, frame: Frame = _PLAIN) -> bool:
        return self.is_true(self.read(link, choices, frame))

    def neighbours(self, link: Link) -> Iterator[Link]:
        """The claims of other chains, nearest first and each once, those of its own section before the rest."""
        statements, at = self.ledger.statements, link.statement
        near = statements[max(0, at.position - _REACH) : at.position + _REACH]
        near.sort(key=lambda each: (each.section is not at.section, abs(each.position - at.position)))
        seen = {link.relation}
        for other in (other for each in near if each.chain is not at.chain for other in each.links):
            if (
                other.role == "claim"
                and other.relation not in seen
                and other.relation
                and other.names
                and other.sign in EQUALS
            ):
                seen.add(other.relation)
                yield other

    def witnesses(self, link: Link, key: str, choices: Choices) -> Iterator[Link]:
        """Other equations on which the same question bears."""
        found = self.read(link, choices)
        names = found.setting.names | link.names
        related = (other for other in self.neighbours(link) if not names.isdisjoint(other.names))
        related = (other for other in related if other.statement.sentence.cues.isdisjoint({"case", "hypothesis"}))
        heard = (other for other in islice(related, 3 * _WITNESSES) if key in self.read(other, {}).questions)
        return islice(heard, _WITNESSES)

    def _margin(self, link: Link, key: str, choices: Choices, taken: Hashable, rival: Hashable) -> tuple[int, int]:
        """How many other steps hold with the answer taken and not with its rival, and how many the other way."""
        tally = [0, 0]
        for other in self.witnesses(link, key, choices):
            question = self.read(other, {}).questions[key]
            if taken in question.answers and rival in (*question.answers, *question.excuses):
                first, second = (self.holds(other, {**choices, key: answer}) for answer in (taken, rival))
                # Models and definitions change between sections. Habits of notation seldom do.
                weight = 2 if other.statement.section is link.statement.section else int(type(rival) is int)
                tally[0] += weight * (first and not second)
                tally[1] += weight * (second and not first)
        return tally[0], tally[1]

    def _best(self, link: Link, key: str, question: Question, choices: Choices) -> Hashable:
        best = question.taken
        heard = islice(self.witnesses(link, key, choices), _FEW if self.holds(link, choices) else None)
        if all(self.holds(other, choices) for other in heard):
            return best
        for rival in question.answers:
            if rival != best:
                kept, changed = self._margin(link, key, choices, best, rival)
                best = rival if changed > max(kept, 1) or (changed and not kept) else best
        return best

    def choices(self, link: Link, thorough: bool = False) -> Choices:
        """The reading of its passage, as the other steps show it.

        Unless `thorough`, a question is put to them only if its answer could change whether this step holds.
        """
        choices: dict[str, Hashable] = {}
        asked: set[str] = set()
        while open_questions := [item for item in self.read(link, choices).questions.items() if item[0] not in asked]:
            key, question = open_questions[0]
            asked.add(key)
            is_open = len(question.answers) > 1 and (thorough or self._matters(link, key, choices))
            if is_open and (best := self._best(link, key, question, choices)) != question.taken:
                choices[key] = best
        return choices

    def _matters(self, link: Link, key: str, choices: Choices) -> bool:
        """A step that holds as first read is questioned only on the conventions for the very symbols that it shows."""
        found = self.read(link, choices)
        if self.is_true(found):
            shown = [found.conventional[name].key for name in link.names & found.conventional.keys()]
            answer = found.questions[key].taken
            is_in_question = key == "model" and not link.statement.passage.cues.isdisjoint(
                {"origin", "reverse", "constant only"}
            )
            return (
                key in shown
                or is_in_question
                or (isinstance(answer, Term) and not link.names.isdisjoint(answer.names - {"n", "N"}))
            )
        return any(self.holds(link, {**choices, key: answer}) for answer in found.questions[key].answers)

    def rivals(self, link: Link, choices: Choices) -> list[tuple[str, Hashable]]:
        """The other answers that the passage leaves open."""
        open_answers = []
        for key, question in self.read(link, choices).questions.items():
            for rival in (*question.answers, *question.excuses):
                if rival != question.taken and not self._is_excluded(link, key, choices, question, rival):
                    open_answers.append((key, rival))
        return open_answers

    def _is_excluded(self, link: Link, key: str, choices: Choices, question: Question, rival: Hashable) -> bool:
        """Models and definitions change within a text, so only a convention is ruled out by other steps."""
        if not isinstance(rival, int) or isinstance(rival, bool):
            return False
        kept, changed = self._margin(link, key, choices, question.taken, rival)
        return kept > 1 and not changed and not self._chain_needs(link, choices, {**choices, key: rival})

    def _chain_needs(self, link: Link, choices: Choices, rival: Choices) -> bool:
        """Whether a link of its own chain, with neither of its sides, holds only under the rival reading."""
        at, sides = link.statement, (link.left, link.right)
        near = self.ledger.statements[max(0, at.position - _FEW) : at.position + _FEW]
        others = (other for each in near if each.chain is at.chain for other in each.links if other.relation)
        apart = islice((other for other in others if other.left not in sides and other.right not in sides), _WITNESSES)
        return any(not self.holds(other, choices) and self.holds(other, rival) for other in apart)

    def confirms(self, link: Link, name: str, choices: Choices) -> bool:
        """Whether another step holds because this name means what it is taken to mean."""
        meaning = self.read(link, choices).setting.definitions.get(name)
        chain = [
            other for other in link.statement.links if other is not link and other.relation and other.role == "claim"
        ]
        for other in islice((*chain, *self.neighbours(link)), 5 * _WITNESSES):
            found = self.read(other, choices)
            is_borne_out = found.setting.definitions.get(name) == meaning and self.is_true(found)
            if is_borne_out and not all(self.shows(claim, found.setting.undefining(name)) for claim in found.terms):
                return True
        return False
