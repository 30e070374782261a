"""Tell a supposed event, as in "if Y = 0, then E[X | Y = 0] = 1", from a hypothesis that holds at every outcome."""

from derivations.notes.parsing.term_forms import has_moments
from derivations.notes.scope.interpretation import Interpretation
from derivations.terms.events import relations_in_events
from derivations.terms.operators import Op
from derivations.terms.randomness import is_customary_constant
from derivations.terms.setting import Setting
from derivations.terms.term import ZERO, Term


def is_supposed_event(relation: Term, plain: Interpretation) -> bool:
    """True if a relation that the notes suppose, as in "if Y = 0", is a random event and not a general hypothesis.

    An event holds only for some outcomes, so it must not be assumed as an identity. The relation is one if it gives a
    constant value to a letter that is random in the step, or if the step itself has it as an event. The start of a
    series, as in w_0 = 0, is no event. `plain` is the step as understood without any hypothesis.
    """
    setting = plain.setting
    if not setting.random or has_moments(relation):
        return False
    letter, value = relation.args[:2]
    is_a_start = ZERO in letter.args
    if relation.op == Op.EQ and letter.op == Op.SYM and not is_a_start and _varies_at_random(letter, setting):
        is_written_as_a_value = all(
            is_customary_constant(name) or name.letter == letter.data.letter.lower() != letter.data.letter
            for name in value.names
        )
        if is_written_as_a_value and (value.op == Op.SYM or setting.random.isdisjoint(value.names)):
            return True
    return relation in relations_in_events(plain.claims)


def _varies_at_random(letter: Term, setting: Setting) -> bool:
    """True if the letter is random, or is defined from random letters by no moment: V = Var(X) is a constant."""
    names = setting.names_used_by(letter)
    meanings = filter(None, map(setting.meaning, names))
    return not names.isdisjoint(setting.random) and not any(has_moments(each.body) for each in meanings)
