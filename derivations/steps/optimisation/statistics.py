"""Writing the coefficients of normal equations as a statistician does: as variances, or with weighted means."""

from itertools import combinations_with_replacement

from derivations.steps.algebra.closed_forms import best_arrangement
from derivations.steps.algebra.context import RuleContext
from derivations.steps.derivation import ABOVE, Lemma, chain_of
from derivations.steps.rules.moments import covariance
from derivations.terms.operators import Op
from derivations.terms.printing.names import accented, without_indices
from derivations.terms.term import Term, equal, node


def with_central_moments(term: Term, context: RuleContext) -> Term:
    """Return a multiple of E[XY] - E[X] E[Y] as that multiple of Cov(X, Y), or of a variance; else the term."""
    means = [part for part in term.walk() if part.op == Op.E and len(part.args) == 1 and part.args[0].op == Op.SYM]
    for one, other in combinations_with_replacement(means, 2):
        raw = node(Op.E, context.multiplied(one.args[0], other.args[0])) - context.multiplied(one, other)
        factor = best_arrangement(term / raw, context)
        if Op.E not in factor.ops:
            return context.multiplied(factor, covariance(one.args[0], other.args[0], (), context))
    return term


class WeightedMeans:
    """Rewrites weighted sums by way of weighted means, such as x̄* = Σ wᵢxᵢ / Σ wᵢ, in weighted least squares.

    `total` is the sum Σ wᵢ, and `sequences` are the variables, such as xᵢ and yᵢ, that each get such a mean.
    """

    def __init__(self, total: Term, sequences: list[Term], context: RuleContext) -> None:
        self._total, self._context = total, context
        self._means = {each: node(Op.NAMED, self._sum(each) / total, data=_mean_name(each)) for each in sequences}

    @classmethod
    def of(cls, total: Term, equation: Term, context: RuleContext) -> "WeightedMeans | None":
        """Return the weighted means of the sequences x that occur in the equation as Σ wᵢxᵢ, where `total` is Σ wᵢ.

        None unless the equation has other sums than `total`, and all are of that form.
        """
        if total.op != Op.SUM:
            return None
        others = [part for part in context.by_operator(equation).get(Op.SUM, ()) if not context.alike(part, total)]
        ratios = [context.merged(context.product(each.args[0] / total.args[0]), cancel=True) for each in others]
        sequences = [context.multiplied(each) for each in ratios]
        is_plain = all(each.op == Op.SYM and each.args == total.args[1:2] for each in sequences)
        return cls(total, sequences, context) if sequences and is_plain else None

    def _sum(self, *factors: Term) -> Term:
        return self._total.with_args([self._context.multiplied(self._total.args[0], *factors), *self._total.args[1:]])

    def in_means(self, term: Term) -> Term:
        """Return the term with each Σ wᵢ xᵢ written as x̄* Σ wᵢ, in its shortest arrangement."""
        context = self._context
        values = {context.canonical(self._sum(each)): centre * self._total for each, centre in self._means.items()}
        return best_arrangement(context.replaced(term, lambda part: values.get(context.canonical(part))), context)

    def centred(self, term: Term) -> tuple[Term, Lemma] | None:
        """If the term equals Σ w x y - x̄* Σ w y, return the centred sum Σ w (x - x̄*)(y - ȳ*) and a lemma; else None.

        x and y are two of this object's sequences, perhaps the same. The lemma says that the centred sum is Σ w x y -
        x̄* ȳ* Σ w, and carries the steps that show it.
        """
        context = self._context
        for a, b in combinations_with_replacement(self._means, 2):
            mean_a, mean_b = self._means[a], self._means[b]
            both = context.multiplied(mean_a, mean_b, self._total)
            if context.fingerprint(self.in_means(term)) != context.fingerprint(raw := self._sum(a, b) - both):
                continue
            whole = self._sum(a - mean_a, b - mean_b)
            crosses = [context.multiplied(-mean_b, self._sum(a)), context.multiplied(-mean_a, self._sum(b))]
            opened = context.added([self._sum(a, b), *context.collected(map(context.product, crosses)), both])
            definition = equal(self._sum(a), mean_a * self._total)
            steps = chain_of(
                whole,
                (opened, ("multiply out, and sum term by term",)),
                (raw, (definition, ", and likewise for ", b) if a is not b else (definition,)),
            )
            return whole, Lemma(ABOVE, equal(whole, raw), steps=tuple(steps))
        return None


def _mean_name(member: Term) -> str:
    return accented(without_indices(member.data), r"\bar") + "^{*}"
