"""The evidence on a step that has no proof. `grading` weighs it."""

from functools import cached_property

from derivations.notes.doubts import DoubtWeight, find_doubts
from derivations.notes.doubts.step_kinds import any_unsure, has_work, is_about_authors_symbol, is_formula
from derivations.notes.facts import DefinitionFact, Topic
from derivations.notes.parsing.term_forms import (
    has_matrices,
    has_moments,
    is_likelihood,
    moment_conditions,
    moments_in,
    outside_moments,
    unsquared,
)
from derivations.notes.repair import EditSize
from derivations.notes.repair.step_repair import ProvedRepair, repair_step
from derivations.notes.solving.proofs import Proof
from derivations.notes.solving.step_solver import StepSolver
from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.shapes import ShapeError
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import Term

# How many edits are tried where a repair would be the evidence of a slip, by the number of doubts about the step.
_FEW_TRIES = (30, 30, 18, 12)
# How many are tried for a step that is reported anyway, with no doubt and with some.
_MANY_TRIES, _MANY_TRIES_IN_DOUBT = 70, 45
# A definition with one of these was given in words, as a quantity of some least-squares fit.
_FITS = frozenset({Op.COEF, Op.DESIGN})
_DEPARTURES: tuple[Topic, ...] = (
    "exogeneity",
    "variance",
    "correlation",
    "fit",
    "regressors",
    "errors",
    "centring",
    "unread",
)


