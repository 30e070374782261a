"""A short search from both sides of an equation, by the rules of `derive`, for a derivation that is no gap."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from derivations.marking.proofs.comparison import Comparison
from derivations.steps import rules
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.joining import CONSTANTS_OUT
from derivations.steps.algebra.products import size
from derivations.steps.rules.change import Change
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term, equal, substitute

LONGEST_STEP = 3  # A student's step that takes more steps than this is a gap.
LARGEST_LINE = 150  # signs
_MOST_LINES = 7  # from one side


class Distance(NamedTuple):
    """The length of a derivation."""

    # Its steps, less those that only do school algebra, take a constant out of a sum, or name a sum.
    steps: int
    # Its steps, less those that only name a sum.
    lines: int


TOO_FAR = Distance(LONGEST_STEP + 1, 1000)


def is_sum_over_pairs(term: Term) -> bool:
    """True for a sum over i ≠ j or i < j: the cross terms of a square, which students often write out."""
    return term.op == Op.SUM and (len(term.args) > 4 or (term.args[0].op == Op.SUM and len(term.args[0].args) > 4))


def _without_cross_terms(term: Term) -> Term | None:
    """Return what a double sum, or the expected square of a sum, is if the cross terms vanish; else None."""
    match term:
        case Term(Op.E, (Term(Op.POW, (Term(Op.SUM, (body, *limits)) as summed, Term(Op.NUM, _, 2))), *given)):
            return summed.with_args([term.with_args([body**2, *given]), *limits])
        case Term(Op.SUM, (Term(Op.SUM, (body, inner, _, _)), outer, *limits)) if body.op in MOMENTS:
            return term.with_args([substitute(body, {inner: outer}), outer, *limits])
    return ZERO if is_sum_over_pairs(term) else None


class _Line(NamedTuple):
    term: Term
    is_from_left: bool
    distance: Distance


class Meeting:
    """A search for a short derivation of one equation, which works from both sides until they meet.

    `shown` has equations that the student has earned, which may be put in either way round.
    """

    def __init__(self, context: RuleContext, comparison: Comparison, shown: Sequence[Term], is_goal: bool) -> None:
        """Putting in what the student has shown of a symbol costs nothing, unless the equation is a goal."""
        self._context, self._comparison, self._shown, self._is_goal = context, comparison, shown, is_goal
        self._best, self._order = TOO_FAR, count()
        self._waiting: list[tuple[float, int, _Line]] = []
        # The forms reached, by the side that they come from and their value.
        self._reached: dict[tuple[bool, int], dict[Term, Distance]] = {}
        # The same for the values that lines have once their sums are split, which takes one more step.
        self._reached_when_split: dict[tuple[bool, int], Distance] = {}
        self._seen: dict[tuple[bool, Term], Distance] = {}
        # How many signs have been written, as a measure of the work done.
        self.signs_written = 0
        self._targets: dict[bool, frozenset[int]] = {}

    def shortest(self, left: Term, right: Term, effort: int, enough: Distance) -> Distance:
        """Return the shortest derivation found, or TOO_FAR.

        The routine steps from each side are always tried. The other rules are tried on `effort` lines at most, and
        on none once a derivation shorter than `enough` is found.
        """
        self._targets = {True: self._comparison.parts(right), False: self._comparison.parts(left)}
        self._follow(_Line(left, True, Distance(0, 0)))
        self._follow(_Line(right, False, Distance(0, 0)))
        while self._waiting and effort > 0 and self._best >= enough:
            line = heappop(self._waiting)[-1]
            effort -= 1 + size(line.term) // 40
            for following in self._choices(line):
                if self._best >= enough:
                    self._follow(following)
        return self._best

    def _follow(self, line: _Line) -> None:
        """Record the line, and those to which routine leads from it."""
        while self._record(line) and (change := next(rules.routine(line.term, self._context), None)):
            line = self._after(line, change)

    def _choices(self, line: _Line) -> Iterator[_Line]:
        value = self._comparison.value
        for old, new in [sides for equation in self._shown for sides in (equation.args, equation.args[::-1])]:
            if old.names and (
                places := [part for part in line.term.walk() if part.names and value(part) == value(old)]
            ):
                is_free = old.op == Op.SYM and not self._is_goal
                yield self._step(line, substitute(line.term, dict.fromkeys(places, new)), is_free)
        for part in line.term.walk():
            if (plain := _without_cross_terms(part)) is not None and self._context.holds(equal(part, plain)):
                yield self._step(line, substitute(line.term, {part: plain}), is_free=False)
        for change in rules.choices(line.term, self._context, False):
            yield self._after(line, change)
        for change in rules.routine(line.term, self._context):
            yield self._after(line, change)

    def _after(self, line: _Line, change: Change) -> _Line:
        return self._step(line, change.term, is_free=change.reason == CONSTANTS_OUT)

    def _step(self, line: _Line, term: Term, is_free: bool) -> _Line:
        comparison, (steps, lines) = self._comparison, line.distance
        self.signs_written += size(term)
        if size(term) > LARGEST_LINE:
            return _Line(term, line.is_from_left, TOO_FAR)
        is_counted = not is_free and comparison.value(term) != comparison.value(line.term)
        is_new_form = comparison.form(term) is not comparison.form(line.term)
        return _Line(term, line.is_from_left, Distance(steps + is_counted, lines + is_new_form))

    def _record(self, line: _Line) -> bool:
        """Note a line and any meeting that it makes. Return whether it is worth going on from."""
        term, side, distance = line
        if distance.steps > LONGEST_STEP or distance.lines > _MOST_LINES:
            return False
        written = side, self._context.canonical(term)
        if self._seen.get(written, TOO_FAR) <= distance:
            return False
        self._seen[written] = distance
        form, value = self._comparison.form(term), self._comparison.value(term)
        forms = self._reached.setdefault((side, value), {})
        forms[form] = min(distance, forms.get(form, distance))
        for other, rest in self._reached.get((not side, value), {}).items():
            whole = Distance(distance.steps + rest.steps, distance.lines + rest.lines + (other is not form))
            if whole.steps <= LONGEST_STEP:
                self._best = min(self._best, whole)
        if distance.steps < LONGEST_STEP:
            self._record_when_split(line)
        unlike = len(self._comparison.parts(term) ^ self._targets[side])
        heappush(self._waiting, (distance.lines + distance.steps / 2 + unlike / 2, next(self._order), line))
        return True

    def _record_when_split(self, line: _Line) -> None:
        term, side, distance = line
        value = self._comparison.value_when_split(term)
        self._reached_when_split[side, value] = min(distance, self._reached_when_split.get((side, value), distance))
        rest = self._reached_when_split.get((not side, value))
        if rest is not None and distance.steps + rest.steps < LONGEST_STEP:
            # The lines are: multiply out, split, and collect.
            self._best = min(self._best, Distance(distance.steps + rest.steps + 1, distance.lines + rest.lines + 3))
