"""Read a step that gives a statistic a law: what it claims, and what it may take for granted of the variables."""

from dataclasses import replace

from derivations.notes.facts import AssumptionFact, DocumentFacts, PremiseFact
from derivations.notes.parsing.parsed import ChainLink
from derivations.notes.parsing.term_forms import has_matrices, has_value
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.distributions import (
    CHI_SQUARED,
    FISHER,
    NAMED_LAWS,
    NORMAL,
    STUDENT,
    UNSPECIFIED,
    is_approximate,
    law_assumptions,
    law_relation,
    mean_and_variance,
    uncorrelated_members,
)
from derivations.terms.limits import limit_claims
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.setting import Assumption, Definition, Kind, Setting
from derivations.terms.term import Term, equal, node, sym

# The open question of how much of a law a reading claims.
_SENSE = "sense of the law"
_EXACT, _LARGE_SAMPLES, _TWO_MOMENTS = "exact", "in large samples", "mean and variance"
_LOOK_BACK = 20
_PARAMETER_LETTERS = ("p", r"\pi", r"\theta", r"\lambda", r"\beta")


def is_about_a_law(link: ChainLink) -> bool:
    """True if the step gives a statistic a named distribution, as b ~ N(β, v) does, or is like N(a, b) = N(c, d).

    A limiting or approximate distribution counts only if it is normal.
    """
    left, right = link.left.term, link.right.term
    if not (left and right and has_value(left) and has_value(right)):
        return False
    if Op.LAW in left.ops:
        return left.op == right.op == Op.LAW and left.data == right.data
    claim = law_relation(left, right) if link.sign in ("~", "→d") else None
    return claim is not None and (claim.args[1].data == NORMAL or not _is_for_large_samples(link))


def _is_for_large_samples(link: ChainLink) -> bool:
    return link.sign == "→d" or is_approximate(link.label)


def law_claims(builder: InterpretationBuilder, left: Term, right: Term) -> list[Term]:
    """Return the relations to prove in order to check the distributional statement `left ~ right`.

    By default they claim as much of the distribution as can be checked. `builder.choices` may instead select its
    large-sample version, or only its mean and variance; such a weakening is recorded in the builder as a guess. If both
    sides are distributions, as in N(a, b) = N(c, d), the result equates their parameters. The step must satisfy
    `is_about_a_law`.
    """
    if not _relates_a_law(left, right):
        # Another reading of an ambiguous side, or an edit of it, may be no law. The sides are then taken as usual.
        left, right = builder.link.left.term or left, builder.link.right.term or right
    if left.op == Op.LAW:
        return [equal(a, b) for a, b in zip(left.args, right.args, strict=True)]
    statistic, law = (law_relation(left, right) or equal(left, right)).args
    senses = _senses(builder, law)
    sense = builder.choose(_SENSE, senses)
    if law.data == NORMAL and _has_a_standard_deviation(builder, law):
        builder.depend_on("the second parameter of N is a standard deviation", "guess")
        law = law.with_args([law.args[0], law.args[1] ** 2])
    if sense == _EXACT:
        return [node(Op.HAS_LAW, statistic, law), *uncorrelated_members(statistic, builder.link.label)]
    if sense == _LARGE_SAMPLES:
        if not _is_for_large_samples(builder.link):
            builder.depend_on("the law is meant for large samples", "guess")
        return limit_claims(statistic, law, Setting(size=builder.size))
    if law.data != UNSPECIFIED:
        builder.depend_on("the law has that shape; only its mean and variance are checked", "guess")
    mean, variance = mean_and_variance(law)
    moments = [equal(node(Op.E, statistic), mean), equal(node(Op.VAR, statistic), variance)]
    return [*moments, *uncorrelated_members(statistic, builder.link.label)]


def _relates_a_law(left: Term, right: Term) -> bool:
    if left.op == Op.LAW:
        return right.op == Op.LAW and left.data == right.data
    return law_relation(left, right) is not None


def _has_a_standard_deviation(builder: InterpretationBuilder, normal: Term) -> bool:
    """True if this reading takes the second parameter of N as a standard deviation, as a root suggests."""
    if has_matrices(normal):
        return False
    has_a_root = Op.SQRT in normal.args[1].ops
    return builder.choose("second parameter", [has_a_root, not has_a_root])


def _senses(builder: InterpretationBuilder, law: Term) -> list[str]:
    """Return the ways to take a claim of this law, the likeliest first."""
    if law.data in (STUDENT, FISHER):
        return [_EXACT]
    if law.data != NORMAL:
        return [_EXACT, _TWO_MOMENTS] if law.data == CHI_SQUARED else [_TWO_MOMENTS]
    if any(side.bold or has_matrices(side.term or law) for side in (builder.link.left, builder.link.right)):
        return [_TWO_MOMENTS] if _is_for_large_samples(builder.link) else [_EXACT, _TWO_MOMENTS]
    if _is_for_large_samples(builder.link):
        return [_LARGE_SAMPLES, _TWO_MOMENTS]
    return [_EXACT, _TWO_MOMENTS, _LARGE_SAMPLES]


def variances_of_statistics(claims: list[Term]) -> list[Term]:
    """Return Var(T) for each claim of the form T ~ distribution. They serve to decide which letters of T are random."""
    return [node(Op.VAR, claim.args[0]) for claim in claims if claim.op == Op.HAS_LAW]


