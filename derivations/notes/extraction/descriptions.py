"""What a sentence says of its symbols in words: that they are independent, constant, symmetric, or have a given mean.

A word counts only in a sentence that neither negates nor hedges, and only for the subject that stands next to it.
"""

from collections.abc import Iterator, Sequence

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.laws import law_extent
from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.facts import FOREVER, AssumptionFact, PropertyFact, SymbolProperty
from derivations.notes.parsing.parsed import Span
from derivations.notes.parsing.term_forms import has_value, variable_in
from derivations.terms.operators import Op
from derivations.terms.regression import i
from derivations.terms.setting import Assumption, Kind
from derivations.terms.symbol import symbol
from derivations.terms.term import ZERO, Term, equal, node, sym

_LAWS: tuple[Kind, ...] = ("independent", "identical", "uncorrelated", "normal")
_PROPERTIES: tuple[SymbolProperty, ...] = (
    "constant",
    "random",
    "matrix",
    "symmetric",
    "idempotent",
    "orthogonal",
    "binary",
)
_MOMENTS = frozenset({"mean", "variance", "deviation"})
_SKIPPED = frozenset({"filler", "is", "and", "zero", "homoskedastic", *_LAWS, *_PROPERTIES, *_MOMENTS})
_SUMS_OF_SQUARES = ("sse", "ssr", "rss", "ess")
_SIZES = ("n", "N", "p", "k", "m")


def read_descriptions(found: FactCollector, prose: TokenisedSentence) -> None:
    _Describer(found, prose).read()


def _term(token: ProseToken) -> Term | None:
    """A lone expression, or what a law or a membership is stated of: the u_i of u_i ~ N(0, 1), and of u_i ∈ R."""
    formula = token.formula
    if formula is None or not formula.sides or any(link.sign != "~" for link in formula.links):
        return None
    return formula.sides[0].term


def _variables(token: ProseToken) -> list[Term]:
    if (term := _term(token)) is None:
        return []
    items = term.args if term.op == Op.LIST and Op.DOTS not in term.ops else (term,)
    variables = [variable_in(item) or (item if item.op == Op.SYM else None) for item in items]
    return [each for each in variables if each] if all(variables) else []


