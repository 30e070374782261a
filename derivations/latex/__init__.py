"""LaTeX maths to a syntax tree that keeps spans and the written form, and from there to terms."""

from derivations.latex.claim_reader import read, read_together
from derivations.latex.lowering.alternatives import Reading, lower, readings
from derivations.latex.survey import learn
from derivations.latex.syntax.chains import Chain, Side, Sign, split
from derivations.latex.syntax.parser import parse
from derivations.latex.tree import LatexError, Node, Words
from derivations.latex.vocabulary import Vocabulary

__all__ = [
    "Chain",
    "LatexError",
    "Node",
    "Reading",
    "Side",
    "Sign",
    "Vocabulary",
    "Words",
    "learn",
    "lower",
    "parse",
    "read",
    "read_together",
    "readings",
    "split",
]
