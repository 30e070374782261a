"""Rules that use what is already known: definitions, the model's equations, constraints and lemmas."""

from itertools import product

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.naming import OPAQUE, is_correlation
from derivations.steps.algebra.products import Product, small_integer
from derivations.steps.algebra.recurrences import given_start, recurrence, with_plain_indices
from derivations.steps.derivation import ABOVE, SOLVED, Lemma, Reason
from derivations.steps.rules.change import Change, Rule, combine_reasons, rule
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.sample_formulas import coefficient_formula
from derivations.terms.term import ZERO, Term, equal

_EVALUATED = (Op.SUM, Op.TRACE, Op.MEAN, Op.MUL, Op.POW, Op.TRANSPOSE, Op.PLIM, *MOMENTS)


def is_squared_name(term: Term, context: RuleContext) -> bool:
    """True for a term such as R², which is a name in its own right: to replace it is a choice."""
    meaning = context.setting.definitions.get(term.args[0].data) if term.op == Op.POW else None
    return bool(meaning and meaning.body.op == Op.SQRT)


@rule(*_EVALUATED)
def known(term: Term, context: RuleContext) -> Change | None:
    """Replace a sum, a moment, a product or the like by the value that a lemma or a constraint gives it.

    None if there is no such value. A name such as R² is left, and a sum is not replaced by other sums, or by a product
    that is longer than itself.
    """
    if is_squared_name(term, context):
        return None
    for value, reason in context.known_values(term):
        other_sums = term.op == Op.SUM and value.op in (Op.SUM, Op.ADD) and Op.SUM in value.ops
        if not other_sums and not _is_longer_product(term, value, context):
            return Change(value, reason)
    return None


def _is_longer_product(term: Term, value: Term, context: RuleContext) -> bool:
    return term.op == Op.SUM and value.op == Op.MUL and context.size(value) > context.size(term)


@rule(Op.SUM)
def known_product(term: Term, context: RuleContext) -> Change | None:
    """Replace a sum by its value from an earlier result, where that value is a product longer than the sum. Else None.

    This rule is tried last, since the sum may yet cancel.
    """
    return next(
        (Change(*each) for each in context.known_values(term) if _is_longer_product(term, each[0], context)), None
    )


@rule(Op.ADD)
def known_difference(term: Term, context: RuleContext) -> Change | None:
    """Replace a sum or difference with a Σ in it, such as Σxᵢ² - n x̄², by a shorter value that is known for it.

    The value comes from an earlier result or a given equation. None if there is no shorter one.
    """
    found = context.known_values(term) if Op.SUM in term.ops else ()
    return next((Change(value, why) for value, why in found if context.size(value) < context.size(term)), None)


@rule(*_EVALUATED)
def evaluate(term: Term, context: RuleContext) -> Change | None:
    """Replace a sum, a moment, a product or the like by the value that an earlier result or a constraint gives it.

    It is the rule `known`, except that it never replaces a sum by a mere symbol such as Sxx. None if there is no value,
    or if the value of a sum is other sums or a longer product.
    """
    found = known.apply(term, context)
    return found if found and (term.op != Op.SUM or found.term.op != Op.SYM) else None


@rule(Op.POW)
def binary_power(term: Term, context: RuleContext) -> Change | None:
    """Replace a whole power of D, above the second, by D, where it is given that D² = D."""
    base, exponent = term.args
    if (small_integer(exponent) or 0) < 3 or not context.setting.constraints:
        return None
    why = next((reason for value, reason in context.known_values(base**2) if value is base), None)
    return Change(base, (*why, ", and likewise for higher powers")) if why else None


@rule(Op.SYM)
def stated_value(term: Term, context: RuleContext) -> Change | None:
    """Replace a symbol by the number that it is given to equal, as β₀ by 0 where β₀ = 0 is given. Else None.

    The symbol may be defined as a number, unless it is the sample size or has an index. Or it may be a statistic that a
    given equation sets to 0, unless it is a side of the equation being derived.
    """
    if equal(term, ZERO) in context.setting.constraints and not context.is_claimed(term):
        return next((Change(*each) for each in context.known_values(term) if each[0] is ZERO), None)
    meaning = context.setting.definitions.get(term.data)
    if meaning is None or meaning.body.names or term.args or term is context.setting.size:
        return None
    return Change(meaning.body, (equal(term, meaning.body),))


@rule(Op.SUM)
def name_the_sum(term: Term, context: RuleContext) -> Change | None:
    """Replace a sum by its name, as Σ (xᵢ - x̄)² by Sxx; None if it has none.

    A sum that an earlier result equates to a named one, as it does Σ (xᵢ - x̄) yᵢ to Sxy, may get that name too.
    """
    if name := context.named_sums.get(context.canonical(term)):
        return Change(name, ("definition of ", name))
    for value, reason in context.known_values(term):
        name = context.named_sums.get(context.canonical(value))
        if name and (name.data in context.question_names or (name.op == Op.NAMED and not context.random_parts(term))):
            return Change(name, reason)
    return None


def _unless_random(naming: Rule) -> Rule:
    """Return the rule as it is used while a moment is pending: a random sum keeps its terms."""

    def apply(term: Term, context: RuleContext) -> Change | None:
        found = naming.apply(term, context)
        if found is None or term.op != Op.SUM:
            return found
        named = found.term.op in (Op.SYM, Op.NAMED) and context.random_parts(term)
        return None if named else found

    return naming._replace(apply=apply)


WHILE_WAITING = {each: _unless_random(each) for each in (known, name_the_sum)}


