"""Read a step about the entries of matrices: which indices run over which side, and when X is its written-out form."""

from collections.abc import Mapping, Sequence

from derivations.notes.facts import DefinitionFact
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.stated_definitions import stated_definitions
from derivations.terms.conventions import Convention
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.regression import i, j
from derivations.terms.setting import Definition
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Shape, Term, node, substitute, sym

_SHOW_ENTRIES = (Op.MATRIX, Op.COLUMN, Op.SUM, Op.MEAN)


def is_needless_written_out_form(body: Term, near: Sequence[Term], size: Term) -> bool:
    """True if a matrix's definition `body` only spells out its layout, and can be ignored in checking the step.

    The step is then checked with one letter for the whole matrix. That is always so if `body` stacks rows x_i'. If it
    spells out a grid of entries such as x_ij, it is so unless one of `near`, the expressions around the step, has a
    sum, a mean or a written-out matrix.

    It is False for any other definition, including a plain column (y_1, …, y_n)' or such columns side by side, where n
    is the sample size `size`.
    """
    if Op.COLUMN not in body.ops:
        return False
    columns = [part for part in body.walk() if part.op == Op.COLUMN]
    by_rows = [each.args[0].args[0] for each in columns if each.args[0].op == Op.TRANSPOSE]
    if by_rows and all(row.op == Op.SYM for row in by_rows):
        return True  # That x_i' is row i of X is the convention already.
    is_bordered = body.op != Op.COLUMN and any(each.args[2] is not size for each in columns)
    return bool(by_rows or is_bordered) and all(side.ops.isdisjoint(_SHOW_ENTRIES) for side in near)


def with_zero_matrices(builder: InterpretationBuilder, relation: Term) -> Term:
    """Return the equation with the undefined letter O replaced by 0, where it plainly stands for a zero matrix.

    That is as a block of a matrix, or in bold as a whole side. The convention is recorded in the builder.
    """
    letters = [name for name in relation.names if name.letter == "O"]
    if not letters or relation.op != Op.EQ or not builder.formula.section.has_matrices:
        return relation
    parents = [part for part in relation.walk() if any(arg.op == Op.SYM and arg.data in letters for arg in part.args)]
    is_bold = "O" in builder.link.left.bold | builder.link.right.bold
    if not all(part.op == Op.MATRIX or (part is relation and is_bold) for part in parents):
        return relation
    if any(name.slots or name.accents or name.below.isdigit() or name in builder.facts.definitions for name in letters):
        return relation
    builder.depend_on("O is a matrix of zeros", "convention")
    return substitute(relation, {sym(name): ZERO for name in letters})


def choose_tuples_as_columns(builder: InterpretationBuilder) -> None:
    """Redefine each vector written as a list, x = (x_1, …, x_n), as a column, if the builder's choices say so.

    By default such a vector stays a row.
    """
    facts = [each.fact for each in builder.dependencies.values() if isinstance(each.fact, DefinitionFact)]
    names = [each.head.data for each in facts if _is_a_tuple(each) and each.head.data in builder.definitions]
    if names and builder.choose("tuples", ["row", "column"]) == "column":
        for name in names:
            row = builder.definitions[name]
            builder.definitions[name] = row.with_body(node(Op.TRANSPOSE, row.body))
            builder.depend_on(f"{member_name(name)} is a column", "convention")


def _is_a_tuple(fact: DefinitionFact) -> bool:
    tree = fact.side.tree if fact.side else None
    return tree is not None and tree.is_("group", "(") and tree.children[0].kind == "list"


def shares_entries(body: Term, names: frozenset[Symbol]) -> bool:
    """True if `body` is a matrix written out from sequences such as x_i and z_i, all of which are among `names`."""
    sequences = {name for name in body.names if name.slots}
    return body.op == Op.MATRIX and bool(sequences) and sequences <= names


def as_entry(builder: InterpretationBuilder, name: Symbol, names: frozenset[Symbol]) -> Convention | None:
    """Return the convention that a_ij or A_ij is an entry of A, if A is among the step's `names`; or else None.

    It is None too if the text builds A from those entries.
    """
    matrix = name.bare if name.is_capital else name.bare.other_case
    if name.below != "##" or matrix not in names or not matrix.is_capital:
        return None
    own = builder.link.right.term if builder.link.left.term is sym(matrix) else None
    bodies = [own, *[each.body for each in stated_definitions(builder, matrix)]]
    if any(body and name in body.names and Op.COLUMN in body.ops for body in bodies):
        return None  # The text builds the matrix from its entries.
    return Convention((node(Op.ENTRY, sym(matrix), i, j), None), is_usual=True)


def _entries(
    term: Term, definitions: Mapping[str, Definition], limits: Mapping[Term, Term]
) -> list[tuple[Term, Mapping[Term, Term]]]:
    """Return each entry of a matrix that the term takes, with the limits of the sums around it."""
    if term.op == Op.SYM:
        definition = definitions.get(term.data) if term.args else None
        return _entries(definition.at(term.args), definitions, limits) if definition else []
    if term.op == Op.SUM:
        limits = {**limits, term.args[1]: term.args[3]}
    own = [(term, limits)] if term.op == Op.ENTRY else []
    return own + [found for arg in term.args for found in _entries(arg, definitions, limits)]


def shapes_of_summed_entries(builder: InterpretationBuilder, claims: Sequence[Term]) -> dict[str, Shape]:
    """Return the shape of each undefined matrix whose entries are summed over both indices, from the sums' limits."""
    shapes: dict[str, Shape] = {}
    if any(each.body.op == Op.ENTRY and len(each.head.args) == 2 for each in builder.definitions.values()):
        for entry, limits in (found for claim in claims for found in _entries(claim, builder.definitions, {})):
            matrix, row, column = entry.args
            if matrix.op == Op.SYM and builder.is_primitive(matrix.data) and row in limits and column in limits:
                shapes.setdefault(matrix.data, (limits[row], limits[column]))
    return shapes


def ranges_of_coefficients(
    builder: InterpretationBuilder, claims: Sequence[Term], design: Term, vectors: Sequence[Symbol], width: Term
) -> dict[str, Term]:
    """Return the upper limit of each free index in `claims` that picks a coefficient, as j does in β̂_j or (X'X)⁻¹_jj.

    The result maps the index's name to `width`, the number of columns of the design matrix `design`. So the index runs
    over the coefficients, and not the observations. `vectors` are the names of the coefficient vectors, such as β and
    β̂.
    """
    ranges: dict[str, Term] = {}
    inverse_gram = (node(Op.TRANSPOSE, design) * design) ** -1
    for claim in (each for each in claims if each.free):
        for entry, _ in _entries(claim, builder.definitions, {}):
            matrix, row, column = entry.args
            inner = matrix.args[-1] if matrix.op == Op.MUL and matrix.args[-1] is inverse_gram else matrix
            while inner.op == Op.SYM and inner.data not in vectors and inner.data in builder.definitions:
                inner = builder.definitions[inner.data].body
            is_of_vectors = inner.op in (Op.SYM, Op.VAR) and inner.names and inner.names <= {*vectors, design.data}
            if inner is inverse_gram or (is_of_vectors and inner is not design):
                ranges |= {each.data: width for each in (row, column) if each in claim.free}
            elif inner is design and column in claim.free and column is not ONE:
                ranges[column.data] = width
    return ranges
