"""The state of one pass from a tree to a term: what is bound, what was chosen, what was seen."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from derivations.latex.ambiguities import AmbiguityError
from derivations.latex.tree import Node, Words
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term


class LoweringContext(ABC):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.bound: frozenset[str] = frozenset()
        self.indices = vocabulary.indices
        # Under \sum xy, or a bar over xy: the index that is left unwritten, and whether any data letter takes it.
        self.implied_index: tuple[Term, bool] | None = None
        self.choices: dict[str, str] = {}
        self.captured_indices: set[Term] = (
            set()
        )  # Indices that a choice has bound, and that the other option leaves free.
        self.remarks: list[Words] = []
        self.labels: list[tuple[Term, Node]] = []
        self.seen_symbols: dict[Symbol, Node] = {}  # Each name, and where it is first written.
        self.sequence_conditions: dict[
            str, str
        ] = {}  # Each condition that was taken for a whole sequence, and the sequence.
        self.calls: dict[str, Node] = {}
        self.limited_sums: list[Term] = []

    @abstractmethod
    def term(self, node: Node) -> Term: ...

    @abstractmethod
    def product(self, factors: Sequence[Node], *before: Term) -> Term: ...

    @abstractmethod
    def operand(self, factors: Sequence[Node]) -> tuple[Term, int]: ...

    @abstractmethod
    def entry(self, matrix: Term, below: Node) -> Term: ...

    def choose(self, kind: str, node: Node, usual: str | None = None) -> str:
        option = self.vocabulary.choices.get(kind, usual)
        if option is None:
            raise AmbiguityError(kind, node)
        self.choices[kind] = option
        return option

    def remark(self, text: str, node: Node) -> None:
        if (remark := Words(text, node.start, node.end)) not in self.remarks:
            self.remarks.append(remark)

    def size_of(self, body: Term, over: Term) -> Term:
        """How far the index runs, by the sequences that it indexes."""
        known, slots = self.vocabulary.sizes, self.vocabulary.slot_sizes
        members = [part for part in body.walk() if part.op == Op.SYM and over in part.args] if known or slots else []
        found = [known.get(each.data) or slots.get((each.data, each.args.index(over))) for each in members]
        sizes = {size for size in found if size}
        return sizes.pop() if len(sizes) == 1 else self.vocabulary.size
