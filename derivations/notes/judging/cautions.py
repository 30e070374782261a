"""Why a step that fails as it was read may yet not be wrong.

A veto forbids a refutation. A doubt allows one only if a small edit mends the step, which shows that it was a slip.
"""

from collections.abc import Iterator
from itertools import islice

from derivations.notes.reading.cues import cues_in
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.statements import Link, Statement
from derivations.notes.reading.symbols import (
    conditions,
    has_moments,
    is_measured,
    is_number,
    member,
    moments_in,
    operands,
    parts,
)
from derivations.terms.printing.names import text_name
from derivations.terms.term import MOMENTS, Term

_UNDERSTOOD = frozenset({"independent", "uncorrelated", "normal", "constant", "random", "symmetric", "equal variances"})
LIMITING = frozenset({"case", "supposing", "hypothesis", "denying", "approximating"})


def listed(names: frozenset[str] | set[str]) -> str:
    return ", ".join(text_name(name.replace("#", "i", 1).replace("#", "j")) for name in sorted(names)[:3])


def one_sided(found: Interpretation) -> frozenset[str]:
    """Symbols with no meaning that only one side has: the step may be what gives them one."""
    return frozenset().union(*[found.unknown(claim.args[0]) ^ found.unknown(claim.args[1]) for claim in found.terms])


def _estimates_outside(term: Term, found: Interpretation) -> set[str]:
    if term.op in MOMENTS:
        return set()
    is_estimate = term.op == "sym" and (parts(term.data).accent == "hat" or term.data in found.conventional)
    own = {term.data} if is_estimate and found.setting.reach(term) & found.setting.random else set()
    return own.union(*[_estimates_outside(arg, found) for arg in term.args])


def _is_customary_abuse(link: Link, found: Interpretation) -> bool:
    """E(Y | X = x) for a fitted value, or Var(b) for its estimate."""
    for moment, other in ((link.left.term, link.right.term), (link.right.term, link.left.term)):
        if moment is None or other is None or has_moments(other) or not has_moments(moment):
            continue
        estimates = _estimates_outside(other, found)
        for each in moments_in(moment) if estimates else ():
            is_response = each.op == "E" and parts(operands(each)[0].data or "").letter.lower() == "y"
            is_scale = any(
                parts(name).letter in (r"\sigma", "s", "S", "MSE", "e", "u", "SSE", "RSS") for name in estimates
            )
            if is_response or (each.op != "E" and is_scale) or any(c.op == "=" for c in conditions(each)):
                return True
    return False


def _unexplained(evidence: Evidence, link: Link, found: Interpretation) -> frozenset[str]:
    """One-sided symbols that the text has not shown to be arbitrary, by using them so in another step."""
    at, unknown = link.statement, one_sided(found)
    is_example = any(map(_numbers_members, found.terms)) or any(parts(name).below.isdigit() for name in unknown)
    if not unknown or is_example or not at.sentence.cues.isdisjoint(LIMITING):
        return unknown
    others = [
        each for each in (*at.links, *islice(evidence.neighbours(link), 12)) if each is not link and each.relation
    ]
    true = [each for each in others if each.statement.passage is at.passage and evidence.holds(each, {})]
    shown = frozenset().union(*[evidence.read(each, {}).setting.reach(each.relation) for each in true if each.relation])
    # Beside the x_i, a bare x has most likely lost its bar or its index.
    shown |= {name for name in unknown & set("xyXY") if member(name) in found.setting.reach(*found.terms)}
    # An accent marks something that is computed from the data, whatever else is true of it.
    return unknown - {name for name in shown if not parts(name).accent and not parts(name).above}


def is_described(link: Link, found: Interpretation, cue: str) -> bool:
    """Whether it has a matrix to which the words of its passage may give properties."""
    letters = frozenset().union(*map(found.unknown, found.terms)) & link.names
    has_matrix = any(
        parts(name).letter.lstrip("\\")[:1].isupper() and name not in "XY" and "#" not in name for name in letters
    )
    return has_matrix and link.statement.section.has_matrices and cue in link.statement.passage.cues


def veto(evidence: Evidence, link: Link, found: Interpretation) -> tuple[str, str] | None:
    """A code and a reason."""
    behind = found.setting.reach(*found.terms)
    if _is_customary_abuse(link, found):
        return "abuse-of-notation", "a moment is written for its estimate, which is customary"
    if hidden := behind & found.functions.keys():
        return "no-meaning", f"nothing is known of {listed(hidden)}"
    if hidden := behind & found.opaque:
        return "no-meaning", f"what the text says of {listed(hidden)} could not be followed"
    if unknown := _unexplained(evidence, link, found):
        return "no-meaning", f"{listed(unknown)} {'has' if len(unknown) == 1 else 'have'} no meaning here"
    return next((("not-a-claim", reason) for applies, reason in _other_uses(link, found) if applies), None)


