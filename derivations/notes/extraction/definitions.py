"""Equations that give a symbol or a function its meaning. Whether one does is told by its form and its words alone."""

from collections import defaultdict
from collections.abc import Sequence

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import LeadCue, TokenisedSentence
from derivations.notes.facts import FOREVER, DefinitionFact, Role, definition_key
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedFormula, ParsedSide, Span
from derivations.notes.parsing.term_forms import as_definition, has_measured_decimal, has_moments, has_value, is_number
from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.operators import Op
from derivations.terms.regression import Fit
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import N, Term

_DEFINING_SIGNS = (":=", "=:", "≡")
# R², the correlation and the hat matrix are what they are, even where the text says "define".
_STATISTICS = ("R", "r", "H")
_LETTERS = {letter: Symbol(letter).member for letter in "xyzXYZ"}


def _is_marked(link: ChainLink) -> bool:
    return link.sign in _DEFINING_SIGNS or link.label.lower().strip(". ") in ("def", r"\delta", r"\triangle")


class DefinitionReader:
    def __init__(self, found: FactCollector, sentences: Sequence[TokenisedSentence]) -> None:
        self.found = found
        # Where each symbol is defined in so many words, so that a theorem may come before its definitions.
        self._announced: defaultdict[str, list[int]] = defaultdict(list)
        # Every formula that the document gives for each symbol.
        self._bodies: defaultdict[str, set[Term | None]] = defaultdict(set)
        for prose in sentences:
            for at, formula in prose.formulas():
                for link in formula.links[:1]:
                    is_explicit = link.is_first and (prose.leads[at] == "define" or _is_marked(link))
                    if definition := as_definition(link.left.term, link.right.term) if link.is_first else None:
                        self._bodies[definition_key(definition[0])].add(definition[1])
                    if is_explicit and (definition := as_definition(link.left.term, None)):
                        self._announced[definition_key(definition[0])].append(link.position)

    def convention(self, head: Term) -> Convention | None:
        """What the symbol or function customarily means here, unless it is usually arbitrary."""
        fits = [Fit(model) for model in self.found.regressions]
        if head.op == Op.CALL:
            return conventions.of_function(head.data, head.args, next(iter(fits), None)) if head.args else None
        of_fits = (conventions.of_fit(head.data, fit) for fit in fits)
        known = next(filter(None, of_fits), None) or conventions.of_sequences(head.data, _LETTERS, N)
        return known if known and known.readings[0] else None

    def has_meaning(self, term: Term) -> bool:
        return bool(self.found.definitions.get(definition_key(term))) or self.convention(term) is not None

    def is_data(self, name: str, formula: ParsedFormula) -> bool:
        """Whether it is a size, or a variable or parameter of the model. An equation for one defines nothing."""
        if (
            name in ("n", "N")
            or name in formula.section.vocabulary.indices
            or name in formula.section.vocabulary.size.names
        ):
            return True
        stated = [each.regression for each in self.found.models[-2:] if each.span.covers(formula.position)]
        # X and β may be spelled out, as blocks or by entries.
        return any(
            name in model.names | {r"\sigma"}
            and not (model.is_matrix and name in (*model.parameters, *model.regressor_names))
            for model in stated
        )

    def read_labels(self, formula: ParsedFormula) -> None:
        """A new symbol under a brace names what is above it."""
        for side in formula.sides:
            for body, label in side.labels:
                is_new = label.op == Op.SYM and not self.has_meaning(label) and not self.is_data(label.data, formula)
                if is_new and has_value(body) and (definition := as_definition(label, body)):
                    span, place = (
                        Span(formula.position, formula.extents.block.end),
                        side.maths.place(side.start, side.end),
                    )
                    head, written_in = definition[0], formula.extents.block
                    self.found.add_definition(
                        DefinitionFact(span=span, place=place, head=head, body=definition[1], written_in=written_in)
                    )

    def read(self, prose: TokenisedSentence, formula: ParsedFormula, link: ChainLink, lead: LeadCue) -> Role | None:
        """The role of a link that has the form of a definition, and None for any other."""
        if link.sign not in EQUALITY_SIGNS:
            return None
        if link.is_first and link.sign != "=:" and (definition := as_definition(link.left.term, link.right.term)):
            return self._define(prose, formula, link, lead, *self._with_parameters(definition, link), link.right)
        definition = as_definition(link.right.term, link.left.term) if link.is_last and link.left.term else None
        if definition and (link.sign in ("=:", "≡") or self._is_named_here(definition[0], link)):
            return self._define(prose, formula, link, "define", *definition, link.left)
        return None

    def _is_named_here(self, head: Term, link: ChainLink) -> bool:
        """A chain may end in a new symbol, which the text goes on to use."""
        left, name = link.left.term, head.data
        is_formula = left is not None and left.op != Op.SYM and not has_moments(left) and not is_number(left)
        is_new = name not in self.found.used and name not in self._announced and not self.has_meaning(head)
        return is_formula and is_new and self.found.text.symbol_counts[name] > 1 and not link.stands_alone

    @staticmethod
    def _with_parameters(definition: tuple[Term, Term | None], link: ChainLink) -> tuple[Term, Term | None]:
        """In Q(b) = Σ e_i² = Σ (y_i - b x_i)², the body is the first side that shows the parameters."""
        head, body = definition
        if head.op != Op.CALL or body is None:
            return definition
        return head, next((side.term for side in link.chain[1:] if side.term and head.names <= side.term.names), body)

    def _define(
        self,
        prose: TokenisedSentence,
        formula: ParsedFormula,
        link: ChainLink,
        lead: LeadCue,
        head: Term,
        body: Term | None,
        side: ParsedSide,
    ) -> Role | None:
        is_explicit = lead == "define" or _is_marked(link)
        if body and (is_number(body) or has_measured_decimal(body) or lead in ("if", "null")):
            return None
        if head.op == Op.SYM and (self.is_data(head.data, formula) or link.right.term is head):
            return None
        if head.op == Op.CALL and body and any(part.op == Op.CALL and part.data == head.data for part in body.walk()):
            return None  # It relates one value of a function to another.
        if head.op == Op.CALL and any(arg.op == Op.SYM and arg.data.above == "*" for arg in head.args):
            return None  # The value of a function at its optimum.
        is_led = is_explicit or lead in ("where", "suppose")
        key, extents = definition_key(head), formula.extents
        earlier = [each for each in self.found.definitions.get(key, ())[-1:] if each.span.start <= link.position]
        is_unsquared = head.data in ("R", "S") and any(each.term is head for each in (link.left, link.right))
        convention = None if is_unsquared else self.convention(head)
        if body is None or not has_value(body):
            # An estimate as the argument of a minimum is what convention has already.
            is_listed = body is not None and body.op == Op.LIST
            if not (convention or is_listed) and (is_led or not earlier):
                self._enter(prose, formula, link, is_led, head, None, side)
            return (
                "definition"
                if is_led or (body is not None and body.op == Op.CALL) or self._is_new(head, lead)
                else None
            )
        if not is_led:
            # One letter, such as f, serves for one example of a function after another.
            is_reusable = head.op == Op.CALL and head.data in "fghuv" and lead != "then"
            is_restated = (
                any(each.written_in.covers(link.position) and each.body for each in earlier) and not is_reusable
            )
            earlier = [] if is_reusable else earlier
            is_early = any(link.position < later < extents.passage.end for later in self._announced[key][-3:])
            # A bare parameter, or one letter set equal to another, is far more often a condition or a result.
            is_condition = body.op == Op.SYM or (
                head.op == Op.SYM and head.data.is_greek and not (head.args or head.data.accents)
            )
            if is_restated or (is_early and not earlier) or (is_condition and not convention):
                return None
        is_standard = convention is not None and convention.is_standard
        if convention and body is convention.readings[0] and self._is_estimate(head):
            # The least-squares formula names the method as well as words do.
            self.found.add_topic("least_squares", Span(extents.paragraph.start, extents.division.end))
        is_statistic = is_standard and head.op == Op.SYM and head.data.letter in _STATISTICS
        is_result = lead == "then" and not is_explicit and convention is not None and convention.is_usual
        if (is_result or is_statistic or (is_standard and not is_explicit)) and not self._brings_in_a_symbol(
            body, formula
        ):
            return "naming" if is_led else None
        is_plain = (is_led or (self._is_new(head, lead) and not earlier)) and not convention
        self._enter(prose, formula, link, is_led, head, body, side, is_checked=not (is_plain or is_led))
        return "definition" if is_plain else "announced" if is_led else "naming"

    def _is_estimate(self, head: Term) -> bool:
        return any(head.data in model.estimates for model in self.found.regressions)

    def _is_new(self, head: Term, lead: LeadCue) -> bool:
        """Whether the symbol is first met here, and is no estimate or other result that the text has arrived at."""
        is_estimate = head.data.accent == HAT and head.data.is_greek if head.op == Op.SYM else head.data.startswith(HAT)
        # An abbreviation, such as ATE, names a quantity that was known before it had a formula.
        is_result = lead in ("then", "solve") or is_estimate or (head.op == Op.SYM and head.data.is_word)
        return not is_result and definition_key(head) not in self.found.used and not self.convention(head)

    def _brings_in_a_symbol(self, body: Term, formula: ParsedFormula) -> bool:
        """Whether a formula for a standard statistic has weights or a penalty, and so is for something else."""
        symbols = [part for part in body.walk() if part.op == Op.SYM]
        known = frozenset().union(*[model.names for model in self.found.regressions])
        return any(
            not self.has_meaning(each)
            and not self.is_data(each.data, formula)
            and each.data not in known
            and each.data.other_case not in known
            and each.data.letter not in ("p", "k", "K", r"\sigma")
            and not self._announced.get(each.data)
            and not conventions.of_fit(each.data, Fit(self.found.regressions[0]))
            for each in symbols
            if self.found.regressions
        )

    def _enter(
        self,
        prose: TokenisedSentence,
        formula: ParsedFormula,
        link: ChainLink,
        is_led: bool,
        head: Term,
        body: Term | None,
        side: ParsedSide,
        is_checked: bool = False,
    ) -> None:
        """A definition holds from then on if it is announced, is of an abbreviation, or has no rival.

        Any other is only a guess past its section, and so is one in an example or a theorem past that.
        """
        extents, is_set_apart = formula.extents, prose.sentence.is_set_apart or "if" in prose.cues
        written_in = extents.block if is_set_apart else extents.passage
        convention = self.convention(head)
        is_sole = self._bodies[definition_key(head)] <= {body} or (head.op == Op.SYM and head.data.is_word)
        is_sole = is_sole and not (convention and convention.is_usual)
        end = extents.block.end if is_set_apart else FOREVER if is_led or is_sole else extents.division.end
        span = Span(extents.sentence.start if is_led else link.position, end)
        self.found.add_definition(
            DefinitionFact(
                span=span,
                guessed_until=FOREVER,
                place=link.place,
                link=link,
                head=head,
                body=body,
                side=side,
                written_in=written_in,
                is_checked=is_checked,
            )
        )
