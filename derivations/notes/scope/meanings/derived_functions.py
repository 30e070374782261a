"""The functions that a defined function brings with it: its derivatives, its inverse, and the density of F."""

from dataclasses import replace

from derivations.notes.facts import DefinitionFact, FactSource
from derivations.notes.parsing.term_forms import DISTRIBUTION_FUNCTIONS, has_matrices, has_moments, is_closed_formula
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.solutions import solved_for
from derivations.notes.scope.stated_definitions import CandidateMeaning, stated_definitions
from derivations.terms.events import bound_variable
from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, node, sorted_by_key, substitute, sym


def _latest_definition(builder: InterpretationBuilder, name: str) -> DefinitionFact | None:
    """Return the likeliest definition of the named function, if it is a formula in one symbol; or None.

    It must be in the step's section, since a letter such as g serves for one function after another.
    """
    facts = stated_definitions(builder, f"{name}()")[:1]
    for fact in (each for each in facts if builder.formula.extents.section.covers(each.span.start)):
        arguments = fact.head.args
        if fact.body and len(arguments) == 1 and arguments[0].op == Op.SYM and arguments[0].data in fact.body.names:
            return fact
    return None


def _derivative(of: DefinitionFact, name: str, order: int) -> DefinitionFact:
    """Return the definition of the function `name` as a derivative of the function that `of` defines."""
    body = of.head
    for _ in range(order):
        body = node(Op.DIFF, body, of.head.args[0])
    return replace(of, head=Term(Op.CALL, of.head.args, name), body=body, side=None)


def _has_letter_defined_by(builder: InterpretationBuilder, formula: Term, variable: Symbol) -> bool:
    """True if the text defines a letter of the formula in terms of the variable, directly or through other letters."""
    letters = sorted(formula.names - {variable})
    for letter in letters:  # The list grows as definitions are followed.
        for body in filter(None, (each.body for each in stated_definitions(builder, letter)[:1])):
            if variable in body.names:
                return True
            letters += sorted(body.names.difference(letters))
    return False


def derivative_or_inverse(builder: InterpretationBuilder, call: Term) -> DefinitionFact | None:
    """Return a definition for a call of g', g'' or g⁻¹, made from the text's definition of g; or None.

    The inverse is found only if g is built from logarithms, exponentials, roots and ratios of linear terms.
    """
    name = symbol(call.data)
    is_derivative = bool(name.above) and not name.above.strip("'")
    if len(call.args) != 1 or not (is_derivative or name.above == "-1"):
        return None
    if (fact := _latest_definition(builder, name.with_above(""))) is None or fact.body is None:
        return None
    if has_matrices(fact.body):  # A prime may then be a transpose, and −1 the inverse of a matrix.
        return None
    if is_derivative:
        return _derivative(fact, name, len(name.above))
    variable = fact.head.args[0]
    if has_moments(fact.body) or _has_letter_defined_by(builder, fact.body, variable.data):
        return None  # It depends on its argument in a way that is not written out.
    point, value = bound_variable(symbol("s")), bound_variable(symbol("t"))
    inverse = solved_for(point, substitute(fact.body, {variable: point}), value)
    if inverse is None or inverse.free:
        return None
    return replace(fact, head=Term(Op.CALL, (value,), name), body=inverse, side=None)


def density(builder: InterpretationBuilder, call: Term, own: list[DefinitionFact]) -> CandidateMeaning | None:
    """Return the guess that a density f(x) means dF/dx, where the notes define the distribution function F; or None.

    `call` is the call of f, or of another usual letter for a density, such as g or φ for G or Φ. `own` are the notes'
    definitions of f itself.

    Return None unless the step's passage gives F an explicit formula, and f has not been defined since. Return None too
    if the step's chain of relations has a moment or an integral, since f is there the density of a variable.
    """
    if call.data not in DISTRIBUTION_FUNCTIONS or len(call.args) != 1:
        return None
    if any(has_moments(side.term) or Op.INTEGRAL in side.term.ops for side in builder.link.chain if side.term):
        return None
    fact = _latest_definition(builder, DISTRIBUTION_FUNCTIONS[call.data])
    if fact is None or not is_closed_formula(fact.body) or not fact.written_in.covers(builder.position):
        return None
    if any(each.span.start > fact.span.start and each.span.start <= builder.position for each in own):
        return None
    derived = _derivative(fact, call.data, 1)
    return CandidateMeaning(derived.body, "guess", derived)


def point_of_derivative(builder: InterpretationBuilder, body: Term, parameter: Term, argument: Term) -> Term:
    """Return the term to substitute for `parameter` in a function's formula `body`, to evaluate it at `argument`.

    Usually that is `argument` itself. But if `body` differentiates by the parameter, a new symbol is returned, and is
    defined in the builder as equal to `argument`. That is needed because g'(2x) is not d g(2x)/dx.
    """
    is_varied = Op.DIFF in body.ops and any(part.op == Op.DIFF and part.args[1] is parameter for part in body.walk())
    if not is_varied or parameter.op != Op.SYM:
        return argument
    indices = sorted_by_key(argument.free)
    label = f"[{len(builder.definitions) + 1}]"
    name = bound_variable(parameter.data.with_below("#" * len(indices)).with_above(label)).data
    builder.seen.add(name)
    # Some authors do write g'(2x) for the derivative in x.
    source: FactSource = "guess" if parameter.data in argument.names else "convention"
    builder.define(Definition(sym(name, *indices), argument), source)
    return sym(name, *indices)
