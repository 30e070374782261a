"""A link that could not be proved: refuted if nothing excuses it, and otherwise undecided, with the reason."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

from derivations import prover
from derivations.notes.judging import cautions, steps
from derivations.notes.judging.excuses import excuses
from derivations.notes.judging.mending import Mended, fits, mend
from derivations.notes.judging.objections import Objection
from derivations.notes.judging.proofs import general_proof
from derivations.notes.judging.steps import Judged
from derivations.notes.reading.budget import Budget, BudgetError, size_of
from derivations.notes.reading.claims import Frame
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices
from derivations.notes.reading.ledger import Hypothesis
from derivations.notes.reading.solving import solving, supposed
from derivations.notes.reading.statements import Link
from derivations.notes.reading.symbols import has_moments, is_number, moments_in
from derivations.notes.repair import Size
from derivations.notes.report import Fix
from derivations.notes.sources.places import Place
from derivations.prover import Result, wording
from derivations.terms.term import ONE, ZERO, equal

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
        plain = [*cautions.of_symbols(evidence, link, found), *cautions.of_use(link, found)]
        if plain and (judged := general_proof(evidence, link, found)):
            return judged
        if firm := next((each for each in plain if not each.yields_to), None):
            return self._undecided(firm.code, firm.reason)
        claim = next((claim for claim in found.terms if not evidence.shows(claim, found.setting)), None)
        if claim is None:
            return self._undecided("other-reading", "it holds if a symbol with a hat is the same as one without")
        result = prover.decide(claim, found.setting)
        if result.verdict == "refuted" or not fits(found):
            return self._weighed(result, plain)
        first = plain[0] if plain else Objection("out-of-reach", result.reason)
        return general_proof(evidence, link, found) or self._undecided(first.code, first.reason)

    def _weighed(self, result: Result, plain: list[Objection]) -> Judged:
        """It is false as read. The more there is to be said for it, the smaller the slip that must explain it."""
        evidence, link = self.evidence, self.link
        is_certain, echoes, objections = self._is_certain, self._echoes, []
        for each in chain(plain, self._objections(result)):
            if not is_certain or not each.yields_to:
                objections.append(each)
            elif each.yields_to < Size.NUMBER:
                objections.append(each._replace(yields_to=Size.FACTOR))
            if not each.yields_to:
                break
        largest = min([each.yields_to for each in objections], default=Size.OTHER)
        largest = min(largest, Size.NUMBER) if self._is_easily_mended() else largest
        mended = self._mended(largest, frozenset().union(*[each.keeps for each in objections])) if largest else None
        if objections and (mended is None or (mended.size > Size.SIGN and self._is_meant(mended.fix))):
            sources = tuple(each.source.place for each in objections if each.source)
            # What the step would need says more than that it is in doubt.
            first = min(objections, key=lambda each: (each.code == "doubtful", each.code == "no-meaning"))
            return replace(self._undecided(first.code, first.reason), echoes=(*sources, *echoes))
        fix = mended.fix if mended else None
        example = wording.counterexample(result.counterexample) if result.counterexample else ""
        reason = "it does not follow from the equations being solved" if self.is_row else "the two sides differ"
        step = steps.step(link, "refuted", "false-step" if example else "shapes", result.reason or reason)
        judged = steps.explained(evidence, replace(step, counterexample=example, fix=fix), self.found)
        return replace(judged, echoes=echoes, is_firm=(fix is not None and not link.is_first) or is_certain)

    def _objections(self, result: Result) -> Iterator[Objection]:
        """Those that take work to find."""
        evidence, link, choices = self.evidence, self.link, self.choices
        if result.verdict != "refuted":
            yield Objection("doubtful", result.reason, Size.FACTOR)
        if self._has_true_half():
            return
        try:
            yield from islice(cautions.of_context(evidence, link, choices, self.found), 1)
            yield from excuses(evidence, link, choices, self.frame)
            if self.is_row:
                yield cautions.doubt("it may follow from other rows")
                yield from excuses(evidence, link, choices, Frame())
        except BudgetError:
            evidence.budget = Budget()
            yield Objection("out-of-reach", steps.TOO_LARGE, Size.MARK)

    def _undecided(self, code: str, reason: str) -> Judged:
        hint = {"no-meaning": _HOW_TO_DEFINE, "other-reading": _HOW_TO_DEFINE, "needs-assumption": _HOW_TO_ASSUME}
        return replace(
            steps.undecided(self.link, code, reason, hint.get(code, "")), meanings=steps.meanings(self.found)
        )

    @cached_property
    def _is_certain(self) -> bool:
        """Whether the text itself shows that its symbols were read aright."""
        return (
            self._has_true_half()
            or self._is_impossible()
            or self._is_detour()
            or self._has_stray_index()
            or self._breaks_shapes()
        )

    def _breaks_shapes(self) -> bool:
        """Whether a side that was just proved goes on to one in the same letters, whose shapes cannot fit."""
        link, (left, right) = self.link, self.found.terms[0].args
        is_alike = right.names - self.found.known <= left.names and link.previous is not None and "diff" not in left.ops
        return is_alike and not fits(self.found) and not self._is_left_suspect()

    def _has_true_half(self) -> bool:
        """Whether it holds with one sign of its ±."""
        return self.link.sign != "~" and any(
            self.evidence.shows(claim, self.found.setting) for claim in self.found.terms
        )

    def _has_stray_index(self) -> bool:
        """The variance of an estimate is one number, and cannot depend on an observation that is left unnamed."""
        left, right = self.found.terms[0].args
        is_of_estimate = left.op == "Var" and not left.free and cautions.is_formula(self.link, self.found)
        return is_of_estimate and bool(right.free) and not has_moments(right)

    def _is_detour(self) -> bool:
        """Whether the chain comes back to the truth with its next side, and nothing else sets the middle one apart."""
        evidence, link, found = self.evidence, self.link, self.found
        after = link.following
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
        is_valued = is_number(right) and self.link.sign == "=" and not self.found.opaque
        return is_valued and any(self.evidence.shows(equal(left, value), setting) for value in (ZERO, ONE))

    def _is_easily_mended(self) -> bool:
        """Some edit makes an identity of almost any short equation in plain letters, or in matrices with properties."""
        link, left = self.link, self.found.terms[0].args[0]
        is_asserted = link.statement.maths.display and "asserting" in link.statement.sentence.cues
        is_short = not is_asserted and size_of(self.found.terms[0]) <= _SHORT
        is_of_model = self.found.model is not None and not link.names.isdisjoint(self.found.model.parameters)
        is_rule = has_moments(left) and any(len(moment.names) > 1 for moment in moments_in(left))
        is_plain = not (self.found.setting.definitions or is_of_model or is_rule)
        is_plain = is_plain and (is_short or left.ops.isdisjoint(_OPERATIONS))
        return (is_plain and link.stands_alone and not self.is_row) or cautions.is_described(
            link, self.found, "idempotent"
        )

    def _is_left_suspect(self) -> bool:
        earlier = self.link.previous
        return bool(earlier and earlier.relation and not self.evidence.holds(earlier, self.choices, self.frame))

    @cached_property
    def _first_side(self) -> int:
        """The slip is likelier on the right, unless the chain holds without the left side, or goes on well."""
        if not self._is_left_suspect():
            return 1
        after = self.link.following
        return int(not (self._echoes or (after and self.evidence.holds(after, self.choices, self.frame))))

    def _mended(self, largest: Size, keeps: frozenset[str]) -> Mended | None:
        """Most small repairs need no hypothesis, and are found far sooner with none."""
        is_supposed = bool(self.frame.hypotheses) and not self.is_row
        searches = [(self.frame, largest)]
        if is_supposed:
            searches = [(Frame(), min(largest, Size.NUMBER)), *searches, (Frame(), min(largest, Size.FACTOR))]
        return next(filter(None, (self._mended_in(*each, keeps) for each in dict.fromkeys(searches))), None)

    def _mended_in(self, frame: Frame, largest: Size, keeps: frozenset[str]) -> Mended | None:
        """A search for a repair has a budget of its own."""
        self.evidence.budget = Budget()
        try:
            return mend(self.evidence, self.link, self.choices, frame, largest, self._first_side, keeps)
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
            or (self.found.model and left.data == self.found.model.response)
        ):
            return False
        if fix.edits[0].place > link.place:
            return not self.is_row
        frame = Frame((Hypothesis(link.relation, link.position, link.position + 1, link.place, link),))
        users = islice((each for each in evidence.neighbours(link) if left.data in each.names), 10)
        failing = (each for each in users if each.position > link.position and not evidence.holds(each, self.choices))
        return any(evidence.seems_true(evidence.read(each, self.choices, frame)) for each in failing)

    @cached_property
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
