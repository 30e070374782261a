"""Doubts about a step that gives a statistic a law or a limit."""

from collections.abc import Iterator

from derivations.notes.doubts.doubt import Doubt, DoubtWeight
from derivations.notes.parsing.parsed import ChainLink
from derivations.notes.parsing.term_forms import has_matrices, is_number, unsquared
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Interpretation
from derivations.prover.incomplete_settings import laws_known_in_part
from derivations.prover.moments_of_laws import is_off_centre
from derivations.terms.distributions import NAMED_LAWS, NORMAL
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Assumption
from derivations.terms.shapes import ShapeError
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term

_LARGEST_USUAL_NUMBER = 4
_PARAMETRISATIONS = frozenset(each.parametrisation for each in NAMED_LAWS.values())


def is_about_a_law_or_limit(scope: StepScope, reading: Interpretation) -> bool:
    """True if the step states a distribution, with ~ or →d, or has a large-sample limit on its left side."""
    return scope.link.sign in ("~", "→d") or has_limits(reading.claims[0].args[0])


def doubts_about_laws(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    """Yield the reasons, other than a slip, why a step that involves a distribution or a limit might seem false.

    For example, the law may hold only under a null hypothesis, or rest on a limit that was not read.
    """
    reasons = (reason for claim in reading.claims for reason in laws_known_in_part(claim, reading.setting))
    if reason := next(reasons, ""):
        yield Doubt(DoubtWeight.GRAVE, "distribution", reason)
    if is_about_a_law_or_limit(scope, reading):
        yield from _may_say_something_else(scope.link, reading)
        yield from _may_rest_on_something_else(scope, reading)
    if has_limits(reading.claims[0]):
        yield from _may_have_other_limits(reading)


def _may_say_something_else(link: ChainLink, reading: Interpretation) -> Iterator[Doubt]:
    """Yield a doubt for each sign that the step is misread or is no general claim, such as an example's numbers."""
    if link.sign == "~" and link.chain[0].term is None:
        yield Doubt(DoubtWeight.GRAVE, "distribution", "its left side may be only the end of a condition")
    if link.left.tree and link.left.tree.kind == "given" and reading.model is None:
        yield Doubt(DoubtWeight.GRAVE, "distribution", "it is a conditional law")
    if link.sign == "~" and _is_one_variable(link.left.term, reading):
        yield Doubt(DoubtWeight.GRAVE, "not-a-claim", "it may give its variable a new law")
    if link.left.term and link.left.term.op == Op.LAW and has_matrices(link.left.term):
        yield Doubt(DoubtWeight.GRAVE, "doubtful", "it may name an entry of a matrix")
    if _has_numbers_put_in(reading):
        yield Doubt(DoubtWeight.GRAVE, "not-a-claim", "it may be for the numbers of an example")
    estimates = [name for name in link.names if name.accents and not name.below]
    if any(name.with_accent("").with_below("0") in link.names for name in estimates):
        yield Doubt(DoubtWeight.GRAVE, "doubtful", "its subscript 0 may mark the true value of the parameter")


def _may_rest_on_something_else(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    """Yield a doubt if the variables' law or the method of fitting is guessed, or a null hypothesis may be meant."""
    link = scope.link
    if not _rests_on_usual_guesses(reading, link.position):
        yield Doubt(DoubtWeight.SERIOUS, "doubtful", "the law of its variables is only guessed")
    if scope.facts.topic_at("fit", link.position) and _has_a_guessed_estimate(reading):
        yield Doubt(DoubtWeight.SERIOUS, "doubtful", "its estimate may not be that of least squares")
    is_testing = "H" in link.label or scope.facts.topic_at("testing", link.position) is not None
    if is_testing and not isinstance(reading.with_shapes, ShapeError) and is_off_centre(*reading.with_shapes[-1]):
        yield Doubt(DoubtWeight.GRAVE, "distribution", "it may hold only under a null hypothesis")


def _may_have_other_limits(reading: Interpretation) -> Iterator[Doubt]:
    """Yield a doubt if a limit is among matrices, or has an error whose relation to other variables is unknown."""
    if reading.setting.shapes or has_matrices(reading.claims[0]):
        is_stated = any(has_limits(each) and each.args[1] is ZERO for each in reading.setting.constraints)
        weight = DoubtWeight.SERIOUS if is_stated else DoubtWeight.GRAVE
        yield Doubt(weight, "doubtful", "it may rest on a limit that was not read")
    if any(name.letter in ERROR_LETTERS for name in _variables_with_no_stated_relation(reading)):
        yield Doubt(DoubtWeight.GRAVE, "doubtful", "nothing was read of how its errors relate to the other variables")


def _is_one_variable(subject: Term | None, reading: Interpretation) -> bool:
    """True if the subject is one symbol with no definition, or a capital squared, as X² names a statistic."""
    variable = unsquared(subject) if subject else None
    return variable is not None and variable.op == Op.SYM and variable.data not in reading.setting.definitions


def _has_a_guessed_estimate(reading: Interpretation) -> bool:
    """True if the step uses an estimate of its model that is only guessed to be the least-squares one."""
    estimates = [reading.dependencies.get(name) for name in (reading.model.estimates if reading.model else ())]
    return any(each and each.source == "guess" and each.fact is None for each in estimates)


def _has_numbers_put_in(reading: Interpretation) -> bool:
    """True if the claim has a number that no general formula would, or counts in numbers a sample of size n."""
    claim = reading.claims[0]
    if any(part.op == Op.NUM and part.data > _LARGEST_USUAL_NUMBER for part in claim.walk()):
        return True
    law = claim.args[1]
    has_numbered_degrees = (
        law.op == Op.LAW and law.data != NORMAL and is_number(law.args[-1]) and law.args[-1] is not ONE
    )
    return has_numbered_degrees and reading.setting.size.data in reading.setting.names_used_by(claim)


def _variables_with_no_stated_relation(reading: Interpretation) -> frozenset[Symbol]:
    """Return the random variables of which no relation to another is assumed, less those on the claim's right side.

    Return none if the claims have only one random variable.
    """
    setting = reading.setting
    random = setting.names_used_by(*reading.claims) & setting.random
    relations = [fact for fact in setting.assumptions if fact.given or fact.kind in ("unrelated", "constraint")]
    described = setting.names_used_by(*[term for fact in relations for term in fact.terms])
    written = setting.names_used_by(reading.claims[0].args[1])
    return random - described - written if len(random) > 1 else frozenset()


def _rests_on_usual_guesses(reading: Interpretation, position: int) -> bool:
    """True if the model is stated, or if all that the section does not say is normality, independence or the like."""
    unsaid = [each for each in reading.dependencies.values() if not (each.fact and each.fact.span.covers(position))]
    guesses = [each.content for each in unsaid if each.source == "guess"]
    are_usual = all(
        each in _PARAMETRISATIONS or (isinstance(each, Assumption) and each.value is None) for each in guesses
    )
    return are_usual or reading.has_a_stated_model
