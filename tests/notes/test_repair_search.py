"""The two limits on the search for a repair, which no report shows."""

from functools import reduce

import pytest

from derivations.kernel.work_limits import WorkBudget
from derivations.latex import read
from derivations.notes.repair.quick_filter import QuickFilter
from derivations.notes.repair.search import EditableText, search_edits
from derivations.prover import holds
from derivations.terms.givens import assume
from derivations.terms.models import MODELS


def test_the_search_is_bounded():
    calls = []
    text = " + ".join(rf"a_{k} \bar{{x}}^2 (y_i - b_{k})" for k in range(10))
    assert search_edits([EditableText(text, 0, len(text))] * 2, lambda k, tree: calls.append(k), tries=25) is None
    assert 0 < len(calls) <= 25


@pytest.mark.parametrize(
    ("claim", "given", "rejected"),
    [
        (r"S_{xx} = \sum x_i^2 - n \bar x", [], True),
        (r"S_{xx} = \sum x_i^2 - n \bar x^2", [], False),
        (r"S_{xx} = \sum x_i^2", [r"\bar x = 0"], False),
        (r"S_{xx} \le \sum x_i^2", [], False),
    ],
)
def test_the_screen_rejects_only_what_the_prover_would(claim, given, rejected):
    claim, *given = read([claim, *given], MODELS["simple"])
    setting, screen = reduce(assume, given, MODELS["simple"]), QuickFilter(WorkBudget())
    screen.learn(claim, setting)
    assert screen.rejects(claim) == rejected != holds(claim, setting)
