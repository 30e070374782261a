"""Give L or ℓ its meaning where words call it the likelihood of a sample whose law the text has stated.

The author's own formula for it can then be checked, and is not merely taken as a definition.
"""

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.facts import DefinitionFact
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedFormula, Span
from derivations.notes.parsing.term_forms import as_definition, factors, has_value, is_likelihood
from derivations.terms import densities
from derivations.terms.distributions import NORMAL, law
from derivations.terms.operators import Op
from derivations.terms.regression import i
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term, add, mul, node, substitute, sym, total

_SMALL_LETTERS = ("l", r"\ell")
# How many tokens before a formula the word "density" may stand.
_DENSITY_REACH = 8


class LikelihoodReader:
    """Defines L or ℓ as the likelihood of the stated law or regression, where the words call it a likelihood.

    Give it a document's formulas in order.
    """

    def __init__(self, found: FactCollector) -> None:
        self._found = found
        # The latest formula that words call a density: its point, its value there, and where it is stated.
        self._density: tuple[Term, Term, Span] | None = None
        # The position of the last mention of a likelihood.
        self._mentioned_at = -1

    def read(self, prose: TokenisedSentence, at: int, formula: ParsedFormula) -> None:
        """Record the likelihood that the formula at token `at` names, and remember the formula if it is a density.

        Call this before the roles of the formula's links are read.
        """
        if not prose.cues.isdisjoint({"likelihood", "log_likelihood"}):
            self._mentioned_at = formula.position
        if formula.links and formula.extents.section.covers(self._mentioned_at):
            self._define(prose, at, formula)
        if formula.links and any("density" in token.cues for token in prose.tokens[max(at - _DENSITY_REACH, 0) : at]):
            self._note_density(formula, prose.sentence.statement_span)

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
                    body=form if is_logarithm else node(Op.EXP, form),
                    # The formula that follows is the author's own account of it, so this one does not own the passage.
                    written_in=Span(start, start),
                )
            )

    def _is_defined_here(self, head: Term, formula: ParsedFormula) -> bool:
        """True if the passage has given the letter a meaning, with or without its arguments."""
        latest = [each for key in (head.data, f"{head.data}()") for each in self._found.definitions.get(key, ())[-1:]]
        return any(formula.extents.passage.covers(each.span.start) for each in latest)

    def _log_likelihoods(self, formula: ParsedFormula, link: ChainLink) -> list[Term]:
        """Return the forms of the log-likelihood: that of a normal regression, or else that of the sample written."""
        size = formula.section.vocabulary.size
        written = link.right.names.union(*[self._names_in_definition(name) for name in link.right.names])
        if forms := self._of_regression(formula.position, written, size):
            return forms
        samples = [name for name in written if name.slots == 1]
        forms = self._log_densities(samples[0], formula.position) if len(samples) == 1 else []
        return [total(form, i, size) for form in forms if form.free <= {i}]

    def _log_densities(self, sample: Symbol, position: int) -> list[Term]:
        """Return the log-density of one observation, by its law or by a stated density, whichever came last."""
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
        return densities.log_densities(distribution, sym(sample, i)) if distribution else []

    def _names_in_definition(self, name: Symbol) -> frozenset[Symbol]:
        """Return the symbols in the latest definition of `name`, or none if it has no definition."""
        bodies = [each.body for each in self._found.definitions.get(name, ())[-1:] if each.body]
        return frozenset().union(*[body.names for body in bodies])

    def _of_regression(self, position: int, written: frozenset[Symbol], size: Term) -> list[Term]:
        """Return the log-likelihoods of the model in force, if its errors are normal with one variance; or none."""
        models = [each.regression for each in self._found.models[-1:] if each.span.covers(position)]
        if not models or not models[0].regressors or written.isdisjoint(models[0].parameters):
            return []
        model = models[0]
        facts = [each for each in self._found.assumptions.get(model.error, ()) if each.span.covers(position)]
        variances = [each.assumption.value for each in facts if each.assumption.kind == "variance"]
        if not (variances and variances[-1] and any(each.assumption.kind == "normal" for each in facts)):
            return []
        variance = mul(*[each for each in factors(variances[-1]) if each.op != Op.IDENTITY and each.data != "I"])
        if variance.free or any(name.is_capital for name in variance.names):
            return []
        response, generated = model.equation.args
        error = response - add(*generated.args[:-1])
        squares = node(Op.TRANSPOSE, error) * error if model.is_matrix else total(error**2, i, size)
        return densities.normal_log_likelihoods(squares, variance, size)


def _is_called_a_logarithm(prose: TokenisedSentence, at: int, head: Term) -> bool:
    """True if the sentence says "log-likelihood" before token `at`, or if the letter of `head` is l or ℓ."""
    for token in reversed(prose.tokens[:at]):
        if "log_likelihood" in token.cues:
            return True
    return str(head.data).startswith(_SMALL_LETTERS)
