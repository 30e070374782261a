"""Other readings, and further assumptions, under which a failing step would hold."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

from derivations import prover
from derivations.notes.judging import words
from derivations.notes.judging.cautions import one_sided
from derivations.notes.reading.claims import Frame
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.ledger import Entry, Hypothesis
from derivations.notes.reading.statements import EQUALS, Link
from derivations.notes.reading.symbols import has_moments, hatted, parts
from derivations.prover import wording
from derivations.terms.models import i
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ONE, ZERO, Term, by_key, equal, mean, node, num, sym
from numeric.judge import cross_check

# Words that point to a special case, and words that point to a standard assumption.
_HINTS = (
    {"centred", "binary", "origin", "hypothesis", "symmetric", "idempotent"},
    {"independent", "uncorrelated", "centred", "normal", "symmetric"},
)
_MAX_PAIRS = 40
_LOOK_BACK = 30


class Excuse(NamedTuple):
    """`condition` finishes the sentence "it holds if". `source` is a step that is itself in doubt."""

    condition: str
    code: str = "other-reading"
    source: Link | None = None
    # Nothing in the text points to it, so it gives way to a wrong sign or exponent that explains as much.
    is_weak: bool = False


def _constraint(relation: Term) -> Assumption:
    return Assumption("constraint", value=relation)


def _holds_with(evidence: Evidence, found: Interpretation, setting: Setting) -> bool:
    """Assumptions that no sample meets would excuse anything."""
    if not all(evidence.seems(claim, setting) for claim in found.terms):
        return False
    for left, right in (claim.args for claim in found.terms if has_moments(claim) and ZERO not in claim.args):
        if evidence.shows(equal(left, ZERO), setting) and evidence.shows(equal(right, ZERO), setting):
            return False  # Nor is a step excused by being made 0 = 0.
    is_shown = not setting.constraints and all(evidence.shows(claim, setting) for claim in found.terms)
    return is_shown or all(_is_borne_out(prover.decide(claim, setting)) for claim in found.terms)


def _is_borne_out(result: prover.Result) -> bool:
    return result.verdict == "proved" or (
        result.verdict == "undecided" and cross_check(result.claim, result.setting).status == "agrees"
    )


def other_readings(evidence: Evidence, link: Link, choices: Choices, frame: Frame) -> Iterator[Excuse]:
    rivals = evidence.rivals(link, choices)
    changes: list[tuple[tuple[str, Hashable], ...]] = [(rival,) for rival in rivals]
    changes += islice((pair for pair in combinations(rivals, 2) if pair[0][0] != pair[1][0]), _MAX_PAIRS)
    for change in changes:
        found = evidence.read(link, {**choices, **dict(change)}, frame)
        if _holds_with(evidence, found, found.setting):
            doubted = [answer for _, answer in change if isinstance(answer, Entry) and answer.standing == "doubted"]
            condition = " and ".join(words.answer(key, answer, found) for key, answer in change)
            yield Excuse(condition, source=doubted[0].link if doubted else None)


def _standard(found: Interpretation) -> Iterator[tuple[Assumption, ...]]:
    """What authors take for granted of random variables, weakest first."""
    setting = found.setting
    random = sorted(setting.reach(*found.terms) & setting.random)
    subjects = [
        sym(name, *[i] * name.count("#")) for name in random if name.count("#") < 2 and not setting.meaning(name)
    ]
    sequences = [each for each in subjects if each.args]
    noise = [each for each in subjects if parts(each.data).letter in ("u", "e", "v", r"\varepsilon", r"\epsilon")]
    has_law = {(fact.kind, fact.subjects[0]) for fact in setting.assumptions if fact.subjects}
    centred = tuple(Assumption("mean", (each,), ZERO) for each in noise if ("mean", each) not in has_law)
    apart = (Assumption("unrelated", tuple(subjects)),) if len(subjects) > 1 else ()
    pairs = [(a, b) for a, b in combinations(subjects, 2) if a.free == b.free]
    yield tuple(Assumption("uncorrelated", (each,)) for each in sequences)
    yield from ((_constraint(equal(node("Cov", a, b), ZERO)),) for a, b in pairs[:3])
    yield centred
    independent = tuple(Assumption("independent", (each,)) for each in sequences)
    alike = (
        (Assumption("identical", tuple(sequences)), Assumption("independent", tuple(sequences))) if sequences else ()
    )
    normal = tuple(Assumption("normal", (each,)) for each in subjects)
    yield from (independent, apart, alike, (*centred, *independent, *apart), (*centred, *alike, *apart))
    yield (*independent, *normal)
    means = [fact.value for fact in setting.assumptions if fact.kind == "mean" and fact in found.customary]
    yield from ((_constraint(equal(value, ZERO)),) for value in means if value and value.op == "sym")
    lawless = [each for each in subjects if ("mean", each) not in has_law][:3]
    yield from ((Assumption("mean", (each,), ZERO),) for each in lawless)
    standard = [Assumption("variance", (each,), ONE) for each in lawless if ("variance", each) not in has_law]
    yield (*[Assumption("mean", (each,), ZERO) for each in lawless], *standard, *independent, *apart, *normal)
    yield (*centred, *independent, *apart, *normal)


def _hinted(link: Link, found: Interpretation) -> Iterator[tuple[Assumption, ...]]:
    """Special cases that the words of the passage hint at."""
    setting, at, model = found.setting, link.statement, found.model
    cues, behind = at.passage.cues | at.section.cues, found.setting.reach(*found.terms)
    data = [sym(name, i) for name in sorted(behind) if name.count("#") == 1 and not setting.meaning(name)]
    data = [each for each in data if each.data not in setting.random and parts(each.data).letter in "xyzXYZD"] + [
        model.variable(model.response) for model in filter(None, [model]) if not model.is_matrix
    ]
    centred = [_constraint(equal(mean(each, i, setting.size), ZERO)) for each in dict.fromkeys(data)]
    if "centred" in cues or (model and not any(at.section.census[name] for name in ("mean", "S_{xx}"))):
        yield from ((each,) for each in centred[:3])
        yield tuple(centred)
    if "binary" in cues:
        yield from ((_constraint(equal(each**2, each)),) for each in data[:3])
    if model and not cues.isdisjoint({"origin", "hypothesis"}):
        yield from ((_constraint(equal(sym(name), ZERO)),) for name in model.parameters[:3] if name in behind)
    largest = [
        int(arg.data)
        for term in found.terms
        for part in term.walk()
        if part.op == "sym"
        for arg in part.args
        if arg.op == "num"
    ]
    numerals = {part.data for term in found.terms for part in term.walk() if part.op == "num" and 2 < part.data < 10**6}
    for size in [*sorted(numerals)[:2], *([max(largest)] if largest and max(largest) > 1 else [])]:
        if size.denominator == 1 and setting.size.names <= behind:
            yield (_constraint(equal(setting.size, num(size))),)
    square = [sym(name) for name in sorted(behind) if parts(name).letter.lstrip("\\")[:1].isupper() and "#" not in name]
    square = [
        each
        for each in square
        if not setting.meaning(each.data) and each.data not in setting.shapes and each.data not in "XYZ"
    ]
    if at.section.has_matrices and square:
        symmetric = [_constraint(equal(node("transpose", each), each)) for each in square[:3]]
        yield from ((each,) for each in symmetric)
        yield tuple(symmetric)
        if "idempotent" in at.paragraph.cues:
            yield from (
                (fact, _constraint(equal(each * each, each))) for fact, each in zip(symmetric, square, strict=False)
            )


def further_assumptions(evidence: Evidence, link: Link, found: Interpretation) -> Iterator[Excuse]:
    setting = found.setting
    free = by_key(frozenset().union(*[term.free for term in found.terms]))
    apart = [_constraint(node("!=", a, b)) for a, b in combinations(free[:4], 2)]
    if apart and _holds_with(evidence, found, setting.assuming(*apart)):
        yield Excuse(" and ".join(map(wording.assumption, apart)), "needs-assumption")
    has_law = any(map(has_moments, found.terms)) or bool(setting.random)
    standard = list(_standard(found)) if has_law else []
    for facts in (*_hinted(link, found), *standard):
        new = [fact for fact in facts if fact not in setting.assumptions]
        if new and _holds_with(evidence, found, setting.assuming(*new)):
            for fact in reversed(list(new)):
                if len(new) > 1 and _holds_with(
                    evidence, found, setting.assuming(*[each for each in new if each != fact])
                ):
                    new.remove(fact)
            is_hinted = not (link.statement.passage if facts in standard else link.statement.paragraph).cues.isdisjoint(
                _HINTS[facts in standard]
            )
            yield Excuse(" and ".join(map(wording.assumption, new)), "needs-assumption", is_weak=not is_hinted)
    positive = frozenset(name for name in setting.reach(*found.terms) if not setting.meaning(name)) - setting.random
    if any(term.op != "=" or not term.ops.isdisjoint(("sqrt", "abs", "log")) for term in found.terms):
        if _holds_with(evidence, found, replace(setting, positive=setting.positive | positive)):
            yield Excuse("its letters stand for positive numbers", "needs-assumption")
        squares = [equal(*[side**2 for side in term.args]) for term in found.terms if term.op == "="]
        if squares and all(evidence.shows(each, setting) for each in squares) and not _is_negated(evidence, found):
            yield Excuse("its sides have the same sign", "needs-assumption")


def _is_negated(evidence: Evidence, found: Interpretation) -> bool:
    return all(evidence.shows(equal(term.args[0], -term.args[1]), found.setting) for term in found.terms)


def loose_usage(evidence: Evidence, link: Link, choices: Choices, found: Interpretation) -> Iterator[Excuse]:
    """Liberties that authors take: a derivative up to a factor, or no hats on the estimates."""
    model, setting, at = found.model, found.setting, link.statement
    left, right = found.terms[0].args
    has_slope = any("diff" in term.ops for term in at.terms)
    if any(each.role == "equation" for each in at.links) and has_slope:
        for factor in (num(2), num(-2), -ONE, ONE / 2, -ONE / 2, setting.size, 2 * setting.size, -2 * setting.size):
            if evidence.shows(equal(left, factor * right), setting):
                yield Excuse("a constant factor is dropped, as it may be from an equation to zero")
    if model and not any(map(has_moments, found.terms)):
        pairs = [
            (a, b) for a, b in zip(model.parameters, model.estimates, strict=True) if a in setting.names | link.names
        ]
        has_hats = any(at.section.census[b] or at.section.census[hatted(a)] for a, b in pairs)
        if pairs and (has_slope or not has_hats) and evidence.holds(link, choices, Frame(aliases=tuple(pairs))):
            yield Excuse("the parameters stand for their estimates")


def loose_equations(evidence: Evidence, link: Link) -> list[Hypothesis]:
    """Equations nearby that are not identities, and so may be meant as conditions: nearest first."""
    at, ledger = link.statement, evidence.ledger
    near = ledger.statements[max(at.section.start, at.position - _LOOK_BACK) : max(at.sentence.end, at.position + 1)]
    loose, behind = [], evidence.read(link, {}).setting.names | link.names
    for other in (
        other for each in reversed(near) for other in each.links if other.sign in EQUALS or other.role != "claim"
    ):
        if other.statement.chain is at.chain:
            continue
        if other is link or other.relation is None or other.relation is link.relation or not other.names:
            continue
        if other.role in ("definition", "model", "assumption") or other.sign == "!=":
            continue
        if other.position > at.position and other.role == "claim" and other.statement.maths.display:
            continue
        found = evidence.read(other, {})
        if not evidence.is_true(found) and (other.role != "claim" or other.stands_alone or one_sided(found)):
            is_related = not found.setting.reach(*found.terms).isdisjoint(link.names) and len(
                one_sided(found) - behind
            ) < (1 if at.section.has_matrices else 3)
            if not found.functions and is_related:
                loose.append(Hypothesis(other.relation, other.position, other.position + 1, other.place, other))
    return loose[:6]


def other_equations(evidence: Evidence, link: Link, choices: Choices, frame: Frame) -> Iterator[Excuse]:
    loose = loose_equations(evidence, link)
    groups = [(each,) for each in loose] + list(combinations(loose[:4], 2)) + [tuple(loose[:4])] * (len(loose) > 2)
    for group in groups:
        found = evidence.read(link, choices, frame._replace(hypotheses=(*frame.hypotheses, *group)))
        if _holds_with(evidence, found, found.setting):
            doubted = [each.link for each in group if each.link and each.link.role in ("claim", "premise")]
            yield Excuse(
                " and ".join(map(words.hypothesis, group)),
                "needs-assumption",
                doubted[0] if doubted else None,
                is_weak=not doubted
                and all(each.link and each.link.statement.paragraph is not link.statement.paragraph for each in group),
            )


def excuse(evidence: Evidence, link: Link, choices: Choices, frame: Frame) -> Excuse | None:
    found = evidence.read(link, choices, frame)
    searches = (
        lambda: other_readings(evidence, link, choices, frame),
        lambda: further_assumptions(evidence, link, found),
        lambda: loose_usage(evidence, link, choices, found),
        lambda: other_equations(evidence, link, choices, frame),
    )
    return next((each for search in searches for each in search()), None)
