"""Add to a reading what is known of its random variables: what the text assumes, or else what is conventional."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from derivations.notes.facts import AssumptionFact, FactSource
from derivations.notes.parsing.term_forms import factors, indexed_by_i
from derivations.notes.scope.assumptions.laws import guess_independence, is_about_a_law, with_latest_law_only
from derivations.notes.scope.assumptions.random_sample import has_covariance_with
from derivations.notes.scope.assumptions.regression_data import RegressionData
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.meanings import events
from derivations.notes.scope.meanings.resolver import SymbolResolver
from derivations.notes.scope.stated_assumptions import assumption_source, stated_assumptions
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, i
from derivations.terms.setting import Assumption, Definition, Kind
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, mul, node, substitute, sym

_SIGMA, _MU = Symbol(r"\sigma"), Symbol(r"\mu")
_KINDS_OF_ONE_VARIABLE: tuple[Kind, ...] = (
    "mean",
    "variance",
    "uncorrelated",
    "independent",
    "identical",
    "normal",
    "law",
)


class _SourcedAssumption(NamedTuple):
    """An assumption, its source, and the statement in the text that it comes from, if there is one."""

    assumption: Assumption
    source: FactSource
    fact: AssumptionFact | None = None


def assume_distributions(resolver: SymbolResolver, data: RegressionData | None) -> None:
    """Add to `resolver.builder` the mean, variance, independence and so on of each variable that it has as random.

    They are what the notes state, or else the customary ones as guesses. A variable with two or more indices gets no
    moments here. `data` is the step's regression model, if any.
    """
    builder = resolver.builder
    for name in sorted(builder.random):
        if name.slots > 1:
            continue
        if data and (name.whole == data.regression.error or name in data.new_errors):
            found = _ErrorAssumptions(resolver, data, name).all()
        else:
            found = _variable_assumptions(resolver, name)
        for assumption, source, fact in found:
            value = assumption.value and resolver.read(assumption.value)
            if value and builder.names_used_by(value) & (builder.random - builder.names_used_by(*assumption.given)):
                continue  # A moment cannot depend on a random variable that it is not conditioned on.
            builder.assume(replace(assumption, value=value), source, fact)
            builder.known_symbols |= {name, *(value.names if value else ())}
    _assume_joint_statements(builder)
    if is_about_a_law(builder.link):
        guess_independence(builder)
    if data:
        _assume_independent_draws(builder, data)
        _unify_error_deviations(builder)


def _latest(facts: list[AssumptionFact], kind: Kind) -> AssumptionFact | None:
    """Return the first fact of this kind in a list that has the latest first."""
    return next((fact for fact in facts if fact.assumption.kind == kind), None)


def _variable_assumptions(resolver: SymbolResolver, name: Symbol) -> Iterator[_SourcedAssumption]:
    """Yield the assumptions about a variable that is not an error of the model.

    What is stated of X holds for the X_i if they are said to be alike, and is otherwise a guess for them. μ and σ² are
    guesses for a mean and a variance that are not stated.
    """
    builder, subject = resolver.builder, indexed_by_i(name)
    facts = with_latest_law_only(builder, stated_assumptions(builder, name))
    own_facts = [fact for fact in facts if fact.assumption.subjects[0].data == name]
    for kind in _KINDS_OF_ONE_VARIABLE:
        if _is_outdated(resolver, name, _latest(facts, kind)):
            yield _SourcedAssumption(Assumption(kind, (subject,), _conventional_moment(resolver, name, kind)), "guess")
        elif own := _latest(own_facts, kind):
            given = tuple(each for each in own.assumption.given if each.names <= builder.random)
            if given == own.assumption.given or kind == "mean":
                source = assumption_source(builder, own, is_error=False)
                yield _SourcedAssumption(replace(own.assumption, given=given), source, own)
        elif resolver.has_matrices:
            continue
        elif (other := _latest(facts, kind)) and not (other.assumption.value and other.assumption.value.free):
            if other.assumption.value or subject.args or kind == "normal":
                are_copies = _latest(own_facts, "identical") is not None and not other.assumption.subjects[0].args
                source = assumption_source(builder, other, is_error=False) if are_copies else "guess"
                yield _SourcedAssumption(Assumption(kind, (subject,), other.assumption.value), source, other)
        elif kind in ("mean", "variance") and (moment := _conventional_moment(resolver, name, kind)):
            yield _SourcedAssumption(Assumption(kind, (subject,), moment), "guess")


def _is_outdated(resolver: SymbolResolver, name: Symbol, fact: AssumptionFact | None) -> bool:
    """True for a mean or a variance from an earlier section, in letters that the step has dropped for μ or σ."""
    if fact is None or fact.assumption.kind not in ("mean", "variance") or fact.span.covers(resolver.builder.position):
        return False
    written = (fact.assumption.value or ZERO).names
    usual = _conventional_moment(resolver, name, fact.assumption.kind)
    return bool(written) and written.isdisjoint(resolver.names) and usual is not None


def _conventional_moment(resolver: SymbolResolver, name: Symbol, kind: Kind) -> Term | None:
    """Return μ_X or σ_X² for X if the step has that symbol; or μ or σ², if X is its only random variable."""
    builder, letter = resolver.builder, _MU if kind == "mean" else _SIGMA
    spellings = [letter.with_below(each) for each in (name.whole, name.letter, name.letter.swapcase())]
    if len({each.bare for each in builder.random}) == 1 and not name.accents:
        spellings.append(letter)
    for each in spellings:
        if each in resolver.names and each not in builder.definitions:
            return sym(each) if kind == "mean" else sym(each) ** 2
    return None


class _ErrorAssumptions:
    """The assumptions about one form of the model's error: ε_i, the vector ε, or the error of a new observation.

    What the text says of the errors in any form is used. The classical assumptions fill the gaps, as guesses.
    """

    def __init__(self, resolver: SymbolResolver, data: RegressionData, name: Symbol) -> None:
        self._resolver, self._builder, self._regression = resolver, resolver.builder, data.regression
        self._subject = indexed_by_i(name)
        self._is_vector = data.regression.is_matrix and name not in data.new_errors
        self._facts = stated_assumptions(self._builder, data.regression.error)
        self._given = self._conditions(data)
        self._variance_fact = _latest(self._facts, "variance")
        self._no_correlation_fact = next(
            (fact for fact in self._facts if fact.assumption.kind in ("uncorrelated", "independent")), None
        )

    def _conditions(self, data: RegressionData) -> tuple[Term, ...]:
        """Return what the moments of the error are conditional on, which is usually the random regressors.

        It is the instrument z if E[u | z] = 0 is stated. It is nothing if the step is written for Cov(x, u) ≠ 0.
        """
        builder, fact = self._builder, _latest(self._facts, "mean")
        regressors = data.given_for_sample if self._subject.args else data.given_for_draw
        stated = fact.assumption.given if fact else ()
        is_in_force = fact is not None and bool(stated) and fact.span.covers(builder.position)
        if not is_in_force and has_covariance_with(self._subject.data, builder.link.right.term):
            return ()
        if not (regressors and stated and all(_is_an_instrument(each, data) for each in stated)):
            return regressors
        names = [each.data.whole.member if self._subject.args else each.data.whole for each in stated]
        return tuple(node(Op.ALL, data=name) if name.slots else sym(name) for name in names if name in builder.random)

    def all(self) -> Iterator[_SourcedAssumption]:
        """Yield the mean, the variance, the lack of correlation, and whatever else is stated."""
        yield self._mean()
        variance = self._stated_variance()
        yield self._choose_variance(variance)
        if self._subject.args:
            yield self._no_correlation()
        kinds: tuple[Kind, ...] = ("independent", "identical", "normal") if self._subject.args else ("normal",)
        for kind in kinds:
            fact = _latest(self._facts, kind)
            if fact and not (kind == "identical" and variance and variance.free):
                yield _SourcedAssumption(self._assumption(kind), self._source(fact), fact)

    def _assumption(self, kind: Kind, value: Term | None = None) -> Assumption:
        return Assumption(kind, (self._subject,), value, self._given)

    def _source(self, *needed: AssumptionFact | None) -> FactSource:
        """Return "stated" if each needed fact is stated, and is conditional whenever the regressors are random."""
        for fact in needed:
            if fact is None or (self._given and not fact.assumption.given):
                return "guess"
            if assumption_source(self._builder, fact, is_error=True) != "stated":
                return "guess"
        return "stated"

    def _mean(self) -> _SourcedAssumption:
        fact = _latest(self._facts, "mean")
        value = _value_for(fact, self._subject) if fact else None
        return _SourcedAssumption(
            self._assumption("mean", value or ZERO), self._source(fact) if value else "guess", fact
        )

    def _stated_variance(self) -> Term | None:
        """Return the stated variance in the form that the subject needs: σ² from σ²I, or σ²I from σ²."""
        fact, size = self._variance_fact, self._builder.size
        if fact is None or (value := fact.assumption.value) is None:
            return None
        if _is_covariance_matrix(fact):
            scalars = [each for each in factors(value) if each.op != Op.IDENTITY and each.data != "I"]
            is_multiple_of_identity = len(scalars) < len(factors(value))
            if self._is_vector:
                return mul(*scalars, node(Op.IDENTITY, size)) if is_multiple_of_identity else value
            return mul(*scalars) if is_multiple_of_identity else None
        if not self._is_vector:
            return _value_for(fact, self._subject)
        return node(Op.DIAG, value, next(iter(value.free)), size) if value.free else value * node(Op.IDENTITY, size)

    def _choose_variance(self, stated: Term | None) -> _SourcedAssumption:
        """Return the stated variance. If that is missing or only a guess, the usual ones are further options."""
        fact, options = self._variance_fact, []
        if fact and stated:
            # To build a covariance matrix from Var(ε_i), the errors must also be uncorrelated.
            is_built = self._is_vector and not _is_covariance_matrix(fact)
            source = self._source(fact, self._no_correlation_fact) if is_built else self._source(fact)
            options.append(_SourcedAssumption(self._assumption("variance", stated), source, fact))
        if not options or options[0].source == "guess":
            usual = [each for each in self._usual_variances() if each is not stated]
            options += [_SourcedAssumption(self._assumption("variance", each), "guess") for each in usual]
        return self._builder.choose("variance of the errors", options)

    def _usual_variances(self) -> list[Term]:
        """Return the variances that the errors conventionally have, the likeliest first."""
        names, size = self._resolver.names, self._builder.size
        if self._regression.scale is not ONE:  # In y = Xβ + σε, the errors are standardised.
            return [node(Op.IDENTITY, size) if self._is_vector else ONE]
        common = sym(_SIGMA) ** 2
        if self._is_vector:
            matrices = [sym(name) for name in (r"\Omega", r"\Sigma", "V") if name in names]
            return [common * node(Op.IDENTITY, size), *matrices, *[common * each for each in matrices]]
        return [sym(_SIGMA.member, i) ** 2, common] if self._subject.args and _SIGMA.member in names else [common]

    def _no_correlation(self) -> _SourcedAssumption:
        """Return the assumption that the errors are uncorrelated. A covariance matrix σ²I states that too."""
        fact, variance = self._no_correlation_fact, self._variance_fact
        has_identity = variance is not None and Op.IDENTITY in (variance.assumption.value or ONE).ops
        if fact is None and variance and has_identity and _is_covariance_matrix(variance):
            fact = variance
        return _SourcedAssumption(self._assumption("uncorrelated"), self._source(fact), fact)


def _is_an_instrument(condition: Term, data: RegressionData) -> bool:
    """True if the condition is one variable, and not one of the regressors."""
    return condition.op in (Op.SYM, Op.ALL) and not {condition.data, condition.data.whole} & data.regressors


def _value_for(fact: AssumptionFact, subject: Term) -> Term | None:
    """Return the stated moment at the index of `subject`. Return None if it has an index that the subject lacks."""
    value, stated_subject = fact.assumption.value or ZERO, fact.assumption.subjects[0]
    if not value.free:
        return value
    if len(stated_subject.args) != len(subject.args):
        return None
    return substitute(value, dict(zip(stated_subject.args, subject.args, strict=True)))


def _is_covariance_matrix(fact: AssumptionFact) -> bool:
    """True if the fact gives a matrix as the variance of a whole vector, as Var(ε) = σ²I does."""
    value = fact.assumption.value or ZERO
    has_capital = any(name.is_capital and not name.slots for name in value.names)
    has_matrix = has_capital or Op.IDENTITY in value.ops or Op.DIAG in value.ops
    return has_matrix and not fact.assumption.subjects[0].args


def _assume_joint_statements(builder: InterpretationBuilder) -> None:
    """Add what the text says of several variables together, such as that X and Y are independent."""
    for name in sorted(builder.random):
        for fact in stated_assumptions(builder, name):
            stated = fact.assumption
            present = tuple(each for each in stated.subjects if each.data in builder.random)
            if stated.kind == "unrelated" and len(present) > 1:
                joint = Assumption("unrelated", present)
            elif stated.kind == "apart" and (restricted := events.independence_for_reading(builder, stated)):
                joint = restricted
            elif stated.kind == "constraint" and len(present) == len(stated.subjects):
                joint = replace(stated, subjects=())
            else:
                continue
            builder.assume(joint, assumption_source(builder, fact, is_error=False), fact)


def _assume_independent_draws(builder: InterpretationBuilder, data: RegressionData) -> None:
    """Guess that a new observation's error is independent of the others, and that random regressors share one law."""
    random = sorted(builder.random)
    errors = [indexed_by_i(name) for name in random if name.whole == data.regression.error]
    for new in sorted(builder.random.intersection(data.new_errors)):
        for error in errors:
            builder.assume(Assumption("unrelated", (sym(new), error)), "guess")
    if drawn := tuple(sym(name, i) for name in random if name in data.regressors and name.slots == 1):
        builder.assume(Assumption("identical", drawn), "guess")


def _unify_error_deviations(builder: InterpretationBuilder) -> None:
    """If the assumptions use just one of σ, σ_ε and the like, guess that the others are names for it."""
    names = [_SIGMA, *[_SIGMA.with_below(letter) for letter in ERROR_LETTERS[:3]]]
    used = [name for name in names if any(each.value and name in each.value.names for each in builder.assumptions)]
    if len(used) != 1:
        return
    for name in filter(builder.is_primitive, names):
        if name != used[0]:
            builder.define(Definition(sym(name), sym(used[0])), "guess")
