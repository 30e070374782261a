"""Deriving an estimator's weights, mean, bias, variance and mean squared error."""

from dataclasses import replace

from derivations import prover
from derivations.errors import InputError
from derivations.kernel.work_limits import OutOfReachError
from derivations.steps.algebra.arranging import Arranger
from derivations.steps.algebra.closed_forms import best_arrangement, closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.joining import merge_steps
from derivations.steps.algebra.products import Product, is_full_sum
from derivations.steps.algebra.school import algebra_steps
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, EstimatorMoments, Lemma, Reason, Step, listed
from derivations.steps.proving import NotShownError
from derivations.steps.rules import apply_until_done, cancelling, matrices, steps_to_weight_sums
from derivations.steps.rules.change import combine_reasons
from derivations.steps.strategies.consistency import LemmaSource, derive_limit, instruments, why_no_limit
from derivations.steps.strategies.partialling import partial_out
from derivations.terms.operators import MOMENTS, Op, Operator
from derivations.terms.printing.names import accented
from derivations.terms.term import ONE, ZERO, Term, equal, fresh_index, node, substitute, sym, total

_NO_FORM = "no closed form was found that holds for every sample"
# A longer condition for a bias to vanish tells a reader nothing.
_LONGEST_CAUSE = 30


def derive_estimator(
    builder: DerivationBuilder, estimator: Term, target: Term | None = None, lemmas: LemmaSource | None = None
) -> EstimatorMoments:
    """Add the derivation of the estimator's mean, bias, variance and mean squared error, and return those it finds.

    With no `target`, it is taken to estimate the parameter that its name or its mean suggests. If `lemmas` supplies
    results to cite, its probability limit is derived too. Raises NotShownError if neither a mean nor a limit is found,
    and InputError if the estimator has a free index or the target is not fixed.
    """
    if estimator.free or (target and (target.free or builder.context.random_parts(target))):
        raise InputError("an estimator can have no free index, and its target must be a fixed number or vector")
    is_name = (estimator.args[0] if estimator.op == Op.POW else estimator).op == Op.SYM
    if not is_name or not estimator.ops <= {Op.SYM, Op.POW, Op.NUM, Op.INDEX}:
        body, estimator = estimator, builder.define([r"\tilde{\theta}", r"\check{\theta}"], estimator)
        builder.announce(("Call the estimator ", equal(estimator, body), "."))
    else:
        builder.announce(("The estimator is ", estimator, "."))
    try:
        moments, target = _in_finite_samples(builder, estimator, target)
    except NotShownError:
        builder.add_passage(("No formula for its mean in a finite sample follows from these assumptions.",))
        if not lemmas or (limit := derive_limit(builder, estimator, target, lemmas)) is None:
            raise
        builder.statements.append(equal(node(Op.PLIM, estimator), limit))
        return EstimatorMoments(limit=limit, target=target)
    limit = derive_limit(builder, estimator, target, lemmas) if lemmas else None
    if lemmas and limit is None:
        builder.topic = "limit"
        builder.add_passage(why_no_limit(estimator, builder.setting))
    return replace(moments, target=target, limit=limit)


