"""Matrices that are built to have a property, such as V > 0 or A·A = A, which no search would hit on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from numeric.exact.numbers.matrices import identity, inverse, matrix, rows, tabulate, transpose
from numeric.exact.numbers.scalars import NIL, UNIT, Value, absolute, invert, is_zero
from numeric.exact.terms import BuiltTerm, TermLike, subterms
from numeric.operators import (
    CONVERSE,
    GREATER_RELATIONS,
    LESS_RELATIONS,
    WEAK_RELATIONS,
    OpName,
)

_ORDERED = {"positive", "semidefinite", "symmetric"}


@dataclass
class MatrixForm:
    """A matrix with these properties or, if it has a `bound`, the bound plus or minus such a matrix."""

    properties: set[str] = field(default_factory=set)
    bound: TermLike | None = None
    is_below: bool = False


def stated_forms(
    constraints: list[TermLike], matrices: frozenset[str], positive: Iterable[str]
) -> dict[str, MatrixForm]:
    """The forms that the constraints give to the arbitrary matrices."""
    forms = {name: MatrixForm({"positive"}) for name in positive}
    orientations = [(each.args[0], each.op, each.args[1]) for each in constraints]
    orientations += [(right, CONVERSE.get(relation, relation), left) for left, relation, right in orientations]
    for left, relation, right in orientations:
        if len(names := (left.names | right.names) & matrices) == 1 and (found := _properties(left, relation, right)):
            forms.setdefault(min(names), MatrixForm()).properties |= found
    for left, relation, right in orientations:
        for name in sorted(left.names - right.names) if relation == OpName.EQ else ():
            known = forms.get(name, MatrixForm()).properties
            is_open = {"positive"} <= known <= _ORDERED and not any(
                forms[other].bound for other in forms.keys() & right.names
            )
            if is_open and (solved := _isolated(name, left, right)):
                forms[name] = MatrixForm({"zero"}, solved)
    for left, relation, right in sorted(orientations, key=lambda oriented: oriented[1] in LESS_RELATIONS):
        is_bound = (
            left.op == OpName.SYM
            and left.data in matrices
            and relation not in (OpName.EQ, OpName.NE)
            and right.op != OpName.NUM
        )
        form = forms.get(left.data, MatrixForm()) if is_bound else None
        is_circular = any(name == left.data or (name in forms and forms[name].bound) for name in right.names)
        if (
            form
            and not form.bound
            and not is_circular
            and form.properties <= (_ORDERED if relation in GREATER_RELATIONS else set())
        ):
            forms[left.data] = MatrixForm(
                {"semidefinite" if relation in WEAK_RELATIONS else "positive"}, right, relation in LESS_RELATIONS
            )
            if right.op == OpName.SYM:
                forms.setdefault(right.data, MatrixForm({"symmetric"}))
    return forms


def _isolated(name: str, left: TermLike, right: TermLike) -> TermLike | None:
    """V from V = L·L', V⁻¹ = P'·P or P·V·P' = I."""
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
    """A matrix with those properties, and otherwise generic, made of the numbers that `entry` gives."""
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
