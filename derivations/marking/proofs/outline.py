"""The shape of an answer as a whole: whether it argues from the claim, only restates it, or stops short.

What is found here can withhold points without the teacher, so each test allows for an argument that is in words.
"""

from derivations.marking.proofs.argument import Argument
from derivations.marking.proofs.circularity import Circularity, is_announced
from derivations.marking.proofs.levels import ROUTINE
from derivations.marking.proofs.step_size import LONGEST_STEP
from derivations.marking.proofs.steps import JudgedStep, Truth
from derivations.marking.proofs.tools import ProblemTools
from derivations.marking.proofs.values_in_words import ValuesInWords
from derivations.marking.typed.layout import TypedAnswer, TypedChain
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term

# So many words may be an argument in themselves: without a reason that is noticed, and at the end of the formulas.
_WORDS_OF_AN_ARGUMENT, _WORDS_OF_AN_ENDING = 25, 10
_EQUATING = frozenset(["set", "setting", "equate", "equating", "must", "comparing", "compare", "matching"])
_LONGEST_NAME = 16  # characters


class Outline:
    """Answers questions on a student's proof as a whole, such as whether it only restates the claim or stops short.

    Its steps must already have been judged true or false. Each method may raise TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools, argument: Argument, answer: TypedAnswer, steps: list[JudgedStep]) -> None:
        self._tools, self._problem, self._value = tools, tools.problem, tools.comparison.value
        self._argument, self._claims, self._answer, self._steps = argument, argument.claims, answer, steps
        true = {step: step.relation for step in steps if step.truth is Truth.TRUE and step.relation}
        self.circularity = Circularity(tools, argument.claims, true)
        announcing = [step for step in list(true)[:-1] if self._announces(step, true)]
        self._true = {step: relation for step, relation in true.items() if step not in announcing}
        self.values_in_words = ValuesInWords(tools, answer, self._true)

    def _announces(self, step: JudgedStep, true: dict[JudgedStep, Term]) -> bool:
        """True if the step only says what is to be shown: after a word such as "want", or alone as a heading."""
        first, second = list(true)[:2]
        chain, following = step.typed.chain, second.typed.chain
        is_heading = step is first and len(chain.signs) == 1 and not chain.lead and not chain.after and not chain.source
        if is_heading and following.line > chain.line and not following.lead:
            return self._claims.has_sides_of_a_claim(true[step]) and len(following.signs) > 1
        if not is_announced(step) or chain.is_reason or self._claims.claim_restated_by(true[step]) is None:
            return False
        return true[step].op != Op.EQ or not self._claims.shows_working(true[step])

    @property
    def relations(self) -> list[Term]:
        """The equations and inequalities of the proof's true steps, in order.

        A step that only announces the claim, as in "we want to show …", is left out.
        """
        return list(self._true.values())

    def without_detours(self) -> list[JudgedStep]:
        """Return the proof's true steps, without those in a chain that only lead back to an earlier expression of it.

        In a = b = c = b = d, the steps b = c and c = b are dropped.
        """
        paths: dict[TypedChain, list[JudgedStep]] = {}
        for step, relation in self._true.items():
            path = paths.setdefault(step.typed.chain, [])
            left, right = map(self._value, relation.args)
            starts = [self._value(self._true[each].args[0]) for each in path]
            if left != right and right in starts and relation.op == Op.EQ and relation.args[1].names:
                del path[starts.index(right) :]
            else:
                path.append(step)
        return [step for path in paths.values() for step in path]

    def ends_at(self, goal: Term) -> bool:
        """True if the student's proof appears to reach the right side of the claim `goal`, whether or not it proves it.

        That is so if some true step has that expression as a side, unless it is 0. It is also so, whatever the claim,
        if the last chain of true steps ends in 0.
        """
        ends = {step.typed.chain: relation.args[1] for step, relation in self._true.items()}
        ends = {chain: end for chain, end in ends.items() if not chain.source or end is ZERO}
        main = [end for chain, end in ends.items() if not chain.is_reason]
        sides = {self._value(side) for relation in self._true.values() for side in relation.args}
        return ZERO in [*list(ends.values())[-1:], *main[-1:]] or (
            goal.args[1] is not ZERO and self._value(goal.args[1]) in sides
        )

    def ends_with_the_result(self, goal: Term) -> bool:
        """True if the last true step ends in the claim's right side, up to school algebra. False if that side is 0."""
        last = [relation.args[1] for relation in self._true.values()][-1:]
        return goal.args[1] is not ZERO and [self._value(goal.args[1])] == list(map(self._value, last))

    def has_work(self) -> bool:
        """True if some true step of the student's proof does more than quote a definition, an assumption or a lemma.

        A step of elementary algebra alone does not count as work either.
        """
        return not all(map(self._argument.only_quotes, self._true.values()))

    def claim_not_reached(self) -> Term | None:
        """Return the claim whose left side starts the answer's last chain, if no step has its right side; or None."""
        typed = {step.typed: each for step, each in self._true.items() if not step.typed.chain.source}
        starts = [each.args[0] for step, each in typed.items() if not step.position]
        last = [self._value(each) for each in starts[-1:]]
        missed = (goal for goal in self._claims.equations if self._value(goal.args[0]) in last)
        return next((goal for goal in missed if not self.ends_at(goal)), None)

    def only_quotes_other_results(self) -> bool:
        """True if the answer does no work of its own, and takes on trust a result that the sheet does not print."""
        facts = self._tools.facts
        trusted = [each for step, each in self._true.items() if step.typed.is_taken_on_trust and each.op == Op.EQ]
        return not self.has_work() and any(
            facts.is_result(each) and not facts.is_on_the_sheet(each) for each in trusted
        )

    def equating_to_the_result(self) -> JudgedStep | None:
        """Return the step that words such as "setting this equal to σ²/n" make, if it ends in a claim's result."""
        for step, relation in self._true.items():
            words = step.typed.chain.source.lead if step.typed.chain.source else []
            if (
                not _EQUATING.isdisjoint(words)
                and ZERO not in relation.args
                and self._claims.has_a_result_as_a_side(relation)
            ):
                return step
        return None

    def only_special_case(self, is_shown: bool) -> JudgedStep | None:
        """If the student's proof treats only a special case, return the step that picks that case; otherwise None.

        Examples are "suppose x̄ = 0", "take c = 0", or numbers chosen for the data, with no general argument besides.
        `is_shown` says that the true steps lead to the claim for every sample all the same.
        """
        steps = self._steps
        if case := self._opening_case(is_shown):
            return case
        unread = [step for step in steps if step.truth is Truth.UNCLEAR and not step.typed.has_numeric_right_side]
        if unread or any(step.relation and Op.DIFF in step.relation.ops for step in steps):
            return None
        constants = self._problem.goal_names - self._problem.setting.names
        general = [each for each in self._true.values() if each.names and not self._claims.has_sides_of_a_claim(each)]
        for step in steps:
            chosen = step.relation.args[0] if step.relation and step.truth is Truth.SUPPOSED else ZERO
            if chosen.op == Op.SYM and (step.typed.is_chosen or step.typed.has_numeric_right_side):
                is_constant = chosen.data in constants and all(constants.isdisjoint(each.names) for each in general)
                if is_constant or (step.typed.is_chosen and step.typed.has_numeric_right_side and not general):
                    return step
        return None

    def _opening_case(self, is_shown: bool) -> JudgedStep | None:
        """Return a first step such as "suppose x̄ = 0", if no later one takes up the claim for every sample."""
        steps = [step for step in self._steps if step.truth is not Truth.ASIDE and not is_announced(step)]
        case = steps[0].relation if steps and steps[0].truth is Truth.SUPPOSED else None
        if case is None or case.op != Op.EQ or self._answer.remarks.may_generalise:
            return None
        is_a_value = all(side.op in (Op.SYM, Op.MEAN, Op.NUM) for side in case.args)
        is_read = all(step.relation or step.truth is Truth.ASIDE for step in steps)
        is_about_the_claim = case.names <= self._problem.setting.names_used_by(*self._problem.goals)
        if not is_a_value or not is_read or not is_about_the_claim:
            return None
        sides = {self._value(side) for goal in self._problem.goals for side in goal.args if side.names}
        general = [each for each in self._true.values() if not self._claims.has_sides_of_a_claim(each)]
        takes_up_the_claim = any(
            Op.DIFF in each.ops or (is_shown and sides & set(map(self._value, each.args))) for each in general
        )
        return None if takes_up_the_claim or self._answer.words >= 2 * _WORDS_OF_AN_ARGUMENT else steps[0]

    def is_worked_backwards(self) -> bool:
        """True if the student's proof runs backwards: its first true step is the claim, and its last is not.

        The true steps must be separate relations and no chain a = b = c, unless they are all inequalities.
        """
        relations = list(self._true.values())
        stand_alone = all(len(step.typed.chain.signs) == 1 and not step.typed.chain.source for step in self._true)
        if not relations or not (stand_alone or all(each.op != Op.EQ for each in relations)):
            return False
        return self._claims.has_sides_of_a_claim(relations[0]) and not self._claims.has_sides_of_a_claim(relations[-1])

    def says_more_than_the_claim(self) -> bool:
        """True if some true step of the student's proof is neither the claim itself nor mere elementary algebra.

        A step also counts if a side is an intermediate expression of the answer key, or an unsimplified form of the
        claim's right side.
        """
        problem = self._problem
        keys_lines = {side for step in problem.key_steps for side in step.relation.args}
        keys_lines -= {side for goal in problem.goals for side in goal.args}
        return any(
            not keys_lines.isdisjoint(each.args)
            or (len(set(map(self._value, each.args))) > 1 and not self._claims.has_sides_of_a_claim(each))
            or (each.op == Op.EQ and self._claims.shows_working(each))
            for each in self._true.values()
        )

    def only_puts_in_definitions(self) -> bool:
        """True if the student's proof only replaces symbols of the claim by their definitions, then states the result.

        An example is Σeᵢ = Σ(yᵢ − ŷᵢ) = 0 and nothing more. False if the student's words give a reason, or if the proof
        has every step of the answer key.
        """
        problem, form = self._problem, self._tools.comparison.form
        # A matrix that is written out shows what cancels, unless its factors must first change places.
        is_reordered = any(Op.TRACE in goal.ops or goal.args[0].op == Op.TRANSPOSE for goal in problem.goals)

        def spelled(side: Term) -> Term:
            return form(problem.unfolded(side, lambda part: is_reordered or bool(part.args)))

        def is_an_end(side: Term) -> bool:
            """True for a side of a claim. Constants may have left a sum that is claimed to be zero."""
            starts = [spelled(goal.args[0]) for goal in problem.goals if goal.args[1] is ZERO]
            routine = [form(self._tools.levels.form(each, ROUTINE)) for each in (spelled(side), *starts)]
            return spelled(side) in ends or routine[0] in routine[1:]

        ends = {spelled(side) for goal in problem.goals for side in goal.args}
        working = [each for each in self._true.values() if not self._tools.facts.is_definition(each)]
        leaps = [each for each in working if len(set(map(spelled, each.args))) > 1]
        if not leaps or self._answer.remarks.gives_reasons or self._has_every_step_of_the_key():
            return False
        return all(is_an_end(side) for each in working for side in each.args)

    def _has_every_step_of_the_key(self) -> bool:
        return set(map(self._tools.step_of_key, self._true.values())).issuperset(self._problem.key_steps)

    def leaps_from_the_definitions(self) -> bool:
        """True if the student's proof only writes out definitions and then asserts a claim that needs more steps.

        False if the answer gives reasons, describes its working, or has ten words or more. False too if the answer key
        takes just one step, or unless there is exactly one claim and it is an equation.
        """
        problem, remarks, levels = self._problem, self._answer.remarks, self._tools.levels
        has_words = remarks.gives_reasons or remarks.describes_working or self._answer.words >= _WORDS_OF_AN_ENDING
        if has_words or self._has_loose_formula() or len(problem.goals) > 1 or problem.goals[0].op != Op.EQ:
            return False

        def spelled(side: Term) -> int:
            return self._value(levels.form(problem.unfolded(side, lambda _: True), ROUTINE))

        [goal] = problem.goals
        ends = set(map(spelled, goal.args))
        working = [each for each in self._true.values() if not self._tools.facts.is_definition(each)]
        if len(ends) == 1 or any(len(sides := set(map(spelled, each.args))) > 1 and sides != ends for each in working):
            return False
        # Another symbol, such as the kᵢ of σ²Σkᵢ², comes from some work.
        if not all(each.names <= problem.setting.names_used_by(goal) for each in working):
            return False
        limit = LONGEST_STEP if MOMENTS.isdisjoint(goal.ops) else LONGEST_STEP - 1
        return not self._is_one_step_of_the_key() and self._argument.size_of_the_rest(goal, limit) > limit

    def may_have_other_work(self, restating: list[JudgedStep]) -> bool:
        """True if a proof that restates the claim also has something else for which a teacher might give marks.

        `restating` are the steps that only restate it. Other work may be an argument in words, a bracket multiplied
        out, or a true step that does more than quote what is given. The rest of a chain that passes through the claim
        does not count. Nor does a quoted lemma, unless the claim is so short that this is most of its proof.
        """
        answer, goals = self._answer, self._problem.goals
        if self._may_argue_in_words(restating) or answer.remarks.is_reversible:
            return True
        supposed = [step.relation for step in self._steps if step.truth is Truth.SUPPOSED and step.relation]
        if any(each.args[0].op != Op.SYM for each in supposed):
            return True
        if any(map(self._claims.multiplies_out, self._true.values())) or self._is_one_step_of_the_key():
            return True
        # One chain may restate one claim and go on to prove another.
        detours = {step.typed.chain for step in restating if len(goals) == 1}
        detours |= self._chains_about_other_moments()
        others = [relation for step, relation in self._true.items() if step.typed.chain not in detours]
        if not all(self._argument.only_quotes(each) or self._is_a_sign_alone(each) for each in others):
            return True
        return any(Op.DIFF in each.ops for each in others) or self._may_be_a_short_proof(restating, others)

    def _chains_about_other_moments(self) -> set[TypedChain]:
        """Return the chains that only find a mean, where every claim gives a variance or a covariance."""
        if any(goal.args[0].op not in (Op.VAR, Op.COV) for goal in self._problem.goals):
            return set()

        def is_linear(term: Term) -> bool:
            products = [part.args for part in term.walk() if part.op == Op.MUL]
            is_random = self._problem.setting.is_random
            return Op.POW not in term.ops and all(sum(map(is_random, factors)) < 2 for factors in products)

        starts = {step.typed.chain: each.args[0] for step, each in self._true.items() if not step.typed.position}
        return {chain for chain, start in starts.items() if start.op == Op.E and is_linear(start.args[0])}

    def _may_argue_in_words(self, restating: list[JudgedStep]) -> bool:
        answer, remarks = self._answer, self._answer.remarks
        is_only_the_claim = all(map(self._claims.has_sides_of_a_claim, self._true.values()))
        has_reasons = remarks.citing_lines if is_only_the_claim else remarks.gives_reasons or remarks.describes_working
        if remarks.cites_authority and not has_reasons:
            return answer.words >= 2 * _WORDS_OF_AN_ARGUMENT
        # Between two forms of the claim, "dividing" tells only how the one becomes the other.
        is_described = remarks.describes_working and (len(restating) == 1 or remarks.gives_reasons)
        enough = _WORDS_OF_AN_ARGUMENT // 2 if is_described else _WORDS_OF_AN_ARGUMENT
        return answer.words >= enough or self._has_loose_formula()

    def _may_be_a_short_proof(self, restating: list[JudgedStep], quoted: list[Term]) -> bool:
        """True if a claim is so short that its other forms, or the reasons that are given, may be all of its proof."""
        argument, relations = self._argument, [self._true[step] for step in restating]
        has_reasons = self._answer.remarks.gives_reasons or any(map(self._tools.facts.is_result, quoted))
        is_rearranged = not all(map(self._claims.has_sides_of_a_claim, relations))
        if has_reasons and is_rearranged:
            return True
        # Var(Σxᵢ) = nσ² may be meant as a step, but Var(2x̄)/4 = σ²/n ends just as the claim does.
        changed = [each for each in relations if not self._claims.has_a_result_as_a_side(each)]
        uses_a_rule = not all(
            self._claims.only_moves_terms(each) or argument.has_moment_of_deviations(each) for each in changed
        )
        for goal in self._claims.equations:
            allowed = 0 if argument.is_by_rules_alone(goal) else LONGEST_STEP if uses_a_rule else int(is_rearranged)
            limit = max(allowed, LONGEST_STEP - 1 if has_reasons else 0)
            if limit and argument.size_of_the_rest(goal, limit) <= limit:
                return True
        return False

    def _is_one_step_of_the_key(self) -> bool:
        steps = filter(None, map(self._tools.step_of_key, self._problem.goals))
        return any(not step.needs for step in steps)

    def _is_a_sign_alone(self, relation: Term) -> bool:
        """True for the likes of Σ(xᵢ − c)² ≥ 0, where the left side is a side of a claim."""
        sides = {self._value(side) for goal in self._problem.goals for side in goal.args}
        return relation.op != Op.EQ and relation.args[1] is ZERO and self._value(relation.args[0]) in sides

    def stops_short_of(self, goal: Term, granted: Argument) -> bool:
        """True if the student's proof is plainly unfinished: even with all its true steps accepted, it misses `goal`.

        `granted` is an `Argument` in which all those steps are accepted. In doubt the result is False, as when the
        answer has much prose or no true step. If `goal` is an inequality, it is True only if the student says that they
        gave up.
        """
        answer, remarks = self._answer, self._answer.remarks
        if granted.arrives_at(goal) or not self._true:
            return False
        if remarks.gives_up or goal.op != Op.EQ:
            return remarks.gives_up
        last = self._steps[-1]
        if (
            granted.shows(goal)
            or self.ends_with_the_result(goal)
            or self._has_loose_formula()
            or any(step.is_reinterpreted for step in self._steps)
            or answer.words >= 2 * _WORDS_OF_AN_ARGUMENT
            or self._may_finish_in_words(goal)
            # What was taken for a definition or a remark may be the conclusion, in the student's own symbols.
            or (last.truth is Truth.ASIDE and not last.typed.chain.is_reason)
            or granted.lacks_only_rules(goal)
        ):
            return False
        rest = granted.size_of_the_rest(goal, LONGEST_STEP)
        may_conclude = remarks.ends_by_concluding or remarks.cites_near(last.typed.line + 1) or self.ends_at(goal)
        ends_in_silence = remarks.ends_with_a_mere_remark or (rest > 1 and not answer.words_after_last_sign)
        if ends_in_silence and not self.ends_at(goal):
            return True
        is_untouched = rest > 1 and not remarks.gives_reasons and rest >= granted.size_of_the_whole(goal, rest)
        return (
            rest > LONGEST_STEP
            or is_untouched
            or not (may_conclude or (rest <= 1 and answer.words_after_last_sign > 2))
        )

    def _may_finish_in_words(self, goal: Term) -> bool:
        """True if the words after the last formula are enough to be the rest of a proof of this claim.

        They are not if they only remark on it, or if it is about a variance and the formulas are all about means.
        """
        answer, names = self._answer, frozenset[str]().union(*[each.names for each in self._true.values()])
        has_squares = any(not each.ops.isdisjoint([Op.VAR, Op.COV]) for each in self._true.values())
        error_sd = self._problem.notation.symbol("error_sd")
        is_about_means = bool(self._chains_about_other_moments()) and not has_squares
        if is_about_means and error_sd in goal.names - names and not answer.remarks.names_assumptions:
            return False
        return answer.words_after_last_sign >= _WORDS_OF_AN_ENDING and not answer.remarks.ends_with_a_mere_remark

    def loose_formulas(self) -> list[TypedChain]:
        """Return the formulas that stand with no relation sign, and were not found to be lines of the proof."""
        joined = {step.typed.chain.source for step in self._true}
        return [chain for chain in self._answer.chains if not chain.signs and chain not in joined]

    def _has_loose_formula(self) -> bool:
        """True if a formula of some length stands with no sign, and is no line of the proof."""
        lines = {side for chain in self._answer.chains if chain.signs for side in chain.sides}
        loose = [chain.sides[0] for chain in self.loose_formulas()]
        return any(len(formula) > _LONGEST_NAME and formula not in lines for formula in loose)
