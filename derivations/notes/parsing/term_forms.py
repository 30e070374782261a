"""Inspect the written form of a term. Nothing here needs to know what its symbols mean."""

from collections.abc import Iterator

from derivations.latex.commands import OPAQUE_FUNCTIONS
from derivations.terms.distributions import NORMAL
from derivations.terms.events import is_event, relations_in_events
from derivations.terms.lettering import NEVER_NEGATIVE, SOLUTION_LABELS, is_never_negative
from derivations.terms.mass_functions import relates_densities
from derivations.terms.opaque import EXTREMA, KRONECKER, UNREAD_CASES
from derivations.terms.operators import MATRIX_OPS, MOMENTS, Op
from derivations.terms.regression import i
from derivations.terms.setting import is_definable
from derivations.terms.symbol import HAT, TILDE, Symbol, symbol
from derivations.terms.term import Term, node, num, sym

# An equation with one of these on its left is about a value, and defines no function.
_UNDEFINABLE_FUNCTIONS = frozenset({*EXTREMA, *OPAQUE_FUNCTIONS, "P", r"\mathbb{P}"}) - {"se", "SE"}
# The letters that usually count the regressors or the columns of a design matrix.
COLUMN_COUNT_LETTERS = ("p", "k", "K", "d")
_LIKELIHOOD_LETTERS = ("L", "l", r"\ell", r"\mathcal{L}")
# The usual letter of the distribution function that has each of these letters for its density.
DISTRIBUTION_FUNCTIONS = {"f": "F", "g": "G", r"\phi": r"\Phi", r"\varphi": r"\Phi", r"\lambda": r"\Lambda"}
TWO = num(2)
_ARITHMETIC = frozenset({Op.NUM, Op.PI, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.SQRT, Op.LOG, Op.EXP, Op.ABS})
_WITHOUT_VALUE = frozenset({Op.LIST, Op.DOTS, Op.AND, Op.HAS_LAW, Op.INDEPENDENT})
# Letters that are usually defined by their squares.
_DEFINED_BY_SQUARES = (*NEVER_NEGATIVE, "r", r"\tau")


def has_moments(term: Term) -> bool:
    """True if the term contains an expectation, a variance or a covariance."""
    return not MOMENTS.isdisjoint(term.ops)


def is_closed_formula(term: Term | None) -> bool:
    """True if there is a term, and it has no moment, no probability and no call of a function."""
    return term is not None and not has_moments(term) and Op.CALL not in term.ops


def has_events(term: Term) -> bool:
    """True if the term contains an indicator, a probability, or a moment given an event such as D = 1."""
    return Op.INDICATOR in term.ops or (has_moments(term) and next(relations_in_events([term]), None) is not None)


def has_matrices(term: Term) -> bool:
    """True if the term contains a matrix operator, such as a transpose or a trace."""
    has_kronecker = Op.CALL in term.ops and any(part.op == Op.CALL and part.data == KRONECKER for part in term.walk())
    return has_kronecker or not MATRIX_OPS.isdisjoint(term.ops)


def moments_in(*terms: Term) -> list[Term]:
    """Return every expectation, variance and covariance in these terms, including nested ones."""
    return [part for term in terms if has_moments(term) for part in term.walk() if part.op in MOMENTS]


def moment_operands(moment: Term) -> tuple[Term, ...]:
    """Return what a moment is taken of: (X,) for E[X | Z], and (X, Y) for Cov(X, Y | Z)."""
    return moment.args[:2] if moment.op == Op.COV else moment.args[:1]


def moment_conditions(moment: Term) -> tuple[Term, ...]:
    """Return what a moment is conditioned on: (Z,) for E[X | Z], and () for E[X]."""
    return moment.args[2:] if moment.op == Op.COV else moment.args[1:]


def outside_moments(term: Term) -> list[Term]:
    """Return the term and its subterms, except the moments and whatever is inside them."""
    return [] if term.op in MOMENTS else [term, *[part for arg in term.args for part in outside_moments(arg)]]


