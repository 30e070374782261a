"""Read ∂y/∂x as a marginal effect: the derivative of the equation that the text has given for y."""

from derivations.notes.facts import PremiseFact
from derivations.notes.parsing.parsed import ChainLink, Span
from derivations.notes.parsing.term_forms import has_matrices, has_moments, has_value, summands
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.regression import ERROR_LETTERS, i
from derivations.terms.symbol import Symbol
from derivations.terms.term import ZERO, Term, add, rewrite, substitute, sym

# How many relation signs back an equation is looked for.
_LOOK_BACK = 20


def with_marginal_effects(builder: InterpretationBuilder, claim: Term) -> Term:
    """Optionally read a claim ∂y/∂x = … as a marginal effect, by putting in for y the latest equation for y.

    By default the claim is returned unchanged. It is rewritten only in the alternative interpretation that
    `builder.choices` selects, and only if the section has a recent equation for y with x in it. The equation's error
    term is dropped: after y = β0 + β1 x + u, ∂y/∂x becomes ∂(β0 + β1 x)/∂x. The equation is recorded in the builder as
    a guess. The y may also be log y, or a mean or a probability given x.
    """
    derivative = claim.args[0]
    if derivative.op != Op.DIFF or derivative.args[1].op != Op.SYM:
        return claim
    response, variable = derivative.args
    link = _latest_equation(builder, response)
    if link is None or link.relation is None:
        return claim
    formula = _in_letters_of(claim, _without_error(link.relation.args[1], variable), variable)
    is_implicit = response in formula.walk()
    if is_implicit or variable not in formula.walk() or not builder.choose("marginal effect", [False, True]):
        return claim
    fact = PremiseFact(span=Span(0, 0), place=link.place, link=link, relation=link.relation, kind="lemma")
    builder.depend_on(f"{to_text(link.relation)}, with all else held fixed", "guess", fact)
    builder.seen |= variable.names
    builder.known_symbols |= formula.names
    return claim.with_args([derivative.with_args([formula, variable]), claim.args[1]])


def _latest_equation(builder: InterpretationBuilder, response: Term) -> ChainLink | None:
    """Return the section's latest equation that gives `response` a formula in numbers and no moments, or None."""
    number, subject = builder.link.number, _without_unit(response)
    for link in reversed(builder.text.links[max(number - _LOOK_BACK, 0) : number]):
        if not builder.formula.extents.section.covers(link.position):
            break
        if link.sign == "=" and link.is_first and link.relation and _without_unit(link.relation.args[0]) is subject:
            formula = link.relation.args[1]
            return link if has_value(formula) and not (has_moments(formula) or has_matrices(formula)) else None
    return None


def _without_unit(term: Term) -> Term:
    """Return the term with one spelling for x_{i1}, x_{1i} and x_1, and for x_i and x."""

    def spelled(part: Term) -> Term:
        if part.op == Op.ALL:
            return sym(part.data.whole)
        if part.op != Op.SYM or not part.args:
            return part
        numbers = "".join(to_text(each) for each in part.args if each is not i)
        return sym(part.data.with_below(part.data.whole.below + numbers))

    return rewrite(term, spelled)


def _without_error(formula: Term, variable: Term) -> Term:
    """Return the formula without its last term, if that is an error such as u_i, and not the derivative's variable."""
    last = formula.args[-1] if formula.op == Op.ADD else ZERO
    is_error = last.op == Op.SYM and last.data.letter in ERROR_LETTERS
    return add(*formula.args[:-1]) if is_error and _without_unit(last) is not _without_unit(variable) else formula


def _in_letters_of(claim: Term, formula: Term, variable: Term) -> Term:
    """Return the formula with each symbol spelled as the claim spells it.

    If the variable is x_j, a term Σ β_l x_l is cut down to β_j x_j, which has the same derivative.
    """
    terms = [sign * _term_with(variable, term) for sign, term in summands(formula)]
    written = {_without_unit(part): part for part in claim.walk() if part.op == Op.SYM}
    return rewrite(add(*terms), lambda part: written.get(_without_unit(part), part) if part.op == Op.SYM else part)


def _term_with(variable: Term, term: Term) -> Term:
    """Return β_j x_j if the term is Σ β_l x_l and the variable is x_j, for an index j. Otherwise return the term."""
    numbers = [each for each in variable.args if each.op == Op.INDEX and each is not i]
    if term.op != Op.SUM or len(term.args) > 4 or len(numbers) != 1:
        return term
    body, over = term.args[:2]
    is_linear = body.op == Op.MUL and all(each.op == Op.SYM and over in each.args for each in body.args)
    letters: list[Symbol] = [each.data.bare for each in body.args] if is_linear else []
    return substitute(body, {over: numbers[0]}) if variable.data.bare in letters else term
