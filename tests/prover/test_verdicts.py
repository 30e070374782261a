import json
from pathlib import Path

import pytest

from derivations import InputError, claims, prove
from derivations.prover import holds
from derivations.terms import models
from derivations.terms.randomness import with_random_letters

DATA = Path(__file__).parents[1] / "data"


def _cases():
    for line in (line for path in sorted(DATA.glob("verdicts*.txt")) for line in path.read_text("utf-8").splitlines()):
        if line and not line.startswith("#"):
            verdict, model, claim, *given = line.split(" ; ")
            yield pytest.param(verdict, model, claim, given, id=line)
    for path in (DATA / name for name in ("claims.jsonl", "exercises.jsonl", "hard.jsonl", "subjects.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            verdict = row.get("verdict") or ("proved" if row["true"] else "refuted")
            yield pytest.param(verdict, row["model"], row["claim"], row["given"], id=f"{path.stem}: {row['claim']}")


@pytest.mark.parametrize(("verdict", "model", "claim", "given"), list(_cases()))
def test_a_claim_gets_its_verdict(verdict, model, claim, given):
    if verdict == "refused":
        with pytest.raises(InputError):
            prove(claim, given, model)
        return
    result = prove(claim, given, model)
    assert result.verdict in (("refuted", "undecided") if verdict == "never" else (verdict,)), result.reason
    if verdict in ("refuted", "never"):
        # A sample may refute a claim before the kernel sees it, so the kernel is also asked alone.
        reading = claims.read([claim], given, models.model(model))
        links = claims.links(reading.terms[0])
        assert not all(holds(link, with_random_letters(reading.setting, link)) for link in links)
