"""The answers that a question asks for: numbers, formulas, proofs and free text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from derivations.document import Block, Text
from derivations.keys.forms import AnswerForm
from derivations.steps import Derivation
from derivations.terms.notation import Notation
from derivations.terms.setting import Setting
from derivations.terms.term import Term


def column_name(number: int, name: str) -> str:
    """Return the heading of an answer's column in a CSV file, such as "Q1 slope"."""
    return f"Q{number} {name}"


@dataclass(frozen=True, kw_only=True)
class _Field:
    """What every kind of answer has. The points of a question's fields add up to the question's points."""

    # The heading of its column in a CSV file, such as "Q1 slope".
    column: str
    # What to print beside the box for the answer: a symbol or a few words.
    label: Text
    points: Fraction = Fraction(0)


@dataclass(frozen=True)
class AcceptedRange:
    """The numbers that lie within `tolerance` of `value`, and those in `also`. Test one with `in`."""

    value: Fraction
    tolerance: Fraction
    also: Sequence[Fraction] = ()

    def __contains__(self, number: Fraction) -> bool:
        return abs(number - self.value) <= self.tolerance or number in self.also

    @property
    def intervals(self) -> list["AcceptedRange"]:
        """The same numbers as ranges that have only a value and a tolerance, the main one first."""
        return [AcceptedRange(self.value, self.tolerance), *[AcceptedRange(each, Fraction(0)) for each in self.also]]

    @property
    def ends(self) -> tuple[Fraction, Fraction]:
        """The lowest and the highest of the numbers."""
        numbers = [self.value - self.tolerance, self.value + self.tolerance, *self.also]
        return min(numbers), max(numbers)


@dataclass(frozen=True)
class CommonMistake:
    """A named mistake, such as "Swapping x and y", with the range of wrong answers by which it is recognised."""

    name: str
    answers: AcceptedRange


# From a student's answers by column, the answers that follow rightly from them.
FollowThrough: TypeAlias = Callable[[Mapping[str, Fraction]], Sequence[AcceptedRange]]


@dataclass(frozen=True, kw_only=True)
class NumberField(_Field):
    """One numerical answer that a question asks for, with its right value, tolerance and common wrong answers.

    `follow_through` takes a student's numbers by column, and uses those that come before this field. It returns the
    answers that rightly follow from them, or nothing if this answer depends on none of them.
    """

    # Exact, except that a root or a critical value is given to many digits.
    value: Fraction
    # The decimal that the key prints. The tolerance is measured from it.
    key_answer: str
    tolerance: Fraction
    # Rightly rounded answers that lie outside the tolerance, as decimals.
    roundings: Sequence[str] = ()
    mistakes: Sequence[CommonMistake]
    follow_through: FollowThrough = field(repr=False, compare=False)

    @property
    def accepted(self) -> AcceptedRange:
        """The range of answers that earn the points: the key's printed value ± the tolerance, and its roundings."""
        return AcceptedRange(Fraction(self.key_answer), self.tolerance, tuple(map(Fraction, self.roundings)))


@dataclass(frozen=True)
class QuestionMaths:
    """The model, givens, notation and permitted earlier results under which a student's formula or proof is marked."""

    model: str
    # The instructor's givens, in LaTeX.
    given: tuple[str, ...]
    notation: Notation = field(repr=False)
    # The model and the givens, with every symbol that the question or the key's answer defines.
    setting: Setting = field(repr=False)
    # The earlier results that the sheet lets a student use.
    lemmas: tuple[Term, ...]
    # The key's own derivation, and whether a student must also show the earlier results that it cites.
    derivation: Derivation = field(repr=False, compare=False)
    withholds_lemmas: bool
    # True if the question says which symbols an answer may use.
    lists_symbols: bool


@dataclass(frozen=True, kw_only=True)
class FormulaField(_Field):
    """One answer that a student must give as a formula, such as that for Var(β̂₁).

    `asked` is the quantity to find, and `answer` is the key's formula for it. A student's formula is right if it equals
    `asked` under the assumptions in `maths`, and keeps to `form`, which limits its symbols so that restating the
    question fails.
    """

    # What is to be found, such as Var(β̂₁).
    asked: Term
    answer: Term
    # The answer in LaTeX, as a student would type it.
    key_answer: str
    form: AnswerForm
    maths: QuestionMaths


@dataclass(frozen=True, kw_only=True)
class ProofField(_Field):
    """An answer that is a proof of each of the `claims`. Most questions have one claim."""

    claims: tuple[Term, ...]
    # The key's proof in LaTeX, with one chain of relations on each line.
    key_answer: str
    maths: QuestionMaths


@dataclass(frozen=True, kw_only=True)
class TextField(_Field):
    """An answer that only a teacher can mark: an explanation, a picture or a table."""

    model_answer: Sequence[Block]


AnswerField: TypeAlias = NumberField | FormulaField | ProofField | TextField
