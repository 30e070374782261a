"""Formulas that a sentence brings in without a sign, as in "which is σ²/Sxx", taken as lines of the proof."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from derivations.marking.proofs.steps import CONDITIONAL, TypedStep
from derivations.marking.typed.layout import TypedAnswer, TypedChain
from derivations.terms.operators import Op

# Words after which a formula is the value of something that was spoken of before.
_GIVING = frozenset(
    """is it's that's are be becomes become gives give giving get got obtain yields leaving leaves left to with as have
    just simply exactly equal""".split()  # noqa: SIM905
)
_REFERRING = frozenset(["this", "that", "which", "it", "it's", "that's", "left", "leaves", "leaving", "side"])
_OF_THE_WHOLE = frozenset(
    ["so", "hence", "thus", "therefore", "whole", "total", "everything", "difference", "get", "gives", "giving"]
)
# What the left side of a claim may be called.
_SUBJECTS = frozenset(["covariance", "variance", "expectation", "mean", "sum", "bias", "trace", "product"])
_MAY_GO_ON = frozenset(["times", "plus", "minus", "over", "divided"])
_PREPOSITIONS = frozenset(["of", "in", "on", "for", "by", "with", "to", "from", "at", "except", "than"])
_SIDES = {
    **dict.fromkeys(["left", "left-hand", "expand", "expanding", "out"], "LHS"),
    **dict.fromkeys(["right", "right-hand"], "RHS"),
}
_CONSTANT = re.compile(r"(?:is|are|as) (?:just )?(?:a )?(?:constants?|fixed|non-?random|not random)\b")
_MOST_EARLIER_LINES, _MOST_PROSE_LINES = 4, 8


def possible_links(answer: TypedAnswer, has_one_claim: bool) -> Iterator[list[TypedStep]]:
    """For each formula that a student brings in by words, as in "which is σ²/Sxx", yield a list of candidate steps.

    Each candidate is an equation "earlier expression = this formula", the likeliest first; none is checked here. If
    `has_one_claim`, the sides of the claim, written LHS and RHS, may be the earlier expression too. A clause such as
    "Σkᵢ is 0" gives the one step Σkᵢ = 0. If the student says that they gave up, only such clauses count.
    """
    earlier, start = list[str](), ""
    subjects = dict(islice(with_subjects(answer), _MOST_PROSE_LINES))
    wanted = [chain for chain in answer.chains if _is_brought_in(chain) or (has_one_claim and _sides_named(chain))]
    wanted = [] if answer.remarks.gives_up else wanted[:_MOST_PROSE_LINES]
    for chain in answer.chains:
        if chain in subjects:
            yield [_link(subjects[chain].sides[0], chain)]
        elif chain in wanted:
            latest = sorted(earlier[::-1][:_MOST_EARLIER_LINES], key=str.isdigit) if _is_brought_in(chain) else []
            named = _sides_named(chain)
            # "The left side" may be that of the equation before.
            named += [start] if start and named == ["LHS"] and "side" in chain.lead else []
            sides = [*named, *latest, "LHS"] if has_one_claim else latest
            yield [_link(side, chain) for side in dict.fromkeys(sides)]
        if chain.signs or chain in wanted:
            earlier.append(chain.sides[-1])
        start = chain.sides[0] if chain.signs else start


def _sides_named(chain: TypedChain) -> list[str]:
    """Return the side of the claim, or the difference of its sides, that the words just before the chain name."""
    words, is_whole = chain.lead or chain.before[-3:], 0 not in chain.cut_sides and not chain.is_reason
    named = [_SIDES[word] for word in words if word in _SIDES and words[-2:] != ["left", "is"]]
    if words[-1:] == ["is"] and words[-3:-2] == ["the"] and words[-2] in _SUBJECTS and chain.signs:
        named.append("LHS")
    sides = ["LHS - RHS", "RHS - LHS"] if {"difference", "sides"} <= set(words) else named[-1:]
    return sides if is_whole and chain.sides[0] not in ("", "LHS", "RHS") else []


def _is_brought_in(chain: TypedChain) -> bool:
    """True if the words before the chain give its first side as a value. A whole equation needs "this" or the like."""
    if 0 in chain.cut_sides or _GIVING.isdisjoint(chain.lead[-1:]):
        return False
    if not chain.signs and chain.sides[0].isdigit():
        # "The first sum is 0" speaks of a part of the line before.
        return not (_REFERRING | _OF_THE_WHOLE).isdisjoint(chain.lead)
    return not chain.signs or not _REFERRING.isdisjoint(chain.lead[-3:]) or chain.lead[-2:] == ["we", "get"]


def with_subjects(answer: TypedAnswer) -> Iterator[tuple[TypedChain, TypedChain]]:
    """Yield (value, subject) for each clause such as "Σkᵢ is 0", in which the word "is" joins two formulas."""
    for subject, value in pairwise(answer.chains):
        is_joined = value.lead in (["is"], ["is", "just"]) and subject.after == value.lead and not subject.signs
        is_whole = not subject.cut_sides and not value.cut_sides and CONDITIONAL.isdisjoint(value.after[:1])
        if is_joined and is_whole and _is_a_subject(subject):
            yield value, subject


def _is_a_subject(chain: TypedChain) -> bool:
    return _PREPOSITIONS.isdisjoint(chain.lead[-2:])


def is_said_to_be_a_value(chain: TypedChain) -> bool:
    """True if the words just before a student's formula give it as the value of something, as in "the top is Sxy".

    For a chain a = b, this is about its first side, and the word must be "is" or "are". False if a word such as "times"
    may be part of the formula, or if "is" or "are" follows it.
    """
    giving = ["is", "are"] if chain.signs else _GIVING
    is_given = bool(chain.lead) and chain.lead[-1] in giving and 0 not in chain.cut_sides
    return is_given and chain.after[:1] not in (["is"], ["are"])


def is_said_to_be_a_line(chain: TypedChain) -> bool:
    """True if words such as "which is" or "expanding gives" present a student's formula as the proof's next line.

    The formula is then meant to equal the expression before it, or a side of the claim, though no equals sign joins
    them. False if a word such as "times" carries it on.
    """
    refers = not {"which", "this", "leaving"}.isdisjoint(chain.lead[-2:]) or bool(_sides_named(chain))
    refers |= chain.lead[-2:] == ["left", "is"]
    return refers and _is_brought_in(chain) and not _MAY_GO_ON.intersection(chain.after[:1])


def is_said_to_be_constant(chain: TypedChain) -> bool:
    """True if the student's words call this formula constant, as in "x̄ is a constant" or "the kᵢ are fixed".

    The chain must be a lone formula with no relation sign. It must be the subject of those words, and so not follow a
    preposition such as "of".
    """
    is_subject = not chain.signs and not chain.cut_sides and _is_a_subject(chain)
    words = chain.after[:5]
    return is_subject and _MAY_GO_ON.isdisjoint(words) and bool(_CONSTANT.match(" ".join(words)))


def _link(side: str, loose: TypedChain) -> TypedStep:
    link = TypedChain(loose.line, loose.before, sides=[side, loose.sides[0]], signs=[Op.EQ], lines=[loose.line])
    link.source = loose
    return TypedStep(link, 0)
