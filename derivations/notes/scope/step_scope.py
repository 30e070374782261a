"""The readings of a step, from the one that its text states to those that are only customary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from derivations.latex import Reading
from derivations.notes.facts import DocumentFacts
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedDocument
from derivations.notes.parsing.term_forms import has_moments, has_value, is_normal_distribution
from derivations.notes.scope import laws, matrices, premises
from derivations.notes.scope.interpretation import Choices, Interpretation, InterpretationBuilder, Suppositions
from derivations.notes.scope.regression_data import RegressionData
from derivations.notes.scope.resolver import SymbolResolver
from derivations.terms.operators import Op, operator_named
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, equal, node, sym

_MAX_ALTERNATIVES = 10
_OF_LETTERS = ("S", "s", "SSE", "RSS", "case", "columns", "size", "fixed letters", "random regressors")
_NO_FRAME = Suppositions()
_NOTATION = {
    "moment-power": "the power is {} the expectation",
    "slash": "the slash divides by {} of what follows it",
    "dangling": "the last terms are {} the sum",
}


def can_be_judged(link: ChainLink) -> bool:
    """Whether it is a relation between values, or says that something is normal."""
    if link.sign != "~":
        return link.relation is not None
    return is_normal_distribution(link.right.term) and all(
        side.term and has_value(side.term) for side in (link.left, link.right)
    )


class StepScope:
    """The facts that bear on one step."""

    def __init__(self, text: ParsedDocument, facts: DocumentFacts, link: ChainLink) -> None:
        self.text, self.facts, self.link = text, facts, link

    @cached_property
    def plain_reading(self) -> Interpretation:
        """The likeliest reading, with no hypothesis."""
        return self.read()

    @cached_property
    def _supposed(self) -> tuple[Suppositions, Suppositions]:
        return premises.supposed(self.facts, self.link, self.plain_reading)

    @cached_property
    def likeliest_reading(self) -> Interpretation:
        """The likeliest reading, with the hypotheses that are stated."""
        return self.read(suppositions=self._supposed[0]) if self._supposed[0].premises else self.plain_reading

    @cached_property
    def solving_reading(self) -> Interpretation | None:
        """The reading in which it is a row of the equations being solved, if it may be one."""
        suppositions = premises.being_solved(self.text, self.facts, self.link, self._supposed[0])
        reading = suppositions and self.read(suppositions=suppositions)
        is_followed = reading and reading.setting.reach(*reading.setting.constraints).isdisjoint(reading.unknown_calls)
        return reading if is_followed else None

    def readings(self) -> Iterator[Interpretation]:
        """Every reading that needs no further assumption, the likeliest first."""
        yield self.plain_reading
        if self.likeliest_reading is not self.plain_reading:
            yield self.likeliest_reading
            latest = self._supposed[0].premises[-1:]
            if latest != self._supposed[0].premises:  # One further back may be about something else.
                yield self.read(suppositions=Suppositions(latest))
        if self.solving_reading:
            yield self.solving_reading
        if self._supposed[1] != self._supposed[0]:
            yield self.read(suppositions=self._supposed[1])
        yield from islice(self._alternatives(), _MAX_ALTERNATIVES)

    def _alternatives(self) -> Iterator[Interpretation]:
        """Readings that answer one open question in another way; then two."""
        first = self.likeliest_reading
        changes = [(question, k) for k in (1, 2, 3, 4) for question, count in first.option_counts.items() if k < count]
        if not first.one_sided_unknowns.isdisjoint(
            first.unknown_calls
        ):  # Another meaning of a letter cannot explain an unknown function.
            changes = [each for each in changes if not isinstance(each[0], Symbol) and each[0] not in _OF_LETTERS]
        singles = []
        for change in changes:
            singles.append(self.read((change,), first.suppositions))
            yield singles[-1]
        for reading in singles[:3]:
            asked = [
                question
                for question in reading.option_counts
                if question > reading.choices[0][0] or question not in first.option_counts
            ]
            yield from (self.read((*reading.choices, (question, 1)), first.suppositions) for question in asked)

    def with_lemmas(self) -> Iterator[Interpretation]:
        """Readings that take earlier claims for granted."""
        for suppositions in premises.lemmas(self.text, self.facts, self.link, self.plain_reading, self._supposed[0]):
            # An earlier formula for a symbol takes the place of what the symbol would otherwise mean.
            subjects = [each.relation.args[0] for each, source in suppositions.premises if source == "guess"]
            freed = [
                each.data
                for each in subjects
                if each.op == Op.SYM and each.data in self.plain_reading.setting.definitions
            ]
            yield self.read(suppositions=suppositions._replace(unknowns=tuple(freed)))

    def read(
        self,
        choices: Choices = (),
        suppositions: Suppositions = _NO_FRAME,
        sides: Sequence[Sequence[Reading]] | None = None,
    ) -> Interpretation:
        """One reading of the step, or of these sides put in its place."""
        link = self.link
        builder = InterpretationBuilder(self.text, self.facts, link, dict(choices))
        claims = _claims(builder, sides or (link.left.readings, link.right.readings))
        directed = [
            (each, source) for each in self.facts.directive_premises if (source := each.source_at(link.position))
        ]
        given = [*suppositions.premises, *directed]
        resolver = SymbolResolver(builder, [*claims, *[each.relation for each, _ in suppositions.premises]])
        unknowns = {*suppositions.unknowns, *_varied(resolver)}
        builder.seen |= unknowns | dict(suppositions.aliases).keys()
        builder.known_symbols |= unknowns | builder.size.names
        for alias, name in suppositions.aliases:
            builder.define(Definition(sym(alias), sym(name)), "convention")
        terms = [resolver.read(term) for term in (*claims, *[each.relation for each, _ in given])]
        setting, terms = _setting(resolver, terms)
        _note_powers_of_words(builder, claims)
        for relation, (premise, source) in zip(terms[len(claims) :], given, strict=True):
            builder.assume(Assumption("constraint", value=relation), source, premise)
        if suppositions.unknowns:
            builder.known_symbols |= builder.reach(*terms[len(claims) :])
        return Interpretation(
            tuple(terms[: len(claims)]),
            replace(setting, assumptions=tuple(builder.assumptions)),
            builder.dependencies,
            resolver.model and resolver.model.regression,
            resolver.model.is_written_out if resolver.model else resolver.named_model is not None,
            frozenset(builder.known_symbols),
            frozenset(builder.unknown_calls),
            frozenset(builder.unread_symbols),
            choices,
            suppositions,
            builder.option_counts,
            is_speculative=bool(choices or sides) or any(source == "guess" for _, source in suppositions.premises),
        )


def _claims(builder: InterpretationBuilder, sides: Sequence[Sequence[Reading]]) -> list[Term]:
    """What the step claims, with each ambiguous form read as the draft's choices say."""
    options: dict[str, dict[str, None]] = {}
    for kind, option in (item for side in sides for reading in side for item in reading.choices.items()):
        options.setdefault(kind, {})[option] = None
    signs = list(options.pop("pm", [""]))
    wanted = {kind: builder.choose(kind, list(listed)) for kind, listed in options.items()}
    for kind, option in wanted.items():
        if option != next(iter(options[kind])):
            builder.depend_on(_NOTATION.get(kind, "its ambiguous notation is read as a {}").format(option), "guess")

    def pick(readings: Sequence[Reading], sign: str) -> Term:
        taken = {**wanted, "pm": sign}
        agreeing = (each for each in readings if all(taken[kind] == option for kind, option in each.choices.items()))
        return next(agreeing, readings[0]).term

    pairs, sign = [[pick(side, each) for side in sides] for each in signs], builder.link.sign
    if sign != "~":
        return [node(Op.EQ if sign in EQUALITY_SIGNS else operator_named(sign), *pair) for pair in pairs]
    left, right = pairs[0]
    if is_normal_distribution(left):
        return [equal(a, b) for a, b in zip(left.args, right.args, strict=True)]
    if is_deviation := builder.choose("second parameter", [False, True]):
        builder.depend_on("the second parameter of N is a standard deviation", "guess")
    return [
        equal(node(Op.E, left), right.args[0]),
        equal(node(Op.VAR, left), right.args[1] ** 2 if is_deviation else right.args[1]),
    ]


