"""Adding a given about a distribution (a law) to a setting. It replaces what the model says of the same thing."""

from dataclasses import replace

from derivations.errors import InputError
from derivations.terms.distributions import (
    is_approximate,
    law_assumptions,
    mean_and_variance,
    parameter_ranges,
    says_independent,
)
from derivations.terms.events import independence
from derivations.terms.operators import MOMENTS, RELATIONS, Op
from derivations.terms.printing import to_text
from derivations.terms.series import PERIOD
from derivations.terms.setting import Assumption, Kind, Setting, is_definable
from derivations.terms.term import ZERO, Term, add, equal, index, mul, node, num, substitute, sym, untransposed


def assume_law(setting: Setting, relation: Term, origin: str) -> Setting | None:
    """Return the setting with a given about a symbol's mean, variance, covariance, distribution or independence added.

    It replaces what a built-in model says of the same thing, and a fact about the response y becomes one about its
    error. `origin` is the label by which theorems cite it. Returns None for a relation of any other form. Raises
    InputError for one that cannot be assumed, such as an approximate law or a covariance of something fixed.
    """
    if relation.op == Op.HAS_LAW:
        return _distributed(setting, relation, origin)
    if relation.op == Op.INDEPENDENT:
        is_plain = len(relation.args) == 2 and all(side.op == Op.SYM for side in relation.args)
        return _independent(setting, relation.args, origin) if is_plain else _apart(setting, relation, origin)
    if relation.op not in RELATIONS:
        return None
    left, right = relation.args if relation.args[0].op in MOMENTS else relation.args[::-1]
    if left.op not in MOMENTS:
        return None
    count = left.op.required_arguments
    # Conditioning on what is fixed says nothing.
    given = tuple(condition for condition in left.args[count:] if not setting.names_used_by(condition) <= setting.fixed)
    factors = _factors(left)
    symbols = [untransposed(factor) for factor in factors]
    if not all(map(is_definable, symbols)) or any(condition.op in RELATIONS for condition in given):
        return None
    if len({symbol.data for symbol in symbols}) > 1:
        return _without_exogeneity(setting, symbols, relation, origin)
    if relation.op != Op.EQ or len(symbols) > 2 or not MOMENTS.isdisjoint(right.ops) or symbols[0].data in right.names:
        return None
    split = [_split(setting, symbol, given) for symbol in symbols]
    if not (split[0] and split[-1]):
        return None
    (a, systematic), (b, _) = split[0], split[-1]
    if len(symbols) == 1:
        return _stating(setting, Assumption("mean", (a,), _difference(right, systematic), given, origin))
    if left.op == Op.E and (systematic is not ZERO or not _is_centred(setting, a, given)):
        return None
    if a is b:
        return _stating(setting, Assumption("variance", (a,), right, given, origin))
    return _covariance(setting, a, b, right, given, origin)


def _difference(a: Term, b: Term) -> Term:
    if b is ZERO:
        return a
    return ZERO if a is b else a - b


def _factors(moment: Term) -> tuple[Term, ...]:
    """Return the terms whose product a moment is about: X, X for Var(X) or E[X²]; X, Y for Cov(X, Y) or E[XY]."""
    body = moment.args[0]
    if moment.op == Op.COV:
        return body, moment.args[1]
    if moment.op == Op.VAR:
        return body, body
    if body.op == Op.POW and body.args[1] is num(2):
        return body.args[0], body.args[0]
    return body.args if body.op == Op.MUL else (body,)


def _split(setting: Setting, symbol: Term, given: tuple[Term, ...]) -> tuple[Term, Term] | None:
    """Return a symbol's error and its systematic part, so that a law for y becomes one for ε; or None."""
    if symbol.data in setting.fixed or symbol.data in setting.definitions:
        return None
    if symbol.data not in setting.equations:
        return symbol, ZERO
    body = setting.equations[symbol.data].at(symbol.args)
    *parts, error = body.args if body.op == Op.ADD else (body,)
    unknown = (setting.names_used_by(*parts) & setting.random) - setting.names_used_by(*given)
    return (error, add(*parts)) if is_definable(error) and error.data in setting.random and not unknown else None


