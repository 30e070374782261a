"""Showing a relation: an equality as one chain, an inequality through a difference whose form shows its sign."""

from functools import cache
from itertools import chain

from derivations import prover
from derivations.steps.algebra import is_whole
from derivations.steps.author import Author
from derivations.steps.closed import closed_form
from derivations.steps.context import Context
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step
from derivations.steps.excess import MIRROR, excesses
from derivations.steps.normal_equations import NormalEquations
from derivations.steps.search import LEAP
from derivations.steps.signs import why_not_negative
from derivations.terms.operators import MOMENTS, Op, operator_named
from derivations.terms.setting import Assumption
from derivations.terms.term import ONE, ZERO, Term, equal, node, substitute, total


def show(author: Author, claim: Term, excess: Term | None = None, words: Reason = ()) -> None:
    """`excess` is a hint for an inequality: the larger side less the smaller, in a form that shows its sign."""
    result = author.check(claim)
    if unknowns := _unknown_vectors(claim, author.context):
        _by_elimination(author, claim, unknowns)
    elif claim.op == Op.EQ:
        same = author.context.alike(*map(author.notation.written, claim.args))
        steps = author.chain(*claim.args, either_way=True)
        if steps and steps[0].left is not claim.args[0]:
            words = (*words, " start from the right-hand side:") if words else ("Start from the right-hand side.",)
        author.say(("The two sides of ", claim, " are the same, up to their order.") if same else words, steps)
    else:
        _inequality(author, result, excess, words)
    author.conclude(claim)


def _unknown_vectors(claim: Term, context: Context) -> list[Term]:
    """If it solves the given equations for a vector, as in Frisch–Waugh–Lovell, the vectors to solve for in turn."""
    wanted, setting = claim.args[0], context.setting
    equations = [relation for relation in setting.constraints if relation.op == Op.EQ and context.is_matrix(relation)]
    known = setting.reach(claim.args[1]) | setting.definitions.keys()
    vectors = [part for each in equations for part in each.walk() if part.op == Op.SYM and part.data not in known]
    vectors = [each for each in dict.fromkeys(vectors) if context.is_matrix(each) and context.sides(each)[1] is ONE]
    fits = claim.op == Op.EQ and wanted in vectors and len(vectors) == len(equations) == len(setting.constraints)
    return sorted(vectors, key=lambda each: each is wanted) if fits else []


def _by_elimination(author: Author, claim: Term, unknowns: list[Term]) -> None:
    value = NormalEquations(author, unknowns).from_givens()
    if not author.context.alike(value, claim.args[1]):
        author.say(("This is what was to be shown, since",), author.chain(claim.args[1], value))


def _inequality(author: Author, result: prover.Result, hint: Term | None, words: Reason) -> None:
    claim = result.claim
    large, small = claim.args[::-1] if claim.op in MIRROR else claim.args
    sign, context = MIRROR.get(claim.op, claim.op), author.context
    difference = large if small is ZERO else Term(Op.ADD, (large, -small))
    context.meet(claim)
    _errors_from_the_data(author, claim)
    value = cache(lambda: author.search(difference).answer() or difference)
    for excess in filter(None, chain([hint], excesses(context, result, large, small, value))):
        if (why := _why(excess, sign, context)) and context.holds(equal(difference, excess)):
            last = Step(excess, ZERO, why, sign)
            break
    else:
        last = Step(excess := value(), ZERO, LEAP, sign, leap=True)
    if _by_gaps(author, large, small, excess, sign):
        return
    if Op.COV in excess.ops:
        author.check(equal(difference, excess))  # It divides by a variance, which the reader must be told.
    lawful = any(fact.kind == "mean" for fact in context.setting.assumptions) and not MOMENTS.isdisjoint(claim.ops)
    pythagoras = large.op == Op.SUM == excess.op and small.op in (Op.SYM, Op.SUM)
    if pythagoras:
        author.say(words, [*author.chain(large, small + excess), Step(small + excess, small, last.reason, sign)])
        return
    expands = _has_square_to_expand(excess, context)
    middle = value() if lawful and expands else difference
    if not expands or context.value(middle) == context.value(excess):
        author.say(words, [*author.chain(difference, excess), last])
        return
    # Read upwards, the expansion of a square would be a conjuring trick, so it is done first, downwards.
    author.say(words or ("Start from a quantity whose sign is plain.",), author.chain(excess, middle))
    steps = [] if middle is difference else author.chain(difference, middle)
    author.say(("Therefore",), [*steps, Step(middle, excess, ("shown", Lemma(ABOVE, equal(middle, excess)))), last])


