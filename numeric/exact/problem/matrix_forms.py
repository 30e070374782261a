"""Matrices that are built to have a property, such as V > 0 or A·A = A, which a random search would never meet."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from numeric.exact.numbers.matrices import identity, inverse, matrix, rows, tabulate, transpose
from numeric.exact.numbers.scalars import NIL, UNIT, Value, absolute, invert, is_zero
from numeric.exact.terms import BuiltTerm, TermLike, subterms
from numeric.operators import CONVERSE, GREATER_RELATIONS, LESS_RELATIONS, WEAK_RELATIONS, OpName

_ORDERED = {"positive", "semidefinite", "symmetric"}


@dataclass
class MatrixForm:
    """A recipe for a test matrix that meets its constraints: the `properties` to build in, such as "symmetric".

    With a `bound` B, as for the constraint A ≥ B, the matrix is B plus a matrix with those properties. If `is_below`,
    as for A ≤ B, it is B minus one.
    """

    properties: set[str] = field(default_factory=set)
    bound: TermLike | None = None
    is_below: bool = False


def stated_forms(
    constraints: list[TermLike], matrices: frozenset[str], positive: Iterable[str]
) -> dict[str, MatrixForm]:
    """Return, by name, a `MatrixForm` for each of the `matrices` that the constraints give a special property.

    A' = A makes A symmetric, AA = A idempotent, and A ≥ B makes it B plus a semidefinite matrix. Those named in
    `positive` are positive definite to begin with. Other matrices get no entry. Test samples are built from these
    forms, since random entries would never meet such constraints.
    """
    forms = {name: MatrixForm({"positive"}) for name in positive}
    both_ways = [(each.args[0], each.op, each.args[1]) for each in constraints]
    both_ways += [(right, CONVERSE.get(relation, relation), left) for left, relation, right in both_ways]
    for left, relation, right in both_ways:
        names = (left.names | right.names) & matrices
        if len(names) == 1 and (found := _properties(left, relation, right)):
            forms.setdefault(min(names), MatrixForm()).properties |= found
    for left, relation, right in both_ways:
        if relation == OpName.EQ:
            _add_solution(forms, left, right)
    for left, relation, right in sorted(both_ways, key=lambda each: each[1] in LESS_RELATIONS):
        is_order = relation not in (OpName.EQ, OpName.NE)
        if is_order and left.op == OpName.SYM and left.data in matrices and right.op != OpName.NUM:
            _add_bound(forms, left.data, relation, right)
    return forms


def _add_solution(forms: dict[str, MatrixForm], left: TermLike, right: TermLike) -> None:
    """If the equation can be solved for a positive definite matrix on its left, give that matrix the solution."""
    for name in sorted(left.names - right.names):
        known = forms.get(name, MatrixForm()).properties
        uses_a_bound = any(forms[other].bound for other in forms.keys() & right.names)
        if {"positive"} <= known <= _ORDERED and not uses_a_bound and (solved := _isolated(name, left, right)):
            forms[name] = MatrixForm({"zero"}, solved)


def _add_bound(forms: dict[str, MatrixForm], name: str, relation: str, bound: TermLike) -> None:
    """Make the named matrix the bound plus or minus a definite matrix, unless that conflicts with its form."""
    form = forms.get(name, MatrixForm())
    is_circular = any(other == name or (other in forms and forms[other].bound) for other in bound.names)
    compatible = _ORDERED if relation in GREATER_RELATIONS else set()
    if form.bound or is_circular or not form.properties <= compatible:
        return
    gap = "semidefinite" if relation in WEAK_RELATIONS else "positive"
    forms[name] = MatrixForm({gap}, bound, is_below=relation in LESS_RELATIONS)
    if bound.op == OpName.SYM:
        forms.setdefault(bound.data, MatrixForm({"symmetric"}))


def _isolated(name: str, left: TermLike, right: TermLike) -> TermLike | None:
    """Return the named matrix V solved from V = L·L', V⁻¹ = P'·P or P·V·P' = I; or None for another equation."""
    if left.op == OpName.POW and left.args[1].op == OpName.NUM and left.args[1].data == -1:
        left, right = left.args[0], BuiltTerm(OpName.POW, right, left.args[1])
    if left.op == OpName.MUL and len(left.args) == 3 and right.op == OpName.IDENTITY:
        first, left, last = left.args
        is_square = last.op == OpName.TRANSPOSE and last.args[0] is first and name not in first.names
        right = (
            BuiltTerm(OpName.POW, BuiltTerm(OpName.MUL, last, first), BuiltTerm(OpName.NUM, data=Fraction(-1)))
            if is_square
            else left
        )
    is_gram = any(term.op == OpName.TRANSPOSE for term in subterms([right]))
    return right if left.op == OpName.SYM and left.data == name and is_gram else None


