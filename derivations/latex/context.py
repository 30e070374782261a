"""The state of one pass from a tree to a term: what is bound, what was chosen, what was seen."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from derivations.latex.tree import LatexError, Node, Words
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term

# Each kind of ambiguous form: its options, and what to say when none of them is the usual one.
AMBIGUITIES = {
    "pm": (("+", "-"), "this stands for two formulas: state each"),
    "moment-power": (("outside", "inside"), "write E[(a)^2] or (E[a])^2: this could be either"),
    "slash": (("all", "first"), "write a/(bc) or (a/b)c: this could be either"),
    "dangling": (("inside", "all", "outside"), ""),
    "centred": (("outside", "inside"), ""),
    "log": (("all", "first"), "put brackets around what the logarithm covers"),
    "log-power": (("outside", "inside"), ""),
    "pairs": (("both", "first"), ""),
    "dotted-pairs": (("all", "neighbours"), "show one more term: these dots could be all pairs or neighbours"),
    "unindexed": (("member", "constant"), ""),
    "braces": (("moment", "product"), ""),
    "bars": (("det", "abs", "length"), ""),
    "length": (("abs", "length"), ""),
    "bracket": (("call", "product"), ""),
    "label": (("label", "power"), ""),
    "exponent": (("power", "label"), ""),
    "time": (("transpose", "power"), ""),
    "blocks": (("row", "product"), ""),
    "mixed": (("sum", "product"), ""),
    "letters": (("name", "product"), ""),
}


class Context(ABC):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.bound: frozenset[str] = frozenset()
        self.indices = vocabulary.indices
        # Under \sum xy, or a bar over xy: the index that is left unwritten, and whether any data letter takes it.
        self.unwritten: tuple[Term, bool] | None = None
        self.choices: dict[str, str] = {}
        self.captured: set[Term] = set()  # Indices that a choice has bound, and that the other option leaves free.
        self.remarks: list[Words] = []
        self.labels: list[tuple[Term, Node]] = []
        self.seen: dict[Symbol, Node] = {}  # Each name, and where it is first written.
        self.wholes: dict[str, str] = {}  # Each condition that was taken for a whole sequence, and the sequence.
        self.calls: dict[str, Node] = {}
        self.summed: list[Term] = []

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


class AmbiguityError(LatexError):
    """A form with two readings, neither of which is the usual one."""

    def __init__(self, kind: str, node: Node) -> None:
        super().__init__(AMBIGUITIES[kind][1], node.start, node.end)
        self.kind, self.node = kind, node

    def __reduce__(self) -> tuple[type[AmbiguityError], tuple[str, Node]]:
        return AmbiguityError, (self.kind, self.node)
