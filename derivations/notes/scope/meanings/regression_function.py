"""Evaluate a model that is stated as a conditional mean, E(Y | X = x) = α + βx, at the values that a step names."""

from derivations.notes.parsing.term_forms import has_moments
from derivations.notes.scope.conditioning import values_for_letters
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.events import is_event
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.term import Term, rewrite, substitute


def with_means_evaluated(builder: InterpretationBuilder, claim: Term) -> Term:
    """Return the claim with each E(Y | X = a) replaced by its value under the latest formula for E(Y | X = x).

    After E(Y | X = x) = α + βx, E(Y | X = 2) becomes α + 2β. By default only the model in force is used; the builder's
    choices may select an older model, a hypothesis or an earlier claim. The formula used is recorded in the builder.
    """
    if Op.E not in claim.ops or sum(part.op == Op.EQ for part in claim.walk()) < 2:
        return claim
    facts, position = builder.facts, builder.position
    models = facts.models.applying(position)
    earlier = [each for each in facts.premises.applying(position) if each.kind in ("hypothesis", "lemma")]

    def evaluated(part: Term) -> Term:
        is_at_values = all(each.op == Op.EQ for each in part.args[1:])
        if part.op != Op.E or not part.args[1:] or not (is_at_values or is_event(part.args[0])):
            return part
        for fact in (*models, *earlier):
            stated = fact.link.relation if fact.link and fact.link.chain is not builder.link.chain else None
            if stated and stated.op == Op.EQ and (value := _at_conditions(stated, part)):
                is_stated = fact in models[:1] and fact.span.covers(position)
                if is_stated or builder.choose("regression function", [False, True]):
                    builder.depend_on(to_text(stated), "stated" if is_stated else "guess", fact)
                    return value
        return part

    return claim.with_args([rewrite(side, evaluated) for side in claim.args])


def _values_given(mean: Term) -> dict[Term, Term]:
    """Return x for each condition X = x of a mean, and X itself for a condition X, by the variable."""
    pairs = [each.args if each.op == Op.EQ else (each,) for each in mean.args[1:]]
    return {pair[0]: pair[-1] for pair in pairs}


def _at_conditions(stated: Term, mean: Term) -> Term | None:
    """Return the stated formula at the values in `mean`, or None if it is no formula for that very mean."""
    if stated.args[0].op != Op.E or stated.args[0].args[0] is not mean.args[0]:
        return None
    formula, values = stated.args[1], _values_given(mean)
    if stated.args[0] is mean and is_event(mean.args[0]) and not has_moments(formula):
        return formula
    # The letter that stands for each variable in the formula: x in E(Y | X = x), and X itself in E(Y | X).
    letters = _values_given(stated.args[0])
    is_in_letters = all(each.op == Op.SYM and each.data in formula.names for each in letters.values())
    is_estimated = any(name.accents for name in formula.names)
    if letters.keys() != values.keys() or not is_in_letters or is_estimated or has_moments(formula):
        return None
    moved = values_for_letters(stated.args[0], letters, values)
    return None if moved is None else substitute(formula, moved)