def _variances_lacking(builder: InterpretationBuilder, *kinds: Kind) -> list[Assumption]:
    """Return the assumed variance of each variable of which no assumption of these kinds is made."""
    described = {each.data for fact in builder.assumptions if fact.kind in kinds for each in fact.subjects}
    return [fact for fact in builder.assumptions if fact.kind == "variance" and fact.subjects[0].data not in described]


def guess_independence(builder: InterpretationBuilder) -> None:
    """Add to the builder, as a guess, that each sequence such as ε_i with an assumed variance has independent members.

    A sequence already assumed to be independent or uncorrelated is skipped.
    """
    for fact in _variances_lacking(builder, "uncorrelated", "independent"):
        if fact.subjects[0].args:
            builder.assume(Assumption("independent", fact.subjects, given=fact.given), "guess")


def guess_normality(builder: InterpretationBuilder) -> None:
    """Add to the builder, as a guess, that each variable with an assumed variance is normally distributed.

    A variable that is binary, or has a distribution already, is skipped.
    """
    for fact in _variances_lacking(builder, "normal", "law"):
        if not builder.facts.property_of(fact.subjects[0].data.bare, builder.position, "binary"):
            builder.assume(Assumption("normal", fact.subjects, given=fact.given), "guess")


def define_degrees_of_freedom(builder: InterpretationBuilder, claim: Term) -> None:
    """For a claim z'Az ~ χ²(r) whose r is undefined, optionally define r in the builder as E[z'Az], the rank of A.

    By default nothing is done. The definition is added, as a guess, only in the alternative interpretation for which
    `builder.choices` selects the second option of the ambiguity "rank".
    """
    statistic, law = claim.args
    degrees = law.args[0]
    is_a_letter = law.data == CHI_SQUARED and degrees.op == Op.SYM and not degrees.args
    if not (is_a_letter and has_matrices(statistic) and builder.is_primitive(degrees.data)):
        return
    used = builder.names_used_by(statistic, *[term for fact in builder.assumptions for term in fact.terms])
    if degrees.data not in used | builder.known_symbols and builder.choose("rank", [False, True]):
        builder.define(Definition(degrees, node(Op.E, statistic)), "guess")


def null_hypothesis(facts: DocumentFacts, link: ChainLink) -> list[PremiseFact]:
    """Return the equations of the latest null hypothesis, such as β = 0, that the step may take for granted.

    Return [] unless the step gives a statistic a distribution, and the text speaks of a test or has H_0 over the sign.
    """
    if not is_about_a_law(link) or not ("H" in link.label or facts.topic_at("testing", link.position)):
        return []
    nulls = [
        each
        for each in facts.premises.before(link.position, _LOOK_BACK)
        if each.kind in ("hypothesis", "value") and each.guessed_until == each.span.end and each.relation.op == Op.EQ
        if any(name.is_greek and not name.accents for name in each.relation.names)
    ]
    return [each for each in nulls if each.span == nulls[0].span]


def _with_a_parameter(builder: InterpretationBuilder, fact: AssumptionFact) -> list[AssumptionFact]:
    """Return the fact; or, for a law that is named with no parameter, its facts with the step's one parameter."""
    law, subject = fact.assumption.value, fact.assumption.subjects[0]
    if fact.assumption.kind != "law" or law is None or law.args:
        return [fact]
    written = frozenset().union(*[side.names for side in builder.link.chain[:8]]) - builder.size.names
    letters = {name for name in written if not (name.slots or name.accents) and name.letter in _PARAMETER_LETTERS}
    if len(letters) != 1 or not fact.span.covers(builder.position):
        return []
    parameter = sym(min(letters))
    builder.depend_on(f"{member_name(parameter.data)} is the parameter of the {law.data} law", "guess")
    return [replace(fact, assumption=each) for each in law_assumptions(subject, law.with_args([parameter]))]


def with_latest_law_only(builder: InterpretationBuilder, facts: list[AssumptionFact]) -> list[AssumptionFact]:
    """Return the assumptions `facts` about one variable, less any distribution that a later statement has replaced.

    Both lists have the latest first. If the remaining distribution has two usual parametrisations, as Exp(λ) has, the
    builder chooses one and records it as a guess.
    """
    facts = [each for fact in facts for each in _with_a_parameter(builder, fact)]
    shapes = [fact for fact in facts if fact.assumption.kind in ("normal", "law")]
    law = shapes[0].assumption.value if shapes else None
    if not any(fact.assumption.value for fact in shapes):
        return facts
    latest_mean = next((fact for fact in facts if fact.assumption.kind == "mean"), shapes[0])
    is_replaced = law is not None and latest_mean.assumption.value is not mean_and_variance(law)[0]
    facts = [fact for fact in facts if fact not in shapes or (fact is shapes[0] and not is_replaced)]
    if law is None or is_replaced or not NAMED_LAWS[law.data].alternative:
        return facts
    name = builder.choose(f"parameters of {law.data}", [law.data, NAMED_LAWS[law.data].alternative])
    builder.depend_on(NAMED_LAWS[name].parametrisation, "guess")
    stated = law_assumptions(shapes[0].assumption.subjects[0], node(Op.LAW, *law.args, data=name))
    return [*[replace(shapes[0], assumption=each) for each in stated], *facts]
