"""Rules for E, Var and Cov that use their linearity, the model, and the moments that are assumed."""

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product, positive_first
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Reason, listed
from derivations.steps.rules.change import Change, rule
from derivations.steps.rules.substitutions import unfolded
from derivations.terms.operators import Op
from derivations.terms.setting import Definition
from derivations.terms.term import ONE, ZERO, Term, equal, fresh_index, node, substitute

Given = tuple[Term, ...]


def split_off_constants(part: Product, given: Given, context: RuleContext) -> tuple[Product, Term, Product]:
    """Return a product's constant factor, its random factor, and the constant matrices on the right."""
    left, inside, right = part.split_by(lambda base: bool(context.random_parts(base, given)))
    return left, context.multiplied(inside), right


def random_summands(term: Term, given: Given, context: RuleContext) -> list[tuple[Product, Term, Product]]:
    """Return a triple (constant factor, random factor, constant matrices on the right) for each random summand.

    For a + bX the list has one triple, (b, X, 1). `given` has the terms that are conditioned on; what they determine
    counts as constant.
    """
    parts = [split_off_constants(part, given, context) for part in context.summands(term, whole_deviations=False)]
    return [part for part in parts if part[1] is not ONE]


def _expectation(term: Term, given: Given, context: RuleContext) -> Term:
    """E moved in as far as linearity takes it."""
    parts = []
    for part in context.summands(term, whole_deviations=not context.random_parts(term, given)):
        left, inside, right = split_off_constants(part, given, context)
        # Where the regressors are random, a sum of them is simplified before its mean is taken.
        if inside.op in (Op.SUM, Op.TRACE) and (given or not any(fact.given for fact in context.setting.assumptions)):
            inside = inside.with_args([_expectation(inside.args[0], given, context), *inside.args[1:]])
        elif inside is not ONE:
            inside = _expectation(inside, given, context) if inside.op == Op.ADD else node(Op.E, inside, *given)
        parts.append(context.multiplied(left, inside, right))
    return context.added(parts)


@rule(Op.E)
def linearity(term: Term, context: RuleContext) -> Change | None:
    """Use the linearity of expectation: E[aX + Y] becomes a E[X] + E[Y]. None if nothing changes.

    Whatever the conditions determine counts as a constant.
    """
    (body,), given = parts_of_moment(term)
    new = _expectation(body, given, context) if context.random_parts(body, given) else body
    if context.alike(new, term):
        return None
    plain = "a constant is its own mean" if new is body else "expectation is linear"
    if not given or not context.random_parts(context.replaced(new, lambda part: ONE if part.op == Op.E else None)):
        return Change(new, (plain,))
    known: Reason = ("what is known given ", *listed((each,) for each in given))
    split = [f"{plain}, and "] if new is not body and (body.op == Op.ADD or Op.SUM in body.ops) else []
    return Change(new, (*split, *known, " comes out"), (*split, *known, " goes inside"))


@rule(Op.VAR)
def shift_and_scale(term: Term, context: RuleContext) -> Change | None:
    """Take one step to simplify a variance: drop its constant terms, or else take out a constant factor, squared.

    The variance of a constant becomes 0, and Var(Ay) becomes A Var(y) A'. It may also factor Var(aX + bX), or change
    the sign inside to match an earlier result. None if none of these applies.
    """
    (body,), given = parts_of_moment(term)
    parts = random_summands(body, given, context)
    if not parts:
        return Change(ZERO, ("a constant has no variance",))
    if len(parts) < len(context.summands(body, whole_deviations=False)):
        kept = context.added(context.multiplied(*part) for part in parts)
        return Change(node(Op.VAR, kept, *given), ("adding a constant leaves a variance unchanged",))
    left, inside, right = parts[0]
    if len(parts) > 1 and not context.is_matrix(body):
        if all(part[1] is inside for part in parts):
            factored = Term(Op.MUL, (context.added(part[0] for part in parts), inside))
            return Change(node(Op.VAR, factored, *given), ("factor",))
        opposite = context.added(positive_first([Product(-1).times(part) for part in context.summands(body)]))
        if context.known_values(turned := node(Op.VAR, opposite, *given)):
            return Change(turned, ("a change of sign leaves a variance unchanged",))
    if len(parts) > 1 or right.word or context.alike(inside, body):
        return None
    spread = node(Op.VAR, inside, *given)
    if left.word:
        matrix = context.multiplied(Product(word=left.word))
        turned = matrix.args[0] if matrix.op == Op.TRANSPOSE else node(Op.TRANSPOSE, matrix)
        return Change(
            context.multiplied(left, left._replace(word=()), spread, turned), ("the variance of a linear map",)
        )
    return Change(context.multiplied(left, left, spread), ("a constant factor comes out squared",))


def covariance(a: Term, b: Term, given: Given, context: RuleContext) -> Term:
    """Return the term Cov(a, b | given), or Var(a | given) if a and b are the same up to the order of their parts.

    `given` has the terms to condition on, and may be empty. Nothing is evaluated.
    """
    return node(Op.VAR, a, *given) if context.alike(a, b) else node(Op.COV, a, b, *given)


