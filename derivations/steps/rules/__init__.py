"""The rules in a teacher's order: those used whenever they apply, and those among which a search must choose."""

from collections.abc import Iterator, Sequence
from itertools import chain

from derivations.steps.algebra.closed_forms import has_raw_sums
from derivations.steps.algebra.context import RuleContext
from derivations.steps.derivation import Step
from derivations.steps.rules import (
    any_regressors,
    asymptotic_variances,
    brackets,
    calculus,
    cancelling,
    conditioning,
    covariances,
    cross_terms,
    groups,
    higher_moments,
    lags,
    limits,
    logarithms,
    matrices,
    moments,
    multiplying_out,
    orthogonality,
    plan,
    rearrangements,
    replacing_rules,
    roots,
    sample_means,
    second_moments,
    side_calculations,
    substitutions,
    sums,
)
from derivations.steps.rules.change import Change, Rule, apply_everywhere
from derivations.steps.rules.side_calculations import MOST_LINES
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term

# In a longer line than this, a part that takes several steps is worked out on its own.
_CROWDED = 20
_AT_VALUES = conditioning.at_values_rule(lambda term, context: planned(term, context))
ROUTINE = (
    cancelling.cancel_a_sum,
    substitutions.known,
    limits.large_numbers,
    limits.write_out,
    limits.continuity,
    asymptotic_variances.write_out,
    asymptotic_variances.of_one_mean,
    asymptotic_variances.of_a_slope,
    substitutions.known_difference,
    substitutions.stated_value,
    substitutions.binary_power,
    groups.deviations_in_a_group,
    lags.stationary,
    lags.autocorrelation,
    lags.unrelated_to_the_past,
    orthogonality.normal_equation,
    any_regressors.own_regressor,
    any_regressors.orthogonal,
    any_regressors.exchange,
    orthogonality.orthogonal,
    orthogonality.own_response,
    orthogonality.other_residual,
    calculus.differentiate,
    moments.model,
    cross_terms.independent_sources,
    cross_terms.different_observations,
    groups.different_cells,
    moments.assumed_moment,
    covariances.chi_squared,
    cancelling.simplify,
    brackets.collapse,
    sample_means.into_deviations,
    matrices.projection,
    matrices.transpose,
    matrices.vanishing,
    matrices.shorten,
    substitutions.uncentre,
    substitutions.name_the_sum,
    substitutions.name_for_its_moment,
    _AT_VALUES,
    conditioning.given_value,
    conditioning.independent_condition,
    conditioning.with_a_binary_variable,
    conditioning.covariance_with_a_given_mean,
    conditioning.iterate,
    higher_moments.central,
    moments.linearity,
    moments.shift_and_scale,
    moments.bilinearity,
    cross_terms.uncorrelated,
    covariances.equal_covariances,
    groups.uncorrelated_cells,
    cross_terms.diagonal,
    conditioning.tower,
    higher_moments.independent_factors,
    higher_moments.independent_variables,
    higher_moments.normal_moments,
    higher_moments.coinciding,
    higher_moments.same_law,
    matrices.two_by_two,
    matrices.rows_by_columns,
    roots.root_of_a_square,
    sums.settle_delta,
    sums.repeated_bracket,
    sample_means.turn_the_square,
    sums.unordered_pairs,
    matrices.trace,
    sums.pick_out,
    sums.to_the_full_range,
    sums.whole_numbers,
    logarithms.logarithm,
    sums.split,
    lags.geometric_series,
    substitutions.known_product,
)
_WHILE_WAITING = tuple(
    substitutions.WHILE_WAITING.get(rule, rule) for rule in ROUTINE if rule is not substitutions.known_product
)
_FOR_MOMENTS = (
    sample_means.random_mean_to_sum,
    substitutions.name_summands,
    cross_terms.variance_of_a_sum,
    second_moments.second_moment,
    matrices.quadratic_form,
    second_moments.product_moment,
    moments.double_sum,
    conditioning.tower_of_a_power,
    second_moments.by_definition,
)


def routine(term: Term, context: RuleContext) -> Iterator[Change]:
    """Yield each way to rewrite the term by one rule that is always worth using, such as linearity of E, best first.

    They are alternatives, not a chain. Each is the whole new term with its justification.
    """
    return filter(None, (apply_everywhere(rule, term, context) for rule in _routine(term, context)))


def _routine(term: Term, context: RuleContext) -> Sequence[Rule]:
    return _WHILE_WAITING if context.pending_moments(term) else ROUTINE


def choices(term: Term, context: RuleContext, moments_first: bool, goal: Term | None = None) -> Iterator[Change]:
    """Yield the optional rewritings of the term, such as putting in a definition, among which a search must choose.

    `goal` is the term to be reached, if known. With `moments_first`, the constants around an E, Var or Cov are left
    alone until it is evaluated.
    """
    if apply_everywhere(conditioning.iterate, term, context):
        return iter(())
    waiting = moments_first and not MOMENTS.isdisjoint(term.ops)
    rules = [
        *replacing_rules.replacements(term, context, waiting),
        *multiplying_out.openings(term, context),
        *_FOR_MOMENTS,
    ]
    rules += [substitutions.known] if waiting else []
    rules += (
        [matrices.distribute, matrices.complete_the_inverse, matrices.inverse_of_a_product]
        if context.setting.shapes
        else []
    )
    rules += matrices.numbers_transposed(term, goal, context) if goal and context.setting.shapes else ()
    rules += (
        []
        if waiting
        else [
            sample_means.sum_to_mean,
            sample_means.mean_to_sum,
            sums.exchange,
            sample_means.recentre,
            sums.simplify_summand,
        ]
    )
    rules += groups.by_way_of_the_groups(term, context) if context.setting.ranges else ()
    rules += lags.one_period_back(term, context)
    if context.setting.ranges:
        rules += [] if waiting else [groups.computing_formula, *any_regressors.decompositions(term, context)]
    if not waiting:
        rules += [
            substitutions.name_the_difference,
            roots.one_root,
            roots.radicand,
            sums.term_by_term,
            sums.open_one_factor,
            *orthogonality.decompositions(term, context),
        ]
        rules += [sample_means.about_the_mean, *rearrangements.rearrangements(term, goal, context)] if goal else []
    return filter(None, (apply_everywhere(rule, term, context) for rule in rules))