def _in_finite_samples(
    builder: DerivationBuilder, estimator: Term, target: Term | None
) -> tuple[EstimatorMoments, Term | None]:
    """Write the derivation of the estimator's moments. Return them, and what it was taken to estimate."""
    if builder.setting.random.isdisjoint(builder.setting.names_used_by(estimator)):
        raise builder.undecided(estimator, "the assumptions are about the population, and no limit was found")
    partial_out(builder, node(Op.E, estimator))
    data, named = _data(builder, estimator), target is not None
    weight = data and _weight(builder, estimator, data)
    linear = data and weight and _as_weighted_sum(builder, estimator, data, weight)
    builder.topic = "expectation"
    mean = _moment(builder, Op.E, estimator, linear, "expectation")
    builder.topic = "bias"
    if target is None and (target := _target(builder, estimator, mean)) is None:
        builder.add_passage(("Its mean points to no parameter, so it has no bias until a target is named.",))
    elif not named and not builder.context.holds(equal(mean, target)):
        builder.announce(("No target was named, so it is taken to estimate ", target, "."))
    bias = target and _bias(builder, estimator, mean, target)
    builder.topic = "variance"
    if weight and _needs_higher_moments(weight, builder.context):
        builder.add_passage(
            ("Its variance needs higher moments of the errors, which are only taken to be uncorrelated.",)
        )
        return EstimatorMoments(mean, bias), target
    try:
        variance = _moment(builder, Op.VAR, estimator, linear, "variance")
    except NotShownError as error:
        builder.add_passage((f"For its variance, {error.result.reason or _NO_FORM}.",))
        return EstimatorMoments(mean, bias), target
    if target is None or bias is None:
        return EstimatorMoments(mean, variance=variance), target
    builder.topic = "mse"
    if builder.context.is_matrix(estimator):
        matrix = _squared_error_matrix(builder, estimator, target, variance, bias)
        return EstimatorMoments(mean, bias, variance, matrix), target
    mse = _squared_error(builder, estimator, target, variance, bias)
    builder.topic = "summary"
    figures = {"mean ": mean, "bias ": bias, "variance ": variance, "mean squared error ": mse}
    opening = "In summary, under these assumptions " if instruments(estimator, builder.setting) else "In summary, "
    builder.add_passage((opening, estimator, " has ", *listed(figures.items()), "."))
    return EstimatorMoments(mean, bias, variance, mse), target


def _moment(builder: DerivationBuilder, op: Operator, estimator: Term, linear: Term | None, called: str) -> Term:
    """Derive and return a moment of the estimator. For a `linear` one, the sums of its weights come first."""
    moment, context = node(op, estimator), builder.context
    steps = steps_to_weight_sums(node(op, linear), context) if linear else []
    if not linear or not steps or not MOMENTS.isdisjoint(steps[-1].right.ops):
        return builder.evaluate(moment, (f"Its {called} is",))
    weights = linear.names & builder.setting.definitions.keys()
    unknown = [part for part in context.by_operator(steps[-1].right).get(Op.SUM, ()) if weights & part.names]
    words: Reason = (f"Its {called} needs {'this sum' if len(unknown) == 1 else 'these sums'} of the weights.",)
    values: dict[Term, Term] = {}
    for part in unknown:
        values[part], words = builder.work_out(part, words), ()
    steps = [Step(moment, steps[0].left, context.citation(equal(estimator, linear))), *steps]
    if values:
        known = context.replaced(steps[-1].right, values.get)
        steps.append(
            Step(steps[-1].right, known, combine_reasons([context.citation(equal(*pair)) for pair in values.items()]))
        )
    value = min(best_arrangement(steps[-1].right, context), steps[-1].right, key=context.size)
    builder.check(equal(moment, value))
    builder.add_passage(
        (f"So its {called} is" if values else f"Its {called} is",),
        merge_steps(steps + algebra_steps(steps[-1].right, value, context)),
    )
    builder.conclude(equal(moment, value))
    return value


def _written_weight(term: Term, data: Term, context: RuleContext) -> Term | None:
    """The weight as the estimator writes it, if it is plainly made of sums of something times the data."""

    def parted(product: Product) -> tuple[Product, Term]:
        fixed, random, _ = product.split_by(lambda base: bool(context.random_parts(base)))
        return fixed, context.multiplied(random)

    weights = []
    for outside, whole in map(parted, context.summands(term)):
        if not is_full_sum(whole):
            return None
        factor, rest = parted(context.product(substitute(whole.args[0], {whole.args[1]: data.args[0]})))
        if rest is not data:
            return None
        weights.append(context.multiplied(outside, factor))
    return context.added(weights)