@rule(Op.E, Op.VAR)
def name_for_its_moment(term: Term, context: RuleContext) -> Change | None:
    """Inside E or Var, replace a sum of squares by its name: E[Σeᵢ²] becomes E[SSE].

    None unless an earlier result or a given equation has a value for that moment of the name, for a later step to use.
    """
    for base in context.product(term.args[0]).bases:
        found = base.op == Op.SUM and context.degree(base) > 1 and name_the_sum.apply(base, context)
        if found and context.known_values(term.with_args([found.term, *term.args[1:]])):
            return found._replace(term=context.replaced(term, {base: found.term}.get))
    return None


@rule(*MOMENTS)
def uncentre(term: Term, context: RuleContext) -> Change | None:
    """Inside a moment, use an earlier result to rid a sum of a random mean: Σ (xᵢ - x̄)(yᵢ - ȳ) becomes Σ (xᵢ - x̄) yᵢ.

    None if no such result applies.
    """
    found: list[Reason] = []

    def has_random_mean(part: Term) -> bool:
        return any(each.op == Op.MEAN and context.random_parts(each) for each in part.walk())

    def plainer(part: Term) -> Term | None:
        for value, reason in context.known_values(part) if part.op == Op.SUM and has_random_mean(part) else ():
            if value.op == Op.SUM and not has_random_mean(value):
                found.append(reason)
                return value
        return None

    new = context.map_parts(term, lambda part: context.replaced(part, plainer)) if Op.MEAN in term.ops else term
    return Change(new, combine_reasons(found)) if found else None


@rule(*MOMENTS)
def name_summands(term: Term, context: RuleContext) -> Change | None:
    """In the first argument of `term`, which is a moment, replace summands by the symbol that is defined as their sum.

    Var(β̂₀ + β̂₁ x₀) becomes Var(ŷ₀). Only symbols with one subscript are tried. Return None if none fits.
    """
    summands = [context.multiplied(part) for part in context.summands(term.args[0])]
    parts = {context.canonical(part): part for part in summands}
    places = dict.fromkeys(part.args for part in term.args[0].walk() if part.op == Op.SYM and len(part.args) == 1)
    meanings = [
        each for each in context.setting.definitions.values() if each.body.op == Op.ADD and len(each.head.args) == 1
    ]
    for meaning, place, sign in product(meanings, places, (1, -1)) if len(parts) == len(summands) > 1 else ():
        if place == (ZERO,) and not meaning.body.names.isdisjoint(context.setting.equations):
            continue  # A point outside the sample has no residual.
        wanted = [
            context.canonical(context.multiplied(Product(sign), part)) for part in context.summands(meaning.at(place))
        ]
        if len(wanted) > 1 and all(shape in parts for shape in wanted):
            rest = [part for shape, part in parts.items() if shape not in wanted]
            body = context.added([*rest, context.multiplied(Product(sign), meaning.head.with_args(place))])
            return Change(term.with_args([body, *term.args[1:]]), ("definition of ", meaning.head))
    return None


@rule(Op.ADD)
def name_the_difference(term: Term, context: RuleContext) -> Change | None:
    """Replace a difference of two indexed symbols by the symbol that is defined as it: yᵢ - ŷᵢ by eᵢ. Else None."""
    match term:
        case Term(Op.ADD, (Term(Op.SYM, place), Term(Op.NEG, (Term(Op.SYM),)))) if term.free:
            for meaning in context.setting.definitions.values():
                fits = len(meaning.head.args) == len(place) and meaning.body.names == term.names
                if fits and context.alike(meaning.at(place), term):
                    return Change(meaning.head.with_args(place), ("definition of ", meaning.head))
    return None


def by_its_name(name: Term) -> Reason:
    """Return the reason for writing out a named expression, such as "definition of Sxz"."""
    return "definition of ", "correlation" if is_correlation(name) else name


def unfolded(term: Term, context: RuleContext) -> Change | None:
    """Replace a symbol or a name such as Sxz by its definition, or a response by the model's equation for it.

    A least-squares estimate gets its formula. None if there is no definition, or none fit to print, as for a fit on any
    number of regressors.
    """
    if term.op == Op.NAMED:
        return Change(term.args[0], by_its_name(term))
    meaning = context.setting.meaning(term.data) if term.op == Op.SYM else None
    if meaning is None:
        return None
    body = with_plain_indices(context.with_powers(meaning.at(term.args)), context)
    if not OPAQUE.isdisjoint(body.ops) or (recurrence(meaning) and not given_start(meaning) and Op.POW in body.ops):
        return None  # A lecturer would use the normal equations, or the recurrence.
    if recurrence(meaning):
        return Change(body, ("substitute back to ", *(given_start(meaning) or ("the start",))))
    if meaning.origin == SOLVED:
        return Change(body, ("the reduced form", Lemma(ABOVE, equal(meaning.head, meaning.body))))
    if body.op == Op.COEF and len(body.args[4:]) > 2 and len(context.claimed) > 1 and context.is_claimed(term):
        return None  # Its formula is what is to be shown.
    if body.op == Op.COEF:
        context.learn_names(formula := closed_form(body, context) or coefficient_formula(body))
        return Change(formula, ("the least-squares formula",), penalty=2 if len(body.args[4:]) < 3 else 6)
    if term.data in context.setting.definitions:
        name = meaning.head**2 if body.op == Op.SQRT else meaning.head
        return Change(body, ("definition of ", name))
    return Change(body, ("the model", *context.assumptions_about(("equation",), [term.data])), penalty=0.7)
