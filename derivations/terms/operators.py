r"""Every operator of the term language, declared once.

An entry gives the operator's name, its family and its arguments. Code refers to it as `Op.SUM`, never by its name.
"""

from __future__ import annotations

from enum import Enum, auto


class Family(Enum):
    """Operators that most code treats alike."""

    LEAF = auto()
    ARITHMETIC = auto()
    FUNCTION = auto()
    INDEXED = auto()
    DERIVATIVE = auto()
    MOMENT = auto()
    MATRIX = auto()
    RELATION = auto()
    # Made by reading a text, and gone before a claim reaches a judge.
    TEXT_ONLY = auto()
    # Made and used inside one package.
    INTERNAL = auto()


class Operator(str):
    """One operator. As a string it is its name, which is all that `numeric` reads of it."""

    family: Family
    arguments: str
    # If true, args[1] is an index that is bound in the other arguments.
    binds_index: bool

    def __new__(cls, name: str, family: Family, arguments: str = "", *, binds_index: bool = False) -> Operator:
        operator = super().__new__(cls, name)
        operator.family, operator.arguments, operator.binds_index = family, arguments, binds_index
        return operator

    def __reduce__(self) -> tuple[object, ...]:
        return operator_named, (str(self),)


class Op:
    """The operators. This is a plain class, since reading a member of an Enum is four times slower in Python 3.11."""

    # data: a Fraction. 0 is also a zero matrix of any shape.
    NUM = Operator("num", Family.LEAF)
    PI = Operator("pi", Family.LEAF)
    # data: a Symbol, with # for each index, as in `x_{#}`, `x_{#1}` or `\hat{\beta}_{1}`.
    SYM = Operator("sym", Family.LEAF, "*indices")
    # data: its name. An index may also be a number or a size, as in x_0 or x_{n+1}.
    INDEX = Operator("index", Family.LEAF)
    # data: a Symbol. Every member of that sequence, as the condition of a moment.
    ALL = Operator("all", Family.LEAF)

    # data: LaTeX. The body, written under that name, as in S_{xz} or Corr(X, Y).
    NAMED = Operator("named", Family.ARITHMETIC, "body")
    ADD = Operator("add", Family.ARITHMETIC, "*summands")
    # The order of the factors matters for matrices.
    MUL = Operator("mul", Family.ARITHMETIC, "*factors")
    NEG = Operator("neg", Family.ARITHMETIC, "body")
    DIV = Operator("div", Family.ARITHMETIC, "numerator, denominator")
    # A matrix to the power -1 is its inverse.
    POW = Operator("pow", Family.ARITHMETIC, "base, exponent")

    SQRT = Operator("sqrt", Family.FUNCTION, "body")
    LOG = Operator("log", Family.FUNCTION, "body")
    EXP = Operator("exp", Family.FUNCTION, "body")
    ABS = Operator("abs", Family.FUNCTION, "body")

    # Conditions are relations, such as j != i or i < j.
    SUM = Operator("sum", Family.INDEXED, "body, index, first, last, *conditions", binds_index=True)
    PROD = Operator("prod", Family.INDEXED, "body, index, first, last, *conditions", binds_index=True)
    # The sum over 1..size, divided by the size.
    MEAN = Operator("mean", Family.INDEXED, "body, index, size", binds_index=True)
    # data: a position. That coefficient of a weighted least-squares fit.
    COEF = Operator("coef", Family.INDEXED, "weight, index, size, response, *regressors", binds_index=True)
    # Kronecker's delta.
    DELTA = Operator("delta", Family.INDEXED, "i, j")

    # The derivative with the data held fixed. The variable is a symbol or its square.
    DIFF = Operator("diff", Family.DERIVATIVE, "body, variable")

    # A condition is a term, an ALL, or an event such as X = x.
    E = Operator("E", Family.MOMENT, "body, *conditions")
    VAR = Operator("Var", Family.MOMENT, "body, *conditions")
    COV = Operator("Cov", Family.MOMENT, "left, right, *conditions")

    TRANSPOSE = Operator("transpose", Family.MATRIX, "matrix")
    TRACE = Operator("trace", Family.MATRIX, "matrix")
    DET = Operator("det", Family.MATRIX, "matrix")
    # I, and a column of ones. Where the size is left out, the inference of shapes supplies it.
    IDENTITY = Operator("identity", Family.MATRIX, "*size")
    ONES = Operator("ones", Family.MATRIX, "*size")
    # The column, or the diagonal matrix, whose i-th entry is the body.
    COLUMN = Operator("column", Family.MATRIX, "body, index, size", binds_index=True)
    DIAG = Operator("diag", Family.MATRIX, "body, index, size", binds_index=True)
    # data: the number of columns. A matrix written out by rows, in numbers or in blocks.
    MATRIX = Operator("matrix", Family.MATRIX, "*entries")
    ENTRY = Operator("entry", Family.MATRIX, "matrix, i, j")
    # Made by the kernel: the columns of the identity that select one block of a partition.
    PART = Operator("part", Family.MATRIX, "position, *sizes")

    # Between matrices, an inequality says that the difference is positive (semi)definite.
    EQ = Operator("=", Family.RELATION, "left, right")
    NE = Operator("!=", Family.RELATION, "left, right")
    LT = Operator("<", Family.RELATION, "left, right")
    LE = Operator("<=", Family.RELATION, "left, right")
    GT = Operator(">", Family.RELATION, "left, right")
    GE = Operator(">=", Family.RELATION, "left, right")

    AND = Operator("and", Family.TEXT_ONLY, "*relations")
    APPROX = Operator("~=", Family.TEXT_ONLY, "left, right")
    # data: the words above the sign, such as iid, or None.
    HAS_LAW = Operator("~", Family.TEXT_ONLY, "subject, law")
    INDEPENDENT = Operator("perp", Family.TEXT_ONLY, "left, right")
    # data: what the symbols are declared to be, such as random or fixed.
    DECLARED = Operator("declared", Family.TEXT_ONLY, "*symbols")
    # data: the name of a function that has no built-in meaning.
    CALL = Operator("call", Family.TEXT_ONLY, "*arguments")
    LIST = Operator("list", Family.TEXT_ONLY, "*items")
    DOTS = Operator("dots", Family.TEXT_ONLY)

    # In the kernel: 1 if index i is less than index j, and otherwise 0.
    ORDER = Operator("order", Family.INTERNAL, "i, j")
    # In a certificate. data: the position of a constraint. Its left side less its right, at these indices.
    GIVEN = Operator("given", Family.INTERNAL, "*indices")
    # While shapes are inferred. data: a number. A count of rows or columns that is not yet known.
    UNKNOWN_SIZE = Operator("side", Family.INTERNAL)
    # In printing. data: the style in which the body is printed.
    STYLED = Operator("hand", Family.INTERNAL, "body")
    # In the algebra of derivations: a product whose factors do not commute.
    WORD = Operator("word", Family.INTERNAL, "*factors")
    # In the algebra of derivations, as keys for comparing terms. data: the exponent, or the numerical factor.
    POWER_KEY = Operator("power", Family.INTERNAL, "base")
    PRODUCT_KEY = Operator("times", Family.INTERNAL, "*factors")


OPERATORS: tuple[Operator, ...] = tuple(each for each in vars(Op).values() if isinstance(each, Operator))
_BY_NAME = {str(operator): operator for operator in OPERATORS}


def operator_named(name: str) -> Operator:
    """The operator with this name. Raises KeyError if there is none."""
    return _BY_NAME[name]


def _family(family: Family) -> frozenset[Operator]:
    return frozenset(operator for operator in OPERATORS if operator.family is family)


RELATIONS = _family(Family.RELATION)
MOMENTS = _family(Family.MOMENT)
MATRIX_OPS = _family(Family.MATRIX)
BINDERS = frozenset(operator for operator in OPERATORS if operator.binds_index)
