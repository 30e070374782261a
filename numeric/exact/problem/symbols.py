"""How a setting's symbols depend on each other, through its definitions and the equations of its data."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from numeric.exact.terms import BuiltTerm, SettingLike, TermLike, is_generic_member
from numeric.operators import LINEAR_IN_FIRST, OpName


def _is_linear_in(term: TermLike, arguments: list[TermLike]) -> bool:
    """True if the term's operator is linear in these of its arguments, taken together."""
    if term.op in LINEAR_IN_FIRST:
        return arguments == [term.args[0]]
    if term.op == OpName.COEF:
        response = term.args[3]
        return arguments == [response]
    return term.op == OpName.ADD or (term.op == OpName.MUL and len(arguments) == 1)


class SymbolGraph:
    """Answers which symbols a term depends on in a setting.

    `meanings` holds the definitions and the equations of the data, by name. A symbol that has neither is primitive.
    """

    def __init__(self, setting: SettingLike) -> None:
        self.setting = setting
        self.meanings = {**setting.equations, **setting.definitions}
        self._dependencies: dict[str, frozenset[str]] = {}

    def dependencies(self, *terms: TermLike) -> frozenset[str]:
        """Return the names that the terms use, directly or through definitions and equations."""
        return frozenset().union(*[self.dependencies_of(name) for term in terms for name in term.names])

    def dependencies_of(self, name: str) -> frozenset[str]:
        """Return this name, and all that its definition or equation depends on."""
        if name not in self._dependencies:
            self._dependencies[name] = frozenset([name])
            if name in self.meanings:
                self._dependencies[name] |= self.dependencies(self.meanings[name].body)
        return self._dependencies[name]

    def primitives(self, *terms: TermLike) -> set[str]:
        """Return the names that the terms depend on and that have no definition or equation."""
        return {name for name in self.dependencies(*terms) if name not in self.meanings}

    def random_primitives(self, *terms: TermLike) -> set[str]:
        """Return the names of the random symbols, with no definition or equation, that the terms depend on: ε for y."""
        return self.primitives(*terms) & self.setting.random

    def is_data(self, name: str) -> bool:
        """True if the symbol is given by an equation of the model, as y_i = β₀ + β₁x_i + ε_i gives y."""
        return name in self.meanings and name not in self.setting.definitions

    def visible_names(self, terms: Iterable[TermLike], held: Collection[str] | None = None) -> set[str]:
        """Return the names of the symbols that the terms use, directly or through the definitions of those symbols.

        By default the model's equations are not followed: y is listed, but not the β₀ and ε in its equation. If `held`
        is given, both definitions and equations are followed, except those of the names in `held`.
        """
        found: set[str] = set()
        waiting = [name for term in terms for name in term.names]
        while waiting:
            name = waiting.pop()
            if name not in found:
                found.add(name)
                if name in self.meanings and not (self.is_data(name) if held is None else name in held):
                    waiting.extend(self.meanings[name].body.names)
        return found

    def summands(self, name: str) -> tuple[TermLike, ...]:
        """Return the terms that are added up in the symbol's definition or equation: β₀, β₁x_i and ε_i for y_i.

        If that is no sum, it is the one term returned. Raises KeyError if the symbol has neither.
        """
        body = self.meanings[name].body
        return body.args if body.op == OpName.ADD else (body,)

    def is_error(self, part: TermLike, data: str) -> bool:
        """True if `part`, a summand of the model's equation for `data`, is its error term, as ε_i is in y_i = … + ε_i.

        It must be a random symbol with no definition, and with the same indices as the data.
        """
        is_random = part.op == OpName.SYM and part.data in self.setting.random and part.data not in self.meanings
        return is_random and part.args == self.meanings[data].head.args

    def error_of(self, data: TermLike, besides: Collection[str]) -> TermLike | None:
        """Return the error term of the model's equation for `data`: the ε_i of y_i = … + ε_i.

        None unless that is the equation's only random summand. The symbols named in `besides` do not count as random.
        """
        if data.data not in self.meanings or not is_generic_member(data):
            return None
        random = [part for part in self.summands(data.data) if self.random_primitives(part).difference(besides)]
        is_sole = len(random) == 1 and self.is_error(random[0], data.data)
        return BuiltTerm(OpName.SYM, *data.args, data=random[0].data) if is_sole else None

    def is_linear(self, term: TermLike, names: Collection[str]) -> bool:
        """True if the term's form shows it to be a linear function of the named symbols, plus a constant."""
        if term.op == OpName.SYM and term.data in self.meanings:
            return self.is_linear(self.meanings[term.data].body, names)
        varying = [part for part in term.args if not self.dependencies(part).isdisjoint(names)]
        if not varying:
            return True
        return _is_linear_in(term, varying) and all(self.is_linear(part, names) for part in varying)

    def is_positive(self, term: TermLike) -> bool:
        """True if the term's form shows it to be positive on every sample, with no constraint needed.

        Only positive numbers, I, undefined symbols that are declared positive, and products, quotients and powers of
        these count. A sum gives False.
        """
        if term.op in (OpName.MUL, OpName.DIV, OpName.POW):
            return all(map(self.is_positive, term.args[: 1 if term.op == OpName.POW else None]))
        if term.op == OpName.SYM:
            return term.data in self.setting.positive and term.data not in self.meanings
        return term.op == OpName.IDENTITY or (term.op == OpName.NUM and term.data > 0)

    def uses_a_square_root(self, name: str) -> bool:
        """True if the symbol's definition uses a square root, directly or through other definitions."""
        bodies = [self.meanings[each].body for each in self.dependencies_of(name) if each in self.setting.definitions]
        return name in self.setting.definitions and any(OpName.SQRT in body.ops for body in bodies)
