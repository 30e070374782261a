"""Every operator that can reach a judge is handled by every part. A failure names the operator and the part."""

import ast
from pathlib import Path

import pytest

import derivations
from derivations import latex
from derivations.kernel.theorem import Identity, certify
from derivations.prover import holds
from derivations.terms.events import bound_variable, indicator, probability
from derivations.terms.models import MODELS, error, i, j, least_squares, sigma, x, y
from derivations.terms.operators import (
    FUNCTIONS,
    OPERATORS,
    OPERATORS_BY_WORD,
    RELATIONS,
    Op,
    OperatorFamily,
    ShapeRule,
)
from derivations.terms.printing import to_latex, to_text
from derivations.terms.shapes import infer, shape_of
from derivations.terms.shapes.rules import SHAPE_RULES
from derivations.terms.symbol import Symbol
from derivations.terms.sympy_bridge import from_sympy, shapes_of, to_sympy
from derivations.terms.term import NUMBER, ONE, N, equal, mean, node, num, sym, total
from numeric.judge import cross_check

a, b, p, X = sym("a"), sym("b"), sym("p"), sym("X")
v = bound_variable(Symbol("v"))
gram, ones = node(Op.TRANSPOSE, X) * X, node(Op.ONES, N)

# For each operator: a term that uses it, the term as plain text, and its shape.
EXAMPLES = {
    Op.NUM: (num(3), "3", NUMBER),
    Op.PI: (node(Op.PI), "π", NUMBER),
    Op.SYM: (a, "a", NUMBER),
    Op.INDEX: (x, "xᵢ", NUMBER),
    Op.ALL: (node(Op.E, y, node(Op.ALL, data=x.data)), "E[yᵢ | x]", NUMBER),
    Op.NAMED: (node(Op.NAMED, total((x - mean(x, i)) ** 2, i), data="S_{xx}"), "Sxx", NUMBER),
    Op.ADD: (a + b, "a + b", NUMBER),
    Op.MUL: (a * b, "a b", NUMBER),
    Op.NEG: (-a, "−a", NUMBER),
    Op.DIV: (a / b, "a/b", NUMBER),
    Op.POW: (a**2, "a²", NUMBER),
    Op.SQRT: (node(Op.SQRT, sigma), "√σ", NUMBER),
    Op.LOG: (node(Op.LOG, sigma), "log(σ)", NUMBER),
    Op.EXP: (node(Op.EXP, a), "exp(a)", NUMBER),
    Op.ABS: (node(Op.ABS, a), "|a|", NUMBER),
    Op.SUM: (total(x, i), "Σ xᵢ", NUMBER),
    Op.PROD: (node(Op.PROD, x, i, 1, N), "Π xᵢ", NUMBER),
    Op.MEAN: (mean(x, i), "x̄", NUMBER),
    Op.COEF: (least_squares(0, y, [x]), "(Σ xᵢ yᵢ) / Σ xᵢ²", NUMBER),
    Op.DELTA: (node(Op.DELTA, i, j), "δᵢⱼ", NUMBER),
    Op.DIFF: (node(Op.DIFF, a**2, a), "∂/∂a [a²]", NUMBER),
    Op.E: (node(Op.E, y), "E[yᵢ]", NUMBER),
    Op.VAR: (node(Op.VAR, y), "Var(yᵢ)", NUMBER),
    Op.COV: (node(Op.COV, y, error), "Cov(yᵢ, εᵢ)", NUMBER),
    Op.PLIM: (node(Op.PLIM, mean(x, i)), "plim(x̄)", NUMBER),
    Op.AVAR: (node(Op.AVAR, mean(x, i)), "Avar(x̄)", NUMBER),
    Op.INDICATOR: (indicator(node(Op.GT, a, b)), "𝟙{a > b}", NUMBER),
    Op.VALUE_SUM: (node(Op.VALUE_SUM, v * probability(indicator(equal(error, v))), v, error), "Σv v P(εᵢ = v)", NUMBER),
    Op.INTEGRAL: (node(Op.INTEGRAL, v**2, v, 0, 1), "∫₀¹ v² dv", NUMBER),
    Op.OPAQUE: (node(Op.OPAQUE, a, b, data="max"), "max(a, b)", NUMBER),
    Op.TRANSPOSE: (node(Op.TRANSPOSE, X), "Xᵀ", (p, N)),
    Op.TRACE: (node(Op.TRACE, gram), "tr(Xᵀ X)", NUMBER),
    Op.DET: (node(Op.DET, gram), "det(Xᵀ X)", NUMBER),
    Op.IDENTITY: (node(Op.IDENTITY, N), "Iₙ", (N, N)),
    Op.ONES: (ones, "𝟏ₙ", (N, ONE)),
    Op.COLUMN: (node(Op.COLUMN, sym("w_{#}", i), i, N), "[w₁; …; wₙ]", (N, ONE)),
    Op.DIAG: (node(Op.DIAG, sym("w_{#}", i), i, N), "diag(w₁, …, wₙ)", (N, N)),
    Op.MATRIX: (node(Op.MATRIX, 1, 2, 3, 4, data=2), "[1, 2; 3, 4]", (num(2), num(2))),
    Op.ENTRY: (node(Op.ENTRY, X, i, 1), "[X]ᵢ₁", NUMBER),
    Op.EQ: (equal(a + a, 2 * a), "a + a = 2 a", NUMBER),
    Op.NE: (node(Op.NE, sigma, 0), "σ ≠ 0", NUMBER),
    Op.LT: (node(Op.LT, 0, sigma), "0 < σ", NUMBER),
    Op.LE: (node(Op.LE, 0, sigma), "0 ≤ σ", NUMBER),
    Op.GT: (node(Op.GT, sigma, 0), "σ > 0", NUMBER),
    Op.GE: (node(Op.GE, sigma, 0), "σ ≥ 0", NUMBER),
}
# The operators for which `to_sympy` is meant to raise InputError.
WITHOUT_A_SYMPY_FORM = frozenset({Op.INDICATOR, Op.VALUE_SUM, Op.INTEGRAL, Op.OPAQUE, Op.PLIM, Op.AVAR})

