"""How an assumption is put into words, and what the course of a derivation calls it."""

from derivations.steps.algebra.context import LAWS, stated
from derivations.steps.derivation import Derivation, listed
from derivations.terms.notation import Notation
from derivations.terms.notation.assumptions import AssumptionName, LinearModel, classical_assumptions, linear_model
from derivations.terms.operators import Op
from derivations.terms.printing.names import without_indices
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, ZERO, Term, equal, fresh_index, index, mul, node, substitute


def in_words(fact: Assumption, notation: Notation, brief: bool = False) -> list[str | Term]:
    """Return the assumption as a list of strings and formulas to print, in this notation.

    A mean, a variance or a relation is one formula, such as E[εᵢ] = 0. Other kinds are words, such as "the εᵢ are
    uncorrelated". That one is followed by Cov(εᵢ, εⱼ) = 0 for i ≠ j, except with `brief` for an assumption that has no
    conditions.
    """
    written = notation.written
    match fact.value:
        # A covariance that is given for i ≠ j is kept as one formula for every pair.
        case Term(Op.EQ, (pair, Term(Op.ADD, (Term(Op.MUL, (same, spread)), Term(Op.MUL, (other, *rest)))))) if (
            same.op == Op.DELTA and spread.op == Op.VAR and other is ONE - same
        ):
            return [written(equal(pair, mul(*rest))), " for ", node(Op.NE, *same.args)]
    if fact.kind not in LAWS:
        return [written(stated(fact))]
    if fact.kind == "unrelated" and len(fact.subjects) == 2:
        one, other = fact.subjects
        return [one, " is independent of ", other, *([", whatever their indices"] if one.args else [])]
    subjects = [part for part in listed((term,) for term in fact.subjects) if isinstance(part, str | Term)]
    words = ["the ", *subjects, f" are {LAWS[fact.kind]}"]
    # The words alone would leave out what the fact is conditional on.
    is_explained = not brief or fact.given
    if fact.kind == "uncorrelated" and is_explained and len(fact.subjects) == len(fact.subjects[0].free) == 1:
        (one,), other = fact.subjects[0].free, fresh_index(fact.subjects[0].free)
        other = index("s") if one.data == "t" else other
        pair = node(Op.COV, fact.subjects[0], substitute(fact.subjects[0], {one: other}), *fact.given)
        words += [": ", written(equal(pair, ZERO)), " for ", node(Op.NE, one, other)]
    return words


def course_name(fact: Assumption, derivation: Derivation) -> AssumptionName | None:
    """Return the label and title, such as SLR.4, that the derivation's notation gives this assumption.

    None if the notation has no name for all that the assumption says.
    """
    model = _regression(derivation)
    if model is None:
        return None
    names = derivation.notation.assumption_names.in_model(model)
    said = classical_assumptions(fact, model, derivation.setting)
    if not said or any(each not in names for each in said):
        return None
    labels = dict.fromkeys(names[each].label for each in said)
    return AssumptionName(", ".join(labels), ", ".join(names[each].title for each in said if names[each].title))


def variation(derivation: Derivation) -> tuple[AssumptionName, list[str | Term]] | None:
    """Return the course's label, such as SLR.3, and the wording, for the assumption that the regressors vary.

    With several regressors it says that they are not collinear. None if the derivation's model is not a regression, or
    if its notation has no name for that assumption.
    """
    model = _regression(derivation)
    name = derivation.notation.assumption_names.in_model(model).get("variation") if model else None
    if model is None or name is None:
        return None
    if model.is_multiple:
        return name, ["no regressor is a linear combination of the others"]
    if not model.regressors[0].free:
        return name, [model.regressors[0], " is not constant"]
    return name, ["the ", model.regressors[0], " are not all equal"]


def _regression(derivation: Derivation) -> LinearModel | None:
    response, error = (without_indices(derivation.notation.symbol(role)) for role in ("response", "error"))
    return linear_model(derivation.setting, response, error)
