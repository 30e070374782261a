"""Terms, the settings in which they have a meaning, and how they are written."""

from derivations.terms.printing import to_text_or_key
from derivations.terms.term import Term

# A term shows itself as a formula, in a notebook and in a failing test. The printer that knows how builds terms as it
# goes (it renames bound indices, and writes out means and coefficients), so `term.py` cannot import it without a
# circle. Every import of a term passes through this file, so the two are joined here.
Term.__repr__ = to_text_or_key  # type: ignore[method-assign, assignment]
