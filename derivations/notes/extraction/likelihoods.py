"""Give L or ℓ its meaning where words call it the likelihood of a sample whose law the text has stated.

The author's own formula for it can then be checked, and is not merely taken as a definition.
"""

from collections.abc import Sequence
from typing import NamedTuple

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import TokenisedSentence
from derivations.notes.extraction.word_lists import Cue
from derivations.notes.facts import DefinitionFact, definition_key
from derivations.notes.parsing.parsed import EQUALITY_SIGNS, ChainLink, ParsedFormula, Span
from derivations.notes.parsing.term_forms import as_definition, factors, has_value, is_likelihood, variable_in
from derivations.terms import densities
from derivations.terms.operators import Op
from derivations.terms.regression import i
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term, add, mul, node, substitute, sym, total

_LAW_CUES: tuple[Cue, ...] = ("bernoulli", "poisson", "exponential", "geometric")
# How the name of a law may begin in a formula, in small letters.
_LAW_PREFIXES = {"ber": "bernoulli", "po": "poisson", "exp": "exponential", "geo": "geometric", "n": "normal"}
_SMALL_LETTERS = ("l", r"\ell")
# How many tokens after the name of a law its parameter may stand.
_PARAMETER_REACH = 8


class _Law(NamedTuple):
    """The law of one observation: the forms of its log-density at the placeholder `_POINT`, and where it holds."""

    log_densities: Sequence[Term]
    span: Span


_POINT = sym("point")


class LikelihoodReader:
    """Follows the latest sample and its law through a document, and records the likelihoods that are built on them."""

    def __init__(self, found: FactCollector) -> None:
        self._found = found
        self._sample: Symbol | None = None
        self._law: _Law | None = None
        # The position of the last mention of a likelihood.
        self._mentioned_at = -1

    def read(self, prose: TokenisedSentence, at: int, formula: ParsedFormula) -> None:
        """Take in the formula at token `at`. Call this before the roles of its links are read."""
        if not prose.cues.isdisjoint({"likelihood", "log_likelihood"}):
            self._mentioned_at = formula.position
        self._note_sample(formula)
        if forms := _stated_log_densities(prose, at, formula):
            self._law = _Law(forms, prose.sentence.statement_span)
        if formula.links and formula.extents.section.covers(self._mentioned_at):
            self._define(prose, at, formula)

    def _note_sample(self, formula: ParsedFormula) -> None:
        """Remember the X of "X_1, ..., X_n" or of "X_i ~ ..."."""
        first = formula.sides[0].term if formula.sides else None
        if first and (first.op == Op.LIST or any(link.sign == "~" for link in formula.links)):
            variable = variable_in(first)
            if variable and variable.data.slots == 1:
                self._sample = variable.data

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
        latest = self._found.definitions.get(definition_key(head), ())[-1:]
        since = max(formula.extents.section.start, self._law.span.start if self._law else 0)
        return any(each.span.start >= since for each in latest)

    def _log_likelihoods(self, formula: ParsedFormula, link: ChainLink) -> list[Term]:
        """Return the forms of the log-likelihood: that of a normal regression, or else that of the latest sample."""
        size = formula.section.vocabulary.size
        written = link.right.names.union(*[self._names_in_definition(name) for name in link.right.names])
        if forms := self._of_regression(formula.position, written, size):
            return forms
        if self._sample is None or self._law is None or not self._law.span.covers(formula.position):
            return []
        # A likelihood is often written in the observed values x_i of the X_i.
        data = next((name for name in (self._sample, self._sample.other_case) if name in written), None)
        forms = [substitute(form, {_POINT: sym(data, i)}) for form in self._law.log_densities] if data else []
        return [total(form, i, size) for form in forms if form.free <= {i}]

    def _names_in_definition(self, name: Symbol) -> frozenset[Symbol]:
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
    """True if the last such word before the formula is "log-likelihood" or, with no such word, its letter is small."""
    for token in reversed(prose.tokens[:at]):
        if "log_likelihood" in token.cues:
            return True
    return str(head.data).startswith(_SMALL_LETTERS)


def _stated_log_densities(prose: TokenisedSentence, at: int, formula: ParsedFormula) -> list[Term]:
    """Return the log-density that the formula gives: by a law's name, as its parameter, or as a function f(x; θ)."""
    last = formula.sides[-1].term if formula.sides else None
    if last is None or not has_value(last):
        return []
    if last.op in (Op.CALL, Op.LAW) and all(link.sign == "~" for link in formula.links):
        name = last.data.removeprefix(r"\mathcal{").lower()
        law = next((law for prefix, law in _LAW_PREFIXES.items() if name.startswith(prefix)), "")
        return densities.log_densities(law, last.args, _POINT)
    before = prose.tokens[max(at - _PARAMETER_REACH, 0) : at]
    if not formula.links:
        named = [cue for token in before for cue in _LAW_CUES if cue in token.cues]
        is_first_symbol = last.op == Op.SYM and not last.args and not any(token.formula for token in before[-3:])
        forms = densities.log_densities(named[-1], [last], _POINT) if named and is_first_symbol else []
        return forms[::-1] if named[-1:] == ["exponential"] and "mean" in before[-1].cues else forms
    function = formula.sides[0].term
    if function and function.op == Op.CALL and function.args and any("density" in token.cues for token in before):
        point = function.args[0]
        return [node(Op.LOG, substitute(last, {point: _POINT}))] if point.op == Op.SYM and point in last.walk() else []
    return []
