"""A counterexample that a reader can check by hand."""

from dataclasses import replace
from fractions import Fraction

from derivations import prover
from derivations.prover import wording
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import index, sym

# The most characters in the two values of a counterexample that is left as it is.
_SHORT = 12


def _length(result: prover.Result) -> int:
    example = result.counterexample
    return len(wording.value(example.left) + wording.value(example.right)) if example else 0


def _pinned(setting: Setting, powers: dict[str, int]) -> Setting:
    """The setting in which each of these sequences is that power of its index."""
    i = index("i")
    pinned = setting.defining(*[Definition(sym(name, i), i**power) for name, power in powers.items()])
    return replace(pinned, positive=setting.positive.difference(powers))


def simplest_counterexample(result: prover.Result) -> prover.Result:
    """Return the prover's result with a shorter counterexample, if fixed data such as 1, 2, 3 give one.

    A result with no counterexample, or with a short one, is returned unchanged.
    """
    best, setting = result, result.setting
    drawn = {name for name, at in result.counterexample.values if len(at) == 1} if result.counterexample else set()
    names = sorted(drawn & setting.fixed, key=lambda name: (name in setting.positive, name))
    for count in range(1, len(names) + 1):
        if _length(best) <= _SHORT:
            break
        # Spreads that are far apart leave more room for a claim to fail.
        powers = {name: 2 if name in setting.positive else 1 for name in names[:count]}
        pinned = prover.decide(result.claim, _pinned(setting, powers))
        found = pinned.counterexample
        if found and _length(pinned) < _length(best) and (n := found.sizes.get(setting.size.data)):
            values = dict(found.values)
            for name, power in powers.items():
                values.update(((name, (at,)), Fraction(at**power)) for at in range(1, n + 1))
            best = replace(result, counterexample=replace(found, values=values))
    return best