def _properties(left: TermLike, relation: str, right: TermLike) -> set[str]:
    """Return the properties that a relation in one matrix states: A' = A gives {"symmetric"}."""
    if left.op == OpName.SYM and relation in (OpName.GT, OpName.GE) and right.op == OpName.NUM:
        return {"positive" if relation == OpName.GT else "semidefinite"}
    is_square = left.op == OpName.POW and left.args[1].op == OpName.NUM and left.args[1].data == 2
    factors = [left.args[0]] * 2 if is_square else left.args if left.op == OpName.MUL else [left]
    written = (*sorted(factor.op for factor in factors), relation, right.op)
    return {
        (OpName.TRANSPOSE, OpName.EQ, OpName.SYM): {"symmetric"},
        (OpName.SYM, OpName.SYM, OpName.EQ, OpName.SYM): {"idempotent"},
        (OpName.SYM, OpName.TRANSPOSE, OpName.EQ, OpName.SYM): {"idempotent", "symmetric"},
        (OpName.SYM, OpName.TRANSPOSE, OpName.EQ, OpName.IDENTITY): {"orthogonal"},
        (OpName.TRANSPOSE, OpName.EQ, OpName.POW): {"orthogonal"},
    }.get(written, set())


def build_matrix(forms: set[str], height: int, width: int, entry: Callable[..., Value], choice: int) -> Value:
    """Return a matrix that has the properties in `forms`, such as "symmetric" or "idempotent", and is else generic.

    `entry(row, column)` supplies the numbers, and may be given a third argument that asks for another set. `choice` is
    any integer; it picks what is left open, such as a rank. The form "zero" gives the number 0.
    """
    if "zero" in forms:
        return NIL
    if "orthogonal" in forms:
        size = max(height, width)
        rotation = unit = identity(size)
        for mirror in range(1 if "symmetric" in forms else 2 + choice % 2):
            normal = matrix([[entry(row, mirror)] for row in range(size)])
            rotation *= unit - normal * transpose(normal) * (2 * invert(transpose(normal) * normal))
        return tabulate(height, width, lambda row, column: rows(rotation)[row][column])
    if "intercept" in forms and height != width:
        return tabulate(height, width, lambda row, column: entry(row, column) if column else UNIT)
    if forms <= {"intercept"} or height != width:
        return tabulate(height, width, entry)
    if "idempotent" in forms:
        if "positive" in forms or choice % 7 < 2:
            return identity(height) * (UNIT if "positive" in forms or choice % 7 else NIL)
        rank = 1 + choice % max(height - 1, 1)
        onto = tabulate(height, rank, entry)
        along = onto if len(forms) > 1 else tabulate(height, rank, lambda row, column: entry(row, column, "along"))
        return onto * inverse(transpose(along) * onto) * transpose(along)
    if forms == {"symmetric"}:
        return tabulate(height, width, lambda row, column: entry(max(row, column), min(row, column)))

    def lower(row: int, column: int) -> Value:
        if column != row:
            return entry(row, column) if column < row else NIL
        return UNIT if "positive" in forms and is_zero(entry(row, row)) else absolute(entry(row, row))

    root = tabulate(height, width, lower)
    return root * transpose(root)
