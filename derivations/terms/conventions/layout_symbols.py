"""The customary symbols of an analysis of variance and of a panel: SS_A, MSE, ÿ_it, the within estimator."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from derivations.terms.conventions.convention import Convention
from derivations.terms.layouts import Layout
from derivations.terms.operators import Op
from derivations.terms.regression import i, j
from derivations.terms.symbol import HAT, TILDE, Symbol
from derivations.terms.term import Term, add, index, mul, node, square_root, substitute, sym, total

DOUBLE_DOT = r"\ddot"
# The rows of an analysis of variance that each label may name, the likeliest first. A, B and C are the factors.
_ROWS = {
    "T": ("total", "A"),
    **dict.fromkeys(["TO", "TOT", "TOTAL", "Y"], ("total",)),
    **dict.fromkeys(["TR", "TRT", "TREAT", "TREATMENT", "TREATMENTS", "BETWEEN", "BG", "G", "GROUPS"], ("A",)),
    **dict.fromkeys(["A", "LEVELS", "FACTOR", "ROWS"], ("A",)),
    **dict.fromkeys(["BL", "BLK", "BLOCK", "BLOCKS", "COLUMNS"], ("B",)),
    **dict.fromkeys(["E", "ERR", "ERROR", "W", "WG", "WITHIN", "RES", "RESIDUAL", "RESIDUALS"], ("error",)),
    "R": ("error", "A"),
    "B": ("B", "A"),
    **{factors: (factors,) for factors in ("C", "AB", "AC", "BC", "ABC")},
}
_SQUARES = re.compile(r"(SS|MS)(.+)|(.)(SS)")
_PANEL_ESTIMATORS = {
    **dict.fromkeys(["FE", "W", "WG", "WITHIN", "LSDV", "EF"], "within"),
    **dict.fromkeys(["FD", "PD"], "differences"),
}


def _label(script: str) -> str:
    """Return the letters of a name or a subscript in capitals, without LaTeX commands."""
    return "".join(filter(str.isalpha, re.sub(r"\\[A-Za-z]+", "", script))).upper()


@dataclass(frozen=True)
class Anova:
    """Builds the formulas of an analysis of variance: means, effects, residuals and sums of squares.

    `layout` gives the data's indices and their ranges. `response` is the letter of the variable, such as "y". `factors`
    are the index letters that stand for factors; any other index counts replicates.
    """

    layout: Layout
    response: str
    factors: tuple[str, ...]

    @staticmethod
    def of(layout: Layout, response: str, is_crossed: bool = False) -> Anova:
        """Return the analysis of variance of the variable with the letter `response`, in data with this layout.

        Each of its indices is a factor, but for the innermost, which counts replicates. With `is_crossed`, that one is
        a factor too.
        """
        indices = sorted(layout.subscripts[response], key=lambda each: len(layout.limits[each].free))
        return Anova(layout, response, tuple(indices if is_crossed else indices[:-1]))

    @property
    def indices(self) -> tuple[str, ...]:
        """The letters of all the response's indices, such as ("i", "j") for y_ij."""
        return self.layout.subscripts[self.response]

    def _others(self, kept: Sequence[str]) -> list[str]:
        return [each for each in self.indices if each not in kept]

    def mean(self, *kept: str) -> Term:
        """Return the term for the response's mean over all indices but those named: ȳ_i· for "i", and ȳ·· for none."""
        member, others = self.layout.member(self.response), self._others(kept)
        return self.layout.mean(member, others) if others else member

    def effect(self, *factors: str) -> Term:
        """Return the term that estimates the main effect or interaction of the factors with these index letters.

        "i" gives ȳ_i· − ȳ··. With replicates, "i", "j" gives ȳ_ij· − ȳ_i·· − ȳ_·j· + ȳ···.
        """
        subsets = [kept for size in range(len(factors), -1, -1) for kept in combinations(factors, size)]
        return add(*[-self.mean(*kept) if (len(factors) - len(kept)) % 2 else self.mean(*kept) for kept in subsets])

    @property
    def residual(self) -> Term:
        """The formula for one observation's residual: the response less its cell's mean, such as y_ij − ȳ_i·.

        If no index counts replicates, it is the interaction of all the factors: y_ij − ȳ_i· − ȳ_·j + ȳ·· for two.
        """
        if self._others(self.factors):
            return self.mean(*self.indices) - self.mean(*self.factors)
        return self.effect(*self.factors)

    def row(self, name: str) -> tuple[Term, Term] | None:
        """Return the sum of squares and the degrees of freedom of one row of the ANOVA table.

        The name is "total", "error" or an effect such as "A" or "AB". Return None if there is no such factor.
        """
        layout, observations = self.layout, self.layout.count(self.indices)
        if name == "total":
            return layout.total((self.mean(*self.indices) - self.mean()) ** 2, self.indices), observations - 1
        if name == "error" and self._others(self.factors):
            return layout.total(self.residual**2, self.indices), observations - layout.count(self.factors)
        by_letter = dict(zip("ABCD", self.factors, strict=False))
        if name != "error" and not by_letter.keys() >= set(name):
            return None
        factors = self.factors if name == "error" else [by_letter[letter] for letter in name]
        squared, others = self.effect(*factors) ** 2, self._others(factors)
        weight = layout.count(others)
        if weight.free:
            squares = layout.total(weight * squared, factors)
        else:
            squares = weight * layout.total(squared, factors) if others else layout.total(squared, factors)
        return squares, mul(*[layout.limits[each] - 1 for each in factors])