def _is_centred(setting: Setting, subject: Term, given: tuple[Term, ...]) -> bool:
    """True if the subject is assumed to have mean 0, given these conditions."""
    return any(fact.value is ZERO and fact.given == given for fact in _about(setting, subject, "mean"))


def _about(setting: Setting, subject: Term, *kinds: Kind) -> list[Assumption]:
    """Return the assumptions of these kinds whose only subject is this symbol."""
    return [f for f in setting.assumptions if f.kind in kinds and [each.data for each in f.subjects] == [subject.data]]


def _stating(setting: Setting, fact: Assumption) -> Setting | None:
    """Return the setting with the fact in place of earlier ones of its kind, or None if it cannot replace them."""
    subject, value = fact.subjects[0], fact.value or ZERO
    earlier = [old for old in _about(setting, subject, fact.kind) if old.by_default or old.given == fact.given]
    if not value.free <= subject.free or any(old.origin == fact.origin and old.value for old in earlier if old != fact):
        return None
    if value.free:  # Members with different means or variances do not have one law.
        earlier += _about(setting, subject, "identical")
    conditions = setting.names_used_by(*fact.given) - setting.fixed
    random = setting.random | {subject.data} | {name for name in conditions if not setting.meaning(name)}
    return replace(
        setting.without(*earlier).assuming(fact), random=random, fixed=setting.fixed | (value.names - random)
    )


def _covariance(
    setting: Setting, a: Term, b: Term, value: Term, given: tuple[Term, ...], origin: str
) -> Setting | None:
    """Add a covariance of two members. Cov(u_i, u_j) = 0 or ρσ² is for i ≠ j; σ_ij or σ²δ_ij is for every pair."""
    same = mul(*[node(Op.DELTA, p, q) for p, q in zip(a.args, b.args, strict=True)])
    parts = value.args if value.op == Op.MUL else (value,)
    if across := _across_groups(setting, a, b):
        relation = equal(across * node(Op.COV, a, b, *given), across * value)
        constrained = setting.assuming(Assumption("constraint", value=relation, origin=origin))
        return replace(constrained, random=setting.random | {a.data})
    if value is ZERO or same in parts:
        variance = substitute(
            mul(*[part for part in parts if part is not same]), dict(zip(b.args, a.args, strict=True))
        )
        stated = setting if value is ZERO else _stating(setting, Assumption("variance", (a,), variance, given, origin))
        return stated and _stating(stated, Assumption("uncorrelated", (a,), None, given, origin))
    kinds: list[Kind] = ["uncorrelated", "independent"]
    if value.free >= a.free | b.free:
        kinds.append("variance")
    else:
        value = same * node(Op.VAR, a, *given) + (1 - same) * value
    setting = setting.without(*[fact for fact in _about(setting, a, *kinds) if fact.by_default])
    relation = equal(node(Op.COV, a, b, *given), value)
    return replace(
        setting.assuming(Assumption("constraint", value=relation, origin=origin)), random=setting.random | {a.data}
    )


def _across_groups(setting: Setting, a: Term, b: Term) -> Term | None:
    """Return 1 − δ_ij for the members u_it and u_js if the setting says i ≠ j, and otherwise None.

    Their covariance is then given only across groups. It says nothing of two members of one group.
    """
    pairs = zip(a.args, b.args, strict=True) if len(a.args) > 1 else ()
    apart = [pair for pair in pairs if {node(Op.NE, *pair), node(Op.NE, *pair[::-1])} & set(setting.constraints)]
    return 1 - node(Op.DELTA, *apart[0]) if len(apart) == 1 else None


