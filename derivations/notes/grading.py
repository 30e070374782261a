"""How sure it is that a step which has no proof is a slip: an error, a warning, or not checked."""

from functools import cached_property
from typing import Literal, TypeAlias

from derivations.notes.doubts import Weight, any_unsure, doubts, has_work, is_conclusion, is_formula
from derivations.notes.facts import definition_key
from derivations.notes.parsing.term_forms import (
    has_matrices,
    has_moments,
    is_formula_subject,
    moment_conditions,
    moments_in,
    outside_moments,
    unsquared,
)
from derivations.notes.repair import Size
from derivations.notes.repair.mending import Mended, mend
from derivations.notes.solving.inquiry import Inquiry
from derivations.notes.solving.proofs import Proof
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Definition
from derivations.terms.shapes import ShapeError
from derivations.terms.symbol import HAT
from derivations.terms.term import ZERO, Term

Grade: TypeAlias = Literal["error", "warning", "not-checked"]
# How many edits are tried where a repair would be the evidence of a slip, and for a step that is reported anyway.
_FEW_TRIES, _MANY_TRIES = 30, 100
_TOO_MANY_DOUBTS = 4
_DEPARTURES = ("exogeneity", "variance", "correlation", "fit", "regressors", "errors", "centring", "unread")


class Failure:
    """A step that has no proof, and the evidence on it. Each piece is sought only when the grade depends on it."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.link, self.reading = inquiry, inquiry.link, inquiry.reading
        self.doubts = doubts(inquiry.scope, self.reading)
        self.gravest = self.doubts[0].weight if self.doubts else None

    @cached_property
    def grade(self) -> Grade:
        if self.gravest is Weight.GRAVE or self.inquiry.is_too_large:
            return "not-checked"
        if not self.is_false:
            is_undefined = self.inquiry.on_samples == "no sample" and self.inquiry.refutation is not None
            if not is_undefined:
                return "not-checked"
            return "warning" if self.gravest is Weight.SERIOUS else "error"
        if self.gravest is not Weight.SERIOUS and self._is_certain():
            return "error"
        return "warning" if self._is_likely() else "not-checked"

    @property
    def is_false(self) -> bool:
        return self.inquiry.on_samples in ("differs", "shapes")

    @cached_property
    def special_case(self) -> Proof | None:
        """A proof under an unusual assumption, such as x̄ = 0."""
        return self.inquiry.proof_by_assuming(is_usual=False) if self.inquiry.on_samples == "differs" else None

    @cached_property
    def _small_repair(self) -> Mended | None:
        # A number easily turns one value of the author's own symbol into another.
        largest = Size.MARK if self._has_an_own_subject and self.link.stands_alone else Size.NUMBER
        return mend(self.inquiry, largest, _FEW_TRIES) if len(self.doubts) < _TOO_MANY_DOUBTS else None

    @property
    def _has_an_own_subject(self) -> bool:
        """Whether it is a formula for a symbol that the author has defined."""
        left = self.link.left.term
        subject = (
            self.reading.dependencies.get(definition_key(unsquared(left)))
            if left and unsquared(left).op in (Op.SYM, Op.CALL)
            else None
        )
        return self.link.is_first and subject is not None and subject.fact is not None

    @cached_property
    def repair(self) -> Mended | None:
        """The repair to offer. A large edit often succeeds by accident, so the more doubt, the smaller it must be."""
        if self.inquiry.scope.facts.topic_at("change", self.link.position) and self.link.is_first:
            return None if self._small_repair is None or self._small_repair.size > Size.SIGN else self._small_repair
        if self._small_repair or (self.gravest is Weight.SERIOUS and not self._is_standard_result):
            return self._small_repair
        if self.inquiry.scope.facts.roles[self.link.number] in ("naming", "announced") and len(self.doubts) > 1:
            return None  # A large edit can turn a new meaning into the old one.
        is_worth_it = self._is_standard_result or len(self.doubts) < 2
        return mend(self.inquiry, Size.FACTOR if self.doubts else Size.OTHER, _MANY_TRIES) if is_worth_it else None

    @cached_property
    def _is_rearrangement(self) -> bool:
        """Whether both sides have something to work out, in the same letters."""
        left, right = self.reading.claims[0].args
        return (
            has_work(left)
            and has_work(right)
            and self.reading.unknown_symbols(left) == self.reading.unknown_symbols(right)
        )

    @cached_property
    def _is_standard_result(self) -> bool:
        """Whether it is a formula for a quantity of a regression, in symbols that all have a meaning."""
        reading = self.reading
        is_of_a_fit = any(
            each.fact is None and isinstance(each.content, Definition) for each in reading.dependencies.values()
        )
        left = reading.claims[0].args[0]
        subject = reading.dependencies.get(left.data) if left.op == Op.SYM else None
        if reading.model is None:  # A sum such as S_xx needs no model.
            has_meaning = subject is not None and subject.source == "convention" and not reading.one_sided_unknowns
        else:
            has_meaning = not reading.unknown_symbols(reading.claims[0]) and self._is_of_its_model
        return has_meaning and is_of_a_fit and is_formula(self.inquiry.scope, reading)

    @property
    def _is_of_its_model(self) -> bool:
        """Whether the model is stated, or the words or the symbols are plainly those of a regression."""
        reading, facts = self.reading, self.inquiry.scope.facts
        is_plain = facts.topic_at("regression", self.link.position) or any(
            each.accent == HAT or each.is_word or each == "R" for each in self.link.names
        )
        has_equation = reading.model is not None and (
            bool(reading.model.regressors) or not has_moments(reading.claims[0])
        )
        return has_equation and bool(reading.has_a_stated_model or is_plain) and not self._may_be_of_another_fit

    @property
    def _may_be_of_another_fit(self) -> bool:
        """Whether the estimates are only guessed to be those of least squares, where the text names another method."""
        reading = self.reading
        estimates = [reading.dependencies.get(name) for name in (reading.model.estimates if reading.model else ())]
        is_guessed = any(each and each.source == "guess" for each in estimates)
        return is_guessed and self.inquiry.scope.facts.topic_at("fit", self.link.position) is not None

    @property
    def _may_rest_on_words(self) -> bool:
        """Whether its reading has a guess, where the text has raised a topic that could bear on one."""
        facts, position = self.inquiry.scope.facts, self.link.position
        topics = [*_DEPARTURES, *["structure"] * bool(self.reading.setting.shapes)]
        return self._has_a_guess and any(facts.topic_at(word, position) for word in topics)

    @property
    def _has_a_guess(self) -> bool:
        return any_unsure(self.reading.dependencies.values(), self.link.position)

    @property
    def _equates_a_moment_with_a_draw(self) -> bool:
        """Whether just one side is random, which no assumption could mend."""
        setting, sides = self.reading.setting, self.reading.claims[0].args

        def is_random(side: Term) -> bool:
            loose = [part for part in outside_moments(side) if part.op == Op.SYM]
            return not setting.reach(*loose).isdisjoint(setting.random)

        is_plain = not any(map(has_matrices, sides)) and not any(moment_conditions(each) for each in moments_in(*sides))
        return is_plain and is_random(sides[0]) != is_random(sides[1])

    @property
    def _compares_sums(self) -> bool:
        """Whether it is an inequality between sums of the same data, which nobody would impose as a condition."""
        claim = self.reading.claims[0]
        are_sums = all(Op.SUM in side.ops and not side.free and not has_moments(side) for side in claim.args)
        is_of_data = all(name.slots for name in self.reading.unknown_symbols(claim) - self.reading.setting.size.names)
        return claim.op != Op.EQ and are_sums and is_of_data and self._is_rearrangement and Op.ABS not in claim.ops

    @property
    def _has_a_loose_index(self) -> bool:
        """Whether the right side alone has a free index, and also sums over it."""
        left, right = self.reading.claims[0].args
        return not left.free and any(part.op == Op.SUM and part.args[1] in right.free for part in right.walk())

    @property
    def _is_in_a_sound_chain(self) -> bool:
        inquiry = self.inquiry
        return inquiry.previous_holds or inquiry.next_holds or inquiry.earlier_slip is not None

    @property
    def _has_guessed_shapes(self) -> bool:
        """Whether it fails only in that shapes which were inferred, and not stated, do not fit."""
        return isinstance(self.reading.with_shapes, ShapeError) and not self.reading.with_shapes.certain

    def _is_certain(self) -> bool:
        """Whether a false step is an error: rows 7 to 9 of the table in docs/reading.md."""
        inquiry, written = self.inquiry, self.link.relation
        if inquiry.on_samples == "shapes" and inquiry.misuses_the_design:
            return True
        is_scalar = not (self.reading.setting.shapes or has_matrices(self.reading.claims[0]))
        if self._is_rearrangement and inquiry.is_detour and (is_scalar or self.repair):
            return self.reading.unread_symbols.isdisjoint(self.link.names)
        if self._has_guessed_shapes or (inquiry.on_samples == "shapes" and not self.reading.has_a_stated_model):
            return False
        if self.doubts:
            is_backed = self._is_rearrangement and (self.link.stands_alone or self._is_in_a_sound_chain)
            return self._has_stated_repair(Size.NUMBER if is_backed and len(self.doubts) < 3 else Size.SIGN)
        is_plain = written is not None and written.ops.isdisjoint((*MOMENTS, Op.CALL, Op.DIFF))
        is_plain_algebra = (
            is_plain and is_scalar and self._is_rearrangement and self.link.left.names == self.link.right.names
        )
        left, right = self.reading.claims[0].args
        # A fitted line with other terms may be that of another model.
        is_line = left.op == Op.SYM and left.data.accent == HAT and left.data.letter in "yY"
        is_result = self._is_standard_result and has_work(right) and not (is_line or self._has_an_own_subject)
        has_repair = not (is_plain_algebra or is_result) and self.repair is not None and self.repair.size <= Size.FACTOR
        return (is_plain_algebra or is_result or has_repair) and not self.special_case

    def _has_stated_repair(self, largest: Size) -> bool:
        """Whether a repair this small is proved on what the text states, which bears the reading out."""
        mended = self._small_repair
        if mended is None or mended.size > largest or mended.proof.guesses:
            return False
        return mended.size is Size.SIGN or not any_unsure(mended.proof.dependencies, self.link.position)

    def _is_likely(self) -> bool:
        """Whether a false step that is no error is a warning: row 10 of that table."""
        inquiry, doubts = self.inquiry, self.doubts
        if self.gravest is Weight.SERIOUS and not self._is_standard_result:
            if self._compares_sums:
                return True
            if any(each.code == "not-a-claim" for each in doubts):
                may_lack_a_hat = self.link.is_first and is_formula_subject(self.link.left.term or ZERO)
                return may_lack_a_hat and self._small_repair is not None and self._small_repair.restores_a_hat
            return self._small_repair is not None
        if self._small_repair or (self._is_rearrangement and inquiry.is_detour):
            return True
        if self._has_guessed_shapes:
            return inquiry.previous_holds and self.link.is_last and not self._has_a_guess
        if is_conclusion(inquiry.scope, self.reading) and len(doubts) < 3:
            return True
        if self._is_standard_result:
            return (
                (len(doubts) < 2 and not self._may_rest_on_words) or self._has_a_loose_index or self.repair is not None
            )
        if not self._is_rearrangement:
            return not doubts and inquiry.previous_holds
        if self.link.stands_alone:
            return len(doubts) < 2 + has_moments(self.reading.claims[0])
        # A doubtful link that puts one thing for another is far likelier to use an unread fact than to be a slip.
        is_understood = self.reading.model and not (
            self.reading.unknown_symbols(self.reading.claims[0]) or self._may_rest_on_words
        )
        if (is_understood or (len(doubts) < 2 and not self._has_a_guess)) and self._is_in_a_sound_chain:
            return True
        is_backed = len(doubts) < 2 + self._is_in_a_sound_chain
        return not doubts or (is_backed and (self._equates_a_moment_with_a_draw or self.repair is not None))
