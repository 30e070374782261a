"""Relations that state the law of a random variable, and those that depart from the usual law of the errors."""

from collections.abc import Callable, Iterator

from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.facts import FOREVER, Topic
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, Span
from derivations.notes.parsing.term_forms import (
    factors,
    has_moments,
    is_normal_distribution,
    moment_operands,
    unsquared,
    variable_in,
)
from derivations.terms.laws import assume_law
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.setting import Assumption, Setting, is_head
from derivations.terms.term import ZERO, Term, equal, untransposed

# The mean and variance of a named law, from its parameters.
_MOMENTS_OF: dict[tuple[str, int], Callable[..., tuple[Term, Term]]] = {
    ("N", 2): lambda mean, variance: (mean, variance),
    ("Bernoulli", 1): lambda p: (p, p * (1 - p)),
    ("Poisson", 1): lambda rate: (rate, rate),
    ("Binomial", 2): lambda n, p: (n * p, n * p * (1 - p)),
}


def law_extent(prose: TokenisedSentence) -> tuple[Span, int]:
    """How far what this sentence says of a variable is stated, and how far it lingers.

    After "if" it is stated for the sentence; in a theorem or an example, for that; and otherwise for the section.
    """
    extents, cues = prose.sentence.extents, prose.cues
    start = extents.sentence.start
    if "if" in cues and cues.isdisjoint({"suppose", "define"}):
        return extents.sentence, extents.block.end
    return Span(start, (extents.block if prose.sentence.is_set_apart else extents.division).end), FOREVER


def distributed(link: ChainLink) -> Term | None:
    """The variable that `X ~ ...` or `X_1, ..., X_n ~ ...` is about."""
    return variable_in(link.left.term) if link.left.term else None


def of_distribution(subject: Term, law: Term | None, label: str) -> Iterator[Assumption]:
    """What `subject ~ law` says, with this label over its sign."""
    if (
        law
        and law.op == Op.CALL
        and law.free <= subject.free
        and (moments := _MOMENTS_OF.get((law.data, len(law.args))))
    ):
        mean, variance = moments(*law.args)
        if variance.op == Op.SYM and variance.data.bare == r"\sigma":  # N(μ, σ) gives the standard deviation.
            variance **= 2
        yield Assumption("mean", (subject,), mean)
        yield Assumption("variance", (subject,), variance)
        if is_normal_distribution(law):
            yield Assumption("normal", (subject,))
    letters = "".join(filter(str.isalpha, label.lower()))
    if subject.args and letters.startswith(("iid", "ind")):
        yield Assumption("independent", (subject,))
        if letters == "iid" and not (law and law.free):
            yield Assumption("identical", (subject,))


def moment_and_value(link: ChainLink) -> tuple[Term, Term] | None:
    """Those of E[u_i] = 0, of σ² = Var(X), and of the last link of Var(u | X) = E[uu' | X] = D."""
    left, right = link.left.term, link.right.term
    if link.sign not in EQUALITY_SIGNS or left is None or right is None or has_moments(left) == has_moments(right):
        return None
    if has_moments(left):
        first = link.chain[0].term
        return (first, right) if first and first.op in MOMENTS else None
    is_named = link.is_first and is_head(unsquared(left))
    return (right, left) if is_named and right.op in MOMENTS else None


def variables_of(moment: Term) -> list[Term]:
    """The factors under a moment, if each is one symbol."""
    found = [untransposed(unsquared(factor)) for operand in moment_operands(moment) for factor in factors(operand)]
    return found if all(each.op == Op.SYM for each in found) else []


def of_moment(moment: Term, value: Term) -> list[Assumption]:
    """What `moment = value` says of one variable: its mean, its variance, or that its members are uncorrelated."""
    variables = variables_of(moment)
    if len({each.data for each in variables}) != 1 or value.names & moment.args[0].names:
        return []
    subject = variables[0]
    # E[u²] is the variance of an error, whose mean is zero.
    is_centred = subject.data.bare in ERROR_LETTERS and moment.op == Op.E and moment.args[0] is not subject
    start = Setting(assumptions=(Assumption("mean", (subject,), ZERO, moment.args[1:], "earlier"),) * is_centred)
    stated = assume_law(start, equal(moment, value), "given")
    facts = stated.assumptions[len(start.assumptions) :] if stated else ()
    return [fact for fact in facts if fact.kind != "constraint" and (fact.kind != "variance" or value is not ZERO)]


def departure(relation: Term) -> Topic | None:
    """The topic that a relation about the errors raises: E[u_i] ≠ 0, Cov(u_i, u_j) = ρσ², u_i = ρ u_{i-1} + v_i."""
    left, value = relation.args
    if left.op == Op.SYM and left.data.bare in ERROR_LETTERS and not left.data.accents and relation.op == Op.EQ:
        return "errors" if any(name.bare in ERROR_LETTERS for name in value.names) else None
    variables = variables_of(left) if left.op in MOMENTS and not has_moments(value) else []
    errors = [each for each in variables if each.data.bare in ERROR_LETTERS]
    if not errors or (relation.op == Op.EQ and value is ZERO):
        return None
    if len(errors) < len(variables) or (len(errors) == 1 and left.op == Op.E and left.args[0] is errors[0]):
        return "exogeneity"
    is_plain = relation.op == Op.EQ and not value.free and all(name.letter == r"\sigma" for name in value.names)
    if len(set(errors)) > 1:
        return None if is_plain or Op.DELTA in value.ops else "correlation"
    return None if relation.op == Op.EQ else "variance"
