"""Give shapes to the letters of a step, and assume what the words say of its matrices."""

from derivations.notes.facts import SymbolProperty
from derivations.notes.parsing.term_forms import has_matrices, has_moments, is_only_squared
from derivations.notes.scope.assumptions.regression_data import RegressionData
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.meanings.resolver import SymbolResolver
from derivations.notes.scope.meanings.written_out import shapes_of_summed_entries
from derivations.terms.opaque import is_unknown_matrix
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.printing.names import member_name
from derivations.terms.projections import inverse_conditions
from derivations.terms.setting import Assumption
from derivations.terms.shapes import capitals_as_matrices
from derivations.terms.symbol import Symbol
from derivations.terms.term import NUMBER, ONE, Shape, Term, equal, node, sym

# A letter that divides, or stands under one of these, is a number.
_SCALAR_OPERATORS = (Op.DIV, Op.SQRT, Op.LOG, Op.EXP)
_MATRIX_PROPERTIES: tuple[SymbolProperty, ...] = ("symmetric", "idempotent", "orthogonal", "orthonormal")
# The superscripts of a generalised inverse, and whether each marks that of Moore and Penrose.
_INVERSE_MARKS = {"-": False, "+": True, r"\dagger": True}


def could_be_matrix(name: Symbol) -> bool:
    """True if the symbol is a single capital with no index, other than F, N, S and T, which usually name numbers."""
    return name.is_capital and not name.is_word and not name.slots and name.letter not in "FNST"


def choose_shapes(resolver: SymbolResolver, data: RegressionData | None, claims: list[Term]) -> dict[str, Shape]:
    """Return the (rows, columns) of those symbols in a step whose dimensions follow from its model or notation.

    Under y = Xβ + ε, y is n × 1 and X is n × p. The result is keyed by name, and is empty for a step about numbers. The
    prover infers the dimensions of other symbols. `data` is the step's regression model, if any. A guess that is made
    on the way, such as that λ is a number, is recorded in `resolver.builder`.
    """
    builder, fit = resolver.builder, resolver.fit
    shapes: dict[str, Shape] = {}
    if data and fit and data.regression.is_matrix and len(data.regression.regressors) == 1:
        regression, size = data.regression, builder.size
        shapes = {regression.response: (size, ONE), regression.error: (size, ONE)}
        if regression.regressors[0].data not in builder.definitions:
            shapes |= {regression.regressors[0].data: (size, fit.columns), regression.parameters[0]: (fit.columns, ONE)}
        shapes |= dict.fromkeys([*data.new_errors, *[form.args[0].data for form in data.new_equations]], NUMBER)
        shapes = {name: shape for name, shape in shapes.items() if name not in builder.definitions}
        builder.known_symbols |= fit.columns.names
    elif data and data.regression.is_partitioned:
        vectors = data.regression.response, data.regression.error
        shapes = {name: (builder.size, ONE) for name in vectors if name not in builder.definitions}
    elif not resolver.has_matrices:
        return _capitals_as_matrices(resolver, claims)
    shapes = shapes_of_summed_entries(builder, claims) | shapes
    bold = frozenset().union(*[side.bold for side in builder.link.chain[:8]])
    letters = [name for name in sorted(builder.seen) if builder.is_primitive(name) and name not in shapes]
    shapes |= _stated_shapes(builder, letters)
    shapes |= {name: NUMBER for name in letters if _is_a_variance(builder, name, bold, claims)}
    if bold:  # Among bold vectors, a plain y_i is one number.
        shapes |= {name: NUMBER for name in letters if name.lower() == "y_{#}" and name.letter not in bold}
    scalars = [name for name in letters if name.letter not in bold and not name.is_capital and name.is_greek]
    scalars = [name for name in scalars if name.letter not in (r"\sigma", r"\beta", r"\varepsilon")]
    are_numbers = bool(scalars) and builder.choose("numbers among matrices", [False, True])
    if are_numbers:
        builder.depend_on(f"{', '.join(map(member_name, scalars))} is a number", "guess")
        shapes |= dict.fromkeys(scalars, NUMBER)
    if shapes or any(map(is_unknown_matrix, builder.seen)):
        # A Kronecker product is a matrix even in a step with no transpose.
        return shapes or capitals_as_matrices(builder.size)
    return {} if any(map(has_matrices, claims)) else _capitals_as_matrices(resolver, claims)


def _stated_shapes(builder: InterpretationBuilder, letters: list[Symbol]) -> dict[str, Shape]:
    """Return the sizes that the text gives these letters, where the step has such a size, as in tr(I) = m.

    They are only another way to read the step, since the text may have renamed its sizes.
    """
    timelines = builder.facts.shapes
    latest = {name: timelines[name].latest(builder.position) for name in letters if name in timelines}
    stated = {
        name: fact
        for name, fact in latest.items()
        if fact and any(size.data in builder.link.names for size in fact.shape)
    }
    if not stated or not builder.choose("stated shapes", [False, True]):
        return {}
    for name, fact in stated.items():
        rows, columns = map(to_text, fact.shape)
        builder.depend_on(f"{member_name(name)} is {rows}×{columns}", fact.source_at(builder.position) or "guess", fact)
        builder.known_symbols |= {size.data for size in fact.shape}
    return {name: fact.shape for name, fact in stated.items()}


