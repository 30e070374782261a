"""No letter is fixed, a number or constant in silence, and a customary name is looked up."""

import pytest

from derivations import InputError, derive, prove
from derivations.steps import catalogue
from derivations.terms.notation import PRESETS, notation
from derivations.terms.printing import to_latex


@pytest.mark.parametrize(
    ("claim", "model", "declaration"),
    [
        (r"E[Z \mid \theta] = E[Z]", "simple", r"\theta fixed"),
        ("E[NZ] = N E[Z]", "simple", "N fixed"),
        ("E[wZ] = E[w] E[Z]", "none", "w fixed"),
        ("E[AZ] = A E[Z]", "none", "A fixed"),
        ("Var(Z + v) = Var(Z)", "simple", "v fixed"),
        (r"Var(\varepsilon_i + u_i) = \sigma^2", "simple", "u_i fixed"),
        (r"Var(\bar x + \bar z) = \sigma^2/n", "iid", "z_i fixed"),
        (r"E[\sum z_i \varepsilon_i] = 0", "random", "z_i fixed"),
        (r"\frac{d}{dt}(uv) = \frac{du}{dt} \frac{dv}{dt}", "simple", "u, v fixed"),
        (r"\frac{d}{dt} y^2 = 0", "simple", "y fixed"),
        ("(P - Q)(P + Q) = P^2 - Q^2", "simple", "P, Q numbers"),
        ("CD + 1 = DC + 1", "simple", "C, D numbers"),
        ("A'K = KA'", "none", "K numbers"),
        (r"E[s^2] = \sigma^2", "simple", r"s = \hat{\sigma}"),
    ],
)
def test_a_claim_that_needs_a_declaration_names_one_that_settles_it(claim, model, declaration):
    result = prove(claim, model=model)
    assert result.verdict == "undecided"
    assert f"give '{declaration}'" in result.reason
    assert prove(claim, [declaration], model).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"E[Z \mid X] = E[Z]", []),
        ("E[cZ] = c E[Z]", [r"c \text{ is random}"]),
        ("CD = DC", ["C, D matrices"]),
        ("FK = KF", ["F, K matrices"]),
    ],
)
def test_a_claim_is_refuted_once_its_letters_are_what_it_treats_them_as(claim, given):
    assert prove(claim, given).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "notes"),
    [
        ("Var(cZ + k) = c^2 Var(Z)", ["the proof takes it that c, k are fixed, not random"]),
        ("E[Z + c] = E[c + Z]", []),
        (r"E[\sum z_i \varepsilon_i] = 0", ["the proof takes it that zᵢ is fixed, not random"]),
        (r"\frac{d}{dt}(v t) = v", ["the proof takes it that v is held constant in the derivative"]),
        (r"(\lambda A)' = \lambda A'", ["the proof takes it that λ is a number"]),
        (r"\sum d_i = 1", ["by convention, dᵢ = 1/n − kᵢ x̄"]),
        (r"E[\hat\beta_1] = \beta_1", []),
    ],
)
def test_a_proof_says_what_it_takes_for_granted(claim, notes):
    result = prove(claim)
    assert (result.verdict, list(result.remarks)) == ("proved", notes)


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        ("a = a", [r"\varepsilon_i fixed"], "cannot be declared fixed"),
        ("a = a", ["x_i random"], "cannot be declared random"),
        ("a = a", ["a + b fixed"], "only symbols"),
        ("SSW = 1", [], "no meaning"),
    ],
)
def test_what_cannot_be_declared_or_looked_up_is_refused(claim, given, message):
    with pytest.raises(InputError, match=message):
        prove(claim, given)


def test_derive_asks_for_the_same_declarations():
    with pytest.raises(InputError, match="'C, D numbers'"):
        derive("CD = DC")
    assert derive(r"Var(\bar x + \bar z) = \sigma^2/n", model="iid").verdict != "proved"


TWO_REGRESSORS = r"y_i = \beta_0 + \beta_1 x_{i1} + \beta_2 x_{i2} + u_i"


@pytest.mark.parametrize(
    ("claim", "given", "model"),
    [
        ("TSS - RSS = ESS", [], "simple"),
        (r"\hat\beta_1 = 2", ["SXY = 6", "SXX = 3"], "simple"),
        (r"\hat\beta_1 s_x = r_{xy} s_y", [], "simple"),
        (r"r_{y \hat y}^2 = R^2", [], "simple"),
        (r"S_{22} (1 - r_{12}^2) Var(\hat\beta_2) = \sigma^2", [TWO_REGRESSORS], "simple"),
        (r"S_{xz} = \sum x_i z_i", [r"S_{xz} = \sum z_i x_i"], "simple"),
        (r"\sum d_i = 0", [r"d_i = x_i - \bar x"], "simple"),
        (r"X' \hat u = 0", [], "matrix"),
        (r"E[R \hat\beta] = R \beta", [], "matrix"),
        (r"Var(Z) = \sigma_Z^2", [], "none"),
        (r"\sum_{j=1}^m z_{ij} = m \bar z_{i\cdot}", [], "none"),
        (r"Var(u_t - u_{t-1}) = 2 v", ["Var(u_t) = v", "Cov(u_t, u_s) = 0"], "none"),
    ],
)
def test_a_customary_name_has_its_meaning_unless_a_given_defines_it(claim, given, model):
    assert prove(claim, given, model).verdict == "proved"


@pytest.mark.parametrize("claim", ["Z^1 = Z", r"4\frac{1}{2} = 2", r"\hat\beta_1 Var(x) = Cov(x, y)"])
def test_a_claim_is_not_refuted_on_a_doubtful_reading(claim):
    assert prove(claim).verdict == "undecided"


@pytest.mark.parametrize("preset", PRESETS)
def test_each_formula_that_derive_prints_can_be_given_back_to_prove(preset):
    course, failed = notation(preset), []
    for name, entry in catalogue.ENTRIES.items():
        printed = derive(name, notation=preset).as_json()
        own = catalogue.derived(name, course).notation
        given = [to_latex(own.style.applied_to(own.written(course.term(relation)))) for relation in entry.given]
        model = catalogue.MODEL_OF[name]
        failed += [tex for tex in printed["statements"] if not prove(tex, given, model, preset)]
    assert failed == []


@pytest.mark.parametrize("mark", ["_0", "_h", "^*", "_{new}"])
def test_a_new_value_of_a_fixed_regressor_is_fixed(mark):
    spread = rf"\frac{{(X{mark} - \bar X)^2}}{{\sum (X_i - \bar X)^2}}"
    claim, given = rf"Var(\hat Y{mark}) = \sigma^2 (1/n + {spread})", rf"\hat Y{mark} = b_0 + b_1 X{mark}"
    assert prove(claim, [given], notation="kutner")
    assert derive(claim, given=[given], notation="kutner").verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "model"),
    [
        (r"E[b_1 X_h] = \beta_1 X_h", [], "random"),
        (r"E[b_1 X_h] = \beta_1 X_h", ["X_h random"], "simple"),
        (r"Var(X^* + u) = Var(u)", [], "simple"),
    ],
)
def test_a_value_that_may_be_random_is_not_taken_as_a_fixed_regressor(claim, given, model):
    assert not prove(claim, given, model, "kutner")
