"""The width of text in a terminal, for everything that lines up columns."""

from unicodedata import category, east_asian_width

# Accents and other marks, which sit on the letter before them, and invisible format characters.
_NO_WIDTH = ("Mn", "Me", "Cf")


def display_width(text: str) -> int:
    """Return the number of terminal cells that one line of text takes.

    >>> display_width("β̂₁"), display_width("身長")
    (2, 4)
    """
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text if category(each) not in _NO_WIDTH)
