"""Finding a step that gives the wrong multiple of a term which is zero, as Cov(ȳ, β̂₁) = σ²Σkᵢ does without its 1/n."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from derivations.marking.proofs.elimination import Letters
from derivations.marking.proofs.hidden_slips import with_part_replaced
from derivations.marking.proofs.knowledge import Knowledge
from derivations.marking.proofs.substitutions import put_in
from derivations.marking.proofs.tools import ProblemTools
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, equal, rewrite, substitute, sym

_MOST_STARTS = 16


def term_with_a_wrong_multiple(
    step: Term, tools: ProblemTools, letters: Letters, earlier: Sequence[Term] = ()
) -> Term | None:
    """Return a zero sum or covariance on a true step's right side whose multiplier seems to be wrong; or None.

    Cov(ȳ, β̂₁) = σ²Σkᵢ has lost a 1/n, and holds only because Σkᵢ = 0. To add a multiple of zero on purpose is no slip.
    `earlier` are the true steps before it, which may give the formula from which it starts. Raises TooMuchWorkError.
    """
    if step.op != Op.EQ or tools.problem.setting.shapes or Op.DIFF in step.ops:
        return None
    levels, nothing = tools.levels, Knowledge(tools, letters)
    left, right = tools.comparison.written_out(step).args
    if not (kept := _zero_sums(right, tools)) or nothing.gives(
        equal(left, substitute(right, dict.fromkeys(kept, ZERO)))
    ):
        return None
    level = levels.rules if MOMENTS.isdisjoint(step.ops) else levels.with_assumptions[-1]

    def follows(equation: Term, zeros: Sequence[Term] = ()) -> bool:
        equations = [equation, *[equal(each, ZERO) for each in zeros]]
        wanted, *premises = (rewrite(each, _mean_as_letter) if level is levels.rules else each for each in equations)
        return nothing.gives(wanted, level, premises)

    lines = [tools.comparison.written_out(each).args for each in earlier]
    own = [with_part_replaced(left, old, new) for old, new in lines if old in left.walk()]
    versions = [islice(_with_formulas_put_in(each, right, tools), _MOST_STARTS) for each in (left, *own[-2:])]
    starts = [equal(each, right) for each in chain(*versions)]
    # With the errors' moments known, the definitions alone would make each zero sum vanish.
    formulas = tools.facts.formulas if level is levels.rules else []
    both = [put_in(each, starts[0], tools.comparison) for each in formulas]
    both += [tools.problem.unfolded(starts[0], lambda part: bool(part.args))] if formulas else []
    if any(map(follows, dict.fromkeys([*starts, *both]))):
        return None
    known = [each.args[0] for each in tools.facts.lemmas if each.args[1] is ZERO and not each.free]
    known += [old for old, _ in lines if not old.free and old.op == Op.SUM and levels.is_zero(old)]
    sums = [each for each in (*_zero_sums(left, tools), *known) if each.op == Op.SUM]

    def apart_from_the_kept(candidates: Iterable[Term]) -> list[Term]:
        """Return as many of the zeros as do not, between them, make one that is kept zero."""
        chosen: list[Term] = []
        for each in candidates:
            chosen += [] if any(follows(equal(zero, ZERO), [*chosen, each]) for zero in kept) else [each]
        return chosen

    choices = [apart_from_the_kept(sums), apart_from_the_kept(reversed(sums))]
    if any(follows(each, others) for others in choices for each in starts):
        return None
    return kept[0] if any(follows(each, [*choices[0], *kept]) for each in starts) else None


def has_a_wrong_factor(step: Term, tools: ProblemTools, letters: Letters) -> bool:
    """True if an equation has lost or gained a constant factor, and holds only because both its sides are zero.

    Σeᵢ = ȳ − β̂₀ − β̂₁x̄ has lost an n. False if a side is written as 0, and for matrices and derivatives. Raises
    TooMuchWorkError.
    """
    problem, levels = tools.problem, tools.levels
    if problem.setting.shapes or Op.DIFF in step.ops or ZERO in step.args or not levels.is_zero(step.args[0]):
        return False
    spelled = problem.unfolded(tools.comparison.written_out(step), lambda part: bool(part.args))
    left, right = (letters.value(levels.form(side, levels.rules)) for side in spelled.args)
    if not left or not right or not left - right:
        return False
    return all(map(levels.is_parameter, (left * right**-1).atoms()))


def _zero_sums(side: Term, tools: ProblemTools) -> list[Term]:
    sums = [part for part in side.walk() if part.op in (Op.SUM, Op.COV) and not part.free]
    return [each for each in sums if tools.levels.is_zero(each)]


def _with_formulas_put_in(left: Term, right: Term, tools: ProblemTools) -> Iterator[Term]:
    """Yield the left side, and then what it becomes as formulas are put in for symbols that the right side lacks."""
    found = [left]
    for term in found:
        yield term
        formulas = [each for each in tools.facts.formulas if each.head.names <= term.names - right.names]
        found += [new for each in formulas if (new := put_in(each, term, tools.comparison)) not in found]


def _mean_as_letter(part: Term) -> Term:
    """Return a letter for a mean, so that Σ(xᵢ − x̄) is not zero by the rules for sums alone."""
    return sym(f"mean {part.args[0].data}") if part.op == Op.MEAN and part.args[0].op == Op.SYM else part
