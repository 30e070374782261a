"""Look up what the text assumes of a random variable at one step, and whether that still counts as stated."""

from derivations.notes.facts import AssumptionFact, FactSource, Topic
from derivations.notes.scope.interpretation import InterpretationBuilder, once_per_step
from derivations.terms.operators import Op
from derivations.terms.setting import Kind
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term

# The topics that put each kind of assumption in doubt.
_DOUBTED_BY: dict[Kind, tuple[Topic, ...]] = {
    "mean": ("exogeneity",),
    "variance": ("variance",),
    "uncorrelated": ("correlation",),
    "independent": ("correlation",),
    "identical": ("variance",),
    "normal": (),
    "law": (),
    "unrelated": ("correlation",),
    "apart": ("correlation",),
    "constraint": ("correlation", "exogeneity"),
}


@once_per_step
def stated_assumptions(builder: InterpretationBuilder, name: Symbol) -> list[AssumptionFact]:
    """Return what the notes assume, at the builder's step, of the random variable `name`: E[u_i] = 0 for u, say.

    The latest come first. One that may have lapsed comes last, unless it could contradict one that is in force.
    """
    timeline, position = builder.facts.assumptions.get(name.whole), builder.position
    facts = [fact for fact in timeline.applying(position) if fact.link is not builder.link] if timeline else []
    from_directives = {_content(fact) for fact in facts if fact.is_from_directive}
    facts = [fact for fact in facts if fact.is_from_directive or _content(fact) not in from_directives]
    in_force = {_content(fact) for fact in facts if fact.span.covers(position)}

    def comes_last(fact: AssumptionFact) -> bool:
        return not fact.span.covers(position) and (fact.assumption.value is None or _content(fact) in in_force)

    return sorted(facts, key=comes_last)


def _content(fact: AssumptionFact) -> tuple[Kind, tuple[Term, ...], Term | None]:
    """Return a key that is equal for two facts that assume the same thing."""
    return fact.assumption.kind, fact.assumption.subjects, fact.assumption.value


def assumption_source(
    builder: InterpretationBuilder, fact: AssumptionFact, is_error: bool, is_shock: bool = False
) -> FactSource:
    """Say how surely an assumption of the notes holds at the builder's step: "stated" or "guess".

    It is a guess past the end of its section or block, or once the text has raised a doubt, as "heteroskedastic" does
    for a variance. `is_error` says that it is about the model's errors, which more kinds of remark put in doubt.
    `is_shock` says that it is about the shocks of a series. Talk of correlation is then usually about the series.
    """
    if fact.is_from_directive:
        return "stated"
    if not fact.span.covers(builder.position):
        return "guess"
    topics, value = _DOUBTED_BY[fact.assumption.kind], fact.assumption.value
    if fact.assumption.kind == "variance" and value is not None:
        if not _is_common_variance(value):  # It allows for unequal variances already.
            topics = ()
        if is_error and Op.IDENTITY in value.ops:  # σ²I also says that the errors are uncorrelated.
            topics = (*topics, "correlation")
    # These do not count in the sentence that states the assumption.
    later_topics: tuple[Topic, ...] = ("change", "unread", "errors") if is_error else ("change", "unread")
    if is_shock and "correlation" in topics:
        topics = tuple(each for each in topics if each != "correlation")
        later_topics = (*later_topics, "correlated_shocks")
    start = fact.span.start
    is_doubted = builder.has_topic(*topics, since=start) or builder.has_topic(*later_topics, since=start + 1)
    return "guess" if is_doubted else "stated"


def _is_common_variance(variance: Term) -> bool:
    """True if it is written in σ and the sample size alone, and so is the same for every observation."""
    return not variance.free and all(name.letter in (r"\sigma", "n", "N", "T") for name in variance.names)