def planned(term: Term, context: RuleContext) -> Iterator[Change]:
    """Yield alternative next steps for the term under a fixed textbook strategy, the best first.

    The strategy is to evaluate each E, Var and Cov, and then to write each sum in means and centred sums such as Sxx.
    Each `Change` has the whole rewritten term and its justification.
    """
    crowded = [_MOMENT_APART] if context.pending_moments(term) else [_SUM_APART]
    parts = context.pending_moments(term) or [
        s for s in context.by_operator(term).get(Op.SUM, ()) if not has_raw_sums(s.args[0])
    ]
    # What is most of its line is worked out where it stands.
    roomy = context.size(term) <= _CROWDED or any(3 * context.size(part) > 2 * context.size(term) for part in parts)
    cancel, known, *usual = _routine(term, context)
    rules = chain(
        [cancel, known],
        replacing_rules.from_above(term, context),
        [] if roomy else crowded,
        usual,
        plan.planned(term, context),
    )
    return filter(None, (apply_everywhere(rule, term, context) for rule in rules))


_MOMENT_APART, _SUM_APART = (
    side_calculations.side_calculation_rule(ops, planned) for ops in (MOMENTS, frozenset({Op.SUM}))
)


def towards_raw_sums(term: Term, context: RuleContext) -> Iterator[Change]:
    """Yield alternative one-step rewritings of the term that lead towards plain sums of the data, such as Σxᵢyᵢ.

    They simplify, put in definitions and multiply out, and never give a sum a name such as Sxx. The best comes first. A
    search uses them as a last resort, since both sides of a true identity reach the same such form.
    """
    waiting = not MOMENTS.isdisjoint(term.ops)
    rules = [
        rule
        for rule in ROUTINE
        if rule not in (substitutions.known, substitutions.name_the_sum, substitutions.name_for_its_moment)
    ]
    rules += [
        substitutions.evaluate,
        *replacing_rules.replacements(term, context, waiting, downwards=True),
        multiplying_out.OPEN_ALL_BUT_DEVIATIONS,
        multiplying_out.OPEN_ALL,
        sums.term_by_term,
    ]
    rules += (
        [*[r for r in _FOR_MOMENTS if r is not substitutions.name_summands], matrices.distribute]
        if waiting or context.setting.shapes
        else [sample_means.sum_to_mean]
    )
    return filter(None, (apply_everywhere(rule, term, context) for rule in rules))


def differentiation_rules(variable: Term, context: RuleContext) -> list[Rule]:
    """Return the rewriting rules, in order of priority, that work out a derivative with respect to `variable`.

    They put in definitions that depend on it, differentiate, simplify, and take constants out of Σ and E. They do not
    split a sum, so a result such as -2 Σ(yᵢ - b) stays whole. For a vector they also transpose, multiply out and use
    earlier results.
    """
    opening = [substitutions.known, matrices.transpose, matrices.distribute] if context.is_matrix(variable) else []
    return [
        calculus.unfolding(variable),
        calculus.differentiate,
        cancelling.simplify,
        *opening,
        sums.constants_out,
        moments.linearity,
    ]


def apply_until_done(term: Term, rules: Sequence[Rule], context: RuleContext) -> list[Step]:
    """Rewrite the term again and again by the first of the rules that applies, and return the steps taken.

    It stops when no rule applies, or after `MOST_LINES` steps. The list is empty if none applies at the start.
    """
    steps: list[Step] = []
    while len(steps) < MOST_LINES and (
        change := next(filter(None, (apply_everywhere(r, term, context) for r in rules)), None)
    ):
        steps.append(Step(term, change.term, change.reason))
        term = change.term
    return steps


def steps_to_weight_sums(moment: Term, context: RuleContext) -> list[Step]:
    """Return the steps that evaluate a moment of a weighted sum as far as sums of weights: Var(Σkᵢyᵢ) to σ² Σkᵢ²."""
    return apply_until_done(
        moment,
        [
            *[rule for rule in ROUTINE if rule is not substitutions.name_the_sum],
            multiplying_out.OPEN_ALL_BUT_DEVIATIONS,
        ],
        context,
    )


def steps_to_the_data(answer: Term, question: Term, context: RuleContext) -> list[Step]:
    """Return the steps that replace the model's weights kᵢ in `answer` by their definition, (xᵢ - x̄)/Sxx.

    The list is empty if the answer has no such weights, or if `question` has them too.
    """
    meanings = [
        context.setting.definitions[name]
        for name in (answer.names - question.names) & context.setting.definitions.keys()
    ]
    weights = [
        replacing_rules.replacing(each.head.data, None)
        for each in meanings
        if each.origin == "the model" and len(each.head.args) == 1 and each.body.op == Op.DIV
    ]
    return apply_until_done(answer, [*weights, sums.constants_out], context) if weights else []
