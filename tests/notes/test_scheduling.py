"""Sharing the work changes nothing that is found."""

import pytest

from derivations import check
from derivations.notes import checker, scheduling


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


def test_a_fault_on_one_document_costs_no_other(tmp_path, monkeypatch):
    def failing(document, options):
        return read(document, options) if document.path.endswith("a.md") else 1 / 0

    read = checker.survey
    monkeypatch.setattr(checker, "survey", failing)
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text(r"So $\sum (x_i - \bar{x}) = 0$.")
    report = check(tmp_path)
    assert (report.counts, [problem.code for problem in report.problems]) == ({"proved": 1}, ["internal-error"])