def _is_a_variance(builder: InterpretationBuilder, name: Symbol, bold: frozenset[str], claims: list[Term]) -> bool:
    """True for an S that is only ever squared, as in S_R² (X'X)⁻¹, and that nothing marks as a matrix."""
    if name.letter != "S" or "S" in bold or builder.facts.property_of(name.bare, builder.position, "matrix"):
        return False
    return name in builder.link.names and all(is_only_squared(name, claim) for claim in claims)


def _capitals_as_matrices(resolver: SymbolResolver, claims: list[Term]) -> dict[str, Shape]:
    """Return shapes that make a step with no transpose one about matrices, if its capitals seem to be such.

    They do if the words call one a matrix, or if they multiply each other and are never used as numbers.
    """
    builder = resolver.builder
    capitals = {name for name in builder.seen if could_be_matrix(name) and builder.is_primitive(name)}
    if len(capitals) < 2:
        return {}
    is_said = any(builder.facts.property_of(name.bare, builder.position, "matrix") for name in capitals)
    parts = [part for claim in claims for part in claim.walk()]
    are_numbers = any(part.op in _SCALAR_OPERATORS and part.args[-1].names & capitals for part in parts)
    do_multiply = any(sum(bool(each.names & capitals) for each in part.args) > 1 for part in parts if part.op == Op.MUL)
    if not is_said and (are_numbers or not do_multiply or any(map(has_moments, claims))):
        return {}
    is_bold = any(name.letter in builder.link.left.bold for name in capitals)
    if not (is_said or is_bold) and builder.choose("capitals", [False, True]):
        builder.depend_on(f"{', '.join(map(member_name, sorted(capitals)))} are numbers", "guess")
        return {}
    return capitals_as_matrices(builder.size)


def matrix_property(name: Symbol, word: SymbolProperty) -> list[Assumption]:
    """Return the constraints that give the matrix `name` the property `word`, such as A' = A for "symmetric".

    `word` must be "symmetric", "idempotent", "orthogonal" or "orthonormal", which is A'A = I alone. Any other raises
    KeyError.
    """
    matrix, transposed, identity = sym(name), node(Op.TRANSPOSE, sym(name)), Term(Op.IDENTITY)
    relations = {
        "symmetric": [equal(transposed, matrix)],
        "idempotent": [equal(matrix * matrix, matrix)],
        "orthogonal": [equal(transposed * matrix, identity), equal(matrix * transposed, identity)],
        "orthonormal": [equal(transposed * matrix, identity)],
    }
    return [Assumption("constraint", value=relation) for relation in relations[word]]


def assume_matrix_properties(resolver: SymbolResolver) -> None:
    """Add to `resolver.builder` what the prose says of the step's matrices, such as symmetric or invertible.

    An undefined A⁻ or A⁺ beside A is guessed to be its generalised inverse.
    """
    builder = resolver.builder
    facts, position = builder.facts, builder.position
    _assume_generalised_inverses(resolver)
    described = [name for name in builder.seen if name in facts.properties and could_be_matrix(name)]
    if not described:
        return
    if not (resolver.has_matrices or builder.formula.section.has_matrices or builder.has_topic("matrices")):
        return
    for name in filter(builder.is_primitive, sorted(described)):
        introduced = facts.property_of(name, position, "matrix")
        for word in _MATRIX_PROPERTIES:
            if said := facts.property_of(name, position, word):
                is_near = builder.formula.extents.passage.covers(said.span.start) and said.span.covers(position)
                # A matrix that is introduced again, without the word, may be another.
                is_same_matrix = introduced is None or introduced.span.start <= said.span.start
                for assumption in matrix_property(name, word):
                    builder.assume(assumption, "stated" if is_near and is_same_matrix else "guess", said)
        said = facts.property_of(name, position, "invertible", "triangular")
        if said and said.span.covers(position):
            # This also makes it square, so that the inverse of a product with it can be split.
            has_inverse = equal(sym(name) * sym(name) ** -1, Term(Op.IDENTITY))
            builder.assume(
                Assumption("constraint", value=has_inverse), "stated" if said.word == "invertible" else "guess", said
            )
        if facts.property_of(name, position, "orthogonal", "orthonormal", "invertible", "triangular"):
            builder.known_symbols.add(name)  # It rightly drops out of a product.


def _assume_generalised_inverses(resolver: SymbolResolver) -> None:
    """Guess that an undefined A⁻ or A⁺ beside A is a generalised inverse of it."""
    builder = resolver.builder
    for name in sorted(name for name in builder.seen if name.above in _INVERSE_MARKS):
        if could_be_matrix(name) and builder.is_primitive(name) and name.with_above("") in builder.seen:
            for each in inverse_conditions(sym(name.with_above("")), sym(name), _INVERSE_MARKS[name.above]):
                builder.assume(Assumption("constraint", value=each), "guess")
