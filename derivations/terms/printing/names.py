"""Spelling a symbol's name, as LaTeX made of known commands alone, or as Unicode.

A name comes from a user's text, so it is taken apart and put together again, never copied through.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

_GREEK = (
    "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ "
    "mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω "
    "Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω"
)
_SIGNS = (
    "ell ℓ ast * star ⋆ dagger † circ ∘ bullet • cdot · prime ′ top ᵀ perp ⊥ infty ∞ mid | pm ± times × otimes ⊗ "
    "dots … approx ≈ sim ∼ leq ≤ geq ≥ neq ≠ sum Σ partial ∂ nabla ∇ hbar ℏ imath ı jmath ȷ"
)
_WORDS = f"{_GREEK} {_SIGNS}".split()
CHARACTERS = {"\\" + command: character for command, character in zip(_WORDS[::2], _WORDS[1::2], strict=True)}
_COMMANDS = {character: command for command, character in reversed(CHARACTERS.items()) if not character.isascii()}
_ACCENTS = {
    r"\hat": "\u0302",
    r"\widehat": "\u0302",
    r"\tilde": "\u0303",
    r"\widetilde": "\u0303",
    r"\bar": "\u0304",
    r"\overline": "\u0304",
    r"\breve": "\u0306",
    r"\dot": "\u0307",
    r"\ddot": "\u0308",
    r"\check": "\u030c",
    r"\underline": "\u0332",
    r"\vec": "\u20d7",
}
_SAME_ACCENT = {r"\widehat": r"\hat", r"\widetilde": r"\tilde", r"\overline": r"\bar"}
_FONTS = {
    **{"\\" + font: "\\" + font for font in ("mathbf", "mathcal", "mathbb", "mathsf", "mathit", "boldsymbol")},
    **dict.fromkeys((r"\mathrm", r"\text", r"\textrm", r"\texttt", r"\mathtt"), r"\mathrm"),
    r"\operatorname": r"\operatorname",
}
_PLAIN = "()[]|+-*/=<>,.;:!?'"
_SMALL = {
    "_": dict(zip("0123456789+-−,ijklmnprst", "₀₁₂₃₄₅₆₇₈₉₊₋₋,ᵢⱼₖₗₘₙₚᵣₛₜ", strict=True)),
    "^": dict(zip("0123456789+-−()inkp*′ᵀ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁱⁿᵏᵖ*′ᵀ", strict=True)),
}

# A token, or a command or script sign with the items that it applies to.
Item: TypeAlias = "str | tuple[str, list[Item]]"


def _items(tokens: Iterator[str]) -> list[Item]:
    """Parse the items up to the brace that closes this group."""
    items = []
    while (token := next(tokens, "}")) != "}":
        items += _item(token, tokens)
    return items


def _item(token: str, tokens: Iterator[str]) -> list[Item]:
    """Parse one token, with its argument if it takes one. A group in braces gives all its items."""
    if token == "{":
        return _items(tokens)
    if token in _ACCENTS or token in _FONTS or token in _SMALL:
        return [(token, _item(next(tokens, "{"), tokens))]
    return [] if token in ("}", r"\left", r"\right") else [token]


def _parse(name: str) -> list[Item]:
    return _items(iter(re.findall(r"\\[A-Za-z]+|\\?\S|\s+", name)))


def latex_script(sign: str, script: str) -> str:
    """Return a LaTeX subscript or superscript, given "_" or "^" and its content. Braces are added if needed."""
    return sign + (script if len(script) == 1 and script.isalnum() else f"{{{script}}}")


def text_script(sign: str, script: str) -> str:
    """Return a subscript or superscript for plain text, given "_" or "^" and its content: ₁₂ for "_" and "12".

    If Unicode lacks a small form of some character, it is written full size, as in ^T or _(a*b). A subscript of plain
    letters and digits then has no sign, so that S_xx is Sxx.
    """
    script = script.replace(" ", "")
    if all(character in _SMALL[sign] for character in script):
        return "".join(_SMALL[sign][character] for character in script)
    # Without brackets, ρ^2t would read as ρ² times t.
    if script.isalnum() and not (sign == "^" and script[0].isdigit()):
        return script if sign == "_" and script.isascii() else sign + script
    return f"{sign}({script})"


def _latex_token(token: str) -> str:
    """Return one token as safe LaTeX. An unknown command becomes upright letters."""
    token = _COMMANDS.get(token, token)
    if token in CHARACTERS:
        return token + " "
    if token in _PLAIN or token.isspace() or (token.isalnum() and token.isascii()):
        return " " if token.isspace() else token
    if token.removeprefix("\\") in ("%", "&", "$", "#", "{", "}", "_"):
        return "\\" + token[-1]
    letters = re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", token))
    return rf"\mathrm{{{letters}}}" if letters else r"\," if token[0] == "\\" else "?"


def _latex(items: list[Item]) -> str:
    written, scripts = "", ""
    for item in items:
        if isinstance(item, str):
            written, scripts = written + _latex_token(item), ""
        elif item[0] in _SMALL:
            # TeX refuses a second script of one kind on the same letter.
            written = f"{{{written.rstrip()}}}" if item[0] in scripts else written.rstrip()
            written, scripts = written + latex_script(item[0], _latex(item[1])), scripts + item[0]
        else:
            written, scripts = f"{written}{_FONTS.get(item[0], item[0])}{{{_latex(item[1])}}}", ""
    return re.sub(r" +(?![A-Za-z\\])", "", written).strip()


def _text(items: list[Item]) -> str:
    written = ""
    for item in items:
        if isinstance(item, str):
            written += CHARACTERS.get(item) or "".join(filter(str.isprintable, item.removeprefix("\\")))
        elif item[0] in _SMALL:
            written += text_script(item[0], _text(item[1]))
        else:
            written += _text(item[1]) + _ACCENTS.get(item[0], "")
    return written


@lru_cache(maxsize=4096)
def latex_name(name: str) -> str:
    """Return a symbol's name as LaTeX that has only known commands; any other command becomes upright letters.

    A word such as SSE is set upright too, so that it is not read as a product.
    """
    return _latex(_parse(re.sub(r"^((?:\\[a-z]+(?<!mathrm)\{)?)([A-Za-z]{2,})", _upright, name)))


def _upright(match: re.Match[str]) -> str:
    return match[0] if match[1][:-1] in _FONTS else rf"{match[1]}\mathrm{{{match[2]}}}"


@lru_cache(maxsize=4096)
def text_name(name: str) -> str:
    r"""Return a symbol's name as Unicode: β̂₁ for \hat{\beta}_{1}."""
    return _text(_parse(name)).replace("-", "−")


