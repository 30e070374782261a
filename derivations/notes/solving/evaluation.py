"""Work out a quantity from its definition and the numbers that the text gives its letters, as in MSE(0.5) = 1.45."""

from collections.abc import Mapping
from contextlib import suppress

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.work_limits import OutOfReachError, UndefinedError
from derivations.notes.facts import FactSource, PremiseFact
from derivations.notes.parsing.term_forms import (
    has_matrices,
    has_value,
    is_number,
    is_numeral,
    is_only_squared,
    unsquared,
)
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Dependency, Interpretation, Suppositions
from derivations.notes.scope.relations import premises
from derivations.notes.solving.calculations import Calculation
from derivations.notes.solving.proofs import Budget
from derivations.terms.lettering import is_never_negative
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.setting import Assumption
from derivations.terms.symbol import Symbol
from derivations.terms.term import ZERO, Term, equal, node, square_root, substitute, sym

_WORK = 10_000


def as_evaluation(scope: StepScope) -> Calculation | None:
    """Return a step such as MSE(0.5) = 1.45 as a calculation, with definitions and stated numbers put in.

    Return None unless the right side is a number, and the left side works out to one by way of a function's numerical
    arguments or a value that the text gives a letter. Plain arithmetic, and a step with matrices or a ±, give None.
    """
    link, left, right = scope.link, scope.link.left.term, scope.link.right.term
    if link.sign not in ("=", "≈") or left is None or right is None or not is_number(right):
        return None
    if link.left.has_two_signs or link.right.has_two_signs:
        return None
    if is_number(left) or not has_value(left) or has_matrices(left) or left.free:
        return None
    values = _numbers_given(scope, left)
    is_at_numbers = any(part.op == Op.CALL and all(map(is_number, part.args)) for part in left.walk())
    if not (values or is_at_numbers):
        return None
    reading = scope.read(
        suppositions=Suppositions(unknowns=tuple(values)), sides=(link.left.readings, link.right.readings)
    )
    if (found := _closed_form(reading)) is None:
        return None
    formula, dependencies = found
    used = [values[name] for name in sorted(formula.names) if name in values]
    number = substitute(formula, dict(_replacement(premise.relation) for premise, _ in used))
    if not is_number(number) or not (used or is_at_numbers):
        return None
    put_in = [Dependency(Assumption("constraint", value=each.relation), source, each) for each, source in used]
    roots = [each.relation.args[0].args[0].data for each, _ in used if each.relation.args[0].op == Op.POW]
    put_in += [
        Dependency(f"{member_name(name)} is not negative", "guess")
        for name in roots
        if not (is_never_negative(name) or is_only_squared(name, formula) or _is_supposed_positive(scope, name))
    ]
    printed = " ".join(premise.link.right.tex for premise, _ in used if premise.link)
    return Calculation(equal(number, right), printed, link.right.tex, (*put_in, *dependencies), link.sign == "≈")


def _numbers_given(scope: StepScope, subject: Term) -> Mapping[Symbol, tuple[PremiseFact, FactSource]]:
    """Return the latest number that the text has given each letter or its square, other than the subject itself."""
    letters = ((unsquared(term), found) for term, found in premises.recent_equations(scope.facts, scope.link).items())
    return {
        letter.data: found
        for letter, found in letters
        if letter.op == Op.SYM and not letter.args and letter is not unsquared(subject)
        if is_numeral(found[0].relation.args[1])
    }


def _is_supposed_positive(scope: StepScope, name: Symbol) -> bool:
    """True if a hypothesis such as x > 0 or 0 ≤ x is in force at the step."""
    letter, position = sym(name), scope.link.position
    wanted = {node(op, letter, ZERO) for op in (Op.GT, Op.GE)} | {node(op, ZERO, letter) for op in (Op.LT, Op.LE)}
    supposed = (*scope.facts.premises.applying(position), *scope.facts.directive_premises)
    return any(each.relation in wanted and each.span.covers(position) for each in supposed)


def _replacement(value: Term) -> tuple[Term, Term]:
    """Return the letter and its number, for x = 2 or for σ² = 4. Of a square, the positive root is taken."""
    subject, number = value.args
    return (subject, number) if subject.op == Op.SYM else (unsquared(subject), square_root(number))


def _closed_form(reading: Interpretation) -> tuple[Term, list[Dependency]] | None:
    """Return the normal form of the reading's left side and what that rests on, or None if it has none."""
    if reading.setting.has_matrices or reading.unknown_calls or reading.cannot_hold:
        return None
    with Budget(_WORK).spending() as allowed, suppress(OutOfReachError, UndefinedError):
        normaliser = Normaliser(reading.setting, allowed)
        formula = normaliser.value(reading.claims[0].args[0]).term()
        unused = set(reading.setting.assumptions).difference(normaliser.cited)
        return formula, [each for key, each in reading.dependencies.items() if key not in unused]
    return None
