"""Laying papers out as documents: a question sheet, a key, and the answers of a whole class."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from derivations.document import (
    Block,
    Document,
    Figure,
    Heading,
    Inline,
    Items,
    Paragraph,
    Space,
    Strong,
    Table,
    Text,
    inlines,
    numeral,
)
from derivations.keys import rounding
from derivations.keys.fields import NumberField, TextField
from derivations.keys.marks import or_rounded
from derivations.keys.paper import Paper, PosedQuestion, RubricItem
from derivations.keys.phrases import counted, separated

_LINES_ON_A_PAGE, _LINES_OF_A_HEADING = 42, 3
# A question whose wording is longer may run over a page, since to move it would leave much of a page empty.
_MOST_LINES_KEPT_TOGETHER = 21
_LETTERS_ON_A_LINE, _LETTERS_IN_A_FORMULA = 90, 8
# A longer rubric is set as a table.
_MOST_ITEMS_IN_A_SENTENCE = 7
# How many answers a table of the whole class has side by side.
_ANSWERS_ACROSS = 5


def question_sheet(paper: Paper) -> Document:
    """Return what a student is handed: the data and the questions, with room for the answers."""
    blocks: list[Block] = []
    if paper.student is None or paper.student.is_numbered:
        blocks += [Space(1), Paragraph("Name: " + "_" * 48)]
    blocks += [*paper.instructions, *paper.data.description, *paper.data.directions]
    for question in paper.questions:
        blocks += [*_posed(question, paper, question.room), Space(question.room)]
    return Document(paper.problems.title, blocks, _subtitle(paper))


def answer_key(paper: Paper) -> Document:
    """Return the key: each question with its solution and rubric, then a table of the numerical answers."""
    blocks = [*paper.data.description, *paper.data.working]
    for question in paper.questions:
        opens_with_figure = any(isinstance(block, Figure) for block in question.solution[:1])
        blocks += [*_posed(question, paper, 20 if opens_with_figure else 3), *_solved(question)]
    blocks += [*paper.data.appendix, *_answers_at_a_glance(paper)]
    return Document(paper.problems.title, blocks, _subtitle(paper, "Answer key"))


def class_overview(papers: Sequence[Paper]) -> Document:
    """Return a document for the teacher with each student's correct numerical answers, in tables that fit a page."""
    heads = [[f"Q{number}: ", *inlines(each.label)] for number, each in _numbers(papers[0])]
    answers = [[numeral(each.key_answer) for _, each in _numbers(paper)] for paper in papers]
    blocks: list[Block] = [Paragraph("Each student's key has the working and the tolerances.")]
    table_count = math.ceil(len(heads) / _ANSWERS_ACROSS)
    width = math.ceil(len(heads) / table_count) if heads else 1
    for start in range(0, len(heads), width):
        header: list[Text] = ["Student", *heads[start : start + width]]
        rows: list[list[Inline]] = [
            [_name(paper), *own[start : start + width]] for paper, own in zip(papers, answers, strict=True)
        ]
        blocks.append(Table(header, rows, align="l"))
    problems = papers[0].problems
    seed = "" if problems.seed is None else f"seed {problems.seed}"
    return Document(problems.title, blocks, _dotted("All answers", problems.course, seed))


def answer_rows(papers: Sequence[Paper]) -> list[dict[str, str]]:
    """Return a CSV row for each paper: the student, their data, and each correct answer with any tolerance.

    The data is the values of x and y, which are filled in only for a short simple regression. Free-text answers are
    left out.
    """
    has_ids = any(paper.student and paper.student.id for paper in papers)
    rows = []
    for paper in papers:
        row = {"student": _name(paper)}
        if has_ids and paper.student:
            row["id"] = paper.student.id
        row["x"], row["y"] = (" ".join(map(rounding.as_typed, values)) for values in (paper.data.x, paper.data.y))
        for each in paper.fields:
            if not isinstance(each, TextField):
                row[each.column] = each.key_answer
            if isinstance(each, NumberField):
                row[f"{each.column} tolerance"] = rounding.as_typed(each.tolerance)
        rows.append(row)
    return rows


def _name(paper: Paper) -> str:
    return paper.student.name if paper.student else ""


