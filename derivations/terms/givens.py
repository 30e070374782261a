"""What a relation that is taken for granted does to a setting: it defines, states a law, or constrains."""

import re
from dataclasses import replace

from derivations.errors import InputError
from derivations.terms import models
from derivations.terms.laws import assume_law
from derivations.terms.printing import to_text
from derivations.terms.setting import Assumption, Definition, Setting, is_head
from derivations.terms.term import ONE, RELATIONS, Term, mul, node, num, substitute, sym

_ERROR_LETTER = re.compile(r"(e|u|v|\\varepsilon|\\eta|\\xi|\\nu)(_\{#\})?")
_COEFFICIENT = re.compile(r"\\beta_\{\d\}")


def assume(setting: Setting, relation: Term, origin: str = "given") -> Setting:
    if changed := assume_law(setting, relation, origin):
        return changed
    if relation.op not in RELATIONS:
        raise InputError(f"{to_text(relation)} is given, but is not an equation or an inequality")
    if relation.op == "=" and (changed := _as_definition(setting, relation.args[0], relation.args[1], origin)):
        return changed
    return setting.assuming(Assumption("constraint", value=relation, origin=origin))


def _as_definition(setting: Setting, left: Term, right: Term, origin: str) -> Setting | None:
    squared = left.op == "pow" and left.args[1] is num(2)
    head, body = (left.args[0], node("sqrt", right)) if squared else (left, right)
    if not is_head(head) or not right.free <= head.free:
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
    letter, scripts = name.partition("_")[0], "".join(name.partition("_")[1:])
    return setting.renamed({name: rf"\hat{{{letter}}}{scripts}"})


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
