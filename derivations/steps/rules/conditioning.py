"""Rules for conditional moments: bringing a condition in, and averaging it out again."""

from itertools import permutations

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Reason, chain_of, listed
from derivations.steps.rules.change import Change, Rule, rule, side_calculation
from derivations.steps.rules.side_calculations import NextSteps, worked_out
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal, node


@rule(Op.E, Op.VAR)
def iterate(term: Term, context: RuleContext) -> Change | None:
    """Write E[Y] as E[E[Y | x]], or Var(Y) by the law of total variance, where the model is conditional on x.

    None if the moment already has a condition, if x is not random, or if x determines Y.
    """
    (body,), given = parts_of_moment(term)
    if given or not any(fact.given for fact in context.setting.assumptions):
        return None
    facts = context.assumptions_about(("mean",), context.setting.names_used_by(body))
    inner = next((fact.given for fact in facts if fact.given), ())
    if (
        not all(fact.given for fact in facts)
        or not any(map(context.random_parts, inner))
        or not context.random_parts(body, inner)
    ):
        return None
    mean = node(Op.E, body, *inner)
    if term.op == Op.E:
        return Change(node(Op.E, mean), ("iterated expectations",))
    return Change(node(Op.E, node(Op.VAR, body, *inner)) + node(Op.VAR, mean), ("the law of total variance",))


def _averaged_out(term: Term, base: Term, context: RuleContext) -> Change | None:
    """E[g E[Y | X]] is E[E[g Y | X]], and that is E[g Y], where g is known once X is."""
    (body,), given = parts_of_moment(term)
    rest = context.multiplied(context.merged(context.product(body / base), cancel=True))
    new = node(Op.E, context.multiplied(rest, base.args[0]), *given)
    # Where the model is conditional, the inner mean is there in order to be worked out.
    if context.random_parts(rest, base.args[1:]) or iterate.apply(new, context):
        return None
    inside = node(Op.E, base.with_args([new.args[0], *base.args[1:]]), *given)
    words: Reason = ("what is known given ", base.args[1], " goes inside")
    change = Change(new, ("iterated expectations",)) if base is body else Change(inside, words)
    return change if context.holds(equal(term, change.term)) else None


def _values(term: Term) -> dict[Term, Term]:
    """Return the values that a moment's conditions give to symbols, as D = 1 does."""
    equations = [each.args for each in parts_of_moment(term)[1] if each.op == Op.EQ]
    return {left: right for left, right in equations if left.op == Op.SYM and not right.ops & MOMENTS}


def at_values_rule(next_steps: NextSteps) -> Rule:
    """Return the rewriting rule that finds E[y | D = 1], or such a variance, from E[y | D] by putting in the value.

    `next_steps` proposes the rewritings that work out E[y | D].
    """

    def at_values(term: Term, context: RuleContext) -> Change | None:
        values = _values(term)
        if not values or len(values) != len(term.args) - 1:
            return None
        general = term.with_args([term.args[0], *values])
        steps = worked_out(general, next_steps, context)
        if not steps or steps[-1].right.ops & MOMENTS:
            return None
        new = context.replaced(steps[-1].right, values.get)
        if len(steps) == 1:
            return Change(new, steps[0].reason)
        words = ("put the values of " if len(values) > 1 else "put the value of ", *listed((v,) for v in values))
        return side_calculation(steps, context, (*words, " into ", general))._replace(term=new)

    return rule(Op.E, Op.VAR)(at_values)


@rule(*MOMENTS)
def given_value(term: Term, context: RuleContext) -> Change | None:
    """In a moment that is conditional on a value, put that value in: E[Dy | D = 1] becomes E[y | D = 1]. Else None."""
    sides, given = parts_of_moment(term)
    values = {symbol: value for symbol, value in _values(term).items() if any(symbol in s.walk() for s in sides)}
    if not values:
        return None
    sides = tuple(_with_numbers_added(context.replaced(side, values.get), context) for side in sides)
    return Change(
        term.with_args([*sides, *given]), ("the condition gives the value of ", *listed((v,) for v in values))
    )


def _with_numbers_added(term: Term, context: RuleContext) -> Term:
    term = context.map_parts(term, lambda part: _with_numbers_added(part, context))
    return context.added(context.collected(context.summands(term))) if term.op == Op.ADD else term


@rule(Op.E, Op.VAR)
def independent_condition(term: Term, context: RuleContext) -> Change | None:
    """Write E[Y | X] as E[Y], or a variance likewise, where Y is assumed to be independent of X.

    None unless Y is a single symbol and all the conditions can be dropped.
    """
    (body,), given = parts_of_moment(term)
    names = frozenset().union(*[each.names for each in given])
    facts = context.assumptions_about(("unrelated", "apart"), names)
    if not facts or body.op != Op.SYM or not context.holds(equal(term, term.with_args([body]))):
        return None
    return Change(term.with_args([body]), ("independence", *facts))


@rule(Op.COV)
def with_a_binary_variable(term: Term, context: RuleContext) -> Change | None:
    """Write Cov(D, Y) as E[D] (1 - E[D]) (E[Y | D = 1] - E[Y | D = 0]), where it is given that D² = D.

    The change carries the steps that show it. None for any other covariance, or unless the equation being derived has a
    mean that is conditional on a value of D.
    """
    means = [part for side in context.claimed for part in side.walk() if part.op == Op.E and _values(part)]
    for switch, other in permutations(term.args) if means and len(term.args) == 2 else ():
        if equal(switch**2, switch) not in context.setting.constraints or switch not in _values(means[0]):
            continue
        share = node(Op.E, switch)
        on, off = (node(Op.E, other, equal(switch, value)) for value in (1, 0))
        steps = chain_of(
            term,
            (
                node(Op.E, switch * other) - share * node(Op.E, other),
                ("the mean product less the product of the means",),
            ),
            (
                share * on - share * (share * on + (1 - share) * off),
                ("iterated expectations, since ", switch, " is 1 with probability ", share),
            ),
            (share * (1 - share) * (on - off), ("factor",)),
        )
        return side_calculation(steps, context)
    return None


def _tower_rule(power: int) -> Rule:
    def tower(term: Term, context: RuleContext) -> Change | None:
        powers = context.merged(context.product(term.args[0])).powers
        inner = [base for base, times in powers if base.op == Op.E and len(base.args) > 1 and times == power]
        return next(filter(None, (_averaged_out(term, base, context) for base in inner)), None)

    return rule(Op.E)(tower)


tower, tower_of_a_power = _tower_rule(1), _tower_rule(2)


@rule(Op.COV)
def covariance_with_a_given_mean(term: Term, context: RuleContext) -> Change | None:
    """Write Cov(X, Y) as Cov(X, E[Y | X]), where the user has given E[Y | X] as a function of X.

    None for any other covariance, or if the new one is itself a side of the equation being derived.
    """
    for known, other in (term.args, term.args[::-1]) if len(term.args) == 2 else ():
        facts = context.assumptions_about(("mean",), [other.data] if other.op == Op.SYM else [])
        if any(f.origin == "given" and f.given == (known,) and f.value and known in f.value.walk() for f in facts):
            new = term.with_args([node(Op.E, other, known) if side is other else side for side in term.args])
            return None if context.is_claimed(new) else Change(new, ("iterated expectations",))
    return None
