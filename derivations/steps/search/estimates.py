"""The guesses that steer a search: how good a form is as an answer, and how far a line is from the other end."""

from derivations.steps.algebra.closed_forms import answer_length
from derivations.steps.algebra.context import RuleContext
from derivations.terms.operators import LIMITS, MOMENTS, Op
from derivations.terms.term import Term


def answer_quality(answer: Term, context: RuleContext) -> tuple[int, int]:
    """Return a sort key for a candidate answer: how much is left to evaluate in it, and then its `answer_length`.

    Less is better. The first number is 0 if no E, Var, Cov or derivative is left. It is 1 if there are only moments
    that cannot be taken further, such as Var(X). It is 2 for any other, and for a limit or a Σ with a Kronecker delta
    in it.
    """

    def unsettled(part: Term) -> int:
        compound = not part.ops.isdisjoint({Op.ADD, Op.SUM, Op.MEAN, Op.DIFF})
        plain = not compound and not any(map(context.setting.meaning, part.names))
        return 1 if plain or (part.op != Op.DIFF and context.is_settled(part)) else 2

    worst = max([unsettled(part) for part in answer.walk() if part.op in (*MOMENTS, Op.DIFF)], default=0)
    if answer.ops & LIMITS or any(part.op == Op.SUM and Op.DELTA in part.ops for part in answer.walk()):
        worst = 2
    return worst, answer_length(answer, context)


class RemainingWork:
    """A search heuristic that estimates how many steps of a derivation lead from a term to the term `end`.

    It charges for each defined symbol, sum and moment that the term has and `end` lacks. With no `end`, it charges for
    them all.
    """

    def __init__(self, context: RuleContext, end: Term | None = None) -> None:
        self._context, definitions = context, context.setting.definitions
        terms = [end, *[definitions[name].body for name in end.names & definitions.keys()]] if end else []
        self._in_end = frozenset(context.canonical(part) for term in terms for part in term.walk())
        self._found: dict[Term, dict[object, float]] = {}

    def lines(self, term: Term) -> float:
        """Return a rough estimate of how many steps lead from the term to the search's target, to guide the search."""
        return sum(self._by_kind(term).values())

    def _by_kind(self, term: Term) -> dict[object, float]:
        if term not in self._found:
            self._found[term] = self._new_by_kind(term)
        return self._found[term]

    def _new_by_kind(self, term: Term) -> dict[object, float]:
        """Return the lines needed for each kind of thing in the term that the end lacks."""
        context = self._context
        if context.canonical(term) in self._in_end:
            return {}
        if term.op == Op.SYM or (term.op == Op.NAMED and MOMENTS.isdisjoint(term.ops)):
            meaning = context.setting.definitions.get(term.data)
            return {term.data: 1.0 if meaning else term.op == Op.NAMED}
        work = {kind: lines for arg in term.args for kind, lines in self._by_kind(arg).items()}
        work |= {term: 1} if term.op == Op.NAMED else {}
        if term.op in MOMENTS:
            means = {part: 2.0 for part in term.walk() if part.op == Op.MEAN and context.random_parts(part)}
            return work | means | {("moment", kind): lines for kind, lines in work.items()} | {"moment": 3}
        brackets = term.op in (Op.SUM, Op.TRACE, Op.DIFF) and 1 + 0.7 * (Op.ADD in term.ops)
        return work | {context.canonical(term): 0.6 * brackets} if brackets else work
