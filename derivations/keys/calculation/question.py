"""A numerical question, from the quantities that it asks for to its draft with fields and a rubric."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from derivations.document import Block, Text, inlines
from derivations.keys.calculation import answers
from derivations.keys.calculation.answers import EarlierWork, WrongMethod
from derivations.keys.calculation.worksheet import Worksheet
from derivations.keys.marks import QuestionDraft


@dataclass(frozen=True)
class NumericalQuestion:
    """The specification of a question that asks for numbers: its wording, points, quantities and comments.

    `draft` turns it into a question with a worked solution, answer fields and a rubric.
    """

    title: Text
    points: int
    prompt: Text
    sheet: Worksheet
    # The names of the quantities that are asked for.
    asked: Sequence[str] = ()
    # What the solution says before the worked lines, and after them.
    opening: Sequence[Block] = ()
    comments: Sequence[Block] = ()
    # What earns points other than the numbers. The comments are its model answer.
    criteria: Sequence[Text] = ()
    # What the first number's working earns points for, such as "the formula", if anything.
    for_method: str = ""
    wrong_methods: Sequence[WrongMethod] = ()
    # Quantities whose working is shown though they are not asked for.
    also_worked: Sequence[str] = ()
    setup: Sequence[Block] = ()
    # What the sheet calls some of the quantities, such as "(a)".
    letters: Mapping[str, str] = field(default_factory=dict)
    room: int = 6

    def draft(self, number: int, earlier: EarlierWork, shared: Collection[str], explain: bool = True) -> QuestionDraft:
        """Return the question, numbered `number`, with its worked solution, answer fields and rubric.

        `earlier` records what the paper's earlier questions have worked out, and those intermediate steps are not shown
        again. It is updated in place: it keeps this worksheet's quantities that are named in `shared`, for later
        questions, and forgets its others. If `explain` is False, a question that asks for numbers has no field or
        points for an explanation.
        """
        steps = answers.steps_to_show(self.sheet, [*self.asked, *self.also_worked], earlier)
        fields = answers.number_fields(self.sheet, self.asked, number, self.wrong_methods, earlier)
        earlier.forget([name for name in self.sheet.graph.quantities if name not in shared])
        fields = [
            replace(each, label=[self.letters[name], " ", *inlines(each.label)]) if name in self.letters else each
            for name, each in zip(self.asked, fields, strict=True)
        ]
        marked = answers.marked_numbers(fields, self.for_method)
        if not fields:
            marked += answers.marked_text(number, "answer", self.comments, self.criteria or ["the answer"])
        elif explain:
            marked += answers.marked_text(number, "explanation", self.comments, self.criteria)
        return QuestionDraft(
            self.title,
            self.points,
            self.prompt,
            [*self.opening, *answers.working(self.sheet, steps, self.letters), *self.comments],
            marked,
            setup=self.setup,
            mistakes=answers.mistakes_in_words(fields, self.wrong_methods, self.sheet.places),
            room=self.room,
        )
