"""What a symbol means with no regression at hand: statistics of samples, and moments of random variables."""

import re
from collections.abc import Iterator, Mapping

from derivations.terms.conventions.convention import Convention
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.operators import Op
from derivations.terms.regression import i
from derivations.terms.sample_formulas import correlation, scatter
from derivations.terms.symbol import BAR, HAT, TILDE, Symbol, symbol
from derivations.terms.term import Term, mean, node, square_root, substitute, sym, total

_VARIABLE = re.compile(r"(?:\\[a-z]+\{\\?[A-Za-z]+\}|\\[A-Za-z]+|[^\s,])(?:_\{\w+\})?")


def _letters_in(script: str) -> list[str]:
    r"""The variables in a subscript: x and \varepsilon for `x,\varepsilon`; x_{1} and \hat{y} for `x_{1}\hat{y}`."""
    return _VARIABLE.findall(script)


def variables_in(name: Symbol) -> set[Symbol]:
    """Return the letters of the variables that a statistic's name mentions: x and z for S_xz, and X and Z for SXZ.

    A name with no subscript that mentions none, such as r, gives x and y. A subscript of digits gives the empty set.
    """
    letters = [letter for _, found in _stems_and_letters(name) for letter in found] or ["x", "y"]
    return {each for each in map(symbol, letters) if each.letter.lstrip("\\").isalpha()}


def _stems_and_letters(name: Symbol) -> Iterator[tuple[str, list[str]]]:
    """The ways to part a name into a stem and the letters of variables: S and x, y for S_xy and for SXY."""
    if name.below:
        yield name.bare, _letters_in(name.below)
    elif name.is_word and not name.accents and name.letter[-1] in "XYZxyz":
        yield from ((name.letter[:-count], list(name.letter[-count:])) for count in (2, 1))
    elif name == "SP":
        yield name, ["x", "y"]


def of_sequences(name: Symbol, sequences: Mapping[str, Symbol], size: Term) -> Convention | None:
    """Return the formulas that a sample statistic such as S_xy, s_x or r_xy may stand for; None for other names.

    `sequences` maps each letter to the name of its data, as x to x_{#}, and `size` is the number of observations.
    """
    if name in ("r", r"\hat{\rho}") and "x" in sequences and "y" in sequences:
        return Convention((correlation(sym(sequences["x"], i), sym(sequences["y"], i), size),))
    for stem, letters in _stems_and_letters(name) if not name.above else ():
        if not 0 < len(letters) < 3 or not all(letter in sequences for letter in letters):
            continue
        a, b = sym(sequences[letters[0]], i), sym(sequences[letters[-1]], i)
        centred = scatter(a, b, size)
        unbiased, plain = centred / (size - 1), centred / size
        match stem, len(letters):
            case "S" | "SS" | "SP" | "SC" | "SCP" | "L" | "l", 2:
                return Convention((centred, unbiased, plain, total(a * b, i, size)), is_usual=True, group="S")
            case "SS" | "SST" | "TSS", 1:
                return Convention((centred,), is_usual=True)
            case "s", 2:
                return Convention((unbiased, plain, centred), is_usual=True, group="s")
            case "s" | "SD" | "S", 1:
                return Convention(
                    (square_root(unbiased), square_root(plain), square_root(centred)), is_usual=stem != "S", group="s"
                )
            case r"\hat{\sigma}", count:
                return Convention(
                    (plain, unbiased) if count == 2 else (square_root(plain), square_root(unbiased)), group="σ̂"
                )
            case "r" | r"\hat{r}" | r"\hat{\rho}", 2:
                return Convention((correlation(a, b, size),), is_usual=True, is_standard=True)
    return None


def of_weights(name: Symbol, size: Term) -> Convention | None:
    """Return the formula Σ w_i x_i / Σ w_i for a weighted mean's name, such as x̄_w; None for any other name.

    The sums run from 1 to `size`.
    """
    if name.accents != (BAR,) or name.below != "w":
        return None
    weight, variable = sym("w_{#}", i), sym(Symbol(name.letter).member, i)
    return Convention((total(weight * variable, i, size) / total(weight, i, size),))