def _numbers(paper: Paper) -> list[tuple[int, NumberField]]:
    """Each numerical answer, with the number of its question."""
    return [
        (question.number, each)
        for question in paper.questions
        for each in question.fields
        if isinstance(each, NumberField)
    ]


def _dotted(*phrases: str) -> str:
    return " · ".join(filter(None, phrases))


def _subtitle(paper: Paper, kind: str = "") -> str:
    student = paper.student
    shows_id = student is not None and student.id and not student.name.endswith(f"({student.id})")
    student_id = student.id if student and shows_id else ""
    return _dotted(kind, paper.problems.course, _name(paper), student_id, points_in_words(paper.points))


def points_in_words(points: Fraction) -> str:
    """Return "1 point" or "2.5 points"."""
    return counted(rounding.as_typed(points), "point")


def _posed(question: PosedQuestion, paper: Paper, lines_below: int) -> list[Block]:
    """The question's heading and wording. Unless that is long, they stay on one page with so many lines below them."""
    first = next(each for each in paper.questions if each.background == question.background)
    background = question.background
    if background and first is not question:
        has_figures = any(isinstance(block, Table) for block in background)
        what = "The model and its figures are those" if has_figures else "The model is that"
        background = [Paragraph(f"{what} of Question {first.number}.")]
    blocks = [*background, *question.setup, Paragraph(question.prompt)]
    height = sum(map(_height, blocks))
    kept = height + lines_below if height <= _MOST_LINES_KEPT_TOGETHER else sum(map(_height, blocks[:2]))
    room = min(_LINES_OF_A_HEADING + kept, _LINES_ON_A_PAGE)
    title = [f"Question {question.number}. ", *inlines(question.title), f" ({points_in_words(question.points)})"]
    return [Heading(title, 2, room=room), *blocks]


def _height(block: Block) -> int:
    """About how many lines a block takes, with the space round it."""
    if isinstance(block, Paragraph):
        letters = sum(len(part) if isinstance(part, str) else _LETTERS_IN_A_FORMULA for part in inlines(block.text))
        return math.ceil(letters / _LETTERS_ON_A_LINE) + 1
    if isinstance(block, Items):
        return 2 * len(block.items)
    return len(block.rows) + 4 if isinstance(block, Table) else 2


def _solved(question: PosedQuestion) -> list[Block]:
    blocks = list(question.solution) or [Paragraph("This is given.")]
    if isinstance(blocks[0], Paragraph):
        blocks[0] = Paragraph([Strong("Solution. "), *inlines(blocks[0].text)])
    blocks += marking_scheme(question.rubric)
    if question.mistakes:
        blocks.append(Paragraph([Strong("Common mistakes. "), *inlines(question.mistakes)]))
    return blocks


def marking_scheme(rubric: Sequence[RubricItem]) -> list[Block]:
    """Return a rubric for the key: a list of one block, which says what earns each of its points.

    The block is a paragraph, or a table if there are more than seven items. The list is empty if the rubric is worth
    no points.
    """
    if not any(item.points for item in rubric):
        return []
    if len(rubric) > _MOST_ITEMS_IN_A_SENTENCE:
        rows: list[list[Text]] = [[item.text, rounding.as_typed(item.points)] for item in rubric]
        return [Table([Strong("Marking"), "Points"], rows, align="l")]
    items = [[f"{rounding.as_typed(item.points)} for ", *inlines(item.text)] for item in rubric]
    return [Paragraph([Strong("Marking. "), *separated(items, "; "), "."])]


def _answers_at_a_glance(paper: Paper) -> Iterator[Block]:
    rows: list[list[Text]] = []
    previous = None
    for number, each in _numbers(paper):
        tolerance = numeral(rounding.as_typed(each.tolerance))
        answer = [numeral(each.key_answer), *or_rounded(each)]
        rows.append(["" if number == previous else str(number), each.label, answer, tolerance])
        previous = number
    if rows:
        yield Heading("The answers at a glance")
        yield Paragraph(
            f"Students are asked to {rounding.rule(paper.data.decimals)}. Each tolerance covers rounding or cutting "
            "every step in that way, by the working above or by another usual route, and then rounding the answer. "
            + rounding.final_rule(paper.problems.decimals)
        )
        yield Table(["Question", "Quantity", "Answer", "Tolerance (±)"], rows, align="ll")
