r"""Lowers probabilities, indicators and `cases`, with the events in them: P(A \cup B \mid X > 0), 1\{X \le x\}."""

from collections.abc import Callable, Sequence
from functools import reduce

from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.superscripts import apply_scripts
from derivations.latex.lowering.symbols import named_term, symbol_term
from derivations.latex.names import WrittenSymbol, as_symbol, spell
from derivations.latex.tree import EMPTY, SyntaxNode, joined, scripts
from derivations.terms import events
from derivations.terms.opaque import UNREAD_CASES
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.term import ONE, ZERO, Term, add, equal, mul, node, rewrite

_PROBABILITIES = frozenset({"P", "Pr", "Prob", "prob", "pr", r"\mathbb{P}", r"\mathcal{P}", r"\mathbb{Pr}"})
_INDICATORS = frozenset({"1", "I", "Ind"})
_BRACKETS = ("(", "[", r"\{")
_COMPLEMENT_MARKS = ("c", "C", "'", r"\complement")
# Capitals that name variables, and so are not taken for events.
_VARIABLES = frozenset("UVWXYZ")
# The letters of a response and of a treatment, whose potential values are written Y(1) and D(0).
_POTENTIAL = frozenset("YDWT")
_OPPOSITES = ({Op.EQ, Op.NE}, {Op.LT, Op.GE}, {Op.LE, Op.GT})
_WORDS_BEFORE_A_CONDITION = frozenset({"if", "for", "when", "si", "se", "falls", "wenn", "für", "если"})
_OTHERWISE = frozenset({"otherwise", "else", "elsewhere", "sinon", "sonst", "altrimenti", "иначе"})


def _split(at: SyntaxNode, is_joint: Callable[[SyntaxNode], bool]) -> list[SyntaxNode]:
    """Return the parts of a node that stand between joints such as ∩, which bind more loosely than relation signs."""
    if is_joint(at):
        return [EMPTY, EMPTY]
    if at.kind == "signed":
        first, *rest = _split(at.children[0], is_joint)
        return [at._replace(children=(first,)), *rest]
    if at.kind not in ("relation", "add", "product"):
        return [at]
    runs: list[list[SyntaxNode]] = [[]]
    for child in at.children:
        first, *rest = _split(child, is_joint)
        runs[-1].append(first)
        runs += [[part] for part in rest]
    return [joined(at.kind, [part for part in run if part is not EMPTY]) for run in runs] if len(runs) > 1 else [at]


def _is_or(at: SyntaxNode) -> bool:
    return at.is_("mark", r"\cup") or at.is_("text", "or")


def _is_and(at: SyntaxNode) -> bool:
    return at.is_("mark", r"\cap") or at.is_("text", "and")


def event_term(context: LoweringContext, at: SyntaxNode) -> Term | None:
    """Return the indicator of the event that a node describes, such as X > 0, A ∪ B or Aᶜ; None if it describes none.

    A comma means "and". A lone word, or a capital other than U to Z, is the name of an event, and Ω gives 1.
    """
    for parts, join in ((at.parts("list"), mul), (_split(at, _is_or), events.union), (_split(at, _is_and), mul)):
        if len(parts) > 1:
            found = [event_term(context, part) for part in parts]
            return reduce(join, [each for each in found if each]) if all(found) else None
    if at.kind == "relation":
        return _relation_event(context, at)
    if at.is_("group", *_BRACKETS, "{"):
        return event_term(context, at.children[0])
    if (opposite := _under_a_complement(at)) is not None:
        event = event_term(context, opposite)
        return event and events.complement(event)
    return _named_event(context, at)


def _under_a_complement(at: SyntaxNode) -> SyntaxNode | None:
    r"""Return A for A^c, A', \bar{A} or \neg A, and None for anything else."""
    base, below, above = scripts(at)
    if spell(above) in _COMPLEMENT_MARKS:
        return base if below is EMPTY else at._replace(children=(base, below, EMPTY))
    if base.is_("accent", r"\bar") and above is EMPTY:
        return base.children[0] if below is EMPTY else at._replace(children=(base.children[0], below, EMPTY))
    is_negated = at.kind == "product" and at.children[0].is_("mark", r"\neg")
    return joined("product", at.children[1:]) if is_negated else None


