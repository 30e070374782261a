"""How a step stands to the claims: whether it only says one again, ends in its result, or shows some working."""

from collections import Counter
from itertools import combinations

from derivations.marking.problem import is_starting_point
from derivations.marking.proofs.comparison import ARITHMETIC, mean_as_sum
from derivations.marking.proofs.elimination import Letters
from derivations.marking.proofs.knowledge import Knowledge
from derivations.marking.proofs.levels import ROUTINE, SCHOOL, Level
from derivations.marking.proofs.tools import ProblemTools
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, add, equal, node, rewrite, substitute


def _variance_as_expectation(part: Term) -> Term:
    if part.op not in (Op.VAR, Op.COV):
        return part
    count = 2 if part.op == Op.COV else 1
    one, other, given = part.args[0], part.args[count - 1], part.args[count:]
    return node(Op.E, (one - node(Op.E, one, *given)) * (other - node(Op.E, other, *given)), *given)


def _leaves(term: Term) -> list[Term]:
    """Return the symbols, sums and moments that arithmetic joins in the term, each as often as it is written."""
    if term.op in (*ARITHMETIC, Op.SQRT, Op.TRANSPOSE):
        return [leaf for arg in term.args for leaf in _leaves(arg)]
    return [term]


def _count_terms(side: Term) -> int:
    return len(side.args) if side.op == Op.ADD else 1


