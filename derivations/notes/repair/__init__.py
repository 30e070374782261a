"""Repairs: small edits to the author's own text, tried until one makes a false step true."""

from derivations.notes.repair.edits import Size
from derivations.notes.repair.search import MAX_TRIES, Around, Repair, Source, repair

__all__ = ["MAX_TRIES", "Around", "Repair", "Size", "Source", "repair"]