def _named_event(context: LoweringContext, at: SyntaxNode) -> Term | None:
    """Return the indicator of an event that is a capital or a word, such as A, B_i or Rain."""
    symbol = as_symbol(at, context.vocabulary)
    if symbol is None or symbol.powers or symbol.accents or symbol.bold:
        return None
    if symbol.name(spell(symbol.below)) == r"\Omega":
        return ONE
    is_name = symbol.letter.isalpha() and (len(symbol.letter) > 1 or symbol.letter.isupper())
    if not is_name or symbol.letter in _VARIABLES:
        return None
    letter = named_term(context, symbol.name(), at) if symbol.below is EMPTY else symbol_term(context, symbol, at)
    return events.named_event(letter) if letter.op == Op.SYM else None


def _relation_event(context: LoweringContext, at: SyntaxNode) -> Term | None:
    signs = [sign.text for sign in at.children[1::2]]
    if signs == ["∈"] and EMPTY not in at.children:
        return _membership(context, context.term(at.children[0]), at.children[2])
    is_plain = all(sign in RELATIONS for sign in signs) and EMPTY not in at.children
    return events.indicator(rewrite(context.term(at), _bars_as_absolute_value)) if is_plain else None


def _bars_as_absolute_value(part: Term) -> Term:
    """In an event, |Z| is an absolute value even in a text that has matrices."""
    return node(Op.ABS, *part.args) if part.op == Op.DET and part.args[0].op == Op.SYM else part


def _membership(context: LoweringContext, member: Term, within: SyntaxNode) -> Term | None:
    """Return the indicator that a value is in an interval, in a listed set, or in a set of which nothing is known."""
    items = within.children[0].parts("list") if within.kind == "group" else ()
    if within.is_("group", r"\{") and all(item.kind not in ("dots", "given", "relation") for item in items):
        return reduce(events.union, [events.indicator(equal(member, context.term(item))) for item in items])
    if within.is_("group", "(", "[") and len(items) == 2:
        order, (lower, upper) = Op.LE if within.text == "[" else Op.LT, map(context.term, items)
        return events.indicator(node(order, lower, member)) * events.indicator(node(order, member, upper))
    name = context.term(within)
    if name.op not in (Op.SYM, Op.CALL):
        return None
    return events.indicator(node(Op.GT, node(Op.OPAQUE, member, *name.args, data=f"1_{{{name.data}}}"), ZERO))


def event_conditions(context: LoweringContext, item: SyntaxNode, takes_names: bool = False) -> list[Term] | None:
    """If `item`, written after the bar of E(· | ·), is an event such as X > 0, return its relations; else None.

    A lone letter counts as an event only if `takes_names`, since it is more often a variable.
    """
    is_compound = any(part.is_("mark", r"\cap", r"\cup", r"\neg") or part.kind == "sign" for part in item.walk())
    is_complement = scripts(item)[2].is_("letter", "c") and scripts(item)[0].is_("letter", "A", "B", "C")
    event = event_term(context, item) if takes_names or is_compound or is_complement else None
    return events.as_conditions(event) if event else None


def probability_term(
    context: LoweringContext,
    head: WrittenSymbol,
    factor: SyntaxNode,
    read_conditions: Callable[[SyntaxNode, bool], list[Term]],
) -> Term | None:
    r"""Return the term for P(event) or P(event | conditions), given the symbol `head` and the bracket `factor`.

    Return None if `head` is not P, Pr or the like, or if the bracket holds no event. None too if `head` has an accent,
    a superscript, or a subscript other than \theta. `read_conditions` converts what follows the bar to terms, and is
    told whether a lone letter there names an event.
    """
    bracket = scripts(factor)[0]
    if head.letter not in _PROBABILITIES or not bracket.is_("group", *_BRACKETS):
        return None
    if head.accents or head.labels or head.powers or spell(head.below) not in ("", r"\theta"):
        return None
    body = bracket.children[0]
    body, given = body.children if body.kind == "given" else (body, EMPTY)
    may_be_a_matrix = head.letter == "P" and (head.bold or context.vocabulary.matrices) and given is EMPTY
    if may_be_a_matrix and not any(part.kind == "sign" or _is_and(part) or _is_or(part) for part in body.walk()):
        return None
    if (event := event_term(context, body)) is None:
        return None
    has_names = any(part.op == Op.EQ and part.data == events.NAMED_EVENT for part in event.walk())
    return apply_scripts(context, events.probability(event, *read_conditions(given, has_names)), factor)


