"""One question as it is set and as it is answered, with its marks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from derivations.claims import links, read
from derivations.document import Block, Chain, Inline, Paragraph, Text, inlines, numeral
from derivations.errors import InputError
from derivations.keys import pictures, rounding
from derivations.keys.formulas import x_0
from derivations.keys.problem_set import Question
from derivations.keys.questions import KINDS, LABELS, filled, obstacle
from derivations.keys.working import Working
from derivations.terms.models import x_bar
from derivations.terms.notation import Notation
from derivations.terms.operators import Op
from derivations.terms.term import equal

# As in pandoc, a dollar opens maths only if no space follows it, and closes it only if no digit does.
_MATHS = re.compile(r"(?<!\\)\$(?!\s)([^$]+?)(?<![\s\\])\$(?!\d)")
# Printed tables of Student's law skip degrees of freedom above this.
_TABULATED = 30


@dataclass(frozen=True)
class Answer:
    label: str
    symbol: Text
    value: str
    tolerance: str


@dataclass(frozen=True)
class Part:
    """`setup` comes before the prompt. Each item of the rubric earns a share of the points."""

    title: Text
    points: Fraction
    prompt: Text
    solution: Sequence[Block]
    rubric: Sequence[Text]
    setup: Sequence[Block] = ()
    answers: Sequence[Answer] = ()
    mistakes: Sequence[Inline] = ()
    # Lines to leave for the student.
    room: int = 6


@lru_cache(maxsize=256)
def prose(text: str, notation: Notation) -> tuple[Inline, ...]:
    """An instructor's sentence. What stands between dollars is read as maths, never passed through to TeX."""
    parts: list[Inline] = []
    for at, piece in enumerate(_MATHS.split(re.sub(r"\s+", " ", text.strip()))):
        if at % 2 == 0:
            parts.append(piece.replace(r"\$", "$"))
            continue
        try:
            relations = links(read([piece], (), notation.setting("none")).terms[0])
        except InputError as error:
            raise InputError(f"cannot read ${piece}$ as maths (write \\$ for a dollar sign): {error}") from None
        parts += [each for relation in relations for each in (" and ", relation)][1:]
    return tuple(parts)


def _accepted(answers: Sequence[Answer]) -> Paragraph:
    each = [(" and ", numeral(answer.value), " ± ", numeral(answer.tolerance)) for answer in answers]
    return Paragraph(["Accept ", *[piece for pieces in each for piece in pieces][1:], "."])


def as_instructed(part: Part, question: Question, notation: Notation) -> Part:
    """The instructor's own title, wording, points and rubric, where there are any."""
    return replace(
        part,
        title=prose(question.title, notation) if question.title else part.title,
        prompt=prose(question.text, notation) if question.text else part.prompt,
        points=part.points if question.points is None else question.points,
        rubric=[prose(item, notation) for item in question.rubric] or part.rubric,
        solution=[*part.solution, *[_accepted(part.answers)] * bool(question.rubric and part.answers)],
    )


def shares(points: Fraction, count: int) -> list[Fraction]:
    """Shares that add up to the points, in the largest handy unit that leaves no item without one."""
    units = (Fraction(1, 2**power) for power in range(4))
    unit = next((unit for unit in units if points % unit == 0 and points >= count * unit), None)
    if unit is None:
        each = Fraction(int(100 * points / count), 100)
        return [points - each * (count - 1), *[each] * (count - 1)]
    least, more = divmod(points // unit, count)
    return [unit * (least + (at < more)) for at in range(count)]


def marking(part: Part) -> list[Inline]:
    items = zip(shares(part.points, len(part.rubric)), part.rubric, strict=True)
    return [
        *[each for share, item in items for each in ("; ", f"{rounding.as_typed(share)} for ", *inlines(item))][1:],
        ".",
    ]


def _mistakes(working: Working, names: Sequence[str]) -> Iterator[Inline]:
    for mistake in working.mistakes():
        wrong = {name: value for name in names if (value := working.mistaken(mistake, name)) is not None}
        for at, (name, value) in enumerate(wrong.items()):
            yield f" {mistake.name} gives " if at == 0 else " and " if at == len(wrong) - 1 else ", "
            yield rounding.shown(value, working.places)
            yield from [" for ", *_phrase(working, name)] if len(names) > 1 else []
        yield from ["."] * bool(wrong)


def _phrase(working: Working, name: str) -> list[Inline]:
    heading = _heading(working, name)
    return ["the " * isinstance(heading, str), *inlines(heading)]


def _heading(working: Working, name: str) -> Text:
    return LABELS[name] if name.endswith(("_low", "_high")) else working.symbol(name)


def numerical(name: str, working: Working, shown: set[str]) -> Part:
    """`shown` holds the quantities that earlier questions have worked out; any other that is needed is worked here."""
    kind = KINDS[name]
    if reason := obstacle(kind, working):
        raise InputError(f"{name!r} cannot be asked: {reason}")
    asked = [each for each in kind.answers if each not in working.given]
    wanted = [
        *asked,
        *["difference"] * (name == "slope" and working.exercise.has_rows and bool(working.exercise.groups)),
    ]
    steps = dict.fromkeys(
        each for answer in wanted for each in working.needed(answer) if each not in shown or each in wanted
    )
    shown |= {each for each in steps if "at" not in working.depends_on(each)}
    solution: list[Block] = []
    if "critical" in [each for step in steps for each in working.inputs(step)]:
        solution.append(Paragraph(filled("With {df}, Student's critical value {$critical} is {critical}.", working)))
    centred = working.exercise.written(x_0 - x_bar)
    if working.at is not None and centred.op == Op.SYM:
        solution.append(Paragraph(["Here ", equal(centred, working.exercise.notation.term(x_0 - x_bar)), "."]))
    if steps:
        solution.append(Chain([line for step in steps for line in working.lines(step)]))
    solution += [Paragraph(filled(kind.meaning(working), working))] if kind.meaning else []
    solution += kind.more(working) if kind.more else []
    tolerances = [rounding.as_typed(working.tolerance(each)) for each in asked]
    answers = [
        Answer(LABELS.get(each, each), _heading(working, each), working.text(each), tolerance)
        for each, tolerance in zip(asked, tolerances, strict=True)
    ]
    rubric: list[Text] = [
        [*_phrase(working, name), " within ", numeral(each.tolerance), " of ", numeral(each.value)]
        for name, each in zip(asked, answers, strict=True)
    ]
    rubric = [*["the formula"] * (len(kind.answers) == 1), *rubric, *kind.rubric]
    mistakes = list(_mistakes(working, asked))
    prompt = filled(kind.prompt, working)
    if kind.needs == "errors" and working.exercise.fit.df_residual > _TABULATED:
        prompt += filled(" The critical value is {critical}.", working)
    return Part(kind.title, Fraction(kind.points), prompt, solution, rubric, (), answers, mistakes, kind.room)


def anscombe(notation: Notation) -> Part:
    lesson = (
        "The four fits agree to two decimals, but only in set I is the line a fair summary. Set II is a curve. In "
        "set III one outlier pulls the line away from the other points. In set IV one point alone fixes the slope."
    )
    return Part(
        "Anscombe's four sets",
        Fraction(4),
        "Fit a line to each of the four sets above, and plot each with its line. For which is the line a fair summary?",
        [Paragraph(lesson), *pictures.anscombe(notation)],
        ["the four fits", "the four plots", "choosing set I", "what is wrong in the others"],
        [pictures.anscombe_data(notation)],
        room=14,
    )
