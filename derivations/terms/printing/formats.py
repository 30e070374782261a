"""The signs and layout of the two output formats, LaTeX and Unicode text."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from derivations.terms.operators import OPERATORS
from derivations.terms.printing.names import latex_name, latex_script, text_name, text_script

# Signs that are no operator's own, in LaTeX and in text.
_PUNCTUATION = {
    "-": ("-", "−"),
    "{": (r"\{", "{"),
    "}": (r"\}", "}"),
    "times": (r" \cdot ", " · "),
    "given": (r" \mid ", " | "),
    "probability": (r"\Pr", "P"),
    "union": (r" \cup ", " ∪ "),
    "intersection": (r" \cap ", " ∩ "),
    "complement": ("^c", "ᶜ"),
    "differential": (r" \, d", " d"),
    "partial": (r"\partial ", "∂"),
    "dots": (r"\dots", "…"),
    "vdots": (r"\vdots", "…"),
}
_SIGNS: dict[str, tuple[str, str]] = {
    **_PUNCTUATION,
    **{operator: (operator.latex, operator.text) for operator in OPERATORS if operator.latex},
}
_TALL = re.compile(r"\\(?:frac|sum|prod|begin)(?![a-z])")


class PrintedRange(NamedTuple):
    """The range of a sum or a product, with its index, its two limits and its conditions already printed as strings.

    Two flags say whether it runs over the whole sample and whether its index is i, so that plain text can leave those
    out.
    """

    letter: str
    first: str
    last: str
    conditions: list[str]
    # It runs from 1 to the sample size.
    is_whole_sample: bool
    # The index is i, which plain text leaves out unless a second Σ follows at once.
    is_usual_index: bool


@dataclass(frozen=True)
class TermFormat:
    """How terms are written in one output format, LaTeX or Unicode text.

    It holds the sign of each operator, and the functions that write names, scripts, brackets, the limits of sums and
    matrices.
    """

    # The sign of each operator and punctuation mark, by name.
    signs: Mapping[str, str]
    # Spells the name of a symbol.
    name: Callable[[str], str]
    # Writes a subscript or a superscript, given "_" or "^" and its content.
    script: Callable[[str, str], str]
    # Puts brackets round something, given the left bracket, the content and the right bracket.
    fence: Callable[[str, str, str], str]
    # Writes the range that follows a Σ or a Π.
    limits: Callable[[PrintedRange], str]
    # Writes a matrix, given its rows.
    grid: Callable[[list[list[str]]], str]
    # If true, a fraction is stacked, and so needs no brackets.
    stacks_fractions: bool


def _plain_fence(left: str, inside: str, right: str) -> str:
    return left + inside + right


def _latex_fence(left: str, inside: str, right: str) -> str:
    has_inner_bars = left == "|" and ("|" in inside or r"\mid" in inside)
    if _TALL.search(inside) or has_inner_bars:
        return rf"\left{left} {inside} \right{right}"
    return left + inside + right


def _latex_limits(limits: PrintedRange) -> str:
    below = f"{limits.letter}={limits.first}"
    if limits.conditions:
        below = r"\substack{" + r" \\ ".join([below, *limits.conditions]) + "}"
    return latex_script("_", below) + latex_script("^", limits.last)


def _text_limits(limits: PrintedRange) -> str:
    if not limits.is_whole_sample:
        return "[" + ", ".join([f"{limits.letter}={limits.first}..{limits.last}", *limits.conditions]) + "]"
    if limits.conditions:
        return "[" + ", ".join(limits.conditions) + "]"
    return "" if limits.is_usual_index else text_script("_", limits.letter)


def _latex_grid(rows: list[list[str]]) -> str:
    # After a row break TeX would take a square bracket for a length.
    lines = [("{}" if row[0].startswith("[") else "") + " & ".join(row) for row in rows]
    return r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}"


def _text_grid(rows: list[list[str]]) -> str:
    return "[" + "; ".join(", ".join(row) for row in rows) + "]"


LATEX = TermFormat(
    signs={name: latex for name, (latex, _) in _SIGNS.items()},
    name=latex_name,
    script=latex_script,
    fence=_latex_fence,
    limits=_latex_limits,
    grid=_latex_grid,
    stacks_fractions=True,
)
TEXT = TermFormat(
    signs={name: text for name, (_, text) in _SIGNS.items()},
    name=text_name,
    script=text_script,
    fence=_plain_fence,
    limits=_text_limits,
    grid=_text_grid,
    stacks_fractions=False,
)
# The indices of a symbol go into its name before that is spelled, so they are first written as names are.
INSIDE_A_NAME = TermFormat(
    signs={**LATEX.signs, "-": "-", "times": "*"},
    name=str,
    script=lambda sign, script: f"{sign}{{{script}}}",
    fence=_plain_fence,
    limits=lambda _: "",
    grid=str,
    stacks_fractions=False,
)
