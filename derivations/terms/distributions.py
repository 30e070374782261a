"""The named distributions: how each is written, and its mean and variance.

A distribution is an `Op.LAW` term whose data is a key of `NAMED_LAWS`, and whose arguments are its parameters.
"""

import re
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

from derivations.terms.operators import BINDERS, LIMITS, MOMENTS, RELATIONS, Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ONE, ZERO, Operand, Term, equal, index, mul, node, sorted_by_key, substitute

NORMAL, CHI_SQUARED, STUDENT, FISHER = "normal", "chi-squared", "t", "F"
# Any law with a given mean and variance, as in u ~ (0, σ²).
UNSPECIFIED = "unspecified"
_APPROXIMATE = re.compile(r"(?<![a-z])(?:a|as|asy[a-z]*|app[a-z]*|aprox[a-z]*|c?dot|bullet|infty|geq?)(?![a-z])|^\.$")
# The laws whose parameters are all positive, though their mean and variance would allow others.
_WITH_POSITIVE_PARAMETERS = ("beta", "exponential", "gamma", "geometric")


class NamedLaw(NamedTuple):
    """One family of distributions, such as the Poisson: how it is written, and its mean and variance.

    `latex` is its printed name, and `spellings` are the names that are read as it. `moments` takes its
    `parameter_count` parameters and returns (mean, variance). If texts parametrise it in two ways, `parametrisation`
    describes this one, and `alternative` may be the key of the other.
    """

    latex: str
    parameter_count: int
    # The mean and the variance, from the parameters.
    moments: Callable[..., tuple[Term, Term]]
    # The names by which texts write it, in small letters unless a capital tells it from another.
    spellings: str = ""
    # If texts parametrise it in two ways: what this one takes its parameters to be, and the key of the other.
    parametrisation: str = ""
    alternative: str = ""


NAMED_LAWS = {
    NORMAL: NamedLaw("N", 2, lambda mean, variance: (mean, variance), "N normal norm gaussian mvn"),
    UNSPECIFIED: NamedLaw("", 2, lambda mean, variance: (mean, variance)),
    CHI_SQUARED: NamedLaw(r"\chi^{2}", 1, lambda k: (k, 2 * k), r"\chi^2 chisq chisquared"),
    STUDENT: NamedLaw("t", 1, lambda k: (ZERO, k / (k - 2)), "t T student studentt"),
    FISHER: NamedLaw(
        "F", 2, lambda j, k: (k / (k - 2), 2 * k**2 * (j + k - 2) / (j * (k - 2) ** 2 * (k - 4))), "F fisher"
    ),
    "Bernoulli": NamedLaw("Bernoulli", 1, lambda p: (p, p * (1 - p)), "B be ber bern bernoulli bernouilli"),
    "binomial": NamedLaw("Binomial", 2, lambda n, p: (n * p, n * p * (1 - p)), "B b bi bin binom binomial"),
    "Poisson": NamedLaw("Poisson", 1, lambda rate: (rate, rate), "P po poi pois poiss poisson"),
    "uniform": NamedLaw("Uniform", 2, lambda a, b: ((a + b) / 2, (b - a) ** 2 / 12), "U unif uniform"),
    "beta": NamedLaw("Beta", 2, lambda a, b: (a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1))), "beta"),
    "exponential": NamedLaw(
        "Exponential",
        1,
        lambda rate: (1 / rate, 1 / rate**2),
        "E exp expo exponential",
        "the parameter of the exponential law is its rate",
        "exponential by mean",
    ),
    "exponential by mean": NamedLaw(
        "Exponential", 1, lambda mean: (mean, mean**2), "", "the parameter of the exponential law is its mean"
    ),
    "gamma": NamedLaw(
        "Gamma",
        2,
        lambda shape, rate: (shape / rate, shape / rate**2),
        r"\Gamma ga gam gamma",
        "the parameters of the gamma law are its shape and its rate",
        "gamma by scale",
    ),
    "gamma by scale": NamedLaw(
        "Gamma",
        2,
        lambda shape, scale: (shape * scale, shape * scale**2),
        "",
        "the parameters of the gamma law are its shape and its scale",
    ),
    "geometric": NamedLaw(
        "Geometric",
        1,
        lambda p: (1 / p, (1 - p) / p**2),
        "geo geom geometric",
        "the geometric law counts the trials up to the first success",
        "geometric by failures",
    ),
    "geometric by failures": NamedLaw(
        "Geometric",
        1,
        lambda p: ((1 - p) / p, (1 - p) / p**2),
        "",
        "the geometric law counts the failures before the first success",
    ),
}
# The laws that give every single value the probability 0.
CONTINUOUS_LAWS = frozenset(
    {NORMAL, CHI_SQUARED, STUDENT, FISHER, "uniform", "beta"}
    | {"exponential", "exponential by mean", "gamma", "gamma by scale"}
)


def continuous_variables(setting: Setting) -> frozenset[str]:
    """Return the names of the variables that are assumed to have one of the `CONTINUOUS_LAWS`."""
    return frozenset(
        subject.data
        for fact in setting.assumptions
        if fact.kind == "normal" or (fact.kind == "law" and fact.value and fact.value.data in CONTINUOUS_LAWS)
        for subject in fact.subjects
    )


