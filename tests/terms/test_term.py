import pickle

import pytest

from derivations.terms.models import i, j, x, y
from derivations.terms.term import index, substitute, sym, total


def test_equal_terms_are_one_object_even_through_pickle():
    assert pickle.loads(pickle.dumps(total(x * y, i))) is total(x * y, i)


def test_a_term_cannot_be_changed():
    with pytest.raises(AttributeError):
        x.data = "y_{#}"


def test_substitution_does_not_capture_a_free_index():
    assert substitute(total(sym("a") * x, i), {sym("a"): y}) is total(y * substitute(x, {i: j}), j)


def test_substitution_leaves_a_bound_index_alone():
    assert substitute(x * total(x, i), {i: index("l")}) is sym("x_{#}", index("l")) * total(x, i)
