import json

import pytest
import sympy
from click.testing import CliRunner

from derivations import InputError, prove
from derivations.cli import main
from derivations.errors import JudgesDisagreeError
from derivations.kernel.scalar import sums
from derivations.prover import decide, holds
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import ONE, ZERO, equal, index, node, sym


def kinds(claim, *given, model="simple"):
    return [fact.kind for fact in prove(claim, given, model).assumptions]


def test_a_result_lists_just_the_assumptions_that_it_needed():
    assert kinds(r"\sum e_i x_i = 0") == []
    assert kinds(r"E[\hat{\beta}_1] = \beta_1") == ["equation", "mean"]
    assert kinds(r"\operatorname{Var}(\hat{\beta}_1) = \sigma^2/S_{xx}", model="normal") == [
        "equation",
        "variance",
        "uncorrelated",
    ]
    assert "normal" in kinds(r"\operatorname{Cov}(\hat{\beta}_1, SSE) = 0", model="normal")
    assert kinds(r"\sum a_i \bar{x} = 0", r"\sum a_i = 0", r"\sum a_i x_i = 1") == ["constraint"]


def test_an_error_that_is_independent_of_its_conditions_keeps_its_conditional_moments():
    v, x = sym("v"), sym("x")
    facts = Assumption("mean", (v,), ZERO, (x,)), Assumption("unrelated", (v, x))
    setting = Setting(assumptions=facts, random=frozenset("vx"))
    assert decide(equal(node(Op.E, v, x), ZERO), setting).verdict == "proved"
    assert not holds(equal(node(Op.VAR, v, x), ZERO), setting)


def test_a_size_is_a_number_though_it_is_a_capital():
    size, column = sym("N"), sym("u")
    claim = equal(node(Op.IDENTITY, size), size * node(Op.TRANSPOSE, column) * column)
    with pytest.raises(ShapeError):
        infer(claim, Setting(shapes={"u": (size, ONE)}))


def test_a_theorem_holds_under_the_assumptions_that_it_lists():
    theorem = prove(r"E[\hat{\beta}_1] = \beta_1").theorem
    assert [fact.kind for fact in theorem.assumptions] == ["equation", "mean"]
    for claim, given, model in [
        (r"\operatorname{Cov}(y_i, y_j) = 0", [r"i \neq j"], "simple"),
        (r"\operatorname{Var}(y_n - y_1) = 2\sigma^2", [r"n \geq 2"], "simple"),
        (r"\sqrt{c^2} = c", ["c > 0"], "simple"),
        ("D H = 0", ["D X = 0"], "matrix"),
        ("a'A b = b'A a", ["A' = A"], "matrix"),
    ]:
        assert "constraint" in [fact.kind for fact in prove(claim, given, model).theorem.assumptions]


@pytest.mark.parametrize(
    ("claim", "conditions"),
    [
        (r"\sum e_i = 0", ["Sxx ≠ 0"]),
        (r"E[\hat{\sigma}^2] = \sigma^2", ["Sxx ≠ 0", "n − 2 ≠ 0"]),
        (r"\frac{c}{c} = 1", ["c ≠ 0"]),
        (r"\sqrt{c}^2 = c", ["c ≥ 0"]),
        (r"\log c^3 = 3 \log c", ["c³ > 0", "c > 0"]),
        (r"\operatorname{Cov}(y_3, \bar{y}) = \sigma^2/n", ["n ≥ 3"]),
        (r"n \bar{x} = \sum x_i", []),
    ],
)
def test_side_conditions_are_collected_before_anything_cancels(claim, conditions):
    assert [to_text(condition) for condition in prove(claim).conditions] == conditions


def test_a_result_is_true_only_if_it_is_proved():
    assert [bool(prove(claim)) for claim in (r"\sum k_i = 0", r"\sum k_i = 1", "0/0 = 1")] == [True, False, False]


def test_a_counterexample_is_small_and_exact():
    result = prove(r"\hat{\beta}_0 = \sum d_i y_i", r"d_i = \frac{1}{n} - k_i x_i")
    assert "for x = (0, 1), y = (0, 1): left 0, right -1/2" in repr(result)


def test_judges_that_disagree_give_an_error_and_no_verdict(monkeypatch):
    monkeypatch.setattr(sums.Sums, "over", lambda self, summand, variable: summand.ring.zero)
    with pytest.raises(JudgesDisagreeError):
        prove(r"\sum q_i^5 = 0")
    assert CliRunner().invoke(main, ["prove", r"\sum q_i^5 = 0"]).exit_code == 4


@pytest.mark.parametrize(
    "given",
    [
        [r"\sum a_i = 0", r"\sum a_i = 1"],
        ["c = 0", "c = 1"],
        ["S_{xx} = -1"],
        ["c > 1", "c < 0"],
        [r"\sum a_i = 1", "a_i = 0"],
        [r"i \neq i"],
    ],
)
def test_givens_that_contradict_each_other_are_an_error(given):
    with pytest.raises(InputError, match="contradict"):
        prove("1 = 2", given)


@pytest.mark.parametrize("claim", ["(a+b+c)^{9999} = 1", "2^{2^{99}} = 3", "(a+b+c+d+f+g+h+m+p+q+r+s)^{60} = 0"])
def test_a_claim_that_is_too_large_is_not_proved(claim):
    result = prove(claim)
    assert result.verdict == "refuted" or "too large" in result.reason


def test_a_derivative_that_vanishes_only_at_the_estimates_is_undecided():
    result = prove(r"\frac{\partial}{\partial \hat{\beta}_0} \sum e_i^2 = 0")
    assert result.verdict == "undecided"
    assert "at the estimates" in result.reason


