"""Which undeclared letters are random, and which may be taken as fixed."""

from collections.abc import Iterator
from dataclasses import replace

from derivations.terms.conventions import is_new_observation
from derivations.terms.events import event_levels, event_subjects
from derivations.terms.operators import BINDERS, MATRIX_OPS, MOMENTS, RELATIONS, Op
from derivations.terms.setting import Setting
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term

_PARAMETERS = ("alpha", "beta", "gamma", "delta", "theta", "lambda", "mu", "sigma", "rho", "tau", "phi", "omega")
# By convention these are constants, weights, sizes and parameters.
_CONSTANTS = frozenset([*"abcdkmnpqrstwN", *["\\" + name for name in (*_PARAMETERS, "kappa", "Sigma", "Omega")]])
_CONSTANT_MATRICES = frozenset("ABCDHLMPQRVW")
_CONSTANT_CAPITALS = frozenset("ABCKT")
# The letters in which the rules for a constant are written: E[c] = c, Var(a) = 0.
_PLAIN_CONSTANTS = frozenset("abck")
_ERRORS = frozenset(["u", "e", r"\varepsilon", r"\eta"])


def is_customary_constant(name: Symbol) -> bool:
    """True for a letter that is by custom a constant, weight, size or parameter, such as c, w, θ or π₁.

    Its scripts do not matter, so w_i counts, but π counts only with a number. Any accent, as on θ̂, gives False.
    """
    is_numbered_pi = name.letter == r"\pi" and name.below.isdigit()  # π_t may be inflation, which is random.
    return (name.letter in _CONSTANTS or is_numbered_pi) and not name.accents


def _is_latin_capital(name: Symbol) -> bool:
    return len(name.letter) == 1 and name.is_capital and not name.accents


def _is_data(name: Symbol) -> bool:
    """True if the name is written as a regressor is: x_i, or X."""
    return not name.is_greek and (name.slots > 0 or name.is_capital)


def _parts(setting: Setting, *terms: Term) -> list[Term]:
    """Return the subterms of those terms, constraints and used definitions that have a moment or a matrix."""
    terms = (*terms, *setting.constraints)
    bodies = [
        setting.definitions[name].body for name in sorted(setting.names_used_by(*terms) & setting.definitions.keys())
    ]
    wanted = (*MOMENTS, *MATRIX_OPS)
    return [part for term in (*terms, *bodies) if not term.ops.isdisjoint(wanted) for part in term.walk()]


def _arguments(parts: list[Term]) -> list[Term]:
    """Return what the moments among these parts are of, or are conditional on."""
    arguments = [argument for part in parts if part.op in MOMENTS for argument in part.args]
    return [argument.args[0] if argument.op == Op.EQ else argument for argument in arguments]


def _counters(parts: list[Term]) -> Iterator[Symbol]:
    """Yield the letters that say how far a sum runs, or which member of a sequence is meant."""
    for part in parts:
        if part.op == Op.SYM:
            yield from (name for subscript in part.args for name in subscript.names)
        elif part.op in BINDERS and part.op != Op.COEF:
            yield from (name for limit in part.args[2:4] for name in limit.names)


def _declared_fixed(setting: Setting, parts: list[Term]) -> frozenset[str]:
    """Return the names that are fixed or positive, the sample size, and the x of an event such as X = x."""
    values = [each.args[1].names for part in parts if part.op in MOMENTS for each in part.args if each.op == Op.EQ]
    small = [name for names in values for name in names if not _is_latin_capital(name)]
    levels = event_levels(part for part in parts if part.op in MOMENTS) - setting.random
    return setting.fixed.union(setting.positive, setting.size.names, small, levels)


def _undeclared(setting: Setting, fixed: frozenset[str], *terms: Term) -> set[Symbol]:
    """Return the names that the terms depend on and that are neither fixed nor defined."""
    return {name for name in setting.names_used_by(*terms) if name not in fixed and not setting.meaning(name)}


def _with_random(setting: Setting, random: frozenset[str]) -> Setting:
    return setting if random == setting.random else replace(setting, random=random)


def _subjects_of_events(setting: Setting, fixed: frozenset[str], parts: list[Term]) -> set[Symbol]:
    """Return the undeclared letters that events under a moment are about, as A is in P(A) and N in P(N > 3)."""
    subjects = event_subjects((part for part in parts if part.op in MOMENTS), is_customary_constant)
    return {name for name in subjects if name not in fixed and not setting.meaning(name)}


def guess_random(setting: Setting, *terms: Term, widely: bool | None = None) -> Setting:
    """Return the setting with letters that these terms use inside E, Var or Cov guessed to be random.

    Only letters that are not defined or declared fixed are guessed, and as a rule no customary constant such as c or θ.
    If `widely` is True, all the rest become random. If it is False, only capitals do, and the letters of a moment that
    would otherwise have nothing random in it. None means True, unless the setting has a built-in model's assumptions.

    The guess matters because Var(x) with a fixed x is 0, so that a wrong step could be proved as 0 = 0.
    """
    if widely is None:
        widely = not any(fact.by_default for fact in setting.assumptions)
    parts = _parts(setting, *terms)
    has_matrices = bool(setting.shapes) or any(part.op in MATRIX_OPS for part in parts)
    fixed, arguments = _declared_fixed(setting, parts).union(_counters(parts)), _arguments(parts)
    letters = [
        [
            name
            for name in _undeclared(setting, fixed, argument)
            if not is_customary_constant(name)
            if not (has_matrices and _is_latin_capital(name) and name.letter in _CONSTANT_MATRICES)
        ]
        for argument in arguments
    ]
    random = setting.random.union(
        name for names in letters for name in names if widely or (_is_latin_capital(name) and not setting.shapes)
    )
    random = random.union(*[names for names in letters if random.isdisjoint(names)])
    random |= _subjects_of_events(setting, fixed, parts)
    # Under a moment on its own, b_1 is more likely an estimator than a constant.
    alone = _undeclared(setting, fixed, *[each for each in arguments if each.op == Op.SYM and not each.args])
    return _with_random(setting, random.union(name for name in alone if name.letter == "b" and name.below.isdigit()))


