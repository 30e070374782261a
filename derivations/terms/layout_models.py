"""The built-in models with several indices or with lags: analyses of variance, a panel, white noise, AR(1) errors."""

from collections.abc import Iterable
from dataclasses import replace

from derivations.terms.conventions.layout_symbols import Anova, of_anova, of_panel
from derivations.terms.layouts import Layout
from derivations.terms.regression import i, j
from derivations.terms.series import PERIOD, Autoregression
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.symbol import symbol
from derivations.terms.term import ZERO, N, Term, equal, index, sym, total

_K = index("k")
_MU, _SIGMA, _TAU = sym(r"\mu"), sym(r"\sigma"), sym(r"\tau_{#}", i)
_GROUPS, _PERIODS = sym("a"), sym("T")


def _white_noise(error: Term, deviation: Term = _SIGMA, first_label: int = 1) -> list[Assumption]:
    """Return that the members have mean 0 and one variance, and are uncorrelated, labelled A1 to A3 by default."""
    labels = [f"A{first_label + k}" for k in range(3)]
    return [
        Assumption("mean", (error,), ZERO, origin=labels[0]),
        Assumption("variance", (error,), deviation**2, origin=labels[1]),
        Assumption("uncorrelated", (error,), origin=labels[2]),
    ]


def _setting(assumptions: Iterable[Assumption], definitions: Iterable[Definition] = ()) -> Setting:
    """Return the setting in which whatever has a stated mean is random, and every other primitive symbol is fixed."""
    setting = Setting(assumptions=tuple(assumptions)).defining(*definitions)
    random = frozenset(fact.subjects[0].data for fact in setting.assumptions if fact.kind == "mean")
    fixed = frozenset(name for name in setting.names - random if not setting.meaning(name))
    positive = frozenset(name for name in fixed if symbol(name).letter == r"\sigma")
    return replace(setting, random=random, fixed=fixed, positive=positive)


def _anova(limits: dict[str, Term], effects: Term, facts: Iterable[Assumption], names: str) -> Setting:
    """Return the model y = μ + effects + ε with these limits, these further facts, and these customary names."""
    layout = Layout(dict.fromkeys(["y", r"\varepsilon"], tuple(limits)), limits)
    error, anova = layout.member(r"\varepsilon"), Anova.of(layout, "y")
    equation = Assumption("equation", (layout.member("y"),), _MU + effects + error, origin="A0")
    found = [(name, of_anova(symbol(name), anova)) for name in names.split()]
    definitions = [
        Definition(sym(name), body, "the model") for name, each in found if each and (body := each.readings[0])
    ]
    return replace(_setting([equation, *_white_noise(error), *facts], definitions), ranges=limits)


def _sums_to_zero(*totals: Term) -> list[Assumption]:
    return [Assumption("constraint", value=equal(each, ZERO), origin=f"A{4 + k}") for k, each in enumerate(totals)]


def _two_way() -> Setting:
    """Return the model y_ijk = μ + τ_i + β_j + γ_ij + ε_ijk, whose effects sum to zero over each index."""
    columns, column, interaction = sym("b"), sym(r"\beta_{#}", j), sym(r"\gamma_{##}", i, j)
    over_rows = [total(each, i, _GROUPS) for each in (_TAU, interaction)]
    over_columns = [total(each, j, columns) for each in (column, interaction)]
    limits = {"i": _GROUPS, "j": columns, _K.data: N}
    names = "SST SSA SSB SSAB SSE MSA MSB MSAB MSE N"
    return _anova(limits, _TAU + column + interaction, _sums_to_zero(*over_rows, *over_columns), names)


def _panel() -> Setting:
    """Return the model y_it = α_i + β x_it + u_it, for n units over T periods, with x and α fixed."""
    layout = Layout(dict.fromkeys("yxu", ("i", "t")), {"i": N, "t": _PERIODS, "s": _PERIODS})
    y, x, u = map(layout.member, "yxu")
    equation = Assumption("equation", (y,), sym(r"\alpha_{#}", i) + sym(r"\beta") * x + u, origin="A0")
    heads = [sym(rf"\ddot{{{letter}}}_{{##}}", i, j) for letter in "yxu"]
    heads += [sym(r"\hat{\beta}_{FE}"), sym(r"\hat{\beta}_{FD}")]
    found = [(head, of_panel(head.data, layout, y, x)) for head in heads]
    definitions = [Definition(head, body, "the model") for head, each in found if each and (body := each.readings[0])]
    return replace(_setting([equation, *_white_noise(u)], definitions), ranges=layout.limits)


def _autocorrelated_errors() -> Setting:
    """Return the line y_t = β₀ + β₁x_t + u_t, whose errors are the stationary series u_t = ρ u_{t−1} + ε_t."""
    y, x, u, shock = (sym(letter + "_{#}", PERIOD) for letter in ("y", "x", "u", r"\varepsilon"))
    errors = Autoregression(u, ZERO, sym(r"\rho"), shock)
    equation = Assumption("equation", (y,), sym(r"\beta_{0}") + sym(r"\beta_{1}") * x + u, origin="A0")
    of_start = [*errors.stationarity(ZERO, _SIGMA**2), errors.start_is_unrelated()]
    facts = [equation, *_white_noise(shock), *[replace(fact, origin="A4") for fact in of_start]]
    setting = _setting(facts, [replace(errors.definition(errors.start), origin="the model")])
    return replace(setting, ranges={"t": N, "s": N})


def layout_models() -> dict[str, Setting]:
    """Return the settings of the built-in ANOVA, panel and time series models, by name."""
    balanced, group_size, names = {"i": _GROUPS, "j": N}, sym("n_{#}", i), "SST SSA SSE MSA MSE N"
    error = sym(r"\varepsilon_{##}", i, j)
    random_effects = [
        *_white_noise(_TAU, sym(r"\sigma_{\tau}"), 4),
        Assumption("unrelated", (_TAU, error), origin="A7"),
    ]
    weighted = _sums_to_zero(total(group_size * _TAU, i, _GROUPS))
    return {
        "anova": _anova(balanced, _TAU, _sums_to_zero(total(_TAU, i, _GROUPS)), names),
        "anova-unbalanced": _anova({"i": _GROUPS, "j": group_size}, _TAU, weighted, names),
        "anova-random": _anova(balanced, _TAU, random_effects, names),
        "anova-two-way": _two_way(),
        "panel": _panel(),
        "series": replace(_setting(_white_noise(sym(r"\varepsilon_{#}", PERIOD))), ranges={"t": N, "s": N}),
        "ar1": _autocorrelated_errors(),
    }
