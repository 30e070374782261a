"""The term language: immutable trees that keep the form in which they were written.

Building a term never simplifies it, so x/x still shows its division. Equal terms are one object.
The operators are declared in `operators.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import chain, count
from operator import attrgetter
from typing import Any, NoReturn, TypeAlias
from weakref import WeakValueDictionary

from derivations.terms.operators import BINDERS, Op, Operator
from derivations.terms.symbol import Symbol, symbol

Operand: TypeAlias = "Term | int | Fraction"

# Every living term. It makes equal terms one object, so it cannot belong to anything shorter-lived than they are.
_TERMS: WeakValueDictionary[tuple[Operator, tuple[Term, ...], Any], Term] = WeakValueDictionary()


class Term:
    """One node of a formula: an operator `op`, its `args`, and any `data`, such as the value of a number.

    The Python operators + - * / ** build new terms, and `repr` shows a term as plain text.
    """

    __slots__ = ("__weakref__", "_key", "_parts", "args", "data", "free", "names", "op", "ops")
    __match_args__ = ("op", "args", "data")
    op: Operator
    args: tuple[Term, ...]
    data: Any
    # The index variables that occur unbound in it.
    free: frozenset[Term]
    # The names of all the symbols in it.
    names: frozenset[Symbol]
    # All the operators in it, its own included.
    ops: frozenset[Operator]
    _key: str
    # Its subterms, once `walk` has listed them.
    _parts: tuple[Term, ...] | None

    def __new__(cls, op: Operator, args: tuple[Term, ...] = (), data: Any = None) -> Term:
        return _term(op, args, data)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a term cannot be changed")

    def __reduce__(self) -> tuple[type[Term], tuple[object, ...]]:
        return Term, (self.op, self.args, self.data)

    @property
    def key(self) -> str:
        """The whole tree as a string, such as `add(sym:a, num:1)`. Sorting by it gives the same order in every run."""
        if not self._key:
            head = str(self.op) if self.data is None else f"{self.op}:{self.data}"
            _set(self, "_key", f"{head}({', '.join([arg.key for arg in self.args])})" if self.args else head)
        return self._key

    def __add__(self, other: Operand) -> Term:
        return add(self, other)

    def __radd__(self, other: Operand) -> Term:
        return add(other, self)

    def __sub__(self, other: Operand) -> Term:
        return add(self, -as_term(other))

    def __rsub__(self, other: Operand) -> Term:
        return add(other, -self)

    def __mul__(self, other: Operand) -> Term:
        return mul(self, other)

    def __rmul__(self, other: Operand) -> Term:
        return mul(other, self)

    def __truediv__(self, other: Operand) -> Term:
        return _term(Op.DIV, (self, as_term(other)), None)

    def __rtruediv__(self, other: Operand) -> Term:
        return node(Op.DIV, other, self)

    def __pow__(self, other: Operand) -> Term:
        return _term(Op.POW, (self, as_term(other)), None)

    def __neg__(self) -> Term:
        return _term(Op.NEG, (self,), None)

    def with_args(self, args: Iterable[Term]) -> Term:
        """Return the term with the same operator and data, and these arguments."""
        return _term(self.op, tuple(args), self.data)

    def walk(self) -> Iterator[Term]:
        """Yield every distinct subterm, this one first, in reading order."""
        if self._parts is None:
            found: dict[Term, None] = {}
            stack = list(reversed(self.args))
            while stack:
                term = stack.pop()
                if term not in found:
                    found[term] = None
                    stack += term.args[::-1]
            _set(self, "_parts", tuple(found))
        return chain((self,), self._parts or ())


_set = object.__setattr__
_NOTHING: frozenset[Any] = frozenset()


@lru_cache(maxsize=4096)
def _with(members: frozenset[Any], member: object) -> frozenset[Any]:
    """Return the set with one more member. The cache lets many terms share one set."""
    return members | {member}


@lru_cache(maxsize=1 << 15)
def _term(op: Operator, args: tuple[Term, ...], data: Any) -> Term:
    """Return the one term with these parts. The cache keeps recent terms alive, since the next claim needs most."""
    if (term := _TERMS.get((op, args, data))) is not None:
        return term
    term = object.__new__(Term)
    data = symbol(data) if op in (Op.SYM, Op.ALL) else data
    free = names = ops = _NOTHING
    # Where a set is that of an argument, it is shared with it.
    for arg in args:
        if not arg.free <= free:
            free = free | arg.free if free else arg.free
        if not arg.names <= names:
            names = names | arg.names if names else arg.names
        if not arg.ops <= ops:
            ops = ops | arg.ops if ops else arg.ops
    if op == Op.INDEX:
        free = frozenset([term])
    elif op in BINDERS:
        free = free - {args[1]}
    _set(term, "op", op)
    _set(term, "args", args)
    _set(term, "data", data)
    _set(term, "free", free)
    _set(term, "names", _with(names, data) if op in (Op.SYM, Op.ALL) else names)
    _set(term, "ops", _with(ops, op))
    _set(term, "_key", "")
    _set(term, "_parts", None)
    return _TERMS.setdefault((op, args, data), term)


@lru_cache(maxsize=1024)
def num(value: int | Fraction) -> Term:
    """Return the term for an exact number."""
    return Term(Op.NUM, (), Fraction(value))


def as_term(value: Operand) -> Term:
    """Return a term unchanged, and a Python number as a term."""
    return value if isinstance(value, Term) else num(value)


def node(op: Operator, *args: Operand, data: Any = None) -> Term:
    """Return the term that applies an operator to these arguments. Python numbers become terms.

    `data` is what the node holds besides its arguments, such as the name of a symbol or of a called function.
    """
    for arg in args:
        if not isinstance(arg, Term):
            return _term(op, tuple(map(as_term, args)), data)
    return _term(op, args, data)


def sym(name: str, *indices: Operand) -> Term:
    """Return the term for the symbol with this LaTeX name, at these indices: `sym("x_{#}", i)` is x_i.

    Each # in the name marks the place of one index.
    """
    return node(Op.SYM, *indices, data=name)


def index(name: str) -> Term:
    """Return the index variable with this name, such as i."""
    return _term(Op.INDEX, (), name)


ZERO, ONE, N = num(0), num(1), sym("n")
# Rows and columns.
Shape: TypeAlias = tuple[Term, Term]
NUMBER: Shape = (ONE, ONE)


@lru_cache(maxsize=1 << 13)
def _chain(op: Operator, unit: Term, operands: tuple[Operand, ...]) -> Term:
    """Return the sum or product of the operands, with nested ones flattened. With no operands it is `unit`."""
    parts = [part for term in map(as_term, operands) for part in (term.args if term.op == op else (term,))]
    if len(parts) > 1:
        return _term(op, tuple(parts), None)
    return parts[0] if parts else unit


def add(*operands: Operand) -> Term:
    """Return the sum of the operands, with nested sums flattened. The sum of none is 0."""
    return _chain(Op.ADD, ZERO, operands)


def mul(*operands: Operand) -> Term:
    """Return the product of the operands, in order, with nested products flattened. The product of none is 1."""
    return _chain(Op.MUL, ONE, operands)


def equal(left: Operand, right: Operand) -> Term:
    """Return the equation left = right."""
    return node(Op.EQ, left, right)


def square_root(body: Operand) -> Term:
    """Return the square root of the body."""
    return node(Op.SQRT, body)


def total(body: Operand, over: Term, size: Term = N) -> Term:
    """Return the sum of the body as the index `over` runs from 1 to `size`."""
    return node(Op.SUM, body, over, ONE, size)


def mean(body: Term, over: Term, size: Term = N) -> Term:
    """Return the mean of the body as the index `over` runs from 1 to `size`."""
    return node(Op.MEAN, body, over, size)


def rows(matrix: Term) -> list[tuple[Term, ...]]:
    """Return the entries of an `Op.MATRIX` term, row by row."""
    return [matrix.args[start : start + matrix.data] for start in range(0, len(matrix.args), matrix.data)]


def untransposed(term: Term) -> Term:
    """Return A for the transpose of A. Any other term is returned as it is."""
    return term.args[0] if term.op == Op.TRANSPOSE else term


def sorted_by_key(terms: Iterable[Term]) -> list[Term]:
    """Return the terms sorted by their keys, an order that is the same in every run."""
    return sorted(terms, key=attrgetter("key"))


@lru_cache(maxsize=4096)
def at_index(term: Term, variable: Term, position: Term) -> Term:
    """Return the term with `position` in place of the free index `variable`.

    It is cached because the same sums are met in claim after claim.
    """
    return substitute(term, {variable: position})


def fresh_index(taken: Iterable[Term]) -> Term:
    """Return an index that is none of those taken: the first of i, j, l, k, r, s, t, i′, … that is left."""
    used = {term.data for term in taken}
    letters = (letter + "'" * primes for primes in count() for letter in "ijlkrst")
    return index(next(letter for letter in letters if letter not in used))


def substitute(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Return the term with subterms replaced, all at once. A bound index is renamed if it would capture a free one."""
    if term in replacements:
        return replacements[term]
    if not term.args:
        return term
    for old in replacements:
        if old.free <= term.free and old.names <= term.names:
            break
    else:
        return term
    if term.op in BINDERS:
        bound = term.args[1]
        replacements = {
            old: new for old, new in replacements.items() if bound not in old.free and old.free <= term.free
        }
        incoming = frozenset().union(*[new.free for new in replacements.values()])
        if bound in incoming:
            replacements[bound] = fresh_index(incoming | term.free)
        if not replacements:
            return term
    return _term(term.op, tuple([substitute(arg, replacements) for arg in term.args]), term.data)


