"""Forms for the larger side of an inequality less the smaller, in which its sign may be plain."""

from collections.abc import Callable, Iterator

from derivations import prover
from derivations.kernel.signs import instance
from derivations.kernel.theorem import Identity
from derivations.steps.closed import closed_form, factored, length, neatest
from derivations.steps.context import Context
from derivations.steps.rules.names import unfolded
from derivations.steps.signs import cauchy_schwarz, is_never_negative
from derivations.terms.term import MOMENTS, ONE, ZERO, Term, equal, fresh_index, node, num, readable, substitute, total

MIRROR = {"<": ">", "<=": ">="}


def excesses(
    context: Context, result: prover.Result, large: Term, small: Term, value: Callable[[], Term]
) -> Iterator[Term | None]:
    """Forms for the larger side less the smaller that may show its sign, the most usual first."""
    yield _plain(large, small, context)
    match large:
        case Term("add", (first, Term("neg", (second,)))) if small is ZERO:
            yield _customary(first, second, context)
        case _:
            yield _customary(large, small, context)
    yield (witness := _witness(result, context))
    yield factored(witness or value(), context)
    if large.op == small.op == "Var":
        # An estimator that cannot be bettered is uncorrelated with its difference from any rival.
        yield node("Var", Term("add", (large.args[0], -small.args[0])), *large.args[1:])
    yield value()


def _plain(large: Term, small: Term, context: Context) -> Term | None:
    """The difference as it stands, as lemmas give it, or under a name such as SSE."""
    if small is ZERO and large.op == "add":
        return None if cauchy_schwarz(large, context) else large
    if large.op == "sym" and not large.args:
        rests = [context.summands(value - small) for value, _ in context.known(large)]
    else:
        values = [next((value for value, _ in context.known(side)), side) for side in (large, small)]
        known = not MOMENTS.isdisjoint((large - small).ops) and MOMENTS.isdisjoint((values[0] - values[1]).ops)
        rests = [context.summands(context.expanded(values[0] - values[1]))] if known else []
    return next((context.write(rest[0]) for rest in map(context.collected, rests) if len(rest) == 1), None)


def _witness(result: prover.Result, context: Context) -> Term | None:
    """The certificate's form for the difference, in textbook terms."""
    certificate = result.theorem and result.theorem.certificate
    if not isinstance(certificate, Identity):
        return None

    def given(part: Term) -> Term | None:
        relation = result.setting.assumptions[part.data].value if part.op == "given" else None
        return relation and (ZERO if relation.op == "=" else instance(relation, part.args))

    witness = readable(context.replaced(certificate.witness, given))
    witness = _textbook(context.write(-witness) if result.claim.op in MIRROR else witness, context)
    return context.added(context.collected(context.summands(witness)))


def _customary(large: Term, small: Term, context: Context) -> Term | None:
    """The difference by Pythagoras, for sums of squares or variances; or by Lagrange's identity, for Cauchy–Schwarz."""
    size, taken = context.setting.size, large.free | small.free
    i, j = (first := fresh_index(taken), fresh_index([*taken, first]))

    def root(term: Term, at: Term) -> Term | None:
        meaning = context.setting.definitions.get(term.data) if term.op == "sym" else None
        match meaning.at(term.args) if meaning else term.args[0] if term.op == "named" else term:
            case Term("sum", (Term("pow", (body, Term("num", _, 2))), bound, *_)):
                return substitute(body, {bound: at})
        return None

    forms = []
    if (u := root(large, i)) and (v := root(small, i)):
        u = next((value for value, _ in context.known(u)), u)
        v = change.term if (change := unfolded(v, context)) else v
        parts = context.collected(context.summands(u - v))
        forms.append(total(context.added(sorted(parts, key=lambda part: part.scale < 0)) ** 2, i, size))
    if large is ONE and small.op == "sym" and small.args == small.args[:1] * 2:
        # A diagonal entry of a projection falls short of 1 by the squared length of a residual.
        forms.append(total((node("delta", small.args[0], i) - small.with_args([small.args[0], i])) ** 2, i, size))
    if large.op == small.op == "Var" and small.args[0].op == "E":
        # What a conditional mean leaves unexplained.
        forms.append(node("E", node("Var", *small.args[0].args)))
    if (spreads := cauchy_schwarz(large - small, context)) and spreads[0].op == "Var":
        x, y = spreads[0].args[0], spreads[1].args[0]
        forms.append(spreads[0] * node("Var", y - node("Cov", x, y) / spreads[0] * x))
    roots = [(root(base, i), root(base, j)) for base in context.product(large).bases]
    match roots:
        case [(Term() as u_i, Term() as u_j), (Term() as v_i, Term() as v_j)]:
            forms.append(num(1) / 2 * total(total((u_i * v_j - u_j * v_i) ** 2, j, size), i, size))
    return next((form for form in forms if context.holds(equal(large - small, form))), None)


def _textbook(term: Term, context: Context) -> Term:
    """Each factor in closed form, with the squares and the sums of squares left standing."""
    if context.is_matrix(term):
        return term
    if term.op == "E" and is_never_negative(
        square := term.with_args([neatest(term.args[0], context), *term.args[1:]]), context
    ):
        return square
    if term.op == "neg":
        return context.write(-_textbook(term.args[0], context))
    if term.op == "sum" and "add" in term.args[0].ops:
        return term.with_args([_textbook(term.args[0], context), *term.args[1:]])
    if term.op in ("add", "mul", "div", "pow") and any(p.op == "sum" and "add" in p.ops for p in term.walk()):
        return context.rebuilt(term, [_textbook(arg, context) for arg in term.args])
    if term.op == "pow":
        return context.rebuilt(term, [_by_names(term.args[0], context), term.args[1]])
    return closed_form(term, context) or term


def _by_names(term: Term, context: Context) -> Term:
    """The shortest of its closed form, a defined sequence such as eᵢ, and its first term less such a sequence."""
    heads = [meaning.head for meaning in context.setting.definitions.values() if len(meaning.head.args) == 1]
    heads = [head.with_args(term.free) for head in heads] if len(term.free) == 1 else []
    forms = [*heads, *[term.args[0] - head for head in heads if term.op == "add"]]
    found = next((form for form in forms if context.holds(equal(term, form))), None)
    if found:
        return found
    forms = [closed_form(term, context) or term]
    if term.op == "add":
        rest = closed_form(context.added(term.args[1:]), context)
        forms += [context.added([term.args[0], rest])] if rest else []
    return min(forms, key=lambda form: length(form, context))
