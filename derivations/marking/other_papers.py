"""Noticing a student whose numbers answer another student's paper."""

from collections.abc import Iterator, Sequence

import numpy as np

from derivations.keys.fields import NumberField
from derivations.keys.paper import Paper
from derivations.marking.marks import AnswerStatus, StudentMarks

# One slip carries through a question, so within a single question more numbers can agree by chance.
_FEWEST_IN_SEVERAL_QUESTIONS, _FEWEST_IN_ONE_QUESTION = 3, 6


def answers_to_other_papers(students: Sequence[StudentMarks], papers: Sequence[Paper]) -> Iterator[str]:
    """Yield a warning for each student of whose wrong numbers several, and over half, are right for one other paper.

    A number that follows from the student's earlier ones counts as wrong here.
    """
    ranges = [
        {each.column: each.accepted for each in paper.fields if isinstance(each, NumberField)} for paper in papers
    ]
    ends = {column: np.array([each[column].ends for each in ranges], float).T for column in ranges[0]}
    for marks in students:
        wrong = [
            (question.question.number, answer.field.column)
            for question in marks.questions
            for answer in question.answers
            if answer.outcome in (AnswerStatus.WRONG, AnswerStatus.FOLLOWS) and answer.field.column in marks.numbers
        ]
        if not wrong:
            continue
        typed = [(float(marks.numbers[column]), *ends[column]) for _, column in wrong]
        agrees = np.array([(low <= number) & (number <= high) for number, low, high in typed])
        best = int(agrees.sum(axis=0).argmax())
        numbers = [number for (number, _), is_right in zip(wrong, agrees[:, best], strict=True) if is_right]
        questions, owner = list(dict.fromkeys(numbers)), papers[best].student
        fewest = _FEWEST_IN_SEVERAL_QUESTIONS if questions[1:] else _FEWEST_IN_ONE_QUESTION
        if owner and papers[best] is not marks.paper and len(numbers) >= fewest and 2 * len(numbers) > len(wrong):
            yield (
                f"{marks.student.name[:80]!r} has {len(wrong)} numbers that differ from their own key, and "
                f"{len(numbers)} of them are right for the paper of {owner.name!r} "
                f"({', '.join(f'Q{each}' for each in questions)}); the points do not allow for this"
            )
