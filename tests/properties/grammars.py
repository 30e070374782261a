"""Hypothesis strategies for terms: each grammar is a setting, its leaves, and the forms that are built on them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

from hypothesis import strategies as st

from derivations.terms.models import MODELS, beta_1, error, i, j, mu, sigma, x, x_bar, y
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ONE, ZERO, N, Term, equal, index, mean, node, num, sym, total

INDICES = (i, j, index("l"))
a, b, m, p = sym("a"), sym("b"), sym("m"), sym("p")
X, Y, Z = sym("X"), sym("Y"), sym("Z")
weight, every_x = sym("w_{#}", i), node(Op.ALL, data=x.data)
NUMBERS = tuple(num(value) for value in (1, 2, 3, -1, Fraction(1, 2)))


@dataclass(frozen=True)
class Grammar:
    """`complete` is whether the kernel must prove every true identity in it."""

    setting: Setting
    sequences: tuple[str, ...]
    scalars: tuple[Term, ...]
    forms: tuple[Form, ...]
    places: tuple[Term, ...] = ()
    conditions: tuple[tuple[Term, ...], ...] = ((),)
    complete: bool = True
    depth: int = 3


@dataclass(frozen=True)
class Builder:
    """Draws the parts of a term. `scope` holds the indices that a member may use."""

    draw: st.DrawFn
    grammar: Grammar
    depth: int
    scope: tuple[Term, ...] = (i,)

    def pick(self, *options):
        return self.draw(st.sampled_from(options))

    def place(self) -> Term:
        return self.pick(*self.scope[-1:] * 3, *self.scope, j, *self.grammar.places)

    def member(self) -> Term:
        return sym(self.pick(*self.grammar.sequences), self.place())

    def leaf(self) -> Term:
        if self.grammar.sequences and self.pick(True, True, False):
            return self.member()
        return self.pick(*self.grammar.scalars * 2, *NUMBERS)

    def term(self, *bound: Term) -> Term:
        if self.depth == 0:
            return replace(self, scope=(*self.scope, *bound)).leaf()
        inner = replace(self, depth=self.depth - 1, scope=(*self.scope, *bound))
        return self.pick(Builder.leaf, *self.grammar.forms)(inner)

    def bound(self, form: Callable[[Term, Term], Term]) -> Term:
        """A binder, whose index may well be one that is in use already."""
        over = self.pick(*INDICES)
        return form(self.term(over), over)

    def given(self) -> tuple[Term, ...]:
        return self.pick(*self.grammar.conditions)

    def low_degree(self) -> Term:
        return replace(self, depth=min(self.depth, 2)).term()


Form = Callable[[Builder], Term]

ARITHMETIC: tuple[Form, ...] = (
    lambda new: new.term() + new.term(),
    lambda new: new.term() - new.term(),
    lambda new: new.term() * new.term(),
    lambda new: new.leaf() * new.term(),
    lambda new: new.low_degree() ** 2,
)
SUMS: tuple[Form, ...] = (
    *[lambda new: new.bound(total)] * 3,
    lambda new: new.bound(mean),
    lambda new: node(Op.DELTA, new.place(), new.place()) * new.term(),
)
QUOTIENTS: tuple[Form, ...] = (
    lambda new: new.term() / new.pick(N, N - 1, a, total(x**2, i), sym("S_{xx}")),
    lambda new: new.term() / new.member(),
)
DERIVATIVES: tuple[Form, ...] = (
    lambda new: node(Op.DIFF, new.term(), new.pick(a, b, beta_1)),
    lambda new: node(Op.DIFF, new.term(), sym(new.pick("x_{#}", "y_{#}"), new.place())),
)
MOMENTS: tuple[Form, ...] = (
    *[lambda new: node(Op.E, new.term(), *new.given())] * 2,
    lambda new: node(Op.VAR, new.low_degree(), *new.given()),
    lambda new: node(Op.COV, new.low_degree(), new.low_degree(), *new.given()),
)


def _filtered(relation: str) -> Form:
    def form(new: Builder) -> Term:
        other = new.place()
        over = new.pick(*[each for each in INDICES if each is not other])
        return node(Op.SUM, new.term(over), over, ONE, N, node(relation, over, other))

    return form


def _pairs(new: Builder) -> Term:
    return total(node(Op.SUM, new.term(i, j), j, ONE, N, node(new.pick("<", ">", "<=", "!="), i, j)), i)


def _part(new: Builder) -> Term:
    first, last = new.pick((num(2), N), (ONE, N - 1), (ZERO, N), (ONE, N + 1), (ONE, num(3)), (ONE, m), (m + 1, N))
    return new.bound(lambda body, over: node(Op.SUM, body, over, first, last))


FUNCTIONS: tuple[Form, ...] = (
    lambda new: node(Op.SQRT, new.pick(new.term() ** 2, new.term(), new.term() ** 2 + 1)),
    lambda new: node(Op.ABS, new.term()),
    lambda new: node(Op.LOG, new.pick(sigma, new.term(), node(Op.EXP, new.leaf()), 2 * node(Op.PI) * sigma**2)),
    lambda new: node(Op.EXP, new.leaf() * new.pick(*NUMBERS)),
    lambda new: new.leaf() ** new.pick(N, -N / 2, num(Fraction(1, 2)), num(-1), num(Fraction(3, 2))),
    lambda new: new.term() / new.term(),
    lambda new: new.bound(lambda body, over: node(Op.PROD, body, over, ONE, N)),
    lambda new: node(Op.DIFF, new.term(), new.pick(a, sigma, sigma**2)),
)


def _constrained(setting: Setting, *relations: Term) -> Setting:
    return setting.assuming(*[Assumption("constraint", value=relation) for relation in relations])


_DATA, _FIT = ("x_{#}", "y_{#}", "z_{#}"), ("x_{#}", "y_{#}", "e_{#}", "k_{#}", r"\hat{y}_{#}")
_NOISE = ("x_{#}", "y_{#}", error.data, error.data)
_ESTIMATES = (sym(r"\hat{\beta}_{0}"), sym(r"\hat{\beta}_{1}"), sym("S_{xy}"), x_bar)
_PLACES = (ONE, num(2), N, ZERO, N + 1)
_SIMPLE, _ALGEBRA = MODELS["simple"], (*ARITHMETIC, *SUMS)
_PLAIN = Setting(random=frozenset("XYZ"))


def _errors(model: str) -> Grammar:
    return Grammar(MODELS[model], _NOISE, (a, sigma, mean(error, i)), (*_ALGEBRA, *MOMENTS * 2), _PLACES)


SCALAR = {
    "sums": Grammar(_SIMPLE, _DATA, (a, b, N, x_bar), _ALGEBRA, depth=4),
    "literal indices": Grammar(_SIMPLE, _DATA, (a, N, x_bar), _ALGEBRA, _PLACES),
    "quotients": Grammar(_SIMPLE, _DATA, (a, N, x_bar), (*_ALGEBRA, *QUOTIENTS), _PLACES[:3]),
    "fits": Grammar(_SIMPLE, _FIT, (N, *_ESTIMATES), _ALGEBRA, _PLACES[:3], depth=2),
    "derivatives": Grammar(_SIMPLE, _DATA, (a, b, beta_1, x_bar), (*_ALGEBRA, *DERIVATIVES * 2), _PLACES[:4]),
    "simple": _errors("simple"),
    "normal": _errors("normal"),
    "hetero": _errors("hetero"),
    "estimators": Grammar(_SIMPLE, _FIT, _ESTIMATES, (*_ALGEBRA, *MOMENTS * 2), _PLACES[:4], depth=2),
    "iid": Grammar(MODELS["iid"], ("x_{#}", "x_{#}", "w_{#}"), (mu, x_bar), (*_ALGEBRA, *MOMENTS * 2), _PLACES),
    "plain variables": Grammar(_PLAIN, (), (X, Y, Z, a), (*ARITHMETIC, *MOMENTS)),
    "left-out members": Grammar(_SIMPLE, _DATA, (a, N), (*_ALGEBRA, *[_filtered("!=")] * 3), _PLACES[:3]),
    "partial sums": Grammar(
        _SIMPLE,
        _DATA,
        (a, N),
        (*_ALGEBRA, _filtered("<"), _filtered(">="), _pairs, _part, _part),
        _PLACES,
        complete=False,
    ),
    "two samples": Grammar(
        _SIMPLE,
        ("x_{#}", "x_{#1}", "x_{#2}", "z_{#}"),
        (N, m),
        (*_ALGEBRA, lambda new: new.bound(lambda body, over: total(body, over, m))),
        complete=False,
    ),
    "functions": Grammar(_SIMPLE, _DATA, (a, sigma, N), (*_ALGEBRA, *FUNCTIONS), complete=False),
    "conditioning": Grammar(
        _PLAIN,
        (),
        (X, Y, Z, a),
        (*ARITHMETIC, *MOMENTS * 2),
        conditions=((), (X,), (X,), (X, Z), (X + Z,), (equal(X, b),)),
        complete=False,
    ),
    "conditioning on members": replace(
        _errors("normal"),
        setting=MODELS["iid"],
        sequences=("x_{#}",),
        scalars=(mu, x_bar),
        conditions=((), (sym(x.data, 1),), (x,), (x_bar,), (every_x,)),
        complete=False,
    ),
    "random regressors": replace(
        _errors("simple"), setting=MODELS["random"], conditions=((), (every_x,), (every_x,), (x,)), complete=False
    ),
    "the population line": Grammar(
        MODELS["population"],
        (),
        (sym("x"), sym("y"), sym(r"\varepsilon"), beta_1),
        (*ARITHMETIC, *MOMENTS * 2),
        conditions=((), (), (sym("x"),), (sym("y"),), (equal(sym("x"), a),)),
        complete=False,
    ),
    "constraints": Grammar(
        _constrained(_SIMPLE, equal(total(weight, i), 0), equal(total(weight * x, i), 1)),
        ("x_{#}", "w_{#}", "w_{#}", y.data),
        (a, x_bar),
        (*_ALGEBRA, *MOMENTS),
    ),
    "dummies": Grammar(
        _constrained(_SIMPLE, equal(x**2, x), node(Op.NE, i, j)), _DATA[:2], (a, x_bar), _ALGEBRA, _PLACES[:4]
    ),
}


@st.composite
def scalars(draw: st.DrawFn, grammar: Grammar) -> Term:
    new = Builder(draw, grammar, grammar.depth - 1)
    return new.pick(*grammar.forms)(new)


# Matrices, by their shapes.
def transposed(matrix: Term) -> Term:
    return node(Op.TRANSPOSE, matrix)


_SHAPES = {"A": (N, N), "B": (N, N), "V": (N, N), "C": (p, p), "D": (p, N), "Z": (N, p), "b": (p, ONE), "c": (N, ONE)}
MATRIX = replace(MODELS["matrix"], shapes={**MODELS["matrix"].shapes, **_SHAPES})
_A, _B, _D = map(sym, "ABD")
# Errors with variance σ²V, a projection A, a symmetric B, and D X = 0.
CONSTRAINED_MATRIX = _constrained(
    replace(
        MATRIX,
        assumptions=tuple(
            replace(fact, value=sigma**2 * sym("V")) if fact.kind == "variance" else fact for fact in MATRIX.assumptions
        ),
    ),
    equal(_A * _A, _A),
    equal(transposed(_B), _B),
    equal(_D * X, 0),
)
_MATRICES = {
    (N, N): (*map(sym, "ABHM"), node(Op.IDENTITY, N), node(Op.DIAG, weight, i, N)),
    (p, p): (sym("C"), (transposed(X) * X) ** -1, node(Op.IDENTITY, p)),
    (N, p): (X, Z),
    (p, N): (sym("D"), transposed(X)),
    (N, ONE): (*map(sym, ("c", "y", "e", r"\varepsilon")), node(Op.ONES, N), node(Op.COLUMN, x, i, N)),
    (p, ONE): (b, sym(r"\beta"), sym(r"\hat{\beta}")),
    (ONE, ONE): (sigma, N, num(2), x_bar),
}


@st.composite
def matrices(draw: st.DrawFn, shape: tuple[Term, Term] | None = None, depth: int = 3) -> Term:
    rows, columns = shape or draw(st.sampled_from(list(_MATRICES)))
    inner = draw(st.sampled_from((N, p, ONE)))

    def part(*sides: Term) -> Term:
        return draw(matrices(sides or (rows, columns), depth - 1))

    def leaf() -> Term:
        if (rows, columns) in _MATRICES:
            return draw(st.sampled_from(_MATRICES[rows, columns]))
        return transposed(draw(st.sampled_from(_MATRICES[columns, rows])))

    forms = [
        leaf,
        lambda: part() + part(),
        lambda: part() - part(),
        *[lambda: part(rows, inner) * part(inner, columns)] * 3,
        lambda: part(ONE, ONE) * part(),
        lambda: transposed(part(columns, rows)),
        lambda: node(Op.E, part()),
        lambda: node(Op.COV, part(rows, ONE), part(columns, ONE)),
    ]
    if rows is columns:
        forms += [lambda: part() ** -1, lambda: node(Op.VAR, part(rows, ONE))]
    if rows is columns is ONE:
        forms += [lambda: node(Op.ENTRY, node(Op.MATRIX, *[part() for _ in range(4)], data=2) ** -1, 1, 2)]
        forms += [lambda: node(Op.TRACE, part(inner, inner))] * 2
        forms += [lambda: node(Op.DET, part(inner, inner)), lambda: total(node(Op.ENTRY, part(N, N), i, i), i)]
    if (rows, columns) == (p, ONE):
        forms += [lambda: node(Op.DIFF, part(ONE, ONE), b)] * 2
    return draw(st.sampled_from(forms))() if depth else leaf()
