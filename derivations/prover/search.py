"""Finding a certificate for a claim. Nothing here is trusted: the kernel checks what is found."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from derivations.kernel.laws.reduction import LawReduction
from derivations.kernel.matrices.words import Matrix
from derivations.kernel.scalar.indices import is_about_indices
from derivations.kernel.scalar.sign_sets import STATED_SIGN
from derivations.kernel.theorem import Cases, Certificate, Goal, Identity, OpenGoalError, Theorem, certify, certify_law
from derivations.kernel.work_limits import MAX_WRITTEN_OUT, OutOfReachError, RejectedError, UndefinedError, WorkBudget
from derivations.prover.constraints import ConstraintReducer, plus, times
from derivations.prover.squares import SquaresSearch
from derivations.terms.operators import LAW_RELATIONS, Op
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import NUMBER, ZERO, Term, num, sorted_by_key

MAX_CASES = 120
# How many of the smallest sample sizes may be taken one at a time.
MAX_SMALL_SIZES = 3


@dataclass(frozen=True)
class _CachedClaim:
    """A claim and all that bears on it, as a cache key. The checker of notes often tries one claim twice."""

    claim: Term
    contents: tuple[object, ...]
    setting: Setting = field(compare=False)
    budget: WorkBudget = field(compare=False)


def attempt(claim: Term, setting: Setting, budget: WorkBudget | None = None) -> tuple[Theorem | None, str]:
    """Search for a kernel proof of the claim, and return (theorem, "") or, if none is found, (None, reason).

    The reason is "" unless the claim is undefined, too large or beyond the kernel. Nothing is tested on samples. Raises
    BudgetSpentError if the budget runs out.
    """
    facts: list[Definition | Assumption] = [*setting.definitions.values(), *setting.assumptions]
    sizes = setting.size, *setting.ranges.items(), *setting.shapes.items()
    contents = *facts, *[fact.origin for fact in facts], setting.random, setting.positive, sizes
    budget = budget or WorkBudget()
    start = budget.spent
    answer, work = _answer_and_work(_CachedClaim(claim, contents, setting, budget))
    budget.spend(start + work - budget.spent)  # The same, whether or not the answer was remembered.
    return answer


# The callers that repeat a question share no object that could own this cache.
@lru_cache(maxsize=256)
def _answer_and_work(question: _CachedClaim) -> tuple[tuple[Theorem | None, str], int]:
    start = question.budget.spent
    return _answer(question), question.budget.spent - start


def _answer(question: _CachedClaim) -> tuple[Theorem | None, str]:
    try:
        return _search(question.claim, question.setting, question.budget), ""
    except UndefinedError as error:
        return None, f"it is defined on no sample: {error}"
    except OutOfReachError as error:
        return None, str(error)
    except RecursionError:
        return None, "too large: its definitions or moments are nested too deeply"


def _search(claim: Term, setting: Setting, budget: WorkBudget) -> Theorem | None:
    """Return a theorem, or None. Raises UndefinedError or OutOfReachError if the claim has no normal form."""
    if claim.op in LAW_RELATIONS:
        reduction = LawReduction(claim, setting, budget)
        theorem = _search(reduction.equation, reduction.setting, budget)
        return theorem and certify_law(reduction, theorem)
    try:
        return certify(claim, setting, Identity(), budget)
    except OpenGoalError as error:
        certificate = _CaseSearch().close(error.goal, MAX_SMALL_SIZES)
    try:
        return certify(claim, setting, certificate, budget) if certificate else None
    except RejectedError:
        return None


class _CaseSearch:
    """Looks for a certificate, and splits into cases where no single witness serves."""

    def __init__(self) -> None:
        self._cases = 0

    def close(self, goal: Goal, small_sizes: int) -> Certificate | None:
        """Return a certificate for the goal, or None. Up to `small_sizes` sample sizes may be split off as cases."""
        with suppress(RejectedError):
            for witness in _witnesses(goal):
                if goal.normaliser.signs.of(witness).implies(STATED_SIGN[goal.claim.op]):
                    return Identity(witness)
        pair = _pair_to_split_on(goal)
        if pair is None and small_sizes:
            pair, small_sizes = _least_size_to_split_on(goal), small_sizes - 1
        if pair is None:
            return None
        parts = []
        for claim, setting in goal.split(*pair):
            self._cases += 1
            if self._cases > MAX_CASES:
                raise OutOfReachError(f"too large: more than {MAX_CASES} cases of equal indices")
            try:
                part = self.close(Goal(claim, setting, goal.normaliser.budget, is_case=True), small_sizes)
            except UndefinedError:
                part = Identity()
            except RejectedError:
                return None
            if part is None:
                return None
            parts.append(part)
        return Cases(*pair, *parts)


def _least_size_to_split_on(goal: Goal) -> tuple[Term, Term] | None:
    """Return a size and its least value, if that case is worth taking alone; or None."""
    # A sign may be clear only from some size on, as that of n - 2 is.
    has_signs = goal.claim.op != Op.EQ or any(atom.op in (Op.SQRT, Op.POW) for atom in _atoms(goal))
    is_bounded = any(
        each.op in (Op.LT, Op.LE) and each.args[0] is goal.setting.size for each in goal.setting.constraints
    )
    if not (has_signs or is_bounded) or goal.difference.shape != NUMBER:
        return None
    indices = goal.normaliser.indices
    sizes = sorted_by_key({part for atom in _atoms(goal) for part in atom.walk()} & indices.sizes)
    return next(((size, num(indices.least_value(size))) for size in sizes if size.op == Op.SYM and not size.args), None)


def _witnesses(goal: Goal) -> Iterator[Term]:
    """Yield terms equal to left - right, whose form may show the sign that the claim needs."""
    normaliser = goal.normaliser
    reducer = ConstraintReducer(normaliser)
    if goal.difference.shape != NUMBER:
        yield from _matrix_witnesses(goal, reducer)
        return
    difference = normaliser.matrices.scalar(goal.difference)
    remainder, zero = reducer.reduce(difference)
    if not remainder:
        yield zero
    elif goal.claim.op != Op.EQ:
        squares, possible = SquaresSearch(normaliser, reducer), STATED_SIGN[goal.claim.op].possible
        if zero is not ZERO:
            yield Term(Op.ADD, (remainder.term(), zero))
        if 1 in possible and (witness := squares.nonnegative(difference)):
            yield witness
        if -1 in possible and (witness := squares.nonnegative(-difference)):
            yield -witness
        yield difference.term()


def _matrix_witnesses(goal: Goal, reducer: ConstraintReducer) -> Iterator[Term]:
    """Yield witnesses for a claim between matrices."""
    difference, direction = goal.difference, STATED_SIGN[goal.claim.op].direction
    zeros = []
    for word, part in goal.difference.parts.items():
        remainder, zero = reducer.reduce(part)
        if zero is not ZERO:
            difference -= Matrix(difference.shape, {word: part - remainder})
            zeros.append(times(zero, Matrix(difference.shape, {word: part.ring.one}).term()))
    if not difference:
        yield plus(*zeros)
    elif goal.claim.op != Op.EQ and direction:
        squares = SquaresSearch(goal.normaliser, reducer)
        if witness := squares.forms.nonnegative(difference if direction > 0 else -difference, 0):
            yield plus(witness if direction > 0 else -witness, *zeros)


def _atoms(goal: Goal) -> list[Term]:
    return [atom for word, part in goal.difference.parts.items() for atom in (*part.atoms(), *word)]


def _pair_to_split_on(goal: Goal) -> tuple[Term, Term] | None:
    """Return two indices, or an index and a value, whose being equal matters to the normal form; or None."""
    deltas = {part for atom in _atoms(goal) for part in atom.walk() if part.op == Op.DELTA}
    equalities = [each for each in goal.setting.constraints if each.op == Op.EQ and is_about_indices(each)]
    for pair in [*sorted_by_key(deltas), *equalities]:
        a, b = pair.args
        if pair.free <= goal.claim.free and a is not b:
            if a.op == Op.INDEX and (b.op == Op.INDEX or not b.free):
                return a, b
            if b.op == Op.INDEX and not a.free:
                return b, a
            if goal.normaliser.indices.size_equation(a, b):
                return a, b
    # In a sample of a stated small size, an index takes each value in turn.
    indices = goal.normaliser.indices
    for variable in sorted_by_key({index for atom in _atoms(goal) for index in atom.free}):
        size = indices.size(variable)
        for k in range(int(size.data)) if size.op == Op.NUM and size.data <= MAX_WRITTEN_OUT else ():
            if indices.delta(variable, num(k + 1)):
                return variable, num(k + 1)
    return None
