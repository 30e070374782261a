"""The marks of a class as documents. A student's own words enter them only as plain text."""

from collections.abc import Iterator
from itertools import groupby

from derivations.document import Block, Document, Heading, Inline, Items, Paragraph, Strong, Table, Text, inlines
from derivations.keys import rounding
from derivations.keys.fields import AnswerField, FormulaField, NumberField, TextField
from derivations.keys.marks import or_rounded
from derivations.keys.paper import PosedQuestion
from derivations.marking.marks import AnswerMark, AnswerStatus, ClassMarks, QuestionMarks, StudentMarks
from derivations.output.documents.terminal import plain
from derivations.output.grades.tables import gradebook_rows, points_text

# No more of an answer than this is printed.
_MOST_CHARACTERS, _MOST_LINES, _MOST_IN_A_CELL = 6_000, 120, 60


def _printable(text: str) -> str:
    """Return the text without control characters, which could drive a terminal or reverse what follows them."""
    return "".join(each if each.isprintable() else " " for each in text)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _as_typed(answer: AnswerMark) -> Block:
    """Return the student's text with numbered lines, since the feedback on a proof refers to them."""
    lines = _shortened(answer.typed, _MOST_CHARACTERS).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    shown: list[Text] = [
        [Strong(f"{number}: "), _printable(line)] if len(lines) > 1 else _printable(line)
        for number, line in enumerate(lines[:_MOST_LINES], 1)
        if line.strip()
    ]
    return Items([*shown, "…"] if len(lines) > _MOST_LINES else shown)


def _comment(answer: AnswerMark) -> list[Inline]:
    """Return the feedback, which may quote the student."""
    return [_printable(part) if isinstance(part, str) else part for part in inlines(answer.feedback)]


def _score(marks: QuestionMarks | StudentMarks, out_of: str) -> str:
    score = f"{points_text(marks.points)} of {out_of}"
    return f"{score}, with {points_text(marks.pending)} still to be marked by your teacher" if marks.pending else score


def _answer_score(answer: AnswerMark) -> str:
    out_of = points_text(answer.field.points)
    return f"? of {out_of}" if answer.pending else f"{points_text(answer.points)} of {out_of}"


def _numbers_table(answers: list[AnswerMark]) -> Table:
    rows: list[list[Text]] = [
        [each.field.label, _shortened(_printable(each.typed), _MOST_IN_A_CELL), _answer_score(each), each.feedback]
        for each in answers
    ]
    return Table(["", "your answer", "points", "comment"], rows, align="llrl")


def _written_answer(answer: AnswerMark) -> Iterator[Block]:
    field = answer.field
    label: list[Inline] = (
        [Strong(field.label.capitalize())] if isinstance(field.label, str) else [*inlines(field.label)]
    )
    comment = _comment(answer)
    if answer.outcome is AnswerStatus.FOR_TEACHER and not isinstance(field, TextField):
        comment.append(" Your teacher will look at it.")
    yield Paragraph([*label, f" ({_answer_score(answer)}). ", *comment])
    if answer.typed:
        yield _as_typed(answer)
    if isinstance(field, FormulaField) and answer.outcome in (
        AnswerStatus.WRONG,
        AnswerStatus.BLANK,
        AnswerStatus.FOLLOWS,
    ):
        yield Paragraph(["The answer is ", field.answer, "."])


def _question_feedback(marks: QuestionMarks) -> Iterator[Block]:
    question = marks.question
    yield Heading([f"{question.number}. ", *inlines(question.title)], 2)
    yield Paragraph(question.prompt)
    if numbers := [each for each in marks.answers if isinstance(each.field, NumberField)]:
        yield _numbers_table(numbers)
    for answer in marks.answers:
        if not isinstance(answer.field, NumberField):
            yield from _written_answer(answer)
    yield Paragraph([Strong("Points: "), _score(marks, points_text(question.points)), "."])


