"""Sharing the work changes nothing that is found."""

import pytest

from derivations import check
from derivations.notes import scheduling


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
    assert shared.counts == {"proved": 131, "refuted": 3}
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)
