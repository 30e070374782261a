"""The numerical answers of a question: their working, their fields, and what common mistakes give."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from derivations.document import Block, Chain, Inline, Text, inlines, numeral
from derivations.keys import rounding
from derivations.keys.calculation.arithmetic import NO_VALUE
from derivations.keys.calculation.worksheet import Worksheet
from derivations.keys.fields import AcceptedRange, CommonMistake, NumberField, TextField, column_name
from derivations.keys.marks import MarkedField, or_rounded
from derivations.keys.phrases import separated
from derivations.terms.term import Term


@dataclass(frozen=True)
class WrongMethod:
    """A mistake that students commonly make in a calculation, such as dividing by n in place of n − 2.

    `changes` has the wrong value or formula of each quantity that it alters, by name. `spoils` names the answers beside
    which the key reports it.
    """

    name: str
    spoils: Collection[str]
    changes: Mapping[str, Term | Fraction]


@dataclass
class EarlierWork:
    """A running record of which quantities a paper's earlier questions have asked for, or shown the working of."""

    # The quantities whose working the key has shown.
    shown: set[str] = field(default_factory=set)
    # For each quantity that has been asked for, the column of its answer.
    columns: dict[str, str] = field(default_factory=dict)

    def forget(self, names: Collection[str]) -> None:
        """Remove these quantities from the record, so that a later question works them out afresh.

        It is for those that belong to one question, such as a prediction at its own point.
        """
        self.shown -= set(names)
        self.columns = {name: column for name, column in self.columns.items() if name not in names}


def steps_to_show(sheet: Worksheet, wanted: Sequence[str], earlier: EarlierWork) -> list[str]:
    """Return the names of the quantities whose working a solution must show, in the order of the calculation.

    They are the `wanted` ones, and the intermediate ones that no earlier solution showed. All are recorded in `earlier`
    as shown.
    """
    needed = dict.fromkeys(step for name in wanted for step in sheet.steps_to(name))
    steps = [step for step in needed if step in wanted or step not in earlier.shown]
    earlier.shown.update(steps)
    return steps


def working(sheet: Worksheet, steps: Sequence[str], notes: Mapping[str, str]) -> list[Block]:
    """Return one block with the formula, numbers and result of each quantity named in `steps`; [] if there are none.

    `notes` has a remark to print beside some of them, by name.
    """
    return [Chain([line for step in steps for line in sheet.lines(step, notes.get(step, ""))])] if steps else []


def number_fields(
    sheet: Worksheet, asked: Sequence[str], number: int, methods: Sequence[WrongMethod], earlier: EarlierWork
) -> list[NumberField]:
    """Return an answer field, with its value, tolerance and common wrong answers, for each quantity in `asked`.

    `number` is the question's number, and `methods` are the mistakes to try. Each field's CSV column is recorded in
    `earlier`, so that later answers can get follow-through credit from a student's own.
    """
    fields = []
    for name in asked:
        column = column_name(number, sheet.graph.quantities[name].label or name)
        right = sheet.accepted(name)
        fields.append(
            NumberField(
                column=column,
                label=sheet.label(name),
                value=sheet.value(name),
                key_answer=sheet.digits(name),
                tolerance=right.tolerance,
                roundings=tuple(map(rounding.as_typed, right.also)),
                mistakes=_mistakes(sheet, name, right, methods),
                follow_through=partial(_follow_through, sheet, name, dict(earlier.columns)),
            )
        )
        earlier.columns[name] = column
    return fields


def _near(value: Fraction, right: AcceptedRange) -> AcceptedRange:
    """The answers that count as this value: the right answer's tolerance, grown in proportion if it is larger."""
    growth = max(Fraction(1), abs(value / right.value)) if right.value else Fraction(1)
    return AcceptedRange(value, right.tolerance * growth)


def _mistakes(sheet: Worksheet, name: str, right: AcceptedRange, methods: Sequence[WrongMethod]) -> list[CommonMistake]:
    """The methods that give a value for this quantity which can be told from the right one."""
    found = []
    for method in methods:
        if name in method.spoils:
            try:
                value = sheet.graph.value_if(name, method.changes)
            except NO_VALUE:
                continue
            if value not in right:
                found.append(CommonMistake(method.name, _near(value, right)))
    return found


def _follow_through(
    sheet: Worksheet, name: str, columns: Mapping[str, str], answers: Mapping[str, Fraction]
) -> list[AcceptedRange]:
    own = {each: answers[column] for each, column in columns.items() if column in answers}
    if not own:
        return []
    right = AcceptedRange(Fraction(sheet.digits(name)), sheet.tolerance(name))
    return [_near(value, right) for value in sheet.graph.outcomes(name, own)]


def _phrase(answer: NumberField) -> list[Inline]:
    return ["the ", answer.label] if isinstance(answer.label, str) else list(inlines(answer.label))


def marked_numbers(fields: Sequence[NumberField], for_method: str = "") -> list[MarkedField]:
    """Pair each numerical answer field with its rubric item, such as "the slope within 0.01 of 0.975".

    If `for_method` is given, such as "the formula", the first field gets that as a further item.
    """
    marked: list[MarkedField] = []
    for each in fields:
        nearness: list[Inline] = [" within ", numeral(rounding.as_typed(each.tolerance)), " of "]
        margin = nearness if each.tolerance else [" equal to "]
        criteria: list[Text] = [[*_phrase(each), *margin, numeral(each.key_answer), *or_rounded(each)]]
        if for_method and not marked:
            criteria.insert(0, f"{for_method}, which a right number also earns")
        marked.append(MarkedField(each, criteria))
    return marked


def marked_text(number: int, name: str, model_answer: Sequence[Block], criteria: Sequence[Text]) -> list[MarkedField]:
    """Return a one-item list with a free-text answer field and its rubric items `criteria`; [] if there are none.

    The field is labelled `name`, and its CSV column is named from that and the question's `number`, as in "Q3
    explanation". `model_answer` is the answer that a teacher marks against.
    """
    answer = TextField(column=column_name(number, name), label=name, model_answer=model_answer)
    return [MarkedField(answer, criteria)] if criteria else []


def mistakes_in_words(fields: Sequence[NumberField], methods: Sequence[WrongMethod], places: int) -> list[Inline]:
    """Return sentences that give the wrong answers of common mistakes, such as "Swapping x and y gives 0.74."

    There is one for each of the `methods` that changes one of the `fields`. Numbers are shown to `places` decimals.
    """
    sentences: list[list[Inline]] = []
    for method in methods:
        results: list[list[Inline]] = []
        for each in fields:
            whose: list[Inline] = [" for ", *_phrase(each)] if len(fields) > 1 else []
            wrong = [mistake.answers.value for mistake in each.mistakes if mistake.name == method.name]
            results += [[rounding.shown(value, places), *whose] for value in wrong]
        if results:
            sentences.append([f"{method.name} gives ", *separated(results, ", ", " and "), "."])
    return separated(sentences, " ")
