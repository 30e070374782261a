"""Doubts about a step that has events, or an integral or a function whose value is unknown."""

import re
from collections.abc import Iterator

from derivations.notes.doubts.doubt import Doubt, DoubtWeight
from derivations.notes.parsing.term_forms import has_moments, moments_in
from derivations.notes.scope import StepScope
from derivations.notes.scope.interpretation import Interpretation
from derivations.notes.scope.relations.premises import supposed_event
from derivations.terms.events import NAMED_EVENT, relations_in_events
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.term import ZERO, Term, equal
from numeric.judge import opaque_pieces

_RELATION_OF_SETS = re.compile(r"\\(?:su[bp]set|emptyset|varnothing)|[⊂⊆⊃⊇∅]")
# How many positions before a step such a formula is looked for.
_LOOK_BACK = 40


def doubts_about_events(scope: StepScope, reading: Interpretation) -> Iterator[Doubt]:
    """Yield the reasons why a failing step with probabilities, integrals or unknown functions may not be a mistake.

    For example, a step about P(X > 0) may rest on a distribution of X that was not understood.
    """
    claim, setting = reading.claims[0], reading.setting
    if pieces := opaque_pieces(claim, setting):
        left, right = (set(opaque_pieces(equal(side, ZERO), setting)) for side in claim.args)
        is_only_carried_along = left == right and not has_moments(claim) and len(pieces) < 3
        weight = DoubtWeight.SERIOUS if is_only_carried_along else DoubtWeight.GRAVE
        yield Doubt(weight, "no-meaning", f"nothing is known of {pieces[0]!r}")
    if event := supposed_event(scope.text, scope.facts, scope.link, scope.plain_reading):
        yield Doubt(DoubtWeight.GRAVE, "doubtful", f"its moments may be meant given that {to_text(event)}")
    if Op.INDICATOR not in claim.ops:
        return
    is_one_sided = not all(has_moments(side) or side.names & setting.definitions.keys() for side in claim.args)
    if is_one_sided and has_moments(claim) and Op.VALUE_SUM not in claim.ops:
        yield Doubt(DoubtWeight.GRAVE, "not-a-claim", "it may state a model for a probability, or its value")
    elif len(set(moments_in(claim))) == 1 and all(map(has_moments, claim.args)):
        yield Doubt(DoubtWeight.GRAVE, "not-a-claim", "it may be an equation for its one probability")
    events = list(relations_in_events([claim]))
    if orders := [each for each in events if each.op not in (Op.EQ, Op.NE)]:
        is_rearranged = all(map(_has_an_inequality_event, claim.args)) and not any(
            Op.ABS in each.ops for each in orders
        )
        weight = DoubtWeight.SERIOUS if is_rearranged else DoubtWeight.GRAVE
        yield Doubt(weight, "doubtful", "it may rest on the sign, the range or the law of a variable")
    elif any(each.data == NAMED_EVENT for each in events):
        weight = DoubtWeight.GRAVE if _follows_an_inclusion(scope) else DoubtWeight.SLIGHT
        yield Doubt(weight, "doubtful", "it may rest on what the text says of its events")
    elif any(each.args[1].op == Op.NUM and each.args[1].data not in (0, 1) for each in events):
        yield Doubt(DoubtWeight.GRAVE, "doubtful", "it may rest on which values a variable takes")


def _follows_an_inclusion(scope: StepScope) -> bool:
    """True if a formula of the step's paragraph says that one set lies in another, or that a set is empty."""
    formulas, position = scope.text.formulas, scope.link.position
    earlier = range(max(formulas[position].extents.paragraph.start, position - _LOOK_BACK), position + 1)
    return any(_RELATION_OF_SETS.search(formulas[at].maths.text) for at in earlier if at in formulas)


def _has_an_inequality_event(side: Term) -> bool:
    """True if the side has an event that is an inequality, such as X > 0."""
    return any(each.op not in (Op.EQ, Op.NE) for each in relations_in_events([side]))
