"""Proof questions: a result of the catalogue, or the instructor's own claim or estimator."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from derivations.document import Inline, Text
from derivations.errors import InputError
from derivations.keys.parts import Part
from derivations.keys.problem_set import Question
from derivations.prover import wording
from derivations.steps import Derivation, catalogue, derive
from derivations.steps.derivation import listed
from derivations.steps.entries import ALIASES
from derivations.steps.layout import Sheet
from derivations.terms.notation import Notation
from derivations.terms.printing import to_text
from derivations.terms.term import MOMENTS, RELATIONS, Term

_POINTS = 4


class UnprovedError(InputError):
    """A question asks for what is false, or what could not be shown."""

    def __init__(self, message: str, verdict: str) -> None:
        super().__init__(message)
        self.verdict = verdict


def _derived(question: Question, notation: Notation) -> Derivation:
    if question.kind == "prove":
        return catalogue.derived(question.subject, notation)
    if question.kind == "claim":
        return derive(question.subject, question.given, question.model, notation)
    return derive(None, question.given, question.model, notation, estimator=question.subject, target=question.target)


def _require_proved(derivation: Derivation) -> None:
    claim = to_text(derivation.statement)
    if derivation.verdict == "refuted":
        cause = wording.counterexample(derivation.counterexample) if derivation.counterexample else derivation.reason
        raise UnprovedError(f"{claim} is false\n  {cause}", "refuted")
    if derivation.verdict != "proved":
        raise UnprovedError(f"{claim} could not be derived: {derivation.reason}", "undecided")


def _all(terms: Sequence[Term], sheet: Sheet) -> list[Inline]:
    return sheet.words(listed((term,) for term in terms))


def _prompt(question: Question, derivation: Derivation, sheet: Sheet) -> list[Inline]:
    if question.kind == "estimator":
        said = [part for part in derivation.passages[0].words if isinstance(part, Term) and part.op == "="]
        named = said[:1] if derivation.passages[0].words[:1] == ("Call the estimator ",) else []
        estimator: list[Inline] = [" ", *named] if named else []
        return ["Find the expectation, bias, variance and mean squared error of the estimator", *estimator, "."]
    answer = derivation.answer
    if answer is not None and answer.op not in RELATIONS:
        return ["Find ", derivation.statement.args[0], "."]
    goals = [answer] if answer is not None and question.subject in ALIASES else derivation.statements
    return ["Show that ", *_all(goals, sheet), "."]


def _rubric(question: Question, derivation: Derivation, sheet: Sheet) -> list[Text]:
    if question.kind == "estimator":
        return [[each] for each in derivation.statements if not MOMENTS.isdisjoint(each.ops)]
    if len(derivation.statements) > 1:
        return [["reaching ", each] for each in derivation.statements]
    parts: list[Any] = [
        part for step in derivation.steps for part in (*step.assumptions, *step.lemmas) if getattr(part, "source", True)
    ]
    cited = sheet.words(tuple(sorted(parts, key=lambda part: str(sheet.words((part,))))))
    return ["the algebra", *[["saying where it uses", *cited]] * bool(cited), "a clear conclusion"]


def proof(question: Question, notation: Notation) -> Part:
    derivation = _derived(question, notation)
    _require_proved(derivation)
    sheet = Sheet(handout=True)
    setup = sheet.setup(derivation)
    solution = list(sheet.working(derivation))
    prompt = _prompt(question, derivation, sheet)
    if derivation.conditions:
        prompt += [" Assume that ", *_all(derivation.conditions, sheet), "."]
    # A result's own title would give away the answer to "Find ...", but not to "Show that ...".
    title = derivation.title if question.kind != "claim" else "A derivation"
    return Part(title, Fraction(_POINTS), prompt, solution, _rubric(question, derivation, sheet), setup, room=12)
