"""Gives a claim's unknown functions a reading: as densities where they plainly are, and otherwise as opaque terms."""

from collections.abc import Sequence

from derivations.terms.mass_functions import DensityReader, with_named_events
from derivations.terms.opaque import KRONECKER, as_opaque, as_unknown_matrix
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.printing import to_text
from derivations.terms.term import Term, rewrite


def read_unknown_calls(terms: Sequence[Term]) -> tuple[list[Term], list[str]]:
    """Give a meaning to calls of undefined functions, such as f(x), in `terms`: a claim and then its givens.

    If the claim is an equation, a density or mass function becomes a probability. Any other function becomes a value of
    which nothing is known, but a call that is no plain function of its arguments is left alone. Return the new terms,
    and remarks that tell the user.
    """
    remarks: dict[str, None] = {}
    # A density may exceed 1, so only an equation is judged as if it were a probability.
    densities = DensityReader(terms if terms[0].op == Op.EQ else ())

    def read_density(part: Term) -> Term:
        """Return a density as a probability, and an integral of one as a sum over values; any other part as it is."""
        if probability := densities.density(part):
            remarks[f"a density or mass function is read as the probability {to_text(probability)}"] = None
        return probability or densities.total(part)

    def read_function(part: Term) -> Term:
        """Return a call of an undefined function as a value of which nothing is known; any other part as it is."""
        if part.op == Op.CALL and part.data == KRONECKER:
            remarks["a Kronecker product is taken as a matrix of which nothing is known"] = None
            return as_unknown_matrix(part)
        opaque = as_opaque(part) if part.op == Op.CALL else None
        if opaque and opaque.args:
            remarks[f"{to_text(opaque)} is taken as an unknown function; for a product, write \\cdot"] = None
        return opaque or part

    def read(term: Term) -> Term:
        """Return one relation with its densities, undefined functions and named events given their meanings."""
        if Op.CALL in term.ops or Op.INTEGRAL in term.ops:
            term = rewrite(term, read_density)
        if Op.CALL in term.ops and (term.op in RELATIONS or term.op == Op.AND):
            term = rewrite(term, read_function)
        return with_named_events(term, terms)

    return list(map(read, terms)), list(remarks)
