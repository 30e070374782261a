"""Use earlier equations as a reader would: solve each for one symbol, and put the solution in everywhere.

A constraint acts only on the outermost polynomial of a claim. A solution also reaches inside exp, log and inverses.
"""

from collections.abc import Iterator
from dataclasses import replace

from derivations.notes.facts import PremiseFact
from derivations.notes.parsing.term_forms import has_matrices, has_moments
from derivations.notes.scope.interpretation import Dependency, Interpretation
from derivations.notes.scope.solutions import Solution, linear_solutions
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.setting import Assumption, Definition, Setting, is_definable
from derivations.terms.term import ZERO, Term, equal, node, with_customary_indices


def with_lemmas_solved(reading: Interpretation, may_have_matrices: bool) -> Interpretation:
    """Return a step's interpretation with each earlier equation that it uses solved for a symbol, as a definition.

    An equation that cannot be solved stays a constraint. The report cites the equation as written in either case. If
    `may_have_matrices`, only an equation with a lone symbol on one side is solved.
    """
    setting, dependencies = reading.setting, dict(reading.dependencies)
    for key, dependency in reading.dependencies.items():
        is_lemma = isinstance(dependency.fact, PremiseFact) and dependency.fact.kind == "lemma"
        if not (is_lemma and isinstance(key, Assumption) and key.value):
            continue
        others = setting.without(key)
        solutions = _solutions(key.value, others, reading.claims[0], may_have_matrices)
        if solution := next((each for each in solutions if _can_define(each, others)), None):
            name = solution.head.data
            shapes = {other: shape for other, shape in others.shapes.items() if other != name}
            setting = replace(others.defining(Definition(solution.head, solution.body)), shapes=shapes)
            dependencies[name] = dependencies.pop(key)
            if solution.divisor.names:
                condition = to_text(node(Op.NE, with_customary_indices(solution.divisor), ZERO))
                dependencies[condition] = Dependency(condition, "guess")
    return replace(reading, setting=setting, dependencies=dependencies)


def _can_define(solution: Solution, setting: Setting) -> bool:
    """True if the solved symbol is so far arbitrary, and its solution does not lead back to it."""
    head, body = solution.head, solution.body
    if not is_definable(head) or setting.meaning(head.data) or head.data in setting.size.names:
        return False
    has_a_law = any(subject.data == head.data for fact in setting.assumptions for subject in fact.subjects)
    return not has_a_law and body.free <= head.free and head.data not in setting.names_used_by(body)


def _solutions(equation: Term, setting: Setting, claim: Term, may_have_matrices: bool) -> Iterator[Solution]:
    """Yield the ways to solve the equation, the most useful first."""
    left, right = equation.args
    as_written = [Solution(left, right), Solution(right, left)]
    if Op.LOG not in (left.op, right.op):
        yield from as_written
    is_plain = not any(has_matrices(term) or has_moments(term) for term in (equation, claim))
    if is_plain and not (may_have_matrices or setting.has_matrices):
        yield from linear_solutions(_without_logarithm(equation), setting, claim)
    yield from as_written


def _without_logarithm(equation: Term) -> Term:
    """Return a = exp(b) for log(a) = b, on whichever side the logarithm is. Any other equation is unchanged."""
    for side, other in (equation.args, equation.args[::-1]):
        if side.op == Op.LOG:
            return equal(side.args[0], node(Op.EXP, other))
    return equation
