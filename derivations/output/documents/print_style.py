"""Marking all the maths of a document with the print style of a course's notation."""

from dataclasses import fields, is_dataclass, replace
from typing import TypeVar, cast

from derivations.terms.printing import DEFAULT_STYLE, PrintStyle
from derivations.terms.term import Term

DocumentPart = TypeVar("DocumentPart")


def in_print_style(part: DocumentPart, style: PrintStyle) -> DocumentPart:
    """Return a document, or any part of one, with all its formulas set to print in a course's notation, `style`.

    The original is not changed. With the default style, it is returned as it is.
    """
    if style == DEFAULT_STYLE:
        return part
    if isinstance(part, Term):
        return cast(DocumentPart, style.applied_to(part))
    if isinstance(part, list | tuple):
        return cast(DocumentPart, [in_print_style(each, style) for each in part])
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{field.name: in_print_style(getattr(part, field.name), style) for field in fields(part)})
    return part
