"""Events and probabilities, written with indicators and expectations: P(A | B) is E[1_A | B].

An event is held as its indicator, a term that is 1 where the event happens and 0 elsewhere.

>>> from derivations.terms.term import sym
>>> A, B = named_event(sym("A")), named_event(sym("B"))
>>> probability(union(A, complement(B)))
P(A ∪ Bᶜ)
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from derivations.terms.operators import MOMENTS, RELATIONS, Op
from derivations.terms.setting import Assumption, Setting, is_definable
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import ONE, Term, equal, mul, node, sym

# The data of the relation A = 1 that stands for an event with a name of its own. It changes only how that is printed.
NAMED_EVENT = "event"


def indicator(relation: Term) -> Term:
    """Return the indicator of the relation: the term that is 1 where it holds, and 0 elsewhere.

    For a chain such as a < X < b, it is the product 1{a < X} 1{X < b}.
    """
    links = relation.args if relation.op == Op.AND else (relation,)
    return mul(*[node(Op.INDICATOR, link) for link in links])


def named_event(letter: Term) -> Term:
    """Return the indicator 1{A = 1} that stands for an event known only by its letter, such as A."""
    return indicator(node(Op.EQ, letter, ONE, data=NAMED_EVENT))


def complement(event: Term) -> Term:
    """Return the indicator that the event does not happen."""
    return Term(Op.ADD, (ONE, -event))


def union(first: Term, second: Term) -> Term:
    """Return the indicator that at least one of two events happens."""
    return complement(complement(first) * complement(second))


def event_under_complement(term: Term) -> Term | None:
    """Return the indicator of A if the term is that of its complement, 1 − 1_A; otherwise None."""
    is_one_minus = term.op == Op.ADD and len(term.args) == 2 and term.args[0] is ONE and term.args[1].op == Op.NEG
    return term.args[1].args[0] if is_one_minus and is_event(term.args[1].args[0]) else None


def is_event(term: Term) -> bool:
    """True if the term is an indicator, or is made of indicators by complements and intersections."""
    if term.op == Op.MUL:
        return all(map(is_event, term.args))
    return term.op == Op.INDICATOR or (Op.INDICATOR in term.ops and event_under_complement(term) is not None)


def as_conditions(event: Term) -> list[Term]:
    """Return the relations that together say that an event happens, to be conditioned on in E[… | …].

    `event` is its indicator: 1{X > 0} 1{Y = 1} gives [X > 0, Y = 1].
    """
    parts = event.args if event.op == Op.MUL else (event,)
    return [part.args[0] if part.op == Op.INDICATOR else equal(part, ONE) for part in parts]


def probability(event: Term, *conditions: Term) -> Term:
    """Return the term E[event | conditions], which is the probability of the event with this indicator."""
    return node(Op.E, event, *conditions)


def relations_in_events(terms: Iterable[Term]) -> Iterator[Term]:
    """Yield each relation that these terms use as an event: the X > 0 of 1{X > 0}, P(X > 0) or E[Y | X > 0]."""
    for term in terms:
        if Op.INDICATOR in term.ops or not MOMENTS.isdisjoint(term.ops):
            holders = (part for part in term.walk() if part.op == Op.INDICATOR or part.op in MOMENTS)
            yield from (arg for part in holders for arg in part.args if arg.op in RELATIONS)


def bound_variable(name: Symbol) -> Term:
    """Return a dummy symbol for this letter, to be the variable of an integral or of a sum over values, as x in ∫ dx.

    It prints as the letter but is another symbol, so no definition or assumption about the letter applies to it.
    """
    return sym(name.with_letter(f"{{{name.letter}}}"))


def is_bound_variable(name: Symbol) -> bool:
    """True if the name is that of the dummy variable of an integral or a sum over values, from `bound_variable`."""
    return name.letter.startswith("{")


def written_name(name: Symbol) -> Symbol:
    """Return a dummy variable's name without the mark that `bound_variable` gave it; any other name unchanged."""
    return name.with_letter(name.letter[1:-1]) if is_bound_variable(name) else name


def unknown_functions(term: Term) -> list[Symbol]:
    """Return the name of each unknown function that is applied in the term, such as f_θ for f_θ(x), with repeats.

    Those are the `Op.OPAQUE` subterms, which the prover treats as arbitrary functions of their arguments.
    """
    parts = term.walk() if Op.OPAQUE in term.ops else ()
    return [symbol(part.data) for part in parts if part.op == Op.OPAQUE]


def is_in_subscript(letter: str, name: Symbol) -> bool:
    """True if the letter stands by itself in the name's subscript, as θ does in f_θ and in p_{θ,σ}."""
    return letter in re.findall(r"\\?[A-Za-z]+", name.below)


