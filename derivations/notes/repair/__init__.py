"""Phase 6: small edits to the author's own text, tried until one makes a false step true."""

from derivations.notes.repair.edits import EditSize
from derivations.notes.repair.step_repair import ProvedRepair, repair_step

__all__ = ["EditSize", "ProvedRepair", "repair_step"]
