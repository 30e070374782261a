"""Solving first-order conditions by elimination. SymPy solves each; the kernel proves that each row follows."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from derivations import prover
from derivations.steps.algebra.closed_forms import closed_form, has_raw_sums, shortest_form
from derivations.steps.algebra.context import RuleContext, stated
from derivations.steps.algebra.products import Product
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step, listed
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.steps.optimisation.statistics import WeightedMeans, with_central_moments
from derivations.steps.rules import apply_until_done, moments, multiplying_out, sample_means, sums
from derivations.steps.rules.calculus import ARITHMETIC, Placeholders, depends, unfolding, with_values
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import ZERO, Term, equal, node

_ORDINALS = ("first", "second", "third", "fourth")
# An unknown whose value would be longer than this, with the others put in, is left in terms of them.
_LONGEST_PUT_BACK = 36


def _row(left: Term, right: Term, *reason: str | Term | Lemma | Assumption) -> Step:
    return Step(left, right, reason, follows=True)


def distinct(rows: Sequence[Step], context: RuleContext) -> list[Step]:
    """Return the steps, less any step whose equation is the same as that of the step just before it.

    The order of summands and factors does not count as a difference.
    """
    return [next(same) for _, same in groupby(rows, key=lambda row: context.canonical(row.relation))]


def solved_at(builder: DerivationBuilder, solution: Mapping[Term, Term]) -> Setting:
    """Return the builder's setting with each unknown defined as its value. A value for σ² defines σ."""
    return builder.setting.defining(
        *[
            Definition(unknown.args[0], node(Op.SQRT, value)) if unknown.op == Op.POW else Definition(unknown, value)
            for unknown, value in solution.items()
        ]
    )


