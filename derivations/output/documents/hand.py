"""A document with all its maths in one course's hand."""

from dataclasses import fields, is_dataclass, replace
from typing import TypeVar, cast

from derivations.terms.printing import DEFAULT_STYLE, PrintStyle
from derivations.terms.term import Term

Part = TypeVar("Part")


def in_hand(part: Part, hand: PrintStyle) -> Part:
    """A document, or any part of one, with each term marked to be written in this hand."""
    if hand == DEFAULT_STYLE:
        return part
    if isinstance(part, Term):
        return cast(Part, hand.writing(part))
    if isinstance(part, list | tuple):
        return cast(Part, [in_hand(each, hand) for each in part])
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{field.name: in_hand(getattr(part, field.name), hand) for field in fields(part)})
    return part
