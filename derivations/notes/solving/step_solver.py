"""The questions that the prover and `numeric` can be asked about one step."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

from derivations.notes.parsing.parsed import ChainLink, ParsedSide
from derivations.notes.parsing.term_forms import has_events, has_moments, has_value, moments_in
from derivations.notes.scope import StepScope
from derivations.notes.scope.assumptions import candidate_assumptions
from derivations.notes.scope.interpretation import Interpretation
from derivations.notes.solving import proofs
from derivations.notes.solving.proofs import Budget, Proof
from derivations.prover import wording
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Setting
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import ZERO, Term, equal, sym
from numeric.judge import find_counterexample

_WORK_AS_STATED, _WORK_FOR_GUESSES = 150_000, 9_000
# For each search on a step that has a meaningless symbol on one side. It is seldom proved, and then with little work.
_WORK_FOR_A_LONG_SHOT = 3_000
_MAX_CANDIDATES = 6
_CHAIN_REACH = 4


@dataclass(frozen=True)
class Refutation:
    """Why a step is false, in words, with the counterexample if there is one and the code to report."""

    reason: str
    counterexample: str = ""
    code: str = "false-step"


class StepSolver:
    """Seeks proofs and counterexamples for one step.

    Each answer is worked out when first asked for, within a budget.
    """

    def __init__(self, scope: StepScope, reading: Interpretation | None = None) -> None:
        """`reading`, if it is given, is the one under which to judge the step if it has no proof."""
        self.scope, self.link, self._chosen_reading = scope, scope.link, reading
        # One try at a t or an F law can take more than all the guesses at an equation.
        for_guesses = _WORK_AS_STATED if scope.link.sign in ("~", "→d") else _WORK_FOR_GUESSES
        self._for_stated, self._for_guesses = Budget(_WORK_AS_STATED), Budget(for_guesses)
        self._for_unknowns = Budget(2 * _WORK_FOR_A_LONG_SHOT)
        self._for_the_chain = Budget(_WORK_AS_STATED // 3)

    @property
    def is_too_large(self) -> bool:
        """True if the attempts to prove the step from what the text states have used up the work allowed."""
        return self._for_stated.is_spent

    @cached_property
    def proof(self) -> Proof | None:
        """A proof of the step under one of its possible interpretations, or None.

        One that needs no guess is preferred.
        """
        found = None
        for reading in self.scope.readings():
            if found and reading.choices:
                break
            is_stated = not reading.choices and all(source == "stated" for _, source in reading.suppositions.premises)
            budget = self._for_stated if is_stated else self._for_guesses
            if reading.one_sided_unknowns:
                budget = self._for_unknowns
            if self._for_guesses.is_spent:
                break
            if self._is_in_vain(reading):
                continue
            if (proof := proofs.prove(reading, budget)) and not proof.guesses:
                return proof
            is_fixing = not dict(reading.choices).keys().isdisjoint(("random regressors", "fixed letters"))
            if proof and not found and not (is_fixing and proofs.is_vacuous(reading)):
                found = proof
        if found is None and self._has_the_same_letters() and (general := proofs.in_general(self.scope.plain_reading)):
            return proofs.prove(general, Budget(_WORK_FOR_GUESSES))
        return found

    def _is_in_vain(self, reading: Interpretation) -> bool:
        """True if this reading cannot succeed where the plain one failed.

        It gives a meaning to none of the symbols that stand on one side only, or it still has shapes that cannot fit.
        """
        plain = self.scope.plain_reading
        if reading is plain:
            return False
        if reading.one_sided_unknowns and plain.one_sided_unknowns:
            # A foreign symbol can still cancel, but hardly because something else is read differently.
            is_as_foreign = reading.one_sided_unknowns >= plain.one_sided_unknowns and (
                reading.suppositions.premises or not has_moments(reading.claims[0])
            )
            if is_as_foreign or not reading.one_sided_unknowns.isdisjoint(reading.unknown_calls):
                return True
        is_same = reading.claims == plain.claims and reading.setting.definitions == plain.setting.definitions
        return is_same and reading.setting.shapes == plain.setting.shapes and not self._fits

    @property
    def _fits(self) -> bool:
        return not isinstance(self.scope.plain_reading.with_shapes, ShapeError)

    def _has_the_same_letters(self) -> bool:
        left, right = self.scope.plain_reading.claims[0].args
        return left.names == right.names

    @cached_property
    def reading(self) -> Interpretation:
        """The interpretation under which the step is judged if it has no proof: usually the likeliest.

        For a line in the solving of a system of equations, it is the one that assumes those equations.
        """
        if self._chosen_reading:
            return self._chosen_reading
        scope, solving = self.scope, self.scope.solving_reading
        if solving and self.link.is_first:
            unknowns = {
                *solving.suppositions.unknowns,
                *dict(solving.suppositions.aliases),
            } - scope.plain_reading.setting.definitions.keys()
            if scope.text.formulas[self.link.position].follows_an_arrow or not unknowns.isdisjoint(self.link.names):
                return solving
        return scope.likeliest_reading

    @cached_property
    def proof_by_lemmas(self) -> Proof | None:
        """A proof that takes earlier claims of the text for granted, or None."""
        readings = (each for each in self.scope.with_lemmas() if not self._is_in_vain(each))
        budget = Budget(_WORK_FOR_A_LONG_SHOT if self.scope.plain_reading.one_sided_unknowns else _WORK_FOR_GUESSES)
        for reading in readings:
            if (proof := proofs.prove(reading, budget)) or budget.is_spent:
                return proof
        return None

    def proof_by_assuming(self, is_usual: bool) -> Proof | None:
        """Return a proof under assumptions that the text does not make, which it lists as guesses; or None.

        With `is_usual` they are textbook ones, such as uncorrelated errors, and are not tried on an inequality.
        Otherwise they are special cases, such as x̄ = 0. A step about limits gives None, and a proof that says only 0 =
        0 is not accepted.
        """
        scope, reading = self.scope, self.scope.likeliest_reading
        if reading.cannot_hold or not reading.one_sided_unknowns.isdisjoint(reading.unknown_calls) or not self._fits:
            return None
        is_long_shot = len(reading.one_sided_unknowns) > 1 or reading.claims[0].op not in (Op.EQ, Op.HAS_LAW)
        if is_usual and is_long_shot:
            return None
        if has_limits(reading.claims[0]):  # Its own readings make what guesses are safe.
            return None
        is_among_matrices = scope.text.formulas[self.link.position].section.has_matrices
        found = (
            each
            for each in candidate_assumptions.candidates(scope.facts, self.link, reading, is_among_matrices)
            if each.is_usual == is_usual
        )
        for_the_search = Budget(_WORK_FOR_A_LONG_SHOT if reading.one_sided_unknowns else _WORK_FOR_GUESSES)
        budget = Budget(_WORK_AS_STATED // 2)
        for candidate in islice(found, _MAX_CANDIDATES):
            wider = reading.with_guesses(candidate.assumptions)
            if (
                not proofs.holds(wider, for_the_search)
                or _ignores_the_assumption(reading, wider, budget)
                or proofs.is_vacuous(wider)
            ):
                continue
            if proof := proofs.prove(wider, budget):
                return proof
        return None

    @cached_property
    def on_samples(self) -> str:
        """The result of testing the step on a few numerical samples, under the interpretation `reading`.

        It is "agrees" if the step held on all of them, and "differs" if it failed on one. It is "no sample" if none
        meets the assumptions with both sides defined, "cannot" if the step cannot be evaluated, and "shapes" if its
        matrices do not conform.
        """
        return proofs.on_samples(self.reading)

    @cached_property
    def refutation(self) -> Refutation | None:
        """Why the step is false: a counterexample, matrices that cannot conform, or a side that is never defined.

        None if no such reason is found.
        """
        reading = self.reading
        if isinstance(reading.with_shapes, ShapeError):
            return Refutation(str(reading.with_shapes), code="shapes")
        if self.on_samples == "no sample":
            return self._undefined_side()
        for claim, setting, failure in proofs.equations_to_try(reading):
            if example := find_counterexample(claim, setting):
                is_row = reading is self.scope.solving_reading or reading.suppositions.solves_lemmas
                reason = "it does not follow from the equations being solved" if is_row else failure
                return Refutation(reason, wording.counterexample(example))
        return None

    def _undefined_side(self) -> Refutation | None:
        """Return a refutation if a side divides by zero whatever its letters stand for."""
        written = self.link.relation
        if written is None or not written.ops.isdisjoint((Op.CALL, Op.DIFF, *MOMENTS)):
            return None
        reason = proofs.why_undefined(written, Setting(size=self.reading.setting.size))
        return Refutation(reason, code="undefined") if reason else None

    @cached_property
    def misuses_the_design(self) -> bool:
        """True if a side of the step makes sense only if the design matrix X is square, as X⁻¹ or XX does.

        That must be so whatever dimensions its other letters have. False if the step has no regression model in matrix
        form.
        """
        model, written = self.reading.model, self.link.relation
        if model is None or not model.is_matrix or written is None or not written.ops.isdisjoint((Op.CALL, Op.MATRIX)):
            return False
        design = model.regressors[0].data
        rows, columns = self.reading.setting.size, sym("p")
        # Where no model is stated, the observations may be the columns.
        oblong = [(rows, columns)] if self.reading.has_a_stated_model else [(rows, columns), (columns, rows)]

        def fits(side: Term, shape: tuple[Term, Term]) -> bool:
            return _fits(equal(side, ZERO), Setting(shapes={design: shape}))

        return design in self.reading.setting.shapes and any(
            fits(side, (rows, rows)) and not any(fits(side, shape) for shape in oblong) for side in written.args
        )

    @property
    def why_undecided(self) -> str:
        """A sentence for the report on why a step that was neither proved nor refuted is undecided.

        It says that the work allowed ran out, that the step held on every sample but has no proof, that no sample meets
        the assumptions, or that the step cannot be tried on a sample.
        """
        if self.is_too_large:
            return proofs.TOO_LARGE
        return {
            "agrees": "it held on every sample tried, but no proof was found",
            "no sample": "no sample was found that meets the assumptions and on which both sides are defined",
        }.get(self.on_samples, "no proof was found, and it cannot be tried on a sample")

    def holds_between(self, left: ParsedSide, right: ParsedSide) -> bool:
        """True if the kernel proves two sides of the step's chain equal, when they are read as this step is.

        They need not be neighbours. It is always False if the step's own sign is not =, or once the work allowed for
        such questions has run out.
        """
        if self.link.sign != "=" or not all(side.term and has_value(side.term) for side in (left, right)):
            return False
        reading = self.reading
        return proofs.holds(
            self.scope.read(reading.choices, reading.suppositions, (left.readings, right.readings)), self._for_the_chain
        )

    @cached_property
    def previous_holds(self) -> bool:
        """True if the equality before this step in its chain is proved: a = b, for the step b = c of a = b = c."""
        return not self.link.is_first and self.holds_between(self.link.chain[self.link.chain_index - 1], self.link.left)

    @cached_property
    def next_holds(self) -> bool:
        """True if the equality after this step in its chain is proved: b = c, for the step a = b of a = b = c."""
        return not self.link.is_last and self.holds_between(self.link.right, self.link.chain[self.link.chain_index + 2])

    @cached_property
    def chain_comes_back(self) -> bool:
        """True if this step's left side is proved equal to one of the two expressions that follow its right side.

        For the step a = b of a = b = c = d, that means a = c or a = d. A mistake in the step then lies in b, and is not
        carried on.
        """
        chain, rank = self.link.chain, self.link.chain_index
        return any(self.holds_between(self.link.left, later) for later in chain[rank + 2 : rank + _CHAIN_REACH])

    @cached_property
    def earlier_slip(self) -> ChainLink | None:
        """The earlier step of this chain of equalities whose mistake this step undoes, or None.

        In a = b = c, if only b is miswritten, both steps are false though a equals c. For the step b = c the result is
        then the step a = b. It is the nearest of up to four earlier steps whose left side is proved equal to this
        step's right side.
        """
        link = self.link
        for back in range(1, min(link.chain_index, _CHAIN_REACH) + 1):
            if self.holds_between(link.chain[link.chain_index - back], link.right):
                return self.scope.text.neighbour(link, -back)
        return None


def _fits(claim: Term, setting: Setting) -> bool:
    try:
        infer(claim, setting)
    except ShapeError:
        return False
    return True


def _ignores_the_assumption(reading: Interpretation, wider: Interpretation, budget: Budget) -> bool:
    """True if the step still writes a term that the assumption makes zero, or two effects that it makes equal.

    An author who relied on it would not.
    """
    right = wider.claims[0].args[1]

    def vanishes(part: Term, under: Interpretation) -> bool:
        return proofs.holds(under.with_claim(equal(part, ZERO)), budget)

    written = moments_in(right) if has_moments(right) else [part for part in right.walk() if part.op == Op.MEAN]
    effects = [part for part in right.walk() if part.op == Op.SYM and _is_mean_in_a_group(part, reading)][:3]
    means = [part for part in written[-4:] if has_events(part)]
    pairs = [*combinations(effects, 2), *[(a, b) for a, b in combinations(means, 2) if a.args[0] is b.args[0]]]
    parts = [*written[-4:], *effects, *[first - second for first, second in pairs]]
    return any(vanishes(part, wider) and not vanishes(part, reading) for part in parts if part is not right)


def _is_mean_in_a_group(symbol: Term, reading: Interpretation) -> bool:
    """True if the symbol is defined by means given events, as ATT is."""
    definition = reading.setting.definitions.get(symbol.data)
    return definition is not None and has_events(definition.body) and Op.INDICATOR not in definition.body.ops
