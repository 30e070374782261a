"""Record the function that words say is minimised or maximised, so that a formula for its optimum can be checked."""

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.facts import ObjectiveFact, Optimum, definition_key
from derivations.notes.parsing.parsed import ParsedFormula, Span
from derivations.notes.parsing.term_forms import has_value, is_likelihood, names_a_solution, unsquared
from derivations.terms.operators import Op
from derivations.terms.symbol import symbol
from derivations.terms.term import Term, node, sym

_TO_OPTIMISE = frozenset({Op.SUM, Op.E, Op.VAR, Op.POW})


def record_optimum(found: FactCollector, prose: TokenisedSentence) -> None:
    """If the sentence speaks of an optimum, as "let c* minimise this" does, add its objective function to `found`.

    It is the function that the sentence writes, or else the last that its section defined. One objective is recorded
    for each variable whose solution has a name in the section, such as c* or ĉ. Nothing is recorded if there is no such
    variable, or if the sentence is negated.
    """
    formulas = [formula for _, formula in prose.formulas()]
    if "optimum" not in prose.cues or "not" in prose.cues or not formulas:
        return
    extents, counts = prose.sentence.extents, formulas[0].section.symbol_counts
    written = (_written_function(formula) for formula in formulas)
    function = next(filter(None, written), None) or _latest_function(found, prose)
    if function is None:
        return
    variables = _variables(found, function)
    solved = [each for each in variables if any(names_a_solution(symbol(name), each.data) for name in counts)]
    if not solved:
        return
    if function.op == Op.SYM and sym(r"\lambda") in variables:
        solved.append(sym(r"\lambda"))  # The multiplier of a Lagrangian is solved for too.
    if function.op == Op.CALL and _is_likelihood_without_logarithm(found, function):
        function = node(Op.LOG, function)  # It has the same optimum, and a far simpler derivative.
    span = Span(extents.sentence.start, extents.section.end)
    sought = _optimum_sought(prose)
    found.objectives += [ObjectiveFact(span=span, function=function, variable=each, sought=sought) for each in solved]


def _optimum_sought(prose: TokenisedSentence) -> Optimum | None:
    """Return which optimum the sentence asks for, or None if it names both or neither."""
    if ("minimum" in prose.cues) == ("maximum" in prose.cues):
        return None
    return "minimum" if "minimum" in prose.cues else "maximum"


def record_maximum_likelihood(found: FactCollector, prose: TokenisedSentence) -> None:
    """If the sentence speaks of maximising a likelihood, record in `found` that the rest of its paragraph does so.

    There σ̂², for example, means the maximum-likelihood estimate.
    """
    extents = prose.sentence.extents
    if prose.cues.isdisjoint({"solve", "optimum"}):
        return
    objectives = [each.function for each in found.objectives[-1:] if each.span.covers(extents.sentence.start)]
    if {"optimum", "likelihood"} <= prose.cues or any(
        is_likelihood(part) for each in objectives for part in each.walk()
    ):
        found.add_topic("maximum_likelihood", Span(extents.sentence.start, extents.paragraph.end))


def _written_function(formula: ParsedFormula) -> Term | None:
    """Return the formula's first side if it could be an objective: Q(b), or a lone sum of squares."""
    term = formula.sides[0].term if formula.sides else None
    if term is None or not has_value(term):
        return None
    if term.op == Op.CALL:
        arguments = [unsquared(each) for each in term.args]
        is_general = all(each.op == Op.SYM and not (each.data.accents or each.data.above) for each in arguments)
        return term if is_general else None
    is_expression = not formula.links and unsquared(term).op != Op.SYM and not term.ops.isdisjoint(_TO_OPTIMISE)
    return term if is_expression and not term.free and Op.DIFF not in term.ops else None


def _latest_function(found: FactCollector, prose: TokenisedSentence) -> Term | None:
    """Return the last function to be defined in the sentence's section; after "maximum likelihood", the likelihood."""
    extents = prose.sentence.extents
    latest = [facts[-1] for facts in found.definitions.values() if facts and facts[-1].body]
    if "likelihood" in prose.cues:
        candidates = [each for each in latest if is_likelihood(each.head) and each.span.covers(extents.sentence.start)]
    else:
        near = [each for each in latest if extents.section.covers(each.span.start)]
        candidates = [each for each in near if each.head.op == Op.CALL or is_likelihood(each.head)]
    return max(candidates, key=lambda each: each.span.start).head if candidates else None


def _body(found: FactCollector, function: Term) -> Term | None:
    """Return the right side of the latest definition of this function or symbol, or None."""
    return next((each.body for each in found.definitions.get(definition_key(function), ())[-1:]), None)


def _variables(found: FactCollector, function: Term) -> list[Term]:
    """Return the arguments of a function, or else the letters with no index in its formula, other than the data."""
    if function.op == Op.CALL:
        return [each for each in map(unsquared, function.args) if each.op == Op.SYM and not each.args]
    body = _body(found, function) if function.op == Op.SYM else function
    data = {name for model in found.regressions for name in (model.response, *model.regressor_names)}
    return [sym(name) for name in sorted(body.names - data if body else ()) if not (name.slots or name.accents)]


def _is_likelihood_without_logarithm(found: FactCollector, function: Term) -> bool:
    """True if the function is a likelihood whose definition has no logarithm."""
    body = _body(found, function)
    return is_likelihood(function) and body is not None and Op.LOG not in body.ops
