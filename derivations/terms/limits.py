"""The setting in which `prove` and `derive` judge a claim about limits."""

from dataclasses import replace

from derivations.terms import models
from derivations.terms.operators import LIMITS
from derivations.terms.randomness import is_customary_constant, with_random_letters
from derivations.terms.sampling import with_random_sample
from derivations.terms.setting import Setting
from derivations.terms.term import Term


def setting_for_limits(setting: Setting, claim: Term) -> Setting:
    """Return the setting with a random sample of its variables, and with every unknown estimator made random.

    If the model is that of a population, the estimates and the other statistics of a straight line are defined too.
    """
    if models.y.data.whole in setting.equations:
        line = models.model("simple").definitions
        taken = setting.names | {name.member for name in setting.names_used_by(*setting.terms)}
        setting = setting.defining(*[each for name, each in line.items() if name not in taken])
    setting = with_random_sample(with_random_letters(setting, claim), claim)
    limits = [part for term in (claim, *setting.constraints) for part in term.walk() if part.op in LIMITS]
    # The letters of a stated mean or variance are fixed already.
    estimators = {
        name
        for name in setting.names_used_by(*limits)
        if not (name in setting.fixed or setting.meaning(name) or is_customary_constant(name))
    }
    return replace(setting, random=setting.random | estimators)