def hidden_dependence_in_integrand(integral: Term, setting: Setting) -> Symbol | None:
    """Return a symbol in the integrand that may depend on the variable of integration without showing it; else None.

    Under ∫ dt, that is a symbol with t in its subscript, such as a_t. It is also a symbol y that the setting's
    definitions or equations link to t, as y = t² does, directly or through other letters. If the variable is one of the
    letters u to z, subscripts are ignored, since the x of μ_x is only a label.
    """
    body, letter = integral.args[0], written_name(integral.args[1].data)
    used = setting.names_used_by(body)
    if name := min(_subscripted_by(letter, body, [*used, *unknown_functions(body)]), default=None):
        return name
    tied = _tied_to(letter, setting, setting.names_used_by(body, sym(letter), *setting.constraints)) - {letter}
    return min(tied & body.names or tied & used, default=None)


def hidden_dependence_in_derivatives(term: Term, setting: Setting) -> Symbol | None:
    """Return an undefined symbol that the term differentiates by a letter of its subscript, as y_t by t; else None.

    As under an integral, the letters u to z are only labels.
    """
    for part in term.walk() if Op.DIFF in term.ops else ():
        if part.op == Op.DIFF:
            used = setting.names_used_by(part.args[0])
            found = (name for letter in part.args[1].names for name in _subscripted_by(letter, part.args[0], used))
            if name := min((each for each in found if not setting.meaning(each)), default=None):
                return name
    return None


def _subscripted_by(letter: Symbol, body: Term, names: Iterable[Symbol]) -> list[Symbol]:
    """Return those of `names` that have the letter in a subscript, and the sequences that it indexes in `body`."""
    if letter in ("u", "v", "w", "x", "y", "z"):
        return []
    members = (part for part in body.walk() if part.op == Op.SYM and part.args)
    indexed = [each.data for each in members if any(at.data == letter for arg in each.args for at in arg.walk())]
    return [*[name for name in names if is_in_subscript(letter, name)], *indexed]


def _tied_to(letter: Symbol, setting: Setting, names: frozenset[Symbol]) -> frozenset[Symbol]:
    """Return the letter, and all that a chain of equations with no moment links to it.

    The equations are the constraints, and the definitions or model equations of `names`.
    """
    meanings = [equal(each.head, each.body) for each in map(setting.meaning, names) if each]
    equations = [
        each for each in (*meanings, *setting.constraints) if each.op == Op.EQ and MOMENTS.isdisjoint(each.ops)
    ]
    tied = frozenset({letter})
    while linked := [each.names for each in equations if each.names & tied and not each.names <= tied]:
        tied = tied.union(*linked)
    return tied


def event_levels(terms: Iterable[Term]) -> frozenset[Symbol]:
    """Return the names that these terms use as fixed values of random variables, such as the x of P(X ≤ x).

    They are told by their spelling: small letters that an event compares with a capital. The dummy variables of
    integrals and of sums over values are included too.
    """
    terms = list(terms)
    found = {name for term in terms for name in term.names if is_bound_variable(name)}
    for relation in relations_in_events(terms):
        for subject, level in (relation.args, relation.args[::-1]):
            capitals = {name.letter for name in subject.names if name.is_capital}
            if capitals and not any(name.is_capital for name in level.names):
                found.update(name for name in level.names if _is_level(name, capitals))
    return frozenset(found)


def _is_level(name: Symbol, capitals: set[str]) -> bool:
    is_plain_letter = len(name.letter) == 1 and not name.accents and not name.slots and name.letter not in "eu"
    return is_plain_letter or (name.letter.upper() in capitals and not name.accents)


def event_subjects(terms: Iterable[Term], is_constant: Callable[[Symbol], bool]) -> frozenset[Symbol]:
    """Return the symbols that are the whole left side of a relation in an event, as X is in P(X > 0).

    A small letter counts only if `is_constant` is true of every name on the right side.
    """
    alone = [each.args for each in relations_in_events(terms) if each.args[0].op == Op.SYM]
    return frozenset(
        letter.data for letter, level in alone if letter.data.is_capital or all(map(is_constant, level.names))
    )


def independence(left: Term, right: Term, given: tuple[Term, ...]) -> list[Assumption]:
    """Return the assumptions that say "left is independent of right, conditionally on `given`".

    Each side must be a symbol or a list of symbols, all different, and those with indices must have the same ones;
    otherwise the result is []. If both are lists, each symbol of the shorter is taken to be independent of the longer,
    which says less.
    """
    sides = sorted((side.args if side.op in (Op.LIST, Op.MATRIX) else (side,) for side in (left, right)), key=len)
    symbols = [*sides[0], *sides[1]]
    is_one_row = len({each.args for each in symbols if each.args}) < 2
    if not (all(map(is_definable, symbols)) and is_one_row and len({each.data for each in symbols}) == len(symbols)):
        return []
    return [Assumption("apart", (each, *sides[1]), None, given) for each in sides[0]]