def _innermost_summands(term: Term, given: Given, context: RuleContext) -> list[tuple[Product, Term, Product]]:
    """Return the random summands, with a multiple of a longer bracket, such as b (u + v + w), taken term by term."""
    found = []
    for left, inside, right in random_summands(term, given, context):
        if inside.op == Op.ADD and len(inside.args) > 2 and not context.is_matrix(term):
            found += [(left.times(own), part, right) for own, part, _ in _innermost_summands(inside, given, context)]
        else:
            found.append((left, inside, right))
    return found


@rule(Op.COV)
def bilinearity(term: Term, context: RuleContext) -> Change | None:
    """Split a covariance into one for each pair of random summands, with the constants outside.

    Cov(X, X) becomes Var(X), and a covariance with a constant 0. None if nothing changes.
    """
    (a, b), given = parts_of_moment(term)
    if context.alike(a, b):
        return Change(node(Op.VAR, a, *given), ("the covariance of a variable with itself is its variance",))
    firsts, seconds = _innermost_summands(a, given, context), _innermost_summands(b, given, context)
    if not firsts or not seconds:
        return Change(ZERO, ("a constant has no covariance with anything",))
    if any(right.word for _, _, right in firsts + seconds):
        return None
    parts = []
    for left, u, _ in firsts:
        for other, v, _ in seconds:
            turned = [node(Op.TRANSPOSE, context.multiplied(Product(word=other.word)))] if other.word else []
            parts.append(context.multiplied(left, other._replace(word=()), covariance(u, v, given, context), *turned))
    new = context.added(parts)
    return None if context.alike(new, term) else Change(new, ("covariance is linear in each argument",))


def covariance_of_products(a: Term, b: Term, given: Given, context: RuleContext) -> Term:
    """Return the term Cov(a, b | given) with the non-random factors of a and b taken out: c d Cov(X, Y) for cX and dY.

    It is written with Var if the two random parts are the same. `given` has the terms to condition on; what they
    determine counts as non-random.
    """
    (left, u, _), (other, v, _) = (split_off_constants(context.product(side), given, context) for side in (a, b))
    return context.multiplied(left, other, covariance(u, v, given, context))


@rule(Op.VAR, Op.COV)
def double_sum(term: Term, context: RuleContext) -> Change | None:
    """Write Var or Cov of a Σ as a sum of covariances: Var(Σᵢ aᵢyᵢ) becomes Σᵢ Σⱼ aᵢaⱼ Cov(yᵢ, yⱼ).

    None unless at least one argument is a Σ, and for matrices.
    """
    sides, given = parts_of_moment(term)
    if all(side.op != Op.SUM for side in sides) or context.is_matrix(term):
        return None
    bodies, sums, taken = [], [], set(term.free)
    for side in (sides[0], sides[-1]):
        if side.op == Op.SUM:
            letter = {side.args[1]: fresh_index(taken | side.args[0].free - {side.args[1]})}
            side = side.with_args(substitute(arg, letter) for arg in side.args)
            taken.add(side.args[1])
            sums.append(side)
        bodies.append(side.args[0] if side.op == Op.SUM else side)
    new = covariance_of_products(bodies[0], bodies[1], given, context)
    for outer in reversed(sums):
        new = outer.with_args([new, *outer.args[1:]])
    return Change(new, ("covariance is linear in each argument",), penalty=1)


@rule(Op.E, Op.VAR, Op.COV)
def model(term: Term, context: RuleContext) -> Change | None:
    """In E, Var or Cov of plain symbols, replace a response such as yᵢ by the right side of the model's equation.

    Under Var and Cov, only the random summands are kept. None if the moment has no such response.
    """
    sides, given = parts_of_moment(term)
    data = [side for side in sides if side.op == Op.SYM and side.data in context.setting.equations]
    if not data or any(side.op != Op.SYM or side.data in context.setting.definitions for side in sides):
        return None
    changes = {side: change for side in data if (change := unfolded(side, context))}
    bodies = [changes[side].term if side in changes else side for side in sides]
    facts = context.assumptions_about(("equation",), [side.data for side in data])
    if term.op == Op.E:
        return Change(_expectation(bodies[0], given, context), ("the model", *facts))
    noise = [
        context.added(context.multiplied(*part) for part in random_summands(body, given, context)) for body in bodies
    ]
    reason: Reason = ("the model", *facts, "; constant terms drop out")
    if all(part.op == Op.SYM for part in noise):
        reason = (facts[0].subjects[0], " is a constant plus its error", *facts)
    return Change(covariance(noise[0], noise[-1], given, context), reason)


@rule(Op.E, Op.VAR)
def assumed_moment(term: Term, context: RuleContext) -> Change | None:
    """Replace E or Var of a single symbol by the value that an assumption gives it: Var(εᵢ) by σ². Else None."""
    subject = term.args[0]
    for fact in context.assumptions_about(
        ("mean" if term.op == Op.E else "variance",), ([subject.data] if subject.op == Op.SYM else [])
    ):
        pattern = fact.subjects[0]
        # What is assumed given a random x says something with no condition only by iterated expectations.
        if len(term.args) == 1 and any(map(context.random_parts, fact.given)):
            continue
        if fact.value is not None and (pattern is subject or all(arg.op == Op.INDEX for arg in pattern.args)):
            new = Definition(pattern, fact.value).at(subject.args)
            if context.holds(equal(term, new)):
                return Change(new, context.explained(fact))
    return None