def summands(term: Term, sign: int = 1) -> Iterator[tuple[int, Term]]:
    """Yield each term that is added, with its sign of 1 or −1. Nested sums are opened: a − (b − c) gives a, −b, c."""
    if term.op == Op.ADD:
        for arg in term.args:
            yield from summands(arg, sign)
    elif term.op == Op.NEG:
        yield from summands(term.args[0], -sign)
    else:
        yield sign, term


def factors(term: Term) -> tuple[Term, ...]:
    """Return the factors of a product, or the term alone if it is no product."""
    return term.args if term.op == Op.MUL else (term,)


def unsquared(term: Term) -> Term:
    """Return x for x², and any other term unchanged."""
    return term.args[0] if term.op == Op.POW and term.args[1] is TWO else term


def is_only_squared(name: str, term: Term) -> bool:
    """True if the symbol `name` occurs in the term only as its square, or not at all."""
    if name not in term.names or (unsquared(term) is not term and term.args[0].op == Op.SYM):
        return True
    return term.op != Op.SYM and all(is_only_squared(name, arg) for arg in term.args)


def is_root_of_either_sign(head: Term, *written: Term | None) -> bool:
    """True if a definition's `written` sides give only the square of the symbol `head`, which may be negative."""
    is_by_square = head not in written and any(each and unsquared(each) is head for each in written)
    return head.op == Op.SYM and is_by_square and not is_never_negative(head.data)


def is_number(term: Term) -> bool:
    """True if the term is plain arithmetic on numbers and π, such as 1 + √2 or log 3, with no variable in it."""
    return term.ops <= _ARITHMETIC


def is_numeral(term: Term) -> bool:
    """True if the term is one number or one fraction of numbers, perhaps with a minus sign."""
    term = term.args[0] if term.op == Op.NEG else term
    return term.op == Op.NUM or (term.op == Op.DIV and all(arg.op == Op.NUM for arg in term.args))


def has_measured_decimal(term: Term) -> bool:
    """True if the term has a number with a denominator above 4, such as 0.37, and so one that may have been rounded.

    Whole numbers, halves and quarters, such as 3, 0.5 and 0.25, do not count.
    """
    return Op.NUM in term.ops and any(part.op == Op.NUM and part.data.denominator > 4 for part in term.walk())


def has_value(term: Term) -> bool:
    """True if the term stands for a value that the prover can work with.

    False if it contains a list, unexpanded dots, a statement such as X ~ N(0, 1), or a min or max.
    """
    return term.ops.isdisjoint(_WITHOUT_VALUE) and not _has_extrema(term)


def _has_extrema(term: Term) -> bool:
    return Op.CALL in term.ops and any(part.op == Op.CALL and part.data in EXTREMA for part in term.walk())


def are_comparable(left: Term, right: Term) -> bool:
    """True if the form of these two sides allows a relation between them to be checked.

    False if either contains a list, unexpanded dots, or a statement such as X ~ N(0, 1). False too if only one of them
    contains a minimum or a maximum.
    """
    return (left.ops | right.ops).isdisjoint(_WITHOUT_VALUE) and _has_extrema(left) == _has_extrema(right)


def is_normal_distribution(term: Term | None) -> bool:
    """True if the term is N(mean, variance)."""
    return term is not None and term.op == Op.LAW and term.data == NORMAL


def is_likelihood(term: Term) -> bool:
    """True if the term is a symbol or a function call named like a likelihood or a log-likelihood: L, l, ℓ or ℒ.

    Its only subscript may be n, N or T. It must have no free index, so ℓ_i(θ) does not count.
    """
    if term.op not in (Op.SYM, Op.CALL) or term.free:
        return False
    name = symbol(term.data)
    return name.bare in _LIKELIHOOD_LETTERS and name.below in ("", "n", "N", "T")


def names_a_solution(name: Symbol, unknown: Symbol) -> bool:
    """True if `name` is a way to write the solution for `unknown`, as ĉ, c* and ĉ_ML are for c."""
    is_marked = name.accents in ((HAT,), (TILDE,)) or name.above == "*"
    labels = (name.below.removeprefix(unknown.below).strip(", "), name.above)
    is_alike = name.letter == unknown.letter and name.below.startswith(unknown.below) and name != unknown
    return is_alike and is_marked and all(each.lower() in SOLUTION_LABELS for each in labels)


