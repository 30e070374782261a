"""Apply a regression model to one reading: how its responses are generated, and whether its regressors are fixed."""

from derivations.notes.facts import FactSource
from derivations.notes.parsing.term_forms import has_moments, moment_conditions, moment_operands, moments_in
from derivations.notes.scope.interpretation import Dependency, InterpretationBuilder
from derivations.notes.scope.meanings.models import ModelInForce
from derivations.notes.scope.meanings.resolver import SymbolResolver
from derivations.terms.conventions import is_new_observation
from derivations.terms.events import relations_in_events
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Definition
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term, add, equal, node, rewrite, sym


class RegressionData:
    """Applies a regression model to the step being checked: its equation, its random errors and its regressors.

    The methods add definitions and assumptions to `resolver.builder`, and decide whether the regressors are random.
    """

    def __init__(self, resolver: SymbolResolver, model: ModelInForce) -> None:
        self.resolver, self.builder, self.model, self.regression = resolver, resolver.builder, model, model.regression
        # The equation y_0 = (β0 + β1 x_0) + ε_0 of each observation outside the sample, with its error and regressors.
        self.new_equations = _new_observation_equations(self.builder, self.regression)
        self.new_errors: list[Symbol] = [equation.args[1].args[-1].data for equation in self.new_equations]
        self.new_points = {name for equation in self.new_equations for name in equation.args[1].args[0].names}
        if not self.regression.is_matrix:
            seen = self.builder.seen
            self.new_points |= {name for name in seen if is_new_observation(name) and name.letter in ("x", "X")}
        self.new_points -= set(self.regression.parameters)
        # Every spelling of a regressor. This and the next two are filled in by `make_responses_random`.
        self.regressors: frozenset[str] = frozenset()
        # The random regressors that the moments of an error are conditioned on: for the ε_i, and for a bare ε.
        self.given_for_sample: tuple[Term, ...] = ()
        self.given_for_draw: tuple[Term, ...] = ()
        new_names = [equation.names for equation in self.new_equations]
        self.builder.known_symbols |= self.regression.names.union([r"\sigma"], *new_names)

    def _equations(self) -> list[Term]:
        """Return the model's equation for observation i, for one draw without indices, and for new observations.

        An equation is left out if the text has given its response or its error a definition.
        """
        regression = self.regression
        if not regression.regressors:
            return []
        equations = [regression.equation]
        if not regression.is_matrix and not self.resolver.has_matrices:
            equations.append(rewrite(equations[0], _without_index))
        defined = self.builder.definitions.keys()
        return [
            equation
            for equation in (*equations, *self.new_equations)
            if defined.isdisjoint([equation.args[0].data, *equation.args[1].args[-1].names])
        ]

    def define_errors(self) -> None:
        """For a step with no E, Var or Cov, define the errors in the builder, as by ε_i = y_i − β0 − β1 x_i."""
        builder = self.builder
        for equation in self._equations():
            response, (*systematic, noise) = equation.args[0], equation.args[1].args
            error = noise.args[-1] if noise.op == Op.MUL else noise
            if error.data not in builder.seen:
                continue
            difference = self.resolver.read(response - add(*systematic))
            if error.data not in builder.names_used_by(difference):
                body = difference if noise is error else difference / self.regression.scale
                builder.define(Definition(error, body, "model"), self.model.source)
                # The report cites the model, rather than this rearrangement of it.
                builder.dependencies[error.data] = Dependency(self.regression, self.model.source, self.model.fact)

    def make_responses_random(self, claims: list[Term]) -> list[Term]:
        """Set up the regression model for a step with an E, Var or Cov, and return the step's claims adjusted to it.

        The builder gets the model's equation as an assumption. The errors are marked as random, the coefficients as
        fixed, and the regressors as one or the other, as the text suggests.

        Conditions on the regressors are then rewritten, in the claims and in the builder's definitions. If the
        regressors are fixed, E[b | X] becomes E[b]. If they are random, X stands for all the x_i.
        """
        builder, regression = self.builder, self.regression
        builder.fixed |= {*regression.all_parameters, r"\sigma", *self.new_points}
        for response, right_side in (equation.args for equation in self._equations()):
            if response.data in builder.seen:
                body = self.resolver.read(right_side)
                if response.data not in builder.names_used_by(body):
                    builder.assume(Assumption("equation", (response,), body), self.model.source, self.model.fact)
        errors = [regression.error, regression.error.member, *self.new_errors]
        responses = [regression.response, regression.response.member]
        builder.random.update(filter(builder.is_primitive, errors + responses))
        self._choose_fixed_or_random_regressors(claims)
        for name, definition in builder.definitions.items():
            builder.definitions[name] = definition.with_body(self._with_conditions_rewritten(definition.body))
        return [self._with_conditions_rewritten(claim) for claim in claims]

    def _choose_fixed_or_random_regressors(self, claims: list[Term]) -> None:
        """Mark the regressors as fixed or as random. If the text leaves room for both, that is an open question."""
        builder, names = self.builder, self.regression.regressor_names
        names |= {name.whole for name in names}
        self.regressors = names | {name.other_case for name in names} | {"X", "x"}
        moments = moments_in(*claims, *[each.body for each in builder.definitions.values()])
        values = self._conditioning_values(moments)
        self.regressors -= values
        builder.fixed |= values
        source = self._source_of_being_fixed(moments)
        is_in_an_event = any(each.args[0].names & names for each in relations_in_events(moments) if each.op == Op.EQ)
        has_values = (bool(values) or is_in_an_event) and not self.regression.is_matrix
        seem_random = has_values or self._are_treated_as_random(moments)
        options = [seem_random, not seem_random] if seem_random or source == "guess" else [False]
        if builder.choose("random regressors", options):
            builder.random |= {name for name in builder.seen if name in self.regressors and builder.is_primitive(name)}
            random = sorted(builder.random & names)
            self.given_for_sample = tuple(Term(Op.ALL, (), name) for name in random if name.slots)
            self.given_for_draw = tuple(sym(name) for name in random if not name.slots)
            return
        builder.fixed |= self.regressors
        if not builder.names_used_by(*moments).isdisjoint(self.regressors) and not all(map(moment_conditions, moments)):
            builder.depend_on("the regressors are fixed", "guess" if seem_random else source)

    def _conditioning_values(self, moments: list[Term]) -> set[Symbol]:
        """Return the letters that stand for a value of a regressor, as x does in E[Y | X = x]."""
        events = [each for moment in moments for each in moment_conditions(moment) if each.op == Op.EQ]
        values = [event.args[1] for event in events if event.args[0].names <= self.regressors]
        return {value.data for value in values if value.op == Op.SYM and not value.args}

    def _source_of_being_fixed(self, moments: list[Term]) -> FactSource:
        """Return the source for taking the regressors as fixed. Any sign that they are random makes it a guess."""
        facts, position, regression = self.builder.facts, self.builder.position, self.regression
        letters = sorted({name.bare for name in regression.regressor_names})
        said = [fact for name in letters if (fact := facts.property_of(name, position, "constant", "random"))]
        if said:
            return "stated" if all(each.word == "constant" and each.span.covers(position) for each in said) else "guess"
        if self.model.fact and self.model.fact.is_from_directive:
            return "stated"
        of_errors = (
            facts.assumptions[regression.error].applying(position) if regression.error in facts.assumptions else []
        )
        is_conditioned = any(map(moment_conditions, moments)) or any(fact.assumption.given for fact in of_errors)
        has_distribution = any(name.whole in facts.assumptions for name in regression.regressor_names)
        is_doubted = self.builder.has_topic("random_regressors", "exogeneity", "unread")
        return "guess" if is_conditioned or has_distribution or is_doubted else "convention"

    def _are_treated_as_random(self, moments: list[Term]) -> bool:
        """True if the chain takes a moment of the regressors alone, as in Cov(x, u), or is about a single draw."""
        builder = self.builder
        if not self.regression.is_matrix and builder.is_primitive(self.regression.error):
            return True

        def is_of_regressors(operand: Term) -> bool:
            primitives = builder.names_used_by(operand) - builder.definitions.keys()
            return bool(primitives & self.regressors) and primitives <= self.regressors | builder.size.names

        chain = [side.term for side in builder.link.chain[:12] if side.term]
        unconditional = [moment for moment in (*moments_in(*chain), *moments) if not moment_conditions(moment)]
        return any(is_of_regressors(operand) for moment in unconditional for operand in moment_operands(moment))

    def _with_conditions_rewritten(self, term: Term) -> Term:
        """Return the term with `_rewritten_condition` applied to each condition of each moment."""

        def rewritten(part: Term) -> Term:
            if part.op not in MOMENTS:
                return part
            conditions = [new for old in moment_conditions(part) for new in self._rewritten_condition(old, part)]
            return part.with_args([*moment_operands(part), *conditions])

        return rewrite(term, rewritten) if has_moments(term) else term

    def _rewritten_condition(self, condition: Term, moment: Term) -> tuple[Term, ...]:
        """Return what replaces a condition: nothing for fixed regressors, and every x_i for a random X."""
        subject = condition.args[0] if condition.op == Op.EQ else condition
        listed = subject.args if subject.op == Op.LIST else (subject,)
        items = [each for each in listed if each.data not in self.new_points]
        if not items:
            return ()
        if not all(item.op in (Op.SYM, Op.ALL) and item.names <= self.regressors for item in items):
            return (condition,)
        names = self.builder.names_used_by(*moment_operands(moment))
        is_of_one_draw = not any(name.slots for name in names)
        if subject.op == Op.ALL and is_of_one_draw and (draw := sym(subject.data.whole)) in self.given_for_draw:
            return (draw,)
        if self.given_for_sample and not subject.free and any(name.slots == 1 for name in names):
            return self.given_for_sample
        return (condition,) if self.builder.random & self.regressors else ()

    def guess_intercept(self, claims: list[Term]) -> None:
        """Guess that the design matrix X has an intercept (H1 = 1), if the claims involve a sum, a mean or ones.

        The guess is added to the builder. Nothing is done unless the model is y = Xβ + ε with X otherwise undefined.
        """
        builder, regression, fit = self.builder, self.regression, self.resolver.fit
        has_one_design = regression.is_matrix and len(regression.regressors) == 1
        if fit and has_one_design and builder.is_primitive(regression.regressors[0].data):
            terms = [*claims, *[each.body for each in builder.definitions.values()]]
            if any(not each.ops.isdisjoint((Op.MEAN, Op.ONES, Op.SUM)) for each in terms):
                builder.assume(Assumption("constraint", value=equal(fit.hat_matrix * fit.ones, fit.ones)), "guess")


