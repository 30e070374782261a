"""Terms to and from SymPy expressions. No text is ever evaluated: a name is only matched against patterns."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from operator import mul as times
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from derivations.errors import InputError
from derivations.terms.operators import BINDERS, Op, Operator
from derivations.terms.term import ONE, N, Term, add, fresh_index, index, mean, mul, node, num, sym

MAX_DEPTH = 100
Shapes = Mapping[str, tuple[Term, Term]]
_N = sympy.Symbol("n")

_GREEK = (
    "alpha|beta|gamma|delta|varepsilon|epsilon|zeta|eta|theta|iota|kappa|lambda|lamda|mu|nu|xi|pi|rho|sigma|tau|"
    "upsilon|phi|chi|psi|omega|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Phi|Psi|Omega|eps"
)
_RESPELLED = {"epsilon": "varepsilon", "eps": "varepsilon", "lamda": "lambda"}
_ACCENT = "(?:_?(hat|bar|tilde))?"
# beta_hat_1, betahat1, beta1_hat, xbar, S_xx
_PLAIN = re.compile(rf"({_GREEK}|[A-Za-z]|[A-Z]+){_ACCENT}(?:_?([0-9]+)|_([A-Za-z0-9]+?))?{_ACCENT}")
_NAMES = {"Sxx": "S_{xx}", "Sxy": "S_{xy}", "Syy": "S_{yy}", "SXX": "S_{xx}", "SXY": "S_{xy}", "SYY": "S_{yy}"}
_SQUARES = {"sigma2": r"\sigma", "sigma2_hat": r"\hat{\sigma}", "sigma2hat": r"\hat{\sigma}", "R2": "R", "s2": "s"}
_MEMBER = re.compile(r"(x|y|e|k|\\varepsilon|\\hat\{y\})_\{([0-9]+|n)\}|(.+)_\{([ij])\}")
_RELATIONS = {Op.EQ: "Equality", Op.NE: "Unequality", Op.LT: "StrictLessThan", Op.LE: "LessThan"}
_RELATIONS |= {Op.GT: "StrictGreaterThan", Op.GE: "GreaterThan"}
# Operations with the same arguments on both sides, and their classes in SymPy.
_CLASSES = {
    Op.LOG: "log",
    Op.EXP: "exp",
    Op.ABS: "Abs",
    Op.TRANSPOSE: "Transpose",
    Op.TRACE: "Trace",
    Op.DET: "Determinant",
}
_OPS = {name: op for op, name in {**_RELATIONS, **_CLASSES}.items()}
_SIGNS = {
    "zero": Op.EQ,
    "positive": Op.GT,
    "negative": Op.LT,
    "nonnegative": Op.GE,
    "nonpositive": Op.LE,
    "nonzero": Op.NE,
}
_INDICES = sympy.symbols("i j l k")
_MOMENTS = {"E": Op.E, "Expectation": Op.E, "Var": Op.VAR, "Variance": Op.VAR, "Cov": Op.COV, "Covariance": Op.COV}
_MOMENTS |= {"ExpectationMatrix": Op.E, "VarianceMatrix": Op.VAR, "CrossCovarianceMatrix": Op.COV}


def _canonical(name: str) -> str:
    r"""The default notation's name for beta1_hat, or for \hat\beta_1."""
    if match := _PLAIN.fullmatch(_NAMES.get(name, name)):
        stem, accent, number, label, late_accent = match.groups()
        stem = "\\" + _RESPELLED.get(stem, stem) if re.fullmatch(_GREEK, stem) else stem
        for mark in filter(None, (accent, late_accent)):
            stem = f"\\{mark}{{{stem}}}"
        return f"{stem}_{{{number or label}}}" if number or label else stem
    name = _NAMES.get(name, name).replace(r"\epsilon", r"\varepsilon").replace(r"\widehat", r"\hat")
    name = re.sub(r"(\\(?:hat|bar|tilde)) ?(\\[A-Za-z]+|(?<= )[A-Za-z])", r"\1{\2}", name)
    return re.sub(r"([_^])(\w)", r"\1{\2}", name)


