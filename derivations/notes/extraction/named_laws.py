"""Record a law that a sentence gives a variable without a ∼: "the X_i are iid N(0, 1)", "X is Poisson with mean λ"."""

from collections.abc import Sequence
from contextlib import suppress

from derivations import latex
from derivations.latex.names import spell
from derivations.latex.syntax.sign_labels import as_law
from derivations.latex.tree import scripts
from derivations.notes.extraction.assumption_forms import from_distribution
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.descriptions import variables_named_by
from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.extraction.qualifiers import is_about_errors_alone, is_limited
from derivations.notes.extraction.word_lists import Cue
from derivations.notes.parsing.term_forms import has_value
from derivations.terms.distributions import CHI_SQUARED, NAMED_LAWS, NORMAL, in_usual_order, law
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.term import Term

_LAW_OF_CUE: dict[Cue, str] = {
    "normal": NORMAL,
    "bernoulli": "Bernoulli",
    "binomial": "binomial",
    "poisson": "Poisson",
    "exponential": "exponential",
    "uniform": "uniform",
    "gamma": "gamma",
    "geometric": "geometric",
    "chi_squared": CHI_SQUARED,
}
# How many tokens may stand between a variable and the name of its law, and between that name and a parameter.
_SUBJECT_REACH, _PARAMETER_REACH = 10, 6


def record_named_laws(found: FactCollector, prose: TokenisedSentence) -> None:
    """Add to `found` the distributions that a sentence gives variables without a ~, as in "X is Poisson with mean λ".

    A formula counts too, as in "the X_i are iid N(0, 1)". A negated or hedged sentence adds nothing.
    """
    if not prose.cues.isdisjoint({"not", "hedge"}) or prose.sentence.is_heading or "approximation" in prose.topics:
        return
    tokens = prose.tokens
    for at, token in enumerate(tokens):
        if token.formula is None and token.cues.isdisjoint(_LAW_OF_CUE):
            continue
        distribution = _written_law(token) if token.formula else _law_in_words(tokens, at)
        if distribution is None or _is_in_a_list_of_laws(tokens, at):
            continue
        place = next((formula.maths.place() for _, formula in prose.formulas()), None)
        label = "iid" if "identical" in prose.cues else ""
        has_verb = not prose.cues.isdisjoint({"follows", "identical"})
        subjects = _subjects(found, tokens[max(at - _SUBJECT_REACH, 0) : at], has_verb)
        if token.formula and any("errors" in each.cues for each in tokens[at + 1 : at + 2]):
            subjects = _errors_named(found, tokens[at + 2 : at + 3]) or subjects
        for subject in subjects:
            if not distribution.args:
                found.add_stated_assumptions([Assumption("law", (subject,), distribution)], prose, place)
            elif subject.data not in distribution.names:
                for each in from_distribution(subject, distribution, label):
                    is_qualified = is_limited(prose, at) and not is_about_errors_alone(each)
                    found.add_stated_assumptions([each], prose, place, is_qualified=is_qualified)


def _is_in_a_list_of_laws(tokens: Sequence[ProseToken], at: int) -> bool:
    """True for either law of "X and Y are N(0, 1) and N(1, 2)". Neither is then the law of both variables."""
    places = [(at + step, at + 2 * step) for step in (-1, 1) if 0 <= at + 2 * step < len(tokens)]
    return any(tokens[joint].joins_a_list and _written_law(tokens[other]) for joint, other in places)


def _written_law(token: ProseToken) -> Term | None:
    """Return the law if the token is a formula that is nothing but one, with its parameters in brackets."""
    formula = token.formula
    side = formula.sides[0] if formula and len(formula.sides) == 1 and not formula.links else None
    if formula and side and side.tree and side.tree.kind == "product" and side.tree.children[-1].kind == "group":
        with suppress(latex.LatexError):
            term = latex.lower(as_law(side.tree), formula.section.vocabulary)
            # P(A), E(X), F(a, b) and the like are far more often something else.
            has_one_letter = len(side.tree.children) == 2 and len(spell(scripts(side.tree.children[0])[0])) == 1
            return term if term.op == Op.LAW and (term.data in (NORMAL, "uniform") or not has_one_letter) else None
    return None


