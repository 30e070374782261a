"""Why a teacher should look at a complete proof: its words, or the formulas among them, may hold a slip."""

from collections.abc import Mapping, Sequence

from derivations.marking.marks import Feedback
from derivations.marking.proofs.prose_lines import (
    is_said_to_be_a_line,
    is_said_to_be_a_value,
    is_said_to_be_constant,
    with_subjects,
)
from derivations.marking.proofs.tools import ProblemTools
from derivations.marking.typed.layout import TypedAnswer, TypedChain
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal

_LONGEST_NAME, _LONGEST_QUOTE = 8, 200  # characters
# After these, "on the right" says only where a part stands.
_PARTS = frozenset(["first", "second", "third", "last", "middle"])
_MOST_COMPARISONS = 30


def doubt_about_prose(
    answer: TypedAnswer, formulas: Mapping[TypedChain, Term | None], relations: Sequence[Term], tools: ProblemTools
) -> Feedback | None:
    """Return a message for the teacher about the first doubtful statement in the words of a proof, or None.

    It may be a false reason, a random quantity that is called constant, or a formula in a sentence that was not found
    to equal what it is said to. `formulas` maps each formula that stands with no relation sign to its term, or to None
    if it could not be read. `relations` are the proof's true steps. Raises TooMuchWorkError if the answer's work is
    used up.
    """
    if reason := answer.remarks.false_reason:
        return f"It gives a reason that does not hold: “{reason}”."
    for value, subject in with_subjects(answer):
        one, other = formulas.get(subject), formulas.get(value)
        if (
            one is not None
            and other is not None
            and one is not other
            and one.names | other.names <= tools.problem.names
        ):
            return f"Line {value.line} says that ", equal(one, other), ", which was not proved."
    for chain, formula in formulas.items():
        quoted = f"“{chain.sides[0][:_LONGEST_QUOTE]}”"
        if formula is not None and is_said_to_be_constant(chain) and _is_random_in_a_moment(formula, tools):
            return f"Line {chain.line} calls {quoted} constant, but it is random."
        is_a_line = is_said_to_be_a_line(chain) and _PARTS.isdisjoint(chain.lead)
        if is_a_line and len(chain.sides[0]) > _LONGEST_NAME:
            return f"Line {chain.line}, {quoted}, was not found to equal the line before."
        if is_said_to_be_a_value(chain) and not _is_a_part(formula, relations, tools):
            return f"Line {chain.line}, {quoted}, was not found to equal any part of the proof."
    return None


def _is_random_in_a_moment(formula: Term, tools: ProblemTools) -> bool:
    """True if the formula is random, and the claim is about moments that are not conditional."""
    problem, setting = tools.problem, tools.problem.setting
    if any(fact.given for fact in setting.assumptions) or all(MOMENTS.isdisjoint(goal.ops) for goal in problem.goals):
        return False
    is_plain = MOMENTS.isdisjoint(formula.ops) and formula.names <= problem.names
    return is_plain and setting.is_random(formula)


def _is_a_part(formula: Term | None, relations: Sequence[Term], tools: ProblemTools) -> bool:
    """True if the formula equals a part of a true step or of a claim, or is a count or has only unknown letters."""
    problem, value = tools.problem, tools.comparison.value
    if formula is None:
        return False
    if formula.names <= problem.setting.size.names or formula.names.isdisjoint(problem.names):
        return True
    lines = [side for each in (*relations, *problem.goals) for side in each.args]
    parts = list(dict.fromkeys(part for line in lines for part in line.walk() if part.names))
    if value(formula) in map(value, parts):
        return True
    alike = [each for each in parts if each.op != Op.ALL and each.free == formula.free][:_MOST_COMPARISONS]
    return any(tools.consequences.in_setting(equal(each, formula), problem.setting) for each in alike)
