"""The normal form of an indicator, and the relations between indicators and variables that are 0 or 1."""

from __future__ import annotations

from itertools import permutations

from derivations.kernel.scalar.monomials import Monomial
from derivations.kernel.scalar.normaliser import ScalarNormaliser
from derivations.kernel.scalar.ratio import Ratio
from derivations.kernel.scalar.sign_sets import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, STATED_SIGN, SignSet
from derivations.kernel.work_limits import OutOfReachError
from derivations.terms.events import indicator
from derivations.terms.operators import Op, Operator
from derivations.terms.setting import Assumption, Setting, is_definable
from derivations.terms.term import ZERO, Term, node, num


def binary_variables(setting: Setting) -> dict[str, Assumption]:
    """Return a map from the name of each 0/1 variable D in the setting to the constraint D² = D that makes it so.

    A matrix, and a symbol that has a definition or a model equation, are left out.
    """
    found = {}
    for fact in setting.assumptions:
        if fact.kind == "constraint" and fact.value and fact.value.op == Op.EQ:
            square, variable = fact.value.args
            is_idempotent = square.op == Op.POW and square.args == (variable, num(2)) and is_definable(variable)
            if is_idempotent and not setting.meaning(variable.data) and variable.data not in setting.shapes:
                found[variable.data] = fact
    return found


