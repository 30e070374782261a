"""What a theorem takes its symbols to be: random or fixed, positive, matrices, or sizes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from derivations.terms.operators import Op
from derivations.terms.setting import Setting
from derivations.terms.term import Shape, Term, sorted_by_key


@dataclass(frozen=True, repr=False)
class Declarations:
    """What a theorem takes its symbols to be: random or fixed, positive, matrices of some shape, or whole-number sizes.

    These are its hypotheses that are neither assumptions nor definitions. Symbols are given by name.
    """

    # Every symbol of the theorem that has no definition and no equation is in one of these two.
    random: frozenset[str]
    fixed: frozenset[str]
    positive: frozenset[str]
    # The rows and columns of each matrix. Every other symbol is a number.
    shapes: tuple[tuple[str, Shape], ...]
    # These are whole numbers, at least 1.
    sizes: tuple[Term, ...]
    # A free index runs over 1..sample_size, unless `ranges` gives its name another size.
    sample_size: Term
    ranges: tuple[tuple[str, Term], ...]

    @staticmethod
    def of(names: frozenset[str], sizes: Iterable[Term], setting: Setting) -> Declarations:
        """Return the `Declarations` that the setting makes about the symbols in `names`: random, fixed and so on.

        The setting's sample size and index ranges are copied, and the symbols in those and in the matrices' shapes
        count as named too. `sizes` are terms known to be whole numbers, such as n. Those that are not plain numbers,
        and use only the named symbols, are kept.
        """
        shapes = tuple((name, shape) for name, shape in setting.shapes.items() if name in names)
        dimensions = [setting.size, *setting.ranges.values(), *[side for _, shape in shapes for side in shape]]
        names = names.union(*[size.names for size in dimensions])
        return Declarations(
            random=names & setting.random,
            fixed=names.difference(setting.random, setting.definitions, setting.equations),
            positive=names & setting.positive,
            shapes=shapes,
            sizes=tuple(sorted_by_key(size for size in sizes if size.op != Op.NUM and size.names <= names)),
            sample_size=setting.size,
            ranges=tuple(setting.ranges.items()),
        )

    def as_setting(self) -> Setting:
        """Return a Setting that has just these declarations, with no assumption and no definition."""
        # A setting says that a term is a size by letting an index range over it. No user can write these indices.
        unnamed = {f"#size {size.key}": size for size in self.sizes}
        return Setting(
            random=self.random,
            fixed=self.fixed,
            positive=self.positive,
            shapes=dict(self.shapes),
            size=self.sample_size,
            ranges=dict(self.ranges) | unnamed,
        )

    def __repr__(self) -> str:
        kinds = {"random": self.random, "fixed": self.fixed, "positive": self.positive}
        parts = [f"{kind}: {', '.join(sorted(names))}" for kind, names in kinds.items() if names]
        parts += [f"{name} is {height!r} × {width!r}" for name, (height, width) in self.shapes]
        parts += [f"{name} runs to {size!r}" for name, size in self.ranges]
        parts.append(f"sizes: {', '.join(map(repr, self.sizes)) or 'none'}")
        parts.append(f"other indices run to {self.sample_size!r}")
        return f"Declarations({'; '.join(parts)})".replace("#", "i")