def _note_powers_of_words(builder: InterpretationBuilder, claims: list[Term]) -> None:
    """PQ² is the square of PQ only if PQ is one name, and that is a guess unless it has a meaning."""
    if "letters" in builder.option_counts and not builder.choices.get("letters"):
        bases = (part.args[0] for claim in claims for part in claim.walk() if part.op == Op.POW)
        for name in (base.data for base in bases if base.op == Op.SYM):
            if name.is_word and builder.is_primitive(name):
                builder.depend_on(f"{name} is one symbol, and no product", "guess")


def _varied(resolver: SymbolResolver) -> set[Symbol]:
    """In the chain of a derivative its variables are arbitrary: at the solution, every such step would be 0 = 0."""
    builder = resolver.builder
    opening = [side.term for side in builder.link.chain[:2] if side.term and Op.DIFF in side.term.ops]
    variables = {name for term in opening for part in term.walk() if part.op == Op.DIFF for name in part.args[1].names}
    if not variables:
        return set()
    variables |= {name for each in builder.facts.objectives.applying(builder.position) for name in each.variable.names}
    estimates = resolver.model.regression.estimates if resolver.model else ()
    is_of_fit = any(name in estimates or name.with_accent(HAT) in estimates for name in variables)
    return {name for name in variables if not name.slots} | set(estimates if is_of_fit else ())


