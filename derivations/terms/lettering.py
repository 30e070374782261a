"""What the spelling of a letter, and its place in a formula, suggest of its shape and its sign."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Setting
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, num

_MATRICES = frozenset([*"ABCDEGHIJKLMOPQRUVWXYZ", r"\Sigma", r"\Omega", r"\Lambda"])
# Where one of these is a vector, X is a design matrix with several columns.
BESIDE_A_DESIGN = frozenset({"y", "u", "e", r"\varepsilon"})
ALWAYS_NUMBERS = frozenset({"n", "p", "k", r"\sigma"})
USUALLY_NUMBERS = frozenset({*"cmqstNKTF", r"\alpha", r"\lambda", r"\rho", r"\tau", r"\kappa", r"\ell"})
# The letters of standard deviations, standard errors and the multiple correlation.
NEVER_NEGATIVE = ("s", "S", "R", "SE", "se", r"\sigma")
# The scripts that mark an estimate or an optimum.
SOLUTION_LABELS = ("", "*", "n", "ml", "mle", "mv", "emv", "opt", "min", "max")


def is_capital(name: str) -> bool:
    """True if the symbol with this name is written with a capital letter."""
    return symbol(name).is_capital


def letter_of(name: str) -> str:
    r"""Return the letter of a name, without accents or scripts: \beta for \hat{\beta}_{1}."""
    return symbol(name).letter


def is_matrix_letter(name: Symbol) -> bool:
    """True for a plain capital, such as A, X_1 or Σ, that is read as a matrix in any formula with matrices.

    False for F, N, S and T, for Greek capitals other than Σ, Ω and Λ, and for a name with an accent, a superscript, an
    index, or a subscript of several characters.
    """
    return name.letter in _MATRICES and not (name.accents or name.above or name.slots) and len(name.below) < 2


def _is_multiplier(name: Symbol) -> bool:
    return name.letter in USUALLY_NUMBERS | ALWAYS_NUMBERS


def inverts_matrices(claim: Term, setting: Setting) -> bool:
    """True if the claim has several arbitrary capitals and raises one to the power −1, as in (AB)⁻¹.

    That is seldom written of numbers, so the capitals are then read as matrices. A claim with a fraction, E, Var or Cov
    in it gives False.
    """
    if Op.POW not in claim.ops or Op.DIV in claim.ops or not MOMENTS.isdisjoint(claim.ops):
        return False
    capitals = {name for name in claim.names if is_matrix_letter(name) and not setting.meaning(name)}
    bases = (part.args[0] for part in claim.walk() if part.op == Op.POW and part.args[1] is num(-1))
    return len(capitals) > 1 and any(base.names & capitals for base in bases)


def lone_summands(term: Term) -> list[str]:
    """Return the names of the symbols that stand alone as summands of the term, or are the whole term.

    Minus signs and E[…] are looked through, but products are not. So a - E[b] + 2c gives a and b.
    """
    if term.op == Op.E:
        return lone_summands(term.args[0])
    if term.op in (Op.ADD, Op.NEG):
        return [name for arg in term.args for name in lone_summands(arg)]
    return [term.data] if term.op == Op.SYM else []


def identity_sizes(term: Term) -> frozenset[Symbol]:
    """Return the letters that give the size of an identity matrix in the term, as k does in I_k."""
    parts = term.walk() if Op.IDENTITY in term.ops else ()
    return frozenset().union(*[part.names for part in parts if part.op == Op.IDENTITY])


class LetterUses(NamedTuple):
    """The names in a term whose position hints at whether they are numbers, vectors or sizes.

    `entries` stand in the cells of a matrix that is written out. `vectors` are transposed, or follow a matrix in a
    product. `sizes` give the length of a column or a diagonal matrix that is written with dots.
    """

    # They stand as entries of a matrix that is written out.
    entries: frozenset[object]
    # They are transposed, or follow a matrix in a product.
    vectors: frozenset[object]
    # They count the entries of a matrix that is written with dots.
    sizes: frozenset[object]


# The same assumptions come with claim after claim, and no object outlives a claim.
@lru_cache(maxsize=1024)
def uses_in(term: Term) -> LetterUses:
    """Return three sets of names in the term whose position hints at their shape, as a `LetterUses`.

    `entries` stand in the cells of a matrix that is written out, unless its cells are blocks such as X'X. `vectors` are
    transposed, or follow a matrix in a product, as b does in Xb. `sizes` give the length of a column or a diagonal
    matrix that is written with dots.
    """
    parts = list(term.walk())
    cells = [cell for part in parts if part.op == Op.MATRIX for cell in part.args]
    # Beside a block such as X'X, the cells of a matrix are blocks, and no entries.
    has_blocks = any(Op.TRANSPOSE in cell.ops and any(map(is_matrix_letter, cell.names)) for cell in cells)
    entries = [] if has_blocks else [cell.data for cell in cells]
    neighbours = [pair for part in parts if part.op == Op.MUL for pair in pairwise(part.args)]
    # The c of x'cy is a multiplier.
    multipliers = {
        a for a, b in neighbours if a.op == b.op == Op.SYM and _is_multiplier(a.data) and not _is_multiplier(b.data)
    }
    transposed = [part.args[0].data for part in parts if part.op == Op.TRANSPOSE]
    after_a_matrix = [b.data for a, b in neighbours if _looks_like_a_matrix(a) and b not in multipliers]
    sizes = [name for part in parts if part.op in (Op.COLUMN, Op.DIAG) for name in part.args[2].names]
    return LetterUses(frozenset(entries), frozenset(transposed + after_a_matrix), frozenset(sizes))


def _looks_like_a_matrix(term: Term) -> bool:
    return Op.TRANSPOSE in term.ops or any(map(is_capital, term.names))


def is_never_negative(name: Symbol) -> bool:
    """True if by convention the symbol is the positive root of its square, as σ is.

    False for a correlation r, and for a covariance, which has two subscripts as s_xy has.
    """
    subscript = name.below.replace(",", "")
    return name.letter in NEVER_NEGATIVE and not (len(subscript) == 2 and subscript.lower() not in SOLUTION_LABELS)
