"""Move a formula for a conditional moment, such as E(Y | X = x) = α + βx, to other values of its conditions."""

from collections.abc import Mapping

from derivations.notes.parsing.term_forms import moment_operands
from derivations.terms.term import Term, substitute


def values_for_letters(
    general: Term, letters: Mapping[Term, Term], values: Mapping[Term, Term]
) -> dict[Term, Term] | None:
    """Return the substitution that moves a formula for a conditional moment to other values of its conditions.

    To get E(Y | X = 2) from E(Y | X = x) = α + βx, `general` is E(Y | X = x), `letters` is {X: x}, `values` is {X: 2},
    and the result is {x: 2}.

    Return None if the substitution is not valid: one letter would get two values, the letter is also inside the moment,
    as in E[xY | X = x], or a value is another random variable, as in X = Z.
    """
    moved = {letter: values[variable] for variable, letter in letters.items()}
    if any(moved[letter] is not values[variable] for variable, letter in letters.items()):
        return None
    changed = {letter: value for letter, value in moved.items() if letter not in letters}
    if any(substitute(each, changed) is not each for each in moment_operands(general)):
        return None
    others = [name for variable, value in values.items() for name in value.names - variable.names]
    is_at_a_variable = any(name.is_capital and not (name.below or name.above or name.is_greek) for name in others)
    return None if is_at_a_variable else moved
