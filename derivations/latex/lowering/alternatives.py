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
    """One way to read a formula: the term, the option taken at each kind of ambiguous form, and remarks on it."""

    term: Term
    choices: Mapping[str, str]
    remarks: Sequence[LocatedText]
    labels: Sequence[tuple[Term, SyntaxNode]]  # What each \underbrace holds, and what is written under it.


def lower(tree: SyntaxNode, vocabulary: Vocabulary) -> Term:
    """Return the usual reading of a tree. Raises LatexError if it cannot be read, or has no usual reading."""
    return Lowering(vocabulary).term(tree)


def readings(tree: SyntaxNode, vocabulary: Vocabulary) -> list[FormulaReading]:
    """Return every distinct reading of a tree, the usual one first. Raises LatexError if there is none.

    Within a reading, all ambiguous forms of one kind are read alike.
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
