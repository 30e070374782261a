"""An observation outside the sample: it follows the model, with an error of its own."""

from collections import Counter

from derivations.notes.reading.regressions import Model
from derivations.notes.reading.resolver import Resolver
from derivations.notes.reading.symbols import Name, is_new_observation, other_case, parts
from derivations.terms.term import Term, equal, node, rewrite, sym


def new_observations(model: Model, resolver: Resolver) -> list[Term]:
    """The model's equation for each that the statement speaks of."""
    letters = (model.response, other_case(model.response), model.error)
    marked = [parts(name) for name in sorted(resolver.seen) if is_new_observation(name)]
    marks = dict.fromkeys(name._replace(letter="") for name in marked if name.letter in letters and not name.accent)
    census = resolver.ledger.census
    is_predicting = bool(marks) and "predicting" in resolver.at.passage.cues
    return [
        _equation(model, mark, census)
        for mark in marks
        if model.regressor is not None or (model.is_matrix and len(model.regressors) == 1)
        if is_predicting or census[_marked(model.response, mark._replace(accent="hat"), census).data]
    ]


def _marked(letter: str, mark: Name, census: Counter[str]) -> Term:
    """The letter with this mark, in whichever case the text writes it."""
    name = str(mark._replace(letter=parts(letter).letter))
    return sym(max((name, other_case(name)), key=census.__getitem__))


def _equation(model: Model, mark: Name, census: Counter[str]) -> Term:
    if model.is_matrix:
        mean = node("transpose", _marked("x", mark, census)) * sym(model.parameters[0])
    else:
        line = model.combination(model.parameters)
        mean = rewrite(line, lambda part: _marked(part.data, mark, census) if part.op == "sym" and part.args else part)
    return equal(_marked(model.response, mark, census), node("add", mean, _marked(model.error, mark, census)))
