"""Putting a reading to the prover, with bounded work, and finding what its proof cannot do without."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from derivations import prover
from derivations.kernel.theorem import Goal, Theorem
from derivations.kernel.work_limits import BudgetSpentError, OutOfReachError, UndefinedError, WorkBudget
from derivations.notes.scope.interpretation import Dependency, Interpretation
from derivations.prover.moments_of_laws import MomentTest, tests_to_refute
from derivations.terms.dependence import letters_that_cannot_cancel
from derivations.terms.operators import MATRIX_OPS, MOMENTS, Op
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import ONE, ZERO, Term, equal
from numeric.judge import cross_check

TOO_LARGE = "too large: the work allowed for one step ran out"
# Work is counted in the kernel's products of monomials. A question costs this much even before the kernel starts.
_OVERHEAD = 600
# The cost of finding the shape of one part of a claim about matrices.
_FOR_A_SHAPE = 20
_WORK_FOR_A_PROOF = 1_000_000
_MANY_PREMISES = 2
_STEPS_FOR_A_QUICK_SAMPLE = 20_000


@dataclass(frozen=True)
class Proof:
    """A proof of one step of the notes, accepted by the proof kernel and cross-checked on numerical samples.

    `reading` is the interpretation of the step that was proved. `dependencies` are the definitions, assumptions and
    guesses that the proof used. `note` says how the cross-check fell short of exact, or is empty.
    """

    reading: Interpretation
    # What the proof used.
    dependencies: tuple[Dependency, ...]
    # How the cross-check fell short of exact, if it did.
    note: str = ""

    @property
    def guesses(self) -> list[Dependency]:
        """The facts that the proof used and that were guessed, not stated in the document."""
        return [dependency for dependency in self.dependencies if dependency.source == "guess"]


class Budget:
    """An allowance of work that several attempts at a proof share. `left` is what remains, and starts at `work`.

    Work is counted in the prover's algebraic operations, and not in seconds, so every machine gives the same result.
    """

    def __init__(self, work: int) -> None:
        self.left = work
        # What the kernel counts its work against. Use it only inside `spending`.
        self.for_kernel = WorkBudget()

    @property
    def is_spent(self) -> bool:
        """True if no work is left."""
        return self.left <= 0

    @contextmanager
    def spending(self, overhead: int = _OVERHEAD) -> Iterator[WorkBudget]:
        """A context manager that gives the kernel's work budget, limited to the work that is left.

        The `with` block ends early, with no error, if that runs out. The work that the block did, and the overhead, are
        then taken from `left`.
        """
        start = self.for_kernel.spent
        self.for_kernel.limit = start + self.left
        try:
            with suppress(BudgetSpentError):
                yield self.for_kernel
        finally:
            self.left -= self.for_kernel.spent - start + overhead


def _theorems(reading: Interpretation, budget: Budget) -> list[Theorem]:
    """The kernel's theorem for each claim of the reading, or [] if any is missing."""
    if budget.is_spent or reading.cannot_hold or letters_that_cannot_cancel(reading.claims[0], reading.setting):
        return []
    if not MATRIX_OPS.isdisjoint(reading.claims[0].ops):
        budget.left -= _FOR_A_SHAPE * sum(1 for _ in reading.claims[0].walk())
    if isinstance(fitted := reading.with_shapes, ShapeError):
        return []
    # The search for an inequality's certificate is long, and a sample often spares it.
    if reading.claims[0].op not in (Op.EQ, Op.HAS_LAW) and not reading.setting.constraints:
        budget.left -= 5 * _OVERHEAD
        if on_samples(reading) != "agrees":
            return []
    elif _is_quick_to_sample(*fitted[0]) and prover.fails_on_a_sample(*fitted[0]):
        budget.left -= 2 * _OVERHEAD
        return []
    with budget.spending() as allowed:
        theorems = []
        for claim, setting in fitted:
            if (theorem := prover.find_theorem(claim, setting, allowed)) is None:
                return []
            theorems.append(theorem)
        return theorems
    return []


def _is_quick_to_sample(claim: Term, setting: Setting) -> bool:
    """True for an equation with no moment and no constraint. If it is false, a sample shows that the soonest."""
    return claim.op == Op.EQ and not (setting.constraints or setting.random) and MOMENTS.isdisjoint(claim.ops)


