"""x"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from derivations.latex.ambiguities import AMBIGUITIES, AmbiguityError
from derivations.latex.lowering.expressions import Lowering
from derivations.latex.tree import LatexError, Node, Words
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.term import Term


class Reading(NamedTuple):
    term: Term
    choices: Mapping[str, str]
    remarks: Sequence[Words]
    labels: Sequence[tuple[Term, Node]]  # What each \underbrace holds, and what is written under it.


def lower(tree: Node, vocabulary: Vocabulary) -> Term:
    """The usual reading of the tree. An ambiguous form that has no usual reading is an error."""
    return Lowering(vocabulary).term(tree)


def readings(tree: Node, vocabulary: Vocabulary) -> list[Reading]:
    """Every reading of the tree's ambiguous forms, the usual one first. Forms of one kind are all read alike."""
    found: dict[Term, Reading] = {}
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
            found.setdefault(term, Reading(term, context.choices, context.remarks, context.labels))
        settled = dict(current.choices)
        for kind, taken in context.choices.items():
            if kind not in settled:
                others = [option for option in AMBIGUITIES[kind][0] if option != taken]
                waiting += [replace(current, choices={**settled, kind: option}) for option in others]
                settled[kind] = taken
    if not found:
        raise errors[0]
    return list(found.values())