def _sequence(name: str, slots: int) -> str:
    """The name with a # for each index. A dot in the name shows where one goes."""
    if r"\cdot" in name:
        return re.sub(r"\\cdot ?", "#", name)
    head, caret, above = name.partition("^")
    stem, _, label = head.partition("_{")
    return f"{stem}_{{{'#' * slots}{label[:-1]}}}{caret}{above}"


class _Reader:
    def __init__(self, expression: Any) -> None:
        self.bound: dict[Any, Term] = {}
        self.sizes = {"n", "N", "m"}
        self.indices = {index(name) for name in "ij"}
        waiting = [(expression, 0)]
        while waiting:
            part, depth = waiting.pop()
            if depth > MAX_DEPTH:
                raise InputError(f"this SymPy expression is nested more than {MAX_DEPTH} deep")
            waiting += [(arg, depth + 1) for arg in part.args]
            if isinstance(part, sympy.Sum | sympy.Product):
                self.sizes |= {each.name for limit in part.limits for each in limit[-1].free_symbols}
            elif isinstance(part, sympy.Symbol):
                self.indices.add(index(part.name))

    def position(self, part: Any) -> Term:
        if part in self.bound:
            return self.bound[part]
        if isinstance(part, sympy.Idx | sympy.Symbol) and part.name not in self.sizes - {"i", "j"}:
            return index(part.name)
        return add(*map(self.position, part.as_ordered_terms())) if isinstance(part, sympy.Add) else self.term(part)

    def symbol(self, part: Any) -> Term:
        if part in self.bound or isinstance(part, sympy.Idx) or part.name in ("i", "j"):
            return self.position(part)
        if isinstance(part, sympy.Dummy):
            return sym(f"{_canonical(part.name)}^{{({part.dummy_index})}}")
        if part.name in _SQUARES:
            return sym(_SQUARES[part.name]) ** 2
        name = _canonical(part.name)
        if match := re.fullmatch(r"\\bar\{(.+)\}", name):
            return mean(sym(_sequence(match[1], 1), index("i")), index("i"))
        if match := _MEMBER.fullmatch(name):
            at = sympy.Integer(match[2]) if (match[2] or "").isdigit() else sympy.Symbol(match[2] or match[4])
            if str(at) in [each.name for each in self.bound]:
                raise InputError(f"the Symbol {part.name} does not vary with the sum's index: use an IndexedBase")
            return sym(_sequence(match[1] or match[3], 1), self.position(at))
        return sym(name)

    def big(self, op: Operator, body: Any, limits: list[Any]) -> Term:
        """SymPy lists the innermost limits first."""
        if not limits:
            return self.term(body)
        variable, first, last = limits[-1]
        ends, outer = (self.term(first), self.term(last)), self.bound
        over = index(variable.name)
        if isinstance(variable, sympy.Dummy):
            over = fresh_index(self.indices | set(outer.values()))
        self.bound = {**outer, variable: over}
        inside = self.big(op, body, limits[:-1])
        self.bound = outer
        return node(op, inside, over, *ends)

    def product(self, factors: tuple[Any, ...]) -> Term:
        above, below = [], []
        for factor in factors:
            if factor.is_Pow and not factor.is_Matrix and factor.exp.is_negative:
                below.append(self.term(factor.base) if factor.exp == -1 else self.power(factor.base, -factor.exp))
            else:
                above.append(self.term(factor))
        negative = len(factors) > 1 and above[:1] == [num(-1)]
        term = mul(*above[negative:]) / mul(*below) if below else mul(*above[negative:])
        return -term if negative else term

    def power(self, base: Any, exponent: Any) -> Term:
        return node(Op.SQRT, self.term(base)) if exponent == sympy.S.Half else self.term(base) ** self.term(exponent)

    def moment(self, op: Operator, part: Any) -> Term:
        arguments = [
            Term(Op.ALL, (), _sequence(_canonical(arg.name), 1))
            if isinstance(arg, sympy.IndexedBase)
            else self.term(arg)
            for arg in part.args
        ]
        if len(arguments) < (2 if op == "Cov" else 1):
            raise InputError(f"{part} lacks an argument")
        return node(op, *arguments)

    def term(self, part: Any) -> Term:
        kind = type(part).__name__
        if kind in _MOMENTS:
            return self.moment(_MOMENTS[kind], part)
        if kind in _OPS:
            return node(_OPS[kind], *map(self.term, part.args))
        match part:
            case sympy.Rational():
                return num(Fraction(part.p, part.q))
            case sympy.Float():
                if abs(part) > 1e300 or 0 < abs(part) < 1e-300:
                    raise InputError(f"the number {part} is out of range")
                return num(Fraction(str(part)))
            case sympy.Symbol() | sympy.Idx():
                return self.symbol(part)
            case sympy.Indexed():
                return sym(_sequence(_canonical(part.base.name), part.rank), *map(self.position, part.indices))
            case sympy.MatrixSymbol():
                return sym(_canonical(part.name))
            case sympy.Add():
                return add(*map(self.term, part.args if part.is_Matrix else part.as_ordered_terms()))
            case sympy.Mul():
                return self.product(part.args)
            case sympy.Pow() if part.exp.is_negative:
                return self.product((part,))
            case sympy.Pow() | sympy.MatPow():
                return self.power(part.base, part.exp)
            case sympy.Sum() | sympy.Product():
                return self.big(Op.SUM if kind == "Sum" else Op.PROD, part.function, list(part.limits))
            case sympy.Derivative() if part.derivative_count.is_Integer and part.derivative_count <= MAX_DEPTH:
                return reduce(lambda body, by: node(Op.DIFF, body, self.term(by)), part.variables, self.term(part.expr))
            case sympy.KroneckerDelta():
                return node(Op.DELTA, *map(self.position, part.args[:2]))
            case sympy.And():
                return node(Op.AND, *map(self.term, part.args))
            case AppliedUndef() if all(self.position(arg).op == Op.INDEX for arg in part.args) and self.bound:
                return sym(_sequence(_canonical(kind), len(part.args)), *map(self.position, part.args))
        return self.rarer(kind, part)

    def rarer(self, kind: str, part: Any) -> Term:
        if part is sympy.pi:
            return Term(Op.PI)
        if part is sympy.E:
            return node(Op.EXP, 1)
        if kind in ("Identity", "ZeroMatrix"):
            return node(Op.IDENTITY, self.term(part.rows)) if kind == "Identity" else num(0)
        if kind == "OneMatrix":
            column = node(Op.ONES, self.term(part.rows))
            return column if part.cols == 1 else column * node(Op.TRANSPOSE, node(Op.ONES, self.term(part.cols)))
        if kind == "MatrixElement":  # SymPy counts rows from 0. An entry of a 1x1 matrix is its value.
            at = [self.position(each + 1) for each in (part.i, part.j)]
            return (
                self.term(part.parent) if part.parent.shape == (1, 1) else node(Op.ENTRY, self.term(part.parent), *at)
            )
        if kind == "BlockMatrix" or isinstance(part, sympy.MatrixBase):
            entries = part.blocks if kind == "BlockMatrix" else part
            return node(Op.MATRIX, *map(self.term, entries), data=entries.cols)
        if kind == "UnevaluatedExpr" or (kind == "RandomSymbol" and not part.pspace.args):
            return self.term(part.args[0])
        causes = {
            "RandomSymbol": "its law would be lost: use a Symbol, and state its moments as givens",
            "BooleanTrue": "SymPy has already decided the relation: build it with evaluate=False",
        }
        causes["BooleanFalse"] = causes["BooleanTrue"]
        raise InputError(f"cannot read the SymPy expression {part}: {causes.get(kind, f'{kind} is not supported')}")


