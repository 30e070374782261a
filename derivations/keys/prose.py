"""An instructor's own sentences, with maths between dollar signs."""

import re
from fractions import Fraction

from derivations.claims import links, read
from derivations.document import Inline, Paragraph, numeral
from derivations.errors import InputError
from derivations.keys.phrases import separated
from derivations.terms.notation import Notation
from derivations.terms.operators import Op
from derivations.terms.term import Term, rewrite

# As in pandoc, a dollar opens maths only if no space follows it, and closes it only if no digit does.
_MATHS = re.compile(r"(?<!\\)\$(?!\s)([^$]+?)(?<![\s\\])\$(?!\d)")


class ProseReader:
    """Parses an instructor's text, with $…$ maths in the course's notation, into words and terms.

    Results are cached.
    """

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self._sentences: dict[str, list[Inline]] = {}

    def sentence(self, text: str) -> list[Inline]:
        """Return the text as one list of strings and terms, with each $…$ read as maths and line breaks made spaces.

        Raises InputError if what stands between dollars is not maths.
        """
        if text not in self._sentences:
            parts: list[Inline] = []
            for position, piece in enumerate(_MATHS.split(" ".join(text.split()))):
                is_maths = position % 2 == 1
                parts += self._maths(piece) if is_maths else [piece.replace(r"\$", "$")]
            self._sentences[text] = parts
        return self._sentences[text]

    def paragraphs(self, text: str) -> list[Paragraph]:
        """Return a paragraph for each part of a text that blank lines set apart."""
        return [Paragraph(self.sentence(part)) for part in re.split(r"\n\s*\n", text) if part.strip()]

    def _maths(self, tex: str) -> list[Inline]:
        try:
            relations = links(read([tex], (), self.notation.setting("none")).terms[0])
        except InputError as error:
            raise InputError(f"cannot read ${tex}$ as maths (write \\$ for a dollar sign): {error}") from None
        return separated([[_with_decimals(relation, tex)] for relation in relations], " and ")


def _with_decimals(term: Term, tex: str) -> Term:
    """The term, with each number that its source `tex` has as a decimal printed in that way, and not as a fraction."""
    decimals = {Fraction(digits): digits for digits in re.findall(r"[0-9]*\.[0-9]+", tex.replace("{,}", "."))}

    def as_typed(part: Term) -> Term:
        if part.op != Op.NUM or part.data.denominator == 1 or abs(part.data) not in decimals:
            return part
        return numeral(decimals[part.data]) if part.data > 0 else -numeral(decimals[-part.data])

    return rewrite(term, as_typed)
