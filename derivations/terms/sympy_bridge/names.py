r"""The names of symbols as they are typed in SymPy (betahat_1) and as terms spell them (\hat{\beta}_{1})."""

import re

_GREEK = (
    "alpha|beta|gamma|delta|varepsilon|epsilon|zeta|eta|theta|iota|kappa|lambda|lamda|mu|nu|xi|pi|rho|sigma|tau|"
    "upsilon|phi|chi|psi|omega|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Phi|Psi|Omega|eps"
)
_RESPELLED = {"epsilon": "varepsilon", "eps": "varepsilon", "lamda": "lambda"}
_ACCENT = "(?:_?(hat|bar|tilde))?"
# beta_hat_1, betahat1, beta1_hat, xbar, S_xx
_PLAIN = re.compile(rf"({_GREEK}|[A-Za-z]|[A-Z]+){_ACCENT}(?:_?([0-9]+)|_([A-Za-z0-9]+?))?{_ACCENT}")
_NAMES = {"Sxx": "S_{xx}", "Sxy": "S_{xy}", "Syy": "S_{yy}", "SXX": "S_{xx}", "SXY": "S_{xy}", "SYY": "S_{yy}"}
# Names that stand for a square, with the symbol that is squared.
SQUARES = {"sigma2": r"\sigma", "sigma2_hat": r"\hat{\sigma}", "sigma2hat": r"\hat{\sigma}", "R2": "R", "s2": "s"}


def from_sympy_name(name: str) -> str:
    r"""Return the LaTeX name that terms use for the name of a SymPy symbol: \hat{\beta}_{1} for beta1_hat."""
    if match := _PLAIN.fullmatch(_NAMES.get(name, name)):
        stem, accent, number, label, late_accent = match.groups()
        stem = "\\" + _RESPELLED.get(stem, stem) if re.fullmatch(_GREEK, stem) else stem
        for mark in filter(None, (accent, late_accent)):
            stem = f"\\{mark}{{{stem}}}"
        return f"{stem}_{{{number or label}}}" if number or label else stem
    name = _NAMES.get(name, name).replace(r"\epsilon", r"\varepsilon").replace(r"\widehat", r"\hat")
    name = re.sub(r"(\\(?:hat|bar|tilde)) ?(\\[A-Za-z]+|(?<= )[A-Za-z])", r"\1{\2}", name)
    return re.sub(r"([_^])(\w)", r"\1{\2}", name)


def sequence_name(name: str, slots: int) -> str:
    r"""Return a LaTeX name with `slots` index places (#) put at the front of its subscript: x_{#} for x and 1.

    If the name has \cdot in it, each \cdot becomes a # instead, and `slots` is ignored.
    """
    if r"\cdot" in name:
        return re.sub(r"\\cdot ?", "#", name)
    head, caret, above = name.partition("^")
    stem, _, label = head.partition("_{")
    return f"{stem}_{{{'#' * slots}{label[:-1]}}}{caret}{above}"


def to_sympy_name(name: str) -> str:
    r"""Return the plain SymPy name for a symbol's LaTeX name: betahat_1 for \hat{\beta}_{1}.

    The LaTeX name is returned unchanged if the plain one would be read back as another symbol.
    """
    plain = re.sub(r"[\\{}]", "", re.sub(r"\\(hat|bar|tilde)\{([^{}]*)\}", r"\2\1", name))
    return plain if from_sympy_name(plain) == name and plain not in SQUARES else name
