"""What a relation that is taken for granted does to a setting: it defines, states a law, or constrains."""

import re
from dataclasses import replace

from derivations.errors import InputError
from derivations.terms import models
from derivations.terms.printing import to_text
from derivations.terms.setting import Assumption, Definition, Kind, Setting
from derivations.terms.term import MOMENTS, ONE, RELATIONS, ZERO, Term, equal, mul, node, num, substitute, sym

_ERROR_LETTER = re.compile(r"(e|u|v|\\varepsilon|\\eta|\\xi|\\nu)(_\{#\})?")
_COEFFICIENT = re.compile(r"\\beta_\{\d\}")


def assume(setting: Setting, relation: Term, origin: str = "given") -> Setting:
    if relation.op == "~":
        return _distributed(setting, relation, origin)
    if relation.op == "perp":
        return _unrelated(setting, relation.args, origin)
    if relation.op not in RELATIONS:
        raise InputError(f"{to_text(relation)} is given, but is not an equation or an inequality")
    if relation.op == "=":
        left, right = relation.args
        changed = _as_law(setting, left, right, origin) or _as_definition(setting, left, right, origin)
        if changed:
            return changed
    return setting.assuming(Assumption("constraint", value=relation, origin=origin))


def _distributed(setting: Setting, relation: Term, origin: str) -> Setting:
    """u_i ~ N(m, v), with or without "iid" over the sign."""
    subject, law = relation.args
    if law.data != "N" or len(law.args) != 2 or not _is_head(subject):
        raise InputError("of the laws that a given may state, only a symbol's N(mean, variance) is known")
    for moment, value in zip(("E", "Var"), law.args, strict=True):
        setting = assume(setting, equal(node(moment, subject), value), origin)
    # Data with an equation is normal through its error.
    errors = [
        part for part in (setting.meaning(subject.data) or Definition(subject, subject)).body.walk() if part.op == "sym"
    ]
    errors = [part for part in errors if part.data in setting.random]
    kinds: list[Kind] = ["normal", "independent"] if relation.data and subject.args else ["normal"]
    return setting.assuming(*[Assumption(kind, (errors[0],), origin=origin) for kind in kinds if len(errors) == 1])


def _unrelated(setting: Setting, subjects: tuple[Term, ...], origin: str) -> Setting:
    """X ⊥ Y; or u_i ⊥ u_j, which is how texts say that the members of a sequence are independent."""
    names = {subject.data for subject in subjects}
    if not all(_is_head(subject) and not setting.meaning(subject.data) for subject in subjects):
        raise InputError("only symbols that have no definition can be given as independent")
    fact = Assumption("independent", subjects[:1]) if len(names) == 1 else Assumption("unrelated", subjects)
    return replace(setting.assuming(replace(fact, origin=origin)), random=setting.random | (names - setting.fixed))


def _is_head(term: Term) -> bool:
    """A symbol with a different index variable in each place."""
    return term.op == "sym" and all(arg.op == "index" for arg in term.args) and len(term.free) == len(term.args)


def _as_law(setting: Setting, left: Term, right: Term, origin: str) -> Setting | None:
    """E[u_i] = 0, Var(u_i | x) = σ², Cov(u_i, u_j) = 0 and the like."""
    if left.op not in MOMENTS or not MOMENTS.isdisjoint(right.ops):
        return None
    count = 2 if left.op == "Cov" else 1
    subject, given = left.args[0], left.args[count:]
    kind: Kind = "mean" if left.op == "E" else "variance"
    pair = left.args[:2] if left.op == "Cov" else subject.args if left.op == "E" and subject.op == "mul" else ()
    if left.op == "E" and subject.op == "pow" and subject.args[1] is num(2):
        pair = subject.args[0], subject.args[0]
    if pair:
        subject, other = pair[0], pair[-1]
        centred = left.op == "Cov" or Assumption("mean", (subject,), ZERO, given) in setting.assumptions
        if len(pair) != 2 or not centred:
            return None
        if other in (subject, node("transpose", subject)):
            kind = "variance"
        elif right is ZERO and _is_head(other) and other.data == subject.data:
            kind = "uncorrelated"
        else:
            return None
    if not _is_head(subject) or subject.data in setting.fixed or any(c.op in RELATIONS for c in given):
        return None
    if setting.meaning(subject.data) or not right.free <= subject.free or subject.data in right.names:
        return None
    # Conditioning on what is fixed says nothing.
    given = tuple(condition for condition in given if not setting.reach(condition) <= setting.fixed)
    fact = Assumption(kind, (subject,), None if kind == "uncorrelated" else right, given, origin)
    earlier = [old for old in setting.assumptions if (old.kind, old.given) == (kind, given)]
    earlier = [old for old in earlier if [each.data for each in old.subjects] == [subject.data]]
    if any(old.origin == origin and old.value and old != fact for old in earlier):
        return None
    if kind != "uncorrelated" and right is not ZERO:
        # Members with different means or variances do not have one law.
        earlier += [old for old in setting.assumptions if old.kind == "identical" and right.free]
    conditions = frozenset().union(*[setting.reach(condition) for condition in given])
    random = {subject.data} | {name for name in conditions - setting.fixed if not setting.meaning(name)}
    setting = setting.without(*earlier).assuming(fact)
    parameters = right.names - random - setting.random
    return replace(setting, random=setting.random | random, fixed=setting.fixed | parameters)