def is_first_derivative(term: Term) -> bool:
    """True if the term is the derivative of something that contains no derivative."""
    return term.op == Op.DIFF and Op.DIFF not in term.args[0].ops


def is_formula_subject(term: Term) -> bool:
    """True if the term is a named quantity, of the kind that stands on the left of a formula for it.

    Examples are b, s², x̄, Var(b), f(x), log L and dQ/db. An expression such as a + b is not one.
    """
    term = unsquared(term)
    if term.op == Op.LOG:
        return is_likelihood(term.args[0])
    if term.op in MOMENTS:
        return all(unsquared(each).op in (Op.SYM, Op.MEAN) or is_event(each) for each in moment_operands(term))
    return term.op in (Op.SYM, Op.CALL, Op.MEAN, Op.NAMED) or (term.op == Op.DIFF and is_formula_subject(term.args[0]))


def indexed_by_i(name: Symbol) -> Term:
    """Return the symbol as a term, with i for each index that it takes: x_i for a sequence, and a for a scalar."""
    return sym(name, *[i] * name.slots)


def variable_in(term: Term) -> Term | None:
    """Return X for X, and X_i for either X_i or the list X_1, ..., X_n. Return None for any other kind of term."""
    first = term.args[0] if term.op == Op.LIST and Op.DOTS in term.ops else term
    if first is not term and first.op == Op.SYM and (len(first.args) == 1 or first.data.below == "1"):
        return sym(first.data if first.args else first.data.bare.member, i)
    return term if is_definable(term) else None


def as_definition(left: Term | None, right: Term | None) -> tuple[Term, Term | None] | None:
    """If `left = right` has the form of a definition, return (the symbol or function, its meaning); else None.

    The meaning is None if `right` is None or has a part that could not be read. A right side that has the symbol
    itself, or an index that the left lacks, is no definition. s² = v gives (s, √v), but only for letters such as s, R
    and σ.
    """
    if left is None:
        return None
    root = unsquared(left)
    if root is not left and (root.data.letter if root.op == Op.SYM else root.data) in _DEFINED_BY_SQUARES:
        left, right = root, right and node(Op.SQRT, right)
    is_function = (
        left.op == Op.CALL and left.data not in _UNDEFINABLE_FUNCTIONS and len(set(left.args)) == len(left.args)
    )
    if not (is_definable(left) or (is_function and all(is_definable(unsquared(arg)) for arg in left.args))):
        return None
    if right is None:
        return left, None
    if _has_an_unread_piece(right):  # E_0[X] = E_1[X] compares two moments, and defines neither.
        return None if _has_an_unread_piece(left) else (left, None)
    has_loose_index = not right.free <= left.free and not _is_about_any_one_unit(left, right)
    is_a_law_of_densities = left.op == Op.CALL and relates_densities(left, right)
    return None if left.data in right.names or has_loose_index or is_a_law_of_densities else (left, right)


def _has_an_unread_piece(term: Term) -> bool:
    """True if the term has `cases` in words, or a moment such as Cov_N. What it defines may be random, or vary."""
    names = [part.data for part in term.walk() if part.op == Op.CALL] if Op.CALL in term.ops else []
    return any(name.startswith((UNREAD_CASES, "Cov_", "Var_", "E_", r"\mathbb{E}_")) for name in names)


def _is_about_any_one_unit(head: Term, body: Term) -> bool:
    """True for p = P(D_i = 1) or ATE = E[Y_{1i} - Y_{0i}], where the index only stands for a typical unit."""
    if head.op != Op.SYM or head.args or len(body.free) != 1 or not has_moments(body):
        return False
    has_outcomes = any(name.letter in "Yy" and name.slots and "1" in name for name in body.names)
    is_averaged = not any(part.op == Op.SYM and part.free for part in outside_moments(body))
    return is_averaged and (has_events(body) or has_outcomes)
