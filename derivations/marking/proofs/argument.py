"""Which of a proof's true steps it has earned, and whether they lead to each claim.

Being true is not enough, since the claim itself is true. A step is earned if it is small, given the steps that are
already earned. Nothing is earned from a step that is not, so no result can be used to prove itself.
"""

from collections.abc import Sequence
from dataclasses import replace

from derivations.kernel.work_limits import WorkBudget
from derivations.marking.proofs.claims import Claims
from derivations.marking.proofs.elimination import Letters
from derivations.marking.proofs.inequalities import Inequalities
from derivations.marking.proofs.knowledge import Knowledge
from derivations.marking.proofs.levels import ROUTINE, SCHOOL
from derivations.marking.proofs.step_size import LONGEST_STEP, SizeOptions, StepSize
from derivations.marking.proofs.steps import JudgedStep
from derivations.marking.proofs.substitutions import put_in
from derivations.marking.proofs.summands import Summands
from derivations.marking.proofs.tools import ProblemTools
from derivations.marking.typed.remarks import Remarks
from derivations.marking.work import TooMuchWorkError
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal, sorted_by_key, substitute

_WORK_FOR_ELIMINATION = 1_000_000
_LONGEST_TRUSTED_STEP = 1


def _size_from_nothing(tools: ProblemTools, goal: Term, limit: int) -> int:
    nothing = Knowledge(tools, Letters(tools.levels, WorkBudget(_WORK_FOR_ELIMINATION)))
    try:
        return StepSize(tools, nothing, SizeOptions(limit, cites_results=True, counts_each_lemma=True)).of(goal)
    except TooMuchWorkError:
        return limit + 1


