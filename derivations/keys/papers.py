"""From a problem set to its papers: a question sheet and a key, for one class or for each student."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import repeat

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
from derivations.errors import InputError
from derivations.keys import parts, rounding, tables, variants
from derivations.keys.exercise import Exercise
from derivations.keys.parts import Part
from derivations.keys.problem_set import ProblemSet, Question
from derivations.keys.proofs import proof
from derivations.keys.questions import KINDS, filled, illustrations, usual
from derivations.keys.working import Working
from derivations.steps.derivation import listed
from derivations.steps.layout import DerivationLayout
from derivations.terms import models
from derivations.terms.notation import Notation, notation
from derivations.terms.operators import Op
from derivations.terms.printing.names import text_name, without_indices
from derivations.terms.term import Term, equal
from numeric import fit, fit_file
from numeric.fitting.decimals import required
from numeric.fitting.summaries import fit_statistics

_SUMMARY = ("n", "mean_x", "mean_y", "sxx", "sxy", "syy")
_TABLED = (*tables.DEVIATIONS[2:4], models.k, models.fitted, models.residual)
_MEANINGS = {
    "sd_x": "the standard deviation of {x}",
    "sd_y": "the standard deviation of {y}",
    "var_x": "the variance of {x}",
    "var_y": "the variance of {y}",
    "cov": "their covariance",
    "r": "their correlation",
    "sse": "the residual sum of squares",
    "n0": "the number of observations where {x} is 0",
    "n1": "the number where {x} is 1",
    "mean0": "the mean of {y} where {x} is 0",
    "mean1": "the mean of {y} where {x} is 1",
}


@dataclass(frozen=True)
class Paper:
    """`student` names the variant, if this is one."""

    problems: ProblemSet
    notation: Notation
    working: Working | None
    parts: Sequence[Part]
    student: str = ""

    def sheet(self) -> Document:
        blocks = [*self._opening(), *self._data()]
        if self.working:
            used = {
                part
                for each in self.parts
                for text in inlines(each.prompt)
                if isinstance(text, Term)
                for part in text.walk()
            }
            blocks.append(Paragraph([*self._defined(_TABLED, used), f"Show your working, and {_keep(self.working)}."]))
        for number, part in enumerate(self.parts, 1):
            blocks += [*_posed(number, part, part.room), Space(part.room)]
        return Document(self.problems.title, blocks, self._subtitle(""))

    def key(self) -> Document:
        blocks = [*self._data(), *self._working_table()]
        for number, part in enumerate(self.parts, 1):
            blocks += [
                *_posed(number, part, 20 if any(isinstance(each, Figure) for each in part.solution[:1]) else 3),
                *_solved(part),
            ]
        return Document(self.problems.title, [*blocks, *self._output(), *self._answers()], self._subtitle("Answer key"))

    def _subtitle(self, what: str) -> str:
        total = _points(sum((part.points for part in self.parts), Fraction(0)))
        return " · ".join(filter(None, [what, self.problems.course, self.student, total]))

    def _opening(self) -> Iterator[Block]:
        if not self.student or self.student.startswith("Variant "):
            yield from (Space(1), Paragraph("Name: " + "_" * 48))
        for paragraph in filter(str.strip, self.problems.instructions.split("\n\n")):
            yield Paragraph(parts.prose(paragraph, self.notation))

    def _data(self) -> Iterator[Block]:
        if self.working is None:
            return
        working, exercise = self.working, self.working.exercise
        yield Heading("The data")
        opening: list[Inline] = ["The response is ", *inlines(exercise.called(models.y))]
        opening += [" and the regressor is ", *inlines(exercise.called(models.x)), "."]
        if exercise.has_rows:
            dropped = exercise.fit.dropped
            missing = f", after leaving out {dropped} with missing values" * bool(dropped)
            file = self.problems.source.file
            shortened = f" The first few are shown; all are in {file.name}." if file and exercise.is_long else ""
            yield Paragraph([*opening, f" There are {exercise.fit.n} observations{missing}.{shortened}"])
            yield tables.data_table(exercise)
        if exercise.is_long or not exercise.has_rows:
            yield Paragraph("All of them together give:" if exercise.has_rows else [*opening, " A sample gives:"])
            yield Items([_stated(working, name) for name in exercise.statistics or _SUMMARY])

    def _working_table(self) -> Iterator[Block]:
        if self.working is None:
            return
        if not self.working.exercise.has_rows:
            yield from [Paragraph(words)] if (words := self._defined(_TABLED[:2])) else []
            return
        exercise, places = self.working.exercise, self.working.places
        yield Heading("The working table")
        yield from [Paragraph(words)] if (words := self._defined(_TABLED[:2])) else []
        yield tables.working_table(exercise, tables.DEVIATIONS, places)
        yield Paragraph(self._defined(_TABLED[2:]))
        yield tables.working_table(exercise, tables.RESIDUALS, places)

    def _defined(self, terms: Sequence[Term], used: set[Term] | None = None) -> list[Inline]:
        """The definitions of those terms for which the course has a symbol and, if `used` is given, that are in it."""
        course, found = self.notation, []
        for head in (course.written(course.term(term)) for term in terms):
            if head.op == Op.SYM and (used is None or head in used):
                body = course.setting().definitions[head.data].body
                found.append(equal(head, body if course.written(body) is head else course.written(body)))
        return ["Here ", *DerivationLayout().words(listed((each,) for each in found)), ". "] if found else []

    def _output(self) -> Iterator[Block]:
        if self.working and not self.problems.questions:
            for kind in (KINDS[name] for name in illustrations(self.working)):
                yield Heading(kind.title, room=kind.room + 6)
                yield from kind.more(self.working) if kind.more else ()

    def _answers(self) -> Iterator[Block]:
        rows = [
            [str(number) * (at == 0), answer.symbol, numeral(answer.value), numeral(answer.tolerance)]
            for number, part in enumerate(self.parts, 1)
            for at, answer in enumerate(part.answers)
        ]
        if self.working and rows:
            last = max(2, self.working.decimals - 1)
            yield Heading("The answers at a glance")
            yield Paragraph(
                f"Students are asked to {_keep(self.working)}. Each tolerance covers rounding or cutting every step "
                f"of the working above in that way, and then the answer to {last} decimals and {last} digits."
            )
            yield Table(["Question", "Quantity", "Answer", "Tolerance (±)"], rows, align="ll")


def _keep(working: Working) -> str:
    count = working.decimals
    return f"keep at least {count} decimals, and at least {count} significant digits, at every step"


def _stated(working: Working, name: str) -> list[Inline]:
    symbol, number = working.symbol(name), working.number(name)
    value: list[Inline] = [equal(symbol, number)] if working.sign(name) == "=" else [symbol, " ≈ ", number]
    return [*value, *(filled(f", {_MEANINGS[name]}", working) if name in _MEANINGS else [])]


def _points(points: Fraction) -> str:
    return f"{rounding.as_typed(points)} point{'s' * (points != 1)}"


def _posed(number: int, part: Part, below: int) -> list[Block]:
    """The question stays on one page with so many lines below it."""
    lines = sum(
        2 * len(each.items) if isinstance(each, Items) else 9 if isinstance(each, Table) else 2 for each in part.setup
    )
    title = [f"Question {number}. ", *inlines(part.title), f" ({_points(part.points)})"]
    return [Heading(title, 2, room=min(lines + below + 6, 42)), *part.setup, Paragraph(part.prompt)]


def _solved(part: Part) -> list[Block]:
    first, *rest = part.solution or [Paragraph("This is given.")]
    opening = [Paragraph([Strong("Solution. "), *inlines(first.text)])] if isinstance(first, Paragraph) else [first]
    marks = [Paragraph([Strong("Marking. "), *parts.marking(part)])] if part.points and part.rubric else []
    mistakes = [Paragraph([Strong("Common mistakes."), *part.mistakes])] if part.mistakes else []
    return [*opening, *rest, *marks, *mistakes]


def _exercises(problems: ProblemSet, course: Notation, count: int | None) -> Iterator[Exercise]:
    source, level = problems.source, problems.level
    x, y = (
        name or text_name(without_indices(course.symbol(role)))
        for name, role in [(source.x, "regressor"), (source.y, "response")]
    )
    names = source.x_label or x, source.y_label or y
    if count is not None and (source.file or source.summary is not None):
        raise InputError("variants make their own data from the seed; leave out the data file or the summary")
    if source.file:
        found = fit_file(source.file, y, x, level=level, sheet=source.sheet, decimal=source.decimal)
        yield Exercise(
            found,
            course,
            source.x_label or found.design.regressors[0],
            source.y_label or found.design.response,
            problems.decimals,
        )
    elif source.summary is not None:
        found = fit_statistics(source.summary, x, y, level)
        yield Exercise(
            found,
            course,
            *names,
            problems.decimals,
            {name: required(value, name) for name, value in source.summary.items()},
        )
    elif problems.seed is None:
        raise InputError("there is no data: give a data file, summary statistics, or --seed to make some")
    else:
        for xs, ys in variants.samples(source.recipe, problems.seed, count or 1):
            yield Exercise(fit(xs, ys, level=level), course, *names, problems.decimals)


def _parts(
    questions: Sequence[Question], course: Notation, working: Working | None, fixed: dict[Question, Part]
) -> Iterator[Part]:
    """`fixed` keeps the parts that do not depend on the data, so that variants share one derivation."""
    shown = set(_SUMMARY) if working and working.exercise.is_long else set()
    for number, question in enumerate(questions, 1):
        try:
            if working and _is_numerical(question):
                own = working if question.at is None else Working(working.exercise, question.at)
                part = parts.numerical(question.subject, own, shown)
            else:
                if question not in fixed:
                    fixed[question] = parts.anscombe(course) if question.kind == "ask" else proof(question, course)
                part = fixed[question]
            yield parts.as_instructed(part, question, course)
        except InputError as error:
            error.args = (f"question {number}: {error}",)
            raise


def _model_once(found: Iterable[Part]) -> list[Part]:
    """A question whose model has been stated refers to the question that states it."""
    kept: list[Part] = []
    for part in found:
        model = part.setup[:2]
        stated = (
            len(model) == 2 and isinstance(model[0], Paragraph) and isinstance(next(inlines(model[0].text)), Strong)
        )
        first = next((number for number, each in enumerate(kept, 1) if stated and each.setup[:2] == model), None)
        again = [Paragraph(f"The model is that of Question {first}."), *part.setup[2:]]
        kept.append(replace(part, setup=again) if first else part)
    return kept


def _is_numerical(question: Question) -> bool:
    return question.kind == "ask" and question.subject != "anscombe"


def papers(problems: ProblemSet, students: Sequence[str] | None = None, more: Sequence[Question] = ()) -> list[Paper]:
    """One paper, or one for each student. `more` questions follow the problem set's own, or the usual ones."""
    course = notation(problems.notation)
    needs_data = not problems.questions or any(map(_is_numerical, [*problems.questions, *more]))
    exercises = (
        _exercises(problems, course, None if students is None else len(students)) if needs_data else repeat(None)
    )
    fixed: dict[Question, Part] = {}
    made = []
    for student, exercise in zip(students or [""], exercises, strict=False):
        working = Working(exercise) if exercise else None
        asked = problems.questions or [Question("ask", name) for name in (usual(working) if working else ())]
        made.append(
            Paper(problems, course, working, _model_once(_parts([*asked, *more], course, working, fixed)), student)
        )
    return made


