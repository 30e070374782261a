"""Choosing among the shapes that fit a claim, and writing them into its setting."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, islice

from derivations.terms.distributions import CHI_SQUARED, FISHER
from derivations.terms.lettering import BESIDE_A_DESIGN, inverts_matrices, is_capital, lone_summands, uses_in
from derivations.terms.operators import MATRIX_OPS, RELATIONS, Op
from derivations.terms.printing.names import member_name
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.shapes.errors import ShapeError, describe_misfit
from derivations.terms.shapes.search import MAX_STEPS, ShapeSearch
from derivations.terms.shapes.sizes import ShapeGuess
from derivations.terms.term import NUMBER, ONE, Shape, Term, node, rename, rewrite, sym

_MAX_GUESSES = 8


def capitals_as_matrices(size: Term) -> dict[str, Shape]:
    """Return {"": (size, size)}, a dummy value for `Setting.shapes` that switches on the inference of matrix shapes.

    If a setting has any shape at all, capital letters may be read as matrices, so that AB is not BA. The empty name
    makes that happen without fixing the shape of any real letter.
    """
    return {"": (size, size)}


def infer(claim: Term, setting: Setting, max_steps: int = MAX_STEPS) -> tuple[Term, Setting]:
    """Work out which letters are matrices or vectors, and their dimensions; return the claim and setting with them.

    Each I and column of ones gets its size too. A claim without matrices comes back unchanged. Raises ShapeError if no
    shapes fit, or if none are found within `max_steps`.
    """
    if not setting.has_matrices and MATRIX_OPS.isdisjoint(claim.ops):
        if not inverts_matrices(claim, setting):
            return claim, setting
        setting = replace(setting, shapes=capitals_as_matrices(setting.size))
    terms = [claim, *[term for fact in setting.assumptions for term in fact.terms]]
    terms += [
        meaning.body for name in sorted(setting.names_used_by(*terms)) if (meaning := setting.definitions.get(name))
    ]
    if not setting.shapes and all(MATRIX_OPS.isdisjoint(term.ops) for term in terms):
        return claim, setting
    return _first_faithful_fit(claim, setting, terms, max_steps)


def _first_faithful_fit(claim: Term, setting: Setting, terms: Sequence[Term], max_steps: int) -> tuple[Term, Setting]:
    """Return the first fit in which no letter is smaller than it is written to be."""
    search = ShapeSearch(setting, terms, max_steps)
    taken = setting.names.union(*[term.names for term in terms])
    shapes_by_side = cache(lambda: [ShapeSearch(setting, terms).likeliest_shapes(side) for side in claim.args])
    for is_strict in (True, False):
        search.unifier.is_strict = is_strict
        objections = []
        for fitted_terms, _, guess in islice(search.ways(claim), _MAX_GUESSES):
            fitted, shaped = _with_shapes(setting, fitted_terms, guess, taken)
            objection = _shrunk_letter(claim, setting, terms, shaped.shapes, shapes_by_side)
            objection = objection or _shrunk_identity_or_ones(claim, fitted) or _shrunk_determinant(claim, shaped)
            objection = objection or _shrunk_matrix_of_an_entry(claim, shaped)
            if not objection:
                return _with_degrees_as_a_size(fitted, shaped, taken)
            objections.append(objection)
        if objections:
            raise ShapeError(f"its shapes fit only if {objections[0]}")
        if not search.unifier.was_too_strict:
            break
    first_misfit = describe_misfit(*next(iter(search.misfits.items()))) if search.misfits else ""
    raise ShapeError(f"no shapes of its letters fit: {first_misfit}")


def _with_degrees_as_a_size(claim: Term, setting: Setting, taken: frozenset[str]) -> tuple[Term, Setting]:
    """Name the one unnamed size by the letter of a law's degrees of freedom, as q counts the rows of R in F(q, k).

    That is done only if the letter is not already a size or defined. `taken` has the names that the text uses.
    """
    law = claim.args[1] if claim.op == Op.HAS_LAW else None
    if law is None or law.data not in (CHI_SQUARED, FISHER) or law.args[0].op != Op.SYM or law.args[0].args:
        return claim, setting
    letter, used = law.args[0].data, setting.names_used_by(claim)
    sides = {name for each, shape in setting.shapes.items() if each in used for side in shape for name in side.names}
    unnamed = sides - taken
    if len(unnamed) != 1 or letter in sides or setting.meaning(letter):
        return claim, setting
    names: dict[str, str] = dict.fromkeys(unnamed, letter)
    return rename(claim, names), setting.renamed(names)


def _shrunk_letter(
    claim: Term,
    setting: Setting,
    terms: Sequence[Term],
    shapes: Mapping[str, Shape],
    shapes_by_side: Callable[[], list[Mapping[str, Shape]]],
) -> str:
    """Return a phrase such as "x is a number" if these shapes make a letter smaller than it is written, or else "".

    For example, x'x = xx' fits only if x is a number. `shapes_by_side` gives the shapes in each side taken alone.
    """
    shared = (
        setting.names_used_by(claim.args[0]) & setting.names_used_by(claim.args[1])
        if claim.op in RELATIONS
        else frozenset()
    )
    guessed = sorted(name for name in shared if name not in setting.shapes and not setting.meaning(name))
    parts = [part for term in terms for part in term.walk()] if guessed else []
    transposed = {name for part in parts if part.op == Op.TRANSPOSE for name in lone_summands(part.args[0])}
    # These have several columns, where any other capital may be a vector.
    wide: set[str] = {name for part in parts if part.op == Op.POW for name in part.args[0].names}
    if not BESIDE_A_DESIGN.isdisjoint(shapes):
        wide.add("X")
    for name in guessed:
        shape = shapes.get(name, NUMBER)
        is_tall = is_capital(name) or any(name in uses_in(term).vectors for term in terms)
        long_axes = (0, 1) if name in wide else (0,)
        is_narrowed = is_tall and any(
            shape[axis] is ONE and all(side.get(name, NUMBER)[axis] is not ONE for side in shapes_by_side())
            for axis in long_axes
        )
        if (name in transposed and shape == NUMBER) or is_narrowed:
            kind = "a number" if shape == NUMBER else "a row" if shape[0] is ONE else "a column"
            return f"{member_name(name)} is {kind}"
    return ""


def _shrunk_identity_or_ones(claim: Term, fitted: Term) -> str:
    """Return a phrase such as "I is a number" if an identity or a column of ones has been given the size 1, or ""."""
    for op, name in ((Op.IDENTITY, "I"), (Op.ONES, "a column of ones")):
        if op in claim.ops and (unit := node(op, ONE)) in fitted.walk() and unit not in claim.walk():
            return f"{name} is a number"
    return ""


def _shrunk_determinant(claim: Term, shaped: Setting) -> str:
    """Return "A is a number" if the claim takes the determinant of a defined capital that has come out 1×1, or ""."""
    parts = claim.walk() if Op.DET in claim.ops else ()
    names = (name for part in parts if part.op == Op.DET for name in lone_summands(part.args[0]))
    shrunk = [name for name in names if is_capital(name) and shaped.meaning(name) and name not in shaped.shapes]
    return f"{member_name(shrunk[0])} is a number" if shrunk else ""


def _shrunk_matrix_of_an_entry(claim: Term, shaped: Setting) -> str:
    """Return "x is a number" if the claim takes an entry of what has only numbers in it, as in (x + y)_1, or ""."""
    parts = claim.walk() if Op.ENTRY in claim.ops else ()
    plain = (part.args[0] for part in parts if part.op == Op.ENTRY and MATRIX_OPS.isdisjoint(part.args[0].ops))
    shrunk = [min(each.names) for each in plain if each.names and each.names.isdisjoint(shaped.shapes)]
    return f"{member_name(shrunk[0])} is a number" if shrunk else ""


def _with_shapes(
    setting: Setting, terms: Sequence[Term], guess: ShapeGuess, taken: frozenset[str]
) -> tuple[Term, Setting]:
    """Return the claim and setting under a guess. `terms` has one term for each assumption, and then the claim.

    A size that is still unknown gets a letter m_1, m_2, … that is not among the names `taken`.
    """
    letters = (name for k in count(1) if (name := f"m_{{{k}}}") not in taken)
    sizes = dict.fromkeys(_lengths_of_ones(setting, terms, guess), setting.size)

    def named(part: Term) -> Term:
        if part.op != Op.UNKNOWN_SIZE:
            return part
        if (size := guess.resolved(part)) is not part:
            return rewrite(size, named)
        if part not in sizes:
            sizes[part] = sym(next(letters))
        return sizes[part]

    def filled(term: Term) -> Term:
        return rewrite(term, named) if Op.UNKNOWN_SIZE in term.ops else term

    shapes = {name: (filled(shape[0]), filled(shape[1])) for name, shape in guess.shapes.items()}
    facts = [
        replace(fact, value=filled(term if fact.kind == "constraint" else term.args[1])) if fact.value else fact
        for fact, term in zip(setting.assumptions, terms, strict=False)
    ]
    definitions = [old.with_body(filled(old.body)) for old in guess.definitions.values()]
    definitions += [
        Definition(letter, filled(size))
        for letter, size in guess.sizes.items()
        if letter.op == Op.SYM and letter.data not in setting.definitions
    ]
    shapes = {name: shape for name, shape in shapes.items() if shape != NUMBER}
    shaped = replace(setting, shapes=shapes, assumptions=tuple(facts)).defining(*definitions)
    return filled(terms[-1]), shaped.assuming(*_variances_are_semidefinite(shaped))


def _lengths_of_ones(setting: Setting, terms: Sequence[Term], guess: ShapeGuess) -> list[Term]:
    """Return the unknown lengths of columns of ones that no arbitrary letter shares. They are the sample size."""
    arbitrary = [shape for name, shape in guess.shapes.items() if name not in setting.definitions]
    shared = {guess.resolved(size) for shape in arbitrary for size in shape}
    written = [*terms, *[each.body for each in guess.definitions.values()]]
    ones = [part for term in written if Op.ONES in term.ops for part in term.walk() if part.op == Op.ONES]
    lengths = [guess.resolved(column.args[0]) for column in ones]
    return [length for length in lengths if length.op == Op.UNKNOWN_SIZE and length not in shared]


def _variances_are_semidefinite(setting: Setting) -> list[Assumption]:
    """Return the constraint V ≥ 0 for each assumption such as Var(ε) = σ²V, unless the setting has it."""
    facts = []
    for fact in setting.assumptions:
        if fact.kind == "variance" and fact.value:
            *scales, matrix = fact.value.args if fact.value.op == Op.MUL else (fact.value,)
            is_arbitrary = matrix.op == Op.SYM and matrix.data in setting.shapes and not setting.meaning(matrix.data)
            if is_arbitrary and all(scale.names <= setting.positive and scale.op == Op.POW for scale in scales):
                facts.append(Assumption("constraint", value=node(Op.GE, matrix, 0), origin=fact.origin))
    return [fact for fact in facts if fact not in setting.assumptions]