def feedback_page(marks: StudentMarks) -> Document:
    """Return one student's page: each question, what they answered, its points and why."""
    total = Paragraph([Strong("Total: "), _score(marks, points_text(marks.paper.points)), "."])
    blocks = [total, *[block for question in marks.questions for block in _question_feedback(question)]]
    return Document(marks.paper.problems.title or "Homework", blocks, f"Feedback for {_name(marks)}")


def _name(marks: StudentMarks) -> str:
    return _shortened(_printable(marks.student.name), _MOST_IN_A_CELL)


def _key_answer(field: AnswerField) -> Iterator[Block]:
    """Yield the key's answer where it is short. It may differ from student to student."""
    if isinstance(field, NumberField):
        margin = f", and accepts {rounding.as_typed(field.tolerance)} either way" if field.tolerance else ""
        yield Paragraph([f"The key has {field.key_answer}", *or_rounded(field), f"{margin}."])
    elif isinstance(field, FormulaField):
        yield Paragraph(["The key has ", field.answer, "."])
    elif isinstance(field, TextField):
        for block in field.model_answer:
            if isinstance(block, Paragraph):
                yield Paragraph(["The key has: ", *inlines(block.text)])


def _rubric(question: PosedQuestion, field: AnswerField) -> Block:
    return Items([[f"{points_text(item.points)} for ", *inlines(item.text)] for item in question.rubric_for([field])])


def _for_teacher(student: StudentMarks, answer: AnswerMark) -> Iterator[Block]:
    yield Heading(f"{_name(student)}: up to {points_text(answer.pending)} more", 3)
    if not isinstance(answer.field, TextField):
        yield Paragraph(_comment(answer))
    yield _as_typed(answer)
    yield from _key_answer(answer.field)


def teacher_list(marks: ClassMarks) -> Document:
    """Return the answers that the teacher must mark, by question, each with the reason and the key's answer."""
    paper = marks.students[0].paper
    questions = {field.column: (question, field) for question in paper.questions for field in question.fields}
    blocks: list[Block] = []
    for column, pairs in groupby(marks.for_teacher, key=lambda pair: pair[1].field.column):
        question, field = questions[column]
        blocks.append(Heading([f"{column}: ", *inlines(question.title)], 2))
        # Where each student has their own numbers, a rubric may stand only by its own student's answer.
        is_shared = all(each.paper.questions[question.number - 1] is question for each in marks.students)
        blocks += [Paragraph(question.prompt), _rubric(question, field)] if is_shared else []
        for student, answer in pairs:
            blocks += _for_teacher(student, answer)
            if not is_shared and isinstance(answer.field, TextField):
                blocks.append(_rubric(student.paper.questions[question.number - 1], answer.field))
    blocks = blocks or [Paragraph("No answer in the file is left for you to mark.")]
    if marks.other_papers:
        notes = Items([f"{_printable(each)}." for each in marks.other_papers])
        blocks = [Heading("Numbers that fit another paper", 2), notes, *blocks]
    return Document(paper.problems.title or "Homework", blocks, "Answers for the teacher to mark")


def summary(marks: ClassMarks, lists_answers: bool) -> Document:
    """Return a document with the gradebook as a table, for the terminal.

    With `lists_answers`, it also has a line on each answer that the teacher must mark.
    """
    header, *rows = [[_shortened(_printable(cell), _MOST_IN_A_CELL) for cell in row] for row in gradebook_rows(marks)]
    blocks: list[Block] = [Table(header, rows, align="l")]
    if lists_answers and marks.for_teacher:
        lines = [
            f"{_name(student)}, {answer.field.column}"
            + ("" if isinstance(answer.field, TextField) else f": {plain(_comment(answer))}")
            for student, answer in marks.for_teacher
        ]
        blocks += [Heading("For you to mark", 2), Items(lines)]
    return Document(marks.students[0].paper.problems.title or "Homework", blocks)
