"""Lowers a function and what it applies to: moments, logarithms, traces, optima and the author's own."""

from collections.abc import Sequence
from functools import partial

from derivations.latex.commands import (
    FUNCTION_OF_WORD,
    LIMITS,
    OPAQUE_FUNCTIONS,
    OPTIMA,
    POSTFIX_MARKS,
    DerivedStatistic,
)
from derivations.latex.lowering import calls, dots, events
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.differentiation import differentiate
from derivations.latex.lowering.law_subscripts import names_a_law
from derivations.latex.lowering.superscripts import apply_scripts, apply_superscript
from derivations.latex.lowering.symbols import bound_indices, index_name, symbol_term, whole_sequence
from derivations.latex.names import WrittenSymbol, as_symbol, count_primes, spell
from derivations.latex.tree import EMPTY, SyntaxNode, joined, scripts
from derivations.terms.operators import FUNCTIONS, MOMENTS, Op, Operator
from derivations.terms.printing import to_latex
from derivations.terms.term import ONE, ZERO, Term, node, substitute

BRACKETS = ("(", "[", r"\{", "{")
_FUNCTION_OF_LETTER: dict[str, Operator | DerivedStatistic] = {
    **FUNCTION_OF_WORD,
    r"\mathbb{E}": Op.E,
    r"\mathcal{E}": Op.E,
    r"\mathbb{V}": Op.VAR,
    r"\mathbb{C}": Op.COV,
}
# How many arguments a function may be written with, if not just one. Cov(X) is the covariance matrix of X.
_ARGUMENT_COUNTS: dict[Operator | DerivedStatistic, tuple[int, ...]] = {
    Op.COV: (1, 2),
    "Corr": (2,),
    "Bias": (1, 2),
    "MSE": (1, 2),
}


def _condition(context: LoweringContext, item: SyntaxNode, takes_names: bool) -> list[Term]:
    """Return the terms for one item after a bar. `takes_names` says that a lone letter there names an event."""
    return events.event_conditions(context, item, takes_names) or [whole_sequence(context, item) or context.term(item)]


def _conditions(context: LoweringContext, conditions: SyntaxNode, takes_names: bool = False) -> list[Term]:
    r"""Return the terms for what follows the bar of a moment. x_1, \dots, x_n is the whole sequence."""
    items = conditions.parts("list")
    if (at := dots.find_dots(items)) is None:
        return [condition for item in items for condition in _condition(context, item, takes_names)]
    run = dots.find_progression(context, items, at, items[at])
    if run.body.op != Op.SYM or (run.first, run.last) != (ONE, context.size_of(run.body, run.over)):
        raise conditions.error("a condition with dots is read only if it is a whole sequence")
    others = joined("list", [*items[: run.start], *items[run.stop :]])
    return [Term(Op.ALL, (), run.body.data), *_conditions(context, others)]


def _operation(context: LoweringContext, op: Operator | DerivedStatistic, body: SyntaxNode, at: SyntaxNode) -> Term:
    """Return the function applied to `body`, which holds its arguments and any conditions."""
    body, given = body.children if body.kind == "given" else (body, EMPTY)
    items = body.parts("list")
    if op == Op.DIAG:
        return _diagonal(context, items, at)
    counts = _ARGUMENT_COUNTS.get(op, (1,))
    if len(items) not in counts:
        raise body.error(f"{op} takes {' or '.join(map(str, counts))} arguments, not {len(items)}")
    conditions, terms = _conditions(context, given), [context.term(item) for item in items]
    if not isinstance(op, Operator):
        return _derived_statistic(context, op, items[0], terms, conditions)
    if conditions and op not in MOMENTS:
        raise given.error(f"{op} takes no condition")
    return node(Op.VAR if op == Op.COV and len(terms) == 1 else op, *terms, *conditions)


