"""A population and the random sample that is drawn from it, as one setting.

A text speaks of x and u in one line, and of x_i and u_i in the next. Here all that is said of a population variable is
said of each member of its sample, and the variable itself stands for the first member.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from derivations.terms.operators import FUNCTIONS, LIMITS, Op
from derivations.terms.randomness import is_customary_constant
from derivations.terms.regression import i
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import ONE, Term, rewrite, sym

_GREEK_VARIABLES = frozenset([r"\varepsilon", r"\eta", r"\nu", r"\xi", r"\zeta", r"\upsilon"])
# A term with only these operators is computed from one observation.
POINTWISE = frozenset({Op.SYM, Op.INDEX, Op.NUM, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, *FUNCTIONS})


def has_limits(term: Term) -> bool:
    """True if the term contains a limit in probability or an asymptotic variance."""
    return not LIMITS.isdisjoint(term.ops)


def names_outside_limits(term: Term) -> frozenset[Symbol]:
    """Return the names of the symbols that occur in the term outside every plim and Avar."""
    if LIMITS.isdisjoint(term.ops):
        return term.names
    return frozenset().union(*[names_outside_limits(arg) for arg in term.args if term.op not in LIMITS])


def changes_with_the_sample(name: Symbol, size: Term) -> bool:
    """True if a symbol's name shows that it is no constant as the sample size `size` grows.

    These are the size itself, a count such as n_1 or N, a member such as a_n, and an estimate such as θ̂.
    """
    is_an_estimate = bool(name.accents) and not name.slots
    return name in size.names or name.below in size.names or name.letter in ("n", "N") or is_an_estimate


def looks_like_a_variable(name: Symbol) -> bool:
    """True if the name looks like that of a population's random variable, as x, x*, Z and ε do.

    It is False for a parameter, a customary constant, a word, an estimate, or a symbol with an index.
    """
    if name.slots or name.accents or name.is_word or is_customary_constant(name):
        return False
    return not name.is_greek or name.letter in _GREEK_VARIABLES


def at_observation(term: Term, variables: Collection[str], row: Term = i) -> Term:
    """Return the term with each of the named population `variables` given the index `row`: x + u becomes x_i + u_i."""

    def member(part: Term) -> Term:
        return sym(part.data.member, row) if part.op == Op.SYM and part.data in variables else part

    return term if term.names.isdisjoint(variables) else rewrite(term, member)


def for_each_observation(fact: Assumption, variables: Collection[str]) -> Assumption:
    """Return the assumption restated for each observation, with the named `variables` given the index i.

    For the variable x, E[x] = μ becomes E[x_i] = μ.
    """
    if fact.kind == "constraint":
        return replace(fact, value=fact.value and at_observation(fact.value, variables))
    return replace(
        fact,
        subjects=tuple(at_observation(each, variables) for each in fact.subjects),
        value=fact.value and at_observation(fact.value, variables),
        given=tuple(at_observation(each, variables) for each in fact.given),
    )


def first_member(variable: Symbol) -> Definition:
    """Return the definition x = x_1, which makes a population variable the first observation of its sample."""
    return Definition(sym(variable), sym(variable.member, ONE))


def random_sample(sequences: Iterable[Symbol], origin: str = "") -> list[Assumption]:
    """Return the two assumptions that the observations (x_i, y_i, …) of these sequences are i.i.d.; [] for none.

    `origin` is the label by which theorems cite them.
    """
    rows = tuple(sym(name, i) for name in sorted(sequences))
    return (
        [Assumption("independent", rows, origin=origin), Assumption("identical", rows, origin=origin)] if rows else []
    )


def with_random_sample(setting: Setting, claim: Term) -> Setting:
    """Return the setting with the assumption that the observations (x_i, y_i, …) are a random, i.i.d. sample.

    Each undefined sequence that the claim or an assumption uses is declared random, unless it is declared fixed. What
    the setting says of a population variable x is restated for each x_i, and x is defined as x_1. If an assumption
    makes the observations differ or depend on each other, as Var(x_i) = σ_i² does, i.i.d. is not assumed.
    """
    variables = _population_variables(setting, claim)
    setting = _with_members(setting, variables)
    used = setting.names_used_by(claim, *[term for fact in setting.assumptions for term in fact.terms])
    sequences = {name for name in used if name.slots == 1 and name not in setting.fixed and not setting.meaning(name)}
    setting = replace(setting, random=setting.random | sequences)
    if _tells_observations_apart(setting):
        return setting
    return setting.assuming(*[fact for fact in random_sample(sequences, "sampling") if fact not in setting.assumptions])


def _tells_observations_apart(setting: Setting) -> bool:
    """True if some assumption gives the observations different laws, or ties one of them to another.

    Examples are Var(x_i) = σ_i², E[x_i] = i, Cov(x_t, x_{t−1}) = γ and Σ w_i = 1.
    """
    values = [fact.value for fact in setting.assumptions if fact.kind in ("mean", "variance") and fact.value]
    if any(name.slots and name in setting.fixed for name in setting.names_used_by(*values)):
        return True
    if any(arg.op == Op.INDEX for value in values for arg in _outside_subscripts(value)):
        return True
    stated = [each for each in setting.constraints if not has_limits(each)]
    positions = [{at for part in each.walk() if part.op == Op.SYM for at in part.args} for each in stated]
    numbered = {at for each in positions for at in each if not at.free}
    ties_rows = any(len(each) > 1 for each in positions) or any(each.ops & {Op.SUM, Op.MEAN} for each in stated)
    return ties_rows or len(numbered) > 1 or any(len(each.free) > 1 for each in setting.constraints)


def _outside_subscripts(term: Term) -> Iterator[Term]:
    """Yield the term and its subterms, but not the subscripts of its symbols."""
    yield term
    for arg in () if term.op == Op.SYM else term.args:
        yield from _outside_subscripts(arg)


def _population_variables(setting: Setting, claim: Term) -> frozenset[Symbol]:
    """Return the letters without an index that are random, or are made of such, or whose samples the claim uses."""
    sampled = {name.whole for name in setting.names_used_by(claim) if name.slots == 1}
    if not sampled:
        return frozenset()
    names = {symbol(name) for name in (*setting.names, *claim.names)} - setting.fixed - setting.shapes.keys()
    found = {name for name in names if not name.slots and not name.accents and name in setting.random | sampled}
    for name in sorted(names):
        meaning = setting.meaning(name)
        if meaning and not name.slots and meaning.body.names & found and meaning.body.ops <= POINTWISE:
            found |= {name, *filter(looks_like_a_variable, meaning.body.names - setting.fixed)}
        elif meaning and name in found:
            found |= set(filter(looks_like_a_variable, meaning.body.names - setting.fixed))
    return frozenset(found)


def _with_members(setting: Setting, variables: frozenset[Symbol]) -> Setting:
    """Return the setting with all that it says of these variables said of their members."""
    if not variables:
        return setting
    members = [
        Definition(sym(name.member, i), at_observation(setting.definitions[name].body, variables))
        for name in sorted(variables & setting.definitions.keys())
        if not setting.meaning(name.member)
    ]
    facts = tuple(for_each_observation(fact, variables) for fact in setting.assumptions)
    setting = replace(setting, assumptions=facts, random=setting.random - variables)
    return setting.defining(*members, *map(first_member, sorted(variables)))
