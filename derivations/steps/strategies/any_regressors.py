"""Arguments about a fit on any number of regressors that need a letter of their own: a weight, or a leverage."""

from derivations.steps.algebra.products import summed_over_other_letters
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step, chain_of
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Definition, Kind
from derivations.terms.term import Term, equal, index, node, substitute, total

_ROW, _OTHER_ROW = index("i"), index("m")
_KINDS: tuple[Kind, ...] = ("equation", "mean", "variance", "uncorrelated")


def _remember(builder: DerivationBuilder, steps: list[Step]) -> None:
    """Let later steps cite what these steps show, if the kernel proves it."""
    statement = equal(steps[0].left, steps[-1].right)
    if builder.context.holds(statement):
        builder.context.add(Lemma(ABOVE, statement, home=builder.setting, steps=tuple(steps)))


def _weight_of(meaning: Definition) -> Term | None:
    """Return the weight in the definition of a coefficient, if it is that of a fit that leaves a regressor out."""
    weights = [part for part in meaning.body.walk() if part.op == Op.WEIGHT]
    return weights[0] if weights and len(weights[0].args) > 3 and meaning.head.args else None


def _subtracted(difference: Term) -> list[str]:
    return [each.args[0].data for each in difference.args if each.op == Op.NEG]


def model_residual(builder: DerivationBuilder) -> Definition:
    """Return the definition of the model's residual: the response less the fitted value, or the reverse."""
    (response,) = builder.setting.equations
    return next(
        each
        for each in builder.setting.definitions.values()
        if each.body.op == Op.ADD and response in (each.body.args[0].data, *_subtracted(each.body))
    )


def _short_slope(builder: DerivationBuilder, slope: Term, in_the_errors: bool) -> None:
    """Prepare a slope of the fit that leaves out the last regressor, in terms of the full fit or of the true model."""
    setting = builder.setting
    (equation,) = setting.equations.values()
    defined = setting.definitions[slope.data].at(slope.args)
    formula = next(part for part in defined.walk() if part.op == Op.WEIGHT)
    (column,), last = slope.args, formula.args[3]
    weight = builder.define(["w_{##}"], substitute(formula, {defined.args[1]: _ROW}), _ROW, column)
    builder.introduce(weight, ("Let ", weight, " be the weight that ", slope, " gives to observation ", _ROW, "."))
    context, residual = builder.context, model_residual(builder)
    first, (second,) = residual.body.args[0].data, _subtracted(residual.body)
    left_over = residual.head.with_args([_ROW])
    if in_the_errors:
        whole = equation.at([_ROW])
    elif first == equation.head.data:
        whole = setting.definitions[second].at([_ROW]) + left_over
    else:
        whole = setting.definitions[first].at([_ROW]) - left_over
    constant, slopes, rest = summed_over_other_letters(whole, slope.free).args
    coefficient, regressor = slopes.args[0].args

    def weighted(term: Term) -> Term:
        return total(weight * term, _ROW, setting.size)

    own, omitted = (substitute(coefficient, {slopes.args[1]: at}) for at in (column, last))
    on_the_others = weighted(substitute(regressor, {slopes.args[1]: last}))
    name = next(
        each.head.with_args([column])
        for each in setting.definitions.values()
        if _weight_of(each) and each.head.data != slope.data
    )
    noise = [weighted(rest)] if in_the_errors else []
    decomposed: Reason = ("the model", *context.assumptions_about(("equation",), setting.equations))
    exact = "the short fit is exact for a constant and for each of its own regressors"
    steps = chain_of(
        slope,
        (weighted(equation.head.with_args([_ROW])), ("definition of ", weight)),
        (weighted(constant + slopes + rest), decomposed if in_the_errors else ("the full fit plus its residual",)),
        (
            constant * total(weight, _ROW, setting.size)
            + slopes.with_args([coefficient * weighted(regressor), *slopes.args[1:]])
            + weighted(rest),
            ("sum term by term",),
        ),
        (own + omitted * on_the_others + weighted(rest), (exact,)),
        (context.added([own, omitted * name, weighted(rest)]), ("definition of ", name)),
        (
            context.added([own, omitted * name, *noise]),
            (rest, " is orthogonal to ", weight, ", a combination of its regressors"),
        ),
    )
    _remember(builder, [step for step in steps if step.left is not step.right])


