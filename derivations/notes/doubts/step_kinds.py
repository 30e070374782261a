"""Tests of what kind of step a relation is. The doubts and the grading both use them."""

from collections.abc import Iterable

from derivations.notes.facts import AssumptionFact, DefinitionFact, PremiseFact, ScopedFact, definition_key
from derivations.notes.parsing.parsed import ChainLink
from derivations.notes.parsing.term_forms import (
    factors,
    has_measured_decimal,
    is_formula_subject,
    summands,
    unsquared,
)
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Dependency, Interpretation
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, num

_OPERATORS_TO_WORK_OUT = frozenset(
    {Op.SUM, Op.MEAN, Op.PROD, Op.TRACE, Op.DET, Op.DIFF, Op.MATRIX, Op.INTEGRAL, *MOMENTS}
)


def any_unsure(dependencies: Iterable[Dependency], position: int) -> bool:
    """True if any of the facts that a step relies on is a guess, or a definition made far from the step's `position`.

    The letter of a distant definition may have been reused.
    """

    def is_distant(fact: ScopedFact | None) -> bool:
        return isinstance(fact, DefinitionFact) and fact.link is not None and not fact.written_in.covers(position)

    return any(each.source == "guess" or is_distant(each.fact) for each in dependencies)


def has_work(side: Term) -> bool:
    """True if the expression has something to work out, such as a Σ, a moment, a derivative or a bracket to open.

    Like terms to collect count too, and so do a mean, a trace and a product or fraction inside another operation. A
    lone symbol, a + b and ab have nothing.
    """
    without_numbers = (tuple(each for each in factors(term) if each.op != Op.NUM) for _, term in summands(side))
    terms = [each for each in without_numbers if each]
    if len(set(terms)) < len(terms):
        return True
    if _has_factors_to_cancel(side):
        return True
    compound = (part for part in side.walk() if part.op in (Op.MUL, Op.POW, Op.TRANSPOSE, Op.DIV, Op.ADD))
    return not side.ops.isdisjoint(_OPERATORS_TO_WORK_OUT) or any(
        arg.op in (Op.ADD, Op.MUL, Op.DIV) for part in compound for arg in part.args
    )


def _has_factors_to_cancel(side: Term) -> bool:
    """True if a product has the inverse of a matrix, and that matrix again in another factor."""
    parts = factors(side)
    inverses = [each for each in parts if each.op == Op.POW and each.args[1] is num(-1)]
    return any(each.names & other.names for each in inverses for other in parts if other is not each)


def is_about_authors_symbol(link: ChainLink, reading: Interpretation) -> bool:
    """True if the step opens its chain, and its left side is a symbol or function that the text itself defines.

    The symbol may be squared. One that has its meaning only by convention does not count.
    """
    left = unsquared(link.left.term or ZERO)
    subject = reading.dependencies.get(definition_key(left)) if left.op in (Op.SYM, Op.CALL) else None
    return link.is_first and subject is not None and subject.fact is not None


def is_formula(scope: StepScope, reading: Interpretation) -> bool:
    """True if the step gives a formula for a known quantity, as "SSE = ..." and "Var(β̂₁) = ..." do.

    It must be the first step of its chain, and have no unknown symbol on its left side. That side is a defined symbol,
    a function, a moment of something that has a meaning, or a combination of statistics such as SSR_r − SSR_ur.
    """
    subject = scope.link.left.term or ZERO
    left = reading.claims[0].args[0]
    is_defined = (
        subject.op == Op.CALL or subject.op == Op.LOG or any(reading.setting.meaning(name) for name in left.names)
    )
    is_subject = is_formula_subject(subject) or _combines_statistics(scope, reading)
    return scope.link.is_first and is_subject and is_defined and not reading.unknown_symbols(left)


def _combines_statistics(scope: StepScope, reading: Interpretation) -> bool:
    """True for a left side such as SSR_r − SSR_ur or X'X, whose every symbol has its value from the data.

    That is so beside several regressors, and for matrices that are written out. Nobody could impose a value on it.
    """
    left, right = reading.claims[0].args
    defined = reading.setting.definitions
    names = (scope.link.left.names - reading.setting.size.names) or left.names
    if reading.model and reading.model.is_matrix:
        names -= {reading.model.response}
    if not names <= defined.keys() or left.free or right.op == Op.NUM or reading.claims[0].op != Op.EQ:
        return False
    is_written_out = any({Op.MATRIX, Op.COLUMN} <= defined[name].body.ops for name in names)
    return is_written_out or (reading.model is not None and reading.model.has_several_regressors)


def is_moment_in_an_indexed_model(reading: Interpretation) -> bool:
    """True if the step is read in an ANOVA, panel or time-series model, and its left side has an E, Var or Cov.

    E[MSE] = σ² is an example. It is False if the step has a decimal that looks measured or rounded, such as 0.975.
    """
    claim = reading.claims[0]
    has_a_moment = not claim.args[0].ops.isdisjoint(MOMENTS)
    return reading.has_an_indexed_model and has_a_moment and not has_measured_decimal(claim)


def is_conclusion(scope: StepScope, reading: Interpretation) -> bool:
    """True if the step follows a hypothesis in its own sentence, as in "if ..., then ...", and uses all its symbols.

    Only a hypothesis or an assumption that `reading` relies on counts. A word such as "hence" is not enough.
    """
    start, names = (
        scope.text.formulas[scope.link.position].extents.sentence.start,
        reading.setting.names_used_by(*reading.claims),
    )
    supposed = [
        each.fact.link
        for each in reading.dependencies.values()
        if isinstance(each.fact, AssumptionFact | PremiseFact) and each.fact.link
    ]
    return any(start <= each.position < scope.link.position and each.names and each.names <= names for each in supposed)
