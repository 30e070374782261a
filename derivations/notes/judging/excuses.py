"""Other readings, and further assumptions, under which a failing step would hold."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import combinations, islice

from derivations import prover
from derivations.notes.judging import words
from derivations.notes.judging.cautions import is_formula, one_sided
from derivations.notes.judging.mending import hides_a_sign
from derivations.notes.judging.objections import Objection
from derivations.notes.judging.unsaid import candidates
from derivations.notes.reading.claims import Frame
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.ledger import Entry, Hypothesis, Law
from derivations.notes.reading.statements import EQUALS, Link
from derivations.notes.reading.symbols import factors, has_moments, hatted, summands
from derivations.notes.repair import Size
from derivations.terms.setting import Setting
from derivations.terms.term import MOMENTS, ONE, ZERO, Term, equal, num
from numeric.judge import cross_check

_MAX_PAIRS = 40
_LOOK_BACK = 30
_PARTS = 12
_UP_TO_A_FACTOR = "a constant factor is dropped, as it may be from an equation to zero"


def _excuse(code: str, condition: str, yields_to: Size = Size.NONE, source: Link | None = None) -> Objection:
    return Objection(code, f"it holds if {condition}", yields_to, source=source)


def _holds_with(evidence: Evidence, found: Interpretation, setting: Setting) -> bool:
    """Assumptions that no sample meets would excuse anything."""
    if not all(evidence.seems(claim, setting) for claim in found.terms):
        return False
    is_shown = not setting.constraints and all(evidence.shows(claim, setting) for claim in found.terms)
    return is_shown or all(_is_borne_out(prover.decide(claim, setting)) for claim in found.terms)


def _vanishes(evidence: Evidence, part: Term, old: Setting, new: Setting) -> bool:
    return evidence.shows(equal(part, ZERO), new) and not evidence.shows(equal(part, ZERO), old)


def _weight(evidence: Evidence, old: Interpretation, new: Interpretation, usual: Size) -> Size:
    """An author who relies on something drops what it makes zero. One who still writes that was not relying on it."""
    left, right = new.terms[0].args
    if ZERO in (left, right):
        return usual
    if _vanishes(evidence, right, old.setting, new.setting):
        return Size.OTHER
    written = dict.fromkeys(part for part in right.walk() if part.op in (*MOMENTS, "mean", "sum", "sym", "add"))
    is_idle = any(_vanishes(evidence, part, old.setting, new.setting) for part in islice(reversed(written), _PARTS))
    return max(usual, Size.FACTOR) if is_idle else usual


def _is_borne_out(result: prover.Result) -> bool:
    return result.verdict == "proved" or (
        result.verdict == "undecided" and cross_check(result.claim, result.setting).status == "agrees"
    )


def other_readings(evidence: Evidence, link: Link, choices: Choices, frame: Frame) -> Iterator[Objection]:
    first, rivals = evidence.read(link, choices, frame), evidence.rivals(link, choices)
    changes: list[tuple[tuple[str, Hashable], ...]] = [(rival,) for rival in rivals]
    changes += islice((pair for pair in combinations(rivals, 2) if pair[0][0] != pair[1][0]), _MAX_PAIRS)
    for change in changes:
        found = evidence.read(link, {**choices, **dict(change)}, frame)
        # A reading explains nothing if it works by taking the meaning from an estimate.
        is_blind = not (first.firm & link.names & first.setting.definitions.keys()) <= found.setting.definitions.keys()
        if not (is_blind and found.model) and _holds_with(evidence, found, found.setting):
            doubted = [answer for _, answer in change if isinstance(answer, Entry) and answer.standing == "doubted"]
            condition = " and ".join(words.answer(key, answer, found) for key, answer in change)
            # What the same section has said of a variance outweighs what is customary.
            laws = [first.questions[key].taken for key, _ in change if key.startswith("variance of")]
            is_stated = any(isinstance(law, Law) and law.start in link.statement.section for law in laws)
            usual = Size.MARK if is_stated else Size.SIGN if len(change) > 1 else Size.NONE
            weight = _weight(evidence, first, found, usual)
            if not weight and hides_a_sign(evidence, link, (choices, frame), ({**choices, **dict(change)}, frame)):
                weight = Size.SIGN
            yield _excuse("other-reading", condition, weight, doubted[0].link if doubted else None)


def further_assumptions(evidence: Evidence, link: Link, found: Interpretation) -> Iterator[Objection]:
    setting = found.setting
    for facts, is_hinted in dict.fromkeys(candidates(evidence.ledger, link.statement, found)):
        needed = [fact for fact in facts if fact not in setting.assumptions]
        if needed and _holds_with(evidence, found, setting.assuming(*needed)):
            for fact in reversed(list(needed)):
                fewer = [each for each in needed if each != fact]
                needed = fewer if fewer and _holds_with(evidence, found, setting.assuming(*fewer)) else needed
            assumed = replace(found, setting=setting.assuming(*needed))
            weight = _weight(evidence, found, assumed, Size.SIGN if is_hinted else Size.FACTOR)
            if weight < Size.OTHER:
                yield _excuse("needs-assumption", " and ".join(map(words.assumption, needed)), weight)


def unsaid_signs(evidence: Evidence, found: Interpretation) -> Iterator[Objection]:
    """Weights are positive, and a root is taken with whichever sign fits."""
    setting = found.setting
    if all(term.op == "=" and term.ops.isdisjoint(("sqrt", "abs", "log", "named")) for term in found.terms):
        return
    letters = frozenset(name for name in setting.reach(*found.terms) if not setting.meaning(name)) - setting.random
    if _holds_with(evidence, found, replace(setting, positive=setting.positive | letters)):
        yield _excuse("needs-assumption", "its letters stand for positive numbers")
    left, right = found.terms[0].args
    is_up_to_sign = found.terms[0].op == "=" and evidence.shows(equal(left**2, right**2), setting)
    if is_up_to_sign and not evidence.shows(equal(left, -right), setting):
        yield _excuse("needs-assumption", "its sides have the same sign")


def loose_usage(evidence: Evidence, link: Link, choices: Choices, found: Interpretation) -> Iterator[Objection]:
    """Liberties that authors take: a derivative up to a factor, or no hats on the estimates."""
    model, setting, at = found.model, found.setting, link.statement
    left, right = found.terms[0].args
    has_slope = any("diff" in term.ops for term in at.terms)
    if any(each.role == "equation" for each in at.links) and has_slope:
        for factor in (num(2), num(-2), -ONE, ONE / 2, -ONE / 2, setting.size, 2 * setting.size, -2 * setting.size):
            if evidence.shows(equal(left, factor * right), setting):
                yield _excuse("other-reading", _UP_TO_A_FACTOR, Size.SIGN if _has_number(right) else Size.NONE)
    if model and not any(map(has_moments, found.terms)):
        pairs = [
            (a, b) for a, b in zip(model.parameters, model.estimates, strict=True) if a in setting.names | link.names
        ]
        has_hats = any(at.section.census[b] or at.section.census[hatted(a)] for a, b in pairs)
        aliased = Frame(aliases=tuple(pairs))
        if pairs and (has_slope or not has_hats) and evidence.holds(link, choices, aliased):
            names = link.right.term.names if link.right.term else link.names
            is_mixed = not (names.isdisjoint(model.parameters) or names.isdisjoint(model.estimates))
            weight = Size.MARK if is_mixed else Size.NONE
            if not weight and hides_a_sign(evidence, link, (choices, Frame()), (choices, aliased)):
                weight = Size.SIGN
            yield _excuse("other-reading", "the parameters stand for their estimates", weight)


def _has_number(side: Term) -> bool:
    return any(factor.op == "num" for _, term in summands(side) for factor in factors(term))


def _gives_a_letter(evidence: Evidence, link: Link) -> bool:
    """Whether it is β = Cov(X, Y) / Var(X): a formula in moments for a letter that has none."""
    left = evidence.read(link, {}).terms[0].args[0]
    is_free = left.op == "sym" and not left.args and not evidence.read(link, {}).setting.meaning(left.data)
    return link.is_first and is_free and link.right.term is not None and has_moments(link.right.term)


def _may_be_a_condition(evidence: Evidence, other: Link, link: Link) -> bool:
    """Whether an equation nearby is no identity, and says something of this step's symbols."""
    at = link.statement
    if other.statement.chain is at.chain or other.relation is link.relation or other.sign == "!=":
        return False
    if other.role == "value" and not any(side.term in (ZERO, ONE) for side in (other.left, other.right)):
        is_of_size = other.left.term is evidence.ledger.size
        if not is_of_size and not _has_number(link.right.term or ZERO) and is_formula(link, evidence.read(link, {})):
            return False  # The numbers of an example excuse no general formula.
    is_of_law = other.relation and has_moments(other.relation) and not _gives_a_letter(evidence, other)
    if is_of_law and not any(map(has_moments, at.terms)) and not evidence.read(link, {}).unknown(link.relation or ZERO):
        return False  # What is said of a law does not bear on the algebra of a sample.
    is_later = other.position > at.position and other.statement.maths.display
    if other.role in ("definition", "model", "assumption") or (
        other.role == "claim" and (is_later or other.sign not in EQUALS)
    ):
        return False
    found = evidence.read(other, {})
    if found.functions or found.setting.reach(*found.terms).isdisjoint(link.names) or evidence.is_true(found):
        return False
    # An equation in letters of its own constrains nothing here, unless by forcing shapes.
    foreign = one_sided(found) - evidence.read(link, {}).setting.names - link.names
    is_loose = other.role != "claim" or other.stands_alone or bool(one_sided(found)) or _gives_a_letter(evidence, other)
    return is_loose and len(foreign) < (1 if at.section.has_matrices else 3)


