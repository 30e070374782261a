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
from derivations.keys.marks import MarkedField
from derivations.keys.phrases import separated
from derivations.terms.term import Term


@dataclass(frozen=True)
class WrongMethod:
    """A common mistake: other values or formulas for some quantities. It is listed for those that it `spoils`."""

    name: str
    spoils: Collection[str]
    changes: Mapping[str, Term | Fraction]


@dataclass
class EarlierWork:
    """What the earlier questions of a paper have done with one worksheet."""

    # The quantities whose working the key has shown.
    shown: set[str] = field(default_factory=set)
    # For each quantity that has been asked for, the column of its answer.
    columns: dict[str, str] = field(default_factory=dict)

    def forget(self, names: Collection[str]) -> None:
        """Forget quantities that belong to one question, such as a prediction at its own point."""
        self.shown -= set(names)
        self.columns = {name: column for name, column in self.columns.items() if name not in names}


def steps_to_show(sheet: Worksheet, wanted: Sequence[str], earlier: EarlierWork) -> list[str]:
    """Return the `wanted` quantities in order, with those that they need and the key has not shown; note them shown."""
    needed = dict.fromkeys(step for name in wanted for step in sheet.steps_to(name))
    steps = [step for step in needed if step in wanted or step not in earlier.shown]
    earlier.shown.update(steps)
    return steps


def working(sheet: Worksheet, steps: Sequence[str], notes: Mapping[str, str]) -> list[Block]:
    """Return the worked lines of these quantities as one chain, with a note beside some; or nothing."""
    return [Chain([line for step in steps for line in sheet.lines(step, notes.get(step, ""))])] if steps else []


def number_fields(
    sheet: Worksheet, asked: Sequence[str], number: int, methods: Sequence[WrongMethod], earlier: EarlierWork
) -> list[NumberField]:
    """Return a field for each quantity that question `number` asks for, and note its column in `earlier`."""
    fields = []
    for name in asked:
        column = column_name(number, sheet.graph.quantities[name].label or name)
        right = AcceptedRange(Fraction(sheet.digits(name)), sheet.tolerance(name))
        fields.append(
            NumberField(
                column=column,
                label=sheet.label(name),
                value=sheet.value(name),
                key_answer=sheet.digits(name),
                tolerance=right.tolerance,
                mistakes=_mistakes(sheet, name, right, methods),
                follow_through=partial(_follow_through, sheet, name, right, dict(earlier.columns)),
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
    sheet: Worksheet, name: str, right: AcceptedRange, columns: Mapping[str, str], answers: Mapping[str, Fraction]
) -> list[AcceptedRange]:
    own = {each: answers[column] for each, column in columns.items() if column in answers}
    return [_near(value, right) for value in sheet.graph.outcomes(name, own)] if own else []


def _phrase(answer: NumberField) -> list[Inline]:
    return ["the ", answer.label] if isinstance(answer.label, str) else list(inlines(answer.label))


def marked_numbers(fields: Sequence[NumberField], for_method: str = "") -> list[MarkedField]:
    """Return the fields with their items of the rubric. The first also earns the item `for_method`, if there is one."""
    marked: list[MarkedField] = []
    for each in fields:
        tolerance = numeral(rounding.as_typed(each.tolerance))
        criteria: list[Text] = [[*_phrase(each), " within ", tolerance, " of ", numeral(each.key_answer)]]
        if for_method and not marked:
            criteria.insert(0, for_method)
        marked.append(MarkedField(each, criteria))
    return marked


def marked_text(number: int, name: str, model_answer: Sequence[Block], criteria: Sequence[Text]) -> list[MarkedField]:
    """Return the one field that a teacher marks by these criteria, or no field if there are none."""
    answer = TextField(column=column_name(number, name), label=name, model_answer=model_answer)
    return [MarkedField(answer, criteria)] if criteria else []


def mistakes_in_words(fields: Sequence[NumberField], methods: Sequence[WrongMethod], places: int) -> list[Inline]:
    """Return a sentence for each method that spoils an answer, such as "Swapping x and y gives 0.74."."""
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
