"""Find a letter that a step's reading holds constant, though an equation just before the step makes it vary."""

from derivations.notes.facts import DocumentFacts
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument
from derivations.notes.parsing.term_forms import has_moments
from derivations.terms.events import written_name
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.series import lagged_positions, letter_for_a_member
from derivations.terms.setting import Setting
from derivations.terms.term import Term

# How many relation signs back such an equation is looked for.
_LOOK_BACK = 8


def reason_a_letter_may_vary(text: ParsedDocument, facts: DocumentFacts, step: ChainLink, setting: Setting) -> str:
    """Return why a proof of the step in this setting is unsafe, or "" if no such reason is found.

    It is unsafe if the step's paragraph has w = t² before an integral or an ordinary derivative of w in t, or z = x_t
    before a lag, while the setting does not define that w or z.
    """
    claim = step.relation
    if claim is None:
        return ""
    operators = (Op.INTEGRAL,) if r"\partial" in step.text or "∂" in step.text else (Op.INTEGRAL, Op.DIFF)
    calculus = [] if claim.ops.isdisjoint(operators) else [part for part in claim.walk() if part.op in operators]
    has_lags = bool(claim.free) and bool(lagged_positions([claim]))
    if not (calculus or has_lags):
        return ""
    paragraph = text.formulas[step.position].extents.paragraph
    for earlier in text.links[max(step.number - _LOOK_BACK, 0) : step.number]:
        equation, is_asserted = earlier.relation, facts.roles[earlier.number] not in ("model", "disowned")
        if not (equation and is_asserted and paragraph.covers(earlier.position)) or earlier.chain is step.chain:
            continue
        letter = equation.args[0]
        if equation.op != Op.EQ or letter.op != Op.SYM or letter.args or setting.meaning(letter.data):
            continue
        is_lagged = has_lags and letter_for_a_member(equation) in claim.names
        if is_lagged or any(_ties_to_variable(equation, each) for each in calculus):
            return f"{member_name(letter.data)} may vary here, by the equation on line {earlier.place.line}"
    return ""


def _ties_to_variable(equation: Term, operation: Term) -> bool:
    """True if the equation gives a letter under this integral or derivative a formula in the operation's variable."""
    (letter, formula), (body, variable) = equation.args, operation.args[:2]
    variables = set(map(written_name, variable.names))
    return letter.data in body.names - variables and not has_moments(formula) and bool(variables & formula.names)
