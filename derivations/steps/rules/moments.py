"""Rules for E, Var and Cov, in the order in which a lecturer uses them."""

from itertools import combinations

from derivations.steps.algebra.context import RuleContext, parts_of_moment
from derivations.steps.algebra.products import Product, is_full_sum, positive_first
from derivations.steps.derivation import Reason, listed
from derivations.steps.rules.change import Change, combine_reasons, rule
from derivations.steps.rules.substitutions import known, unfolded
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Assumption, Definition
from derivations.terms.term import ONE, ZERO, Term, equal, fresh_index, node, substitute

Given = tuple[Term, ...]


def _parted(part: Product, given: Given, context: RuleContext) -> tuple[Product, Term, Product]:
    left, inside, right = part.split_by(lambda base: bool(context.random_parts(base, given)))
    return left, context.multiplied(inside), right


def random_summands(term: Term, given: Given, context: RuleContext) -> list[tuple[Product, Term, Product]]:
    """Return a triple (constant factor, random factor, constant matrices on the right) for each random summand.

    For a + bX the list has one triple, (b, X, 1). `given` has the terms that are conditioned on; what they determine
    counts as constant.
    """
    parts = [_parted(part, given, context) for part in context.summands(term, whole_deviations=False)]
    return [part for part in parts if part[1] is not ONE]


def _expectation(term: Term, given: Given, context: RuleContext) -> Term:
    """E moved in as far as linearity takes it."""
    parts = []
    for part in context.summands(term, whole_deviations=not context.random_parts(term, given)):
        left, inside, right = _parted(part, given, context)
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
    (left, u, _), (other, v, _) = (_parted(context.product(side), given, context) for side in (a, b))
    return context.multiplied(left, other, covariance(u, v, given, context))


def row_of(term: Term, given: Given, context: RuleContext) -> Term | None:
    """Return i if the term is random only through observation i, as xᵢεᵢ is; otherwise None.

    Whatever the conditions `given` determine does not count as random.
    """
    rows = {leaf.args if leaf.op == Op.SYM else () for leaf in context.random_parts(term, given)}
    return rows.pop()[0] if len(rows) == 1 and len(next(iter(rows))) == 1 else None


def _apart(terms: tuple[Term, ...], given: Given, context: RuleContext) -> Reason:
    """The assumptions by which terms of different observations are uncorrelated."""
    names = {leaf.data for term in terms for leaf in context.random_parts(term, given)}
    is_linear = all(context.degree(term, given) <= 1 for term in terms)
    facts: list[Assumption] = []
    for name in sorted(names):
        weak, strong = (context.assumptions_about((kind,), [name]) for kind in ("uncorrelated", "independent"))
        facts += (weak or strong) if is_linear else (strong or weak + context.assumptions_about(("normal",), [name]))
    # Where an observation has several random terms, those of different kinds must be uncorrelated too.
    across = context.assumptions_about(("unrelated",), names) if facts else []
    facts += [fact for fact in across if sum(subject.data in names for subject in fact.subjects) > 1]
    return listed(map(context.explained, sorted(set(facts), key=context.setting.assumptions.index)))


def _never_correlated(a: Term, b: Term, given: Given, context: RuleContext) -> Change | None:
    """Replace the covariance of two sums by zero, if a given says that their terms are uncorrelated."""
    if not context.setting.constraints:
        return None
    other = substitute(b.args[0], {b.args[1]: fresh_index(a.args[0].free | b.free)})
    members = [_parted(context.product(body), given, context)[1] for body in (a.args[0], other)]
    found = known.apply(node(Op.COV, *members, *given), context)
    return found if found and found.term is ZERO else None


