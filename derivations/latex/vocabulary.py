"""The facts about a text's notation that decide what a written symbol means."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from derivations.latex.tree import SyntaxNode
from derivations.terms.layouts import Layout
from derivations.terms.setting import Setting
from derivations.terms.term import N, Term

# Letters that are indices too, on a sequence or under a bare sum.
SPARE_INDICES = frozenset("klrst")
# A sum over one of these letters is over values, and not over observations.
VALUE_LETTERS = frozenset("xyzuvw")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What is known about the symbols of a text: which are sequences, indices, functions or matrices.

    In a name, # stands for an index: `x_{#}` is the sequence x_1, x_2, ….
    """

    # Symbols with a meaning of their own, which no convention overrides: \bar{X}^{*}, E, I, \pi, x^{'}, \beta_{1}.
    names: frozenset[str] = frozenset()
    # With x_{#} here, x_1 is a member of it, the x of \sum x is x_i, and a condition x is the whole sequence.
    sequences: frozenset[str] = frozenset()
    # Letters that are indices in a subscript. The letter of a sum is always one inside that sum.
    indices: frozenset[str] = frozenset("ij")
    # Letters that are upper limits of sums. In a subscript such a letter picks one member, as in x_n.
    limits: frozenset[str] = frozenset("nN")
    # The range of a mean, or of a sum with no limit: `size`, unless `sizes` has the sequence.
    size: Term = N
    sizes: Mapping[str, Term] = field(default_factory=dict)
    # The range of one index of a sequence that has several, by the sequence and the place of the index.
    slot_sizes: Mapping[tuple[str, int], Term] = field(default_factory=dict)
    # How the data are arranged, if they are in groups or in a panel.
    layout: Layout | None = None
    # The last value of each index that the setting does not let run over the sample, by the index's letter.
    ranges: Mapping[str, Term] = field(default_factory=dict)
    # The functions that the text defines, each with its arguments as they are written there.
    functions: Mapping[str, SyntaxNode] = field(default_factory=dict)
    # Names that are read as other names: N as n.
    aliases: Mapping[str, str] = field(default_factory=dict)
    # Whether a prime is a transpose, and I the identity.
    matrices: bool = False
    # The vectors and matrices whose entries are meant when they are given indices.
    entries: frozenset[str] = frozenset()
    # Letters whose bold form is a symbol of its own. On any other, bold is only emphasis.
    bold: frozenset[str] = frozenset()
    # The option to take at each kind of ambiguous form; `ambiguities.AMBIGUITIES` lists them.
    choices: Mapping[str, str] = field(default_factory=dict)
    # The letters that the text applies to a lone symbol somewhere, as `calls.function_key` spells them.
    called: frozenset[str] = frozenset()
    # Whether Bias(W) is left as a call, for the reader of a text to find what W estimates. Otherwise it is an error.
    finds_estimands: bool = False
    # The capitals that stand apart from other letters somewhere, and so are symbols.
    capitals: frozenset[str] = frozenset()
    # The subscripts that name a law, as in E_\theta. Only if there is just one may a moment be read without it.
    law_subscripts: frozenset[str] = frozenset()

    @staticmethod
    def of(setting: Setting) -> Vocabulary:
        """Return a `Vocabulary` for reading LaTeX in the symbols of a `Setting`, a model with its definitions.

        It has the setting's symbols, sequences, indices and sample size. Matrix notation is on if the setting has
        matrices.
        """
        names = setting.names
        return Vocabulary(
            names=names,
            sequences=frozenset(name for name in names if "#" in name),
            indices=Vocabulary.indices.union(setting.ranges),
            limits=setting.size.names.union("nN", *[size.names for size in setting.ranges.values()]),
            ranges=setting.ranges,
            size=setting.size,
            matrices=bool(setting.shapes),
        )
