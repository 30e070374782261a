"""Turn a formula about a random variable into assumptions, and recognise one that departs from the usual ones."""

from collections.abc import Iterator

from derivations.notes.facts import Topic
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink
from derivations.notes.parsing.term_forms import (
    factors,
    has_moments,
    is_normal_distribution,
    moment_operands,
    unsquared,
    variable_in,
)
from derivations.terms.distributions import law_assumptions, says_independent
from derivations.terms.laws import assume_law
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.setting import Assumption, Setting, is_definable
from derivations.terms.term import ZERO, Term, equal, untransposed


def distributed_variable(link: ChainLink) -> Term | None:
    """Return the variable on the left of a step `X ~ ...`: X, or X_i for `X_1, ..., X_n ~ ...`.

    Return None if the left side is not a plain variable.
    """
    return variable_in(link.left.term) if link.left.term else None


def _is_white_noise(distribution: Term) -> bool:
    """True for WN(0, σ²) or IID(0, σ²), which give a mean and a variance but no law."""
    name = "".join(filter(str.isalpha, distribution.data)).upper() if distribution.op == Op.CALL else ""
    return name in ("WN", "IID", "BB", "RB") and len(distribution.args) == 2


def from_distribution(subject: Term, distribution: Term | None, label: str) -> Iterator[Assumption]:
    """Yield the assumptions that `subject ~ distribution` states, such as a mean, a variance and normality.

    N(μ, σ) is read as having variance σ². `distribution` is None if it could not be read. `label` is the text over the
    sign: for an indexed subject such as X_i, "ind" adds independence, and "iid" a common law as well.
    """
    if distribution and distribution.op == Op.LAW and distribution.free <= subject.free:
        first, last = distribution.args[0], distribution.args[-1]
        if is_normal_distribution(distribution) and last.op == Op.SYM and last.data.bare == r"\sigma":
            distribution = distribution.with_args([first, last**2])  # N(μ, σ) gives the standard deviation.
        yield from law_assumptions(subject, distribution)
    elif distribution and subject.args and _is_white_noise(distribution) and not distribution.free:
        yield Assumption("mean", (subject,), distribution.args[0])
        yield Assumption("variance", (subject,), distribution.args[1])
        yield Assumption("uncorrelated", (subject,))
    letters = "".join(filter(str.isalpha, label.lower()))
    if subject.args and says_independent(label):
        yield Assumption("independent", (subject,))
        if letters == "iid" and not (distribution and distribution.free):
            yield Assumption("identical", (subject,))


def moment_and_value(link: ChainLink) -> tuple[Term, Term] | None:
    """If the step gives an expectation, variance or covariance a value, return (that moment, the value); else None.

    The forms are E[u_i] = 0, σ² = Var(X), and the last step of a chain such as Var(u | X) = E[uu' | X] = D.
    """
    left, right = link.left.term, link.right.term
    if link.sign not in EQUALITY_SIGNS or left is None or right is None or has_moments(left) == has_moments(right):
        return None
    if has_moments(left):
        first = link.chain[0].term
        return (first, right) if first and first.op in MOMENTS else None
    is_named = link.is_first and is_definable(unsquared(left))
    return (right, left) if is_named and right.op in MOMENTS else None


def variables_under(moment: Term) -> list[Term]:
    """Return the symbols that are multiplied inside an E, Var or Cov: [u_i, u_j] for E[u_i u_j].

    Squares and transposes are ignored. Return [] if anything but a product of symbols is inside.
    """
    found = [untransposed(unsquared(factor)) for operand in moment_operands(moment) for factor in factors(operand)]
    return found if all(each.op == Op.SYM for each in found) else []


def from_moment(moment: Term, value: Term) -> list[Assumption]:
    """Return the assumptions that `moment = value` makes of one variable: its mean, its variance, or no correlation.

    E[u_i] = 0 is an example. Return [] if the equation is about several variables, or says something else.
    """
    variables = variables_under(moment)
    if len({each.data for each in variables}) != 1 or value.names & moment.args[0].names:
        return []
    subject = variables[0]
    # E[u²] is the variance of an error, whose mean is zero.
    is_centred = subject.data.bare in ERROR_LETTERS and moment.op == Op.E and moment.args[0] is not subject
    zero_mean = Assumption("mean", (subject,), ZERO, moment.args[1:], "earlier")
    start = Setting(assumptions=(zero_mean,) if is_centred else ())
    stated = assume_law(start, equal(moment, value), "given")
    facts = stated.assumptions[len(start.assumptions) :] if stated else ()
    return [fact for fact in facts if fact.kind != "constraint" and (fact.kind != "variance" or value is not ZERO)]


def departure_topic(relation: Term) -> Topic | None:
    """Return which usual assumption on the regression errors a relation contradicts, or None if it contradicts none.

    E[u_i] ≠ 0 gives "exogeneity", Cov(u_i, u_j) = ρσ² "correlation", Var(u_i) ≠ σ² "variance", and u_i = ρ u_{i-1} +
    v_i "errors".
    """
    left, value = relation.args
    if left.op == Op.SYM and left.data.bare in ERROR_LETTERS and not left.data.accents and relation.op == Op.EQ:
        return "errors" if any(name.bare in ERROR_LETTERS for name in value.names) else None
    variables = variables_under(left) if left.op in MOMENTS and not has_moments(value) else []
    errors = [each for each in variables if each.data.bare in ERROR_LETTERS]
    if not errors or (relation.op == Op.EQ and value is ZERO):
        return None
    if len(errors) < len(variables) or (len(errors) == 1 and left.op == Op.E and left.args[0] is errors[0]):
        return "exogeneity"
    is_plain = relation.op == Op.EQ and not value.free and all(name.letter == r"\sigma" for name in value.names)
    if len(set(errors)) > 1:
        return None if is_plain or Op.DELTA in value.ops else "correlation"
    return None if relation.op == Op.EQ else "variance"
