"""Decide whether an equation defines a symbol or a function, from its form and the words before it alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.domains import stated_domain
from derivations.notes.extraction.prose import LeadCue, TokenisedSentence
from derivations.notes.extraction.qualifiers import may_not_hold_as_written
from derivations.notes.facts import FOREVER, DefinitionFact, Role, definition_key
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedFormula, ParsedSide, Span
from derivations.notes.parsing.term_forms import (
    DISTRIBUTION_FUNCTIONS,
    as_definition,
    has_events,
    has_measured_decimal,
    has_moments,
    has_value,
    is_closed_formula,
    is_likelihood,
    is_number,
    is_root_of_either_sign,
)
from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.conventions.extra_sums import is_sum_of_squares_call
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.operators import Op
from derivations.terms.symbol import HAT, Symbol, symbol
from derivations.terms.term import N, Term, node, untransposed

_DEFINING_SIGNS = (":=", "=:", "≡")
# R², the correlation and the hat matrix keep their standard meanings, even where the text says "define".
_STANDARD_STATISTICS = ("R", "r", "H")
_DATA_SEQUENCES = {letter: Symbol(letter).member for letter in "xyzXYZ"}


class _PossibleDefinition(NamedTuple):
    """A link that has the form `head = body`, with its context. `side` is where the body is written."""

    prose: TokenisedSentence
    formula: ParsedFormula
    link: ChainLink
    lead: LeadCue
    head: Term
    body: Term | None
    side: ParsedSide

    @property
    def is_explicit(self) -> bool:
        """True if a word such as "define", or a sign such as :=, calls it a definition."""
        return self.lead == "define" or _has_defining_sign(self.link)

    @property
    def is_introduced(self) -> bool:
        """True if it is explicit, or follows "where" or "suppose"."""
        return self.is_explicit or self.lead in ("where", "suppose")


class DefinitionReader:
    """Decides which equations of a document define a symbol or function, and records those definitions in `found`.

    Give it the document's steps in order.
    """

    def __init__(self, found: FactCollector, sentences: Sequence[TokenisedSentence]) -> None:
        self._found = found
        # The positions at which each symbol is explicitly defined. A theorem may come before its definitions.
        self._explicit_positions: defaultdict[str, list[int]] = defaultdict(list)
        # Every formula that the document gives for each symbol.
        self._bodies: defaultdict[str, set[Term | None]] = defaultdict(set)
        for prose in sentences:
            for at, formula in prose.formulas():
                if formula.links and formula.links[0].is_first:
                    self._survey(formula.links[0], prose.leads[at])

    def _survey(self, link: ChainLink, lead: LeadCue) -> None:
        """Note the first link of a chain ahead of the main pass, so that earlier links can take it into account."""
        if definition := as_definition(link.left.term, link.right.term):
            self._bodies[definition_key(definition[0])].add(definition[1])
        if (lead == "define" or _has_defining_sign(link)) and (definition := as_definition(link.left.term, None)):
            self._explicit_positions[definition_key(definition[0])].append(link.position)

    def has_meaning(self, term: Term) -> bool:
        """True if the text so far, or a convention, gives this symbol or function a meaning."""
        return bool(self._found.definitions.get(definition_key(term))) or self._convention(term) is not None

    def is_factorisation(self, link: ChainLink) -> bool:
        """True if the step introduces a matrix factorisation, such as X = QR, whose factors are new letters.

        The text nearby must also speak of matrices of a special kind.
        """
        left, right, found = link.left.term, link.right.term, self._found
        if not (left and right and link.stands_alone and link.sign == "=" and right.op == Op.MUL):
            return False
        letters = [untransposed(each) for each in right.args]
        if not all(each.op == Op.SYM and each.data.is_capital and not each.args for each in letters):
            return False
        start = found.text.formulas[link.position].extents.section.start
        earlier = [each for each in found.text.links[max(link.number - 40, 0) : link.number] if each.position >= start]
        are_new = right.names.isdisjoint(left.names.union(*[each.names for each in earlier]))
        is_hinted = any(each.span.covers(link.position) for each in found.topics.get("structure", ())[-1:])
        is_hinted &= found.text.formulas[link.position].section.has_matrices
        return are_new and is_hinted and not any(name in found.definitions for name in right.names)

    def read_brace_labels(self, formula: ParsedFormula) -> None:
        r"""Define each new symbol that labels an \underbrace in the formula as the expression above that brace."""
        block = formula.extents.block
        for side in formula.sides:
            for braced, label in side.labels:
                is_new = label.op == Op.SYM and not self.has_meaning(label) and not self._is_data(label.data, formula)
                if is_new and has_value(braced) and (definition := as_definition(label, braced)):
                    head, body = definition
                    span, place = Span(formula.position, block.end), side.maths.place(side.start, side.end)
                    fact = DefinitionFact(span=span, place=place, head=head, body=body, written_in=block)
                    self._found.add_definition(fact)

    def read(self, prose: TokenisedSentence, formula: ParsedFormula, link: ChainLink, lead: LeadCue) -> Role | None:
        """If the step `link` may define a symbol or function, record that, and return how the step is to be treated.

        "definition" is taken as given. "naming" is a formula that may also be a claim, and so is checked; "announced"
        is the same after a word such as "define". Return None if the step defines nothing. `lead` is the keyword before
        it.
        """
        if link.sign not in EQUALITY_SIGNS:
            return None
        if definition := self._likelihood_by_its_logarithm(link, formula):
            self._record(_PossibleDefinition(prose, formula, link, lead, *definition, link.right), definition[1])
            return "definition"
        if link.is_first and link.sign != "=:" and (definition := as_definition(link.left.term, link.right.term)):
            head, body = definition[0], _body_with_parameters(*definition, link)
            return self._role(_PossibleDefinition(prose, formula, link, lead, head, body, link.right))
        # The defined symbol may also stand on the right, at the end of a chain.
        definition = as_definition(link.right.term, link.left.term) if link.is_last and link.left.term else None
        if definition and (link.sign in ("=:", "≡") or self._names_the_result(definition[0], link)):
            return self._role(_PossibleDefinition(prose, formula, link, "define", *definition, link.left))
        return None

    def _likelihood_by_its_logarithm(self, link: ChainLink, formula: ParsedFormula) -> tuple[Term, Term | None] | None:
        """Return L and exp(s) for log L = s or log f(x) = s, unless this section or these letters define it."""
        left, right = link.left.term, link.right.term
        if not (link.is_first and left and right and left.op == Op.LOG):
            return None
        is_density = left.args[0].op == Op.CALL and left.args[0].data == "f"
        if not (is_density or is_likelihood(left.args[0])):
            return None
        name = left.args[0].data
        latest = [each for key in (name, f"{name}()") for each in self._found.definitions.get(key, ())[-1:]]
        is_in_the_section = any(formula.extents.section.covers(each.span.start) for each in latest)
        has_these_letters = any(each.body and right.names <= each.body.names for each in latest)
        if not has_value(right) or is_in_the_section or has_these_letters:
            return None
        return as_definition(left.args[0], node(Op.EXP, right))

    def _convention(self, head: Term) -> Convention | None:
        """Return what the symbol or function conventionally means here, or None if it is usually arbitrary."""
        fits = [FitFormulas(model) for model in self._found.regressions]
        if head.op == Op.CALL:
            return conventions.of_function(head.data, head.args, next(iter(fits), None)) if head.args else None
        of_fits = (conventions.of_fit(head.data, fit) for fit in fits)
        known = next(filter(None, of_fits), None) or conventions.of_sequences(head.data, _DATA_SEQUENCES, N)
        return known if known and known.readings[0] else None

    def _is_data(self, name: str, formula: ParsedFormula) -> bool:
        """True for a size, an index, or a variable or parameter of the model. An equation for one defines nothing."""
        vocabulary = formula.section.vocabulary
        if name in ("n", "N") or name in vocabulary.indices or name in vocabulary.size.names:
            return True
        stated = [each.regression for each in self._found.models[-2:] if each.span.covers(formula.position)]
        # X and β may be spelled out, as blocks or by entries.
        return any(
            name in model.names | {r"\sigma"}
            and not (model.is_matrix and name in (*model.parameters, *model.regressor_names))
            for model in stated
        )

    def _names_the_result(self, head: Term, link: ChainLink) -> bool:
        """True if a chain ends in the new symbol `head`, which the text goes on to use."""
        left, name = link.left.term, head.data
        if link.stands_alone or left is None or left.op == Op.SYM or has_moments(left) or is_number(left):
            return False
        is_new = name not in self._found.used_symbols and name not in self._explicit_positions
        return is_new and self._found.text.symbol_counts[name] > 1 and not self.has_meaning(head)

    def _role(self, possible: _PossibleDefinition) -> Role | None:
        """Return the role of a link that has the form of a definition, and record it if it may be one."""
        if self._cannot_define(possible):
            return None
        link, head, body, is_introduced = possible.link, possible.head, possible.body, possible.is_introduced
        latest = self._found.definitions.get(definition_key(head), ())[-1:]
        earlier = next((each for each in latest if each.span.start <= link.position), None)
        # R² and S² have conventions, but a bare R or S could be anything.
        is_unsquared = head.data in ("R", "S") and any(each.term is head for each in (link.left, link.right))
        convention = None if is_unsquared else self._convention(head)
        if body is None or not has_value(body):
            return self._role_without_a_body(possible, convention, earlier)
        if self.is_factorisation(link):
            self._record(possible, body)
            return "definition"
        is_derived = not is_introduced and self._is_derived_function(possible)
        if is_derived or (not (convention or possible.is_explicit) and self._names_an_optimum(possible)):
            self._record(possible, body, is_checked=True)
            return "naming"
        if not is_introduced:
            # One letter, such as f, serves for one example of a function after another.
            is_reused = head.op == Op.CALL and (head.data in "fghuv" or self._has_its_density_next(possible))
            if is_reused and possible.lead != "then":
                earlier = None
            if self._is_restated(possible, earlier) or (_looks_like_a_condition(head, body) and not convention):
                return None
        if convention:
            self._note_least_squares_formula(possible, convention)
            if _keeps_its_convention(possible, convention) and not self._has_foreign_symbol(body, possible.formula):
                return "naming" if is_introduced else None
        is_plain = not convention and (is_introduced or (self._is_new(possible) and not earlier))
        self._record(possible, body, is_checked=not (is_plain or is_introduced))
        if is_plain:
            return "definition"
        return "announced" if is_introduced else "naming"

    def _names_an_optimum(self, possible: _PossibleDefinition) -> bool:
        """True if the subject is the c* or ĉ of a function of c that the text is minimising or maximising."""
        objectives = [each for each in self._found.objectives[-4:] if each.span.covers(possible.link.position)]
        return any(each.is_solved_by(possible.head) for each in objectives)

    def _is_derived_function(self, possible: _PossibleDefinition) -> bool:
        """True if the subject is g⁻¹(x), or a density f(x), and the passage has just given a formula for g or F."""
        head = possible.head
        if head.op != Op.CALL or len(head.args) != 1:
            return False
        name = symbol(head.data)
        parent = name.with_above("") if name.above == "-1" else DISTRIBUTION_FUNCTIONS.get(name)
        own = self._found.definitions.get(definition_key(head), ())[-1:]
        return any(
            is_closed_formula(each.body) and each.written_in.covers(possible.link.position)
            for each in self._found.definitions.get(f"{parent}()", ())[-1:]
            if not own or own[0].span.start < each.span.start
        )

    def _has_its_density_next(self, possible: _PossibleDefinition) -> bool:
        """True if the subject is a distribution function F(x), and the next relation is a formula for f(x)."""
        following = self._found.text.links[possible.link.number + 1 : possible.link.number + 2]
        subjects = (each.left.term for each in following if each.left.term and each.left.term.op == Op.CALL)
        return any(DISTRIBUTION_FUNCTIONS.get(each.data) == possible.head.data for each in subjects)

    def _cannot_define(self, possible: _PossibleDefinition) -> bool:
        """True if the link is a value, a condition or a property, whatever its symbol has meant so far."""
        head, body = possible.head, possible.body
        if body and body.op == Op.MATRIX and possible.lead == "if" and head.op == Op.SYM and body.names:
            return False  # "If A = [B C]" names the blocks of A.
        if body and (is_number(body) or has_measured_decimal(body) or possible.lead in ("if", "null")):
            return True
        if body and any(part.op == Op.CALL and part.data in ("O", "o") for part in body.walk()):
            return True  # An expansion with a remainder is about a function that has been defined.
        if body and Op.COLUMN in body.ops and head.op == Op.SYM and head.data.member in body.names:
            return False  # The model's data are gathered into a vector or a design matrix.
        if head.op == Op.SYM:
            # A parameter that has been used before is identified by a formula in a typical unit, and not defined by it.
            if head.data.is_greek and body and body.free - head.free and head.data in self._found.used_symbols:
                return True
            return self._is_data(head.data, possible.formula) or possible.link.right.term is head
        if is_sum_of_squares_call(head) and all(arg.op == Op.SYM and arg.data.is_capital for arg in head.args):
            return True  # SSE(X_1) is the sum for that regressor, and no function of X_1.
        is_recurrence = body is not None and any(part.op == Op.CALL and part.data == head.data for part in body.walk())
        is_at_optimum = any(arg.op == Op.SYM and arg.data.above == "*" for arg in head.args)
        return is_recurrence or is_at_optimum

    def _role_without_a_body(
        self, possible: _PossibleDefinition, convention: Convention | None, earlier: DefinitionFact | None
    ) -> Role | None:
        """Return the role of a definition whose right side is unreadable, a list or an extremum."""
        body = possible.body
        is_list = body is not None and body.op == Op.LIST
        # An estimate that is defined as an argmin is what convention has already, so the convention is kept.
        if not (convention or is_list) and (possible.is_introduced or not earlier):
            self._record(possible, None)
        is_extremum = body is not None and body.op == Op.CALL
        return "definition" if possible.is_introduced or is_extremum or self._is_new(possible) else None

    def _is_restated(self, possible: _PossibleDefinition, earlier: DefinitionFact | None) -> bool:
        """True if the same passage has the symbol's real definition: an earlier one, or else an explicit later one."""
        position = possible.link.position
        if earlier:
            return earlier.body is not None and earlier.written_in.covers(position)
        explicit = self._explicit_positions[definition_key(possible.head)][-3:]
        return any(position < later < possible.formula.extents.passage.end for later in explicit)

    def _note_least_squares_formula(self, possible: _PossibleDefinition, convention: Convention) -> None:
        """Record the topic "least_squares" if the link gives an estimate its least-squares formula."""
        is_estimate = any(possible.head.data in model.estimates for model in self._found.regressions)
        if is_estimate and possible.body is convention.readings[0]:
            extents = possible.formula.extents
            self._found.add_topic("least_squares", Span(extents.paragraph.start, extents.division.end))

    def _is_new(self, possible: _PossibleDefinition) -> bool:
        """True if the symbol is first met here, and is no estimate or other result that the text has arrived at."""
        head = possible.head
        is_estimate = head.data.accent == HAT and head.data.is_greek if head.op == Op.SYM else head.data.startswith(HAT)
        # An abbreviation, such as ATE, names a quantity that was known before it had a formula.
        is_result = possible.lead in ("then", "solve") or is_estimate or (head.op == Op.SYM and head.data.is_word)
        is_result |= head.data in ("Bias", "MSE") and any(name.is_capital for name in head.names)
        return not is_result and definition_key(head) not in self._found.used_symbols and not self._convention(head)

    def _has_foreign_symbol(self, body: Term, formula: ParsedFormula) -> bool:
        """True if a formula for a standard statistic has an unexplained symbol, such as a weight or a penalty."""
        regressions = self._found.regressions
        if not regressions:
            return False
        of_models = frozenset().union(*[model.names for model in regressions])

        def is_explained(symbol: Term) -> bool:
            name = symbol.data
            if name in of_models or name.other_case in of_models or name.letter in ("p", "k", "K", r"\sigma"):
                return True
            if self._explicit_positions.get(name) or self._is_data(name, formula) or self.has_meaning(symbol):
                return True
            return conventions.of_fit(name, FitFormulas(regressions[0])) is not None

        return not all(is_explained(part) for part in body.walk() if part.op == Op.SYM)

    def _record(self, possible: _PossibleDefinition, body: Term | None, is_checked: bool = False) -> None:
        """Record the definition with its scope. After the end of its span it remains a guess.

        One in a theorem, an example or an "if" sentence is stated for that block. Any other is stated for the rest of
        the document if it is introduced or has no rival, and otherwise for its section. One that the next words
        change or limit is a guess from the start.
        """
        extents, link = possible.formula.extents, possible.link
        if possible.prose.sentence.is_set_apart or "if" in possible.prose.cues:
            written_in, end = extents.block, extents.block.end
        elif possible.is_introduced or self._has_no_rival(possible.head, body):
            written_in, end = extents.passage, FOREVER
        else:
            written_in, end = extents.passage, extents.division.end
        start = extents.sentence.start if possible.is_introduced else link.position
        if may_not_hold_as_written(possible.prose, possible.formula, possible.head.free):
            end = start
        self._found.add_definition(
            DefinitionFact(
                span=Span(start, end),
                guessed_until=FOREVER,
                place=link.place,
                link=link,
                head=possible.head,
                body=body,
                side=possible.side,
                written_in=written_in,
                is_checked=is_checked,
                domain=stated_domain(possible.prose, possible.formula, possible.head),
                has_unknown_sign=is_root_of_either_sign(possible.head, link.left.term, link.right.term),
            )
        )

    def _has_no_rival(self, head: Term, body: Term | None) -> bool:
        """True if the symbol has no usual convention, and is an abbreviation or is given no other formula."""
        convention = self._convention(head)
        if convention and convention.is_usual:
            return False
        return self._bodies[definition_key(head)] <= {body} or (head.op == Op.SYM and head.data.is_word)