class Argument:
    """Follows one student's proof: finds which of its true steps are justified, and whether those prove the claims.

    A step is accepted ("earned") if it follows in a short step from what is given and the steps accepted so far. Being
    true is not enough, since the claim itself is true. Each method may raise TooMuchWorkError, or one of the prover's
    errors for what is too large.
    """

    def __init__(self, tools: ProblemTools, remarks: Remarks) -> None:
        self._tools, self._problem, self._remarks = tools, tools.problem, remarks
        letters = self.letters = Letters(tools.levels, WorkBudget(_WORK_FOR_ELIMINATION))
        self.claims = Claims(tools, letters)
        # All the earned equations; those of them that only quote what is given; and none.
        self._known, self._quoted, self._nothing = (Knowledge(tools, letters) for _ in range(3))
        self.inequalities = Inequalities(tools, self._known, remarks.cites_cauchy_schwarz)
        self._names_assumptions = remarks.names_assumptions
        # The key's own lines need no reasons beside them.
        self._is_the_key = False
        # The steps that come before the one that completes the proof, and that could not be earned without it.
        self.unsupported: list[JudgedStep] = []

    def grant(self, relation: Term) -> None:
        """Record a relation as established, without checking it, so that later steps of the proof may build on it."""
        if relation.op != Op.EQ:
            self.inequalities.earned.append(relation)
            return
        self._known.add(relation)
        if self.only_quotes(relation) or Op.DIFF in relation.ops:
            self._quoted.add(relation)
        subject = relation.args[0]
        self._names_assumptions |= subject.op in MOMENTS and subject.args[0].op == Op.SYM and bool(subject.free)

    def grant_condition(self, equation: Term) -> None:
        """Record a first-order condition, such as ∂SSE/∂β̂₁ = 0, as known, without checking it.

        Later steps may build on it. It counts as given, like a definition, and not as the student's own work.
        """
        self._known.add(equation)
        self._quoted.add(equation)

    def only_quotes(self, relation: Term) -> bool:
        """True if a student's equation only repeats what is given, and so is no work of the student's own.

        That is a definition, an assumption, a citable result, or what follows by elementary algebra alone from those
        quoted so far. Merely writing out a symbol such as kᵢ counts too. Always False for an inequality.
        """
        if relation.op != Op.EQ:
            return False
        return self._is_quoted(relation) or self._quoted.gives(relation, SCHOOL) or self.claims.only_respells(relation)

    def _is_quoted(self, equation: Term) -> bool:
        return self._tools.facts.is_quoted(equation) or self.claims.only_writes_out_matrices(equation)

    def earn(self, steps: Sequence[JudgedStep]) -> list[JudgedStep]:
        """Accept each of these true steps that is a short step from those accepted so far; return the others, in order.

        Accepted steps are recorded as known. The steps are tried repeatedly, until the claims are shown or no more can
        be accepted. A step that follows from the accepted ones by routine algebra is not returned.

        If a step completes the proof, `unsupported` is set to the earlier steps that skip too much to be accepted
        without it.
        """
        relations = {step: step.relation for step in steps if step.relation}
        of_key = {self._tools.step_of_key(each) for each in relations.values()}
        self._is_the_key = None not in of_key or of_key.issuperset(self._problem.key_steps)
        # What is only quoted makes other steps smaller, and a conclusion is often shown by the time that it is tried.
        waiting = sorted(relations, key=lambda step: self._turn(relations[step]))
        # The number of relations that were earned when each step was last tried.
        tried, count = dict[JudgedStep, int](), 0
        while step := next((each for each in waiting if tried.get(each) != count), None):
            tried[step] = count
            if self._is_step_earned(step, relations[step]):
                if self._completes(relations[step]):
                    before = [each for each in steps[: steps.index(step)] if each in waiting]
                    self.unsupported = [each for each in before if self._is_a_leap(each, relations[each])]
                self.grant(relations[step])
                waiting.remove(step)
                count += 1
                if all(map(self._has, self._problem.goals)):
                    break
            else:
                waiting.append(waiting.pop(waiting.index(step)))
        return [step for step in steps if step in waiting and not self._has(relations[step])]

    def _is_a_leap(self, step: JudgedStep, relation: Term) -> bool:
        """True if the step cannot be earned, and neither is a form of a claim nor would finish one."""
        is_earned = self._is_step_earned(step, relation)
        return not is_earned and self.claims.claim_restated_by(relation) is None and not self._completes(relation)

    def _completes(self, relation: Term) -> bool:
        """True if every claim is shown once this relation is earned."""
        goals = self._problem.goals
        return all(each.op == Op.EQ for each in (relation, *goals)) and all(
            self._known.gives(goal, ROUTINE, [relation]) for goal in goals
        )

    def _turn(self, relation: Term) -> int:
        if relation.op == Op.EQ and self._tools.facts.is_quoted(relation):
            return 0
        return 2 if self.claims.has_sides_of_a_claim(relation) else 1

    def _has(self, relation: Term) -> bool:
        return self._known.gives(relation) if relation.op == Op.EQ else relation in self.inequalities.earned

    def shows(self, goal: Term) -> bool:
        """True if the claim `goal` follows from the student's accepted steps by routine algebra.

        That is elementary algebra, and taking constants out of sums and moments. An inequality needs an accepted
        inequality, or the student's remark that squares are not negative.
        """
        if goal.op != Op.EQ:
            is_compared = bool(self.inequalities.earned) or self._remarks.says_squares_are_positive
            return self._has(goal) or (is_compared and self.inequalities.follows(goal))
        return self._has(goal)

    def arrives_at(self, goal: Term) -> bool:
        """True if the claim `goal` follows from the student's accepted steps by elementary algebra alone.

        This is stricter than `shows`: no constant may be left to take out of a sum or a moment. For an inequality, the
        two are the same.
        """
        return self._known.gives(goal, SCHOOL) if goal.op == Op.EQ else self.shows(goal)

    def lacks_only_rules(self, goal: Term) -> bool:
        """True if the student's accepted steps give the claim `goal` with the general rules for sums and moments.

        Such a rule is linearity. False if those rules prove the claim by themselves, with none of the student's steps.
        """
        return self._known.gives(goal, self._tools.levels.rules) and not self.is_by_rules_alone(goal)

    def is_by_rules_alone(self, goal: Term) -> bool:
        """True if the general rules for sums, moments and matrices prove the claim `goal`, as they do Σ(xᵢ − x̄) = 0.

        No step of the student's, no earlier result and no assumption about the errors is used.
        """
        return self._nothing.gives(goal, self._tools.levels.rules)

    def lacks_only_a_formula(self, goal: Term) -> bool:
        """True if the steps accepted so far give the claim once one symbol in it is replaced by its formula.

        False if those steps that merely quote what is given would do as well.
        """
        formulas = [*self._known.formulas(), *self._tools.facts.formulas]
        versions = {put_in(each, self._tools.comparison.written_out(goal), self._tools.comparison) for each in formulas}
        return any(self._known.gives(each) and not self._quoted.gives(each) for each in sorted_by_key(versions))

    def size_of_the_rest(self, goal: Term, limit: int) -> int:
        """Return how much is still missing between the student's accepted steps and the equation `goal`, as a count.

        It counts the formulas, earlier results, rules and assumptions that a reader must supply; 0 means that routine
        algebra is enough. Return `limit` + 1 if no way within `limit` is found.
        """
        return StepSize(
            self._tools, self._known, SizeOptions(limit, True, self._names_assumptions, counts_each_lemma=True)
        ).of(goal)

    def size_of_the_whole(self, goal: Term, limit: int) -> int:
        """Return how long a proof of the equation `goal` is from what the question gives, ignoring the student's steps.

        It counts the formulas, earlier results, rules and assumptions that a reader must supply. Return `limit` + 1 if
        no way within `limit` is found.
        """
        return self._tools.work.once(_size_from_nothing, self._tools, goal, limit)

    def concludes(self, equation: Term, cites_results: bool, limit: int) -> bool:
        """True if the student's accepted steps make `equation`, a form of the claim, a short enough final step.

        A reader must have to supply at most `limit` formulas, results or rules. It is False if the step would be as
        short from merely quoting what is given, except that one quoted result may finish a very short claim.
        `cites_results` says that the words beside the step cite an earlier result.
        """
        options = SizeOptions(limit, cites_results, self._names_assumptions, is_closing=True, counts_each_lemma=True)
        size = StepSize(self._tools, self._known, options).of(equation)
        if size > limit:
            return False
        # Work that only mentions a symbol does not make the claim smaller.
        options = replace(options, limit=size, in_sight=self._known.names)
        if not StepSize(self._tools, self._quoted, options).is_within_limit(equation):
            return True
        if self._problem.objective is not None:
            return False
        # A short claim may need no more than a result to be quoted, or a definition to be quoted and a result cited.
        definitions = [each for each in self._quoted.equations if self._tools.facts.is_definition(each)]
        idle = Knowledge(self._tools, self._known.letters, [] if cites_results else definitions)
        return size <= 1 and not StepSize(self._tools, idle, options).is_within_limit(equation)

    def _is_closing(self, equation: Term) -> bool:
        """True if the equation ends in a claim's result, or finishes a claim that is only a moment to be worked out."""
        level = self._tools.levels.with_assumptions[-1]
        goals = () if MOMENTS.isdisjoint(equation.ops) else self.claims.equations
        direct = [goal for goal in goals if self._nothing.gives(goal, level) and not self.is_by_rules_alone(goal)]
        # Var(yᵢ)/n is as good as σ²/n.
        left, right = equation.args
        members = {
            part: self._tools.levels.form(part, level) for part in right.walk() if part.op in MOMENTS and part.free
        }
        if members and not left.free and Op.SUM not in right.ops:
            equation = equal(left, substitute(right, members))
        return self.claims.is_closing(equation) or any(
            self._finishes(goal, equation) and (not self._names_assumptions or self.size_of_the_whole(goal, 2) <= 2)
            for goal in direct
        )

    def _finishes(self, goal: Term, equation: Term) -> bool:
        return self._known.gives(goal, ROUTINE, [equation]) and not self._has(goal)

    def _limit(self, equation: Term, cites_results: bool) -> int:
        """Return the largest size at which a step that is no claim is earned. One that finishes a claim has less."""
        is_bare = not self.claims.has_sides_of_a_claim(equation) and self.claims.only_puts_in_definitions(equation)
        # A citation cannot stand for a cross term that is never written.
        if is_bare and (not cites_results or self.claims.has_power_of_long_bracket(equation)):
            # The last step must then show a product that cancels, or use a result that the student has written down.
            cancels = bool(self._problem.setting.shapes) and Op.TRACE not in equation.ops
            return int(
                cancels or not StepSize(self._tools, self._nothing, SizeOptions(limit=1)).is_within_limit(equation)
            )
        goals = self.claims.equations if not cites_results and MOMENTS.isdisjoint(equation.ops) else ()
        return LONGEST_STEP - any(self._finishes(goal, equation) for goal in goals)

    def _is_step_earned(self, step: JudgedStep, relation: Term) -> bool:
        """True if the step is small enough. One that its words take on trust must be next to nothing."""
        line = step.typed.line
        cites_results = self._remarks.cites_near(line)
        if not self._is_earned(relation, cites_results):
            return False
        is_trusted = step.typed.is_taken_on_trust or line in self._remarks.vague_lines
        if not is_trusted or relation.op != Op.EQ or self._is_quoted(relation):
            return True
        options = SizeOptions(_LONGEST_TRUSTED_STEP, cites_results, self._names_assumptions, counts_each_lemma=True)
        return StepSize(self._tools, self._known, options).is_within_limit(relation)

    def _is_earned(self, relation: Term, cites_results: bool) -> bool:
        if (step := self._tools.step_of_key(relation)) and all(map(self._has, step.needs)):
            return self._is_the_key or self._has(relation) or not self._is_silent_drop(relation, cites_results)
        if relation.op != Op.EQ:
            return self.inequalities.follows(relation)
        if self._has(relation) or self._is_quoted(relation):
            return True
        if self._is_silent_drop(relation, cites_results):
            return False
        if self._is_small(relation, cites_results):
            return True
        # "A = B ... so A = C" goes on from B.
        left, right = relation.args
        pieces = Summands(relation.with_args([self._known.last_line_from(left), right]), self._tools).evaluations()
        return len(pieces) > 1 and all(self._is_earned(each, cites_results) for each in pieces)

    def _is_small(self, relation: Term, cites_results: bool) -> bool:
        claims, options = self.claims, SizeOptions(LONGEST_STEP, cites_results, self._names_assumptions)
        if claims.claim_restated_by(relation) is None:
            limit, is_closing = self._limit(relation, cites_results), self._is_closing(relation)
            is_closing = is_closing or (self.has_moment_of_deviations(relation) and claims.shows_working(relation))
            options = replace(options, limit=limit, is_closing=is_closing, claims=claims.equations)
        elif not claims.shows_working(relation):
            return (
                self._applies_one_lemma(relation)
                or self.concludes(relation, cites_results, self._limit(relation, cites_results))
                or self._solves_one_condition(relation)
            )
        else:
            options = replace(options, is_closing=self.has_moment_of_deviations(relation))
        return StepSize(self._tools, self._known, options).is_within_limit(relation)

    def has_moment_of_deviations(self, equation: Term) -> bool:
        """True if the equation has an E, Var or Cov of a Σ that contains the sample mean of something random.

        E[Σ(xᵢ − x̄)²] with random xᵢ is an example. Its terms share x̄, so it cannot be worked out at a glance. Names
        of sums, such as Sxx, are written out first.
        """
        setting, spelled = self._problem.setting, self._tools.comparison.written_out(equation)
        sums = [each for part in spelled.walk() if part.op in MOMENTS for each in part.walk() if each.op == Op.SUM]
        means = [part for each in sums for part in each.walk() if part.op == Op.MEAN]
        return any(map(setting.is_random, means))

    def _applies_one_lemma(self, equation: Term) -> bool:
        """True if the equation is one of the lemmas rearranged, and does not have the sides of a claim."""
        lemmas = [
            each
            for each in self._tools.facts.lemmas
            if each.names <= self._tools.comparison.written_out(equation).names
        ]
        is_new = not self.claims.has_sides_of_a_claim(equation)
        return is_new and any(self._nothing.gives(equation, SCHOOL, [each]) for each in lemmas)

    def _is_silent_drop(self, equation: Term, cites_results: bool) -> bool:
        return not cites_results and equation.op == Op.EQ and self.claims.drops_a_sum(equation)

    def _solves_one_condition(self, equation: Term) -> bool:
        """True if an estimate is to be derived, and the equation is just one of the earned equations rearranged."""
        rules = self._tools.levels.rules
        earned = self._known.equations if self._problem.objective is not None else ()
        return any(self._nothing.gives(equation, rules, [each]) for each in earned if Op.DIFF not in each.ops)
