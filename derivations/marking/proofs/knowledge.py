"""A growing list of equations, and what follows from them at each level of reasoning."""

from collections.abc import Sequence

from derivations.kernel.scalar.ratio import Ratio
from derivations.marking.proofs.elimination import Equations, Letters
from derivations.marking.proofs.levels import ROUTINE, Level
from derivations.marking.proofs.substitutions import Formula, formulas_in
from derivations.marking.proofs.tools import ProblemTools
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.shapes.errors import ShapeError
from derivations.terms.term import Term, equal, node, total

_WORK_FOR_A_TEST, _MOST_MATRIX_PREMISES = 100, 6


class Knowledge:
    """A growing list of equations that a student's proof has established, which can be asked what follows from them.

    Each method may raise TooMuchWorkError.
    """

    def __init__(self, tools: ProblemTools, letters: Letters, equations: Sequence[Term] = ()) -> None:
        self._tools, self.letters = tools, letters
        self.equations: list[Term] = []
        # The right side of the first equation that has each left side.
        self._next_line: dict[Term, Term] = {}
        # For each level: how many of the equations have been solved at it, and the result.
        self._solved: dict[Level, tuple[int, Equations]] = {}
        # The same with some lemmas solved too, by the level, the number of equations and the lemmas.
        self._with_lemmas: dict[tuple[Level, int, tuple[Term, ...]], Equations] = {}
        for equation in equations:
            self.add(equation)

    @property
    def names(self) -> frozenset[str]:
        """The names of all the symbols that occur in the equations recorded so far."""
        return frozenset[str]().union(*[each.names for each in self.equations])

    def add(self, equation: Term) -> None:
        """Record an equation as known, unless it is known already or is mere school algebra.

        One with a single free index is also recorded summed over that index. Where a claim is about a mean, the
        expectations of the two sides may be recorded as equal too.
        """
        comparison, setting = self._tools.comparison, self._tools.problem.setting
        equation = comparison.written_out(equation)
        self._next_line.setdefault(*equation.args)
        # A bracket of matrices is one letter, so the step that multiplies it out is needed to join two lines.
        key = comparison.form if setting.shapes else comparison.value
        if len(set(map(key, equation.args))) == 1 or equation in self.equations:
            return
        self.equations.append(equation)
        if len(equation.free) == 1:
            [index] = equation.free
            self.equations.append(equation.with_args([total(side, index, setting.size) for side in equation.args]))
        elif self._is_worth_its_expectation(equation):
            self.equations.append(equation.with_args([node(Op.E, side) for side in equation.args]))

    def _is_worth_its_expectation(self, equation: Term) -> bool:
        """True if a claim is about a mean, and the equation is of random numbers and is no formula for a symbol."""
        problem = self._tools.problem
        if problem.setting.shapes or not any(Op.E in goal.ops for goal in problem.goals):
            return False
        is_random = problem.setting.is_random(equation)
        return is_random and not equation.free and equation.args[0].op != Op.SYM and MOMENTS.isdisjoint(equation.ops)

    def formulas(self) -> list[Formula]:
        """Return the substitutions that the recorded equations give: each solved for a defined symbol or for a moment.

        For a chain a = b = c there is a formula for a from b, and another from its last line c.
        """
        found = []
        for equation in self.equations:
            left, right = equation.args
            own = list(formulas_in(equation, self._tools.problem.setting))
            last = self.last_line_from(right) if own else right
            found += [*own, *formulas_in(equal(left, last), self._tools.problem.setting)]
        return list(dict.fromkeys(found))

    def last_line_from(self, line: Term) -> Term:
        """Follow the recorded equations from the expression `line`, left side to right side, and return where they end.

        If a = b and b = c are recorded, a gives c. Return `line` itself if it is the left side of none.
        """
        for _ in self._next_line:
            line = self._next_line.get(self._tools.comparison.written_out(line), line)
        return line

    def remainder(self, equation: Term, level: Level, lemmas: Sequence[Term] = ()) -> Ratio:
        """Return the numerator of the equation's left − right, reduced by the recorded equations and these `lemmas`.

        It is zero if the equation follows from them. `level` says which rules and assumptions simplify each side first.
        The lemmas are not recorded.
        """
        form = self._tools.levels.form
        count, solved = self._solved.get(level, (0, Equations(self.letters)))
        self._tools.work.spend(_WORK_FOR_A_TEST * (1 + len(self.equations) - count + len(lemmas)))
        solved = solved.with_equations(form(each, level) for each in self.equations[count:])
        self._solved[level] = len(self.equations), solved
        key = level, len(self.equations), tuple(lemmas)
        if key not in self._with_lemmas:
            self._with_lemmas[key] = solved.with_equations(form(each, level) for each in lemmas)
        return self._with_lemmas[key].remainder(form(equation, level))

    def gives(self, equation: Term, level: Level = ROUTINE, lemmas: Sequence[Term] = ()) -> bool:
        """True if the equation is found to follow from the recorded equations and these extra `lemmas`.

        `level` says which rules and assumptions may be used. The default allows only elementary algebra, and taking
        constants out of sums and moments. Neither the equation nor the lemmas are recorded.
        """
        follows = self._tools.consequences.in_setting
        if self._are_joined(equation):
            return True
        if level.setting is None or not self._tools.problem.setting.shapes:
            rest = self.remainder(equation, level, lemmas)
            # Whether two indices may be equal, as 1 and n, depends on where the equation is defined.
            if level.setting and any(each.op == Op.DELTA for each in rest.atoms()):
                return follows(equation, level.setting, *lemmas)
            return not rest
        if any(not self.remainder(each, ROUTINE, lemmas) for each in self._premultiplied(equation)):
            return True
        # An equation of matrices may be multiplied on either side, which takes the kernel's rewriting of products.
        related = [each for each in self.equations if Op.DIFF not in each.ops and each.names & equation.names]
        premises = [each for each in related if not follows(each, level.setting)][-_MOST_MATRIX_PREMISES:]
        # The kernel may lose its way among several premises, so those that bring in no symbol are tried alone.
        alone = [each for each in premises if each.names <= equation.names]
        choices = dict.fromkeys([(), tuple(alone), tuple(premises)])
        return any(follows(equation, level.setting, *each, *lemmas) for each in choices)

    def _are_joined(self, equation: Term) -> bool:
        """True if a chain of the recorded equations leads from one side of this equation to the other."""
        value = self._tools.comparison.value
        start, end = map(value, equation.args)
        links, reached = [set(map(value, each.args)) for each in self.equations], {start}
        while touching := [each for each in links if each & reached and each - reached]:
            reached = reached.union(*touching)
        return start != end and end in reached

    def _premultiplied(self, equation: Term) -> list[Term]:
        """Return the equivalent equations that have an invertible matrix, such as X′X, before each side."""
        dimensions = self._tools.levels.algebra.dimensions
        try:
            rows = dimensions(equation.args[0])[0]
        except ShapeError:
            return []
        fitting = [each for each in self._tools.facts.invertible if dimensions(each)[1] == rows]
        return [equation.with_args([each * side for side in equation.args]) for each in fitting]