def _expected_squares(builder: DerivationBuilder, squares: Term) -> None:
    """Prepare the mean of the residual sum of squares, by way of the leverages."""
    setting, residual = builder.setting, model_residual(builder).head.with_args([_ROW])
    weight = next(part for each in setting.definitions.values() for part in each.body.walk() if part.op == Op.WEIGHT)
    design, size = weight.args[0], setting.size
    leverage = builder.define(["h_{##}"], node(Op.LEVERAGE, design, _ROW, _OTHER_ROW), _ROW, _OTHER_ROW)
    builder.introduce(
        leverage, ("Let ", leverage, " be the entries of the hat matrix, which projects on the regressors.")
    )
    context, own = builder.context, leverage.with_args([_ROW, _ROW])
    facts = {kind: context.assumptions_about((kind,), setting.names_used_by(residual)) for kind in _KINDS}
    variance = facts["variance"][0].value or size
    (equation,) = setting.equations.values()
    error = equation.at([_ROW]).args[-1]
    noise = error - total(leverage * error.with_args([_OTHER_ROW]), _OTHER_ROW, size)
    count = equation.body.args[1].args[3]

    def summed(term: Term) -> Term:
        return total(term, _ROW, size)

    steps = chain_of(
        node(Op.E, squares),
        (summed(node(Op.E, residual**2)), ("definition of ", squares, "; expectation is linear")),
        (summed(node(Op.E, noise**2)), ("the model", *facts["equation"], "; the fit is exact for its linear part")),
        (
            variance * summed(1 - 2 * own + total(leverage**2, _OTHER_ROW, size)),
            (
                "multiply out; the errors have mean zero and constant variance, and are uncorrelated",
                *[f for k in _KINDS[1:] for f in facts[k]],
            ),
        ),
        (
            variance * summed(1 - own),
            ("a projection is symmetric and idempotent: ", equal(total(leverage**2, _OTHER_ROW, size), own)),
        ),
        ((size - count - 1) * variance, ("the trace of a projection is its rank: ", equal(summed(own), count + 1))),
    )
    _remember(builder, steps)


def prepare_for_any_regressors(builder: DerivationBuilder, question: Term) -> None:
    """In the model with k regressors, prepare the lemma that the question needs, for the builder's later steps to cite.

    It gives a slope of the fit without the last regressor in terms of the full fit or the true model; or it gives
    E[SSE]. A symbol for the weights or the leverages is defined for it, with a sentence that is printed if the symbol
    is used. Nothing is done for any other question or model, or if the user gave a model equation, moment or
    distribution.
    """
    setting = builder.setting
    if not any(Op.WEIGHT in each.body.ops for each in setting.definitions.values()):
        return
    if any(fact.origin == "given" and fact.kind != "constraint" for fact in setting.assumptions):
        return
    moments = [part for part in question.walk() if part.op in MOMENTS]
    (response,) = setting.equations
    for part in question.walk():
        meaning = setting.definitions.get(part.data) if part.op == Op.SYM else None
        if meaning and part.free and _weight_of(meaning) and response in meaning.body.names:
            _short_slope(builder, part, bool(moments))
            return
    residual = model_residual(builder).head
    for name in sorted(
        setting.names_used_by(*[each for each in moments if each.op == Op.E]) & setting.definitions.keys()
    ):
        meaning = setting.definitions[name]
        if builder.context.alike(meaning.body, total(residual**2, residual.args[0], setting.size)):
            _expected_squares(builder, meaning.head)