def _checked(expression: object) -> Any:
    if isinstance(expression, sympy.MatrixBase):
        return expression.as_immutable()
    if not isinstance(expression, sympy.Basic):
        hint = ": write sympy.Eq(a, b), not a == b" if isinstance(expression, bool) else ""
        raise InputError(f"expected LaTeX or a SymPy expression, not {type(expression).__name__}{hint}")
    return expression


def from_sympy(expression: object) -> Term:
    """The term for a SymPy expression or relation, with names such as beta1_hat and xbar in the default notation."""
    expression = _checked(expression)
    return _Reader(expression).term(expression)


def shapes_of(expression: object) -> dict[str, tuple[Term, Term]]:
    """The rows and columns of each MatrixSymbol in it."""
    matrices = sorted(_checked(expression).atoms(sympy.MatrixSymbol), key=str)
    return {_canonical(each.name): (from_sympy(each.rows), from_sympy(each.cols)) for each in matrices}


def facts_of(expression: object) -> list[Term]:
    """The relations that its symbols' SymPy assumptions state, such as q > 0 for a positive q."""
    expression = _checked(expression)
    reader, facts = _Reader(expression), []
    members = {each.base.label: each.base[_INDICES[: each.rank]] for each in expression.atoms(sympy.Indexed)}
    counting = {s for each in expression.atoms(sympy.Indexed) for at in each.indices for s in at.atoms(sympy.Symbol)}
    for each in expression.atoms(sympy.Sum, sympy.Product):
        counting |= {symbol for limit in each.limits for symbol in limit.atoms(sympy.Symbol)}
    for each in expression.atoms(sympy.MatrixSymbol):
        counting |= {symbol for side in each.shape for symbol in side.atoms(sympy.Symbol)}
    for symbol in sorted(expression.atoms(sympy.Symbol) - counting, key=str):
        subject = members.get(symbol, symbol)
        if symbol.name in reader.sizes or symbol.name in ("i", "j"):
            continue
        if symbol.is_commutative is False:
            raise InputError(f"{symbol} does not commute: make it a MatrixSymbol")
        if subject.is_rational or subject.is_real is False:
            raise InputError(f"{symbol} would be taken as any real number: drop its SymPy assumption, or use a given")
        signs = [op for quality, op in _SIGNS.items() if getattr(subject, f"is_{quality}")]
        facts += [node(op, reader.term(subject), 0) for op in signs[:1]]
    return facts


