"""The size of a true equation as a step of a proof: how many things the reader must supply to see that it holds.

| the reader must | size |
|---|---|
| do school algebra, take a constant out, or use an equation that the student has earned | 0 |
| put in a formula that the student has not written, such as β̂₁ = Σkᵢyᵢ | 1 each |
| bring in, by such formulas, a symbol that the student has not written | 1 |
| use the rules for sums, moments, derivatives or matrices | 1 |
| use the errors' means and variances; use that they are uncorrelated | 1 each, less 1 if the student names any |
| use lemmas on terms that the step shows, such as Σkᵢ = 0 beside β₀Σkᵢ | 1 in all |
| use a lemma on a term that the step does not show | 1 each; without a citation, only one, and none that is zero |
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import combinations, islice
from typing import NamedTuple

from derivations.marking.proofs.knowledge import Knowledge
from derivations.marking.proofs.levels import ROUTINE, Level
from derivations.marking.proofs.substitutions import Formula, put_in
from derivations.marking.proofs.tools import ProblemTools
from derivations.steps.algebra.products import size as signs_in
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ZERO, Term

LONGEST_STEP = 3  # A step of a greater size is a gap.
_MOST_FORMULAS, _MOST_VERSIONS, _MOST_HIDDEN_LEMMAS, _LARGEST_VERSION = 3, 20, 6, 400


@dataclass(frozen=True)
class SizeOptions:
    """The options with which `StepSize` measures how much one step of a student's proof leaves to the reader.

    `limit` is the largest size that is searched for. The other fields say whether the student cites a result or names
    an assumption, whether the step ends the proof, and how lemmas are counted.
    """

    limit: int = LONGEST_STEP
    # True if the words by the step cite an earlier result, and if the answer names an assumption about the errors.
    cites_results: bool = False
    names_assumptions: bool = False
    # True if the step ends in a claim's result. It may then not work out the moment of a whole estimator, nor,
    # without a citation, do more than routine algebra on a formula that the student has not written.
    is_closing: bool = False
    # True if lemmas on terms that the step shows count 1 each.
    counts_each_lemma: bool = False
    # The claims that the step is only a part of. It may not use lemmas and formulas that would prove one outright.
    claims: tuple[Term, ...] = ()
    # Symbols that count as written, beside those of the step and of the known equations.
    in_sight: frozenset[str] = frozenset()


class _Version(NamedTuple):
    """An equation with some formulas put in, of which `size` were not written by the student."""

    equation: Term
    formulas: tuple[Formula, ...]
    size: int
    as_written: Term


class StepSize:
    """Measures how much a true equation, as a step of a student's proof, leaves for the reader to fill in.

    This size is a count of the formulas, lemmas, rules and assumptions that the step uses without showing them. Routine
    algebra, and the equations that are already `known`, cost nothing. Each method may raise TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools, known: Knowledge, options: SizeOptions) -> None:
        self._tools, self._known, self._options = tools, known, options
        self._nothing = Knowledge(tools, known.letters)
        # A given such as β₀ = 0 is part of the question, and is in every reader's mind.
        given = [(each, int(each.body.op != Op.NUM)) for each in tools.facts.formulas]
        self._formulas = [*[(each, 0) for each in reversed(known.formulas())], *given]

    def is_within_limit(self, equation: Term) -> bool:
        """True if the equation is found to follow from the known ones in a step of size at most the options' `limit`.

        The size counts the formulas, lemmas, rules and assumptions that a reader must supply.
        """
        limit = self._options.limit
        return any(self._size(version, limit) is not None for version in self._versions(equation))

    def of(self, equation: Term) -> int:
        """Return the size of a step: the fewest formulas, lemmas and rules found to give the equation.

        It is 0 if the equation follows from the known ones by routine algebra. Return the options' `limit` + 1 if no
        way within that limit is found.
        """
        least = self._options.limit + 1
        for version in self._versions(equation):
            if (size := self._size(version, least - 1)) is not None:
                least = size
        return least

    def _versions(self, equation: Term) -> Iterator[_Version]:
        """Yield the equation, and then versions with formulas put in: first those whose sides are most alike."""
        equation = self._tools.comparison.written_out(equation)
        waiting, seen = [_Version(equation, (), 0, equation)], {equation}
        for _ in range(_MOST_VERSIONS):
            if not waiting:
                return
            version = min(waiting, key=self._promise)
            waiting.remove(version)
            yield version
            for following in self._with_one_more_formula(version):
                if following.equation not in seen and signs_in(following.equation) <= _LARGEST_VERSION:
                    seen.add(following.equation)
                    waiting.append(following)

    def _promise(self, version: _Version) -> int:
        left, right = version.equation.args
        unlike = [name for name in left.names ^ right.names if self._tools.problem.setting.meaning(name)]
        return version.size + len(version.formulas) + 2 * len(unlike)

    def _with_one_more_formula(self, version: _Version) -> Iterator[_Version]:
        left, right = version.equation.args
        # What was written on both sides seldom needs a formula that the student has not given, except at the start.
        brought_in = version.equation.names - version.as_written.names
        names = (left.names ^ right.names) | brought_in if version.formulas else version.equation.names
        done = {each.head for each in version.formulas}
        for formula, size in self._formulas if len(done) < _MOST_FORMULAS else ():
            wanted = names if size else version.equation.names
            is_of_use = formula.head not in done and not wanted.isdisjoint(formula.head.names)
            if is_of_use and version.size + size <= self._options.limit:
                equation = put_in(formula, version.equation, self._tools.comparison)
                yield _Version(equation, (*version.formulas, formula), version.size + size, version.as_written)

    def _size(self, version: _Version, limit: int) -> int | None:
        """Return the size of the step by way of this version, or None if that is over the limit."""
        version = version._replace(size=version.size + self._brings_in_other_symbols(version))
        if version.size > limit:
            return None
        equation, least = version.equation, None
        if self._known.gives(equation):
            return version.size
        shown = self._shown_letters(equation)
        visible = [each for each in self._lemmas_about(equation) if self._is_visible(each, shown)]
        for level, size in self._levels(version, shown, visible):
            spare = (limit if least is None else least - 1) - version.size - size
            if spare >= 0 and (lemmas := self._lemmas_needed(version, level, visible, spare)) is not None:
                least = version.size + size + lemmas
        return least

    def _brings_in_other_symbols(self, version: _Version) -> bool:
        """True if the formulas bring in data, a weight or an estimate that the student has not written."""
        setting = self._tools.problem.setting
        written = version.as_written.names.union(self._options.in_sight, self._known.names)
        data = setting.random | setting.equations.keys()
        is_data_in_sight = (
            self._options.cites_results or self._options.names_assumptions or not data.isdisjoint(written)
        )
        models = [each.body for each in setting.equations.values()]
        is_data_in_sight |= any(_has_the_line(version.as_written, each, data) for each in models)
        new = version.equation.names - written - (data if is_data_in_sight else set())
        return any(name.slots or name in setting.definitions for name in new)

    def _shown_letters(self, equation: Term) -> set[Term]:
        """Return the sums, moments and symbols that the equation is about, also once what is known is put in."""
        remainders = [each.remainder(equation, ROUTINE) for each in (self._nothing, self._known)]
        shown = {letter for each in remainders for letter in each.atoms()}
        if self._options.cites_results and not self._tools.problem.setting.shapes:
            # The cited results may be put into an earned equation that shares a moment with this one.
            earned = [set(self._nothing.remainder(each, ROUTINE).atoms()) for each in self._known.equations[-2:]]
            shown = shown.union(*[each for each in earned if any(letter.op in MOMENTS for letter in each & shown)])
        return shown

    def _lemmas_about(self, equation: Term) -> list[Term]:
        names = equation.names | self._known.names | self._options.in_sight
        return [each for each in self._tools.facts.lemmas if each.args[0].names <= names | each.args[0].names & {"n"}]

    def _is_visible(self, lemma: Term, shown: set[Term]) -> bool:
        if self._tools.problem.setting.shapes:
            return lemma.args[0].op != Op.SYM and any(lemma.args[0].names <= each.names for each in shown)
        return self._is_about(lemma, ROUTINE, shown)

    def _is_about(self, lemma: Term, level: Level, letters: set[Term]) -> bool:
        """True if, at this level, the lemma's left side has some of these letters and no others but parameters."""
        variables = self._known.letters.variables(lemma.args[0], level)
        return bool(variables) and variables <= letters

    def _levels(self, version: _Version, shown: set[Term], visible: list[Term]) -> Iterator[tuple[Level, int]]:
        """Yield each level that may be used, with its size."""
        levels, options = self._tools.levels, self._options
        yield ROUTINE, 0
        if options.is_closing and version.size and not options.cites_results and not _shows_a_zero(version.as_written):
            return
        yield levels.rules, 1
        if all(MOMENTS.isdisjoint(each.ops) for each in shown):
            return
        left_to_do = self._known.remainder(version.equation, ROUTINE, visible).atoms()
        whole = [part for each in left_to_do for part in each.walk() if _is_moment_of_an_estimator(part)]
        data = self._tools.problem.setting.equations
        # The mean of β₁ + Σkᵢεᵢ may be seen at a glance, once the student has put in the model.
        is_in_errors = bool(data) and all(
            each.names.isdisjoint(data) for each in (*whole, *[formula.head for formula in version.formulas])
        )
        for level in levels.with_assumptions:
            if not (options.is_closing and whole and (level.has_second_moments or not is_in_errors)):
                yield level, 1 + level.assumptions - options.names_assumptions

    def _lemmas_needed(self, version: _Version, level: Level, visible: list[Term], spare: int) -> int | None:
        """Return the size of the lemmas with which the version follows at this level; None if it is over `spare`."""
        equation, known = version.equation, self._known
        if known.gives(equation, level):
            return 0
        for lemmas, size in self._choices_of_lemmas(version, level, visible, spare) if spare else ():
            if known.gives(equation, level, lemmas) and not self._prove_a_claim(version, level, lemmas):
                return size
        return None

    def _choices_of_lemmas(
        self, version: _Version, level: Level, visible: list[Term], spare: int
    ) -> Iterator[tuple[Sequence[Term], int]]:
        equation = version.equation
        if visible and self._options.counts_each_lemma:
            likeliest = sorted(visible, key=lambda each: each not in self._tools.facts.on_the_sheet)
            news = list(islice((each for each in likeliest if self._is_news(each, level)), _MOST_HIDDEN_LEMMAS))
            yield from ((chosen, size) for size in range(1, spare + 1) for chosen in combinations(news, size))
        elif visible:
            yield visible, 1
        if level is ROUTINE or self._tools.problem.setting.shapes:
            return
        letters = {atom for each in (self._known, self._nothing) for atom in each.remainder(equation, level).atoms()}
        hidden = [each for each in self._lemmas_about(equation) if each not in visible and not each.free]
        hidden = [each for each in hidden if self._is_about(each, level, letters) and self._is_news(each, level)]
        # Neither the term that is dropped nor the formula that gives it is in sight, in Σŷᵢeᵢ = β̂₁Σxᵢeᵢ.
        is_out_of_sight = version.size > 0 and not self._options.counts_each_lemma and MOMENTS.isdisjoint(equation.ops)
        points_to_results = self._options.cites_results or _shows_a_zero(version.as_written)
        if is_out_of_sight or not (points_to_results or self._options.names_assumptions):
            hidden = [each for each in hidden if each.args[1] is not ZERO]
        hidden = hidden[:_MOST_HIDDEN_LEMMAS]
        if not hidden or not self._known.gives(equation, level, [*visible, *hidden]):
            return
        most = spare if points_to_results else 1
        for size in range(1, spare + 1):
            if size <= most:
                yield from ((chosen, size) for chosen in combinations(hidden, size))
            if visible and 1 <= size - 1 <= most:
                yield from (([*visible, *chosen], size) for chosen in combinations(hidden, size - 1))

    def _is_news(self, lemma: Term, level: Level) -> bool:
        return not self._known.gives(lemma, level)

    def _prove_a_claim(self, version: _Version, level: Level, lemmas: Sequence[Term]) -> bool:
        """True if the version's formulas and these lemmas prove a whole claim, and the step is not just their use."""
        if not version.formulas and self._nothing.gives(version.equation, level, lemmas):
            return False
        for claim in map(self._tools.comparison.written_out, self._options.claims):
            spelled = claim
            for formula in version.formulas:
                spelled = put_in(formula, spelled, self._tools.comparison)
            if self._nothing.gives(spelled, level, lemmas) and not self._nothing.gives(spelled, level):
                return True
        return False


def _shows_a_zero(equation: Term) -> bool:
    """True if a zero is written within a side, as in β₀ · 0 + β₁ · 1, which shows what was used."""
    return any(side is not ZERO and ZERO in side.walk() for side in equation.args)


def _has_the_line(term: Term, model: Term, data: Set[str]) -> bool:
    """True if the term has the fixed part of the model, such as β₀ + β₁xᵢ, written out."""
    return any(part.op == Op.ADD and part.free and part.names == model.names - data for part in term.walk())


def _is_moment_of_an_estimator(term: Term) -> bool:
    """True for the moment of something that is made of several observations, such as Var(Σkᵢyᵢ) or E[yₙ − y₁]."""
    arguments = term.args[: 2 if term.op == Op.COV else 1] if term.op in MOMENTS else ()
    return any(not each.free and each.op != Op.SYM for each in arguments)
