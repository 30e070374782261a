"""Telling when a derivation takes for granted what it was asked to show."""

from derivations.steps import catalogue
from derivations.steps.algebra import manipulations
from derivations.steps.algebra.products import size
from derivations.steps.derivation import ABOVE, Derivation, Lemma, Step
from derivations.terms.operators import MOMENTS, Op

# No class remembers a longer result than this, so to cite it explains nothing.
_MEMORABLE = 26
_MOST_RESTATING_STEPS = 4
# The opening words of the steps that only take a constant factor past a moment, or tidy it.
_RESCALING = frozenset(
    {
        *("expectation is linear", "a constant factor comes out squared"),
        *(
            *manipulations.CANCEL,
            *manipulations.FACTOR,
            *manipulations.SPLIT_FRACTION,
            *manipulations.COMMON_DENOMINATOR,
            *manipulations.MULTIPLY_OUT,
        ),
    }
)
# Those of the steps by which a = b/c turns into a c = b.
_MOVING_A_FACTOR = frozenset({*manipulations.CANCEL, *manipulations.MULTIPLY_AND_DIVIDE})
_LAWS_OF_MOMENTS = frozenset(
    {
        *("the variance of a sum", "the variance of a difference", "covariance is linear in each argument"),
        *("a constant factor comes out squared", "adding a constant leaves a variance unchanged"),
    }
)


def _is_an_estimate(lemma: Lemma) -> bool:
    return lemma.source != ABOVE and catalogue.entry(lemma.source).objective is not None


def _restates(step: Step, lemma: Lemma) -> bool:
    """True if the step only puts in a definition or, where the lemma gives a moment, only rescales that."""
    is_a_definition = (
        step.reason[0] in ("definition of ", "definitions of ") or step.reason[-1] == ", by their definitions"
    )
    # The formula for an estimate is as good as its definition.
    is_a_definition |= bool(step.lemmas) and all(map(_is_an_estimate, step.lemmas))
    return is_a_definition or (lemma.statement.args[0].op in MOMENTS and step.reason[0] in _RESCALING)


def borrowed_result(derivation: Derivation) -> Lemma | None:
    """Return a catalogue result that the derivation cites in place of doing the work itself; None if there is none.

    It is such a result if the few other steps only put in definitions or rescale it. So is a long result that rewrites
    a whole line in one step. The caller should then derive that result too.
    """
    citing = [step for step in derivation.steps if any(lemma.source != ABOVE for lemma in step.lemmas)]
    for step in citing:
        lemma = step.lemmas[0]
        if len(step.lemmas) > 1 or _is_an_estimate(lemma) or lemma.statement.op != Op.EQ:
            continue
        others = [each for each in derivation.steps if each is not step]
        moving = _MOVING_A_FACTOR if is_rearranged(lemma, derivation) else frozenset()
        is_all = len(others) <= _MOST_RESTATING_STEPS and all(
            _restates(each, lemma) or each.reason[0] in moving for each in others
        )
        is_about_the_same = bool(lemma.statement.free) == bool(derivation.statement.free)
        is_whole_line = step.reason == ("by", lemma) and lemma.statement.names <= step.relation.names
        is_long = is_whole_line and size(lemma.statement) > _MEMORABLE
        if (is_all and is_about_the_same and not (lemma.general and others)) or is_long:
            return lemma
    return None


def is_rearranged(lemma: Lemma, derivation: Derivation) -> bool:
    """True if the derivation's result has exactly the lemma's symbols, and no E, Var or Cov.

    That is taken as a sign that it is the lemma rearranged, as a c = b is of a = b/c. The algebra is not checked.
    """
    claim = derivation.statement
    return claim.names == lemma.statement.names and MOMENTS.isdisjoint(claim.ops)


def only_quotes_laws(derivation: Derivation) -> bool:
    """True if the derivation is just one or two steps that quote standard rules such as Var(aX) = a² Var(X)."""
    return 0 < len(derivation.steps) <= 2 and all(step.reason[0] in _LAWS_OF_MOMENTS for step in derivation.steps)
