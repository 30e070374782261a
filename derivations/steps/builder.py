"""Building one derivation: passages are added in order, and each step is proved as it will be printed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

from derivations import prover
from derivations.steps.algebra.closed_forms import with_share_shown
from derivations.steps.algebra.context import RuleContext, setting_for
from derivations.steps.algebra.joining import renaming_between, spliced, with_indices_apart, with_square_shown
from derivations.steps.course_wording import worded, written_step
from derivations.steps.derivation import ABOVE, Derivation, Lemma, Passage, Reason, Step, Topic
from derivations.steps.proving import NotShownError, proved_steps
from derivations.steps.rules import steps_to_the_data
from derivations.steps.search import Search
from derivations.steps.search.chains import split_at_the_second_chain
from derivations.steps.search.parts import part_by_part
from derivations.steps.search.polishing import fits_a_slide, room_for, without_loops
from derivations.steps.search.pythagoras import by_pythagoras, in_three_parts
from derivations.steps.side_conditions import conditions_to_print, in_factors, in_the_population
from derivations.terms.notation import Notation
from derivations.terms.operators import LAW_RELATIONS, LIMITS, MOMENTS, Op
from derivations.terms.printing.names import without_indices
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import Term, equal, node, sym

_FIRST, _NEXT, _LIKEWISE = ("First,",), ("Next,",), ("Likewise,",)


class DerivationBuilder:
    """Assembles one derivation from sentences and steps, and has the kernel prove each step as it is added.

    Use it in a `with` block, which frees its caches. Any method that proves something may raise NotShownError.
    """

    def __init__(self, setting: Setting, notation: Notation, lemmas: Iterable[Lemma] = (), avoid: Iterable[str] = ()):
        self.context = RuleContext(setting, lemmas, avoid)
        self.notation = notation.within(setting)
        self.statements: list[Term] = []
        # The topic of the passages that are added from now on.
        self.topic: Topic = "opening"
        self._passages: list[Passage] = []
        self._conditions: dict[Term, None] = {}
        self._side_calculations: list[Lemma] = []
        self._included_conditions: list[Term] = []
        self._introductions: dict[Passage, Term] = {}
        self._fitted = False
        self._used: list[RuleContext | Search] = [self.context]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._used:
            each.release()

    def search(self, start: Term) -> Search:
        """Return a new search for steps that lead from `start`, in the builder's current setting."""
        self._used.append(search := Search(start, self.context))
        return search

    @property
    def setting(self) -> Setting:
        """The definitions and assumptions under which the builder now proves its steps."""
        return self.context.setting

    def supposing(self, *relations: Term) -> Setting:
        """Return a copy of the builder's setting with these relations assumed too. The builder is not changed."""
        return self.setting.assuming(*[Assumption("constraint", value=relation) for relation in relations])

    def change_setting(self, setting: Setting, *terms: Term) -> None:
        """Prove later steps in this setting, keeping the results that may be cited.

        `terms` are the formulas about to be worked on, whose symbols are recorded as by `RuleContext.register`.
        """
        self.context = RuleContext(setting, [*self.context.lemmas, *self.context.laws], self.context.avoid)
        self._used.append(self.context)
        self.context.register(*terms)

    def define(self, names: Sequence[str], body: Term, *indices: Term) -> Term:
        """Add to the setting a new symbol that stands for `body`, and return the symbol.

        It has the first of the LaTeX `names` that is not in use, or else a decorated one, and `indices` as its
        subscripts.
        """
        taken = self.setting.names | body.names
        # Beside a number w, a sequence wᵢ would confuse.
        taken |= {name for name in names if without_indices(name) in taken}
        names = [*names, *[rf"\tilde{{{name[0]}}}{name[1:]}" for name in names if name[0].isalpha()]]
        head = sym(next((name for name in names if name not in taken), names[0] + "^{*}"), *indices)
        self.change_setting(self.setting.defining(Definition(head, body, "stated")), body)
        return head

    def check(self, claim: Term, setting: Setting | None = None) -> prover.Result:
        """Prove the claim in `setting`, or else in the builder's, and return the prover's result. No step is added.

        What the claim needs in order to be defined, such as Sxx ≠ 0, is recorded. Raises NotShownError unless it is
        proved.
        """
        result = prover.decide(claim, setting_for(claim, setting or self.setting))
        if result.verdict != "proved":
            raise NotShownError(result)
        conditions = result.conditions
        if claim.ops & LIMITS:
            conditions = tuple(in_the_population(each, self.context) for each in conditions if each.ops & MOMENTS)
        if claim.op in LAW_RELATIONS:
            # A statistic with a continuous law is zero with probability zero, and σ is positive.
            conditions = tuple(
                each
                for each in conditions
                if not self.context.random_parts(each) and not each.names <= self.setting.positive
            )
        self._conditions |= dict.fromkeys(conditions)
        return result

    def undecided(self, question: Term, reason: str) -> NotShownError:
        """Return, without raising it, a NotShownError with the verdict "undecided" for `question`, and this reason."""
        return NotShownError(prover.Result("undecided", question, self.setting, reason))

    def forget_conditions_on(self, *variables: Term) -> None:
        """Drop the recorded side conditions, such as b ≠ 0, that mention any of these variables.

        It is for the variables of an objective, whose conditions say nothing of the data.
        """
        names = frozenset().union(*[variable.names for variable in variables])
        self._conditions = {condition: None for condition in self._conditions if names.isdisjoint(condition.names)}

    def remember(self, statement: Term) -> None:
        """Let later steps cite the equation as "shown above". It is neither checked nor added to the derivation.

        A statement that is not an equation is ignored.
        """
        self.context.add(Lemma(ABOVE, statement, home=self.setting))

    def announce(self, words: Reason) -> None:
        """Add to the derivation a sentence, `words`, that introduces what follows and has no steps of its own.

        Nothing is added if `words` is empty.
        """
        if words:
            self._passages.append(Passage(worded(words, self.notation), topic=self.topic, leads=True))

    def introduce(self, symbol: Term, words: Reason) -> None:
        """Add a sentence that says what a symbol is. It is left out if no step turns out to have the symbol."""
        self.announce(words)
        self._introductions[self._passages[-1]] = symbol

    def prepare(self, equation: Term) -> None:
        """Find steps for an auxiliary equation, and let later steps cite it. Nothing is added to the derivation yet.

        Those steps are shown before, or in place of, the first step that cites the equation.
        """
        steps = tuple(self.find_steps(*equation.args))
        self.context.add(Lemma(ABOVE, equation, home=self.setting, steps=steps))

    def conclude(self, statement: Term) -> None:
        """Record the statement as one of the derivation's results and, if it is an equation, let later steps cite it.

        It is not checked here, and no step is added.
        """
        self.statements.append(statement)
        self.remember(statement)

    def add_passage(self, words: Reason, steps: Sequence[Step] = (), setting: Setting | None = None) -> None:
        """Prove the steps, and add them to the derivation after the sentence `words`.

        They are proved in `setting`, or else in the builder's. Any side calculation that they cite is added before
        them. A step that is not proved is merged with the next, which is then marked as a leap: a step that is proved
        but not explained. Raises NotShownError if the last step is not proved.
        """
        whole = list(spliced(steps, self.context))
        steps = without_loops(whole, self.context) if len(whole) > len(steps) else whole
        words = self._add_side_calculations(words, steps, setting)
        steps = with_indices_apart([each for step in steps for each in with_square_shown(step, self.context)])
        written = [written_step(step, self.notation, self.context) for step in steps]
        shown = proved_steps(written, setting or self.setting, self._conditions, self.context)
        # A way round by the estimates needs them to exist, even where the result does not.
        used = self.setting.names_used_by(*[step.right for step in shown]) & self.setting.definitions.keys()
        fits = [
            self.setting.definitions[name].head
            for name in sorted(used)
            if self.setting.definitions[name].body.op == Op.COEF
        ]
        if fits and not self._fitted and not any(step.relation.ops & LIMITS for step in shown):
            self.check(equal(fits[0], fits[0]))
            self._fitted = True
        if words or shown:
            self._passages.append(Passage(worded(words, self.notation), tuple(shown), self.topic))

    def _add_side_calculations(self, words: Reason, steps: Sequence[Step], setting: Setting | None) -> Reason:
        """Add the side calculations that the steps cite, and return the words that then lead into the steps."""
        cited = [lemma for step in steps for lemma in step.lemmas if lemma.steps]
        for lemma in cited:
            if not any(self.context.alike(lemma.statement, each.statement) for each in self._side_calculations):
                self._side_calculations.append(lemma)
                self._add_side_calculations((), lemma.steps, setting)
                self.add_passage(*self._side_calculation(lemma), setting)
        if cited and words[:1] == _FIRST:
            return (*_NEXT, *words[1:])
        return words or (("Now",) if cited else ())

    def _side_calculation(self, lemma: Lemma) -> tuple[Reason, Sequence[Step]]:
        """Return its opening word and its steps; or one step, if it only repeats an earlier one in other letters."""
        for earlier in self._side_calculations[: self._side_calculations.index(lemma)]:
            if swaps := renaming_between(earlier, lemma, self.context):
                return _LIKEWISE, [Step(lemma.steps[0].left, lemma.steps[-1].right, ("the same steps, with ", *swaps))]
        follows = any(passage.steps for passage in self._passages)
        return _NEXT if follows else _FIRST, lemma.steps

    def include(self, other: Derivation) -> None:
        """Append the sentences, steps and side conditions of the finished derivation `other` to this one.

        They are not proved again, so `other` may have other assumptions. Its passages take the builder's current
        `topic`. Its results are not recorded, and cannot be cited.
        """
        self._passages += [replace(passage, topic=self.topic) for passage in other.passages]
        self._included_conditions += other.conditions

    def find_steps(self, left: Term, right: Term, *, either_way: bool = False) -> list[Step]:
        """Search for steps from `left` to `right`, which must be equal, and return them, neither proved nor added.

        A stretch that no rule explains is one step with `leap` set. With `either_way` the steps may run from right to
        left, or be two chains, one from each side, that end on the same line. The builder's context records the two
        terms as the sides of the equation being derived.
        """
        self.context.register(left, right)
        self.context.claim(left, right)
        if split := in_three_parts(left, right, self.search, self.context):
            return split
        steps = self.search(left).steps(right, either_way)
        first, second = split_at_the_second_chain(steps, self.context)
        gathering = ("factor",) if self.setting.shapes else ("combine the sums",)
        is_laboured = second or any(step.leap or step.reason == gathering for step in steps)
        if is_laboured and (direct := by_pythagoras(left, right, self.search, self.context)):
            return direct
        return [step for chain in (first, second) for step in part_by_part(chain, self.search, self.context)]

    def is_easy(self, equation: Term) -> bool:
        """True if the search finds a derivation of the equation that has only a few short steps. Nothing is added."""
        steps = self.find_steps(*equation.args, either_way=True)
        return fits_a_slide(steps, 2 * room_for(equation.args, self.context), self.context)

    def evaluate(self, expression: Term, words: Reason = ()) -> Term:
        """Add the steps from the expression to its closed form, after the sentence `words`, and return that form.

        Unlike `work_out`, it records "expression = closed form" as a result. Raises NotShownError if none is found.
        """
        answer = self.work_out(expression, words)
        self.statements.append(equal(expression, answer))
        return answer

    def work_out(self, expression: Term, words: Reason = ()) -> Term:
        """Add the steps from the expression to its closed form, after the sentence `words`, and return that form.

        Later steps may cite it, but it is not one of the derivation's results. Raises NotShownError if none is found.
        """
        self.context.register(expression)
        self.context.claim(expression)
        search = self.search(expression)
        answer = search.answer()
        if answer is None:
            self.check(equal(expression, expression))
            raise self.undecided(expression, "no closed form was found under these assumptions")
        steps = [] if self.context.alike(expression, answer) else search.steps_to_answer(answer)
        steps = part_by_part(steps, self.search, self.context)
        steps += steps_to_the_data(steps[-1].right, expression, self.context) if steps else []
        if steps and not MOMENTS.isdisjoint(answer.ops):
            steps[-1] = replace(steps[-1], right=with_share_shown(steps[-1].right, self.context))
        answer = steps[-1].right if steps else answer
        self._check_with_the_last_apart(equal(expression, answer))
        self.add_passage(
            words if steps else (*words, " " if words else "", "No shorter form was found for ", expression, "."), steps
        )
        self.remember(equal(expression, answer))
        return answer

    def _check_with_the_last_apart(self, claim: Term) -> None:
        """Check the claim, assuming if need be that xₙ is another observation than x₁ or x₂, as the rules do."""
        try:
            self.check(claim)
        except NotShownError:
            meant = [self.setting.definitions[name].body for name in claim.names & self.setting.definitions.keys()]
            rows = {at for term in (claim, *meant) for part in term.walk() if part.op == Op.SYM for at in part.args}
            numbered = [at.data for at in rows if at.op == Op.NUM]
            if self.setting.size not in rows or not numbered:
                raise
            apart = Assumption("constraint", value=node(Op.GT, self.setting.size, max(numbered)), origin="given")
            self.change_setting(self.setting.assuming(apart), claim)
            self.check(claim)

    def side_conditions(self) -> Iterator[Term]:
        """Yield what the claims checked so far need in order to be defined, such as Sxx ≠ 0. There may be repeats."""
        return in_factors(self._conditions, self.context)

    def derivation(self, title: str, answer: Term | None = None) -> Derivation:
        """Return the `Derivation` with this title, made of all that was added so far, in the course's notation.

        It has the recorded results, the sentences and steps, and the side conditions such as Sxx ≠ 0. `answer` is its
        final answer, by default the last recorded result. A sentence from `introduce` is left out if no step uses its
        symbol.
        """
        written = self.notation.written
        statements = tuple(map(written, self.statements))
        shown = [*self.statements, *[step.relation for passage in self._passages for step in passage.steps]]
        conditions = tuple(map(written, conditions_to_print(self._conditions, shown, self.context)))
        answer = written(answer) if answer else statements[-1]
        citable = tuple(lemma for lemma in self.context.lemmas if lemma.source != ABOVE)
        used = frozenset().union(*[step.relation.names for passage in self._passages for step in passage.steps])
        idle = [passage for passage, symbol in self._introductions.items() if symbol.data not in used]
        return Derivation(
            title,
            self.setting,
            self.notation,
            statements,
            tuple(passage for passage in self._passages if passage not in idle),
            answer,
            conditions=tuple(dict.fromkeys([*conditions, *self._included_conditions])),
            citable=citable,
        )