class UnprovedStep:
    """A step of the notes that could not be proved, with the evidence on whether it is the author's mistake.

    `doubts` are the reasons why it may not be one, and `gravest` is the weight of the strongest, or None if there are
    none. The other evidence, such as a small edit that repairs the step, is worked out only when it is asked for.
    """

    def __init__(self, solver: StepSolver) -> None:
        self.solver, self.link, self.reading = solver, solver.link, solver.reading
        self.doubts = find_doubts(solver.scope, self.reading)
        self.gravest = self.doubts[0].weight if self.doubts else None
        self._rejected_edits: set[tuple[int, str]] = set()

    @property
    def is_false(self) -> bool:
        """True if the step, as interpreted, fails on a numerical example, or its matrix dimensions do not fit."""
        return self.solver.on_samples in ("differs", "shapes")

    @cached_property
    def special_letters(self) -> list[Symbol]:
        """The step's indexed symbols, such as w_i, that have no formula but are described in words in its paragraph.

        An example is "let w_i be the weights". The words were not understood and may restrict the values, so the step
        may be true after all. The list is empty if there are none.
        """
        facts, position = self.solver.scope.facts, self.link.position
        arbitrary = (name for name in self.link.names if name.slots and name not in self.reading.setting.definitions)
        return [name for name in arbitrary if facts.property_of(name.bare, position, "special")]

    @cached_property
    def special_case(self) -> Proof | None:
        """A proof of the step under an extra, unusual assumption such as x̄ = 0; or None if none is found.

        It is looked for only if the step is false on a numerical example.
        """
        return self.solver.proof_by_assuming(is_usual=False) if self.solver.on_samples == "differs" else None

    @cached_property
    def small_repair(self) -> ProvedRepair | None:
        """An edit of one sign, exponent, accent, index or number after which the step is proved, or None.

        The search is short, and is not made if the step has four doubts or more. No number is edited in a lone formula
        for a symbol that the author has defined.
        """
        # A number easily turns one value of the author's own symbol into another.
        largest = EditSize.MARK if self.is_about_authors_symbol and self.link.stands_alone else EditSize.NUMBER
        if len(self.doubts) >= len(_FEW_TRIES):
            return None
        return repair_step(self.solver, largest, _FEW_TRIES[len(self.doubts)], self._rejected_edits)

    @property
    def is_about_authors_symbol(self) -> bool:
        """True if the step opens its chain with a symbol or function that the text itself defines."""
        return is_about_authors_symbol(self.link, self.reading)

    @property
    def is_about_a_defined_function(self) -> bool:
        """True if the left side has a derivative or is a likelihood, and the step uses a definition from the text.

        The logarithm of a likelihood counts too.
        """
        left = self.link.left.term
        if left is None or not (Op.DIFF in left.ops or is_likelihood(left.args[0] if left.op == Op.LOG else left)):
            return False
        return any(isinstance(each.fact, DefinitionFact) for each in self.reading.dependencies.values())

    @cached_property
    def repair(self) -> ProvedRepair | None:
        """The edit to suggest to the author, after which the step is proved; or None.

        A large edit often succeeds by accident, so the more doubt there is about the step, the smaller the edit must
        be.
        """
        if self.solver.scope.facts.topic_at("change", self.link.position) and self.link.is_first:
            return None if self.small_repair is None or self.small_repair.size > EditSize.SIGN else self.small_repair
        if self.small_repair or (self.gravest is DoubtWeight.SERIOUS and not self.is_standard_result):
            return self.small_repair
        if self.solver.scope.facts.roles[self.link.number] in ("naming", "announced") and len(self.doubts) > 1:
            return None  # A large edit can turn a new meaning into the old one.
        if len(self.doubts) > 1 and not self.is_standard_result:
            return None
        largest, tries = (EditSize.FACTOR, _MANY_TRIES_IN_DOUBT) if self.doubts else (EditSize.OTHER, _MANY_TRIES)
        return repair_step(self.solver, largest, tries, self._rejected_edits)

    @cached_property
    def is_rearrangement(self) -> bool:
        """True if the step looks like pure algebra: each side has something to work out, such as a Σ or a bracket.

        The two sides must also have the same undefined symbols, if any.
        """
        left, right = self.reading.claims[0].args
        return (
            has_work(left)
            and has_work(right)
            and self.reading.unknown_symbols(left) == self.reading.unknown_symbols(right)
        )

    @cached_property
    def is_standard_result(self) -> bool:
        """True if the step is a formula for a usual quantity of a fit, such as SSE or S_xx, whether right or wrong.

        Its symbols must all have a meaning, and its model must be stated or plain from the words or symbols. With no
        model, the subject must have its meaning by convention, and any unknown symbol must be on both sides.
        """
        reading = self.reading
        is_of_a_fit = any(
            isinstance(each.content, Definition) and (each.fact is None or not _FITS.isdisjoint(each.content.body.ops))
            for each in reading.dependencies.values()
        )
        left = reading.claims[0].args[0]
        subject = reading.dependencies.get(left.data) if left.op == Op.SYM else None
        if reading.model is None:  # A sum such as S_xx needs no model.
            has_meaning = subject is not None and subject.source == "convention" and not reading.one_sided_unknowns
        else:
            has_meaning = not reading.unknown_symbols(reading.claims[0]) and self._is_of_its_model
        return has_meaning and is_of_a_fit and is_formula(self.solver.scope, reading)

    @property
    def is_of_an_indexed_model(self) -> bool:
        """True if the step is read in an ANOVA, panel or time-series model, and all its symbols have a meaning.

        It is False if the step opens its chain with a symbol whose meaning the text does not give, and is only guessed.
        """
        reading = self.reading
        subject = reading.dependencies.get(unsquared(reading.claims[0].args[0]).data) if self.link.is_first else None
        is_guessed = subject is not None and subject.fact is None and subject.source == "guess"
        return reading.has_an_indexed_model and not (is_guessed or reading.unknown_symbols(reading.claims[0]))

    @property
    def _is_of_its_model(self) -> bool:
        """True if the model is stated, or if the words or the symbols are plainly those of a regression."""
        reading, facts = self.reading, self.solver.scope.facts
        is_plain = facts.topic_at("regression", self.link.position) or any(
            each.accent == HAT or each.is_word or each == "R" for each in self.link.names
        )
        has_equation = reading.model is not None and (
            bool(reading.model.regressors) or not has_moments(reading.claims[0])
        )
        return has_equation and bool(reading.has_a_stated_model or is_plain) and not self.may_be_of_another_fit

    @property
    def may_be_of_another_fit(self) -> bool:
        """True if the estimates are only guessed to be those of least squares, and the text names another method."""
        reading = self.reading
        estimates = [reading.dependencies.get(name) for name in (reading.model.estimates if reading.model else ())]
        is_guessed = any(each and each.source == "guess" for each in estimates)
        return is_guessed and self.solver.scope.facts.topic_at("fit", self.link.position) is not None

    @property
    def may_rest_on_words(self) -> bool:
        """True if the step may rely on something said only in prose, such as that the errors are correlated.

        That is, its interpretation has a guess, and the text has raised a topic that could bear on the guess.
        """
        facts, position = self.solver.scope.facts, self.link.position
        topics: tuple[Topic, ...] = (*_DEPARTURES, "structure") if self.reading.setting.shapes else _DEPARTURES
        if self.reading.model and self.reading.model.has_several_regressors:
            topics = tuple(each for each in topics if each != "regressors")
        return self.has_a_guess and any(facts.topic_at(word, position) for word in topics)

    @property
    def has_a_guess(self) -> bool:
        """True if the step's interpretation relies on a guess, or on a definition that is far from it in the text."""
        return any_unsure(self.reading.dependencies.values(), self.link.position)

    @property
    def has_a_guessed_definition(self) -> bool:
        """True if a symbol written in the step is read by a formula from the text that may no longer be in force."""
        used = (self.reading.dependencies.get(name) for name in self.link.names)
        return any(each and each.source == "guess" and isinstance(each.fact, DefinitionFact) for each in used)

    @property
    def equates_a_moment_with_a_draw(self) -> bool:
        """True if one side of the step is random and the other is not, as in E[y_i] = β x_i + ε_i.

        No assumption could put that right. It is always False for a step with a matrix operator or a conditional
        moment.
        """
        setting, sides = self.reading.setting, self.reading.claims[0].args

        def is_random(side: Term) -> bool:
            loose = [part for part in outside_moments(side) if part.op == Op.SYM]
            return not setting.names_used_by(*loose).isdisjoint(setting.random)

        is_plain = not any(map(has_matrices, sides)) and not any(moment_conditions(each) for each in moments_in(*sides))
        return is_plain and is_random(sides[0]) != is_random(sides[1])

    @property
    def compares_sums(self) -> bool:
        """True for an inequality between two Σ-sums of the same data, which nobody would impose as a condition.

        It is False if the step has an absolute value, a moment, a free index, or an undefined constant other than the
        size.
        """
        claim = self.reading.claims[0]
        are_sums = all(Op.SUM in side.ops and not side.free and not has_moments(side) for side in claim.args)
        is_of_data = all(name.slots for name in self.reading.unknown_symbols(claim) - self.reading.setting.size.names)
        return claim.op != Op.EQ and are_sums and is_of_data and self.is_rearrangement and Op.ABS not in claim.ops

    @property
    def has_a_loose_index(self) -> bool:
        """True if an index is both free and summed over on the step's right side, as in xᵢ Σᵢ yᵢ.

        The left side must have no free index. This suggests that a factor was wrongly taken out of a sum.
        """
        left, right = self.reading.claims[0].args
        return not left.free and any(part.op == Op.SUM and part.args[1] in right.free for part in right.walk())

    @property
    def is_in_a_sound_chain(self) -> bool:
        """True if the equality just before or just after this step in its chain a = b = c is proved.

        Also True if this step only undoes an earlier mistake in the chain.
        """
        solver = self.solver
        return solver.previous_holds or solver.next_holds or solver.earlier_slip is not None

    @property
    def has_guessed_shapes(self) -> bool:
        """True if the step's matrix dimensions do not fit, but those dimensions were inferred and are not certain."""
        return isinstance(self.reading.with_shapes, ShapeError) and not self.reading.with_shapes.certain

    def has_stated_repair(self, largest: EditSize) -> bool:
        """True if the step's `small_repair` is no larger than `largest`, and its proof uses no guess.

        That is evidence that the step was understood rightly, and has a slip. Unless the edit is of a sign, the proof
        may not use a distant definition either. Larger edits are never searched for, whatever `largest` is.
        """
        repair = self.small_repair
        if repair is None or repair.size > largest or repair.proof.guesses:
            return False
        return repair.size is EditSize.SIGN or not any_unsure(repair.proof.dependencies, self.link.position)
