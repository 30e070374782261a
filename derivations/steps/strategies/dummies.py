"""A regressor that is 0 or 1: the centred sums and the slope are written in the sizes and means of the two groups."""

from derivations.steps.algebra.context import RuleContext, stated
from derivations.steps.algebra.joining import merge_steps
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import ABOVE, Lemma, Reason, chain_of, listed
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Assumption, Definition
from derivations.terms.term import ONE, Term, equal, mean, total


def _fit_on_a_dummy(context: RuleContext) -> tuple[Definition, Assumption] | None:
    """Return the definition of the slope of a line, and the given xᵢ² = xᵢ about its regressor; None without both."""
    setting = context.setting
    facts = [fact for fact in setting.assumptions if fact.kind == "constraint" and stated(fact).op == Op.EQ]
    for meaning in setting.definitions.values() if facts else ():
        match meaning.body:
            case Term(Op.COEF, (weight, _, _, _, constant, x), 1) if weight is constant is ONE and x.op == Op.SYM:
                for fact in facts:
                    if stated(fact).names == x.names and context.holds(equal(x**2, x)):
                        return meaning, fact
    return None


def _as_written(value: Term, question: Term, context: RuleContext) -> Term | None:
    """Return the shortest part of the question, or symbol defined for it, that equals the value; None if none does."""
    definitions = context.setting.definitions
    given = [definitions[name] for name in sorted(context.setting.names_used_by(question) & definitions.keys())]
    parts = [each.head for each in given if each.origin == "given"]
    parts += [base for part in context.subterms(question) for base in _quotients(part, context)]
    fitting = [each for each in parts if not each.free and value.names <= context.setting.names_used_by(each)]
    return next((each for each in sorted(fitting, key=context.size) if context.holds(equal(each, value))), None)


def _quotients(term: Term, context: RuleContext) -> list[Term]:
    """Return the term in a list if it is made of sums of the data alone, as Σ xᵢ yᵢ / Σ xᵢ is; otherwise []."""
    is_plain = term.op in (Op.DIV, Op.MUL) and Op.SUM in term.ops and MOMENTS.isdisjoint(term.ops)
    return [term] if is_plain and term.names.isdisjoint(context.setting.random) else []


def _shown(context: RuleContext, start: Term, *lines: tuple[Term, Reason]) -> Reason:
    """Let later steps cite the chain from `start` through these lines, and return the reason that cites it."""
    steps = merge_steps(chain_of(start, *lines))
    lemma = Lemma(ABOVE, equal(start, steps[-1].right), home=context.setting, steps=tuple(steps))
    context.add(lemma)
    return context.citation(lemma.statement, lemma)


def _shortcut(name: Term, context: RuleContext) -> tuple[Term, Reason] | None:
    """Return the computing formula for a centred sum, Σ xᵢ yᵢ - n x̄ ȳ, with its citation; None if none may be cited."""
    return next((each for each in context.known_values(name) if each[0].op == Op.ADD and Op.SUM in each[0].ops), None)


def _group_mean(builder: DerivationBuilder, response: Term, group: int, formula: Term) -> Term:
    """Return a symbol for the mean of the response where the dummy is `group`, naming `formula` unless it is one."""
    if formula.op == Op.SYM:
        return formula
    name = builder.define([rf"\bar{{{response.data.letter}}}_{{{group}}}"], formula)
    builder.introduce(name, ("Let ", equal(name, formula), f", the mean of group {group}."))
    return name


def prepare_group_means(builder: DerivationBuilder, question: Term) -> None:
    """For a regression on one 0/1 regressor, prepare lemmas for the builder's later steps to cite; else do nothing.

    One is Sxx = n x̄ (1 - x̄), or n₁ n₀ / n if the question has the groups' sizes. If the question has the mean of a
    group, they go on to β̂₁ = ȳ₁ - ȳ₀, and a symbol is defined for a group mean that has none. A lemma's steps are
    printed only if it is cited.
    """
    if (found := _fit_on_a_dummy(builder.context)) is None:
        return
    slope, binary = found
    _, at, n, y, _, x = slope.body.args
    x_bar, y_bar, sums = mean(x, at, n), mean(y, at, n), [total(x * y, at, n), total((1 - x) * y, at, n)]
    formulas = [sums[0] / total(x, at, n), sums[1] / total(1 - x, at, n)]
    written = [_as_written(each, question, builder.context) for each in formulas]
    one, zero = (
        _group_mean(builder, y, group, as_written or formula) if any(written) else None
        for group, as_written, formula in zip((1, 0), written, formulas, strict=True)
    )
    context = builder.context
    context.register(question)
    sxx, sxy = (
        context.named_sums.get(context.canonical(total((x - x_bar) * d, at, n))) for d in (x - x_bar, y - y_bar)
    )
    if sxx is None or sxy is None or not (squares := _shortcut(sxx, context)):
        return
    if question.op == Op.EQ and sxx in question.args:
        return
    spread = context.multiplied(n, x_bar, 1 - x_bar)
    lines = [
        squares,
        (n * x_bar - n * x_bar**2, (*context.explained(binary), ", so ", equal(total(x**2, at, n), n * x_bar))),
    ]
    lines.append((spread, ("factor",)))
    ones, zeros = (_as_written(total(each, at, n), question, context) for each in (x, 1 - x))
    if ones and not any(written):
        shares = (equal(x_bar, ones / n), " and ", equal(1 - x_bar, (zeros or n - ones) / n))
        lines.append((context.multiplied(ones, zeros or n - ones, 1 / n), shares))
    by_spread = _shown(context, sxx, *lines)
    if one is None or zero is None or not (products := _shortcut(sxy, context)):
        return
    average = x_bar * one + (1 - x_bar) * zero
    by_average = _shown(
        context,
        y_bar,
        ((sums[0] + sums[1]) / n, ("split the sum into the two groups",)),
        (average, ("the groups have ", *listed([(n * x_bar,), (n * (1 - x_bar),)]), " members")),
    )
    difference = context.multiplied(spread, one - zero)
    by_difference = _shown(
        context,
        sxy,
        products,
        (n * x_bar * one - n * x_bar * y_bar, ("a group's total is its size times its mean",)),
        (n * x_bar * one - n * x_bar * average, ("from", by_average[-1])),
        (difference, ("factor",)),
    )
    _shown(
        context,
        slope.head,
        (sxy / sxx, ("the least-squares formula",)),
        (difference / spread, ("from", by_spread[-1], by_difference[-1])),
        (one - zero, ("cancel",)),
    )
