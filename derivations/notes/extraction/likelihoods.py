"""Give L or ℓ its meaning where words call it the likelihood of a sample whose law the text has stated.

The author's own formula for it can then be checked, and is not merely taken as a definition.
"""

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.facts import DefinitionFact, ModelFact, ObjectiveFact
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedFormula, Span
from derivations.notes.parsing.term_forms import (
    as_definition,
    factors,
    has_moments,
    has_value,
    is_likelihood,
    names_a_solution,
    unsquared,
)
from derivations.terms import densities
from derivations.terms.distributions import NORMAL, law
from derivations.terms.events import indicator
from derivations.terms.operators import Op
from derivations.terms.regression import i
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import ONE, ZERO, Term, add, equal, mul, node, substitute, sym, total

_SMALL_LETTERS = ("l", r"\ell")
# How many tokens before a formula the word "density" may stand.
_DENSITY_REACH = 12


class LikelihoodReader:
    """Defines L or ℓ as the likelihood of the stated law or regression, where the words call it a likelihood.

    Give it a document's formulas in order.
    """

    def __init__(self, found: FactCollector) -> None:
        self._found = found
        # The latest formula that words call a density: its point, its value there, and where it is stated.
        self._density: tuple[Term, Term, Span] | None = None
        # The latest formula for P(y_i = 1), by the response, with where it is stated.
        self._chances: dict[Symbol, tuple[Term, Span]] = {}
        # The position of the last mention of a likelihood.
        self._mentioned_at = -1

    def read(self, prose: TokenisedSentence, at: int, formula: ParsedFormula) -> None:
        """If the formula at token `at` is L = … or ℓ = …, define that letter as the likelihood of the stated model.

        This happens only where the section has mentioned a likelihood. A formula that the words call a density is
        remembered for later likelihoods. Call this before the formula's steps are classified.
        """
        if not prose.cues.isdisjoint({"likelihood", "log_likelihood"}):
            self._mentioned_at = formula.position
        if formula.links and formula.extents.section.covers(self._mentioned_at):
            self._define(prose, at, formula)
        if formula.links and any("density" in token.cues for token in prose.tokens[max(at - _DENSITY_REACH, 0) : at]):
            self._note_density(formula, prose.sentence.statement_span)
        if formula.links and formula.links[0].is_first:
            self._note_chance(formula.links[0], prose.sentence.statement_span)

    def record_unwritten_objective(self, prose: TokenisedSentence) -> None:
        """Record the log-likelihood as the function being maximised, if the sentence gives only the estimate.

        An example is "the maximum likelihood estimator is λ̂ = x̄", for a sample whose law or density has been stated.
        Call this after `record_optimum`: nothing is recorded if the text has written the function out.
        """
        found, extents = self._found, prose.sentence.extents
        if not {"optimum", "likelihood"} <= prose.cues or not prose.cues.isdisjoint({"not", "log_likelihood"}):
            return
        for latest in (each for each in found.objectives[-1:] if each.span.covers(extents.sentence.start)):
            if latest.span.start == extents.sentence.start or any(map(is_likelihood, latest.function.walk())):
                return
        span = Span(extents.sentence.start, extents.paragraph.end)
        conditions = (self._objectives_behind(formula, span) for _, formula in prose.formulas() if formula.links)
        found.objectives += next(filter(None, conditions), [])

    def _objectives_behind(self, formula: ParsedFormula, span: Span) -> list[ObjectiveFact]:
        """Return the log-likelihood, once for each estimated parameter, if the formula is an estimate from one sample.

        There is none if the parameter of the sample's law may be either a rate or a scale.
        """
        link = formula.links[0]
        estimate = unsquared(link.left.term or ZERO)
        samples = [name for name in link.right.names if name.slots == 1]
        if estimate.op != Op.SYM or len(samples) != 1:
            return []
        forms = self._log_densities(samples[0], formula.position, only_if_sure=True)
        if not forms or forms[0].free != {i}:
            return []
        written = list(map(symbol, formula.section.symbol_counts))
        estimated = [name for name in sorted(forms[0].names) if any(names_a_solution(each, name) for each in written)]
        if not any(names_a_solution(estimate.data, name) for name in estimated):
            return []
        function = densities.with_logarithms_expanded(total(forms[0], i, formula.section.vocabulary.size))
        return [ObjectiveFact(span=span, function=function, variable=sym(name)) for name in estimated]

    def _note_chance(self, link: ChainLink, span: Span) -> None:
        """Remember a chain that opens with P(y_i = 1), given anything, and ends in a formula with no probability."""
        first, last = link.left.term, link.chain[-1].term
        if not (first and last and first.op == Op.E and link.sign in EQUALITY_SIGNS and first.args[0].free == {i}):
            return
        for name in first.args[0].names if has_value(last) and not has_moments(last) and last.free <= {i} else ():
            if name.slots == 1 and first.args[0] is indicator(equal(sym(name, i), ONE)):
                self._chances[name] = last, span

    def _note_density(self, formula: ParsedFormula, span: Span) -> None:
        """Remember a formula of the form f(x; θ) = ..."""
        function, value = formula.links[0].left.term, formula.links[-1].right.term
        if function and value and has_value(value) and function.op == Op.CALL and not is_likelihood(function):
            point = next(iter(function.args), function)
            if point.op == Op.SYM and point in value.walk():
                self._density = point, value, span

    def _define(self, prose: TokenisedSentence, at: int, formula: ParsedFormula) -> None:
        """Record the likelihood of the law as the meaning of the formula's subject, if it has none yet."""
        link, subject = formula.links[0], formula.links[0].left.term
        if subject is None or not link.is_first or link.sign not in EQUALITY_SIGNS:
            return
        head = subject.args[0] if subject.op == Op.LOG else subject
        if not is_likelihood(head) or not as_definition(head, None) or self._is_defined_here(head, formula):
            return
        if any(is_likelihood(part) for part in (link.right.term or head).walk()):
            return  # It is defined by another, as in ℓ = log L.
        is_logarithm = subject is head and _is_called_a_logarithm(prose, at, head)
        start = formula.extents.sentence.start
        for form in reversed(self._log_likelihoods(formula, link)):
            self._found.add_definition(
                DefinitionFact(
                    span=Span(start, formula.extents.division.end),
                    place=link.place,
                    head=head,
                    body=form if is_logarithm else form.args[0] if form.op == Op.LOG else node(Op.EXP, form),
                    # The formula that follows is the author's own account of it, so this one does not own the passage.
                    written_in=Span(start, start),
                )
            )

    def _is_defined_here(self, head: Term, formula: ParsedFormula) -> bool:
        """True if the passage has given the letter a meaning, with or without its arguments."""
        latest = [each for key in (head.data, f"{head.data}()") for each in self._found.definitions.get(key, ())[-1:]]
        return any(formula.extents.passage.covers(each.span.start) for each in latest)

    def _log_likelihoods(self, formula: ParsedFormula, link: ChainLink) -> list[Term]:
        """Return the forms of the log-likelihood: that of a binary response, a normal regression or a sample.

        Each is a sum over independent observations, so there is none if they may be correlated.
        """
        if self._may_be_correlated(formula):
            return []
        size = formula.section.vocabulary.size
        written = link.right.names.union(*[self._names_in_definition(name) for name in link.right.names])
        for name, (chance, span) in self._chances.items():
            if name in written and span.covers(formula.position):
                return [densities.binary_log_likelihood(sym(name, i), chance, size)]
        if forms := self._of_regression(formula.position, written, size):
            return forms
        samples = [name for name in written if name.slots == 1]
        if len(samples) > 1:  # The others may be regressors, or the parameters of each observation's law.
            samples = [name for name in samples if self._found.assumptions.get(name.whole)]
        forms = self._log_densities(samples[0], formula.position) if len(samples) == 1 else []
        return [total(form, i, size) for form in forms if form.free <= {i}]

    def _may_be_correlated(self, formula: ParsedFormula) -> bool:
        """True if the formula's passage has so far spoken of correlation, in words or by a formula."""
        mentions = self._found.topics.get("correlation", [])[-1:]
        return any(formula.extents.passage.covers(each.span.start) for each in mentions)

    def _log_densities(self, sample: Symbol, position: int, only_if_sure: bool = False) -> list[Term]:
        """Return the log-density of one observation, by its law or by a stated density, whichever came last.

        With `only_if_sure`, none is returned for a law whose parameter has two usual meanings.
        """
        # A likelihood is often written in the observed values x_i of the X_i.
        stated = (self._found.assumptions.get(name.whole, ()) for name in (sample, sample.other_case))
        facts = sorted(
            (fact for each in stated for fact in each if fact.span.covers(position)), key=lambda fact: fact.span.start
        )
        if self._density:
            point, value, span = self._density
            if span.covers(position) and not (facts and facts[-1].span.start > span.start):
                return [node(Op.LOG, substitute(value, {point: sym(sample, i)}))]
        values = {
            fact.assumption.kind: fact.assumption.value for fact in facts if fact.span.start == facts[-1].span.start
        }
        mean, variance = values.get("mean"), values.get("variance")
        distribution = law(NORMAL, mean, variance) if "normal" in values and mean and variance else values.get("law")
        if distribution is None or (only_if_sure and not densities.has_one_parametrisation(distribution)):
            return []
        return densities.log_densities(distribution, sym(sample, i))

    def _names_in_definition(self, name: Symbol) -> frozenset[Symbol]:
        """Return the symbols in the latest definition of `name`, or none if it has no definition."""
        bodies = [each.body for each in self._found.definitions.get(name, ())[-1:] if each.body]
        return frozenset().union(*[body.names for body in bodies])

    def _of_regression(self, position: int, written: frozenset[Symbol], size: Term) -> list[Term]:
        """Return the log-likelihoods of the model in force, if its errors are normal and independent; or none."""
        stated = next((each for each in self._found.models[-1:] if each.span.covers(position)), None)
        if stated is None:
            return []
        model = stated.regression
        facts = [each for each in self._found.assumptions.get(model.error, ()) if each.span.covers(position)]
        variances = [each.assumption.value for each in facts if each.assumption.kind == "variance"]
        if not (variances and variances[-1] and any(each.assumption.kind == "normal" for each in facts)):
            return []
        variance = mul(*[each for each in factors(variances[-1]) if each.op != Op.IDENTITY and each.data != "I"])
        if variance.free - {i} or any(name.is_capital for name in variance.names):
            return []
        if variance.free or not model.regressors:
            error = _error_as_written(stated)
            is_meant = error is not None and error.names <= written
            forms = densities.log_densities(law(NORMAL, ZERO, variance), error) if error and is_meant else []
            return [total(form, i, size) for form in forms]
        if written.isdisjoint(model.parameters):
            return []
        response, generated = model.equation.args
        error = response - add(*generated.args[:-1])
        squares = node(Op.TRANSPOSE, error) * error if model.is_matrix else total(error**2, i, size)
        return densities.normal_log_likelihoods(squares, variance, size)


def _error_as_written(stated: ModelFact) -> Term | None:
    """Return y_i − m_i for a model that is written y_i = m_i + ε_i, whatever m_i is; or None for any other."""
    equation = stated.link.relation if stated.link else None
    if equation is None or equation.args[1].op != Op.ADD or equation.free != {i}:
        return None
    response, (*systematic, error) = equation.args[0], equation.args[1].args
    return response - add(*systematic) if error is sym(stated.regression.error.member, i) else None


def _is_called_a_logarithm(prose: TokenisedSentence, at: int, head: Term) -> bool:
    """True if the sentence says "log-likelihood" before token `at`, or if the letter of `head` is l or ℓ."""
    for token in reversed(prose.tokens[:at]):
        if "log_likelihood" in token.cues:
            return True
    return str(head.data).startswith(_SMALL_LETTERS)
