"""Giving each relation its role, and entering what it states, supposes or sets out to solve."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from derivations.latex.vocabulary import SPARE_INDICES
from derivations.notes.extraction import directives, laws, models
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.definitions import DefinitionReader
from derivations.notes.extraction.prose import LeadCue, TokenisedSentence
from derivations.notes.facts import (
    FOREVER,
    AssumptionFact,
    ColumnCountFact,
    ModelFact,
    ObjectiveFact,
    PremiseFact,
    Role,
    Topic,
    definition_key,
)
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedFormula, Span
from derivations.notes.parsing.term_forms import (
    EXTREMA,
    factors,
    has_measured_decimal,
    has_value,
    is_formula_subject,
    is_normal_distribution,
    is_number,
    is_numeral,
    summands,
)
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS, Regression
from derivations.terms.setting import Assumption, is_head
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ONE, ZERO, Term, equal, index, node, sym

_INTRODUCING = ("define", "where", "suppose", "if", "null", "require")
_INDEX_LETTERS = frozenset("ij") | SPARE_INDICES


class RoleReader:
    def __init__(self, found: FactCollector, sentences: Sequence[TokenisedSentence]) -> None:
        self.found, self.definitions = found, DefinitionReader(found, sentences)
        self.error = models.usual_error(found.text.symbol_counts)

    def read(self, prose: TokenisedSentence) -> None:
        for at, formula in prose.formulas():
            self._note_objectives(prose, formula)
            self._note_width(prose, formula, at)
            self.definitions.read_labels(formula)
            lead = "null" if _follows_a_hypothesis_label(prose, at) else prose.leads.get(at, "")
            for link in formula.links:
                role = _LinkReader(self, prose, formula, link, lead).role()
                is_disowned = role in ("claim", "naming", "announced") and link.stands_alone and prose.disowns(at)
                self.found.roles[link.number] = "disowned" if is_disowned else role
            for term in (side.term for side in formula.sides if side.term and formula.links):
                self.found.used.update(term.names, [definition_key(part) for part in term.walk() if part.op == Op.CALL])

    def _note_objectives(self, prose: TokenisedSentence, formula: ParsedFormula) -> None:
        span = Span(formula.position, formula.extents.section.end)
        for term in (side.term for side in formula.sides if side.term):
            if _is_slope(term) or (term.op == Op.CALL and term.data in EXTREMA):
                variables = term.args[1:]
                self.found.objectives += [
                    ObjectiveFact(span=span, function=term.args[0], variable=v) for v in variables
                ]
            elif "solve" in prose.cues and (model := models.minimised_model(term, self.error)):
                self.found.objectives += [
                    ObjectiveFact(span=span, function=term, variable=sym(b)) for b in model.parameters
                ]

    def _note_width(self, prose: TokenisedSentence, formula: ParsedFormula, at: int) -> None:
        is_count = not formula.links and any("columns" in token.cues for token in prose.tokens[at + 1 : at + 2])
        for side in formula.sides:
            if (columns := side.term if is_count else models.width_in(side)) is None:
                continue
            sides = [each for _, other in prose.formulas() for each in other.sides]
            if "dots" in side.tex or any(each.term and "X" in each.term.names for each in sides):
                self.found.column_counts.append(ColumnCountFact(span=Span(formula.position, FOREVER), columns=columns))


def _is_slope(term: Term) -> bool:
    return term.op == Op.DIFF and Op.DIFF not in term.args[0].ops


def _follows_a_hypothesis_label(prose: TokenisedSentence, at: int) -> bool:
    """As in H_0: β = 0, where the label is a word of the formula or a formula of its own."""
    before = "".join(
        token.formula.maths.text if token.formula else token.text for token in prose.tokens[max(at - 3, 0) : at]
    )
    return "".join(filter(str.isalnum, before.lower()))[-2:] in ("h0", "h1", "ha", "ho") and ":" in before


class _LinkReader:
    """Each method says what role the link has if it is of one kind, and enters the facts that it then states."""

    def __init__(
        self, reader: RoleReader, prose: TokenisedSentence, formula: ParsedFormula, link: ChainLink, lead: LeadCue
    ) -> None:
        self.found, self.definitions, self.error = reader.found, reader.definitions, reader.error
        self.prose, self.formula, self.link, self.extents = prose, formula, link, formula.extents
        # A cue governs the first link of a derivation, and every link of a short statement such as x̄ = ȳ = 0.
        last = link.chain[-1].term
        is_short = len(link.chain) == 3 and last is not None and (is_numeral(last) or last.op == Op.IDENTITY)
        is_governed = (
            link.stands_alone
            or is_short
            or link.sign not in (*EQUALITY_SIGNS, "~")
            or (lead in ("if", "null") and not formula.maths.display)
        )
        self.first_lead: LeadCue = lead
        self.lead: LeadCue = "if" if formula.joint == "aside" else lead if is_governed else ""

    def role(self) -> Role:
        link = self.link
        self._note_departure()
        role = (
            self._range()
            or self._model()
            or self._law()
            or self._equation()
            or self.definitions.read(self.prose, self.formula, link, self.first_lead)
            or self._hypothesis()
            or self._value()
            or "claim"
        )
        if role in ("claim", "naming") and link.relation and link.relation.op == Op.EQ:
            self._enter_conclusion()
        return role

    def _enter(
        self,
        relation: Term,
        kind: Literal["hypothesis", "equation", "value", "lemma"],
        span: Span,
        guessed_until: int = 0,
    ) -> None:
        link = self.link
        self.found.premises.append(
            PremiseFact(
                span=span, guessed_until=guessed_until, place=link.place, link=link, relation=relation, kind=kind
            )
        )

    def _enter_conclusion(self) -> None:
        """Later steps may rest on what a chain comes to."""
        first, last, link = self.link.chain[0].term, self.link.right.term, self.link
        if link.is_last and first and last and link.relation:
            is_value = is_formula_subject(first) and is_numeral(last) and last not in (ZERO, ONE)
            relation = equal(first, last) if link.chain[0].error is None and first.op != Op.LIST else link.relation
            span = Span(link.position + 1, link.position + 1)
            self._enter(relation, "value" if is_value else "lemma", span, self.extents.section.end)

    def _note_departure(self) -> None:
        link = self.link
        first, last = link.chain[0], link.right
        if not link.is_last or first.term is None:
            return
        if last.term is None:  # A formula about the errors that could not be read.
            is_of_errors = any(name.bare in ERROR_LETTERS for name in first.term.names) and is_formula_subject(
                first.term
            )
            topic: Topic | None = "errors" if is_of_errors else None
        else:
            topic = laws.departure(Term(Op.EQ if link.sign in EQUALITY_SIGNS else Op.NE, (first.term, last.term)))
        symbols = (part for part in first.term.walk() if part.op == Op.SYM and part.data.bare in ERROR_LETTERS)
        is_of_residuals = any(self.definitions.has_meaning(each) and not self._is_error(each) for each in symbols)
        if topic and link.sign != "~" and not is_of_residuals:
            self.found.add_topic(topic, Span(link.position, self.extents.division.end))

    def _range(self) -> Role | None:
        """i = 1, ..., n and i ≠ j."""
        link, (left, right) = self.link, (self.link.left.term, self.link.right.term)
        letters = [term.data for term in (left, right) if term and term.op in (Op.SYM, Op.INDEX) and not term.args]
        if link.sign == "!=" and len(letters) == 2 and all(letter in _INDEX_LETTERS for letter in letters):
            self._enter(
                node(Op.NE, *map(index, letters)), "hypothesis", self.extents.sentence, self.extents.paragraph.end
            )
            return "hypothesis"
        if left is None:
            return "hypothesis" if self.formula.joint == "aside" else None
        is_listing = right is not None and right.op == Op.LIST and (not left.args or left.op == Op.LIST)
        return "hypothesis" if left.op == Op.INDEX or is_listing or (right and right.op == Op.INDEX) else None

    def _model(self) -> Role | None:
        link, (left, right) = self.link, (self.link.left.term, self.link.right.term)
        if left is None or not link.is_first or link.sign not in (*EQUALITY_SIGNS, "~"):
            return None
        if link.sign == "~":
            return self._normal_model(left, right) if right and is_normal_distribution(right) else None
        if right is None:
            return (
                self._enter_model(model, True) if (model := models.open_model(left, link.right, self.error)) else None
            )
        model = models.stated_model(left, right)
        if (
            model is None
            and models.is_of_another_form(left, right)
            and not models.implied_model(left, right, self.error)
        ):
            model = Regression(Symbol("y"), (), (), self.error)
        if model:
            # A model that is said to follow from the one before it is a claim as well.
            follows = any(self.extents.passage.covers(each.span.start) for each in self.found.models[-1:])
            self._enter_model(model, True)
            return "claim" if follows and self.first_lead == "then" else "model"
        model = models.minimised_model(right, self.error)
        if model and not model.has_intercept and all(name.is_greek for name in model.parameters):
            self._enter_model(replace(model, parameters=tuple(b.with_accent("") for b in model.parameters)), False)
            return None
        model = models.implied_model(left, right, self.error)
        # What is concluded is a claim, and so is a line that has a hat on only some of its coefficients.
        if (
            model is None
            or self.first_lead == "then"
            or len({b.accents for b in model.estimates}) > 1
            or not self._is_new(model)
        ):
            return None
        self._enter_model(model, False)
        if left.op == Op.E:
            self._enter_laws([Assumption("mean", (model.variable(model.error),), ZERO)])
        return "model"

    def _normal_model(self, response: Term, law: Term) -> Role | None:
        """y_i ∼ N(β0 + β1 x_i, σ²), where no equation has stated that model."""
        model = models.implied_model(node(Op.E, response), law.args[0], self.error)
        if model is None or not self._is_new(model):
            return None
        self._enter_model(model, True)
        error = model.variable(model.error)
        if law.args[1].free <= error.free:
            self._enter_laws(list(laws.of_distribution(error, law.with_args([ZERO, law.args[1]]), self.link.label)))
        return "model"

    def _is_new(self, model: Regression) -> bool:
        """A mean or a fitted line says which model is meant only where no model with its coefficients is stated."""
        coefficients = model.estimates or model.parameters
        stated = [each.regression for each in self.found.models[-3:]]
        if not stated and (model.has_intercept or model.is_matrix):
            return True
        known = stated or self.found.assumed_models
        familiar = [{*m.parameters, *m.estimates, *[b.with_accent(HAT) for b in m.parameters]} for m in known]
        mentions = self.found.topics.get("intercept", ())[-1:]
        drops_intercept = not (model.has_intercept or model.is_matrix) and any(
            m.span.covers(self.link.position) for m in mentions
        )
        return drops_intercept or not any(names.issuperset(coefficients) for names in familiar)

    def _enter_model(self, model: Regression, has_equation: bool) -> Role:
        extents, link = self.extents, self.link
        span = Span(
            extents.sentence.start, (extents.block if self.prose.sentence.is_set_apart else extents.division).end
        )
        regression = models.with_estimates(model, self.found.text.symbol_counts)
        directed = directives.laws_for(self.found, model, span.start) if has_equation else []
        for law in directed:
            self.found.add_assumption(law)
        self.found.models.append(
            ModelFact(
                span=span,
                guessed_until=FOREVER,
                place=link.place,
                link=link,
                regression=regression,
                has_equation=has_equation,
                is_from_directive=bool(directed),
            )
        )
        return "model"

    def _is_primitive(self, variable: Term) -> bool:
        """Whether nothing but an assumption could give its law."""
        if not is_head(variable) or variable.data.accents:
            return False
        stated = [each.regression for each in self.found.models[-1:] if each.span.covers(self.link.position)]
        if any(variable.data.whole == model.response and model.regressors for model in stated):
            return False
        return self._is_error(variable) or not self._is_settled(variable)

    def _is_error(self, variable: Term) -> bool:
        return any(variable.data.whole == model.error for model in self.found.regressions[:1])

    def _enter_laws(self, assumptions: Sequence[Assumption]) -> None:
        span, guessed_until = laws.law_extent(self.prose)
        for each in assumptions:
            self.found.add_assumption(
                AssumptionFact(
                    span=span, guessed_until=guessed_until, place=self.link.place, link=self.link, assumption=each
                )
            )

    def _law(self) -> Role | None:
        """ε_i ∼ N(0, σ²) and E[ε_i] = 0 are assumed, while β̂ ∼ N(β, v) is claimed."""
        link = self.link
        if link.sign == "~":
            subject = laws.distributed(link)
            if subject is None or not self._is_primitive(subject) or not link.is_first:
                return None
            self._enter_laws(list(laws.of_distribution(subject, link.right.term, link.label)))
            return "assumption" if self.lead != "then" else None
        if (stated := laws.moment_and_value(link)) is None:
            return None
        moment, value = self._of_the_error(*stated)
        variables, is_introduced = laws.variables_of(moment), self.first_lead in _INTRODUCING
        if not variables or not all(map(self._is_primitive, variables)):
            return None
        is_of_errors = any(each.data.bare in ERROR_LETTERS for each in variables)
        is_derived = not link.stands_alone and any(self.found.assumptions.get(each.data.whole) for each in variables)
        is_named = stated[1] is link.left.term
        if not (is_introduced or ((is_of_errors or is_named) and not is_derived and self.first_lead != "then")):
            return None
        if not has_value(value):
            return "assumption"
        if assumptions := laws.of_moment(moment, value):
            self._enter_laws(assumptions)
        else:
            self._enter(equal(moment, value), "hypothesis", *laws.law_extent(self.prose))
        return "assumption"

    def _of_the_error(self, moment: Term, value: Term) -> tuple[Term, Term]:
        """To suppose something of the variance of the response is to suppose it of the error."""
        subject, model = moment.args[0], next(iter(self.found.regressions), None)
        if (
            model is None
            or moment.op != Op.VAR
            or not is_head(subject)
            or subject.data.whole.lower() != model.response.lower()
        ):
            return moment, value
        has_law = any(each.assumption.kind == "variance" for each in self.found.assumptions.get(model.error, ())[-4:])
        is_first_word = not has_law and any(each.span.covers(self.link.position) for each in self.found.models[-1:])
        if (
            not self.link.stands_alone
            or self.first_lead == "then"
            or not (is_first_word or self.first_lead in _INTRODUCING)
        ):
            return moment, value
        indices = value.free or subject.free
        return node(Op.VAR, sym(model.error.member, *indices) if len(indices) == 1 else sym(model.error)), value

    def _equation(self) -> Role | None:
        """A derivative that is set to zero, or an equation that the words set out to solve."""
        link, relation = self.link, self.link.relation
        if relation is None or relation.op != Op.EQ:
            return None
        slopes = [side.term for side in link.chain if side.term and _is_slope(side.term)]
        is_set = ZERO in relation.args and (bool(slopes) or link.label.lower() in ("set", "!"))
        if not is_set and not self._is_posed(relation):
            return None
        end = self.extents.section.end if is_set or self.lead == "solve" else self.extents.paragraph.end
        self._enter(equal(slopes[0], ZERO) if slopes else relation, "equation", Span(link.position, end))
        return "equation"

    def _is_posed(self, relation: Term) -> bool:
        """Whether it has an unknown, and the words or an arrow set out to solve it. An objective would settle it."""
        link, following = self.link, self.found.text.formulas.get(self.link.position + 1)
        opens_rows = following is not None and following.follows_an_arrow and not self.formula.follows_an_arrow
        if not link.stands_alone or is_formula_subject(relation.args[0]) or not (self.lead == "solve" or opens_rows):
            return False
        letters = [
            part for part in relation.walk() if part.op == Op.SYM and not part.args and part.data not in ("n", "N")
        ]
        has_unknown = any(not self.definitions.has_meaning(each) and not each.data.is_capital for each in letters)
        return has_unknown and not any(each.span.covers(link.position) for each in self.found.objectives[-1:])

    def _hypothesis(self) -> Role | None:
        link, lead, extents = self.link, self.lead, self.extents
        if lead not in _INTRODUCING or (lead in ("where", "require") and not self._could_be_chosen()):
            return None
        # A derivative is worked out, and a display after "define" that is no definition is what follows from one.
        left, right = link.left.term, link.right.term
        if (left and left.op == Op.DIFF and right and not is_numeral(right)) or (
            lead == "define" and self.formula.maths.display
        ):
            return None
        if lead != "if" and not any(side.names or (side.term and side.term.free) or side.error for side in link.chain):
            return None  # Numbers alone are arithmetic, whatever leads up to them.
        if link.relation:
            start = extents.sentence.start
            is_passing = lead in ("if", "null", "where")
            span = extents.sentence if is_passing else Span(start, extents.block.end)
            kind: Literal["value", "hypothesis"] = (
                "value" if self._is_value() and link.right.term not in (ZERO, ONE) else "hypothesis"
            )
            guessed_until = span.end if lead == "null" else extents.block.end if is_passing else extents.division.end
            self._enter(link.relation, kind, span, guessed_until)
        return "hypothesis"

    def _could_be_chosen(self) -> bool:
        """Whether "where" or "we need" could impose it. Nobody imposes what the definitions already settle."""
        left, right = self.link.left.term, self.link.right.term
        if left and left.op == Op.CALL and self.definitions.has_meaning(left):
            return False
        if left is None or right is None or self.link.sign not in EQUALITY_SIGNS or self._is_value():
            return self.link.sign != "~" and (
                left is None or right is None or not (is_number(left) and is_number(right))
            )
        symbols = [part for part in left.walk() if part.op == Op.SYM]
        is_free = any(not self.definitions.has_meaning(each) and each.data.letter not in "xyXYnN" for each in symbols)
        is_simple = is_numeral(right) or right.op in (Op.IDENTITY, Op.MEAN, Op.SYM)
        return is_simple and (is_free or is_formula_subject(left)) and not any(map(self._is_settled, symbols))

    def _is_settled(self, symbol: Term) -> bool:
        """Whether the text or a convention defines it. An observation is data, though it be an entry of a matrix."""
        is_observation = symbol.data.lower() in ("x_{#}", "y_{#}") and symbol.data not in self.found.definitions
        return not is_observation and self.definitions.has_meaning(symbol)

    def _is_value(self) -> bool:
        left, right = self.link.left.term, self.link.right.term
        return bool(
            left and right and self.link.sign in EQUALITY_SIGNS and is_formula_subject(left) and is_numeral(right)
        )

    def _value(self) -> Role | None:
        """A number given for a symbol, or a formula with measured numbers in it, which belongs to its example."""
        link, (left, right) = self.link, (self.link.left.term, self.link.right.term)
        if link.left.error is None and left is None and right and is_number(right):
            return "value"  # What it is the value of is named outside the maths.
        if not (left and right and link.relation and link.stands_alone) or self.formula.follows_an_arrow:
            return None
        if self.lead == "then" and not (left.op == Op.SYM and left.args and not left.free):
            return None
        if self._is_an_equation_in_unknowns(left, right):
            return "equation"
        if link.sign not in EQUALITY_SIGNS:
            return (
                "hypothesis"
                if left.op == Op.SYM and is_numeral(right) and not self.definitions.has_meaning(left)
                else None
            )
        if self._is_value() and (
            left.op == Op.SYM or has_measured_decimal(right) or (left.op == Op.MEAN and right is not ZERO)
        ):
            if right in (ZERO, ONE) and left.op == Op.SYM and self.definitions.has_meaning(left):
                return None
            self._enter(
                link.relation, "value", Span(link.position, self.extents.paragraph.end), self.extents.passage.end
            )
            return "value"
        return None

    def _is_an_equation_in_unknowns(self, left: Term, right: Term) -> bool:
        """As in 3a - 2b + c = 2: a multiple of each of several new letters, set equal to a number."""
        letters = [factors(term)[-1] for _, term in summands(left)]
        is_linear = left.ops <= {Op.ADD, Op.NEG, Op.MUL, Op.NUM, Op.SYM} and len(set(letters)) == len(letters) > 1
        are_new = all(each.op == Op.SYM and not self.definitions.has_meaning(each) for each in letters)
        return self.link.sign == "=" and is_numeral(right) and is_linear and are_new