def rewrite(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Return the term with each subterm, and then the whole, replaced by `rule(subterm)`, innermost first.

    The rule must not bring in a new index variable, since an enclosing sum could capture it.
    """
    if not term.args:
        return rule(term)
    args = tuple([rewrite(arg, rule) if arg.args else rule(arg) for arg in term.args])
    return rule(term if args == term.args else _term(term.op, args, term.data))


def rename(term: Term, names: Mapping[str, str]) -> Term:
    """Return the term with its symbols renamed, all at once. `names` maps old names to new ones."""

    def renamed(part: Term) -> Term:
        is_renamed = part.op in (Op.SYM, Op.ALL) and part.data in names
        return Term(part.op, part.args, symbol(names[part.data])) if is_renamed else part

    return rewrite(term, renamed)


def with_customary_indices(term: Term, taken: frozenset[Term] = frozenset()) -> Term:
    """Return the term with its generated index variables, whose names start with #, renamed to i, j, l and so on.

    Both free and bound indices are renamed, each to a letter that is not in use there. The indices in `taken` are left
    as they are, and no other index is given their letters.
    """
    for old in sorted_by_key(term.free - taken):
        if old.data.startswith("#"):
            term = substitute(term, {old: fresh_index(term.free | taken)})
    if term.op in BINDERS and term.args[1].data.startswith("#"):
        letter = {term.args[1]: fresh_index(term.free | taken)}
        term = term.with_args([substitute(arg, letter) for arg in term.args])
    inner = taken | term.free | {term.args[1]} if term.op in BINDERS else taken | term.free
    return term.with_args([with_customary_indices(arg, inner) for arg in term.args])