def law(name: str, *parameters: Operand) -> Term:
    """Return the term for a distribution, given its key in `NAMED_LAWS`: `law("normal", 0, 1)` is N(0, 1)."""
    return node(Op.LAW, *parameters, data=name)


def has_law(subject: Term, name: str, *parameters: Operand) -> Term:
    """Return the term `subject ~ distribution`, for the distribution with this key in `NAMED_LAWS` and parameters."""
    return node(Op.HAS_LAW, subject, law(name, *parameters))


def in_usual_order(distribution: Term) -> Term:
    """Return Binomial(n, p) for a distribution written Binomial(p, n), judging by its letters; any other unchanged."""
    letters = [each.data.letter if each.op == Op.SYM else "" for each in distribution.args]
    is_reversed = distribution.data == "binomial" and letters[0] in ("p", r"\pi") and letters[1] in ("n", "N", "m")
    return distribution.with_args(distribution.args[::-1]) if is_reversed else distribution


def law_spelled(spelling: str, parameter_count: int) -> str | None:
    """Return the key in `NAMED_LAWS` of the law with this written name, such as Bin, and this many parameters.

    Return None if there is none.
    """
    spelling = spelling if len(spelling) == 1 or spelling.startswith("\\") else spelling.lower()
    fitting = (name for name, each in NAMED_LAWS.items() if each.parameter_count == parameter_count)
    return next((name for name in fitting if spelling in NAMED_LAWS[name].spellings.split()), None)


def mean_and_variance(distribution: Term) -> tuple[Term, Term]:
    """Return the terms for the mean and the variance of a named distribution: (k, 2k) for χ²(k)."""
    return NAMED_LAWS[distribution.data].moments(*distribution.args)


def law_relation(subject: Term, right: Term) -> Term | None:
    """Return the claim `subject ~ right`, or None if the right side is no distribution and no multiple of one.

    A multiple moves to the left: S ~ σ² χ²(k) says that S/σ² ~ χ²(k).
    """
    if right.op == Op.LAW:
        return node(Op.HAS_LAW, subject, right)
    top = right.args[0] if right.op == Op.DIV else right
    laws = [factor for factor in (top.args if top.op == Op.MUL else [top]) if factor.op == Op.LAW]
    if len(laws) != 1 or Op.LAW in (scale := substitute(right, {laws[0]: ONE})).ops:
        return None
    return node(Op.HAS_LAW, subject / scale, laws[0])


def is_approximate(label: str | None) -> bool:
    r"""True if this label on a \sim says that the law holds only in large samples, as "a" and "approx" do."""
    return _APPROXIMATE.search(label or "") is not None


def says_independent(label: str | None) -> bool:
    r"""True if this label on a \sim says that the members of a sequence are independent, as "iid" and "ind" do."""
    return "".join(filter(str.isalpha, (label or "").lower())).startswith(("iid", "ind"))


def parameter_ranges(distribution: Term) -> list[Term]:
    """Return inequalities that the distribution's parameters must satisfy, such as λ > 0 for Exponential(λ).

    Uniform(a, b) gives a < b. The beta, exponential, gamma and geometric distributions give "parameter > 0" for each.
    Any other gives [], even if its parameters are restricted. An inequality between plain numbers is left out.
    """
    if distribution.data == "uniform":
        found = [node(Op.LT, *distribution.args)]
    elif distribution.data.startswith(_WITH_POSITIVE_PARAMETERS):
        found = [node(Op.GT, each, ZERO) for each in distribution.args]
    else:
        found = []
    return [each for each in found if each.names]


def needs_the_range_of_a_parameter(claim: Term, setting: Setting) -> bool:
    """True if the claim may depend on a parameter's range, such as λ > 0, that the setting does not assume.

    The range is one that `parameter_ranges` gives for a distribution in the setting. The claim must use that parameter,
    and be an inequality or have a root or an absolute value. An example is √Var(X) = 1/λ for an exponential X.
    """
    laws = [fact.value for fact in setting.assumptions if fact.kind == "law" and fact.value and fact.value.args]
    missing = [each for law in laws for each in parameter_ranges(law) if each not in setting.constraints]
    if not missing:
        return False
    signed = (
        [claim] if claim.op in RELATIONS - {Op.EQ} else [each for each in claim.walk() if each.op in (Op.SQRT, Op.ABS)]
    )
    if not any(setting.names_used_by(each) - setting.size.names for each in signed):
        return False
    return not setting.names_used_by(*missing).isdisjoint(setting.names_used_by(claim))