def _other_uses(link: Link, found: Interpretation) -> Iterator[tuple[bool, str]]:
    """Ways in which a relation may be something other than a claim that holds in general."""
    at, (left, right) = link.statement, found.terms[0].args
    yield link.may_run_on, "its last side may go on in the next row"
    yield link.is_first and _has_verbal_condition(at), "its sentence limits it to a case that is put only in words"
    yield link.sign == "!=", "it is read as saying that the two sides may differ"
    is_denied = "denying" in at.cues or (link.stands_alone and "denying" in at.sentence.cues and not at.maths.display)
    yield is_denied or (link.stands_alone and "refusal" in cues_in(at.sequel)), "its sentence may be denying it"
    is_rough = link.is_first and not at.sentence.cues.isdisjoint({"approximating", "estimating"})
    yield is_rough and any(map(has_moments, at.terms)), "its sentence speaks of an approximation or an estimate"
    signs = ["pm" in side.readings[0].choices for side in (link.left, link.right)]
    yield signs == [False, True], "± is read as saying that one of the signs holds"
    is_bound = link.sign != "=" and (is_number(left) or is_number(right))
    is_coincidence = all(side.op in ("sym", "mean") and not side.free for side in (left, right))
    yield link.stands_alone and (is_bound or is_coincidence), "it is read as a condition"
    yield any(map(is_measured, (left, right))), "its numbers may be rounded"
    yield is_described(link, found, "structured"), "it may rest on what the words say of its matrices"
    yield _has_stated_size(left) != _has_stated_size(right), "one side is for a sample of a stated size"


def _has_verbal_condition(at: Statement) -> bool:
    """ "If the points lie on a line": a condition that is neither a formula nor a property that is understood."""
    cues = cues_in(at.lead)
    return "case" in cues and cues.isdisjoint(_UNDERSTOOD)


def _has_stated_size(term: Term) -> bool:
    return any(part.op == "sum" and part.args[3].op == "num" and part.args[3].data > 3 for part in term.walk())


def doubts(evidence: Evidence, link: Link, choices: Choices, found: Interpretation) -> Iterator[str]:
    at, (left, right) = link.statement, found.terms[0].args
    is_asserted = "asserting" in at.sentence.cues and "solving" not in at.paragraph.cues and "sum" in left.ops
    if link.stands_alone and not is_formula(found) and not is_asserted:
        yield "it may be a condition, or an equation to solve"
    if is_number(left) or is_number(right):
        yield "it may be a condition, or a value in an example"
    if link.sign not in ("=", "~"):
        yield "it may be a condition, or rest on one"
    if left.free != right.free or _numbers_members(left) != _numbers_members(right):
        yield "its sides may speak of different observations"
    letters = {name for name in found.unknown(left) | found.unknown(right) if parts(name).letter not in "xyXY"}
    if not link.stands_alone:
        letters = {name for name in letters if "#" in name or not name.islower()}
    if letters := letters | one_sided(found):
        yield f"the text may have more to say of {listed(letters)}"
    if not at.sentence.cues.isdisjoint(LIMITING):
        yield "its sentence may limit it to a special case"
    if found.model and not at.paragraph.cues.isdisjoint({"rival", "several", "origin", "centred", "binary"}):
        yield "its passage may be about another model or estimator"
    if any(not each.is_first and each.role == "value" for each in at.links) or _has_new_numerals(left, right):
        yield "it may be a worked example"
    borrowed = [*found.conventional, *[name for name, entry in found.entries.items() if entry.start not in at.passage]]
    for name in borrowed:
        is_sure = name in found.firm and (found.model in evidence.ledger.models or is_formula(found))
        if name in link.names and not is_sure and not evidence.confirms(link, name, choices):
            yield f"no other step confirms what {listed({name})} is taken to mean"


def is_formula(found: Interpretation) -> bool:
    """Whether its left side is something that has a value of its own: a defined symbol, or a moment of one."""
    left = found.terms[0].args[0]
    subject = operands(left)[0] if left.op in MOMENTS else left.args[0] if left.op == "pow" else left
    return (
        subject.op == "sym" and subject.data in found.setting.definitions and not found.unknown(subject) - found.known
    )


def _numbers_members(term: Term) -> bool:
    """Whether it has an x_1 or x_2, or a sum up to a number."""
    return any(
        (part.op == "sym" and any(arg.op == "num" for arg in part.args))
        or (part.op == "sum" and part.args[3].op == "num")
        for part in term.walk()
    )


def _has_new_numerals(left: Term, right: Term) -> bool:
    numerals = [{part.data for part in side.walk() if part.op == "num"} for side in (left, right)]
    return any(abs(value) > 2 or value.denominator > 1 for value in numerals[0] ^ numerals[1])
