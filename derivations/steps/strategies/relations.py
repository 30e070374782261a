"""Showing a relation: an equality as one chain, an inequality through a difference whose form shows its sign."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from derivations import prover
from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.algebra.context import RuleContext, stated
from derivations.steps.algebra.products import is_full_sum, positive_first
from derivations.steps.algebra.signs import why_not_negative
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step
from derivations.steps.optimisation.normal_equations import NormalEquations
from derivations.steps.search import LEAP
from derivations.steps.search.chains import split_at_the_second_chain
from derivations.steps.strategies.differences import REVERSED, candidate_differences
from derivations.steps.strategies.laws import derive_law
from derivations.steps.strategies.preparation import prepare_for
from derivations.steps.strategies.reduced_form import solve_for_reduced_form
from derivations.steps.strategies.restricted_fit import compare_with_restricted_fit
from derivations.terms.operators import LAW_RELATIONS, MOMENTS, Op, Operator
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, ZERO, Term, equal, node, substitute, sym, total


def derive_relation(
    builder: DerivationBuilder, claim: Term, signed_form: Term | None = None, words: Reason = ()
) -> None:
    """Prove the claim, add its step-by-step derivation to the builder, and record it as a result.

    The claim is an equation, an inequality, or a statement of a distribution or of independence. `words` is the opening
    sentence. `signed_form` is a hint for an inequality: the larger side less the smaller, in a form that shows its
    sign, such as a sum of squares. Raises NotShownError unless the claim is proved.
    """
    if claim.op in LAW_RELATIONS:
        derive_law(builder, claim, words)
        builder.conclude(claim)
        return
    solve_for_reduced_form(builder, claim)
    result = builder.check(claim)
    prepare_for(builder, claim)
    if unknowns := _unknown_vectors(claim, builder.context):
        _by_elimination(builder, claim, unknowns)
    elif solvable := _solvable_given(claim, builder.context):
        _by_solving(builder, claim, *solvable)
    elif system := _simultaneous_pair(claim, builder.context):
        _by_solving(builder, claim, system[0], claim.args[0], system[1:])
    elif claim.op == Op.EQ:
        _equality(builder, claim, words)
    else:
        _inequality(builder, result, signed_form, words)
    builder.conclude(claim)


def _equality(builder: DerivationBuilder, claim: Term, words: Reason) -> None:
    """Add one chain from either side of the equation to the other, or a chain from each side to the same line."""
    found = builder.find_steps(*claim.args, either_way=True)
    if any(step.leap for step in found) and _errors_from_the_data(builder, claim):
        found = builder.find_steps(*claim.args, either_way=True)
    steps, others = split_at_the_second_chain(found, builder.context)
    if others:
        steps, others = _to_the_first_shared_line(steps, others, builder.context)
        builder.add_passage((*words, " the left-hand side is") if words else ("The left-hand side is",), steps)
        builder.add_passage(("The right-hand side comes to the same:",), others)
        return
    if steps and steps[0].left is not claim.args[0]:
        words = (*words, " start from the right-hand side:") if words else ("Start from the right-hand side.",)
    same = builder.context.alike(*map(builder.notation.written, claim.args))
    builder.add_passage(("The two sides of ", claim, " are the same, up to their order.") if same else words, steps)


def _to_the_first_shared_line(
    one: list[Step], other: list[Step], context: RuleContext
) -> tuple[list[Step], list[Step]]:
    """Return two chains that end on the same line, each cut off where they first agree."""
    ends = [(i, j) for i, a in enumerate(one, 1) for j, b in enumerate(other, 1) if context.alike(a.right, b.right)]
    i, j = min(ends, key=sum, default=(len(one), len(other)))
    return one[:i], other[:j]


def _unknown_vectors(claim: Term, context: RuleContext) -> list[Term]:
    """If it solves the given equations for a vector, as in Frisch–Waugh–Lovell, the vectors to solve for in turn."""
    wanted, setting = claim.args[0], context.setting
    equations = [relation for relation in setting.constraints if relation.op == Op.EQ and context.is_matrix(relation)]
    known = setting.names_used_by(claim.args[1]) | setting.definitions.keys()
    vectors = [part for each in equations for part in each.walk() if part.op == Op.SYM and part.data not in known]
    vectors = [
        each for each in dict.fromkeys(vectors) if context.is_matrix(each) and context.dimensions(each)[1] is ONE
    ]
    fits = claim.op == Op.EQ and wanted in vectors and len(vectors) == len(equations) == len(setting.constraints)
    return sorted(vectors, key=lambda each: each is wanted) if fits else []


def _solvable_given(claim: Term, context: RuleContext) -> tuple[Assumption, Term] | None:
    """For a reduced form, return the one given equation between numbers, and the unknown that it settles."""
    setting = context.setting
    facts = [fact for fact in setting.assumptions if fact.kind == "constraint" and stated(fact).op == Op.EQ]
    if claim.op != Op.EQ or claim.args[0].op != Op.SYM or len(facts) != 1 or setting.shapes:
        return None
    used = setting.names_used_by(stated(facts[0]))
    unknowns = used - setting.names_used_by(claim.args[1]) - setting.definitions.keys()
    is_plain = not any(name.slots for name in used) and MOMENTS.isdisjoint(stated(facts[0]).ops | claim.ops)
    fits = is_plain and len(unknowns) == 1 and unknowns <= setting.names_used_by(claim.args[0])
    return (facts[0], sym(min(unknowns))) if fits else None


def _simultaneous_pair(claim: Term, context: RuleContext) -> list[Assumption]:
    """For the reduced form of y₁, return the givens for y₁ and for y₂, if each has the other on its right; else []."""
    facts = [fact for fact in context.setting.assumptions if fact.kind == "constraint" and stated(fact).op == Op.EQ]
    if claim.op != Op.EQ or len(facts) != 2 or context.setting.shapes or claim.ops & MOMENTS:
        return []
    facts.sort(key=lambda fact: stated(fact).args[0] is not claim.args[0])
    (own, first), (other, second) = (stated(fact).args for fact in facts)
    is_mutual = own is claim.args[0] and own.op == other.op == Op.SYM and other in first.walk() and own in second.walk()
    return facts if is_mutual and {own, other}.isdisjoint(claim.args[1].walk()) else []


def _by_solving(
    builder: DerivationBuilder, claim: Term, fact: Assumption, unknown: Term, others: Sequence[Assumption] = ()
) -> None:
    value = NormalEquations(builder, [unknown]).from_given(fact, others)
    builder.remember(equal(unknown, value))
    if claim.args[0] is not unknown or not builder.context.alike(value, claim.args[1]):
        builder.add_passage(("Therefore",), builder.find_steps(*claim.args))


def _by_elimination(builder: DerivationBuilder, claim: Term, unknowns: list[Term]) -> None:
    value = NormalEquations(builder, unknowns).from_givens()
    if not builder.context.alike(value, claim.args[1]):
        builder.add_passage(("This is what was to be shown, since",), builder.find_steps(claim.args[1], value))


def _inequality(builder: DerivationBuilder, result: prover.Result, hint: Term | None, words: Reason) -> None:
    claim = result.claim
    large, small = claim.args[::-1] if claim.op in REVERSED else claim.args
    sign, context = REVERSED.get(claim.op, claim.op), builder.context
    difference = large if small is ZERO else Term(Op.ADD, (large, -small))
    context.register(claim)
    if sign == Op.GE and compare_with_restricted_fit(builder, large, small):
        return
    _errors_from_the_data(builder, claim)
    value = cache(lambda: builder.search(difference).answer() or difference)
    for signed_form in filter(None, chain([hint], candidate_differences(context, result, large, small, value))):
        if (why := _why(signed_form, sign, context)) and context.holds(equal(difference, signed_form)):
            last = Step(signed_form, ZERO, why, sign)
            break
    else:
        last = Step(signed_form := value(), ZERO, LEAP, sign, leap=True)
    if _by_comparing_weights(builder, large, small, signed_form, sign):
        return
    if Op.COV in signed_form.ops:
        builder.check(equal(difference, signed_form))  # It divides by a variance, which the reader must be told.
    lawful = any(fact.kind == "mean" for fact in context.setting.assumptions) and not MOMENTS.isdisjoint(claim.ops)
    pythagoras = large.op == Op.SUM == signed_form.op and small.op in (Op.SYM, Op.SUM)
    if pythagoras:
        if constant := _of_equal_terms(signed_form, context):
            signed_form, last = constant, replace(last, reason=why_not_negative(constant, context))
        builder.add_passage(
            words,
            [*builder.find_steps(large, small + signed_form), Step(small + signed_form, small, last.reason, sign)],
        )
        return
    expands = _has_square_to_expand(signed_form, context)
    middle = value() if lawful and expands else difference
    if not expands or context.fingerprint(middle) == context.fingerprint(signed_form):
        builder.add_passage(words, [*builder.find_steps(difference, signed_form), last])
        return
    # Read upwards, the expansion of a square would be a conjuring trick, so it is done first, downwards.
    builder.add_passage(
        words or ("Start from a quantity whose sign is plain.",), builder.find_steps(signed_form, middle)
    )
    steps = [] if middle is difference else builder.find_steps(difference, middle)
    builder.add_passage(
        ("Therefore",), [*steps, Step(middle, signed_form, ("shown", Lemma(ABOVE, equal(middle, signed_form)))), last]
    )


def _of_equal_terms(squares: Term, context: RuleContext) -> Term | None:
    """Return Σ (xᵢ - a - (xᵢ - x̄))² as n (x̄ - a)²; None unless the bracket is the same in every term."""
    match squares:
        case Term(Op.SUM, (Term(Op.POW, (bracket, Term(Op.NUM, _, 2))), bound, _, size)) if is_full_sum(squares):
            gap = context.added(positive_first(context.collected(context.summands(bracket, whole_deviations=False))))
            return None if bound in gap.free else context.multiplied(size, gap**2)
    return None


def _errors_from_the_data(builder: DerivationBuilder, claim: Term) -> bool:
    """Let steps write an error as data less the true line, if the claim has the errors but no moment. True if so."""
    for fact in builder.setting.assumptions if MOMENTS.isdisjoint(claim.ops) else ():
        match fact:
            case Assumption("equation", (data,), Term(Op.ADD, (*line, error))) if error.data in claim.names:
                statement = equal(error, builder.context.added([data, *[-part for part in line]]))
                steps = (Step(error, statement.args[1], ("the model", fact)),)
                builder.context.add(Lemma(ABOVE, statement, home=builder.setting, steps=steps))
                return True
    return False


def _by_comparing_weights(
    builder: DerivationBuilder, large: Term, small: Term, signed_form: Term, sign: Operator
) -> bool:
    """Show that weights kᵢ are best by writing aᵢ = kᵢ + dᵢ, and return True; False if the claim is of another kind.

    It applies where the aᵢ meet constraints and the difference is a multiple of Σ (aᵢ - kᵢ)².
    """
    context = builder.context
    scale, squares, _ = context.product(signed_form).split_by(lambda base: base.op == Op.SUM)
    match context.multiplied(squares):
        case Term(Op.SUM, (Term(Op.POW, (body, Term(Op.NUM, _, 2))), i, _, size)) if sign == Op.GE:
            conditions = [c.args[0] for c in context.setting.constraints if c.op == Op.EQ and is_full_sum(c.args[0])]
        case _:
            return False
    summands = [substitute(each.args[0], {each.args[1]: i}) for each in conditions]
    shared = [p for p in context.summands(body) if all(set(p.bases) <= {*context.product(s).bases} for s in summands)]
    weight = context.multiplied(shared[0]) if summands and len(shared) == 1 else ZERO
    if weight.op != Op.SYM or weight.args != (i,):
        return False
    parts = [part._replace(scale=-part.scale) for part in context.summands(body) if part is not shared[0]]
    best = context.added(sorted(parts, key=lambda part: part.scale < 0))
    if best.free and best.op != Op.SYM:
        formula, best = best, builder.define(["w_{#}", "c_{#}"], best, i)
        words: Reason = ("The best weights will turn out to be ", equal(best, formula), ". Their sums are")
        for summand in dict.fromkeys([*[substitute(each, {weight: best}) for each in summands], best**2]):
            builder.work_out(total(summand, i, size), words)
            words = ()
    gap = builder.define(["d_{#}", "g_{#}"], weight - best, i)
    words = ("Let ", equal(gap, weight - best), ", so that each weight ", weight, " is ", best + gap)
    words += (". The conditions on the weights give",)
    for summand in dict.fromkeys(
        [*[substitute(each, {weight: gap}) for each in summands], *([best * gap] if best.free else [])]
    ):
        zero = equal(total(summand, i, size), ZERO)
        if builder.context.holds(zero):
            words = ("So the ", gap, " are orthogonal to the ", best, ":") if summand is best * gap else words
            builder.add_passage(words, builder.find_steps(*zero.args))
            builder.remember(zero)
            words = ()
    builder.remember(equal(weight, best + gap))
    signed_form = builder.context.multiplied(scale, total(gap**2, i, size))
    least = small if MOMENTS.isdisjoint(small.ops) else closed_form(small, builder.context) or small
    steps = builder.find_steps(large, least + signed_form)
    steps += [] if least is small else builder.find_steps(least + signed_form, small + signed_form)
    builder.add_passage(
        ("Therefore",), [*steps, Step(small + signed_form, small, ("a sum of squares is not negative",), sign)]
    )
    return True


def _has_square_to_expand(term: Term, context: RuleContext) -> bool:
    return any(
        part.op in (Op.SUM, *MOMENTS) and Op.ADD in part.ops for part in context.subterms(term)
    ) or context.is_matrix(term)


def _why_but_for_degrees(signed_form: Term, sign: Operator, context: RuleContext) -> Reason:
    """Return the reason for the sign of a form that divides by degrees of freedom, such as n - k - 1."""
    whole = context.merged(context.product(signed_form))
    degrees = [base for base, power in whole.powers if power < 0 and context.setting.size in base.args]
    rest = context.multiplied(signed_form, *degrees)
    why = why_not_negative(context.multiplied(context.merged(context.product(rest), cancel=True)), context)
    if len(degrees) != 1 or not why or not context.holds(node(sign, signed_form, ZERO)):
        return ()
    return (*why, ", and ", degrees[0], " is positive")


def _why(signed_form: Term, sign: Operator, context: RuleContext) -> Reason:
    """Return the reason why the form has this sign; an empty reason if its form does not show that."""
    # Only an inequality among the assumptions is cited, and finding which are needed takes a proof for each.
    bounded = any(relation.op != Op.EQ for relation in context.setting.constraints)
    facts = prover.decide(node(sign, signed_form, ZERO), context.setting).assumptions if bounded else ()
    facts = tuple(fact for fact in facts if fact.kind == "constraint" and fact.value and fact.value.op != Op.EQ)
    parts = context.summands(signed_form)
    if sign == Op.NE:
        return ("no factor is zero", *facts)
    if context.is_matrix(signed_form):
        plain = all(part.scale > 0 for part in parts)
        return ("a matrix times its transpose is positive semidefinite", *facts) if plain else ()
    why = why_not_negative(signed_form, context) or _why_but_for_degrees(signed_form, sign, context)
    if why and sign == Op.GT:
        why = ("each factor is positive" if len(parts) == 1 else "no term is negative, and one is positive",)
    return why and (*why, *facts)
