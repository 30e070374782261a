"""Reading each step of a typed answer, and judging it on its own."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from derivations.errors import InputError
from derivations.marking.judge import Judge
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.steps import DEFINING, JudgedStep, Truth, TypedStep
from derivations.marking.proofs.unproved import UnprovedSteps
from derivations.marking.typed.layout import TypedChain
from derivations.marking.typed.reader import RelationReader
from derivations.marking.typed.symbols import AnswerSymbols, possible_definitions
from derivations.marking.typed.synonyms import conventions_for, variables_as_estimates
from derivations.marking.work import AnswerWork
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Definition
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import ZERO, Term, equal, node, rewrite, substitute, sym

# The letters of weights, which a student may define afresh without saying "let".
_WEIGHTS = frozenset("acdkw")
# In (AB)′ = B′A′, the letter B is no coefficient.
_LETTERS_OF_A_RULE = frozenset("ABC")


def _with_conditions(relation: Term, conditions: tuple[Term, ...]) -> Term:
    def conditioned(part: Term) -> Term:
        is_unconditional = part.op in MOMENTS and len(part.args) == (2 if part.op == Op.COV else 1)
        return part.with_args([*part.args, *conditions]) if is_unconditional else part

    return rewrite(relation, conditioned)


def _with_lone_identities_sized(relation: Term, size: Term) -> Term:
    """Return the relation with this size for the I of each tr(I), which nothing beside it gives a size."""
    return substitute(relation, {node(Op.TRACE, node(Op.IDENTITY)): node(Op.TRACE, node(Op.IDENTITY, size))})


def _sums_of_several_terms(relation: Term) -> int:
    return sum(part.op == Op.SUM and part.args[0].op == Op.ADD for part in relation.walk())


def _frees_an_index(usual: Term, other: Term) -> bool:
    """True if another reading leaves an index outside a sum that binds it, as (Σaᵢ)bᵢ for Σ(aᵢ)bᵢ does."""
    return any(not each.free <= side.free for side, each in zip(usual.args, other.args, strict=True))


def _squared_means(relation: Term) -> int:
    """Return how many parts are like E[εᵢ]². Unlike E(x − μ)², that needs no brackets to be the mean of a square."""
    means = [part.args[0] for part in relation.walk() if part.op == Op.POW and part.args[0].op == Op.E]
    return sum(each.args[0].op in (Op.SYM, Op.MEAN) for each in means)


def _standard_error_as_root(part: Term) -> Term:
    is_standard_error = part.op == Op.OPAQUE and len(part.args) == 1 and part.data.lower() in ("se", "sd")
    return node(Op.SQRT, node(Op.VAR, *part.args)) if is_standard_error else part


def _product_with_zero_as_zero(part: Term) -> Term:
    """In b′0 the zero is a vector, and not a number."""
    return ZERO if part.op == Op.MUL and ZERO in part.args else part


class JudgedAnswer(NamedTuple):
    """The result of judging a student's answer: its `steps` with their verdicts, and the `symbols` used to read them.

    `symbols` says what each of the student's symbols was taken to mean in the question's notation.
    """

    steps: list[JudgedStep]
    symbols: AnswerSymbols


class StepJudge:
    """Parses the steps that students type for one problem, and judges each on its own as true, false or unclear.

    A step may also be found to be only supposed, or an aside such as a definition. Whether the steps add up to a proof
    is not judged here.
    """

    def __init__(self, problem: ProofProblem, work: AnswerWork) -> None:
        self._problem, self._reader, self._judge = problem, RelationReader(problem, work), Judge(problem, work)
        self._unproved = UnprovedSteps(problem, self._judge)

    def judged(self, steps: list[TypedStep], links: Sequence[list[TypedStep]] = ()) -> JudgedAnswer:
        """Parse each typed step and judge it true, false, unclear, supposed or an aside; return them all.

        Of the ways to understand the student's symbols, the one with the fewest failing steps is used. `links` has
        lists of steps that the prose may imply; from each list, the first that is true is added.
        """
        read = {step: self._reader.usual(*step.parts) for step in steps}
        linked = [self._reader.usual(*link.parts) for each in links for link in each[:1]]
        relations = [each for each in (*read.values(), *linked) if isinstance(each, Term)]
        typed = sorted(frozenset[Symbol]().union(*[relation.names for relation in relations]))
        optimises = self._problem.objective is not None
        as_estimates = variables_as_estimates(self._problem)
        usual = as_estimates if optimises else {}
        first, *rivals = [{**usual, **convention} for convention in conventions_for(typed, self._problem)]
        if not optimises and any(Op.DIFF in relation.ops for relation in relations):
            rivals.append(as_estimates)
        readings, plausible, overriding, symbols = [], [], [], []
        for convention in (first, *rivals):
            symbols.append(AnswerSymbols(self._problem, typed, convention))
            readings.append(self._judged_under(read, symbols[-1]))
            # A reading that takes one of the question's own symbols for something else must be better to count.
            if convention.keys().isdisjoint(self._problem.names):
                plausible.append(readings[-1])
            elif convention not in (first, as_estimates):
                overriding.append(readings[-1])
            if not _failures(readings[-1]):
                break
        best = min(readings, key=_failures)
        meanings = symbols[readings.index(best)]
        joined = [step for each in links for step in islice(self._true_links(each, meanings), 1)]
        if best in overriding:
            best = _with_overrides_doubted(best, readings[0])
        judged = sorted([*_with_ties_doubted(best, plausible), *joined], key=lambda step: step.typed.line)
        return JudgedAnswer(judged, meanings)

    def formula(self, chain: TypedChain, symbols: AnswerSymbols) -> Term | None:
        """Return the chain's first side in the question's symbols, or None if it cannot be read."""
        if isinstance(typed := self._reader.usual(chain.sides[0], Op.EQ, chain.sides[0]), Term):
            with suppress(InputError):
                return symbols.translated(typed).args[0]
        return None

    def _true_links(self, links: list[TypedStep], symbols: AnswerSymbols) -> Iterator[JudgedStep]:
        for link in links:
            if isinstance(typed := self._reader.usual(*link.parts), Term):
                with suppress(InputError):
                    relation = symbols.translated(typed)
                    if relation.args[0] is not relation.args[1] and self._judge.proves(relation):
                        yield JudgedStep(link, Truth.TRUE, self._judge.decide(relation).claim)

    def first_order_conditions(self, relations: list[Term]) -> list[Term]:
        """Return the first-order conditions that a student's true relations bring in, which a proof may start from.

        They are "derivative = 0" for each side that is a derivative of the objective, and each relation that is a
        normal equation.
        """
        derivatives = dict.fromkeys(side for relation in relations for side in relation.args if side.op == Op.DIFF)
        conditions = [equal(each, ZERO) for each in derivatives if self._judge.is_stationary(each)]
        return conditions + [each for each in relations if self._judge.is_normal_equation(each)]

    def _judged_under(self, read: Mapping[TypedStep, Term | str], symbols: AnswerSymbols) -> list[JudgedStep]:
        defining = self._take_definitions(read, symbols)
        judged = [
            JudgedStep(step, Truth.ASIDE, is_reinterpreted=defining[step])
            if step in defining
            else self._judged(step, relation, symbols)
            for step, relation in read.items()
        ]
        return list(self._with_guesses_doubted(judged, read, symbols))

    def _take_definitions(self, read: Mapping[TypedStep, Term | str], symbols: AnswerSymbols) -> dict[TypedStep, bool]:
        """Give `symbols` the student's definitions, and return the steps that make them, with True for a guess."""
        defining, mentioned = dict[TypedStep, bool](), set[str]()
        # A letter is still new in the step after its first use, as in "β̃ = Σkᵢyᵢ, kᵢ = xᵢ/Σxⱼ²".
        just_mentioned = frozenset[str]()
        for step, relation in read.items():
            if isinstance(relation, str):
                continue
            if not step.is_cut and not step.position and symbols.define_function(relation):
                defining[step] = False
                continue
            for definition in possible_definitions(relation) if not step.is_cut else ():
                if self._defines(step, relation, definition, symbols, is_new=definition.head.data not in mentioned):
                    is_late = definition.head.data in mentioned | just_mentioned
                    is_solved_for = definition.head not in relation.args and relation.args[0].op not in (Op.SYM, Op.POW)
                    is_guess = is_solved_for or (is_late and definition.head is not relation.args[0])
                    symbols.define(definition, is_guess)
                    defining[step] = is_guess
                    break
            mentioned, just_mentioned = mentioned | just_mentioned, relation.names
        return defining

    def _defines(
        self, step: TypedStep, relation: Term, definition: Definition, symbols: AnswerSymbols, is_new: bool
    ) -> bool:
        """True if the step gives this symbol a meaning: it has none, or the student plainly takes the letter over."""
        name, problem = definition.head.data, self._problem
        if not symbols.has_meaning(name):
            return definition.body.op != Op.NUM
        if name in symbols.definitions or definition.head is not relation.args[0] or step.position:
            return False
        meant = symbol(symbols.meant(name))
        is_taken = (
            meant in problem.goal_names or meant.accents or (meant == name and name not in problem.setting.definitions)
        )
        is_announced = not DEFINING.isdisjoint(step.chain.before[-4:])
        is_weight = bool(name.slots) and name.letter in _WEIGHTS
        is_spare_sum = definition.body.op == Op.SUM and meant not in problem.setting.names_used_by(*problem.goals)
        if is_taken or not (is_announced or (is_new and (is_weight or is_spare_sum))):
            return False
        return self._judged(step, relation, symbols).truth is not Truth.TRUE

    def _judged(self, step: TypedStep, typed: Term | str, symbols: AnswerSymbols) -> JudgedStep:
        try:
            if isinstance(typed, str):
                raise InputError(typed)
            is_a_rule = typed.names <= _LETTERS_OF_A_RULE and not all(map(symbols.has_meaning, typed.names))
            relation = typed if is_a_rule else symbols.translated(typed)
        except InputError as error:
            return JudgedStep(step, Truth.UNCLEAR, None, f"it could not be read: {error}")
        if Op.TRACE in relation.ops:
            sizes = (self._problem.setting.size, sym(self._problem.notation.symbol("columns")))
            sized = [_with_lone_identities_sized(relation, size) for size in sizes]
            relation = next(filter(self._judge.proves, sized), sized[0])
        result = self._judge.decide(relation)
        if result.verdict == "proved" or self._holds_at_the_estimates(relation):
            return JudgedStep(step, Truth.TRUE, result.claim)
        for other in self._other_readings(step, relation, symbols):
            if (
                not _frees_an_index(relation, other)
                and self._judge.proves(other)
                and not self._is_made_zero(relation, other)
            ):
                if _sums_of_several_terms(other) > _sums_of_several_terms(relation):
                    return JudgedStep(
                        step, Truth.UNCLEAR, relation, "it holds only if a sum takes in the next term too"
                    )
                is_square_moved = _squared_means(other) < _squared_means(relation)
                doubt = "it was typed with the square outside the mean" if is_square_moved else ""
                return JudgedStep(step, Truth.TRUE, self._judge.decide(other).claim, doubt, is_reinterpreted=True)
        return self._unproved.judged(step, typed, relation, result, symbols)

    def _is_made_zero(self, usual: Term, other: Term) -> bool:
        """True if another reading holds only by making a part zero, as (Σ(xᵢ − x̄))² for Σ(xᵢ − x̄)² may."""
        squares = [part for part in other.walk() if part.op == Op.POW and part not in usual.walk()]
        if any(part.args[0].op == Op.SUM and self._judge.proves(equal(part.args[0], ZERO)) for part in squares):
            return True
        is_changed = all(side is not each for side, each in zip(usual.args, other.args, strict=True))
        return (
            is_changed
            and self._judge.proves(equal(other.args[0], ZERO))
            and not self._judge.proves(equal(usual.args[0], ZERO))
        )

    def _holds_at_the_estimates(self, relation: Term) -> bool:
        """True if the relation sets a derivative to zero, and it is zero where the variables are the estimates."""
        derivative = next((side for side in relation.args if side.op == Op.DIFF), None)
        if derivative is None or relation.op != Op.EQ or ZERO not in relation.args:
            return False
        return self._judge.is_stationary(derivative)

    def _other_readings(self, step: TypedStep, relation: Term, symbols: AnswerSymbols) -> Iterator[Term]:
        left, sign, right = step.parts
        starts = [self._reader.usual(start, sign, right) for start in step.chain.other_starts.get(step.position, ())]
        for typed in (*self._reader.others(left, sign, right), *starts):
            if isinstance(typed, Term):
                try:
                    yield symbols.translated(typed)
                except InputError:
                    continue
        if self._problem.setting.shapes and ZERO in relation.walk():
            yield rewrite(relation, _product_with_zero_as_zero)
        if Op.DIFF in relation.ops:
            yield rewrite(relation, self._with_the_objective)
        if Op.OPAQUE in relation.ops:
            yield rewrite(relation, _standard_error_as_root)
        # Where the assumptions are conditional on the regressors, students often leave the condition unwritten.
        if conditions := next((fact.given for fact in self._problem.setting.assumptions if fact.given), ()):
            yield _with_conditions(relation, conditions)

    def _with_the_objective(self, part: Term) -> Term:
        """Return ∂SSE/∂b for ∂S/∂b, if nothing says what S is; and any other term as it is."""
        is_undefined = (
            part.op == Op.DIFF and part.args[0].op == Op.SYM and not part.args[0].names <= self._problem.names
        )
        objective = self._judge.objective() if is_undefined else None
        return part if objective is None else part.with_args([objective, *part.args[1:]])

    def _with_guesses_doubted(
        self, judged: list[JudgedStep], read: Mapping[TypedStep, Term | str], symbols: AnswerSymbols
    ) -> Iterator[JudgedStep]:
        """Yield the steps. One is not left false if it has a guessed symbol that no true step bears out."""

        def guesses(step: JudgedStep) -> set[Symbol]:
            typed = read[step.typed]
            return symbols.guesses_in(typed) if isinstance(typed, Term) else set()

        borne_out = {name for step in judged if step.truth is Truth.TRUE for name in guesses(step) if name.slots}
        for step in judged:
            if step.truth is Truth.FALSE and guesses(step) - borne_out:
                reason = f"it has a symbol that the answer does not define; on the usual reading, {step.reason}"
                yield JudgedStep(step.typed, Truth.UNCLEAR, step.relation, reason)
            else:
                yield step


