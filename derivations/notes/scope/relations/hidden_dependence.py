"""Find a letter that a step's reading holds constant, though an earlier equation makes it vary."""

from derivations.notes.facts import DocumentFacts
from derivations.notes.parsing.parsed import ChainLink, ParsedDocument
from derivations.notes.parsing.term_forms import has_moments
from derivations.terms.events import hidden_dependence_in_derivatives, written_name
from derivations.terms.operators import Op
from derivations.terms.printing.names import member_name
from derivations.terms.series import lagged_positions, letter_for_a_member
from derivations.terms.setting import Setting
from derivations.terms.term import Term

# How many relation signs back such an equation is looked for.
_LOOK_BACK, _LOOK_BACK_FOR_A_REGRESSOR = 8, 40


def reason_a_letter_may_vary(text: ParsedDocument, facts: DocumentFacts, step: ChainLink, setting: Setting) -> str:
    """Return a warning if a proof of `step` treats as a constant a letter that the notes make vary; or else "".

    For example, the notes say w = t², and the step then integrates or differentiates w in t, while the proof's
    `setting` has no definition of w. Or they say z = x_t, and the step has z together with a lag. The message names the
    letter and the line of that equation. Partial derivatives do not count, except by a letter of a subscript, as of y_t
    by t.
    """
    claim = step.relation
    if claim is None:
        return ""
    if name := hidden_dependence_in_derivatives(claim, setting):
        return f"{member_name(name)} may vary with the variable of the derivative, which is in its subscript"
    operators = (Op.INTEGRAL,) if r"\partial" in step.text or "∂" in step.text else (Op.INTEGRAL, Op.DIFF)
    calculus = [] if claim.ops.isdisjoint(operators) else [part for part in claim.walk() if part.op in operators]
    has_lags = bool(claim.free) and bool(lagged_positions([claim]))
    if not (calculus or has_lags):
        return ""
    for earlier, equation in _equations_in_force(text, facts, step):
        letter = equation.args[0]
        if equation.op != Op.EQ or letter.op != Op.SYM or letter.args or setting.meaning(letter.data):
            continue
        is_lagged = has_lags and letter_for_a_member(equation) in claim.names
        if is_lagged or any(_ties_to_variable(equation, each) for each in calculus):
            return f"{member_name(letter.data)} may vary here, by the equation on line {earlier.place.line}"
    return ""


def reason_a_regressor_may_be_random(
    text: ParsedDocument, facts: DocumentFacts, step: ChainLink, setting: Setting
) -> str:
    """Return why a proof that holds the regressors fixed is unsafe, or "" if no such reason is found.

    It is unsafe if, since the model was stated, the step's section has given a regressor as a function of the response,
    as x_t = y_{t−1} does. An equation with the model's parameters in it is only the model solved for that regressor.
    """
    model = facts.models.latest(step.position) if setting.random else None
    if model is None:
        return ""
    regression, section = model.regression, text.formulas[step.position].extents.section
    regressors = {name.whole for name in regression.regressor_names & setting.names if name not in setting.random}
    for earlier in text.links[max(step.number - _LOOK_BACK_FOR_A_REGRESSOR, 0) : step.number]:
        letter, names = earlier.left.term, {name.whole for name in earlier.right.names}
        if letter is None or letter.op != Op.SYM or letter.data.whole not in regressors or earlier.sign != "=":
            continue
        is_near = section.covers(earlier.position) and earlier.position >= model.span.start
        is_solved_model = not earlier.right.names.isdisjoint((*regression.parameters, *regression.estimates))
        if is_near and regression.response in names and not is_solved_model:
            return f"{member_name(letter.data)} is random here, by the equation on line {earlier.place.line}"
    return ""


def _equations_in_force(text: ParsedDocument, facts: DocumentFacts, step: ChainLink) -> list[tuple[ChainLink, Term]]:
    """Return the relations just before the step in its paragraph, and the definitions of its letters that are in force.

    Each comes with the link that states it.
    """
    paragraph = text.formulas[step.position].extents.paragraph
    before = text.links[max(step.number - _LOOK_BACK, 0) : step.number]
    found = [each for each in before if paragraph.covers(each.position)]
    latest = [facts.definitions[name].latest(step.position) for name in sorted(step.names) if name in facts.definitions]
    found += [each.link for each in latest if each and each.link and each.span.covers(step.position)]
    asserted = (each for each in found if facts.roles[each.number] not in ("model", "disowned"))
    return [(each, each.relation) for each in asserted if each.relation and each.chain is not step.chain]


def _ties_to_variable(equation: Term, operation: Term) -> bool:
    """True if the equation gives a letter under this integral or derivative a formula in the operation's variable."""
    (letter, formula), (body, variable) = equation.args, operation.args[:2]
    variables = set(map(written_name, variable.names))
    return letter.data in body.names - variables and not has_moments(formula) and bool(variables & formula.names)
