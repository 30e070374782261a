"""Sharing the work changes nothing that is found."""

import pytest

from derivations import check
from derivations.notes import scheduling
from derivations.notes.checker import DocumentChecker
from derivations.notes.report import CheckOptions
from derivations.notes.sources.loading import from_text


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_two_processes_find_what_one_does(platform, tmp_path, monkeypatch):
    def notes(numbers):
        return "".join(rf"So $\sum (x_i + {k}) = n \bar{{x}} + {k + (k % 50 == 0)} n$." + "\n\n" for k in numbers)

    (tmp_path / "long.md").write_text(notes(range(1, 131)))
    (tmp_path / "short.md").write_text(notes(range(148, 152)))
    alone, fractions = check(tmp_path), []
    monkeypatch.setattr(scheduling, "_CAN_FORK", scheduling._CAN_FORK and platform == "linux")
    shared = check(tmp_path, jobs=2, progress=fractions.append)
    assert shared.files == alone.files
    assert (len(shared.steps), shared.counts["proved"]) == (134, 131)
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)


def test_parts_may_be_judged_in_any_order():
    text = "".join(
        f"# {k}\nLet $g = a + {k}$. $g - a = {k} = a - a + {k}$, $E[\\hat\\beta_1] = \\beta_1$\n" for k in range(30)
    )
    plan = DocumentChecker(from_text(text, "notes.md"), CheckOptions())
    backwards = {part: plan.judge(part) for part in reversed(range(plan.parts))}
    assert plan.parts > 1
    fresh = DocumentChecker(from_text(text, "notes.md"), CheckOptions())
    in_order = fresh.report([fresh.judge(part) for part in range(fresh.parts)])
    assert plan.report([backwards[part] for part in range(plan.parts)]) == in_order