def _derived_statistic(
    context: LoweringContext,
    name: DerivedStatistic,
    first_written: SyntaxNode,
    terms: list[Term],
    conditions: list[Term],
) -> Term:
    """Return sd, Corr, Bias or MSE of the terms, written out in moments and named so that it prints as written."""
    first = terms[0]
    if name == "sd":
        value = node(Op.SQRT, node(Op.VAR, first, *conditions))
    elif name == "Corr":
        spread = node(Op.VAR, first, *conditions) * node(Op.VAR, terms[1], *conditions)
        value = node(Op.COV, *terms, *conditions) / node(Op.SQRT, spread)
    elif len(terms) == 1 and context.vocabulary.finds_estimands and not _has_a_hat(context, first_written):
        return Term(Op.CALL, (first,), name)
    else:
        target = terms[1] if len(terms) == 2 else _estimand(context, first_written)
        if name == "Bias":
            value = node(Op.E, first, *conditions) - target
        else:
            value = node(Op.E, (first - target) ** 2, *conditions)
    shown = ", ".join(map(to_latex, terms))
    if conditions:
        shown += r" \mid " + ", ".join(map(to_latex, conditions))
    return Term(Op.NAMED, (value,), rf"\operatorname{{{name}}}({shown})")


def _has_a_hat(context: LoweringContext, estimator: SyntaxNode) -> bool:
    """True if the estimator is a letter under a hat or a tilde."""
    symbol = as_symbol(estimator, context.vocabulary)
    return symbol is not None and symbol.accents in ((r"\hat",), (r"\tilde",))


def _estimand(context: LoweringContext, estimator: SyntaxNode) -> Term:
    r"""Return \theta for \hat{\theta}. Raises LatexError if the estimator's name does not show what it estimates."""
    symbol = as_symbol(estimator, context.vocabulary)
    if symbol and _has_a_hat(context, estimator):
        target = symbol_term(context, symbol._replace(accents=(), labels=()), estimator)
        subscripted = any(name.startswith(f"{target.data}_") for name in context.vocabulary.names)
        if target.data in context.vocabulary.names or not subscripted:
            for power in symbol.powers:
                target = apply_superscript(context, target, power)
            return target
    raise estimator.error("say what this estimates, as a second argument")


def _diagonal(context: LoweringContext, items: Sequence[SyntaxNode], at: SyntaxNode) -> Term:
    r"""Return the diagonal matrix for diag(a, b), diag(w_1, \dots, w_n) or diag(w_i)."""
    if diagonal := dots.dotted_vector(context, items, Op.DIAG):
        return diagonal
    terms = [context.term(item) for item in items]
    if len(terms) > 1:
        entries = [term if i == j else ZERO for i, term in enumerate(terms) for j in range(len(terms))]
        return node(Op.MATRIX, *entries, data=len(terms))
    if len(terms[0].free) != 1:
        raise at.error("diag is read only of a list of entries, or of the i-th entry")
    [over] = terms[0].free
    return node(Op.DIAG, terms[0], over, context.size_of(terms[0], over))


def _bracket_of(factor: SyntaxNode) -> SyntaxNode | None:
    """Return the factor without its scripts, if it is a bracket that can hold arguments."""
    base = scripts(factor)[0]
    return base if base.kind == "group" and base.text in BRACKETS else None


def _known_function(
    context: LoweringContext, head: WrittenSymbol, following: SyntaxNode
) -> Operator | DerivedStatistic | None:
    """Return the function that this symbol names, or None if here it is an ordinary symbol, as E or V may be."""
    op, vocabulary = _FUNCTION_OF_LETTER.get(head.letter), context.vocabulary
    if op is None or head.accents or head.labels or head.letter in vocabulary.functions:
        return None
    if following.kind == "mark" and following.text != r"\partial":
        return None
    bracket = _bracket_of(following)
    if op == "MSE":
        inside = bracket and as_symbol(bracket.children[0].parts("list")[0], vocabulary)
        return op if inside and inside.accents and inside.accents != (r"\bar",) else None
    if len(head.letter) > 1:
        return op if bracket or head.letter not in vocabulary.names else None
    if head.letter in vocabulary.names or index_name(head.below) in context.indices | context.bound:
        return None
    if op == Op.VAR:
        inverted = vocabulary.matrices and bracket is not following and any(p.text == "V" for p in following.walk())
        return op if bracket and not head.powers and not inverted else None
    return op if bracket or not head.powers else None


