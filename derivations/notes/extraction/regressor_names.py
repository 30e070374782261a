"""Tell which of a model's variables a text means by x_1, X_{1i} or x_2, …, x_k, and make the fit on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from derivations.notes.parsing.term_forms import summands
from derivations.terms.conventions.several_regressors import OBSERVATION_INDICES, number_of
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.fits import DesignFit, i, j, number_in_run, run_member, run_of
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, Term, num, sym


def _spelling(variable: Term) -> tuple[object, ...]:
    """Return what all spellings of one variable share: x_1, X_{1i} and x_{i1} have the same."""
    return variable.data.letter.lower(), variable.data.accents, variable.data.above, number_of(variable)


def _is_next(a: Term, b: Term) -> bool:
    """True if b is a + 1, as k follows k − 1."""

    def parted(term: Term) -> tuple[list[tuple[int, Term]], Fraction]:
        parts = list(summands(term))
        number = sum((sign * part.data for sign, part in parts if part.op == Op.NUM), Fraction(0))
        return [(sign, part) for sign, part in parts if part.op != Op.NUM], number

    (letters, number), (others, following) = parted(a), parted(b)
    return letters == others and following == number + 1


@dataclass(frozen=True)
class ModelVariables:
    """Matches the symbols of a text, such as x_1 or X_{1i}, to a model's variables, and builds fits on them.

    The model is in scalar form. `size` is the sample size, and `written` counts each symbol of the text.
    """

    model: Regression
    size: Term
    written: Mapping[str, int]

    @property
    def whole(self) -> DesignFit:
        """The least-squares fit of the model's response on all of its regressors."""
        return FitFormulas(self.model, self.size).design_fit

    def own(self, written: Term) -> Term | None:
        """Return the model's response or regressor that the symbol `written` refers to, at observation i; or None.

        Spellings are matched loosely: x_1, X_{1i} and x_{i1} all give the first regressor.
        """
        if written.op != Op.SYM:
            return None
        known = [self.whole.response, *[each for each in self.model.regressors if each.op == Op.SYM]]
        if self.model.run and (number := number_of(written)):
            is_last = number.op == Op.INDEX and self.model.run.args[3] is sym(number.data)
            member = run_member(self.model.run, self.model.run.args[3] if is_last else number)
            return member if _spelling(member)[:-1] == _spelling(written)[:-1] else None
        return next((each for each in known if _spelling(each) == _spelling(written)), None)

    def variable(self, written: Term) -> Term | None:
        """Return the data variable that the symbol `written` names, at observation i; or None if it names none.

        That is the model's own response or regressor, if it matches one. Otherwise z_t gives z_i, and so does a bare z
        that the text also writes with an index.
        """
        if written.op != Op.SYM:
            return None
        if found := self.own(written):
            return found
        if written.args:
            observations = [arg for arg in written.args if arg.op == Op.INDEX and arg.data in OBSERVATION_INDICES]
            is_plain = len(observations) == 1 and written.free == set(observations)
            return written.with_args(i if arg in observations else arg for arg in written.args) if is_plain else None
        return next((sym(name, i) for name in self.sequences_for(written.data)), None)

    def sequences_for(self, name: Symbol) -> list[Symbol]:
        """Return the indexed symbols in the text that `name`, written with no observation index, may abbreviate.

        For r_1 they are r_i1 and r_1i, if the text has them; their names have # for the index.
        """
        spellings = dict.fromkeys([name.member, name.with_below(name.below + "#")])
        return [each for each in spellings if self.written.get(each)]

    def fit_on(self, items: Sequence[Term], has_intercept: bool) -> DesignFit | None:
        """Return the least-squares fit of the model's response on `items`, a list such as x_1, x_2 or x_2, …, x_k.

        Return None if an item is not a known variable.
        """
        constant = (ONE,) if has_intercept else ()
        if all(item.op != Op.DOTS for item in items):
            listed = [self.variable(item) for item in items]
            regressors = tuple(each for each in listed if each and each.free == {i})
            is_known = len(set(regressors)) == len(items)
            return replace(self.whole, regressors=(*constant, *regressors)) if is_known else None
        run, members = self.model.run, [self.own(item) for item in items if item.op != Op.DOTS]
        numbers = [number_in_run(run, each) for each in members if each] if run else []
        if run is None or len(numbers) != len(members) or not numbers[0] or not numbers[-1]:
            return None
        gaps = [at for at, item in enumerate(items) if item.op == Op.DOTS]
        if len(gaps) == 1:
            return self.fit_on_range(numbers[0], numbers[-1], has_intercept)
        # In x_1, …, x_{j-1}, x_{j+1}, …, x_k, regressor j is left out.
        before, after = numbers[gaps[0]], numbers[gaps[0] + 1]
        left_out = before.args[0] if before and before.op == Op.ADD else None
        if not (before and after and left_out and _is_next(before, left_out) and _is_next(left_out, after)):
            return None
        if (numbers[0], numbers[-1]) != run.args[2:]:
            return None
        return replace(self.whole, regressors=(*constant, run), skipped=left_out)

    def fit_on_range(self, first: Term, last: Term, has_intercept: bool) -> DesignFit | None:
        """Return the fit of the response on the regressors numbered `first` to `last`, or None.

        The model must be written with dots or a sum, and the range must be all its regressors, all but the first, or
        all but some at the end.
        """
        if (run := self.model.run) is None:
            return None
        start, end = run.args[2:]
        fit = replace(self.whole, regressors=(ONE, run) if has_intercept else (run,))
        if first is start and _is_next(last, end):
            return replace(fit, skipped=end)
        if (first, last) == (num(start.data + 1), end):
            return replace(fit, skipped=start)
        if first is not start or not (last is end or (last.op == Op.ADD and last.args[0] is end)):
            return None
        return replace(fit, regressors=(*fit.regressors[:-1], run_of(run_member(run, j), first, last)))
