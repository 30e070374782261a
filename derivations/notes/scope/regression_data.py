"""What a regression says of the data in a step: how the responses are made, and whether the regressors are fixed."""

from derivations.notes.facts import FactSource
from derivations.notes.parsing.term_forms import has_moments, moment_conditions, moment_operands, moments_in
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.models import ModelInForce
from derivations.notes.scope.resolver import SymbolResolver
from derivations.terms.conventions import is_new_observation
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Definition
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, add, equal, node, rewrite, sym


class RegressionData:
    """The data of one reading. `given` is what the errors' law is conditional on, for a sequence and for a draw."""

    def __init__(self, resolver: SymbolResolver, model: ModelInForce) -> None:
        self.resolver, self.builder, self.model, self.regression = resolver, resolver.builder, model, model.regression
        self.forecasts = _new_observations(self.builder, self.regression)
        self.new_errors: list[Symbol] = [form.args[1].args[-1].data for form in self.forecasts]
        self.new_points = {name for form in self.forecasts for name in form.args[1].args[0].names}
        if not self.regression.is_matrix:
            self.new_points |= {
                name for name in self.builder.seen if is_new_observation(name) and name.letter in ("x", "X")
            }
        self.new_points -= set(self.regression.parameters)
        self.regressors: frozenset[str] = frozenset()
        self.given: dict[bool, tuple[Term, ...]] = {True: (), False: ()}
        self.builder.known_symbols |= self.regression.names.union([r"\sigma"], *[form.names for form in self.forecasts])

    def _equations(self) -> list[Term]:
        """The model's equation for each observation and, if its letters stand bare, for one draw."""
        regression = self.regression
        if not regression.regressors:
            return []
        forms = [regression.equation]
        if not regression.is_matrix and not self.resolver.has_matrices:
            forms.append(
                rewrite(forms[0], lambda part: sym(part.data.whole) if part.op == Op.SYM and part.args else part)
            )
        defined = self.builder.definitions.keys()
        return [
            form
            for form in (*forms, *self.forecasts)
            if defined.isdisjoint([form.args[0].data, *form.args[1].args[-1].names])
        ]

    def define_errors(self) -> None:
        """With no moment at hand the data are arbitrary, and an error is what is left of them."""
        builder = self.builder
        for form in self._equations():
            response, (*systematic, noise) = form.args[0], form.args[1].args
            error = noise.args[-1] if noise.op == Op.MUL else noise
            if error.data in builder.seen:
                gap = self.resolver.read(response - add(*systematic))
                if error.data not in builder.reach(gap):
                    body = gap if noise is error else gap / self.regression.scale
                    builder.define(Definition(error, body, "model"), self.model.source)
                    builder.dependencies[error.data] = builder.dependencies[error.data]._replace(
                        content=self.regression, fact=self.model.fact
                    )

    def generate(self, claims: list[Term]) -> list[Term]:
        """Make the responses random through their errors. What is returned are the claims, conditioned accordingly."""
        builder, regression = self.builder, self.regression
        builder.fixed |= {*regression.all_parameters, r"\sigma", *self.new_points}
        for response, body in (form.args for form in self._equations()):
            if response.data in builder.seen and response.data not in builder.reach(body := self.resolver.read(body)):
                equation = Assumption("equation", (response,), body)
                builder.assume(equation, self.model.source, self.model.fact)
        noise = [regression.error, regression.error.member, *self.new_errors]
        noise += [regression.response, regression.response.member]
        builder.random.update(filter(builder.is_primitive, noise))
        self._fix_or_draw_regressors(claims)
        for name, definition in builder.definitions.items():
            builder.definitions[name] = definition.with_body(self._conditioned(definition.body))
        return [self._conditioned(claim) for claim in claims]

    def _fix_or_draw_regressors(self, claims: list[Term]) -> None:
        builder, names = self.builder, self.regression.regressor_names
        names |= {name.whole for name in names}
        self.regressors = names | {name.other_case for name in names} | {"X", "x"}
        moments = moments_in(*claims, *[each.body for each in builder.definitions.values()])
        # In E[Y | X = x], x is a value that X may take.
        events = [
            c
            for moment in moments
            for c in moment_conditions(moment)
            if c.op == Op.EQ and c.args[0].names <= self.regressors
        ]
        values = {event.args[1].data for event in events if event.args[1].op == Op.SYM and not event.args[1].args}
        self.regressors -= values
        builder.fixed |= values
        fixed_source = self._source_of_being_fixed(moments)
        is_drawn = (bool(values) and not self.regression.is_matrix) or self._are_treated_as_random(moments)
        if builder.choose(
            "random regressors", [is_drawn, not is_drawn] if is_drawn or fixed_source == "guess" else [False]
        ):
            builder.random |= {name for name in builder.seen if name in self.regressors and builder.is_primitive(name)}
            self.given = {
                True: tuple(Term(Op.ALL, (), name) for name in sorted(builder.random & names) if name.slots),
                False: tuple(sym(name) for name in sorted(builder.random & names) if not name.slots),
            }
            return
        builder.fixed |= self.regressors
        under = builder.reach(*moments)
        if not under.isdisjoint(self.regressors) and not all(moment_conditions(moment) for moment in moments):
            builder.depend_on("the regressors are fixed", "guess" if is_drawn else fixed_source)

    def _source_of_being_fixed(self, moments: list[Term]) -> FactSource:
        builder = self.builder
        letters = sorted({name.bare for name in self.regression.regressor_names})
        said = [
            remark
            for name in letters
            if (remark := builder.facts.property_of(name, builder.position, "constant", "random"))
        ]
        if said and all(each.word == "constant" and each.span.covers(builder.position) for each in said):
            return "stated"
        if not said and self.model.fact and self.model.fact.is_from_directive:
            return "stated"
        is_conditioned = any(moment_conditions(moment) for moment in moments)
        laws = builder.facts.assumptions.get(self.regression.error)
        is_conditioned |= any(law.assumption.given for law in laws.applying(builder.position)) if laws else False
        has_law = any(name.whole in builder.facts.assumptions for name in self.regression.regressor_names)
        is_doubted = builder.has_topic("random_regressors", "exogeneity", "unread")
        return "guess" if said or is_conditioned or has_law or is_doubted else "convention"

    def _are_treated_as_random(self, moments: list[Term]) -> bool:
        """Cov(x, u) and E[x] say that x is random, and would be empty if it were not. So does a model for one draw."""
        builder = self.builder
        chain = [side.term for side in builder.link.chain[:12] if side.term]

        def is_of_regressors(operand: Term) -> bool:
            primitives = builder.reach(operand) - builder.definitions.keys()
            return bool(primitives & self.regressors) and primitives <= self.regressors | builder.size.names

        plain = [moment for moment in (*moments_in(*chain), *moments) if not moment_conditions(moment)]
        is_one_draw = not self.regression.is_matrix and builder.is_primitive(self.regression.error)
        return is_one_draw or any(any(map(is_of_regressors, moment_operands(moment))) for moment in plain)

    def _conditioned(self, term: Term) -> Term:
        """To condition on fixed regressors says nothing. On random ones, "given X" is given them all."""
        builder = self.builder

        def conditioned(part: Term) -> Term:
            if part.op not in MOMENTS:
                return part
            kept: list[Term] = []
            for condition in moment_conditions(part):
                subject = condition.args[0] if condition.op == Op.EQ else condition
                items = [
                    each
                    for each in (subject.args if subject.op == Op.LIST else (subject,))
                    if each.data not in self.new_points
                ]
                if not all(item.op in (Op.SYM, Op.ALL) and item.names <= self.regressors for item in items):
                    kept.append(condition)
                elif (
                    items
                    and self.given[True]
                    and not subject.free
                    and any(name.slots == 1 for name in builder.reach(*moment_operands(part)))
                ):
                    kept += self.given[True]
                elif items and builder.random & self.regressors:
                    kept.append(condition)
            return part.with_args([*moment_operands(part), *kept])

        return rewrite(term, conditioned) if has_moments(term) else term

    def assume_design(self, claims: list[Term]) -> None:
        """A regressor may be 0 or 1; and means of residuals behave as they do because a column of X is constant."""
        builder, regression, fit = self.builder, self.regression, self.resolver.fit
        dummy = regression.regressor
        if (
            dummy
            and builder.has_topic("binary")
            and any(
                name.below in ("0", "1", "T", "C") and name.letter in "nNyY"
                for name in builder.seen
                if name in builder.definitions
            )
        ):
            builder.assume(Assumption("constraint", value=equal(dummy**2, dummy)), "guess")
        if (
            fit
            and regression.is_matrix
            and len(regression.regressors) == 1
            and builder.is_primitive(regression.regressors[0].data)
        ):
            bodies = [*claims, *[each.body for each in builder.definitions.values()]]
            if any(not each.ops.isdisjoint((Op.MEAN, Op.ONES, Op.SUM)) for each in bodies):
                builder.assume(Assumption("constraint", value=equal(fit.hat * fit.ones, fit.ones)), "guess")


