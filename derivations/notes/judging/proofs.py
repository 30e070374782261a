"""Proving a link, with as little as possible taken for granted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derivations import prover
from derivations.notes.judging import steps
from derivations.notes.judging.steps import Judged
from derivations.notes.reading.claims import Frame
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.solving import solving, supposed
from derivations.notes.reading.statements import Link
from derivations.notes.reading.symbols import parts

_NORMAL = "its mean and variance; the shape of the law is not checked"


def proof(evidence: Evidence, link: Link, choices: Choices) -> Judged | None:
    for frame in frames(evidence, link, choices):
        if evidence.holds(link, choices, frame):
            judged = _confirmed(evidence, link, evidence.read(link, choices, frame))
            premises = [each.link.place for each in frame.hypotheses if each.link and each.link.role != "equation"]
            return replace(judged, echoes=tuple(premises))
    return None


def frames(evidence: Evidence, link: Link, choices: Choices) -> Iterator[Frame]:
    yield Frame()
    hypotheses = supposed(evidence.ledger, link).hypotheses
    # The latest alone come first, since one further back may be about something else and contradict them.
    yield from dict.fromkeys(Frame(hypotheses[-count:]) for count in (1, 2, len(hypotheses)) if hypotheses)
    if (rows := solving(evidence.ledger, link)) and not _mixes_hats(evidence, link, rows):
        yield rows
    yield from _lasting(evidence, link, choices, Frame(hypotheses))


def _mixes_hats(evidence: Evidence, link: Link, rows: Frame) -> bool:
    """Whether an unknown of a minimisation lacks the hat of a solution, which this row or the one above has."""
    above = evidence.ledger.statements[link.position - 1]
    names = link.names | above.names if above.maths is link.statement.maths else link.names
    has_hat = any(parts(name).accent for name in names & rows.solved_for)
    return rows.is_derived and has_hat and not all(parts(name).accent for name in link.names & rows.solved_for)


def _lasting(evidence: Evidence, link: Link, choices: Choices, frame: Frame) -> Iterator[Frame]:
    """A hypothesis past its sentence still holds if two other steps need it."""
    near = [each for each in evidence.ledger.hypotheses_near(link.statement) if each not in frame.hypotheses]
    ended = [each for each in near if each.link and each.link.role == "hypothesis" and each.end <= link.position]
    for hypothesis in ended[:3]:
        wider = Frame((*frame.hypotheses, hypothesis))
        if evidence.holds(link, choices, wider):
            others = islice((each for each in evidence.neighbours(link) if each.position >= hypothesis.end), 12)
            needing = [each for each in others if not evidence.holds(each, choices, frame)]
            if sum(evidence.holds(each, choices, wider) for each in needing) > 1:
                yield wider


def _confirmed(evidence: Evidence, link: Link, found: Interpretation) -> Judged:
    """What the kernel shows is proved only once the samples agree."""
    results = [prover.decide(claim, found.setting) for claim in found.terms]
    if failed := next((each for each in results if each.verdict != "proved"), None):
        return steps.undecided(link, "out-of-reach", failed.reason) if link.role == "claim" else steps.given(link)
    reason = _NORMAL if link.sign == "~" else results[0].reason
    return steps.explained(evidence, steps.step(link, "proved", reason=reason), found, results)


def general_proof(evidence: Evidence, link: Link, found: Interpretation) -> Judged | None:
    """What holds whatever its symbols stand for holds, though their definitions are out of reach."""
    setting = found.setting
    if any("diff" in term.ops for term in found.terms):
        return None
    random = {name for name, each in setting.definitions.items() if setting.reach(each.body) & setting.random}
    for kept in (found.entries, {}):
        dropped = [name for name in setting.definitions if name not in kept]
        free = replace(setting.undefining(*dropped), random=setting.random | (random - kept.keys()))
        general = replace(found, setting=free, conventional={}, entries=kept)
        if (
            dropped
            and evidence.is_true(general)
            and (judged := _confirmed(evidence, link, general)).step.verdict == "proved"
        ):
            return judged
    return None
