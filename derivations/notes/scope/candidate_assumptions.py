"""Assumptions that authors often leave unsaid, as candidates for what a failing step needs."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from derivations.notes.facts import DocumentFacts
from derivations.notes.parsing.parsed import ChainLink
from derivations.notes.parsing.term_forms import indexed_by_i
from derivations.notes.scope.interpretation import Interpretation
from derivations.notes.scope.matrices import could_be_matrix, properties_of
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, i
from derivations.terms.setting import Assumption, Kind
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, by_key, equal, mean, node, sym


class CandidateAssumptions(NamedTuple):
    assumptions: tuple[Assumption, ...]
    # A step that needs a usual assumption is conditional. One that needs any other is still suspect.
    is_usual: bool


def candidates(
    facts: DocumentFacts, link: ChainLink, reading: Interpretation, is_among_matrices: bool
) -> Iterator[CandidateAssumptions]:
    """The usual ones come first, and among those the weakest."""
    free = by_key(frozenset().union(*[claim.free for claim in reading.claims]))
    arbitrary = [name for name in sorted(reading.setting.reach(*reading.claims)) if not reading.setting.meaning(name)]
    arbitrary = [name for name in arbitrary if name not in reading.unknown_calls]

    def is_hinted(topic: str) -> bool:
        return facts.topic_at(topic, link.position) is not None

    found = [
        *[CandidateAssumptions(each, True) for each in _of_laws(reading, arbitrary, free)],
        *[
            CandidateAssumptions(each, is_hinted("structure"))
            for each in _of_matrices(reading, arbitrary)
            if is_among_matrices
        ],
        *[CandidateAssumptions(each, is_hinted("centring")) for each in _centred(reading, arbitrary)],
        *[CandidateAssumptions(each, True) for each in _binary(reading, arbitrary) if is_hinted("binary")],
    ]
    distinct: dict[tuple[Assumption, ...], CandidateAssumptions] = {}
    for each in found:
        if not set(each.assumptions) <= reading.dependencies.keys():
            distinct.setdefault(each.assumptions, each)
    return iter(sorted(distinct.values(), key=lambda each: not each.is_usual))


def _constraints(relations: Iterable[Term]) -> tuple[Assumption, ...]:
    return tuple(Assumption("constraint", value=relation) for relation in relations)


def _each(kind: Kind, subjects: Iterable[Term], value: Term | None = None) -> tuple[Assumption, ...]:
    return tuple(Assumption(kind, (subject,), value) for subject in subjects)


def _of_laws(reading: Interpretation, arbitrary: list[Symbol], free: list[Term]) -> Iterator[tuple[Assumption, ...]]:
    """Distinct indices; no correlation; independence; a random sample; and errors with mean zero."""
    distinct = _constraints(node(Op.NE, a, b) for a, b in combinations(free[:3], 2))
    yield distinct
    subjects = [indexed_by_i(name) for name in arbitrary if name in reading.setting.random and name.slots < 2]
    sequences = tuple(each for each in subjects if each.args)
    with_mean = {each.subjects[0].data for each in reading.setting.assumptions if each.kind == "mean"}
    centred = _each(
        "mean", [each for each in subjects if each.data.bare in ERROR_LETTERS and each.data not in with_mean], ZERO
    )
    apart = (Assumption("unrelated", tuple(subjects)),) if 1 < len(subjects) < 5 else ()
    sample = (Assumption("identical", sequences), Assumption("independent", sequences)) if sequences else ()
    yield _each("uncorrelated", sequences) + distinct
    if len(subjects) == 2 and subjects[0].free == subjects[1].free:
        yield _constraints([equal(node(Op.COV, *subjects), ZERO)])
    yield from (centred, sample, apart, (*centred, *sample, *apart, *distinct))


def _of_matrices(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    names = [
        name
        for name in arbitrary
        if could_be_matrix(name) and name not in reading.setting.shapes and name.letter not in "XYZ"
    ][:3]
    terms = [*reading.claims, *[each.body for each in reading.setting.definitions.values()]]
    parts = {part for term in terms for part in term.walk()} if names else set()
    for name in names:
        yield tuple(properties_of(name, "symmetric"))
        yield tuple(properties_of(name, "orthogonal"))
        if sym(name) ** -1 not in parts:  # Only the identity is idempotent and has an inverse.
            yield (*properties_of(name, "symmetric"), *properties_of(name, "idempotent"))
    yield tuple(each for name in names for each in properties_of(name, "symmetric"))


def _centred(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    setting = reading.setting
    data = [
        sym(name, i) for name in arbitrary if name.slots == 1 and name not in setting.random and name.letter in "xyzXYZ"
    ]
    zero_means = _constraints(equal(mean(each, i, setting.size), ZERO) for each in data[:3])
    yield from (zero_means[:1], zero_means)
    lawless = [
        indexed_by_i(name)
        for name in arbitrary
        if name in setting.random and name.slots < 2 and name not in reading.known_symbols
    ]
    yield _each("mean", lawless, ZERO)
    yield _each("mean", lawless, ZERO) + _each("variance", lawless, ONE) if not setting.shapes else ()


def _binary(reading: Interpretation, arbitrary: list[Symbol]) -> Iterator[tuple[Assumption, ...]]:
    """A variable that is 0 or 1 is its own square."""
    names = [name for name in arbitrary if name.slots == 1 or (name in reading.setting.random and not name.slots)]
    for name in [name for name in names if name.letter not in ERROR_LETTERS][:2]:
        yield _constraints([equal(indexed_by_i(name) ** 2, indexed_by_i(name))])
