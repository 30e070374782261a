"""Showing a relation: an equality as one chain, an inequality through a difference whose form shows its sign."""

from derivations import prover
from derivations.kernel.signs import instance
from derivations.kernel.theorem import Identity
from derivations.steps.author import Author
from derivations.steps.closed import closed_form, length
from derivations.steps.context import Context
from derivations.steps.derivation import ABOVE, Lemma, Reason, Step
from derivations.steps.search import LEAP, Search
from derivations.terms.term import MOMENTS, ZERO, Term, equal, node, readable, rewrite

_MIRROR = {"<": ">", "<=": ">="}


def show(author: Author, claim: Term, excess: Term | None = None, words: Reason = ()) -> None:
    """`excess` is a hint for an inequality: the larger side less the smaller, in a form that shows its sign."""
    result = author.check(claim)
    if claim.op == "=":
        author.say(words, author.chain(*claim.args) or [])
    else:
        _inequality(author, claim, excess or _witness(result, author.context), words)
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
    facts = prover.decide(node(sign, excess, ZERO), context.setting).assumptions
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
    if "det" in witness.ops and not context.setting.shapes:
        witness = rewrite(witness, lambda part: part)
    return _textbook(context.write(-witness) if result.claim.op in _MIRROR else witness, context)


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
