r"""A course's notation: one table of symbols that drives both reading and writing.

>>> from derivations.terms import models, printing
>>> printing.to_latex(notation("gujarati").written(notation("gujarati").term(models.Sxx * models.slope)))
'\\left( \\sum_{i=1}^n x_i^2 \\right) \\hat{\\beta}_2'
"""

from derivations.terms.notation.files import PRESETS, notation
from derivations.terms.notation.table import ROLES, Notation

__all__ = ["PRESETS", "ROLES", "Notation", "notation"]
