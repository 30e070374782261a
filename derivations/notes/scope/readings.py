"""The readings of a step, from the one that its text states to those that are only customary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from derivations.latex import Reading
from derivations.notes.facts import Facts
from derivations.notes.parsing.forms import has_moments, has_value, is_normal_law
from derivations.notes.parsing.text import EQUALS, Link, Text
from derivations.notes.scope import laws, matrices, premises
from derivations.notes.scope.data import Data
from derivations.notes.scope.interpretation import Choices, Draft, Frame, Interpretation
from derivations.notes.scope.meanings import Resolver
from derivations.terms.operators import Op, operator_named
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, equal, node, sym

_MAX_ALTERNATIVES = 10
_OF_LETTERS = ("S", "s", "SSE", "RSS", "case", "columns", "size", "fixed letters", "random regressors")
_NO_FRAME = Frame()
_NOTATION = {
    "moment-power": "the power is {} the expectation",
    "slash": "the slash divides by {} of what follows it",
    "dangling": "the last terms are {} the sum",
}


def can_be_judged(link: Link) -> bool:
    """Whether it is a relation between values, or says that something is normal."""
    if link.sign != "~":
        return link.relation is not None
    return is_normal_law(link.right.term) and all(
        side.term and has_value(side.term) for side in (link.left, link.right)
    )


class Scope:
    """The facts that bear on one step."""

    def __init__(self, text: Text, facts: Facts, link: Link) -> None:
        self.text, self.facts, self.link = text, facts, link

    @cached_property
    def plain(self) -> Interpretation:
        """The likeliest reading, with no hypothesis."""
        return self.read()

    @cached_property
    def _supposed(self) -> tuple[Frame, Frame]:
        return premises.supposed(self.facts, self.link, self.plain)

    @cached_property
    def likeliest(self) -> Interpretation:
        """The likeliest reading, with the hypotheses that are stated."""
        return self.read(frame=self._supposed[0]) if self._supposed[0].premises else self.plain

    @cached_property
    def solving(self) -> Interpretation | None:
        """The reading in which it is a row of the equations being solved, if it may be one."""
        frame = premises.being_solved(self.text, self.facts, self.link, self._supposed[0])
        reading = frame and self.read(frame=frame)
        is_followed = reading and reading.setting.reach(*reading.setting.constraints).isdisjoint(reading.opaque)
        return reading if is_followed else None

    def readings(self) -> Iterator[Interpretation]:
        """Every reading that needs no further assumption, the likeliest first."""
        yield self.plain
        if self.likeliest is not self.plain:
            yield self.likeliest
            latest = self._supposed[0].premises[-1:]
            if latest != self._supposed[0].premises:  # One further back may be about something else.
                yield self.read(frame=Frame(latest))
        if self.solving:
            yield self.solving
        if self._supposed[1] != self._supposed[0]:
            yield self.read(frame=self._supposed[1])
        yield from islice(self._alternatives(), _MAX_ALTERNATIVES)

    def _alternatives(self) -> Iterator[Interpretation]:
        """Readings that answer one open question in another way; then two."""
        first = self.likeliest
        changes = [(question, k) for k in (1, 2, 3, 4) for question, count in first.questions.items() if k < count]
        if not first.foreign.isdisjoint(
            first.opaque
        ):  # Another meaning of a letter cannot explain an unknown function.
            changes = [each for each in changes if not isinstance(each[0], Symbol) and each[0] not in _OF_LETTERS]
        singles = []
        for change in changes:
            singles.append(self.read((change,), first.frame))
            yield singles[-1]
        for reading in singles[:3]:
            asked = [
                question
                for question in reading.questions
                if question > reading.choices[0][0] or question not in first.questions
            ]
            yield from (self.read((*reading.choices, (question, 1)), first.frame) for question in asked)

    def with_lemmas(self) -> Iterator[Interpretation]:
        """Readings that take earlier claims for granted."""
        for frame in premises.lemmas(self.text, self.facts, self.link, self.plain, self._supposed[0]):
            # An earlier formula for a symbol takes the place of what the symbol would otherwise mean.
            subjects = [each.relation.args[0] for each, source in frame.premises if source == "guess"]
            freed = [
                each.data for each in subjects if each.op == Op.SYM and each.data in self.plain.setting.definitions
            ]
            yield self.read(frame=frame._replace(unknowns=tuple(freed)))

    def read(
        self, choices: Choices = (), frame: Frame = _NO_FRAME, sides: Sequence[Sequence[Reading]] | None = None
    ) -> Interpretation:
        """One reading of the step, or of these sides put in its place."""
        link = self.link
        draft = Draft(self.text, self.facts, link, dict(choices))
        claims = _claims(draft, sides or (link.left.readings, link.right.readings))
        directed = [(each, source) for each in self.facts.directed if (source := each.source_at(link.position))]
        given = [*frame.premises, *directed]
        resolver = Resolver(draft, [*claims, *[each.relation for each, _ in frame.premises]])
        unknowns = {*frame.unknowns, *_varied(resolver)}
        draft.seen |= unknowns | dict(frame.aliases).keys()
        draft.known |= unknowns | draft.size.names
        for alias, name in frame.aliases:
            draft.define(Definition(sym(alias), sym(name)), "convention")
        terms = [resolver.read(term) for term in (*claims, *[each.relation for each, _ in given])]
        setting, terms = _setting(resolver, terms)
        _note_powers_of_words(draft, claims)
        for relation, (premise, source) in zip(terms[len(claims) :], given, strict=True):
            draft.assume(Assumption("constraint", value=relation), source, premise)
        if frame.unknowns:
            draft.known |= draft.reach(*terms[len(claims) :])
        return Interpretation(
            tuple(terms[: len(claims)]),
            replace(setting, assumptions=tuple(draft.assumptions)),
            draft.grounds,
            resolver.model and resolver.model.regression,
            resolver.model.is_written_out if resolver.model else resolver.setup is not None,
            frozenset(draft.known),
            frozenset(draft.opaque),
            frozenset(draft.unread),
            choices,
            frame,
            draft.questions,
            is_a_try=bool(choices or sides) or any(source == "guess" for _, source in frame.premises),
        )


def _claims(draft: Draft, sides: Sequence[Sequence[Reading]]) -> list[Term]:
    """What the step claims, with each ambiguous form read as the draft's choices say."""
    options: dict[str, dict[str, None]] = {}
    for kind, option in (item for side in sides for reading in side for item in reading.choices.items()):
        options.setdefault(kind, {})[option] = None
    signs = list(options.pop("pm", [""]))
    wanted = {kind: draft.ask(kind, list(listed)) for kind, listed in options.items()}
    for kind, option in wanted.items():
        if option != next(iter(options[kind])):
            draft.rest_on(_NOTATION.get(kind, "its ambiguous notation is read as a {}").format(option), "guess")

    def pick(readings: Sequence[Reading], sign: str) -> Term:
        taken = {**wanted, "pm": sign}
        agreeing = (each for each in readings if all(taken[kind] == option for kind, option in each.choices.items()))
        return next(agreeing, readings[0]).term

    pairs, sign = [[pick(side, each) for side in sides] for each in signs], draft.link.sign
    if sign != "~":
        return [node(Op.EQ if sign in EQUALS else operator_named(sign), *pair) for pair in pairs]
    left, right = pairs[0]
    if is_normal_law(left):
        return [equal(a, b) for a, b in zip(left.args, right.args, strict=True)]
    if is_deviation := draft.ask("second parameter", [False, True]):
        draft.rest_on("the second parameter of N is a standard deviation", "guess")
    return [
        equal(node(Op.E, left), right.args[0]),
        equal(node(Op.VAR, left), right.args[1] ** 2 if is_deviation else right.args[1]),
    ]


