"""The grounds of a reading, in words for the report."""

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
from derivations.terms.term import Term

_LISTED = 3


def name_list(names: Iterable[str]) -> str:
    return ", ".join(map(member_name, sorted(names)[:_LISTED]))


def shown(term: Term) -> str:
    return to_text(term) if has_value(term) else "a list or an extremum"


def meaning(definition: Definition) -> tuple[str, str]:
    """The symbol, and what it stands for."""
    head, body = definition.head, definition.body
    if body.op == Op.ENTRY and body.args[2].op == Op.NUM:
        return shown(head), f"entry i of {shown(body.args[0])}"
    if body.op == Op.COEF:
        columns = body.args[4:]
        regressor = columns[body.data]
        which = "intercept" if regressor.op == Op.NUM else f"coefficient of {to_text(regressor)}"
        origin = "" if any(column.op == Op.NUM for column in columns) else ", with no intercept"
        return shown(head), f"the least-squares {which} for {to_text(body.args[3])}{origin}"
    return (
        (shown(head**2), shown(body.args[0]))
        if body.op == Op.SQRT and head.op == Op.SYM
        else (shown(head), shown(body))
    )


def to_report_fact(dependency: Dependency) -> report.Fact:
    content, place = dependency.content, dependency.fact.place if dependency.fact else None
    if isinstance(content, Definition):
        return report.Fact(" = ".join(meaning(content)), place, "definition", dependency.source)
    if isinstance(content, Regression):
        return report.Fact(shown(content.equation), place, "assumption", dependency.source)
    text = wording.assumption(content, shown) if isinstance(content, Assumption) else content
    return report.Fact(
        text, place, "hypothesis" if isinstance(dependency.fact, PremiseFact) else "assumption", dependency.source
    )


def to_report_meanings(dependencies: Iterable[Dependency]) -> tuple[report.Meaning, ...]:
    return tuple(
        report.Meaning(*meaning(each.content), each.fact.place if each.fact else None)
        for each in dependencies
        if isinstance(each.content, Definition)
    )
