"""The levels of reasoning that a step may need, and the form that a term has at each."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from derivations.kernel.normaliser import Normaliser
from derivations.kernel.work_limits import BudgetSpentError, OutOfReachError, UndefinedError, WorkBudget
from derivations.marking.judge import holds
from derivations.marking.problem import ProofProblem
from derivations.marking.proofs.comparison import Comparison, mean_as_sum
from derivations.marking.work import AnswerWork
from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import Product, is_full_sum
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import ZERO, Term, add, equal, num, sym

_WORK_FOR_A_FORM, _MOST_WORK_FOR_A_FORM = 600, 60_000
_ABOUT_PAIRS = ("uncorrelated", "independent", "unrelated", "apart")


@dataclass(frozen=True, eq=False)
class Level:
    """A level of reasoning: which rules and assumptions may be used to check a step of a student's proof.

    With a `setting`, the prover may use its general rules and all that this setting assumes. With None, only elementary
    or routine algebra is used.
    """

    setting: Setting | None
    # How many kinds of assumption about the errors it has.
    assumptions: int = 0
    # True if it can work out variances and covariances, and not only means.
    has_second_moments: bool = False


# School algebra alone; and with it, taking constants out of sums and moments, and writing n x̄ for Σxᵢ.
SCHOOL, ROUTINE = Level(None), Level(None)


def bare_setting(problem: ProofProblem) -> Setting:
    """Return a copy of the problem's setting with no assumptions, and with symbols such as β̂₁, eᵢ and kᵢ undefined.

    Only the general rules of algebra, sums and moments then apply. Names of sums, such as Sxx, keep their definitions.
    What was random stays random, and matrices keep their shapes.
    """
    setting = problem.setting
    heads = [each.head for each in setting.definitions.values() if each.head not in problem.named_sums]
    data = [each.head for each in setting.equations.values()]
    random = {head.data for head in (*heads, *data) if setting.is_random(head)}
    bare = replace(
        problem.with_arbitrary([head.data for head in heads]), assumptions=(), random=setting.random | random
    )
    # A weight that depends on random regressors alone is arbitrary, but is known once they are given.
    given = sorted(
        {name for fact in setting.assumptions for each in fact.given for name in each.names} & setting.random
    )
    weights = [
        Definition(head, sym("weight " + head.data, *head.args) * sym(given[0], *head.args))
        for head in heads
        if len(head.args) == 1 and given and given[0].slots == 1
        if {*given} >= setting.names_used_by(head) & setting.random > set()
    ]
    return replace(bare.defining(*weights), random=bare.random - {each.head.data for each in weights})


class Levels:
    """The levels of reasoning that a step may need in one problem, and the simplified form of a term at each.

    Above routine algebra come the `rules` for sums, moments and matrices, and then those `with_assumptions` about the
    errors. At every level the estimates and the weights are arbitrary, so nothing is known of Σkᵢ or β̂₁.
    """

    def __init__(self, problem: ProofProblem, comparison: Comparison, work: AnswerWork) -> None:
        self._problem, self.comparison, self._work = problem, comparison, work
        self.algebra, self._bare = Algebra(problem.setting), bare_setting(problem)
        self.rules = Level(self._bare)
        self.with_assumptions = (
            Level(self._assuming_all_but("variance", "normal", *_ABOUT_PAIRS), 1),
            Level(self._assuming_all_but(*_ABOUT_PAIRS), 1, has_second_moments=True),
            Level(self._assuming_all_but("variance"), 1, has_second_moments=True),
            Level(self._assuming_all_but(), 2, has_second_moments=True),
        )
        self._routine = cache(self._with_constants_out)
        # A claim such as Var(aX + b) = a² Var(X) is about taking constants out, so there that is no routine.
        self._takes_constants_out = not any(
            len({comparison.value(self._routine(comparison.written_out(side))) for side in goal.args}) == 1
            for goal in problem.goals
        )

    def _assuming_all_but(self, *kinds: str) -> Setting:
        """Return the setting with the assumptions of other kinds. Of the givens, only those such as n > 2 are kept."""
        setting = self._problem.setting
        facts = [each for each in setting.assumptions if each.kind not in (*kinds, "constraint")]
        facts += [
            each
            for each in setting.assumptions
            if each.kind == "constraint" and each.value and each.value.names == setting.size.names
        ]
        return self._bare.assuming(*facts)

    def form(self, term: Term, level: Level) -> Term:
        """Return the term simplified with just the rules and assumptions that this level of reasoning allows.

        Names of sums, such as Sxx, are always written out. The routine level also takes constants out of sums and
        moments, and a level with a setting gives the prover's normal form. An equation is simplified side by side.
        Raises TooMuchWorkError if the answer's work is used up.
        """
        if term.op == Op.EQ:
            return term.with_args([self.form(side, level) for side in term.args])
        term = self.comparison.written_out(term)
        if level.setting is None:
            return self._routine(term) if level is ROUTINE and self._takes_constants_out else term
        return self._work.result_of(_normal_form, term, level.setting)

    def is_parameter(self, letter: Term) -> bool:
        """True for a symbol such as n, σ or β₁, which has no index and no definition."""
        return letter.op == Op.SYM and not letter.args and self._problem.setting.meaning(letter.data) is None

    def is_zero(self, term: Term) -> bool:
        """True if the term is zero under all the problem's assumptions."""
        return self._work.result_of(holds, equal(term, ZERO), self._problem.setting)

    def _with_constants_out(self, term: Term) -> Term:
        """Return the term with means written as sums, and with constants taken out of each sum and moment."""
        if term.op == Op.MEAN:
            return self._routine(mean_as_sum(term))
        if term.op == Op.SYM or not term.args:
            return term
        term = term.with_args(map(self._routine, term.args))
        if is_full_sum(term):
            constant, varying = self._split(term.args[0], term)
            return constant * (term.with_args([varying, *term.args[1:]]) if varying.free else varying * term.args[3])
        return self._moment_with_constants_out(term) if term.op in MOMENTS else term

    def _moment_with_constants_out(self, moment: Term) -> Term:
        count = 2 if moment.op == Op.COV else 1
        algebra, factor, shift, arguments = self.algebra, num(1), ZERO, []
        for argument in moment.args[:count]:
            summands = [algebra.multiplied(each) for each in algebra.summands(argument, False)]
            random = [each for each in summands if self._varies(each, moment)]
            shift = add(*[each for each in summands if each not in random])
            constant, varying = self._split(add(*random), moment)
            factor *= constant**2 if moment.op == Op.VAR else constant
            arguments.append(varying)
        scaled = factor * moment.with_args([*arguments, *moment.args[count:]])
        return scaled + shift if moment.op == Op.E else scaled

    def _varies(self, term: Term, under: Term) -> bool:
        """True if the term is no constant for this sum or moment."""
        if under.op == Op.SUM:
            return under.args[1] in term.free
        if term.op in MOMENTS:
            return len(term.args) > (2 if term.op == Op.COV else 1)
        if term.op in (Op.SYM, Op.ALL):
            return self._bare.is_random(term)
        return any(self._varies(arg, under) for arg in term.args)

    def _split(self, body: Term, under: Term) -> tuple[Term, Term]:
        """Return a constant and the rest, whose product is the body. Bodies that differ by a number have one rest."""
        algebra = self.algebra
        product = algebra.merged(algebra.product(body), True)
        fixed = tuple(pair for pair in product.powers if not self._varies(pair[0], under))
        rest = Product(1, tuple(pair for pair in product.powers if pair not in fixed), product.word)
        constant, varying = algebra.multiplied(Product(product.scale, fixed)), algebra.multiplied(rest)
        brackets = [base for base in rest.bases if base.op == Op.ADD]
        if not brackets:
            return constant, varying
        scales = {Fraction(each.scale) for each in algebra.summands(varying, False)}
        scale = min(
            (num(sign * each) for each in scales for sign in (1, -1)),
            key=lambda each: self.comparison.fingerprint(varying / each),
            default=num(1),
        )
        return constant * scale, varying / scale


def _normal_form(term: Term, setting: Setting) -> tuple[Term, int]:
    """Return the kernel's normal form of the term, or else the term itself, and the work that took."""
    budget = WorkBudget(_MOST_WORK_FOR_A_FORM)
    try:
        normaliser = Normaliser(setting, budget)
        normaliser.prepare(term)
        form = normaliser.value(term).term()
    except (BudgetSpentError, OutOfReachError, UndefinedError):
        form = term
    return form, budget.spent + _WORK_FOR_A_FORM
