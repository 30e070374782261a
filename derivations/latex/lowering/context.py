"""The state that is kept while one tree is lowered to a term."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from derivations.latex.ambiguities import AmbiguityError
from derivations.latex.tree import LocatedText, SyntaxNode
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term


class LoweringContext(ABC):
    """The working state while one LaTeX syntax tree is converted ("lowered") to a term.

    It holds the indices bound by enclosing sums, the options taken at ambiguous notation, and the symbols met so far.
    The other modules of this package call back through its abstract methods, which `expressions.Lowering` implements.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        # The indices of the sums around the current node.
        self.bound: frozenset[str] = frozenset()
        # The letters that are indices in a subscript.
        self.indices = vocabulary.indices
        # Under \sum xy, or a bar over xy: the index that is left unwritten, and whether any data letter takes it.
        self.implied_index: tuple[Term, bool] | None = None
        # The option taken at each kind of ambiguous form.
        self.choices: dict[str, str] = {}
        # Indices that a choice has bound, and that the other option leaves free.
        self.captured_indices: set[Term] = set()
        self.remarks: list[LocatedText] = []
        # What each \underbrace holds, and what is written under it.
        self.labels: list[tuple[Term, SyntaxNode]] = []
        # Each name, and where it is first written.
        self.seen_symbols: dict[Symbol, SyntaxNode] = {}
        # Each condition that was taken for a whole sequence, and that sequence.
        self.sequence_conditions: dict[str, str] = {}
        # Each unknown function, and where it is first called.
        self.calls: dict[str, SyntaxNode] = {}
        # The sums whose upper limit is written.
        self.limited_sums: list[Term] = []

    @abstractmethod
    def term(self, node: SyntaxNode) -> Term:
        """Return the term for a node. Raises LatexError if it cannot be read."""

    @abstractmethod
    def product(self, factors: Sequence[SyntaxNode], *before: Term) -> Term:
        """Return the product of the terms `before` and of factors that stand side by side."""

    @abstractmethod
    def operand(self, factors: Sequence[SyntaxNode]) -> tuple[Term, int]:
        r"""Convert the first operand among factors written side by side; return its term and how many it used.

        For \log x \cdot y, that is log x and 2.
        """

    @abstractmethod
    def entry(self, matrix: Term, below: SyntaxNode) -> Term:
        """Return the entry of a matrix that the subscript `below` selects."""

    def choose(self, kind: str, node: SyntaxNode, usual: str | None = None) -> str:
        """Decide how to read the ambiguous notation at `node`, record the decision, and return that option.

        `kind` is a key of AMBIGUITIES, such as "slash" for a/bc. The option is the one that the vocabulary sets for
        that kind, or else `usual`. Raises AmbiguityError if there is neither.
        """
        option = self.vocabulary.choices.get(kind, usual)
        if option is None:
            raise AmbiguityError(kind, node)
        self.choices[kind] = option
        return option

    def remark(self, text: str, node: SyntaxNode) -> None:
        """Record a note for the user on how this node was read."""
        if (remark := LocatedText(text, node.start, node.end)) not in self.remarks:
            self.remarks.append(remark)

    def size_of(self, body: Term, over: Term) -> Term:
        """Return the upper limit for a sum or mean of `body` over the index `over`, where none is written.

        It is the length of the sequences that have this index in `body`, such as m for y_1, …, y_m. If they have no
        length of their own, or disagree, it is the index's own range, or else the sample size.
        """
        layout = self.vocabulary.layout
        if layout and (size := layout.ranges([body, over]).get(over.data)):
            return size
        known, slots = self.vocabulary.sizes, self.vocabulary.slot_sizes
        members = [part for part in body.walk() if part.op == Op.SYM and over in part.args] if known or slots else []
        found = [known.get(each.data) or slots.get((each.data, each.args.index(over))) for each in members]
        sizes = {size for size in found if size}
        return sizes.pop() if len(sizes) == 1 else self.vocabulary.ranges.get(over.data, self.vocabulary.size)
