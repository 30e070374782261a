"""Forms for the larger side of an inequality less the smaller, in which its sign may be plain."""

from collections.abc import Callable, Iterator

from derivations import prover
from derivations.kernel.scalar.signs import instance
from derivations.kernel.theorem import Identity
from derivations.steps.algebra.closed_forms import answer_length, best_arrangement, closed_form, factored
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.signs import cauchy_schwarz, is_never_negative
from derivations.steps.rules.substitutions import unfolded
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import (
    ONE,
    ZERO,
    Term,
    equal,
    fresh_index,
    node,
    num,
    substitute,
    total,
    with_customary_indices,
)

REVERSED = {Op.LT: Op.GT, Op.LE: Op.GE}


def candidate_differences(
    context: RuleContext, result: prover.Result, large: Term, small: Term, value: Callable[[], Term]
) -> Iterator[Term | None]:
    """Yield ways to write `large` - `small` that may show that it is not negative, such as a sum of squares.

    The most usual come first, and a way that does not apply gives None. `result` is the inequality's proof, and
    `value()` gives the difference in closed form.
    """
    yield _as_it_stands(large, small, context)
    match large:
        case Term(Op.ADD, (first, Term(Op.NEG, (second,)))) if small is ZERO:
            yield _by_classical_identity(first, second, context)
        case _:
            yield _by_classical_identity(large, small, context)
    if large.op == Op.VAR and not context.setting.constraints and not context.is_matrix(large):
        yield factored(value(), context)
    yield _in_sums_of_squares(large - small, context)
    yield (witness := _witness(result, context))
    yield factored(witness or value(), context)
    if large.op == small.op == Op.VAR:
        # An estimator that cannot be bettered is uncorrelated with its difference from any rival.
        yield node(Op.VAR, Term(Op.ADD, (large.args[0], -small.args[0])), *large.args[1:])
    yield value()


def _as_it_stands(large: Term, small: Term, context: RuleContext) -> Term | None:
    """The difference as it stands, as lemmas give it, or under a name such as SSE."""
    if small is ZERO and large.op == Op.ADD:
        return None if cauchy_schwarz(large, context) else large
    if large.op == Op.SYM and not large.args:
        rests = [context.summands(value - small) for value, _ in context.known_values(large)]
    else:
        values = [next((value for value, _ in context.known_values(side)), side) for side in (large, small)]
        known = not MOMENTS.isdisjoint((large - small).ops) and MOMENTS.isdisjoint((values[0] - values[1]).ops)
        rests = [context.summands(context.expanded(values[0] - values[1]))] if known else []
    return next((context.multiplied(rest[0]) for rest in map(context.collected, rests) if len(rest) == 1), None)


def _in_sums_of_squares(difference: Term, context: RuleContext) -> Term | None:
    """Return a difference of statistics such as R² and R̄² as one fraction in SSE and SST; None for any other."""
    definitions = context.setting.definitions

    def written_out(part: Term) -> Term | None:
        meaning = definitions.get(part.data) if part.op == Op.SYM and not part.args else None
        if name := part.op == Op.SUM and context.named_sums.get(context.canonical(part)):
            return name
        is_a_formula = meaning and meaning.body.op not in (Op.SUM, Op.COEF)
        return context.replaced(meaning.body, written_out) if meaning and is_a_formula else None

    whole = context.replaced(difference, written_out)
    for total_squares, parts, _ in context.plain_equations() if whole is not difference else ():
        is_a_split = parts.op == Op.ADD and [each.op for each in parts.args] == [Op.SYM, Op.SYM]
        if is_a_split and {total_squares, *parts.args} <= {*whole.walk()}:
            explained, rest = parts.args
            return factored(context.replaced(whole, {explained: total_squares - rest}.get), context)
    return None


def _witness(result: prover.Result, context: RuleContext) -> Term | None:
    """The certificate's form for the difference, in textbook terms."""
    certificate = result.theorem and result.theorem.certificate
    if not isinstance(certificate, Identity):
        return None

    def given(part: Term) -> Term | None:
        relation = result.setting.assumptions[part.data].value if part.op == Op.GIVEN else None
        return relation and (ZERO if relation.op == Op.EQ else instance(relation, part.args))

    witness = with_customary_indices(context.replaced(certificate.witness, given))
    witness = _in_textbook_terms(context.multiplied(-witness) if result.claim.op in REVERSED else witness, context)
    return context.added(context.collected(context.summands(witness)))


