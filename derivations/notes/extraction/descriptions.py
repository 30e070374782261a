"""Record what a sentence says of its symbols in words: that they are independent, constant, or have a given mean.

A word counts only in a sentence that neither negates nor hedges, and only for the subject that stands next to it.
"""

from collections.abc import Iterator, Sequence
from itertools import product, takewhile

from derivations.notes.extraction.collector import FactCollector
from derivations.notes.extraction.prose import ProseToken, TokenisedSentence
from derivations.notes.extraction.qualifiers import is_about_errors_alone, is_limited, is_weakened
from derivations.notes.extraction.word_lists import Cue
from derivations.notes.facts import FOREVER, PropertyFact, SymbolProperty
from derivations.notes.parsing.parsed import Span
from derivations.notes.parsing.term_forms import has_value, variable_in
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Kind
from derivations.terms.symbol import symbol
from derivations.terms.term import ZERO, Term, equal, node, sym

_ASSUMPTION_CUES: tuple[Kind, ...] = ("independent", "identical", "uncorrelated", "normal")
_PROPERTY_CUES: tuple[SymbolProperty, ...] = (
    "constant",
    "random",
    "matrix",
    "symmetric",
    "idempotent",
    "orthogonal",
    "orthonormal",
    "triangular",
    "invertible",
    "binary",
)
_MOMENT_CUES = frozenset({"mean", "variance", "deviation"})
_SKIPPED_CUES = frozenset(
    {"filler", "is", "and", "zero", "homoskedastic", *_ASSUMPTION_CUES, *_PROPERTY_CUES, *_MOMENT_CUES}
)
_SUMS_OF_SQUARES = ("sse", "ssr", "rss", "ess")
_SIZES = ("n", "N", "p", "k", "m")


def record_descriptions(found: FactCollector, prose: TokenisedSentence) -> None:
    """Add to `found` what one sentence says of its symbols in words: "A is symmetric", "the errors are independent".

    A heading, or a sentence that negates or hedges, adds no assumption, and of such properties only "random" and
    "matrix". Also recorded are the symbols that words introduce, and which sum of squares a name such as SSR stands
    for.
    """
    _DescriptionReader(found, prose).read()


def _lone_term(token: ProseToken) -> Term | None:
    """Return the token's formula if it is one expression, or the subject of one such as u_i ~ N(0, 1) or u_i ∈ R."""
    formula = token.formula
    if formula is None or not formula.sides or any(link.sign != "~" for link in formula.links):
        return None
    return formula.sides[0].term


def variables_named_by(token: ProseToken) -> list[Term]:
    """Return the variables that a formula in a sentence names: [X, Y] for "X, Y", and [X_i] for "X_1, ..., X_n".

    Return [] if the token is a word, or any other formula.
    """
    if (term := _lone_term(token)) is None:
        return []
    items = term.args if term.op == Op.LIST and Op.DOTS not in term.ops else (term,)
    variables = [variable_in(item) or (item if item.op == Op.SYM else None) for item in items]
    return [each for each in variables if each] if all(variables) else []