def _unbracketed_extent(context: LoweringContext, factors: Sequence[SyntaxNode]) -> int:
    r"""Return how many factors a function with no bracket covers, as in E X Y or \log 2\pi\sigma^2."""
    if factors[0].kind == "big":
        return len(factors)
    for at, factor in enumerate(factors[1:], 1):
        head = as_symbol(factor, context.vocabulary)
        is_operator = (
            head
            and at + 1 < len(factors)
            and (head.letter in OPAQUE_FUNCTIONS or _known_function(context, head, factors[at + 1]))
        )
        if (factor.kind in ("mark", "big") and factor.text not in POSTFIX_MARKS) or is_operator:
            return at
    return len(factors)


def _expectation_extent(context: LoweringContext, bracket: SyntaxNode, factors: Sequence[SyntaxNode]) -> int:
    """Return how many factors E covers in E(a - b)^2 or E(a - b)(c - d), or 0 if it covers just its bracket."""
    is_sum = bracket.children[0].kind == "add" or bracket.children[0].parts("product")[0].kind == "big"
    above = scripts(factors[0])[2]
    count = 1
    while is_sum and count < len(factors) and scripts(factors[count])[0].is_("group", bracket.text):
        count += 1
    if bracket.children[0].kind == "given" or (count == 1 and above.kind != "number"):
        return 0
    covered = joined("product", factors[:count])
    usual: str | None = "outside"
    if is_sum:  # E[a - b]^2 has no usual reading.
        usual = "inside" if bracket.text == "(" or count > 1 else None
    if context.choose("moment-power", covered, usual) == "outside":
        return 0
    context.remark("E is taken to cover the square" if count == 1 else "E is taken to cover the product", covered)
    return count


def _log_extent(
    context: LoweringContext, bracket: SyntaxNode | None, run: Sequence[SyntaxNode]
) -> tuple[SyntaxNode | None, int]:
    r"""Return the bracket that a logarithm applies to, if any, and how many factors it covers.

    The forms in doubt are \log(a)^n and \log a (b + c).
    """
    if bracket and (above := scripts(run[0])[2]) is not EMPTY:
        inside = context.choose("log-power", run[0], "outside" if above.kind == "number" else "inside") == "inside"
        return (None if inside else bracket), 1
    first = 1 if bracket or run[0].kind == "big" else context.operand(run)[1]
    end = next((at for at in range(first, len(run)) if scripts(run[at])[0].kind in ("group", "frac")), len(run))
    is_split = run[0].kind != "big" and end < len(run) and context.choose("log", joined("product", run)) == "first"
    return bracket, end if is_split else len(run)


def _apply_operator(
    context: LoweringContext,
    op: Operator | DerivedStatistic,
    head: WrittenSymbol,
    at: SyntaxNode,
    factors: Sequence[SyntaxNode],
) -> tuple[Term, int]:
    """Return a known function applied to the factors after it, and how many of them it takes."""
    bracket, count = _bracket_of(factors[0]), 1
    if bracket and op == Op.E and (more := _expectation_extent(context, bracket, factors)):
        bracket, count = None, more
    elif bracket is None:
        count = _unbracketed_extent(context, factors)
    if op == Op.LOG:
        bracket, count = _log_extent(context, bracket, factors[:count])
    if op == Op.DET and bracket is None:
        count = 1
    term = _operation(context, op, bracket.children[0] if bracket else joined("product", factors[:count]), at)
    if head.below is not EMPTY and not _is_ignorable_subscript(context, head.below, term):
        if term.op not in MOMENTS:
            raise head.below.error(f"{op} with this subscript is not read")
        # The subscript may name another law, or the only variable that is averaged over.
        count_of_operands = term.op.required_arguments
        given = [Term(Op.CALL, term.args[count_of_operands:], "|")] if term.args[count_of_operands:] else []
        name = head.name(spell(head.below))
        term = calls.opaque_call(
            context, name, at, *bound_indices(context, head.below), *term.args[:count_of_operands], *given
        )
    if bracket:
        term = apply_scripts(context, term, factors[0])
    for power in head.powers:
        if op in FUNCTIONS and power.is_("signed", "-"):
            raise power.error(f"this power of {op} could be an inverse function or a reciprocal")
        term = apply_superscript(context, term, power)
    return term, count


