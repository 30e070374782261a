"""Certificates, and the one function that turns a valid one into a Theorem."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import InitVar, dataclass, replace
from typing import TypeAlias

from derivations.kernel.declarations import Declarations
from derivations.kernel.laws.reduction import LawReduction
from derivations.kernel.matrices.words import Matrix
from derivations.kernel.normaliser import Normaliser
from derivations.kernel.scalar.indices import is_about_indices
from derivations.kernel.scalar.sign_sets import STATED_SIGN
from derivations.kernel.scalar.signs import instance
from derivations.kernel.work_limits import OutOfReachError, RejectedError, UndefinedError, WorkBudget
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import ZERO, Term, node, num, sorted_by_key, substitute, with_customary_indices


@dataclass(frozen=True)
class Identity:
    """A certificate, or proof for the kernel to check, that writes the claim's left side minus its right as `witness`.

    The kernel checks that the two are equal, and that the witness plainly has the sign claimed: a sum of squares, for
    example, proves ≥. The default witness, 0, proves an identity. In a witness, an `Op.GIVEN` term stands for left
    minus right of an assumed constraint, so a multiple of an equality constraint counts as zero. A witness must not
    need a side condition, such as a nonzero denominator, that the claim does not.
    """

    witness: Term = ZERO


@dataclass(frozen=True)
class Cases:
    """A proof by cases for the kernel to check: `equal` proves the claim if a = b, and `distinct` if a != b.

    a and b are indices, or a size and a number.
    """

    a: Term
    b: Term
    equal: Certificate
    distinct: Certificate


Certificate: TypeAlias = Identity | Cases

# Passed to Theorem to show that this module is making it.
_KERNEL = object()


@dataclass(frozen=True)
class Theorem:
    """A claim that the kernel has proved, with every hypothesis that the proof used, and the proof's `certificate`.

    The claim holds on every sample that meets the `assumptions`, `definitions`, `declarations` and side `conditions`.
    Only `certify` and `certify_law` can make one; calling the class directly raises TypeError.
    """

    claim: Term
    assumptions: tuple[Assumption, ...]
    definitions: tuple[Definition, ...]
    declarations: Declarations
    # Where both sides are defined, as in Σ(x_i - x̄)² != 0.
    conditions: tuple[Term, ...]
    # It numbers the constraints as in the setting that was passed to `certify`.
    certificate: Certificate
    maker: InitVar[object]

    def __post_init__(self, maker: object) -> None:
        if maker is not _KERNEL:
            raise TypeError("only the kernel makes a Theorem")

    @property
    def setting(self) -> Setting:
        """The setting that has this theorem's assumptions, definitions and declarations, and nothing else."""
        return self.declarations.as_setting().defining(*self.definitions).assuming(*self.assumptions)

    def proves(self, claim: Term, setting: Setting) -> bool:
        """True if this theorem proves exactly `claim`, and `setting` supplies all that the theorem assumes.

        The setting must have each of its assumptions and definitions, and must declare its symbols alike: random or
        fixed, positive, and of the same shapes and index ranges. Side conditions are not checked, nor which terms are
        whole-number sizes.
        """
        declared = self.declarations
        return (
            self.claim is claim
            and all(fact in setting.assumptions for fact in self.assumptions)
            and all(setting.definitions.get(each.head.data) == each for each in self.definitions)
            and declared == Declarations.of(_names(claim, self.assumptions, self.definitions), declared.sizes, setting)
        )


