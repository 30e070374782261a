"""Why a step that fails as it was read may yet not be wrong: what its symbols, its form and its words leave open."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from derivations.notes.judging.objections import Objection
from derivations.notes.reading.cues import cues_in, is_negation
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.models import own_names
from derivations.notes.reading.statements import Link, Statement
from derivations.notes.reading.symbols import (
    bare,
    conditions,
    has_moments,
    hatted,
    is_head,
    is_measured,
    is_number,
    key_of,
    member,
    moments_in,
    operands,
    other_case,
    parts,
)
from derivations.notes.repair import Size
from derivations.terms.lettering import is_capital
from derivations.terms.printing.names import member_name
from derivations.terms.term import MOMENTS, Term

_UNDERSTOOD = frozenset(
    {"independent", "uncorrelated", "normal", "constant", "random", "symmetric", "equal variances", "regular"}
)
_MENTIONS = 12
_LAG = re.compile(r"#?,?[st]-\w")
_CAPITALS = re.compile(r"(?<![\\A-Za-z])[A-Z]{2,}")
_INEQUALITIES = ("<", "<=", ">", ">=")
LIMITING = frozenset({"case", "supposing", "hypothesis", "denying", "negating", "approximating"})


def listed(names: frozenset[str] | set[str]) -> str:
    return ", ".join(map(member_name, sorted(names)[:3]))


def one_sided(found: Interpretation) -> frozenset[str]:
    """Symbols with no meaning that only one side has: the step may be what gives them one."""
    return frozenset().union(*[found.unknown(claim.args[0]) ^ found.unknown(claim.args[1]) for claim in found.terms])


def _estimates_outside(term: Term, found: Interpretation) -> set[str]:
    if term.op in MOMENTS:
        return set()
    is_estimate = term.op == "sym" and (parts(term.data).accent == "hat" or term.data in found.conventional)
    meaning = found.setting.definitions.get(term.data) if is_estimate else None
    is_estimate = is_estimate and not (meaning and has_moments(meaning.body))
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
    shown |= strays(evidence, found) & set("xyXY")
    # An accent marks something that is computed from the data, whatever else is true of it.
    return unknown - {name for name in shown if not parts(name).accent and not parts(name).above}


def is_described(link: Link, found: Interpretation, cue: str) -> bool:
    """Whether it has a matrix that a sentence of its passage speaks of, with such a word."""
    at = link.statement
    letters = frozenset().union(*map(found.unknown, found.terms)) & link.names
    capitals = {name for name in letters if is_capital(parts(name).letter) and "#" not in name}
    described = {name for each in at.passage.mentions(cue) for name in each}
    return at.section.has_matrices and any(bare(name) in described for name in capitals - set("XY"))


def of_symbols(evidence: Evidence, link: Link, found: Interpretation) -> Iterator[Objection]:
    behind = found.setting.reach(*found.terms)
    if _is_customary_abuse(link, found):
        yield Objection("abuse-of-notation", "a moment is written for its estimate, which is customary")
    if hidden := behind & found.functions.keys():
        yield Objection("no-meaning", f"nothing is known of {listed(hidden)}", Size.MARK, hidden)
    if hidden := behind & found.opaque - found.functions.keys():
        yield Objection("no-meaning", f"what the text says of {listed(hidden)} could not be followed", Size.SIGN)
    if has_moments(found.terms[0]) and (lagged := {name for name in behind if _LAG.fullmatch(parts(name).below)}):
        yield Objection("no-meaning", f"how {listed(lagged)} is related to the other periods is not understood")
    if word := _unread_word(link, found):
        yield Objection("no-meaning", f"{word} may be one name, which has no meaning here", Size.SIGN)
    if unknown := _unexplained(evidence, link, found):
        reason = f"{listed(unknown)} {'has' if len(unknown) == 1 else 'have'} no meaning here"
        keeps = unknown - strays(evidence, found)
        # One slip loses a factor from one side. It does not leave each side with letters of its own.
        is_foreign = len(keeps) > 2 and not any(keeps <= found.setting.reach(side) for side in found.terms[0].args)
        size = Size.NONE if is_foreign else Size.SIGN if keeps & _named_in_words(evidence, link) else Size.FACTOR
        yield Objection("no-meaning", reason, size, keeps)


def _named_in_words(evidence: Evidence, link: Link) -> frozenset[str]:
    """ "Write b for the slope": the symbols to which its paragraph gives a meaning that is no formula."""
    near = evidence.ledger.statements[max(link.statement.paragraph.start, link.position - _MENTIONS) : link.position]
    return frozenset().union(*[each.names for each in near if not each.links and "naming" in each.sentence.cues])


def _unread_word(link: Link, found: Interpretation) -> str | None:
    """Capitals that stand together, and are neither matrices nor random variables, may be an abbreviation."""
    plain = {parts(name).letter for name in found.unknown(found.terms[0]) - found.setting.random}
    words = () if link.statement.section.has_matrices else _CAPITALS.findall(link.text)
    return next((word for word in words if set(word) <= plain - set("XYZ")), None)


def strays(evidence: Evidence, found: Interpretation) -> frozenset[str]:
    """Those that have likely lost a mark: a bare x beside the x_i, or one that is mostly written with an accent."""
    behind, census = found.setting.reach(*found.terms), evidence.ledger.census

    def is_sequence(name: str) -> bool:
        return not behind.isdisjoint([member(name), member(other_case(name)), member(hatted(name))])

    def has_twin(name: str) -> bool:
        twins = [str(parts(name)._replace(accent=accent)) for accent in ("hat", "bar")]
        return not parts(name).accent and any(census[twin] > 2 * census[name] for twin in twins)

    return frozenset(
        name for name in one_sided(found) if has_twin(name) or (parts(name).letter in "xyXY" and is_sequence(name))
    )


def of_use(link: Link, found: Interpretation) -> Iterator[Objection]:
    return (Objection("not-a-claim", reason, size) for applies, size, reason in _other_uses(link, found) if applies)


def _other_uses(link: Link, found: Interpretation) -> Iterator[tuple[bool, Size, str]]:
    """Ways in which a relation may be something other than a claim that holds in general."""
    at, (left, right) = link.statement, found.terms[0].args
    yield link.may_run_on, Size.NONE, "its last side may go on in the next row"
    yield link.sign == "!=", Size.NONE, "it is read as saying that the two sides may differ"
    is_update = link.stands_alone and left.op == "sym" and right.op == "add" and right.args[0] is left
    yield is_update, Size.MARK, "it is read as an update"
    yield _is_denied(link), Size.NONE, "its sentence may be denying it"
    is_rough = link.is_first and not at.sentence.cues.isdisjoint({"approximating", "estimating"})
    is_rough = is_rough and any(map(has_moments, at.terms))
    yield is_rough, Size.SIGN, "its sentence speaks of an approximation or an estimate"
    signs = ["pm" in side.readings[0].choices for side in (link.left, link.right)]
    yield signs == [False, True], Size.NONE, "± is read as saying that one of the signs holds"
    is_bound = link.sign != "=" and (is_number(left) or is_number(right))
    is_event = link.sign in _INEQUALITIES and bool(one_sided(found) & link.names) and not has_moments(found.terms[0])
    yield (link.stands_alone and is_bound) or is_event, Size.NONE, "it is read as a condition"
    yield any(map(is_measured, (left, right))), Size.NONE, "its numbers may be rounded"
    yield _has_stated_size(left) != _has_stated_size(right), Size.NONE, "one side is for a sample of a stated size"
    is_limited = link.is_first and _has_verbal_condition(at)
    yield is_limited, Size.SIGN, "its sentence limits it to a case that is put only in words"
    is_changed = link.is_first and "changing" in at.paragraph.cues and bool(found.conventional)
    yield is_changed, Size.SIGN, "its paragraph changes the set-up in words"
    yield is_described(link, found, "structured"), Size.SIGN, "it may rest on what the words say of its matrices"
    if link.stands_alone and all(side.op in ("sym", "mean") and not side.free for side in (left, right)):
        size = Size.FACTOR if at.maths.display or "asserting" in at.sentence.cues else Size.MARK
        yield True, size if at.cues.isdisjoint(LIMITING) else Size.NONE, "it is read as a condition"


def _is_denied(link: Link) -> bool:
    """A word such as "wrong" reaches through its sentence, and a plain "not" only to the next few words."""
    at = link.statement
    is_negated = "denying" in at.cues or is_negation(at.lead, at.after)
    reaching = cues_in(f"{at.lead.rpartition(';')[2]} # {at.after}") if ";" in at.lead else at.sentence.cues
    return is_negated or (link.stands_alone and ("denying" in reaching or "refusal" in cues_in(at.sequel)))


def _has_verbal_condition(at: Statement) -> bool:
    """ "If the points lie on a line": a condition that is neither a formula nor a property that is understood."""
    cues = cues_in(at.lead)
    is_in_words = "conditional" in cues_in(" ".join(at.lead.split()[:-1]))
    return "conditional" in cues and is_in_words and cues.isdisjoint(_UNDERSTOOD)


def _has_stated_size(term: Term) -> bool:
    return any(part.op == "sum" and part.args[3].op == "num" and part.args[3].data > 3 for part in term.walk())


def of_context(evidence: Evidence, link: Link, choices: Choices, found: Interpretation) -> Iterator[Objection]:
    # A letter that a formula brings in is there for a reason, which no repair may take away.
    left, right = found.terms[0].args
    brought = found.unknown(right) - found.unknown(left) - strays(evidence, found)
    keeps = frozenset(name for name in brought & link.names if parts(name).letter not in "xyXY" and link.is_first)
    return (doubt(reason, keeps) for reason in _doubts(evidence, link, choices, found))


def doubt(reason: str, keeps: frozenset[str] = frozenset()) -> Objection:
    return Objection("doubtful", f"it fails as it is read, but {reason}", Size.FACTOR, keeps)


def _doubts(evidence: Evidence, link: Link, choices: Choices, found: Interpretation) -> Iterator[str]:
    at, (left, right) = link.statement, found.terms[0].args
    is_asserted = "asserting" in at.sentence.cues and "solving" not in at.paragraph.cues
    is_rule = left.op in MOMENTS and not is_head(operands(left)[0]) and has_moments(right)
    if link.stands_alone and not (is_formula(link, found) or is_rule or (is_asserted and _is_worked_out(left))):
        yield "it may be a condition, or an equation to solve"
    if is_number(left) or is_number(right):
        yield "it may be a condition, or a value in an example"
    if link.sign not in ("=", "~"):
        yield "it may be a condition, or rest on one"
    if left.free != right.free or _numbers_members(left) != _numbers_members(right):
        yield "its sides may speak of different observations"
    letters = {name for name in found.unknown(left) | found.unknown(right) if parts(name).letter not in "xyXY"}
    if is_formula(link, found):
        letters -= found.unknown(left)
    elif not link.stands_alone or is_rule:
        letters = {name for name in letters if "#" in name or not name.islower() or parts(name).accent}
    if letters := letters | one_sided(found) | _dropped(link, found):
        yield f"the text may have more to say of {listed(letters)}"
    if not at.sentence.cues.isdisjoint(LIMITING):
        yield "its sentence may limit it to a special case"
    if found.model and not at.paragraph.cues.isdisjoint({"rival", "several", "origin", "centred", "binary"}):
        yield "its passage may be about another model or estimator"
    if any(not each.is_first and each.role == "value" for each in at.links) or _has_new_numerals(left, right):
        yield "it may be a worked example"
    subject = (
        found.entries.get(left.data) if link.is_first and left.op == "sym" and left.data not in found.firm else None
    )
    if subject and subject.start not in at.paragraph:
        yield f"it may give {listed({left.data})} a new meaning"
    after = link.following
    if link.is_first and after and evidence.holds(after, choices):
        yield "the rest of its chain agrees with it, so it may rest on a set-up that was not understood"
    borrowed = [*found.conventional, *[name for name, entry in found.entries.items() if entry.start not in at.passage]]
    for name in borrowed:
        is_sure = name in found.firm and (found.model in evidence.ledger.models or is_formula(link, found))
        if name in link.names and not is_sure and not evidence.confirms(link, name, choices):
            yield f"no other step confirms what {listed({name})} is taken to mean"


def _dropped(link: Link, found: Interpretation) -> set[str]:
    """Letters with no formula that a later link of a chain gets rid of, as if it knew something of them."""
    left, right = found.terms[0].args
    gone = left.names - found.setting.reach(right) - found.setting.definitions.keys() - found.setting.size.names
    return set(gone - own_names(found.model) if found.model else gone) if link.previous else set()


def _is_worked_out(side: Term) -> bool:
    return "sum" in side.ops or has_moments(side)


def is_formula(link: Link, found: Interpretation) -> bool:
    """Whether its left side has a value of its own: a defined symbol or function, or a moment or a sum of one."""
    left = link.left.term or found.terms[0].args[0]
    subject = left.args[0] if left.op in (*MOMENTS, "sum", "log", "diff") else left
    subject = subject.args[0] if subject.op == "pow" else subject
    if subject.op == "call":
        return key_of(subject) in found.entries
    return subject.op == "sym" and (
        subject.data in found.entries or (subject.data in found.setting.definitions and not found.unknown(subject))
    )


def _numbers_members(term: Term) -> bool:
    """Whether it has an x_1 or x_2, or a sum up to a number."""
    return any(
        (part.op == "sym" and any(arg.op == "num" for arg in part.args))
        or (part.op == "sum" and part.args[3].op == "num")
        for part in term.walk()
    )


def _has_new_numerals(left: Term, right: Term) -> bool:
    numerals = [set(_numerals(side)) for side in (left, right)]
    return any(abs(value) > 2 or value.denominator > 1 for value in numerals[0] ^ numerals[1])


def _numerals(term: Term) -> Iterator[Fraction]:
    """Its numbers, less the exponents."""
    if term.op == "num":
        yield term.data
    for arg in term.args[:1] if term.op == "pow" else term.args:
        yield from _numerals(arg)