def holds(reading: Interpretation, budget: Budget) -> bool:
    """True if the kernel proves the step, as interpreted in `reading`, within the budget.

    It is not tested on samples and may hold vacuously, so use this only in searches.
    """
    return bool(_theorems(reading, budget))


def is_vacuous(reading: Interpretation, side: int = 0) -> bool:
    """True if a side of the step is identically zero, as interpreted in `reading`, though neither is written as 0.

    A claim that holds then says only 0 = 0. `side` is the side to test: 0 for the left, 1 for the right. It is false
    for a claim about a distribution.
    """
    claim = reading.claims[0]
    return (
        claim.op != Op.HAS_LAW
        and ZERO not in claim.args
        and holds(reading.with_claim(equal(claim.args[side], ZERO)), Budget(_WORK_FOR_A_PROOF // 20))
    )


def on_samples(reading: Interpretation) -> str:
    """Test the step, as interpreted in `reading`, on a few numerical samples, and return what was found.

    That is "agrees", "differs", "no sample" (none meets the assumptions with both sides defined), "cannot" (it cannot
    be evaluated) or "shapes" (its matrices do not fit).
    """
    if isinstance(reading.with_shapes, ShapeError):
        return "shapes"
    tests = equations_to_try(reading)
    statuses = (cross_check(test.equation, test.setting).status for test in tests)
    return next((status for status in statuses if status != "agrees"), "agrees" if tests else "cannot")


def equations_to_try(reading: Interpretation) -> list[MomentTest]:
    """Return the relations by which to test an interpreted step on numerical samples, each with its setting.

    They are its claims, or for a claim about a distribution the moments that it implies. There are none if its matrices
    do not fit.
    """
    tests: list[MomentTest] = []
    for claim, setting in () if isinstance(reading.with_shapes, ShapeError) else reading.with_shapes:
        if claim.op != Op.HAS_LAW:
            tests.append(MomentTest(claim, setting, "the two sides differ"))
            continue
        with Budget(_WORK_FOR_A_PROOF // 4).spending() as allowed:
            tests += tests_to_refute(claim, setting, allowed)
    return tests


def why_undefined(claim: Term, setting: Setting) -> str:
    """Return why a side of the claim is never defined, such as a division by zero; "" if that is not shown."""
    with Budget(_WORK_FOR_A_PROOF).spending() as allowed, suppress(OutOfReachError, ShapeError):
        try:
            Goal(*infer(claim, setting), allowed)
        except UndefinedError as error:
            return f"a side is defined on no sample: {error}"
    return ""


def prove(reading: Interpretation, budget: Budget) -> Proof | None:
    """Return a proof of the step, as interpreted in `reading`, that samples confirm too; None if none is found.

    It relies on as few guessed or unverified facts as it can.
    """
    if not (theorems := _theorems(reading, budget)):
        return None
    dependencies = _used(reading, theorems)
    doubtful = [each for each in dependencies if each.is_open_to_doubt and not isinstance(each.content, str)]
    laws = [each for each in doubtful if isinstance(each.content, Assumption) and each.content.kind != "equation"]
    # First try without all the doubtful facts at once, and then without each law.
    trials = [doubtful] if doubtful else []
    if len(doubtful) > 1:
        trials += [[each] for each in laws]
    for dropped in trials:
        general = _without(reading, dropped) if dropped[0] in dependencies else None
        if general and (theorems := _theorems(general, budget)):
            reading, dependencies = general, _used(general, theorems)
    if _is_contradictory(reading, dependencies):
        return None
    setting = _without_idle_constraints(reading, dependencies)
    if _has_doubtful_constraints(reading) and not _has_a_quick_sample(reading.claims[0], setting):
        return None
    with Budget(_WORK_FOR_A_PROOF).spending() as allowed:
        results = [prover.decide(claim, setting, allowed) for claim in reading.claims]
        if all(result.verdict == "proved" for result in results):
            return Proof(reading, dependencies, results[0].reason)
    return None


def _constraints_among(dependencies: Iterable[Dependency]) -> list[Assumption]:
    facts = (each.content for each in dependencies)
    return [fact for fact in facts if isinstance(fact, Assumption) and fact.kind == "constraint"]


def _is_contradictory(reading: Interpretation, used: Iterable[Dependency]) -> bool:
    """True if a proof used a constraint, and the constraints give 1 = 0. To look for a sample would be in vain."""
    if not _constraints_among(used) or isinstance(reading.with_shapes, ShapeError):
        return False
    with Budget(_WORK_FOR_A_PROOF // 100).spending() as allowed:
        return prover.find_theorem(equal(ONE, ZERO), reading.with_shapes[0][1], allowed) is not None
    return False


def _has_doubtful_constraints(reading: Interpretation) -> bool:
    """True if the reading supposes a guess, or many things at once. These often cannot all hold."""
    premises = reading.suppositions.premises
    return len(premises) >= _MANY_PREMISES or any(source == "guess" for _, source in premises)


def _has_a_quick_sample(claim: Term, setting: Setting) -> bool:
    """True if a short search finds a sample that meets the assumptions and gives both sides a value; or for a law."""
    return claim.op == Op.HAS_LAW or prover.has_a_sample(claim, setting, _STEPS_FOR_A_QUICK_SAMPLE)


def _without_idle_constraints(reading: Interpretation, used: Iterable[Dependency]) -> Setting:
    """Return the setting less each constraint on moments that has other letters and that a proof left unused.

    Samples that meet such constraints are slow to find, or are never found. One in the proof's own letters stays,
    since it may contradict the step.
    """
    setting, needed = reading.setting, _constraints_among(used)
    letters = frozenset().union(*[term.names for term in reading.claims], *[each.terms[0].names for each in needed])
    idle = [
        fact
        for fact in _constraints_among(reading.dependencies.values())
        if fact not in needed and not MOMENTS.isdisjoint(fact.terms[0].ops) and not fact.terms[0].names <= letters
    ]
    return setting.without(*idle) if idle and not setting.has_matrices else setting


def _used(reading: Interpretation, theorems: list[Theorem]) -> tuple[Dependency, ...]:
    """The dependencies that these theorems cite, and those that are only words."""
    cited = {fact for theorem in theorems for fact in theorem.assumptions}
    unfolded = {definition.head.data for theorem in theorems for definition in theorem.definitions}
    # An assumption whose shapes were filled in is another value, but keeps its place.
    for _, setting in () if isinstance(reading.with_shapes, ShapeError) else reading.with_shapes:
        cited |= {
            old for old, new in zip(reading.setting.assumptions, setting.assumptions, strict=False) if new in cited
        }
    return tuple(
        dependency
        for key, dependency in reading.dependencies.items()
        if (key in cited if isinstance(key, Assumption) else key in unfolded or key not in reading.setting.definitions)
    )


def _without(reading: Interpretation, dependencies: list[Dependency]) -> Interpretation | None:
    """The reading with these definitions and assumptions left out. What was random, or a matrix, stays so."""
    keys = [key for key, dependency in reading.dependencies.items() if any(dependency is each for each in dependencies)]
    setting = reading.setting
    names = [key for key in keys if isinstance(key, str) and key in setting.definitions]
    facts = [key for key in keys if isinstance(key, Assumption)]
    # A symbol with no definition would be held constant in a derivative or an integral.
    has_calculus = any(term.ops & {Op.DIFF, Op.INTEGRAL} for term in (*reading.claims, *setting.constraints))
    if len(names) + len(facts) < len(dependencies) or (names and has_calculus):
        return None
    if isinstance(reading.with_shapes, ShapeError):
        return None
    shapes = reading.with_shapes[0][1].shapes if names else {}
    freed = _without_definitions(setting.without(*facts), setting, [setting.definitions[name] for name in names])
    freed = replace(freed, shapes={**shapes, **setting.shapes})
    return replace(
        reading,
        setting=freed,
        dependencies={key: each for key, each in reading.dependencies.items() if key not in keys},
    )


def _without_definitions(setting: Setting, whole: Setting, definitions: list[Definition]) -> Setting:
    """The setting without these definitions. A symbol that was random in `whole` stays random."""
    random = {each.head.data for each in definitions if whole.names_used_by(each.body) & whole.random}
    return replace(setting.undefining(*[each.head.data for each in definitions]), random=setting.random | random)


def in_general(reading: Interpretation) -> Interpretation | None:
    """Return the step's interpretation with all definitions dropped, so that the defined symbols are arbitrary.

    What holds then holds whatever they stand for. None if there is no definition, or if they cannot be dropped.
    """
    defined = [dependency for key, dependency in reading.dependencies.items() if key in reading.setting.definitions]
    return _without(reading, defined) if defined else None
