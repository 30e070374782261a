"""Questions about the written form of a term, which need no meaning for its symbols."""

from collections.abc import Iterator

from derivations.latex.commands import OPAQUE
from derivations.terms.operators import MATRIX_OPS, MOMENTS, Op
from derivations.terms.regression import i
from derivations.terms.setting import is_head
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term, node, num, sym

EXTREMA = ("min", "argmin", "max", "argmax")
# An equation with one of these on its left is about a value, and defines no function.
_NO_FUNCTIONS = frozenset({*EXTREMA, *OPAQUE, "P", r"\mathbb{P}"}) - {"se", "SE"}
TWO = num(2)
_ARITHMETIC = frozenset({"num", "pi", "add", "neg", "mul", "div", "pow", "sqrt", "log", "exp", "abs"})
_WITHOUT_VALUE = frozenset({"list", "dots", "and", "~", "perp"})
# Letters that are usually defined by their squares.
_ROOTS = ("s", "S", "R", "r", "SE", "se", r"\sigma", r"\tau")


def has_moments(term: Term) -> bool:
    return not MOMENTS.isdisjoint(term.ops)


def has_matrices(term: Term) -> bool:
    return not MATRIX_OPS.isdisjoint(term.ops)


def moments_in(*terms: Term) -> list[Term]:
    return [part for term in terms if has_moments(term) for part in term.walk() if part.op in MOMENTS]


def moment_operands(moment: Term) -> tuple[Term, ...]:
    return moment.args[: 1 + (moment.op == Op.COV)]


def moment_conditions(moment: Term) -> tuple[Term, ...]:
    return moment.args[1 + (moment.op == Op.COV) :]


def outside_moments(term: Term) -> list[Term]:
    return [] if term.op in MOMENTS else [term, *[part for arg in term.args for part in outside_moments(arg)]]


def summands(term: Term, sign: int = 1) -> Iterator[tuple[int, Term]]:
    """The terms that are added, each with its sign, through any brackets."""
    if term.op == Op.ADD:
        for arg in term.args:
            yield from summands(arg, sign)
    elif term.op == Op.NEG:
        yield from summands(term.args[0], -sign)
    else:
        yield sign, term


def factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == Op.MUL else (term,)


def unsquared(term: Term) -> Term:
    return term.args[0] if term.op == Op.POW and term.args[1] is TWO else term


def is_only_squared(name: str, term: Term) -> bool:
    """Whether the symbol occurs in the term, if at all, only as its square."""
    if name not in term.names or (unsquared(term) is not term and term.args[0].op == Op.SYM):
        return True
    return term.op != Op.SYM and all(is_only_squared(name, arg) for arg in term.args)


def is_number(term: Term) -> bool:
    """Whether it is plain arithmetic, with no letter in it."""
    return term.ops <= _ARITHMETIC


def is_numeral(term: Term) -> bool:
    """Whether it is one number or fraction, perhaps with a minus sign."""
    term = term.args[0] if term.op == Op.NEG else term
    return term.op == Op.NUM or (term.op == Op.DIV and all(arg.op == Op.NUM for arg in term.args))


def has_measured_decimal(term: Term) -> bool:
    """Whether it has a decimal other than a half or a quarter."""
    return Op.NUM in term.ops and any(part.op == Op.NUM and part.data.denominator > 4 for part in term.walk())


def has_value(term: Term) -> bool:
    """Whether it can be a side of an equation. A list, or the argument of a minimum, cannot."""
    has_extrema = Op.CALL in term.ops and any(part.op == Op.CALL and part.data in EXTREMA for part in term.walk())
    return term.ops.isdisjoint(_WITHOUT_VALUE) and not has_extrema


def is_normal_distribution(term: Term | None) -> bool:
    return term is not None and term.op == Op.CALL and term.data == "N" and len(term.args) == 2


def is_formula_subject(term: Term) -> bool:
    """Whether it is what a formula is for: a symbol, its square, or a moment or function of symbols."""
    term = unsquared(term)
    if term.op in MOMENTS:
        return all(unsquared(each).op in (Op.SYM, Op.MEAN) for each in moment_operands(term))
    return term.op in (Op.SYM, Op.CALL, Op.MEAN, Op.NAMED) or (term.op == Op.DIFF and is_formula_subject(term.args[0]))


def indexed_by_i(name: Symbol) -> Term:
    """The symbol, with the index i in each place that it has for one."""
    return sym(name, *[i] * name.slots)


def variable_in(term: Term) -> Term | None:
    """The variable that X, X_i or the list X_1, ..., X_n speaks of."""
    first = term.args[0] if term.op == Op.LIST and Op.DOTS in term.ops else term
    if first is not term and first.op == Op.SYM and (len(first.args) == 1 or first.data.below == "1"):
        return sym(first.data if first.args else first.data.bare.member, i)
    return term if is_head(term) else None


def as_definition(left: Term | None, right: Term | None) -> tuple[Term, Term | None] | None:
    """The symbol or function that `left = right` could define, and its body. s² = ... defines s as a root."""
    if left is None:
        return None
    root = unsquared(left)
    if root is not left and (root.data.letter if root.op == Op.SYM else root.data) in _ROOTS:
        left, right = root, right and node(Op.SQRT, right)
    is_function = left.op == Op.CALL and left.data not in _NO_FUNCTIONS and len(set(left.args)) == len(left.args)
    if not (is_head(left) or (is_function and all(is_head(unsquared(arg)) for arg in left.args))):
        return None
    return None if right and (left.data in right.names or not right.free <= left.free) else (left, right)
