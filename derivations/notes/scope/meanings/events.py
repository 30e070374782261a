"""Add to a reading what its events need: which variables are 0 or 1, and which letters are values and not variables."""

from collections.abc import Sequence
from functools import partial
from itertools import product

from derivations.notes.parsing.term_forms import has_events, has_moments, indexed_by_i, moments_in
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.events import (
    NAMED_EVENT,
    event_levels,
    event_under_complement,
    is_bound_variable,
    is_event,
    relations_in_events,
)
from derivations.terms.mass_functions import as_partition, with_named_events
from derivations.terms.operators import Op, Operator
from derivations.terms.printing.names import member_name
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.setting import Assumption
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, Term, equal, node, rewrite, substitute

# Where ties have probability 0, orders may be made complements of each other, or all be made strict.
_WITHOUT_TIES = ({Op.GE: Op.GT, Op.LT: Op.LE}, {Op.GE: Op.GT, Op.LE: Op.LT})
# The letters of variables that are often symmetric about 0.
_SYMMETRIC = (*ERROR_LETTERS, "Z", "T", "t", "z")


def moments_suggest_no_regression(builder: InterpretationBuilder, terms: Sequence[Term]) -> bool:
    """True if the E, Var or Cov in these terms look like general probability, and are no sign of a regression model.

    That is so if the terms sum or integrate over a variable's values, or have an outcome together with its potential
    outcomes. It is so too if they have events, such as D = 1, where the text states no model.
    """
    if any(Op.VALUE_SUM in term.ops or Op.INTEGRAL in term.ops for term in terms):
        return True
    if any(
        _mixes_potential_outcomes(builder, name, terms) for term in terms for name in term.names if name.letter in "Yy"
    ):
        return True
    return not builder.facts.models.applying(builder.position) and any(map(has_events, terms))


def has_a_binary_response(terms: Sequence[Term]) -> bool:
    """True if the terms have the event y = 1 or Y = 1, as P(y = 1 | x) does, and no accented symbol such as β̂.

    That suggests a model such as logit or probit, so the terms are not read under a linear regression.
    """
    events = [
        part.args[0] for term in terms if Op.INDICATOR in term.ops for part in term.walk() if part.op == Op.INDICATOR
    ]
    is_of_a_response = any(each.op == Op.EQ and each.args[1] is ONE and _is_response(each.args[0]) for each in events)
    return is_of_a_response and not any(name.accents for term in terms for name in term.names)


def _is_response(term: Term) -> bool:
    return term.op == Op.SYM and term.data.whole in ("y", "Y")


def _mixes_potential_outcomes(builder: InterpretationBuilder, name: Symbol, terms: Sequence[Term]) -> bool:
    """True if the symbol is an observed outcome, and the terms have one of its potential outcomes too."""
    customary = builder.facts.definitions[name].before(0) if name in builder.facts.definitions else ()
    return any(not fact.applies_beside.isdisjoint(term.names) for fact in customary for term in terms)


def with_events_read(builder: InterpretationBuilder, claim: Term) -> Term:
    """Return a claim about probabilities, rewritten under any extra assumption that the builder's choices select.

    By default there is none. The alternatives are that the events summed over form a partition, that ties have
    probability 0, or that a variable is symmetric about 0. The one taken is recorded in the builder as a guess.
    """
    if Op.ALL in claim.ops:
        claim = _given_single_variables(claim)
    if Op.INDICATOR not in claim.ops:
        return claim
    claim = with_named_events(claim, [claim])
    if claim.op == Op.EQ and (partitioned := as_partition(claim)) and builder.choose("partition", [False, True]):
        builder.depend_on("the events that are summed over are disjoint, and one of them happens", "guess")
        return partitioned
    orders = [each for each in relations_in_events([claim]) if each.op not in (Op.EQ, Op.NE)]
    if not orders or not has_moments(claim):
        return claim
    left, right = claim.args
    names = frozenset().union(*[each.names for each in orders])
    symmetric = [name for name in sorted(names & left.names & right.names) if name.bare in _SYMMETRIC][:1]
    has_ties = any(each.op != Op.GT for each in orders) and not any(map(_has_a_whole_bound, orders))
    options: list[tuple[Symbol | None, dict[Operator, Operator]]] = [(None, ties) for ties in _WITHOUT_TIES if has_ties]
    options += product(symmetric, _WITHOUT_TIES)
    if (law := builder.choose("law of events", [None, *options])) is None:
        return claim
    reflected, replacements = law
    if reflected:
        builder.depend_on(f"{member_name(reflected)} is continuous, and symmetric about 0", "guess")
        left = rewrite(left, partial(_reflected, name=reflected))
    else:
        builder.depend_on("the variables are continuous, so that ties have probability 0", "guess")

    def without_ties(part: Term) -> Term:
        return node(replacements[part.op], *part.args) if part.op in replacements else part

    return claim.with_args([rewrite(side, without_ties) for side in (left, right)])


def _given_single_variables(claim: Term) -> Term:
    """Return the claim with the X of E[Y | X] as one variable, and not a sample, if it also has the event X = x."""
    subjects = {each.args[0] for each in relations_in_events([claim]) if each.op == Op.EQ}
    members = {part.data for part in claim.walk() if part.op == Op.SYM}
    single = {each.data.member: each for each in subjects if each.op == Op.SYM and each.data.member not in members}
    return rewrite(claim, lambda part: single.get(part.data, part) if part.op == Op.ALL else part)


