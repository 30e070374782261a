"""Edits to a term: rewrites that keep its value by a textbook rule, and slips that are likely to change it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from hypothesis import strategies as st

from derivations.terms.operators import BINDERS, MOMENTS, Op
from derivations.terms.setting import Setting
from derivations.terms.term import ONE, N, Term, add, fresh_index, mul, node, num, substitute, total
from tests.properties.grammars import INDICES, transposed

Edit = Callable[[Term, Setting], Iterator[Term]]


def _operands(term: Term) -> int:
    """How many of the first arguments are values, rather than indices, limits or conditions."""
    if term.op in (Op.SYM, Op.DELTA, Op.IDENTITY, Op.ONES):
        return 0
    return (
        2 if term.op == Op.COV else 1 if term.op in {*BINDERS, *MOMENTS, Op.DIFF, Op.POW, Op.ENTRY} else len(term.args)
    )


def _everywhere(term: Term, setting: Setting, edit: Edit) -> Iterator[Term]:
    yield from edit(term, setting)
    for at in range(_operands(term)):
        for new in _everywhere(term.args[at], setting, edit):
            yield term.with_args([*term.args[:at], new, *term.args[at + 1 :]])


def _linear(term: Term) -> Iterator[Term]:
    """Rules that hold for numbers and matrices alike."""
    first, rest = (term.args[0], term.args[1:]) if term.args else (term, ())
    if term.op == Op.ADD:
        yield add(*term.args[::-1])
    if term.op in (Op.SUM, Op.MEAN, Op.E, Op.COV, Op.DIFF, Op.NEG, Op.TRANSPOSE, Op.TRACE) and first.op == Op.ADD:
        yield add(*[term.with_args([part, *rest]) for part in first.args])
    if term.op == Op.MUL:
        for at, factor in enumerate(term.args):
            if factor.op == Op.ADD:
                yield add(*[mul(*term.args[:at], part, *term.args[at + 1 :]) for part in factor.args])
    if term.op == Op.VAR:
        yield node(Op.COV, first, first, *rest)


def scalar_rules(term: Term, setting: Setting) -> Iterator[Term]:
    yield from _linear(term)
    first, rest = (term.args[0], term.args[1:]) if term.args else (term, ())
    new = fresh_index([part for part in term.walk() if part.op == Op.INDEX])
    if term.op == Op.MUL:
        yield mul(*term.args[::-1])
    if term.op == Op.POW and rest[0] is num(2):
        yield first * first
    if term.op in BINDERS:
        yield term.with_args([substitute(part, {term.args[1]: new}) for part in term.args])
    if term.op == Op.MEAN:
        yield total(first, *rest) / rest[1]
    if term.op == Op.SUM and rest[1:3] == (ONE, N):
        yield from _sum_rules(term, new)
    if term.op == Op.COV:
        given = rest[1:]
        yield node(Op.COV, rest[0], first, *given)
        yield node(Op.E, first * rest[0], *given) - node(Op.E, first, *given) * node(Op.E, rest[0], *given)
    if term.op == Op.VAR:
        yield node(Op.E, (first - node(Op.E, first, *rest)) ** 2, *rest)
    if term.op == Op.E and first.op == Op.SUM and not any(first.args[1] in condition.free for condition in rest):
        yield first.with_args([node(Op.E, first.args[0], *rest), *first.args[1:]])
    if term.op == Op.DIFF and first.op == Op.MUL:
        head, tail = first.args[0], mul(*first.args[1:])
        yield node(Op.DIFF, head, *rest) * tail + head * node(Op.DIFF, tail, *rest)
    if term.op == Op.SYM and term.data in setting.definitions:
        yield setting.definitions[term.data].at(term.args)
    if term.op == Op.LOG and first.op == Op.EXP:
        yield first.args[0]
    if term.op == Op.ABS:
        yield node(Op.SQRT, first**2)
    yield 2 * term - term


def _sum_rules(term: Term, new: Term) -> Iterator[Term]:
    body, over, _, _, *filters = term.args
    if body.op == Op.MUL:
        constants = [factor for factor in body.args if over not in factor.free]
        yield mul(*constants, term.with_args([mul(*[f for f in body.args if over in f.free]), *term.args[1:]]))
    if [each.op for each in filters] == ["!="] and filters[0].args[0] is over:
        yield total(body, over) - substitute(body, {over: filters[0].args[1]})
    if filters:
        return
    if over not in body.free:
        yield N * body
    if body.op == Op.SUM and body.args[2:] == (ONE, N) and body.args[1] is not over:
        yield total(total(body.args[0], over), body.args[1])
    yield total(total(node(Op.DELTA, over, new) * substitute(body, {over: new}), new), over)


def matrix_rules(term: Term, setting: Setting) -> Iterator[Term]:
    yield from _linear(term)
    first = term.args[0] if term.args else term
    if term.op == Op.TRANSPOSE and first.op == Op.MUL:
        yield mul(*map(transposed, first.args[::-1]))
    if term.op == Op.TRACE:
        yield node(Op.TRACE, transposed(first))
    if term.op == Op.POW:
        yield transposed(transposed(first) ** -1)
    if term.op == Op.COV:
        left, right = term.args
        yield node(Op.E, left * transposed(right)) - node(Op.E, left) * transposed(node(Op.E, right))
    if term.op == Op.SYM and term.data in setting.definitions:
        yield setting.definitions[term.data].body
    yield transposed(transposed(term))


def slips(term: Term, setting: Setting) -> Iterator[Term]:
    first, rest = (term.args[0], term.args[1:]) if term.args else (term, ())
    yield -term
    yield 2 * term
    if term.op == Op.ADD:
        yield add(*rest)
    if term.op in (Op.E, Op.VAR) and rest:
        yield node(term.op, first)
    if term.op == Op.E:
        yield first
    if not setting.shapes:
        yield from _scalar_slips(term, first, rest)
    elif term.op == Op.SYM and term.data in ("A", "B", "C", "H", "M"):
        yield transposed(term)
        yield term * term


def _scalar_slips(term: Term, first: Term, rest: tuple[Term, ...]) -> Iterator[Term]:
    if term.op in (Op.SYM, Op.DELTA) and term.args:
        yield from (term.with_args([place, *rest]) for place in (*INDICES[:2], ONE, N, num(0)))
    if term.op in (Op.MUL, Op.POW, Op.DIV, Op.SQRT, Op.ABS, Op.SUM, Op.MEAN):
        yield first
    if term.op == Op.SQRT and first.op == Op.POW:
        yield first.args[0]
    if term.op in (Op.SUM, Op.MEAN, Op.E, Op.DIFF, Op.LOG, Op.SQRT) and first.op == Op.MUL:
        # Each of these is the mistake of treating a product's factors one by one.
        yield mul(*[term.with_args([factor, *rest]) for factor in first.args])
        yield first.args[0] * term.with_args([mul(*first.args[1:]), *rest])
    if term.op in (Op.VAR, Op.LOG, Op.SQRT, Op.ABS, Op.PROD) and first.op == Op.ADD:
        yield add(*[term.with_args([part, *rest]) for part in first.args])
    if term.op == Op.SUM:
        yield total(first, rest[0])
    if term.op in (Op.COV, Op.DELTA, Op.DIFF):
        yield num(0)


@st.composite
def edited(draw: st.DrawFn, term: Term, setting: Setting, edit: Edit, times: int = 1) -> Term:
    for _ in range(times):
        term = draw(st.sampled_from(list(_everywhere(term, setting, edit))))
    return term
