"""The two judges agree on the limits of generated statistics, and on the laws of generated quadratic forms."""

from fractions import Fraction
from functools import reduce
from math import prod

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derivations.kernel.normaliser import Normaliser
from derivations.prover import holds
from derivations.terms.distributions import CHI_SQUARED, NORMAL, has_law
from derivations.terms.givens import assume as with_given
from derivations.terms.models import MODELS, i, x
from derivations.terms.operators import LIMITS, Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import N, add, equal, mean, node, num, sym, total
from numeric.judge import cross_check

briefly = settings(max_examples=40, derandomize=True, deadline=None)

MEANS = st.sampled_from([mean(x, i), mean(x**2, i), total((x - mean(x, i)) ** 2, i) / (N - 1), N / (N + 2), num(2)])
STATISTICS = st.recursive(
    MEANS,
    lambda parts: st.one_of(
        st.builds(lambda a, b: a + b, parts, parts),
        st.builds(lambda a, b: a * b, parts, parts),
        st.builds(lambda a, b: a / (1 + b**2), parts, parts),
    ),
    max_leaves=3,
)


@briefly
@given(statistic=STATISTICS, op=st.sampled_from(sorted(LIMITS)))
def test_the_kernels_limit_is_that_of_the_whole_population(statistic, op):
    normaliser, limit = Normaliser(MODELS["iid"]), node(op, statistic)
    found = normaliser.term(normaliser.value(limit))
    assert LIMITS.isdisjoint(found.ops)
    assert cross_check(equal(limit, found), MODELS["iid"]).status == "agrees"


VARIABLES = [sym(letter) for letter in "XYZ"]
STANDARD = reduce(with_given, [has_law(each, NORMAL, 0, 1) for each in VARIABLES], Setting()).assuming(
    Assumption("unrelated", tuple(VARIABLES))
)
# Some of these are orthogonal to each other, and some are not.
DIRECTIONS = st.sampled_from([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, -1, 0), (1, 1, 1), (1, 1, -2)])


@briefly
@given(directions=st.lists(DIRECTIONS, min_size=1, max_size=3), shift=st.sampled_from([0, 0, 0, 1]))
def test_a_sum_of_squares_is_chi_squared_just_if_it_has_the_moments(directions, shift):
    squares = [
        add(shift, *[weight * each for weight, each in zip(direction, VARIABLES, strict=True)]) ** 2
        * Fraction(1, sum(weight**2 for weight in direction))
        for direction in directions
    ]
    form, degrees = add(*squares), len(directions)
    moments = [equal(node(Op.E, form**r), prod(range(degrees, degrees + 2 * r, 2))) for r in (1, 2, 3)]
    statuses = {cross_check(each, STANDARD).status for each in moments}
    assume(statuses <= {"agrees", "differs"})
    assert holds(has_law(form, CHI_SQUARED, degrees), STANDARD) == (statuses == {"agrees"})
