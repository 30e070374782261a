"""What a regression says of the data in a step: how the responses are made, and whether the regressors are fixed."""

from derivations.notes.facts import Source
from derivations.notes.parsing.forms import conditions, has_moments, moments_in, operands
from derivations.notes.scope.interpretation import Draft
from derivations.notes.scope.meanings import Resolver
from derivations.notes.scope.models import ModelInForce
from derivations.terms.conventions import is_new_observation
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Definition
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, add, equal, node, rewrite, sym


class Data:
    """The data of one reading. `given` is what the errors' law is conditional on, for a sequence and for a draw."""

    def __init__(self, resolver: Resolver, model: ModelInForce) -> None:
        self.resolver, self.draft, self.model, self.regression = resolver, resolver.draft, model, model.regression
        self.forecasts = _new_observations(self.draft, self.regression)
        self.new_errors: list[Symbol] = [form.args[1].args[-1].data for form in self.forecasts]
        self.new_points = {name for form in self.forecasts for name in form.args[1].args[0].names}
        if not self.regression.is_matrix:
            self.new_points |= {
                name for name in self.draft.seen if is_new_observation(name) and name.letter in ("x", "X")
            }
        self.new_points -= set(self.regression.parameters)
        self.regressors: frozenset[str] = frozenset()
        self.given: dict[bool, tuple[Term, ...]] = {True: (), False: ()}
        self.draft.known |= self.regression.names.union([r"\sigma"], *[form.names for form in self.forecasts])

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
        defined = self.draft.definitions.keys()
        return [
            form
            for form in (*forms, *self.forecasts)
            if defined.isdisjoint([form.args[0].data, *form.args[1].args[-1].names])
        ]

    def define_errors(self) -> None:
        """With no moment at hand the data are arbitrary, and an error is what is left of them."""
        draft = self.draft
        for form in self._equations():
            response, (*systematic, noise) = form.args[0], form.args[1].args
            error = noise.args[-1] if noise.op == Op.MUL else noise
            if error.data in draft.seen:
                gap = self.resolver.read(response - add(*systematic))
                if error.data not in draft.reach(gap):
                    body = gap if noise is error else gap / self.regression.scale
                    draft.define(Definition(error, body, "model"), self.model.source)
                    draft.grounds[error.data] = draft.grounds[error.data]._replace(
                        content=self.regression, fact=self.model.fact
                    )

    def generate(self, claims: list[Term]) -> list[Term]:
        """Make the responses random through their errors. What is returned are the claims, conditioned accordingly."""
        draft, regression = self.draft, self.regression
        draft.fixed |= {*regression.all_parameters, r"\sigma", *self.new_points}
        for response, body in (form.args for form in self._equations()):
            if response.data in draft.seen and response.data not in draft.reach(body := self.resolver.read(body)):
                equation = Assumption("equation", (response,), body)
                draft.assume(equation, self.model.source, self.model.fact)
        noise = [regression.error, regression.error.member, *self.new_errors]
        noise += [regression.response, regression.response.member]
        draft.random.update(filter(draft.is_primitive, noise))
        self._fix_or_draw_regressors(claims)
        for name, definition in draft.definitions.items():
            draft.definitions[name] = definition.with_body(self._conditioned(definition.body))
        return [self._conditioned(claim) for claim in claims]

    def _fix_or_draw_regressors(self, claims: list[Term]) -> None:
        draft, names = self.draft, self.regression.regressor_names
        names |= {name.whole for name in names}
        self.regressors = names | {name.other_case for name in names} | {"X", "x"}
        moments = moments_in(*claims, *[each.body for each in draft.definitions.values()])
        # In E[Y | X = x], x is a value that X may take.
        events = [
            c for moment in moments for c in conditions(moment) if c.op == Op.EQ and c.args[0].names <= self.regressors
        ]
        values = {event.args[1].data for event in events if event.args[1].op == Op.SYM and not event.args[1].args}
        self.regressors -= values
        draft.fixed |= values
        fixed_source = self._source_of_being_fixed(moments)
        is_drawn = (bool(values) and not self.regression.is_matrix) or self._are_treated_as_random(moments)
        if draft.ask("random regressors", [is_drawn, not is_drawn] if is_drawn or fixed_source == "guess" else [False]):
            draft.random |= {name for name in draft.seen if name in self.regressors and draft.is_primitive(name)}
            self.given = {
                True: tuple(Term(Op.ALL, (), name) for name in sorted(draft.random & names) if name.slots),
                False: tuple(sym(name) for name in sorted(draft.random & names) if not name.slots),
            }
            return
        draft.fixed |= self.regressors
        under = draft.reach(*moments)
        if not under.isdisjoint(self.regressors) and not all(conditions(moment) for moment in moments):
            draft.rest_on("the regressors are fixed", "guess" if is_drawn else fixed_source)

    def _source_of_being_fixed(self, moments: list[Term]) -> Source:
        draft = self.draft
        letters = sorted({name.bare for name in self.regression.regressor_names})
        said = [remark for name in letters if (remark := draft.facts.said(name, draft.position, "constant", "random"))]
        if said and all(each.word == "constant" and each.span.covers(draft.position) for each in said):
            return "stated"
        if not said and self.model.fact and self.model.fact.is_directed:
            return "stated"
        is_conditioned = any(conditions(moment) for moment in moments)
        laws = draft.facts.laws.get(self.regression.error)
        is_conditioned |= any(law.assumption.given for law in laws.applying(draft.position)) if laws else False
        has_law = any(name.whole in draft.facts.laws for name in self.regression.regressor_names)
        is_doubted = draft.topic("random_regressors", "exogeneity", "unread")
        return "guess" if said or is_conditioned or has_law or is_doubted else "convention"

    def _are_treated_as_random(self, moments: list[Term]) -> bool:
        """Cov(x, u) and E[x] say that x is random, and would be empty if it were not. So does a model for one draw."""
        draft = self.draft
        chain = [side.term for side in draft.link.chain[:12] if side.term]

        def is_of_regressors(operand: Term) -> bool:
            primitives = draft.reach(operand) - draft.definitions.keys()
            return bool(primitives & self.regressors) and primitives <= self.regressors | draft.size.names

        plain = [moment for moment in (*moments_in(*chain), *moments) if not conditions(moment)]
        is_one_draw = not self.regression.is_matrix and draft.is_primitive(self.regression.error)
        return is_one_draw or any(any(map(is_of_regressors, operands(moment))) for moment in plain)

    def _conditioned(self, term: Term) -> Term:
        """To condition on fixed regressors says nothing. On random ones, "given X" is given them all."""
        draft = self.draft

        def conditioned(part: Term) -> Term:
            if part.op not in MOMENTS:
                return part
            kept: list[Term] = []
            for condition in conditions(part):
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
                    and any(name.slots == 1 for name in draft.reach(*operands(part)))
                ):
                    kept += self.given[True]
                elif items and draft.random & self.regressors:
                    kept.append(condition)
            return part.with_args([*operands(part), *kept])

        return rewrite(term, conditioned) if has_moments(term) else term

    def assume_design(self, claims: list[Term]) -> None:
        """A regressor may be 0 or 1; and means of residuals behave as they do because a column of X is constant."""
        draft, regression, fit = self.draft, self.regression, self.resolver.fit
        dummy = regression.regressor
        if (
            dummy
            and draft.topic("binary")
            and any(
                name.below in ("0", "1", "T", "C") and name.letter in "nNyY"
                for name in draft.seen
                if name in draft.definitions
            )
        ):
            draft.assume(Assumption("constraint", value=equal(dummy**2, dummy)), "guess")
        if (
            fit
            and regression.is_matrix
            and len(regression.regressors) == 1
            and draft.is_primitive(regression.regressors[0].data)
        ):
            bodies = [*claims, *[each.body for each in draft.definitions.values()]]
            if any(not each.ops.isdisjoint((Op.MEAN, Op.ONES, Op.SUM)) for each in bodies):
                draft.assume(Assumption("constraint", value=equal(fit.hat * fit.ones, fit.ones)), "guess")


def _new_observations(draft: Draft, model: Regression) -> list[Term]:
    """The model's equation for each observation outside the sample. It has an error of its own."""
    letters, census = (model.response, model.response.other_case, model.error), draft.text.census
    marked = [
        name for name in sorted(draft.seen) if is_new_observation(name) and not name.accents and name.letter in letters
    ]
    if not marked or not (model.regressor is not None or (model.is_matrix and len(model.regressors) == 1)):
        return []

    def with_mark(mark: Symbol, letter: str) -> Term:
        """The letter with this mark, in whichever case the text writes it."""
        name = mark.with_letter(letter)
        return sym(max((name, name.other_case), key=census.__getitem__))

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
    is_predicting = draft.topic("prediction")
    return [
        equation(mark)
        for mark in marks
        if is_predicting or census[with_mark(mark.with_accent(HAT), model.response).data]
    ]
