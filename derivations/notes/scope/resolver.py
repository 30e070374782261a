"""Following the symbols of a step to their meanings: the document's own first, and then convention."""

from collections.abc import Sequence

from derivations.notes.facts import DefinitionFact, FactSource, definition_key
from derivations.notes.parsing.term_forms import has_matrices, has_moments, has_value
from derivations.notes.scope import models, samples
from derivations.notes.scope.convention_lookup import ConventionLookup
from derivations.notes.scope.interpretation import Dependency, InterpretationBuilder
from derivations.notes.scope.stated_definitions import CandidateMeaning, stated_definitions
from derivations.terms import conventions
from derivations.terms.operators import Op
from derivations.terms.printing import to_latex
from derivations.terms.regression import i, j
from derivations.terms.setting import Definition
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ZERO, Term, by_key, index, node, rewrite, substitute, sym

_MAX_NAMES = 200


class SymbolResolver:
    """Chooses the model of a step, and gives a meaning to each symbol of the terms that it is asked to read."""

    def __init__(self, builder: InterpretationBuilder, terms: Sequence[Term]) -> None:
        self.builder, chain = builder, builder.link.chain
        self._near = [
            side.term
            for side in chain[max(builder.link.chain_index - 6, 0) : builder.link.chain_index + 8]
            if side.term
        ]
        written = self._with_bodies([*terms, *self._near])
        self.names = frozenset().union(*[term.names for term in written])
        has_bold = any(letter.isupper() for side in chain[:8] for letter in side.bold)
        self.has_matrices = any(map(has_matrices, written)) or (builder.formula.section.has_matrices and has_bold)
        self.named_model = models.setup_at(builder)
        self.model = None
        if not (self.named_model and self.named_model.has_model):
            is_matrix_form = self.has_matrices and not self._shows_design()
            self.model = models.choose_model(builder, self.names, is_matrix_form, any(map(has_moments, written)))
        self.fit = None
        if self.model:
            regression = self.model.regression
            self.has_matrices |= regression.is_matrix
            is_open = regression.is_matrix or not regression.regressors
            own = frozenset().union(*[term.names for term in self._with_bodies(list(terms))]) if is_open else self.names
            self.fit = models.fit_of(regression, builder.size, models.choose_width(builder, own) if is_open else None)
        self._customs = ConventionLookup(
            builder, self.named_model, self.model, self.fit, self._near, self.names, self.has_matrices
        )

    def _with_bodies(self, terms: list[Term]) -> list[Term]:
        """The terms, and the bodies of the document's definitions behind them."""
        seen: set[str] = set()
        for term in terms:
            calls = [definition_key(part) for part in term.walk() if part.op == Op.CALL] if Op.CALL in term.ops else []
            for key in (*sorted(term.names), *calls):
                if key not in seen and len(seen) < _MAX_NAMES:
                    seen.add(key)
                    near = [
                        each
                        for each in stated_definitions(self.builder, key)[:1]
                        if self._is_near(each) or self._is_distinctive(each)
                    ]
                    terms += [each.body for each in near if each.body]
        return terms

    @staticmethod
    def _is_distinctive(meaning: DefinitionFact) -> bool:
        """Whether its symbol has a label, as β̂* has, and so is hardly put to another use."""
        return meaning.head.op == Op.SYM and bool(meaning.head.data.above)

    def _is_near(self, meaning: DefinitionFact) -> bool:
        """Whether it is stated for this step. One that comes later is so only if it is a plain definition, close by."""
        builder = self.builder
        if meaning.span.start > builder.position:
            return not meaning.is_checked and builder.formula.extents.passage.covers(meaning.span.start)
        return meaning.span.covers(builder.position)

    def _shows_design(self) -> bool:
        """X'X written out by its sums shows that X is the design of a straight line."""
        is_written_out = any(
            Op.MATRIX in term.ops and not term.ops.isdisjoint((Op.SUM, Op.MEAN)) for term in self._near
        )
        return is_written_out and "X" in self.names

    def read(self, term: Term) -> Term:
        """The term with its functions written out. Its symbols are given their meanings on the way."""
        builder = self.builder
        if not term.ops.isdisjoint((Op.CALL, Op.DIFF)) or not term.names.isdisjoint(("n", "N")) or self.has_matrices:
            term = rewrite(term, self._part)
        if has_moments(term) and not self.has_matrices:
            term = samples.with_sample_moments(builder, term, self._near, has_model=self.model is not None)
        for name in sorted(term.names):
            self.define(name)
        return term

    def define(self, name: Symbol) -> None:
        builder = self.builder
        if name in builder.seen:
            return
        builder.seen.add(name)
        question, options = self._options(name)
        body, source, meaning = builder.choose(question, options)
        if body is None or len(builder.seen) > _MAX_NAMES:
            builder.unread_symbols.update([name] * (meaning is not None or body is not None))
            return
        head = meaning.head if meaning else sym(name, *(i, j)[: name.slots])
        body = self.read(body)
        if name in builder.reach(body):
            builder.unread_symbols.add(name)
        else:
            builder.define(Definition(head, body), source, meaning)

    def _options(self, name: Symbol) -> tuple[str, list[CandidateMeaning]]:
        """What a symbol may mean, the likeliest first, and the name of that question."""
        position, model = self.builder.position, self.model
        meanings = stated_definitions(self.builder, name)
        customary = self._customs.options(name)
        convention = self._customs.convention(name)[0] if customary else None
        if model and (name in model.regression.names or (convention and convention.is_standard)):
            # A model takes its letters back from whatever they meant before, and does not have them changed in arrears.
            since = model.fact.span.start if model.fact else self.builder.formula.extents.division.start
            end = self.builder.formula.extents.paragraph.end
            meanings = [each for each in meanings if each.link is None or since <= each.span.start < end]
            if name in model.regression.names:
                kept = [
                    each
                    for each in meanings
                    if each.body and (each.written_in.covers(position) or each.span.start > position)
                ]
                others = [
                    CandidateMeaning(each.body, "guess", each) for each in meanings if each.body and each not in kept
                ]
                meanings, customary = kept, [*(customary or [CandidateMeaning(None, "convention")]), *others]
        stated = [CandidateMeaning(each.body, "stated" if self._is_near(each) else "guess", each) for each in meanings]
        stated[1:] = [each._replace(source="guess") for each in stated[1:]]
        if not stated:
            return (convention.group if convention else "") or name, customary or [CandidateMeaning(None, "convention")]
        first, guesses = meanings[0], [each._replace(source="guess") for each in customary if each.body]
        if stated[0].source == "guess" and convention and (convention.is_usual or convention.group == "case"):
            return name, [*customary, *stated]
        is_settled = first.written_in.covers(position) and not first.is_checked
        return name, stated[:1] if is_settled else [*stated, *guesses, CandidateMeaning(None, "convention")]

    def _part(self, term: Term) -> Term:
        builder = self.builder
        if term.op == Op.CALL:
            return self._applied(term)
        if term.op == Op.DIFF:
            return self._derivative(term)
        if term.op == Op.MUL and self.has_matrices and ZERO in term.args:
            return ZERO  # A zero matrix has whatever shape fits.
        if term.op == Op.ADD and self.has_matrices:
            return self._broadcast(term)
        is_other_size = term.op == Op.SYM and term.data in ("n", "N") and builder.size.data in ("n", "N", "T")
        if is_other_size and term is not builder.size and builder.choose("size", [False, True]):
            builder.depend_on(f"{term.data} is the sample size {builder.size.data}", "guess")
            return builder.size
        return term

    def _broadcast(self, term: Term) -> Term:
        """In y - ȳ the mean is taken from every entry."""
        plain = [arg.args[0] if arg.op == Op.NEG else arg for arg in term.args]
        if not any(each.op == Op.SYM and not each.args and each.data.letter in ("x", "y", "Y") for each in plain):
            return term
        ones = node(Op.ONES, self.builder.size)
        return term.with_args(
            [arg * ones if each.op == Op.MEAN else arg for arg, each in zip(term.args, plain, strict=True)]
        )

    def _derivative(self, term: Term) -> Term:
        """The derivative of what is not known to depend on the variable is unknown, and not simply 0."""
        function, variable = term.args
        if function.op == Op.SYM and not stated_definitions(self.builder, function.data):  # Q may stand for Q(a, b).
            function = next((each.head for each in stated_definitions(self.builder, f"{function.data}()")), function)
        body = self.read(function)
        term = term.with_args([body, variable]) if function is not term.args[0] else term
        letter = variable.args[0] if variable.op == Op.POW else variable
        reach, model = self.builder.reach(body), self.model
        has_error = model is not None and any(name.whole == model.regression.error for name in reach)
        if letter.op == Op.SYM and reach.isdisjoint(
            self.builder.unknown_calls | self.builder.unread_symbols - {letter.data}
        ):
            if letter.data in reach or has_error or not reach:
                return term
            # In ∂Q(b̂)/∂b the hat only says where the derivative is taken.
            for twin in (letter.data.with_accent(HAT), letter.data.with_accent("")):
                if twin in reach:
                    return term.with_args([body, substitute(variable, {letter: sym(twin, *letter.args)})])
            if model and reach <= model.regression.names | self.builder.size.names:
                return term
        return self._unknown(Term(Op.CALL, term.args, r"\partial"))

    def _applied(self, call: Term) -> Term:
        builder, key = self.builder, definition_key(call)
        meanings = [each for each in stated_definitions(builder, key) if len(each.head.args) == len(call.args)]
        if all(builder.formula.extents.passage.covers(each.span.start) for each in meanings):
            # Of two formulas for one function, the one that can be followed comes first.
            meanings.sort(key=lambda each: each.body is None or Op.CALL in each.body.ops)
        options = [
            CandidateMeaning(each.body, "stated" if self._is_near(each) and not k else "guess", each)
            for k, each in enumerate(meanings)
        ]
        if not options and call.args and (convention := conventions.of_function(call.data, call.args, self.fit)):
            source: FactSource = "convention" if convention.is_usual else "guess"
            options = [CandidateMeaning(body, "guess" if k else source) for k, body in enumerate(convention.readings)]
        if not options or key in builder.unknown_calls:
            return self._unknown(call)
        body, source, meaning = builder.choose(
            key, options + [CandidateMeaning(None, "convention")] * (options[0].source == "guess")
        )
        if body is None or not has_value(body):
            return self._unknown(call)
        builder.dependencies[key] = Dependency(Definition(meaning.head if meaning else call, body), source, meaning)
        builder.unknown_calls.add(key)  # While its body is read, a call of itself is unknown.
        body = self.read(body)
        builder.unknown_calls.discard(key)
        return self._at_arguments(body, meaning.head, call) if meaning else body

    def _at_arguments(self, body: Term, head: Term, call: Term) -> Term:
        """A function's body at the arguments of a call. They reach into the definitions that it uses."""
        builder = self.builder
        changed = {old: new for old, new in zip(head.args, call.args, strict=True) if old is not new}
        moved = frozenset().union(*[old.names for old in changed])
        subscripts = {letter for name in builder.reach(body) for letter in name.below}
        if changed and (
            moved & subscripts or builder.reach(body) & builder.calls.keys() or any(each.free for each in changed)
        ):
            return self._unknown(call)  # An argument stands where it cannot be replaced.

        def unfolded(part: Term) -> Term:
            definition = builder.definitions.get(part.data) if part.op == Op.SYM and part.data not in moved else None
            return rewrite(definition.at(part.args), unfolded) if definition and builder.reach(part) & moved else part

        def at_itself(part: Term) -> Term:
            """E[Y | X = x], at x = X, is E[Y | X]."""
            return part.args[0] if part.op == Op.EQ and part.args[0] is part.args[1] else part

        return rewrite(substitute(rewrite(body, unfolded), changed), at_itself) if changed else body

    def _unknown(self, call: Term) -> Term:
        """The value of a function of which nothing is known is a quantity like any other."""
        slots = by_key(call.free)
        blank = dict.fromkeys(slots, index("·")) if len(slots) == 1 else {}
        arguments = [to_latex(substitute(arg, blank)) if has_value(arg) else arg.key for arg in call.args]
        name = Symbol(f"{call.data}({', '.join(arguments)})".replace("#", ""), below="#" * len(slots))
        self.builder.unknown_calls.add(name)
        self.builder.seen.add(name)
        self.builder.calls[name] = call
        return sym(name, *slots)