class Goal:
    """A claim made ready for proof, with left - right in normal form as `difference`, and its side conditions.

    Those conditions are then final, so no certificate can add to them. `is_case` marks one branch of a proof by cases,
    which may not ask for a larger sample. Raises UndefinedError if the claim has a value on no sample, and
    OutOfReachError if it is no equation or inequality, or has no normal form.
    """

    def __init__(
        self, claim: Term, setting: Setting, budget: WorkBudget | None = None, *, is_case: bool = False
    ) -> None:
        if claim.op not in RELATIONS:
            raise OutOfReachError("this is not an equation or an inequality")
        if Op.GIVEN in claim.ops:
            raise RejectedError("a claim cites a constraint")
        self.claim, self.setting = claim, setting
        self.normaliser = normaliser = Normaliser(setting, budget)
        normaliser.indices.sizes_are_final = is_case
        normaliser.prepare(claim)
        self.difference = self.remainder(ZERO)
        self.conditions = normaliser.conditions.collected()
        for fact in setting.assumptions:
            if fact.kind == "constraint" and fact.value:
                before = self._knowledge()
                with suppress(OutOfReachError):
                    self._admit(fact.value)
                if self._knowledge() != before:
                    normaliser.cite(fact)
        if is_case:
            self._check_indices_have_a_value()
        normaliser.sealed = normaliser.indices.sizes_are_final = True

    def remainder(self, witness: Term) -> Matrix:
        """Return the claim's left side, less its right side, less `witness`, in normal form. A number is a 1×1 matrix.

        It is zero if the witness equals the difference of the sides.
        """
        left, right, shown = map(self.normaliser.matrices.value, (*self.claim.args, witness))
        matrices = self.normaliser.matrices
        return matrices.explicit.zero_if_entries_vanish(matrices.words.normal(left - right - shown))

    def _knowledge(self) -> tuple[list[Term], int, int]:
        """What changes when a side condition, a nonzero factor or a size is learned."""
        normaliser = self.normaliser
        return normaliser.conditions.collected(), len(normaliser.signs.nonzero_primes), len(normaliser.indices.sizes)

    def _admit(self, relation: Term) -> None:
        """Collect a constraint's side conditions: a constraint that holds is defined, so they hold too."""
        indices = self.normaliser.indices
        positions: list[Term] = []
        for variable in [] if is_about_indices(relation) else sorted_by_key(relation.free):
            positions.append(indices.new_index(indices.size(variable), positions))
        value = self.normaliser.value(instance(relation, positions))
        about_sizes = set(value.atoms()) <= indices.sizes
        if about_sizes and not (self.normaliser.signs.of_ratio(value) & STATED_SIGN[relation.op]).possible:
            raise UndefinedError("a constraint holds on no sample")

    def _check_indices_have_a_value(self) -> None:
        """Raise UndefinedError if the constraints of this case leave an index no value."""
        indices = self.normaliser.indices
        relations = list(filter(is_about_indices, self.setting.constraints))
        ascending = {each.args for each in relations if each.op == Op.LT}
        ascending |= {each.args[::-1] for each in relations if each.op == Op.GT}
        is_circular = any(pair[::-1] in ascending for pair in ascending)
        if is_circular or any(each.op == Op.EQ and not indices.delta(*each.args) for each in relations):
            raise UndefinedError("the constraints on the indices cannot all hold")
        for variable in self.claim.free:
            size = indices.size(variable)
            if size.op == Op.NUM and not any(indices.delta(variable, num(k + 1)) for k in range(int(size.data))):
                raise UndefinedError("no value is left for an index")

    def split(self, a: Term, b: Term) -> tuple[tuple[Term, Setting], tuple[Term, Setting]]:
        """Split the goal into two cases, and return (claim, setting) for a = b, then (claim, setting) for a != b.

        Either a is a free index of the claim, which the first case replaces by b, or a = b fixes a size, as n - 1 = 2
        does, which the first case then defines. The second case assumes that the two differ. Raises RejectedError for
        any other a and b.
        """
        indices = self.normaliser.indices
        setting = self.setting.assuming(*map(_constraint, indices.conditions()))
        if a.op == Op.INDEX and a in self.claim.free and (b in self.claim.free or not b.free):
            facts = [
                replace(fact, value=substitute(fact.value, {a: b}))
                if fact.kind == "constraint" and fact.value and is_about_indices(fact.value)
                else fact
                for fact in setting.assumptions
            ]
            if b.op == Op.NUM:
                facts.append(_constraint(node(Op.GE, indices.size(a), b)))
            equal = substitute(self.claim, {a: b}), replace(setting, assumptions=tuple(facts))
        elif equation := indices.size_equation(a, b):
            a, b = equation[0], num(equation[1])
            equal = self.claim, setting.defining(Definition(a, b))
        else:
            raise RejectedError("it splits on something other than an index or a size")
        return equal, (self.claim, setting.assuming(_constraint(node(Op.NE, a, b))))


