"""A formula for a symbol that already has a meaning: is it a claim, or does the author give the symbol a new one?"""

from dataclasses import replace

from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Interpretation
from derivations.notes.reading.ledger import Entry, enter
from derivations.notes.reading.roles import is_explicit
from derivations.notes.reading.solving import solving, supposed
from derivations.notes.reading.statements import Link
from derivations.notes.reading.symbols import parts


def _is_estimate(name: str, found: Interpretation) -> bool:
    return found.model is not None and (name in found.model.estimates or parts(name)[:2] == ("hat", r"\beta"))


def _restates(link: Link, entry: Entry, found: Interpretation) -> bool:
    """Whether it only says what the symbol is taken to mean, so that to prove it would be to prove nothing."""
    name = entry.name
    meaning = found.setting.definitions.get(name)
    if _is_estimate(name, found) and name not in found.entries:
        return False
    is_led = is_explicit(link) or (
        "defining" in link.statement.cues and link.stands_alone and name not in found.entries
    )
    is_custom = (
        name in found.conventional and not found.conventional[name].firm and "asserting" not in link.statement.cues
    )
    return is_led or is_custom or (meaning is not None and meaning.body is entry.body and name not in found.entries)


def settle(evidence: Evidence, link: Link, entry: Entry) -> None:
    """Give the link its role, and enter what it may define."""
    ledger, name, at = evidence.ledger, entry.name, link.statement
    found = evidence.read(link, {})
    entries = ledger.entries[name]
    old = found.entries.get(name)
    convention = found.conventional.get(name)
    if evidence.is_true(found):
        is_given = _restates(link, entry, found)
        link.role = "definition" if is_given else "claim"
        if not _is_estimate(name, found) and (is_given or not old or old.start not in at.passage):
            # The meaning stays as it was, but this passage now vouches for it.
            enter(entries, replace(old, start=entry.start) if old else entry)
        return
    key = name if name in found.questions or not convention else convention.key
    own = found.questions[key].answers if key in found.questions else ()
    is_near = old is not None and old.start in at.passage
    if not _is_estimate(name, found) and any(evidence.holds(link, {key: answer}) for answer in own):
        link.role = "definition"
        enter(entries, entry)
        return
    frame = solving(ledger, link)
    if frame and (name in frame.unknowns or name in dict(frame.aliases)):
        enter(
            entries,
            replace(
                entry, start=at.position + 1, standing="tentative" if evidence.holds(link, {}, frame) else "doubted"
            ),
        )
        return
    if (hypotheses := supposed(ledger, link)).hypotheses and evidence.holds(link, {}, hypotheses):
        return
    models = found.questions["model"].answers if "model" in found.questions else ()
    if any(evidence.holds(link, {"model": model}) for model in models[1:] if model):
        enter(entries, replace(entry, start=at.position + 1, standing="doubted"))
        return
    left, right = found.terms[0].args if link.left.term and name in link.left.term.names else found.terms[0].args[::-1]
    has_news = bool(found.unknown(right) - found.unknown(left)) or bool(found.opaque)
    is_firm = name in found.firm and (old is None or old.standing == "stated")
    is_rival = _is_estimate(name, found) and not at.paragraph.cues.isdisjoint({"rival", "origin", "reverse"})
    is_led = is_explicit(link) or ("defining" in at.cues and not is_firm)
    if has_news or is_rival or (is_led and not is_firm) or not (is_firm or is_near):
        link.role = "definition"
        enter(entries, entry if is_led or not (old or is_firm) else replace(entry, standing="tentative"))
    else:
        enter(entries, replace(entry, start=at.position + 1, standing="doubted"))
