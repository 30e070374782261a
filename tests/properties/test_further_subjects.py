"""The judges agree on seeded terms with written-out matrices, matrix limits, opaque pieces and triangular sums.

The kernel's signs are also tried on samples, and its independence of quadratic forms against Craig's theorem.
"""

from itertools import product
from random import Random

import pytest

from derivations.kernel.laws.gaussian_forms import GaussianForms
from derivations.kernel.matrices import inverses
from derivations.kernel.matrices.explicit import ExplicitMatrices
from derivations.kernel.matrices.limits import MatrixLimits
from derivations.kernel.moments import operators as moment_rules
from derivations.kernel.moments.limits import LeadingTerm
from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.indices import Indices
from derivations.kernel.scalar.sign_sets import STATED_SIGN
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.prover import holds, search
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ONE, ZERO, N, Term, add, equal, index, node, num, sym, total
from numeric.judge import cross_check, find_counterexample
from tests.properties.normal_forms import written

i, j, t, s = map(index, "ijts")
X, Y, Z, c, p, u = map(sym, "XYZcpu")
TERMS_TRIED = 40


def constrained(setting, *relations):
    return setting.assuming(*[Assumption("constraint", value=each) for each in relations])


def transposed(matrix):
    return node(Op.TRANSPOSE, matrix)


def times(*factors):
    return Term(Op.MUL, factors)


def written_out(draw):
    """A trace, a determinant or an entry of A'DB, for a diagonal D and two matrices that are given by their columns."""

    def entry():
        return draw.choice([ONE, sym("x_{#}", i), sym("y_{#}", i), sym("x_{#}", i) ** 2 + c, i])

    def two_columns():
        return node(Op.MATRIX, *[node(Op.COLUMN, entry(), i, N) for _ in range(2)], data=2)

    square = times(transposed(two_columns()), node(Op.DIAG, entry(), i, N), two_columns())
    square = draw.choice([square, square + node(Op.IDENTITY, 2), times(square, transposed(square)), square**-1])
    return draw.choice([node(Op.TRACE, square), node(Op.DET, square), node(Op.ENTRY, square, 1, 2)])


GRAM, SCORE = times(transposed(X), X), times(transposed(X), u)


def matrix_limit(draw):
    """The limit of a number such as u'X (X'X)⁻¹ X'u / n, beside the two limits that it rests on."""
    middle, order = draw.choice([(GRAM, 3), (GRAM**-1, 1), ((GRAM / N) ** -1, 2), (GRAM + N * GRAM, 4)])
    statistic = times(transposed(SCORE), middle, SCORE) / (N + draw.choice([0, 1])) ** (order + draw.choice([0, 0, 1]))
    named = times(transposed(node(Op.PLIM, SCORE / N)), node(Op.PLIM, GRAM / N), node(Op.PLIM, SCORE / N))
    return node(Op.PLIM, statistic) + named


def determinant_of_a_sum(draw):
    """The determinant of a multiple of I or of an inverse, plus a multiple of a product of matrices."""
    factors = [Y, Z, transposed(Y), Z**-1, times(X, transposed(X)), times(u, transposed(u))]
    first = draw.choice([1, 1, 2, -3]) * draw.choice([node(Op.IDENTITY, N), Y**-1, Z**-1, Z])
    return node(Op.DET, first + draw.choice([ONE, c]) * times(*draw.choices(factors, k=draw.choice([2, 3]))))


def with_opaque_pieces(draw):
    """A moment, or a sum, of a product with an unknown function."""

    def unknown(*arguments):
        return node(Op.OPAQUE, draw.choice(arguments), data="g")

    member = sym("x_{#}", i)
    body = unknown(X, X + Y - Y, c, c * Z) * draw.choice([X, Y, Z, unknown(X, Z)])
    return draw.choice(
        [
            node(Op.E, body, *draw.choice([(), (X,), (Z,), (X, Z)])),
            node(Op.COV, body, draw.choice([X, Z, unknown(c)])),
            total(unknown(member, c, member - member) * (member + c), i),
        ]
    )


def triangular(draw):
    """Two sums over t of a sum that ends near t, so that what is learned of t in one could reach the other."""

    def one():
        skipped, short = draw.choice([0, 1, 2]), draw.choice([0, 1])
        body = draw.choice([ONE, sym("x_{#}", s), node(Op.DELTA, s, t - 1), node(Op.DELTA, s, 2), s * sym("x_{#}", t)])
        inner = node(Op.SUM, body, s, 1 + skipped, t - 1 if short else t)
        return node(Op.SUM, draw.choice([inner, inner, node(Op.DELTA, t, 1)]), t, max(1, skipped + short), N)

    return one() + one()


KINDS = {
    "written-out matrices": (written_out, Setting()),
    "matrix limits": (matrix_limit, Setting(shapes={"X": (N, p), "u": (N, ONE)})),
    "determinants": (determinant_of_a_sum, Setting(shapes={"X": (N, p), "u": (N, ONE), "Y": (N, N), "Z": (N, N)})),
    "opaque pieces": (with_opaque_pieces, Setting(random=frozenset("XYZ")).assuming(Assumption("unrelated", (X, Z)))),
    "triangular sums": (triangular, Setting()),
}


