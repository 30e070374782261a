r"""Every operator of the term language, declared once.

An entry holds what is mere declaration: the arguments, the spellings, the SymPy class and the kind of shape rule.
What an operator means is stated twice, on purpose, by the two judges: the kernel and `numeric`.
Code refers to an operator as `Op.SUM`, never by its name.

>>> Op.LOG.latex, Op.LOG.read_as, Op.LOG.accepts(2)
('\\log', ('log', 'ln'), False)
"""

from __future__ import annotations

from enum import Enum, auto


class OperatorFamily(Enum):
    """The broad kind of an operator, such as arithmetic, moment or relation, by which most code tells them apart."""

    LEAF = auto()
    ARITHMETIC = auto()
    # A function of one number. It is read, printed and sent to SymPy from its entry alone.
    FUNCTION = auto()
    INDEXED = auto()
    # A part of a least-squares fit on any number of regressors. Conventions build these, and no text spells them.
    FIT = auto()
    DERIVATIVE = auto()
    MOMENT = auto()
    # What a statistic tends to as the sample grows.
    LIMIT = auto()
    # Indicators, integrals, sums over values, and functions of which nothing is known.
    EVENT = auto()
    MATRIX = auto()
    RELATION = auto()
    # A distribution, or a statement about one. It has no value, so it is judged by the moments that it implies.
    DISTRIBUTION = auto()
    # Made by reading a text, and gone before a claim reaches a judge.
    TEXT_ONLY = auto()
    # Made and used inside one package.
    INTERNAL = auto()


class ShapeRule(Enum):
    """An enum of the rules by which an operation's (rows, columns) follow from those of its arguments.

    Each operator has one: `TRANSPOSE` exchanges rows and columns, for example. `shapes/rules.py` applies them.
    """

    # Every argument is a number, and so is the result.
    NUMBERS = auto()
    # The result has the shape of the first argument.
    LIKE_FIRST = auto()
    # The arguments and the result all have one shape.
    ALL_ALIKE = auto()
    # The arguments and the result all have one square shape.
    ALL_SQUARE = auto()
    # Each factor has as many columns as the next has rows.
    PRODUCT = auto()
    # Anything is divided by a number.
    QUOTIENT = auto()
    # The first argument and the result have one square shape. Any other argument is a number.
    POWER = auto()
    # Rows and columns are exchanged.
    TRANSPOSE = auto()
    # A square matrix gives a number.
    SQUARE_TO_NUMBER = auto()
    # Any matrix gives a number.
    ANY_TO_NUMBER = auto()
    # Bars are the absolute value of a number, or the determinant of a square matrix.
    BARS = auto()
    # Columns of lengths r and s give an r × s matrix.
    COVARIANCE = auto()
    # The result is a column, whose length is the last argument.
    COLUMN = auto()
    # The result is a square matrix, whose order is the last argument.
    DIAGONAL = auto()
    # The blocks of a row have one height, and those of a column one width.
    BLOCKS = auto()
    # A normal law has the shape of its mean, a column as high as its variance. Any other law is of a number.
    LAW = auto()
    # A gradient or a Jacobian, in either layout.
    DERIVATIVE = auto()


class Operator(str):
    """The declaration of one operator of a formula, such as + or Var: its arguments, spellings and rule for shapes.

    It is a `str` whose value is its name, which is all that the `numeric` package reads of it.
    """

    family: OperatorFamily
    # The names of the arguments. "*name" stands for any number of them, and "name?" for one that may be left out.
    arguments: tuple[str, ...]
    # If true, args[1] is an index that is bound in the other arguments.
    binds_index: bool
    shape_rule: ShapeRule
    # Its sign or name in LaTeX and in plain text. Both are empty if it is shown by layout alone, as a power is.
    latex: str
    text: str
    # The words that the LaTeX reader takes for this function, as in \ln x or \operatorname{tr}(A).
    read_as: tuple[str, ...]
    # The name of the SymPy class that takes the same arguments, or "" if there is none.
    sympy_class: str

    def __new__(
        cls,
        name: str,
        family: OperatorFamily,
        arguments: str = "",
        *,
        binds_index: bool = False,
        shape: ShapeRule = ShapeRule.NUMBERS,
        written: tuple[str, str] = ("", ""),
        read_as: str = "",
        sympy: str = "",
    ) -> Operator:
        operator = super().__new__(cls, name)
        operator.family = family
        operator.arguments = tuple(arguments.replace(",", " ").split())
        operator.binds_index = binds_index
        operator.shape_rule = shape
        operator.latex, operator.text = written
        operator.read_as = tuple(read_as.split())
        operator.sympy_class = sympy
        return operator

    def __reduce__(self) -> tuple[object, ...]:
        return operator_named, (str(self),)

    @property
    def required_arguments(self) -> int:
        """The least number of arguments that the operator takes: 2 for Cov, whose conditions may be left out."""
        return sum(name.isidentifier() for name in self.arguments)

    def accepts(self, count: int) -> bool:
        """True if a term with this operator may have `count` arguments."""
        is_unbounded = any(name.startswith("*") for name in self.arguments)
        return count >= self.required_arguments and (is_unbounded or count <= len(self.arguments))


