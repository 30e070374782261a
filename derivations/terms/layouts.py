r"""Data with several indices: the range of each index, and the totals and means that dot notation stands for.

>>> from derivations.terms.term import index, sym
>>> i, j = index("i"), index("j")
>>> layout = Layout({"y": ("i", "j")}, {"i": sym("a"), "j": sym("n_{#}", i)})
>>> layout.count(("i", "j"))
Σ[i=1..a] nᵢ
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from derivations.terms.operators import Op
from derivations.terms.setting import is_definable
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term, index, mean, mul, substitute, sym, total

# The indices that count periods.
TIME_INDICES = ("t", "s")


@dataclass(frozen=True)
class Layout:
    """The indices of data that have several, as y_ij in an ANOVA or x_it in a panel, and their ranges.

    `subscripts` maps each variable's letter to its index letters. `limits` maps each index letter to its last value,
    which may depend on another index, as n_i does. With `dots_are_means`, y_i· stands for a mean and not a total.
    """

    # The indices with which each letter is written: ("i", "t") for x_it.
    subscripts: Mapping[str, tuple[str, ...]]
    # The last value of each index. It may depend on another index, as n_i does.
    limits: Mapping[str, Term]
    # A dot with no bar stands for a mean, as in some older books, and not for a total.
    dots_are_means: bool = False

    def __hash__(self) -> int:
        return hash((frozenset(self.subscripts.items()), frozenset(self.limits.items()), self.dots_are_means))

    @staticmethod
    def of(ranges: Mapping[str, Term], terms: Iterable[Term]) -> Layout | None:
        """Return the layout of the symbols in these terms that have several indices, as y_ij has; None if none has.

        `ranges` maps each index letter to its last value. A symbol counts only if all its indices are there.
        """
        subscripts: dict[str, tuple[str, ...]] = {}
        for part in (part for term in terms for part in term.walk()) if len(ranges) > 1 else ():
            indices = tuple(each.data for each in part.args) if is_definable(part) and not part.data.accents else ()
            if len(indices) > 1 and ranges.keys() >= set(indices):
                subscripts.setdefault(part.data.letter, indices)
        return Layout(subscripts, ranges) if subscripts else None

    @property
    def response(self) -> str | None:
        """The likeliest letter of the response: whichever of y, Y, x and X has the most indices; None if absent.

        A tie goes to the earliest in that list.
        """
        letters = [letter for letter in "yYxX" if letter in self.subscripts]
        return max(letters, key=lambda letter: len(self.subscripts[letter]), default=None)

    @property
    def outermost_size(self) -> Term:
        """The term for the number of groups or units: a for y_ij, where i runs to a and j to n_i."""
        indices = max(self.subscripts.values(), key=len)
        return next(self.limits[each] for each in indices if not self.limits[each].free)

    def indices_of(self, letter: str, count: int) -> tuple[str, ...] | None:
        """Return the index letters of the variable `letter`, such as ("i", "t"), if it has `count` of them.

        Otherwise return those of the first variable that has that many, or None if there is none.
        """
        written = (self.subscripts.get(letter, ()), *self.subscripts.values())
        return next((each for each in written if len(each) == count), None)

    def member(self, letter: str) -> Term:
        """Return the term for one observation of the variable with this letter, with its own indices: y_ij for "y"."""
        indices = self.subscripts[letter]
        return sym(Symbol(letter, below="#" * len(indices)), *map(index, indices))

    def _outermost_first(self, indices: Iterable[str]) -> list[str]:
        return sorted(indices, key=lambda each: len(self.limits[each].free))

    def total(self, body: Term, indices: Iterable[str]) -> Term:
        """Return the term that sums `body` over the whole range of each of the indices with these letters."""
        for each in reversed(self._outermost_first(indices)):
            body = total(body, index(each), self.limits[each])
        return body

    def count(self, indices: Iterable[str]) -> Term:
        """Return the formula for how many terms a sum over the indices with these letters has.

        If i runs to a and j to n, then ("i", "j") gives the product a·n. If j runs to n_i, it gives Σ n_i.
        """
        counted = mul()
        for each in reversed(self._outermost_first(indices)):
            limit = self.limits[each]
            if index(each) in counted.free:
                counted = total(counted, index(each), limit)
            else:
                counted = limit if counted is mul() else limit * counted
        return counted

    def mean(self, body: Term, indices: Sequence[str]) -> Term:
        """Return the formula for the unweighted mean of `body` over the whole range of the indices with these letters.

        It is the sum over them divided by the number of its terms.
        """
        if len(indices) == 1:
            return mean(body, index(indices[0]), self.limits[indices[0]])
        return self.total(body, indices) / self.count(indices)

    def margin(self, name: Symbol, positions: Sequence[Term | None], is_mean: bool) -> Term | None:
        """Return the formula for a marginal total in dot notation, such as y_i·, or with `is_mean` for the mean ȳ_i·.

        `positions` has the subscripts, with None for each dot: (i, None). Return None if the layout has no such
        variable, or the total is not defined, as that over i is not if j runs to n_i.
        """
        if (indices := self.indices_of(name.letter, len(positions))) is None:
            return None
        kept = {index(each): at for each, at in zip(indices, positions, strict=True) if at is not None}
        summed = [each for each in indices if index(each) not in kept]
        if any(not self.limits[each.data].free <= kept.keys() for each in kept):
            return None
        body = sym(name, *map(index, indices))
        whole = self.mean(body, summed) if is_mean else self.total(body, summed)
        return substitute(whole, kept) if whole.free <= kept.keys() else None

    def ranges(self, terms: Iterable[Term]) -> dict[str, Term]:
        """Return a map from the name of each free index in the terms to its last value, such as {"i": a}.

        An index in a subscript takes the range of that position: k in y_kj runs as far as i does in y_ij. Any other
        takes the range of its letter, so i′ runs as far as i, and is left out if the letter has none. An index on which
        a last value depends, as n_i does on i, is included too.
        """
        terms = list(terms)
        free = frozenset().union(*[term.free for term in terms])
        found = {each.data: self.limits[each.data[0]] for each in free if each.data[0] in self.limits}
        members = (part for term in terms for part in term.walk() if part.op == Op.SYM and len(part.args) > 1)
        for member in members if free else ():
            indices = self.indices_of(member.data.letter, len(member.args)) or ()
            places = dict(zip(map(index, indices), member.args, strict=False))
            for own, position in places.items():
                if position in free:
                    found[position.data] = substitute(self.limits[own.data], places)
        outer = {each.data for size in found.values() for each in size.free}
        return {each: self.limits[each] for each in sorted(outer & self.limits.keys())} | found
