"""Derivatives and least-squares coefficients, each written as a term without one."""

from collections.abc import Sequence

from derivations.kernel import limits
from derivations.kernel.limits import OutOfReachError, within
from derivations.terms.setting import Setting
from derivations.terms.term import MOMENTS, ONE, ZERO, Term, add, fresh_index, mul, node, num, substitute, total


def rows(matrix: Term) -> list[tuple[Term, ...]]:
    return [matrix.args[start : start + matrix.data] for start in range(0, len(matrix.args), matrix.data)]


def determinant(rows: Sequence[Sequence[Term]]) -> Term:
    within(len(rows), limits.MAX_REGRESSORS, "rows in a determinant")
    if not rows:
        return ONE
    minors = [determinant([[*row[:k], *row[k + 1 :]] for row in rows[1:]]) for k in range(len(rows))]
    return add(*[mul((-1) ** k, rows[0][k], minor) for k, minor in enumerate(minors)])


def cramer(coefficient: Term) -> Term:
    """The solution of the normal equations by Cramer's rule."""
    weight, variable, size, response, *regressors = coefficient.args

    def gram(columns: Sequence[Term]) -> Term:
        return determinant([[total(mul(weight, a, b), variable, size) for b in columns] for a in regressors])

    return gram([response if k == coefficient.data else b for k, b in enumerate(regressors)]) / gram(regressors)


def derivative(body: Term, variable: Term, setting: Setting) -> Term:
    """Definitions are followed. The model's equations are not: they generate the data, which are held fixed."""
    match variable:
        case Term("pow", (Term("sym") as root, two)) if two is num(2):
            return derivative(body, root, setting) / (2 * root)
        case Term("sym"):
            return _Differentiation(variable, setting).of(body)
    raise OutOfReachError("a derivative is taken with respect to something other than a symbol")


class _Differentiation:
    def __init__(self, variable: Term, setting: Setting) -> None:
        self._variable, self._setting = variable, setting
        self._done: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if term not in self._done:
            moves = self._variable.data in self._setting.reach(term) or not MOMENTS.isdisjoint(term.ops)
            self._done[term] = self._rule(term) if moves or term.op == "sym" else ZERO
        return self._done[term]

    def _rule(self, term: Term) -> Term:
        d, args = self.of, term.args
        match term.op:
            case "sym" if term.data == self._variable.data:
                return mul(*[node("delta", a, b) for a, b in zip(args, self._variable.args, strict=True)])
            case "sym":
                definition = self._setting.definitions.get(term.data)
                return d(definition.at(args)) if definition else ZERO
            case "add" | "neg" | "named":
                return term.with_args(map(d, args))
            case "mul":
                return _leibniz(term, [d(arg) for arg in args])
            case "div":
                return (d(args[0]) - term * d(args[1])) / args[1]
            case "pow" if d(args[1]) is ZERO:
                return args[1] * args[0] ** (args[1] - 1) * d(args[0]) if args[1] is not ZERO else ZERO
            case "pow":
                return term * d(args[1] * node("log", args[0]))
            case "sqrt":
                return d(args[0]) / (2 * term)
            case "log":
                return d(args[0]) / args[0]
            case "exp":
                return term * d(args[0])
            case "abs":
                return args[0] / term * d(args[0])
            case "coef":
                return d(cramer(term))
            case "diff":
                return d(derivative(args[0], args[1], self._setting))
            case "sum" | "mean" | "prod":
                return self._under_binder(term)
            case "E" | "Var" | "Cov":
                return self._under_moment(term)
        raise OutOfReachError("a derivative is taken of something that does not vary smoothly")

    def _under_binder(self, term: Term) -> Term:
        if self._variable.data in self._setting.reach(*term.args[2:]):
            raise OutOfReachError("a derivative is taken with respect to the limit of a sum")
        unused = {term.args[1]: fresh_index(term.free | self._variable.free)}
        body, *rest = [substitute(arg, unused) for arg in term.args]
        if term.op == "prod":
            return term * Term("sum", (self.of(body) / body, *rest))
        return term.with_args([self.of(body), *rest])

    def _under_moment(self, term: Term) -> Term:
        """A derivative passes through a moment only if no law, equation or condition depends on the variable."""
        count = 2 if term.op == "Cov" else 1
        laws = [part for fact in self._setting.assumptions if fact.kind != "constraint" for part in fact.terms]
        if self._variable.data in self._setting.reach(*laws, *term.args[count:]) | self._setting.random:
            raise OutOfReachError("a moment is differentiated with respect to something on which its law depends")
        conditions = term.args[count:]
        if term.op == "E":
            return node("E", self.of(term.args[0]), *conditions)
        a, b = term.args[0], term.args[count - 1]
        return node("Cov", self.of(a), b, *conditions) + node("Cov", a, self.of(b), *conditions)


def _leibniz(term: Term, slopes: Sequence[Term]) -> Term:
    args = term.args
    return add(*[mul(*args[:k], slope, *args[k + 1 :]) for k, slope in enumerate(slopes) if slope is not ZERO])
