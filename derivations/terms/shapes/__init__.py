"""The shapes of terms: which letters are matrices or vectors, and with how many rows and columns.

`infer` finds them from how the letters are used. A capital is a matrix, and a small letter a column or a number,
whichever fits. Sizes are left as general as the claim allows, so that what is proved holds for every shape in which
the claim has a meaning. `shape_of` then gives the shape of any term in the setting that `infer` returned.
"""

from derivations.terms.shapes.errors import ShapeError
from derivations.terms.shapes.inference import capitals_as_matrices, infer
from derivations.terms.shapes.search import shape_of

__all__ = ["ShapeError", "capitals_as_matrices", "infer", "shape_of"]
