"""Writes the kernel's normal forms so that `numeric` can evaluate them."""

from derivations.terms.operators import Op
from derivations.terms.term import node, rewrite, with_customary_indices


def written(normal_form):
    """Return the term without `Op.ORDER`, the sign of b - a for whole numbers a and b, which only the kernel knows."""

    def spelled(term):
        if term.op != Op.ORDER:
            return term
        gap = term.args[1] - term.args[0]
        return (node(Op.ABS, gap + 1) - node(Op.ABS, gap - 1)) / 2

    return with_customary_indices(rewrite(normal_form, spelled))
