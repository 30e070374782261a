"""Small pieces of English: lists and plurals."""

from collections.abc import Iterable

from derivations.document import Inline


def separated(phrases: list[list[Inline]], separator: str, last: str | None = None) -> list[Inline]:
    """Return the phrases, each a list of words and maths, as one flat list with `separator` between them.

    If `last` is given, it goes before the final phrase instead, as " and " does in "a, b and c".
    """
    joined: list[Inline] = []
    for position, phrase in enumerate(phrases):
        if position:
            joined.append(last if last is not None and position == len(phrases) - 1 else separator)
        joined += phrase
    return joined


def in_a_list(words: Iterable[str]) -> str:
    """Join one or more words as an English list: "a, b and c"."""
    *earlier, last = words
    return f"{', '.join(earlier)} and {last}" if earlier else last


def counted(count: object, noun: str) -> str:
    """Return the count with the noun, which gets an s unless the count is 1: "1 point", "3 points"."""
    return f"{count} {noun}" if str(count) == "1" else f"{count} {noun}s"
