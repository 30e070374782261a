"""The form of a named result, and of a chapter of them."""

from dataclasses import dataclass

from derivations.steps.derivation import Reason
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.terms.term import Term, equal


@dataclass(frozen=True)
class CatalogueEntry:
    """One named result of the built-in catalogue, such as the variance of the slope.

    It has its statements, the main one last, any extra assumptions, and advice to the search that derives them.
    """

    name: str
    title: str
    statements: tuple[Term, ...]
    # Definitions and constraints that hold in this entry, and the words that bring them in.
    given: tuple[Term, ...] = ()
    about: Reason = ()
    closing: Reason = ()
    # It holds of any sequences.
    general: bool = False
    # So many of the first statements are only hints, on the way to the rest.
    hints: int = 0
    # More hints: an objective whose optimum it is; rules and results not to use; an inequality's difference.
    objective: OptimisationProblem | None = None
    avoid: tuple[str, ...] = ()
    signed_form: Term | None = None

    @property
    def results(self) -> tuple[Term, ...]:
        """The statements that the entry asserts, without the first `hints`, which are only intermediate steps."""
        return self.statements[self.hints :]


@dataclass(frozen=True)
class Chapter:
    """Named results under one heading. All start from the built-in model named in `model`."""

    title: str
    model: str
    entries: tuple[CatalogueEntry, ...]


def equalities(name: str, title: str, *sides: Term | int, **rest: object) -> CatalogueEntry:
    """Return a catalogue entry whose statements are equations, with `sides` read as left, right, left, right and so on.

    `rest` fills the other fields of `CatalogueEntry`.
    """
    statements = tuple(equal(left, right) for left, right in zip(sides[::2], sides[1::2], strict=True))
    return CatalogueEntry(name, title, statements, **rest)  # type: ignore[arg-type]
