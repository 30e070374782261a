"""Read a step in a model with several regressors: spell them in one way, and find the indices that number them."""

import re
from collections.abc import Mapping
from dataclasses import replace

from derivations.notes.facts import DefinitionFact, FactSource
from derivations.notes.parsing.term_forms import COLUMN_COUNT_LETTERS
from derivations.notes.scope.interpretation import Dependency, InterpretationBuilder
from derivations.notes.scope.stated_definitions import stated_definitions
from derivations.terms.conventions.extra_sums import is_sum_of_squares_call, sum_of_squares_called
from derivations.terms.conventions.several_regressors import label_of_fit, member_of_run
from derivations.terms.fit_formulas import FitFormulas
from derivations.terms.fits import i, run_member
from derivations.terms.operators import BINDERS, Op
from derivations.terms.regression import Regression
from derivations.terms.setting import Assumption, Definition
from derivations.terms.symbol import symbol
from derivations.terms.term import ONE, Term, add, equal, mean, node, num, rewrite, substitute, sym

# How many relation signs away a remark on the range of an index may stand.
_NEARBY_LINKS = 4


def in_letters_of_the_model(builder: InterpretationBuilder, fit: FitFormulas, source: FactSource, term: Term) -> Term:
    """Return the term with sums such as SSR(X_2 | X_1) written out, and its symbols spelled as the model spells them.

    In a model written with dots or a sum, β_1 and x_i2 become members of its sequences β_j and x_ij, and x_i0 becomes
    1. Each sum of squares that is written out is recorded in the builder; `source` says how sure it is that `fit` is
    meant.
    """

    def written_out(part: Term) -> Term:
        if not is_sum_of_squares_call(part) or (body := sum_of_squares_called(part, fit)) is None:
            return part
        said = builder.facts.property_of("SSR", builder.position, "residual", "explained")
        if part.data == "SSR" and said and said.word == "residual":
            return part
        builder.dependencies[part.key] = Dependency(Definition(part, body), source)
        return body

    if Op.CALL in term.ops:
        term = rewrite(term, written_out)
    if (run := fit.model.run) is None:
        return term
    builder.seen |= run.args[3].names  # The k of the model counts its regressors, whatever it stands for elsewhere.
    return rewrite(term, _RunSpelling(builder, fit.model, run).of)


class _RunSpelling:
    """Spells β_1, β̂_k and x_i2 as members of the model's sequences, and the intercept's term as β_0 × 1."""

    def __init__(self, builder: InterpretationBuilder, model: Regression, run: Term) -> None:
        self._builder, self._model, self._run = builder, model, run
        # The number of the intercept: 0, or 1 in β_1 + β_2 x_2 + ….
        self._constant = num(run.args[2].data - 1) if model.has_intercept else None

    def of(self, part: Term) -> Term:
        """Return one node in that spelling. Its arguments have it already."""
        if part.op == Op.SYM:
            return self._symbol(part)
        if part.op == Op.SUM and part.args[2] is self._constant and len(part.args) == 4:
            return self._from_the_constant(part)
        if part.op == Op.MEAN and part.args[2] is self._run.args[3] and part.args[0].op == Op.SYM:
            # x̄_k is the mean of the last regressor, and not that of k observations.
            last = run_member(self._run, part.args[2])
            return mean(last, i, self._builder.size) if part.args[0].data.bare == last.data.bare else part
        return part

    def _symbol(self, written: Term) -> Term:
        model, builder = self._model, self._builder
        if written.args == (self._constant,) and written.data in (*model.parameters, *model.estimates):
            return sym(written.data.with_below(str(written.args[0].data)))
        member = member_of_run(written, model)
        if member is None or any(map(self._is_given_here, stated_definitions(builder, written.data))):
            member = written
        is_regressor = member.data == self._run.args[0].data
        column = self._run.args[0].args.index(self._run.args[1])
        return ONE if is_regressor and member.args[column] is self._constant else member

    def _is_given_here(self, fact: DefinitionFact) -> bool:
        return fact.body is not None and fact.written_in.covers(self._builder.position) and not fact.is_checked

    def _from_the_constant(self, total: Term) -> Term:
        """Return a sum over the intercept and the regressors as the intercept's term, plus the rest."""
        body, number, first, last = total.args
        if number not in NumberingIndices(self._model, {}).of(body):
            return total
        return rewrite(substitute(body, {number: first}), self.of) + node(Op.SUM, body, number, self._run.args[2], last)


