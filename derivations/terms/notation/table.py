"""What a notation does to terms and settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from derivations.terms import models
from derivations.terms.notation.assumptions import AssumptionNames
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing import DEFAULT_STYLE, PrintStyle
from derivations.terms.printing.names import accented, without_indices
from derivations.terms.series import PERIOD
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.symbol import symbol
from derivations.terms.term import Term, index, mean, rename, rewrite, sym

# Each role, with the name that it has in the built-in models and the catalogue.
ROLES = {
    "sample_size": "n",
    "regressor": "x_{#}",
    "response": "y_{#}",
    "error": r"\varepsilon_{#}",
    "intercept": r"\beta_{0}",
    "slope": r"\beta_{1}",
    "second_slope": r"\beta_{2}",
    "error_sd": r"\sigma",
    "intercept_estimate": r"\hat{\beta}_{0}",
    "slope_estimate": r"\hat{\beta}_{1}",
    "error_sd_estimate": r"\hat{\sigma}",
    "fitted": r"\hat{y}_{#}",
    "residual": "e_{#}",
    "slope_weight": "k_{#}",
    "intercept_weight": "d_{#}",
    "leverage": "h_{##}",
    "sxx": "S_{xx}",
    "sxy": "S_{xy}",
    "syy": "S_{yy}",
    "residual_ss": "SSE",
    "regression_ss": "SSR",
    "total_ss": "SST",
    "columns": "p",
    "estimate_vector": r"\hat{\beta}",
}
# A course may have no symbol for these, and write the sum out each time.
SUMS = ("sxx", "sxy", "syy")
# A course may have a symbol for a variable less its mean.
DEVIATIONS = {"regressor_deviation": "regressor", "response_deviation": "response"}
# The vector β and the sample's s never stand beside a line's coefficients or its σ̂, so they may share a name with one.
# Nor does the matrix X stand beside a population's regressor.
_APART = (r"\beta", "s", "X")
# In matrix form or in a population, each of these is written with the same letter and no index.
_VECTORS = ("regressor", "response", "error", "fitted", "residual")
_COEFFICIENTS = ("intercept", "slope", "second_slope", "intercept_estimate", "slope_estimate")
_OF_FEW_REGRESSORS = (*_COEFFICIENTS, *DEVIATIONS, "columns")


def _relettered(term: Term, letter: Callable[[str], str]) -> Term:
    return rewrite(term, lambda part: index(letter(part.data)) if part.op == Op.INDEX else part)


@dataclass(frozen=True, eq=False)
class Notation:
    """The symbols and habits of writing of one course or textbook, with methods that rewrite formulas in them.

    `symbols` maps a role, such as "slope" or "residual", to the course's LaTeX name for it. An empty name for a sum
    such as Sxx means that it is always written out. `fitted_minus_observed` reverses the sign of a residual.
    `condition` is the symbol on which every moment is written as conditional, or "". `style` has the index letters and
    the brackets, and `assumption_names` the labels such as SLR.4.
    """

    name: str = "default"
    symbols: Mapping[str, str] = field(default_factory=dict)
    fitted_minus_observed: bool = False
    condition: str = ""
    style: PrintStyle = DEFAULT_STYLE
    assumption_names: AssumptionNames = field(default_factory=AssumptionNames)

    @cached_property
    def names(self) -> Mapping[str, str]:
        r"""A map from each default symbol name to this notation's, where they differ: e_{#} to \hat{u}_{#}, say.

        Any other symbol whose name this notation has taken is mapped to itself with a tilde.
        """
        names = {ROLES[role]: name for role, name in self.symbols.items() if role in ROLES and name}
        names |= {without_indices(ROLES[role]): without_indices(self.symbol(role)) for role in _VECTORS}
        names |= {name: name for name in ROLES.values() if name not in names}
        names |= self._names_of_a_second_regressor()
        # The trial values b_0 and b_1 are numbered as the coefficients are.
        if self.symbol("slope") == r"\beta_{2}" and not {"b_{1}", "b_{2}"} & set(names.values()):
            names |= {"b_{0}": "b_{1}", "b_{1}": "b_{2}"}
        taken = [*names.values(), *filter(None, self.symbols.values())]
        names |= {name: accented(name, r"\tilde") for name in taken if name not in (*names, *_APART)}
        return {old: new for old, new in names.items() if old != new}

    def _names_of_a_second_regressor(self) -> dict[str, str]:
        """Return names for two regressors, their sums and the second estimate. They are numbered as the slopes are."""
        regressor, estimate = self.symbol("regressor"), symbol(self.symbol("slope_estimate"))
        first = int(estimate.below) if estimate.below.isdigit() else 1
        numbers = str.maketrans("12", f"{first % 10}{(first + 1) % 10}")
        names = {name: name.translate(numbers) for name in ("S_{11}", "S_{12}", "S_{22}", "S_{1y}", "S_{2y}", "R_{1}")}
        names |= {f"x_{{#{k}}}": regressor.replace("#", f"#{first + k - 1}") for k in (1, 2)}
        if estimate.below.isdigit():
            names[r"\hat{\beta}_{2}"] = estimate.replace(f"_{{{first}}}", f"_{{{first + 1}}}")
        return names

    def symbol(self, role: str) -> str:
        """Return this notation's LaTeX name for a role such as "slope", or the default name if it has none of its own.

        `role` is a key of `ROLES`.
        """
        return self.symbols.get(role) or ROLES[role]

    def term(self, term: Term) -> Term:
        """Return a term with its default names replaced by this notation's."""
        return rename(term, self.names) if self.names else term

    def for_model(self, model: str) -> "Notation":
        """Return the notation to use with the built-in model of this name: this one, except for "ar1" and "multiple".

        For "ar1" it is a copy without the course's own letter for the error, since that model has both u and ε. For
        "multiple" it is one without the course's symbols for the coefficients, the deviations and the number of
        columns, and with no `condition`.
        """
        if model == "multiple":
            return self._for_any_regressors
        return self._without_error if model == "ar1" else self

    @cached_property
    def _for_any_regressors(self) -> "Notation":
        kept = {role: name for role, name in self.symbols.items() if role not in _OF_FEW_REGRESSORS}
        return self if kept == self.symbols and not self.condition else replace(self, symbols=kept, condition="")

    @cached_property
    def _without_error(self) -> "Notation":
        return replace(self, symbols={role: name for role, name in self.symbols.items() if role != "error"})

    def setting(self, model: str = "simple") -> Setting:
        """Return the built-in model of this name, in this notation."""
        if model not in self._settings:
            self._settings[model] = self.for_model(model).adapt(models.model(model))
        return self._settings[model]

    def adapt(self, setting: Setting) -> Setting:
        """Return the setting, which is in the default notation, rewritten in this one.

        Its symbols are renamed, its residual takes the course's sign, and any symbols for x_i − x̄ and y_i − ȳ are
        defined.
        """
        if self.fitted_minus_observed and models.residual.data in setting.definitions:
            old = setting.definitions[models.residual.data]
            setting = setting.defining(replace(old, body=models.fitted - models.y))
        setting = setting.renamed(self.names) if self.names else setting
        # A letter with a range is read as an index.
        letters = {letter: setting.size for letter in self.style.indices if letter not in DEFAULT_STYLE.indices}
        setting = replace(setting, ranges={**letters, **setting.ranges}) if letters else setting
        if self.symbol("sxx") not in setting.definitions:
            return setting
        heads = [(sym(short, models.i), sym(name, models.i)) for name, short in self._deviations.items()]
        return setting.defining(
            *[Definition(head, raw - mean(raw, models.i, setting.size), "the model") for head, raw in heads]
        )

    def with_own_indices(self, term: Term) -> Term:
        """Return the term with i and j replaced by this course's index letters."""
        return _relettered(term, self.style.printed_index)

    def in_usual_indices(self, terms: Sequence[Term], setting: Setting) -> tuple[list[Term], Setting]:
        """Return the terms and the setting with this course's index letters, such as t and s, changed to i and j."""
        if self.style.indices == DEFAULT_STYLE.indices:
            return list(terms), setting

        usual = partial(_relettered, letter=self.style.original_index)

        def is_typed(*parts: Term) -> bool:
            found = {each.data[0] for part in parts for each in part.walk() if each.op == Op.INDEX}
            return not found <= {*DEFAULT_STYLE.indices}

        def fact(old: Assumption) -> Assumption:
            if old.kind != "constraint" and not is_typed(*old.terms):
                return old
            subjects, given = tuple(map(usual, old.subjects)), tuple(map(usual, old.given))
            return replace(old, subjects=subjects, value=old.value and usual(old.value), given=given)

        typed = [old for old in setting.definitions.values() if is_typed(old.head, old.body)]
        setting = setting.defining(*[old.rewritten(usual) for old in typed])
        ranges = {self.style.original_index(letter): size for letter, size in setting.ranges.items()}
        return [*map(usual, terms)], replace(setting, assumptions=tuple(map(fact, setting.assumptions)), ranges=ranges)

    def within(self, setting: Setting) -> "Notation":
        """Return the notation to use in this setting: this one, or a copy that does not write moments as E[… | X].

        The copy, with an empty `condition`, is returned unless the setting has a regression equation in matrices or in
        one index of observations. So a population, a time series and a panel do not get the condition.
        """
        heads = [each.head for each in setting.equations.values()]
        has_rows = any(
            head.data in setting.shapes or (len(head.args) == 1 and PERIOD not in head.free) for head in heads
        )
        return self if has_rows or not self.condition else replace(self, condition="")

    def written(self, term: Term) -> Term:
        """Return a term that already has this course's symbols, rewritten in the form in which the course prints it.

        A sum such as Sxx is written out with Σ if the course has no symbol for it. E, Var and Cov become conditional on
        `condition`, if the course has one and they have none. x_i − x̄ becomes the course's symbol for that deviation,
        if it has one.
        """
        unnamed = {self.symbol(role) for role in SUMS if self.symbols.get(role) == ""}

        def printed(part: Term) -> Term:
            if part.op == Op.SYM and part.data in unnamed:
                return self.written(self.setting("none").definitions[part.data].body)
            if part.op in MOMENTS and self.condition and len(part.args) == part.op.required_arguments:
                return part.with_args([*part.args, sym(self.condition)])
            return self._deviation(part)

        return rewrite(term, printed) if unnamed or self.condition or self._deviations else term

    def _deviation(self, term: Term) -> Term:
        """Return the course's symbol for x_i − x̄ if the term is such a deviation, and otherwise the term."""
        match term:
            case Term(Op.ADD, (Term(Op.SYM, (at,), name), Term(Op.NEG, (Term(Op.MEAN, (Term(Op.SYM, _, of), _, _)),)))):
                if name == of and name in self._deviations:
                    return sym(self._deviations[name], at)
        return term

    @cached_property
    def _deviations(self) -> Mapping[str, str]:
        return {self.symbol(raw): self.symbols[role] for role, raw in DEVIATIONS.items() if self.symbols.get(role)}

    @cached_property
    def _settings(self) -> dict[str, Setting]:
        return {}
