"""The verdict on one link."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from derivations import prover
from derivations.notes.judging import arithmetic, words
from derivations.notes.judging.cautions import doubts, veto
from derivations.notes.judging.excuses import excuse
from derivations.notes.judging.mending import mend
from derivations.notes.reading.claims import Frame
from derivations.notes.reading.evidence import Evidence, is_judgeable
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.ledger import Hypothesis
from derivations.notes.reading.solving import solving, supposed
from derivations.notes.reading.statements import Link
from derivations.notes.reading.symbols import is_number, parts
from derivations.notes.report import Fact, Fix, Meaning, Step, Verdict
from derivations.notes.sources.places import Place
from derivations.prover import Result, wording
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, ZERO, Term, equal

_GIVEN = {
    "definition": "a definition",
    "model": "the model",
    "assumption": "an assumption",
    "hypothesis": "a hypothesis",
    "value": "a value in an example",
    "equation": "an equation to solve",
    "premise": "an equation to solve",
}


@dataclass(frozen=True)
class Judged:
    """A step, with what the report needs in order to weigh it against the others."""

    step: Step
    # Other steps: if one of them is refuted, this one only repeats its slip.
    echoes: tuple[Place, ...] = ()
    assumed: tuple[Fact, ...] = ()
    meanings: tuple[Meaning, ...] = ()


class Judge:
    def __init__(self, evidence: Evidence, link: Link) -> None:
        self.evidence, self.link, self.ledger = evidence, link, evidence.ledger

    def step(self, verdict: Verdict, code: str = "", reason: str = "") -> Step:
        link = self.link
        is_whole = link.left.maths is link.right.maths and link.left.start <= link.right.end
        span = link.left.maths.place(link.left.start, link.right.end) if is_whole else link.place
        remarks = [
            remark.text for side in (link.left, link.right) for each in side.readings[:1] for remark in each.remarks
        ]
        return Step(link.place, verdict, link.text, code, reason, span, remarks=tuple(dict.fromkeys(remarks)))

    def undecided(self, code: str, reason: str) -> Judged:
        return Judged(self.step("undecided", code, reason))

    def given(self) -> Judged:
        return Judged(self.step("given", self.link.role, _GIVEN[self.link.role]))

    def judge(self) -> Judged:
        link = self.link
        if link.role in ("definition", "assumption", "equation") or (link.role == "hypothesis" and not link.relation):
            return self.given()
        if not is_judgeable(link):
            return self.given() if link.role == "model" else self.unread()
        if link.relation and is_number(link.relation.args[0]) and is_number(link.relation.args[1]):
            return self.numbers(link.relation)
        if (
            link.role == "value"
            and link.relation
            and is_number(link.relation.args[1])
            and link.relation.args[1].op == "num"
        ):
            return (
                self.confirmed(self.evidence.read(link, {}), Frame()) if self.evidence.holds(link, {}) else self.given()
            )
        if link.role == "value" or (link.role == "model" and not self._is_consequence()):
            return self.given()
        choices = self.evidence.choices(link)
        for frame in self._frames(choices):
            if self.evidence.holds(link, choices, frame):
                return self.confirmed(self.evidence.read(link, choices, frame), frame)
        if link.role == "model" or (link.role == "hypothesis" and not self._is_determined(choices)):
            return self.given()
        judged = self.failing(choices)
        return (
            self.given()
            if link.role != "claim" and judged.step.verdict != "refuted" and not self._is_derived()
            else judged
        )

    def _is_determined(self, choices: Choices) -> bool:
        """Words such as "satisfy" also bring in claims. Nobody supposes what the definitions and the model settle."""
        link, found = self.link, self.evidence.read(self.link, choices)
        if not link.statement.cues.isdisjoint({"case", "hypothesis"}) or link.statement.joint in ("aside", "colon"):
            return False
        firm = [name for name, convention in found.conventional.items() if convention.firm]
        is_of_estimates = not link.names.isdisjoint([*firm, *found.entries])
        return is_of_estimates and not any(map(found.unknown, found.terms)) and found.model is not None

    def _is_derived(self) -> bool:
        frame = solving(self.ledger, self.link)
        return self.link.role == "premise" and frame is not None and any(each.link is None for each in frame.hypotheses)

    def _is_consequence(self) -> bool:
        """A mean or a fitted line that follows from a model stated before it."""
        left = self.link.left.term
        earlier = [each for each in self.ledger.stated[:1] if each.place != self.link.place]
        return (
            bool(earlier)
            and left is not None
            and left.op == "E"
            and self.link.statement.cues.isdisjoint({"supposing", "case"})
        )

    def unread(self) -> Judged:
        link = self.link
        for side in (link.left, link.right):
            if side.error:
                step = self.step("unreadable", "unreadable", side.error.message)
                return Judged(replace(step, span=side.maths.place(side.error.start, side.error.end)))
        if link.sign != "~" and link.left.term and link.right.term:
            return self.undecided("out-of-reach", "a list, a minimum or a maximum is not judged")
        if link.sign == "~" and link.right.term:
            return self.undecided(
                "distribution", "of a distribution, only a normal one's mean and variance are checked"
            )
        return Judged(self.step("unreadable", "unreadable", "this sign needs something on each side"))

    def numbers(self, relation: Term) -> Judged:
        link = self.link
        finding = arithmetic.compare(relation, link.left.tex, link.right.tex)
        if finding == "as printed":
            return Judged(self.step("proved", reason="to the digits shown" if "." in link.text else ""))
        if finding == "within rounding":
            return self.undecided("rounding", "it is right only within the rounding of the numbers put in")
        is_label = link.stands_alone and all(side.op == "num" for side in relation.args)
        if finding == "cannot" or is_label or link.role != "claim" or "denying" in link.statement.sentence.cues:
            return self.undecided("arithmetic", "the numbers differ, but it may not be meant as arithmetic")
        shown = f"left {arithmetic.worked_out(relation.args[0])}, right {arithmetic.worked_out(relation.args[1])}"
        step = self.step("refuted", "false-arithmetic", "the two sides differ by more than rounding")
        return Judged(replace(step, counterexample=shown), self._arithmetic_echo(relation))

    def _arithmetic_echo(self, relation: Term) -> tuple[Place, ...]:
        links = self.link.statement.links
        for earlier in links[: links.index(self.link)][-1:]:
            if earlier.left.term and is_number(earlier.left.term):
                across = relation.with_args([earlier.left.term, relation.args[1]])
                if arithmetic.compare(across, earlier.left.tex, self.link.right.tex) != "differs":
                    return (earlier.place,)
        return ()

    def _frames(self, choices: Choices) -> Iterator[Frame]:
        """As little as possible is taken for granted."""
        yield Frame()
        frame = supposed(self.ledger, self.link)
        if len(frame.hypotheses) > 1:
            yield Frame(frame.hypotheses[-1:])
            yield Frame(frame.hypotheses[-2:])
        if frame.hypotheses:
            yield frame
        if (rows := solving(self.ledger, self.link)) and not self._mixes_hats(rows):
            yield rows
        yield from self._vouched(choices, frame)

    def _mixes_hats(self, frame: Frame) -> bool:
        """Whether one unknown wears the hat of a solution and another does not."""
        unknowns = [name for name in self.link.names if name in frame.unknowns or name in dict(frame.aliases)]
        return len({parts(name).accent for name in unknowns}) > 1 and any(
            each.link is None for each in frame.hypotheses
        )

    def _vouched(self, choices: Choices, frame: Frame) -> Iterator[Frame]:
        """A hypothesis past its sentence still holds if other steps of the section need it."""
        near = [each for each in self.ledger.hypotheses_near(self.link.statement) if each not in frame.hypotheses]
        for hypothesis in [
            each for each in near if each.link and each.link.role == "hypothesis" and each.link is not self.link
        ][:3]:
            wider = Frame((*frame.hypotheses, hypothesis))
            if self.evidence.holds(self.link, choices, wider):
                others = [each for each in self.evidence.neighbours(self.link) if each.position >= hypothesis.end][:12]
                needing = [each for each in others if not self.evidence.holds(each, choices, frame)]
                if sum(self.evidence.holds(each, choices, wider) for each in needing) > 1:
                    yield wider

    def confirmed(self, found: Interpretation, frame: Frame) -> Judged:
        results = [prover.decide(claim, found.setting) for claim in found.terms]
        if failed := next((each for each in results if each.verdict != "proved"), None):
            return self.given() if self.link.role != "claim" else self.undecided("out-of-reach", failed.reason)
        reason = (
            "its mean and variance; the shape of the law is not checked" if self.link.sign == "~" else results[0].reason
        )
        step = replace(self.step("proved", reason=reason), uses=self.uses(found, results))
        premises = tuple(each.link.place for each in frame.hypotheses if each.link and each.link.role == "premise")
        return Judged(step, premises, self.assumed(found, results), self.meanings(found))

    def failing(self, choices: Choices) -> Judged:
        link, evidence = self.link, self.evidence
        rows = solving(self.ledger, link)
        is_row = rows is not None and self._is_row(rows, evidence.read(link, choices))
        frame = rows if rows and is_row else self._needed(choices)
        found = evidence.read(link, choices, frame)
        if vetoed := veto(evidence, link, found):
            hint = "define it in the text, or in a `betahat: define` comment" if vetoed[0] == "no-meaning" else ""
            step = replace(self.step("undecided", *vetoed), help=hint)
            return self.generalised(found) or Judged(step, meanings=self.meanings(found))
        claim = next((claim for claim in found.terms if not evidence.shows(claim, found.setting)), None)
        if claim is None:
            return self.undecided("other-reading", "it holds if a symbol with a hat is the same as one without")
        result = prover.decide(claim, found.setting)
        is_misfit = result.verdict == "undecided" and "shapes" in result.reason
        if result.verdict != "refuted" and not is_misfit:
            return self.generalised(found) or self.undecided("out-of-reach", result.reason)
        other = excuse(evidence, link, choices, frame) or (excuse(evidence, link, choices, Frame()) if is_row else None)
        doubt = (
            result.reason if is_misfit else "it may follow from other rows" if is_row else self._doubt(choices, found)
        )
        kind = "swap" if other else "slight" if doubt else "any"
        fix = mend(evidence, link, choices, frame, kind=kind) if other is None or other.is_weak else None
        if other and not fix:
            step = replace(
                self.step("undecided", other.code, f"it holds if {other.condition}"), help="say so in the text"
            )
            return Judged(step, (other.source.place,) if other.source else (), meanings=self.meanings(found))
        if doubt and not (fix and not self._is_meant(fix, choices, found)):
            reason = doubt if is_misfit else f"it fails as it is read, but {doubt}"
            return replace(self.undecided("doubtful", reason), echoes=self.echoes(choices, frame))
        example = wording.counterexample(result.counterexample) if result.counterexample else ""
        reason = (
            "it does not follow from the equations being solved" if is_row else result.reason or "the two sides differ"
        )
        step = self.step("refuted", "false-step" if example else "shapes", reason)
        step = replace(step, counterexample=example, uses=self.uses(found, []), fix=fix)
        return Judged(step, self.echoes(choices, frame), self.assumed(found, []), self.meanings(found))

    def _needed(self, choices: Choices) -> Frame:
        """The hypotheses in force, less those that are identities or speak of other things."""
        behind = self.evidence.read(self.link, choices).setting.names | self.link.names
        kept = []
        for each in supposed(self.ledger, self.link).hypotheses:
            found = each.link and self.evidence.read(each.link, {})
            if found and not self.evidence.is_true(found) and not found.functions:
                kept += [each] * bool(found.setting.reach(*found.terms) & behind or not each.relation.names)
        return Frame(tuple(kept))

    def _doubt(self, choices: Choices, found: Interpretation) -> str:
        return "" if self._is_impossible(found) else next(doubts(self.evidence, self.link, choices, found), "")

    def _is_meant(self, fix: Fix, choices: Choices, found: Interpretation) -> bool:
        """A formula for a parameter gives the letter a new use, unless it only lacks a hat that later steps restore."""
        link, left = self.link, found.terms[0].args[0]
        left = left.args[0] if left.op == "pow" else left
        if not link.is_first or left.op != "sym" or left.args or found.setting.meaning(left.data) or not link.relation:
            return False
        if fix.edits and fix.edits[0].place > link.place:
            return not self._is_derived_row()
        frame = Frame((Hypothesis(link.relation, link.position, link.position + 1, link.place, link),))
        later = [each for each in islice(self.evidence.neighbours(link), 12) if left.data in each.names]
        return any(
            self.evidence.holds(each, choices, frame) and not self.evidence.holds(each, choices) for each in later
        )

    def _is_derived_row(self) -> bool:
        rows = solving(self.ledger, self.link)
        return rows is not None and not self.link.names.isdisjoint({*rows.unknowns, *dict(rows.aliases)})

    def _is_row(self, rows: Frame, plain: Interpretation) -> bool:
        """Whether it speaks of unknowns that only the equations being solved give a value."""
        names = {*rows.unknowns, *dict(rows.aliases)} & self.link.names
        is_joined = self.link.statement.joint in ("implies", "iff")
        return self.link.is_first and (is_joined or any(name not in plain.setting.definitions for name in names))

    def _is_impossible(self, found: Interpretation) -> bool:
        """Σ k_i = 1 is no condition and no example, since the sum is always 0."""
        left, right = found.terms[0].args
        return (
            is_number(right)
            and self.link.sign == "="
            and any(self.evidence.shows(equal(left, value), found.setting) for value in (ZERO, ONE))
        )

    def generalised(self, found: Interpretation) -> Judged | None:
        """What holds whatever its symbols stand for holds, though their definitions are out of reach."""
        setting = found.setting
        random = {
            name for name in setting.definitions if setting.reach(setting.definitions[name].body) & setting.random
        }
        for kept in (found.entries, ()):
            dropped = [name for name in setting.definitions if name not in kept]
            free = replace(setting.undefining(*dropped), random=setting.random | (random - set(kept)))
            if dropped and not any("diff" in term.ops for term in found.terms):
                general = replace(found, setting=free, conventional={})
                if (
                    self.evidence.is_true(general)
                    and (judged := self.confirmed(general, Frame())).step.verdict == "proved"
                ):
                    return judged
        return None

    def echoes(self, choices: Choices, frame: Frame) -> tuple[Place, ...]:
        """An earlier link of its chain, if the chain is right without the sides between them."""
        link, statements = self.link, self.ledger.statements
        near = statements[max(0, link.position - 12) : link.position + 1]
        links = [each for at in near if at.chain is link.statement.chain for each in at.links]
        for earlier in reversed(links[: links.index(link)][-8:]):
            if earlier.relation and link.sign == earlier.sign and not self.evidence.holds(earlier, choices, frame):
                across = self.evidence.read_sides(link, [earlier.left.readings, link.right.readings], choices, frame)
                return (earlier.place,) if self.evidence.is_true(across) else ()
        return ()

    def uses(self, found: Interpretation, results: list[Result]) -> tuple[Fact, ...]:
        behind = found.setting.reach(*found.terms) | self.link.names
        facts = [Fact(words.definition(entry), entry.place) for name, entry in found.entries.items() if name in behind]
        for fact in self._cited(found, results):
            kind = "hypothesis" if fact.kind == "constraint" else "assumption"
            if fact.kind != "equation" and not (fact.value and "call" in fact.value.ops):
                facts.append(Fact(wording.assumption(fact), found.sources.get(fact), kind))
        return tuple(dict.fromkeys(facts))

    def _cited(self, found: Interpretation, results: list[Result]) -> list[Assumption]:
        if not results:
            return [fact for fact in found.setting.assumptions if fact.kind in ("constraint", "equation")]
        return [fact for result in results if result.theorem for fact in result.theorem.assumptions]

    def assumed(self, found: Interpretation, results: list[Result]) -> tuple[Fact, ...]:
        model, facts = found.model, []
        is_used = any(name in found.conventional for name in (model.estimates if model else ())) or any(
            fact.kind == "equation" for fact in self._cited(found, results)
        )
        if model and is_used and all(each.model != model for each in self.ledger.stated[:50]):
            facts.append(f"the model {words.model(model)}")
        unstated = [fact for fact in self._cited(found, results) if fact in found.customary and fact.kind != "equation"]
        if unstated:
            facts += [wording.assumption(fact) for result in results for fact in result.assumptions if fact in unstated]
        return tuple(Fact(text, None, "assumption") for text in facts)

    def meanings(self, found: Interpretation) -> tuple[Meaning, ...]:
        stated = [Meaning(*words.meaning(entry), entry.place) for entry in found.entries.values()]
        definitions = found.setting.definitions
        return (
            *stated,
            *[Meaning(*words.meaning(definitions[name])) for name in found.conventional if name in definitions],
        )