def _without_index(part: Term) -> Term:
    return sym(part.data.whole) if part.op == Op.SYM and part.args else part


def _new_observation_equations(builder: InterpretationBuilder, model: Regression) -> list[Term]:
    """Return the model's equation for each observation outside the sample, such as y_0. Each has its own error."""
    letters, counts = (model.response, model.response.other_case, model.error), builder.text.symbol_counts
    marked = [
        name
        for name in sorted(builder.seen)
        if is_new_observation(name) and not name.accents and name.letter in letters
    ]
    if not marked or not (model.regressor is not None or (model.is_matrix and len(model.regressors) == 1)):
        return []

    def with_mark(mark: Symbol, letter: str) -> Term:
        """Return the letter with this mark, in whichever case the text writes it more often."""
        name = mark.with_letter(letter)
        return sym(max((name, name.other_case), key=counts.__getitem__))

    def equation(mark: Symbol) -> Term:
        if model.is_matrix:
            line = node(Op.TRANSPOSE, with_mark(mark, "x")) * sym(model.parameters[0])
        else:
            line = rewrite(
                model.combination(model.parameters),
                lambda part: with_mark(mark, part.data.letter) if part.op == Op.SYM and part.args else part,
            )
        return equal(with_mark(mark, model.response), node(Op.ADD, line, with_mark(mark, model.error)))

    def has_prediction(mark: Symbol) -> bool:
        return counts[with_mark(mark.with_accent(HAT), model.response).data] > 0

    marks = dict.fromkeys(name.with_letter("") for name in marked)
    return [equation(mark) for mark in marks if builder.has_topic("prediction") or has_prediction(mark)]