def _law_in_words(tokens: Sequence[ProseToken], at: int) -> Term | None:
    """Return the law whose name is token `at`, with the parameters that follow; or None if only some do.

    A law of one parameter may be returned with none.
    """
    name = next((key for cue, key in _LAW_OF_CUE.items() if cue in tokens[at].cues), None)
    if name is None or name == NORMAL:
        return None
    parameters: list[Term] = []
    words: set[Cue] = set()
    since_last = 0
    for token in tokens[at + 1 :]:
        if since_last > _PARAMETER_REACH or len(parameters) >= NAMED_LAWS[name].parameter_count:
            break
        if token.joins_a_list and not parameters:
            break
        if token.formula:
            parameters += _parameters_in(token)
        words |= token.cues
        since_last = 0 if token.formula else since_last + 1
    if not parameters and NAMED_LAWS[name].parameter_count == 1 and name != CHI_SQUARED:
        return law(name)
    if len(parameters) != NAMED_LAWS[name].parameter_count or "variance" in words or "deviation" in words:
        return None
    if "mean" in words and name not in ("Bernoulli", "Poisson", "exponential"):
        return None
    if name in ("exponential", "gamma") and not words.isdisjoint({"mean", "scale"}):
        name = NAMED_LAWS[name].alternative
    return in_usual_order(law(name, *parameters))


def _parameters_in(token: ProseToken) -> list[Term]:
    """Return the parameters that a formula gives: λ for "λ" or "λ > 0", and a and b for "(a, b)"."""
    side = token.formula.sides[0] if token.formula and token.formula.sides else None
    if side is None or side.tree is None or token.formula is None:
        return []
    items = (side.tree.children[0] if side.tree.kind == "group" else side.tree).parts("list")
    with suppress(latex.LatexError):
        values = [latex.lower(item, token.formula.section.vocabulary) for item in items]
        return values if all(map(_could_be_a_parameter, values)) else []
    return []


def _could_be_a_parameter(term: Term) -> bool:
    """False for a list, a function, or a capital such as Y, which is another variable."""
    has_a_variable = any(name.is_capital and not name.is_greek and name != "N" for name in term.names)
    return has_value(term) and Op.CALL not in term.ops and not has_a_variable


def _errors_named(found: FactCollector, after: Sequence[ProseToken]) -> list[Term]:
    """Return what "errors" stands for in "N(0, σ²) errors": the variable in the tokens `after` it, or the model's."""
    named = [each for token in after if not token.is_relation for each in variables_named_by(token)]
    return named or found.errors


def _subjects(found: FactCollector, before: Sequence[ProseToken], has_verb: bool) -> list[Term]:
    """Return the variables that the nearest formula names, or the errors, if a verb joins them to the law.

    `has_verb` says that the sentence has one such as "follows", which some languages put last.
    """
    subjects: list[Term] = []
    for token in reversed(before):
        is_sample_size = token.formula is not None and token.formula.maths.text.strip() in ("n", "N")
        if token.formula and not is_sample_size:
            variables = [] if token.is_relation else variables_named_by(token)
            subjects += variables
            if not variables:
                break
        elif "errors" in token.cues and not subjects and has_verb:
            return found.errors
        elif subjects and not token.joins_a_list:
            break
        has_verb = has_verb or (not subjects and not token.cues.isdisjoint({"is", "follows", "identical"}))
    is_undefined = all(each.data not in found.definitions and not each.data.accents for each in subjects)
    return (
        [each for each in subjects if all(arg.op == Op.INDEX for arg in each.args)] if has_verb and is_undefined else []
    )