def _as_definition(setting: Setting, left: Term, right: Term, origin: str) -> Setting | None:
    squared = left.op == "pow" and left.args[1] is num(2)
    head, body = (left.args[0], node("sqrt", right)) if squared else (left, right)
    if not _is_head(head) or not right.free <= head.free:
        return None
    name, old = head.data, setting.meaning(head.data)
    if name in setting.equations and not squared:
        return _as_equation(setting, head, body, origin)
    if name in setting.reach(right) or name in setting.random or (old and old.origin == origin):
        return None
    # A value given for a statistic is a fact about the sample; so is its being equal to another statistic.
    has_data = any("#" in other or other in setting.shapes for other in setting.reach(right))
    if old and not head.args and (not has_data or (right.op == "sym" and right.data in setting.definitions)):
        return None
    if squared and not (name in setting.positive or (old.body.op == "sqrt" if old else has_data and not head.args)):
        return None
    defined = setting.defining(Definition(head, body, origin))
    if name in setting.positive:
        return replace(defined, positive=setting.positive - {name}).assuming(
            Assumption("constraint", value=node(">", right, 0), origin=origin)
        )
    return defined


def _as_equation(setting: Setting, head: Term, body: Term, origin: str) -> Setting | None:
    """Another equation for the data replaces the model's. Its last letter, if e or u, names the model's error."""
    old = setting.equations[head.data]
    parts = body.args if body.op == "add" else (body,)
    error = old.body.args[-1] if old.body.op == "add" else old.body
    estimated = any(name in setting.definitions and "hat" in name for name in body.names)
    if old.origin == origin or estimated:
        return None
    last = parts[-1]
    renames_error = last.op == error.op == "sym" and _ERROR_LETTER.fullmatch(last.data) and last.args == head.args
    if renames_error and error.data in setting.random and error.data not in body.names:
        setting = _without_definition(setting, last.data).renamed({error.data: last.data})
    if head.data in setting.reach(body):
        return None
    facts = [
        Assumption("equation", (head,), body, origin=origin)
        if fact.kind == "equation" and fact.subjects[0].data == head.data
        else fact
        for fact in setting.assumptions
    ]
    setting = replace(setting, assumptions=tuple(facts))
    return _refitted(setting, head, parts[:-1]) if head.data == models.y.data else setting


def _without_definition(setting: Setting, name: str) -> Setting:
    """Free a name for another use. Definitions that used it keep their meaning."""
    if name not in setting.definitions:
        return setting
    return setting.renamed(
        {name: sym(r"\hat{" + name.replace("_", "}_", 1) if "_" in name else rf"\hat{{{name}}}").data}
    )


def _refitted(setting: Setting, head: Term, parts: tuple[Term, ...]) -> Setting:
    """Where x is replaced by several regressors, as x_{i1} and x_{i2}, the hats are those of that regression."""
    if any(models.x.data in part.names for part in parts) or models.slope.data not in setting.definitions:
        return setting
    estimates, regressors = [], []
    for part in parts:
        first, *rest = part.args if part.op == "mul" else (part,)
        if first.op != "sym" or not _COEFFICIENT.fullmatch(first.data):
            return setting
        estimates.append(sym(first.data.replace(r"\beta", r"\hat{\beta}")))
        regressors.append(substitute(mul(*rest), {head.args[0]: models.i}))
    if all(regressor is ONE for regressor in regressors):
        return setting
    return setting.undefining(models.k.data, "h_{##}").defining(*models.fit(estimates, regressors))
