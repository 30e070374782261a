"""Readings, definitions and hypotheses, in words."""

from collections.abc import Hashable

from derivations.notes.reading.interpretation import Interpretation
from derivations.notes.reading.ledger import Entry, Hypothesis, Law
from derivations.notes.reading.regressions import Model
from derivations.notes.reading.symbols import has_value
from derivations.prover import wording
from derivations.terms.printing import to_latex, to_text
from derivations.terms.printing.names import text_name
from derivations.terms.setting import Assumption, Definition
from derivations.terms.term import Term, rewrite, sym

_FORMS = {
    "moment-power": "the power is {} the expectation",
    "slash": "the slash divides by {} of what follows it",
    "dangling": "the last terms are {} the sum",
    "N(m, sd)": "the second argument of N is a standard deviation",
    "fixed letter": "{} is fixed",
    "random letter": "{} is random",
    "columns": "the design matrix has {} columns",
    "intercept": "whether the design matrix has a constant column is the other way",
    "exogenous": "the errors have mean zero given the regressors",
    "size": "the other of n and N is {}",
}


def shown(term: Term) -> str:
    return (
        to_text(rewrite(term, _named) if "call" in term.ops else term) if has_value(term) else "a list or an extremum"
    )


def _named(part: Term) -> Term:
    """The printer knows no functions, so one is written as a symbol."""
    return sym(f"{part.data}({', '.join(map(to_latex, part.args))})") if part.op == "call" else part


def meaning(definition: Definition | Entry) -> tuple[str, str]:
    """The symbol, and what it stands for."""
    head, body = definition.head, definition.body
    if body is None:
        return shown(head), "something that could not be read"
    if body.op == "entry" and body.args[2].op == "num":
        return shown(head), f"entry i of {shown(body.args[0])}"
    if body.op == "coef":
        position, columns = body.data, body.args[4:]
        regressor = columns[position]
        which = "intercept" if regressor.op == "num" else f"coefficient of {to_text(regressor)}"
        origin = "" if any(column.op == "num" for column in columns) else ", with no intercept"
        return shown(head), f"the least-squares {which} for {to_text(body.args[3])}{origin}"
    return (
        (shown(head**2), shown(body.args[0])) if body.op == "sqrt" and head.op == "sym" else (shown(head), shown(body))
    )


def definition(item: Definition | Entry) -> str:
    return " = ".join(meaning(item))


def hypothesis(item: Hypothesis) -> str:
    return shown(item.relation) + (f" (line {item.place.line})" if item.place else "")


def model(item: Model) -> str:
    return to_text(item.equation) if item.regressors else f"a model of {text_name(item.response)}"


def answer(key: str, taken: Hashable, found: Interpretation) -> str:
    """One answer to an open question of reading, to follow "it holds if"."""
    if key == "model":
        return f"the model is {model(taken)}" if isinstance(taken, Model) else "no regression model is meant"
    if key == "random regressors":
        return f"the regressors are {'random' if taken else 'fixed'}"
    if key == "sample moments":
        divisor = {0: "n", 1: "n − 1"}.get(taken) if isinstance(taken, int) else None
        return (
            f"the moments are those of the sample, divided by {divisor}"
            if divisor
            else "the moments are not the sample's"
        )
    if key in _FORMS:
        return _FORMS[key].format(
            to_text(taken) if isinstance(taken, Term) else text_name(str(taken).replace("#", "i"))
        )
    if isinstance(taken, Entry):
        return definition(taken) + (f" (line {taken.place.line})" if taken.place else "")
    if isinstance(taken, Law | Assumption):
        return wording.assumption(taken.fact if isinstance(taken, Law) else taken)
    names = [name for name, convention in found.conventional.items() if key in (name, convention.key)]
    meant = [definition(found.setting.definitions[name]) for name in names if name in found.setting.definitions]
    return " and ".join(meant) or f"{text_name(key.replace('#', 'i'))} is read another way"


def assumption(fact: Assumption) -> str:
    return wording.assumption(fact, shown)
