"""Rules for conditional moments: bringing a condition in, and averaging it out again."""

from derivations.steps.algebra.context import RuleContext, parts_of_moment
from derivations.steps.derivation import Reason
from derivations.steps.rules.change import Change, Rule, rule
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal, node


@rule(Op.E, Op.VAR)
def iterate(term: Term, context: RuleContext) -> Change | None:
    """Write E[Y] as E[E[Y | x]], or Var(Y) by the law of total variance, where the model is conditional on x."""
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


def _tower_rule(power: int) -> Rule:
    def tower(term: Term, context: RuleContext) -> Change | None:
        powers = context.merged(context.product(term.args[0])).powers
        inner = [base for base, times in powers if base.op == Op.E and len(base.args) > 1 and times == power]
        return next(filter(None, (_averaged_out(term, base, context) for base in inner)), None)

    return rule(Op.E)(tower)


tower, tower_of_a_power = _tower_rule(1), _tower_rule(2)
