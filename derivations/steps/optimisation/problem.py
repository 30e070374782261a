"""An objective, and the variables over which it is minimised or maximised."""

from dataclasses import dataclass

from derivations.terms.term import Term


@dataclass(frozen=True)
class OptimisationProblem:
    """A function to minimise, or to maximise, over some variables."""

    function: Term
    over: tuple[Term, ...]
    # What the variables are called at the optimum.
    optimum: tuple[Term, ...] = ()
    maximise: bool = False

    @property
    def best(self) -> dict[Term, Term]:
        """Each variable, mapped to what it is called at the optimum."""
        return dict(zip(self.over, self.optimum or self.over, strict=True))
