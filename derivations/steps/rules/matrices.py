"""Rules for transposes, inverses, traces and quadratic forms."""

from collections.abc import Iterator
from itertools import pairwise

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Step, chain_of
from derivations.steps.rules.change import Change, Rule, rule, side_calculation
from derivations.steps.rules.replacing_rules import replacing_subterm
from derivations.terms.operators import Op
from derivations.terms.term import ONE, ZERO, Term, equal, mul, node, rows

Word = tuple[Term, ...]


def _inverted(term: Term, context: RuleContext) -> Word:
    """The word of which this is the inverse."""
    if term.op == Op.POW and context.product(term.args[1]) == (-1, (), ()):
        inside = context.product(term.args[0])
        return inside.word if (inside.scale, inside.powers) == (1, ()) else ()
    return ()


def transposed(term: Term, context: RuleContext) -> Term:
    """Return the term's transpose, taken down to the symbols: B'A' for AB."""
    if not context.is_matrix(term) or term.op in (Op.IDENTITY, Op.DIAG, Op.VAR):
        return term
    if term.op == Op.TRANSPOSE:
        return term.args[0]
    if term.op == Op.MATRIX:
        columns = list(zip(*rows(term), strict=True))
        return node(
            Op.MATRIX, *[transposed(entry, context) for each in columns for entry in each], data=len(columns[0])
        )
    if term.op == Op.ADD:
        return context.added(transposed(part, context) for part in term.args)
    if _inverted(term, context):
        return term.with_args([transposed(term.args[0], context), term.args[1]])
    product = context.product(term)
    if product.word == (term,):
        return node(Op.TRANSPOSE, term)
    return context.multiplied(
        product._replace(word=()), *[transposed(factor, context) for factor in reversed(product.word)]
    )


@rule(Op.TRANSPOSE)
def transpose(term: Term, context: RuleContext) -> Change | None:
    """Move a transpose inwards, down to the symbols: (AB)' becomes B'A', and (A + B)' becomes A' + B'.

    It also passes through an inverse, and undoes another transpose. For a plain symbol, the change holds the same term.
    """
    inner = term.args[0]
    words = "transpose each term" if inner.op == Op.ADD else "a transpose reverses a product"
    if inner.op in (Op.TRANSPOSE, Op.IDENTITY, Op.MATRIX) or _inverted(inner, context):
        words = "transpose"
    return Change(transposed(inner, context), (words,))


def _shortened(word: Word, context: RuleContext) -> Change | None:
    """The word with an inverse cancelled, or with a part replaced as a lemma or a constraint allows."""
    for at, factor in enumerate(word):
        inside = _inverted(factor, context)
        for start in (at + 1, at - len(inside)) if inside else ():
            if start >= 0 and word[start : start + len(inside)] == inside:
                first, end = min(at, start), max(at + 1, start + len(inside))
                unit = node(Op.IDENTITY, context.dimensions(factor)[0])
                return Change(
                    context.multiplied(*word[:first], unit, *word[end:]), (equal(mul(*word[first:end]), unit),)
                )
    for length in range(2, len(word) + 1):
        for start in range(len(word) - length + 1):
            part = mul(*word[start : start + length])
            mirrored = [
                (transposed(value, context), ("the transpose of ", *why))
                for value, why in context.known_values(transposed(part, context))
            ]
            for value, reason in [*context.known_values(part), *mirrored]:
                return Change(context.multiplied(*word[:start], value, *word[start + length :]), reason)
    return None


@rule(Op.MUL)
def shorten(term: Term, context: RuleContext) -> Change | None:
    """Shorten a product of matrices, by cancelling A⁻¹A or by an earlier result such as HX = X; None if neither
    fits.
    """
    product = context.product(term)
    found = _shortened(product.word, context)
    return found and found._replace(term=context.multiplied(product._replace(word=()), found.term))


@rule(Op.MUL)
def vanishing(term: Term, context: RuleContext) -> Change | None:
    """Replace a product of matrices by zero, where an earlier result such as X'e = 0 makes it so; otherwise None.

    It is tried before `shorten`, so that cross terms vanish on a line of their own and the other terms are left alone.
    """
    found = shorten.apply(term, context)
    return found if found and found.term is ZERO else None