def _has_a_whole_bound(order: Term) -> bool:
    """True for an event such as X ≥ 2, which suggests a count."""
    return any(side.op == Op.NUM and side.data.denominator == 1 and side.data != 0 for side in order.args)


def _reflected(part: Term, name: Symbol) -> Term:
    """Return a probability with the named variable negated in its event. Any other term is returned as it is."""
    if part.op != Op.E or not is_event(part.args[0]):
        return part
    negated = rewrite(part.args[0], lambda each: -each if each.op == Op.SYM and each.data == name else each)
    return part.with_args([negated, *part.args[1:]])


def at_first_observation(term: Term) -> Term:
    """Return the term with 1 for its one free index: E[Y_1 | D_1 = 1] for E[Y_i | D_i = 1].

    A term with no free index, or with several, is unchanged.
    """
    return substitute(term, dict.fromkeys(term.free, ONE)) if len(term.free) == 1 else term


def record_letters_of_events(builder: InterpretationBuilder, terms: Sequence[Term]) -> None:
    """Tell the builder the roles of the letters in the probabilities and integrals of `terms` and of its definitions.

    An undefined value in an event, such as the x of P(X = x), is added to `builder.fixed`. A variable whose values are
    summed over is added to `builder.random`.

    Letters that may rightly occur on one side only are added to `builder.known_symbols`, so that they need no
    definition. They are those integrated or summed out, events beside their complements, and symbols used by
    definitions with events.
    """
    written = [*terms, *[each.body for each in builder.definitions.values()]]
    if not any(has_events(term) or Op.INTEGRAL in term.ops for term in written):
        return
    levels = {name for name in event_levels(written) if builder.is_primitive(name)}
    builder.fixed |= levels
    builder.known_symbols |= {name for name in levels if is_bound_variable(name)}
    for part in (part for term in written for part in term.walk()):
        # A variable that is summed out, or an event that stands beside its complement, rightly drops out of a side.
        if part.op == Op.VALUE_SUM:
            builder.known_symbols |= part.args[2].names
            builder.random.update(filter(builder.is_primitive, part.args[2].names))  # Whatever words have called it.
        elif part.op == Op.ADD and (event := event_under_complement(part)):
            builder.known_symbols.update(*[each.names for each in event.walk() if each.data == NAMED_EVENT])
    effects = [each.body for each in builder.definitions.values() if has_events(each.body)]
    builder.known_symbols |= builder.names_used_by(*effects)


def assume_binary(builder: InterpretationBuilder, terms: Sequence[Term]) -> None:
    """If the terms have events such as D = 1, add D² = D to the builder for each variable said to be binary."""
    written = [*terms, *[each.body for each in builder.definitions.values()]]
    if not any(map(has_events, written)):
        return
    named = {each.args[0].data for each in relations_in_events(written) if each.data == NAMED_EVENT}
    normal = {subject.data for each in builder.assumptions if each.kind == "normal" for subject in each.subjects}
    for name in filter(builder.is_primitive, sorted(builder.seen - event_levels(written) - named - normal)):
        fact = builder.facts.property_of(name.bare, builder.position, "binary")
        if fact and name.slots < 2:
            variable = indexed_by_i(name)
            # What is said of X_1 is recorded for the letter X, and may not hold of X_2.
            source = "guess" if name.whole.below else fact.source_at(builder.position) or "guess"
            builder.assume(Assumption("constraint", value=equal(variable**2, variable)), source, fact)
            # Potential outcomes, which the definitions join by the treatment, need no meaning of their own.
            bodies = [each.body for each in builder.definitions.values() if name in each.body.names]
            builder.known_symbols |= builder.names_used_by(variable, *bodies)


def withdraw_contradicted_means(builder: InterpretationBuilder, claim: Term) -> None:
    """Remove the builder's guesses about distributions, if the claim keeps a mean that one of them would make zero.

    For example, E[u | D] = 0 was guessed, but the claim's right side still has a term E[u | D = 1], so the author does
    not assume it. Every guessed mean, variance, independence and the like is then removed. Stated assumptions,
    equations and constraints stay.
    """
    right = claim.args[-1]
    means = [each for each in moments_in(right) if each.op == Op.E and each is not right and has_events(each)]
    kept = {each.args[0].data for each in means}
    laws = [each for each in builder.assumptions if kept and each.kind not in ("equation", "constraint")]
    guesses = [each for each in laws if builder.dependencies[each].source == "guess"]
    if any(each.kind == "mean" and each.given and each.subjects[0].data in kept for each in guesses):
        builder.withdraw(guesses)


def independence_for_reading(builder: InterpretationBuilder, stated: Assumption) -> Assumption | None:
    """Restrict a stated independence, such as D ⊥ (Y_0, Y_1) | X, to the variables that are random in this step.

    Return None if D is not random here, if none of the variables in the brackets is, or if X has a definition.
    Otherwise X is marked random in the builder, since as a constant it would make the independence unconditional. The
    result is not added to the builder.
    """
    first, *others = stated.subjects
    present = [each for each in others if each.data in builder.random]
    conditions = frozenset().union(*[each.names for each in stated.given])
    if first.data not in builder.random or not present or not conditions.isdisjoint(builder.definitions):
        return None
    builder.random |= conditions
    builder.known_symbols |= conditions
    return Assumption("apart", (first, *present), None, stated.given)
