"""Remarks on how a question was taken: its letters that have no meaning, and the givens that it does not use."""

from collections.abc import Iterator, Sequence

from derivations.steps.algebra.context import given_facts, stated
from derivations.steps.derivation import Reason, listed
from derivations.terms.operators import LAW_RELATIONS, MOMENTS, Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term, equal, index, sym


def remarks(asked: Sequence[Term], chosen: Sequence[Term], setting: Setting, model: Setting) -> tuple[Reason, ...]:
    """Return sentences for the user on how the formulas `asked` were interpreted; () if there is nothing to say.

    They say whether each letter that nothing defines is taken as arbitrary, fixed or random, and hint at a letter typed
    in the wrong case. They also name the givens that have no bearing on the question.

    `setting` includes the user's givens, and `model` is the setting before them. `chosen` are the variables of an
    objective, which get no remark.
    """
    bodies = [setting.definitions[name].body for name in setting.names_used_by(*asked) & setting.definitions.keys()]
    lawful = any(term.ops & (MOMENTS | LAW_RELATIONS) for term in (*asked, *bodies))
    names = _related_names([*asked, *chosen], setting if lawful else _of_the_data(asked, setting))
    letters = [
        each for each in _letters(asked, names, setting, model) if not any(each.names <= c.names for c in chosen)
    ]
    return (*_on_letters(letters, lawful, setting, model), *_on_givens(names, setting))


def _of_the_data(asked: Sequence[Term], setting: Setting) -> Setting:
    """The setting less the built-in model, if neither the question nor a constraint has its parameters or errors."""
    bare = setting.without(*[fact for fact in setting.assumptions if fact.by_default])
    unseen = setting.random | {name for name in setting.fixed if "#" not in name}
    return bare if unseen.isdisjoint(bare.names_used_by(*asked, *setting.constraints)) else setting


def _related_names(asked: Sequence[Term], setting: Setting) -> frozenset[str]:
    """The names in the question, and those that an assumption ties to them."""
    names = setting.names_used_by(*asked) | setting.size.names
    ties = [setting.names_used_by(*fact.terms) for fact in setting.assumptions]
    while more := [tie for tie in ties if tie & names and not tie <= names]:
        names = names.union(*more)
    return names


def _letters(asked: Sequence[Term], names: frozenset[str], setting: Setting, model: Setting) -> list[Term]:
    """One instance of each symbol of which neither the model nor a given says what it is."""
    known = model.names.union(
        setting.definitions,
        *[subject.names for fact in setting.assumptions for subject in fact.subjects],
        # The statement of the model says that its regressors are fixed.
        *[p.names for each in setting.equations.values() for p in each.body.walk() if p.args and p.op == Op.SYM],
    )
    found: dict[str, Term] = {}
    for part in [part for term in (*asked, *setting.terms) for part in term.walk()]:
        if part.op == Op.SYM and part.data in names and part.data not in known:
            found.setdefault(part.data, part)
    return list(found.values())


def _on_letters(letters: Sequence[Term], lawful: bool, setting: Setting, model: Setting) -> Iterator[Reason]:
    random = [each for each in letters if each.data in setting.random]
    # With no moment in sight there is nothing to add about a letter that a given speaks of.
    said = frozenset() if lawful else setting.names_used_by(*setting.constraints)
    fixed = [each for each in letters if each not in random and each.data not in said]
    groups = {
        "fixed, not random" if lawful else "arbitrary": fixed,
        "random, with no law assumed": random,
    }
    taken = [(*listed((each,) for each in group), f" to be {how}") for how, group in groups.items() if group]
    if taken:
        yield ("We take ", *listed(taken, "; and "), ".")
    if hint := letter_case_hint(letters, model):
        yield hint


def letter_case_hint(terms: Sequence[Term], model: Setting) -> Reason:
    """Return a sentence of advice if the terms have yᵢ where the model's data are Yᵢ, or the reverse; else ()."""
    unknown = frozenset().union(*[term.names for term in terms]) - model.names
    swapped = {name[0].swapcase() + "_{#}" for name in unknown if name[1:2] == "_"}
    meant = listed((sym(name, index("i")),) for name in sorted(swapped & model.names - model.definitions.keys()))
    return ("This notation writes the data as ", *meant, ".") if meant and model.assumptions else ()


def _on_givens(names: frozenset[str], setting: Setting) -> Iterator[Reason]:
    idle = [
        equal(each.head, each.body)
        for name, each in setting.definitions.items()
        if each.origin == "given" and name not in names
    ]
    # A restriction of the indices, such as j ≠ l, has no names.
    uses = {fact: setting.names_used_by(*fact.terms) for fact in given_facts(setting)}
    facts = [fact for fact, used in uses.items() if used and names.isdisjoint(used)]
    if unused := listed([*[(relation,) for relation in idle], *map(_named, facts)]):
        yield ("Nothing in the question depends on ", *unused, ", so that is given to no effect.")


def _named(fact: Assumption) -> Reason:
    return (stated(fact),) if fact.kind == "constraint" else ("the law of ", *listed((s,) for s in fact.subjects))