def of_anova(name: Symbol, anova: Anova) -> Convention | None:
    """Return the formulas that a symbol such as SSA, MSE, N or α̂_i may stand for in this ANOVA; None for others."""
    if not name.slots and not name.accents and (found := _SQUARES.fullmatch(_label(name.letter + name.below))):
        return _squares(found[1] or found[4], found[2] or found[3], anova) if name.is_word else None
    if name in ("N", "n", "n_{T}", "n_{t}") and not any(name in limit.names for limit in anova.layout.limits.values()):
        return Convention((anova.layout.count(anova.indices),), is_usual=True)
    return _estimated_effect(name, anova) or _estimate(name, anova)


def _squares(kind: str, label: str, anova: Anova) -> Convention | None:
    """Return the readings of a sum of squares or a mean square (`kind` is SS or MS) with this label; or None."""
    names = _ROWS.get(label, ())
    rows = [row for each in (names[::-1] if (kind, label) == ("MS", "T") else names) if (row := anova.row(each))]
    readings = tuple(squares if kind == "SS" else squares / freedom for squares, freedom in rows)
    is_usual = len(readings) == 1 or (kind, label) in (("SS", "T"), ("SS", "B"), ("MS", "B"))
    return Convention(readings, is_usual=is_usual, is_standard=True) if readings else None


def _estimated_effect(name: Symbol, anova: Anova) -> Convention | None:
    """The estimates of the grand mean and of the main effects: α̂_i or τ̂_i for the first factor, β̂_j for the second."""
    if name == r"\hat{\mu}":
        return Convention((anova.mean(),))
    place = {r"\alpha": 0, r"\tau": 0, r"\beta": 1}.get(name.letter)
    if place is None or name != Symbol(name.letter, (HAT,), "#") or place >= len(anova.factors):
        return None
    factor = anova.factors[place]
    return Convention((_in_usual_indices(anova.effect(factor), [factor]),))


def _estimate(name: Symbol, anova: Anova) -> Convention | None:
    """The fitted values, residuals, group means and variances of a one-way layout, or of one with blocks."""
    if len(anova.indices) != 2 or name.above:
        return None
    layout, group, member = anova.layout, anova.factors[0], anova.mean(*anova.indices)
    within = [each for each in anova.indices if each != group]
    is_hatted = name.accents == (HAT,)
    formula = None
    if name.below == "##" and is_hatted and name.letter == anova.response:
        formula = member - anova.residual
    elif name.below == "##" and (name == "e_{##}" or (is_hatted and name.letter in (r"\varepsilon", "e", "u"))):
        formula = anova.residual
    elif name == r"\hat{\mu}_{#}":
        formula = anova.mean(group)
    elif name in ("s_{#}", "S_{#}") and not layout.limits[group].free:
        formula = square_root(layout.total((member - anova.mean(group)) ** 2, within) / (layout.count(within) - 1))
    elif name in (r"\hat{\sigma}", "s_{p}", "S_{p}") and (row := anova.row("error")):
        formula = square_root(row[0] / row[1])
    own = anova.indices if name.slots == 2 else (group,)
    return Convention((_in_usual_indices(formula, own),)) if formula else None


def _in_usual_indices(formula: Term, indices: Sequence[str]) -> Term:
    """Return the formula with i and j for these indices, as a convention has them."""
    return substitute(formula, dict(zip(map(index, indices), (i, j), strict=False)))


def of_panel(name: Symbol, layout: Layout, response: Term | None, regressor: Term | None) -> Convention | None:
    """Return the formula for a panel-data symbol: a demeaned variable ẍ_it, or an estimator β̂_FE or β̂_FD.

    The estimators need the model's `response` and its one `regressor`. Return None for any other name, or if the layout
    has no time index t.
    """
    indices = layout.indices_of(name.letter, 2)
    if indices is None or indices[1] != "t":
        return None
    if name.slots == 2 and name.accents in ((DOUBLE_DOT,), (TILDE,), (r"\dot",)):
        member = sym(name.with_accent(""), *map(index, indices))
        return Convention((_in_usual_indices(_demeaned(member, layout), indices),), is_usual=name.accent == DOUBLE_DOT)
    kind = _PANEL_ESTIMATORS.get(_label(name.below + name.above)) if name.accent == HAT and not name.slots else None
    if not (kind and response and regressor and name.letter == r"\beta"):
        return None
    if kind == "within":
        x, y = _demeaned(regressor, layout), _demeaned(response, layout)
        return Convention((layout.total(x * y, indices) / layout.total(x**2, indices),), is_usual=True)
    unit, period = map(index, indices)
    x, y = (each - substitute(each, {period: period - 1}) for each in (regressor, response))
    sums = [node(Op.SUM, each, period, 2, layout.limits["t"]) for each in (x * y, x**2)]
    above, below = (total(each, unit, layout.limits[unit.data]) for each in sums)
    return Convention((above / below,), is_usual=True)


def _demeaned(member: Term, layout: Layout) -> Term:
    """Return x_it less its unit's mean over time."""
    return member - layout.mean(member, ["t"])