def _by_classical_identity(large: Term, small: Term, context: RuleContext) -> Term | None:
    """The difference by Pythagoras, for sums of squares or variances; or by Lagrange's identity, for Cauchy–Schwarz."""
    size, taken = context.setting.size, large.free | small.free
    i, j = (first := fresh_index(taken), fresh_index([*taken, first]))

    def root(term: Term, at: Term) -> Term | None:
        meaning = context.setting.definitions.get(term.data) if term.op == Op.SYM else None
        match meaning.at(term.args) if meaning else term.args[0] if term.op == Op.NAMED else term:
            case Term(Op.SUM, (Term(Op.POW, (body, Term(Op.NUM, _, 2))), bound, *_)):
                return substitute(body, {bound: at})
        return None

    forms = []
    if (u := root(large, i)) and (v := root(small, i)):
        u = next((value for value, _ in context.known_values(u)), u)
        v = change.term if (change := unfolded(v, context)) else v
        parts = context.collected(context.summands(u - v))
        forms.append(total(context.added(sorted(parts, key=lambda part: part.scale < 0)) ** 2, i, size))
    if large is ONE and small.op == Op.SYM and small.args == small.args[:1] * 2:
        # A diagonal entry of a projection falls short of 1 by the squared length of a residual.
        forms.append(total((node(Op.DELTA, small.args[0], i) - small.with_args([small.args[0], i])) ** 2, i, size))
    if large.op == small.op == Op.VAR and small.args[0].op == Op.E:
        # What a conditional mean leaves unexplained.
        forms.append(node(Op.E, node(Op.VAR, *small.args[0].args)))
    if (spreads := cauchy_schwarz(large - small, context)) and spreads[0].op == Op.VAR:
        x, y = spreads[0].args[0], spreads[1].args[0]
        forms.append(spreads[0] * node(Op.VAR, y - node(Op.COV, x, y) / spreads[0] * x))
    roots = [(root(base, i), root(base, j)) for base in context.product(large).bases]
    match roots:
        case [(Term() as u_i, Term() as u_j), (Term() as v_i, Term() as v_j)]:
            forms.append(num(1) / 2 * total(total((u_i * v_j - u_j * v_i) ** 2, j, size), i, size))
    return next((form for form in forms if context.holds(equal(large - small, form))), None)


def _in_textbook_terms(term: Term, context: RuleContext) -> Term:
    """Each factor in closed form, with the squares and the sums of squares left standing."""
    if context.is_matrix(term):
        return term
    if term.op == Op.E and is_never_negative(
        square := term.with_args([best_arrangement(term.args[0], context), *term.args[1:]]), context
    ):
        return square
    if term.op == Op.NEG:
        return context.multiplied(-_in_textbook_terms(term.args[0], context))
    if term.op == Op.SUM and Op.ADD in term.args[0].ops:
        return term.with_args([_in_textbook_terms(term.args[0], context), *term.args[1:]])
    if term.op in (Op.ADD, Op.MUL, Op.DIV, Op.POW) and any(p.op == Op.SUM and Op.ADD in p.ops for p in term.walk()):
        return context.rebuilt(term, [_in_textbook_terms(arg, context) for arg in term.args])
    if term.op == Op.POW:
        return context.rebuilt(term, [_by_names(term.args[0], context), term.args[1]])
    return closed_form(term, context) or term


def _by_names(term: Term, context: RuleContext) -> Term:
    """The shortest of its closed form, a defined sequence such as eᵢ, and its first term less such a sequence."""
    heads = [meaning.head for meaning in context.setting.definitions.values() if len(meaning.head.args) == 1]
    heads = [head.with_args(term.free) for head in heads] if len(term.free) == 1 else []
    forms = [*heads, *[term.args[0] - head for head in heads if term.op == Op.ADD]]
    found = next((form for form in forms if context.holds(equal(term, form))), None)
    if found:
        return found
    forms = [closed_form(term, context) or term]
    if term.op == Op.ADD:
        rest = closed_form(context.added(term.args[1:]), context)
        forms += [context.added([term.args[0], rest])] if rest else []
    return min(forms, key=lambda form: answer_length(form, context))
