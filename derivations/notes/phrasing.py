"""Turn the dependencies of a reading into the words and records of a report."""

from collections.abc import Iterable

from derivations.notes import report
from derivations.notes.facts import PremiseFact
from derivations.notes.parsing.term_forms import has_value
from derivations.notes.scope.interpretation import Dependency
from derivations.prover import wording
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.printing.names import member_name
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Definition
from derivations.terms.term import ZERO, Term, index, mul, substitute

_MAX_NAMES_SHOWN = 3


def name_list(names: Iterable[str]) -> str:
    """Return the first three names in alphabetical order, joined by commas, for use in a message."""
    return ", ".join(map(member_name, sorted(names)[:_MAX_NAMES_SHOWN]))


def _term_text(term: Term) -> str:
    """Return the term as plain text, or a short description if it is a list or an extremum."""
    return to_text(term) if has_value(term) or term.op == Op.HAS_LAW else "a list or an extremum"


def _definition_text(definition: Definition) -> tuple[str, str]:
    """Return the defined symbol and what it stands for, both as text."""
    head, body = definition.head, definition.body
    if body.op == Op.ENTRY and body.args[2].op == Op.NUM:
        return _term_text(head), f"entry i of {_term_text(body.args[0])}"
    if body.op == Op.COEF:
        columns = body.args[4:]
        regressor = columns[body.data]
        which = "intercept" if regressor.op == Op.NUM else f"coefficient of {to_text(regressor)}"
        origin = "" if any(column.op == Op.NUM for column in columns) else ", with no intercept"
        return _term_text(head), f"the least-squares {which} for {to_text(body.args[3])}{origin}"
    if body.op == Op.SUM and body.args[0].op == Op.MUL and (weight := body.args[0].args[0]).op == Op.WEIGHT:
        which = "intercept" if weight.args[1] is ZERO else f"coefficient of regressor {to_text(weight.args[1])}"
        left_out = "".join(f", with regressor {to_text(each)} left out" for each in weight.args[3:])
        response = to_text(substitute(mul(*body.args[0].args[1:]), {body.args[1]: index("i")}))
        return _term_text(head), f"the least-squares {which} for {response}{left_out}"
    if body.op == Op.SQRT and head.op == Op.SYM:  # Show s² = ..., as authors write it.
        return _term_text(head**2), _term_text(body.args[0])
    return _term_text(head), _term_text(body)


def to_report_fact(dependency: Dependency) -> report.ReportedFact:
    """Convert a definition or assumption that a step relied on into its entry in the report, in readable text.

    The entry also has its place in the file, its kind, and whether it was stated, a convention or a guess.
    """
    content, place = dependency.content, dependency.fact.place if dependency.fact else None
    if isinstance(content, Definition):
        return report.ReportedFact(" = ".join(_definition_text(content)), place, "definition", dependency.source)
    if isinstance(content, Regression):
        return report.ReportedFact(_term_text(content.equation), place, "assumption", dependency.source)
    text = wording.assumption(content, _term_text) if isinstance(content, Assumption) else content
    return report.ReportedFact(
        text, place, "hypothesis" if isinstance(dependency.fact, PremiseFact) else "assumption", dependency.source
    )


def to_report_meanings(dependencies: Iterable[Dependency]) -> tuple[report.SymbolMeaning, ...]:
    """Return a report entry (symbol, meaning, place) for each definition among the facts that a step relied on."""
    return tuple(
        report.SymbolMeaning(*_definition_text(each.content), each.fact.place if each.fact else None)
        for each in dependencies
        if isinstance(each.content, Definition)
    )
