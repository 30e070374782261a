"""The second-order condition, by Sylvester's criterion."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

from derivations import prover
from derivations.steps.algebra.closed_forms import shortest_form
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.signs import why_not_negative
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step, listed
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.steps.optimisation.statistics import with_central_moments
from derivations.steps.proving import NotShownError
from derivations.steps.rules import apply_until_done, differentiation_rules, sample_means, sums
from derivations.steps.rules.calculus import depends, with_values
from derivations.steps.search import LEAP
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.term import ZERO, Term, equal, node


def second_order(
    builder: DerivationBuilder,
    objective: OptimisationProblem,
    name: Term,
    gradient: Sequence[Term],
    solution: Mapping[Term, Term],
    bounded: bool,
) -> None:
    """Add the steps that check, by the Hessian's leading minors, that a stationary point is a minimum or a maximum.

    `name` is the symbol for the objective, such as Q. `gradient` has its first derivatives, and `solution` maps each
    unknown to its value at the point. `bounded` says whether an inequality restricts the variables.

    A sign that is not proved is stated as a proviso. A sign that is proved wrong raises NotShownError. Its verdict is
    "refuted" if the Hessian is constant and `bounded` is False, and otherwise "undecided".
    """
    context, over = builder.context, objective.over
    hessian = _hessian(builder, name, over, gradient)
    local = any(depends(entry, variable, context) for entry in hessian.values() for variable in over)
    if local and len(over) == 1 and _by_the_sign_of_each_term(builder, objective, hessian[over[0], over[0]]):
        return
    if local and len(over) > 1:
        hessian = _at_the_solution(builder, name, hessian, dict(zip(over, solution.values(), strict=True)))
    minors = [
        _minor([[hessian[a, b] for b in over[:order]] for a in over[:order]]) for order in range(1, len(over) + 1)
    ]
    for variable, value in zip(over, solution.values(), strict=True):
        minors = [with_values(minor, {variable: value}, context) for minor in minors]
    values = [shortest_form(minor, context) if local or at else minor for at, minor in enumerate(minors)]
    values = [with_central_moments(value, context) for value in values]
    subject = "the second derivative is" if len(over) == 1 else "the leading minors of the matrix of these are"
    worked = not all(map(context.alike, minors, values))
    if local or len(over) > 1:
        shown = listed((value,) for value in values)
        say = builder.announce if worked else builder.add_passage
        say((f"At the solution {subject} " if local else f"So {subject} ", *shown, ", since" if worked else "."))
    for minor, value in zip(minors, values, strict=True):
        expanded = [Step(minor, value, ("expand the determinant, and write it in centred sums",))]
        builder.add_passage((), expanded if minor.op == Op.DET else builder.find_steps(minor, value))
    _conclude(builder, objective, values, local, bounded)


def _by_the_sign_of_each_term(builder: DerivationBuilder, objective: OptimisationProblem, second: Term) -> bool:
    """Conclude from a second derivative such as -k/p² - m/(1 - p)², without putting the solution in. True if so.

    Each term must have the right sign but for a constant factor, and the conclusion is conditional on those factors.
    """
    context, (variable,) = builder.context, objective.over
    parts = [context.merged(part) for part in context.summands(second)]
    split = [part.split_by(lambda base: depends(base, variable, context))[:2] for part in parts]
    if len(parts) < 2 or any((part.scale < 0) != objective.maximise for part in parts):
        return False
    if any(power % 2 or power > 0 for _, varying in split for _, power in varying.powers):
        return False
    factors = [context.multiplied(constant._replace(scale=1)) for constant, _ in split]
    needed = [node(Op.GT, each, ZERO) for each in factors if not context.holds(node(Op.GT, each, ZERO))]
    setting = builder.supposing(*needed)
    claim = node(Op.LE if objective.maximise else Op.GE, second, ZERO)
    if not prover.holds(claim, setting) or prover.contradiction(claim, setting):
        return False
    sign, best = ("negative", "maximum") if objective.maximise else ("positive", "minimum")
    opening: Reason = ("If ", *listed((each,) for each in needed), ", then each") if needed else ("Each",)
    builder.add_passage((*opening, f" term is {sign}, so the solution is a local {best}."))
    return True


def _hessian(
    builder: DerivationBuilder, name: Term, over: Sequence[Term], gradient: Sequence[Term]
) -> dict[tuple[Term, Term], Term]:
    hessian, context = {}, builder.context
    words: Reason = ("For the second-order condition, differentiate again.",)
    for (a, slope), (b, _) in combinations_with_replacement(zip(over, gradient, strict=True), 2):
        start, again = node(Op.DIFF, node(Op.DIFF, name, a), b), node(Op.DIFF, slope, b)
        value = apply_until_done(
            again, [*differentiation_rules(b, context), sample_means.deviations_vanish, sums.term_by_term], context
        )[-1].right
        steps = [
            Step(start, again, ("from", Lemma(ABOVE, equal(start.args[0], slope)))),
            Step(again, value, ("differentiate term by term",)),
        ]
        builder.add_passage(words, steps)
        hessian[a, b], hessian[b, a], words = value, value, ()
    return hessian


def _at_the_solution(
    builder: DerivationBuilder, name: Term, hessian: Mapping[tuple[Term, Term], Term], solution: Mapping[Term, Term]
) -> dict[tuple[Term, Term], Term]:
    """Return the second derivatives at the solution, each in its shortest form, and add the steps to those."""
    values: dict[tuple[Term, Term], Term] = {}
    for a, b in combinations_with_replacement(solution, 2):
        entry = hessian[a, b]
        for variable, value in solution.items():
            entry = with_values(entry, {variable: value}, builder.context)
        values[a, b] = values[b, a] = shortest = shortest_form(entry, builder.context)
        if not builder.context.alike(entry, shortest):
            derivative = node(Op.DIFF, node(Op.DIFF, name, a), b)
            builder.add_passage(("At the solution, ", derivative, " is"), builder.find_steps(entry, shortest))
    return values


def _minor(rows: Sequence[Sequence[Term]]) -> Term:
    if len(rows) == 2:
        diagonal = Term(Op.MUL, (rows[0][0], rows[1][1]))
        return diagonal if rows[0][1] is ZERO else diagonal - rows[0][1] ** 2
    entries = [entry for row in rows for entry in row]
    return entries[0] if len(rows) == 1 else node(Op.DET, node(Op.MATRIX, *entries, data=len(rows)))


def _positivity_needed(
    builder: DerivationBuilder, objective: OptimisationProblem, claims: Sequence[Term]
) -> list[Term] | None:
    """What must be taken to be positive, if anything, for the kernel to prove the claims."""
    names = frozenset().union(*[claim.names for claim in claims]) - builder.setting.shapes.keys()
    names -= builder.setting.fixed | builder.setting.random
    letters = [p for p in objective.function.walk() if p.op == Op.SYM and p.data in names]
    choices = [[], *[[node(Op.GT, letter, ZERO)] for letter in letters if not builder.setting.meaning(letter.data)]]
    for choice in choices:
        setting = builder.supposing(*choice)
        # What contradicts the givens would prove anything.
        if all(prover.holds(claim, setting) for claim in claims) and not prover.contradiction(claims[0], setting):
            return choice
    return None


def _conclude(
    builder: DerivationBuilder, objective: OptimisationProblem, minors: Sequence[Term], local: bool, bounded: bool
) -> None:
    """Add the conclusion. Weights and penalties are taken to be positive where the signs need that, and it says so."""
    best = "maximum" if objective.maximise else "minimum"
    kind = f"a local {best}" if local else f"the {best}"
    signs = [Op.LT if objective.maximise and at % 2 == 0 else Op.GT for at in range(len(minors))]
    claims = [node(sign, minor, ZERO) for sign, minor in zip(signs, minors, strict=True)]
    weakened = [node(Op.LE if claim.op == Op.LT else Op.GE, *claim.args) for claim in claims]
    if local and any(builder.context.holds(equal(minor, ZERO)) for minor in minors):
        raise builder.undecided(objective.function, "the second derivatives do not settle what the stationary point is")
    if (needed := _positivity_needed(builder, objective, weakened)) is not None:
        for minor in minors if local else ():
            builder.check(equal(minor / minor, 1))  # The test says nothing where it is zero.
        shown = _signs_shown(builder, weakened, needed)
        opening: Reason = ("If ", *needed, ", then wherever") if needed and not shown else ("Wherever",)
        sign = "negative" if signs == [Op.LT] else "positive" if Op.LT not in signs else "alternate in sign"
        verb = ("this is " if len(minors) == 1 else "they are " if Op.LT not in signs else "they ") + sign
        none = ", it is not zero. So" if len(minors) == 1 else ", none is zero. So"
        builder.add_passage(
            (*opening, f" the solution is defined{none if shown else ''} {verb}, and the solution is {kind}.")
        )
        return
    for claim in claims:
        if builder.context.holds(wrong := node(Op.LE if claim.op == Op.GT else Op.GE, *claim.args)):
            why = f"the second-order condition fails, since {to_text(wrong)}"
            if local or bounded:
                raise builder.undecided(objective.function, f"{why}; a {best} on a boundary is not sought")
            raise _no_optimum(builder, objective, why)
    builder.add_passage((f"The solution is {kind} provided that ", *listed((claim,) for claim in claims), "."))


def _signs_shown(builder: DerivationBuilder, claims: Sequence[Term], needed: Sequence[Term]) -> bool:
    """Give the reason for each sign, if there are several. Returns whether it did."""
    if len(claims) == 1:
        return False
    setting = builder.supposing(*needed)
    context = RuleContext(setting)
    steps = []
    for claim in [claim for claim in claims if claim.names]:
        why = why_not_negative(claim.args[0] if claim.op == Op.GE else context.multiplied(-claim.args[0]), context)
        steps.append(Step(claim.args[0], ZERO, why or LEAP, claim.op, leap=not why))
    if steps:
        builder.add_passage(("If ", *needed, ", then") if needed else ("Their signs are known:",), steps, setting)
    return bool(steps)


def _no_optimum(builder: DerivationBuilder, objective: OptimisationProblem, why: str) -> NotShownError:
    """Return the error that refutes an optimum, where the second derivatives are constant and have the wrong sign."""
    reason = f"it has no single {'maximum' if objective.maximise else 'minimum'}: {why}"
    return NotShownError(prover.Result("refuted", objective.function, builder.setting, reason))


def second_order_of_vector(
    builder: DerivationBuilder, objective: OptimisationProblem, slope: Term, solution: Term
) -> None:
    """Add a sentence on the second-order condition for a quadratic objective in one vector, whose gradient is `slope`.

    `solution` must start with an inverse, as (X'X)⁻¹X'y does. Raises NotShownError if the curvature has the wrong sign.
    """
    gram = builder.context.product(solution).word[0].args[0]
    rising = next(part.scale > 0 for part in builder.context.summands(slope) if part.word[-1] is objective.over[0])
    best = "maximum" if objective.maximise else "minimum"
    needed = _positivity_needed(builder, objective, [node(Op.GE, gram, ZERO)])
    if needed is not None and rising == objective.maximise:
        why = f"the second-order condition fails, since {to_text(gram)} is positive semidefinite"
        raise _no_optimum(builder, objective, why + "".join(f" when {to_text(each)}" for each in needed))
    words = (f"The matrix of second derivatives is a {'positive' if rising else 'negative'} multiple of ", gram)
    if needed is None:
        sign = "negative" if objective.maximise else "positive"
        builder.add_passage((*words, f". The solution is the {best} provided that it is {sign} definite."))
    else:
        when: Reason = (" when ", *needed) if needed else ()
        builder.add_passage(
            (*words, ", which is positive semidefinite", *when, f" and has an inverse. So this is the {best}.")
        )
