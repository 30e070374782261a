import json
from pathlib import Path

import pytest

from derivations import InputError, prove
from numeric import judge
from tests.prover.verdict_table import cases, subjects

DATA = Path(__file__).parents[1] / "data"


def _cases():
    for subject in subjects():
        for case in cases(subject):
            yield pytest.param(*case, id=f"{subject}.txt: " + " ; ".join([*case[:3], *case.given]))
    for path in (DATA / f"{name}.jsonl" for name in ("claims", "exercises", "hard", "subjects", "second_subjects")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            verdict = row.get("verdict") or ("proved" if row["true"] else "refuted")
            yield pytest.param(verdict, row["model"], row["claim"], row["given"], id=f"{path.stem}: {row['claim']}")


@pytest.mark.parametrize(("verdict", "model", "claim", "given"), list(_cases()))
def test_a_claim_gets_its_verdict(verdict, model, claim, given, monkeypatch):
    if verdict == "refused":
        with pytest.raises(InputError):
            prove(claim, given, model)
        return
    result = prove(claim, given, model)
    assert result.verdict in (("refuted", "undecided") if verdict == "never" else (verdict,)), result.reason
    if verdict in ("refuted", "never"):
        # A sample may refute a claim before the kernel sees it, so the kernel is also asked alone.
        monkeypatch.setattr(judge, "cross_check", lambda *_: judge.Check("agrees"))
        monkeypatch.setattr(judge, "find_counterexample", lambda *_: None)
        assert prove(claim, given, model).verdict != "proved"
