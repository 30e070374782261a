"""A form with no sure meaning is refused or left undecided, and is not given a meaning that proves a false claim."""

import pytest

from derivations import prove
from derivations.errors import InputError

REFUSED = {
    "blanks among ones": r"\begin{pmatrix} 1 & & 1 \\ & \ddots & \\ 1 & & 1 \end{pmatrix} = \mathbf{1}\mathbf{1}'",
    "a one off the diagonal": (
        r"\begin{pmatrix} 1 & 0 & \cdots & 0 \\ \vdots & & \ddots & \vdots \\"
        r" 0 & 1 & \cdots & 0 \\ 0 & 0 & \cdots & 1 \end{pmatrix} = I"
    ),
    "an entry with no matrices": "(a + b)_i = a_i + b_i",
    "an underline beside none": r"\overline{x} - \underline{x} = \bar x - x",
    "a derivative by a subscript": r"\frac{\partial}{\partial \theta} (\theta p_\theta) = p_\theta",
}


@pytest.mark.parametrize("claim", REFUSED.values(), ids=REFUSED)
def test_a_form_with_no_sure_meaning_is_refused(claim):
    with pytest.raises(InputError):
        prove(claim)


def test_a_sequence_is_no_constant_under_an_integral_over_its_index():
    assert prove(r"\int_0^1 y_t dt = y_t").verdict == "undecided"


def test_a_given_square_does_not_settle_the_sign_of_any_letter():
    assert prove(r"z \ge 0", given=[r"z^2 = \bar x^2"]).verdict != "proved"
