"""The names of the operators that `numeric` knows, and what the arguments of each one are.

`numeric` imports nothing from the package that builds terms, so it knows an operator by its name alone. How each one
is evaluated is in `numeric/exact/evaluation/rules.py`.
"""

from typing import Final


class OpName:
    """String constants for the operators that `numeric` can evaluate, such as `OpName.SUM`, which is "sum".

    This is a plain class, since an Enum's members are slow to read in Python 3.11.
    """

    NUM: Final = "num"
    PI: Final = "pi"
    SYM: Final = "sym"
    INDEX: Final = "index"
    ALL: Final = "all"

    NAMED: Final = "named"
    ADD: Final = "add"
    MUL: Final = "mul"
    NEG: Final = "neg"
    DIV: Final = "div"
    POW: Final = "pow"

    SQRT: Final = "sqrt"
    LOG: Final = "log"
    EXP: Final = "exp"
    ABS: Final = "abs"

    SUM: Final = "sum"
    PROD: Final = "prod"
    MEAN: Final = "mean"
    COEF: Final = "coef"
    DELTA: Final = "delta"

    RUN: Final = "run"
    DESIGN: Final = "design"
    LEVERAGE: Final = "leverage"
    WEIGHT: Final = "weight"

    DIFF: Final = "diff"

    E: Final = "E"
    VAR: Final = "Var"
    COV: Final = "Cov"
    PLIM: Final = "plim"
    AVAR: Final = "Avar"

    INDICATOR: Final = "indicator"
    VALUE_SUM: Final = "value sum"
    INTEGRAL: Final = "integral"
    OPAQUE: Final = "opaque"

    TRANSPOSE: Final = "transpose"
    TRACE: Final = "trace"
    DET: Final = "det"
    IDENTITY: Final = "identity"
    ONES: Final = "ones"
    COLUMN: Final = "column"
    DIAG: Final = "diag"
    MATRIX: Final = "matrix"
    ENTRY: Final = "entry"

    EQ: Final = "="
    NE: Final = "!="
    LT: Final = "<"
    LE: Final = "<="
    GT: Final = ">"
    GE: Final = ">="


# A term with one of these has a value only under a probability law.
MOMENTS: frozenset[str] = frozenset({OpName.E, OpName.VAR, OpName.COV})
LIMITS: frozenset[str] = frozenset({OpName.PLIM, OpName.AVAR})
# The value of one of these is a property of the law, and not of one outcome.
OF_THE_LAW = MOMENTS | LIMITS
# In each of these, args[1] is a symbol that is bound in args[0].
SYMBOL_BINDERS: frozenset[str] = frozenset({OpName.VALUE_SUM, OpName.INTEGRAL})

# In each of these, args[1] is an index that is bound in the other arguments.
BINDERS: frozenset[str] = frozenset(
    {OpName.SUM, OpName.PROD, OpName.MEAN, OpName.COEF, OpName.RUN, OpName.DESIGN, OpName.COLUMN, OpName.DIAG}
)
# Each of these is a linear function of its first argument.
LINEAR_IN_FIRST: frozenset[str] = frozenset(
    {
        OpName.NAMED,
        OpName.NEG,
        OpName.DIV,
        OpName.SUM,
        OpName.MEAN,
        OpName.COLUMN,
        OpName.TRANSPOSE,
        OpName.TRACE,
        OpName.ENTRY,
    }
)
# The arguments that are sizes or the limits of a range. Symbols in them are drawn as whole numbers.
SIZE_ARGUMENTS: dict[str, slice] = {
    OpName.SUM: slice(2, 4),
    OpName.PROD: slice(2, 4),
    OpName.MEAN: slice(2, 3),
    OpName.COEF: slice(2, 3),
    OpName.RUN: slice(2, 4),
    OpName.DESIGN: slice(2, 3),
    OpName.COLUMN: slice(2, 3),
    OpName.DIAG: slice(2, 3),
    OpName.IDENTITY: slice(1),
    OpName.ONES: slice(1),
}
# The arguments that are subscripts, as the 2 in x_2 is. A sample is made large enough to have them.
INDEX_ARGUMENTS: dict[str, slice] = {
    OpName.SYM: slice(None),
    OpName.DELTA: slice(None),
    OpName.ENTRY: slice(1, 3),
    OpName.LEVERAGE: slice(1, None),
    OpName.WEIGHT: slice(1, None),
}

# The signs of left - right for which each relation holds.
RELATIONS: dict[str, tuple[int, ...]] = {
    OpName.EQ: (0,),
    OpName.NE: (-1, 1),
    OpName.LT: (-1,),
    OpName.LE: (-1, 0),
    OpName.GT: (1,),
    OpName.GE: (0, 1),
}
LESS_RELATIONS: frozenset[str] = frozenset({OpName.LT, OpName.LE})
GREATER_RELATIONS: frozenset[str] = frozenset({OpName.GT, OpName.GE})
WEAK_RELATIONS: frozenset[str] = frozenset({OpName.LE, OpName.GE})
# The order that holds when the two sides are exchanged.
CONVERSE: dict[str, str] = {OpName.LT: OpName.GT, OpName.LE: OpName.GE, OpName.GT: OpName.LT, OpName.GE: OpName.LE}
