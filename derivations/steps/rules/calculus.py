"""Rules for derivatives. SymPy differentiates, with every sum and bracket hidden from it behind a plain symbol."""

from collections.abc import Mapping
from fractions import Fraction

from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.products import Product
from derivations.steps.rules.change import Change, Rule, rule
from derivations.steps.rules.matrices import transposed
from derivations.steps.rules.substitutions import unfolded
from derivations.terms.operators import Op, Operator
from derivations.terms.term import ONE, ZERO, Term, mul, node, sym

ARITHMETIC = frozenset({Op.NUM, Op.MUL, Op.DIV, Op.NEG, Op.POW, Op.LOG, Op.EXP, Op.SQRT})


def depends(term: Term, variable: Term, context: RuleContext) -> bool:
    """True if the term depends on the variable, directly or through a definition.

    The model's equations do not count.
    """
    meanings = [context.setting.definitions[name].body for name in term.names & context.setting.definitions.keys()]
    return not variable.names.isdisjoint(term.names) or any(depends(body, variable, context) for body in meanings)


def with_values(term: Term, values: Mapping[Term, Term], context: RuleContext) -> Term:
    """Return the term with each subterm that is a key of `values` replaced by its value, and the result tidied.

    A value v for a square such as σ² also replaces σ itself, by √v.
    """
    roots = {old.args[0]: node(Op.SQRT, new) for old, new in values.items() if old.op == Op.POW}
    return context.replaced(term, {**values, **roots}.get)


class Placeholders:
    """Swaps the parts of a term that SymPy must not rewrite, such as sums, for plain symbols, and swaps them back.

    It is used to differentiate by `variable`, or to solve for it. A subterm is kept open only if its operator is in
    `open_ops` and it depends on the variable. Numbers are kept too. `symbols` maps the variable, and each part that was
    swapped, to its symbol.
    """

    def __init__(self, variable: Term, context: RuleContext, open_ops: frozenset[Operator]) -> None:
        self._variable, self._context, self._open = variable, context, open_ops
        self.symbols = {variable: sym("t_{0}")}

    def hidden(self, term: Term) -> Term:
        """Return the term with a plain symbol in place of each part that SymPy must not rewrite, such as a sum.

        `shown` undoes it.
        """
        variable = self._variable
        if variable.op == Op.POW and term is not variable:
            scale, powers, _ = self._context.product(term)
            if scale == 1 and len(powers) == 1 and powers[0][0] is variable.args[0]:
                return self.symbols[variable] ** Fraction(powers[0][1], 2)
        if term.ops <= {Op.NUM, Op.NEG, Op.DIV} or (
            term is not variable and term.op in self._open and depends(term, variable, self._context)
        ):
            return term.with_args(map(self.hidden, term.args))
        return self.symbols.setdefault(term, sym(f"t_{{{len(self.symbols)}}}"))

    def shown(self, term: Term) -> Term:
        """Return the term with each placeholder symbol that `hidden` made replaced by the part that it stands for."""
        parts = {symbol: part for part, symbol in self.symbols.items()}
        return self._context.multiplied(self._context.replaced(term, parts.get))


def _derivative(body: Term, variable: Term, context: RuleContext) -> Term:
    """By the chain rule through brackets. The derivative of a sum or of a defined symbol is left for the next line."""
    from derivations.terms.sympy_bridge import from_sympy, to_sympy

    if not depends(body, variable, context):
        return ZERO
    if body.op == Op.ADD:
        return context.added(_derivative(part, variable, context) for part in body.args)
    placeholders = Placeholders(variable, context, ARITHMETIC)
    outer = to_sympy(placeholders.hidden(body))
    parts = []
    for inner, symbol in placeholders.symbols.items():
        if depends(inner, variable, context):
            slope = ONE if inner is variable else node(Op.DIFF, inner, variable)
            slope = _derivative(inner, variable, context) if inner.op == Op.ADD else slope
            if slope.op == Op.ADD and all(part.scale < 0 for part in context.summands(slope)):
                slope = -context.added(context.summands(-slope))
            product = context.product(placeholders.shown(from_sympy(outer.diff(to_sympy(symbol)))) * slope)
            parts.append(context.merged(product, cancel=True))
    return context.added(parts)


def _gradient(body: Term, vector: Term, context: RuleContext) -> Change | None:
    """For a sum of terms that are constant, linear or quadratic in the vector."""
    row, parts = node(Op.TRANSPOSE, vector), []
    for part in context.summands(body):
        word, scale = part.word, part._replace(word=())
        opens, closes = word[:1] == (row,), word[-1:] == (vector,)
        inside = word[int(opens) : len(word) - int(closes)]
        if any(depends(factor, vector, context) for factor in (*inside, *scale.bases)):
            return None
        sides = [mul(*inside)] if opens else []
        if closes:
            sides.append(transposed(mul(*inside), context))
        last = Product(word=(vector,)) if opens and closes else Product()
        parts += [scale.times(context.product(side)).times(last) for side in sides]
    return Change(context.added(context.collected(parts)), ("the gradients of linear and quadratic forms",))


@rule(Op.DIFF)
def differentiate(term: Term, context: RuleContext) -> Change | None:
    """Take one step in working out the derivative `term`: go inside a Σ or an E, or use the rules of calculus.

    The result may still hold derivatives of sums. With respect to a vector, it gives the gradient of linear and
    quadratic forms. None where no rule applies.
    """
    body, variable = term.args
    if context.is_matrix(variable):
        return None if body.op == Op.SYM else _gradient(body, variable, context)
    if body.op == Op.DIFF:
        found = differentiate.apply(body, context)
        return found and found._replace(term=node(Op.DIFF, found.term, variable))
    if body.op == Op.SUM and body.args[1] not in variable.free:
        inside = node(Op.DIFF, body.args[0], variable)
        return Change(body.with_args([inside, *body.args[1:]]), ("differentiate inside the sum",))
    if body.op == Op.E:
        return Change(
            body.with_args([node(Op.DIFF, body.args[0], variable), *body.args[1:]]), ("differentiate inside the mean",)
        )
    if variable.free:
        return None
    new = _derivative(body, variable, context)
    return Change(new, (_rule_of_calculus(body, variable, context),))


def _rule_of_calculus(body: Term, variable: Term, context: RuleContext) -> str:
    """Return the name of the outermost rule by which the body is differentiated."""
    if body.op == Op.ADD:
        return "differentiate term by term"
    varying = [pair for pair in context.merged(context.product(body)).powers if depends(pair[0], variable, context)]
    if len(varying) > 1:
        is_quotient = len({power > 0 for _, power in varying}) > 1
        return "the quotient rule" if is_quotient else "the product rule"
    for base, power in varying:
        if base.op == Op.ADD:
            return "differentiate term by term" if power == 1 else "the chain rule"
        if base.op in (Op.LOG, Op.EXP, Op.SQRT, Op.POW) and variable not in base.args:
            return "the chain rule"
    return "differentiate"


def unfolding(variable: Term) -> Rule:
    """Return a rewriting rule that replaces each defined symbol that depends on `variable` by its definition.

    It brings the variable into view, as before differentiating by it. Other symbols are left alone.
    """

    def unfold(term: Term, context: RuleContext) -> Change | None:
        hides = term.data in context.setting.definitions and depends(term, variable, context)
        return unfolded(term, context) if hides else None

    return Rule("unfold", frozenset({Op.SYM}), unfold)