def _has_defining_sign(link: ChainLink) -> bool:
    """True for :=, =: and ≡, and for an equals sign with "def" or a triangle above it."""
    return link.sign in _DEFINING_SIGNS or link.label.lower().strip(". ") in ("def", r"\delta", r"\triangle")


def _body_with_parameters(head: Term, body: Term | None, link: ChainLink) -> Term | None:
    """Return the first side that shows a function's parameters: the last in Q(b) = Σ e_i² = Σ (y_i − b x_i)²."""
    if head.op != Op.CALL or body is None:
        return body
    return next((side.term for side in link.chain[1:] if side.term and head.names <= side.term.names), body)


def _looks_like_a_condition(head: Term, body: Term) -> bool:
    """True for one letter set equal to another, or a formula for a bare Greek parameter. These seldom define."""
    is_parameter = head.op == Op.SYM and head.data.is_greek and not (head.args or head.data.accents)
    return body.op == Op.SYM or (is_parameter and not is_likelihood(head) and not has_events(body))


def _keeps_its_convention(possible: _PossibleDefinition, convention: Convention) -> bool:
    """True if the formula is a claim about the symbol's conventional meaning, and gives it no new one."""
    if possible.is_explicit:
        head = possible.head
        return convention.is_standard and head.op == Op.SYM and head.data.letter in _STANDARD_STATISTICS
    return convention.is_standard or (possible.lead == "then" and convention.is_usual)
