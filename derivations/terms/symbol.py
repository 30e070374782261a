r"""The name of a symbol, as a value with parts.

>>> slope = Symbol(r"\beta", below="1").with_accent(HAT)
>>> print(slope)
\hat{\beta}_{1}
>>> slope.letter, slope.below
('\\beta', '1')
"""

from __future__ import annotations

import re
from functools import cached_property, lru_cache

HAT, BAR, TILDE = r"\hat", r"\bar", r"\tilde"

_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}"
_SCRIPTED = re.compile(rf"([^_^]+)(?:_{_GROUP})?(?:\^{_GROUP})?")
_ACCENTED = re.compile(r"(\\(?:hat|tilde|bar|check|breve|dot|ddot|acute|mathring))\{(.+)\}")


class Symbol(str):
    r"""A letter or word with its accents (outermost first), subscript and superscript label.

    In a script, # stands for an index: the sequence x_i is `x_{#}`. A font that is part of the name, as in
    `\mathcal{L}`, is part of the letter. As a string it is its one LaTeX spelling, by which it is compared and sorted.
    """

    letter: str
    accents: tuple[str, ...]
    below: str
    above: str

    def __new__(cls, letter: str, accents: tuple[str, ...] = (), below: str = "", above: str = "") -> Symbol:
        return _made(letter, accents, below, above)

    def __reduce__(self) -> tuple[type[Symbol], tuple[object, ...]]:
        return Symbol, (self.letter, self.accents, self.below, self.above)

    @cached_property
    def accent(self) -> str:
        """The outermost accent, or an empty string."""
        return self.accents[0] if self.accents else ""

    @cached_property
    def slots(self) -> int:
        """The number of indices that the symbol takes, which is the count of # in it: 1 for x_{#}, 0 for σ."""
        return self.count("#")

    @cached_property
    def is_capital(self) -> bool:
        """True if the symbol's letter, Latin or Greek, is a capital."""
        return self.letter.lstrip("\\")[:1].isupper()

    @cached_property
    def is_greek(self) -> bool:
        r"""True if the symbol's letter is a bare LaTeX command, such as \beta."""
        return self.letter.startswith("\\") and self.letter[1:].isalpha()

    @cached_property
    def is_word(self) -> bool:
        """True if the symbol's name, apart from accents and scripts, is several letters, as SSE is."""
        return len(self.letter) > 1 and self.letter.isalpha()

    def with_letter(self, letter: str) -> Symbol:
        """Return the symbol with another letter, and the same accents and scripts."""
        return _made(letter, self.accents, self.below, self.above)

    def with_accent(self, accent: str) -> Symbol:
        """Return the symbol with this accent in place of its own. An empty string takes the accents off."""
        return _made(self.letter, (accent,) if accent else (), self.below, self.above)

    def with_below(self, below: str) -> Symbol:
        """Return the symbol with this subscript. An empty string takes the subscript off."""
        return _made(self.letter, self.accents, below, self.above)

    def with_above(self, above: str) -> Symbol:
        """Return the symbol with this superscript label. An empty string takes the label off."""
        return _made(self.letter, self.accents, self.below, above)

    @cached_property
    def whole(self) -> Symbol:
        """The symbol without the index places (#) of its subscript: x for x_{#}, and x_{1} for x_{#1}."""
        return self.with_below(self.below.replace("#", "").strip(","))

    @cached_property
    def member(self) -> Symbol:
        """The symbol with an index place (#) put at the front of its subscript: x_{#}, which is x_i, for x."""
        return self.with_below("#" + self.below)

    @cached_property
    def bare(self) -> Symbol:
        """The symbol with no subscript, as a sentence speaks of a variable: X for X_{#} and X_{1}."""
        return self.with_below("")

    @cached_property
    def other_case(self) -> Symbol:
        """The symbol with its letter in the other case: X for x, x for X. A Greek letter or a word is unchanged."""
        return self.with_letter(self.letter.swapcase()) if len(self.letter) == 1 else self


@lru_cache(maxsize=1 << 14)
def _made(letter: str, accents: tuple[str, ...], below: str, above: str) -> Symbol:
    """Return the symbol with these parts. It is cached because every term that is read builds the same few."""
    stem = "".join(f"{accent}{{" for accent in accents) + letter + "}" * len(accents)
    made = str.__new__(Symbol, stem + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else ""))
    made.letter, made.accents, made.below, made.above = letter, accents, below, above
    return made


def symbol(spelling: str) -> Symbol:
    r"""Parse a LaTeX spelling with braced scripts, such as `\hat{\beta}_{1}`, into a `Symbol`.

    An argument that is already a `Symbol` is returned as it is.
    """
    return spelling if isinstance(spelling, Symbol) else _spelled(spelling)


@lru_cache(maxsize=1 << 12)
def _spelled(spelling: str) -> Symbol:
    if (scripted := _SCRIPTED.fullmatch(spelling)) is None:
        return Symbol(spelling)
    letter, accents = scripted[1], []
    while accented := _ACCENTED.fullmatch(letter):
        accents.append(accented[1])
        letter = accented[2]
    return Symbol(letter, tuple(accents), scripted[2] or "", scripted[3] or "")
