"""Claims about large samples: the equations between limits that they state, and the setting to judge them in."""

from dataclasses import replace

from derivations.terms.operators import LIMITS, MATRIX_OPS, MOMENTS, Op
from derivations.terms.randomness import is_customary_constant, with_random_letters
from derivations.terms.sampling import changes_with_the_sample, with_random_sample
from derivations.terms.setting import Setting
from derivations.terms.symbol import symbol
from derivations.terms.term import ONE, ZERO, Term, equal, node, rewrite, square_root, substitute


def with_statistics_of_the_line(setting: Setting, line: Setting) -> Setting:
    """Add the sample statistics of a simple regression (β̂₁, S_xx, …) to a setting that has only y = β₀ + β₁x + ε.

    `line` is the setting whose definitions are copied; names already in use are skipped. A setting with matrices, or
    with no such population equation, is returned unchanged.
    """
    if setting.has_matrices or not any(symbol(response).whole in setting.equations for response in line.equations):
        return setting
    taken = setting.names | {name.member for name in setting.names_used_by(*setting.terms)}
    return setting.defining(*[each for name, each in line.definitions.items() if name not in taken])


def setting_for_limits(setting: Setting, claim: Term) -> Setting:
    """Return the setting in which a large-sample claim, one with plim or Avar, is to be judged.

    Without matrices, the observations are assumed to be an i.i.d. sample, and each undefined estimator in a limit is
    marked as random. A population model y = β₀ + β₁x + ε also gains the statistics of simple regression, such as β̂₁.

    With matrices, the setting is unchanged if the claim has an E, Var or Cov. If it has none, only the model's
    equations and the constraints stay assumed, and nothing is marked as random.
    """
    from derivations.terms import models  # It builds every model, which `check` seldom needs.

    if setting.has_matrices or not MATRIX_OPS.isdisjoint(claim.ops):
        facts = tuple(fact for fact in setting.assumptions if fact.kind in ("equation", "constraint"))
        return replace(setting, assumptions=facts, random=frozenset()) if MOMENTS.isdisjoint(claim.ops) else setting
    setting = with_statistics_of_the_line(setting, models.model("simple"))
    setting = with_random_sample(with_random_letters(setting, claim), claim)
    limits = [part for term in (claim, *setting.constraints) for part in term.walk() if part.op in LIMITS]
    # The letters of a stated mean or variance are fixed already.
    estimators = {
        name
        for name in setting.names_used_by(*limits)
        if not (name in setting.fixed | setting.size.names or setting.meaning(name))
        if changes_with_the_sample(name, setting.size) or not is_customary_constant(name)
    }
    return replace(setting, random=setting.random | estimators)


def limit_claims(statistic: Term, distribution: Term, setting: Setting) -> list[Term]:
    """Return two equations, one for a plim and one for an Avar, that stand for "`statistic` is asymptotically normal".

    `distribution` is N(m, v). If v has the sample size n in it, as in x̄ ~ N(μ, σ²/n), the statistic T is taken for an
    estimator. The equations are then plim T = m and Avar(T) = plim(n v). Otherwise T is taken for √n times an
    estimator's error, and with e = (T − m)/√n they are Avar(e) = v and plim e = 0. Normality itself is not among them.
    """
    mean, variance = distribution.args
    size = setting.size
    if size.data in setting.names_used_by(variance):
        found, claimed = node(Op.AVAR, statistic), node(Op.PLIM, size * variance)
        # With a variance such as 1/n², both would be 0 whatever the law. Their ratio then has no value.
        may_vanish = any(part.op == Op.POW and size.data in part.args[0].names for part in variance.walk())
        return [
            equal(node(Op.PLIM, statistic), mean),
            equal(found / claimed, 1) if may_vanish else equal(found, claimed),
        ]
    error = (statistic if mean is ZERO else statistic - mean) / square_root(size)
    return [equal(node(Op.AVAR, error), variance), equal(node(Op.PLIM, error), ZERO)]


def with_scaled_variances(relation: Term, setting: Setting) -> Term:
    """Return the relation with each Avar rescaled to one convention: Avar(T) is the limiting variance of √n (T − θ).

    An author's Avar(√n (T − θ)) loses its √n. An author's Avar(T) is divided by n if the other side of the relation has
    n in it and its own side has not.
    """
    size = setting.size

    def rescaled(side: Term, other: Term) -> Term:
        is_over_n = Op.AVAR not in other.ops and size.data in setting.names_used_by(other)

        def rule(part: Term) -> Term:
            if part.op != Op.AVAR:
                return part
            body = part.args[0]
            if _has_factor(body, (square_root(size), size ** (ONE / 2))):
                return node(Op.AVAR, body / square_root(size))
            return part / size if is_over_n and size.data not in substitute(side, {part: ONE}).names else part

        return rewrite(side, rule)

    if Op.AVAR not in relation.ops:
        return relation
    left, right = relation.args
    return relation.with_args([rescaled(left, right), rescaled(right, left)])


def _has_factor(term: Term, spellings: tuple[Term, ...]) -> bool:
    """True if the term is one of these, or has one as a factor of its numerator."""
    factors = term.args if term.op == Op.MUL else term.args[:1] if term.op in (Op.DIV, Op.NEG) else ()
    return term in spellings or any(_has_factor(each, spellings) for each in factors)