class _DescriptionReader:
    """Reads the descriptions in one sentence. Each `at` is an index into its tokens."""

    def __init__(self, found: FactCollector, prose: TokenisedSentence) -> None:
        self.found, self.prose, self.tokens = found, prose, prose.tokens
        self.extents = prose.sentence.extents

    def read(self) -> None:
        """Record what each cue word and each introduced symbol of the sentence says."""
        is_asserted = self.prose.cues.isdisjoint({"not", "hedge"}) and not self.prose.sentence.is_heading
        for at, token in enumerate(self.tokens):
            if token.formula:
                self._read_introduction(at)
            elif token.cues & {"residual", "explained"}:
                self._read_sum_of_squares_name(at)
            elif token.cues:
                self._read_properties(at, is_asserted)
                if is_asserted:
                    self._read_assumptions(at)

    def _add_property(self, name: str, word: SymbolProperty, span: Span, guessed_until: int = 0) -> None:
        self.found.properties[name].append(PropertyFact(span=span, guessed_until=guessed_until, word=word))

    def _read_introduction(self, at: int) -> None:
        """Mark a symbol as "described" if words introduce it, as in "let M be the centring matrix"."""
        is_introduced = any(each.cues & {"define", "where"} for each in self.tokens[max(at - 3, 0) : at])
        word: SymbolProperty = (
            "least_squares" if "least_squares" in self.prose.cues and "fit" not in self.prose.topics else "described"
        )
        if is_introduced and not self.tokens[at].is_relation:
            for variable in variables_named_by(self.tokens[at]):
                self._add_property(
                    variable.data.bare, word, Span(self.extents.sentence.start, self.extents.division.end)
                )

    def _read_sum_of_squares_name(self, at: int) -> None:
        """Record which sum an abbreviation names, as in "the residual sum of squares (SSR)"."""
        word: SymbolProperty = "residual" if "residual" in self.tokens[at].cues else "explained"
        for token in (*self.tokens[at + 1 : at + 5], *reversed(self.tokens[max(at - 3, 0) : at])):
            term = token.formula.sides[0].term if token.formula and token.formula.sides else None
            name = term.data if term and term.op == Op.SYM else token.text
            if name.lower() in _SUMS_OF_SQUARES:
                self._add_property(name.upper(), word, Span(self.extents.paragraph.start, FOREVER))
                return

    def _is_value(self, at: int) -> bool:
        """True if the formula is no subject, but the μ of "with mean μ" or a size such as n × n."""
        term = _lone_term(self.tokens[at])
        is_size = term is not None and bool(term.names) and all(name in _SIZES for name in term.names)
        is_moment = at > 0 and not self.tokens[at - 1].cues.isdisjoint(_MOMENT_CUES)
        return is_moment or (is_size and (term is None or term.op != Op.SYM or "is" not in self._cues(at + 1)))

    def _cues(self, at: int) -> frozenset[Cue]:
        """Return the cues of the token at `at`, or none if that is outside the sentence."""
        return self.tokens[at].cues if 0 <= at < len(self.tokens) else frozenset()

    def _nearest_subjects(self, at: int, step: int) -> list[Term]:
        """Return the subjects next to a word, with only filler between. `step` is −1 for before and 1 for after."""
        at += step
        while 0 <= at < len(self.tokens):
            token = self.tokens[at]
            if "errors" in token.cues:
                return self._listed_variables(at + 1, 1) or self.found.errors
            if token.formula and not self._is_value(at):
                return self._listed_variables(at, step)
            is_skipped = (
                token.formula or token.cues & _SKIPPED_CUES or (step < 0 and token.text == ",") or token.text == "0"
            )
            if not is_skipped or (step > 0 and token.cues & {"is", "and"} and not self._cues(at + 1) & _SKIPPED_CUES):
                break
            at += step
        return []

    def _listed_variables(self, at: int, step: int) -> list[Term]:
        """Return the symbols of "X, Y and Z". In "X is fixed, and Y is random" the Y starts a clause of its own."""
        found: list[Term] = []
        while (
            0 <= at < len(self.tokens) and (variables := variables_named_by(self.tokens[at])) and not self._is_value(at)
        ):
            if found and step > 0 and self._cues(at + 1) & {"is", "filler"}:
                break
            found += variables
            if not self._joins_a_list(at + step) or self._joins_a_list(at + 2 * step):
                break
            at += 2 * step
        return found

    def _joins_a_list(self, at: int) -> bool:
        return 0 <= at < len(self.tokens) and self.tokens[at].joins_a_list

    def _states_a_model(self) -> bool:
        """True if this sentence has stated the latest model."""
        return any(each.span.start == self.extents.sentence.start for each in self.found.models[-1:])

    def _subjects(self, at: int) -> list[Term]:
        """Return what a word is said of: preferably what precedes it if it follows "is", and else what follows."""
        is_predicate = any("is" in each.cues for each in self.tokens[max(at - 4, 0) : at])
        before, after = self._nearest_subjects(at, -1), self._nearest_subjects(at, 1)
        return before or after if is_predicate else after or before

    def _read_properties(self, at: int, is_asserted: bool) -> None:
        """Record a word such as "constant". "Random" and "matrix" only make a proof harder, so they always count."""
        words = [word for word in _PROPERTY_CUES if word in self.tokens[at].cues]
        words = [word for word in words if is_asserted or word in ("random", "matrix")]
        if "orthogonal" in words and not self._is_said_of_one_matrix(at):
            return
        for subject in self._subjects(at) if words and not self._cues(at + 1) & _MOMENT_CUES else ():
            for word in words:
                self._add_property(subject.data.bare, word, *self.prose.assumption_scope)

    def _is_said_of_one_matrix(self, at: int) -> bool:
        """False where "orthogonal" relates two things, as in "A and B are orthogonal" or "A is orthogonal to B"."""
        if " " in self.tokens[at].text:  # As in "orthogonal matrices".
            return True
        has_columns = any("columns" in token.cues for token in self.tokens[max(at - 5, 0) : at + 2])
        return len(self._subjects(at)) == 1 and "of" not in self._cues(at + 1) and not has_columns

    def _read_assumptions(self, at: int) -> None:
        """Record the assumptions that a word such as "independent" or "mean" states of its subjects."""
        cues = self.tokens[at].cues
        if cues.isdisjoint({*_ASSUMPTION_CUES, *_MOMENT_CUES, "homoskedastic"}):
            return
        subjects = self._nearest_subjects(at, -1) if cues & _MOMENT_CUES else self._subjects(at)
        if not subjects and "observations" in self._cues(at + 1) and self._states_a_model():
            subjects = self.found.errors  # As in "a linear model with independent observations".
        if not subjects and (written := self._after_a_law(at)):
            subjects = written
        if not subjects and not self.prose.cues.isdisjoint({"population", "drawn"}):
            subjects = self._listed_sample()  # As in "X_1, ..., X_n are drawn from a population with mean μ".
        subjects = [each for each in subjects if not each.data.accents and all(arg.op == Op.INDEX for arg in each.args)]
        if not subjects:
            return
        if cues & _MOMENT_CUES:
            assumptions = self._moments(at, subjects)
        else:
            assumptions = [*self._common_variance(at, subjects), *self._distribution_words(at, subjects)]
        place = next((token.formula.maths.place() for token in self.tokens if token.formula), None)
        is_lesser = cues.isdisjoint(_MOMENT_CUES) and is_weakened(self.prose, at)
        for each in assumptions:
            is_qualified = is_lesser or (is_limited(self.prose, at) and not is_about_errors_alone(each))
            self.found.add_stated_assumptions([each], self.prose, place, is_qualified=is_qualified)
        if is_lesser and not is_limited(self.prose, at):
            self.found.add_stated_assumptions(self._mean_independence(at, subjects), self.prose, place)

    def _mean_independence(self, at: int, subjects: Sequence[Term]) -> Iterator[Assumption]:
        """Yield E[U | X] = E[U] if the words are "U is mean independent of X"."""
        if "independent" in self._cues(at) and "mean" in self._cues(at - 1) and "of" in self._cues(at + 1):
            for each, other in product(subjects, self._listed_variables(at + 2, 1)):
                yield Assumption("constraint", (each, other), equal(node(Op.E, each, other), node(Op.E, each)))

    def _after_a_law(self, at: int) -> list[Term]:
        """Return the subjects in words such as "independent N(0, σ²) errors", where a law stands between."""
        is_between = at + 2 < len(self.tokens) and self.tokens[at + 1].formula and "errors" in self._cues(at + 2)
        return self._nearest_subjects(at + 1, 1) if is_between and not self.tokens[at + 1].is_relation else []

    def _listed_sample(self) -> list[Term]:
        """Return, as a list, the X_i of the sentence's X_1, ..., X_n, if it lists just one sample."""
        lists = [token for token in self.tokens if (term := _lone_term(token)) and Op.DOTS in term.ops]
        return variables_named_by(lists[0]) if len(lists) == 1 else []

    def _moments(self, at: int, subjects: Sequence[Term]) -> list[Assumption]:
        """Return the assumptions in words such as "with mean μ" or "with variance σ²"."""
        kind: Kind = "mean" if "mean" in self.tokens[at].cues else "variance"
        if "several" in self.tokens[at].cues:
            return self._respective_moments(at, kind, subjects)
        if (value := self._value_of_moment(at)) is None:
            return []
        fitting = [each for each in subjects if value.free <= each.free and each.data not in value.names]
        return [Assumption(kind, (each,), value) for each in fitting]

    def _respective_moments(self, at: int, kind: Kind, subjects: Sequence[Term]) -> list[Assumption]:
        """Return the assumptions in "X and Y have variances a and b", where the values match the subjects in order."""
        values: list[Term] = []
        for token in takewhile(lambda each: each.formula or each.joins_a_list, self.tokens[at + 1 :]):
            if (term := None if token.is_relation else _lone_term(token)) is not None:
                values += term.args if term.op == Op.LIST else [term]
        written = [each for token in self.tokens[:at] for each in variables_named_by(token) if each in subjects]
        pairs = zip(dict.fromkeys(written), values, strict=False) if len(values) == len(set(written)) > 1 else ()
        return [Assumption(kind, (each,), value) for each, value in pairs if value.free <= each.free]

    def _common_variance(self, at: int, subjects: Sequence[Term]) -> list[Assumption]:
        """Return the assumptions in "with constant variance v". With no v, the errors are given σ²."""
        if "homoskedastic" not in self.tokens[at].cues:
            return []
        value = _lone_term(self.tokens[at + 1]) if at + 1 < len(self.tokens) else None
        if value is None:
            errors = [each for each in self.found.errors if each in subjects]
            return [Assumption("variance", (each,), sym(symbol(r"\sigma")) ** 2) for each in errors]
        return [] if value.free else [Assumption("variance", (each,), value) for each in subjects]

    def _distribution_words(self, at: int, subjects: Sequence[Term]) -> Iterator[Assumption]:
        """Yield the assumptions in "independent", "iid", "uncorrelated" or "normal", and in "independent of Z"."""
        cues = self.tokens[at].cues
        is_between = "of" in self._cues(at + 1) and cues.isdisjoint({"identical", "normal"})
        is_between = is_between and not self._introduces_a_moment(at + 1)
        others = self._listed_variables(at + 2, 1) if is_between else []
        if is_between and "independent" in cues and "all_others" in self._cues(at + 2):
            yield from (Assumption("unrelated", (each,)) for each in subjects)
        for kind in _ASSUMPTION_CUES:
            if kind not in cues:
                continue
            if kind in ("independent", "uncorrelated"):
                groups = [(a, b) for a in subjects for b in others] if is_between else [tuple(subjects)]
                yield from (fact for group in groups for fact in _unrelatedness(kind, group))
            if not is_between:
                yield from (Assumption(kind, (each,)) for each in subjects if each.args or kind == "normal")

    def _introduces_a_moment(self, at: int) -> bool:
        """True for the "with" of "uncorrelated with mean zero", which relates nothing to another variable."""
        words = takewhile(lambda each: each.cues & _SKIPPED_CUES and each.text != "the", self.tokens[at + 1 : at + 4])
        return "filler" in self._cues(at) and any(each.cues & {*_MOMENT_CUES, "homoskedastic"} for each in words)

    def _value_of_moment(self, at: int) -> Term | None:
        """Return the value that follows "mean" or "variance", or the square of one after "standard deviation"."""
        following = self.tokens[at + 1] if at + 1 < len(self.tokens) else ProseToken()
        if "mean" in self.tokens[at].cues and (
            "zero" in self._cues(at - 1) | self._cues(at) | following.cues or following.text == "0"
        ):
            return ZERO
        value = _lone_term(following)
        if value is None or following.is_relation or not has_value(value):
            return None
        return value**2 if "deviation" in self.tokens[at].cues else value


def _unrelatedness(kind: Kind, variables: Sequence[Term]) -> Iterator[Assumption]:
    """Yield the assumptions that different variables are independent, or uncorrelated, as `kind` says."""
    distinct = tuple({each.data: each for each in variables}.values())
    if len(distinct) > 1 and kind == "independent":
        yield Assumption("unrelated", distinct)
    for k, a in enumerate(distinct if kind == "uncorrelated" else ()):
        yield from (Assumption("constraint", (b, a), equal(node(Op.COV, b, a), ZERO)) for b in distinct[:k])