def statuses(kind):
    """What `numeric` says of each seeded term's being equal to its normal form."""
    build, setting = KINDS[kind]
    for seed in range(TERMS_TRIED):
        term, normaliser = build(Random(seed)), Normaliser(setting)
        try:
            normaliser.prepare(equal(term, term))
            normal = written(normaliser.term(normaliser.value(term)))
        except (OutOfReachError, UndefinedError):
            continue
        sizes = [each for each in normaliser.conditions.collected() if each.args[0] is N]
        yield cross_check(equal(term, normal), constrained(setting, *sizes)).status


@pytest.mark.parametrize("kind", KINDS)
def test_a_normal_form_has_the_value_of_its_term(kind):
    found = list(statuses(kind))
    assert "differs" not in found
    assert found.count("agrees") >= TERMS_TRIED // 3


_of_piece = MatrixLimits._of_piece
FAULTS = {
    "a diagonal matrix is the identity": (
        "written-out matrices",
        ExplicitMatrices,
        "column_or_diagonal",
        lambda self, op, entry, at, real=ExplicitMatrices.column_or_diagonal: real(
            self, op, entry.ring.one if op == Op.DIAG else entry, at
        ),
    ),
    "a word under a determinant may be reversed": (
        "determinants",
        inverses,
        "rotations",
        lambda word: [word[::-1] if all(each.names <= {"Y", "Z"} for each in word) else word],
    ),
    "no piece grows": (
        "matrix limits",
        MatrixLimits,
        "_of_piece",
        lambda *arguments: LeadingTerm(0, _of_piece(*arguments).coefficient),
    ),
    "every position is in range": ("triangular sums", Indices, "is_in_range", lambda *_: True),
}


@pytest.mark.parametrize(("kind", "owner", "name", "fault"), FAULTS.values(), ids=FAULTS)
def test_a_fault_planted_in_the_kernel_is_noticed(kind, owner, name, fault, monkeypatch):
    monkeypatch.setattr(owner, name, fault)
    assert "differs" in statuses(kind)


SIGNED = constrained(Setting(random=frozenset("XY")), node(Op.NE, X, 0), node(Op.GT, Y, 0), node(Op.LT, c, 0))


def false_signs():
    """Yield each relation with 0 that the kernel's signs show for a moment, and that a sample refutes."""
    for op, body in product((Op.E, Op.VAR), (X, Y, c * Y, X * Y, X**2, c * X, Y - c)):
        sign = Normaliser(SIGNED).signs.of(node(op, body))
        strongest = next(
            (each for each in (Op.GT, Op.LT, Op.NE, Op.GE, Op.LE) if sign.implies(STATED_SIGN[each])), None
        )
        if strongest and find_counterexample(claim := node(strongest, node(op, body), ZERO), SIGNED, shrink=False):
            yield claim


def test_the_sign_of_a_moment_holds_on_every_sample():
    assert list(false_signs()) == []


def test_a_mean_that_is_given_the_sign_of_its_values_is_noticed(monkeypatch):
    monkeypatch.setattr(moment_rules, "_sign_of_mean", lambda sign: sign)
    assert next(false_signs()) is node(Op.NE, node(Op.E, X), ZERO)


NORMALS = Setting(random=frozenset(["z_{#}"])).assuming(
    Assumption("mean", (sym("z_{#}", i),), ZERO),
    Assumption("variance", (sym("z_{#}", i),), ONE),
    *[Assumption(kind, (sym("z_{#}", i),)) for kind in ("normal", "independent")],
)
# Each stands twice on the diagonal of a 4×4 matrix, so that its form has no factors. The last two anticommute.
BLOCKS = [((1, 0), (0, 0)), ((0, 0), (0, 1)), ((1, 1), (1, 1)), ((1, -1), (-1, 1)), ((1, 0), (0, -1)), ((0, 1), (1, 0))]


def quadratic_form(block):
    cells = product((1, 3), range(2), range(2))
    return add(*[block[r][k] * sym("z_{#}", num(first + r)) * sym("z_{#}", num(first + k)) for first, r, k in cells])


def misjudged_pairs():
    """Yield the pairs of blocks for which the kernel's verdict on independence is not that AB = 0."""
    search._answer_and_work.cache_clear()
    for a, b in product(BLOCKS, repeat=2):
        is_zero = not any(sum(a[r][m] * b[m][k] for m in range(2)) for r, k in product(range(2), repeat=2))
        if holds(node(Op.INDEPENDENT, quadratic_form(a), quadratic_form(b)), NORMALS) != is_zero:
            yield a, b
    search._answer_and_work.cache_clear()


def test_two_quadratic_forms_are_independent_just_if_the_product_of_their_matrices_is_zero():
    assert list(misjudged_pairs()) == []


def test_gradients_that_are_compared_at_one_point_are_noticed(monkeypatch):
    monkeypatch.setattr(GaussianForms, "gamma_at_two_points", GaussianForms.gamma)
    assert list(misjudged_pairs()) == [(BLOCKS[4], BLOCKS[5]), (BLOCKS[5], BLOCKS[4])]