def _without_exogeneity(setting: Setting, symbols: list[Term], relation: Term, origin: str) -> Setting | None:
    """Add a given about Cov(x, u), and weaken the model's E[u | x] = 0 to E[u] = 0. None if it has no such fact."""
    names = {symbol.data for symbol in symbols}
    is_covariance = any(side.op == Op.COV and not side.names - names for side in relation.args)
    if is_covariance and names & setting.fixed and not (relation.op == Op.EQ and ZERO in relation.args):
        fixed = to_text(next(symbol for symbol in symbols if symbol.data in setting.fixed))
        raise InputError(
            f"{fixed} is fixed here, so it has no covariance; the models random and population let it vary"
        )
    means = [fact for symbol in symbols for fact in _about(setting, symbol, "mean") if fact.by_default]
    means = [fact for fact in means if names & setting.names_used_by(*fact.given)]
    if not means:
        return None
    weaker = [replace(fact, given=()) for fact in means]
    return setting.without(*means).assuming(*weaker, Assumption("constraint", value=relation, origin=origin))


def _distributed(setting: Setting, relation: Term, origin: str) -> Setting:
    """Add u_i ~ N(m, v) or another named law, with or without "iid" over the sign."""
    subject, law = relation.args
    split = _split(setting, subject, ()) if is_definable(subject) else None
    if law.op != Op.LAW or split is None:
        raise InputError("a given may state only a named law, such as N(mean, variance), and only of a random symbol")
    if is_approximate(relation.data):
        raise InputError("a given may state only an exact law; for large samples, give a plim or an Avar")
    # What the model says of an error given the regressors, a law for it also says given them.
    given = next((fact.given for fact in _about(setting, split[0], "mean") if fact.by_default), ())
    moments = dict(zip((Op.E, Op.VAR), mean_and_variance(law), strict=True))
    facts = [fact for fact in law_assumptions(split[0], law) if fact.kind in ("normal", "law")]
    if law.data == "Bernoulli":
        # Being 0 or 1, with its mean, is all of this law.
        del moments[Op.VAR]
        facts = [Assumption("constraint", value=equal(subject**2, subject))]
    for moment, value in moments.items():
        stated = equal(node(moment, subject, *given), value)
        setting = assume_law(setting, stated, origin) or setting.assuming(
            Assumption("constraint", (), stated, (), origin)
        )
    facts += [Assumption("constraint", value=each) for each in parameter_ranges(law)]
    if says_independent(relation.data) and subject.args:
        facts.append(Assumption("independent", split[:1]))
    return setting.assuming(*[replace(fact, given=given, origin=origin) for fact in facts])


def _apart(setting: Setting, relation: Term, origin: str) -> Setting:
    """Add D ⊥ (Y_0, Y_1), or Y ⊥ D | X."""
    facts = independence(relation.args[0], relation.args[1], relation.args[2:])
    if not facts or any(setting.meaning(subject.data) for fact in facts for subject in fact.subjects):
        raise InputError("only symbols that have no definition can be given as independent")
    random = {name for name in relation.names - setting.fixed if not setting.meaning(name)}
    return replace(setting.assuming(*[replace(fact, origin=origin) for fact in facts]), random=setting.random | random)


def _as_its_sequence(subject: Term, setting: Setting) -> Term:
    """Return u_i for u, where the setting knows the sequence and has no single variable of that letter."""
    is_whole = subject.op == Op.SYM and not subject.args and subject.data not in setting.names
    return sym(subject.data.member, index("i")) if is_whole and subject.data.member in setting.random else subject


def _independent(setting: Setting, subjects: tuple[Term, ...], origin: str) -> Setting:
    """Add X ⊥ Y; or u_i ⊥ u_j, which is how texts say that the members of a sequence are independent."""
    subjects = tuple(_as_its_sequence(subject, setting) for subject in subjects)
    names = {subject.data for subject in subjects}
    if not all(is_definable(subject) and not setting.meaning(subject.data) for subject in subjects):
        raise InputError("only symbols that have no definition can be given as independent")
    first, second = subjects
    if len(names) == 1 and first.free & second.free:
        raise InputError("independence within one row or column is not read: give the covariance there instead")
    if len(names) == 1:
        fact = Assumption("independent", (first,))
    else:
        # x_t ⊥ ε_t is about one period: a later x may well depend on ε_t.
        fact = Assumption("apart" if first.args == second.args == (PERIOD,) else "unrelated", subjects)
    return replace(setting.assuming(replace(fact, origin=origin)), random=setting.random | (names - setting.fixed))