class NumberingIndices:
    """Finds the indices that number the regressors of a model, as j does in β_j, x_ij and R_j."""

    def __init__(self, model: Regression, definitions: Mapping[str, Definition]) -> None:
        self._model, self._definitions = model, definitions
        self._found: dict[Term, frozenset[Term]] = {}

    def of(self, term: Term) -> frozenset[Term]:
        """Return the free indices of the term that count regressors and not observations: {j} for β_j x_ij.

        A defined symbol is looked up, so an index counts if it numbers a regressor in the symbol's definition.
        """
        if not term.free:
            return frozenset()
        if term not in self._found:
            self._found[term] = self._find(term) & term.free
        return self._found[term]

    def _find(self, term: Term) -> frozenset[Term]:
        run = self._model.run
        if term.op == Op.SYM and (definition := self._definitions.get(term.data)):
            return self.of(definition.at(term.args))
        if term.op == Op.SYM and run and term.data == run.args[0].data:
            return term.args[run.args[0].args.index(run.args[1])].free
        if term.op == Op.SYM:
            return term.free if term.data in (*self._model.parameters, *self._model.estimates) else frozenset()
        if term.op in (Op.WEIGHT, Op.LEVERAGE):
            numbers = [*term.args[3:], term.args[1]] if term.op == Op.WEIGHT else term.args[3:]
            return frozenset().union(*[each.free for each in numbers])
        if term.op == Op.DELTA and not run and term.args[1] in self._model.regressor_numbers:
            return term.free
        return frozenset().union(*map(self.of, term.args))

    def with_sums_over_regressors(self, term: Term, size: Term, written: str | None = None) -> Term:
        """Return the term with the limits of its sums corrected, according to whether they run over regressors or data.

        The parser takes a sum with no limits to run from 1 to the sample size `size`. If its index numbers regressors,
        as in Σ_j β_j x_ij, it is made to run over the model's regressors instead, such as 1 to k.

        `written` is the step's LaTeX. If it is given, a sum over the observations i that was taken to end at a letter
        such as k is made to end at `size`, unless that letter occurs in the LaTeX.
        """
        first, last = regressor_range(self._model)

        def limited(part: Term) -> Term:
            if part.op == Op.SUM and part.args[2:4] == (ONE, size) and part.args[1] in self.of(part.args[0]):
                return part.with_args([*part.args[:2], first, last, *part.args[4:]])
            if part.op == Op.SUM and written and part.args[1] is i and i not in self.of(part.args[0]):
                limit = part.args[3].data
                if limit in COLUMN_COUNT_LETTERS and not re.search(rf"(?<![a-zA-Z\\]){limit}", written):
                    return part.with_args([*part.args[:3], size, *part.args[4:]])
            return part

        return term if BINDERS.isdisjoint(term.ops) else rewrite(term, limited)


def regressor_range(model: Regression) -> tuple[Term, Term]:
    """Return the subscripts of a model's first and last regressors: (1, k) for x_1, …, x_k."""
    if model.run:
        return model.run.args[2], model.run.args[3]
    numbers = model.regressor_numbers or [ONE]
    return numbers[0], numbers[-1]


