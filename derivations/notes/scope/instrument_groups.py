"""Read n_1, x̄_1 and ȳ_0 as the sizes and means of the two groups that a binary instrument makes."""

from derivations.notes.facts import FactSource
from derivations.notes.scope.interpretation import InterpretationBuilder
from derivations.notes.scope.models import ModelInForce
from derivations.terms.conventions import Convention
from derivations.terms.regression import i
from derivations.terms.setting import Assumption
from derivations.terms.symbol import BAR, Symbol
from derivations.terms.term import equal, sym, total

_INSTRUMENTS = (Symbol("z", below="#"), Symbol("Z", below="#"))


def in_groups_of_an_instrument(
    builder: InterpretationBuilder, name: Symbol, model: ModelInForce | None
) -> tuple[Convention, FactSource] | None:
    """Return the meaning of a group's size or mean, and guess that the instrument z_i is 0 or 1; or return None.

    The text must speak both of something binary and of instruments, and z must not be a regressor.
    """
    is_count, is_mean = name.bare in ("n", "N"), name.accents == (BAR,) and not name.above
    if name.below not in ("0", "1") or not (is_count or is_mean):
        return None
    instrument = next((each for each in _INSTRUMENTS if builder.text.symbol_counts[each]), None)
    if instrument is None or (model and instrument in model.regression.regressor_names):
        return None
    mentions = builder.facts.last_mention("exogeneity", builder.position)
    if not (builder.has_topic("binary") and mentions):
        return None
    dummy = sym(instrument, i)
    builder.assume(Assumption("constraint", value=equal(dummy**2, dummy)), "guess")
    builder.known_symbols.add(instrument)
    inside = dummy if name.below == "1" else 1 - dummy
    count = total(inside, i, builder.size)
    if is_count:
        return Convention((count,)), "guess"
    variable = sym(Symbol(name.letter).member, i)
    builder.known_symbols.add(variable.data)
    return Convention((total(inside * variable, i, builder.size) / count,)), "guess"
