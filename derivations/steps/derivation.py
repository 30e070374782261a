"""A derivation as data: steps, each with its reason and what it cites."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from derivations.terms.notation import Notation
from derivations.terms.operators import Op, Operator
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term, node

# The source of a lemma that the same derivation has shown.
ABOVE = ""
# The origin of a definition that the derivation has found by solving a given equation.
SOLVED = "solved"


@dataclass(frozen=True)
class Lemma:
    """A relation, `statement`, that a step of a derivation may cite as already shown.

    `source` is the name of the catalogue's result that shows it, or "" if the same derivation does. With `general` it
    holds for any sequences in place of its own. `home` is the setting in which it was shown. `steps` has its proof, if
    that is a side calculation to be printed when it is cited.
    """

    source: str
    statement: Term
    # It holds of any sequences, so others may stand for those in it.
    general: bool = False
    # The setting in which it was shown.
    home: Setting | None = field(default=None, compare=False, repr=False)
    # The steps that show it, if it was worked out on the way to something else and is not yet on the page.
    steps: tuple[Step, ...] = field(default=(), compare=False, repr=False)


# Words and maths. A lemma or an assumption in it is a citation, printed as its number.
Reason: TypeAlias = tuple[str | Term | Lemma | Assumption, ...]


def listed(reasons: Iterable[Reason], last: str = " and ") -> Reason:
    """Return the distinct phrases joined into one, as "a, b and c". `last` is the word before the last of them.

    A phrase is a tuple of text, formulas and citations. Empty ones are left out.
    """
    distinct = [reason for reason in dict.fromkeys(reasons) if reason]
    joints = ["", *[", "] * (len(distinct) - 2), last]
    return tuple(part for joint, reason in zip(joints, distinct, strict=False) for part in (joint, *reason) if part)


@dataclass(frozen=True)
class Step:
    """One line of a derivation: the relation "left sign right", and the `reason` that is printed beside it.

    In a chain a = b = c, `left` is the right side of the step before. `follows` marks instead a whole equation that
    follows from those before it. `leap` marks a step that is proved, but that no rule could break into smaller steps.
    """

    left: Term
    right: Term
    reason: Reason
    sign: Operator = Op.EQ
    # It is a whole equation that follows from those before it, rather than a link in a chain.
    follows: bool = False
    # The kernel proved it, but no rule could break it into smaller steps.
    leap: bool = False

    @property
    def relation(self) -> Term:
        """The step as one relation, "left sign right", such as a = b or a ≥ b, without its justification."""
        return node(self.sign, self.left, self.right)

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        """The assumptions that the step's justification cites."""
        return tuple(part for part in self.reason if isinstance(part, Assumption))

    @property
    def lemmas(self) -> tuple[Lemma, ...]:
        """The earlier results that the step's justification cites."""
        return tuple(part for part in self.reason if isinstance(part, Lemma))


def chain_of(start: Term, *lines: tuple[Term, Reason]) -> list[Step]:
    """Return the steps start = a, a = b and so on, where `lines` are the pairs (a, its reason), (b, its reason), …."""
    lefts = [start, *[line for line, _ in lines]]
    return [Step(left, right, reason) for left, (right, reason) in zip(lefts, lines, strict=False)]


# The parts of an estimator's derivation, in order. The opening names the estimator and finds its weights.
Topic: TypeAlias = Literal["opening", "expectation", "bias", "variance", "mse", "summary", "limit"]


@dataclass(frozen=True)
class Passage:
    """One part of a derivation: a sentence, `words`, and the `steps` that it introduces. Either may be empty.

    A sentence with no steps comments on what came before, unless `leads` says that it introduces the next passage. In
    an estimator's derivation, `topic` says which part this is, such as "bias" or "variance".
    """

    words: Reason = ()
    steps: tuple[Step, ...] = ()
    topic: Topic = "opening"
    leads: bool = False


@dataclass(frozen=True)
class EstimatorMoments:
    """An estimator's mean, bias, variance, mean squared error and probability limit, each in closed form.

    What was not found is None. `target` is what it was taken to estimate.
    """

    expectation: Term | None = None
    bias: Term | None = None
    variance: Term | None = None
    mse: Term | None = None
    # The limit in probability.
    limit: Term | None = None
    # What the estimator was taken to estimate.
    target: Term | None = None


@dataclass(frozen=True)
class Derivation:
    """A worked derivation: what it shows, its setting, and its sentences and steps, in `passages`.

    Unless `verdict` is "proved" there are no passages, and `reason` says why.
    """

    title: str
    setting: Setting = field(repr=False)
    notation: Notation = field(repr=False)
    # What it shows, the main result last.
    statements: tuple[Term, ...]
    passages: tuple[Passage, ...] = field(default=(), repr=False)
    # The closed form of an expression; otherwise the main result.
    answer: Term | None = None
    # Its name in the catalogue.
    name: str = ""
    about: Reason = field(default=(), repr=False)
    # How the question was taken.
    remarks: tuple[Reason, ...] = field(default=(), repr=False)
    verdict: str = "proved"
    reason: str = ""
    counterexample: Any = None
    conditions: tuple[Term, ...] = ()
    # The earlier results of the catalogue that it was free to cite, whether or not it did.
    citable: tuple[Lemma, ...] = field(default=(), compare=False, repr=False)
    moments: EstimatorMoments = field(default=EstimatorMoments(), repr=False)
    # A few words and a formula that say what was asked, such as "The estimator ȳ/x̄".
    subject: Reason = field(default=(), repr=False)

    @property
    def statement(self) -> Term:
        """The main relation that the derivation shows: the last of its `statements`."""
        return self.statements[-1]

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps of all the passages, in order."""
        return tuple(step for passage in self.passages for step in passage.steps)

    def parts(self) -> Iterator[str | Term | Lemma | Assumption]:
        """Yield the statements, and then each word, term and citation of the passages, in order and with repeats."""
        yield from self.statements
        for passage in self.passages:
            yield from passage.words
            for step in passage.steps:
                yield from (step.left, step.right, *step.reason)