# Only the kernel builds Op.PART, so no claim has it. The operators of a fit are tested in kernel/test_designs.py.
JUDGED = [
    op
    for op in OPERATORS
    if op.family
    not in (OperatorFamily.TEXT_ONLY, OperatorFamily.INTERNAL, OperatorFamily.FIT, OperatorFamily.DISTRIBUTION)
    and op != Op.PART
]
each_operator = pytest.mark.parametrize("op", JUDGED, ids=str)


def example(op):
    """Return the operator's example and the setting in which it is judged."""
    assert op in EXAMPLES, f"add an example of {op} to EXAMPLES"
    term = EXAMPLES[op][0]
    return term, MODELS[{OperatorFamily.MATRIX: "matrix", OperatorFamily.LIMIT: "iid"}.get(op.family, "simple")]


def has_same_value(term, other, setting):
    if term.op in RELATIONS:
        sides = zip(term.args, other.args, strict=True)
        return other.op is term.op and all(has_same_value(*pair, setting) for pair in sides)
    return other is term or holds(equal(term, other), setting)


def true_claim(op):
    """Return a true claim that no judge can confirm without a rule for the operator."""
    term, setting = example(op)
    return infer(term if op in RELATIONS else equal(term + term, 2 * term), setting)


@each_operator
def test_the_example_uses_the_operator_with_its_declared_arguments(op):
    term, _ = example(op)
    assert op in term.ops
    assert [part.key for part in term.walk() if not part.op.accepts(len(part.args))] == []


def test_the_built_in_models_give_each_operator_its_declared_arguments():
    parts = [part for setting in MODELS.values() for term in setting.terms for part in term.walk()]
    assert [part.key for part in parts if not part.op.accepts(len(part.args))] == []


@pytest.mark.parametrize(
    ("op", "counts"), [(Op.PI, [0]), (Op.DIV, [2]), (Op.IDENTITY, [0, 1]), (Op.COV, [2, 3, 4]), (Op.SUM, [4])]
)
def test_the_declared_arguments_give_the_counts_that_are_accepted(op, counts):
    assert [count for count in range(5) if op.accepts(count)] == counts


@each_operator
def test_it_is_printed_as_text(op):
    assert to_text(example(op)[0]) == EXAMPLES[op][1]


@each_operator
def test_its_latex_reads_back_to_the_same_value(op):
    term, setting = example(op)
    (read,) = latex.read([to_latex(term)], setting)
    assert has_same_value(term, read, setting)