def _is_ignorable_subscript(context: LoweringContext, below: SyntaxNode, term: Term) -> bool:
    """True if the subscript `below`, on the function that gave `term`, leaves its value as it is.

    So do the base e of a logarithm, the name of the only law in use, and the variables of an iterated moment.
    """
    if term.op == Op.LOG:
        return below.is_("letter", "e")
    if term.op not in (*MOMENTS, Op.NAMED, Op.CALL):
        return False
    if names_a_law(below) and len(context.vocabulary.law_subscripts) < 2:
        return True
    if term.op not in MOMENTS or term.args[0].op not in MOMENTS:
        return False
    written = {part.text.lower() for part in below.walk() if part.kind == "letter"} - context.indices - context.bound
    inner, outer = _letters_of_conditions(term.args[0]), _letters_of_conditions(term)
    return bool(written) and inner - outer <= written <= inner


def _letters_of_conditions(moment: Term) -> set[str]:
    """Return the letters of what a moment is conditioned on, in lower case: x and z for E[Y | X, Z_i]."""
    return {name.letter.lower() for each in moment.args[moment.op.required_arguments :] for name in each.names}


def _moment_in_braces(
    context: LoweringContext, head: WrittenSymbol, factor: SyntaxNode, rest: Sequence[SyntaxNode]
) -> Term | None:
    r"""Return the variance \sigma^2\{b\}, its root \sigma\{b\} or the covariance \sigma\{a, b\}; None for a product."""
    body = factor.children[0]
    squared = [spell(power) for power in head.powers] == ["2"]
    if head.powers and not squared:
        return None
    if body.kind == "list":
        return _operation(context, Op.COV, body, factor)
    numeric = (
        any(part.kind == "frac" or part.is_("mark", "/") for part in body.walk())
        or body.parts("add")[0].kind == "number"
        or any(scripts(each)[0].is_("group", r"\{") for each in rest[:1])
    )
    if context.choose("braces", factor, "product" if numeric else "moment") == "product":
        return None
    return _operation(context, Op.VAR if squared else "sd", body, factor)


def _call(
    context: LoweringContext, head: WrittenSymbol, at: SyntaxNode, factor: SyntaxNode, bracket: SyntaxNode
) -> Term:
    """Return the call of an unknown function, with the scripts on the function and on its bracket applied."""
    term, powers = calls.call_term(context, head, at, bracket)
    for power in powers:
        term = apply_superscript(context, term, power)
    return apply_scripts(context, term, factor)


def _primed_derivative(
    context: LoweringContext, head: WrittenSymbol, at: SyntaxNode, factor: SyntaxNode, bracket: SyntaxNode
) -> Term | None:
    """Return the derivative for Q'(b), if the text defines the function Q. Otherwise return None."""
    plain, argument = head._replace(labels=(), powers=()), as_symbol(bracket.children[0], context.vocabulary)
    is_defined = plain.name(spell(plain.below)) in context.vocabulary.functions
    if not (is_defined and count_primes(head) and argument and not argument.powers and factor is bracket):
        return None
    order = count_primes(head)
    return differentiate(context, _call(context, plain, at, factor, bracket), [bracket.children[0]] * order, order, at)


def _probability_or_outcome(
    context: LoweringContext, head: WrittenSymbol, at: SyntaxNode, factor: SyntaxNode
) -> Term | None:
    """Return the term for P(A | B) or for a potential outcome Y(1), and None for any other symbol and bracket."""
    probability = events.probability_term(context, head, factor, partial(_conditions, context))
    return probability or events.potential_outcome(context, head, at, factor)