def numbers_transposed(line: Term, goal: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield rewriting rules that transpose a scalar product of matrices in `line`, such as y'Xb, to match `goal`.

    There is one for each such 1 × 1 product that `goal` has only in its transposed form, here b'X'y.
    """
    wanted = {context.product(part).word for part in context.subterms(goal)}
    for part in context.by_operator(line).get(Op.MUL, ()):
        word = context.product(part).word
        if len(word) > 1 and word not in wanted and context.dimensions(part) == (ONE, ONE):
            turned = transposed(part, context)
            if context.product(turned).word in wanted:
                yield replacing_subterm(part, turned, ("a number is its own transpose",))


def _is_projection(term: Term, context: RuleContext) -> bool:
    """True for a symbol that a given defines as an orthogonal projection, such as Z(Z'Z)⁻¹Z'."""
    meaning = context.setting.definitions.get(term.data) if term.op == Op.SYM else None
    if meaning is None or meaning.origin != "given" or Op.POW not in meaning.body.ops or not context.is_matrix(term):
        return False
    rows, columns = context.dimensions(term)
    return rows is columns and context.holds(equal(mul(node(Op.TRANSPOSE, term), term), term))


@rule(Op.MUL, Op.TRANSPOSE)
def projection(term: Term, context: RuleContext) -> Change | None:
    """Write P' or P P as P, for a projection P. None for any other term, or if this is the very claim to be shown."""
    if context.is_claimed(term):
        return None
    if term.op == Op.TRANSPOSE:
        inner = term.args[0]
        return Change(inner, ("the projection ", inner, " is symmetric")) if _is_projection(inner, context) else None
    product = context.product(term)
    for at, (left, right) in enumerate(pairwise(product.word)):
        if left is right and _is_projection(left, context):
            shorter = product._replace(word=product.word[:at] + product.word[at + 1 :])
            return Change(context.multiplied(shorter), ("the projection ", left, " is idempotent"))
    return None


@rule(Op.MUL)
def complete_the_inverse(term: Term, context: RuleContext) -> Change | None:
    """Where A stands next to (A + B)⁻¹ in a product, write it as (A + B) - B, so that a later step can cancel.

    (A + B)⁻¹A becomes (A + B)⁻¹(A + B) - (A + B)⁻¹B. None for any other product, or if A is the identity.
    """
    product = context.product(term)
    word = product.word
    for at, factor in enumerate(word):
        inside = _inverted(factor, context)
        parts = context.summands(inside[0]) if len(inside) == 1 and inside[0].op == Op.ADD else ()
        for part in [part for part in parts if part == Product(word=part.word) and part.word[0].op != Op.IDENTITY]:
            for start in (at + 1, at - len(part.word)):
                if start >= 0 and word[start : start + len(part.word)] == part.word:
                    rest = context.added(each for each in parts if each is not part)
                    before, after = [product._replace(word=word[:start]), Product(word=word[start + len(part.word) :])]
                    halves = [context.multiplied(before, middle, after) for middle in (inside[0], -rest)]
                    return Change(context.added(halves), ("add and subtract ", rest, " beside the inverse"))
    return None


@rule(Op.POW)
def inverse_of_a_product(term: Term, context: RuleContext) -> Change | None:
    """Write (AB)⁻¹ as B⁻¹A⁻¹, for a product of two or more square matrices. None for any other power.

    Neighbouring factors whose product is square, such as X'X, count as one matrix.
    """
    squares: list[Word] = []
    rest: Word = ()
    for factor in _inverted(term, context):
        rest += (factor,)
        if context.dimensions(rest[0])[0] is context.dimensions(factor)[1]:
            squares, rest = [*squares, rest], ()
    if rest or len(squares) < 2:
        return None
    inverses = [mul(*(_inverted(mul(*word), context) or [mul(*word) ** -1])) for word in reversed(squares)]
    return Change(mul(*inverses), ("the inverse of a product of square matrices reverses their order",))


def _is_explicit(term: Term, context: RuleContext) -> bool:
    return term.op == Op.MATRIX and not any(map(context.is_matrix, term.args))


@rule(Op.POW, Op.DET)
def two_by_two(term: Term, context: RuleContext) -> Change | None:
    """Evaluate the determinant or the inverse of a 2×2 matrix that is written entry by entry. Else None.

    The determinant becomes ad - bc, and the inverse 1/(ad - bc) times the adjugate matrix.
    """
    matrix = term.args[0]
    if not _is_explicit(matrix, context) or (matrix.data, len(matrix.args)) != (2, 4):
        return None
    a, b, c, d = matrix.args
    determinant = context.added([context.multiplied(a, d), context.multiplied(-b, c)])
    if term.op == Op.DET:
        return Change(determinant, ("the determinant of a matrix of order two",))
    adjugate = matrix.with_args([d, context.multiplied(-b), context.multiplied(-c), a])
    words = "to invert, swap the diagonal, negate the rest and divide by the determinant"
    return Change(1 / determinant * adjugate, (words,)) if _inverted(term, context) else None


@rule(Op.MUL)
def rows_by_columns(term: Term, context: RuleContext) -> Change | None:
    """In a product, multiply the first two neighbouring matrices that are written out entry by entry. Else None."""
    product = context.product(term)
    word = product.word
    for at, (left, right) in enumerate(pairwise(word)):
        if left.op == right.op == Op.MATRIX and left.data == len(rows(right)):
            columns = list(zip(*rows(right), strict=True))
            entries = [context.added(map(context.multiplied, row, column)) for row in rows(left) for column in columns]
            new = product._replace(word=(*word[:at], right.with_args(entries), *word[at + 2 :]))
            return Change(context.multiplied(new), ("multiply rows by columns",))
    return None


@rule(Op.MUL)
def scale_entries(term: Term, context: RuleContext) -> Change | None:
    """Multiply a scalar into each entry of a matrix that is written out: c [a, b] becomes [ca, cb]. Else None."""
    product = context.product(term)
    if len(product.word) != 1 or product.word[0].op != Op.MATRIX:
        return None
    scale, matrix = product._replace(word=()), product.word[0]
    new = matrix.with_args(context.multiplied(scale, entry) for entry in matrix.args)
    return Change(new, ("multiply each entry",), ("take out the common factor",))


@rule(Op.MUL)
def distribute(term: Term, context: RuleContext) -> Change | None:
    """Multiply out the brackets that hold matrices in a product: A(B + C) becomes AB + AC. None if nothing changes."""
    new = context.expanded(term, context.is_matrix)
    return None if context.alike(new, term) else Change(new, ("multiply out",), ("factor",))


@rule(Op.TRACE)
def trace(term: Term, context: RuleContext) -> Change | None:
    """Take one step to simplify a trace; None if no step applies.

    tr(Iₙ) becomes n, and tr(cA + B) becomes c tr(A) + tr(B). Otherwise the factors are rotated, as in tr(AB) = tr(BA),
    but only if that lets the product be shortened, as by cancelling an inverse.
    """
    body = term.args[0]
    if body.op == Op.IDENTITY and body.args:
        return Change(body.args[0], ("the trace of an identity matrix is its order",))
    parts = context.summands(body)
    new = context.added(context.multiplied(p._replace(word=()), node(Op.TRACE, mul(*p.word))) for p in parts)
    if all(part.word for part in parts) and not context.alike(new, term):
        return Change(new, ("the trace is linear",))
    word = parts[0].word if len(parts) == 1 else ()
    for at in range(1, len(word)):
        if not _shortened(word, context) and _shortened(word[at:] + word[:at], context):
            return Change(
                node(Op.TRACE, mul(*word[at:], *word[:at])), ("a trace is unchanged by rotating its factors",)
            )
    return None


def _by_its_trace(mean: Term, word: Word, given: tuple[Term, ...]) -> list[Step]:
    """Return the steps from E[z'Az] to tr(A E[zz'])."""
    turned, *middle, z = word
    return chain_of(
        mean,
        (node(Op.E, node(Op.TRACE, mul(*word)), *given), ("a number is its own trace",)),
        (
            node(Op.E, node(Op.TRACE, mul(*middle, z, turned)), *given),
            ("a trace is unchanged by rotating its factors",),
        ),
        (node(Op.TRACE, mul(*middle, node(Op.E, mul(z, turned), *given))), ("expectation is linear",)),
    )


@rule(Op.E)
def quadratic_form(term: Term, context: RuleContext) -> Change | None:
    """Write E[z'Az], for a fixed A, as tr(A Var(z)) + E[z]' A E[z]; or E[zz'] as Var(z) + E[z] E[z]'. Else None.

    Where E[z'Az] is itself what is to be shown, it may become tr(A E[zz']) instead.
    """
    (body,), given = parts_of_moment(term)
    product = context.product(body)
    word = product.word
    if len(word) < 2 or product != Product(word=word) or any(context.random_parts(part, given) for part in word[1:-1]):
        return None
    z, mean = word[-1], node(Op.E, word[-1], *given)
    if word[0] is node(Op.TRANSPOSE, z) and context.dimensions(z)[1] is ONE:
        if context.is_claimed(term) and z.op == Op.SYM and z.data not in context.setting.definitions:
            return side_calculation(_by_its_trace(term, word, given), context)
        spread = node(Op.TRACE, mul(*word[1:-1], node(Op.VAR, z, *given)))
        return Change(spread + mul(node(Op.TRANSPOSE, mean), *word[1:-1], mean), ("the mean of a quadratic form",))
    if len(word) == 2 and z is node(Op.TRANSPOSE, word[0]):
        mean = node(Op.E, word[0], *given)
        return Change(node(Op.VAR, word[0], *given) + mean * node(Op.TRANSPOSE, mean), ("definition of variance",))
    return None