def is_rule_for_a_constant(claim: Term, operation: Term, letter: Term) -> bool:
    """True if the claim states a textbook rule for a constant, such as E[c] = c, Cov(X, a) = 0 or dc/dx = 0.

    That is, `letter` is a, b, c or k, `operation` (the E[c]) is one whole side, and the other is a lone symbol or
    number.
    """
    sides = claim.args if claim.op in RELATIONS else (claim,)
    others = [side for side in sides if side is not operation]
    return letter.data in _PLAIN_CONSTANTS and len(others) < len(sides) and all(not side.args for side in others)


def _treated_as_random(setting: Setting, claim: Term, parts: list[Term]) -> Iterator[Symbol]:
    """Yield the letters that have a moment of their own or are conditioned on, and any count N under a moment."""
    fixed = _declared_fixed(setting, parts)
    yield from _subjects_of_events(setting, fixed, parts)
    for moment in (part for part in parts if part.op in MOMENTS):
        for argument in _arguments([moment]):
            names = _undeclared(setting, fixed, argument)
            letter = argument.args[0] if argument.op in (Op.POW, Op.MEAN, Op.TRANSPOSE) else argument
            if letter.op in (Op.SYM, Op.ALL) and not is_rule_for_a_constant(claim, moment, letter):
                yield from names & {letter.data}
            yield from (name for name in names - set(_counters(parts)) if name.letter == "N" and not setting.shapes)


def _new_regressor_values(setting: Setting, claim: Term, is_about_the_model: bool) -> set[Symbol]:
    """Return the claim's new values of the model's fixed regressors, such as X_h, unless they are declared random.

    x* counts only if the claim `is_about_the_model`. Elsewhere it may be the true value behind a mismeasured x.
    """
    data = frozenset().union(*[each.body.names for each in setting.equations.values()])
    regressors = [name for name in data & setting.fixed if _is_data(symbol(name))]
    letters = {symbol(name).letter for name in regressors}
    # A row of the matrix X is written x.
    letters |= {symbol(name).letter.lower() for name in regressors if name in setting.shapes}
    return {
        name
        for name in setting.names_used_by(claim) - setting.random
        if name.letter in letters and not name.accents and is_new_observation(name)
        if is_about_the_model or not name.above
    }


def with_random_letters(setting: Setting, claim: Term) -> Setting:
    """Return the setting with the undeclared letters inside the claim's E, Var and Cov declared random.

    `prove` and `derive` judge a claim in this setting. A customary constant, such as c or θ, stays fixed unless it has
    a moment of its own, as in Var(θ). If the claim uses a model with fixed regressors, further sequences and matrices,
    such as z_i, usually stay fixed too, and so does a new value of a regressor, such as X_h. With no moment, the
    setting is returned unchanged.
    """
    parts, reached = _parts(setting, claim), setting.names_used_by(claim, *setting.constraints)
    if not any(part.op in MOMENTS for part in parts):
        return setting
    random = guess_random(setting, claim, widely=True).random
    data = frozenset().union(*[setting.names_used_by(each.body) for each in setting.equations.values()])
    regressors = {name for name in data - setting.random if _is_data(name)}
    is_about_the_model = bool(reached & (regressors | (data & setting.random)))
    if is_about_the_model and any(_is_data(symbol(name)) for name in setting.fixed):
        letters = {name.letter.lower() for name in regressors}
        others = {
            name
            for name in map(symbol, reached & random)
            if name.letter in _ERRORS or not (name.slots or setting.shapes or name.letter.lower() in letters)
        }
        # Where the model fixes X_i, a further regressor such as X_{i2} is fixed too.
        fixed = {symbol(name).letter for name in setting.fixed}
        further = {name for name in regressors if name.slots and name.letter in fixed}
        random = (guess_random(setting, claim, widely=False).random - further) | others
    random -= _new_regressor_values(setting, claim, is_about_the_model)
    return _with_random(setting, random.union(_treated_as_random(setting, claim, parts)))


def with_fewest_random_letters(setting: Setting, claim: Term) -> Setting:
    """Return the setting with a cautious guess at which undeclared letters in the claim's E, Var and Cov are random.

    Capitals such as X become random, and so do the letters of a moment that would otherwise have nothing random in it.
    A capital that may be meant as a constant (A, B, C, K or T) stays fixed in E[AX], but not in E[A].
    """
    random = guess_random(setting, claim, widely=False).random
    factors = {name for name in setting.names_used_by(claim) if name.letter in _CONSTANT_CAPITALS} - setting.random
    return _with_random(setting, random - (factors - set(_treated_as_random(setting, claim, _parts(setting, claim)))))


def taken_as_fixed(setting: Setting, claim: Term) -> set[Symbol]:
    """Return the names inside the claim's E, Var and Cov that are constants only by default, as c is in E[cX].

    They have no definition, and the setting does not declare them random, fixed or positive. Sizes such as n are left
    out.
    """
    parts = _parts(setting, claim)
    sides = [side.names for shape in setting.shapes.values() for side in shape]
    fixed = _declared_fixed(setting, parts).union(setting.random, _counters(parts), *sides)
    return _undeclared(setting, fixed, *_arguments(parts))
