"""Follow the symbols of a step to their meanings: first the document's own definitions, then convention."""

from collections.abc import Sequence

from derivations.notes.facts import DefinitionFact, definition_key
from derivations.notes.parsing.term_forms import (
    has_matrices,
    has_moments,
    has_value,
    is_likelihood,
    is_only_squared,
)
from derivations.notes.scope.interpretation import Dependency, InterpretationBuilder
from derivations.notes.scope.meanings import derived_functions, events, likelihoods, models, options, sample_moments
from derivations.notes.scope.meanings.convention_lookup import ConventionLookup
from derivations.notes.scope.meanings.indexed_models import IndexedModels
from derivations.notes.scope.meanings.several_regressors import in_letters_of_the_model
from derivations.notes.scope.meanings.unknown_functions import UnknownFunctions
from derivations.notes.scope.stated_definitions import stated_definitions
from derivations.terms.conventions.extra_sums import is_sum_of_squares_call
from derivations.terms.events import is_bound_variable
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.opaque import KRONECKER, as_unknown_matrix
from derivations.terms.operators import Op
from derivations.terms.printing import to_latex
from derivations.terms.printing.names import member_name
from derivations.terms.regression import Regression, i, j
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Definition
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ZERO, Term, index, node, rewrite, sorted_by_key, substitute, sym


def _names_in(terms: Sequence[Term]) -> frozenset[Symbol]:
    return frozenset().union(*[term.names for term in terms])


def _signs_of_a_fit(terms: Sequence[Term]) -> set[Symbol]:
    """Return {SSE} if the terms have a fit or a sum such as SSR(X_1), so that a regression is chosen; else nothing."""
    calls = (part for term in terms if Op.CALL in term.ops for part in term.walk())
    has_a_fit = any(not term.ops.isdisjoint((Op.COEF, Op.DESIGN)) for term in terms)
    return {Symbol("SSE")} if has_a_fit or any(map(is_sum_of_squares_call, calls)) else set()


