"""The judge's verdicts: it agrees with what is true, finds what is false, and says where it cannot tell."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from derivations.terms.setting import Assumption
from derivations.terms.term import index, sym
from numeric.judge import cross_check, find_counterexample, find_sample
from tests.numeric.written import claim

CLAIMS = [json.loads(line) for line in (Path(__file__).parents[1] / "data" / "claims.jsonl").read_text().splitlines()]


def cases(table):
    """A line is a claim, then perhaps its model and its givens, parted by semicolons."""
    return pytest.mark.parametrize("line", [line.strip() for line in table.strip().splitlines()])


def read(line):
    return claim(*[part.strip() for part in line.split(";")])


def assert_true(relation, setting):
    check = cross_check(relation, setting)
    assert (check.status, check.exact) == ("agrees", True)
    assert find_counterexample(relation, setting) is None


@pytest.mark.parametrize("row", CLAIMS, ids=lambda row: row["claim"][:60])
def test_each_labelled_claim_gets_its_label(row):
    check = cross_check(*claim(row["claim"], row["model"], *row["given"]))
    assert (check.status, check.exact) == ("agrees" if row["true"] else "differs", True)


@cases(r"""
    \frac{\partial}{\partial x_i} \sum_{i=1}^n c_i x_i = c_i
    \frac{\partial}{\partial x_i} S_{xx} = 2 (x_i - \bar{x})
    \frac{\partial}{\partial y_i} \hat{y}_j = h_{ij}
    \frac{\partial}{\partial x_i} \hat{\beta}_1 = \frac{y_i - \bar{y} - 2 \hat{\beta}_1 (x_i - \bar{x})}{S_{xx}}
    \frac{\partial}{\partial x_i} \frac{\partial}{\partial x_j} S_{xx} = 2 \delta_{ij} - \frac{2}{n}
    \frac{\partial}{\partial \hat{\beta}_1} SSE = -2 \sum x_i e_i
    \frac{\partial}{\partial \hat{\beta}_0} \frac{\partial}{\partial \hat{\beta}_0} SSE = 2 n
    \frac{\partial}{\partial \sigma^2} (n \log \sigma + SSE / \sigma^2) = \frac{n}{2\sigma^2} - SSE / \sigma^4
    \frac{\partial}{\partial \beta_1} E[y_i] = x_i
    \frac{\partial}{\partial \sigma^2} Var(\hat{\beta}_1) = \frac{1}{S_{xx}}
    \frac{\partial}{\partial b} E[(Y - b X)^2] = -2 E[X (Y - b X)]; none
    E\left[\frac{\partial}{\partial \beta_1} \sum (y_i - \beta_0 - \beta_1 x_i)^2\right] = 0
    \frac{\partial}{\partial b} (y - X b)'(y - X b) = -2 X'(y - X b); matrix
    \frac{\partial}{\partial b} \frac{\partial}{\partial b} (y - X b)'(y - X b) = 2 X'X; matrix
    \sum_{j \neq i} x_j = n \bar{x} - x_i
    \sum_{i<j} (x_i - x_j)^2 = n S_{xx}
    \sum_{i=1}^n i = \frac{n (n + 1)}{2}
    \sum_{i=2}^n (x_i - x_{i-1}) = x_n - x_1
    \sum_{i=1}^m x_i + \sum_{i=m+1}^n x_i = n \bar{x}
    \prod_{i=1}^n a x_i = a^n \prod_{i=1}^n x_i
    \sqrt{S_{xx}} \sqrt{S_{yy}} = \sqrt{S_{xx} S_{yy}}
    \hat{\beta}_1 = r \frac{\sqrt{S_{yy}}}{\sqrt{S_{xx}}}; simple; r = \frac{S_{xy}}{\sqrt{S_{xx} S_{yy}}}
    \frac{1}{\sqrt{a} + \sqrt{b}} = \frac{\sqrt{a} - \sqrt{b}}{a - b}
    E\left[\left(\frac{\hat{\sigma}}{\sqrt{S_{xx}}}\right)^2\right] = \frac{\sigma^2}{S_{xx}}; normal
    Var(\hat{\sigma}^2) = \frac{2 \sigma^4}{n - 2}; normal
    E[\varepsilon_i^8] = 105 \sigma^8; normal
    E[\varepsilon_i^2 \varepsilon_j^2] = \sigma^4; normal; i \neq j
    Var(y_0 - \hat{y}_0) = \sigma^2 (1 + \frac{1}{n} + \frac{(x_0 - \bar{x})^2}{S_{xx}})
    Var(x_{n+1} - \bar{x}) = \sigma^2 (1 + \frac{1}{n}); iid
    E[x_1 \mid \bar{x}] = \bar{x}; iid
    E[\bar{x} \mid x_1] = \frac{x_1 + (n - 1) \mu}{n}; iid
    E[\varepsilon_1^2 \mid \bar{\varepsilon}] = \bar{\varepsilon}^2 + \frac{n - 1}{n} \sigma^2; normal
    E[SSE \mid \hat{\beta}_1] = (n - 2) \sigma^2; normal
    Var(Y) = E[Var(Y \mid X)] + Var(E[Y \mid X]); none
    E[E[Y \mid X, Z] \mid X] = E[Y \mid X]; none
    E[X Y \mid X = x] = x E[Y \mid X = x]; none
    E[X U] = 0; none; E[U \mid X] = 0
    E[Y] = a + b E[X]; none; E[Y \mid X] = a + b X
    b = \frac{Cov(X, Y)}{Var(X)}; none; Y = a + b X + U; Cov(X, U) = 0
    Cov(X, Y) = -E[X] E[Y]; none; E[X Y] = 0
    Var(X + Y) = 17; none; Var(X) = 4; Var(Y) = 9; Cov(X, Y) = 2
    Var(X) = p (1 - p); none; X^2 = X; E[X] = p
    Var(\bar{x}) = \frac{\mu (1 - \mu)}{n}; iid; x_i^2 = x_i
    E[X] E[1/X] \geq 1; none; X > 0
    Var(\bar{y}) = \frac{\sigma^2 \bar{x}}{n}; hetero; \sigma_i^2 = \sigma^2 x_i
    Var(\hat{\beta}_1) = \frac{\sigma^2}{10}; simple; S_{xx} = 10
    S_{xx} = n; simple; \sum x_i^2 = n; \bar{x} = 0
    \hat{\beta}_1 = \frac{1}{n} \sum x_i y_i; simple; \sum x_i^2 = n; \bar{x} = 0; \sum y_i^2 = n; \bar{y} = 0
    SSE = SST; simple; \hat{\beta}_1 = 0
    SSE = SSR; simple; R^2 = \frac{1}{2}
    e_i = 0; simple; SSE = 0
    S_{xx} = n \bar{x} (1 - \bar{x}); simple; x_i^2 = x_i
    x_0^3 = x_0; simple; x_i^2 = x_i
    \sum w_i^2 \leq 1; simple; w_i > 0; \sum w_i = 1
    p (1 - p) > 0; none; p > 0; p < 1
    \sum x_i = 5 \bar{x}; simple; n = 5
    \frac{n}{n - 2} < \frac{11}{10}; simple; n > 30
    \sum_{i=1}^{n_1} 1 + \sum_{i=1}^{n_2} 1 = n; simple; n_1 + n_2 = n
    \sum k_i d_i = 0; simple; \sum d_i = 0; \sum d_i x_i = 0; \sum d_i^2 = 1
    Var((X'V^{-1}X)^{-1}X'V^{-1}y) = \sigma^2 (X'V^{-1}X)^{-1}; matrix; Var(\varepsilon) = \sigma^2 V
    Var(\hat{\beta}) \geq \sigma^2 (X'V^{-1}X)^{-1}; matrix; Var(\varepsilon) = \sigma^2 V
    Var(C y) \geq Var(\hat{\beta}); matrix; C X = I
    E[y'A y] = \sigma^2 \operatorname{tr}(A) + \beta'X'A X \beta; matrix
    (X'V X)' = X'V X; matrix; V' = V
    X'V X > 0; matrix; V > 0
    (I - A)(I - A) = I - A; matrix; A A = A
    y'A y \geq 0; matrix; A A = A; A' = A
    \hat{\beta} = X'y; matrix; X'X = I
    (X_1'X_1)^{-1}X_1'(X_1 a + X_2 b) = a; matrix; X_1'X_2 = 0
    X'X > 0; matrix
    H \leq I; matrix
    X'P'P X = X'V^{-1}X; matrix; Var(\varepsilon) = \sigma^2 V; P'P = V^{-1}
    Var(P \varepsilon) = \sigma^2 I; matrix; Var(\varepsilon) = \sigma^2 V; P V P' = I
    \hat{\beta}_0 = 1; simple; \bar{x} = 2; \bar{y} = 5; S_{xx} = 10; S_{xy} = 20; n = 20
    Var(\bar{x}) = \frac{1}{100}; iid; \sigma = 2; n = 400
    Var(s^2) = \frac{2 \sigma^4}{n - 1}; iid; E[(x_i - \mu)^4] = 3 \sigma^4
    Var(Y + Z) = 3; none; Var(X) = 1; Var(Y) = 1; Var(Z) = 1; Cov(X, Y) = 0; Cov(X, Z) = 0; Cov(Y, Z) = 1/2
    B^{-1} \geq A^{-1}; matrix; A \geq B; B > 0
    X'A X \leq X'X; matrix; A \leq I
    E[x_i \varepsilon_i] = 0; random; E[\varepsilon_i \mid x_i] = 0
    Cov(x, y) = \beta_1 Var(x) + c; population; Cov(x, \varepsilon) = c
""")
def test_what_is_true_agrees_exactly_and_has_no_counterexample(line):
    assert_true(*read(line))


@cases(r"""
    \frac{\partial}{\partial \beta_1} \sum (y_i - \beta_0 - \beta_1 x_i)^2 = 0
    \frac{\partial}{\partial x_i} \sum_{i=1}^n c_i x_i = \sum c_i
    \frac{1}{2^{99}} = \frac{1}{2^{98}}
    (n-1)(n-2)(n-3)(n-4)(n-5)(n-6)(n-7)(n-8)(n-9)(n-10) \bar{x} = 0
    n < 500
    \sum_{i=1}^m x_i = \sum_{i=1}^n x_i
    \sqrt{\bar{x}^2} = \bar{x}
    \log \sum x_i = \sum \log x_i
    \exp(a + b) = \exp(a) + \exp(b)
    \pi = \frac{355}{113}
    Cov(\varepsilon_2, \varepsilon_n) = 0
    Cov(y_i, y_1) = 0
    Var(y_0 - \hat{y}_0) = \sigma^2 (1 - \frac{1}{n} - \frac{(x_0 - \bar{x})^2}{S_{xx}})
    E[\varepsilon_i^2 \varepsilon_j^2] = \sigma^4; simple; i \neq j
    E[\varepsilon_0^2 \varepsilon_1] = 0
    E[\varepsilon_1 \varepsilon_2 \varepsilon_3] = 0
    E[\varepsilon_1^4] = E[\varepsilon_2^4]
    E[\varepsilon_2 \mid \varepsilon_1] = 0
    E[\varepsilon_2 \mid \varepsilon_1] = \varepsilon_2
    E[(x_1 - \mu)^4] \leq 9 \sigma^4; iid
    E[x_1 \mid \bar{x}] = \mu; iid
    E[x_1 \mid \bar{x}] = x_1; iid
    E[X Y] = E[X] E[Y]; none
    E[Y \mid X] = Y; none
    E[Y \mid X] = E[Y] + \frac{Cov(X, Y)}{Var(X)} (X - E[X]); none
    E[E[Y \mid X] \mid Z] = E[Y \mid Z]; none
    E[Y \mid X = 1] = E[Y \mid X = 0]; none
    E[U \mid X] = 0; none; E[U] = 0; Cov(X, U) = 0
    E[U^2 \mid X] = E[U^2]; none; E[U \mid X] = 0
    Var(X + Y) = 13; none; Var(X) = 4; Var(Y) = 9
    Var(\sum u_i) = n \sigma^2; none; Var(u_i) = \sigma^2
    Var(X) > 0; none
    Var(Y + Z) = 2; none; Var(X) = 1; Var(Y) = 1; Var(Z) = 1; Cov(X, Y) = 0; Cov(X, Z) = 0
    E[U \mid X, Z] = 0; none; E[U \mid X] = 0; E[U \mid Z] = 0
    E[X Y \mid X^2] = X E[Y \mid X^2]; none
    E[X Y \mid Z] = E[X \mid Z] E[Y \mid Z]; none; X \perp Y
    E[\hat{\beta}_1] = \beta_1; random; E[\varepsilon_i \mid x_i] = 0
    E[x^2 \varepsilon] = 0; population; E[\varepsilon] = 0; Cov(x, \varepsilon) = 0
    Cov(x, y) = \beta_1 Var(x); population; Cov(x, \varepsilon) \neq 0
    A^2 \geq B^2; matrix; A \geq B; B \geq 0
    I - A \geq 0; matrix; A A = A
    \sum a_i x_i = 7; simple; \sum a_i = 0
    a = 0; none; a b = 0
    b = 0; none; a b = 0
    \sum x_i^2 = 10; simple; S_{xx} = 10
    S_{xx} = n \bar{x}; simple; x_i^2 = x_i
    \sum w_i^2 < \frac{9}{10}; simple; w_i > 0; \sum w_i = 1; n > 1
    R^2 < 1; simple; n > 2
    R^2 > 0
    h_{ii} < 1; simple; n > 2
    h_{ii} > \frac{1}{n}
    h_{ij} \geq -\frac{1}{4}
    h_{ii} \geq \frac{1}{10}
    \sum (y_i - a - b x_i)^2 > SSE
    Var(\sum a_i y_i) > Var(\hat{\beta}_1); simple; \sum a_i = 0; \sum a_i x_i = 1; n > 2
    S_{xy}^2 \leq \frac{999}{1000} S_{xx} S_{yy}; simple; n > 4
    S_{xx} \geq \frac{1}{1000} \sum x_i^2; simple; n > 3; S_{xx} > 0
    a^2 - 2000 a + 999999 \geq 0; none
    (a - 37)^2 + (b + 41)^2 \geq \frac{1}{100}; none
    (a - 37)^2 > 0; none
    3 a + 5 \neq 1000; none
    Var(\hat{\beta}) = \sigma^2 (X'X)^{-1}; matrix; Var(\varepsilon) = \sigma^2 V
    E[y'y] = n \sigma^2; matrix
    Var(e'e) = 2 (n - p) \sigma^4; matrix
    \operatorname{tr}(H) = 1; matrix
    y'A y \geq 0; matrix; A A = A
    A X = X; matrix; A A = A; A' = A
    M > 0; matrix
    X X' > 0; matrix
    \frac{\partial}{\partial b} b'A b = 2 A b; matrix
""")
def test_what_is_false_has_a_counterexample(line):
    assert find_counterexample(*read(line))


@cases(r"""
    \log \prod_{i=1}^n x_i^2 = \sum \log x_i^2
    \prod_{i=1}^n \frac{\exp(-e_i^2)}{\sqrt{2 \pi}} = (2 \pi)^{-n/2} \exp(-SSE)
""")
def test_overlapping_balls_agree_but_not_exactly(line):
    check = cross_check(*read(line))
    assert (check.status, check.exact) == ("agrees", False)


@cases(r"""
    \frac{\bar{x}}{\bar{x}} = 1; simple; \bar{x} = 0
    \frac{1}{\sum (x_i - \bar{x})} = 1
    M^{-1} M = I; matrix
    \sqrt{-1 - a^2} = 1
""")
def test_what_is_never_defined_has_no_sample_and_no_counterexample(line):
    assert cross_check(*read(line)).status == "no sample"
    assert find_counterexample(*read(line)) is None


@cases(r"""
    E[\hat{\sigma}] = \sigma; normal
    E[\varepsilon_1 \mid SSE] = 1; normal; n > 2
    \frac{\partial}{\partial \beta_1} E[(y_i - \beta_1 x_i)^2] = 1
    E[\hat{\beta}_1] = 1; normal; \hat{\beta}_1 = 0
    (a + b + c)^{9999} = 0
    2^{2^{99}} = 0
    \sum_{i=1}^{1000000000} x_i = 0
""")
def test_what_is_out_of_reach_is_refused_with_a_reason(line):
    check = cross_check(*read(line))
    assert (check.status, bool(check.reason)) == ("cannot", True)
    assert find_counterexample(*read(line)) is None


@pytest.mark.parametrize(
    ("given", "status"),
    [
        ([r"\sum a_i = 0", r"\sum a_i x_i = 1", r"\sum a_i^2 = 3"], "agrees"),
        ([r"x_i > 100", r"x_i < 101"], "agrees"),
        ([r"\sum a_i = 0", r"\sum a_i = 1"], "no sample"),
        ([r"\sum a_i^2 = -1"], "no sample"),
        ([r"i \neq j", r"n < 2"], "no sample"),
    ],
)
def test_a_sample_is_found_only_for_givens_that_can_all_hold(given, status):
    setting = claim("n = n")[1].assuming(*[Assumption("constraint", value=claim(each)[0]) for each in given])
    assert find_sample(setting).status == status


def with_random_regressors(text, *facts, given=None):
    """The errors' laws hold given the regressors, of which nothing is known but these facts."""
    relation, setting = claim(text, "random")
    laws = [replace(fact, given=given) if fact.given and given is not None else fact for fact in setting.assumptions]
    return relation, replace(setting, assumptions=(*laws, *facts))


@cases(r"""
    E[\hat{\beta}_1] = \beta_1
    Var(\hat{\beta}_1 \mid x) = \frac{\sigma^2}{S_{xx}}
    Var(\hat{\beta}_1) = \sigma^2 E\left[\frac{1}{S_{xx}}\right]
    Cov(x_i, \varepsilon_j) = 0
""")
def test_laws_hold_given_random_regressors(line):
    assert_true(*with_random_regressors(line))


@cases(r"""
    Var(\hat{\beta}_1) = \frac{\sigma^2}{S_{xx}}
    Var(y_i) = \sigma^2
    Cov(x_i, \varepsilon_i^3) = 0
""")
def test_the_rest_of_a_law_may_depend_on_random_regressors(line):
    assert find_counterexample(*with_random_regressors(line))


def test_errors_may_be_correlated_with_regressors_unless_their_laws_are_given_them():
    text, subjects = r"Cov(x_i, \varepsilon_i) = 0", [sym(r"\varepsilon_{#}", index("i"))]
    for kind in ("independent", "normal"):
        assert find_counterexample(*with_random_regressors(text, Assumption(kind, tuple(subjects)), given=()))
    unrelated = Assumption("unrelated", (*subjects, sym("x_{#}", index("i"))))
    assert_true(*with_random_regressors(text, unrelated, given=()))


def test_random_sampling_of_the_data_is_honoured_through_its_equation():
    rows = (sym("x_{#}", index("i")), sym("y_{#}", index("i")))
    sampling = (Assumption("independent", rows), Assumption("identical", rows))
    text = r"Var(\bar{y}) = \frac{Var(y_1)}{n}"
    assert_true(*with_random_regressors(text, *sampling, given=rows[:1]))
    assert find_counterexample(*with_random_regressors(text, sampling[0], given=rows[:1]))


def test_a_moment_that_only_a_continuous_law_would_define_is_not_called_undefined():
    assert cross_check(*claim(r"E\left[\frac{1}{S_{xx}}\right] > 0", "iid")).status == "cannot"
