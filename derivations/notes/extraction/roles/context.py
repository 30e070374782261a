"""One relation sign together with all that is needed to decide its role."""

from collections.abc import Iterable

from derivations.latex.syntax.sign_labels import LIMIT_SIGNS
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import LeadCue, TokenisedSentence
from derivations.notes.extraction.qualifiers import (
    is_about_errors_alone,
    is_excepted,
    is_limited,
    may_not_hold_as_written,
)
from derivations.notes.extraction.roles.definitions import DefinitionReader
from derivations.notes.facts import PremiseFact, PremiseKind
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedFormula, Span
from derivations.notes.parsing.term_forms import is_numeral
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term

# After one of these cues a relation may be introduced, rather than claimed.
INTRODUCING_CUES: tuple[LeadCue, ...] = ("define", "where", "suppose", "if", "null", "require")


class LinkContext:
    """One step of the notes, such as a = b, with what is needed to classify it as a claim, a definition and so on.

    That is its formula and sentence, the keyword before it (such as "let"), and the facts found so far.
    """

    def __init__(
        self,
        found: FactCollector,
        definitions: DefinitionReader,
        usual_error: Symbol,
        prose: TokenisedSentence,
        formula: ParsedFormula,
        link: ChainLink,
        chain_lead: LeadCue,
    ) -> None:
        self.found, self.definitions, self.usual_error = found, definitions, usual_error
        self.prose, self.formula, self.link, self.extents = prose, formula, link, formula.extents
        self.left, self.right = link.left.term, link.right.term
        # The cue before the whole formula, and the cue that governs this link of it.
        self.chain_lead: LeadCue = chain_lead
        self.lead: LeadCue = _lead_of_link(formula, link, chain_lead)

    def add_premise(self, relation: Term, kind: PremiseKind, span: Span, guessed_until: int = 0) -> None:
        """Record `relation`, stated by this step, as something that other steps may use.

        It is certain within `span`, and a guess from there to the position `guessed_until`. `kind` says what it is,
        such as a hypothesis or a numerical value. Those two are never certain if they are one of several cases.
        """
        link = self.link
        if kind in ("hypothesis", "value") and self._is_one_of_several_cases(relation):
            span, guessed_until = Span(span.start, span.start), max(span.end, guessed_until)
        self.found.premises.append(
            PremiseFact(
                span=span, guessed_until=guessed_until, place=link.place, link=link, relation=relation, kind=kind
            )
        )

    def add_assumptions(self, assumptions: Iterable[Assumption]) -> None:
        """Record distributional assumptions stated by this step, to hold over the text that its sentence governs."""
        for each in assumptions:
            is_qualified = not (each.given or is_about_errors_alone(each)) and self.is_limited_in_words
            self.found.add_stated_assumptions([each], self.prose, self.link.place, self.link, is_qualified)

    @property
    def is_limited_in_words(self) -> bool:
        """True if words such as "given Z" or "among women" may make the step hold only under a condition."""
        return is_limited(self.prose, self._token_index)

    @property
    def _token_index(self) -> int:
        return next(at for at, formula in self.prose.formulas() if formula is self.formula)

    def _is_one_of_several_cases(self, relation: Term) -> bool:
        """True for a = ±2, and for the relation of "a = 3 or …", "unless a = 3", "a = 3 million" and the like."""
        link, prose, at = self.link, self.prose, self._token_index
        if link.left.has_two_signs or link.right.has_two_signs:
            return True
        return (
            prose.is_an_alternative(at)
            or is_excepted(prose, at)
            or may_not_hold_as_written(prose, self.formula, relation.free)
        )

    def is_defined(self, symbol: Term) -> bool:
        """True if the text so far defines the symbol, or if it has a conventional meaning, as SSE and β̂₁ have.

        The data x_i and y_i count as defined only if the text itself defines them.
        """
        is_observation = symbol.data.lower() in ("x_{#}", "y_{#}") and symbol.data not in self.found.definitions
        return not is_observation and self.definitions.has_meaning(symbol)


def _lead_of_link(formula: ParsedFormula, link: ChainLink, chain_lead: LeadCue) -> LeadCue:
    """Return the cue that governs one link. A cue governs a statement, such as x̄ = ȳ = 0, but not a derivation."""
    if formula.joint == "aside":
        return "if"
    last = link.chain[-1].term
    is_short = len(link.chain) == 3 and last is not None and (is_numeral(last) or last.op == Op.IDENTITY)
    is_inequality = link.sign not in (*EQUALITY_SIGNS, "~", *LIMIT_SIGNS)
    is_inline_condition = chain_lead in ("if", "null") and not formula.maths.display
    return chain_lead if link.stands_alone or is_short or is_inequality or is_inline_condition else ""
