"""Completing what a resolver has read into a setting."""

from derivations.notes.reading.draft import Draft
from derivations.notes.reading.generating import assume_intercept, define_error, generate
from derivations.notes.reading.models import own_names
from derivations.notes.reading.randomness import randomise
from derivations.notes.reading.symbols import (
    bare,
    member,
    moments_in,
    parts,
)
from derivations.terms.lettering import MATRIX
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ONE, equal, node, sym


def completed(draft: Draft) -> Setting:
    definitions = draft.resolver.definitions
    draft.moments = moments_in(*draft.terms, *[each.body for each in definitions.values()])
    imposed = draft.resolver.imposed
    base = imposed.setting if imposed and imposed.has_model else Setting()
    draft.found.known |= {
        name
        for side in draft.at.sides[:1]
        if side.vocabulary
        for size in side.vocabulary.sizes.values()
        for name in size.names
    }
    draft.found.known |= base.names | draft.resolver.size.names | (draft.ledger.variances & draft.resolver.seen)
    for line in draft.ledger.assumed[:1] if not draft.moments else ():
        draft.found.known |= {member(line.response), *line.regressor_names}
    if draft.model:
        draft.found.known |= own_names(draft.model) | draft.model.scale.names | (draft.resolver.columns or ONE).names
        draft.found.known.update(*[form.names for form in draft.forecasts])
        generate(draft, draft.model) if draft.moments else define_error(draft, draft.model)
    if draft.model and draft.model.is_matrix and len(draft.model.regressors) == 1:
        assume_intercept(draft, draft.model)
    dummy = draft.model and draft.model.regressor
    if dummy and draft.is_primitive(dummy.data) and draft.resolver.has_groups:
        draft.add(Assumption("constraint", value=equal(dummy**2, dummy)))
    _properties(draft)
    if draft.moments:
        draft.facts += base.assumptions
        draft.random |= base.random
        draft.fixed |= base.fixed
        randomise(draft)
    else:
        draft.facts += [fact for fact in base.assumptions if fact.kind == "equation"]
    return Setting(
        dict(definitions),
        tuple(draft.facts),
        frozenset(draft.random),
        frozenset(draft.fixed - draft.random),
        frozenset(
            name for name in draft.resolver.seen if parts(name)[:2] == ("", r"\sigma") and name not in definitions
        )
        - {name for name in draft.resolver.seen if len(parts(name).below.replace(",", "")) == 2},
        {**base.shapes, **draft.shapes()},
        draft.resolver.size,
    )


def _properties(draft: Draft) -> None:
    """A matrix that the words call symmetric or idempotent is so; and so is a variance."""
    if not draft.resolver.has_matrices and not draft.at.section.has_matrices:
        return
    for name in filter(draft.is_primitive, sorted(draft.resolver.seen)):
        matrix, position = sym(name), draft.at.position
        if MATRIX.fullmatch(name) and (
            draft.ledger.said("symmetric", bare(name), position) or name in draft.ledger.variances
        ):
            draft.add(Assumption("constraint", value=equal(node("transpose", matrix), matrix)))
        if MATRIX.fullmatch(name) and draft.ledger.said("idempotent", bare(name), position):
            draft.add(Assumption("constraint", value=equal(matrix * matrix, matrix)))