def all_answers(made: Sequence[Paper]) -> list[list[str]]:
    """A header, then a row for each student: the data, and each answer with its tolerance."""
    numbered = [
        [(number, each) for number, part in enumerate(paper.parts, 1) for each in part.answers] for paper in made
    ]
    header = [f"Q{number} {each.label}{ending}" for number, each in numbered[0] for ending in ("", " tolerance")]
    rows = [["student", "x", "y", *header]]
    for paper, answers in zip(made, numbered, strict=True):
        data = (
            [" ".join(map(str, column)) for column in paper.working.exercise.fit.columns] if paper.working else ["", ""]
        )
        rows.append([paper.student, *data, *[cell for _, each in answers for cell in (each.value, each.tolerance)]])
    return rows


def overview(made: Sequence[Paper]) -> Document:
    """Every student's answers, in tables narrow enough to print."""
    answers = [[each for part in paper.parts for each in part.answers] for paper in made]
    blocks: list[Block] = [Paragraph("Each student's key has the working and the tolerances.")]
    heads = [
        [f"Q{number}: ", *inlines(each.symbol)] for number, part in enumerate(made[0].parts, 1) for each in part.answers
    ]
    count = len(heads)
    width = -(-count // -(-count // 5)) if count else 1
    for start in range(0, count, width):
        header: list[Text] = ["Student", *heads[start : start + width]]
        rows: list[list[Inline]] = [
            [paper.student, *[numeral(each.value) for each in own[start : start + width]]]
            for paper, own in zip(made, answers, strict=True)
        ]
        blocks.append(Table(header, rows, align="l"))
    problems = made[0].problems
    return Document(
        problems.title,
        blocks,
        " · ".join(
            filter(None, ["All answers", problems.course, f"seed {problems.seed}" * (problems.seed is not None)])
        ),
    )
