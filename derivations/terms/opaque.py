"""Turning the call of an unknown function into an opaque term, which both judges take for an arbitrary function."""

from __future__ import annotations

from derivations.terms.events import bound_variable
from derivations.terms.mass_functions import GIVEN_BAR, split_at_bar
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.printing import to_latex
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, sorted_by_key, substitute, sym

# How the name begins of the call that stands for `cases` whose conditions are not read.
UNREAD_CASES = "cases["
KRONECKER = r"\otimes"
# The calls whose first argument is an objective, and whose others are the variables in which it is optimised.
EXTREMA = ("min", "argmin", "max", "argmax")
# These may have a matrix as their value, or act on a whole series and not on its value at one time.
_NOT_FUNCTIONS_OF_VALUES = frozenset(
    {"lag", "vec", "ker", KRONECKER, r"\partial", "N", "O", "o", "percent", r"\Delta", GIVEN_BAR}
)
_WITHOUT_VALUE = frozenset({Op.CALL, Op.LIST, Op.DOTS, Op.AND, Op.HAS_LAW, Op.INDEPENDENT})


def is_function_of_values(name: str) -> bool:
    """True if an unknown function of this name may be taken to depend only on the values of its arguments.

    False for an operator such as lag or vec, and for a name with an accent, which is an estimate and so is random.
    """
    is_an_operator = symbol(name).letter in _NOT_FUNCTIONS_OF_VALUES
    return not (is_an_operator or symbol(name).accents)


def is_smooth_function(name: str) -> bool:
    """True if an unknown function of this name may be taken to be smooth: it is one letter, such as b, F or Γ.

    False for a word, such as max, and for E, P, I and 1, which may be moments, probabilities or indicators.
    """
    letter = symbol(name).letter
    is_one_letter = symbol(name).is_greek or (len(letter) == 1 and letter.isalpha())
    return is_one_letter and letter not in "EPI" and is_function_of_values(name)


def as_unknown_matrix(product: Term) -> Term:
    """Return a symbol for an arbitrary matrix, to stand in for the Kronecker product A ⊗ B.

    Products that are written alike get the same symbol.
    """
    left, right = map(to_latex, product.args)
    slots = sorted_by_key(product.free)
    return sym(Symbol("Z", below="#" * len(slots), above=f"({left}) {KRONECKER} ({right})"), *slots)


def is_unknown_matrix(name: Symbol) -> bool:
    """True if the name is that of a stand-in symbol for a Kronecker product, as `as_unknown_matrix` makes."""
    return KRONECKER in name.above


def as_opaque(call: Term) -> Term | None:
    """Turn the call of an unknown function, such as f(a, b), into a term for an arbitrary function of its arguments.

    The result is an `Op.OPAQUE` term. In min, max, argmin and argmax, plain letters after the first argument become the
    bound variables of the optimisation. Return None if the value may depend on more than the arguments' values, as for
    lag(x) or an estimate f̂(x). Return None too if an argument is a relation, or holds a list or a call that is not yet
    read.
    """
    if not is_function_of_values(call.data):
        return None
    if call.data in EXTREMA and call.args[1:] and all(each.op == Op.SYM and not each.args for each in call.args[1:]):
        call = substitute(call, {each: bound_variable(each.data) for each in call.args[1:]})
    before_bar, given = split_at_bar(call)
    arguments = (*before_bar, *given)
    if any(not arg.ops.isdisjoint(_WITHOUT_VALUE) or arg.op in RELATIONS for arg in arguments):
        return None
    return Term(Op.OPAQUE, arguments, f"{call.data}_{{{GIVEN_BAR}{len(given)}}}" if given else call.data)