def test_a_refutation_does_not_rest_on_a_guess_that_a_letter_is_random():
    result = prove(r"\operatorname{Var}(x Y) = x^2 \operatorname{Var}(Y)", model="none")
    assert (result.verdict, result.reason) == (
        "undecided",
        "it holds if x is fixed, which nothing says: give 'x fixed'",
    )


def test_shapes_that_cannot_fit_refute_and_are_named():
    result = prove("X y = y", model="matrix")
    assert result.verdict == "refuted"
    assert "X is n×p, y is n×1" in result.reason
    assert prove("M = 1 - H", model="matrix").verdict == "undecided"


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("x'x = x x'", "x is a number"),
        (r"\sum x_i x_i' = \sum x_i' x_i", "xᵢ is a number"),
        ("x'y = y x'", "x is a number"),
        ("E[u u'] = E[u'u]", "u is a number"),
        ("(a + b)' = a + b", "a is a number"),
        (r"\operatorname{Var}(a'y) = a^2 \operatorname{Var}(y)", "a is a number"),
        ("x'A x = A x'x", "A is a number"),
        (r"\operatorname{tr}(AB) = AB", "A is a number"),
        (r"\lambda I + A'A = \lambda + A'A", "I is a number"),
        ("X'u = u'X", "X is a column"),
        ("X'y = y'X", "X is a column"),
        ("(Z'Z)^{-1} Z'w = w'Z (Z'Z)^{-1}", "Z is a column"),
    ],
)
def test_nothing_is_proved_by_shrinking_a_vector_or_a_matrix(claim, reason):
    result = prove(claim, model="none")
    assert (result.verdict, result.reason) == ("undecided", f"its shapes fit only if {reason}")


@pytest.mark.parametrize(
    "claim",
    [
        r"X'A X = \operatorname{tr}(A X X')",
        r"\beta'X'Y = Y'X\beta",
        "(c x)' = c x'",
        "x'(c y) = c x'y",
        r"x_i x_j' u_i u_j = (x_i u_i)(x_j u_j)'",
    ],
)
def test_a_capital_may_be_a_vector_and_a_multiplier_a_number(claim):
    assert prove(claim, model="none")


def test_bold_or_inverted_capitals_need_not_commute():
    assert prove(r"\mathbf{AB} = \mathbf{BA}").verdict == "refuted"
    assert "not if they are matrices" in prove("(AB)^{-1} = A^{-1} B^{-1}").reason
    assert prove("(AB)^{-1} = B^{-1} A^{-1}")
    assert prove(r"(AB)^{-1} = \frac{1}{A} B^{-1}")


def test_a_weight_matrix_is_not_taken_for_a_number():
    assert prove("X'W X = W X'X", model="matrix").reason == "its shapes fit only if W is a number"


def test_a_sympy_relation_is_a_claim_or_a_given():
    n, i = sympy.symbols("n i")
    a, x = sympy.IndexedBase("a"), sympy.IndexedBase("x")
    claim = sympy.Eq(sympy.Sum(a[i] * (x[i] + 1), (i, 1, n)), sympy.Sum(a[i] * x[i], (i, 1, n)))
    assert prove(claim).verdict == "refuted"
    assert prove(claim, [sympy.Eq(sympy.Sum(a[i], (i, 1, n)), 0)]).verdict == "proved"
    assert prove(claim, r"\sum a_i = 0").verdict == "proved"


def test_a_result_shows_as_maths_in_jupyter():
    result = prove(r"E[\hat{\beta}_1] = \beta_1")
    assert r"$$\operatorname{E}[\hat{\beta}_1] = \beta_1$$" in result._repr_markdown_()
    assert r"\text{proved}" in result._repr_latex_()


@pytest.mark.parametrize(
    ("arguments", "status", "verdict"),
    [
        ([r"\sum k_i = 0"], 0, "proved"),
        ([r"-x_i = 0"], 1, "refuted"),
        ([r"0 \leq R^2 < 1"], 1, "refuted"),
        ([r"\bar{x}/\bar{x} = 1", "--given", r"\bar{x} = 0"], 3, "undecided"),
        ([r"\sum k_i^2 = 1/\sum x_i^2", "--notation", "gujarati"], 0, "proved"),
        (["E[s^2] = \\sigma^2", "--model", "IID"], 0, "proved"),
    ],
)
def test_the_command_gives_the_verdict_and_its_status(arguments, status, verdict):
    run = CliRunner().invoke(main, ["prove", *arguments, "--format", "json"])
    assert (run.exit_code, json.loads(run.stdout)["verdict"]) == (status, verdict)


@pytest.mark.parametrize(
    ("claim", "cause"), [(r"\frac{a}{b = 1", "character 9"), (r"\foo = 1", r"\foo"), ("x_i", "equation"), ("", "")]
)
def test_bad_input_gets_a_message_and_status_2(claim, cause):
    run = CliRunner().invoke(main, ["prove", claim])
    assert run.exit_code == 2
    assert run.stderr.startswith("error: ")
    assert cause in run.stderr


@pytest.mark.parametrize(("other", "given"), [("l", r"k \neq l"), ("s", "k < s"), ("1", r"k \neq 1")])
def test_a_condition_reaches_an_index_of_any_letter(other, given):
    claim = rf"\operatorname{{Cov}}(y_k, y_{other}) = 0"
    assert prove(claim, given=[given]).verdict == "proved"
    assert prove(claim).verdict == "refuted"


def test_a_definition_with_a_stray_index_decides_nothing():
    setting = Setting().defining(Definition(sym("c"), sym("x_{#}", index("i"))))
    assert decide(equal(sym("c"), 0), setting).verdict == "undecided"
