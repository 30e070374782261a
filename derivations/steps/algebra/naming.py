"""Naming what the models with several indices spell out, as a lecturer would: the grand mean, or SSA in MSA."""

from itertools import permutations

from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import is_full_sum
from derivations.terms import models
from derivations.terms.operators import Op
from derivations.terms.printing.names import accented, without_indices
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import Term, index, node, rewrite, sorted_by_key, substitute, total

# These stand for entries of (X'X)⁻¹X' and of the hat matrix. A definition that has one is given in words.
OPAQUE = frozenset({Op.WEIGHT, Op.LEVERAGE, Op.DESIGN})
# A shorter definition, such as N = a n, is not put for its body.
_SHORTEST_NAMED = 6


def _grand_mean(term: Term, algebra: Algebra) -> Term:
    """Return a total over two indices, divided by the count, under a name such as ȳ with two dots."""
    if term.op != Op.DIV or not (is_full_sum(outer := term.args[0]) and is_full_sum(inner := outer.args[0])):
        return term
    member, counts = inner.args[0], [outer.args[3] * inner.args[3], outer.with_args([inner.args[3], *outer.args[1:]])]
    is_total = member.op == Op.SYM and member.args == (outer.args[1], inner.args[1])
    if not is_total or not any(algebra.alike(term.args[1], count) for count in counts):
        return term
    return node(Op.NAMED, term, data=accented(without_indices(member.data), r"\bar") + r"_{\cdot\cdot}")


def _name_of(term: Term, meanings: list[Definition], algebra: Algebra) -> Term | None:
    """Return the defined symbol, at the right indices, whose body is this term."""
    for meaning in meanings:
        if meaning.body.op == term.op and meaning.body.names == term.names and len(meaning.head.args) == len(term.free):
            for indices in permutations(sorted_by_key(term.free)):
                if algebra.alike(meaning.at(indices), term):
                    return meaning.head.with_args(indices)
        if meaning.body.op == Op.SQRT and (root := _name_of(term, [meaning.with_body(meaning.body.args[0])], algebra)):
            return root**2
    return None


def _by_its_range(meaning: Definition, setting: Setting) -> Definition:
    """Return the definition of a sequence over the regressors, such as β̂ⱼ, with j for a regressor and i for a row."""
    has_a_fit = any(not OPAQUE.isdisjoint(each.body.ops) for each in setting.definitions.values())
    is_over_regressors = has_a_fit and meaning.head.data not in (models.fitted.data, models.residual.data)
    if len(meaning.head.args) != 1 or not is_over_regressors:
        return meaning
    body, row = meaning.at([index("j")]), index("i")
    if body.op == Op.MEAN:
        body = 1 / body.args[2] * total(*body.args)

    def over_rows(part: Term) -> Term:
        is_other = part.op == Op.SUM and part.args[3] is setting.size and row not in part.walk()
        return part.with_args(substitute(arg, {part.args[1]: row}) for arg in part.args) if is_other else part

    return Definition(meaning.head.with_args([index("j")]), rewrite(body, over_rows), meaning.origin)


def with_names(setting: Setting, *terms: Term) -> tuple[Setting, list[Term]]:
    """Return the setting and the terms with shorter names put in, for a model with several indices such as an ANOVA.

    A grand mean that is written as a double sum over a count becomes the named term ȳ··, in both. Each of the model's
    definitions is rewritten in the symbols defined before it, as MSA is in SSA. A setting that gives no index a range
    of its own comes back unchanged, and so do the terms.
    """
    if not setting.ranges:
        return setting, list(terms)
    algebra, earlier, named = Algebra(setting), list[Definition](), []

    def with_grand_means(term: Term) -> Term:
        return rewrite(term, lambda part: _grand_mean(part, algebra))

    def folded(term: Term) -> Term:
        if term.op == Op.ADD and setting.size in term.args:
            return algebra.cleaned(term)  # Degrees of freedom are written n - k - 1.
        return _name_of(term, earlier, algebra) or term.with_args(map(folded, term.args))

    for meaning in setting.definitions.values():
        if meaning.origin == "the model":
            named.append(_by_its_range(meaning.with_body(with_grand_means(folded(meaning.body))), setting))
            is_sequence = meaning.head.args and OPAQUE.isdisjoint(meaning.body.ops) and meaning.body.op != Op.SUM
            if meaning.body.op == Op.MEAN or (algebra.size(meaning.body) >= _SHORTEST_NAMED and not is_sequence):
                earlier.append(meaning)
    return setting.defining(*named), [with_grand_means(term) for term in terms]


def is_correlation(term: Term) -> bool:
    """True if the term is a correlation, Corr(X, Y)."""
    return term.op == Op.NAMED and term.data.startswith(r"\operatorname{Corr}")