def leading_indicator(context: LoweringContext, factors: Sequence[SyntaxNode]) -> tuple[Term, int] | None:
    """If the factors start with an indicator, such as 1_A or I(X > 0), return its term and how many it uses.

    Otherwise return None.
    """
    base, below, above = scripts(factors[0])
    sign = base.children[0] if base.kind == "font" else base
    if sign.text not in _INDICATORS:
        return None
    holder, count = (below, 1) if below is not EMPTY else (factors[1] if factors[1:] else EMPTY, 2)
    bracket = holder if count == 1 else scripts(holder)[0]
    if count == 2 and (above is not EMPTY or not bracket.is_("group", *_BRACKETS)):
        return None
    parts = list(bracket.walk())
    is_named = all(part.kind != "letter" or part.text in "ABCc" for part in parts) and not context.vocabulary.matrices
    is_marked = base.is_("font", r"\mathbb") or (count == 1 and sign.text == "1")
    if not any(part.kind == "sign" for part in parts) and not (is_named and (is_marked or count == 1)):
        return None
    if (event := event_term(context, bracket)) is None:
        return None
    scripted = factors[0]._replace(children=(base, EMPTY, above)) if count == 1 else holder
    return apply_scripts(context, event, scripted), count


def is_potential_outcome(head: WrittenSymbol, factor: SyntaxNode) -> bool:
    """True if the symbol `head` and the bracket after it look like a potential outcome: Y(1), D(0), y_i(1)."""
    bracket, below, _ = scripts(factor)
    if head.letter.upper() not in _POTENTIAL or not bracket.is_("group", "(") or head.labels or head.powers:
        return False
    has_unit = head.letter.isupper() or "i" in spell(head.below) + spell(below)
    return has_unit and all(item.is_("number", "0", "1") for item in bracket.children[0].parts("list"))


def potential_outcome(context: LoweringContext, head: WrittenSymbol, at: SyntaxNode, factor: SyntaxNode) -> Term | None:
    """Return a potential outcome such as Y_i(1) or D(0) as one symbol, with the (1) or (0) part of its name.

    `head` is the letter, `at` its node, and `factor` the bracket. Return None if they are no potential outcome.
    """
    if not is_potential_outcome(head, factor) or head.name(spell(head.below)) in context.vocabulary.functions:
        return None
    bracket, below, above = scripts(factor)
    if head.below is EMPTY and below is not EMPTY:  # Y(1)_i is Y_i(1).
        head, factor = head._replace(below=below), factor._replace(children=(bracket, EMPTY, above))
    return apply_scripts(context, symbol_term(context, head._replace(labels=(bracket,)), at), factor)


def cases_term(context: LoweringContext, at: SyntaxNode) -> Term:
    """Return a `cases` environment as a sum of each value times the indicator that its case is the first to hold.

    The last case must be "otherwise", or the opposite of the only other. If not, or if a condition cannot be read, the
    result is a call of an unknown function of the values, which is recorded in `context.calls`.
    """
    values = [context.term(row.children[0]) for row in at.children]
    written = [row.children[1] if len(row.children) == 2 else EMPTY for row in at.children]
    conditions = [event_term(context, _without_leading_word(each)) for each in written[:-1]]
    last = _without_leading_word(written[-1]) if written else EMPTY
    known = [each for each in conditions if each]
    is_otherwise = spell(last).lower().strip(" .,") in _OTHERWISE
    if not known or not all(conditions) or not (is_otherwise or _are_opposite([*known, event_term(context, last)])):
        name = f"{UNREAD_CASES}{'; '.join(map(spell, written))}]"
        context.calls.setdefault(name, at)
        return Term(Op.CALL, (*values, *known), name)
    earlier = [events.complement(each) for each in known]
    return add(*[mul(*earlier[:k], *known[k : k + 1], value) for k, value in enumerate(values)])


def _without_leading_word(condition: SyntaxNode) -> SyntaxNode:
    return _split(condition, lambda part: part.kind in ("text", "word") and part.text in _WORDS_BEFORE_A_CONDITION)[-1]


def _are_opposite(cases: Sequence[Term | None]) -> bool:
    """True for two cases such as X > 0 and X ≤ 0, or D = 1 and D = 0."""
    relations = [each.args[0] for each in cases if each and each.op == Op.INDICATOR]
    if len(relations) != len(cases) or len(cases) != 2:
        return False
    first, second = relations
    if first.args == second.args:
        return {first.op, second.op} in _OPPOSITES
    is_dummy = first.op == second.op == Op.EQ and {first.args[1], second.args[1]} == {ZERO, ONE}
    return is_dummy and first.args[0] is second.args[0]
