"""Showing that a statistic is normal, χ², t or F, from the parts that a lecturer would name."""

from collections.abc import Iterator
from itertools import permutations

from derivations.steps.algebra.closed_forms import best_arrangement, closed_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import Reason, Step, listed
from derivations.steps.rules.moments import random_summands
from derivations.steps.search import LEAP
from derivations.terms.operators import Op
from derivations.terms.shapes import infer
from derivations.terms.term import ONE, ZERO, Term, equal, fresh_index, node, substitute

_STANDARD_NORMAL = node(Op.LAW, ZERO, ONE, data="normal")


def _chi_squared(degrees: Term) -> Term:
    return node(Op.LAW, degrees, data="chi-squared")


def _normality(claim: Term, context: RuleContext) -> Reason:
    return tuple(context.assumptions_about(("normal",), context.setting.names_used_by(claim)))


def _line(builder: DerivationBuilder, words: Reason, claim: Term, reason: Reason) -> None:
    builder.add_passage(words, [Step(claim.args[0], claim.args[1], reason, claim.op, leap=reason == LEAP)])


def _part(builder: DerivationBuilder, claim: Term, words: Reason) -> None:
    """Add the law of one part: by citing an earlier result if there is one, and otherwise by deriving it."""
    context = builder.context
    known = next((each for each in context.laws if context.alike(each.statement, claim)), None)
    if known and context.holds(claim):
        _line(builder, words, claim, ("by", known))
    else:
        derive_law(builder, claim, words)


def _moment(builder: DerivationBuilder, moment: Term, value: Term, words: Reason) -> None:
    builder.add_passage(words, builder.find_steps(moment, value))


def _moments_of_the_part(statistic: Term, context: RuleContext) -> Reason:
    """For (T - m) / √v, return the lemmas that give T the mean m and the variance v; an empty reason if none do."""
    match statistic:
        case Term(Op.DIV, (Term(Op.ADD, (part, Term(Op.NEG, (centre,)))), Term(Op.SQRT, (spread,)))):
            wanted = {node(Op.E, part): centre, node(Op.VAR, part): spread}
            found = [
                why
                for each, value in wanted.items()
                for known, why in context.known_values(each)
                if context.alike(known, value)
            ]
            return listed(found) if len(found) == 2 else ()
    return ()


def _standardising(part: Term, context: RuleContext) -> Reason:
    """Return why the statistic `part` is standard normal once it is standardised."""
    normal = _normality(part, context)
    if part.op == Op.SYM and part.data in context.setting.random:
        return ("standardise a normal variable", *normal)
    return (part, " is linear in normal variables", *normal, ", so normal; standardise it")


def _by_standardising(builder: DerivationBuilder, claim: Term, words: Reason) -> bool:
    """Show that (T - m) / √v is standard normal from the mean and variance of T. False for any other statistic."""
    context = builder.context
    match claim.args[0]:
        case Term(Op.DIV, (above, Term(Op.SQRT, (spread,)))):
            part = context.added(context.multiplied(*each) for each in random_summands(above, (), context))
        case _:
            return False
    centre = context.added(context.collected(context.summands(part - above, whole_deviations=False)))
    _moment(
        builder, node(Op.E, part), centre, (*words, " " if words else "", "The mean and variance of ", part, " are")
    )
    _moment(builder, node(Op.VAR, part), spread, ())
    _line(builder, ("So",), claim, _standardising(part, context))
    return True


def _normal(builder: DerivationBuilder, claim: Term, words: Reason) -> bool:
    context, (statistic, law) = builder.context, claim.args
    if context.degree(statistic) != 1:
        return False
    if law is _STANDARD_NORMAL and (cited := _moments_of_the_part(statistic, context)):
        _line(builder, words, claim, (*_standardising(statistic.args[0].args[0], context), ", with ", *cited))
        return True
    if law is _STANDARD_NORMAL and _by_standardising(builder, claim, words):
        return True
    _moment(builder, node(Op.E, statistic), law.args[0], (*words, " " if words else "", "Its mean and variance are"))
    _moment(builder, node(Op.VAR, statistic), law.args[1], ())
    _line(builder, ("So",), claim, ("a linear function of normal variables is normal", *_normality(claim, context)))
    return True


