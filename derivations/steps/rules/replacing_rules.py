"""Making the rules that replace one chosen symbol or subterm, among which a search chooses."""

from collections.abc import Iterator
from functools import lru_cache

from derivations.steps.algebra.context import RuleContext
from derivations.steps.derivation import ABOVE, Lemma, Reason, listed
from derivations.steps.rules.change import AVERAGED, Change, Rule
from derivations.steps.rules.sample_means import averaged
from derivations.steps.rules.substitutions import by_its_name, is_squared_name, unfolded
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import Term, equal


@lru_cache(maxsize=256)
def at_once(*rules: Rule) -> Rule:
    """Return one rewriting rule that does the work of all these in a single step.

    At each place the first that fits is used.
    """

    def apply(term: Term, context: RuleContext) -> Change | None:
        fitting = [each for each in rules if term.op in each.ops and each.names <= term.names]
        return next(filter(None, (each.apply(term, context) for each in fitting)), None)

    return Rule("at_once", frozenset().union(*[each.ops for each in rules]), apply)


@lru_cache(maxsize=256)
def replacing(name: str, choice: int | None) -> Rule:
    """Return the rewriting rule that substitutes for the symbol `name` at all its indices, and in its mean.

    If `choice` is None it puts in the definition. Otherwise it puts in the value at that position among those that
    earlier results and constraints give the symbol, `RuleContext.known_values`.
    """

    def replace(term: Term, context: RuleContext) -> Change | None:
        if term.op == Op.MEAN:
            found = replace(term.args[0], context) if term.args[0].op == Op.SYM and choice is None else None
            if found is None:
                return None
            mean = averaged(term.with_args([found.term, *term.args[1:]]), context)
            return found._replace(term=mean, reason=(*found.reason, AVERAGED))
        if term.data != name:
            return None
        if choice is None:
            return unfolded(term, context)
        return next((Change(*found) for found in context.known_values(term)[choice:]), None)

    return Rule(name, frozenset({Op.SYM, Op.MEAN}), replace, frozenset({name}))


def _is_pending(term: Term, context: RuleContext) -> bool:
    """Whether it is random, or is a name such as Corr(X, Y) that hides a moment."""
    return bool(context.random_parts(term)) or (term.op == Op.NAMED and not MOMENTS.isdisjoint(term.ops))


_ALL_NAMES = Rule("names", frozenset({Op.NAMED}), unfolded)
_RANDOM_NAMES = _ALL_NAMES._replace(
    apply=lambda term, context: unfolded(term, context) if _is_pending(term, context) else None
)


def opened(name: Term) -> Rule:
    """Return the rewriting rule that replaces a named expression, such as Sxz, by the formula that it stands for."""
    return replacing_subterm(name, name.args[0], by_its_name(name))


@lru_cache(maxsize=256)
def replacing_subterm(bracket: Term, value: Term, reason: Reason) -> Rule:
    """Return the rewriting rule that replaces exactly the subterm `bracket` by `value`, justified by `reason`."""
    change = Change(value, reason)
    return Rule("bracket", frozenset({bracket.op}), lambda term, _: change if term is bracket else None, bracket.names)