class OpenGoalError(RejectedError):
    """Raised when a certificate fails to prove the claim.

    `goal` is the claim in normal form, for a search to start from.
    """

    def __init__(self, reason: str, goal: Goal) -> None:
        super().__init__(reason)
        self.goal = goal


def _constraint(relation: Term) -> Assumption:
    return Assumption("constraint", value=relation)


def certify(claim: Term, setting: Setting, certificate: Certificate, budget: WorkBudget | None = None) -> Theorem:
    """Check a certificate, and return the theorem with the parts of the setting that the check used.

    Raises RejectedError if the certificate does not show the claim, UndefinedError if the claim has a value on no
    sample, OutOfReachError if it has no normal form, and BudgetSpentError if the budget runs out.
    """
    goal = Goal(claim, setting, budget)
    normalisers = [each.normaliser for each in _check(goal, certificate)]
    cited = {fact for each in normalisers for fact in each.cited}
    if isinstance(certificate, Cases):
        # A case rewrites the constraints on indices, and may be empty because of any other constraint.
        cited.update(fact for fact in setting.assumptions if fact.kind == "constraint")
    unfolded = {definition for each in normalisers for definition in each.unfolded}
    assumptions = tuple(fact for fact in setting.assumptions if fact in cited)
    definitions = tuple(definition for definition in setting.definitions.values() if definition in unfolded)
    declarations = Declarations.of(_names(claim, assumptions, definitions), goal.normaliser.indices.sizes, setting)
    conditions = tuple(dict.fromkeys(map(with_customary_indices, goal.conditions)))
    return Theorem(claim, assumptions, definitions, declarations, conditions, certificate, _KERNEL)


def certify_law(reduction: LawReduction, theorem: Theorem) -> Theorem:
    """Return the theorem that a statistic has a distribution, or that two are independent.

    `reduction` reduces that claim to an equation, and `theorem` proves the equation. Raises RejectedError if the
    theorem is of something else.
    """
    if not theorem.proves(reduction.equation, reduction.setting):
        raise RejectedError("the theorem is not of the equation to which the law reduces")
    claim, setting = reduction.claim, reduction.stated
    assumptions = reduction.stated_assumptions(theorem.assumptions)
    unfolded = {*theorem.definitions, *reduction.normaliser.unfolded}
    definitions = tuple(definition for definition in setting.definitions.values() if definition in unfolded)
    declarations = Declarations.of(_names(claim, assumptions, definitions), theorem.declarations.sizes, setting)
    conditions = tuple(each for each in theorem.conditions if reduction.is_in_stated_symbols(each))
    return Theorem(claim, assumptions, definitions, declarations, conditions, theorem.certificate, _KERNEL)


def _names(claim: Term, assumptions: Iterable[Assumption], definitions: Iterable[Definition]) -> frozenset[str]:
    """The names of all the symbols in a claim and its hypotheses."""
    assumed = [term.names for fact in assumptions for term in fact.terms]
    return claim.names.union(*assumed, *[definition.body.names for definition in definitions])


def _check(goal: Goal, certificate: Certificate) -> list[Goal]:
    """Return every goal that checking the certificate went through. Raises RejectedError if it fails."""
    if isinstance(certificate, Identity):
        _check_witness(goal, certificate.witness)
        return [goal]
    goals = [goal]
    cases = goal.split(certificate.a, certificate.b)
    for (claim, setting), part in zip(cases, (certificate.equal, certificate.distinct), strict=True):
        try:
            case = Goal(claim, setting, goal.normaliser.budget, is_case=True)
        except UndefinedError:
            continue  # The claim says nothing of a case in which it is not defined.
        goals += _check(case, part)
    return goals


def _check_witness(goal: Goal, witness: Term) -> None:
    normaliser = goal.normaliser
    if not witness.free <= goal.claim.free:
        raise RejectedError("the witness has an index that the claim does not")
    if goal.remainder(witness):
        raise OpenGoalError("the witness is not the difference of the two sides", goal)
    if not normaliser.signs.of(witness).implies(STATED_SIGN[goal.claim.op]):
        raise OpenGoalError("the witness does not show the sign that is claimed", goal)
