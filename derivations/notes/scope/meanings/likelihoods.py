"""Prepare a likelihood for the judges: its factors are positive, and its logarithm is a sum."""

from derivations.notes.facts import DefinitionFact
from derivations.notes.parsing.term_forms import is_likelihood
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.densities import with_logarithms_expanded
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import ZERO, Term, node, sym


def likelihoods_used(builder: InterpretationBuilder) -> list[DefinitionFact]:
    """Return the definitions of a likelihood L or log-likelihood ℓ that the builder's step has used so far."""
    facts = (each.fact for each in builder.dependencies.values())
    return [fact for fact in facts if isinstance(fact, DefinitionFact) and is_likelihood(fact.head)]


def as_sum_of_logarithms(builder: InterpretationBuilder, function: Term) -> Term:
    """Return a log-likelihood with each logarithm of a product expanded into a sum, ready to be differentiated.

    If `function` is a symbol such as ℓ, it is returned as it is, and its definition in the builder is expanded instead.
    If it is log L for a defined L, the formula for L is put in first, and recorded in the builder as used.
    """
    definitions = builder.definitions
    if function.op == Op.LOG and function.args[0].op == Op.SYM and (name := function.args[0].data) in definitions:
        builder.dependencies[f"log {name}"] = builder.dependencies[name]
        function = function.with_args([definitions[name].body])
    if function.op == Op.SYM and function.data in definitions:
        meaning = definitions[function.data]
        definitions[function.data] = meaning.with_body(with_logarithms_expanded(meaning.body))
    return with_logarithms_expanded(function)


def assume_parameters_in_range(builder: InterpretationBuilder) -> None:
    """If the step uses the likelihood of a named distribution, add its parameter ranges to the builder: 0 < p < 1, say.

    Each factor whose logarithm is taken, and each x_i!, is assumed to be positive.
    """
    for fact in likelihoods_used(builder):
        if fact.link is None and fact.body and fact.body.op == Op.EXP:
            for part in fact.body.walk():
                if part.op == Op.LOG and not part.free and part.names <= builder.seen:
                    builder.assume(Assumption("constraint", value=node(Op.GT, part.args[0], ZERO)), "convention")
            for name, call in builder.calls.items():
                if is_factorial_of_data(call):
                    builder.assume(
                        Assumption("constraint", value=node(Op.GT, sym(name, *call.free), ZERO)), "convention"
                    )


def is_factorial_of_data(call: Term) -> bool:
    """True if the function call is the factorial of an observation, x_i!, as in a Poisson likelihood."""
    return call.data == "factorial" and call.args[0].op == Op.SYM and bool(call.free)
