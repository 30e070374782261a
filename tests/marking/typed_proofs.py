"""Reading tests/data/typed_proofs.txt."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from derivations.keys.algebra import key_derivation
from derivations.keys.problem_set import QuestionSpec
from derivations.marking.problem import problem_of
from derivations.marking.proofs.marker import ProofMarker
from derivations.terms.notation import notation

PROOFS = Path(__file__).parents[1] / "data" / "typed_proofs.txt"


@dataclass(frozen=True)
class LabelledProof:
    question: str
    label: str
    is_left_to_teacher: bool
    is_missed: bool
    text: str
    line: int


def labelled_proofs(path: Path = PROOFS) -> list[LabelledProof]:
    text, found, question = path.read_text(encoding="utf-8"), [], ""
    for block in re.finditer(r"(?m)^## (.*)|^# ([a-z]+)(, teacher|, missed)?\n((?:[^#\n].*\n|\n)*)", text):
        if block[1]:
            question = block[1]
        else:
            line = text.count("\n", 0, block.start()) + 1
            fate = block[3] == ", teacher", block[3] == ", missed"
            found.append(LabelledProof(question, block[2], *fate, block[4].strip(), line))
    return found


@cache
def marker_for(question: str) -> ProofMarker:
    """The marker for a question such as "prove = slope-variance; notation = wooldridge"."""
    pairs = [pair.split(" = ", 1) for pair in question.split("; ")]
    keys, given = dict(pairs), [value for key, value in pairs if key == "given"]
    kind, lemmas = "prove" if "prove" in keys else "claim", keys.get("lemmas") != "false"
    spec = QuestionSpec(kind, keys[kind], given=tuple(given), model=keys.get("model", "simple"), lemmas=lemmas)
    derivation = key_derivation(spec, notation(keys.get("notation", "default")))
    return ProofMarker(problem_of(derivation, [derivation.answer], lemmas))
