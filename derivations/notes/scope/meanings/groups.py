"""Read n_1, x̄_1 and ȳ_0 as the sizes and means of the two groups that a dummy makes."""

from derivations.notes.facts import FactSource
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.meanings.models import ModelInForce
from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.regression import i
from derivations.terms.setting import Assumption
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, equal, sym

_INSTRUMENTS = (Symbol("z", below="#"), Symbol("Z", below="#"))


def group_statistic(
    builder: InterpretationBuilder, name: Symbol, model: ModelInForce | None
) -> tuple[Convention, FactSource] | None:
    """Return the formula for a size or mean of one of a dummy's two groups, such as n_1 or ȳ_0, and the word "guess".

    Return None for any other symbol, or if the text has no binary variable. The guess that the dummy is 0 or 1 is added
    to the builder.
    """
    if name.below not in conventions.GROUP_LABELS or not builder.has_topic("binary"):
        return None
    variable = Symbol(name.letter).member
    is_of_data = not name.accents or name.letter in "yY" or builder.text.symbol_counts[variable]
    dummy = _dummy(builder, model) if is_of_data else None
    if dummy is None or (found := conventions.of_groups(name, dummy, builder.size)) is None:
        return None
    builder.assume(Assumption("constraint", value=equal(dummy**2, dummy)), "guess")
    builder.known_symbols |= {variable, *dummy.names}
    return found, "guess"


def _dummy(builder: InterpretationBuilder, model: ModelInForce | None) -> Term | None:
    """Return the sequence that was last called binary; or else an instrument z_i; or else the one regressor."""
    facts, position, counts = builder.facts, builder.position, builder.text.symbol_counts
    called = {
        fact.span.start: member
        for member in (symbol(letter).member for letter in facts.properties)
        if counts[member] and member.letter not in "yY" and (fact := facts.property_of(member.bare, position, "binary"))
    }
    if called:
        return sym(called[max(called)], i)
    if facts.last_mention("exogeneity", position) and (instruments := list(filter(counts.get, _INSTRUMENTS))):
        return sym(instruments[0], i)
    return model.regression.regressor if model else None
