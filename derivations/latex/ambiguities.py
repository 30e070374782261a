"""x"""

from __future__ import annotations

from derivations.latex.tree import LatexError, Node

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


class AmbiguityError(LatexError):
    """A form with two readings, neither of which is the usual one."""

    def __init__(self, kind: str, node: Node) -> None:
        super().__init__(AMBIGUITIES[kind][1], node.start, node.end)
        self.kind, self.node = kind, node

    def __reduce__(self) -> tuple[type[AmbiguityError], tuple[str, Node]]:
        return AmbiguityError, (self.kind, self.node)
