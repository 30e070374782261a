"""What a student means by a symbol that the question does not have, such as b₁ for β̂₁ or uᵢ for εᵢ."""

from collections.abc import Collection, Iterator, Mapping

from derivations.marking.problem import ProofProblem
from derivations.terms.notation.table import ROLES
from derivations.terms.operators import MOMENTS
from derivations.terms.symbol import HAT, Symbol, symbol
from derivations.terms.term import Term, index, mean, sym, total

# The names that textbooks give to each role of a notation, where the name has no other common meaning.
_USUAL_NAMES = {
    "error": (r"\varepsilon_{#}", "u_{#}", "U_{#}"),
    "residual": ("e_{#}", r"\hat{u}_{#}", r"\hat{\varepsilon}_{#}", r"\hat{e}_{#}"),
    "sxx": ("S_{xx}", "SST_{x}", "SST_{X}", "SS_{x}", "SS_{X}", "SSX"),
    "sxy": ("S_{xy}", "SST_{xy}"),
    "syy": ("S_{yy}", "SST_{y}", "SS_{y}"),
    "residual_ss": ("RSS", "SS_{res}", "SS_{Res}", "SS_{E}"),
    "regression_ss": ("ESS", "SS_{R}", "SS_{reg}", "SS_{Reg}", "SSReg", "SSreg", "RegSS"),
    "total_ss": ("SST", "TSS", "SSTO", "SS_{tot}", "SS_{T}"),
    "error_sd": (r"\sigma_{u}", r"\sigma_{e}", r"\sigma_{\varepsilon}"),
    "error_sd_estimate": (r"\hat{\sigma}", "s"),
}
# Names that often have this role, but not always. A step is not called false on the strength of one alone.
_LIKELY_NAMES = {
    "slope_weight": ("k_{#}", "w_{#}", "c_{#}"),
    "columns": ("p", "k", "K"),
}
LINE_WITHOUT_SUBSCRIPTS = {
    r"\alpha": "intercept",
    r"\beta": "slope",
    **dict.fromkeys(["a", r"\hat{\alpha}"], "intercept_estimate"),
    **dict.fromkeys(["b", r"\hat{\beta}"], "slope_estimate"),
}


def _by_role(name: Symbol, table: Mapping[str, tuple[str, ...]], problem: ProofProblem) -> Iterator[Symbol]:
    for role, names in table.items():
        meant = symbol(problem.notation.symbol(role))
        if name in names:
            yield meant
        elif problem.setting.shapes and name.member in names:
            yield meant.whole


def _is_coefficient(name: Symbol) -> bool:
    return not name.slots and name.letter in ("b", "B", r"\beta")


def _as_coefficient(name: Symbol, typed: Collection[Symbol]) -> Iterator[Symbol]:
    """Yield the meanings of b₁, B₁ and β̂₁. Beside a b₁ with a hat, the plain one is the parameter."""
    if not _is_coefficient(name):
        return
    has_hatted_twin = any(other.letter == name.letter and HAT in other.accents for other in typed)
    greek = name.with_letter(r"\beta")
    if not name.accents and (has_hatted_twin or name.letter != "b"):
        yield greek
    elif name.accent in ("", HAT):
        yield from (greek.with_accent(HAT), name.with_letter("b").with_accent(""))
        # A coefficient that is never estimated, such as that of an omitted variable.
        yield from () if name.accents else (greek,)
    else:
        yield greek


def _as_estimator_in_goal(name: Symbol, problem: ProofProblem) -> list[Symbol]:
    """Return the meaning of btilde or betahat without a subscript, if the goals have just one such coefficient."""
    if not _is_coefficient(name) or name.below or not name.accents:
        return []
    alike = [each for each in map(symbol, problem.goal_names) if _is_coefficient(each) and each.accents == name.accents]
    return alike if len(alike) == 1 else []


def _other_uses_of_b(typed: Collection[Symbol], problem: ProofProblem) -> dict[str, str]:
    """Return the less likely meaning of each plain b₁ or B₁: the parameter for the estimate, or the other way round.

    A name has no other meaning if the answer has another name for that.
    """
    usual = usual_meanings(typed, problem)
    used, found = {usual.get(name, name) for name in typed}, dict[str, str]()
    for name in typed:
        if name in usual and name.letter in ("b", "B") and _is_coefficient(name) and not name.accents:
            parameter = name.with_letter(r"\beta")
            other = parameter.with_accent(HAT) if usual[name] == parameter else parameter
            if other in problem.names and other not in used:
                found[name] = other
    return found


def _line_without_subscripts(typed: Collection[Symbol], problem: ProofProblem) -> dict[str, str]:
    """Return the meanings of α, β, a and b, for a student who writes the line as α + βx and its fit as a + bx."""
    meanings = {name: problem.notation.symbol(role) for name, role in LINE_WITHOUT_SUBSCRIPTS.items() if name in typed}
    is_line = not problem.setting.shapes and problem.names.issuperset(meanings.values())
    return meanings if is_line and problem.names.isdisjoint(meanings) else {}


