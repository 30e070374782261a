"""Go through the formulas of a sentence, and try each kind of role on each relation sign in a fixed order."""

from collections.abc import Sequence

from derivations.notes.extraction import formula_facts, model_forms
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.likelihoods import LikelihoodReader
from derivations.notes.extraction.matrix_sizes import record_matrix_sizes
from derivations.notes.extraction.optima import record_maximum_likelihood, record_optimum
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.extraction.roles import assumptions, models, premises
from derivations.notes.extraction.roles.context import LinkContext
from derivations.notes.extraction.roles.definitions import DefinitionReader
from derivations.notes.extraction.roles.indexed_models import read_indexed_model
from derivations.notes.facts import Role, definition_key
from derivations.terms.operators import Op


class RoleReader:
    """Classifies each relation of a document as a claim, definition, model, assumption, hypothesis and so on.

    Give it the sentences in order. It records the classes, and the facts that the relations state, in `found`.
    """

    def __init__(self, found: FactCollector, sentences: Sequence[TokenisedSentence]) -> None:
        self._found, self._definitions = found, DefinitionReader(found, sentences)
        self._usual_error = model_forms.usual_error(found.text.symbol_counts)
        self._likelihoods = LikelihoodReader(found)

    def read(self, prose: TokenisedSentence) -> None:
        """Classify each relation in one sentence (claim, definition, assumption, …), and record what it states."""
        found = self._found
        record_optimum(found, prose)
        self._likelihoods.record_unwritten_objective(prose)
        record_maximum_likelihood(found, prose)
        record_matrix_sizes(found, prose)
        for at, formula in prose.formulas():
            self._likelihoods.read(prose, at, formula)
            formula_facts.record_objectives(found, prose, formula, self._usual_error)
            formula_facts.record_column_counts(found, prose, formula, at)
            self._definitions.read_brace_labels(formula)
            lead = "null" if prose.follows_a_hypothesis_label(at) else prose.leads.get(at, "")
            for link in formula.links:
                role = _read_link(LinkContext(found, self._definitions, self._usual_error, prose, formula, link, lead))
                is_disowned = role in ("claim", "naming", "announced") and link.stands_alone and prose.disowns(at)
                found.roles[link.number] = "disowned" if is_disowned else role
            for term in (side.term for side in formula.sides if side.term and formula.links):
                calls = [definition_key(part) for part in term.walk() if part.op == Op.CALL]
                found.used_symbols.update(term.names, calls)


def _read_link(context: LinkContext) -> Role:
    """Return the first role that fits the link, and record what it states. Each reader returns None for no fit."""
    assumptions.record_departure(context)
    premises.withdraw_replaced_hypotheses(context)
    link = context.link
    indexed = read_indexed_model(context)
    if indexed == "model":  # An autoregression is a regression too, whose estimates may follow.
        models.read_model(context)
    role = indexed or (
        premises.read_index_condition(context)
        or models.read_model(context)
        or assumptions.read_assumption(context)
        or premises.read_equation(context)
        or context.definitions.read(context.prose, context.formula, link, context.chain_lead)
        or premises.read_optimum(context)
        or premises.read_hypothesis(context)
        or premises.read_value(context)
        or "claim"
    )
    if role in ("claim", "naming") and link.relation and link.relation.op == Op.EQ:
        premises.record_conclusion(context)
    return role