class Claims:
    """Compares the steps of a student's proof with the claims, the statements that the question asks to be proved.

    It tells whether a step only restates a claim, ends in its right side, or shows some working. Each method may raise
    TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools, letters: Letters) -> None:
        self._tools, self._letters, self._nothing = tools, letters, Knowledge(tools, letters)
        self._comparison, self._goals = tools.comparison, tools.problem.goals
        # To cancel X′X against its inverse is to matrices what school algebra is to numbers.
        self._routines = [ROUTINE, tools.levels.rules] if tools.problem.setting.shapes else [ROUTINE]
        self.equations = tuple(goal for goal in self._goals if goal.op == Op.EQ)

    def claim_restated_by(self, relation: Term) -> Term | None:
        """Return the claim to be proved that a student's relation merely restates; or None if it restates none.

        The two may differ by routine algebra, such as moving terms or taking constants out of sums, and by definitions
        that are written out.
        """
        if relation.op != Op.EQ:
            return next((goal for goal in self._goals if self._is_same_inequality(relation, goal)), None)
        for goal in self.equations:
            pair = [self._with_sums_parted(self._respelled(relation), goal), goal]
            versions = [pair, [rewrite(each, _variance_as_expectation) for each in pair]]
            tests = [(version, level) for version in versions for level in self._routines]
            tests.append(([self._tools.problem.unfolded(each, lambda part: not part.args) for each in pair], ROUTINE))
            if any(self._amounts_to(one, other, level) for (one, other), level in tests):
                return goal
        return None

    def has_a_result_as_a_side(self, relation: Term) -> bool:
        """True if either side of a student's relation is the right side of an equation that is to be proved.

        The two may differ only in the order of terms and factors, or in naming a sum, as Sxx does.
        """
        form = self._comparison.form
        pairs = [(side, goal.args[1]) for goal in self.equations for side in relation.args]
        return any(side is result or (bool(result.names) and form(side) is form(result)) for side, result in pairs)

    def only_puts_in_definitions(self, equation: Term) -> bool:
        """True if a student's equation is just a claim to be proved, with symbols replaced by their definitions.

        One of its sides must be the right side of a claim, unchanged. For the claim Σeᵢ = 0, an example is Σ(yᵢ − ŷᵢ) =
        0.
        """
        if not self.has_a_result_as_a_side(equation):
            return False
        problem = self._tools.problem
        # Where a side of the claim is an estimate, its usual formula serves as its definition.
        formulas = [each.statement.args for each in problem.lemmas if is_starting_point(each)]
        usual = {
            head: body
            for head, body in formulas
            if head.op == Op.SYM and any(head in goal.args for goal in self.equations)
        }
        spelled, *goals = (
            problem.unfolded(substitute(each, usual), lambda _: True) for each in (equation, *self.equations)
        )
        return any(self._amounts_to(spelled, goal, ROUTINE) for goal in goals)

    def only_respells(self, equation: Term) -> bool:
        """True if a student's equation only replaces an indexed symbol, such as kᵢ, by its definition, or the reverse.

        The symbol must not occur in the claims to be proved, and its definition must use only their symbols. A symbol
        under a power does not count. Routine algebra beside the replacement is allowed.
        """
        spelled = self._respelled(equation)
        return spelled is not equation and self._nothing.gives(spelled)

    def _respelled(self, relation: Term) -> Term:
        """Return the relation with the formula for each symbol, such as kᵢ or ŷ₀, that the claims have only in full.

        One that is squared is left, since to work out Σkᵢ² is a step of its own.
        """
        problem = self._tools.problem
        squared = {name for part in relation.walk() if part.op == Op.POW for name in part.args[0].names}
        kept = problem.goal_names | squared
        written = problem.goal_names | problem.setting.size.names

        def is_spelled_out(symbol: Term) -> bool:
            meaning = problem.setting.definitions[symbol.data].body
            return bool(symbol.args) and symbol.data not in kept and meaning.names <= written

        return problem.unfolded(relation, is_spelled_out)

    def only_writes_out_matrices(self, equation: Term) -> bool:
        """True if a student's matrix equation only replaces symbols by their definitions, as H = X(X′X)⁻¹X′ does.

        That is, its sides agree once all defined symbols are written out. False if it has the two sides of a claim to
        be proved, or if the problem has no matrices.
        """
        problem = self._tools.problem
        if not problem.setting.shapes or self.has_sides_of_a_claim(equation):
            return False
        spelled = problem.unfolded(equation, lambda _: True)
        return spelled is not equation and len(set(map(self._comparison.value, spelled.args))) == 1

    def _with_sums_parted(self, equation: Term, goal: Term) -> Term:
        """Return the equation with the claim's result for a side that has just its terms, as Σ(xᵢ² − x̄²) has."""

        def parted(side: Term) -> Term:
            if (
                side.op not in (Op.SUM, Op.E)
                or side.args[0].op != Op.ADD
                or len(side.args[0].args) != len(goal.args[1].args)
            ):
                return side
            terms = add(*[side.with_args([each, *side.args[1:]]) for each in side.args[0].args])
            return goal.args[1] if self._nothing.gives(equal(terms, goal.args[1])) else side

        return equation.with_args(map(parted, equation.args))

    def _amounts_to(self, equation: Term, goal: Term, level: Level) -> bool:
        return not equation.free - goal.free and (
            self._nothing.gives(goal, level, [equation]) and not self._nothing.gives(goal, level)
        )

    def _is_same_inequality(self, relation: Term, goal: Term) -> bool:
        if goal.op == Op.EQ:
            return False
        (left, right), (one, other), value = relation.args, goal.args, self._comparison.value
        return value(one - other) == value(left - right if relation.op == goal.op else right - left)

    def has_sides_of_a_claim(self, relation: Term) -> bool:
        """True if the relation has the same two sides as one of the claims, in either order, up to school algebra.

        The relation signs are not compared.
        """
        value = self._comparison.value
        return any({*map(value, relation.args)} == {*map(value, goal.args)} for goal in self._goals)

    def is_padding(self, relation: Term, is_asserted: bool = False) -> bool:
        """True if a student's relation is only a claim to be proved in disguise, and so is no progress towards it.

        That is, the general rules for sums and moments turn it into the claim, and it has no Σ that the claim lacks. A
        side that is the claim's right side still unsimplified, as σ²Sxx/Sxx² is, counts as real working and gives
        False. `is_asserted` says that the student has already stated the claim, and removes that exception.
        """
        if relation.op != Op.EQ:
            return self.claim_restated_by(relation) is not None
        if not is_asserted and self._has_more_terms(relation):
            return False
        spelled, *goals = map(self._without_abbreviations, (relation, *self.equations))
        rules = self._tools.levels.rules
        return (is_asserted or not self.shows_working(relation)) and any(
            self._sums(spelled) <= self._sums(goal) | self._sums(self._tools.problem.unfolded(goal, lambda _: True))
            and (self._amounts_to(spelled, goal, ROUTINE) or self._amounts_to(spelled, goal, rules))
            for goal in goals
        )

    def _has_more_terms(self, equation: Term) -> bool:
        """True if a side has more terms than a claim has in all, and no two of them are a − a, as an expansion has."""
        value = self._comparison.value
        most = max((sum(map(_count_terms, goal.args)) for goal in self.equations), default=0)
        longer = [side.args for side in equation.args if _count_terms(side) > most > 0]
        return any(all(value(one) != value(-other) for one, other in combinations(terms, 2)) for terms in longer)

    def only_moves_terms(self, relation: Term) -> bool:
        """True if a student's relation is just one of the claims to be proved, rearranged by elementary algebra.

        For the claim a = b + c, an example is a − c = b. Symbols that only abbreviate, such as s or kᵢ, are written out
        first.
        """
        if relation.op != Op.EQ:
            return self.claim_restated_by(relation) is not None
        spelled, *goals = map(self._without_abbreviations, (relation, *self.equations))
        # The denominator of a weight leaves its sum when the weight is written out.
        level = SCHOOL if self._respelled(relation) is relation else ROUTINE
        return any(self._amounts_to(spelled, goal, level) for goal in goals)

    def _without_abbreviations(self, equation: Term) -> Term:
        """Return the equation with abbreviations written out. It is squared if a side is a root."""
        spelled = self._tools.problem.unfolded(self._respelled(equation), self._is_abbreviation)
        is_root = any(side.op == Op.SQRT for side in spelled.args)
        return spelled.with_args([side**2 for side in spelled.args]) if is_root else spelled

    def _is_abbreviation(self, symbol: Term) -> bool:
        """True for a symbol such as R, s or the question's own estimator, whose definition is no step of a proof."""
        definition = self._tools.problem.setting.definitions[symbol.data]
        goal_names = self._tools.problem.goal_names
        # M only renames I − H, where the claim is written with H.
        renames = symbol.data not in goal_names and definition.body.op == Op.ADD and definition.body.names <= goal_names
        return definition.origin == "given" or definition.body.op == Op.SQRT or (renames and not symbol.args)

    def _sums(self, term: Term) -> set[int]:
        routine = self._tools.levels.form(term, ROUTINE)
        return {self._comparison.value(part) for part in routine.walk() if part.op == Op.SUM}

    def _results(self, equation: Term) -> list[tuple[Term, Term]]:
        """Return each side of the equation that is a claim's right side but for routine algebra, with that side."""
        pairs = [
            (side, goal.args[1]) for goal in self.equations for side in self._with_sums_parted(equation, goal).args
        ]
        return [pair for pair in pairs if self._is_routine(equal(*pair))]

    def _is_routine(self, equation: Term) -> bool:
        versions = [equation, rewrite(equation, _variance_as_expectation)]
        return any(self._nothing.gives(each, level) for each in versions for level in self._routines)

    def is_closing(self, equation: Term) -> bool:
        """True if a student's equation looks like the last step of the proof: a side is the result to be reached.

        The result is the right side of a claim to be proved, and must be already simplified. Also True if the equation
        gives an E, Var or Cov of one symbol a value with no sum or moment left, as Var(β̂₁) = σ²/Sxx does.
        """
        left, right = equation.args
        if (
            left.op in MOMENTS
            and left.args[0].op == Op.SYM
            and not left.free
            and right.ops.isdisjoint([Op.SUM, *MOMENTS])
        ):
            return True
        return any(not self._is_unsimplified(*pair) for pair in self._results(equation))

    def shows_working(self, equation: Term) -> bool:
        """True if a side of a student's equation is an unsimplified form of the right side of a claim to be proved.

        For the claim Var(β̂₁) = σ²/Sxx, such a side is σ²Sxx/Sxx². Mere padding, such as + a − a, does not count.
        """
        # A proof may run from the claim's right side to its left.
        left, right = equation.args
        backwards = [
            (right, start)
            for start, result in (goal.args for goal in self.equations)
            if self._comparison.value(left) == self._comparison.value(result) and self._is_routine(equal(right, start))
            # Terms that are added and taken away again come from no formula.
            if right.op != Op.ADD
        ]
        return any(self._is_unsimplified(*pair) for pair in (*self._results(equation), *backwards))

    def _is_unsimplified(self, side: Term, result: Term) -> bool:
        """True if the side has a sum that the result lacks, or terms or factors that are still to be cancelled."""
        comparison, size = self._comparison, self._tools.problem.setting.size
        expanded = self._tools.levels.algebra.expanded
        if side.op == Op.ADD and comparison.form(expanded(side)) is comparison.form(expanded(result)):
            return False
        spelled, wanted = (_leaves(rewrite(comparison.written_out(each), mean_as_sum)) for each in (side, result))
        one, other = (
            [leaf for leaf in _leaves(comparison.tidied(each)) if leaf is not size] for each in (side, result)
        )
        if len(one) == len(other) > 0 and spelled.count(size) > wanted.count(size):
            return True
        surplus = list(Counter(one) - Counter(other))
        is_longer = len(one) > len(other) or not {*map(comparison.value, spelled)} <= {
            *map(comparison.value, [*wanted, size])
        }
        return is_longer and not self._is_make_weight(surplus, side)

    def _is_make_weight(self, surplus: list[Term], side: Term) -> bool:
        """True if what cancels in a side cannot have come from the claim, as in + a − a or x̄/x̄."""
        setting = self._tools.problem.setting
        if not side.names <= self._tools.problem.names or (side.op == Op.DIV and side.args[0] is side.args[1]):
            return True
        is_one_mean = len(set(surplus)) == 1 and surplus[0].op == Op.MEAN
        return is_one_mean and setting.size not in _leaves(side)

    def drops_a_sum(self, equation: Term) -> bool:
        """True if a student's equation reaches the result to be proved just by leaving out one term that has a Σ.

        The right side is the left side without that term. An example is dropping the cross term 2Σeᵢ(ŷᵢ − ȳ) on the way
        to SST = SSR + SSE. False if a 0 is written in its place.
        """
        left, right = equation.args
        terms = left.args if left.op == Op.ADD and ZERO not in right.walk() and self.is_closing(equation) else ()
        sums = [each for each in terms if [leaf.op for leaf in _leaves(each)].count(Op.SUM) == 1]
        if any(not MOMENTS.isdisjoint(goal.ops) for goal in self._goals):
            # In a proof about moments, Σkᵢ = 0 is a small part and is seen at a glance.
            sums = [
                each for each in sums if all(leaf.op != Op.SUM or leaf.args[0].op != Op.SYM for leaf in _leaves(each))
            ]
        return not self._nothing.gives(equation) and any(
            self._nothing.gives(equal(left - each, right)) for each in sums if MOMENTS.isdisjoint(each.ops)
        )

    def has_power_of_long_bracket(self, equation: Term) -> bool:
        """True if the equation has a power of an indexed bracket of three or more terms, as Σ(ŷᵢ − ȳ + eᵢ)² has."""
        bases = [part.args[0] for part in equation.walk() if part.op == Op.POW and part.free]
        return any(len(self._tools.levels.algebra.summands(each, False)) > 2 for each in bases)

    def multiplies_out(self, relation: Term) -> bool:
        """True if the relation has a Σ whose summand has three or more terms, and no claim has that Σ.

        That is a sign that the student has multiplied out a bracket.
        """
        form, summands = self._comparison.form, self._tools.levels.algebra.summands
        in_claims = {form(part) for goal in self._goals for part in goal.walk() if part.op == Op.SUM}
        sums = [part for part in relation.walk() if part.op == Op.SUM and form(part) not in in_claims]
        return any(len(summands(each.args[0], False)) >= 3 for each in sums)