def number_the_regressors(
    builder: InterpretationBuilder, model: Regression, terms: list[Term]
) -> tuple[list[Term], dict[str, Term]]:
    """Make the indices that number a model's regressors, such as the j of β_j, run over 1, …, k and not the sample.

    Return the terms with their sums so corrected, and the upper limit of each such free index. The builder's
    definitions are corrected too, and it gains assumptions such as j ≠ 1 where a fit or the text leaves a regressor
    out. For a moment of a restricted fit's sum of squares, it guesses by default that the dropped coefficients are
    zero.
    """
    _assume_the_null(builder, model)
    numbering = NumberingIndices(model, builder.definitions)
    terms = [numbering.with_sums_over_regressors(term, builder.size, builder.link.text) for term in terms]
    for name, definition in builder.definitions.items():
        builder.definitions[name] = definition.with_body(
            numbering.with_sums_over_regressors(definition.body, builder.size)
        )
    first, last = regressor_range(model)
    indices = sorted({each for term in terms for each in numbering.of(term)}, key=lambda each: each.data)
    ranges = {each.data: last for each in indices}
    bodies = [each.body for each in builder.definitions.values() if Op.DESIGN in each.body.ops]
    parts = [part for body in bodies for part in body.walk()]
    left_out = [part.args[3] for part in parts if part.op == Op.WEIGHT and part.args[1].free and len(part.args) > 3]
    excluded = [*map(num, range(1, int(first.data))), *[each for each in dict.fromkeys(left_out) if not each.free]]
    for each in indices:
        for number in (*excluded, *_excluded_by_the_text(builder, each, first, last)):
            builder.assume(Assumption("constraint", value=node(Op.NE, each, number)), "convention")
    for name in sorted(frozenset().union(last.names, *[part.args[3].names for part in parts if part.op == Op.RUN])):
        if sym(name) is not last and name not in last.names:
            ranges[f"#count {name}"] = sym(name)  # An index that no user can write makes it a whole number.
        builder.known_symbols.add(name)
        builder.fixed.add(name)
    return terms, ranges


def _excluded_by_the_text(builder: InterpretationBuilder, index: Term, first: Term, last: Term) -> list[Term]:
    """Return the numbers that the step's sentence keeps an index from, as j ≠ 1 and j = 2, …, k do."""
    at, sentence = builder.link.number, builder.formula.extents.sentence
    excluded: list[Term] = []
    for link in builder.text.links[max(at - _NEARBY_LINKS, 0) : at + _NEARBY_LINKS + 1]:
        right = link.right.term
        if link.left.term is not index or right is None or not sentence.covers(link.position):
            continue
        if link.sign == "!=" and (right.op == Op.NUM or right.data == last.data):
            excluded.append(right if right.op == Op.NUM else last)
        elif right.op == Op.LIST and right.args[0].op == Op.NUM:
            start = min(int(right.args[0].data), int(first.data) + _NEARBY_LINKS)
            excluded += map(num, range(int(first.data), start))
            excluded += [last] if right.args[-1] in (last - 1, last + num(-1)) else []
            if start < first.data:
                builder.depend_on(f"{index.data} is the number of a regressor, and not of the intercept", "guess")
    return excluded


def _assume_the_null(builder: InterpretationBuilder, model: Regression) -> None:
    """For the moments of a restricted fit's sum of squares, put the restricted equation in place of the model's.

    That the dropped coefficients are zero is then a guess, and the whole equation is the other option.
    """
    response = model.variable(model.response)
    whole = next(
        (each for each in builder.assumptions if (each.kind, each.subjects) == ("equation", (response,))), None
    )
    sums = [each.body for name, each in builder.definitions.items() if label_of_fit(symbol(name)) == "restricted"]
    restricted = next(filter(None, (_restricted_equation(model, body) for body in sums)), None) if whole else None
    if whole is None or restricted is None or not builder.choose("null hypothesis", [True, False]):
        return
    _, source, fact = builder.dependencies[whole]
    builder.withdraw([whole])
    builder.assume(replace(whole, value=restricted.args[1]), source, fact)
    builder.depend_on("the coefficients that the restricted model drops are zero", "guess")


def _restricted_equation(model: Regression, statistic: Term) -> Term | None:
    """Return the equation that has only the regressors of the fit in a statistic, or None if it has all or no fit."""
    fit = next((part for part in statistic.walk() if part.op in (Op.LEVERAGE, Op.COEF)), None)
    if fit is None or fit.op == Op.COEF:
        kept = fit.args[4:] if fit else (ONE,)
        positions = [at for at, each in enumerate(model.regressors) if each in kept]
        return model.keeping(positions).equation if len(positions) == len(kept) else None
    if model.run is None:
        return None
    if len(fit.args) > 3:
        slope = sym(model.parameters[model.regressors.index(model.run)], fit.args[3])
        response, right = model.equation.args
        return equal(response, add(*right.args[:-1], -(slope * run_member(model.run, fit.args[3])), right.args[-1]))
    shorter = model.run.with_args([*model.run.args[:2], *fit.args[0].args[0].args[2:]])
    return replace(
        model, regressors=tuple(shorter if each is model.run else each for each in model.regressors)
    ).equation
