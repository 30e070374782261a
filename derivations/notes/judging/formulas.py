"""A formula for a symbol that already has a meaning: is it a claim, or does the author give the symbol a new one?"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, permutations

from derivations.notes.judging.cautions import one_sided, strays
from derivations.notes.judging.mending import mend
from derivations.notes.reading.budget import WORK_FOR_A_STEP, Budget, BudgetError, size_of
from derivations.notes.reading.claims import Frame
from derivations.notes.reading.defining import is_explicit
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.ledger import Entry, Ledger, enter
from derivations.notes.reading.resolver import resolver_at
from derivations.notes.reading.solving import solving, supposed
from derivations.notes.reading.statements import Link
from derivations.notes.reading.symbols import parts
from derivations.notes.repair import Size
from derivations.terms.term import equal, num

_SHORT = 6


class _Formula:
    def __init__(self, evidence: Evidence, link: Link, entry: Entry) -> None:
        self.evidence, self.link, self.entry, self.at = evidence, link, entry, link.statement
        self.name, self.found = entry.name, evidence.read(link, {})
        self.old, self.convention = self.found.entries.get(self.name), self.found.conventional.get(self.name)
        self.is_firm = self.name in self.found.firm and (self.old is None or self.old.standing == "stated")
        self.is_near = self.old is not None and self.old.start in self.at.passage
        model = self.found.model
        self.is_estimate = model is not None and (
            self.name in model.estimates or parts(self.name)[:2] == ("hat", r"\beta")
        )

    def settle(self) -> Entry | None:
        """Give the link its role, and return what it adds to the ledger."""
        link, entry, evidence = self.link, self.entry, self.evidence
        doubted = replace(entry, start=link.position + 1, standing="doubted")
        if evidence.is_true(self.found):
            return self._restated()
        if self._holds_otherwise(own=True) and not self.is_estimate:
            link.role = "definition"
            earlier = evidence.ledger.statements[max(0, self.at.passage.start - 100) : self.at.passage.start]
            is_change = not is_explicit(link) and any(self.name in each.names for each in earlier if each.links)
            return replace(entry, standing="tentative") if is_change else entry
        rows = solving(evidence.ledger, link)
        if rows and self.name in rows.solved_for:
            return replace(doubted, standing="tentative") if evidence.holds(link, {}, rows) else doubted
        if (frame := supposed(evidence.ledger, link)).hypotheses and evidence.holds(link, {}, frame):
            return None
        is_open = self._holds_otherwise(own=False)
        if (is_open and self.is_firm) or not self._may_redefine() or (not is_open and self._is_slip()):
            return doubted
        link.role = "definition"
        is_said = is_explicit(link) or ("defining" in self.at.cues and not self.is_firm)
        return (
            entry
            if is_said or not (self.old or self.is_firm or self.is_estimate)
            else replace(entry, standing="tentative")
        )

    def _restated(self) -> Entry | None:
        """It holds. If it only says what the symbol is taken to mean, to prove it would be to prove nothing."""
        link, old, meaning = self.link, self.old, self.found.setting.definitions.get(self.name)
        if self.is_estimate and not old:
            return None
        is_led = "defining" in self.at.cues and link.stands_alone
        is_custom = self.convention is not None and not self.convention.firm and "asserting" not in self.at.cues
        # R² = r² is a result; it is no way to define R.
        is_custom = is_custom and not (link.right.term and link.right.term.op == "pow")
        is_verbatim = meaning is not None and meaning.body is self.entry.body
        if is_explicit(link) or (not old and (is_led or is_custom or is_verbatim)):
            link.role = "definition"
        if self.is_estimate or (link.role == "claim" and (self.is_near or not old)):
            return None
        # The meaning stays as it was, but this passage now vouches for it.
        return replace(old, start=self.entry.start) if old else self.entry

    def _holds_otherwise(self, own: bool) -> bool:
        """Whether it holds with another reading of its own symbol, or else of anything that it rests on."""
        key = self.name if self.name in self.found.questions or not self.convention else self.convention.key
        questions = [(each, question) for each, question in self.found.questions.items() if (each == key) == own]
        return any(
            self.evidence.holds(self.link, {each: answer})
            for each, question in questions
            for answer in question.answers
        )

    def _has_news(self) -> bool:
        """Whether it brings in a symbol that the old meaning knows nothing of."""
        found = self.found
        left, right = found.terms[0].args if self.entry.side is self.link.right else found.terms[0].args[::-1]
        added = found.setting.reach(right) - found.setting.reach(left)
        unknown = found.unknown(right) - found.unknown(left) - strays(self.evidence, found)
        return bool(unknown or added & self.evidence.ledger.variances or found.opaque)

    def _may_redefine(self) -> bool:
        at = self.at
        is_rival = self.is_estimate and not at.paragraph.cues.isdisjoint({"rival", "origin", "reverse"})
        is_centred = at.section.has_matrices and "centred" in at.passage.cues
        is_led = is_explicit(self.link) or "defining" in at.cues
        return self._has_news() or is_rival or is_centred or (not self.is_firm and (is_led or not self.is_near))

    def _largest_slip(self) -> Size:
        """How far it may be from the old meaning, and still be a slip rather than a new one."""
        at, body = self.at, self.entry.body
        is_led = is_explicit(self.link) or "defining" in at.cues
        is_custom = self.convention is not None or self.name in self.found.firm
        is_plain_letter = self.entry.head.op == "sym" and len(self.name) == 1
        # Letters are reused freely, but two long sums under one name are seldom one token apart by design.
        is_long = body is not None and "sum" in body.ops
        if not is_custom and (not self.old or ((is_led or is_plain_letter) and not is_long)):
            is_telling = body is not None and (size_of(body) > _SHORT or not self.found.unknown(body))
            is_usual = len(self.name) > 1 and resolver_at(self.evidence.ledger, at).convention(self.name) is not None
            return Size.SIGN if self.old and is_telling and (is_usual or not is_led) else Size.NONE
        if self._has_news() or len(one_sided(self.found) - strays(self.evidence, self.found)) > 1:
            return Size.SIGN
        if not self.is_estimate and not at.passage.cues.isdisjoint({"several", "origin"}):
            return Size.MARK
        if self.is_firm:
            return Size.NUMBER if is_explicit(self.link) else Size.FACTOR
        if self._is_rescaled():
            return Size.MARK
        is_anew = is_explicit(self.link) or not self.old or self._is_relied_on()
        return Size.NUMBER if is_anew or "rival" in at.sentence.cues else Size.FACTOR

    def _is_rescaled(self) -> bool:
        """A loss is as good halved or averaged."""
        setting = self.found.setting
        scales = (num(2), setting.size, 2 * setting.size, setting.size - 1)
        pairs = [(scale * a, b) for scale in scales for a, b in permutations(self.found.terms[0].args)]
        return any(self.evidence.shows(equal(a, b), setting) for a, b in pairs)

    def _is_relied_on(self) -> bool:
        """Whether a later step holds with this formula for the symbol, and not with the old one."""
        evidence, link, entries = self.evidence, self.link, self.evidence.ledger.entries[self.name]
        users = (
            each for each in evidence.neighbours(link) if each.position > link.position and self.name in each.names
        )
        failing = [each for each in islice(users, 4) if not evidence.holds(each, {})]
        trial = replace(self.entry, start=link.position + 1)
        enter(entries, trial)
        try:
            return any(evidence.is_true(evidence.read_sides(each, each.readings, {}, Frame())) for each in failing)
        finally:
            entries.remove(trial)

    def _is_slip(self) -> bool:
        largest, self.evidence.budget = self._largest_slip(), Budget(WORK_FOR_A_STEP // 2)
        return bool(largest) and mend(self.evidence, self.link, {}, Frame(), largest) is not None


def settle(ledger: Ledger, formulas: Iterable[tuple[Link, Entry]]) -> None:
    evidence = Evidence(ledger)
    for link, entry in formulas:
        evidence.forget()
        evidence.tidy()
        evidence.budget = Budget(WORK_FOR_A_STEP // 2)
        try:
            settled = _Formula(evidence, link, entry).settle()
        except (BudgetError, RecursionError):
            link.role, settled = "definition", replace(entry, standing="tentative")
        if settled:
            enter(ledger.entries[entry.name], settled)