class _Describer:
    def __init__(self, found: FactCollector, prose: TokenisedSentence) -> None:
        self.found, self.prose, self.tokens = found, prose, prose.tokens
        self.extents = prose.sentence.extents

    def read(self) -> None:
        is_asserted = self.prose.cues.isdisjoint({"not", "hedge"}) and not self.prose.sentence.is_heading
        for at, token in enumerate(self.tokens):
            if token.formula:
                self._note_description(at)
            elif token.cues & {"residual", "explained"}:
                self._name_a_sum_of_squares(at)
            elif token.cues:
                self._read_properties(at, is_asserted)
                if is_asserted:
                    self._read_laws(at)

    def _remark(self, name: str, word: SymbolProperty, span: Span, guessed_until: int = 0) -> None:
        self.found.properties[name].append(PropertyFact(span=span, guessed_until=guessed_until, word=word))

    def _note_description(self, at: int) -> None:
        """In "let M be the centring matrix", M gets a meaning that is not understood."""
        is_introduced = any(each.cues & {"define", "where"} for each in self.tokens[max(at - 3, 0) : at])
        word: SymbolProperty = (
            "least_squares" if "least_squares" in self.prose.cues and "fit" not in self.prose.topics else "described"
        )
        if is_introduced and not self.tokens[at].is_relation:
            for variable in _variables(self.tokens[at]):
                self._remark(variable.data.bare, word, Span(self.extents.sentence.start, self.extents.division.end))

    def _name_a_sum_of_squares(self, at: int) -> None:
        """As in "the residual sum of squares (SSR)"."""
        word: SymbolProperty = "residual" if "residual" in self.tokens[at].cues else "explained"
        for token in (*self.tokens[at + 1 : at + 5], *reversed(self.tokens[max(at - 3, 0) : at])):
            term = token.formula.sides[0].term if token.formula and token.formula.sides else None
            name = term.data if term and term.op == Op.SYM else token.text
            if name.lower() in _SUMS_OF_SQUARES:
                self._remark(name.upper(), word, Span(self.extents.paragraph.start, FOREVER))
                return

    def _is_value(self, at: int) -> bool:
        """Whether this is the μ of "with mean μ", or a size such as n × n."""
        term = _term(self.tokens[at])
        is_size = term is not None and bool(term.names) and all(name in _SIZES for name in term.names)
        is_moment = at > 0 and not self.tokens[at - 1].cues.isdisjoint(_MOMENTS)
        return is_moment or (is_size and (term is None or term.op != Op.SYM or "is" not in self._cues(at + 1)))

    def _cues(self, at: int) -> frozenset[str]:
        return self.tokens[at].cues if 0 <= at < len(self.tokens) else frozenset()

    def _nearest(self, at: int, step: int) -> list[Term]:
        """The subjects that stand next to this word in one direction, with only filler between."""
        at += step
        while 0 <= at < len(self.tokens):
            token = self.tokens[at]
            if "errors" in token.cues:
                return self._listed(at + 1, 1) or self._errors()
            if token.formula and not self._is_value(at):
                return self._listed(at, step)
            is_skipped = token.formula or token.cues & _SKIPPED or (step < 0 and token.text == ",") or token.text == "0"
            if not is_skipped or (step > 0 and token.cues & {"is", "and"} and not self._cues(at + 1) & _SKIPPED):
                break
            at += step
        return []

    def _listed(self, at: int, step: int) -> list[Term]:
        """The symbols of "X, Y and Z". In "X is fixed, and Y is random" the Y starts a clause of its own."""
        found: list[Term] = []
        while 0 <= at < len(self.tokens) and (variables := _variables(self.tokens[at])) and not self._is_value(at):
            if found and step > 0 and self._cues(at + 1) & {"is", "filler"}:
                break
            found += variables
            joints = 0
            while (
                0 <= at + step * (joints + 1) < len(self.tokens) and self.tokens[at + step * (joints + 1)].joins_a_list
            ):
                joints += 1
            if joints != 1:
                break
            at += 2 * step
        return found

    def _errors(self) -> list[Term]:
        return [sym(model.error.member, i) for model in self.found.regressions[:1]]

    def _states_a_model(self) -> bool:
        return any(each.span.start == self.extents.sentence.start for each in self.found.models[-1:])

    def _subjects(self, at: int) -> list[Term]:
        """A word that follows "is" is about what comes before it. Any other is about what follows it, if anything."""
        is_predicate = any("is" in each.cues for each in self.tokens[max(at - 4, 0) : at])
        before, after = self._nearest(at, -1), self._nearest(at, 1)
        return before or after if is_predicate else after or before

    def _read_properties(self, at: int, is_asserted: bool) -> None:
        """To be random or a matrix only makes a claim harder to prove, so even a hedged word counts."""
        words = [word for word in _PROPERTIES if word in self.tokens[at].cues]
        words = [word for word in words if is_asserted or word in ("random", "matrix")]
        for subject in self._subjects(at) if words and not self._cues(at + 1) & _MOMENTS else ():
            for word in words:
                self._remark(subject.data.bare, word, *law_extent(self.prose))

    def _read_laws(self, at: int) -> None:
        cues = self.tokens[at].cues
        if cues.isdisjoint({*_LAWS, *_MOMENTS, "homoskedastic"}):
            return
        subjects = self._nearest(at, -1) if cues & _MOMENTS else self._subjects(at)
        if not subjects and "observations" in self._cues(at + 1) and self._states_a_model():
            subjects = self._errors()  # As in "a linear model with independent observations".
        subjects = [each for each in subjects if not each.data.accents and all(arg.op == Op.INDEX for arg in each.args)]
        span, guessed_until = law_extent(self.prose)
        place = next((token.formula.maths.place() for token in self.tokens if token.formula), None)
        for assumption in self._assumptions(at, subjects) if subjects else ():
            self.found.add_assumption(
                AssumptionFact(span=span, guessed_until=guessed_until, place=place, assumption=assumption)
            )

    def _assumptions(self, at: int, subjects: Sequence[Term]) -> Iterator[Assumption]:
        cues = self.tokens[at].cues
        if cues & _MOMENTS:
            if (value := self._value_of_moment(at)) is not None:
                kind: Kind = "mean" if "mean" in cues else "variance"
                fitting = [each for each in subjects if value.free <= each.free and each.data not in value.names]
                yield from (Assumption(kind, (each,), value) for each in fitting)
            return
        if "homoskedastic" in cues and not _term(self.tokens[min(at + 1, len(self.tokens) - 1)]):
            yield from (
                Assumption("variance", (each,), sym(symbol(r"\sigma")) ** 2)
                for each in self._errors()
                if each in subjects
            )
        elif "homoskedastic" in cues and (value := _term(self.tokens[at + 1])) and not value.free:
            yield from (Assumption("variance", (each,), value) for each in subjects)
        is_between = "of" in self._cues(at + 1) and "identical" not in cues
        others = self._listed(at + 2, 1) if is_between else []
        for kind in _LAWS:
            if kind not in cues:
                continue
            if kind in ("independent", "uncorrelated"):
                pairs = [(a, b) for a in subjects for b in others] if is_between else [tuple(subjects)]
                yield from (fact for group in pairs for fact in _apart(kind, group))
            if not is_between:
                yield from (Assumption(kind, (each,)) for each in subjects if each.args or kind == "normal")

    def _value_of_moment(self, at: int) -> Term | None:
        following = self.tokens[at + 1] if at + 1 < len(self.tokens) else ProseToken()
        if "mean" in self.tokens[at].cues and (
            "zero" in self._cues(at - 1) | self._cues(at) | following.cues or following.text == "0"
        ):
            return ZERO
        value = _term(following)
        if value is None or following.is_relation or not has_value(value):
            return None
        return value**2 if "deviation" in self.tokens[at].cues else value


def _apart(kind: Kind, variables: Sequence[Term]) -> Iterator[Assumption]:
    """That different variables are independent, or uncorrelated."""
    distinct = tuple({each.data: each for each in variables}.values())
    if len(distinct) > 1 and kind == "independent":
        yield Assumption("unrelated", distinct)
    for k, a in enumerate(distinct if kind == "uncorrelated" else ()):
        yield from (Assumption("constraint", (b, a), equal(node(Op.COV, b, a), ZERO)) for b in distinct[:k])
