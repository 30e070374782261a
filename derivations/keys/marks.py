"""Turning a draft into a question: the instructor's wording is applied, and the points are shared out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from derivations.document import Block, Inline, Paragraph, Text, numeral
from derivations.keys import rounding
from derivations.keys.fields import AnswerField, NumberField
from derivations.keys.paper import PosedQuestion, RubricItem
from derivations.keys.phrases import separated
from derivations.keys.problem_set import QuestionSpec
from derivations.keys.prose import ProseReader


@dataclass(frozen=True)
class MarkedField:
    """One answer `field` of a question, paired with the rubric items (`criteria`) that say what earns its points.

    A question's points are later shared about equally among all its items, and a field gets those of its own.
    """

    field: AnswerField
    criteria: Sequence[Text]


@dataclass(frozen=True)
class QuestionDraft:
    """A generated question with its solution, before the instructor's own wording, points and rubric are applied.

    `marked` has its answer fields, each with its rubric items. `background` and `setup` are printed before the
    `prompt`. `mistakes` says what common errors give, and `room` is the number of lines to leave for the answer.
    `pose_question` turns it into a `PosedQuestion`.
    """

    title: Text
    points: int
    prompt: Text
    solution: Sequence[Block]
    marked: Sequence[MarkedField]
    background: Sequence[Block] = ()
    setup: Sequence[Block] = ()
    mistakes: Text = ()
    room: int = 6


def shares(points: Fraction, count: int) -> list[Fraction]:
    """Split `points` into `count` nearly equal shares that add up to it: 3 points in 2 shares gives [2, 1].

    Shares are whole if possible, or else halves, quarters, eighths or hundredths.
    """
    units = (Fraction(1, 2**power) for power in range(4))
    unit = next((unit for unit in units if points % unit == 0 and points >= count * unit), None)
    if unit is None:
        each = Fraction(int(100 * points / count), 100)
        return [points - each * (count - 1), *[each] * (count - 1)]
    least, larger_shares = divmod(points // unit, count)
    return [unit * (least + 1 if position < larger_shares else least) for position in range(count)]


def pose_question(draft: QuestionDraft, spec: QuestionSpec, number: int, prose: ProseReader) -> PosedQuestion:
    """Turn a draft into the final question `number`, with its points shared among its rubric and answer fields.

    Any title, wording, points or rubric in the instructor's `spec` replaces the draft's.
    """
    points = Fraction(draft.points) if spec.points is None else spec.points
    rubric = _rubric(points, [criterion for marked in draft.marked for criterion in marked.criteria])
    columns = [marked.field.column for marked in draft.marked for _ in marked.criteria]
    rubric = [replace(item, column=column) for item, column in zip(rubric, columns, strict=True)]
    items = iter(rubric)
    fields = [
        replace(marked.field, points=sum((next(items).points for _ in marked.criteria), Fraction(0)))
        for marked in draft.marked
    ]
    solution = list(draft.solution)
    if spec.rubric:
        rubric = _rubric(points, [prose.sentence(item) for item in spec.rubric])
        solution += _accepted_numbers(fields)
    return PosedQuestion(
        number=number,
        title=prose.sentence(spec.title) if spec.title else draft.title,
        points=points,
        background=draft.background,
        setup=draft.setup,
        prompt=prose.sentence(spec.text) if spec.text else draft.prompt,
        solution=solution,
        rubric=rubric,
        fields=fields,
        mistakes=draft.mistakes,
        room=draft.room,
        uses_data=spec.needs_data,
    )


def _rubric(points: Fraction, criteria: Sequence[Text]) -> list[RubricItem]:
    return list(map(RubricItem, shares(points, len(criteria)), criteria))


def or_rounded(field: NumberField) -> list[Inline]:
    """Return " (or 0.14)" for the rounded answers that are right though outside the tolerance; [] if there are none."""
    roundings = separated([[numeral(each)] for each in field.roundings], " or ")
    return [" (or ", *roundings, ")"] if roundings else []


def _accepted_numbers(fields: Sequence[AnswerField]) -> list[Block]:
    """A sentence with the tolerances and the numbers' points, which an instructor's own rubric does not give."""
    ranges: list[list[Inline]] = [
        [numeral(each.key_answer), " ± ", numeral(rounding.as_typed(each.tolerance)), *or_rounded(each)]
        for each in fields
        if isinstance(each, NumberField)
    ]
    points = rounding.as_typed(sum((each.points for each in fields if isinstance(each, NumberField)), Fraction(0)))
    earned = f". Where they are marked automatically, right numbers earn {points} of the points."
    return [Paragraph(["Accept ", *separated(ranges, " and "), earned])] if ranges else []
