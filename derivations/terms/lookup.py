"""Looking up, in the table of conventions, the names that a claim uses and its setting lacks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from derivations.terms import conventions
from derivations.terms.conventions import Convention
from derivations.terms.conventions.layout_symbols import Anova, of_anova, of_panel
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.layouts import Layout
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.regression import Regression, i, j
from derivations.terms.setting import Definition, Setting
from derivations.terms.symbol import HAT, Symbol
from derivations.terms.term import ONE, Term, node, sym

_QUANTITIES = ("residual", "residual_ss", "explained_ss", "total_ss")
_OF_A_LINE = ("sxx", "slope_weight")
# `derive` prints the weights of the intercept under this name.
_INTERCEPT_WEIGHT = "d_{#}"


class ConventionalMeaning(NamedTuple):
    """The customary `definition` that was looked up for a symbol that nobody defined, such as SSE.

    `further` has the customary definitions of the undefined symbols that it uses. `is_usual` says that this is the
    symbol's one usual meaning. `is_distinctive` says that the name could hardly be meant as an arbitrary letter.
    """

    definition: Definition
    further: tuple[Definition, ...]
    # It has this one usual meaning.
    is_usual: bool
    # It could hardly be an arbitrary letter: it is a word, or has an accent or a label.
    is_distinctive: bool


def _regression(setting: Setting) -> Regression | None:
    """Return the regression whose fitted values the setting defines, or None."""
    for response, equation in setting.equations.items():
        name, error = equation.head.data, equation.body.args[-1] if equation.body.op == Op.ADD else equation.body
        fitted = setting.definitions.get(name.with_accent(HAT))
        if fitted is None or error.op != Op.SYM:
            continue
        if response in setting.shapes and fitted.body.op == Op.MUL and fitted.body.args[-1].op == Op.SYM:
            estimates, regressors = [fitted.body.args[-1].data], fitted.body.args[:1]
        elif fitted.body.op == Op.ADD and (slopes := fitted.body.args[-1]).op == Op.SUM:
            (estimate, member), limits = slopes.args[0].args, slopes.args[1:]
            estimates, regressors = [fitted.body.args[0].data, estimate.data], (ONE, node(Op.RUN, member, *limits))
        else:
            bodies = {each: setting.definitions[each].body for each in fitted.body.names & setting.definitions.keys()}
            estimates = sorted((e for e in bodies if bodies[e].op == Op.COEF), key=lambda each: bodies[each].data)
            regressors = bodies[estimates[0]].args[4:] if estimates else ()
        if estimates and len(estimates) == len(regressors):
            parameters = tuple(
                each.with_accent("") if each.accents else each.with_letter(r"\beta") for each in estimates
            )
            is_matrix = response in setting.shapes
            return Regression(name.whole, parameters, regressors, error.data.whole, is_matrix, tuple(estimates))
    return None


class ConventionTable:
    """Looks up the customary definitions of symbols that a claim uses and its setting lacks, such as SST or r_xy.

    The definitions are written in the setting's own letters. `terms` are the claim and its givens. `sizes` has the
    length of each sequence that is not as long as the sample.
    """

    def __init__(self, setting: Setting, terms: Iterable[Term], sizes: Mapping[str, Term]) -> None:
        self._setting, self._terms, self._sizes = setting, list(terms), sizes

    def _head_of(self, body: Term, like: str = "") -> Term | None:
        """Return the setting's own symbol for a formula; of several, the one that is spelled most like `like`."""
        heads = [each.head for each in self._setting.definitions.values() if each.body is body]
        return max(heads, key=lambda head: len({*head.data.upper()} & {*like.upper()}), default=None)

    @cached_property
    def _fit(self) -> FitFormulas | None:
        """The setting's regression fit, written with the setting's own symbols for its quantities; or None."""
        if (model := _regression(self._setting)) is None:
            return None
        shape = self._setting.shapes.get(model.regressors[0].data) if model.is_matrix else None
        fit = FitFormulas(model, self._setting.size, shape[1] if shape else None)
        for quantity in _QUANTITIES if model.regressor is None else _QUANTITIES + _OF_A_LINE:
            if head := self._head_of(getattr(fit, quantity), "SST"):
                fit = replace(fit, names={**fit.names, quantity: head})
        return fit

    @cached_property
    def _layout(self) -> Layout | None:
        return Layout.of(self._setting.ranges, [*self._setting.terms, *self._terms])

    def _sequence(self, variable: Symbol) -> Symbol:
        """Return the sequence that a letter in a subscript stands for: the x of S_xx is X_i if the data are X_i."""
        known = self._setting.names.union(*[term.names for term in self._terms])
        candidates = (variable.member, variable.with_below(variable.below + "#"), variable.other_case.member)
        return next((each for each in candidates if each in known), variable.member)

    def _conventions(self, name: Symbol) -> Iterator[Convention | None]:
        """Yield what each source of conventions says of the name, the most specific source first."""
        setting = self._setting
        sequences: dict[str, Symbol] = {letter: self._sequence(letter) for letter in conventions.variables_in(name)}
        sizes = [self._sizes[each] for each in sequences.values() if each in self._sizes]
        if layout := self._layout:
            yield of_panel(name, layout, None, None)
            if layout.response and "t" not in layout.limits:
                yield of_anova(name, Anova.of(layout, layout.response))
        if self._fit:
            yield conventions.of_fit(name, self._fit)
        if not name.slots:
            yield conventions.of_sequences(name, sequences, sizes[0] if sizes else setting.size)
        for fact in setting.assumptions:
            if fact.kind == "identical" and not setting.equations:
                yield conventions.of_sample(name, fact.subjects[0].data, setting.size)
        moments = [part for term in self._terms for part in term.walk() if part.op in MOMENTS]
        variables = {each.data: each for part in moments for each in part.args if each.op == Op.SYM and not each.args}
        yield conventions.of_variables(name, variables)

    def meaning(self, name: Symbol) -> ConventionalMeaning | None:
        """Return the most usual definition of a symbol such as SST or r_xy, in the setting's own letters.

        Return None if the setting already uses the name, if custom gives it no meaning, or if it is most often an
        arbitrary letter, as w_i is.
        """
        found = None if name in self._setting.names else next(filter(None, self._conventions(name)), None)
        is_weight = name == _INTERCEPT_WEIGHT
        if found is None or (body := found.readings[-1 if is_weight else 0]) is None:
            return None
        is_labelled = bool(name.below.strip("#")) and not name.is_greek
        is_distinctive = is_weight or name.is_word or (found.is_usual and (is_labelled or bool(name.accents)))
        inner = [each for other in sorted(body.names - {name}) if (each := self.meaning(other)) and each.is_usual]
        further = tuple(definition for each in inner for definition in (each.definition, *each.further))
        head = sym(name, *(i, j)[: name.slots])
        return ConventionalMeaning(
            Definition(head, self._head_of(body, name) or body, "the model"), further, found.is_usual, is_distinctive
        )
