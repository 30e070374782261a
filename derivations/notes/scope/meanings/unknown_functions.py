"""Read the functions that a text leaves undefined: as densities, or as arbitrary functions of their arguments."""

from collections.abc import Callable, Sequence
from functools import cached_property

from derivations.notes.parsing.term_forms import DISTRIBUTION_FUNCTIONS, has_events, moment_conditions, moments_in
from derivations.notes.scope.interpretation import InterpretationBuilder, once_per_step
from derivations.terms.mass_functions import DensityReader
from derivations.terms.opaque import as_opaque, is_smooth_function
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.symbol import symbol
from derivations.terms.term import Term, rewrite


@once_per_step
def _density_reader(builder: InterpretationBuilder, *terms: Term) -> DensityReader:
    return DensityReader(terms)


class UnknownFunctions:
    """Rewrites one step's calls of undefined functions, such as f(x), as probabilities or as arbitrary functions.

    A call that it leaves alone gets a symbol of its own from the resolver. `terms` are the step's relations and the
    sides near it, and `with_definitions` are those and the bodies of the definitions that they use. `is_defined` says
    whether a call has a formula.
    """

    def __init__(
        self,
        builder: InterpretationBuilder,
        terms: Sequence[Term],
        with_definitions: Sequence[Term],
        is_defined: Callable[[Term], bool],
    ) -> None:
        self._builder, self._terms, self._is_defined = builder, terms, is_defined
        self._with_definitions = with_definitions

    @cached_property
    def _densities(self) -> DensityReader:
        # A density may exceed 1, so only an equation is judged as if it were a probability.
        return _density_reader(self._builder, *(self._terms if self._terms[0].op == Op.EQ else ()))

    @cached_property
    def _are_read_by_value(self) -> bool:
        """True if it matters what a call depends on, or if a later reading is to compare the arguments of two."""
        claim = self._terms[0]
        if has_events(claim) or Op.INTEGRAL in claim.ops or any(map(moment_conditions, moments_in(claim))):
            # Outside a mean given X = x, authors write g(X) for the number g(x).
            return Op.INTEGRAL in claim.ops or self._builder.choose("functions", [True, False])
        left, right = ({part for part in side.walk() if part.op == Op.CALL} for side in claim.args[:2])
        has_pair = not {call.data for call in left - right}.isdisjoint(call.data for call in right - left)
        return has_pair and self._builder.choose("functions", [False, True])

    def with_calls_read(self, term: Term) -> Term:
        """Return the term with undefined density or mass functions, such as f(x), rewritten as probabilities.

        Where their arguments matter, its other undefined functions become arbitrary functions of those arguments.
        """
        if Op.CALL not in term.ops:
            return term
        if self._densities.applies:
            term = rewrite(term, self._as_probability)
        if Op.DIFF in self._terms[0].ops:
            term = rewrite(term, self._as_smooth_function)
        return rewrite(term, self._as_opaque) if self._are_read_by_value else term

    def _as_smooth_function(self, part: Term) -> Term:
        """Return an undefined call as an opaque term, in the reading that differentiates it by the chain rule.

        That is never the first reading, so a step that fails is judged with its functions unknown.
        """
        opaque = as_opaque(part) if part.op == Op.CALL and is_smooth_function(part.data) else None
        bold = self._builder.link.left.bold | self._builder.link.right.bold
        is_of_a_vector = any(each.op == Op.SYM and not each.args and each.data.letter in bold for each in part.args)
        if opaque is None or is_of_a_vector or self._is_defined(part):
            return part
        if not self._builder.choose("functions", [False, True]):
            return part
        self._builder.depend_on("each unknown function is smooth, and depends on its arguments alone", "convention")
        capital = DISTRIBUTION_FUNCTIONS.get(part.data)
        calls = (each for term in self._with_definitions for each in term.walk() if each.op == Op.CALL)
        if capital and len(part.args) == 1 and any(each.data == capital for each in calls):
            self._builder.depend_on(f"{member_name(part.data)} is the derivative of {member_name(capital)}", "guess")
            return Term(Op.OPAQUE, opaque.args, symbol(capital).with_above("'"))
        return opaque

    def _as_probability(self, part: Term) -> Term:
        probability = self._densities.density(part)
        if probability is None or self._is_defined(part):
            return part
        if not self._densities.is_named:
            self._builder.depend_on(f"{part.data} is a density or a mass function", "guess")
        for name in sorted(probability.names & self._builder.facts.definitions.keys()):
            if name.is_capital:  # A density, unlike a mass function, changes by a Jacobian under Y = g(X).
                self._builder.depend_on(f"{name} is discrete", "guess")
        return probability

    def _as_opaque(self, part: Term) -> Term:
        return (as_opaque(part) or part) if part.op == Op.CALL and not self._is_defined(part) else part

    def with_totals_read(self, term: Term) -> Term:
        """Return the term with each integral or sum of a density, as in ∫ x f(x) dx, as a sum over the values of X.

        It becomes Σ_x x P(X = x), so that a density is checked as a mass function is. The term must first go through
        `with_calls_read`, which turns f(x) into that probability. A term with no such total is unchanged.
        """
        has_totals = Op.INDICATOR in term.ops and not term.ops.isdisjoint((Op.INTEGRAL, Op.SUM))
        return rewrite(term, self._densities.total) if has_totals else term