def of_sample(name: Symbol, sequence: Symbol, size: Term, squares: Term | None = None) -> Convention | None:
    """Return the formulas that s, σ̂ or μ̂ may stand for as statistics of one sample; None for any other name.

    `sequence` names the data, such as x_{#}, and `size` counts them. `squares` is a symbol to write for Σ(x_i − x̄)².
    """
    squares = squares or scatter(sym(sequence, i), sym(sequence, i), size)
    unbiased, plain = square_root(squares / (size - 1)), square_root(squares / size)
    if name in ("s", "S", "s_{n}", "S_{n}", r"\hat{s}", r"\hat{S}"):
        return Convention((unbiased, plain))
    if name == r"\hat{\sigma}":
        return Convention((plain, unbiased))
    return Convention((mean(sym(sequence, i), i, size),)) if name == r"\hat{\mu}" else None


def of_variables(name: Symbol, variables: Mapping[str, Term]) -> Convention | None:
    """Return the formula for a population moment such as μ_X, σ_X, σ_XY or ρ_XY: E[X] for μ_X. Otherwise None.

    `variables` maps each letter that may stand in the subscript to its random variable.
    """
    letters = _letters_in(name.below)
    if name.accents or name.above or not letters or not all(letter in variables for letter in letters):
        return None
    a, b = variables[letters[0]], variables[letters[-1]]
    bodies = {
        (r"\mu", 1): node(Op.E, a),
        (r"\sigma", 1): square_root(node(Op.VAR, a)),
        (r"\sigma", 2): node(Op.COV, a, b),
        (r"\rho", 2): node(Op.COV, a, b) / (square_root(node(Op.VAR, a)) * square_root(node(Op.VAR, b))),
    }
    body = bodies.get((name.letter, len(letters)))
    return Convention((body,), is_usual=True) if body else None


def of_function(name: str, arguments: tuple[Term, ...], fit: FitFormulas | None) -> Convention | None:
    """Return the formulas that the call `name(arguments)` may stand for: Bias(T), MSE(T), sd(T), se(T) or RSS(b₀, b₁).

    Bias and MSE need a hat or a tilde on T, or its target as a second argument. se needs an accented symbol or a mean.
    RSS needs `fit`, the regression at hand, and one argument for each parameter. Any other call gives None.
    """
    word, first = name.lower().replace(".", ""), arguments[0]
    if word in ("bias", "mse") and (target := _estimand(*arguments)):
        body = node(Op.E, first) - target if word == "bias" else node(Op.E, (first - target) ** 2)
        return Convention((body,), is_usual=True, is_standard=True)
    deviation = square_root(node(Op.VAR, first))
    if word in ("sd", r"\sigma") and len(arguments) == 1:
        return Convention((deviation,), is_usual=word == "sd")
    if word in ("se", "s", r"\hat{se}") and len(arguments) == 1 and first.op == Op.SYM and first.data.accent:
        if fit is None:
            return Convention((deviation,))
        estimated = square_root(node(Op.VAR, first) * fit.mean_square / sym(r"\sigma") ** 2)
        return Convention((estimated, deviation), is_standard=True)
    if word in ("se", r"\hat{se}") and len(arguments) == 1 and first.op == Op.MEAN:
        body, over, size = first.args[0], first.args[1], first.args[-1]
        observation = substitute(body, {over: i})
        squares = scatter(observation, observation, size)
        return Convention((deviation, square_root(squares / (size - 1)) / square_root(size)))
    if fit and name in ("RSS", "SSE", "SSR") and len(arguments) == len(fit.model.parameters):
        at_arguments = dict(zip(map(sym, fit.model.parameters), arguments, strict=True))
        return Convention((substitute(fit.objective, at_arguments),))
    return None


def _estimand(estimator: Term, *named: Term) -> Term | None:
    """Return what an estimator estimates: the second argument if there is one, else the letter under its accent."""
    if named or estimator.op != Op.SYM or estimator.data.accent not in (HAT, TILDE):
        return named[0] if named else None
    return sym(symbol(estimator.data).with_accent("").with_above(""), *estimator.args)
