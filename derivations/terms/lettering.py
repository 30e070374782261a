"""What the spelling of a letter, and its place in a formula, suggest of its shape."""

from functools import lru_cache
from itertools import pairwise

from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Setting
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, num

_MATRICES = frozenset([*"ABCDEGHIJKLMOPQRUVWXYZ", r"\Sigma", r"\Omega", r"\Lambda"])
BESIDE_A_DESIGN = frozenset({"y", "u", "e", r"\varepsilon"})
ALWAYS_NUMBERS = frozenset({"n", "p", "k", r"\sigma"})
USUALLY_NUMBERS = frozenset({*"cmqstNKTF", r"\alpha", r"\lambda", r"\rho", r"\tau", r"\kappa", r"\ell"})


def is_capital(name: str) -> bool:
    return symbol(name).is_capital


def letter_of(name: str) -> str:
    return symbol(name).letter


def is_matrix_letter(name: Symbol) -> bool:
    """Whether it is one of the capitals that are matrices wherever matrices are about."""
    return name.letter in _MATRICES and not (name.accents or name.above or name.slots) and len(name.below) < 2


def _is_multiplier(name: Symbol) -> bool:
    return name.letter in USUALLY_NUMBERS | ALWAYS_NUMBERS


def inverts_matrices(claim: Term, setting: Setting) -> bool:
    """Whether it has several arbitrary capitals and writes a power -1 of one, as is seldom done of a number."""
    if Op.POW not in claim.ops or Op.DIV in claim.ops or not MOMENTS.isdisjoint(claim.ops):
        return False
    capitals = {name for name in claim.names if is_matrix_letter(name) and not setting.meaning(name)}
    bases = (part.args[0] for part in claim.walk() if part.op == Op.POW and part.args[1] is num(-1))
    return len(capitals) > 1 and any(base.names & capitals for base in bases)


def added(term: Term) -> list[str]:
    """The letters that are the whole term, or stand alone in its sum."""
    if term.op in (Op.ADD, Op.NEG):
        return [name for arg in term.args for name in added(arg)]
    return [term.data] * (term.op == Op.SYM)


@lru_cache(maxsize=1024)
def uses_in(term: Term) -> tuple[frozenset[object], frozenset[object]]:
    """The names that stand as entries of a matrix, and those that stand where a vector would."""
    parts = list(term.walk())
    pairs = [pair for part in parts if part.op == Op.MUL for pair in pairwise(part.args)]
    vectors = [part.args[0].data for part in parts if part.op == Op.TRANSPOSE]
    # The c of x'cy is a multiplier.
    scaling = {a for a, b in pairs if a.op == b.op == Op.SYM and _is_multiplier(a.data) and not _is_multiplier(b.data)}
    vectors += [
        b.data for a, b in pairs if (Op.TRANSPOSE in a.ops or any(map(is_capital, a.names))) and b not in scaling
    ]
    return frozenset(entry.data for part in parts if part.op == Op.MATRIX for entry in part.args), frozenset(vectors)