def _failures(steps: list[JudgedStep]) -> int:
    return sum(step.truth in (Truth.FALSE, Truth.UNCLEAR) for step in steps)


def _with_overrides_doubted(best: list[JudgedStep], usual: list[JudgedStep]) -> list[JudgedStep]:
    """Return the steps of a reading that gives the question's own symbols other meanings. It alone decides no step."""
    doubt = "it depends on giving a symbol another meaning than the question's, as with SSR and SSE the other way round"
    return [
        replace(step, truth=Truth.UNCLEAR, reason=doubt) if step.truth is Truth.TRUE is not other.truth else other
        for step, other in zip(best, usual, strict=True)
    ]


def _with_ties_doubted(best: list[JudgedStep], readings: list[list[JudgedStep]]) -> list[JudgedStep]:
    """Return the steps of the best reading. One is left false only if no reading that is as good makes it true."""
    as_good = [steps for steps in readings if _failures(steps) == _failures(best)]
    saved = {step.typed for steps in as_good for step in steps if step.truth is Truth.TRUE}
    doubt = "it depends on what its symbols stand for; on the usual reading, "
    return [
        replace(step, truth=Truth.UNCLEAR, reason=doubt + step.reason)
        if step.truth is Truth.FALSE and step.typed in saved
        else step
        for step in best
    ]
