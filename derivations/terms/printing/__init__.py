r"""Writing terms: as LaTeX that reads back to the same value, and as Unicode for a terminal.

>>> from derivations.terms.models import Sxx, x, x_bar
>>> print(to_latex((x - x_bar) / Sxx), " and ", to_text((x - x_bar) / Sxx))
\frac{x_i - \bar{x}}{S_{xx}}  and  (xᵢ − x̄) / Sxx
"""

from functools import lru_cache

from derivations.terms.printing.formats import LATEX, TEXT
from derivations.terms.printing.style import DEFAULT_STYLE, PrintStyle
from derivations.terms.printing.writer import TermWriter
from derivations.terms.term import Term

__all__ = ["DEFAULT_STYLE", "LATEX_SIGNS", "TEXT_SIGNS", "PrintStyle", "to_latex", "to_text", "to_text_or_key"]

# The sign of each operator, by the operator's name: LATEX_SIGNS["<="] is \leq.
LATEX_SIGNS, TEXT_SIGNS = LATEX.signs, TEXT.signs


# A report prints the same few definitions at step after step, so both printers remember their latest terms.
@lru_cache(maxsize=1024)
def to_latex(term: Term) -> str:
    """Return the term as LaTeX for amsmath and amssymb. No command in it comes from a user's text.

    Raises LookupError for an operator that has no written form, such as one that only the kernel builds.
    """
    return TermWriter(LATEX, term.free).text(term)


@lru_cache(maxsize=1024)
def to_text(term: Term) -> str:
    """Return the term as one line of Unicode. Raises LookupError as `to_latex` does."""
    return TermWriter(TEXT, term.free).text(term)


def to_text_or_key(term: Term) -> str:
    """Return the term as one line of Unicode or, if it has no written form, as its raw tree (`Term.key`).

    This is the `repr` of a term.
    """
    try:
        return to_text(term)
    except (AttributeError, LookupError):
        return term.key
