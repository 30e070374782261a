"""The error for shapes that do not fit, and its wording."""

from collections.abc import Sequence

from derivations.errors import InputError
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.term import NUMBER, Shape, Term


class ShapeError(InputError):
    """Raised when the dimensions of the matrices in a term do not conform.

    `certain` is True only if declared shapes clash, so that the formula is surely wrong. It is False if the cause may
    be a wrong guess at a letter's shape, or loose but common notation such as matrix + number.
    """

    def __init__(self, message: str, *, certain: bool = False) -> None:
        super().__init__(message)
        self.certain = certain


def describe_misfit(term: Term, shapes: Sequence[Shape]) -> str:
    """Return a phrase such as "in X y, X is n×p, y is n×1", given the shapes of the term's arguments."""
    parts = [f"{to_text(arg)} is {_spelled(shape)}" for arg, shape in zip(term.args, shapes, strict=True)]
    if term.op == Op.POW and shapes[1] == NUMBER:
        return f"in {to_text(term)}, {parts[0]}, which is not square"
    return f"in {to_text(term)}, {', '.join(parts)}"


def _spelled(shape: Shape) -> str:
    return "×".join("?" if Op.UNKNOWN_SIZE in size.ops else to_text(size) for size in shape)
