"""Find the words that limit a statement to a condition, as "given X" and "within each school" limit Y_0 ⊥ D."""

from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile

from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.parsing.parsed import ParsedFormula
from derivations.terms.operators import Op
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.setting import Assumption, is_definable
from derivations.terms.term import Term

# After one of these cues, the words give a reason or begin another statement.
_ENDS_A_STATEMENT = frozenset({"and", "then", "reason", "define", "suppose"})
# Words that are filler elsewhere, but count in "for people of one age" and "in the population".
_KEPT = frozenset({"place", "population"})
_PUNCTUATION = (",", ";", ":", "|", "—")


def conditions_in_words(prose: TokenisedSentence, at: int) -> tuple[Term, ...] | None:
    """Return the variables on which words make the statement at token `at` conditional: (X,) for "given X".

    Return () if it has no condition, and None if it may have one that is not understood. Any unknown word straight
    after the statement may be one.
    """
    rest = list(takewhile(lambda each: not _ends_a_statement(each), prose.tokens[at + 1 :]))
    if not is_limited(prose, at):
        return () if all(each.formula or each.cues & {"filler", "where", "is"} for each in rest) else None
    marks = [k for k, token in enumerate(prose.tokens) if "conditioning" in token.cues]
    return _listed_after(prose.tokens[marks[0] + 1 :]) if len(marks) == 1 and marks[0] > at else None


def is_limited(prose: TokenisedSentence, at: int) -> bool:
    """True if a word such as "given" or "among" may put a condition on the statement at token `at` of the sentence.

    The word may come anywhere before it, or after it up to a semicolon or a word such as "then". The "given" of "is
    given by" or "a given dose" does not count.
    """
    later = takewhile(lambda each: "then" not in each.cues and each.text != ";", prose.tokens[at + 1 :])
    tokens = (*prose.opening, *prose.tokens[: at + 1], *later)
    # In "we are given", "is given by" and "a given dose" no condition follows.
    return any(
        "conditioning" in token.cues and not (token.text == "given" and before.cues & {"is", "article"})
        for before, token in pairwise((ProseToken(), *tokens))
    )


def is_excepted(prose: TokenisedSentence, at: int) -> bool:
    """True if the formula at token `at` is a case that its sentence sets aside: "unless …", "not the case that …"."""
    before = [each for each in prose.tokens[max(at - 2, 0) : at] if "filler" not in each.cues]
    return any("deny" in each.cues or each.cues >= {"if", "hedge"} for each in before[-1:])


def may_not_hold_as_written(prose: TokenisedSentence, formula: ParsedFormula, indices: Collection[Term]) -> bool:
    """True if the words straight after a formula change its value, or limit it to some cases.

    Examples are "million", "plus a bonus" and "with probability p"; and, if it has the free `indices`, "for odd i",
    "if x_i > 0" and "for women".
    """
    at = next(at for at, each in prose.formulas() if each is formula)
    first, second = (*prose.tokens[at + 1 : at + 3], ProseToken(), ProseToken())[:2]
    if first.cues & {"unit", "operation"} or (first.text == "with" and "chance" in second.cues):
        return True
    if not indices:
        return False
    is_for_a_group = first.text == "for" and second.text.isalpha() and not second.cues
    conditions = second.formula.links if second.formula and ("if" in first.cues or first.text == "for") else ()
    sides = [side.term for link in conditions for side in (link.left, link.right) if side.term]
    is_on_the_data = any(each.op == Op.SYM and not each.free.isdisjoint(indices) for each in sides)
    return is_for_a_group or is_on_the_data or _is_for_some_indices(prose, at, formula, indices)


def _is_for_some_indices(prose: TokenisedSentence, at: int, formula: ParsedFormula, indices: Collection[Term]) -> bool:
    """True if what follows the formula at token `at` limits it to some of these indices: "for odd i", "for i ≤ m"."""
    sizes = formula.section.vocabulary.size.names | {"n", "N", "T"}
    match prose.tokens[at + 1 : at + 4]:
        case [lead, word, letter] if "where" in lead.cues and "some" in word.cues:
            return any(each in indices for each in letter.listed_terms)
        case [lead, ProseToken(formula=ParsedFormula(links=[link])), *_] if "where" in lead.cues and link.relation:
            over, bound = link.relation.args
            is_one_value = link.sign == "=" and bound.op == Op.NUM
            return over in indices and (is_one_value or (link.sign not in ("=", "!=") and not bound.names <= sizes))
    return False


def is_about_errors_alone(assumption: Assumption) -> bool:
    """True if the assumption is about just one variable, and that has a usual letter for errors, such as ε or u.

    Words such as "given X" do not restrict such an assumption, since the regressors are taken as fixed.
    """
    return all(each.data.bare in ERROR_LETTERS for each in assumption.subjects) and len(assumption.subjects) == 1


def is_weakened(prose: TokenisedSentence, at: int) -> bool:
    """True if nearby words weaken or restrict the property, such as "independent", at token `at` of the sentence.

    Examples are "weakly independent", "mean independent" and "independent for people of one age". The full property may
    then not be assumed.
    """
    before = prose.tokens[at - 1] if at else ProseToken()
    is_an_adverb = before.text.endswith("ly") and "wholly" not in before.cues and "then" not in before.cues
    rest = takewhile(lambda each: not _ends_a_statement(each), prose.tokens[at + 1 :])
    is_local = any(
        "place" in word.cues and not (then.formula or then.cues & {"population", "pointer", "regress"})
        for word, then in pairwise(each for each in rest if each.cues.isdisjoint({"filler"}) or each.cues & _KEPT)
    )
    return is_an_adverb or is_local or _is_a_bare_moment(before)


def _is_a_bare_moment(token: ProseToken) -> bool:
    return not token.cues.isdisjoint({"mean", "variance"}) and "zero" not in token.cues


def _ends_a_statement(token: ProseToken) -> bool:
    return token.is_relation or token.text in _PUNCTUATION or not token.cues.isdisjoint(_ENDS_A_STATEMENT)


def _listed_after(tokens: Sequence[ProseToken]) -> tuple[Term, ...] | None:
    """Return the variables of "X and Z" if they are all that is left of a sentence, and otherwise None."""
    if not all(token.listed_terms or token.joins_a_list for token in tokens):
        return None
    variables = tuple(term for token in tokens for term in token.listed_terms)
    return variables if variables and all(map(is_definable, variables)) else None