def _errors_from_the_data(author: Author, claim: Term) -> None:
    """A sum of squared errors is compared with one of residuals as the sum of squares about the true line."""
    for fact in author.setting.assumptions if MOMENTS.isdisjoint(claim.ops) else ():
        match fact:
            case Assumption("equation", (data,), Term(Op.ADD, (*line, error))) if error.data in claim.names:
                statement = equal(error, author.context.added([data, *[-part for part in line]]))
                author.say((), [Step(error, statement.args[1], ("the model", fact))])
                author.note(statement)


def _by_gaps(author: Author, large: Term, small: Term, excess: Term, sign: str) -> bool:
    """Where weights aᵢ meet constraints and the excess is a multiple of Σ (aᵢ - kᵢ)², write aᵢ = kᵢ + dᵢ."""
    context = author.context
    scale, squares, _ = context.product(excess).parted(lambda base: base.op == Op.SUM)
    match context.write(squares):
        case Term(Op.SUM, (Term(Op.POW, (body, Term(Op.NUM, _, 2))), i, _, size)) if sign == ">=":
            conditions = [c.args[0] for c in context.setting.constraints if c.op == Op.EQ and is_whole(c.args[0])]
        case _:
            return False
    summands = [substitute(each.args[0], {each.args[1]: i}) for each in conditions]
    shared = [p for p in context.summands(body) if all(set(p.bases) <= {*context.product(s).bases} for s in summands)]
    weight = context.write(shared[0]) if summands and len(shared) == 1 else ZERO
    if weight.op != Op.SYM or weight.args != (i,):
        return False
    parts = [part._replace(scale=-part.scale) for part in context.summands(body) if part is not shared[0]]
    best = context.added(sorted(parts, key=lambda part: part.scale < 0))
    if best.free and best.op != Op.SYM:
        formula, best = best, author.define(["w_{#}", "c_{#}"], best, i)
        words: Reason = ("The best weights will turn out to be ", equal(best, formula), ". Their sums are")
        for summand in dict.fromkeys([*[substitute(each, {weight: best}) for each in summands], best**2]):
            author.work_out(total(summand, i, size), words)
            words = ()
    gap = author.define(["d_{#}", "g_{#}"], weight - best, i)
    words = ("Let ", equal(gap, weight - best), ", so that each weight ", weight, " is ", best + gap)
    words += (". The conditions on the weights give",)
    for summand in dict.fromkeys(
        [*[substitute(each, {weight: gap}) for each in summands], *[best * gap] * bool(best.free)]
    ):
        zero = equal(total(summand, i, size), ZERO)
        if author.context.holds(zero):
            words = ("So the ", gap, " are orthogonal to the ", best, ":") if summand is best * gap else words
            author.say(words, author.chain(*zero.args))
            author.note(zero)
            words = ()
    author.note(equal(weight, best + gap))
    excess = author.context.write(scale, total(gap**2, i, size))
    least = small if MOMENTS.isdisjoint(small.ops) else closed_form(small, author.context) or small
    steps = author.chain(large, least + excess)
    steps += [] if least is small else author.chain(least + excess, small + excess)
    author.say(("Therefore",), [*steps, Step(small + excess, small, ("a sum of squares is not negative",), sign)])
    return True


def _has_square_to_expand(term: Term, context: Context) -> bool:
    return any(
        part.op in (Op.SUM, *MOMENTS) and Op.ADD in part.ops for part in context.subterms(term)
    ) or context.is_matrix(term)


def _why(excess: Term, sign: str, context: Context) -> Reason:
    """Why the form shows the sign; nothing, if it does not."""
    # Only an inequality among the assumptions is cited, and finding which are needed takes a proof for each.
    bounded = any(relation.op != Op.EQ for relation in context.setting.constraints)
    facts = prover.decide(node(operator_named(sign), excess, ZERO), context.setting).assumptions if bounded else ()
    facts = tuple(fact for fact in facts if fact.kind == "constraint" and fact.value and fact.value.op != Op.EQ)
    parts = context.summands(excess)
    if sign == "!=":
        return ("no factor is zero", *facts)
    if context.is_matrix(excess):
        plain = all(part.scale > 0 for part in parts)
        return ("a matrix times its transpose is positive semidefinite", *facts) if plain else ()
    why = why_not_negative(excess, context)
    if why and sign == ">":
        why = ("each factor is positive" if len(parts) == 1 else "no term is negative, and one is positive",)
    return why and (*why, *facts)
