"""Cutting papers into the items of a quiz.

A learning system draws each item on its own, so every item carries all that a student needs to answer it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from derivations.document import Block, Paragraph, Strong, inlines
from derivations.keys.fields import AnswerField, NumberField, TextField
from derivations.keys.layout import marking_scheme, points_in_words
from derivations.keys.paper import Paper, PosedQuestion
from derivations.keys.phrases import separated
from derivations.output.documents.terminal import plain


@dataclass(frozen=True)
class QuizItem:
    """One variant of one question in a Moodle or Canvas quiz, with its wording and solution.

    Its `fields` are some numbers, or one answer in words.
    """

    name: str
    wording: Sequence[Block]
    fields: Sequence[AnswerField]
    solution: Sequence[Block]
    # For whoever marks an answer in words.
    marking: Sequence[Block]

    @property
    def numbers(self) -> list[NumberField]:
        """The item's numerical answer fields, which Moodle or Canvas marks. An item with none is an essay question."""
        return [each for each in self.fields if isinstance(each, NumberField)]


@dataclass(frozen=True)
class QuizSlot:
    """One question of a Moodle or Canvas quiz, with its points. Each student is given one of its `variants`."""

    name: str
    points: Fraction
    variants: Sequence[QuizItem]

    @property
    def name_with_points(self) -> str:
        """The name as a teacher should see it, such as "Q1 slope (2 points)"."""
        return f"{self.name} ({points_in_words(self.points)})"


def quiz_slots(papers: Sequence[Paper], numbers_together: bool) -> Iterator[QuizSlot]:
    """Yield the questions of an online quiz in order, each with a variant from each of the homework `papers`.

    Each answer field of a homework question becomes a quiz question of its own. With `numbers_together`, its numerical
    fields make one quiz question instead, so that a student gets the same data for all of them. A question that all the
    papers share has one variant.
    """
    for versions in zip(*[paper.questions for paper in papers], strict=True):
        first = versions[0]
        variants = list(zip(papers, versions, strict=True))
        if all(question is first for question in versions):
            variants = variants[:1]
        for positions in _field_groups(first, numbers_together):
            is_joined = len(positions) > 1
            name = f"Q{first.number} {plain(first.title)}" if is_joined else first.fields[positions[0]].column
            varies = len(variants) > 1
            items = [
                _item(f"{name}, variant {number}" if varies else name, paper, question, positions, varies)
                for number, (paper, question) in enumerate(variants, 1)
            ]
            yield QuizSlot(name, sum((first.fields[at].points for at in positions), Fraction(0)), items)


def _field_groups(question: PosedQuestion, numbers_together: bool) -> list[list[int]]:
    """Return the positions of the fields that make each of the question's items."""
    numbers = [at for at, each in enumerate(question.fields) if numbers_together and isinstance(each, NumberField)]
    others = [[at] for at in range(len(question.fields)) if at not in numbers]
    return [numbers, *others] if numbers else others


def _item(name: str, paper: Paper, question: PosedQuestion, positions: Sequence[int], varies: bool) -> QuizItem:
    fields = [question.fields[at] for at in positions]
    data = [*paper.data.description, *paper.data.directions] if question.uses_data else []
    if data and varies:
        data.insert(0, Paragraph("Use only the data given here. Other parts of the quiz may have other data."))
    wording = [*data, *question.background, *question.setup, Paragraph(question.prompt)]
    if len(fields) < len(question.fields):
        wording.append(_part_asked(fields))
    if not isinstance(fields[0], NumberField | TextField):
        wording.append(Paragraph(r"Type the maths in LaTeX, such as \sum (x_i - \bar{x})^2."))
    working = paper.data.working if question.uses_data else ()
    return QuizItem(name, wording, fields, [*working, *question.solution], marking_scheme(question.rubric_for(fields)))


def _part_asked(fields: Sequence[AnswerField]) -> Paragraph:
    """Return the paragraph that says which of a question's answers an item is for."""
    opening = "This question is answered in several parts. "
    if isinstance(fields[0], TextField):
        words = "Say what you conclude or what the result means, and quote any number that this rests on."
        return Paragraph([opening, Strong("In this part, answer in words. "), words])
    labels = separated([list(inlines(each.label)) for each in fields], ", ")
    return Paragraph([opening, Strong("In this part, give only: "), *labels, "."])
