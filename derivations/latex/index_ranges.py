r"""Learns from some formulas whether their data have several indices, and how far each index runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from derivations.latex.lowering.symbols import index_name, subscript_cells
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, SyntaxNode, scripts
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.layouts import TIME_INDICES, Layout
from derivations.terms.symbol import BAR, Symbol
from derivations.terms.term import Term, index, num, sorted_by_key, sym

_INDEX_LETTERS = frozenset("ijkltsg")
_RESPONSES = frozenset("yYxX")
# The usual limits of the indices of a layout, from the first, where the text gives none. The last index runs to n.
_USUAL_LIMITS = ("a", "b", "c", "d")
_GROUP_COUNTS = "akrgIpm"
_MAX_INDICES = 4


def _letter_and_accents(node: SyntaxNode) -> tuple[str, tuple[str, ...]]:
    accents: list[str] = []
    while node.kind in ("accent", "font"):
        accents += [node.text] if node.kind == "accent" else []
        node = node.children[0]
    if node.is_("group", "(") and all(each.kind == "letter" for each in node.children[0].parts("product")):
        return spell(node), tuple(accents)
    return (node.text if node.kind in ("letter", "word") else ""), tuple(accents)


def _limit(node: SyntaxNode) -> Term | None:
    """Return the term for a limit that is a letter, a whole number or a group's size such as n_i; or else None."""
    base, below, above = scripts(node)
    if node.kind == "number" and node.text.isdigit():
        return num(int(node.text))
    if base.kind != "letter" or above is not EMPTY or base.text in ("i", "j", "t", "s"):
        return None
    if below is EMPTY:
        return sym(base.text)
    if below.kind == "letter" and below.text in _INDEX_LETTERS:
        return sym(Symbol(base.text, below="#"), index(below.text))
    cells = subscript_cells(below)
    if len(cells) == 2 and all(cell.is_("letter", *_INDEX_LETTERS) for cell in cells):
        return sym(Symbol(base.text, below="##"), *[index(cell.text) for cell in cells])
    return None


def listed_range(left: SyntaxNode, right: SyntaxNode) -> dict[str, Term]:
    """Given the two sides of i = 1, …, a, return {"i": a}: the index and its last value. Otherwise return {}."""
    items = right.parts("list")
    is_listed = len(items) > 1 and items[0].text == "1" and any(part.kind == "dots" for part in right.walk())
    last = [each for each in items[-1].parts("product") if each.kind != "dots"] if is_listed else []
    limit = _limit(last[0]) if len(last) == 1 else None
    return {left.text: limit} if limit and left.is_("letter", *_INDEX_LETTERS) else {}