def needs_more_than_two_moments(claim: Term, setting: Setting) -> bool:
    """True if the claim may depend on more than the mean and variance of a variable with a named, non-normal law.

    For a Poisson X, that is a claim with a higher moment such as E[X³], with X outside any moment, or any inequality
    that uses X. Counterexamples are built from those two moments alone, so one to such a claim cannot be trusted.
    """
    named = {fact.subjects[0].data for fact in setting.assumptions if fact.kind == "law"}
    for constraint in setting.constraints if named else ():
        # A variable that a constraint ties to a named one, as in X + Y = 0, has a known law too.
        if MOMENTS.isdisjoint(constraint.ops) and named & (tied := setting.names_used_by(constraint)):
            named |= tied - setting.fixed
    if not named or named.isdisjoint(setting.names_used_by(claim)):
        return False
    is_outside_moments = any(part.op == Op.SYM and part.data in named for part in _outside_moments(claim, setting))
    return is_outside_moments or claim.op != Op.EQ or has_moment_above_second(claim, named, setting)


def has_moment_above_second(claim: Term, names: Set[str], setting: Setting) -> bool:
    """True if the claim has a moment or a limit that needs more than the means and covariances of these variables.

    `names` are the variables' names. For X, that is so of E[X³], Var(X²), E[log X] and any moment conditional on X. It
    is not so of E[X²] or Var(X). Definitions in the setting are looked into.
    """
    parts = list(_outside_moments(claim, setting))
    return any(_order_of_limit(part, names, setting) > 2 for part in parts if part.op in LIMITS) or any(
        _order_of_moment(part, names, setting) > 2 for part in parts if part.op in MOMENTS
    )


def _outside_moments(term: Term, setting: Setting) -> Iterator[Term]:
    """Yield the subterms, through definitions, that are not inside a moment or a limit."""
    yield term
    meaning = setting.meaning(term.data) if term.op == Op.SYM else None
    for part in () if term.op in MOMENTS or term.op in LIMITS else [meaning.body] if meaning else term.args:
        yield from _outside_moments(part, setting)


# Stands for any degree or order above 2.
_HIGH = 3


def _order_of_moment(moment: Term, names: Set[str], setting: Setting) -> int:
    """Return the order of an E, Var or Cov in the named variables: 1 for E[X], and 2 for Var(X)."""
    count = moment.op.required_arguments
    if not names.isdisjoint(setting.names_used_by(*moment.args[count:])):
        return _HIGH
    first, last = (_degree(each, names, setting) for each in (moment.args[0], moment.args[count - 1]))
    return first if moment.op == Op.E else first + last


def _order_of_limit(limit: Term, names: Set[str], setting: Setting) -> int:
    """Return the highest order of the moments that a limit needs: that of its summands, and twice that for an Avar."""
    sums = [part for part in _outside_moments(limit.args[0], setting) if part.op in BINDERS]
    highest = max((_degree(part, names, setting) for part in sums), default=0)
    return highest if limit.op == Op.PLIM else 2 * highest


def _degree(term: Term, names: Set[str], setting: Setting) -> int:
    """Return the degree of a polynomial in the named variables. Anything else in them counts as a high degree."""
    if names.isdisjoint(setting.names_used_by(term)):
        return 0
    if term.op in MOMENTS:
        return 0 if _order_of_moment(term, names, setting) < _HIGH else _HIGH
    if term.op == Op.SYM:
        meaning = setting.meaning(term.data)
        return _degree(meaning.body, names, setting) if meaning else 1
    first, *others = (_degree(arg, names, setting) for arg in term.args or [ZERO])
    if term.op in (Op.ADD, Op.MUL):
        return max([first, *others]) if term.op == Op.ADD else first + sum(others)
    if term.op == Op.POW and term.args[1].op == Op.NUM and term.args[1].data in (1, 2):
        base = setting.meaning(term.args[0].data) if term.args[0].op == Op.SYM else None
        is_root = base is not None and base.body.op == Op.SQRT and term.args[1].data == 2
        return _degree(base.body.args[0], names, setting) if base and is_root else first * int(term.args[1].data)
    is_linear = term.op in (Op.NEG, Op.DIV, Op.NAMED, *BINDERS - {Op.PROD}) and not any(others)
    return first if is_linear else _HIGH


def law_assumptions(subject: Term, distribution: Term) -> list[Assumption]:
    """Return the assumptions that `subject ~ distribution` makes: its mean, its variance, and its family if named."""
    mean, variance = mean_and_variance(distribution)
    facts = [Assumption("mean", (subject,), mean), Assumption("variance", (subject,), variance)]
    if distribution.data == NORMAL:
        return [*facts, Assumption("normal", (subject,))]
    return facts if distribution.data == UNSPECIFIED else [*facts, Assumption("law", (subject,), distribution)]


def uncorrelated_members(statistic: Term, label: str | None) -> list[Term]:
    """Return [the equation that Cov(T_i, T_j) = 0 for i ≠ j], if `label` says that the T_i are independent; else [].

    `statistic` is T_i, and `label` is the text over the ∼ in "T_i ∼ distribution", such as "iid" or "ind". The equation
    is written (1 − δ_ij) Cov(T_i, T_j) = 0. A statistic with no free index gives [].
    """
    if not (statistic.free and says_independent(label)):
        return []
    others = {own: index(own.data + "'") for own in sorted_by_key(statistic.free)}
    same = mul(*[node(Op.DELTA, own, other) for own, other in others.items()])
    return [equal((1 - same) * node(Op.COV, statistic, substitute(statistic, others)), ZERO)]
