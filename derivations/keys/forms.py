"""The form in which a formula must be given, so that restating the question is not an answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing import to_text
from derivations.terms.setting import Setting
from derivations.terms.term import Term

# An answer that holds one of these operators has not been worked out.
_UNWORKED = frozenset({*MOMENTS, Op.DIFF, Op.COEF})


@dataclass(frozen=True)
class AnswerForm:
    """Limits on the symbols, operators and size of a student's formula, so that restating the question fails."""

    # The names that may stand anywhere in it.
    names: frozenset[str]
    # The sequences that may appear only through their means, as x does in x̄.
    averaged: frozenset[str] = frozenset()
    # The operators that it may not hold, such as E and Var.
    unworked: frozenset[str] = _UNWORKED
    # It must have fewer parts than this, unless this is None.
    size_limit: int | None = None

    def fault(self, formula: Term) -> str:
        """Return why a student's formula breaks these limits, such as "it uses kᵢ", or "" if it meets them."""
        if part := next((part for part in formula.walk() if part.op in self.unworked), None):
            return f"{to_text(part)} is still to be worked out"
        if symbol := self._first_barred_symbol(formula):
            return f"it uses {to_text(symbol)}"
        if self.size_limit is not None and _size(formula) >= self.size_limit:
            return "it is no simpler than what was asked"
        return ""

    def _first_barred_symbol(self, term: Term) -> Term | None:
        if term.op == Op.SYM and term.data not in self.names:
            return term
        if term.op == Op.MEAN and term.args[0].op == Op.SYM and term.args[0].data in self.averaged:
            return None
        return next(filter(None, map(self._first_barred_symbol, term.args)), None)


def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))


def form_in_terms_of(symbols: Sequence[Term], setting: Setting) -> AnswerForm:
    """Return the limits for an answer "in terms of" these symbols: it may use only them and the sample size.

    Listing x̄ does not allow xᵢ.
    """
    means = [symbol for symbol in symbols if symbol.op == Op.MEAN]
    others = [symbol for symbol in symbols if symbol.op != Op.MEAN]
    return AnswerForm(
        names=setting.size.names.union(*[symbol.names for symbol in others]),
        averaged=frozenset().union(*[mean.args[0].names for mean in means]),
    )


def form_like(answer: Term, asked: Term, setting: Setting) -> AnswerForm:
    """Return the limits on a student's formula for `asked`, when the instructor has not listed the symbols allowed.

    They are inferred from the key's `answer`. The formula may use the answer's symbols, the symbols in their
    definitions, the sample size, and any unindexed abbreviation made of those, such as Sxx. It may not use `asked`
    itself, if that is a symbol, nor an operator such as E or Var that the answer lacks. If copying `asked` would still
    pass, and the answer is shorter, the formula must be shorter than `asked`.
    """
    basic = setting.names_used_by(answer) | setting.size.names
    abbreviations = {
        name
        for name, definition in setting.definitions.items()
        if not definition.head.args and setting.names_used_by(definition.body) - setting.definitions.keys() <= basic
    }
    names = (basic | abbreviations) - ({asked.data} if asked.op == Op.SYM else set())
    unworked = _UNWORKED - answer.ops
    can_be_restated = not AnswerForm(names, unworked=unworked).fault(asked)
    is_simplified = _size(answer) < _size(asked)
    return AnswerForm(names, frozenset(), unworked, _size(asked) if can_be_restated and is_simplified else None)
