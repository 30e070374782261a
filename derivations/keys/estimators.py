"""Which properties of an estimator a question asks for, and the part of its derivation that shows them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derivations.errors import InputError
from derivations.keys.problem_set import QuestionSpec
from derivations.steps import Derivation
from derivations.steps.derivation import ABOVE, Topic
from derivations.terms.operators import Op
from derivations.terms.term import ZERO, Term, equal, node

PROPERTIES = ("unbiased", "expectation", "bias", "variance", "mse")
_WORDS = {"expectation": "expectation", "bias": "bias", "variance": "variance", "mse": "mean squared error"}
# The topics of the passages that show each property.
_TOPICS: dict[str, tuple[Topic, ...]] = {
    "unbiased": ("expectation", "bias"),
    "expectation": ("expectation",),
    "bias": ("expectation", "bias"),
    "variance": ("variance",),
    "mse": ("expectation", "bias", "variance", "mse"),
}
# The words by which an instructor's own text asks for each property.
_CUES = {
    "unbiased": r"\b(show|prove|verify|demonstrate)\b[^.?]*\bunbiased",
    "expectation": r"\bexpect(ation|ed value)|\bmean\b(?![- ]square)|\bE\s*[\[(]|\{E\}",
    "bias": r"bias",
    "variance": r"\bvariance|\bVar\b",
    "mse": r"\bmean[- ]square|\bMSE\b",
}
_REQUEST = re.compile(
    r"\b(show|prove|verify|demonstrate|find|derive|compute|calculate|give|obtain|determine|work out|compare)\b|\?$",
    re.IGNORECASE,
)
_PROVISO = re.compile(r"\b(not|if|when|whenever|unless|provided|only|whether|conditions?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class EstimatorProperty:
    """One property of an estimator, such as its variance: `asked` is Var(θ̃), and `answer` is its closed form."""

    name: str
    asked: Term
    answer: Term

    @property
    def words(self) -> str:
        """The property's name as a sentence has it, such as "mean squared error" for "mse"."""
        return _WORDS.get(self.name, self.name)

    @property
    def statement(self) -> Term:
        """The equation `asked` = `answer`, such as Var(θ̃) = σ²/n."""
        return equal(self.asked, self.answer)


def estimator_of(derivation: Derivation) -> Term:
    """Return the symbol of the estimator, such as θ̃, in an estimator's derivation that found its expectation."""
    return next(each.args[0].args[0] for each in derivation.statements if each.args[0].op == Op.E)


def target_of(derivation: Derivation) -> Term | None:
    """Return the parameter, such as β₁, that the estimator in this derivation estimates, in the course's notation.

    Returns None if the derivation has no such target.
    """
    target = derivation.moments.target
    return target and derivation.notation.written(target)


def asked_properties(spec: QuestionSpec, derivation: Derivation) -> list[EstimatorProperty]:
    """Return the estimator's properties (bias, variance, …) that a question asks for, each with its derived answer.

    They are those in `spec.find`, or else those that the question's text asks for, or else all that were derived of
    expectation, bias, variance and MSE. Raises InputError if `spec.find` lists one that has no closed form.
    """
    found = _derived_properties(derivation)
    for name in spec.find:
        if name not in found:
            raise InputError(f"find: the estimator's {_WORDS.get(name, 'bias')} could not be derived")
    names = list(spec.find) or [name for name in _named_in(spec.text, is_unbiased(derivation)) if name in found]
    return [found[name] for name in PROPERTIES if name in (names or _WORDS) and name in found]


def _named_in(text: str, has_no_bias: bool) -> list[str]:
    """The properties that a text asks for. A sentence that only states an assumption does not count."""
    requests = " ".join(filter(_REQUEST.search, re.split(r"(?<=[.?])\s+", text)))
    names = {name for name, cue in _CUES.items() if re.search(cue, requests, re.IGNORECASE)}
    if "unbiased" in names and not has_no_bias and _PROVISO.search(requests):
        # "Show that it is unbiased only if ..." is answered by finding the bias.
        names.remove("unbiased")
    if "unbiased" in names:
        names -= {"expectation", "bias"}
    return [name for name in PROPERTIES if name in names]


def _derived_properties(derivation: Derivation) -> dict[str, EstimatorProperty]:
    moments, target = derivation.moments, target_of(derivation)
    estimator = estimator_of(derivation)
    expectation = node(Op.E, estimator)
    forms = {"expectation": (expectation, moments.expectation), "variance": (node(Op.VAR, estimator), moments.variance)}
    if target is not None:
        forms["unbiased"] = (expectation, target)
        forms["bias"] = (expectation - target, moments.bias)
        forms["mse"] = (derivation.statement.args[0], moments.mse)
    written = derivation.notation.written
    return {
        name: EstimatorProperty(name, asked, written(answer))
        for name, (asked, answer) in forms.items()
        if answer is not None
    }


def is_unbiased(derivation: Derivation) -> bool:
    """True if the derivation found a bias of zero."""
    return derivation.moments.bias is ZERO


def showing_only(derivation: Derivation, properties: Sequence[EstimatorProperty]) -> Derivation:
    """Return a copy of an estimator's derivation with only the passages that are needed to show these properties.

    The statements that it claims to prove become those of the properties, such as Var(θ̃) = σ²/n. It is returned
    unchanged if the properties include all that it found of the expectation, bias, variance and MSE.
    """
    if set(_WORDS) & _derived_properties(derivation).keys() <= {each.name for each in properties}:
        return derivation
    topics = {"opening", *[topic for each in properties for topic in _TOPICS[each.name]]}
    # A variance may cite a sum that was worked out for the mean.
    for passage in reversed(derivation.passages):
        later = [step for each in derivation.passages if each.topic in topics for step in each.steps]
        cited = {lemma.statement.args[0] for step in later for lemma in step.lemmas if lemma.source == ABOVE}
        if passage.steps and passage.steps[0].left in cited:
            topics.add(passage.topic)
    kept = tuple(passage for passage in derivation.passages if passage.topic in topics)
    return replace(derivation, passages=kept, statements=tuple(each.statement for each in properties))
