r"""Writing terms: as LaTeX that reads back to the same value, and as Unicode for a terminal.

>>> from derivations.terms.models import Sxx, x, x_bar
>>> print(to_latex((x - x_bar) / Sxx), " and ", to_text((x - x_bar) / Sxx))
\frac{x_i - \bar{x}}{S_{xx}}  and  (xᵢ − x̄) / Sxx
"""

import re

from derivations.terms.printing.names import latex_name, latex_script, text_name, text_script
from derivations.terms.printing.writer import SAMPLE_SIZES, USUAL, Hand, Style, Writer
from derivations.terms.term import Term

__all__ = ["LATEX_SIGNS", "TEXT_SIGNS", "USUAL", "Hand", "to_latex", "to_text"]

_SIGNS = {
    "=": ("=", "="),
    "!=": (r"\neq", "≠"),
    "<": ("<", "<"),
    "<=": (r"\leq", "≤"),
    ">": (">", ">"),
    ">=": (r"\geq", "≥"),
    "~=": (r"\approx", "≈"),
    "-": ("-", "−"),
    "{": (r"\{", "{"),
    "}": (r"\}", "}"),
    "times": (r" \cdot ", " · "),
    "given": (r" \mid ", " | "),
    "sum": (r"\sum", "Σ"),
    "prod": (r"\prod", "Π"),
    "partial": (r"\partial ", "∂"),
    "log": (r"\log", "log"),
    "exp": (r"\exp", "exp"),
    "det": (r"\det", "det"),
    "trace": (r"\operatorname{tr}", "tr"),
    "diag": (r"\operatorname{diag}", "diag"),
    "E": (r"\operatorname{E}", "E"),
    "Var": (r"\operatorname{Var}", "Var"),
    "Cov": (r"\operatorname{Cov}", "Cov"),
    "identity": ("I", "I"),
    "ones": (r"\mathbf{1}", "𝟏"),
    "dots": (r"\dots", "…"),
    "vdots": (r"\vdots", "…"),
}
LATEX_SIGNS = {name: latex for name, (latex, _) in _SIGNS.items()}
TEXT_SIGNS = {name: text for name, (_, text) in _SIGNS.items()}
_TALL = re.compile(r"\\(?:frac|sum|prod|begin)(?![a-z])")


def _latex_fence(left: str, inside: str, right: str) -> str:
    if _TALL.search(inside) or (left == "|" and ("|" in inside or r"\mid" in inside)):
        return rf"\left{left} {inside} \right{right}"
    return left + inside + right


def _latex_limits(bound: str, first: str, last: str, conditions: list[str], _usual: bool) -> str:
    below = f"{bound}={first}"
    if conditions:
        below = r"\substack{" + r" \\ ".join([below, *conditions]) + "}"
    return latex_script("_", below) + latex_script("^", last)


def _text_limits(bound: str, first: str, last: str, conditions: list[str], usual: bool) -> str:
    whole = first == "1" and last in SAMPLE_SIZES
    if whole and not conditions:
        return "" if usual else text_script("_", bound)
    return "[" + ", ".join(conditions if whole else [f"{bound}={first}..{last}", *conditions]) + "]"


def _latex_grid(rows: list[list[str]]) -> str:
    # After a row break TeX would take a square bracket for a length.
    lines = [("{}" if row[0].startswith("[") else "") + " & ".join(row) for row in rows]
    return r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}"


def _text_grid(rows: list[list[str]]) -> str:
    return "[" + "; ".join(", ".join(row) for row in rows) + "]"


_LATEX = Style(LATEX_SIGNS, latex_name, latex_script, _latex_fence, _latex_limits, _latex_grid, stacked=True)
_TEXT = Style(TEXT_SIGNS, text_name, text_script, lambda *parts: "".join(parts), _text_limits, _text_grid, False)


def to_latex(term: Term) -> str:
    """It needs amsmath and amssymb, and holds no command but those listed in this package."""
    return Writer(_LATEX, term.free).text(term)


def to_text(term: Term) -> str:
    return Writer(_TEXT, term.free).text(term)