@rule(Op.VAR, Op.COV)
def uncorrelated(term: Term, context: RuleContext) -> Change | None:
    """In Var or Cov of a sum over uncorrelated observations, drop the cross terms: Var(Σ aᵢyᵢ) becomes Σ aᵢ² Var(yᵢ).

    The covariance of such a sum with one observation becomes that observation's term, or 0 if it is not in the sum.
    None unless the assumptions prove the step.
    """
    sides, given = parts_of_moment(term)
    a, b = (sides[0], sides[-1]) if sides[0].op == Op.SUM else (sides[-1], sides[0])
    if not is_full_sum(a) or row_of(a.args[0], given, context) is not a.args[1]:
        return None
    body, bound = a.args[:2]
    if is_full_sum(b) and row_of(b.args[0], given, context) is b.args[1]:
        if unrelated := _never_correlated(a, b, given, context):
            return unrelated
        common = fresh_index(term.free) if bound in term.free else bound
        body, other = substitute(body, {bound: common}), substitute(b.args[0], {b.args[1]: common})
        new = a.with_args([covariance_of_products(body, other, given, context), common, *a.args[2:]])
        # Of two sums with different ends, only the shorter one's terms are in both.
        if b.args[3] is not a.args[3] and not context.holds(equal(term, new)):
            new = new.with_args([*new.args[:3], b.args[3]])
    elif row := row_of(b, given, context):
        other, new = b, covariance_of_products(substitute(body, {bound: row}), b, given, context)
        new = new if context.holds(equal(term, new)) else ZERO
    else:
        return None
    reason = _apart((body, other), given, context)
    if reason and new is ZERO:
        reason = (b, " is not in the sum, and ", *reason)
    return Change(new, reason) if reason and context.holds(equal(term, new)) else None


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


@rule(Op.SUM)
def diagonal(term: Term, context: RuleContext) -> Change | None:
    """Write Σⱼ aⱼ Cov(yᵢ, yⱼ) as its one term j = i, where different observations are uncorrelated. Else None."""
    body, bound = term.args[:2]
    for base in context.product(body).bases:
        if base.op == Op.COV and is_full_sum(term):
            sides, given = parts_of_moment(base)
            rows = [row_of(side, given, context) for side in sides]
            other = rows[rows[0] is bound]
            if bound in rows and other not in (None, bound) and (reason := _apart(sides, given, context)):
                new = context.with_powers(substitute(body, {bound: other or bound}))
                return Change(new, reason) if context.holds(equal(term, new)) else None
    return None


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
def law(term: Term, context: RuleContext) -> Change | None:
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


@rule(Op.COV)
def independent_sources(term: Term, context: RuleContext) -> Change | None:
    """Replace by 0 the covariance of two terms that are made of independent variables, as τᵢ and Σⱼ εᵢⱼ are.

    None unless each term has one random symbol, and an assumption says that the two are independent of each other.
    """
    ones, others = (side.names & context.setting.random for side in parts_of_moment(term)[0])
    if len(ones) != 1 or len(others) != 1 or ones == others:
        return None
    of_others = context.assumptions_about(("unrelated",), others)
    facts = [fact for fact in context.assumptions_about(("unrelated",), ones) if fact in of_others]
    return Change(ZERO, listed(map(context.explained, facts))) if facts and context.holds(equal(term, ZERO)) else None


@rule(Op.COV)
def different_observations(term: Term, context: RuleContext) -> Change | None:
    """Replace Cov(εᵢ, εⱼ), for uncorrelated observations, by 0; or by δᵢⱼ Var(εᵢ) if i and j may be equal.

    None for any other covariance.
    """
    (a, b), given = parts_of_moment(term)
    rows = row_of(a, given, context), row_of(b, given, context)
    if not rows[0] or not rows[1] or rows[0] is rows[1] or not (reason := _apart((a, b), given, context)):
        return None
    if context.holds(equal(term, ZERO)):
        facts = [fact for fact in context.setting.assumptions if fact.value and fact.value.op == Op.NE]
        return Change(ZERO, (*reason, *[fact for fact in facts if fact.value and set(fact.value.args) == set(rows)]))
    if not term.free:
        # The first and last observations are the same only if n = 1, where what is asked is rarely defined.
        return Change(ZERO, reason)
    same = substitute(b, {rows[1]: rows[0]}) if rows[1].free else b
    new = node(Op.DELTA, rows[0], rows[1]) * covariance(
        a if rows[1].free else substitute(a, {rows[0]: rows[1]}), same, given, context
    )
    return Change(new, reason) if context.holds(equal(term, new)) else None