def _setting(resolver: SymbolResolver, terms: list[Term]) -> tuple[Setting, list[Term]]:
    """The setting for terms whose symbols have their meanings, and the terms as they are to be judged in it."""
    builder, named_model = resolver.builder, resolver.named_model
    base = named_model.setting if named_model and named_model.has_model else Setting()
    data = RegressionData(resolver, resolver.model) if resolver.model else None
    is_random = any(map(has_moments, (*terms, *[each.body for each in builder.definitions.values()])))
    builder.known_symbols |= base.names.union(
        *[size.names for size in builder.formula.section.vocabulary.sizes.values()]
    )
    for line in builder.facts.assumed_models[:1] if not is_random else ():
        builder.known_symbols |= {line.response.member, *line.regressor_names}
    if data and is_random:
        terms = data.generate(terms)
    elif data:
        data.define_errors()
    if data:
        data.assume_design(terms)
    matrices.assume_properties(resolver)
    shapes = {**base.shapes, **matrices.shapes_in(resolver, data, terms)}
    if is_random:
        builder.random |= {sym(name).data for name in base.random}
        builder.fixed |= base.fixed
        laws.as_one_of_the_sample(builder, resolver.has_matrices or data is not None)
        equations = (*builder.assumptions, *base.assumptions)
        laws.choose_random(builder, terms, Setting(builder.definitions, equations, shapes=shapes, size=builder.size))
        laws.assume_laws(resolver, data)
    for assumption in base.assumptions:
        rivals = [
            each for each in builder.assumptions if (each.kind, each.subjects) == (assumption.kind, assumption.subjects)
        ]
        if (is_random or assumption.kind == "equation") and not any(
            builder.dependencies[each].fact and each.value is not assumption.value for each in rivals
        ):
            builder.withdraw(rivals)
            builder.assume(assumption, "stated", named_model)
    deviations = [name for name in builder.seen if name.bare == r"\sigma" and len(name.below.replace(",", "")) != 2]
    positive = frozenset(name for name in deviations if name not in builder.definitions)
    fixed = frozenset(builder.fixed - builder.random)
    return Setting(
        dict(builder.definitions), (), frozenset(builder.random), fixed, positive, shapes, builder.size
    ), terms
