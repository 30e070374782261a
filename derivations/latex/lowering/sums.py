r"""Lowers \sum and \prod: finds the index, its range, and how much of what follows is covered."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivations.latex.lowering.calls import opaque_call
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.symbols import index_name, subscript_cells
from derivations.latex.names import spell
from derivations.latex.tree import EMPTY, SyntaxNode, joined, scripts
from derivations.latex.vocabulary import SPARE_INDICES, VALUE_LETTERS
from derivations.terms.events import indicator
from derivations.terms.infinite_sums import INFINITY, has_geometric_weights
from derivations.terms.operators import RELATIONS, Op, Operator
from derivations.terms.term import ONE, Term, add, fresh_index, index, mul, node

_BIG_OPERATORS = {"sum": Op.SUM, "prod": Op.PROD}


class _Limits(NamedTuple):
    """What is written under and over a sum. A limit that is not written is EMPTY."""

    letters: list[str]
    first: SyntaxNode = EMPTY
    last: SyntaxNode = EMPTY
    conditions: tuple[SyntaxNode, ...] = ()


def _subscripts(factors: Sequence[SyntaxNode]) -> Iterator[str]:
    """Yield the letters in these factors that could be indices, in reading order."""
    for factor in factors:
        for part in factor.walk():
            if part.kind == "script":
                above = part.children[2]
                cells = [*subscript_cells(part.children[1]), *(above.children if above.is_("group", "(") else ())]
                yield from filter(None, (index_name(cell.parts("add")[0]) for cell in cells))


def sigmas_as_sums(context: LoweringContext, factors: Sequence[SyntaxNode]) -> Sequence[SyntaxNode]:
    r"""Return the factors of a product, with each Greek letter \Sigma that is used for \sum made a summation sign.

    It is so used if a relation such as i=1 stands under it or, in a text with no matrices, if an indexed symbol such as
    x_i follows. A \Sigma that the text defines as a symbol is left alone.
    """
    vocabulary, result = context.vocabulary, list(factors)
    for at, factor in enumerate(factors[:-1]):
        base, below, above = scripts(factor)
        if base.is_("letter", r"\Sigma") and base.text not in vocabulary.names:
            before_sequence = not vocabulary.matrices and not context.indices.isdisjoint(_subscripts(factors[at + 1 :]))
            if below.kind == "relation" or (before_sequence and (below is EMPTY or below.text in context.indices)):
                result[at] = SyntaxNode("big", "sum", (below, above), factor.start, factor.end)
    return result


def _links(relation: SyntaxNode) -> list[SyntaxNode]:
    """Split a < b < c into a < b and b < c."""
    children = relation.children
    return [joined("relation", children[at : at + 3]) for at in range(0, len(children) - 1, 2)]


def _read_limits(context: LoweringContext, operator: SyntaxNode, body: Sequence[SyntaxNode]) -> _Limits:
    """Return the limits of a sum, from forms such as i=1, j != i, i<j, 1 <= i < j <= n and i,j=1."""
    below, last = operator.children
    if last.kind == "relation" and last.children[1].text == "=":
        last = last.children[2]
    letters: list[str] = []
    first, conditions = EMPTY, []
    for item in below.parts("list"):
        names = [index_name(part) for part in item.parts("product")]
        if item is below and last is EMPTY and item.is_("letter", "n", "N") and item.text not in _subscripts(body):
            last = item
        elif item is below and last is not EMPTY and spell(item) in ("i-1", "j-1"):
            context.remark(f"the lower limit {spell(item)} is read as {spell(item)[0]}=1", item)
            letters.append(spell(item)[0])
        elif all(names):
            letters += filter(None, names)
        elif item.kind == "number" and item is below:
            first = item
        elif item.kind != "relation" or any(sign.text not in RELATIONS for sign in item.children[1::2]):
            raise item.error("a sum over this range is not read")
        elif item.children[1].text == "=" and (name := index_name(item.children[0])) and name not in letters:
            if first is not EMPTY and not first.same(item.children[2]):
                raise item.error("indices that start at different values need a sum each")
            letters.append(name)
            first = item.children[2]
            if len(item.children) > 3:  # j = 1 != i
                conditions.append(joined("relation", (item.children[0], *item.children[3:5])))
        else:
            links = _links(item)
            if item.children[0].kind == "number" and item.children[1].text == "<=":
                first, links = item.children[0], links[1:]
                if last is EMPTY and links and item.children[-2].text == "<=":
                    last, links = item.children[-1], links[:-1]
                letters += [
                    name for side in item.children[2:-1:2] if (name := index_name(side)) and name not in letters
                ]
            conditions += links
    starts = (each.children[0] for each in conditions if each.children[1].text == "=")
    if last is not EMPTY and not letters and any(scripts(each)[1] is not EMPTY for each in starts):
        raise below.error("a sum over this range is not read")  # In \sum_{x_i=0}^n the x_i takes each value.
    if conditions and not letters:
        letters = _summed_in(context, conditions[0], body)
    return _Limits(letters, first, last, tuple(conditions))


def _summed_in(context: LoweringContext, condition: SyntaxNode, body: Sequence[SyntaxNode]) -> list[str]:
    """Return the indices of a sum that has only a condition under it.

    Under i != j it runs over both. Under j != i, or inside a sum over one of the two, it runs over one. Under
    y_i = 1 it runs over i.
    """
    names = [name for side in condition.children[::2] if (name := index_name(side))]
    of_data = [name for name in _subscripts(condition.children[:1]) if name in context.indices - context.bound]
    if of_data or not names:
        return of_data[:1]
    unbound = [name for name in names if name not in context.bound and name not in context.vocabulary.limits]
    if len(unbound) < 2:
        return unbound or names[:1]
    is_pair = names[0] < names[1] and condition.children[1].text != ">"
    if is_pair or names[1] in _subscripts(body):
        context.captured_indices.add(index(names[1]))
        if context.choose("pairs", condition, "both" if is_pair else "first") == "both":
            return names
    return names[:1]


def _end_of_plain_run(factors: Sequence[SyntaxNode]) -> int:
    """Return how many factors come before the next dot, slash or sum."""
    ends = (at for at, f in enumerate(factors) if at and (f.kind == "big" or f.is_("mark", r"\cdot", "*", "/")))
    return next(ends, len(factors))


def _bare_index(
    context: LoweringContext, operator: SyntaxNode, factors: Sequence[SyntaxNode], candidates: list[str]
) -> tuple[str, Term | None]:
    """Return the index of a sum that names none, and the term of its first factors if they had to be lowered."""
    if factors[0].kind == "big":
        inner = factors[0].children[0]
        taken = {index_name(inner.children[0] if inner.kind == "relation" and inner.children[1].text == "=" else inner)}
        unbound = [name for name in candidates if name not in context.bound and name not in taken]
        return (unbound or candidates)[0], None
    head = context.product(factors[: _end_of_plain_run(factors)])
    free = {term.data for term in head.free or context.product(factors).free}
    unbound = sorted(free - context.bound or free)
    if len(unbound) > 1:
        raise operator.error(f"this sum could run over {' or '.join(unbound)}: write its index under it")
    return (unbound[0], head) if unbound else (fresh_index(map(index, context.bound)).data, head)


def summation(context: LoweringContext, operator: SyntaxNode, factors: Sequence[SyntaxNode]) -> tuple[Term, int]:
    """Return the term for the Σ or Π sign `operator` applied to the `factors` after it, and how many it covers.

    An index or a limit that is not written is inferred. Raises LatexError if the range cannot be read.
    """
    if not factors:
        raise operator.error("nothing follows this sum")
    limits, skipped = _read_limits(context, operator, factors), 0
    if (
        len(limits.letters) > 1
        and len(factors) > 1
        and factors[0].kind == "big"
        and factors[0].children == (EMPTY, EMPTY)
    ):
        factors, skipped = factors[1:], 1  # The second sign of a double sum.
    outer = context.bound, context.indices, context.implied_index
    next_sum = next((at for at, factor in enumerate(factors) if factor.kind == "big" and at), len(factors))
    subscripts = list(dict.fromkeys(_subscripts(factors[:next_sum] if factors[0].kind != "big" else factors)))
    letters, head = limits.letters, None
    if not letters:
        candidates = [name for name in subscripts if name.rstrip("'") in context.indices or name in context.bound]
        candidates = candidates or [name for name in subscripts if name in SPARE_INDICES]
        context.indices = context.indices.union(candidates)
        if candidates:
            letter, head = _bare_index(context, operator, factors, candidates)
            letters = [letter]
        else:
            letters = [fresh_index(map(index, context.bound)).data]
    context.bound = context.bound.union(letters)
    is_bare = not any(name in context.bound or name in context.indices for name in subscripts)
    is_bare = is_bare and letters[0] not in VALUE_LETTERS
    context.implied_index = (index(letters[0]), not limits.letters) if is_bare and len(letters) == 1 else None
    body, count = _summand(context, operator, factors, [index(letter) for letter in letters], head)
    conditions = [context.term(condition) for condition in limits.conditions]
    context.bound, context.indices, context.implied_index = outer
    first = ONE if limits.first is EMPTY else context.term(limits.first)
    for letter in reversed(letters):
        over = index(letter)
        if limits.last.is_("mark", INFINITY) and has_geometric_weights(body, over):
            last = opaque_call(context, INFINITY, limits.last)
        else:
            last = context.size_of(body, over) if limits.last is EMPTY else context.term(limits.last)
        own = [condition for condition in conditions if over in condition.free or letter == letters[0]]
        conditions = [condition for condition in conditions if condition not in own]
        body = _restricted(_BIG_OPERATORS[operator.text], body, over, (first, last), own)
        if limits.last is not EMPTY:
            context.limited_sums.append(body)
    return body, count + skipped


def _restricted(op: Operator, body: Term, over: Term, limits: tuple[Term, Term], conditions: list[Term]) -> Term:
    """Return the sum or product of `body` over those values of the index that meet the conditions.

    A condition on the data, such as y_i = 1, becomes an indicator: a factor of a sum's body, or the power of a
    product's. One that compares indices stays a condition.
    """
    on_data = [each for each in conditions if any(part.op == Op.SYM and over in part.free for part in each.walk())]
    if on_data:
        chosen = mul(*map(indicator, on_data))
        body = chosen * body if op == Op.SUM else body**chosen
    return node(op, body, over, *limits, *[each for each in conditions if each not in on_data])


def _summand(
    context: LoweringContext, operator: SyntaxNode, factors: Sequence[SyntaxNode], over: list[Term], head: Term | None
) -> tuple[Term, int]:
    """Return the body of a sum, and how many factors it takes.

    The body stops at a dot, a slash or another sum, unless its index is still in use after that.
    """
    end = _end_of_plain_run(factors)
    if factors[0].kind == "big":
        head, end = context.operand(factors)
    if end < len(factors):
        rest = factors[end:]
        may_stop = operator.text == "sum" or any(factor.kind == "big" for factor in rest[:2])
        if not may_stop or not context.product(rest, ONE).free.isdisjoint(over):
            return context.product(factors), len(factors)
    return head or context.product(factors[:end]), end


def _path_to_last_sum(term: Term) -> list[Term]:
    """Return the terms on the way down to the sum that this term ends with; empty if it ends with none.

    The path goes on into any sum that is the whole body of that one.
    """
    path = [term]
    while path[-1].op in (Op.NEG, Op.MUL):
        path.append(path[-1].args[-1])
    while path[-1].op == Op.SUM and path[-1].args[0].op == Op.SUM:
        path.append(path[-1].args[0])
    return path if path[-1].op == Op.SUM else []


def _count_covered(context: LoweringContext, source_node: SyntaxNode, total: Term, later: list[Term]) -> int:
    """Return how many of the terms after a sum belong inside it."""
    body, over = total.args[:2]
    count = max((at + 1 for at, part in enumerate(later) if over in part.free), default=0)
    if not count:
        subtracted = later[0].args[0] if later[0].op == Op.NEG else later[0]
        is_own_mean = body.op == Op.SYM and subtracted.op == Op.MEAN and subtracted.names - body.names <= total.names
        is_centring = is_own_mean and later[0].op == Op.NEG
        return 1 if is_centring and context.choose("centred", source_node, "outside") == "inside" else 0
    if over.data in context.bound or (option := context.choose("dangling", source_node, "inside")) == "outside":
        return 0
    context.captured_indices.add(over)
    context.remark(f"the sum is taken to cover the later terms in {over.data}", source_node)
    while option == "all" and count < len(later) and Op.SUM not in later[count].ops:
        count += 1
    return count


def absorb_dangling_terms(context: LoweringContext, nodes: Sequence[SyntaxNode], terms: list[Term]) -> list[Term]:
    r"""Return the terms of an addition, with those that use an earlier sum's index moved into that sum.

    So \sum a_i + b_i is by default Σ(a_i + b_i): otherwise nothing would bind the i of b_i. `nodes` has the syntax of
    each term. The list `terms` is changed in place, and a remark for the user is recorded.
    """
    for at in range(len(terms) - 2, -1, -1):
        source_node = nodes[at].children[0] if nodes[at].kind == "signed" else nodes[at]
        if source_node.kind != "product" or not any(factor.kind == "big" for factor in source_node.children):
            continue
        path = _path_to_last_sum(terms[at])
        while (
            path
            and path[-1].op == Op.SUM
            and not (count := _count_covered(context, source_node, path[-1], terms[at + 1 :]))
        ):
            path.pop()
        if path and path[-1].op == Op.SUM:
            term = path.pop()
            term = term.with_args([add(term.args[0], *terms[at + 1 : at + count + 1]), *term.args[1:]])
            for outer in reversed(path):
                term = outer.with_args([term, *outer.args[1:]] if outer.op == Op.SUM else [*outer.args[:-1], term])
            terms[at : at + count + 1] = [term]
    return terms
