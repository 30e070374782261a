"""The readings of one step, from the one that its text states to those that are only conventional."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from derivations.latex import FormulaReading
from derivations.notes.facts import DefinitionFact, DocumentFacts
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument, Span
from derivations.notes.scope.assumptions import (
    laws,
)
from derivations.notes.scope.interpretation import (
    Choices,
    Dependency,
    Interpretation,
    InterpretationBuilder,
    Suppositions,
)
from derivations.notes.scope.one_reading import build_reading
from derivations.notes.scope.relations import earlier_equations, premises
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.shapes import ShapeError
from derivations.terms.symbol import Symbol

# How many other readings are tried, by the number of symbols on one side only that have no meaning. A step with none
# may be reported if no reading proves it, so it gets the most.
_MAX_ALTERNATIVES = (10, 5, 3, 2)
_QUESTIONS_ABOUT_LETTERS = ("S", "s", "SSE", "RSS", "case", "columns", "size", "fixed letters", "random regressors")
_INDEXED = "layout or series"
_NO_SUPPOSITIONS = Suppositions()


def can_be_judged(link: ChainLink) -> bool:
    """True if the step is of a kind that can be checked, whether or not it is true.

    That is an equation, an inequality or a limit in probability between two readable expressions, or a claim that a
    statistic has a named distribution. A limiting or approximate distribution counts only if it is normal.
    """
    return link.relation is not None or laws.is_about_a_law(link)


class StepScope:
    """Builds the readings of the step `link` from the document's facts that are in force there.

    A reading, or `Interpretation`, is one way to understand the step: a claim, with definitions and assumptions.
    """

    def __init__(self, text: ParsedDocument, facts: DocumentFacts, link: ChainLink) -> None:
        self.text, self.facts, self.link = text, facts, link
        self._answers: dict[Hashable, Any] = {}

    @cached_property
    def plain_reading(self) -> Interpretation:
        """The likeliest interpretation of the step, without assuming any hypothesis, such as an "if …", from its
        text.
        """
        return self.read()

    @cached_property
    def _hypotheses(self) -> tuple[Suppositions, Suppositions]:
        return premises.hypotheses_at(self.facts, self.link, self.plain_reading)

    @property
    def _stated_hypotheses(self) -> Suppositions:
        return self._hypotheses[0]

    @property
    def _all_hypotheses(self) -> Suppositions:
        """The stated hypotheses, and those past their span that may still be meant."""
        return self._hypotheses[1]

    @cached_property
    def likeliest_reading(self) -> Interpretation:
        """The likeliest interpretation of the step, assuming the hypotheses that its text states, such as an "if …"."""
        return (
            self.read(suppositions=self._stated_hypotheses) if self._stated_hypotheses.premises else self.plain_reading
        )

    @cached_property
    def solving_reading(self) -> Interpretation | None:
        """The interpretation of the step as a line in solving earlier equations, which it assumes; None if it
        cannot be one.
        """
        suppositions = premises.equations_being_solved(self.text, self.facts, self.link, self._stated_hypotheses)
        reading = suppositions and self.read(suppositions=suppositions)
        is_followed = reading and reading.setting.names_used_by(*reading.setting.constraints).isdisjoint(
            reading.unknown_calls
        )
        return reading if is_followed else None

    def readings(self) -> Iterator[Interpretation]:
        """Yield the ways to understand the step that use no earlier claim of the document, the likeliest first.

        They begin with `plain_reading`, then add its hypotheses or the equations being solved, and end with a few that
        resolve an ambiguity in another way. Any of them may rest on guesses, such as the customary assumptions on the
        errors.
        """
        yield self.plain_reading
        if self.likeliest_reading is not self.plain_reading:
            yield self.likeliest_reading
            latest = self._stated_hypotheses.premises[-1:]
            if latest != self._stated_hypotheses.premises:  # One further back may be about something else.
                yield self.read(suppositions=Suppositions(latest))
        if self.solving_reading:
            yield self.solving_reading
        if self._all_hypotheses != self._stated_hypotheses:
            yield self.read(suppositions=self._all_hypotheses)
        if (fitting := self.without_misfits(self.likeliest_reading)) is not self.likeliest_reading:
            yield fitting
        unknowns = min(len(self.likeliest_reading.one_sided_unknowns), len(_MAX_ALTERNATIVES) - 1)
        alternatives = islice(self._alternatives(), _MAX_ALTERNATIVES[unknowns])
        yield from map(self._marked_if_it_drops_shapes, alternatives)

    def _marked_if_it_drops_shapes(self, reading: Interpretation) -> Interpretation:
        """Return the reading, with a guess added if another model is what lets the paragraph's own letters fit."""
        if "model" not in dict(reading.choices) or not isinstance(self.likeliest_reading.with_shapes, ShapeError):
            return reading
        paragraph = self.text.formulas[self.link.position].extents.paragraph
        if not any(self._has_a_formula_in(paragraph, name) for name in self.link.names):
            return reading
        return _with_guesses_in_words(reading, ["its letters do not have the shapes that the model gives them"])

    def _alternatives(self) -> Iterator[Interpretation]:
        """Yield the readings that answer one open question in another way, and then some that so answer two."""
        first = self.likeliest_reading
        counts = first.option_counts
        if not first.one_sided_unknowns.isdisjoint(first.unknown_calls):
            # Another meaning of a letter cannot explain an unknown function.
            counts = {question: count for question, count in counts.items() if not _is_about_a_letter(question)}
        changes = [
            (question, option) for option in (1, 2, 3, 4) for question, count in counts.items() if option < count
        ]
        singles = []
        for change in changes:
            singles.append(reading := self.read((change,), first.suppositions))
            yield reading
            if reading.one_sided_unknowns and first.one_sided_unknowns - reading.one_sided_unknowns:
                # It has explained some of the symbols, so one more change may well explain the rest.
                for question in [each for each in reading.option_counts if each != change[0]][:1]:
                    yield self.read((change, (question, 1)), first.suppositions)
        for reading in singles[:3]:
            changed = reading.choices[0][0]
            for question in reading.option_counts:
                # Each pair is tried in one order only, unless the first change is what raised the second question.
                if question not in first.option_counts or (question > changed and not reading.one_sided_unknowns):
                    yield self.read((*reading.choices, (question, 1)), first.suppositions)

    def with_lemmas(self) -> Iterator[Interpretation]:
        """Yield the step's interpretations that also assume some earlier claims of the document to be true."""
        for suppositions in premises.lemma_sets(
            self.text, self.facts, self.link, self.plain_reading, self._stated_hypotheses
        ):
            # An earlier formula for a symbol takes the place of what the symbol would otherwise mean.
            subjects = [each.relation.args[0] for each, source in suppositions.premises if source == "guess"]
            freed = [
                each.data
                for each in subjects
                if each.op == Op.SYM and each.data in self.plain_reading.setting.definitions
            ]
            yield self.read(suppositions=suppositions._replace(unknowns=tuple(freed)))

    def from_earlier_equations(self) -> Iterator[Interpretation]:
        """Yield interpretations of the step that each assume a few nearby equations, from which the step may follow.

        The equations are marked as guesses. Most come before the step. For a step such as p = π0 + π1 m, they may
        include the formulas for π0 and π1 that come just after it.
        """
        for suppositions in earlier_equations.equation_sets(
            self.text, self.facts, self.link, self.plain_reading, self._stated_hypotheses
        ):
            reading = self.read(suppositions=suppositions)
            yield reading if reading.one_sided_unknowns else self.without_misfits(reading)

    def without_misfits(
        self, reading: Interpretation, sides: Sequence[Sequence[FormulaReading]] | None = None
    ) -> Interpretation:
        """Return `reading` if its matrices conform; otherwise interpret the step again with some definitions dropped.

        Dimensions that do not fit suggest that a letter has been reused, so the step's defined letters are made
        arbitrary. The regression model's letters keep their meanings, and so do those defined in the step's paragraph.
        If that leaves nothing to drop, `reading` is returned. Dropping a definition from the same passage is recorded
        as a guess.

        `sides` are the replacement sides that were passed to `read` to make `reading`, if any.
        """
        if not isinstance(reading.with_shapes, ShapeError):
            return reading
        suppositions, model = reading.suppositions, reading.model
        written = self.link.names.union(*[each.relation.names for each, _ in suppositions.premises])
        of_model = {*model.names, *model.estimates} if model else set()
        facts = {name: each.fact for name in sorted(written - of_model) if (each := reading.dependencies.get(name))}
        extents = self.text.formulas[self.link.position].extents
        freed = [name for name, fact in facts.items() if fact is None or isinstance(fact, DefinitionFact)]
        freed = [name for name in freed if not self._has_a_formula_in(extents.paragraph, name)]
        if not freed:
            return reading
        general = self.read(reading.choices, suppositions._replace(unknowns=(*suppositions.unknowns, *freed)), sides)
        nearby = [member_name(name) for name in freed if self._has_a_formula_in(extents.passage, name)]
        guesses = [f"{name} is arbitrary, since its definition does not fit" for name in nearby]
        return _with_guesses_in_words(general, guesses)

    def _has_a_formula_in(self, span: Span, name: Symbol) -> bool:
        """True if an equation of this span, before the step's own chain, has the letter alone on its left."""
        earlier = takewhile(lambda each: span.covers(each.position), reversed(self.text.links[: self.link.number]))
        subjects = (each.left.term for each in earlier if each.sign == "=" and each.chain is not self.link.chain)
        return any(each and each.op == Op.SYM and each.data == name for each in subjects)

    def read(
        self,
        choices: Choices = (),
        suppositions: Suppositions = _NO_SUPPOSITIONS,
        sides: Sequence[Sequence[FormulaReading]] | None = None,
    ) -> Interpretation:
        """Build one interpretation of the step: its claim, with the definitions and assumptions in force.

        `choices` picks an option for each ambiguity, by default the likeliest, and `suppositions` are further premises.
        If `sides` is given, it holds the parses of a left and a right side, which replace the step's own.
        """

        def build(may_be_indexed: bool) -> tuple[Interpretation, bool]:
            builder = InterpretationBuilder(
                self.text, self.facts, self.link, dict(choices), may_be_indexed, self._answers
            )
            return build_reading(builder, suppositions, sides)

        if choices and (_INDEXED, 1) not in choices and _INDEXED in self.plain_reading.option_counts:
            return build(may_be_indexed=False)[0]
        reading, is_indexed = build(may_be_indexed=True)
        if (
            not is_indexed
            or (_INDEXED, 1) in choices
            or (reading.has_an_indexed_model and not reading.one_sided_unknowns)
        ):
            return reading
        # A layout or a series that does not explain the whole step is only another way to read it.
        usual, _ = build(may_be_indexed=False)
        return replace(usual, option_counts={_INDEXED: 2, **usual.option_counts})


def _with_guesses_in_words(reading: Interpretation, guesses: Sequence[str]) -> Interpretation:
    """Return the reading with each of these phrases among its dependencies, as a guess."""
    added: dict[Hashable, Dependency] = {words: Dependency(words, "guess") for words in guesses}
    return replace(reading, dependencies={**reading.dependencies, **added}) if added else reading


def _is_about_a_letter(question: str) -> bool:
    return isinstance(question, Symbol) or question in _QUESTIONS_ABOUT_LETTERS
