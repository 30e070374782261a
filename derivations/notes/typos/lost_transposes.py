"""Finds a transpose that is lost or stray in or beside an inverse such as (X'X)⁻¹, so that the shapes cannot fit."""

from typing import NamedTuple

from derivations.latex import SyntaxNode
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, scripts
from derivations.notes.typos.matrix_marks import TRANSPOSE_MARKS
from derivations.notes.typos.typo import Typo
from derivations.notes.typos.written_factors import products_in, written_factors

_DESIGNS = ("X", "Z")
# The letters of designs, of linear restrictions and of their rows, none of which is square.
_OBLONG = (*_DESIGNS, "R", "C", "L", "x", "z", "a", "c")


class _Matrix(NamedTuple):
    """A letter with its accents and subscript, and whether it is transposed."""

    letter: str
    name: str
    is_transposed: bool


def _as_matrix(factor: SyntaxNode) -> _Matrix | None:
    """Return the factor as a matrix, or None unless it is one letter with no superscript but a transpose."""
    base, below, above = scripts(factor)
    letters = written_factors(base.children[0] if base.kind == "accent" else base)
    if len(letters) != 1 or letters[0].kind != "letter" or spell(above) not in ("", *TRANSPOSE_MARKS):
        return None
    name = spell(base) if below is EMPTY else f"{spell(base)}_{{{spell(below)}}}"
    return _Matrix(letters[0].text, name, above is not EMPTY)


def lost_transpose(side: SyntaxNode) -> Typo | None:
    """Return a likely typo if a transpose seems to be missing or extra in or beside an inverse; or else None.

    Examples are (XX)⁻¹, (X'X)⁻¹Xy and R(X'X)⁻¹R. Each is defined only if X or R is square.
    """
    for factors in products_in(side):
        for at, factor in enumerate(factors):
            base, _, above = scripts(factor)
            if base.is_("group", "(", "[") and spell(above) == "-1":
                before = _as_matrix(factors[at - 1]) if at else None
                after = _as_matrix(factors[at + 1]) if at + 1 < len(factors) else None
                inside = [_as_matrix(each) for each in written_factors(base.children[0])]
                if misfit := _misfit(before, inside, after):
                    reason = f"the product with {spell(factor)} is defined only if {misfit.name} is square"
                    return Typo(reason, f"a transpose on {misfit.name} may be lost, or be one too many")
    return None


def _misfit(before: _Matrix | None, inside: list[_Matrix | None], after: _Matrix | None) -> _Matrix | None:
    """Return the matrix that would have to be square, given the factors before, inside and after an inverse."""
    first, last = inside[0], inside[-1]
    if len(inside) < 2 or first is None or last is None or not (first.letter.isupper() and last.letter.isupper()):
        return None
    if len(inside) == 2 and first == last and first.letter in _DESIGNS:
        return first
    if not first.is_transposed or last.is_transposed:
        return None
    if after == first._replace(is_transposed=False):
        return first
    if before == last._replace(is_transposed=True):
        return last
    return before if before and before == after and before.letter in _OBLONG else None
