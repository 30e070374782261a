"""Reducing a normal form by the equality constraints, and recording the multipliers that do it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, product

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.indices import is_about_indices
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.work_limits import OutOfReachError, RejectedError
from derivations.terms.operators import MOMENTS, Op, Operator
from derivations.terms.term import ONE, ZERO, Term, add, node, sorted_by_key, total


def plus(*terms: Term) -> Term:
    """Return the sum of the terms, with any zeros left out."""
    return add(*[term for term in terms if term is not ZERO])


def times(*terms: Term) -> Term:
    """Return the product of the terms, with any ones left out; it is 0 if one of them is.

    A factor that is itself a product is not flattened, since its form shows its sign.
    """
    factors = tuple(term for term in terms if term is not ONE)
    if ZERO in factors:
        return ZERO
    if len(factors) > 1:
        return Term(Op.MUL, factors)
    return factors[0] if factors else ONE


def constraint_instances(normaliser: Normaliser, value: Ratio) -> Iterator[tuple[Operator, Term]]:
    """Yield each assumed equation or inequality of the normaliser's setting, at each index that occurs in `value`.

    For the assumption x_i > 0 and a value with x_j, that is x_j > 0. Each item is (operator, term), such as `Op.GT` and
    an `Op.GIVEN` term that cites the assumption and stands for its left side less its right. An assumption on random
    variables is also yielded in expectation. Assumptions on indices alone, and instances that come to 0, are skipped.
    """
    atoms = value.atoms()
    positions = {
        p for atom in atoms for part in atom.walk() if part.op == Op.SYM for p in part.args if p.free <= atom.free
    }
    for number, fact in enumerate(normaliser.setting.assumptions):
        relation = fact.value
        if fact.kind == "constraint" and relation and not is_about_indices(relation):
            givens = [Term(Op.GIVEN, at, number) for at in product(sorted_by_key(positions), repeat=len(relation.free))]
            if normaliser.setting.names_used_by(relation) & normaliser.setting.random and MOMENTS.isdisjoint(
                relation.ops
            ):
                # What holds surely holds on average.
                givens.append(node(Op.E, Term(Op.GIVEN, (ONE,) * len(relation.free), number)))
            for given in givens:
                with suppress(OutOfReachError, RejectedError):
                    if normaliser.value(given):
                        yield relation.op, given


@dataclass(frozen=True)
class _Elimination:
    """A polynomial that is zero, the witness that shows it, and the atom that it eliminates."""

    polynomial: Ratio
    witness: Term
    atom: Term | None


class ConstraintReducer:
    """Simplifies rational expressions by using the equations that a setting assumes, such as Σ w_i = 1.

    The setting is that of `normaliser`. `reduce` also returns what it subtracted, so that the proof kernel can check
    it.
    """

    def __init__(self, normaliser: Normaliser) -> None:
        self._normaliser, self._ring = normaliser, normaliser.ring
        self._equalities = [relation for relation in normaliser.setting.constraints if relation.op == Op.EQ]
        self._zeros_inside: dict[Term, tuple[Ratio, Term]] = {}
        self._rules: dict[tuple[tuple[Term, ...], frozenset[Term]], list[_Elimination]] = {}

    def reduce(self, value: Ratio, *, deep: bool = True) -> tuple[Ratio, Term]:
        """Simplify the value by the equality constraints. Return what remains, and the term that was taken off.

        That term is a sum of multiples of constraints, and so is zero wherever they hold. If `deep`, they are also
        applied under sums and means.
        """
        if not self._equalities:
            return value, ZERO
        zeros = [
            (self._normaliser.value(g), g) for op, g in constraint_instances(self._normaliser, value) if op == Op.EQ
        ]
        if deep:
            atoms = {atom: None for each in (value, *[zero for zero, _ in zeros]) for atom in each.atoms()}
            margins = [zero for atom in atoms if atom.op == Op.SUM for zero in self._by_margins(atom)]
            zeros = [*margins, *[self._inside(atom) for atom in atoms if atom.op in (Op.SUM, Op.E)], *zeros]
        zeros = [(zero, witness) for zero, witness in zeros if zero]
        below = frozenset(atom for prime in value.below for atom in self._ring.primes[prime].atoms())
        # The summands of one claim are reduced by the same constraints, as a rule.
        key = tuple(witness for _, witness in zeros), below
        if key not in self._rules:
            self._rules[key] = self._eliminating(zeros, below)
        return self._apply(self._rules[key], value)

    def _eliminating(self, zeros: list[tuple[Ratio, Term]], below: frozenset[Term]) -> list[_Elimination]:
        """Return an elimination for each zero that those before it do not reduce to nothing."""
        rules: list[_Elimination] = []
        for zero, witness in zeros:
            remainder, used = self._apply(rules, zero)
            if remainder:
                denominator = (remainder.numerator * remainder**-1).term()
                witness = times(denominator, witness if used is ZERO else witness - used)
                rules.append(_Elimination(remainder.numerator, witness, self._pivot(remainder.numerator, below)))
        return rules

    def _inside(self, atom: Term) -> tuple[Ratio, Term]:
        """Return a zero and its witness from applying the constraints to what a sum or a mean is taken of."""
        if atom not in self._zeros_inside:
            self._zeros_inside[atom] = self._ring.zero, ZERO  # A constraint may itself contain this atom.
            body, variables = (atom.args[0], []) if atom.op == Op.E else self._normaliser.sums.as_one_sum(((atom, 1),))
            _, witness = self.reduce(self._normaliser.value(body), deep=atom.op == Op.SUM and Op.E in body.ops)
            if witness is not ZERO:
                witness = atom.with_args([witness, *atom.args[1:]]) if atom.op == Op.E else witness
                for variable in variables:
                    witness = total(witness, variable, self._normaliser.indices.size(variable))
            self._zeros_inside[atom] = self._normaliser.value(witness), witness
        return self._zeros_inside[atom]

    def _by_margins(self, atom: Term) -> Iterator[tuple[Ratio, Term]]:
        """Yield zeros and their witnesses from constraints such as Σ_j γ_ij = 0, applied inside a multiple sum."""
        normaliser = self._normaliser
        if atom.args[0].op != Op.SUM or not any(each.free and Op.SUM in each.ops for each in self._equalities):
            return
        body, variables = normaliser.sums.as_one_sum(((atom, 1),))
        for inner in variables if len(variables) > 1 else ():
            _, witness = self.reduce(normaliser.sums.over(normaliser.value(body), inner), deep=False)
            if witness is not ZERO:
                for variable in variables:
                    if variable is not inner:
                        witness = total(witness, variable, normaliser.indices.size(variable))
                yield normaliser.value(witness), witness
                return

    def _pivot(self, polynomial: Ratio, below: frozenset[Term]) -> Term | None:
        """Return the atom to solve for: one of the lowest degree, whose leading coefficient cannot vanish."""
        degrees, is_size = polynomial.degrees(), self._normaliser.indices.is_size
        ranked = sorted(degrees, key=lambda atom: (is_size(atom), degrees[atom], -len(atom.key), atom in below))
        for _, alike in groupby(ranked, key=lambda atom: (is_size(atom), degrees[atom])):
            varying = []
            for atom in alike:
                leading = polynomial.in_powers_of(atom)[degrees[atom]]
                if leading.constant is not None:
                    return atom
                varying.append((atom, leading))
            if pivot := next((atom for atom, leading in varying if self._normaliser.signs.is_nonzero(leading)), None):
                return pivot
        return None

    def _apply(self, rules: list[_Elimination], value: Ratio) -> tuple[Ratio, Term]:
        """Divide the value by each rule in turn. Return the remainder, and a witness for what was taken away."""
        witness = ZERO
        for rule in rules:
            if not value:
                break
            top, scale = value.numerator, Ratio(self._ring, self._ring.one.top, value.below)
            if rule.atom is None:
                quotient = Ratio(self._ring, top.top // rule.polynomial.top, {})
            else:
                quotient, _ = top.divided(rule.polynomial, rule.atom)
            if quotient:
                value -= quotient * scale * rule.polynomial
                witness = plus(witness, times((quotient * scale).term(), rule.witness))
        return value, witness
