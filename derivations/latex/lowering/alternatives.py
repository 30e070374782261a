"""Lowers a tree to its usual term, or to one term for each way of reading its ambiguous forms."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from derivations.latex.ambiguities import AMBIGUITIES, AmbiguityError
from derivations.latex.lowering.expressions import Lowering
from derivations.latex.tree import LatexError, LocatedText, SyntaxNode
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.term import Term


class FormulaReading(NamedTuple):
    """One interpretation of a formula whose notation may be ambiguous, such as a/bc.

    It has the resulting term, the option taken at each kind of ambiguous notation, and remarks for the user.
    """

    term: Term
    choices: Mapping[str, str]
    remarks: Sequence[LocatedText]
    labels: Sequence[tuple[Term, SyntaxNode]]  # What each \underbrace holds, and what is written under it.


def lower(tree: SyntaxNode, vocabulary: Vocabulary) -> Term:
    """Convert a LaTeX syntax tree to a term, taking the usual meaning of any ambiguous notation.

    `vocabulary` says what the symbols stand for. Raises LatexError if the tree cannot be converted, or if an ambiguous
    form in it has no usual meaning.
    """
    return Lowering(vocabulary).term(tree)


def readings(tree: SyntaxNode, vocabulary: Vocabulary) -> list[FormulaReading]:
    """Return every distinct term that a LaTeX syntax tree could mean, the usual one first.

    For a/bc they are a/(bc) and (a/b)c. Within one reading, all ambiguous forms of one kind are read alike. Raises
    LatexError if there is no reading.
    """
    found: dict[Term, FormulaReading] = {}
    waiting, errors = [vocabulary], []
    while waiting:
        current = waiting.pop(0)
        context = Lowering(current)
        try:
            term = context.term(tree)
        except AmbiguityError as error:
            options = AMBIGUITIES[error.kind][0]
            waiting += [replace(current, choices={**current.choices, error.kind: option}) for option in options]
            continue
        except LatexError as error:
            errors.append(error)
        else:
            found.setdefault(term, FormulaReading(term, context.choices, context.remarks, context.labels))
        settled = dict(current.choices)
        for kind, taken in context.choices.items():
            if kind not in settled:
                others = [option for option in AMBIGUITIES[kind][0] if option != taken]
                waiting += [replace(current, choices={**settled, kind: option}) for option in others]
                settled[kind] = taken
    if not found:
        raise errors[0]
    return list(found.values())
