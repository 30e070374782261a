"""School algebra on terms as they are written: products, summands, brackets. Nothing here is trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, reduce
from itertools import chain
from math import prod

from derivations.steps.algebra.products import (
    TRAILING_OPERATORS,
    Product,
    factor_order,
    is_deviation,
    size,
    small_integer,
)
from derivations.terms.operators import BINDERS, MOMENTS, Op, Operator
from derivations.terms.setting import Setting
from derivations.terms.shapes import shape_of
from derivations.terms.term import NUMBER, ONE, ZERO, Shape, Term, add, at_index, index, mul, num

_ARITHMETIC = frozenset({Op.NUM, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW})
_MATRICES = frozenset({Op.IDENTITY, Op.ONES, Op.COLUMN, Op.DIAG, Op.MATRIX, Op.TRANSPOSE})
# How many of the first arguments are values, where not all are.
_CHANGEABLE = {Op.E: 1, Op.VAR: 1, Op.COV: 2, Op.DIFF: 1, Op.SUM: 1}
_PRIME, _MOST_BITS = 2**61 - 1, 256
# No board has room for a longer sum, or for a higher power multiplied out.
MOST_SUMMANDS, _HIGHEST_POWER = 30, 6


class Algebra:
    """Multiplies out, collects and compares terms as they are written, by elementary algebra alone.

    The setting says which symbols are matrices, and do not commute. The cached methods, such as `product` and
    `canonical`, are described at the private methods of the same name.
    """

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.is_matrix = cache(self._is_matrix)
        self.product = cache(self._product)
        self.canonical = cache(self._canonical)
        self._key_value = cache(self._value_of_key)
        self.size = size
        self.multiplied = cache(self._multiplied)
        self.merged = cache(self._merged)
        self._product_key = cache(self._key_of_product)
        self.summands = cache(self._summands)
        self.subterms = cache(self._subterms)
        self.by_operator = cache(self._by_operator)

    def release(self) -> None:
        """Free the object's caches by deleting all its attributes, after which it cannot be used.

        The caches refer back to the object, so only Python's slow cycle collector would otherwise free them.
        """
        vars(self).clear()

    def _is_matrix(self, term: Term) -> bool:
        """True if the term is written with matrices, so that its factors may not be reordered."""
        if term.op == Op.SYM:
            meaning = self.setting.definitions.get(term.data)
            return term.data in self.setting.shapes or bool(meaning and self.dimensions(meaning.body) != NUMBER)
        if term.op in (Op.TRACE, Op.DET, Op.ENTRY, Op.SQRT, Op.LOG, Op.COEF):
            return False
        return term.op in _MATRICES or any(map(self.is_matrix, term.args[:1] if term.op in MOMENTS else term.args))

    def dimensions(self, term: Term) -> Shape:
        """Return the term's numbers of rows and columns, as terms. A scalar has one of each."""
        return shape_of(term, self.setting) if self.is_matrix(term) else NUMBER

    def _product(self, term: Term) -> Product:
        """Return the term as a Product. A term that is no product is its own single factor."""
        match term:
            case Term(Op.NUM):
                return Product(int(term.data) if term.data.denominator == 1 else term.data)
            case Term(Op.NEG, (inner,)):
                return Product(-1).times(self.product(inner))
            case Term(Op.MUL, factors):
                return reduce(Product.times, map(self.product, factors))
            case Term(Op.DIV, (above, below)) if self.product(below).scale:
                under = Product(powers=((below, 1),)) if self.is_matrix(below) else self.product(below)
                return self.product(above).times(under.to_power(-1))
            case Term(Op.POW, (base, exponent)) if (power := small_integer(exponent)) is not None:
                if self.is_matrix(base):
                    return Product(word=(base,) * power if 0 < power <= _HIGHEST_POWER else (term,))
                if base.op == Op.SQRT and power % 2 == 0:
                    base, power = base.args[0], power // 2
                scale = self.product(base).scale
                small = abs(power) * (scale.numerator * scale.denominator).bit_length() <= _MOST_BITS
                if small and (scale or power > 0):
                    root = Product(powers=((base, 1),)) if self.is_matrix(base) else self.product(base)
                    return root.to_power(power)
        return Product(word=(term,)) if self.is_matrix(term) else Product(powers=((term, 1),))

    def _merged(self, product: Product, cancel: bool = False) -> Product:
        """Return the product with equal bases combined. Only with `cancel` does x²/x become x."""
        if len(product.powers) + len(product.word) < 2 and all(base.op != Op.SQRT for base, _ in product.powers):
            return product if all(power for _, power in product.powers) else Product(product.scale)
        powers: dict[tuple[Term, bool], tuple[Term, int]] = {}
        for base, power in product.powers:
            if base.op == Op.SQRT and power % 2 == 0:
                rest = product._replace(powers=tuple(pair for pair in product.powers if pair != (base, power)))
                times = power * product.powers.count((base, power))
                return self.merged(rest.times(self.product(base**times)), cancel)
            # No one writes n/n.
            key = self.canonical(base), cancel or power > 0 or base is self.setting.size
            first, so_far = powers.get(key, (base, 0))
            powers[key] = first, so_far + power
        word = tuple(factor for factor in product.word if factor.op != Op.IDENTITY) or product.word[:1]
        return Product(product.scale, tuple(pair for pair in powers.values() if pair[1]), word)

    def _multiplied(self, *parts: Product | Term) -> Term:
        """Return the product of the parts as a term, with its factors and its fraction in a textbook's order."""
        products = [self.product(part) if isinstance(part, Term) else part for part in parts]
        product = reduce(Product.times, products) if products else Product()
        scale, powers, word = self.merged(product)
        if not scale:
            return ZERO
        above = [num(abs(scale.numerator))] if abs(scale.numerator) != 1 else []
        below = [num(scale.denominator)] if scale.denominator != 1 else []
        after: list[Term] = []
        beside = MOMENTS if any(power < 0 and Op.SUM in base.ops for base, power in powers) else TRAILING_OPERATORS
        beside = (
            beside if not any(power < 0 and base.ops & {*MOMENTS, Op.PLIM} for base, power in powers) else frozenset()
        )
        for base, power in sorted(powers, key=lambda pair: factor_order(pair[0])):
            side = below if power < 0 else after if base.op in beside else above
            side.append(base if abs(power) == 1 else base ** abs(power))
        written = mul(*([mul(*above) / mul(*below)] if below else above), *after, *word)
        return -written if scale < 0 else written

    def _summands(self, term: Term, whole_deviations: bool = True) -> Sequence[Product]:
        """Return the term's summands as Products. With `whole_deviations`, xᵢ - x̄ counts as one summand."""
        product = self.product(term)
        alone = len(product.powers) + len(product.word) == 1 and abs(product.scale) == 1
        bracket = product.bases[0] if alone else ONE
        if bracket.op != Op.ADD or product.powers not in ((), ((bracket, 1),)):
            return [product] if product.scale else []
        if whole_deviations and is_deviation(bracket):
            return [product]
        parts = [part for arg in bracket.args for part in self.summands(arg, whole_deviations)]
        return parts if product.scale == 1 else [Product(-part.scale, part.powers, part.word) for part in parts]

    def added(self, parts: Iterable[Product | Term]) -> Term:
        """Return the sum of the parts as one flat term, without zeros.

        A deviation such as xᵢ - x̄ keeps its brackets.
        """
        terms = [self.multiplied(part) if isinstance(part, Product) else part for part in parts if part is not ZERO]
        terms = [t for part in terms for t in (part.args if part.op == Op.ADD and not is_deviation(part) else [part])]
        terms = [term for term in terms if term is not ZERO]
        return Term(Op.ADD, tuple(terms)) if len(terms) > 1 else add(*terms)

    def collected(self, parts: Iterable[Product]) -> list[Product]:
        """Return the summands with like terms added together, and without those that come to zero."""
        like: dict[object, Product] = {}
        for part in parts:
            part = self.merged(part, cancel=True)
            key = self._key(part)
            like[key] = like[key]._replace(scale=like[key].scale + part.scale) if key in like else part
        return [part for part in like.values() if part.scale]

    def _key(self, product: Product) -> object:
        """Return a value that is the same for like terms, such as 2xy and -yx."""
        return frozenset((self.canonical(b), power) for b, power in product.powers), tuple(
            map(self.canonical, product.word)
        )

    def multiplied_out(self, product: Product, opens: Callable[[Term], bool]) -> list[Product]:
        """Return the summands of the product, once each bracket for which `opens` is true is multiplied out.

        a (b + c) gives [ab, ac]. A bracket in a denominator, or to a power above 6, stays closed. If there would be
        more than `MOST_SUMMANDS` summands, the list has just the unchanged product.
        """
        factors = [Product(powers=(pair,)) for pair in product.powers] + [Product(word=(w,)) for w in product.word]
        found = [Product(product.scale)]
        for factor in factors:
            base, power = factor.powers[0] if factor.powers else (factor.word[0], 1)
            if base.op != Op.ADD or not 0 < power <= _HIGHEST_POWER or not opens(base):
                found = [part.times(factor) for part in found]
                continue
            inside = [part for arg in base.args for part in self.summands(arg)]
            inside = [piece for part in inside for piece in self.multiplied_out(part, opens)]
            for repeat in range(power):
                found = [part.times(piece) for part in found for piece in inside]
                found = self.collected(found) if repeat else found
                if len(found) > MOST_SUMMANDS:
                    return [product]
        return found

    def expanded(self, term: Term, opens: Callable[[Term], bool] = lambda _: True) -> Term:
        """Return the term with its brackets multiplied out: all of them, or those for which `opens` is true.

        Brackets inside a Σ, a moment or a denominator are left, as is a product that would grow too long. Like terms
        are collected only within a power, as in (a + b)².
        """
        return self.added(piece for part in self.summands(term) for piece in self.multiplied_out(part, opens))

    def rebuilt(self, term: Term, args: Sequence[Term]) -> Term:
        """Return the term with `args` as its arguments, tidied: zeros, factors of 1 and stacked fractions are removed.

        If `args` are the term's own arguments, it is returned untouched.
        """
        if tuple(args) == term.args:
            return term
        if term.op == Op.ADD:
            return self.added(args)
        if term.op in (Op.SUM, Op.TRANSPOSE, Op.TRACE, Op.MEAN, Op.E) and args[0] is ZERO:
            return ZERO
        changed = term.with_args(args)
        return self.multiplied(changed) if term.op in _ARITHMETIC else changed

    def with_powers(self, term: Term) -> Term:
        """Return the term with x x written as x². This is needed after two indices have been made the same."""
        term = term.with_args(map(self.with_powers, term.args)) if Op.MUL in term.ops else term
        return self.multiplied(term) if term.op == Op.MUL and len(set(term.args)) < len(term.args) else term

    def cleaned(self, term: Term) -> Term:
        """Return an equal term in which every product, at any depth, is tidied, with its factors in a textbook's order.

        x 2 x becomes 2x². Nested sums are flattened and zeros are dropped. Brackets are not multiplied out, and like
        terms are not collected.
        """
        term = self.map_parts(term, self.cleaned)
        return self.added(self.summands(term)) if term.op in _ARITHMETIC else term

    def replaced(self, term: Term, change: Callable[[Term], Term | None]) -> Term:
        """Return the term with each outermost subterm for which `change` gives a value replaced by that value.

        `change` returns None to leave a subterm and look inside it. Indices, limits, conditions and the insides of a
        name are not searched. The result is tidied as by `rebuilt`.
        """
        return change(term) or self.map_parts(term, lambda part: self.replaced(part, change))

    def map_parts(self, term: Term, change: Callable[[Term], Term]) -> Term:
        """Return the term with `change` applied to its immediate arguments, and the result tidied as by `rebuilt`.

        Indices, limits and conditions are left alone. A symbol, a name such as Sxz, or a mean such as x̄ is returned as
        it is.
        """
        parts = _changeable(term)
        return self.rebuilt(term, (*map(change, parts), *term.args[len(parts) :])) if parts else term

    def _subterms(self, term: Term) -> tuple[Term, ...]:
        """Return the subterms that a rule may change, outermost first."""
        return tuple(dict.fromkeys(chain([term], *map(self.subterms, _changeable(term)))))

    def _by_operator(self, term: Term) -> dict[Operator, list[Term]]:
        """Return the subterms that a rule may change, grouped by their operator."""
        places: dict[Operator, list[Term]] = {}
        for part in self.subterms(term):
            places.setdefault(part.op, []).append(part)
        return places

    def _canonical(self, term: Term) -> Term:
        """Return a key shared by terms that differ only in the order of summands and factors, or in a bound letter.

        The key is a term, but it is only to be compared, never printed.
        """
        if (term.op in _ARITHMETIC and self.product(term).bases != (term,)) or term.op == Op.ADD:
            parts = [self._product_key(self.merged(part)) for part in self.summands(term, whole_deviations=False)]
            return parts[0] if len(parts) == 1 else Term(Op.ADD, tuple(sorted(parts, key=id)))
        if term.op in BINDERS:
            letter = index(f"#{_height(term)}")
            term = term.with_args([at_index(arg, term.args[1], letter) for arg in term.args])
        args = [self.canonical(arg) for arg in term.args]
        if term.op == Op.DELTA or self._is_symmetric(term) or (term.op == Op.COV and not self.is_matrix(term)):
            args[:2] = sorted(args[:2], key=id)
        return term.with_args(args)

    def _is_symmetric(self, term: Term) -> bool:
        """True for a symbol such as hᵢⱼ, whose definition is the same with its two indices swapped."""
        meaning = self.setting.definitions.get(term.data) if term.op == Op.SYM and len(term.args) == 2 else None
        return bool(meaning and self.alike(meaning.body, meaning.at(meaning.head.args[::-1])))

    def _key_of_product(self, product: Product) -> Term:
        """A product's key is its number, then its powers in a fixed order, then its matrices in a bracket."""
        powers = [
            self.canonical(base) if power == 1 else self.canonical(base) ** num(power) for base, power in product.powers
        ]
        word = [self.canonical(factor) for factor in product.word]
        factors = [*sorted(powers, key=id), *([Term(Op.MUL, tuple(word))] if len(word) > 1 else word)]
        if len(factors) == 1 and product.scale == 1:
            return factors[0]
        return Term(Op.MUL, (num(product.scale), *factors))

    def _value_of_key(self, shape: Term) -> int:
        """Return a canonical key's value modulo a prime, with an arbitrary number for each symbol, sum and moment."""
        values = [self._key_value(arg) for arg in shape.args]
        match shape.op:
            case Op.ADD:
                return sum(values) % _PRIME
            case Op.NUM:
                return int(shape.data.numerator * _power(shape.data.denominator, -1)) % _PRIME
            case Op.MUL if shape.args[0].op == Op.NUM:
                return prod(values) % _PRIME
            case Op.POW if shape.args[1].op == Op.NUM:
                return _power(values[0], int(shape.args[1].data))
            case Op.SQRT:
                # So made, the root of a reciprocal is the reciprocal of the root.
                return (values[0] + 12345) * _power(_power(values[0], -1) + 12345, -1) % _PRIME
        if shape.op == Op.COV and not self.setting.shapes:
            values[:2] = sorted(values[:2])
        return pow(hash((shape.op, shape.data, *values)), 5, _PRIME)

    def fingerprint(self, term: Term) -> int:
        """Return a hash of the term's algebraic value: (a + b)² and a² + 2ab + b² get the same number.

        Terms that elementary algebra cannot turn into each other almost surely get different numbers.
        """
        return self._key_value(self.canonical(term))

    def alike(self, one: Term, other: Term) -> bool:
        """True if the terms differ at most in the order of summands and factors, or in the letter of a bound index."""
        return self.canonical(one) is self.canonical(other)


def _changeable(term: Term) -> tuple[Term, ...]:
    """Return the arguments that a rule may change: not indices, limits, conditions or the insides of a name."""
    if term.op in (Op.SYM, Op.NAMED) or (term.op == Op.MEAN and term.args[0].op == Op.SYM):
        return ()
    return term.args[: _CHANGEABLE.get(term.op)]


def _power(base: int, exponent: int) -> int:
    """Return the power modulo the prime. The inverse of zero is taken as zero."""
    return pow(base, exponent, _PRIME) if base % _PRIME else 0


@lru_cache(maxsize=4096)
def _height(term: Term) -> int:
    """Return how deeply the term's sums and other binders are nested."""
    return (term.op in BINDERS) + max([_height(arg) for arg in term.args if arg.ops & BINDERS], default=0)
