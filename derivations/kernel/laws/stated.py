"""A variable that is stated to be χ², t or F, written in standard normal variables as its law is defined."""

from __future__ import annotations

from dataclasses import replace

from derivations.terms.distributions import CHI_SQUARED, FISHER, STUDENT, law_assumptions
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, index, square_root, sym, total

_ROW = index("j")
# For each assumption that was made here, the stated ones from which it comes.
Origins = dict[Assumption, tuple[Assumption, ...]]


def in_normal_variables(claim: Term, setting: Setting) -> tuple[Setting, Origins]:
    """Return a setting in which the claim's χ², t and F variables are defined by new standard normals, and `origins`.

    For example, U ~ χ²(k) becomes U = Σ z_j², over j from 1 to k. `origins` maps each new assumption to the user's
    assumptions that it comes from.

    Where the old variable was unconditionally independent of others, the new ones are too. Any other assumption about
    it, except a model equation, is dropped. A variable that has an index, a definition or a conditional distribution is
    left alone.
    """
    origins: Origins = {}
    used = setting.names_used_by(claim)
    for fact in setting.assumptions:
        is_stated = fact.kind == "law" and fact.value is not None and fact.value.data in (CHI_SQUARED, STUDENT, FISHER)
        variable = fact.subjects[0] if is_stated else ZERO
        if is_stated and variable.data in used and not (variable.args or fact.given or setting.meaning(variable.data)):
            setting = _with_definition(setting, fact, origins)
    return setting, origins


def drops_a_fact(stated: Setting, rewritten: Setting, origins: Origins) -> bool:
    """True if rewriting the χ², t and F variables of `stated` in normal ones lost an assumption about them.

    `rewritten` and `origins` are what `in_normal_variables` returned. What their distributions imply is not lost.
    """
    carried = [fact for facts in origins.values() for fact in facts]
    laws = [fact for fact in carried if fact.kind == "law" and fact.value]
    implied = [each for fact in laws for each in law_assumptions(fact.subjects[0], fact.value or ZERO)]
    kept = {(fact.kind, fact.subjects, fact.value, fact.given) for fact in (*rewritten.assumptions, *carried, *implied)}
    return any((fact.kind, fact.subjects, fact.value, fact.given) not in kept for fact in stated.assumptions)


def _with_definition(setting: Setting, stated: Assumption, origins: Origins) -> Setting:
    """Return the setting with the subject of one stated law defined by normal variables, and add to `origins`."""
    variable = stated.subjects[0]
    body, normals = _in_normals(variable.data, stated.value or ZERO)
    new = [Assumption("unrelated", normals)] if len(normals) > 1 else []
    for each in normals:
        new += [Assumption("mean", (each,), ZERO), Assumption("variance", (each,), ONE), Assumption("normal", (each,))]
        new += [Assumption("independent", (each,))] if each.args else []
    origins.update(dict.fromkeys(new, (stated,)))
    for fact in setting.assumptions:
        if fact.kind == "unrelated" and variable in fact.subjects and not fact.given:
            others = [each for each in fact.subjects if each is not variable]
            new.append(replace(fact, subjects=(*others, *normals)))
            origins[new[-1]] = (*origins.get(fact, (fact,)), stated)
        elif fact.kind == "equation" or not any(variable.data in term.names for term in fact.terms):
            new.append(fact)
    random = (setting.random - {variable.data}) | {each.data for each in normals}
    return replace(setting, assumptions=tuple(new), random=random).defining(Definition(variable, body))


def _in_normals(name: Symbol, distribution: Term) -> tuple[Term, tuple[Term, ...]]:
    """Return a term with this law, and the independent standard normal variables that it is made of."""
    # No user can write these names.
    top, bottom = (sym(Symbol(f"{part} of {name}").member, _ROW) for part in ("top", "bottom"))
    first, last = distribution.args[0], distribution.args[-1]
    if distribution.data == CHI_SQUARED:
        return total(top**2, _ROW, first), (top,)
    below = total(bottom**2, _ROW, last) / last
    if distribution.data == FISHER:
        return total(top**2, _ROW, first) / first / below, (top, bottom)
    single = sym(Symbol(f"top of {name}"))
    return single / square_root(below), (single, bottom)
