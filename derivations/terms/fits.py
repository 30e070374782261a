"""The least-squares fit of any response on any regressors, which may be listed or be a run such as x_i1, …, x_ik."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derivations.terms.operators import Op, Operator
from derivations.terms.term import ONE, ZERO, N, Term, add, fresh_index, index, mean, node, substitute, total

i, j = index("i"), index("j")


def run_of(member: Term, first: Term, last: Term) -> Term:
    """Return one term that stands for the numbered regressors x_i1, …, x_ik, which this module calls a run.

    `member` is the general regressor, such as x_ij. Its index j goes from `first` to `last`.
    """
    return node(Op.RUN, member, j, first, last)


def run_member(run: Term, number: Term) -> Term:
    """Return one regressor of the numbered list x_i1, …, x_ik that `run` stands for: x_i2 if `number` is 2."""
    return substitute(run.args[0], {run.args[1]: number})


def run_length(run: Term) -> Term:
    """Return the term for how many regressors the numbered list `run` has: k for x_i1, …, x_ik."""
    first, last = run.args[2:]
    return last if first is ONE else last - first + 1


@dataclass(frozen=True)
class DesignFit:
    """Builds the formulas of the least-squares fit of `response` on `regressors`, over `size` observations.

    All are terms in the index i, and the regressor 1 is the intercept. The other regressors are either listed one by
    one, or are one `Op.RUN` term that stands for x_i1, …, x_ik. In that case `skipped` may be the number of one of them
    that is left out.
    """

    response: Term
    regressors: tuple[Term, ...]
    size: Term = N
    skipped: Term | None = None

    @property
    def run(self) -> Term | None:
        """The term for the fit's numbered regressors x_i1, …, x_ik, or None if they are listed one by one."""
        return next((each for each in self.regressors if each.op == Op.RUN), None)

    def _linear_in_response(self, op: Operator, place: Term, run: Term) -> Term:
        """Σ_l c_l y_l, where c_l is the design's leverage or weight at this place and observation l."""
        skipped = () if self.skipped is None else (self.skipped,)
        row = fresh_index({i, j}.union(place.free, self.response.free, *[each.free for each in skipped]))
        design = node(Op.DESIGN, run, i, self.size, data=ONE in self.regressors)
        multiplier = Term(op, (design, place, row, *skipped))
        return total(multiplier * substitute(self.response, {i: row}), row, self.size)

    def coefficient(self, regressor: Term) -> Term | None:
        """Return the formula for the least-squares coefficient of this regressor; pass the term 1 for the intercept.

        Return None if the regressor is not in the fit. For a fit on x_i1, …, x_ik, it is not checked that the
        regressor's number is between 1 and k.
        """
        if (run := self.run) is None:
            if regressor not in self.regressors:
                return None
            return node(
                Op.COEF, ONE, i, self.size, self.response, *self.regressors, data=self.regressors.index(regressor)
            )
        if regressor is ONE:
            return self._linear_in_response(Op.WEIGHT, ZERO, run) if ONE in self.regressors else None
        number = number_in_run(run, regressor)
        if number is None or number is self.skipped:
            return None
        return self._linear_in_response(Op.WEIGHT, number, run)

    @property
    def fitted(self) -> Term:
        """The fitted value of observation i."""
        if run := self.run:
            return self._linear_in_response(Op.LEVERAGE, i, run)
        if self.regressors == (ONE,):
            return mean(self.response, i, self.size)
        coefficients = [self.coefficient(each) or ZERO for each in self.regressors]
        return add(*[b if x is ONE else b * x for b, x in zip(coefficients, self.regressors, strict=True)])

    @property
    def residual(self) -> Term:
        """The residual of observation i."""
        return self.response - self.fitted

    @property
    def residual_ss(self) -> Term:
        """The sum of the squared residuals."""
        return total(self.residual**2, i, self.size)

    @property
    def total_ss(self) -> Term:
        """The sum of the squared deviations of the response from its mean."""
        return total((self.response - mean(self.response, i, self.size)) ** 2, i, self.size)

    @property
    def explained_ss(self) -> Term:
        """The sum of the squared deviations of the fitted values from the mean response."""
        return total((self.fitted - mean(self.response, i, self.size)) ** 2, i, self.size)

    @property
    def r_squared(self) -> Term:
        """The formula for the fit's R²: 1 − residual sum of squares / total sum of squares."""
        return 1 - self.residual_ss / self.total_ss

    @property
    def columns(self) -> Term:
        """The term for the number of coefficients in the fit, any intercept included, such as k + 1."""
        counts = [run_length(each) if each.op == Op.RUN else ONE for each in reversed(self.regressors)]
        return add(*counts) if self.skipped is None else add(*counts) - 1

    def without(self, regressor: Term) -> DesignFit | None:
        """Return a new fit with this regressor left out; None if the fit lacks it, or if no regressor would be left.

        A fit on x_i1, …, x_ik can lose only one regressor, and only one of those. So it gives None for the intercept,
        or if one is already left out.
        """
        if (run := self.run) is None:
            kept = tuple(each for each in self.regressors if each is not regressor)
            return replace(self, regressors=kept) if 0 < len(kept) < len(self.regressors) else None
        number = number_in_run(run, regressor)
        return replace(self, skipped=number) if number is not None and self.skipped is None else None

    def of(self, response: Term) -> DesignFit:
        """Return the fit of another response on the same regressors."""
        return replace(self, response=response)


def number_in_run(run: Term, regressor: Term) -> Term | None:
    """Return a regressor's number in the list x_i1, …, x_ik that `run` stands for: 2 for x_i2; None for z_i.

    The number is not checked against the ends of the list.
    """
    member, column = run.args[:2]
    if regressor.op != Op.SYM or regressor.data != member.data:
        return None
    number = regressor.args[member.args.index(column)]
    return number if run_member(run, number) is regressor else None