def _plain(name: str) -> str:
    """The name as one would type it in SymPy, such as betahat_1, if that reads back the same."""
    plain = re.sub(r"[\\{}]", "", re.sub(r"\\(hat|bar|tilde)\{([^{}]*)\}", r"\2\1", name))
    return plain if _canonical(plain) == name and plain not in _SQUARES else name


def _base(name: str) -> Any:
    label = re.sub(r"_\{#+", "_{", name).replace("_{}", "")
    return sympy.IndexedBase(name.replace("#", r"\cdot ") if "#" in label else _plain(label))


def _bar(term: Term) -> Any:
    """The Symbol xbar for the mean of x over 1..n; None for any other term."""
    if term.op != Op.MEAN or term.args[2] is not N:
        return None
    member = term.args[0]
    if member.op != Op.SYM or member.args != (term.args[1],) or not member.data.endswith("_{#}"):
        return None
    return sympy.Symbol(_plain(rf"\bar{{{member.data.removesuffix('_{#}')}}}"))


def _scalar(value: Any) -> Any:
    return value[0, 0] if value.is_Matrix and value.shape == (1, 1) else value


def _sum_of(*parts: Any) -> Any:
    if all(_scalar(part).is_Matrix for part in parts) or all(part.is_Matrix for part in parts):
        return sympy.MatAdd(*parts)
    return sympy.Add(*map(_scalar, parts))


def _product_of(left: Any, right: Any) -> Any:
    fits = not (left.is_Matrix and right.is_Matrix) or left.cols == right.rows
    return times(left, right) if fits else times(_scalar(left), _scalar(right))


def _relation(op: Operator, left: Any, right: Any) -> Any:
    left, right = _scalar(left), _scalar(right)
    if left.is_Matrix != right.is_Matrix:
        matrix = left if left.is_Matrix else right
        left, right = (sympy.ZeroMatrix(*matrix.shape) if side == 0 else side for side in (left, right))
    return getattr(sympy, _RELATIONS[op])(left, right, evaluate=False)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "add": _sum_of,
    "mul": lambda *factors: reduce(_product_of, factors),
    "neg": lambda a: -a,
    "div": lambda a, b: a / _scalar(b),
    "pow": lambda a, b: _scalar(a) ** b,
    "named": lambda body: body,
    "pi": lambda: sympy.pi,
    "sqrt": lambda a: sympy.sqrt(_scalar(a)),
    "log": lambda a: sympy.log(_scalar(a)),
    "exp": lambda a: sympy.exp(_scalar(a)),
    "abs": lambda a: sympy.Abs(_scalar(a)),
    "delta": sympy.KroneckerDelta,
    "transpose": lambda a: a.T if a.is_Matrix else a,
    "trace": lambda a: sympy.Trace(a) if a.is_Matrix else a,
    "det": lambda a: sympy.Determinant(a) if a.is_Matrix else a,
    "identity": lambda size=_N: sympy.Identity(size),
    "ones": lambda size=_N: sympy.OneMatrix(size, 1),
    "entry": lambda a, i, j: a[i - 1, j - 1],
    "and": sympy.And,
    **{op: sympy.Function(op) for op in ("E", "Var", "Cov")},
}