def _loose_equations(evidence: Evidence, link: Link) -> list[Hypothesis]:
    at = link.statement
    start, end = max(at.section.start, at.position - _LOOK_BACK), min(at.sentence.end, at.position + _LOOK_BACK)
    near = (other for each in reversed(evidence.ledger.statements[start:end]) for other in each.links if other.names)
    loose = (
        Hypothesis(other.relation, other.position, other.position + 1, other.place, other)
        for other in near
        if other.relation and _may_be_a_condition(evidence, other, link)
    )
    return list(islice(loose, 6))


def other_equations(evidence: Evidence, link: Link, choices: Choices, frame: Frame) -> Iterator[Objection]:
    first, loose = evidence.read(link, choices, frame), _loose_equations(evidence, link)
    for group in dict.fromkeys([*[(each,) for each in loose], *combinations(loose[:4], 2), tuple(loose[:4])]):
        found = evidence.read(link, choices, frame._replace(hypotheses=(*frame.hypotheses, *group)))
        if group and _holds_with(evidence, found, found.setting):
            links = [each.link for each in group if each.link]
            source = next((each for each in links if each.role in ("claim", "premise")), None)
            is_far = all(each.statement.paragraph is not link.statement.paragraph for each in links)
            is_gone = all(each.statement.passage is not link.statement.passage for each in links)
            usual = Size.NUMBER if is_gone or is_far else Size.MARK if source else Size.NONE
            is_definition = any(_gives_a_letter(evidence, each) for each in links)
            weight = _weight(evidence, first, found, Size.NONE if is_definition else usual)
            condition = " and ".join(map(words.hypothesis, group))
            holds = "holds" if evidence.is_true(found) else "may hold"
            yield Objection("needs-assumption", f"it {holds} if {condition}", weight, source=source)


def excuses(evidence: Evidence, link: Link, choices: Choices, frame: Frame) -> Iterator[Objection]:
    found = evidence.read(link, choices, frame)
    yield from other_readings(evidence, link, choices, frame)
    yield from further_assumptions(evidence, link, found)
    yield from unsaid_signs(evidence, found)
    yield from loose_usage(evidence, link, choices, found)
    yield from other_equations(evidence, link, choices, frame)
