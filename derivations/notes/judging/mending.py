"""The smallest edit to a false step, or to a definition that it uses, after which it is proved."""

from derivations.notes.reading.claims import Frame
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices
from derivations.notes.reading.statements import Link
from derivations.notes.report import Fix


def mend(evidence: Evidence, link: Link, choices: Choices, frame: Frame) -> Fix | None:
    return None
