"""List the assumptions that authors often leave unsaid, to be tried on a step that has no proof without them."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from derivations.notes.facts import DocumentFacts, SymbolProperty, Topic
from derivations.notes.parsing.parsed import ChainLink
from derivations.notes.parsing.term_forms import indexed_by_i, moment_conditions, moments_in
from derivations.notes.scope.assumptions.matrices import could_be_matrix, matrix_property
from derivations.notes.scope.interpretation import Interpretation
from derivations.terms.events import NAMED_EVENT, independence, probability, relations_in_events
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, i
from derivations.terms.setting import Assumption, Kind, is_definable
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, equal, mean, mul, node, sorted_by_key, sym


class CandidateAssumptions(NamedTuple):
    """A set of assumptions that the notes do not state, to be tried together on a step that has no proof without them.

    `is_usual` is True for customary ones, such as uncorrelated errors: a step that needs those is reported as
    conditional. It is False for a special case, such as x̄ = 0: a step that needs that is still suspect.
    """

    assumptions: tuple[Assumption, ...]
    # A step that needs a usual assumption is conditional. One that needs any other is still suspect.
    is_usual: bool


def candidates(
    facts: DocumentFacts, link: ChainLink, reading: Interpretation, is_among_matrices: bool
) -> Iterator[CandidateAssumptions]:
    """Yield sets of unstated assumptions, such as independence or symmetry, to try on a step that has no proof.

    `reading` is how the step `link` has been understood so far; what it assumes already is left out. Customary
    assumptions come first, the weakest first. Those about matrices are tried only if `is_among_matrices`.
    """
    free = sorted_by_key(frozenset().union(*[claim.free for claim in reading.claims]))
    arbitrary = [
        name for name in sorted(reading.setting.names_used_by(*reading.claims)) if not reading.setting.meaning(name)
    ]
    arbitrary = [name for name in arbitrary if name not in reading.unknown_calls]

    # A matrix that words describe as triangular or as an inverse is not also symmetric or a projection.
    premises = (each for each, _ in reading.suppositions.premises)
    supposed = {
        name for each in premises if not each.link or Op.IDENTITY in each.relation.ops for name in each.relation.names
    }
    undescribed = [
        name
        for name in arbitrary
        if name not in supposed and not facts.property_of(name, link.position, "triangular", "orthonormal")
    ]

    def is_hinted(topic: Topic) -> bool:
        return facts.topic_at(topic, link.position) is not None

    found = [
        *[CandidateAssumptions(each, True) for each in _about_powers(reading)],
        *[CandidateAssumptions(each, True) for each in _about_nesting(reading, arbitrary) if is_hinted("nesting")],
        *[CandidateAssumptions(each, True) for each in _about_two_part_models(reading, arbitrary)],
        *[CandidateAssumptions(each, True) for each in _about_random_variables(reading, arbitrary, free)],
        *[
            CandidateAssumptions(each, is_hinted("structure"))
            for each in _about_matrices(reading, undescribed)
            if is_among_matrices
        ],
        *[CandidateAssumptions(each, is_hinted("centring")) for each in _about_centring(reading, arbitrary)],
        *[CandidateAssumptions(each, True) for each in _about_two_values(reading, arbitrary)],
        *[CandidateAssumptions(each, True) for each in _about_unions(reading)],
        *[CandidateAssumptions(each, True) for each in _about_dummies(reading, arbitrary) if is_hinted("binary")],
    ]
    distinct: dict[tuple[Assumption, ...], CandidateAssumptions] = {}
    for each in found:
        if not set(each.assumptions) <= reading.dependencies.keys():
            distinct.setdefault(each.assumptions, each)
    return iter(sorted(distinct.values(), key=lambda each: not each.is_usual))


def _constraints(relations: Iterable[Term]) -> tuple[Assumption, ...]:
    """Return an assumption for each relation, which says that it holds."""
    return tuple(Assumption("constraint", value=relation) for relation in relations)


def _for_each(kind: Kind, subjects: Iterable[Term], value: Term | None = None) -> tuple[Assumption, ...]:
    """Return one assumption of this kind and value for each subject."""
    return tuple(Assumption(kind, (subject,), value) for subject in subjects)


def _about_random_variables(
    reading: Interpretation, arbitrary: list[Symbol], free: list[Term]
) -> Iterator[tuple[Assumption, ...]]:
    """Yield: distinct indices; no correlation; errors with mean zero; a random sample; independence; all of those.

    For a variance, which may be that of a sum of squares, yield normality too.
    """
    distinct = _constraints(node(Op.NE, a, b) for a, b in combinations(free[:3], 2))
    yield distinct
    subjects = [indexed_by_i(name) for name in arbitrary if name in reading.setting.random and name.slots < 2]
    sequences = tuple(each for each in subjects if each.args)
    with_mean = {each.subjects[0].data for each in reading.setting.assumptions if each.kind == "mean"}
    centred = _for_each(
        "mean", [each for each in subjects if each.data.bare in ERROR_LETTERS and each.data not in with_mean], ZERO
    )
    independent = (Assumption("unrelated", tuple(subjects)),) if 1 < len(subjects) < 5 else ()
    sample = (Assumption("identical", sequences), Assumption("independent", sequences)) if sequences else ()
    yield _for_each("uncorrelated", sequences) + distinct
    if len(subjects) == 2 and subjects[0].free == subjects[1].free:
        yield _constraints([equal(node(Op.COV, *subjects), ZERO)])
    yield from _as_if_assigned_at_random(reading, subjects)
    yield from (centred, sample, independent, (*centred, *sample, *independent, *distinct))
    with_a_law = {each.subjects[0].data for each in reading.setting.assumptions if each.kind in ("normal", "law")}
    if len(subjects) == 1 and not with_a_law and Op.VAR in reading.claims[0].ops:
        yield _for_each("normal", subjects) + _for_each("uncorrelated", sequences)


def _as_if_assigned_at_random(reading: Interpretation, subjects: list[Term]) -> Iterator[tuple[Assumption, ...]]:
    """Yield that a variable D of an event D = 1 is independent of the rest, given any other that is conditioned on."""
    terms = [*reading.claims, *[each.body for each in reading.setting.definitions.values()]]
    conditions = [each for moment in moments_in(*terms) for each in moment_conditions(moment)]
    conditioned = {(each.args[0] if each.op == Op.EQ else each).data for each in conditions}
    treatments = {each.args[0].data for each in conditions if each.op == Op.EQ and each.args[1] in (ZERO, ONE)}
    for first in [each for each in subjects if each.data in treatments][:2]:
        given = tuple(each for each in subjects if each.data in conditioned - treatments)
        others = [each for each in subjects if each is not first and each not in given]
        # An instrument is independent of the error alone.
        for rest in ([each for each in others if each.data.bare in ERROR_LETTERS], others):
            yield tuple(independence(first, node(Op.LIST, *rest), given)) if rest else ()


def _about_matrices(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    """Yield that an arbitrary matrix is symmetric, orthogonal or a projection; then that all are symmetric."""
    names = [
        name
        for name in arbitrary
        if could_be_matrix(name) and name not in reading.setting.shapes and name.letter not in "XYZ"
    ][:3]
    terms = [*reading.claims, *[each.body for each in reading.setting.definitions.values()]]
    parts = {part for term in terms for part in term.walk()} if names else set()
    for name in names:
        yield tuple(matrix_property(name, "symmetric"))
        yield tuple(matrix_property(name, "orthogonal"))
        if sym(name) ** -1 not in parts:  # Only the identity is idempotent and has an inverse.
            yield (*matrix_property(name, "symmetric"), *matrix_property(name, "idempotent"))
    yield tuple(each for name in names for each in matrix_property(name, "symmetric"))


def _about_powers(reading: Interpretation) -> Iterator[tuple[Assumption, ...]]:
    """Yield that each letter which is raised to a variable power is positive, as the laws of exponents require."""
    claim = reading.claims[0]
    powers = (part for part in claim.walk() if part.op == Op.POW and (part.args[1].names or part.args[1].free))
    bases = {part.args[0] for part in powers if part.args[0].op == Op.SYM and not part.args[0].data.is_capital}
    if bases and not reading.one_sided_unknowns:
        yield _constraints(node(Op.GT, base, ZERO) for base in sorted_by_key(bases))


def _about_nesting(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    """Yield that the step's two matrices P or H are projections, and that the range of one lies in the other's."""
    names = sorted(name for name in reading.claims[0].names if name.letter in ("P", "H") and not name.slots)
    if len(names) != 2:
        return
    words: tuple[SymbolProperty, ...] = ("symmetric", "idempotent")
    projections = [
        each for name in names if name in arbitrary for word in words for each in matrix_property(name, word)
    ]
    # The smaller model is the one with a subscript, or with the lower one: H_0 within H or H_1.
    small, large = map(sym, sorted(names, key=lambda name: (not name.below, name.below.lower() in ("f", "full"), name)))
    yield (*projections, *_constraints([equal(large * small, small), equal(small * large, small)]))


def _about_centring(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    """Yield that the data have mean zero; then that the random variables do; then that they are standardised."""
    setting = reading.setting
    data = [
        sym(name, i) for name in arbitrary if name.slots == 1 and name not in setting.random and name.letter in "xyzXYZ"
    ]
    zero_means = _constraints(equal(mean(each, i, setting.size), ZERO) for each in data[:3])
    yield from (zero_means[:1], zero_means)
    undescribed = [
        indexed_by_i(name)
        for name in arbitrary
        if name in setting.random and name.slots < 2 and name not in reading.known_symbols
    ]
    yield _for_each("mean", undescribed, ZERO)
    yield _for_each("mean", undescribed, ZERO) + _for_each("variance", undescribed, ONE) if not setting.shapes else ()


def _about_two_values(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    """Yield that a variable is binary, if the step has the events that it is 0 and that it is 1."""
    events = list(relations_in_events(reading.claims))
    for variable in (each.args[0] for each in events if each.op == Op.EQ and each.args[1] is ONE):
        if equal(variable, ZERO) in events and is_definable(variable) and variable.data in arbitrary:
            yield _constraints([equal(variable**2, variable)])


def _about_unions(reading: Interpretation) -> Iterator[tuple[Assumption, ...]]:
    """Yield that named events are disjoint, if the left side has their union and the right has each on its own."""
    left, right = reading.claims[0].args
    if Op.INDICATOR in left.ops and not left.free:
        alone = [each.args[0] for each in moments_in(right)]
        if 1 < len(alone) < 4 and all(each.op == Op.INDICATOR and each.args[0].data == NAMED_EVENT for each in alone):
            yield _constraints(equal(probability(mul(*some)), ZERO) for k in (2, 3) for some in combinations(alone, k))


def _about_two_part_models(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    """Yield that Y is never negative, if the step has a mean of Y given Y > 0."""
    for moment in moments_in(*reading.claims):
        variable = moment.args[0]
        if is_definable(variable) and variable.data in arbitrary and node(Op.GT, variable, ZERO) in moment.args[1:]:
            yield _constraints([node(Op.GE, variable, ZERO)])


def _about_dummies(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    """Yield that a variable is 0 or 1, which is to say that it equals its square."""
    names = [name for name in arbitrary if name.slots == 1 or (name in reading.setting.random and not name.slots)]
    for name in [name for name in names if name.letter not in ERROR_LETTERS][:2]:
        yield _constraints([equal(indexed_by_i(name) ** 2, indexed_by_i(name))])
