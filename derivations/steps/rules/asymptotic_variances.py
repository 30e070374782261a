"""Rules for an asymptotic variance: the central limit theorem, the delta method and Slutsky's theorem."""

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_deviation, is_full_sum
from derivations.steps.derivation import chain_of
from derivations.steps.rules.change import Change, rule, side_calculation
from derivations.steps.rules.limits import of_the_population
from derivations.steps.rules.moments import covariance
from derivations.steps.rules.substitutions import unfolded
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal, node, substitute, sym

_ARGUMENT = sym("m")


@rule(Op.AVAR)
def write_out(term: Term, context: RuleContext) -> Change | None:
    """Inside Avar, replace an estimator's name by its formula; None if the argument is no such name."""
    name = term.args[0]
    found = unfolded(name, context) if name.op == Op.SYM and name.data in context.setting.definitions else None
    return found and found._replace(term=term.with_args([found.term]), penalty=0)


@rule(Op.AVAR)
def of_one_mean(term: Term, context: RuleContext) -> Change | None:
    """Write Avar(x̄) as Var(x), and Avar(g(x̄)) as g'(E[x])² Avar(x̄). None for a statistic of any other form."""
    statistic = term.args[0]
    means = {part for part in context.subterms(statistic) if part.op == Op.MEAN}
    if len(means) != 1 or _ARGUMENT.data in context.setting.names | statistic.names:
        return None
    (centre,) = means
    variable = of_the_population(centre.args[0], context.setting)
    if statistic is centre:
        found = Change(node(Op.VAR, variable), ("the central limit theorem",))
    else:
        function = substitute(statistic, {centre: _ARGUMENT})
        slope = None if context.random_parts(function) else closed_form(node(Op.DIFF, function, _ARGUMENT), context)
        if slope is None:
            return None
        at_the_mean = substitute(slope, {_ARGUMENT: node(Op.E, variable)})
        found = Change(
            at_the_mean**2 * term.with_args([centre]), ("the delta method: ", function, " has the derivative ", slope)
        )
    return found if context.holds(equal(term, found.term)) else None


def _centred_factors(term: Term, context: RuleContext) -> tuple[Term, list[Term]]:
    """Return the sum that the term is or names, and its two deviations; none unless it is a centred sum such as Sxy."""
    meaning = context.setting.definitions.get(term.data) if term.op == Op.SYM else None
    whole = meaning.body if meaning else term.args[0] if term.op == Op.NAMED else term
    powers = context.product(whole.args[0]).powers if is_full_sum(whole) else ()
    factors = [base for base, power in powers for _ in range(min(power, 3))]
    return whole, factors if len(factors) == 2 and all(map(is_deviation, factors)) else []


@rule(Op.AVAR)
def of_a_slope(term: Term, context: RuleContext) -> Change | None:
    """Write Avar(Szy/Szx) as Var((z - E[z]) ε) / Cov(z, x)², where y = β₀ + β₁ x + ε. None for any other statistic."""
    ratio, setting = term.args[0], context.setting
    if ratio.op != Op.DIV:
        return None
    (above, tops), (_, bottoms) = (_centred_factors(side, context) for side in ratio.args)
    for instrument, response in (tops, tops[::-1]) if tops and bottoms else ():
        z, y = (of_the_population(each.args[0], setting) for each in (instrument, response))
        first, second = (of_the_population(each.args[0], setting) for each in bottoms)
        meaning = setting.meaning(y.data)
        match meaning.body if meaning else None:
            case Term(Op.ADD, (_, Term(Op.MUL, (slope, _)), Term(Op.SYM) as error)):
                noise = above.with_args([instrument * sym(error.data.member, above.args[1]), *above.args[1:]])
            case _:
                continue
        limit = node(Op.VAR, (z - node(Op.E, z)) * error) / covariance(first, second, (), context) ** 2
        facts = context.assumptions_about(("equation",), [y.data])
        steps = chain_of(
            term,
            (term.with_args([slope + noise / ratio.args[1]]), ("the model", *facts, "; deviations sum to zero")),
            (limit, ("Slutsky's theorem, with the central limit theorem above and the law of large numbers below",)),
        )
        if all(context.holds(step.relation) for step in steps):
            return side_calculation(steps, context)
    return None
