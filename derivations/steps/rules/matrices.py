"""Rules for transposes, inverses, traces and quadratic forms."""

from derivations.steps.algebra import Product
from derivations.steps.context import Context, parts_of_moment
from derivations.steps.rules.change import Change, rule
from derivations.terms.term import ONE, Term, equal, mul, node

Word = tuple[Term, ...]


def _inverted(term: Term, context: Context) -> Word:
    """The word of which this is the inverse."""
    if term.op == "pow" and context.product(term.args[1]) == (-1, (), ()):
        inside = context.product(term.args[0])
        return inside.word if (inside.scale, inside.powers) == (1, ()) else ()
    return ()


def turned(term: Term, context: Context) -> Term:
    """The transpose, taken down to the symbols."""
    if not context.is_matrix(term) or term.op in ("identity", "diag", "Var"):
        return term
    if term.op == "transpose":
        return term.args[0]
    if term.op == "add":
        return context.added(turned(part, context) for part in term.args)
    if _inverted(term, context):
        return term.with_args([turned(term.args[0], context), term.args[1]])
    product = context.product(term)
    if product.word == (term,):
        return node("transpose", term)
    return context.write(product._replace(word=()), *[turned(factor, context) for factor in reversed(product.word)])


@rule("transpose")
def transpose(term: Term, context: Context) -> Change | None:
    inner = term.args[0]
    words = "transpose each term" if inner.op == "add" else "a transpose reverses a product"
    if inner.op in ("transpose", "identity") or _inverted(inner, context):
        words = "transpose"
    return Change(turned(inner, context), (words,))


def _shortened(word: Word, context: Context) -> Change | None:
    """The word with an inverse cancelled, or with a part replaced as a lemma or a constraint allows."""
    for at, factor in enumerate(word):
        inside = _inverted(factor, context)
        for start in (at + 1, at - len(inside)) if inside else ():
            if start >= 0 and word[start : start + len(inside)] == inside:
                first, end = min(at, start), max(at + 1, start + len(inside))
                unit = node("identity", context.sides(factor)[0])
                return Change(context.write(*word[:first], unit, *word[end:]), (equal(mul(*word[first:end]), unit),))
    for length in range(2, len(word) + 1):
        for start in range(len(word) - length + 1):
            part = mul(*word[start : start + length])
            mirrored = [
                (turned(value, context), ("the transpose of ", *why))
                for value, why in context.known(turned(part, context))
            ]
            for value, reason in [*context.known(part), *mirrored]:
                return Change(context.write(*word[:start], value, *word[start + length :]), reason)
    return None


@rule("mul")
def shorten(term: Term, context: Context) -> Change | None:
    product = context.product(term)
    found = _shortened(product.word, context)
    return found and found._replace(term=context.write(product._replace(word=()), found.term))


@rule("mul")
def distribute(term: Term, context: Context) -> Change | None:
    new = context.expanded(term, context.is_matrix)
    return None if context.alike(new, term) else Change(new, ("multiply out",), ("factor",))


@rule("trace")
def trace(term: Term, context: Context) -> Change | None:
    body = term.args[0]
    if body.op == "identity" and body.args:
        return Change(body.args[0], ("the trace of an identity matrix is its order",))
    parts = context.summands(body)
    new = context.added(context.write(p._replace(word=()), node("trace", mul(*p.word))) for p in parts)
    if all(part.word for part in parts) and not context.alike(new, term):
        return Change(new, ("the trace is linear",))
    word = parts[0].word if len(parts) == 1 else ()
    for at in range(1, len(word)):
        if not _shortened(word, context) and _shortened(word[at:] + word[:at], context):
            return Change(node("trace", mul(*word[at:], *word[:at])), ("a trace is unchanged by rotating its factors",))
    return None


@rule("E")
def quadratic_form(term: Term, context: Context) -> Change | None:
    (body,), given = parts_of_moment(term)
    product = context.product(body)
    word = product.word
    if len(word) < 2 or product != Product(word=word) or any(context.leaves(part, given) for part in word[1:-1]):
        return None
    z, mean = word[-1], node("E", word[-1], *given)
    if word[0] is node("transpose", z) and context.sides(z)[1] is ONE:
        spread = node("trace", mul(*word[1:-1], node("Var", z, *given)))
        return Change(spread + mul(node("transpose", mean), *word[1:-1], mean), ("the mean of a quadratic form",))
    if len(word) == 2 and z is node("transpose", word[0]):
        mean = node("E", word[0], *given)
        return Change(node("Var", word[0], *given) + mean * node("transpose", mean), ("definition of variance",))
    return None
