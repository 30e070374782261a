"""A link that could not be proved: refuted if nothing excuses it, and otherwise undecided, with the reason."""

from dataclasses import replace
from itertools import islice

from derivations import prover
from derivations.notes.judging import cautions, steps
from derivations.notes.judging.excuses import excuse
from derivations.notes.judging.mending import mend
from derivations.notes.judging.proofs import general_proof
from derivations.notes.judging.steps import Judged
from derivations.notes.reading.budget import Budget, BudgetError
from derivations.notes.reading.claims import Frame
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices
from derivations.notes.reading.ledger import Hypothesis
from derivations.notes.reading.solving import solving, supposed
from derivations.notes.reading.statements import Link
from derivations.notes.reading.symbols import has_moments, is_number
from derivations.notes.report import Fix
from derivations.notes.sources.places import Place
from derivations.prover import Result, wording
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import ONE, ZERO, Term, equal

_OPERATIONS = frozenset({"sum", "E", "Var", "Cov", "trace", "transpose", "diff"})
_SHORT = 12
_HOW_TO_DEFINE = "define it in the text, or in a `betahat: define` comment"
_HOW_TO_ASSUME = "if that is meant, say so in the text, or in a `betahat: assume` comment"


class Failure:
    def __init__(self, evidence: Evidence, link: Link, choices: Choices) -> None:
        self.evidence, self.link, self.choices = evidence, link, choices
        self.rows = solving(evidence.ledger, link)
        self.is_row = self.rows is not None and self._is_row(self.rows)
        self.frame = self.rows if self.rows and self.is_row else self._hypotheses()
        self.found = evidence.read(link, choices, self.frame)

    def _is_row(self, rows: Frame) -> bool:
        """Whether it speaks of unknowns that only the equations being solved give a value."""
        link, defined = self.link, self.evidence.read(self.link, self.choices).setting.definitions
        is_joined = link.statement.joint in ("implies", "iff")
        return link.is_first and (is_joined or bool(link.names & rows.solved_for - defined.keys()))

    def _hypotheses(self) -> Frame:
        """Those in force, less the ones that are identities or speak of other things."""
        behind = self.evidence.read(self.link, self.choices).setting.names | self.link.names
        kept = []
        for each in supposed(self.evidence.ledger, self.link).hypotheses:
            found = each.link and self.evidence.read(each.link, {})
            if found and not self.evidence.is_true(found) and not found.functions:
                kept += [each] * bool(found.setting.reach(*found.terms) & behind or not each.relation.names)
        return Frame(tuple(kept))

    def judge(self) -> Judged:
        evidence, link, found = self.evidence, self.link, self.found
        vetoed = cautions.veto(evidence, link, found)
        if vetoed and not (vetoed[0] == "no-meaning" and not found.opaque and self._is_impossible()):
            return general_proof(evidence, link, found) or self._undecided(*vetoed)
        claim = next((claim for claim in found.terms if not evidence.shows(claim, found.setting)), None)
        if claim is None:
            return self._undecided("other-reading", "it holds if a symbol with a hat is the same as one without")
        result = prover.decide(claim, found.setting)
        if result.verdict != "refuted" and self._fits(claim):
            return general_proof(evidence, link, found) or self._undecided("out-of-reach", result.reason)
        return self._weighed(result)

    def _weighed(self, result: Result) -> Judged:
        """It is false as read. The more there is to be said for it, the smaller the slip that must explain it."""
        evidence, link, choices = self.evidence, self.link, self.choices
        other = excuse(evidence, link, choices, self.frame)
        other = other or (excuse(evidence, link, choices, Frame()) if self.is_row else None)
        other = None if other and ((other.is_weak and self._is_certain()) or self._has_true_half()) else other
        doubt, echoes = self._doubt(result), self._echoes()
        kind = "swap" if other or self._is_easily_mended() else "slight" if doubt else "any"
        fix = self._mended(kind, self._is_left_suspect()) if other is None or other.is_weak else None
        if other and not fix:
            judged = self._undecided(other.code, f"it holds if {other.condition}")
            return replace(judged, echoes=(other.source.place,) if other.source else ())
        if doubt and (fix is None or self._is_meant(fix)):
            return replace(self._undecided("doubtful", doubt), echoes=echoes)
        example = wording.counterexample(result.counterexample) if result.counterexample else ""
        reason = "it does not follow from the equations being solved" if self.is_row else "the two sides differ"
        step = steps.step(link, "refuted", "false-step" if example else "shapes", result.reason or reason)
        judged = steps.explained(evidence, replace(step, counterexample=example, fix=fix), self.found)
        return replace(judged, echoes=echoes, is_firm=(fix is not None and not link.is_first) or self._is_certain())

    def _undecided(self, code: str, reason: str) -> Judged:
        hint = {"no-meaning": _HOW_TO_DEFINE, "other-reading": _HOW_TO_DEFINE, "needs-assumption": _HOW_TO_ASSUME}
        return replace(
            steps.undecided(self.link, code, reason, hint.get(code, "")), meanings=steps.meanings(self.found)
        )

    def _fits(self, claim: Term) -> bool:
        try:
            infer(claim, self.found.setting)
        except ShapeError:
            return False
        return True

    def _doubt(self, result: Result) -> str:
        if result.verdict != "refuted":
            return result.reason
        doubts = cautions.doubts(self.evidence, self.link, self.choices, self.found)
        doubt = "it may follow from other rows" if self.is_row else "" if self._is_certain() else next(doubts, "")
        return doubt and f"it fails as it is read, but {doubt}"

    def _is_certain(self) -> bool:
        """Whether the text itself shows that its symbols were read aright."""
        return self._has_true_half() or self._is_impossible() or self._is_detour() or self._has_stray_index()

    def _has_true_half(self) -> bool:
        """Whether it holds with one sign of its ±."""
        return self.link.sign != "~" and any(
            self.evidence.shows(claim, self.found.setting) for claim in self.found.terms
        )

    def _has_stray_index(self) -> bool:
        """The variance of an estimate is one number, and cannot depend on an observation that is left unnamed."""
        left, right = self.found.terms[0].args
        is_of_estimate = left.op == "Var" and not left.free and cautions.is_formula(self.found)
        return is_of_estimate and bool(right.free) and not has_moments(right)

    def _is_detour(self) -> bool:
        """Whether the chain comes back to the truth with its next side, and nothing else sets the middle one apart."""
        evidence, link, found = self.evidence, self.link, self.found
        after = next((each for each in link.statement.links if each.previous is link and each.relation), None)
        if (
            after is None
            or (link.sign, after.sign) != ("=", "=")
            or cautions.one_sided(found)
            or is_number(found.terms[0].args[1])
        ):
            return False
        across = evidence.read_sides(link, [link.left.readings, after.right.readings], self.choices, self.frame)
        return link.statement.sentence.cues.isdisjoint(cautions.LIMITING) and evidence.is_true(across)

    def _is_impossible(self) -> bool:
        """Σ k_i = 1 is no condition and no example, since the sum is always 0."""
        (left, right), setting = self.found.terms[0].args, self.found.setting
        is_valued = is_number(right) and self.link.sign == "="
        return is_valued and any(self.evidence.shows(equal(left, value), setting) for value in (ZERO, ONE))

    def _is_easily_mended(self) -> bool:
        """Some edit makes an identity of almost any short equation in plain letters, or in matrices with properties."""
        link, left = self.link, self.found.terms[0].args[0]
        is_short = sum(1 for _ in self.found.terms[0].walk()) <= _SHORT
        is_plain = not self.found.setting.definitions and (is_short or left.ops.isdisjoint(_OPERATIONS))
        return (is_plain and link.stands_alone and not self.is_row) or cautions.is_described(
            link, self.found, "idempotent"
        )

    def _is_left_suspect(self) -> bool:
        earlier = self.link.previous
        return bool(earlier and earlier.relation and not self.evidence.holds(earlier, self.choices, self.frame))

    def _mended(self, kind: str, is_left_wrong: bool) -> Fix | None:
        """The search for a repair has a budget of its own."""
        self.evidence.budget = Budget()
        try:
            return mend(self.evidence, self.link, self.choices, self.frame, first=int(not is_left_wrong), kind=kind)
        except BudgetError:
            return None
        finally:
            self.evidence.budget = Budget()

    def _is_meant(self, fix: Fix) -> bool:
        """A formula for a parameter gives the letter a new use, unless it only lacks a hat that later steps restore."""
        evidence, link, left = self.evidence, self.link, self.found.terms[0].args[0]
        left = left.args[0] if left.op == "pow" else left
        if (
            not (link.is_first and link.relation)
            or left.op != "sym"
            or left.args
            or self.found.setting.meaning(left.data)
        ):
            return False
        if fix.edits[0].place > link.place:
            return not self.is_row
        frame = Frame((Hypothesis(link.relation, link.position, link.position + 1, link.place, link),))
        users = islice((each for each in evidence.neighbours(link) if left.data in each.names), 10)
        failing = (each for each in users if each.position > link.position and not evidence.holds(each, self.choices))
        return any(evidence.seems_true(evidence.read(each, self.choices, frame)) for each in failing)

    def _echoes(self) -> tuple[Place, ...]:
        """An earlier link of its chain, if the chain is right without the sides between them."""
        evidence, link = self.evidence, self.link
        for earlier in link.earlier(8):
            if earlier.relation and link.sign == earlier.sign and not evidence.holds(earlier, self.choices, self.frame):
                across = evidence.read_sides(
                    link, [earlier.left.readings, link.right.readings], self.choices, self.frame
                )
                return (earlier.place,) if evidence.is_true(across) else ()
        return ()
