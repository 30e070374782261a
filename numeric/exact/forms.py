"""Matrices that are built to have a property, such as V > 0 or A·A = A, which no search would hit on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from numeric.exact.language import Node, Term, subterms
from numeric.exact.matrices import identity, inverse, matrix, rows, tabulate, transpose
from numeric.exact.scalars import NIL, UNIT, Value, absolute, invert, is_zero

_FLIPPED = str.maketrans("<>", "><")
_ORDERED = {"positive", "semidefinite", "symmetric"}


@dataclass
class Form:
    """A matrix with these properties or, if it has a `bound`, the bound plus or minus such a matrix."""

    properties: set[str] = field(default_factory=set)
    bound: Term | None = None
    is_below: bool = False


def stated(constraints: list[Term], matrices: frozenset[str], positive: Iterable[str]) -> dict[str, Form]:
    """The forms that the constraints give to the arbitrary matrices."""
    forms = {name: Form({"positive"}) for name in positive}
    readings = [(each.args[0], each.op, each.args[1]) for each in constraints]
    readings += [(right, relation.translate(_FLIPPED), left) for left, relation, right in readings]
    for left, relation, right in readings:
        if len(names := (left.names | right.names) & matrices) == 1 and (found := _properties(left, relation, right)):
            forms.setdefault(min(names), Form()).properties |= found
    for left, relation, right in readings:
        for name in sorted(left.names - right.names) if relation == "=" else ():
            known = forms.get(name, Form()).properties
            is_open = {"positive"} <= known <= _ORDERED and not any(
                forms[other].bound for other in forms.keys() & right.names
            )
            if is_open and (solved := _isolated(name, left, right)):
                forms[name] = Form({"zero"}, solved)
    for left, relation, right in sorted(readings, key=lambda reading: "<" in reading[1]):
        is_bound = left.op == "sym" and left.data in matrices and relation not in ("=", "!=") and right.op != "num"
        form = forms.get(left.data, Form()) if is_bound else None
        is_circular = any(name == left.data or (name in forms and forms[name].bound) for name in right.names)
        if form and not form.bound and not is_circular and form.properties <= (_ORDERED if ">" in relation else set()):
            forms[left.data] = Form({"semidefinite" if "=" in relation else "positive"}, right, "<" in relation)
            if right.op == "sym":
                forms.setdefault(right.data, Form({"symmetric"}))
    return forms


def _isolated(name: str, left: Term, right: Term) -> Term | None:
    """V from V = L·L', V⁻¹ = P'·P or P·V·P' = I."""
    if left.op == "pow" and left.args[1].op == "num" and left.args[1].data == -1:
        left, right = left.args[0], Node("pow", right, left.args[1])
    if left.op == "mul" and len(left.args) == 3 and right.op == "identity":
        first, left, last = left.args
        is_square = last.op == "transpose" and last.args[0] is first and name not in first.names
        right = Node("pow", Node("mul", last, first), Node("num", data=Fraction(-1))) if is_square else left
    is_gram = any(term.op == "transpose" for term in subterms([right]))
    return right if left.op == "sym" and left.data == name and is_gram else None


def _properties(left: Term, relation: str, right: Term) -> set[str]:
    if left.op == "sym" and relation in (">", ">=") and right.op == "num":
        return {"positive" if relation == ">" else "semidefinite"}
    is_square = left.op == "pow" and left.args[1].op == "num" and left.args[1].data == 2
    factors = [left.args[0]] * 2 if is_square else left.args if left.op == "mul" else [left]
    written = (*sorted(factor.op for factor in factors), relation, right.op)
    return {
        ("transpose", "=", "sym"): {"symmetric"},
        ("sym", "sym", "=", "sym"): {"idempotent"},
        ("sym", "transpose", "=", "sym"): {"idempotent", "symmetric"},
        ("sym", "transpose", "=", "identity"): {"orthogonal"},
        ("transpose", "=", "pow"): {"orthogonal"},
    }.get(written, set())


def build(forms: set[str], height: int, width: int, entry: Callable[..., Value], choice: int) -> Value:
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