def _new_observations(builder: InterpretationBuilder, model: Regression) -> list[Term]:
    """The model's equation for each observation outside the sample. It has an error of its own."""
    letters, symbol_counts = (model.response, model.response.other_case, model.error), builder.text.symbol_counts
    marked = [
        name
        for name in sorted(builder.seen)
        if is_new_observation(name) and not name.accents and name.letter in letters
    ]
    if not marked or not (model.regressor is not None or (model.is_matrix and len(model.regressors) == 1)):
        return []

    def with_mark(mark: Symbol, letter: str) -> Term:
        """The letter with this mark, in whichever case the text writes it."""
        name = mark.with_letter(letter)
        return sym(max((name, name.other_case), key=symbol_counts.__getitem__))

    def equation(mark: Symbol) -> Term:
        if model.is_matrix:
            line = node(Op.TRANSPOSE, with_mark(mark, "x")) * sym(model.parameters[0])
        else:
            line = rewrite(
                model.combination(model.parameters),
                lambda part: with_mark(mark, part.data.letter) if part.op == Op.SYM and part.args else part,
            )
        return equal(with_mark(mark, model.response), node(Op.ADD, line, with_mark(mark, model.error)))

    marks = dict.fromkeys(name.with_letter("") for name in marked)
    is_predicting = builder.has_topic("prediction")
    return [
        equation(mark)
        for mark in marks
        if is_predicting or symbol_counts[with_mark(mark.with_accent(HAT), model.response).data]
    ]
