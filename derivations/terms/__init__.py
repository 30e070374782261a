"""Terms, the settings in which they have a meaning, and how they are written."""

from derivations.terms.printing import to_text_or_key
from derivations.terms.term import Term

# The printers build terms, so `term.py` cannot import them. The two are joined here, once.
Term.__repr__ = to_text_or_key  # type: ignore[method-assign, assignment]
