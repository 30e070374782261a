"""The marks of a class as rows of a gradebook, and as JSON."""

import json
from fractions import Fraction

from derivations.keys import rounding
from derivations.marking.marks import AnswerMark, ClassMarks, QuestionMarks, StudentMarks
from derivations.output.documents.terminal import plain


def points_text(points: Fraction) -> str:
    """Return a number of points as text, rounded to two decimals at most: "2", "1.5", "0.33"."""
    return rounding.as_typed(rounding.rounded(points, 2))


def answer_name(answer: AnswerMark) -> str:
    """Return the name of the part of a question that a marked answer is for: "slope" for the column "Q1 slope"."""
    return answer.field.column.partition(" ")[2]


def gradebook_rows(marks: ClassMarks) -> list[list[str]]:
    """Return the gradebook as rows of text: a header, and then a row for each student.

    The columns are the student, their id if anyone has one, the points for each question, "total", "out of" and "still
    to mark". Students who handed in nothing come last, with empty cells and not zeros for their points.
    """
    paper = marks.students[0].paper
    questions = [f"Q{question.number}" for question in paper.questions]
    rows = [["student", "id", *questions, "total", "out of", "still to mark"]]
    for each in marks.students:
        points = [*[question.points for question in each.questions], each.points, paper.points, each.pending]
        rows.append([each.student.name, each.student.id, *map(points_text, points)])
    for student in marks.absent:
        rows.append([student.name, student.id, *["" for _ in questions], "", points_text(paper.points), ""])
    has_ids = any(row[1] for row in rows[1:])
    return rows if has_ids else [[row[0], *row[2:]] for row in rows]


def _number(points: Fraction) -> int | float:
    return int(points) if points.denominator == 1 else float(points)


def _answer_as_json(answer: AnswerMark) -> dict[str, object]:
    return {
        "column": answer.field.column,
        "outcome": answer.outcome,
        "points": _number(answer.points),
        "out_of": _number(answer.field.points),
        "feedback": plain(answer.feedback),
    }


def _question_as_json(marks: QuestionMarks) -> dict[str, object]:
    named = [f"{answer_name(answer)}: {plain(answer.feedback)}" for answer in marks.answers]
    return {
        "number": marks.question.number,
        "points": _number(marks.points),
        "out_of": _number(marks.question.points),
        "pending": _number(marks.pending),
        "feedback": plain(marks.answers[0].feedback) if len(named) == 1 else "\n".join(named),
        "answers": [_answer_as_json(answer) for answer in marks.answers],
    }


def _student_as_json(marks: StudentMarks) -> dict[str, object]:
    return {
        "student": marks.student.name,
        "id": marks.student.id,
        "total": _number(marks.points),
        "out_of": _number(marks.paper.points),
        "pending": _number(marks.pending),
        "questions": [_question_as_json(question) for question in marks.questions],
    }


def as_json(marks: ClassMarks) -> str:
    """Return a class's marks as JSON, with the answers that the teacher must mark, and who handed in nothing."""
    for_teacher = [
        {
            "student": each.student.name,
            "column": answer.field.column,
            "answer": answer.typed,
            "reason": plain(answer.feedback),
        }
        for each, answer in marks.for_teacher
    ]
    students = [_student_as_json(each) for each in marks.students]
    absent = [student.name for student in marks.absent]
    return json.dumps({"students": students, "for_teacher": for_teacher, "absent": absent}, indent=2)