def _data(builder: DerivationBuilder, estimator: Term) -> Term | None:
    """One observation, if the random data are a single sequence."""
    setting = builder.setting
    names = sorted(setting.equations) or sorted(setting.random & setting.names_used_by(estimator))
    return sym(names[0], fresh_index(estimator.free)) if len(names) == 1 and names[0].count("#") == 1 else None


def _weight(builder: DerivationBuilder, estimator: Term, data: Term) -> Term | None:
    """The derivative with respect to one observation. It is random unless the estimator is linear."""
    meaning = builder.setting.definitions.get(estimator.data)
    weight = meaning and _written_weight(meaning.body, data, builder.context)
    return weight or closed_form(node(Op.DIFF, estimator, data), builder.context)


def _needs_higher_moments(weight: Term, context: RuleContext) -> bool:
    """Whether it is not linear in each of the observations, whose products no assumption then speaks of."""
    names, setting = context.setting.names_used_by(weight), context.setting
    facts = context.assumptions_about(("uncorrelated", "independent", "normal"), names)
    only_uncorrelated = [(fact.kind, fact.given) for fact in facts] == [("uncorrelated", ())]
    return only_uncorrelated and len(setting.random) == 1 and not setting.constraints and Op.DELTA not in weight.ops


def _as_weighted_sum(builder: DerivationBuilder, estimator: Term, data: Term, weight: Term) -> Term | None:
    """Derive and return the estimator as Σ wᵢ yᵢ; None if the weights are random, all equal, or on a few points."""
    setting, (at,) = builder.setting, data.args
    if builder.context.random_parts(weight):
        given = next((fact.given for fact in setting.assumptions if fact.given), ())
        words: Reason = ("It is not a linear function of the ", data, ", so it has no fixed weights.")
        builder.add_passage(
            ("It is linear in the ", data, ", but its weights are random.")
            if given and not builder.context.random_parts(weight, given)
            else words
        )
        return None
    constant = closed_form(estimator - total(weight * data, at, setting.size), builder.context)
    if constant is None or builder.context.random_parts(constant):
        return None
    if Op.DELTA in weight.ops:
        builder.check(equal(estimator, constant + total(weight * data, at, setting.size)))
        _single_observations(builder, estimator, data, weight)
        return None
    if weight.names <= setting.size.names and not weight.free and estimator.data in setting.definitions:
        # To name a weight that depends on n alone would only lengthen the moments.
        linear = builder.context.added([constant, builder.context.multiplied(weight, total(data, at, setting.size))])
        builder.check(equal(estimator, linear))
        builder.add_passage(("It is linear in the ", data, ", with the weight ", weight, " on each."))
        builder.statements.append(equal(estimator, linear))
        return None
    heads = [
        old.head for old in setting.definitions.values() if old.head.args == (at,) and old.head.free == weight.free
    ]
    head = next((head for head in heads if builder.context.holds(equal(head, weight))), None)
    head = weight if weight.op == Op.SYM and weight.free else head
    words = ("It is linear in the ", data, ", with the weights ", head or ZERO, ".")
    if head is None:
        head = builder.define(["w_{#}", "c_{#}", "a_{#}", "v_{#}"], weight, at)
        words = ("It is linear in the ", data, ". Define the weights ", equal(head, weight), ".")
    linear = builder.context.added([constant, total(head * data, at, setting.size)])
    builder.check(equal(estimator, linear))
    builder.add_passage(words, builder.find_steps(estimator, linear))
    builder.statements.append(equal(estimator, linear))
    return linear


