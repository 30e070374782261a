"""A verdict as a step of the report, with what it rests on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derivations.notes.judging import words
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Interpretation
from derivations.notes.reading.statements import Link
from derivations.notes.report import Fact, Meaning, Step, Verdict
from derivations.notes.sources.places import Place
from derivations.prover import Result, wording
from derivations.terms.setting import Assumption

TOO_LARGE = "too large: it does not hold as first read, and the work allowed for its other readings ran out"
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
    # A refutation that stands however the rest of its passage fares.
    is_firm: bool = False


def step(link: Link, verdict: Verdict, code: str = "", reason: str = "", hint: str = "") -> Step:
    is_whole = link.left.maths is link.right.maths and link.left.start <= link.right.end
    span = link.left.maths.place(link.left.start, link.right.end) if is_whole else link.place
    remarks = [remark.text for side in (link.left, link.right) for each in side.readings[:1] for remark in each.remarks]
    return Step(link.place, verdict, link.text, code, reason, span, remarks=tuple(dict.fromkeys(remarks)), help=hint)


def undecided(link: Link, code: str, reason: str, hint: str = "") -> Judged:
    return Judged(step(link, "undecided", code, reason, hint))


def given(link: Link) -> Judged:
    return Judged(step(link, "given", link.role, _GIVEN[link.role]))


def unread(link: Link) -> Judged:
    """A link that cannot be put to the prover."""
    for side in (link.left, link.right):
        if side.error:
            span = side.maths.place(side.error.start, side.error.end)
            return Judged(replace(step(link, "unreadable", "unreadable", side.error.message), span=span))
    if not link.left.term or not link.right.term:
        return Judged(step(link, "unreadable", "unreadable", "this sign needs something on each side"))
    if link.sign == "~":
        return undecided(link, "distribution", "of a distribution, only a normal one's mean and variance are checked")
    return undecided(link, "out-of-reach", "a list, a minimum or a maximum is not judged")


def explained(evidence: Evidence, plain: Step, found: Interpretation, proofs: Sequence[Result] = ()) -> Judged:
    """The step with the definitions and assumptions behind it: those that its proofs cite, if it has any."""
    cited = [fact for proof in proofs if proof.theorem for fact in proof.theorem.assumptions]
    if any(fact.kind != "equation" for fact in cited) and evidence.is_sparing:
        cited = [fact for proof in proofs for fact in proof.assumptions]
    cited = cited if proofs else [fact for fact in found.setting.assumptions if fact.kind in ("constraint", "equation")]
    behind = found.setting.reach(*found.terms, *found.setting.constraints)
    entries = [entry for name, entry in found.entries.items() if name in behind or entry.head.op == "call"]
    uses = [Fact(words.definition(entry), entry.place) for entry in entries]
    uses += [_fact(fact, found) for fact in cited if fact.kind != "equation"]
    judged = Judged(replace(plain, uses=tuple(dict.fromkeys(uses))), meanings=meanings(found))
    return replace(judged, assumed=_assumed(evidence, found, cited, proofs))


def _fact(fact: Assumption, found: Interpretation) -> Fact:
    is_supposed = fact.kind == "constraint" and found.sources.get(fact) is not None
    return Fact(words.assumption(fact), found.sources.get(fact), "hypothesis" if is_supposed else "assumption")


def _assumed(
    evidence: Evidence, found: Interpretation, cited: list[Assumption], proofs: Sequence[Result]
) -> tuple[Fact, ...]:
    """What the step needs, and the document never states."""
    model, texts = found.model, []
    if model and model not in evidence.ledger.models:
        is_used = any(fact.kind == "equation" for fact in cited) or not found.conventional.keys().isdisjoint(
            model.estimates
        )
        texts += [f"the model {words.model(model)}"] * is_used
    # To find the assumptions that a proof cannot do without takes several more proofs, so it is done once for each.
    if unstated := set(cited) & found.customary - evidence.needed:
        needed = [fact for proof in proofs for fact in proof.assumptions if fact in unstated]
        evidence.needed.update(needed)
        texts += map(wording.assumption, needed)
    return tuple(Fact(text, None, "assumption") for text in texts)


def meanings(found: Interpretation) -> tuple[Meaning, ...]:
    definitions = found.setting.definitions
    stated = [Meaning(*words.meaning(entry), entry.place) for entry in found.entries.values()]
    return *stated, *[Meaning(*words.meaning(definitions[name])) for name in found.conventional if name in definitions]
