"""Arranging a quotient of polynomials as a textbook would: in factors, by parameters, or in centred sums."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations, product
from math import comb, prod

from derivations.kernel.scalar.ratio import Ratio, Ring
from derivations.kernel.work_limits import OutOfReachError
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product, is_deviation, is_full_sum
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import (
    ONE,
    ZERO,
    Term,
    add,
    fresh_index,
    mean,
    mul,
    node,
    num,
    sorted_by_key,
    substitute,
    total,
)

# Past this many monomials no arrangement is short, so none is looked for.
MOST_MONOMIALS, _MOST_ARRANGED, _MOST_GROUPED = 120, 24, 8
_BASES_TRIED, _FEW_MONOMIALS, _FEW_ATOMS, _HIGHEST_MOMENT = 3, 5, 5, 8
_ORDERS = range(3, _HIGHEST_MOMENT + 1)


def is_parameter(atom: Term) -> bool:
    """True for a symbol whose LaTeX name starts with a backslash, such as β₁ or σ, which is taken to be a parameter."""
    return atom.op == Op.SYM and atom.data.startswith("\\")


class Arranger:
    """Rearranges scalar terms into short equal forms, by way of quotients of polynomials (`Ratio`s).

    `ratio` turns a term into such a quotient, in which each symbol, sum, moment and deviation xᵢ - x̄ is one variable.
    `arranged` and `factored` turn it back into a term. `question` is the formula being worked on: a bracket that occurs
    in it keeps the order that it has there.
    """

    def __init__(self, context: RuleContext, question: Term) -> None:
        self._context, self._ring = context, Ring()
        self._atoms: dict[Term, Term] = {}
        # The arrangements of one value share most of their parts, so each is kept, under its spelling.
        self._polynomials: dict[str, Term] = {}
        self._products: dict[tuple[object, ...], Term] = {}
        meanings = [
            meaning.body
            for name in sorted(context.setting.names_used_by(question))
            if (meaning := context.setting.meaning(name))
        ]
        # A bracket that the question has is written as the question writes it.
        self._brackets = {
            context.fingerprint(part): part
            for term in [*meanings, question]
            for part in term.walk()
            if part.op == Op.ADD and part.args[0].op != Op.NEG
        }

    def ratio(self, term: Term, values: Mapping[Term, Ratio] | None = None) -> Ratio:
        """Return the term as a quotient of polynomials in its symbols, sums and moments.

        `values` replaces some of those, each keyed by its `Algebra.canonical` form. Raises OutOfReachError for a
        matrix.
        """

        def of_base(base: Term) -> Ratio:
            if base.op == Op.ADD and not is_deviation(base):
                return self.ratio(base, values)
            return (values or {}).get(self._context.canonical(base)) or self._atom(base)

        if self._context.is_matrix(term):
            raise OutOfReachError("matrices do not commute")
        return self._ring.sum(
            self._ring.product(
                [self._ring.number(part.scale), *[of_base(base) ** power for base, power in part.powers]]
            )
            for part in self._context.summands(term)
        )

    def factors(self, term: Term) -> list[Term]:
        """Return the distinct irreducible factors of the term's numerator, the shortest first.

        Their powers and any numeric factor are left out. Raises OutOfReachError for a matrix.
        """
        primes = [self._ring.primes[prime] for prime, power in self.ratio(term).factors()[1].items() if power > 0]
        return sorted(map(self._polynomial, primes), key=self._context.size)

    def _atom(self, base: Term) -> Ratio:
        return self._ring.atom(self._atoms.setdefault(self._context.canonical(base), base))

    def textbook(self, raw: Term) -> Iterator[Term]:
        """Yield equal forms of `raw`, an expression in plain sums such as Σx², written as a textbook might.

        Some forms keep the sums, and others write them as means and centred sums: Σx² - (Σx)²/n may become Sxx. One may
        use moments about the mean for E[x³] and the like. The caller chooses among them.
        """
        raw = self._tidied(raw)
        value = self.ratio(raw)
        values = [value, *self._in_central_moments(raw, value)]
        if others := self._in_centred_sums(raw, value):
            # Arranging is slow, and what has many more monomials will not come out shorter.
            values += sorted(others, key=self._monomials)[:_BASES_TRIED]
            most = max(2 * min(map(self._monomials, values)), _FEW_MONOMIALS)
            values = [each for each in values if self._monomials(each) <= most]
        return map(self.arranged if min(map(self._monomials, values)) <= _MOST_ARRANGED else self.factored, values)

    def _in_central_moments(self, raw: Term, value: Ratio) -> list[Ratio]:
        """The value with each E[x³], E[x⁴] and so on in moments about the mean, if the mean then drops out."""
        context, central, means = self._context, {}, set()
        for atom in value.atoms():
            match atom:
                case Term(Op.E, (Term(Op.POW, (Term(Op.SYM) as member, Term(Op.NUM, _, order))),)) if order in _ORDERS:
                    laws = [context.assumptions_about((kind,), member.names) for kind in ("mean", "variance")]
                    mu, spread = (facts[0].value if facts and not facts[0].given else None for facts in laws)
                    if mu and spread and mu.names and not (mu.free or spread.free):
                        k = int(order)
                        moments = [ONE, ZERO, spread, *[node(Op.E, (member - mu) ** j) for j in range(3, k + 1)]]
                        parts = [comb(k, j) * mu ** (k - j) * moment for j, moment in enumerate(moments)]
                        central[context.canonical(atom)] = self.ratio(add(*parts))
                        means.add(mu)
        moved = self.ratio(raw, central) if central else value
        return [moved] if central and means.isdisjoint(moved.atoms()) else []

    def _in_centred_sums(self, raw: Term, value: Ratio) -> list[Ratio]:
        """Return the value in means and centred sums, once for each choice of the sums to centre."""
        if len(value.top) > MOST_MONOMIALS:
            return []
        sums = [atom for atom in value.atoms() if is_full_sum(atom) and atom.args[3] is self._context.setting.size]
        # What stands in every sum is a weight, whose mean would say nothing.
        if (
            len(sums) > 1
            and frozenset.intersection(*[s.args[0].names for s in sums])
            and self._context.setting.size not in value.atoms()
        ):
            return []
        shape, n = self._context.canonical, self._context.setting.size
        means = {shape(s): self.ratio(n * mean(s.args[0], s.args[1], n)) for s in sums if len(self._members(s)) == 1}
        centred = {shape(s): self.ratio(self._centred(s)) for s in sums if 1 < len(self._members(s)) <= _HIGHEST_MOMENT}
        centres = {s.args[0].data: mean(s.args[0], s.args[1], n) for s in sums if shape(s) in means}
        shifted = {
            shape(atom): self._atom(atom - centres[atom.data]) + self._atom(centres[atom.data])
            for atom in value.atoms()
            if atom.op == Op.SYM and atom.data in centres
        }
        counts = range(len(centred) + 1) if len(centred) <= 3 else (0, len(centred))
        choices = [chosen for count in counts for chosen in combinations(centred, count)] if means else []
        return [
            self.ratio(raw, means | {key: centred[key] for key in chosen} | points)
            for chosen in choices
            for points in ([{}, shifted] if shifted else [{}])
        ]

    def _monomials(self, value: Ratio) -> int:
        return sum(len(self._ring.primes[prime].top) for prime in value.factors()[1]) if value else 0

    def _tidied(self, term: Term) -> Term:
        """The kernel's term with the insides of its sums, roots and moments written as a textbook would."""

        def tidy(part: Term) -> Term | None:
            if part.op in (Op.SQRT, Op.LOG, Op.EXP):
                return part.with_args([min(self.textbook(part.args[0]), key=self._context.size)])
            if part.op == Op.SUM and not part.args[0].ops & {Op.SUM}:
                letter = {part.args[1]: fresh_index(part.free)}
                part = part.with_args(substitute(arg, letter) for arg in part.args)
                return part.with_args([self.arranged(self.ratio(self._tidied(part.args[0]))), *part.args[1:]])
            if part.op == Op.SUM:
                return self._in_deviations(part)
            return None

        return self._context.replaced(term, tidy)

    def _in_deviations(self, power_sum: Term) -> Term | None:
        """Σ 1/(n xᵢ - Σx) as (1/n) Σ 1/(xᵢ - x̄)."""
        context, (body, bound) = self._context, power_sum.args[:2]
        inner = [part for part in body.walk() if is_full_sum(part) and len(self._members(part)) == 1]
        body = substitute(body, {s: s.args[3] * mean(s.args[0], s.args[1], s.args[3]) for s in inner})
        if Op.SUM in body.ops:
            return None
        outside, inside, _ = context.product(self.arranged(self.ratio(body))).split_by(lambda base: bound in base.free)
        return context.multiplied(outside, power_sum.with_args([context.multiplied(inside), *power_sum.args[1:]]))

    def _members(self, power_sum: Term) -> list[Term]:
        """The sequences of which it sums the product, if it is as simple as that."""
        scale, powers, _ = self._context.product(power_sum.args[0])
        simple = scale == 1 and all(b.op == Op.SYM and b.args == power_sum.args[1:2] and p > 0 for b, p in powers)
        # A mean of standard deviations means nothing to a reader.
        simple = simple and power_sum.names.isdisjoint(self._context.setting.positive)
        return sorted_by_key(base for base, power in powers for _ in range(power)) if simple else []

    def _centred(self, power_sum: Term) -> Term:
        """Σ u v as S_uv + n ū v̄, and so on for more factors: each is its deviation plus its mean."""
        (_, bound, _, n), members = power_sum.args, self._members(power_sum)
        parts = []
        counts = Counter(members)
        for kept in product(*[range(count + 1) for count in counts.values()]):
            deviating = [member for member, times in zip(counts, kept, strict=True) for _ in range(times)]
            if len(deviating) != 1:
                ways = prod(map(comb, counts.values(), kept))
                centres = [mean(member, bound, n) for member in (counts - Counter(deviating)).elements()]
                parts.append(mul(ways, self._scatter(deviating, bound, n) if deviating else n, *centres))
        return add(*parts)

    def _scatter(self, members: list[Term], bound: Term, n: Term) -> Term:
        """The sum of the product of their deviations, under its name if it has one."""
        context = self._context
        scatter = total(context.multiplied(*[member - mean(member, bound, n) for member in members]), bound, n)
        if name := context.named_sums.get(context.canonical(scatter)):
            return name
        # Sxz for x and z, and S1y for the first regressor and y.
        found = [re.fullmatch(r"([A-Za-z])_\{#\}|[A-Za-z]_\{#?(\d)#?\}", member.data) for member in members]
        letters = "".join(match[1] or match[2] for match in found if match)
        free = len(letters) == len(members) == 2 and f"S_{{{letters}}}" not in context.setting.names
        return node(Op.NAMED, scatter, data=f"S_{{{letters}}}") if free else scatter

    def arranged(self, value: Ratio) -> Term:
        """Return a quotient of polynomials as a term, in the shortest of several layouts.

        Those are one factored fraction, a sum grouped by parameter or by powers, and a sum of simple fractions.
        """
        if len(value.top) > MOST_MONOMIALS:
            return value.term()
        forms = [self.factored(value)]
        if len(value.top) > 1:
            primes = [(self._ring.primes[prime], power) for prime, power in value.factors()[1].items() if power > 0]
            shared = self._ring.product(
                p**power for p, power in primes if len(p.top) == 1 and is_parameter(p.atoms()[0])
            )
            rest, outside = value * shared**-1, self.factored(shared)
            under = rest * rest.numerator**-1
            splits = [self._by_parameters(rest)]
            if rest.below:
                splits.append(self._added([self.factored(self._monomial(*each) * under) for each in rest.monomials()]))
            if 2 < len(rest.top) <= _MOST_GROUPED and len(atoms := rest.atoms()) <= _FEW_ATOMS:
                splits += [
                    self._by_powers(rest, atom) for atom in atoms if all(each.op not in MOMENTS for each in atoms)
                ]
            forms = [*[self._context.multiplied(outside, split) for split in splits if split], *forms]
        return min(forms, key=self._context.size)

    def _monomial(self, scale: Fraction, powers: tuple[tuple[Term, int], ...]) -> Ratio:
        return self._ring.product(
            [self._ring.number(scale), *[self._ring.atom(base) ** power for base, power in powers]]
        )

    def _by_parameters(self, value: Ratio) -> Term | None:
        """Return the value as a sum with one term for each product of parameters; None if there is only one."""
        below = {atom for prime in value.below for atom in self._ring.primes[prime].atoms()}
        groups = value.collect(lambda atom: is_parameter(atom) and atom not in below)
        if len(groups) < 2:
            return None
        return self._added(
            [self._context.multiplied(Product(powers=powers), self.arranged(part)) for powers, part in groups]
        )

    def _by_powers(self, value: Ratio, atom: Term) -> Term | None:
        """Return the value as a sum by powers of the atom, each in factors, as in Sxx + n (x̄ - a)²."""
        under = value * value.numerator**-1
        powers = value.numerator.in_powers_of(atom)
        parts = [self.factored(part * self._ring.atom(atom) ** power * under) for power, part in powers.items()]
        return self._added(parts) if len(parts) > 1 else None

    def _added(self, parts: list[Term]) -> Term:
        """Return the sum with positive terms before negative ones, and short before long: 1 + 1/n, 1 + ρ, but n + 1."""
        parts = [
            each for part in parts for each in (part.args if part.op == Op.ADD and not is_deviation(part) else [part])
        ]
        fractions = any(Op.DIV in part.ops for part in parts)
        if not fractions and all(part.names <= self._context.setting.size.names for part in parts):
            # A polynomial in n goes by falling powers, if it can begin without a minus sign.
            falling = sorted(parts, key=lambda part: -sum(power for _, power in self._context.product(part).powers))
            if falling[0].op != Op.NEG:
                return self._context.added(falling)
        number_last = not fractions and not all(name.startswith("\\") for part in parts for name in part.names)
        order = [(p.op == Op.NEG, p.op == Op.NUM and number_last, self._context.size(p), p.key) for p in parts]
        return self._context.added(part for _, part in sorted(zip(order, parts, strict=True), key=lambda pair: pair[0]))

    def _polynomial(self, prime: Ratio) -> Term:
        key = str(prime.top)
        if key not in self._polynomials:
            self._polynomials[key] = self._new_polynomial(prime)
        return self._polynomials[key]

    def _new_polynomial(self, prime: Ratio) -> Term:
        plain = self._added([self._context.multiplied(Product(scale, powers)) for scale, powers in prime.monomials()])
        forms = [self._brackets.get(self._context.fingerprint(plain)), plain, self._by_parameters(prime)]
        return min(filter(None, forms), key=self._context.size)

    def _is_customary(self, prime: Ratio, written: Term) -> bool:
        """True if a bracket is the usual way round: as the question has it, n - 1, or Sxx Szz - Sxz²."""
        if is_deviation(written) or self._context.fingerprint(written) in self._brackets:
            return True
        if written.names == self._context.setting.size.names:
            return written.args[0].op != Op.NUM
        if len(prime.top) != 2 or written.args[0].op == Op.NEG:
            return False
        return [scale > 0 for scale, powers in prime.monomials() if any(power == 2 for _, power in powers)] == [False]

    def factored(self, value: Ratio) -> Term:
        """Return a quotient of polynomials as one fraction, with its numerator and denominator factored."""
        key = str(value.top), *sorted(value.below.items())
        if key not in self._products:
            self._products[key] = self._new_product(value)
        return self._products[key]

    def _new_product(self, value: Ratio) -> Term:
        if not value:
            return num(0)
        scale, primes = value.factors()
        factors, loose = {}, []
        for number, power in sorted(primes.items()):
            prime = self._ring.primes[number]
            written = factors[number] = self._polynomial(prime)
            if written.op != Op.ADD or self._is_customary(prime, written):
                continue
            if self._is_customary(-prime, other := self._polynomial(-prime)):
                factors[number], scale = other, scale * (-1) ** abs(power)
            elif power % 2 and other.args[0].op != Op.NEG:
                loose.append((number, other))
        # A minus sign goes into a bracket that can be turned round.
        if scale < 0 and loose:
            factors[loose[0][0]], scale = loose[0][1], -scale
        powers = [self._context.product(written).to_power(primes[number]) for number, written in factors.items()]
        return self._with_roots_below(self._context.multiplied(Product(scale), *powers))

    def _with_roots_below(self, term: Term) -> Term:
        """Return √a / a as 1 / √a. The kernel keeps roots in the numerator, and a textbook does not."""
        context, forms = self._context, [term]
        whole = context.product(term)
        for root in [base for base, power in whole.powers if base.op == Op.SQRT and power == 1]:
            turned = tuple((base, -1 if base is root else power) for base, power in whole.powers)
            moved = whole._replace(powers=turned).times(context.product(context.cleaned(root.args[0])))
            forms.append(context.multiplied(context.merged(moved, cancel=True)))
        return min(forms, key=context.size)
