"""The built-in models, in the default notation. Their symbols mean what the table of conventions says."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from derivations.errors import InputError
from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.conventions.several_regressors import RESTRICTIONS, RESTRICTIONS_ARE_COUNTED
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.fits import run_of
from derivations.terms.layout_models import layout_models
from derivations.terms.operators import Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, ZERO, N, Term, index, mean, node, sym

i, j = index("i"), index("j")
x, y, error = sym("x_{#}", i), sym("y_{#}", i), sym(r"\varepsilon_{#}", i)
x_bar, y_bar = mean(x, i), mean(y, i)
beta_0, beta_1, sigma, mu = sym(r"\beta_{0}"), sym(r"\beta_{1}"), sym(r"\sigma"), sym(r"\mu")
intercept, slope = sym(r"\hat{\beta}_{0}"), sym(r"\hat{\beta}_{1}")
fitted, residual, k = sym(r"\hat{y}_{#}", i), sym("e_{#}", i), sym("k_{#}", i)
Sxx, Sxy, Syy = sym("S_{xx}"), sym("S_{xy}"), sym("S_{yy}")
SSE, SSR, SST = sym("SSE"), sym("SSR"), sym("SST")


_NAMES = {"residual": residual, "sxx": Sxx, "residual_ss": SSE, "explained_ss": SSR, "total_ss": SST}


def least_squares(position: int, response: Term, regressors: Sequence[Term], weight: Term = ONE) -> Term:
    """Return the term for the coefficient of `regressors[position]` in the least-squares fit of the response.

    All are terms in the index i, and the regressor 1 is an intercept. `weight` is the weight of observation i.
    """
    return node(Op.COEF, weight, i, N, response, *regressors, data=position)


def fit_of(estimates: Sequence[Term], regressors: Sequence[Term]) -> FitFormulas:
    """Return the formulas of the least-squares fit of y on these regressors, in the default notation.

    `estimates` are the symbols for their coefficients, such as β̂₀ and β̂₁.
    """
    hats = tuple(estimate.data for estimate in estimates)
    parameters = tuple(hat.with_accent("") for hat in hats)
    return FitFormulas(
        Regression(y.data.whole, parameters, tuple(regressors), error.data.whole, estimates=hats), names=_NAMES
    )


def _customary(look_up: Callable[[Symbol], Convention | None], *heads: Term) -> list[Definition]:
    """Return a definition of each symbol by the most usual of its conventional meanings."""
    conventions = [(head, look_up(head.data)) for head in heads]
    return [Definition(head, body) for head, found in conventions if found and (body := found.readings[0])]


def fit(estimates: Sequence[Term], regressors: Sequence[Term]) -> list[Definition]:
    """Return the definitions of the `estimates`, ŷ_i, σ̂ and MSE for the least-squares fit of y on these regressors."""
    heads = *estimates, fitted, sym(r"\hat{\sigma}"), sym("MSE")
    return _customary(partial(conventions.of_fit, fit=fit_of(estimates, regressors)), *heads)


def _defined(*definitions: Definition) -> Setting:
    return Setting().defining(*[replace(definition, origin="the model") for definition in definitions])


_SCATTER = _customary(partial(conventions.of_sequences, sequences={"x": x.data, "y": y.data}, size=N), Sxx, Sxy, Syy)
_LINE = [
    *fit([intercept, slope], [ONE, x]),
    *_customary(
        partial(conventions.of_fit, fit=fit_of([intercept, slope], [ONE, x])),
        *(residual, k, sym("h_{##}", i, j), SSE, SSR, SST, sym("R")),
    ),
]


def _regression(spread: Term, *more: Assumption) -> Setting:
    """Return the straight-line model with fixed x, in which error i has the standard deviation `spread`."""
    return replace(
        _defined(*_SCATTER, *_LINE),
        assumptions=(
            Assumption("equation", (y,), beta_0 + beta_1 * x + error, origin="A0"),
            Assumption("mean", (error,), ZERO, origin="A1"),
            Assumption("variance", (error,), spread**2, origin="A2"),
            Assumption("uncorrelated", (error,), origin="A3"),
            *more,
        ),
        random=frozenset([error.data]),
        fixed=frozenset([x.data, beta_0.data, beta_1.data, sigma.data, spread.data]),
        positive=frozenset([sigma.data, spread.data]),
    )


def _with_random_regressor(fixed: Setting) -> Setting:
    """Return the same model with x random, and each assumption conditional on every x."""
    given = (Term(Op.ALL, (), x.data),)
    facts = [fact if fact.kind == "equation" else replace(fact, given=given) for fact in fixed.assumptions]
    return replace(fixed, assumptions=tuple(facts), random=fixed.random | {x.data}, fixed=fixed.fixed - {x.data})


def _population() -> Setting:
    """Return the model y = β₀ + β₁x + ε for one random pair, with no sample."""
    regressor, response, noise = sym("x"), sym("y"), sym(r"\varepsilon")
    return Setting(
        assumptions=(
            Assumption("equation", (response,), beta_0 + beta_1 * regressor + noise, origin="A0"),
            Assumption("mean", (noise,), ZERO, (regressor,), origin="A1"),
            Assumption("variance", (noise,), sigma**2, (regressor,), origin="A2"),
        ),
        random=frozenset([regressor.data, noise.data]),
        fixed=frozenset([beta_0.data, beta_1.data, sigma.data]),
        positive=frozenset([sigma.data]),
    )


def _iid() -> Setting:
    """Return the model of independent x_i with one law, of mean μ and variance σ²."""
    return replace(
        _defined(
            *_SCATTER, *_customary(partial(conventions.of_sample, sequence=x.data, size=N, squares=Sxx), sym("s"))
        ),
        assumptions=(
            Assumption("mean", (x,), mu, origin="A1"),
            Assumption("variance", (x,), sigma**2, origin="A2"),
            Assumption("independent", (x,), origin="A3"),
            Assumption("identical", (x,), origin="A4"),
        ),
        random=frozenset([x.data]),
        fixed=frozenset([mu.data, sigma.data]),
        positive=frozenset([sigma.data]),
    )


def _matrix() -> Setting:
    """Return the model y = Xβ + ε, with a fixed n × p design."""
    design, response, beta, errors, p = sym("X"), sym("y"), sym(r"\beta"), sym(r"\varepsilon"), sym("p")
    estimate, hat, maker, residuals = sym(r"\hat{\beta}"), sym("H"), sym("M"), sym("e")
    regression = Regression(response.data, (beta.data,), (design,), errors.data, True, (estimate.data,))
    matrix_fit = FitFormulas(
        regression, N, p, {"hat_matrix": hat, "residual_maker": maker, "residual": residuals, "residual_ss": SSE}
    )
    heads = estimate, hat, maker, sym(r"\hat{y}"), residuals, SSE, sym(r"\hat{\sigma}")
    identity = node(Op.IDENTITY, N)
    return replace(
        _defined(*_customary(partial(conventions.of_fit, fit=matrix_fit), *heads)),
        assumptions=(
            Assumption("equation", (response,), design * beta + errors, origin="A0"),
            Assumption("mean", (errors,), ZERO, origin="A1"),
            Assumption("variance", (errors,), sigma**2 * identity, origin="A2"),
        ),
        random=frozenset([errors.data]),
        fixed=frozenset([design.data, beta.data, sigma.data]),
        positive=frozenset([sigma.data]),
        shapes={design.data: (N, p), response.data: (N, ONE), beta.data: (p, ONE), errors.data: (N, ONE)},
    )


def _multiple() -> Setting:
    """Return the model y_i = β₀ + β₁x_i1 + … + β_k x_ik + ε_i with fixed regressors, which j and l number."""
    count, regressors, slopes = sym("k"), sym("x_{##}", i, j), sym(r"\beta_{#}", i)
    estimates = intercept, sym(r"\hat{\beta}_{#}", i)
    whole = fit_of(estimates, [ONE, run_of(regressors, ONE, count)])
    of_fit = [*estimates, fitted, residual, SSE, SSR, SST, *map(sym, ("R", r"\hat{\sigma}", "MSE"))]
    of_regressor = [sym(r"\hat{r}_{##}", i, j), *[sym(f"{stem}_{{#}}", i) for stem in (r"\bar{x}", "SST", "R", "VIF")]]
    of_restricted = [sym("SSE_{r}"), sym("R_{r}")]
    of_short = [sym(rf"\tilde{{{letter}}}_{{#}}", i) for letter in (r"\beta", r"\delta")]
    of_short += [sym(each.data.with_below("0")) for each in of_short]
    defined = _defined(
        *_customary(partial(conventions.of_fit, fit=whole), *of_fit, *of_regressor, *of_restricted),
        *_customary(partial(conventions.of_short_regression, fit=whole), *of_short),
    )
    line = _regression(sigma)
    return replace(
        defined,
        assumptions=(Assumption("equation", (y,), whole.model.equation.args[1], origin="A0"), *line.assumptions[1:]),
        random=line.random,
        fixed=frozenset([regressors.data, beta_0.data, slopes.data, sigma.data, count.data, RESTRICTIONS.data]),
        positive=frozenset([sigma.data]),
        ranges={"j": count, "l": count, **RESTRICTIONS_ARE_COUNTED},
    )


def _as_default(setting: Setting) -> Setting:
    """Return the setting with each assumption marked as one that a given may replace."""
    return replace(setting, assumptions=tuple(replace(fact, by_default=True) for fact in setting.assumptions))


_SETTINGS = {
    "simple": _regression(sigma),
    "normal": _regression(sigma, Assumption("normal", (error,), origin="A4")),
    "hetero": _regression(sym(r"\sigma_{#}", i)),
    "random": _with_random_regressor(_regression(sigma)),
    "population": _population(),
    "iid": _iid(),
    "multiple": _multiple(),
    "matrix": _matrix(),
    **layout_models(),
    "none": _defined(*_SCATTER),
}
MODELS = {name: _as_default(setting) for name, setting in _SETTINGS.items()}


def model(name: str) -> Setting:
    """Return the setting of the built-in model with this name. Raises InputError if there is none."""
    if name not in MODELS:
        raise InputError(f"there is no model {name!r}; choose one of {', '.join(MODELS)}")
    return MODELS[name]
