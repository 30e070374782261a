"""The rules in a teacher's order: those used whenever they apply, and those among which a search must choose."""

from collections.abc import Iterator, Sequence

from derivations.steps.context import Context
from derivations.steps.derivation import Step
from derivations.steps.rules import calculus, logarithms, matrices, moments, names, normal, sums
from derivations.steps.rules.change import Change, Rule, everywhere
from derivations.terms.term import MOMENTS, Term

MOST_LINES = 40
ROUTINE = (
    names.known,
    calculus.differentiate,
    moments.model,
    moments.law,
    moments.different_observations,
    sums.simplify,
    matrices.transpose,
    matrices.shorten,
    names.uncentre,
    names.name_the_sum,
    moments.iterate,
    moments.linearity,
    moments.shift_and_scale,
    moments.bilinearity,
    moments.uncorrelated,
    moments.diagonal,
    normal.normal_moments,
    matrices.trace,
    sums.pick_out,
    sums.complete,
    sums.whole_numbers,
    logarithms.logarithm,
    sums.term_by_term,
)
_FOR_MOMENTS = (
    sums.random_mean_to_sum,
    names.recognise,
    moments.variance_of_a_sum,
    moments.second_moment,
    matrices.quadratic_form,
    moments.product_moment,
    moments.double_sum,
    moments.by_definition,
)


def routine(term: Term, context: Context) -> Iterator[Change]:
    """The routine steps that could come next, best first."""
    return filter(None, (everywhere(rule, term, context) for rule in ROUTINE))


def choices(term: Term, context: Context, moments_first: bool) -> Iterator[Change]:
    """The steps that call for a choice. While a moment waits to be taken, the constants around it are left alone."""
    if everywhere(moments.iterate, term, context):
        return iter(())
    waiting = moments_first and not MOMENTS.isdisjoint(term.ops)
    rules = [*names.replacements(term, context, waiting), *sums.openings(term, context), *_FOR_MOMENTS]
    rules += [matrices.distribute] if context.setting.shapes else []
    rules += (
        [] if waiting else [sums.sum_to_mean, sums.mean_to_sum, sums.exchange, sums.recentre, sums.simplify_summand]
    )
    return filter(None, (everywhere(rule, term, context) for rule in rules))


def grinding(term: Term, context: Context) -> Iterator[Change]:
    """The steps towards plain sums of the data, which both ends of any true identity reach."""
    waiting = not MOMENTS.isdisjoint(term.ops)
    rules = [rule for rule in ROUTINE if rule not in (names.known, names.name_the_sum)]
    rules += [
        names.evaluate,
        *names.replacements(term, context, waiting, downwards=True),
        sums.BUT_DEVIATIONS,
        sums.EVERYTHING,
    ]
    rules += (
        [*[r for r in _FOR_MOMENTS if r is not names.recognise], matrices.distribute]
        if waiting or context.setting.shapes
        else [sums.sum_to_mean]
    )
    return filter(None, (everywhere(rule, term, context) for rule in rules))


def differentiating(variable: Term, context: Context) -> list[Rule]:
    """The rules that finish a derivative and leave its sums whole, as in the normal equations."""
    opening = [names.known, matrices.transpose, matrices.distribute] if context.is_matrix(variable) else []
    return [
        calculus.unfolding(variable),
        calculus.differentiate,
        sums.simplify,
        *opening,
        sums.constants_out,
        moments.linearity,
    ]


def driven(term: Term, rules: Sequence[Rule], context: Context) -> list[Step]:
    """The steps made by using the first of these rules that applies, until none does."""
    steps: list[Step] = []
    while len(steps) < MOST_LINES and (
        change := next(filter(None, (everywhere(r, term, context) for r in rules)), None)
    ):
        steps.append(Step(term, change.term, change.reason))
        term = change.term
    return steps
