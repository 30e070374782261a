"""Large samples: the setting in which a limit is derived, and the limit of an estimator whose model has fixed data."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derivations.steps.algebra.closed_forms import best_arrangement
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import Lemma, Reason, listed
from derivations.steps.proving import NotShownError
from derivations.terms.limits import setting_for_limits, with_statistics_of_the_line
from derivations.terms.notation import Notation
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.sampling import first_member
from derivations.terms.setting import Assumption, Setting
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import ZERO, Term, equal, node, rewrite, sym

RANDOM_SAMPLE: Reason = ("The observations are a random sample from the population.",)
# Gives the results that the answer to a question may cite in a setting.
LemmaSource = Callable[[Term, Setting], Sequence[Lemma]]


def ready_for_limits(setting: Setting, question: Term, course: Notation) -> Setting:
    """Return the setting, extended so that a probability limit in `question` can be derived in it.

    A population model y = β₀ + β₁x + ε gains the sample statistics of simple regression, such as β̂₁ and Sxx, named as
    in `course`. Each variable x whose observations xᵢ the question uses is marked as random, unless the assumptions are
    already about observations.
    """
    setting = with_statistics_of_the_line(setting, course.setting("simple"))
    sampled = setting_for_limits(setting, question).definitions
    variables = {name.whole for name in setting.names_used_by(question) if name.slots == 1}
    variables |= {symbol(name) for name, meaning in sampled.items() if meaning == first_member(symbol(name))}
    if any(subject.args for fact in setting.assumptions for subject in fact.subjects):
        return setting
    return replace(setting, random=setting.random | {name for name in variables if not setting.meaning(name)})


def instruments(estimator: Term, setting: Setting) -> list[Term]:
    """Return the sequences that the estimator uses as instruments, such as zᵢ: those not in the model's equation.

    Greek letters, and the usual letters for weights (a, c, k and w), are left out.
    """
    used = setting.names_used_by(estimator)
    modelled = setting.names_used_by(*[each.head for each in setting.equations.values()])
    terms = [estimator, *[setting.definitions[name].body for name in sorted(used & setting.definitions.keys())]]
    found = {part.data: part for term in terms for part in term.walk() if part.op == Op.SYM and len(part.args) == 1}
    outside = [part for name, part in found.items() if name not in modelled and not setting.meaning(name)]
    # A weight multiplies the regressor too, as in Σ w x y / Σ w x², and so do the σᵢ. An instrument takes its place.
    return [each for each in outside if not each.data.is_greek and each.data.letter not in "awck"] if modelled else []


def _whole(term: Term) -> Term:
    return rewrite(term, lambda part: sym(part.data.whole) if part.op == Op.SYM and len(part.args) == 1 else part)


def _population(setting: Setting, estimator: Term) -> tuple[Setting, Reason] | None:
    """Return the population from which the model's rows would be a random sample, and the words that introduce it."""
    if len(setting.equations) != 1 or setting.shapes or setting.constraints:
        return None
    (equation,) = setting.equations.values()
    errors = [fact.subjects[0] for fact in setting.assumptions if fact.kind == "mean" and fact.value is ZERO]
    if len(errors) != 1 or not equation.head.args:
        return None
    members = [part for part in equation.body.walk() if part.op == Op.SYM and part.args and part not in errors]
    if any(setting.meaning(each.data) for each in members):
        return None
    error, regressors, outside = _whole(errors[0]), tuple(map(_whole, members)), instruments(estimator, setting)
    given = () if outside else regressors
    facts = [
        Assumption("equation", (_whole(equation.head),), _whole(equation.body), origin="A0"),
        Assumption("mean", (error,), ZERO, given, origin="A1"),
    ]
    spreads = [
        fact.value for fact in setting.assumptions if fact.kind == "variance" and fact.value and not fact.value.free
    ]
    facts += [Assumption("variance", (error,), spread, given, origin="A2") for spread in spreads]
    random: set[Symbol] = {each.data for each in (error, *regressors, *map(_whole, outside))}
    fixed = frozenset(name for name in setting.fixed if not symbol(name).slots)
    population = replace(setting, assumptions=tuple(facts), random=frozenset(random), fixed=fixed)
    model = equal(facts[0].subjects[0], _whole(equation.body))
    words: Reason = ("For large samples, let the observations be drawn at random from a population in which ", model)
    if outside:
        return population, (*words, ", and let the regressor be correlated with the error.")
    return population, (*words, " and ", equal(node(Op.E, error, *given), ZERO), ".")


def _conclusion(builder: DerivationBuilder, limit: Term, target: Term | None) -> Reason:
    """Return the sentence that says whether the estimator is consistent, and if it is not, when it would be."""
    if target is None:
        return ()
    if builder.context.holds(equal(limit, target)):
        return ("So it is consistent for ", target, ".")
    gap = best_arrangement(limit - target, builder.context)
    above = [base for base, power in builder.context.product(gap).powers if power > 0]
    above = [base for base in above if base.op != Op.VAR and not base.names <= builder.setting.positive]
    if not above or any(base.op not in (*MOMENTS, Op.SYM) for base in above):
        return ("So it is not in general consistent for ", target, ".")
    causes = listed(((equal(base, ZERO),) for base in above), " or ")
    return ("So it is consistent for ", target, " if ", *causes, ", and not otherwise.")


def why_no_limit(estimator: Term, setting: Setting) -> Reason:
    """Return a sentence "No limit in probability is given: …" with the likely reason, for an estimator that has none.

    Call it after `derive_limit` has returned None. It does not look for a limit itself.
    """
    opening = "No limit in probability is given: "
    if setting.shapes:
        return (opening + "limits are not taken in matrices.",)
    names = setting.names_used_by(estimator)
    terms = [estimator, *[setting.definitions[name].body for name in sorted(names & setting.definitions.keys())]]
    members = [part for term in terms for part in term.walk() if part.op == Op.SYM and part.args and not part.free]
    if single := [each for each in members if setting.names_used_by(each) & setting.random]:
        why = ", to which no law of large numbers applies."
        return (opening + "however large the sample, it rests on single observations such as ", single[0], why)
    return (opening + "none was found by the law of large numbers under these assumptions.",)


def derive_limit(builder: DerivationBuilder, estimator: Term, target: Term | None, lemmas: LemmaSource) -> Term | None:
    """Add the derivation of the estimator's probability limit to the builder, and return the limit.

    A regression on fixed data is first recast as a random sample from a population. With a `target`, a sentence says
    whether the estimator is consistent for it. `lemmas(question, setting)` gives the results that may be cited. Return
    None, and add nothing, if no limit is found with every step explained.
    """
    question, course = node(Op.PLIM, estimator), builder.notation
    setting, words = _population(builder.setting, estimator) or (builder.setting, RANDOM_SAMPLE)
    if any(symbol(name).slots for name in setting.fixed & setting.names_used_by(estimator)) or setting.shapes:
        return None
    setting = ready_for_limits(setting, question, course)
    try:
        with DerivationBuilder(setting, course, lemmas(question, setting)) as inner:
            inner.announce(words)
            limit = inner.evaluate(question, ("Its limit in probability is",))
            if Op.PLIM in limit.ops or any(step.leap for step in inner.derivation("").steps):
                return None
            inner.add_passage(_conclusion(inner, limit, target))
            builder.topic = "limit"
            builder.include(inner.derivation(""))
    except NotShownError:
        return None
    return limit
