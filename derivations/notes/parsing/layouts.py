"""Follow the layout of the data through a document: which formulas are about groups or panels, and of what sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from derivations.latex import SyntaxNode
from derivations.latex.index_ranges import IndexUsage, layout_of, listed_range
from derivations.latex.lowering.symbols import subscript_cells
from derivations.latex.tree import EMPTY, scripts
from derivations.notes.parsing.outline import DraftChain, DraftFormula
from derivations.terms.layouts import Layout
from derivations.terms.term import Term

_DATA_LETTERS = frozenset("xyXY")
_USUAL_SUBSCRIPTS = (("i", "j"), ("i", "t"), ("i", "j", "k"))


def _trees(chain: DraftChain) -> list[SyntaxNode]:
    return [side.tree for _, side in chain.sides if side.tree]


def _chain_usage(chain: DraftChain) -> IndexUsage:
    """Return what one chain shows of its indices. The range in i = 1, …, a counts as a limit."""
    trees = _trees(chain)
    usage = IndexUsage.of(trees)
    if len(trees) == 2:
        usage.limits.update(listed_range(*trees))
    return usage


def _defines_a_dot_as_a_mean(chain: DraftChain) -> bool:
    """True for y_i· = (1/n) Σ y_ij, with no bar."""
    left, right, *_ = *_trees(chain), EMPTY, EMPTY
    if not scripts(left)[0].is_("letter", *_DATA_LETTERS):
        return False
    is_dotted = any(cell.is_("mark", r"\cdot") for cell in subscript_cells(scripts(left)[1]))
    parts = list(right.walk())
    divides = any(part.kind == "frac" or part.is_("mark", "/") for part in parts)
    return is_dotted and divides and any(part.kind == "big" for part in parts)


class LayoutTracker:
    """Works out, formula by formula, whether data are grouped or a panel (y_ij, y_it), and how far each index runs.

    Give `runs` the sections in reading order. An index keeps its upper limit until a sum or a range gives it another.
    `size` is the document's letter for a sample size.
    """

    def __init__(self, trees: Sequence[SyntaxNode], size: Term) -> None:
        self._size = size
        whole = IndexUsage.of(trees)
        self._has_layouts = whole.shows_a_layout or bool(whole.subscripts and whole.barred)
        # What the latest section with a layout has left in force.
        self._subscripts: dict[str, tuple[str, ...]] = {}
        self._limits: dict[str, Term] = {}
        self._dots_are_means = False

    def runs(self, drafts: Sequence[DraftFormula]) -> Iterator[tuple[Layout | None, Sequence[DraftFormula]]]:
        """Split one section's formulas into consecutive groups that index their data alike; yield (layout, formulas).

        The layout has the indices of data such as y_ij, and their limits. It is None if the data are not in groups or a
        panel.
        """
        chains = dict.fromkeys(each.chain for each in drafts) if self._has_layouts else {}
        usages = {chain: _chain_usage(chain) for chain in chains}
        section = IndexUsage()
        for usage in usages.values():
            section.update(usage)
        has_other_data = any(
            letter in section.singly_indexed for letter in _DATA_LETTERS.intersection(self._subscripts)
        )
        if not section.shows_a_layout and (has_other_data or not self._subscripts):
            yield None, drafts
            return
        self._dots_are_means = self._dots_are_means or any(map(_defines_a_dot_as_a_mean, chains))
        # Until it is written again, a letter or an index is as it will first be written in this section.
        for usage in reversed(usages.values()):
            self._take_in(usage)
        self._limits.update(section.implied_limits(self._subscripts, self._limits))
        layouts = {}
        for chain, usage in usages.items():
            self._take_in(usage)
            layout = layout_of(self._subscripts, self._limits, self._size)
            layouts[chain] = replace(layout, dots_are_means=self._dots_are_means)
        for layout, run in groupby(drafts, key=lambda each: layouts[each.chain]):
            yield layout, list(run)

    def _take_in(self, usage: IndexUsage) -> None:
        """Put the subscripts and limits of one chain in force.

        A passing y_kl or u_js does not change a letter's indices.
        """
        for letter, indices in usage.subscripts_by_letter().items():
            known = self._subscripts.get(letter, ())
            is_usual = (letter, indices) in usage.subscripts and indices in _USUAL_SUBSCRIPTS
            if len(indices) != len(known) or is_usual:
                self._subscripts[letter] = indices
        if usage.subscripts or usage.dotted or usage.barred or _DATA_LETTERS.isdisjoint(usage.singly_indexed):
            self._limits.update(usage.limits)


def defines_a_forward_difference(left: SyntaxNode, right: SyntaxNode) -> bool:
    r"""True if `left = right` defines Δ as a forward difference, as \Delta y_t = y_{t+1} - y_t does."""

    def looks_ahead(side: SyntaxNode) -> bool:
        cells = (cell for part in side.walk() for cell in subscript_cells(scripts(part)[1]))
        return any(cell.kind == "add" and cell.children[1].is_("signed", "+") for cell in cells)

    return left.parts("product")[0].is_("letter", r"\Delta") and looks_ahead(right) and not looks_ahead(left)
