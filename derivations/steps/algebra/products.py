"""Products as a number times powers, the written size of a term, and the order in which factors are written."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing.writer import SAMPLE_SIZES
from derivations.terms.term import ONE, Term, fresh_index, index, rewrite, substitute

# Operators whose argument follows them, so that they are written last in a product.
TRAILING_OPERATORS = MOMENTS | {Op.SUM, Op.PROD, Op.DIFF, Op.TRACE, Op.PLIM}


class Product(NamedTuple):
    """A number (`scale`), times powers of scalars (`powers`), times matrices in their order (`word`).

    A base may occur with both a positive and a negative power, so x/x is not cancelled.
    """

    scale: int | Fraction = 1
    powers: tuple[tuple[Term, int], ...] = ()
    word: tuple[Term, ...] = ()

    def times(self, other: Product) -> Product:
        """Return this product times the other, with nothing merged or cancelled."""
        return Product(self.scale * other.scale, self.powers + other.powers, self.word + other.word)

    def to_power(self, exponent: int) -> Product:
        """Return the product to a whole power. It must hold no matrix."""
        scale = self.scale if self.scale == 1 else Fraction(self.scale) ** exponent
        return Product(scale, tuple((base, power * exponent) for base, power in self.powers))

    def split_by(self, varies: Callable[[Term], bool]) -> tuple[Product, Product, Product]:
        """Split the product into three, (constant, varying, constant on the right), whose product in that order it is.

        `varies` says whether a factor varies. The first has the numeric coefficient, the constant scalars and the
        constant matrices before the varying ones. The second has the varying factors, and any constant matrix between
        two of them. The third has the constant matrices after them. An empty part is the product 1.
        """
        moving = [at for at, factor in enumerate(self.word) if varies(factor)]
        start, end = (moving[0], moving[-1] + 1) if moving else (len(self.word), len(self.word))
        fixed = tuple(pair for pair in self.powers if not varies(pair[0]))
        inside = tuple(pair for pair in self.powers if varies(pair[0]))
        return (
            Product(self.scale, fixed, self.word[:start]),
            Product(powers=inside, word=self.word[start:end]),
            Product(word=self.word[end:]),
        )

    @property
    def bases(self) -> tuple[Term, ...]:
        """The product's factors without their exponents or the numeric coefficient: (x, y) for 3x²y."""
        return (*[base for base, _ in self.powers], *self.word)


def is_deviation(term: Term) -> bool:
    """True if the term is a symbol less a mean, such as xᵢ - x̄. Such a bracket is usually kept whole."""
    match term:
        case Term(Op.ADD, (Term(Op.SYM), Term(Op.NEG, (Term(Op.MEAN),)))):
            return True
        case Term(Op.ADD, (Term(Op.SYM | Op.MEAN), Term(Op.NEG, (Term(Op.NAMED, _, name),)))):
            return bool(name.startswith(r"\bar"))
    return False


def is_full_sum(term: Term) -> bool:
    """True if the term is a Σ that starts at 1 and has no condition such as j ≠ i. Its upper limit may be anything."""
    return term.op == Op.SUM and term.args[2] is ONE and len(term.args) == 4


@lru_cache(maxsize=16384)
def size(term: Term) -> int:
    """Return roughly how many characters of maths it takes to write the term. A symbol counts as one."""
    if term.op in (Op.SYM, Op.NUM, Op.NAMED) or (term.op == Op.MEAN and term.args[0].op == Op.SYM):
        return 1
    parts = [term.args[0], *term.args[4:]] if term.op in (Op.SUM, Op.PROD) else term.args
    own = {Op.MUL: 0, Op.NEG: 0, Op.POW: 0, Op.ADD: len(parts) - 1, Op.SUM: 2}.get(term.op, 1)
    return own + sum(map(size, parts))


def small_integer(term: Term) -> int | None:
    """Return the term's value if it is a whole number between -64 and 64, and otherwise None."""
    if term.op == Op.NEG:
        return None if (value := small_integer(term.args[0])) is None else -value
    return int(term.data) if term.op == Op.NUM and term.data.denominator == 1 and abs(term.data) <= 64 else None


@lru_cache(maxsize=4096)
def factor_order(base: Term) -> tuple[float, str]:
    """Return the sort key that puts the factors of a product in a textbook's order, as in n σ² x̄ Sxx xᵢ.

    Counts such as n come first, then constants and parameters, then statistics, and then factors with a free index.
    Operators such as Σ and E come last. The key is a pair: the rank of the factor's kind, and a name to break ties.
    """
    if base.op in TRAILING_OPERATORS:
        return 7 + (base.op in MOMENTS), ""
    is_a_count = base.names & {*SAMPLE_SIZES} and base.names <= {*SAMPLE_SIZES, "p", "k"}
    # A lone T is as often a variable as a number of periods.
    if base.op == Op.PI or (is_a_count and base.data != "T"):
        return 0.1 * (base.op == Op.ADD), ""
    symbol = base.args[0] if is_deviation(base) or base.op == Op.MEAN else base
    # Within a kind the order is alphabetical, with Greek last and accents ignored.
    name = re.sub(r"\\(?:hat|tilde)\{", "", symbol.data).replace("\\", "~") if symbol.op in (Op.SYM, Op.NAMED) else "~~"
    if base.op in (Op.SYM, Op.NAMED) and not base.free and (base.op == Op.NAMED or not base.args):
        return (1, "") if name[0] == "~" else (4 if name[0].isupper() else 0.5 if name[0] < "u" else 2, name)
    return 6 if base.free else 5 if base.op == Op.ADD else 3, name.lower()


def positive_first(parts: Sequence[Product]) -> list[Product]:
    """Return the summands with the first positive one moved to the front, and the others in their order."""
    first = next((at for at, part in enumerate(parts) if part.scale > 0), 0)
    return [*parts[first : first + 1], *parts[:first], *parts[first + 1 :]]


def summed_over_other_letters(term: Term, taken: frozenset[Term]) -> Term:
    """Return the term with a fresh summation index in each Σ whose index is in `taken`: Σⱼ xⱼ for Σᵢ xᵢ."""

    def relettered(part: Term) -> Term:
        if part.op != Op.SUM or part.args[1] not in taken:
            return part
        letter = {part.args[1]: fresh_index(taken | part.args[0].free | {index("i")})}
        return part.with_args(substitute(arg, letter) for arg in part.args)

    return rewrite(term, relettered)
