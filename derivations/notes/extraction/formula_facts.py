"""Record what a formula shows whatever its role: a function being minimised, and the width of the design matrix."""

from derivations.notes.extraction import model_forms
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.facts import FOREVER, ColumnCountFact, ObjectiveFact, Optimum
from derivations.notes.parsing.parsed import ParsedFormula, Span
from derivations.notes.parsing.term_forms import is_first_derivative, unsquared
from derivations.terms.opaque import EXTREMA
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import ZERO, sym


def record_objectives(found: FactCollector, prose: TokenisedSentence, formula: ParsedFormula, error: Symbol) -> None:
    """Add to `found` each function that the formula differentiates or minimises, once for each of its variables.

    A sum of squared residuals counts if the sentence `prose` speaks of solving. `error` is the text's letter for
    errors.
    """
    span = Span(formula.position, formula.extents.section.end)
    # In σ̂² = Σ e_i² / n the sum of squares is the solution, and no objective.
    subject = unsquared(formula.sides[0].term or ZERO) if formula.links and formula.sides else ZERO
    is_an_estimate = subject.op == Op.SYM and bool(subject.data.accents)
    for term in (side.term for side in formula.sides if side.term):
        if is_first_derivative(term):
            found.objectives += [ObjectiveFact(span=span, function=term.args[0], variable=v) for v in term.args[1:]]
        elif term.op == Op.CALL and term.data in EXTREMA:
            sought: Optimum = "minimum" if term.data.endswith("min") else "maximum"
            found.objectives += [
                ObjectiveFact(span=span, function=term.args[0], variable=each, sought=sought) for each in term.args[1:]
            ]
        elif "solve" in prose.cues and not is_an_estimate and (model := model_forms.minimised_model(term, error)):
            found.objectives += [ObjectiveFact(span=span, function=term, variable=sym(b)) for b in model.parameters]


def record_column_counts(found: FactCollector, prose: TokenisedSentence, formula: ParsedFormula, at: int) -> None:
    """Add to `found` the number of columns of X, if `formula` gives it: "k columns", n × k, or β_0, ..., β_k.

    `at` is the formula's index among the tokens of the sentence `prose`. A count that is written without dots is
    recorded only if the sentence mentions X.
    """
    is_count = not formula.links and any("columns" in token.cues for token in prose.tokens[at + 1 : at + 2])
    for side in formula.sides:
        columns = side.term if is_count else model_forms.column_count_in(side)
        if columns is None:
            continue
        mentions_design = any("X" in each.names for _, other in prose.formulas() for each in other.sides)
        if mentions_design or "dots" in side.tex:
            found.column_counts.append(ColumnCountFact(span=Span(formula.position, FOREVER), columns=columns))