class SymbolResolver:
    """Finds what each symbol of one step means, from the notes' definitions or by convention, and adds it to `builder`.

    Creating one also chooses the step's regression model, from `terms` and the neighbouring sides of the chain.
    """

    def __init__(self, builder: InterpretationBuilder, terms: Sequence[Term]) -> None:
        self.builder = builder
        chain, at = builder.link.chain, builder.link.chain_index
        self._near = [side.term for side in chain[max(at - 6, 0) : at + 8] if side.term]
        written = options.with_definition_bodies(builder, *terms, *self._near)
        self._written, self.names = written, _names_in(written)
        self._speaks_of_moments = any(has_moments(each) or has_limits(each) for each in written)
        self._functions = UnknownFunctions(builder, [*terms, *self._near], written, self._is_defined)
        has_bold = any(letter.isupper() for side in chain[:8] for letter in side.bold)
        self.has_matrices = any(map(has_matrices, written)) or (builder.formula.section.has_matrices and has_bold)
        self.named_model = models.named_model_at(builder)
        self.model = None
        is_named = self.named_model is not None and self.named_model.has_model
        self.indexed = None if is_named else IndexedModels.of(builder, written)
        if self.indexed:
            self.has_matrices = False
        elif not is_named and not events.has_a_binary_response(terms):
            is_matrix_form = (self.has_matrices and not self._shows_design()) or self._is_a_limit_of_a_vector(terms)
            is_of_moments = self._speaks_of_moments and not events.moments_suggest_no_regression(builder, written)
            self.model = models.choose_model(
                builder, self.names | _signs_of_a_fit(written), is_matrix_form, is_of_moments
            )
        self.fit = self._fit(self.model.regression, terms) if self.model else None
        if self.model and self.model.regression.is_matrix:
            self.has_matrices = True
        self._conventions = ConventionLookup(
            builder, self.named_model, self.model, self.fit, self._near, self.names, self.has_matrices
        )

    def _fit(self, regression: Regression, terms: Sequence[Term]) -> FitFormulas:
        """Return the model's fit. If it does not list its regressors, their number is chosen to suit `terms`."""
        column_count = None
        if regression.is_matrix or not regression.regressors:
            names = _names_in(options.with_definition_bodies(self.builder, *terms))
            column_count = models.choose_column_count(self.builder, names)
        return models.fit_of(regression, self.builder.size, column_count)

    def _is_a_limit_of_a_vector(self, terms: Sequence[Term]) -> bool:
        """True for a step such as plim β̂ = β, with no sum or subscript, under a stated model in matrix form."""
        stated = self.builder.facts.models.latest(self.builder.position) if has_limits(terms[0]) else None
        return bool(stated and stated.regression.is_matrix) and not any(name.below for name in terms[0].names)

    def _shows_design(self) -> bool:
        """True if the chain writes out X'X by its sums, which shows that X is the design of a straight line."""
        is_written_out = any(
            Op.MATRIX in term.ops and not term.ops.isdisjoint((Op.SUM, Op.MEAN)) for term in self._near
        )
        return is_written_out and "X" in self.names

    def read(self, term: Term) -> Term:
        """Return the term with each call of a defined function replaced by its formula, ready for the prover.

        A call of an unknown function gets a stand-in, and notation that depends on the context is resolved, such as
        Var(x) for a sample variance. Symbols such as SSE stay in the term: their definitions are added to the builder.
        """
        builder, term = self.builder, self._functions.with_calls_read(term)
        if self.model and self.fit and self.model.regression.has_several_regressors:
            term = in_letters_of_the_model(builder, self.fit, self.model.fit_source, term)
        if (
            not term.ops.isdisjoint((Op.CALL, Op.DIFF, Op.LOG))
            or not term.names.isdisjoint(("n", "N"))
            or self.has_matrices
        ):
            term = rewrite(term, self._read_part)
        term = self._functions.with_totals_read(term)
        if has_moments(term) and not self.has_matrices:
            term = sample_moments.with_sample_moments(builder, term, self._near, has_model=self.model is not None)
        for name in sorted(term.names):
            self.define(name)
        return term

    def define(self, name: Symbol) -> None:
        """Choose a meaning for a symbol, and for those in that meaning, and add the definitions to the builder."""
        builder = self.builder
        if name in builder.seen:
            return
        builder.seen.add(name)
        question, candidates = options.candidate_meanings(self._conventions, name)
        if self.indexed:
            candidates = self.indexed.candidates(name, candidates)
        body, source, fact = builder.choose(question, candidates)
        if body is None or len(builder.seen) > options.MAX_NAMES:
            if fact is not None or body is not None:
                builder.unread_symbols.add(name)
            return
        if fact and Op.COLUMN in body.ops and self.model and name in self.model.regression.names:
            builder.known_symbols |= body.names  # The entries of the model's matrices are its data.
        if fact and fact.has_unknown_sign and not all(is_only_squared(name, each) for each in self._written):
            builder.depend_on(f"{member_name(name)} is not negative", "guess")
        head = fact.head if fact else sym(name, *(i, j)[: name.slots])
        body = self.read(body)
        if name in builder.names_used_by(body):
            builder.unread_symbols.add(name)
        else:
            builder.define(Definition(head, body), source, fact)
            if not head.free and body.free:  # The report keeps the definition as it is written.
                builder.definitions[name] = Definition(head, events.at_first_observation(body))
                builder.is_about_one_unit = True

    def _read_part(self, term: Term) -> Term:
        """Return one node of a term as it is to be judged. Its arguments have been read already."""
        builder = self.builder
        if term.op == Op.CALL:
            return self._read_call(term)
        if term.op == Op.AVAR and self.has_matrices:
            return self._stand_in_for(Term(Op.CALL, term.args, str(term.op)))
        if term.op == Op.DIFF:
            return self._read_derivative(term)
        if term.op == Op.LOG and (function := self._with_its_arguments(term.args[0])) is not term.args[0]:
            return term.with_args([self.read(function)])
        if term.op == Op.MUL and self.has_matrices and ZERO in term.args:
            return ZERO  # A zero matrix has whatever shape fits.
        if term.op == Op.ADD and self.has_matrices:
            return self._with_means_as_vectors(term)
        is_other_size = term.op == Op.SYM and term.data in ("n", "N") and builder.size.data in ("n", "N", "T")
        if is_other_size and term is not builder.size and builder.choose("size", [False, True]):
            builder.depend_on(f"{term.data} is the sample size {builder.size.data}", "guess")
            return builder.size
        return term

    def _with_means_as_vectors(self, term: Term) -> Term:
        """Read the sum y − ȳ as y − ȳ1, so that the mean is taken from every entry."""
        plain = [arg.args[0] if arg.op == Op.NEG else arg for arg in term.args]
        if not any(each.op == Op.SYM and not each.args and each.data.letter in ("x", "y", "Y") for each in plain):
            return term
        ones = node(Op.ONES, self.builder.size)
        return term.with_args(
            [arg * ones if each.op == Op.MEAN else arg for arg, each in zip(term.args, plain, strict=True)]
        )

    def _with_its_arguments(self, term: Term) -> Term:
        """Return Q(a, b) for a bare Q, if the text has last defined Q as that function. Any other term is unchanged."""
        if term.op != Op.SYM:
            return term
        as_symbol, as_function = (stated_definitions(self.builder, key)[:1] for key in (term.data, f"{term.data}()"))
        is_function = as_function and not any(each.span.start >= as_function[0].span.start for each in as_symbol)
        return as_function[0].head if is_function else term

    def _read_derivative(self, term: Term) -> Term:
        """Return the derivative with its function read, or a stand-in if its dependence on the variable is unknown."""
        function, variable = term.args
        function = self._with_its_arguments(function)
        body = self.read(function)
        if likelihoods.likelihoods_used(self.builder) or (body.op == Op.LOG and body.args[0].op == Op.EXP):
            body = likelihoods.as_sum_of_logarithms(self.builder, body)
        term = term.with_args([body, variable])
        letter = variable.args[0] if variable.op == Op.POW else variable
        reach, model = self.builder.names_used_by(body), self.model
        has_error = model is not None and any(name.whole == model.regression.error for name in reach)
        if letter.op == Op.SYM and reach.isdisjoint(
            self.builder.unknown_calls | self.builder.unread_symbols - {letter.data}
        ):
            if letter.data in reach and not self._speaks_of_moments:
                self._know_letters_of_definitions()
            if letter.data in reach or has_error or not reach:
                return term
            # In ∂Q(b̂)/∂b the hat only says where the derivative is taken.
            for twin in (letter.data.with_accent(HAT), letter.data.with_accent("")):
                if twin in reach:
                    return term.with_args([body, substitute(variable, {letter: sym(twin, *letter.args)})])
            if model and reach <= model.regression.names | self.builder.size.names:
                return term
        return self._stand_in_for(Term(Op.CALL, term.args, r"\partial"))

    def _know_letters_of_definitions(self) -> None:
        """Take the letters in the text's definitions as known. They may rightly drop out of a derivative."""
        facts = [each.fact for each in self.builder.dependencies.values() if isinstance(each.fact, DefinitionFact)]
        self.builder.known_symbols.update(*[each.body.names for each in facts if each.body])

    def _read_call(self, call: Term) -> Term:
        """Return the body of the called function at these arguments, or a stand-in if the function is unknown."""
        builder, key = self.builder, definition_key(call)
        candidates = options.for_function(builder, call, self.fit)
        if not candidates or key in builder.unknown_calls:
            return self._stand_in_for(call)
        if candidates[0].source == "guess":
            candidates = [*candidates, options.ARBITRARY]
        body, source, fact = builder.choose(key, candidates)
        if body is None or not has_value(body):
            return self._stand_in_for(call)
        builder.dependencies[key] = Dependency(Definition(fact.head if fact else call, body), source, fact)
        builder.unknown_calls.add(key)  # While its body is read, a call of itself is unknown.
        body = self.read(body)
        builder.unknown_calls.discard(key)
        if fact and is_likelihood(fact.head):
            builder.known_symbols |= fact.head.names
        return self._at_arguments(body, fact.head, call) if fact else body

    def _is_defined(self, call: Term) -> bool:
        """True if the text or a convention gives the called function a formula."""
        return any(each.body for each in options.for_function(self.builder, call, self.fit))

    def _at_arguments(self, body: Term, head: Term, call: Term) -> Term:
        """Return a function's body with the call's arguments for its parameters, also in the definitions it uses."""
        builder = self.builder
        changed = {old: new for old, new in zip(head.args, call.args, strict=True) if old is not new}
        moved = frozenset().union(*[old.names for old in changed])
        subscripts = {letter for name in builder.names_used_by(body) for letter in name.below}
        if changed and (
            moved & subscripts
            or builder.names_used_by(body) & builder.calls.keys()
            or any(each.free for each in changed)
        ):
            return self._stand_in_for(call)  # An argument stands where it cannot be replaced.

        def unfolded(part: Term) -> Term:
            definition = builder.definitions.get(part.data) if part.op == Op.SYM and part.data not in moved else None
            return (
                rewrite(definition.at(part.args), unfolded)
                if definition and builder.names_used_by(part) & moved
                else part
            )

        def at_itself(part: Term) -> Term:
            """E[Y | X = x], at x = X, is E[Y | X]."""
            return part.args[0] if part.op == Op.EQ and part.args[0] is part.args[1] else part

        if not changed:
            return body
        body = rewrite(body, unfolded)
        if Op.DIFF in body.ops:
            changed = {
                old: derived_functions.point_of_derivative(builder, body, old, self.read(new))
                for old, new in changed.items()
            }
        return rewrite(substitute(body, changed), at_itself)

    def _stand_in_for(self, call: Term) -> Term:
        """Return a new symbol for the value of an unknown function. Equal calls get the same symbol."""
        slots = sorted_by_key(call.free)
        blank = dict.fromkeys(slots, index("·")) if len(slots) == 1 else {}
        arguments = [to_latex(substitute(arg, blank)) if has_value(arg) else arg.key for arg in call.args]
        name = Symbol(f"{call.data}({', '.join(arguments)})".replace("#", ""), below="#" * len(slots))
        if call.data == KRONECKER:
            name = as_unknown_matrix(call).data
        if likelihoods.is_factorial_of_data(call):
            self.builder.known_symbols.add(name)
        else:
            self.builder.unknown_calls.add(name)
        self.builder.seen.add(name)
        self.builder.calls[name] = call
        # Under an integral it is no constant, but varies with the variable of integration.
        bound = [sym(each) for each in sorted(call.names) if is_bound_variable(each)]
        return Term(Op.OPAQUE, (sym(name, *slots), *bound), "value") if bound else sym(name, *slots)
