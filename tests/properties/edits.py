"""Edits to a term: rewrites that keep its value by a textbook rule, and slips that are likely to change it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from hypothesis import strategies as st

from derivations.terms.setting import Setting
from derivations.terms.term import (
    BINDERS,
    MOMENTS,
    ONE,
    N,
    Term,
    add,
    fresh_index,
    mul,
    node,
    num,
    substitute,
    total,
)
from tests.properties.grammars import INDICES, transposed

Edit = Callable[[Term, Setting], Iterator[Term]]


def _operands(term: Term) -> int:
    """How many of the first arguments are values, rather than indices, limits or conditions."""
    if term.op in ("sym", "delta", "identity", "ones"):
        return 0
    return 2 if term.op == "Cov" else 1 if term.op in {*BINDERS, *MOMENTS, "diff", "pow", "entry"} else len(term.args)


def _everywhere(term: Term, setting: Setting, edit: Edit) -> Iterator[Term]:
    yield from edit(term, setting)
    for at in range(_operands(term)):
        for new in _everywhere(term.args[at], setting, edit):
            yield term.with_args([*term.args[:at], new, *term.args[at + 1 :]])


def _linear(term: Term) -> Iterator[Term]:
    """Rules that hold for numbers and matrices alike."""
    first, rest = (term.args[0], term.args[1:]) if term.args else (term, ())
    if term.op == "add":
        yield add(*term.args[::-1])
    if term.op in ("sum", "mean", "E", "Cov", "diff", "neg", "transpose", "trace") and first.op == "add":
        yield add(*[term.with_args([part, *rest]) for part in first.args])
    if term.op == "mul":
        for at, factor in enumerate(term.args):
            if factor.op == "add":
                yield add(*[mul(*term.args[:at], part, *term.args[at + 1 :]) for part in factor.args])
    if term.op == "Var":
        yield node("Cov", first, first, *rest)


def scalar_rules(term: Term, setting: Setting) -> Iterator[Term]:
    yield from _linear(term)
    first, rest = (term.args[0], term.args[1:]) if term.args else (term, ())
    new = fresh_index([part for part in term.walk() if part.op == "index"])
    if term.op == "mul":
        yield mul(*term.args[::-1])
    if term.op == "pow" and rest[0] is num(2):
        yield first * first
    if term.op in BINDERS:
        yield term.with_args([substitute(part, {term.args[1]: new}) for part in term.args])
    if term.op == "mean":
        yield total(first, *rest) / rest[1]
    if term.op == "sum" and rest[1:3] == (ONE, N):
        yield from _sum_rules(term, new)
    if term.op == "Cov":
        given = rest[1:]
        yield node("Cov", rest[0], first, *given)
        yield node("E", first * rest[0], *given) - node("E", first, *given) * node("E", rest[0], *given)
    if term.op == "Var":
        yield node("E", (first - node("E", first, *rest)) ** 2, *rest)
    if term.op == "E" and first.op == "sum" and not any(first.args[1] in condition.free for condition in rest):
        yield first.with_args([node("E", first.args[0], *rest), *first.args[1:]])
    if term.op == "diff" and first.op == "mul":
        head, tail = first.args[0], mul(*first.args[1:])
        yield node("diff", head, *rest) * tail + head * node("diff", tail, *rest)
    if term.op == "sym" and term.data in setting.definitions:
        yield setting.definitions[term.data].at(term.args)
    if term.op == "log" and first.op == "exp":
        yield first.args[0]
    if term.op == "abs":
        yield node("sqrt", first**2)
    yield 2 * term - term


def _sum_rules(term: Term, new: Term) -> Iterator[Term]:
    body, over, _, _, *filters = term.args
    if body.op == "mul":
        constants = [factor for factor in body.args if over not in factor.free]
        yield mul(*constants, term.with_args([mul(*[f for f in body.args if over in f.free]), *term.args[1:]]))
    if [each.op for each in filters] == ["!="] and filters[0].args[0] is over:
        yield total(body, over) - substitute(body, {over: filters[0].args[1]})
    if filters:
        return
    if over not in body.free:
        yield N * body
    if body.op == "sum" and body.args[2:] == (ONE, N) and body.args[1] is not over:
        yield total(total(body.args[0], over), body.args[1])
    yield total(total(node("delta", over, new) * substitute(body, {over: new}), new), over)


def matrix_rules(term: Term, setting: Setting) -> Iterator[Term]:
    yield from _linear(term)
    first = term.args[0] if term.args else term
    if term.op == "transpose" and first.op == "mul":
        yield mul(*map(transposed, first.args[::-1]))
    if term.op == "trace":
        yield node("trace", transposed(first))
    if term.op == "pow":
        yield transposed(transposed(first) ** -1)
    if term.op == "Cov":
        left, right = term.args
        yield node("E", left * transposed(right)) - node("E", left) * transposed(node("E", right))
    if term.op == "sym" and term.data in setting.definitions:
        yield setting.definitions[term.data].body
    yield transposed(transposed(term))


def slips(term: Term, setting: Setting) -> Iterator[Term]:
    first, rest = (term.args[0], term.args[1:]) if term.args else (term, ())
    yield -term
    yield 2 * term
    if term.op == "add":
        yield add(*rest)
    if term.op in ("E", "Var") and rest:
        yield node(term.op, first)
    if term.op == "E":
        yield first
    if not setting.shapes:
        yield from _scalar_slips(term, first, rest)
    elif term.op == "sym" and term.data in ("A", "B", "C", "H", "M"):
        yield transposed(term)
        yield term * term


def _scalar_slips(term: Term, first: Term, rest: tuple[Term, ...]) -> Iterator[Term]:
    if term.op in ("sym", "delta") and term.args:
        yield from (term.with_args([place, *rest]) for place in (*INDICES[:2], ONE, N, num(0)))
    if term.op in ("mul", "pow", "div", "sqrt", "abs", "sum", "mean"):
        yield first
    if term.op == "sqrt" and first.op == "pow":
        yield first.args[0]
    if term.op in ("sum", "mean", "E", "diff", "log", "sqrt") and first.op == "mul":
        # Each of these is the mistake of treating a product's factors one by one.
        yield mul(*[term.with_args([factor, *rest]) for factor in first.args])
        yield first.args[0] * term.with_args([mul(*first.args[1:]), *rest])
    if term.op in ("Var", "log", "sqrt", "abs", "prod") and first.op == "add":
        yield add(*[term.with_args([part, *rest]) for part in first.args])
    if term.op == "sum":
        yield total(first, rest[0])
    if term.op in ("Cov", "delta", "diff"):
        yield num(0)


@st.composite
def edited(draw: st.DrawFn, term: Term, setting: Setting, edit: Edit, times: int = 1) -> Term:
    for _ in range(times):
        term = draw(st.sampled_from(list(_everywhere(term, setting, edit))))
    return term
