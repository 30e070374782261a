"""Showing a relation: an equality as one chain, an inequality through a difference whose form shows its sign."""

from derivations import prover
from derivations.kernel.signs import instance
from derivations.kernel.theorem import Identity
from derivations.steps.author import Author
from derivations.steps.closed import closed_form, length
from derivations.steps.context import Context
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step
from derivations.steps.rules.names import unfolded
from derivations.steps.search import LEAP, Search
from derivations.terms.term import MOMENTS, ONE, ZERO, Term, equal, fresh_index, node, num, readable, substitute, total

_MIRROR = {"<": ">", "<=": ">="}


def show(author: Author, claim: Term, excess: Term | None = None, words: Reason = ()) -> None:
    """`excess` is a hint for an inequality: the larger side less the smaller, in a form that shows its sign."""
    result = author.check(claim)
    if claim.op == "=":
        same = author.context.alike(*map(author.notation.written, claim.args))
        author.say(
            ("The two sides of ", claim, " are the same, up to their order.") if same else words,
            author.chain(*claim.args),
        )
    else:
        _inequality(
            author, claim, excess or _customary(claim, author.context) or _witness(result, author.context), words
        )
    author.conclude(claim)


def _inequality(author: Author, claim: Term, excess: Term | None, words: Reason) -> None:
    large, small = claim.args[::-1] if claim.op in _MIRROR else claim.args
    sign, context = _MIRROR.get(claim.op, claim.op), author.context
    difference = large if small is ZERO else Term("add", (large, -small))
    context.meet(claim)
    if excess is None or not context.holds(equal(difference, excess)):
        excess = Search(difference, context).answer() or difference
    last = Step(excess, ZERO, _why(excess, sign, context), sign)
    last = last if last.reason else Step(excess, ZERO, LEAP, sign, leap=True)
    middle = difference if MOMENTS.isdisjoint(claim.ops) else Search(difference, context).answer() or difference
    pythagoras = large.op == "sum" == excess.op and small.op in ("sym", "sum")
    if pythagoras:
        author.say(words, [*author.chain(large, small + excess), Step(small + excess, small, last.reason, sign)])
        return
    if not _has_square_to_expand(excess, context) or context.value(middle) == context.value(excess):
        author.say(words, [*author.chain(difference, excess), last])
        return
    # Read upwards, the expansion of a square would be a conjuring trick, so it is done first, downwards.
    author.say(words or ("Start from a quantity whose sign is plain.",), author.chain(excess, middle))
    steps = [] if middle is difference else author.chain(difference, middle)
    author.say(("Therefore",), [*steps, Step(middle, excess, ("shown", Lemma(ABOVE, equal(middle, excess)))), last])


def _has_square_to_expand(term: Term, context: Context) -> bool:
    return any(part.op == "sum" and "add" in part.ops for part in term.walk()) or context.is_matrix(term)


def _why(excess: Term, sign: str, context: Context) -> Reason:
    """Why the form shows the sign; nothing, if it does not."""
    # Only an inequality among the assumptions is cited, and finding which are needed takes a proof for each.
    bounded = any(relation.op != "=" for relation in context.setting.constraints)
    facts = prover.decide(node(sign, excess, ZERO), context.setting).assumptions if bounded else ()
    facts = tuple(fact for fact in facts if fact.kind == "constraint" and fact.value and fact.value.op != "=")
    parts = context.summands(excess)
    if sign == "!=":
        return ("no factor is zero", *facts)
    if any(part.scale < 0 for part in parts):
        return ()
    if context.is_matrix(excess):
        return ("a matrix times its transpose is positive semidefinite", *facts)
    if sign == ">":
        return ("each factor is positive" if len(parts) == 1 else "no term is negative, and one is positive", *facts)
    if not excess.ops & {"pow", "sym"}:
        return ("arithmetic",)
    summed = "sum" in excess.ops or len(parts) > 1 or "pow" not in excess.ops
    return ("a sum of squares is not negative" if summed else "a square is not negative", *facts)


def _witness(result: prover.Result, context: Context) -> Term | None:
    """The certificate's form for the difference, in textbook terms."""
    certificate = result.theorem and result.theorem.certificate
    if not isinstance(certificate, Identity):
        return None

    def given(part: Term) -> Term | None:
        relation = result.setting.assumptions[part.data].value if part.op == "given" else None
        return relation and (ZERO if relation.op == "=" else instance(relation, part.args))

    witness = readable(context.replaced(certificate.witness, given))
    witness = _textbook(context.write(-witness) if result.claim.op in _MIRROR else witness, context)
    return context.added(context.collected(context.summands(witness)))


def _customary(claim: Term, context: Context) -> Term | None:
    """The difference by Pythagoras, for two sums of squares; or by Lagrange's identity, for Cauchy–Schwarz."""
    large, small = claim.args[::-1] if claim.op in _MIRROR else claim.args
    size, (i, j) = context.setting.size, (first := fresh_index(claim.free), fresh_index([*claim.free, first]))

    def root(term: Term, at: Term) -> Term | None:
        meaning = context.setting.definitions.get(term.data) if term.op == "sym" else None
        match meaning.at(term.args) if meaning else term.args[0] if term.op == "named" else term:
            case Term("sum", (Term("pow", (body, Term("num", _, 2))), bound, *_)):
                return substitute(body, {bound: at})
        return None

    forms = []
    if (u := root(large, i)) and (v := root(small, i)):
        v = change.term if (change := unfolded(v, context)) else v
        parts = context.collected(context.summands(u - v))
        forms.append(total(context.added(sorted(parts, key=lambda part: part.scale < 0)) ** 2, i, size))
    if large is ONE and small.op == "sym" and small.args == small.args[:1] * 2:
        # A diagonal entry of a projection falls short of 1 by the squared length of a residual.
        forms.append(total((node("delta", small.args[0], i) - small.with_args([small.args[0], i])) ** 2, i, size))
    roots = [(root(base, i), root(base, j)) for base in context.product(large).bases]
    match roots:
        case [(Term() as u_i, Term() as u_j), (Term() as v_i, Term() as v_j)]:
            forms.append(num(1) / 2 * total(total((u_i * v_j - u_j * v_i) ** 2, j, size), i, size))
    return next((form for form in forms if context.holds(equal(large - small, form))), None)


def _textbook(term: Term, context: Context) -> Term:
    """Each factor in closed form, with the squares and the sums of squares left standing."""
    if context.is_matrix(term):
        return term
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
