"""A series that is defined by a recurrence, such as uₜ = ρ uₜ₋₁ + εₜ. A setting holds its solution."""

from derivations.steps.algebra.arithmetic import Algebra
from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.term import Term, add, num, rewrite


def with_plain_indices(term: Term, algebra: Algebra) -> Term:
    """Return the term with each index such as (t - 1) - 1 written as t - 2."""

    def plain(at: Term) -> Term:
        parts = algebra.collected(algebra.summands(at))
        shift = sum(part.scale for part in parts if not part.powers)
        letters = [algebra.multiplied(part) for part in parts if part.powers]
        return add(*letters, *([num(shift) if shift > 0 else -num(-shift)] if shift else []))

    def symbol(part: Term) -> Term:
        is_nested = part.op == Op.SYM and any(
            arg.op == Op.ADD and Op.ADD in [each.op for each in arg.args] for arg in part.args
        )
        is_long = part.op == Op.SYM and any(arg.op == Op.ADD and len(arg.args) > 2 for arg in part.args)
        return part.with_args(map(plain, part.args)) if is_nested or is_long else part

    return rewrite(term, symbol) if Op.ADD in term.ops else term


def recurrence(meaning: Definition | None) -> Term | None:
    """For a series that was defined by a recurrence, return its right side, such as c + ρ uₜ₋₁ + εₜ; otherwise None."""
    return meaning.solves[0].args[1] if meaning and meaning.solves else None


def given_start(meaning: Definition) -> tuple[Term, ...]:
    """Return the starting value given for a recursive series, as a tuple of one equation such as u₀ = 0; or else ()."""
    return meaning.solves[1:]
