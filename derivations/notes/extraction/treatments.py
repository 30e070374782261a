"""Record what a document's events show: which variables are 0 or 1, what is independent, and the usual causal names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from derivations import latex
from derivations.latex import LatexError
from derivations.latex.names import spell
from derivations.latex.tree import SyntaxNode, joined
from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.extraction.qualifiers import conditions_in_words, is_weakened
from derivations.notes.facts import FOREVER, DefinitionFact, PropertyFact
from derivations.notes.parsing.parsed import ParsedFormula, Span
from derivations.notes.parsing.term_forms import indexed_by_i
from derivations.terms.events import NAMED_EVENT, independence, relations_in_events
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, Term, equal, node, sym

_INDEPENDENCE_SIGN = re.compile(r"(?<!\\not)\s*(?:\\perp|\\bot|\\indep|⊥|⫫)")
# The usual letters of a treatment or an instrument, the likeliest first.
_TREATMENTS = "DTWAXZ"
# Each usual name of an average effect, with the value of the treatment in the group that it averages over.
_EFFECTS = {"ATE": None, "ATT": ONE, "ATET": ONE, "TOT": ONE, "ATU": ZERO, "ATC": ZERO, "ATUT": ZERO}
# What holds by custom is stated nowhere, and is a guess everywhere.
_NOWHERE = Span(0, 0)


def record_treatments(found: FactCollector, sentences: Sequence[TokenisedSentence]) -> None:
    """Add to `found` a document's causal-inference facts: binary variables, Y_0 ⊥ D, and what Y and ATE usually mean.

    Nothing is recorded unless some event compares values, as D = 1 does. Call this last, since what is only customary
    must not change how the other formulas are read.
    """
    sides = [side.term for formula in found.text.formulas.values() for side in formula.sides if side.term]
    events = [each for each in relations_in_events(dict.fromkeys(sides)) if each.data != NAMED_EVENT]
    if not events:
        return
    dummies = _dummies(events)
    for name in dummies:
        found.properties[name.bare].append(PropertyFact(span=_NOWHERE, guessed_until=FOREVER, word="binary"))
    outcomes = dict(_potential_outcomes(found.text.symbol_counts))
    potential = {name for pair in outcomes.values() for name in pair}
    for prose in sentences:
        for at, formula in prose.formulas():
            _read_binary_and_independence_signs(found, prose, at, formula, potential)
        if "independent" in prose.cues and prose.cues.isdisjoint({"not", "hedge"}):
            _read_independence_in_words(found, prose, potential)
    for observed, pair in outcomes.items():
        _define_by_custom(found, observed, pair, dummies, sum(name.letter != "D" for name in outcomes) == 1)


def _dummies(events: Sequence[Term]) -> list[Symbol]:
    """Return the variables whose only events are that they are 0 or 1, those in the most events first."""
    levels: defaultdict[Symbol, list[Term | None]] = defaultdict(list)
    for event in events:
        subject, level = event.args
        # D_1 > D_0 compares two variables, and says nothing of their values.
        if subject.op == Op.SYM and not any(name.letter == subject.data.letter for name in level.names):
            levels[subject.data].append(level if event.op == Op.EQ else None)
    found = [
        name
        for name, taken in levels.items()
        if set(taken) == {ZERO, ONE} or (set(taken) == {ONE} and name.letter.upper() in "DTWYZ")
    ]
    return sorted(found, key=lambda name: -len(levels[name]))


def _potential_outcomes(counts: Counter[str]) -> Iterator[tuple[Symbol, tuple[Symbol, Symbol]]]:
    """Yield Y with its pair Y_1 and Y_0, in any of the usual spellings, wherever the document has both."""
    for name in counts:
        if not isinstance(name, Symbol) or name.accents or name.letter not in "YyD":
            continue
        if name.above in ("1", "(1)"):
            observed, untreated = name.with_above(""), name.with_above(name.above.replace("1", "0"))
        elif name.below in ("1", "1#", "#1") and not name.above:
            observed, untreated = (name.with_below(name.below.replace("1", new)) for new in ("", "0"))
        else:
            continue
        if counts[untreated]:
            yield observed, (name, untreated)


def _define_by_custom(
    found: FactCollector,
    observed: Symbol,
    pair: tuple[Symbol, Symbol],
    dummies: Sequence[Symbol],
    is_the_only_spelling: bool,
) -> None:
    """Guess that Y = D Y_1 + (1 - D) Y_0, and that ATE and the like average Y_1 - Y_0."""
    letters = "Z" if observed.letter == "D" else _TREATMENTS
    switches = [name for letter in letters for name in dummies if name.letter.upper() == letter]
    switches = [name for name in switches if name.below in ("", "#") and not name.above]
    switch = next(map(indexed_by_i, sorted(switches, key=lambda name: name.slots != observed.slots)), None)
    treated, untreated = map(indexed_by_i, pair)
    if switch is None or not switch.free <= treated.free or observed.slots > 1:
        return
    meanings = {indexed_by_i(observed): switch * treated + (1 - switch) * untreated}
    for name, group in () if observed.letter == "D" else _EFFECTS.items():
        meanings[sym(name)] = node(Op.E, treated - untreated, *([equal(switch, group)] if group else []))
    # With one spelling of the outcomes in the document, an effect is in that spelling wherever it stands.
    alone = tuple(_EFFECTS) if is_the_only_spelling else ()
    for head, body in meanings.items():
        _accept_as_definition(found, head, body)
        # An effect is read in the spelling of the outcomes that its step has, and Y is expanded only beside them.
        beside = frozenset({*pair, *_EFFECTS} if head.data == observed else {observed, *pair, *alone})
        found.add_definition(
            DefinitionFact(
                span=_NOWHERE, guessed_until=FOREVER, head=head, body=body, written_in=_NOWHERE, applies_beside=beside
            )
        )


def _accept_as_definition(found: FactCollector, head: Term, body: Term) -> None:
    """Make a formula a plain definition, and no claim, if it is word for word the customary meaning of its name."""
    facts = found.definitions[head.data]
    for at, fact in enumerate(facts):
        if fact.link and fact.body is body:
            facts[at] = replace(fact, is_checked=False)
            found.roles[fact.link.number] = "definition"


def _read_binary_and_independence_signs(
    found: FactCollector, prose: TokenisedSentence, at: int, formula: ParsedFormula, potential: set[Symbol]
) -> None:
    """Record D ∈ {0, 1}, and Y_0 ⊥ D, in the formula at token `at`.

    Without a potential outcome in it, ⊥ may only mean orthogonal.
    """
    for left, right in pairwise(formula.sides):
        if left.tree is None or right.tree is None or left.maths is not right.maths:
            continue
        between = left.maths.text[left.end : right.start]
        if left.term and left.term.op == Op.SYM and _has_only_zero_and_one(between, right.tree):
            span, guessed_until = prose.assumption_scope
            fact = PropertyFact(span=span, guessed_until=guessed_until, word="binary")
            found.properties[left.term.data.bare].append(fact)
        elif _INDEPENDENCE_SIGN.search(between) and r"\not" not in between and "not" not in prose.cues:
            sign = SyntaxNode("sign", "⊥", (), left.end, right.start)
            with suppress(LatexError):
                stated = latex.lower(joined("relation", [left.tree, sign, right.tree]), formula.section.vocabulary)
                if not stated.names.isdisjoint(potential):
                    # A condition that is written out is taken to be the one that the words speak of.
                    given = stated.args[2:] or conditions_in_words(prose, at)
                    facts = independence(stated.args[0], stated.args[1], given or ())
                    place = left.maths.place(left.start, right.end)
                    found.add_stated_assumptions(facts, prose, place, is_qualified=given is None)


def _has_only_zero_and_one(sign: str, side: SyntaxNode) -> bool:
    """True for ∈ {0, 1}, and for = with two `cases` whose values are 0 and 1."""
    if side.kind == "cases":
        return sorted(spell(row.children[0]) for row in side.children) == ["0", "1"]
    return side.kind == "group" and spell(side) == r"\{0,1\}" and r"\not" not in sign and "=" not in sign


def _read_independence_in_words(found: FactCollector, prose: TokenisedSentence, potential: set[Symbol]) -> None:
    """Record "D is independent of (Y_0, Y_1)", where a list in brackets and one variable stand round the word."""
    at = next(at for at, token in enumerate(prose.tokens) if "independent" in token.cues)
    lone = {k: formula.sides[0] for k, formula in prose.formulas() if len(formula.sides) == 1}
    before, after = [lone[k] for k in lone if k < at], [lone[k] for k in lone if k > at]
    # A further formula may be what the statement is conditional on, as may words such as "given".
    if len(before) != 1 or len(after) != 1 or "conditioning" in prose.cues or is_weakened(prose, at):
        return
    left, right = before[0].term, after[0].term
    if left and right and Op.MATRIX in (left.op, right.op) and not potential.isdisjoint(left.names | right.names):
        is_qualified = conditions_in_words(prose, max(lone)) is None
        facts = independence(left, right, ())
        found.add_stated_assumptions(facts, prose, after[0].maths.place(), is_qualified=is_qualified)
