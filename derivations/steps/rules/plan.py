"""The way that needs no search: take each moment from the outside in, then bring each sum to means and centred sums."""

from collections.abc import Iterator

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import is_deviation
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.rules import (
    cross_terms,
    higher_moments,
    matrices,
    moments,
    multiplying_out,
    replacing_rules,
    roots,
    sample_means,
    second_moments,
    substitutions,
    sums,
)
from derivations.steps.rules.change import Rule
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term


def _options(symbol: Term, context: RuleContext) -> dict[int | None, Term]:
    """What lemmas give for it, by number, and its definition. An estimate has no better definition than a lemma."""
    definition = context.setting.definitions[symbol.data].at(symbol.args)
    options: dict[int | None, Term] = dict(enumerate(value for value, _ in context.known_values(symbol)))
    return options if options and definition.op == Op.COEF else options | {None: definition}


def _best(part: Term, context: RuleContext) -> Iterator[Rule]:
    """What to put for a symbol: a weighted sum of the data if there is one, and else what is simplest."""
    if part.op == Op.NAMED:
        yield replacing_rules.opened(part)
    if part.op != Op.SYM or part.data not in context.setting.definitions:
        return
    options = _options(part, context)

    def demerit(choice: int | None) -> tuple[bool, int, int]:
        value = options[choice]
        means = [each for each in context.subterms(value) if each.op == Op.MEAN and context.random_parts(each)]
        summed = any(mean in each.walk() for mean in means for each in context.by_operator(value).get(Op.SUM, ()))
        return (
            not (value.op == Op.SUM and not means and context.degree(value) == 1),
            summed + bool(means),
            context.size(value),
        )

    yield from (replacing_rules.replacing(part.data, choice) for choice in sorted(options, key=demerit))


def _for_moment(moment: Term, line: Term, context: RuleContext) -> Iterator[Rule]:
    sides, given = parts_of_moment(moment)
    products = [context.merged(part) for side in sides for part in context.summands(side, whole_deviations=False)]
    heads = [base for product in products for base in product.bases if context.random_parts(base, given)]
    linear = all(context.degree(head, given) == 1 for head in heads)
    if moment.op == Op.E and linear:
        yield from (second_moments.second_moment, matrices.quadratic_form)
    plain = all(context.degree(side, given) == 1 for side in sides)
    normal = bool(context.assumptions_about(("normal",), context.setting.names_used_by(moment)))
    if plain or normal:
        yield from (substitutions.name_summands, cross_terms.variance_of_a_sum)
        if len(heads) == 1:
            yield second_moments.second_moment
    elif moment.op != Op.E:
        yield second_moments.product_moment
    for head in [head for head in heads if context.degree(head, given) > 1]:
        yield from _best(head, context)
    # Isserlis's theorem takes a linear statistic as it is.
    if normal and not linear:
        yield from (moments.double_sum, higher_moments.multiple_sum)
    # Statistics are written out together, so that the steps that follow are taken once for all of them.
    others = [
        base
        for each in context.pending_moments(line)
        for side in parts_of_moment(each)[0]
        for base in context.product(side).bases
    ]
    firsts = [next(_best(base, context), None) for base in others if context.degree(base, given) == 1]
    if plain and any(firsts):
        yield replacing_rules.at_once(*dict.fromkeys(filter(None, firsts)))
    for head in heads:
        yield from _best(head, context)
    if any(head.op == Op.MEAN for head in heads):
        yield sample_means.random_mean_to_sum
    if any(head.op == Op.ADD for head in heads):
        yield multiplying_out.OPEN_ALL_BUT_DEVIATIONS
    if not linear:
        yield from (moments.double_sum, higher_moments.multiple_sum)


def _for_moments(term: Term, context: RuleContext) -> Iterator[Rule]:
    waiting = context.pending_moments(term)
    yield from (
        replacing_rules.opened(part) for part in context.by_operator(term).get(Op.NAMED, ()) if part.ops & MOMENTS
    )
    for moment in waiting:
        yield from _for_moment(moment, term, context)
    for part in [part for moment in waiting for part in context.subterms(moment) if context.random_parts(part)]:
        yield from _best(part, context)
    yield from (multiplying_out.OPEN_ALL, sample_means.random_mean_to_sum, matrices.distribute, moments.double_sum)
    yield from (second_moments.second_moment, second_moments.product_moment)


def _is_basic(name: Term, context: RuleContext) -> bool:
    """Whether it is a sum of the data, such as Sxx, to which the others come down."""
    body = context.setting.definitions[name.data].body
    return context.named_sums.get(context.canonical(body)) is name and body.names.isdisjoint(
        context.setting.definitions
    )


def _for_sums(term: Term, context: RuleContext) -> Iterator[Rule]:
    places = context.by_operator(term)
    symbols = [*places.get(Op.SYM, ()), *[mean.args[0] for mean in places.get(Op.MEAN, ())]]
    defined = [part for part in symbols if part.op == Op.SYM and part.data in context.setting.definitions]
    sequences = [part for part in defined if part.args]
    statistics = [part for part in defined if not part.args and not _is_basic(part, context)]
    for bracket in places.get(Op.ADD, ()):
        yield from replacing_rules.definitions_together(bracket, context)
    yield from (
        sums.term_by_term,
        multiplying_out.OPEN_ALL_BUT_DEVIATIONS,
        sums.exchange_to_evaluate,
        sample_means.sum_to_mean,
        sample_means.centre,
    )
    for part in [*sequences, *statistics]:
        options = _options(part, context)
        # Whatever is defined comes down to the centred sums without a new sum, if a lemma allows.
        ranks = {
            choice: (Op.SUM in value.ops, choice is None, context.size(value)) for choice, value in options.items()
        }
        yield from (replacing_rules.replacing(part.data, choice) for choice in sorted(options, key=ranks.__getitem__))
    yield from (
        roots.one_root,
        roots.radicand,
        matrices.distribute,
        matrices.complete_the_inverse,
        matrices.scale_entries,
    )
    if any(is_deviation(part) for part in places.get(Op.ADD, ())):
        yield from (sample_means.recentre, multiplying_out.OPEN_ALL)


def planned(term: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield the rewriting rules that a fixed textbook strategy would try next on the term, the likeliest first.

    Rules that evaluate an E, Var or Cov come first, if the term has one to evaluate. Then come those that write sums in
    means and centred sums such as Sxx. A rule that is yielded need not apply.
    """
    if context.pending_moments(term):
        yield from _for_moments(term, context)
    yield from _for_sums(term, context)
