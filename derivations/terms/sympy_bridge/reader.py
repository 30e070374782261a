"""Reading a SymPy expression as a term."""

import re
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from derivations.errors import InputError
from derivations.terms.operators import OPERATORS, Op, Operator
from derivations.terms.sympy_bridge.names import SQUARES, from_sympy_name, sequence_name
from derivations.terms.term import Shape, Term, add, fresh_index, index, mean, mul, node, num, sym

MAX_DEPTH = 100

# A Symbol such as x_1 or z_i, which is one member of a sequence.
_MEMBER = re.compile(r"(x|y|e|k|\\varepsilon|\\hat\{y\})_\{([0-9]+|n)\}|(.+)_\{([ij])\}")
_OPERATORS_BY_CLASS = {operator.sympy_class: operator for operator in OPERATORS if operator.sympy_class}
# SymPy's assumptions, the strongest first, and how each compares a symbol with 0.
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


class _SympyReader:
    """Reads the parts of one expression. It tracks which Symbols are sizes, and which are bound by a sum."""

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
        """Return the term for a SymPy subscript. A Symbol there is an index, unless it is a size such as n."""
        if part in self.bound:
            return self.bound[part]
        if isinstance(part, sympy.Idx | sympy.Symbol) and part.name not in self.sizes - {"i", "j"}:
            return index(part.name)
        return add(*map(self.position, part.as_ordered_terms())) if isinstance(part, sympy.Add) else self.term(part)

    def symbol(self, part: Any) -> Term:
        """Return the term for a Symbol: an index, a square (sigma2), a mean (xbar), a member (x_1), or a letter."""
        if part in self.bound or isinstance(part, sympy.Idx) or part.name in ("i", "j"):
            return self.position(part)
        if isinstance(part, sympy.Dummy):
            return sym(f"{from_sympy_name(part.name)}^{{({part.dummy_index})}}")
        if part.name in SQUARES:
            return sym(SQUARES[part.name]) ** 2
        name = from_sympy_name(part.name)
        if match := re.fullmatch(r"\\bar\{(.+)\}", name):
            return mean(sym(sequence_name(match[1], 1), index("i")), index("i"))
        if match := _MEMBER.fullmatch(name):
            at = sympy.Integer(match[2]) if (match[2] or "").isdigit() else sympy.Symbol(match[2] or match[4])
            if str(at) in [each.name for each in self.bound]:
                raise InputError(f"the Symbol {part.name} does not vary with the sum's index: use an IndexedBase")
            return sym(sequence_name(match[1] or match[3], 1), self.position(at))
        return sym(name)

    def sum_or_product(self, op: Operator, body: Any, limits: list[Any]) -> Term:
        """Return the term for a SymPy Sum or Product, as `op` says, from its body and its limits, innermost first."""
        if not limits:
            return self.term(body)
        variable, first, last = limits[-1]
        ends, outer = (self.term(first), self.term(last)), self.bound
        over = index(variable.name)
        if isinstance(variable, sympy.Dummy):
            over = fresh_index(self.indices | set(outer.values()))
        self.bound = {**outer, variable: over}
        inside = self.sum_or_product(op, body, limits[:-1])
        self.bound = outer
        return node(op, inside, over, *ends)

    def product(self, factors: tuple[Any, ...]) -> Term:
        """Return the term for the product of these SymPy factors.

        Those with negative exponents go into a denominator.
        """
        above, below = [], []
        for factor in factors:
            if factor.is_Pow and not factor.is_Matrix and factor.exp.is_negative:
                below.append(self.term(factor.base) if factor.exp == -1 else self.power(factor.base, -factor.exp))
            else:
                above.append(self.term(factor))
        is_negative = len(factors) > 1 and above[:1] == [num(-1)]
        numerator = mul(*above[1:]) if is_negative else mul(*above)
        term = numerator / mul(*below) if below else numerator
        return -term if is_negative else term

    def power(self, base: Any, exponent: Any) -> Term:
        """Return the term for a SymPy base to a SymPy exponent. The exponent 1/2 gives a square root."""
        return node(Op.SQRT, self.term(base)) if exponent == sympy.S.Half else self.term(base) ** self.term(exponent)

    def moment(self, op: Operator, part: Any) -> Term:
        """Return the term for a SymPy E, Var or Cov. An IndexedBase among the conditions is the whole sequence."""
        arguments = [
            Term(Op.ALL, (), sequence_name(from_sympy_name(arg.name), 1))
            if isinstance(arg, sympy.IndexedBase)
            else self.term(arg)
            for arg in part.args
        ]
        if len(arguments) < op.required_arguments:
            raise InputError(f"{part} lacks an argument")
        return node(op, *arguments)

    def term(self, part: Any) -> Term:
        """Return the term for any part of the SymPy expression. Raises InputError if it has none."""
        kind = type(part).__name__
        if kind in _MOMENTS:
            return self.moment(_MOMENTS[kind], part)
        if kind in _OPERATORS_BY_CLASS:
            return node(_OPERATORS_BY_CLASS[kind], *map(self.term, part.args))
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
                return sym(sequence_name(from_sympy_name(part.base.name), part.rank), *map(self.position, part.indices))
            case sympy.MatrixSymbol():
                return sym(from_sympy_name(part.name))
            case sympy.Add():
                return add(*map(self.term, part.args if part.is_Matrix else part.as_ordered_terms()))
            case sympy.Mul():
                return self.product(part.args)
            case sympy.Pow() if part.exp.is_negative:
                return self.product((part,))
            case sympy.Pow() | sympy.MatPow():
                return self.power(part.base, part.exp)
            case sympy.Sum() | sympy.Product():
                return self.sum_or_product(Op.SUM if kind == "Sum" else Op.PROD, part.function, list(part.limits))
            case sympy.Derivative() if part.derivative_count.is_Integer and part.derivative_count <= MAX_DEPTH:
                return reduce(lambda body, by: node(Op.DIFF, body, self.term(by)), part.variables, self.term(part.expr))
            case sympy.KroneckerDelta():
                return node(Op.DELTA, *map(self.position, part.args[:2]))
            case sympy.And():
                return node(Op.AND, *map(self.term, part.args))
            case AppliedUndef() if all(self.position(arg).op == Op.INDEX for arg in part.args) and self.bound:
                return sym(sequence_name(from_sympy_name(kind), len(part.args)), *map(self.position, part.args))
        return self.other_term(kind, part)

    def other_term(self, kind: str, part: Any) -> Term:
        """Return the term for a SymPy constant or special matrix of the class named `kind`. Else raise InputError."""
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
    """Return the value as an immutable SymPy expression. Raises InputError if it is not SymPy's."""
    if isinstance(expression, sympy.MatrixBase):
        return expression.as_immutable()
    if not isinstance(expression, sympy.Basic):
        hint = ": write sympy.Eq(a, b), not a == b" if isinstance(expression, bool) else ""
        raise InputError(f"expected LaTeX or a SymPy expression, not {type(expression).__name__}{hint}")
    return expression


def from_sympy(expression: object) -> Term:
    """Return the term for a SymPy expression or relation. Raises InputError if it has none.

    Names such as beta1_hat and xbar get their symbols in the default notation.
    """
    expression = _checked(expression)
    return _SympyReader(expression).term(expression)


def shapes_of(expression: object) -> dict[str, Shape]:
    """Return the rows and columns of each MatrixSymbol in a SymPy expression, by its canonical name."""
    matrices = sorted(_checked(expression).atoms(sympy.MatrixSymbol), key=str)
    return {from_sympy_name(each.name): (from_sympy(each.rows), from_sympy(each.cols)) for each in matrices}


def facts_of(expression: object) -> list[Term]:
    """Return, as terms, the signs that a SymPy expression's symbols are declared to have: q > 0 for a positive q.

    Indices and sizes, such as i and n, are skipped. For any other symbol, raises InputError if a SymPy assumption would
    be lost, such as that it is an integer or does not commute.
    """
    expression = _checked(expression)
    reader, facts = _SympyReader(expression), []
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