def definitions_together(bracket: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield one rewriting rule that replaces all the user-defined scalar symbols in `bracket` by their definitions.

    `bracket` is a subterm such as a + b. Nothing is yielded if it has fewer than two such symbols, or has a free index.
    A symbol that is defined as a square root is left alone.
    """
    used: list[Term] = []

    def unfold(part: Term) -> Term | None:
        meaning = context.setting.definitions.get(part.data) if part.op == Op.SYM and not part.args else None
        if meaning is None or meaning.origin != "given" or meaning.body.op == Op.SQRT:
            return None
        used.append(part)
        return context.replaced(meaning.body, unfold)

    value = context.replaced(bracket, unfold) if not bracket.free else bracket
    if len({*used} & {*bracket.walk()}) > 1:
        yield replacing_subterm(bracket, value, ("definitions of ", *listed((each,) for each in used)))


def is_prepared_sum(name: Term, source: object, context: RuleContext) -> bool:
    """True if the symbol `name` is defined as a Σ, as Sww is, and `source` is a `Lemma` that carries its own steps.

    Such a lemma is a side calculation of this derivation. It is not checked that it is about `name`.
    """
    meaning = context.setting.definitions.get(name.data) if name.op == Op.SYM else None
    return bool(meaning and meaning.body.op == Op.SUM and isinstance(source, Lemma) and source.steps)


def _prepared_sums_together(term: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield the rule that puts in, on one line, the term's sums that were worked out for it, if it has several."""
    rules = [
        replacing_subterm(name, value, reason)
        for name in context.by_operator(term).get(Op.SYM, ())
        for value, reason in context.known_values(name)
        if is_prepared_sum(name, reason[-1], context)
    ]
    if len(rules) > 1:
        yield at_once(*rules)


def _other_names(symbol: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield the rules that give a sum its other name, as SST for Syy, if an earlier result speaks of it by that."""
    definitions = context.setting.definitions
    meaning = definitions.get(symbol.data)
    for other in definitions.values() if meaning and meaning.body.op == Op.SUM and not symbol.args else ():
        is_same_sum = other is not meaning and context.alike(other.body, definitions[symbol.data].body)
        if is_same_sum and any(Op.SUM not in value.ops for value, _ in context.known_values(other.head)):
            yield replacing_subterm(symbol, other.head, (equal(symbol, other.head), ", by their definitions"))


def replacements(term: Term, context: RuleContext, only_random: bool, downwards: bool = False) -> Iterator[Rule]:
    """Yield a rewriting rule for each substitution in the term that a definition, the model or a lemma allows.

    With `only_random`, only the parts that are random or that name a moment are replaced. With `downwards`, the rules
    only write symbols out, by their definitions, the model or the formulas for the estimates. Other lemmas are then not
    used.
    """
    seen = set()
    names = [(part, context.known_values(part)) for part in context.by_operator(term).get(Op.NAMED, ())]
    if len(together := [replacing_subterm(part, *values[0]) for part, values in names if values]) > 1 and not downwards:
        yield at_once(*together)
    yield from () if downwards or only_random else _prepared_sums_together(term, context)
    # The mean of the data is written by the model too, even where no single observation is in the line.
    averaged_data = [
        each.args[0]
        for each in context.by_operator(term).get(Op.MEAN, ())
        if each.args[0].data in context.setting.equations
    ]
    for part in [*context.subterms(term), *([] if only_random else averaged_data)]:
        if is_squared_name(part, context) and not (downwards or only_random):
            yield from (replacing_subterm(part, *found) for found in context.known_values(part))
        if part.op not in (Op.SYM, Op.NAMED, Op.ADD, Op.SUM) or (only_random and not _is_pending(part, context)):
            continue
        if part.op in (Op.ADD, Op.SUM):
            yield from (replacing_subterm(part, *found) for found in context.known_values(part) if not downwards)
            if part.op == Op.ADD and not downwards:
                yield from definitions_together(part, context)
        elif part.op == Op.NAMED:
            yield from (replacing_subterm(part, *found) for found in context.known_values(part) if not downwards)
            if _ALL_NAMES.name not in seen:
                yield from [_RANDOM_NAMES] if only_random else [_RANDOM_NAMES, _ALL_NAMES]
            seen.add(_ALL_NAMES.name)
        elif part.data not in seen:
            seen.add(part.data)
            yield from _other_names(part, context) if only_random and not downwards else ()
            meaning, is_data = context.setting.meaning(part.data), part.data in context.setting.equations
            # Under a moment, data is best written by the model. An estimate has no better definition than a lemma.
            if not (is_data and only_random) and not (downwards and not (meaning and meaning.body.op == Op.COEF)):
                yield from (replacing(part.data, choice) for choice in range(len(context.known_values(part))))
            covered = meaning and meaning.body.op == Op.COEF and context.known_values(part)
            if meaning and not covered and (only_random or not is_data or context.has_errors):
                yield replacing(part.data, None)


def from_above(term: Term, context: RuleContext) -> Iterator[Rule]:
    """Yield rewriting rules that put into the term the values shown earlier in the same derivation.

    There is one for each such value of a symbol, or of a sum or difference, in the term. Results of the catalogue and
    assumptions are not used.
    """
    for part in [part for part in context.subterms(term) if part.op in (Op.SYM, Op.ADD)]:
        for choice, (value, reason) in enumerate(context.known_values(part)):
            if isinstance(reason[-1], Lemma) and reason[-1].source == ABOVE:
                yield replacing(part.data, choice) if part.op == Op.SYM else replacing_subterm(part, value, reason)