def _standardised(term: Term, context: RuleContext) -> Term | None:
    """Return the term's one factor that is linear in the data, divided by its standard deviation."""
    linear = [
        base for base, power in context.merged(context.product(term)).powers if power > 0 and context.degree(base) == 1
    ]
    variance = closed_form(node(Op.VAR, linear[0]), context) if len(linear) == 1 else None
    return linear[0] / node(Op.SQRT, variance) if variance else None


def _sum_of_squares(builder: DerivationBuilder, claim: Term, words: Reason) -> bool:
    context, (statistic, law) = builder.context, claim.args
    root = _standardised(statistic, context) if law.args[0] is ONE else None
    if root and context.holds(normal := node(Op.HAS_LAW, root, _STANDARD_NORMAL)):
        _part(builder, normal, (*words, " " if words else "", "It is the square of ", root, "."))
        _line(builder, ("So",), claim, ("the square of a standard normal variable",))
        return True
    opening = "It is the squared length of a projection of standard normal variables. The rank of that is its mean:"
    _moment(builder, node(Op.E, statistic), law.args[0], (*words, " " if words else "", opening))
    _line(builder, ("So",), claim, ("Cochran's theorem", *_normality(claim, context)))
    return True


def _denominator(statistic: Term, degrees: Term, context: RuleContext) -> Term | None:
    """Return the sum of squares in the statistic, over the variance, that is χ² with these degrees of freedom."""
    setting = context.setting
    variances = [
        fact.value for fact in setting.assumptions if fact.kind == "variance" and fact.value and not fact.value.free
    ]
    heads = [
        setting.definitions[name].head for name in sorted(setting.names_used_by(statistic) & setting.definitions.keys())
    ]
    sums = [head for head in heads if not head.args and setting.definitions[head.data].body.op == Op.SUM]
    sums += [part for part in context.by_operator(statistic).get(Op.SUM, ()) if not part.free]
    options = [each / variance for each in sums if context.random_parts(each) for variance in variances]
    return next((each for each in options if context.holds(node(Op.HAS_LAW, each, _chi_squared(degrees)))), None)


def _written_out(term: Term, kept: Term, context: RuleContext) -> Term:
    """Return the term with each defined number that uses the `kept` sum of squares replaced by its definition."""

    def unfold(part: Term) -> Term | None:
        meaning = context.setting.definitions.get(part.data) if part.op == Op.SYM and not part.args else None
        uses_it = meaning and part.data not in kept.names and context.setting.names_used_by(part) & kept.args[0].names
        return context.replaced(meaning.body, unfold) if meaning and uses_it else None

    return context.replaced(term, unfold)


def _usual_forms(law: Term, context: RuleContext) -> Iterator[Term]:
    """Yield the usual statistics with this t or F law: ratios of two mean squares, and those of earlier results."""
    definitions = context.setting.definitions
    sums = [each.head for each in definitions.values() if each.body.op == Op.SUM and not each.head.args]
    for above, below in permutations(filter(context.random_parts, sums), 2) if law.data == "F" else ():
        yield (above if law.args[0] is ONE else above / law.args[0]) / (below / law.args[1])
    zeros = {each.head: ZERO for each in definitions.values() if each.body is ZERO}
    for lemma in context.laws:
        if lemma.statement.op == Op.HAS_LAW and context.alike(lemma.statement.args[1], law):
            yield context.replaced(lemma.statement.args[0], zeros.get)


def _by_its_usual_form(builder: DerivationBuilder, claim: Term, words: Reason) -> bool:
    """Show a t or an F law of a statistic that hides its sums of squares, as one in R² does, by bringing them out."""
    context, (statistic, law) = builder.context, claim.args
    forms = (each for each in _usual_forms(law, context) if _denominator(each, law.args[-1], context))
    usual = next((each for each in forms if context.holds(equal(statistic, each))), None)
    if usual is None:
        return False
    steps = builder.find_steps(statistic, usual, either_way=True)
    builder.add_passage((*words, " " if words else "", "First, write the statistic in sums of squares."), steps)
    derive_law(builder, node(Op.HAS_LAW, usual, law))
    _line(builder, ("So",), claim, ("it equals ", usual))
    return True


