"""An objective, and the variables over which it is minimised or maximised."""

from dataclasses import dataclass

from derivations.terms.term import Term


@dataclass(frozen=True)
class OptimisationProblem:
    """A `function` to minimise, or with `maximise` to maximise, over the variables `over`.

    `optimum` may give a symbol for each variable's optimal value, such as β̂ for b.
    """

    function: Term
    over: tuple[Term, ...]
    # What the variables are called at the optimum.
    optimum: tuple[Term, ...] = ()
    maximise: bool = False

    @property
    def best(self) -> dict[Term, Term]:
        """A map from each variable to its symbol at the optimum, as from b to β̂; with no `optimum`, to itself."""
        return dict(zip(self.over, self.optimum or self.over, strict=True))