class Indicators:
    """Normalises indicators, and simplifies products of indicators and binary variables.

    Each indicator is written in the atoms 1{d > 0} and 1{d = 0}, where d is a normal form up to a positive factor.
    """

    def __init__(self, normaliser: ScalarNormaliser) -> None:
        self._normaliser = normaliser
        self._ring, self._value, self._signs = normaliser.ring, normaliser.value, normaliser.signs
        self._random = normaliser.setting.random
        self.binary = binary_variables(normaliser.setting)
        # A stated variance σ² must stay in the normal form of E[D²], so that square is left to certificates.
        self._with_free_variance = {
            fact.subjects[0].data
            for fact in normaliser.setting.assumptions
            if fact.kind == "variance" and fact.value and any(name.letter == r"\sigma" for name in fact.value.names)
        }

    def value(self, term: Term) -> Ratio:
        """Return the normal form of an `Op.INDICATOR` term. Raises OutOfReachError if it compares matrices."""
        relation = term.args[0]
        left, right = relation.args
        if not (self._normaliser.is_number(left) and self._normaliser.is_number(right)):
            raise OutOfReachError("an event compares matrices")
        if left.op == Op.ABS and relation.op in (Op.LT, Op.LE):
            inside = left.args[0]
            return self._value(
                indicator(node(relation.op, inside, right)) * indicator(node(relation.op, -inside, right))
            )
        if left.op == Op.ABS and relation.op in (Op.GT, Op.GE):
            return self._value(1 - indicator(node(Op.LE if relation.op == Op.GT else Op.LT, left, right)))
        return self._has_sign(self._value(left - right), STATED_SIGN[relation.op])

    def _has_sign(self, difference: Ratio, wanted: SignSet) -> Ratio:
        """The indicator that the difference has one of the wanted signs."""
        possible = self._signs.of_ratio(difference)
        if possible.implies(wanted):
            return self._ring.one
        if not (possible & wanted).possible:
            return self._ring.zero
        if (by_cases := self._by_binary_cases(difference, wanted)) is not None:
            return by_cases
        core, direction = self._without_signed_factors(difference)
        possible, wanted = possible * direction, wanted * direction
        zero = self._atom(Op.EQ, core) if 0 in possible.possible else self._ring.zero
        if {-1, 1} <= possible.possible:
            positive = self._atom(Op.GT, core)
        else:
            positive = self._ring.one - zero if 1 in possible.possible else self._ring.zero
        by_sign = {0: zero, 1: positive, -1: self._ring.one - zero - positive}
        return self._ring.sum(by_sign[sign] for sign in sorted(wanted.possible))

    def _atom(self, relation: Operator, core: Ratio) -> Ratio:
        return self._normaliser.atom(indicator(node(relation, core.term(), ZERO)))

    def _by_binary_cases(self, difference: Ratio, wanted: SignSet) -> Ratio | None:
        """1{f(D)} is D 1{f(1)} + (1 - D) 1{f(0)}, if D is 0 or 1. None if the difference is no polynomial in one."""
        for atom in difference.atoms():
            is_in_denominator = any(atom in self._ring.primes[prime].atoms() for prime in difference.below)
            if is_in_denominator or not (atom.op == Op.INDICATOR or self.is_binary(atom)):
                continue
            if atom.op == Op.SYM:
                self._normaliser.cite(self.binary[atom.data])
            powers, variable = difference.in_powers_of(atom), self._value(atom)
            at_one = self._has_sign(self._ring.sum(powers.values()), wanted)
            at_zero = self._has_sign(powers.get(0, self._ring.zero), wanted)
            return self._normaliser.reduced(variable * at_one + (self._ring.one - variable) * at_zero)
        return None

    def _without_signed_factors(self, difference: Ratio) -> tuple[Ratio, SignSet]:
        """Return the difference divided by factors that are positive or negative, and the sign of their product."""
        scale, powers = difference.factors()
        core, direction = self._ring.one, POSITIVE if scale > 0 else NEGATIVE
        for prime, power in powers.items():
            sign = self._signs.of_prime(prime)
            # The claim is defined only where its denominators are not zero.
            sign = (sign & NONZERO if power < 0 else sign) ** power
            if sign in (POSITIVE, NEGATIVE):
                direction *= sign
            else:
                core *= self._ring.primes[prime] ** (1 if power % 2 else 2)
        leading = self._leading_coefficient(core)
        if (sign := self._signs.of_ratio(leading)) in (POSITIVE, NEGATIVE):
            return self._normaliser.reduced(core * leading**-1), direction * sign
        return core, direction

    def _leading_coefficient(self, core: Ratio) -> Ratio:
        """The coefficient of the first monomial in the random atoms or, if there are none, in those of unknown sign."""
        atoms = [atom for atom in core.atoms() if not self._random.isdisjoint(atom.names)]
        atoms = atoms or [atom for atom in core.atoms() if self._signs.of_ratio(self._ring.atom(atom)) != POSITIVE]
        parts = core.collect(atoms.__contains__)
        return max(parts, key=lambda part: [(base.key, power) for base, power in part[0]])[1]

    def is_binary(self, atom: Term) -> bool:
        """True if the term is a symbol D that a constraint D² = D makes 0 or 1."""
        return atom.op == Op.SYM and atom.data in self.binary

    def _is_idempotent(self, atom: Term) -> bool:
        """True if the atom's square is to be rewritten as the atom: it is an indicator or a random binary variable.

        A binary variable that is fixed, or has a stated variance σ², is left to certificates, so that its square keeps
        the form in which it is written.
        """
        if self.is_binary(atom):
            return atom.data in self._random and atom.data not in self._with_free_variance
        return atom.op == Op.INDICATOR

    def reduced(self, value: Ratio) -> Ratio:
        """Return the value with its products of indicators and binary variables simplified.

        1_A² is 1_A. 1_A 1_B is 1_A if A implies B, and 0 if A excludes B. X 1{X = c} is c 1{X = c}. D² is D only for a
        binary variable that is random and has no stated variance in σ.
        """
        atoms = value.atoms()
        if not any(map(self._is_idempotent, atoms)):
            return value
        fixed_by_events = {pair[0] for atom in atoms if (pair := self.variable_and_value(atom))}
        parts = value.collect(lambda atom: self._is_idempotent(atom) or atom in fixed_by_events)
        simpler = [self._simpler(monomial) for monomial, _ in parts]
        if all(each is None for each in simpler):
            return value
        products = [
            scale * (self._product(monomial) if new is None else new)
            for (monomial, scale), new in zip(parts, simpler, strict=True)
        ]
        return self._normaliser.reduced(self._ring.sum(products))

    def _product(self, monomial: Monomial, without: Term | None = None) -> Ratio:
        factors = [self._value(base) ** power for base, power in monomial if base is not without]
        return self._ring.product(factors)

    def _simpler(self, monomial: Monomial) -> Ratio | None:
        """The monomial after one simplification, or None if none applies."""
        for base, power in monomial:
            if power > 1 and self._is_idempotent(base):
                if base.op == Op.SYM:
                    self._normaliser.cite(self.binary[base.data])
                return self._product(monomial, without=base) * self._ring.atom(base)
        powers = {base: power for base, power in monomial if power > 0}
        events = [base for base in powers if base.op == Op.INDICATOR]
        for known, other in permutations(events, 2):
            if (truth := self._truth_given(known.args[0], other.args[0])) is not None:
                return self._product(monomial, without=other) if truth else self._ring.zero
        for lower, upper in permutations(filter(self.is_binary, powers), 2):
            if self._is_at_most(lower, upper):
                return self._product(monomial, without=upper)
        for variable, level in filter(None, map(self.variable_and_value, events)):
            if variable in powers:
                return self._product(monomial, without=variable) * level ** powers[variable]
        return None

    def _is_at_most(self, lower: Term, upper: Term) -> bool:
        """True if a constraint orders two binary variables, so that the upper is 1 wherever the lower is."""
        if not self._signs.of_ratio(self._value(upper) - self._value(lower)).implies(NONNEGATIVE):
            return False
        self._normaliser.cite(self.binary[lower.data])
        self._normaliser.cite(self.binary[upper.data])
        return True

    def _truth_given(self, known: Term, other: Term) -> bool | None:
        """True if the relation `known` implies `other`, False if it excludes it, and None if neither is shown."""
        gap = self._signs.of_ratio(self._value(other.args[0]) - self._value(known.args[0]))
        sign = gap if known.op == Op.EQ else gap + POSITIVE
        if sign.implies(STATED_SIGN[other.op]):
            return True
        return None if (sign & STATED_SIGN[other.op]).possible else False

    def variable_and_value(self, atom: Term) -> tuple[Term, Ratio] | None:
        """Return X and c if the atom is 1{X = c}, for a random symbol X and a c that is not random; else None."""
        if atom.op != Op.INDICATOR or atom.args[0].op != Op.EQ:
            return None
        core = self._value(atom.args[0].args[0])
        random = [each for each in core.atoms() if not self._random.isdisjoint(each.names)]
        if len(random) != 1 or random[0].op != Op.SYM:
            return None
        level = self._ring.atom(random[0]) - core
        return None if random[0] in level.atoms() else (random[0], level)