def _ratio(builder: DerivationBuilder, claim: Term, words: Reason) -> bool:
    """Show a t or an F law, by writing the statistic in two independent parts."""
    context, (statistic, law) = builder.context, claim.args
    below = _denominator(statistic, law.args[-1], context)
    if below is None:
        return _by_its_usual_form(builder, claim, words)
    whole = _written_out(statistic, below, context)
    if law.data == "t":
        above, above_law = _standardised(whole, context), _STANDARD_NORMAL
    else:
        above, above_law = (
            best_arrangement(whole * law.args[0] * below / law.args[1], context),
            _chi_squared(law.args[0]),
        )
    if above is None or not context.holds(node(Op.HAS_LAW, above, above_law)):
        return False
    _part(
        builder,
        node(Op.HAS_LAW, above, above_law),
        (*words, " " if words else "", "For the numerator, take ", above, "."),
    )
    _part(builder, node(Op.HAS_LAW, below, _chi_squared(law.args[-1])), ("For the denominator, take ", below, "."))
    _part(builder, node(Op.INDEPENDENT, above, below), ("The two are independent.",))
    scaled = below / law.args[-1]
    ratio = (
        above / node(Op.SQRT, scaled)
        if law.data == "t"
        else (above if law.args[0] is ONE else above / law.args[0]) / scaled
    )
    steps = [] if whole is statistic else [Step(statistic, whole, ("put in the definitions",))]
    steps += [] if whole is ratio else [Step(whole, ratio, ("divide above and below by the same factor",))]
    builder.add_passage(
        ("Therefore",), [*steps, Step(ratio, law, (f"definition of the {law.data} distribution",), Op.HAS_LAW)]
    )
    return True


def _linear_parts(term: Term, context: RuleContext) -> list[Term]:
    """Return the statistics, each linear in the data, of which the term is a function: eᵢ for SSE/σ²."""
    if context.degree(term) != 1:
        meaning = context.setting.definitions.get(term.data) if term.op == Op.SYM else None
        inner = [meaning.at(term.args)] if meaning else term.args
        random = [each for each in inner if context.random_parts(each)]
        return list(dict.fromkeys(part for each in random for part in _linear_parts(each, context)))
    parts = random_summands(term.args[0] if term.op == Op.TRANSPOSE else term, (), context)
    if len(parts) > 1:
        return [context.added(context.multiplied(*part) for part in parts)]
    return [term] if parts[0][1] is term else _linear_parts(parts[0][1], context)


def _independence(builder: DerivationBuilder, claim: Term, words: Reason) -> None:
    """Show that two statistics are independent, by the covariance of the normal variables that they are made of."""
    context = builder.context
    normal = _normality(claim, context)
    ones, others = (_linear_parts(side, context) for side in claim.args)
    steps: list[Step] = []
    if normal and len(ones) == len(others) == 1:
        apart = {at: fresh_index(ones[0].free | others[0].free) for at in ones[0].free & others[0].free}
        ones = [substitute(ones[0], apart)] if not claim.free else ones
        zero = equal(node(Op.COV, *ones, *others), ZERO)
        zero = infer(zero, builder.setting)[0] if builder.setting.shapes else zero
        steps = builder.find_steps(*zero.args) if context.holds(zero) else []
    if not steps or any(step.leap for step in steps):
        why = "they are functions of normal variables that are uncorrelated with each other"
        _line(builder, words, claim, (why, *normal) if normal else LEAP)
        return
    opening: Reason = ("Their covariance is",)
    if (*ones, *others) != claim.args:
        opening = ("Those parts have the covariance",)
        made_of = ("One is a function of ", *_every(*ones), ", and the other of ", *_every(*others), ".")
        words = (*words, " " if words else "", *made_of)
    builder.announce(words)
    builder.add_passage(opening, steps)
    _line(builder, ("So",), claim, ("jointly normal variables that are uncorrelated are independent", *normal))


def _every(part: Term) -> Reason:
    """Return "the eᵢ" for a member of a sequence, and any other term alone."""
    return ("the ", part) if part.free else (part,)


_METHODS = {"normal": _normal, "chi-squared": _sum_of_squares, "t": _ratio, "F": _ratio}


def derive_law(builder: DerivationBuilder, claim: Term, words: Reason = ()) -> None:
    """Add the derivation that a statistic is normal, χ², t or F, or that two are independent, after `words`.

    Where no standard argument fits, it is one step, marked as a leap. The claim is not recorded as a result. Raises
    NotShownError if it is not proved.
    """
    builder.check(claim)
    builder.context.register(*claim.args)
    if claim.op == Op.INDEPENDENT:
        _independence(builder, claim, words)
    elif (
        not (method := _METHODS.get(claim.args[1].data))
        or not _normality(claim, builder.context)
        or not method(builder, claim, words)
    ):
        _line(builder, words, claim, LEAP)
