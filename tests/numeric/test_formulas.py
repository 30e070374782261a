import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import numeric
from numeric import DataError
from numeric.fitting.dataset import read_dataset
from numeric.fitting.formula import parse_variables
from numeric.fitting.regressors import column_of


@pytest.fixture
def wages(tmp_path):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "region": random.choice(["west", "north", "south"], 60),
            "educ": random.integers(8, 19, 60),
            "exper": random.integers(0, 30, 60),
            "female": random.integers(0, 2, 60),
        }
    )
    frame["wage"] = np.exp(1 + 0.08 * frame.educ + random.normal(0, 0.02 * frame.educ)).round(2)
    frame.loc[3, "wage"] = frame.loc[7, "region"] = None
    frame.to_csv(tmp_path / "wages.csv", index=False)
    return tmp_path / "wages.csv"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ln( hourly wage )", ["log(hourly wage)"]),
        ("I(exper**2)", ["exper^2"]),
        ("exper²", ["exper^2"]),
        ("log(x)^2", ["log(x)^2"]),
        ("a*b", ["a", "b", "a:b"]),
        ("a : b", ["a:b"]),
        ("I(a*b)", ["a:b"]),
        ("x*x", ["x", "x^2"]),
        ("factor(region)", ["C(region)"]),
        ("log(`price (USD)`)", ["log(price (USD))"]),
    ],
)
def test_a_formula_is_read(text, names):
    assert [variable.name for variable in parse_variables(text)] == names


@pytest.mark.parametrize("text", ["exp(x)", "print('x')", "log(log(x))", "x^0", "x^1.5", "a*", "C(g)^2", "log(x, 10)"])
def test_anything_else_is_refused(text):
    with pytest.raises(DataError):
        parse_variables(text)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(
    ("y", "xs", "intercept", "formula"),
    [
        ("wage", ["educ"], True, "wage ~ educ"),
        ("wage", ["educ", "exper"], False, "wage ~ 0 + educ + exper"),
        ("log(wage)", ["educ", "exper", "exper^2"], True, "np.log(wage) ~ educ + exper + I(exper**2)"),
        ("wage", ["educ*female", "sqrt(exper)"], True, "wage ~ educ * female + np.sqrt(exper)"),
        ("wage", ["C(region, base=south)", "educ"], True, "wage ~ C(region, Treatment('south')) + educ"),
        ("wage", ["C(region)*educ"], True, "wage ~ C(region) * educ"),
        ("wage", ["C(region)", "C(female)"], False, "wage ~ 0 + C(region) + C(female)"),
    ],
)
def test_every_coefficient_agrees_with_statsmodels(wages, y, xs, intercept, formula, robust):
    fit = numeric.fit_file(wages, y, xs, intercept=intercept, robust=robust)
    peer = smf.ols(formula, pd.read_csv(wages)).fit(cov_type="HC1" if robust else "nonrobust", use_t=True)
    mine = sorted([each.estimate, each.se, each.p, each.ci_low] for each in fit.coefficients)
    theirs = sorted(np.column_stack([peer.params, peer.bse, peer.pvalues, peer.conf_int()[0]]).tolist())
    np.testing.assert_allclose(mine, theirs, rtol=1e-8)
    assert (fit.n, fit.n + fit.dropped) == (peer.nobs, 60)
    if intercept:
        assert (fit.f, fit.f_p, fit.r2) == pytest.approx((peer.fvalue, peer.f_pvalue, peer.rsquared))


@pytest.mark.parametrize("robust", [False, True])
def test_a_prediction_takes_the_columns_and_not_the_regressors(wages, robust):
    fit = numeric.fit_file(wages, "wage", ["log(educ)", "exper", "exper^2", "C(region)"], robust=robust)
    model = smf.ols("wage ~ np.log(educ) + exper + I(exper**2) + C(region)", pd.read_csv(wages))
    point = {"educ": 12, "exper": 5, "region": "west"}
    peer = model.fit(cov_type="HC1" if robust else "nonrobust", use_t=True).get_prediction(pd.DataFrame([point]))
    at = fit.predict(point)
    found = [at.value, at.se, at.ci_low, at.ci_high, at.pi_low, at.pi_high]
    np.testing.assert_allclose(found, peer.summary_frame().iloc[0])


def test_a_column_whose_name_looks_like_a_formula_is_taken_as_it_stands(tmp_path):
    (tmp_path / "d.csv").write_text("x,y,log(y)\n1,10,1\n2,100,2\n3,1000,3\n4,10000,4\n5,100000,5\n")
    assert numeric.fit_file(tmp_path / "d.csv", "log(y)", ["x", "x^2"])["x"].estimate == 1


def test_a_group_with_a_missing_response_is_dropped_and_none_is_a_level(tmp_path):
    (tmp_path / "d.csv").write_text("drug,y\nnone,1\nnone,3\nhigh,NA\nhigh,6\nhigh,8\n")
    fit = numeric.fit_file(tmp_path / "d.csv", "y", "C(drug, none)")
    assert (fit.dropped, fit["drug[high]"].estimate) == (1, 5)


@pytest.mark.parametrize(
    ("xs", "cause"),
    [
        (["log(female)"], r"column 'female', row \d+: log\(female\) has no value at 0"),
        (["region"], r"is not a number; for a category, write C\(region\)"),
        (["log(edu)"], "there is no column 'edu'.*did you mean 'educ'"),
        (["exp(educ)"], r"nor is 'exp\(educ\)' a formula"),
        (["C(region, east)"], "has no level 'east'"),
        (["educ:female", "female:educ"], "given twice"),
        (["C(region):educ"], "needs 'educ' as a regressor too"),
        (["female", "female^2"], "collinear"),
    ],
)
def test_a_faulty_variable_gets_its_cause(wages, xs, cause):
    with pytest.raises(DataError, match=cause):
        numeric.fit_file(wages, "wage", xs)


def test_levels_that_differ_only_in_letter_case_are_pointed_out(tmp_path):
    (tmp_path / "d.csv").write_text("g,y\nnorth,1\nnorth,3\nSouth,2\nsouth,6\nsouth,8\n")
    assert "the levels 'South' and 'south', which are taken to be different" in repr(
        numeric.fit_file(tmp_path / "d.csv", "y", "C(g)")
    )


@pytest.mark.parametrize("formula", ["log(x)", "sqrt(x)"])
def test_a_logarithm_or_a_root_has_no_exact_column(tmp_path, formula):
    (tmp_path / "data.csv").write_text("x,y\n2,1\n3,5\n4,2\n")
    data = read_dataset(tmp_path / "data.csv", [formula])
    with pytest.raises(DataError, match="cannot be worked out in exact fractions"):
        column_of(data.variables[formula][-1], data, exactly=True)