@pytest.mark.parametrize("word", OPERATORS_BY_WORD)
def test_the_reader_knows_each_word_in_an_entry(word):
    op = OPERATORS_BY_WORD[word]
    arguments = {Op.COV: "a, b", Op.DIAG: r"w_1, \dots, w_n"}.get(op, "a")
    (read,) = latex.read([rf"\operatorname{{{word}}}({arguments})"], MODELS["none"])
    assert read.op is op


@each_operator
def test_it_has_a_shape(op):
    assert shape_of(*example(op)) == EXAMPLES[op][2]


def test_every_kind_of_shape_rule_has_a_function():
    assert set(SHAPE_RULES) == set(ShapeRule)


@each_operator
def test_it_goes_to_sympy_or_is_declared_not_to(op):
    term, setting = example(op)
    if op in WITHOUT_A_SYMPY_FORM:
        with pytest.raises(derivations.InputError, match="SymPy has no form"):
            to_sympy(term, setting.shapes)
        return
    expression = to_sympy(term, setting.shapes)
    if op in (Op.COLUMN, Op.DIAG):  # SymPy's FunctionMatrix is written, but not read.
        assert expression.shape == tuple(map(to_sympy, EXAMPLES[op][2]))
    else:
        read = from_sympy(expression)
        assert shapes_of(expression).items() <= setting.shapes.items()
        assert has_same_value(term, read, setting)


@each_operator
def test_the_kernel_has_a_rule_for_it(op):
    claim, setting = true_claim(op)
    if op in RELATIONS:
        assert holds(claim, setting)
    else:
        assert certify(claim, setting, Identity()).claim is claim


@each_operator
def test_numeric_has_a_rule_for_it(op):
    check = cross_check(*true_claim(op))
    assert check.status == "agrees", check.reason


@pytest.mark.parametrize("op", sorted(FUNCTIONS), ids=str)
def test_numeric_can_differentiate_each_function(op):
    slope = node(Op.DIFF, node(op, sigma), sigma)
    linearity = equal(node(Op.DIFF, 2 * node(op, sigma), sigma), 2 * slope)
    check = cross_check(linearity, MODELS["simple"])
    assert check.status == "agrees", check.reason


def _is_operator_field(part):
    return isinstance(part, ast.Attribute) and part.attr in ("op", "ops")


def _has_string(part):
    items = part.elts if isinstance(part, ast.Tuple | ast.List | ast.Set) else [part]
    return any(isinstance(item, ast.Constant) and isinstance(item.value, str) for item in items)


def _matches_string(pattern):
    if isinstance(pattern, ast.MatchOr):
        return any(map(_matches_string, pattern.patterns))
    return isinstance(pattern, ast.MatchValue) and _has_string(pattern.value)


def _uses_a_bare_name(part):
    """True if this piece of syntax compares `.op` or `.ops` with a string, or with a collection that has one."""
    match part:
        case ast.Compare(left, _, others):
            operands = [left, *others]
        case ast.BinOp(left, _, right):
            operands = [left, right] if isinstance(part.op, ast.BitAnd | ast.Sub) else []
        case ast.Call(ast.Attribute(owner, "isdisjoint" | "issubset" | "issuperset" | "intersection"), arguments):
            operands = [owner, *arguments]
        case ast.Match(subject, cases):
            return _is_operator_field(subject) and any(_matches_string(case.pattern) for case in cases)
        case ast.MatchClass(ast.Name("Term"), [first, *_]):
            return _matches_string(first)
        case _:
            return False
    return any(map(_is_operator_field, operands)) and any(map(_has_string, operands))


def lines_with_bare_names(source):
    return [part.lineno for part in ast.walk(ast.parse(source)) if _uses_a_bare_name(part)]


@pytest.mark.parametrize(
    "source",
    [
        'term.op == "sum"',
        'term.op in (Op.E, "Var")',
        '"sum" in term.ops',
        'term.ops & {"sum"}',
        'term.ops.isdisjoint(["sum"])',
        'match term.op:\n case "E" | "Var": pass',
    ],
)
def test_the_scan_finds_a_bare_operator_name(source):
    assert lines_with_bare_names(source) == [1]


def test_no_source_file_compares_an_operator_with_a_bare_string():
    root = Path(derivations.__file__).parent
    sources = {path.relative_to(root): path.read_text(encoding="utf-8") for path in root.rglob("*.py")}
    assert [f"{path}:{line}" for path, source in sources.items() for line in lines_with_bare_names(source)] == []
