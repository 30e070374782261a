"""Expectations of normal forms. A moment that no assumption settles stays an atom."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from derivations.kernel import work_limits
from derivations.kernel.moments.conditioning import Conditioning, GivenTerms
from derivations.kernel.scalar.monomials import Monomial, product
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError, check_limit
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Definition, Kind
from derivations.terms.term import ONE, Term, mul, node, sorted_by_key, substitute

Factors = tuple[Term, ...]


def _blocks(factors: Factors) -> Iterator[tuple[Factors, Factors, int]]:
    """Each block that holds the first factor, with the factors left over and the number of ways to choose it."""
    first, rest = factors[0], factors[1:]
    ways = Counter(
        ((first, *[rest[k] for k in chosen]), tuple(factor for k, factor in enumerate(rest) if k not in chosen))
        for size in range(len(factors))
        for chosen in combinations(range(len(rest)), size)
    )
    return ((block, others, count) for (block, others), count in ways.items())


class Moments:
    """Computes E, Var and Cov of scalars in normal form, and records the assumptions that it uses."""

    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._normaliser = normaliser
        self._ring, self._indices, self._value = normaliser.ring, normaliser.indices, normaliser.value
        self.conditioning = Conditioning(normaliser)
        self._is_constant_given, self._random_symbols = (
            self.conditioning.is_constant_given,
            self.conditioning.random_symbols,
        )
        # Other subjects' rules for the mean of a monomial, given some conditions. Each returns None to decline.
        self.hooks: list[Callable[[Monomial, GivenTerms], Ratio | None]] = []
        self._done: dict[tuple[object, ...], Ratio] = {}
        self._dropped: set[tuple[Term, GivenTerms]] = set()

    def value(self, term: Term) -> Ratio:
        """Return the normal form of an E, Var or Cov term whose arguments are numbers."""
        count = 2 if term.op == Op.COV else 1
        a, b = self._value(term.args[0]), self._value(term.args[count - 1])
        given, events = self.conditioning.read(term.args[count:])
        if term.op == Op.E:
            result = self.expect(a, given)
        else:
            a = self._varying(a, given)
            b = a if count == 1 else self._varying(b, given)
            joint = self.expect(self._normaliser.reduced(a * b), given)
            result = self._normaliser.reduced(joint - self.expect(a, given) * self.expect(b, given))
        return self.conditioning.at_events(result, events)

    def _varying(self, value: Ratio, given: GivenTerms) -> Ratio:
        """The value less its known part, which adds nothing to a covariance, but much to the work."""
        parts = dict(value.collect(lambda atom: not self._is_constant_given(atom, given)))
        return value - parts[()] if () in parts else value

    def expect(self, value: Ratio, given: GivenTerms) -> Ratio:
        """Return E[value | given] in normal form.

        Whatever is fixed, or determined by the conditions, counts as a constant.
        """
        result = value.map_linearly(
            lambda atom: not self._is_constant_given(atom, given),
            lambda monomial: self._once(self._of_monomial, monomial, given),
            self._normaliser.signs.is_nonzero,
        )
        return self._normaliser.reduced(result)

    def _once(self, compute: Callable[..., Ratio], *arguments: object) -> Ratio:
        """Return `compute(*arguments)`, computing it only the first time."""
        key = (compute.__name__, *arguments)
        if key not in self._done:
            self._normaliser.step()
            self._done[key] = compute(*arguments)
        return self._done[key]

    def _mean(self, factors: Iterable[Term], given: GivenTerms) -> Ratio:
        """The expectation of the product of these terms."""
        return self.expect(self._value(mul(*factors)), given)

    def _of_monomial(self, monomial: Monomial, given: GivenTerms) -> Ratio:
        """The expectation of a product of unknown atoms. It first tries to drop or refine the conditions."""
        if not monomial:
            return self._ring.one
        whole = product(monomial)
        # The plain mean may be known only by way of this conditional one, so its conditions are dropped just once.
        if given and (whole, given) not in self._dropped and self.is_independent_of(whole, given):
            self._dropped.add((whole, given))
            return self._mean([whole], ())
        if finer := self.finer_conditions(monomial, given):
            return self.expect(self._mean([whole], finer[0]), given)
        inner = [(base, power) for base, power in monomial if base.op == Op.E]
        if len(inner) == 1 and inner[0][1] == 1:
            # Iterated expectations: E[g(X) E[Y | X]] = E[g(X) Y].
            body, conditions = inner[0][0].args[0], inner[0][0].args[1:]
            if self.is_finer(conditions, given) and self._is_constant_given(whole, conditions):
                value = self._value(mul(body, product(pair for pair in monomial if pair != inner[0])))
                parts = value.collect(lambda atom: not self._is_constant_given(atom, given))
                return self._ring.sum(scale * self._by_law(part, given) for part, scale in parts)
        return self._by_law(monomial, given)

    def is_finer(self, finer: GivenTerms, given: GivenTerms) -> bool:
        """True if conditioning on `finer` tells at least as much as conditioning on `given`, and the two differ.

        Each term in `given` must be a function of those in `finer`, and `finer` must have no event such as X = x. Then
        E[E[Y | finer] | given] = E[Y | given].
        """
        return (
            finer != given
            and all(c.op != Op.EQ for c in finer)
            and all(self._is_constant_given(c, finer) for c in given)
        )

    def finer_conditions(self, monomial: Monomial, given: GivenTerms) -> list[GivenTerms]:
        """Return the sets of conditions C with which to try E[m | given] = E[E[m | C] | given], for the monomial m.

        The candidates are the conditions of any conditional mean among its factors, and those of the assumptions on its
        random symbols, as X is for E[ε | X] = 0. One is kept if it determines all of `given`, differs from it, and
        leaves the product random. The list may be empty.
        """
        candidates: list[GivenTerms | None] = [base.args[1:] for base, _ in monomial if base.op == Op.E]
        for symbol in self._random_symbols(product(monomial), given):
            for fact in self._normaliser.setting.assumptions:
                if fact.given and any(subject.data == symbol.data for subject in fact.subjects):
                    candidates.append(self._conditions(fact, symbol))
        return [
            c for c in candidates if c and self.is_finer(c, given) and not self._is_constant_given(product(monomial), c)
        ]

    def _conditions(self, fact: Assumption, symbol: Term | None) -> GivenTerms | None:
        """What the fact is conditional on, at the symbol's index; None if it needs an index and there is none."""
        if not any(condition.free for condition in fact.given):
            conditions: Sequence[Term] = fact.given
        elif symbol is None or symbol.op == Op.ALL or fact.kind not in ("mean", "variance", "apart"):
            return None
        elif len(symbol.args) != len(fact.subjects[0].args):
            return None  # The conditions are indexed like the fact's first subject, and this symbol is not.
        else:
            conditions = [Definition(fact.subjects[0], condition).at(symbol.args) for condition in fact.given]
        given, events = self.conditioning.read(conditions)
        return None if events else given

    def cite_assumption(self, kind: Kind, symbols: Sequence[Term], given: GivenTerms) -> Assumption | None:
        """Find an assumption of this kind, such as "independent", on all the symbols under just these conditions.

        Return it, and record that the proof uses it. Return None if there is none.
        """
        for fact in self._normaliser.setting.assumptions:
            if fact.kind != kind:
                continue
            is_covered = {symbol.data for symbol in symbols} <= {subject.data for subject in fact.subjects}
            if is_covered and self._conditions(fact, symbols[0]) == given:
                return self._normaliser.cite(fact)
        return None

    def is_independent_of(self, term: Term, given: GivenTerms) -> bool:
        """True if an assumption, which is then recorded as used, makes the term independent of all of `given`.

        The assumption must be unconditional. Either it says that the term's random symbols and those of `given` are
        independent of each other, or it says that observations are independent, and the two are of different
        observations, as ε_1 and ε_2 are. False means only that this is not shown.
        """
        ours = self._random_symbols(term, ())
        theirs = [symbol for condition in given for symbol in self._random_symbols(condition, ())]
        share_no_name = {symbol.data for symbol in ours}.isdisjoint(symbol.data for symbol in theirs)
        if share_no_name and self.cite_assumption("unrelated", [*ours, *theirs], ()):
            return True
        apart = all(a.args and b.args and not self._same_row(a.args, b.args) for a in ours for b in theirs)
        return apart and self.cite_assumption("independent", [*ours, *theirs], ()) is not None

    def _same_row(self, a: Sequence[Term], b: Sequence[Term]) -> Ratio:
        """The value that is 1 where two lists of indices are equal, and 0 elsewhere."""
        if len(a) != len(b):
            raise OutOfReachError("random symbols with different numbers of indices are said to be independent")
        for literal, other in (*zip(a, b, strict=True), *zip(b, a, strict=True)):
            if literal.op == Op.NUM and (equation := self._indices.size_equation(literal, other)):
                self._indices.is_in_range(literal, equation[0])  # ε_2 is in the sample, so it is not ε_{n+1}.
        return self._ring.product(self._indices.delta(p, q) for p, q in zip(a, b, strict=True))

    def _by_law(self, monomial: Monomial, given: GivenTerms) -> Ratio:
        """The expectation of a monomial by the first rule that applies, or else as an atom."""
        if not monomial:
            return self._ring.one
        of_sums = (self._unrelated, self._by_rows, self._opened)
        of_symbols = (self._stated, self._normal, self._settled_given_more, self._identical)
        for rule in (*of_sums, *self.hooks, *of_symbols):
            if (result := rule(monomial, given)) is not None:
                return result
        return self._normaliser.atom(node(Op.E, product(monomial), *given))

    def _unrelated(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """The mean of a product of independent factors is the product of their means."""
        symbols = self._random_symbols(product(monomial), given)
        for name in sorted({symbol.data for symbol in symbols}):
            own = [
                pair for pair in monomial if {symbol.data for symbol in self._random_symbols(pair[0], given)} == {name}
            ]
            rest = product(pair for pair in monomial if pair not in own)
            separate = (
                own and rest is not ONE and all(symbol.data != name for symbol in self._random_symbols(rest, given))
            )
            if separate and self.cite_assumption("unrelated", symbols, given):
                return self._mean([product(own)], given) * self._mean([rest], given)
        return None

    def _row(self, factor: Term, given: GivenTerms) -> tuple[Term, ...] | None:
        """The indices of the one row on which a factor depends, if there is just one."""
        rows = {symbol.args for symbol in self._random_symbols(factor, given)}
        if len(rows) != 1:
            return None
        return rows.pop() or None

    def _by_rows(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """The mean of a product of factors that each depend on one independent row, or are sums of such."""
        rows: dict[tuple[Term, ...], Term] = {}
        factors = []
        for base, power in monomial:
            if base.op == Op.SUM and power > 0 and self._row(base.args[0], given) == base.args[1:2]:
                factors += [base] * power
            elif (row := self._row(base, given)) and base.op != Op.SUM:
                factor = product([(base, power)])
                rows[row] = mul(rows[row], factor) if row in rows else factor
            else:
                return None
        if len(factors) + len(rows) < 2 or len({factor.args[3] for factor in factors}) > 1:
            return None
        factors += rows.values()
        check_limit(len(factors), work_limits.MAX_RANDOM_FACTORS, "random factors in a moment")
        symbols = self._random_symbols(product(monomial), given)
        pair = len(factors) == 2 and all(self._is_linear(factor, given) for factor in factors)
        if (
            (pair and self.cite_assumption("uncorrelated", symbols, given))
            or self.cite_assumption("independent", symbols, given)
            or (self.cite_assumption("normal", symbols, given) and self.cite_assumption("uncorrelated", symbols, given))
        ):
            return self._once(self._partitioned, tuple(sorted_by_key(factors)), given)
        return None

    def _is_linear(self, factor: Term, given: GivenTerms) -> bool:
        """True if the factor, or its summand, is one random symbol times what is known."""
        body = factor.args[0] if factor.op == Op.SUM else factor
        unknown = [
            part for part in (body.args if body.op == Op.MUL else [body]) if not self._is_constant_given(part, given)
        ]
        return len(unknown) == 1 and unknown[0].op == Op.SYM

    def _partitioned(self, factors: Factors, given: GivenTerms) -> Ratio:
        """A moment is the sum, over set partitions of its factors, of the products of the blocks' cumulants."""
        if not factors:
            return self._ring.one
        result = self._ring.zero
        for block, others, ways in _blocks(factors):
            if cumulant := self._once(self._cumulant, block, given):
                result += self._ring.number(ways) * cumulant * self._once(self._partitioned, others, given)
        return result

    def _cumulant(self, block: Factors, given: GivenTerms) -> Ratio:
        """A joint cumulant of independent rows is zero unless all its factors are in the same row."""
        sums = [factor for factor in block if factor.op == Op.SUM]
        singles = [(factor, self._row(factor, given) or ()) for factor in block if factor.op != Op.SUM]
        row = singles[0][1] if singles else (self._indices.new_index(sums[0].args[3], mul(*block).free),)
        inside = not (singles and sums) or (len(row) == 1 and self._indices.is_in_range(row[0], sums[0].args[3]))
        if inside is None:
            raise OutOfReachError("it is not known whether an index is inside the range of a sum")
        coincide = self._ring.product(self._same_row(row, other) for _, other in singles)
        if not inside or not coincide:
            return self._ring.zero
        moved = [self._moved(factor, row, given) for factor, _ in singles]
        moved += [substitute(factor.args[0], {factor.args[1]: row[0]}) for factor in sums]
        cumulant = self._once(self._cumulant_in_row, tuple(sorted_by_key(moved)), given)
        return coincide * cumulant if singles else self._normaliser.sums.over(cumulant, row[0])

    def _moved(self, factor: Term, row: Sequence[Term], given: GivenTerms) -> Term:
        """The factor with its random symbols moved to another row."""
        return substitute(factor, {symbol: symbol.with_args(row) for symbol in self._random_symbols(factor, given)})

    def _cumulant_in_row(self, factors: Factors, given: GivenTerms) -> Ratio:
        """The joint cumulant of factors of one row, from their moments."""
        result = self._mean(factors, given)
        for block, others, ways in _blocks(factors):
            if others and (cumulant := self._once(self._cumulant_in_row, block, given)):
                result -= self._ring.number(ways) * cumulant * self._mean(others, given)
        return result

    def _opened(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """The mean of a sum is the sum of the means."""
        summand, variables = self._normaliser.sums.as_one_sum(monomial, avoiding=mul(*given).free, opens_groups=True)
        check_limit(len(variables), work_limits.MAX_SUMS_OF_ALL_SIZES, "sums in a moment that no assumption settles")
        return self._normaliser.sums.over_all(self._mean([summand], given), variables) if variables else None

    def _stated(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """E[z] or E[z²], from an assumed mean or variance."""
        (symbol, power), *more = monomial
        if more or symbol.op != Op.SYM or power not in (1, 2):
            return None
        fact = self.cite_assumption("mean" if power == 1 else "variance", [symbol], given)
        if fact is None or fact.value is None:
            return None
        stated = self._value(Definition(fact.subjects[0], fact.value).at(symbol.args))
        if not all(self._is_constant_given(atom, given) for atom in stated.atoms()):
            raise OutOfReachError("a mean or a variance is said to equal something random")
        return stated if power == 1 else stated + self._mean([symbol], given) ** 2

    def _normal(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """Stein's identity: E[a f] = E[a] E[f] + Σ_b Cov(a, b) E[∂f/∂b], for jointly normal variables."""
        if any(base.op != Op.SYM or power < 0 for base, power in monomial):
            return None
        a, *rest = symbols = [base for base, power in monomial for _ in range(power)]
        if len(symbols) < 3 or not self.cite_assumption("normal", symbols, given):
            return None
        result = self._mean([a], given) * self._mean(rest, given)
        for b, times in Counter(rest).items():
            others = list((Counter(rest) - Counter([b])).elements())
            covariance = self._mean([a, b], given) - self._mean([a], given) * self._mean([b], given)
            result += self._ring.number(times) * covariance * self._mean(others, given)
        return result

    def _settled_given_more(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """E[u_i | x_i] = 0 settles E[x_i u_i], though E[u_i | x] is not known."""
        for finer in self.finer_conditions(monomial, given):
            inner = self._mean([product(monomial)], finer)
            if all(Op.E not in atom.ops for atom in inner.atoms()):
                return self.expect(inner, given)
        return None

    def _identical(self, monomial: Monomial, given: GivenTerms) -> Ratio | None:
        """If the rows have one law, a moment of one row is that of the first row."""
        whole = product(monomial)
        row = self._row(whole, given)
        # A conditional mean depends on its index otherwise than through its row: E[x_n | x_i] does.
        if (
            row is None
            or set(row) == {ONE}
            or Op.E in whole.ops
            or not self.cite_assumption("identical", self._random_symbols(whole, given), given)
        ):
            return None
        return self._mean([self._moved(whole, [ONE] * len(row), given)], given)