def _note_powers_of_words(draft: Draft, claims: list[Term]) -> None:
    """PQ² is the square of PQ only if PQ is one name, and that is a guess unless it has a meaning."""
    if "letters" in draft.questions and not draft.choices.get("letters"):
        bases = (part.args[0] for claim in claims for part in claim.walk() if part.op == Op.POW)
        for name in (base.data for base in bases if base.op == Op.SYM):
            if name.is_word and draft.is_primitive(name):
                draft.rest_on(f"{name} is one symbol, and no product", "guess")


def _varied(resolver: Resolver) -> set[Symbol]:
    """In the chain of a derivative its variables are arbitrary: at the solution, every such step would be 0 = 0."""
    draft = resolver.draft
    opening = [side.term for side in draft.link.chain[:2] if side.term and Op.DIFF in side.term.ops]
    variables = {name for term in opening for part in term.walk() if part.op == Op.DIFF for name in part.args[1].names}
    if not variables:
        return set()
    variables |= {name for each in draft.facts.objectives.applying(draft.position) for name in each.variable.names}
    estimates = resolver.model.regression.estimates if resolver.model else ()
    is_of_fit = any(name in estimates or name.with_accent(HAT) in estimates for name in variables)
    return {name for name in variables if not name.slots} | set(estimates if is_of_fit else ())


def _setting(resolver: Resolver, terms: list[Term]) -> tuple[Setting, list[Term]]:
    """The setting for terms whose symbols have their meanings, and the terms as they are to be judged in it."""
    draft, setup = resolver.draft, resolver.setup
    base = setup.setting if setup and setup.has_model else Setting()
    data = Data(resolver, resolver.model) if resolver.model else None
    is_random = any(map(has_moments, (*terms, *[each.body for each in draft.definitions.values()])))
    draft.known |= base.names.union(*[size.names for size in draft.formula.section.vocabulary.sizes.values()])
    for line in draft.facts.assumed_models[:1] if not is_random else ():
        draft.known |= {line.response.member, *line.regressor_names}
    if data and is_random:
        terms = data.generate(terms)
    elif data:
        data.define_errors()
    if data:
        data.assume_design(terms)
    matrices.assume_properties(resolver)
    shapes = {**base.shapes, **matrices.shapes_in(resolver, data, terms)}
    if is_random:
        draft.random |= {sym(name).data for name in base.random}
        draft.fixed |= base.fixed
        laws.as_one_of_the_sample(draft, resolver.has_matrices or data is not None)
        equations = (*draft.assumptions, *base.assumptions)
        laws.choose_random(draft, terms, Setting(draft.definitions, equations, shapes=shapes, size=draft.size))
        laws.assume_laws(resolver, data)
    for assumption in base.assumptions:
        rivals = [
            each for each in draft.assumptions if (each.kind, each.subjects) == (assumption.kind, assumption.subjects)
        ]
        if (is_random or assumption.kind == "equation") and not any(
            draft.grounds[each].fact and each.value is not assumption.value for each in rivals
        ):
            draft.withdraw(rivals)
            draft.assume(assumption, "stated", setup)
    deviations = [name for name in draft.seen if name.bare == r"\sigma" and len(name.below.replace(",", "")) != 2]
    positive = frozenset(name for name in deviations if name not in draft.definitions)
    fixed = frozenset(draft.fixed - draft.random)
    return Setting(dict(draft.definitions), (), frozenset(draft.random), fixed, positive, shapes, draft.size), terms
