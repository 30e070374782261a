"""Reads LaTeX maths as terms, in two stages.

`syntax` turns text into a tree that keeps the written form and the offsets of each part. `lowering` turns the tree into
a term, given a `Vocabulary` that says what the symbols mean. `survey` learns a vocabulary from a set of formulas, and
`claim_reader` runs all of these on a claim and its givens.
"""

from derivations.latex.claim_reader import read, read_together
from derivations.latex.lowering.alternatives import FormulaReading, lower, readings
from derivations.latex.survey import learn
from derivations.latex.syntax.chains import DisplayChain, DisplaySide, RelationSign, split
from derivations.latex.syntax.parser import parse
from derivations.latex.tree import LatexError, LocatedText, SyntaxNode
from derivations.latex.vocabulary import Vocabulary

__all__ = [
    "DisplayChain",
    "DisplaySide",
    "FormulaReading",
    "LatexError",
    "LocatedText",
    "RelationSign",
    "SyntaxNode",
    "Vocabulary",
    "learn",
    "lower",
    "parse",
    "read",
    "read_together",
    "readings",
    "split",
]
