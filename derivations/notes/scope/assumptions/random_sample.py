"""Give a step about limits its random sample: what the text says of a variable holds for each of its observations."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

from derivations.notes.facts import AssumptionFact, FactSource
from derivations.notes.parsing.term_forms import has_matrices, moment_conditions, moment_operands, moments_in
from derivations.notes.scope.assumptions.laws import with_latest_law_only
from derivations.notes.scope.meanings.resolver import SymbolResolver
from derivations.notes.scope.stated_assumptions import assumption_source, stated_assumptions
from derivations.notes.scope.stated_definitions import stated_definitions
from derivations.terms import conventions, sampling
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, i
from derivations.terms.setting import Assumption, Definition, Kind
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, substitute, sym

_SIGMA, _MU = Symbol(r"\sigma"), Symbol(r"\mu")
_LETTER_OF_MOMENT: dict[Kind, Symbol] = {"mean": _MU, "variance": _SIGMA}
_MOST_INDEPENDENT = 6
_OF_A_PLAIN_PRODUCT = frozenset({Op.COV, Op.E, Op.MUL, Op.SYM, Op.INDEX, Op.NUM})


def assume_random_sample(resolver: SymbolResolver, terms: list[Term]) -> None:
    """For a step about limits, add to `resolver.builder` that the variables in `terms` are an iid sample.

    What the notes assume of a variable x is then assumed of each observation x_i.
    """
    _RandomSample(resolver).assume(terms)


def has_covariance_with(error: Symbol, term: Term | None) -> bool:
    """True if the term has an unconditional Cov(x, u) or E[xu], where u is `error` and x is another variable.

    An author who writes that does not take it to be zero. False if the term is None.
    """
    for moment in moments_in(term) if term else ():
        written = {name.whole for each in moment_operands(moment) for name in each.names}
        is_product = moment.op == Op.COV or (moment.op == Op.E and moment.args[0].op == Op.MUL)
        is_plain = is_product and moment.ops <= _OF_A_PLAIN_PRODUCT and not moment_conditions(moment)
        if is_plain and error.whole in written and len(written) > 1:
            return True
    return False


class _RandomSample:
    """Adds one random sample to a reading. Its variables are named by their sequences, such as x_i."""

    def __init__(self, resolver: SymbolResolver) -> None:
        self._resolver, self._builder, self._model = resolver, resolver.builder, resolver.model
        self._facts: dict[AssumptionFact, None] = {}
        self._followed: set[Symbol] = set()
        # The sequences that have no definition and no equation.
        self._drawn: list[Symbol] = []
        # Whether the step is written for an error that is correlated with another variable.
        self._is_endogenous = False

    def assume(self, terms: list[Term]) -> None:
        """Follow each variable to those that it is made of, and then assume their laws."""
        builder = self._builder
        while waiting := sorted(builder.seen - self._followed):
            for name in waiting:
                self._followed.add(name)
                self._add_variable(name)
        builder.random.update(self._drawn)
        if self._model:
            builder.known_symbols |= {*self._model.regression.all_parameters, _SIGMA}
        if not self._drawn:
            return
        self._define_covariances_by_their_names()
        error = self._model.regression.error if self._model else None
        written = [terms[0], *[each.body for each in builder.definitions.values()]]
        self._is_endogenous = error is not None and any(has_covariance_with(error, each) for each in written)
        self._assume_what_is_stated()
        self._assume_moments_by_their_names()
        self._guess_textbook_assumptions()
        source: FactSource = "convention" if builder.has_topic("sampling") else "guess"
        for fact in sampling.random_sample(self._drawn):
            builder.assume(fact, source)

    def _is_variable(self, name: Symbol) -> bool:
        """True if a name with no index is that of a population variable."""
        builder = self._builder
        if name.slots or name.accents or name in (*builder.size.names, *builder.unknown_calls):
            return False
        if name in builder.facts.assumptions or name.member in builder.seen:
            return True
        if definition := builder.definitions.get(name):
            return definition.body.ops <= sampling.POINTWISE and any(map(self._is_variable, definition.body.names))
        is_of_the_model = self._model is not None and name.member in self._model.regression.names
        is_constant = builder.facts.property_of(name.bare, builder.position, "constant") is not None
        is_parameter = self._model is not None and name in self._model.regression.all_parameters
        return not is_parameter and (is_of_the_model or (sampling.looks_like_a_variable(name) and not is_constant))

    def _at_observation(self, term: Term) -> Term:
        """Return a term about population variables, or about any one observation, as one about observation i."""
        moved = sampling.at_observation(term, {name for name in term.names if self._is_variable(name)})
        self._builder.seen |= moved.names
        return substitute(moved, dict.fromkeys(moved.free, i))

    def _add_variable(self, name: Symbol) -> None:
        """Define a population variable by its first observation, or record a sequence or an estimator as random."""
        builder = self._builder
        if self._is_variable(name):
            if not builder.is_primitive(name):
                return
            if stated_definitions(builder, name.member):
                self._resolver.define(name.member)
            builder.seen.add(name.member)
            builder.define(sampling.first_member(name), "convention")
        elif name.slots == 1 and builder.is_primitive(name) and not self._give_a_meaning(name):
            self._drawn.append(name)
            facts = with_latest_law_only(builder, stated_assumptions(builder, name))
            self._facts.update(dict.fromkeys(facts))
            # A condition, such as an instrument, is observed too.
            for condition in (each for fact in facts for each in fact.assumption.given):
                list(self._conditions(condition))
        elif name.accents and builder.is_primitive(name):
            builder.random.add(name)  # It is an estimator of which nothing is known.

    def _give_a_meaning(self, sequence: Symbol) -> bool:
        """Give a sequence the model's equation, or its variable's definition. Return False if there is neither."""
        builder, model, variable = self._builder, self._model, sequence.whole
        if model and model.regression.regressors and sequence == model.regression.response.member:
            head, body = model.regression.equation.args
            self._builder.seen.add(model.regression.error.member)
            builder.assume(Assumption("equation", (head,), self._resolver.read(body)), model.source, model.fact)
            return True
        if variable not in builder.seen and stated_definitions(builder, variable):
            self._resolver.define(variable)
        definition = builder.definitions.get(variable)
        if definition is None or sequence in definition.body.names or not definition.body.ops <= sampling.POINTWISE:
            return False
        builder.definitions[sequence] = Definition(sym(sequence, i), self._at_observation(definition.body))
        builder.dependencies[sequence] = builder.dependencies[variable]
        return True

    def _conditions(self, condition: Term) -> Iterator[Term]:
        """Yield what a condition says of one observation. In a random sample, the others add nothing to that."""
        regression = self._model.regression if self._model else None
        if condition.op == Op.LIST:
            yield from (each for item in condition.args for each in self._conditions(item))
        elif regression and condition.data in ("X", "x", "X_{#}", "x_{#}") and not self._is_written(condition.data):
            yield from (self._at_observation(sym(name, i)) for name in sorted(regression.regressor_names))
        elif condition.op == Op.ALL:
            yield self._at_observation(sym(condition.data, *[i] * condition.data.slots))
        elif condition.op == Op.SYM:
            yield self._at_observation(condition)

    def _is_written(self, name: Symbol) -> bool:
        """True if the letter is itself a variable of the model, or one that the text defines."""
        is_of_the_model = self._model is not None and name in self._model.regression.names
        return is_of_the_model or name.whole in self._builder.facts.definitions

    def _assume_what_is_stated(self) -> None:
        """Assume the latest statement of each kind about each variable, and every statement about several."""
        builder, settled = self._builder, set()
        # A conditional mean or variance says more than a plain one.
        for fact in sorted(self._facts, key=lambda each: not (each.assumption.given and self._is_in_force(each))):
            stated = fact.assumption
            subjects = tuple(sym(each.data.whole.member, i) for each in stated.subjects)
            drawn = tuple(each for each in subjects if each.data in self._drawn)
            source = assumption_source(builder, fact, is_error=False) if stated.kind != "mean" else self._source(fact)
            if stated.kind == "unrelated":
                for group in self._independent_groups(drawn, is_of_all_others=len(subjects) == 1):
                    builder.assume(Assumption("unrelated", group), self._source(fact), fact)
            elif stated.kind == "constraint" and stated.value and all(each.data in builder.seen for each in subjects):
                builder.assume(
                    Assumption("constraint", value=self._at_observation(stated.value)), self._source(fact), fact
                )
            elif stated.kind in ("mean", "variance", "normal", "law") and drawn and (stated.kind, drawn) not in settled:
                settled.add((stated.kind, drawn))
                self._assume_of_one_variable(replace(stated, subjects=drawn), source, fact)

    def _is_in_force(self, fact: AssumptionFact) -> bool:
        return fact.span.covers(self._builder.position)

    def _source(self, fact: AssumptionFact) -> FactSource:
        """Return "stated" for a fact in force, or else "guess". Words of endogeneity are too common here to count."""
        is_changed = self._builder.has_topic("change", "unread", since=fact.span.start + 1)
        return "stated" if self._is_in_force(fact) and not is_changed else "guess"

    def _assume_of_one_variable(self, stated: Assumption, source: FactSource, fact: AssumptionFact) -> None:
        """Assume it, unless its value differs between observations by more than its conditions."""
        builder = self._builder
        given = tuple(dict.fromkeys(each for condition in stated.given for each in self._conditions(condition)))
        if self._is_endogenous and not self._is_in_force(fact):
            given = ()
        if stated.value and has_matrices(stated.value):
            return  # It is said of a whole vector.
        value = stated.value and self._resolver.read(stated.value)
        if value and given:
            conditions = {each.data.whole for each in given}
            value = sampling.at_observation(substitute(value, dict.fromkeys(value.free, i)), conditions)
        used = builder.names_used_by(value) - builder.names_used_by(*given) if value else frozenset()
        if not any(name.slots for name in used) and not builder.names_used_by(*given) & stated.subjects[0].names:
            builder.assume(replace(stated, value=value, given=given), source, fact)
            builder.known_symbols |= used

    def _independent_groups(self, drawn: tuple[Term, ...], is_of_all_others: bool) -> list[tuple[Term, ...]]:
        """Return the variables that one statement makes independent.

        One that is "independent of everything else" joins each other variable, and each group of independent ones.
        """
        if not is_of_all_others or not drawn:
            return [drawn] if len(drawn) > 1 else []
        groups = [fact.assumption.subjects for fact in self._facts if fact.assumption.kind == "unrelated"]
        others = [[each.data.whole.member for each in group] for group in groups] + [[name] for name in self._drawn]
        present = [[name for name in group if name in self._drawn and name != drawn[0].data] for group in others]
        largest = [group for group in present if group and not any(set(group) < set(other) for other in present)]
        return [(*drawn, *[sym(name, i) for name in group]) for group in largest]

    def _assumption_of(self, kind: Kind, name: Symbol) -> Assumption | None:
        """Return the reading's assumption of this kind about the variable, or None."""
        facts = (fact for fact in self._builder.assumptions if fact.kind == kind)
        return next((fact for fact in facts if fact.subjects[0].data == name), None)

    def _define_covariances_by_their_names(self) -> None:
        """Define σ_xu and ρ_xu as the covariance and the correlation of two variables of the sample."""
        builder = self._builder
        sequences = [name for name in builder.seen if name.below == "#" and not name.accents and not name.above]
        variables = {name.letter: sym(name, ONE) for name in sequences}
        for name in filter(builder.is_primitive, sorted(builder.seen)):
            found = conventions.of_variables(name, variables) if name.letter in (_SIGMA, r"\rho") else None
            if found and (body := found.readings[0]) and Op.COV in body.ops:
                builder.define(Definition(sym(name), body), "convention")

    def _assume_moments_by_their_names(self) -> None:
        """Take μ_x and σ_x² for the moments of x. Guess that μ and σ² are those of a lone variable or of the error."""
        builder = self._builder
        error = self._model.regression.error.member if self._model else None
        for name, (kind, letter) in product(self._drawn, _LETTER_OF_MOMENT.items()):
            spellings = [letter.with_below(each) for each in (name.whole, name.letter.swapcase())]
            if len(self._drawn) == 1 or (name == error and kind == "variance"):
                spellings.append(letter)
            taken = {each for fact in builder.assumptions if fact.value for each in fact.value.names}
            written = next((each for each in spellings if builder.is_primitive(each) and each not in taken), None)
            if written and not self._assumption_of(kind, name):
                value = sym(written) if kind == "mean" else sym(written) ** 2
                builder.assume(Assumption(kind, (sym(name, i),), value), "convention" if written.below else "guess")
                builder.known_symbols.add(written)
        builder.known_symbols.update(self._drawn)

    def _guess_textbook_assumptions(self) -> None:
        """Ask whether the errors are exogenous and homoskedastic beyond what is stated, and if so assume it.

        That is the first reading only if the text says nothing of the error, and hints at nothing unusual.
        """
        builder = self._builder
        error = self._model.regression.error.member if self._model else None
        is_said = error is not None and any(
            fact.assumption.kind != "variance" for fact in stated_assumptions(builder, error)
        )
        is_usual = error in self._drawn and not is_said and not builder.has_topic("exogeneity", "variance")
        if not builder.choose("textbook sample", [is_usual, not is_usual]):
            return
        if error and error in self._drawn and not self._is_endogenous:
            self._guess_exogeneity(error)
        elif self._are_unrelated_in_pairs():
            builder.assume(Assumption("unrelated", tuple(sym(name, i) for name in self._drawn)), "guess")

    def _are_unrelated_in_pairs(self) -> bool:
        """True if each two variables are said to be independent, though perhaps not all of them together."""
        groups = [fact.subjects for fact in self._builder.assumptions if fact.kind == "unrelated"]
        pairs = {frozenset(each.data for each in pair) for group in groups for pair in combinations(group, 2)}
        return 2 < len(self._drawn) <= _MOST_INDEPENDENT and pairs >= set(map(frozenset, combinations(self._drawn, 2)))

    def _guess_exogeneity(self, error: Symbol) -> None:
        """Make the error's mean, and any common variance, conditional on the variables that may be exogenous."""
        builder, subject = self._builder, sym(error, i)
        mean, variance = self._assumption_of("mean", error), self._assumption_of("variance", error)
        if any(fact.kind == "unrelated" and subject in fact.subjects for fact in builder.assumptions):
            if self._are_unrelated_in_pairs():
                builder.assume(Assumption("unrelated", tuple(sym(name, i) for name in self._drawn)), "guess")
            return
        given = mean.given if mean and mean.given else tuple(sym(name, i) for name in self._exogenous(error))
        if not (mean and mean.given):
            builder.withdraw([mean] if mean else [])
            builder.assume(Assumption("mean", (subject,), mean.value if mean else ZERO, given), "guess")
        if variance and not variance.given and not builder.has_topic("variance"):
            builder.withdraw([variance])
            builder.assume(replace(variance, given=given), "guess")

    def _exogenous(self, error: Symbol) -> list[Symbol]:
        """Return the other variables, less the model's regressors where the text has cast doubt on those."""
        builder = self._builder
        regressors = self._model.regression.regressor_names if self._model else frozenset()
        is_complete = len(regressors) > 1 or any(name.above for name in regressors)
        is_doubted = builder.has_topic("exogeneity") and (builder.has_topic("fit") or not is_complete)
        doubted = builder.names_used_by(*[sym(name, i) for name in regressors]) if is_doubted else frozenset()
        others = [name for name in self._drawn if name != error and name not in doubted]
        return [name for name in others if not is_doubted or name.letter not in ERROR_LETTERS]