def apply_symbol(
    context: LoweringContext, head: WrittenSymbol, at: SyntaxNode, factors: Sequence[SyntaxNode]
) -> tuple[Term, int] | None:
    """If the symbol `head` is a function, such as E, log, max or f, apply it to the `factors` written after it.

    Return the resulting term and how many of the factors it used, or None if the symbol just multiplies them. `at` is
    the symbol's own node.
    """
    following = factors[0]
    if op := _known_function(context, head, following):
        return _apply_operator(context, op, head, at, factors)
    if (
        head.letter == "arg"
        and (inner := as_symbol(following, context.vocabulary))
        and inner.letter in OPTIMA
        and factors[1:]
    ):
        term, count = _optimum(context, inner._replace(letter="arg" + inner.letter), at, factors[1:])
        return term, count + 1
    bracket = _bracket_of(following)
    if bracket and (found := _probability_or_outcome(context, head, at, following)):
        return found, 1
    if head.letter in OPTIMA and bracket and bracket.children[0].kind == "list":
        call = calls.call_term(context, head, at, bracket)[0]
        of_values = {} if Op.DOTS in call.ops else {call: Term(Op.OPAQUE, call.args, call.data)}
        return substitute(_call(context, head, at, following, bracket), of_values), 1
    if head.letter == "plim" and _is_usual_range(head.below):
        # In plim (1/n) Σ xᵢ the bracket is only the first factor.
        is_argument = bracket is following and not _is_a_rate(context.term(following), context)
        count = 1 if is_argument else _limit_extent(context, factors)
        return node(Op.PLIM, context.product(factors[:count])), count
    if head.letter in OPTIMA or head.letter in LIMITS:
        return _optimum(context, head, at, factors)
    if changed := calls.difference_call(context, head, at, factors):
        return changed
    if head.letter in OPAQUE_FUNCTIONS and head.letter.lower() != "se" and bracket is None and following.kind != "mark":
        count = _unbracketed_extent(context, factors)
        arguments = *bound_indices(context, at), context.product(factors[:count])
        return calls.opaque_call(context, spell(at), at, *arguments), count
    if bracket is None or bracket.text == "{":
        return None
    if slope := _primed_derivative(context, head, at, following, bracket):
        return slope, 1
    if head.name(spell(head.below)) == r"\sigma" and following.is_("group", r"\{"):
        moment = _moment_in_braces(context, head, following, factors[1:])
        return (moment, 1) if moment else None
    return (_call(context, head, at, following, bracket), 1) if calls.is_call(context, head, following) else None


def _is_usual_range(item: SyntaxNode) -> bool:
    r"""True if this part of a subscript restricts nothing: b, b \in \mathbb{R}^p or n \to \infty."""
    if item.kind != "relation":
        return True
    sign, end = item.children[1].text, spell(scripts(item.children[-1])[0])
    return (sign, end) == ("∈", "R") or ((sign, end) == ("→", r"\infty") and item.children[0].text in ("n", "N", "T"))


def _is_a_rate(term: Term, context: LoweringContext) -> bool:
    """True for a factor such as 1/n or 1/(n − 1), which has no symbol but the sample size."""
    return bool(term.names) and term.names <= context.vocabulary.size.names


def _limit_extent(context: LoweringContext, factors: Sequence[SyntaxNode]) -> int:
    r"""Return how many factors a plim with no bracket covers: all, up to any `\cdot` or `/` before the next plim."""
    for at, factor in enumerate(factors[1:], 1):
        head = as_symbol(factor, context.vocabulary)
        if head and head.letter == "plim":
            return at - 1 if at > 1 and factors[at - 1].kind == "mark" else at
    return len(factors)


def _optimum(
    context: LoweringContext, head: WrittenSymbol, at: SyntaxNode, factors: Sequence[SyntaxNode]
) -> tuple[Term, int]:
    """Return an optimum or a limit as an opaque call, and how many factors it takes.

    The variables of an optimum are its last arguments. Any restriction under it becomes part of its name.
    """
    items = (head.below.children[0] if head.below.kind == "group" else head.below).parts("list")
    variables = [item.parts("relation")[0] for item in items if head.letter not in LIMITS]
    variables = [
        each for item in variables for each in (item.children[0] if item.kind == "group" else item).parts("list")
    ]
    # A limit's variable is no argument of the call, so its name must show any variable but the sample size.
    in_the_size = all(item.parts("relation")[0].text in ("n", context.vocabulary.size.data) for item in items)
    is_plain = all(map(_is_usual_range, items)) and (in_the_size or head.letter not in LIMITS)
    name = head.letter if is_plain else f"{head.letter}_{{{spell(head.below)}}}"
    return calls.opaque_call(context, name, at, context.product(factors), *map(context.term, variables)), len(factors)