class NormalEquations:
    """Solves first-order conditions, or given equations, for the `unknowns`, by eliminating one at a time.

    The steps of the solution are proved and added to the derivation that `builder` is making.
    """

    def __init__(self, builder: DerivationBuilder, unknowns: Sequence[Term]) -> None:
        self._builder, self._context, self._unknowns = builder, builder.context, unknowns
        self._divisors: list[Term] = []
        self._weighted: WeightedMeans | None = None

    def from_givens(self) -> Term:
        """Solve the given matrix equations by elimination, add the steps, and return the value of the last unknown.

        The setting must have one constraint for each unknown vector.
        """
        facts = [fact for fact in self._builder.setting.assumptions if fact.kind == "constraint"]
        solution: dict[Term, Term] = {}
        for unknown in self._unknowns:
            fact = next((fact for fact in facts if unknown in stated(fact).walk()), facts[0])
            facts.remove(fact)
            left, right = stated(fact).args
            rows = [
                _row(left, right, "given", fact),
                *self._for_vector(self._context.added([left, self._context.multiplied(-right)]), unknown, solution),
            ]
            solution[unknown] = rows[-1].right
            self._say(("Solve for ", unknown, "."), rows, self._builder.setting)
        return solution[self._unknowns[-1]]

    def from_given(self, fact: Assumption, others: Sequence[Assumption] = ()) -> Term:
        """Solve the given scalar equation `fact` for the only unknown, add the steps, and return its value.

        Each of the `others` is a given "variable = value", which is put in first. Raises NotShownError unless there is
        a single solution.
        """
        (unknown,), context = self._unknowns, self._context
        rows = [_row(*stated(fact).args, "given", fact)]
        for other in others:
            variable, value = stated(other).args
            put = context.replaced(rows[-1].relation, {variable: value}.get)
            rows.append(_row(*put.args, "put in ", variable, other))
        rows += [
            _row(*step.right.args, *step.reason)
            for step in apply_until_done(rows[-1].relation, [unfolding(unknown)], context)
        ]
        rows += self.solve_for_scalar(context.added([rows[-1].left, context.multiplied(-rows[-1].right)]), unknown, {})
        self._say(("Solve for ", unknown, "."), rows, self._builder.setting)
        return rows[-1].right

    def solve(self, objective: OptimisationProblem, zeros: Sequence[Term]) -> dict[Term, Term]:
        """Solve the first-order conditions by elimination, add the steps, and return each unknown's value.

        `zeros` are the objective's derivatives, one for each unknown. A value may be left in terms of later unknowns,
        as in β̂₀ = ȳ - β̂₁x̄.
        """
        best = "maximum" if objective.maximise else "minimum"
        names = listed((unknown,) for unknown in self._unknowns)
        where: Reason = (", where the variables are called ", *names, ",") if objective.optimum else ()
        if len(self._unknowns) == 1:
            where = (", where the variable is called ", *names, ",") if where else ()
            opening: Reason = (f"At the {best}", *where, " the derivative is zero.")
        else:
            opening = (f"At the {best}", *where, " each derivative is zero. The first normal equation is")
        solution: dict[Term, Term] = {}
        for at, unknown in enumerate(self._unknowns):
            rows = [_row(zeros[at], ZERO, "the derivative in ", objective.over[at], " is zero")]
            solving = self._for_vector if self._context.is_matrix(unknown) else self.solve_for_scalar
            rows += solving(zeros[at], unknown, solution)
            # The earlier equations are used through their solutions, which the kernel has proved to follow.
            self._require_nonzero_divisor(rows[-1], zeros[at], solution)
            words = (f"The {_ORDINALS[at]} is",) if at else opening
            self._say(words, rows, self._supposing(zeros[at], solution))
            solution[unknown] = rows[-1].right
        # An intercept is best left in terms of the others, as is the first of many.
        first = self._unknowns[0]
        left_so = len(solution) > 2 or not has_raw_sums(solution[first])
        for at in reversed(range(left_so, len(solution) - 1)):
            unknown, later = self._unknowns[at], self._unknowns[at + 1 :]
            value = with_values(solution[unknown], {each: solution[each] for each in later}, self._context)
            if value is solution[unknown] or self._context.size(value) > _LONGEST_PUT_BACK:
                continue
            known, solution[unknown] = solved_at(self._builder, solution), shortest_form(value, self._context)
            put = _row(unknown, value, "put in ", *listed((each,) for each in later))
            self._say(("Going back,",), [put, _row(unknown, solution[unknown], "simplify")], known)
        return solution

    def _require_nonzero_divisor(self, solved: Step, zero: Term, earlier: Mapping[Term, Term]) -> None:
        """Record as a side condition a factor that cancelled from the solution, as n - 2 may."""
        if self._context.is_matrix(solved.left) or prover.holds(solved.relation, self._supposing(zero, earlier)):
            return
        divisor = closed_form(node(Op.DIFF, zero, solved.left), self._context)
        if divisor is not None and divisor is not ZERO and not self._has_unknown(divisor):
            self._divisors.append(node(Op.NE, divisor, ZERO))
            self._builder.check(equal(divisor / divisor, 1))

    def _supposing(self, zero: Term, earlier: Mapping[Term, Term]) -> Setting:
        facts = [Assumption("constraint", value=each) for each in (equal(zero, ZERO), *self._divisors)]
        return solved_at(self._builder, earlier).assuming(*facts)

    def _say(self, words: Reason, rows: Sequence[Step], setting: Setting) -> None:
        self._builder.add_passage(words, distinct(rows, self._context), setting)

    def _has_unknown(self, term: Term) -> bool:
        return any(depends(term, unknown, self._context) for unknown in self._unknowns)

    def stripped(self, slope: Term) -> Term:
        """Return the derivative `slope` simplified for setting it to zero: -2 Σ(yᵢ - b) becomes Σ(yᵢ - b).

        A product loses its denominator and every scalar factor that has no unknown. A sum of several terms is only
        divided by the number in its first term, if that divides them all.
        """
        parts = self._context.summands(slope)
        if len(parts) == 1:
            kept = tuple(pair for pair in parts[0].powers if pair[1] > 0 and self._has_unknown(pair[0]))
            return self._context.multiplied(Product(powers=kept, word=parts[0].word))
        shared = parts[0].scale if parts and all(part.scale % parts[0].scale == 0 for part in parts) else 1
        return self._context.added(part._replace(scale=Fraction(part.scale) / shared) for part in parts)

    def _sides(self, zero: Term, turn: bool = True, only: Term | None = None) -> tuple[Term, Term]:
        """The terms with an unknown, or with that one, on the left; and the rest on the right."""
        context = self._context
        parts = context.collected(context.summands(context.expanded(zero, self._has_unknown)))
        moving = [part for part in parts if (only in part.bases if only else any(map(self._has_unknown, part.bases)))]
        moving.sort(key=lambda part: len(part.word))
        sign = -1 if turn and moving and moving[0].scale < 0 else 1
        left = context.added(part._replace(scale=sign * part.scale) for part in moving)
        return left, context.added(part._replace(scale=-sign * part.scale) for part in parts if part not in moving)

    def _summed(self, zero: Term, unknown: Term) -> tuple[Term, Reason]:
        """Return `zero` with the unknowns brought out of each sum and mean that holds this one, and the reason."""
        context = self._context
        holding = [part for part in zero.walk() if part.op in (Op.SUM, Op.E) and depends(part, unknown, context)]
        rules = [
            sample_means.deviations_vanish,
            sums.term_by_term,
            moments.linearity,
            multiplying_out.opening(self._has_unknown),
        ]
        chains = {part: steps for part in holding if (steps := apply_until_done(part, rules, context))}
        split = context.replaced(zero, {part: steps[-1].right for part, steps in chains.items()}.get)
        if any(step.reason == sample_means.DEVIATIONS_VANISH for steps in chains.values() for step in steps):
            return split, ("sum term by term; ", *sample_means.DEVIATIONS_VANISH)
        opening = "sum term by term, and " if Op.SUM in zero.ops else "expectation is linear; "
        return split, (f"{opening if chains else ''}rearrange",)

    def _without_denominators(self, zero: Term, unknown: Term) -> Step | None:
        """Return k/p - m/(1 - p) = 0 as k (1 - p) - m p = 0; None unless the unknown is in several denominators."""
        context = self._context
        parts = [context.merged(part) for part in context.summands(zero)]
        below = {base for part in parts for base, power in part.powers if power < 0 and depends(base, unknown, context)}
        if len(below) < 2 or any(power < -1 for part in parts for base, power in part.powers if base in below):
            return None
        factor = Product(
            powers=tuple((base, 1) for base in sorted(below, key=lambda base: (context.size(base), base.key)))
        )
        cleared = context.added(context.merged(part.times(factor), cancel=True) for part in parts)
        return _row(cleared, ZERO, "multiply through by ", context.multiplied(factor))

    def solve_for_scalar(self, zero: Term, unknown: Term, solution: dict[Term, Term]) -> list[Step]:
        """Return the steps that solve the equation `zero` = 0 for a scalar unknown. The last is "unknown = value".

        `solution` has the values of the unknowns that were solved for earlier, which are put in.
        """
        split, reason = self._summed(zero, unknown)
        left, right = self._sides(split)
        rows = [_row(left, right, *reason)] if right is not ZERO or split is not zero else []
        for earlier, value in solution.items():
            if depends(left, earlier, self._context):
                left = with_values(left, {earlier: value}, self._context)
                rows.append(_row(left, right, "put in ", earlier, " from", Lemma(ABOVE, equal(earlier, value))))
        if len(rows) > 1 or (rows and len(self._context.summands(left)) > 1 and len(self._unknowns) == 1):
            rows += self._collected(*self._sides(left - right, turn=False))
            left, right = rows[-1].left, rows[-1].right
        value = self._solved(left - right, unknown)
        if right is ZERO and (cleared := self._without_denominators(left, unknown)):
            rows.append(cleared)
        if not solution and len(self._unknowns) > 1:
            own = [part for part in self._context.summands(left) if unknown in part.bases]
            total = self._context.multiplied(own[0].split_by(self._has_unknown)[0]) if len(own) == 1 else ZERO
            self._weighted = WeightedMeans.of(total, left - right, self._context)
            if self._weighted:
                reason = ("divide by ", total, "; definitions of the weighted means")
                return [*rows, _row(unknown, self._weighted.in_means(value), *reason)]
        return [*rows, _row(unknown, value, "solve for ", unknown)]

    def _collected(self, left: Term, right: Term) -> list[Step]:
        """The equation with one coefficient for each unknown: as it comes, and then in textbook terms."""
        context = self._context
        groups: dict[Term, list[Product]] = {}
        for part in sorted(
            context.summands(left), key=lambda part: [base.key for base in part.bases if self._has_unknown(base)]
        ):
            fixed, moving, _ = part.split_by(self._has_unknown)
            groups.setdefault(context.multiplied(moving), []).append(fixed)

        def side(coefficients: list[Term]) -> Term:
            pairs = zip(coefficients, groups, strict=True)
            return context.added(
                c * unknown if c.op == Op.ADD and unknown.op == Op.SYM else context.multiplied(c, unknown)
                for c, unknown in pairs
            )

        plain = [
            context.added(sorted(parts, key=lambda part: part.scale < 0))
            for parts in [*groups.values(), context.summands(right)]
        ]
        neat, reason = self._in_textbook_terms(plain, left.names | right.names)
        return [_row(side(plain[:-1]), plain[-1], "collect terms"), _row(side(neat[:-1]), neat[-1], *reason)]

    def _in_textbook_terms(self, plain: list[Term], written: frozenset[str]) -> tuple[list[Term], Reason]:
        """Return an equation's coefficients as moments or centred sums, and the reason. It has the `written` names."""
        context = self._context
        if (moments := [with_central_moments(term, context) for term in plain]) != plain:
            return moments, ("definitions of variance and covariance",)
        weighted = [self._weighted.centred(term) for term in plain] if self._weighted else [None]
        if all(weighted):
            return [each[0] for each in weighted if each], ("from", *[each[1] for each in weighted if each])
        neat = [min(closed_form(term, context) or term, term, key=context.size) for term in plain]
        names = frozenset().union(*[term.names for term in neat])
        lemmas = [each for each in context.lemmas if each.statement.args[0].data in names - written]
        lemmas = [each for each in lemmas if each.statement.args[1].op == Op.ADD]
        centred = lemmas or any(Op.NAMED in term.ops for term in neat)
        if centred:
            return neat, ("write in centred sums", *lemmas)
        return neat, ("write each sum as ", context.setting.size, " times its mean") if any(
            Op.MEAN in term.ops for term in neat
        ) else ("simplify",)

    def _solved(self, zero: Term, unknown: Term) -> Term:
        from sympy import solve

        from derivations.terms.sympy_bridge import from_sympy, to_sympy

        placeholders = Placeholders(unknown, self._context, ARITHMETIC | {Op.ADD})
        hidden, symbol = to_sympy(placeholders.hidden(zero)), to_sympy(placeholders.symbols[unknown])
        locked = any(part is not unknown and depends(part, unknown, self._context) for part in placeholders.symbols)
        degree = [] if locked or not hidden.is_rational_function(symbol) else [hidden.as_numer_denom()[0]]
        roots = solve(degree[0], symbol, simplify=False, check=False) if degree and _is_low(degree[0], symbol) else []
        roots = [root for root in roots if hidden.as_numer_denom()[1].subs(symbol, root) != 0]
        if len(roots) != 1:
            why = "have more than one solution" if roots else "have no single solution in closed form"
            raise self._builder.undecided(zero, f"the first-order conditions {why} for {to_text(unknown)}")
        root = placeholders.shown(from_sympy(roots[0]))
        return self._context.cleaned(root) if self._weighted else shortest_form(root, self._context)

    def _for_vector(self, zero: Term, unknown: Term, solution: dict[Term, Term]) -> list[Step]:
        context = self._context
        rows = []
        if solution:
            zero = with_values(zero, solution, context)
            earlier = Lemma(ABOVE, equal(*next(iter(solution.items()))))
            rows.append(_row(zero, ZERO, "put in ", *listed((each,) for each in solution), " from", earlier))
        left, right = self._sides(zero, only=unknown)
        parts = context.summands(left)
        if not parts or any(part.word[-1:] != (unknown,) for part in parts):
            raise self._builder.undecided(zero, "the first-order condition is not linear")
        unit = (node(Op.IDENTITY, context.dimensions(unknown)[0]),)
        gram = context.added(part._replace(word=part.word[:-1] or unit) for part in parts)
        return [
            *rows,
            _row(
                gram * unknown,
                right,
                "multiply out and collect terms" if len(self._unknowns) > 1 else "the normal equations",
            ),
            _row(unknown, gram**-1 * right, "multiply on the left by ", gram**-1),
        ]


def _is_low(polynomial: object, symbol: object) -> bool:
    """Whether it is at most quadratic, once a power of the symbol is divided out. SymPy may never finish another."""
    from sympy import Poly

    degrees = [degree for (degree,) in Poly(polynomial, symbol).monoms()]
    return bool(max(degrees) - min(degrees) <= 2)