def _why_uncorrelated(body: Term, given: Given, context: RuleContext) -> list[Reason]:
    """Return why each two random summands have no covariance; no reasons if that is not assumed of them all."""
    reasons = []
    for (_, a, _), (_, b, _) in combinations(random_summands(body, given, context), 2):
        pair = node(Op.COV, a, b, *given)
        rules = (known, independent_sources, different_observations)
        found = next(filter(None, (each.apply(pair, context) for each in rules)), None)
        if found is None or found.term is not ZERO:
            return []
        reasons.append(found.reason)
    return reasons


@rule(Op.VAR)
def variance_of_a_sum(term: Term, context: RuleContext) -> Change | None:
    """Expand the variance of a sum: Var(a + b) becomes Var(a) + Var(b) + 2 Cov(a, b).

    Constant summands are dropped, and constant factors come out. The covariances may be left out if all are known to be
    0. None for a matrix, or unless there are two to four random summands, or up to six that are known to be
    uncorrelated.
    """
    (body,), given = parts_of_moment(term)
    parts = [context.multiplied(*part) for part in random_summands(body, given, context)]
    if not 1 < len(parts) <= 6 or context.is_matrix(body):
        return None
    variances = [covariance_of_products(part, part, given, context) for part in parts]
    # A covariance of sums that is zero would be carried along while the variances are worked out.
    is_long = len(parts) > 2 or any(part.ops & {Op.SUM, Op.MEAN} for part in parts)
    if is_long and (reasons := _why_uncorrelated(body, given, context)):
        return Change(context.added(variances), ("the variances add, since ", *combine_reasons(reasons)))
    if len(parts) > 4:
        return None
    crosses = [
        context.multiplied(2 * covariance_of_products(a, b, given, context))
        for at, a in enumerate(parts)
        for b in parts[at + 1 :]
    ]
    has_constants = len(parts) < len(context.summands(body, whole_deviations=False))
    dropped = ["; constant terms drop out"] if has_constants else []
    is_difference = [context.product(part).scale < 0 for part in parts] == [False, True]
    words = "the variance of a difference" if is_difference else "the variance of a sum"
    return Change(context.added([*variances, *crosses]), (words, *dropped))


def _why_centred(term: Term, given: Given, context: RuleContext) -> Reason:
    """Return the lemma by which a term such as β̂₁ - β₁ has mean zero; an empty reason if there is none."""
    match term:
        case Term(Op.ADD, (first, Term(Op.NEG, (centre,)))):
            return next((why for value, why in context.known_values(node(Op.E, first, *given)) if value is centre), ())
    return ()


def _variance_and_bias(error: Term, context: RuleContext) -> Change | None:
    """Write the mean square of W - c as Var(W) + (E[W] - c)², unless the claim is an identity of that kind."""
    parts = context.summands(error, whole_deviations=False)
    constants = [part for part in parts if not context.random_parts(context.multiplied(part))]
    if not constants or any(part.scale > 0 for part in constants) or len(constants) == len(parts):
        return None
    if sum(not MOMENTS.isdisjoint(side.ops) for side in context.claimed) > 1:
        return None
    estimate = context.added(part for part in parts if part not in constants)
    bias = context.added([node(Op.E, estimate), *constants])
    return Change(
        node(Op.VAR, estimate) + bias**2, ("a mean squared error is the variance plus the squared bias",), penalty=-1
    )