class _Writer:
    def __init__(self, term: Term, shapes: Shapes, bars: bool) -> None:
        self.shapes, self.bars = shapes, bars
        # To SymPy, an index k and the label of a sequence k are one Symbol.
        self.taken = {*term.free, *[index(name.replace("_{#}", "")) for name in term.names]}

    def binder(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        """Each sum gets an index of its own: SymPy's rewrites confuse two that share one."""
        over = fresh_index(self.taken) if term.args[1] in self.taken else term.args[1]
        self.taken.add(over)
        at = sympy.Symbol(over.data)
        body, _, *rest = (self.write(arg, {**bound, term.args[1]: at}) for arg in term.args)
        if term.op == Op.MEAN:
            return sympy.Sum(body, (at, 1, rest[0])) / rest[0]
        if term.op in (Op.COLUMN, Op.DIAG):
            column = sympy.FunctionMatrix(rest[0], 1, sympy.Lambda((at, sympy.Dummy()), body.xreplace({at: at + 1})))
            return column if term.op == Op.COLUMN else sympy.DiagMatrix(column)
        first, last, *conditions = rest
        if conditions:
            body = sympy.Piecewise((body, sympy.And(*conditions)), (0 if term.op == Op.SUM else 1, True))
        return (sympy.Sum if term.op == Op.SUM else sympy.Product)(body, (at, first, last))

    def coefficient(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        """By Cramer's rule on the normal equations."""
        weight, over, size, response, *regressors = term.args

        def moments(columns: list[Term]) -> Any:
            sums = [[node(Op.SUM, weight * a * b, over, ONE, size) for b in columns] for a in regressors]
            return sympy.Matrix([[self.write(each, bound) for each in row] for row in sums]).det(method="berkowitz")

        return moments([response if at == term.data else x for at, x in enumerate(regressors)]) / moments(regressors)

    def write(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        op, data = term.op, term.data
        if self.bars and (bar := _bar(term)) is not None:
            return bar
        if op in BINDERS:
            return self.coefficient(term, bound) if op == Op.COEF else self.binder(term, bound)
        args = [self.write(arg, bound) for arg in term.args]
        match op:
            case "num":
                return sympy.Rational(data.numerator, data.denominator)
            case "index":
                return bound[term] if term in bound else sympy.Symbol(data)
            case "all":
                return _base(data)
            case "sym" if data in self.shapes and not args:
                return sympy.MatrixSymbol(_plain(data), *[self.write(side, {}) for side in self.shapes[data]])
            case "sym":
                return _base(data)[tuple(args)] if args else sympy.Symbol(_plain(data))
            case "diff" if isinstance(args[1], sympy.Pow):  # By the chain rule, for a derivative by σ².
                return sympy.Derivative(args[0], args[1].base) / (2 * args[1].base)
            case "diff":
                return sympy.Derivative(*args)
            case "matrix":
                rows = [args[at : at + data] for at in range(0, len(args), data)]
                return (sympy.BlockMatrix if any(arg.is_Matrix for arg in args) else sympy.ImmutableMatrix)(rows)
        return _relation(op, *args) if op in _RELATIONS else _BUILDERS[op](*args)


def to_sympy(term: Term, shapes: Shapes | None = None, *, bars: bool = False) -> Any:
    """The term in SymPy. E, Var and Cov are Functions of those names; a symbol in `shapes` is a MatrixSymbol.

    A mean is a Sum over n. With `bars`, the mean of a sequence is a Symbol such as xbar instead.
    """
    if unknown := term.ops - {*_BUILDERS, *_RELATIONS, *BINDERS, Op.NUM, Op.INDEX, Op.ALL, Op.SYM, Op.DIFF, Op.MATRIX}:
        raise InputError(f"SymPy has no form for {', '.join(sorted(unknown))}")
    return _Writer(term, shapes or {}, bars).write(term, {})
