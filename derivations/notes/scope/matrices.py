"""The shapes of the letters in a step, and what the words say of its matrices."""

from derivations.notes.parsing.term_forms import has_moments
from derivations.notes.scope.regression_data import RegressionData
from derivations.notes.scope.resolver import SymbolResolver
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.setting import Assumption
from derivations.terms.shapes import among_matrices
from derivations.terms.symbol import Symbol
from derivations.terms.term import NUMBER, ONE, Shape, Term, equal, node, sym

# A letter that divides, or stands under one of these, is a number.
_OF_NUMBERS = ("div", "sqrt", "log", "exp")


def could_be_matrix(name: Symbol) -> bool:
    return name.is_capital and not name.is_word and not name.slots and name.letter not in "FNST"


def shapes_in(resolver: SymbolResolver, data: RegressionData | None, claims: list[Term]) -> dict[str, Shape]:
    """Those that the model gives. The prover infers the rest, as generally as the step allows."""
    builder, fit = resolver.builder, resolver.fit
    shapes: dict[str, Shape] = {}
    if data and fit and data.regression.is_matrix and len(data.regression.regressors) == 1:
        regression, size = data.regression, builder.size
        shapes = {regression.response: (size, ONE), regression.error: (size, ONE)}
        if regression.regressors[0].data not in builder.definitions:
            shapes |= {regression.regressors[0].data: (size, fit.columns), regression.parameters[0]: (fit.columns, ONE)}
        shapes |= dict.fromkeys([*data.new_errors, *[form.args[0].data for form in data.forecasts]], NUMBER)
        shapes = {name: shape for name, shape in shapes.items() if name not in builder.definitions}
        builder.known_symbols |= fit.columns.names
    elif not resolver.has_matrices:
        return _capitals_as_matrices(resolver, claims)
    bold = frozenset().union(*[side.bold for side in builder.link.chain[:8]])
    letters = [name for name in sorted(builder.seen) if builder.is_primitive(name) and name not in shapes]
    if bold:  # Among bold vectors, a plain y_i is one number.
        shapes |= {name: NUMBER for name in letters if name.lower() == "y_{#}" and name.letter not in bold}
    scalars = [name for name in letters if name.letter not in bold and not name.is_capital and name.is_greek]
    scalars = [name for name in scalars if name.letter not in (r"\sigma", r"\beta", r"\varepsilon")]
    are_numbers = bool(scalars) and builder.choose("numbers among matrices", [False, True])
    if are_numbers:
        builder.depend_on(f"{', '.join(map(member_name, scalars))} is a number", "guess")
        shapes |= dict.fromkeys(scalars, NUMBER)
    return shapes


def _capitals_as_matrices(resolver: SymbolResolver, claims: list[Term]) -> dict[str, Shape]:
    """Capitals that multiply each other may be matrices, though the step has no transpose."""
    builder = resolver.builder
    capitals = {name for name in builder.seen if could_be_matrix(name) and builder.is_primitive(name)}
    if len(capitals) < 2:
        return {}
    is_said = any(builder.facts.property_of(name.bare, builder.position, "matrix") for name in capitals)
    parts = [part for claim in claims for part in claim.walk()]
    are_numbers = any(part.op in _OF_NUMBERS and part.args[-1].names & capitals for part in parts)
    do_multiply = any(sum(bool(each.names & capitals) for each in part.args) > 1 for part in parts if part.op == Op.MUL)
    if not is_said and (are_numbers or not do_multiply or any(map(has_moments, claims))):
        return {}
    if not is_said and builder.choose("capitals", [False, True]):
        builder.depend_on(f"{', '.join(map(member_name, sorted(capitals)))} are numbers", "guess")
        return {}
    return among_matrices(builder.size)


def properties_of(name: Symbol, word: str) -> list[Assumption]:
    """What it is for a matrix to be symmetric, idempotent or orthogonal."""
    matrix, transposed, identity = sym(name), node(Op.TRANSPOSE, sym(name)), Term(Op.IDENTITY)
    relations = {
        "symmetric": [equal(transposed, matrix)],
        "idempotent": [equal(matrix * matrix, matrix)],
        "orthogonal": [equal(transposed * matrix, identity), equal(matrix * transposed, identity)],
    }
    return [Assumption("constraint", value=relation) for relation in relations[word]]


def assume_properties(resolver: SymbolResolver) -> None:
    builder = resolver.builder
    is_among_matrices = resolver.has_matrices or builder.formula.section.has_matrices or builder.has_topic("matrices")
    for name in filter(builder.is_primitive, sorted(name for name in builder.seen if name in builder.facts.properties)):
        for word in ("symmetric", "idempotent", "orthogonal") if is_among_matrices and could_be_matrix(name) else ():
            if said := builder.facts.property_of(name, builder.position, word):
                is_near = builder.formula.extents.passage.covers(said.span.start) and said.span.covers(builder.position)
                # A matrix that is introduced again, without the word, may be another.
                again = builder.facts.property_of(name, builder.position, "matrix")
                is_near &= again is None or again.span.start <= said.span.start
                for assumption in properties_of(name, word):
                    builder.assume(assumption, "stated" if is_near else "guess", said)