@dataclass
class IndexUsage:
    """A tally of the subscripts and limits of sums in some formulas.

    It is used to guess whether the data have several indices, as y_ij has in ANOVA, and how far each index runs.
    """

    # How often each letter is written with each list of several indices.
    subscripts: Counter[tuple[str, tuple[str, ...]]] = field(default_factory=Counter)
    # The limit of each index, by its first sum from 1.
    limits: dict[str, Term] = field(default_factory=dict)
    # The letters that have a dot in their subscript, each with the length of that subscript and whether it has a bar.
    dotted: set[tuple[str, int, bool]] = field(default_factory=set)
    # The letters that have a bar and one index, each with that index; and those that have one index and no accent.
    barred: set[tuple[str, str]] = field(default_factory=set)
    singly_indexed: set[str] = field(default_factory=set)
    # The sizes of groups, such as n_i; and the letters that stand in a difference, as k does in k − 1 and N − k.
    group_sizes: set[Term] = field(default_factory=set)
    counts: set[str] = field(default_factory=set)

    @staticmethod
    def of(trees: Iterable[SyntaxNode]) -> IndexUsage:
        """Return a new tally of the subscripts and the limits of sums in these parsed formulas."""
        usage = IndexUsage()
        for tree in trees:
            usage.add(tree)
        return usage

    def add(self, tree: SyntaxNode) -> None:
        """Add the subscripts and the upper limits of sums in one parsed formula to this tally.

        An index that already has an upper limit keeps it.
        """
        for part in tree.walk():
            if part.kind == "script" and part.children[1] is not EMPTY:
                self._add_subscript(part.children[0], part.children[1])
            elif part.kind == "accent" and part.children[0].kind == "script":
                base, below, _ = part.children[0].children
                self._add_subscript(part._replace(children=(base,)), below)
            elif part.kind == "add" and part.children[-1].is_("signed", "-"):
                self.counts.update(each.text for each in (part.children[-2], part.children[-1].children[0]))
            elif part.kind == "big" and part.children[0].kind == "relation":
                variable, sign, first = part.children[0].children[:3]
                if sign.text == "=" and first.text == "1" and (limit := _limit(part.children[1])):
                    self.limits.setdefault(variable.text, limit)

    def _add_subscript(self, base: SyntaxNode, below: SyntaxNode) -> None:
        if below.kind == "number":
            return
        letter, accents = _letter_and_accents(base)
        if below.kind == "letter":
            if accents[:1] == (BAR,):
                self.barred.add((letter, below.text))
            elif not accents:
                self.singly_indexed.add(letter)
                if letter in ("n", "N") and below.text in "ij":
                    self.group_sizes.add(sym(Symbol(letter, below="#"), index(below.text)))
            return
        cells = subscript_cells(below)
        names = tuple(index_name(cell.parts("add")[0]) or "" for cell in cells)
        if not letter or len(cells) > _MAX_INDICES:
            return
        if any(cell.is_("mark", r"\cdot") for cell in cells):
            if all(cell.kind in ("mark", "number") or index_name(cell) for cell in cells):
                self.dotted.add((letter, len(cells), accents[:1] == (BAR,)))
        elif len(set(names)) == len(names) > 1 and _INDEX_LETTERS.issuperset(names) and len(letter) != 2:
            self.subscripts[letter, names] += 1

    def update(self, other: IndexUsage) -> None:
        """Merge the tally `other`, of later formulas, into this one.

        Where both have an upper limit for an index, this one's is kept.
        """
        self.subscripts.update(other.subscripts)
        self.limits = other.limits | self.limits
        self.dotted |= other.dotted
        self.barred |= other.barred
        self.singly_indexed |= other.singly_indexed
        self.group_sizes |= other.group_sizes
        self.counts |= other.counts

    def implied_limits(self, subscripts: Mapping[str, tuple[str, ...]], known: Mapping[str, Term]) -> dict[str, Term]:
        """Guess the upper limits of i and j in one-way ANOVA data y_ij, where no sum in the formulas gives them.

        The result maps j to n_i if n_i is written somewhere, and i to k if k − 1 or N − k is. `subscripts` has the
        indices of each data letter, and `known` the limits already found. It is empty for any other kind of data.
        """
        pairs = {indices for letter, indices in subscripts.items() if letter in _RESPONSES and "t" not in indices}
        if len(pairs) != 1 or len(indices := pairs.pop()) != 2:
            return {}
        group, member = indices
        implied: dict[str, Term] = {}
        for size in sorted_by_key(self.group_sizes)[:1]:
            group, member = indices if size.args[0].data == indices[0] else indices[::-1]
            implied[member] = size
        counts = [each for each in _GROUP_COUNTS if each in self.counts and sym(each) not in known.values()]
        if counts and group not in known:
            implied[group] = sym(counts[0])
        return {each: limit for each, limit in implied.items() if each not in self.limits}

    @property
    def shows_a_layout(self) -> bool:
        """True if the subscripts seen show grouped data, as y_ij in ANOVA, or panel data, as y_it.

        The entries a_ij of a matrix, and regressors x_ij, do not count.
        """
        has_dotted_data = any(is_barred or letter in "yY" for letter, count, is_barred in self.dotted if count > 1)
        # Beside y_i and β_j, x̄_j is the mean of a regressor, and not of a group.
        is_regression = r"\beta" in self.singly_indexed and not self.singly_indexed.isdisjoint("yY")
        barred = set() if is_regression else self.barred
        return has_dotted_data or any(
            (indices[-1] == "t" and indices[0] != "s")
            or (letter in "yY" and (letter, indices[0]) in self.barred)
            or (letter in "yY" and letter not in self.singly_indexed)
            or (letter in _RESPONSES and (letter, indices[0]) in barred and letter not in self.singly_indexed)
            or (letter in _RESPONSES and any(self.limits[each].free for each in indices if each in self.limits))
            for letter, indices in self.subscripts
        )

    def subscripts_by_letter(self) -> dict[str, tuple[str, ...]]:
        """Map each letter that has several indices to those it most often has: {"y": ("i", "j")} for y_ij.

        A letter that is only written with dots, as in y_i·, gets those of another letter, or else i, j, k and l.
        """
        found: dict[str, tuple[str, ...]] = {}
        for (letter, indices), _ in self.subscripts.most_common():
            found.setdefault(letter, indices)
        for letter, count, _ in sorted(self.dotted, key=lambda each: (-each[1], each[0])):
            if count > 1 and letter not in found:
                alike = (indices for indices in found.values() if len(indices) == count)
                found[letter] = next(alike, tuple("ijkl"[:count]))
        return found


def _usual_limits(indices: tuple[str, ...], known: Mapping[str, Term], size: Term) -> Iterator[tuple[str, Term]]:
    """Yield a limit for each of these indices that has none: T for t, the sample size for a unit, and a, b, …, n."""
    taken = {limit.data for limit in known.values()}
    for place, each in enumerate(indices):
        if each in known:
            continue
        if each in TIME_INDICES:
            yield each, known.get("t", sym("T"))
        elif "t" in indices or (place == len(indices) - 1 and size.data not in taken):
            yield each, sym("N") if size.data == "T" else size
        else:
            yield each, sym(next(letter for letter in (*_USUAL_LIMITS[place:], "m", "q") if letter not in taken))


def layout_of(subscripts: Mapping[str, tuple[str, ...]], limits: Mapping[str, Term], size: Term) -> Layout:
    """Return the `Layout` of grouped or panel data: each letter's indices, and the upper limit of each index.

    `subscripts` is like {"y": ("i", "j")}. An index that `limits` lacks gets a customary limit: T for t, a, b, … for
    factors, and the sample size `size` for the observations.
    """
    letters = {each for indices in subscripts.values() for each in indices}
    known = {each: limit for each, limit in limits.items() if each in letters}
    known = {each: limit for each, limit in known.items() if {own.data for own in limit.free} <= letters - {each}}
    for indices in sorted(subscripts.values(), key=len, reverse=True):
        known.update(_usual_limits(indices, known, size))
    if "t" in known:
        known.setdefault("s", known["t"])
    return Layout(dict(subscripts), known)


def with_layout(vocabulary: Vocabulary, layout: Layout) -> Vocabulary:
    """Return a copy of the vocabulary that knows this arrangement of grouped or panel data, such as y_ij.

    The layout's index letters, their upper limits and its data sequences are added to the vocabulary's own.
    """
    limits = frozenset().union(*[limit.names for limit in layout.limits.values()])
    indices = layout.limits.keys() - limits
    sequences = {layout.member(letter).data for letter in layout.subscripts} | {name for name in limits if name.slots}
    return replace(
        vocabulary,
        layout=layout,
        indices=(vocabulary.indices | indices) - limits,
        limits=(vocabulary.limits | limits) - indices,
        sequences=vocabulary.sequences | sequences,
    )