def with_indices(name: str, indices: list[str]) -> str:
    """Return a LaTeX symbol name with each # replaced by the next of the `indices`, as in x_{#} to x_{{i}}.

    Commas part the indices if one is longer than a character.
    """
    if any(len(index.rstrip("'")) > 1 for index in indices):
        name = re.sub(r"#(?=[#\w])|(?<=\w)(?=#)", lambda slot: slot[0] + ",", name)
    filling = iter(indices)
    return re.sub("#", lambda _: "{" + next(filling, "") + "}", name)


def without_indices(name: str) -> str:
    """Return a LaTeX name with its index places (#) removed: x for x_{#}, and x_{1} for x_{#1}."""
    return re.sub(r"#,?|,#", "", name).replace("_{}", "")


def accented(name: str, accent: str) -> str:
    r"""Return a LaTeX name with the command `accent` round its letter: \bar{x}_{1} for x_{1} and \bar."""
    depth = 0
    for at, character in enumerate(name):
        depth += (character == "{") - (character == "}")
        if character in "_^" and depth == 0:
            return f"{accent}{{{name[:at]}}}{name[at:]}"
    return f"{accent}{{{name}}}"


def canonical_name(written: str) -> str:
    r"""Return the standard LaTeX spelling of a typed symbol, so that different ways to type it give the same name.

    \hat{\beta_1} and \widehat\beta_1 both give \hat{\beta}_{1}. Fonts other than \mathcal are dropped: \texttt{SXX}
    gives SXX.
    """
    letter, scripts = _split(_parse(written))
    return letter + "".join(f"{sign}{{{scripts[sign]}}}" for sign in "_^" if sign in scripts)


def _split(items: list[Item]) -> tuple[str, dict[str, str]]:
    """Return the accented letter of a parsed name, and its scripts by their signs."""
    letter, scripts = "", {}
    for item in items:
        if isinstance(item, str):
            token = _COMMANDS.get(item, item).strip()
            letter += " " + token if re.search(r"\\[A-Za-z]+$", letter) and token.isalpha() else token
        elif item[0] in _SMALL:
            scripts[item[0]] = _split(item[1])[0]
        else:
            inner, inner_scripts = _split(item[1])
            command = _SAME_ACCENT.get(item[0], item[0])
            letter += f"{command}{{{inner}}}" if command in _ACCENTS or command == r"\mathcal" else inner
            scripts |= inner_scripts
    return letter, scripts


def member_name(name: str) -> str:
    """Return a LaTeX name as Unicode, with i for its first index place (#) and j for any others: xᵢ for x_{#}."""
    return text_name(name.replace("#", "i", 1).replace("#", "j"))
