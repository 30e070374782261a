"""The written forms that can be read in more than one way."""

from __future__ import annotations

from derivations.latex.tree import LatexError, SyntaxNode

# Each kind of ambiguous form: its options, and the error to raise where none of the options is the usual one.
AMBIGUITIES = {
    # Exp(λ): a rate, or a mean? Likewise for the gamma and geometric laws.
    "parametrisation": (("usual", "other"), ""),
    # a \pm b
    "pm": (("+", "-"), "this stands for two formulas: state each"),
    # E(a)^2: is the power outside the expectation, or inside?
    "moment-power": (("outside", "inside"), "write E[(a)^2] or (E[a])^2: this could be either"),
    # a/bc: does the slash divide by all the factors, or by the first?
    "slash": (("all", "first"), "write a/(bc) or (a/b)c: this could be either"),
    # \sum a_i + b_i + c: does the sum cover the later terms in i, all later terms, or none?
    "dangling": (("inside", "all", "outside"), ""),
    # \sum x_i - \bar x: is the mean outside the sum, or inside?
    "centred": (("outside", "inside"), ""),
    # \log a (b + c): is it the logarithm of all the factors, or of the first?
    "log": (("all", "first"), "put brackets around what the logarithm covers"),
    # \log(a)^2
    "log-power": (("outside", "inside"), ""),
    # \sum_{i \ne j}: does the sum run over both indices, or over the first?
    "pairs": (("both", "first"), ""),
    # x_1 x_2 + \cdots + x_{n-1} x_n
    "dotted-pairs": (("all", "neighbours"), "show one more term: these dots could be all pairs or neighbours"),
    # \sum_i x: is x the member x_i, or a constant?
    "unindexed": (("member", "constant"), ""),
    # \sigma\{b\}: a standard deviation, or \sigma times b?
    "braces": (("moment", "product"), ""),
    # |A|, for a capital among matrices.
    "bars": (("det", "abs", "length"), ""),
    # |v|, for what may be a vector.
    "length": (("abs", "length"), ""),
    # g(a + b)
    "bracket": (("call", "product"), ""),
    # P^X, where a label is usual.
    "label": (("label", "power"), ""),
    # x^k, where a power is usual.
    "exponent": (("power", "label"), ""),
    # e^T, \rho^t
    "time": (("transpose", "power"), ""),
    # [A \; B]
    "blocks": (("row", "product"), ""),
    # 2\frac{1}{3}
    "mixed": (("sum", "product"), ""),
    # TP, mpg
    "letters": (("name", "product"), ""),
}


class AmbiguityError(LatexError):
    """The LatexError raised for notation that could be read in several ways, none of them the usual one, such as a ± b.

    `kind` names the ambiguity, as a key of AMBIGUITIES, and `node` is the part of the parsed formula that has it. The
    message says how to write it plainly.
    """

    def __init__(self, kind: str, node: SyntaxNode) -> None:
        super().__init__(AMBIGUITIES[kind][1], node.start, node.end)
        self.kind, self.node = kind, node

    def __reduce__(self) -> tuple[type[AmbiguityError], tuple[str, SyntaxNode]]:
        return AmbiguityError, (self.kind, self.node)