def _function(name: str, latex: str, *, read_as: str, sympy: str) -> Operator:
    """Declare a function of one number that is written as name(x)."""
    return Operator(name, OperatorFamily.FUNCTION, "body", written=(latex, name), read_as=read_as, sympy=sympy)


def _relation(name: str, written: tuple[str, str], sympy: str, shape: ShapeRule) -> Operator:
    return Operator(name, OperatorFamily.RELATION, "left, right", shape=shape, written=written, sympy=sympy)


class Op:
    """The namespace of all the operators that a term can have, as constants: `Op.ADD`, `Op.SUM`, `Op.VAR` and so on.

    It is a plain class, since reading a member of an Enum is four times slower in Python 3.11.
    """

    # data: a Fraction. 0 is also a zero matrix of any shape.
    NUM = Operator("num", OperatorFamily.LEAF)
    PI = Operator("pi", OperatorFamily.LEAF)
    # data: a Symbol, with # for each index, as in `x_{#}`, `x_{#1}` or `\hat{\beta}_{1}`.
    SYM = Operator("sym", OperatorFamily.LEAF, "*indices")
    # data: its name. An index may also be a number or a size, as in x_0 or x_{n+1}.
    INDEX = Operator("index", OperatorFamily.LEAF)
    # data: a Symbol. Every member of that sequence, as the condition of a moment.
    ALL = Operator("all", OperatorFamily.LEAF)

    # data: LaTeX. The body, written under that name, as in S_{xz} or Corr(X, Y).
    NAMED = Operator("named", OperatorFamily.ARITHMETIC, "body", shape=ShapeRule.LIKE_FIRST)
    ADD = Operator("add", OperatorFamily.ARITHMETIC, "*summands", shape=ShapeRule.ALL_ALIKE)
    # The order of the factors matters for matrices.
    MUL = Operator("mul", OperatorFamily.ARITHMETIC, "*factors", shape=ShapeRule.PRODUCT)
    NEG = Operator("neg", OperatorFamily.ARITHMETIC, "body", shape=ShapeRule.LIKE_FIRST)
    DIV = Operator("div", OperatorFamily.ARITHMETIC, "numerator, denominator", shape=ShapeRule.QUOTIENT)
    # A matrix to the power -1 is its inverse.
    POW = Operator("pow", OperatorFamily.ARITHMETIC, "base, exponent", shape=ShapeRule.POWER)

    SQRT = Operator("sqrt", OperatorFamily.FUNCTION, "body", shape=ShapeRule.POWER, read_as="sqrt", sympy="sqrt")
    LOG = _function("log", r"\log", read_as="log ln", sympy="log")
    EXP = _function("exp", r"\exp", read_as="exp", sympy="exp")
    ABS = Operator("abs", OperatorFamily.FUNCTION, "body", shape=ShapeRule.BARS, sympy="Abs")

    # Conditions are relations, such as j != i or i < j.
    SUM = Operator(
        "sum",
        OperatorFamily.INDEXED,
        "body, index, first, last, *conditions",
        binds_index=True,
        shape=ShapeRule.LIKE_FIRST,
        written=(r"\sum", "Σ"),
    )
    PROD = Operator(
        "prod",
        OperatorFamily.INDEXED,
        "body, index, first, last, *conditions",
        binds_index=True,
        written=(r"\prod", "Π"),
    )
    # The sum over 1..size, divided by the size.
    MEAN = Operator("mean", OperatorFamily.INDEXED, "body, index, size", binds_index=True, shape=ShapeRule.LIKE_FIRST)
    # data: a position. That coefficient of a weighted least-squares fit.
    COEF = Operator("coef", OperatorFamily.INDEXED, "weight, index, size, response, *regressors", binds_index=True)
    # Kronecker's delta.
    DELTA = Operator("delta", OperatorFamily.INDEXED, "i, j")

    # The regressors x_i1, …, x_ik: the body at each value of the index. It has no value of its own.
    RUN = Operator("run", OperatorFamily.FIT, "body, index, first, last", binds_index=True)
    # data: whether it has a constant column too. The run at each observation; as a number, the determinant of X'X.
    DESIGN = Operator("design", OperatorFamily.FIT, "run, index, size", binds_index=True)
    # Entry a, b of the design's hat matrix. `skipped` is the number of a regressor that is left out of the fit.
    LEVERAGE = Operator("leverage", OperatorFamily.FIT, "design, a, b, skipped?")
    # The weight of observation a in a coefficient, which is 0 if the fit has none. Position 0 is the intercept.
    WEIGHT = Operator("weight", OperatorFamily.FIT, "design, position, a, skipped?")

    # The derivative with the data held fixed. The variable is a symbol or its square.
    DIFF = Operator("diff", OperatorFamily.DERIVATIVE, "body, variable", shape=ShapeRule.DERIVATIVE)

    # A condition is a term, an ALL, or an event such as X = x.
    E = Operator(
        "E",
        OperatorFamily.MOMENT,
        "body, *conditions",
        shape=ShapeRule.LIKE_FIRST,
        written=(r"\operatorname{E}", "E"),
        read_as="E Exp",
    )
    VAR = Operator(
        "Var",
        OperatorFamily.MOMENT,
        "body, *conditions",
        shape=ShapeRule.COVARIANCE,
        written=(r"\operatorname{Var}", "Var"),
        read_as="Var var VAR V",
    )
    COV = Operator(
        "Cov",
        OperatorFamily.MOMENT,
        "left, right, *conditions",
        shape=ShapeRule.COVARIANCE,
        written=(r"\operatorname{Cov}", "Cov"),
        read_as="Cov cov COV",
    )

    # The limit in probability.
    PLIM = Operator(
        "plim", OperatorFamily.LIMIT, "body", shape=ShapeRule.LIKE_FIRST, written=(r"\operatorname{plim}", "plim")
    )
    # The variance of the normal law to which √n (body - plim body) tends.
    AVAR = Operator(
        "Avar",
        OperatorFamily.LIMIT,
        "body",
        shape=ShapeRule.COVARIANCE,
        written=(r"\operatorname{Avar}", "Avar"),
        read_as="Avar AVar avar AsyVar",
    )

    # 1 where the relation holds, and 0 elsewhere. A probability is the expectation of one.
    INDICATOR = Operator("indicator", OperatorFamily.EVENT, "relation", written=(r"\mathbb{1}", "𝟙"))
    # The sum of the body as the symbol `bound` takes each value of a discrete random variable.
    VALUE_SUM = Operator("value sum", OperatorFamily.EVENT, "body, bound, variable", written=(r"\sum", "Σ"))
    # data: None for an integral between two limits or, with no limit, over the whole line; else the name of its range.
    INTEGRAL = Operator(
        "integral", OperatorFamily.EVENT, "body, bound, *limits", shape=ShapeRule.LIKE_FIRST, written=(r"\int", "∫")
    )
    # data: its name. An arbitrary function, whose value is a number.
    OPAQUE = Operator("opaque", OperatorFamily.EVENT, "*arguments", shape=ShapeRule.ANY_TO_NUMBER)

    TRANSPOSE = Operator("transpose", OperatorFamily.MATRIX, "matrix", shape=ShapeRule.TRANSPOSE, sympy="Transpose")
    TRACE = Operator(
        "trace",
        OperatorFamily.MATRIX,
        "matrix",
        shape=ShapeRule.SQUARE_TO_NUMBER,
        written=(r"\operatorname{tr}", "tr"),
        read_as="tr Tr trace Trace sp Sp Spur traza",
        sympy="Trace",
    )
    DET = Operator(
        "det",
        OperatorFamily.MATRIX,
        "matrix",
        shape=ShapeRule.SQUARE_TO_NUMBER,
        written=(r"\det", "det"),
        read_as="det",
        sympy="Determinant",
    )
    # I, and a column of ones. Where the size is left out, the inference of shapes supplies it.
    IDENTITY = Operator("identity", OperatorFamily.MATRIX, "size?", shape=ShapeRule.DIAGONAL, written=("I", "I"))
    ONES = Operator("ones", OperatorFamily.MATRIX, "size?", shape=ShapeRule.COLUMN, written=(r"\mathbf{1}", "𝟏"))
    # The column, or the diagonal matrix, whose i-th entry is the body. A column of rows is a matrix.
    COLUMN = Operator("column", OperatorFamily.MATRIX, "body, index, size", binds_index=True, shape=ShapeRule.COLUMN)
    DIAG = Operator(
        "diag",
        OperatorFamily.MATRIX,
        "body, index, size",
        binds_index=True,
        shape=ShapeRule.DIAGONAL,
        written=(r"\operatorname{diag}", "diag"),
        read_as="diag Diag",
    )
    # data: the number of columns. A matrix written out by rows, in numbers or in blocks.
    MATRIX = Operator("matrix", OperatorFamily.MATRIX, "*entries", shape=ShapeRule.BLOCKS)
    ENTRY = Operator("entry", OperatorFamily.MATRIX, "matrix, i, j", shape=ShapeRule.ANY_TO_NUMBER)
    # Made by the kernel: the columns of the identity that select one block of a partition.
    PART = Operator("part", OperatorFamily.MATRIX, "position, *sizes")

    # Between matrices, an inequality says that the difference is positive (semi)definite.
    EQ = _relation("=", ("=", "="), "Equality", ShapeRule.ALL_ALIKE)
    NE = _relation("!=", (r"\neq", "≠"), "Unequality", ShapeRule.ALL_ALIKE)
    LT = _relation("<", ("<", "<"), "StrictLessThan", ShapeRule.ALL_SQUARE)
    LE = _relation("<=", (r"\leq", "≤"), "LessThan", ShapeRule.ALL_SQUARE)
    GT = _relation(">", (">", ">"), "StrictGreaterThan", ShapeRule.ALL_SQUARE)
    GE = _relation(">=", (r"\geq", "≥"), "GreaterThan", ShapeRule.ALL_SQUARE)

    # data: a key of `distributions.NAMED_LAWS`.
    LAW = Operator("law", OperatorFamily.DISTRIBUTION, "*parameters", shape=ShapeRule.LAW)
    # data: the words above the sign, such as iid, or None.
    HAS_LAW = Operator(
        "~", OperatorFamily.DISTRIBUTION, "subject, law", shape=ShapeRule.ALL_ALIKE, written=(r"\sim", "∼")
    )
    INDEPENDENT = Operator(
        "perp",
        OperatorFamily.DISTRIBUTION,
        "left, right, *conditions",
        shape=ShapeRule.ANY_TO_NUMBER,
        written=(r"\perp", "⊥"),
    )

    AND = Operator("and", OperatorFamily.TEXT_ONLY, "*relations")
    APPROX = Operator("~=", OperatorFamily.TEXT_ONLY, "left, right", written=(r"\approx", "≈"))
    # data: what the symbols are declared to be, such as random or fixed.
    DECLARED = Operator("declared", OperatorFamily.TEXT_ONLY, "*symbols")
    # data: the name of a function that has no built-in meaning.
    CALL = Operator("call", OperatorFamily.TEXT_ONLY, "*arguments")
    LIST = Operator("list", OperatorFamily.TEXT_ONLY, "*items")
    DOTS = Operator("dots", OperatorFamily.TEXT_ONLY)

    # In the kernel: 1 if index i is less than index j, and otherwise 0.
    ORDER = Operator("order", OperatorFamily.INTERNAL, "i, j")
    # In a certificate. data: the position of a constraint. Its left side less its right, at these indices.
    GIVEN = Operator("given", OperatorFamily.INTERNAL, "*indices")
    # While shapes are inferred. data: a number. A count of rows or columns that is not yet known.
    UNKNOWN_SIZE = Operator("side", OperatorFamily.INTERNAL)
    # In printing. data: the style in which the body is printed.
    STYLED = Operator("styled", OperatorFamily.INTERNAL, "body")


OPERATORS: tuple[Operator, ...] = tuple(each for each in vars(Op).values() if isinstance(each, Operator))
_BY_NAME = {str(operator): operator for operator in OPERATORS}


def operator_named(name: str) -> Operator:
    """Return the operator with this name. Raises KeyError if there is none."""
    return _BY_NAME[name]


def _family(family: OperatorFamily) -> frozenset[Operator]:
    return frozenset(operator for operator in OPERATORS if operator.family is family)


FUNCTIONS = _family(OperatorFamily.FUNCTION)
RELATIONS = _family(OperatorFamily.RELATION)
LAW_RELATIONS = frozenset({Op.HAS_LAW, Op.INDEPENDENT})
MOMENTS = _family(OperatorFamily.MOMENT)
LIMITS = _family(OperatorFamily.LIMIT)
MATRIX_OPS = _family(OperatorFamily.MATRIX)
BINDERS = frozenset(operator for operator in OPERATORS if operator.binds_index)
# Each word that the LaTeX reader takes for a function, with its operator.
OPERATORS_BY_WORD = {word: operator for operator in OPERATORS for word in operator.read_as}