def _single_observations(builder: DerivationBuilder, estimator: Term, data: Term, weight: Term) -> None:
    """Weights that pick out observations are told in words, since the moments are quicker taken without them."""
    context, (at,) = builder.context, data.args
    deltas = [part for part in weight.walk() if part.op == Op.DELTA and at in part.args]

    def when(chosen: Term | None) -> Term:
        return best_arrangement(substitute(weight, {each: ONE if each is chosen else ZERO for each in deltas}), context)

    places = {delta: {at: delta.args[delta.args[0] is at]} for delta in deltas}
    own = [(substitute(when(delta), place), substitute(data, place)) for delta, place in places.items()]
    told = listed([*[(value, " on ", member) for value, member in own], (when(None), " on each other ", data)])
    builder.add_passage(("It is linear in the ", data, ", with the weight ", *told, "."))


def _target(builder: DerivationBuilder, estimator: Term, mean: Term) -> Term | None:
    """Return the parameter, or function of parameters, that the estimator is taken to estimate; None if its mean has
    none.
    """
    context, setting = builder.context, builder.setting
    # The slope comes before the intercept, and either before the variance.
    laws = [fact for fact in setting.assumptions if fact.kind in ("equation", "mean", "variance") and fact.value]
    parameters = [
        part**2 if fact.kind == "variance" else part
        for fact in laws
        for part in list((fact.value or ZERO).walk())[::-1]
        if part.op == Op.SYM and not part.args and part.data.startswith("\\") and not context.random_parts(part)
    ]
    if not parameters:
        raise InputError("the model has no parameter to estimate; name one with --target")
    # A forecast at x_0 estimates the height of the true line there.
    for meaning in setting.equations.values():
        if meaning.head.args and any(part.op == Op.SYM and part.args == (ZERO,) for part in mean.walk()):
            line = closed_form(node(Op.E, meaning.head.with_args([ZERO])), context)
            if line and context.holds(equal(mean, line)):
                return line
    named = [p for p in parameters if min(estimator.names).replace(r"\tilde", r"\hat") == _hatted(p)]
    named = [p for p in named if p.op == estimator.op]
    # Without the noise, its mean may be a function of the parameters alone, such as β₁² or β₀ + 2β₁.
    plain = frozenset().union(*[p.names for p in parameters if p.op == Op.SYM])
    noise = frozenset().union(*[p.names for p in parameters]) - plain
    signal = [
        part for part in context.summands(context.expanded(mean)) if noise.isdisjoint(context.multiplied(part).names)
    ]
    function = context.added(signal)
    if function.names <= plain and sum(abs(power) for part in signal for _, power in part.powers) > 1:
        named.append(function)
    present = [p for p in parameters if p.names <= mean.names]
    return next(iter(named), None) or min(
        present, key=lambda p: context.size(best_arrangement(mean - p, context)) - context.size(p), default=None
    )


def _hatted(parameter: Term) -> str:
    return accented(min(parameter.names), r"\hat")


def _unbiased(estimator: Term, target: Term, builder: DerivationBuilder) -> Reason:
    """Return the sentence that says so. For an instrumental-variable estimator it says why that is of little use."""
    if not (outside := instruments(estimator, builder.setting)):
        return ("So it is unbiased for ", target, ".")
    return (
        *("So its mean is ", target, ", but only because the model keeps the regressor apart from the errors. "),
        *("Where the two are correlated, which is the reason to use an instrument such as ", outside[0]),
        ", it is biased in general, and is judged by its limit.",
    )


def _bias(builder: DerivationBuilder, estimator: Term, mean: Term, target: Term) -> Term:
    context, error = builder.context, node(Op.E, estimator) - target
    bias = (
        ZERO
        if context.holds(equal(mean, target))
        else best_arrangement(context.added(context.collected(context.summands(mean - target))), context)
    )
    start, rules = (
        context.added([mean, -target]),
        [matrices.shorten, cancelling.simplify, matrices.complete_the_inverse],
    )
    steps = apply_until_done(start, rules, context) if context.is_matrix(bias) else []
    steps = steps if steps and context.size(steps[-1].right) < context.size(bias) else []
    bias = steps[-1].right if steps else bias
    builder.check(equal(error, bias))
    if bias is ZERO:
        builder.add_passage(_unbiased(estimator, target, builder))
        return bias
    builder.add_passage(
        ("As an estimator of ", target, ", its bias is"), [*builder.find_steps(error, start if steps else bias), *steps]
    )
    builder.conclude(equal(error, bias))
    if causes := _zeros(builder, bias):
        builder.add_passage(("The bias vanishes if ", *listed(((cause,) for cause in causes), " or "), "."))
    return bias


