"""Small pieces of English: lists and plurals."""

import re
from collections.abc import Iterable

from derivations.document import Inline

_IRREGULAR_PLURALS = {"foot": "feet", "person": "people", "child": "children", "man": "men", "woman": "women"}
_OWN_PLURALS = frozenset(["percent", "yen", "yuan", "hertz", "horsepower", "fahrenheit", "mol", "min", "sec"])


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


def plural(noun: str) -> str:
    """Return the plural of a noun or a unit: "square feet", "miles per gallon".

    One that is plural already, or is a symbol such as kg or %, stays as it is.
    """
    head, *rest = re.split(r"( (?:per|of|a|an|in) | ?[/(])", noun, maxsplit=1)
    before, space, word = head.rpartition(" ")
    is_word = re.fullmatch(r"[A-Za-z][a-z-]{2,}", word) and re.search("[aeiouy]", word.lower())
    is_plural = re.search(r"(?<!s)s$", word) or word in _IRREGULAR_PLURALS.values() or word.lower() in _OWN_PLURALS
    if not is_word or is_plural or noun.startswith("per ") or before in ("degree", "degrees"):
        return noun
    if word in _IRREGULAR_PLURALS:
        word = _IRREGULAR_PLURALS[word]
    elif re.search("[^aeiou]y$", word):
        word = f"{word[:-1]}ies"
    else:
        word += "es" if word.endswith(("s", "x", "ch", "sh")) else "s"
    return "".join([before, space, word, *rest])


def counted(count: object, noun: str) -> str:
    """Return the count with the noun, which is plural unless the count is 1: "1 point", "3 points"."""
    return f"{count} {noun if str(count) == '1' else plural(noun)}"