@rule(Op.E)
def second_moment(term: Term, context: RuleContext) -> Change | None:
    """Write E[ab] as Cov(a, b) + E[a] E[b], or E[a²] as Var(a) + E[a]². None unless there are just two scalar factors.

    Where a factor is a variable less its known mean, the result is the covariance or variance alone. E[(W - c)²]
    becomes Var(W) + (E[W] - c)². Two different factors that are linear in the same one variable give None.
    """
    (body,), given = parts_of_moment(term)
    product = context.merged(context.product(body))
    factors = [base for base, power in product.powers for _ in range(min(power, 3))]
    if len(factors) != 2 or product.word or product.scale != 1 or any(power < 0 for _, power in product.powers):
        return None
    a, b = factors
    if a is b and a.op == Op.ADD and a is a.args[0] - node(Op.E, a.args[0], *given) and not context.is_claimed(term):
        return Change(node(Op.VAR, a.args[0], *given), ("definition of variance",))
    if a is b and (why := _why_centred(a, given, context)):
        return Change(node(Op.VAR, a.args[0], *given), ("definition of variance, since ", *why))
    for factor in (a, b) if a is not b else ():
        if why := _why_centred(factor, given, context):
            return Change(covariance(a, b, given, context), ("a covariance, since ", *why))
    if a is b and not given and (split := _variance_and_bias(a, context)):
        return split
    variables = [[inside for _, inside, _ in random_summands(factor, given, context)] for factor in (a, b)]
    if a is not b and len(variables[0]) == 1 and variables[0] == variables[1]:
        return None  # A quadratic in one variable is multiplied out, and needs only that variable's mean square.
    new = context.added(
        [covariance(a, b, given, context), context.multiplied(node(Op.E, a, *given), node(Op.E, b, *given))]
    )
    words = (
        "a mean square is the variance plus the squared mean"
        if a is b
        else "a mean product is the covariance plus the product of the means"
    )
    # Where no variance is known, this identity may be the very thing that is asked.
    return Change(
        new, (words,), penalty=0 if context.assumptions_about(("variance",), context.setting.names_used_by(body)) else 4
    )


def _sides_claimed(context: RuleContext) -> list[Term]:
    """Return the arguments of each covariance that is a side of the claim."""
    return [side for each in context.claimed if each.op == Op.COV for side in each.args[:2]]


@rule(Op.VAR, Op.COV)
def product_moment(term: Term, context: RuleContext) -> Change | None:
    """Write Cov(a, b) as E[ab] - E[a] E[b], and a variance likewise, where that is likely to help.

    That is where conditional means are involved, where a or b is not linear in the random symbols, or where a
    constraint speaks of ab or its mean. None otherwise, and for matrices.
    """
    sides, given = parts_of_moment(term)
    a, b = sides[0], sides[-1]
    facts = context.assumptions_about(("mean",), context.setting.names_used_by(term))
    conditional = term.op == Op.COV and any(fact.given for fact in facts)
    conditional |= term.op == Op.COV and any(side.op == Op.E for side in (*sides, *_sides_claimed(context)))
    higher = any(context.degree(side, given) > 1 for side in sides) and not any(fact.given for fact in facts)
    # A constraint such as D² = D, or E[X²] = 5, says something of the mean square.
    product = context.multiplied(a, b)
    squared = any(each.args[0] in (product, node(Op.E, product, *given)) for each in context.setting.constraints)
    if context.is_matrix(term) or not (conditional or higher or squared or (given and not facts)):
        return None
    means = context.multiplied(node(Op.E, a, *given), node(Op.E, b, *given))
    words = "the mean square less the squared mean" if a is b else "the mean product less the product of the means"
    return Change(node(Op.E, context.multiplied(a, b), *given) - means, (words,), penalty=not conditional)


@rule(Op.VAR, Op.COV)
def by_definition(term: Term, context: RuleContext) -> Change | None:
    """Write Cov(a, b) as E[(a - E[a])(b - E[b])], and a variance likewise. It always applies.

    Any conditions are kept. For vectors the second bracket is transposed.
    """
    sides, given = parts_of_moment(term)
    centred = [Term(Op.ADD, (side, -node(Op.E, side, *given))) for side in (sides[0], sides[-1])]
    if context.is_matrix(term):
        centred[1] = node(Op.TRANSPOSE, centred[1])
    words = "definition of variance" if term.op == Op.VAR else "definition of covariance"
    return Change(node(Op.E, context.multiplied(*centred), *given), (words,), penalty=2)
