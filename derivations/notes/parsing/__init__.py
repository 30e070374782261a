"""Phase 1: split a document into sentences, formulas and relation signs. No word is interpreted here."""

from derivations.notes.parsing.lowering import parse_document

__all__ = ["parse_document"]