def _balanced(builder: DerivationBuilder, zero: Term) -> Term:
    """Return "zero = 0" with its negative terms on the right, as c = 1 for c - 1."""
    parts = builder.context.summands(zero)
    taken = [part._replace(scale=-part.scale) for part in parts if part.scale < 0]
    return equal(builder.context.added(part for part in parts if part.scale > 0), builder.context.added(taken))


def _zeros(builder: DerivationBuilder, bias: Term) -> list[Term]:
    """Each factor of the bias that can be zero, as an equation; the kernel confirms that it removes the bias."""
    try:
        factors = Arranger(builder.context, bias).factors(bias)
    except OutOfReachError:
        factors = [bias]
    causes = []
    nonzero = [builder.setting.size, *[each.args[0] for each in builder.side_conditions() if each.op == Op.NE]]
    factors = [factor for factor in factors if factor not in nonzero and builder.context.size(factor) <= _LONGEST_CAUSE]
    for cause in [_balanced(builder, factor) for factor in factors]:
        if prover.decide(equal(bias, ZERO), builder.supposing(cause)).verdict == "proved":
            causes.append(cause)
    return causes


def _from_above(estimator: Term, target: Term, variance: Term, bias: Term) -> Reason:
    """Return the reason that cites the variance and the bias, as they were derived above."""
    mean = node(Op.E, estimator)
    shown = [
        equal(node(Op.VAR, estimator), variance),
        equal(mean, target) if bias is ZERO else equal(mean - target, bias),
    ]
    return ("from", *[Lemma(ABOVE, each) for each in shown])


def _squared_error_matrix(
    builder: DerivationBuilder, estimator: Term, target: Term, variance: Term, bias: Term
) -> Term | None:
    def outer(column: Term) -> Term:
        return Term(Op.MUL, (column, node(Op.TRANSPOSE, column)))

    context, error = builder.context, node(Op.E, outer(estimator - target))
    split = node(Op.VAR, estimator) + outer(node(Op.E, estimator) - target)
    value = context.added([variance, context.multiplied(bias, matrices.transposed(bias, context))])
    if not context.holds(equal(error, value)):
        builder.add_passage(("Its mean squared error is a matrix, for which no closed form was found.",))
        return None
    steps = [
        Step(error, split, ("it is the variance plus the bias times its transpose",)),
        Step(split, value, _from_above(estimator, target, variance, bias)),
    ]
    builder.check(equal(error, value))
    builder.add_passage(
        ("Its mean squared error is a matrix, whose trace is the mean squared distance from the target:",), steps
    )
    builder.conclude(equal(error, value))
    return value


def _squared_error(builder: DerivationBuilder, estimator: Term, target: Term, variance: Term, bias: Term) -> Term:
    context, error = builder.context, node(Op.E, (estimator - target) ** 2)
    split = node(Op.VAR, estimator) + (node(Op.E, estimator) - target) ** 2
    value = context.added([variance, context.multiplied(bias**2)])
    steps = [
        Step(error, split, ("it is the variance plus the squared bias",)),
        Step(split, value, _from_above(estimator, target, variance, bias)),
    ]
    if 2 * context.size(neat := best_arrangement(value, context)) <= context.size(value):
        steps += builder.find_steps(value, neat)
    builder.check(equal(error, steps[-1].right))
    builder.add_passage(("Its mean squared error is",), steps)
    builder.conclude(equal(error, steps[-1].right))
    return steps[-1].right