def usual_meanings(typed: Collection[Symbol], problem: ProofProblem) -> dict[str, str]:
    """Map each symbol that a student `typed`, and that the question lacks, to the question's standard synonym for it.

    Examples are b₁ to β̂₁, uᵢ to εᵢ, and RSS to SSE. A symbol with no such synonym in the question is left out.
    """
    found: dict[str, str] = {}
    is_of_random_variables = "X" in problem.goal_names and not problem.setting.shapes
    for name in (name for name in typed if name not in problem.names):
        candidates = [*_by_role(name, _USUAL_NAMES, problem), *_as_coefficient(name, typed)]
        candidates += _as_estimator_in_goal(name, problem)
        if name.letter in "xyXYsS" and (name.slots or name.letter not in "xX" or is_of_random_variables):
            candidates.append(name.other_case)
        if name.letter == "S" and len(name.below) == 2 and name.below.isalpha():
            candidates.append(symbol(f"S_{{{name.below[::-1]}}}"))
        if name == "N":
            candidates.append(symbol("n"))
        if name == "P" and problem.setting.shapes:
            candidates.append(symbol("H"))
        if meant := next((each for each in candidates if each in problem.names), None):
            found[name] = meant
    return found


def likely_meanings(typed: Collection[Symbol], problem: ProofProblem) -> dict[str, str]:
    """Map each symbol that a student `typed`, and that the question lacks, to the question's symbol that it may mean.

    Only two guesses are made: kᵢ, wᵢ or cᵢ for the slope's weights, and p, k or K for the number of columns of X. Any
    other symbol is left out. These are less sure than the `usual_meanings`.
    """
    unknown = [name for name in typed if name not in problem.names]
    return {
        name: meant for name in unknown for meant in _by_role(name, _LIKELY_NAMES, problem) if meant in problem.names
    }


def sums_of_products(typed: Collection[Symbol], problem: ProofProblem) -> Iterator[tuple[Symbol, Term]]:
    """Yield (name, its sum) for each symbol such as S_wy that a student `typed` and the question does not define.

    The sum for S_wy is Σ(wᵢ − w̄)(yᵢ − ȳ). A name is skipped unless the question has both sequences, here wᵢ and yᵢ.
    """
    size, at = problem.setting.size, index("i")
    for name in typed:
        if name.letter == "S" and len(name.below) == 2 and name.below.isalpha() and name not in problem.names:
            sequences = [symbol(letter).member for letter in name.below]
            if problem.names.issuperset(sequences):
                one, other = (sym(each, at) - mean(sym(each, at), at, size) for each in sequences)
                yield name, total(one**2 if one is other else one * other, at, size)


def variables_as_estimates(problem: ProofProblem) -> dict[str, str]:
    """Return a map from each letter by which an objective may be differentiated to its estimate's name: β₁ to β̂₁.

    Students seldom keep the variable apart from its value at the optimum.
    """
    notation, found = problem.notation, dict[str, str]()
    for role in ("intercept", "slope"):
        found[notation.symbol(role)] = notation.symbol(f"{role}_estimate")
    if problem.setting.shapes:
        found = {r"\beta": notation.symbol("estimate_vector")}
    for variable, best in problem.estimates:
        [name], [meant] = variable.names, best.names
        found[name] = meant
        if name == notation.symbol("error_sd"):
            found[notation.symbol("error_sd_estimate")] = meant
    return found


def conventions_for(typed: Collection[Symbol], problem: ProofProblem) -> Iterator[dict[str, str]]:
    """Yield each way to read the `typed` symbols, the likeliest first, as a map from typed names to the question's.

    The empty map, which changes nothing, is always among them. In many textbooks eᵢ is the error and not the residual,
    SSE and SSR change places, and b₁ is the parameter. In plain text s may stand for σ.
    """
    error, residual = symbol(problem.notation.symbol("error")), symbol(ROLES["residual"])
    if problem.setting.shapes:
        error, residual = error.whole, residual.whole
    has_moments = any(not MOMENTS.isdisjoint(goal.ops) for goal in problem.goals)
    may_be_error = residual in typed and error not in typed and has_moments
    is_about_residuals = residual in problem.setting.names_used_by(*problem.goals)
    if may_be_error and not is_about_residuals:
        yield {residual: error}
    yield {}
    if may_be_error and is_about_residuals:
        yield {residual: error}
    if other_uses := _other_uses_of_b(typed, problem):
        yield other_uses
    if without_subscripts := _line_without_subscripts(typed, problem):
        yield without_subscripts
    sigma = problem.notation.symbol("error_sd")
    if "s" in typed and sigma not in typed and sigma in problem.goal_names and "s" not in problem.goal_names:
        yield {"s": sigma}
    if "SSE" in typed or "SSR" in typed:
        explained, unexplained = (problem.notation.symbol(role) for role in ("regression_ss", "residual_ss"))
        yield {"SSR": unexplained, "SSE": explained}
        yield {"SSR": explained, "SSE": unexplained}
