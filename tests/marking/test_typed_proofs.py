"""Typed proofs get the verdicts with which they are labelled."""

import pytest

from tests.marking.typed_proofs import LabelledProof, labelled_proofs, marker_for

PROOFS = labelled_proofs()


@pytest.mark.parametrize(
    "proof", [each for each in PROOFS if each.label == "slip"], ids=lambda each: f"line {each.line}"
)
def test_a_slip_is_found(proof: LabelledProof) -> None:
    assert marker_for(proof.question).mark(proof.text).outcome == "false-step"
