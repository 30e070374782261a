"""Proof questions: a result of the catalogue, or the instructor's own claim or estimator."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from derivations.document import Block, Heading, Inline, Paragraph, Text
from derivations.errors import InputError
from derivations.keys.parts import Part
from derivations.keys.problem_set import Question
from derivations.prover import wording
from derivations.steps import Derivation, catalogue, derive
from derivations.steps.chapters import ALIASES
from derivations.steps.derivation import ABOVE, Lemma, listed
from derivations.steps.layout import DerivationLayout
from derivations.terms.notation import Notation
from derivations.terms.operators import MOMENTS, RELATIONS, Op
from derivations.terms.printing import to_text
from derivations.terms.term import Term

_POINTS = 4
_MOST_ITEMS = 4


class UnprovedError(InputError):
    """A question asks for what is false, or what could not be shown."""

    def __init__(self, message: str, verdict: str) -> None:
        super().__init__(message)
        self.verdict = verdict


def _derived(question: Question, notation: Notation) -> Derivation:
    if question.kind == "prove":
        # An unknown name must not be read as a formula.
        catalogue.entry(question.subject)
    if question.kind != "estimator":
        return derive(question.subject, question.given, question.model, notation)
    return derive(None, question.given, question.model, notation, estimator=question.subject, target=question.target)


def _require_proved(derivation: Derivation) -> None:
    claim = to_text(derivation.statement)
    if derivation.verdict == "refuted":
        cause = wording.counterexample(derivation.counterexample) if derivation.counterexample else derivation.reason
        raise UnprovedError(f"{claim} is false\n  {cause}", "refuted")
    if derivation.verdict != "proved":
        raise UnprovedError(f"{claim} could not be derived: {derivation.reason}", "undecided")


def _all(terms: Sequence[Term], sheet: DerivationLayout) -> list[Inline]:
    return sheet.words(listed((term,) for term in terms))


def _target(derivation: Derivation) -> list[Inline]:
    """What an estimator estimates: its derivation names it wherever it speaks of bias."""
    for passage in derivation.passages:
        for words, after in pairwise(passage.words):
            if (
                isinstance(words, str)
                and words.endswith(("unbiased for ", "estimator of "))
                and isinstance(after, Term)
            ):
                return [", as an estimator of ", after]
    return []


def _prompt(question: Question, derivation: Derivation, sheet: DerivationLayout) -> list[Inline]:
    if question.kind == "estimator":
        said = [part for part in derivation.passages[0].words if isinstance(part, Term) and part.op == Op.EQ]
        named = said[:1] if derivation.passages[0].words[:1] == ("Call the estimator ",) else []
        estimator: list[Inline] = [" ", *named] if named else []
        return [
            "Find the expectation, bias, variance and mean squared error of the estimator",
            *estimator,
            *_target(derivation),
            ".",
        ]
    answer = derivation.answer
    if answer is not None and answer.op not in RELATIONS:
        return ["Find ", derivation.statement.args[0], "."]
    goals = [answer] if answer is not None and question.subject in ALIASES else derivation.statements
    return ["Show that ", *_all(goals, sheet), "."]


def _rubric(question: Question, derivation: Derivation, sheet: DerivationLayout) -> list[Text]:
    if question.kind == "estimator":
        return [[each] for each in derivation.statements if not MOMENTS.isdisjoint(each.ops)]
    if len(derivation.statements) > 1:
        return [["reaching ", each] for each in derivation.statements]
    # The steps that use an assumption matter most, then those that use an earlier result.
    citing = sorted(
        (step for step in derivation.steps if step.assumptions or step.lemmas), key=lambda step: not step.assumptions
    )
    reasons = [sheet.words(reason) for reason in dict.fromkeys(step.reason for step in citing)][: _MOST_ITEMS - 1]
    return [
        *[["the step “", *reason, "”"] for reason in reasons],
        "the rest of the algebra" if reasons else "the algebra",
    ]


def _withheld(derivation: Derivation, setup: list[Block], solution: list[Block]) -> tuple[list[Block], list[Block]]:
    """The earlier results leave the sheet. A named result's key derives them; any other's states them."""
    if not any(isinstance(part, Lemma) and part.source != ABOVE for part in derivation.parts()):
        return setup, solution
    *premises, _, results = setup
    if not derivation.name:
        return premises, [Paragraph("A full answer also shows these results."), results, *solution]
    whole = DerivationLayout().lay_out(catalogue.with_lemmas(derivation, derivation.notation))
    kept = [block for block in whole if not isinstance(block, Heading) or block.level > 1]
    return premises, [Heading(block.text, 3, block.anchor) if isinstance(block, Heading) else block for block in kept]


def proof(question: Question, notation: Notation) -> Part:
    derivation = _derived(question, notation)
    _require_proved(derivation)
    sheet = DerivationLayout(handout=True)
    setup = sheet.setup(derivation)
    solution = list(sheet.working(derivation))
    prompt = _prompt(question, derivation, sheet)
    if derivation.conditions:
        prompt += [" Assume that ", *_all(derivation.conditions, sheet), "."]
    # A result's own title would give away the answer to "Find ...", but not to "Show that ...".
    title = derivation.title if question.kind != "claim" else "A derivation"
    rubric = _rubric(question, derivation, sheet)
    if not question.lemmas:
        setup, solution = _withheld(derivation, setup, solution)
        rubric = ["the earlier results that it needs", "the derivation from them"] if derivation.name else rubric
    return Part(title, Fraction(_POINTS), prompt, solution, rubric, setup, room=12)
