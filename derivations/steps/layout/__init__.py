"""Derivations as blocks of a document: the model and definitions first, the lemmas numbered, then the steps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from derivations.document import Block, Chain, Citation, Document, Heading, Inline, Line, Paragraph, Strong, Table
from derivations.errors import InputError
from derivations.steps.chapters import ALIASES, CHAPTERS
from derivations.steps.derivation import Derivation, Reason, Step, listed
from derivations.steps.layout.citations import Citations
from derivations.steps.layout.preamble import LemmaList, Preamble
from derivations.terms.operators import Op
from derivations.terms.printing import to_text
from derivations.terms.term import Term

DETAILS = ("full", "brief")
_CHAPTER_OF = {entry.name: part for part in CHAPTERS for entry in part.entries}
_ACTIVITY = "Fill in each blank line. The reason beside it says what to do."
_ALGEBRA = frozenset(
    {
        *("simplify", "rearrange", "reorder", "cancel", "factor", "multiply out", "use a common denominator"),
        *("split the fraction", "expand the sum", "multiply and divide by the same factor"),
        *("collect terms", "collect terms and factor", "equal terms cancel", "add and subtract equal terms"),
        *("sum term by term", "sum term by term, and rearrange", "combine the sums"),
        *("constants come out of the sum", "constants go inside the sum"),
    }
)
# What the title of a slide calls each part of an estimator's derivation.
_TOPICS = {"expectation": "mean", "bias": "bias", "variance": "variance", "mse": "MSE", "limit": "limit"}
# A formula of more characters than this is not put in the title of a slide.
_LONGEST_IN_A_TITLE = 36
_GUARANTEE = (
    "Every step is proved for all sample sizes at which it is defined, and each result is checked on exact samples."
)


def _folded(reasons: Sequence[Reason]) -> Reason:
    """Several reasons as one, in which only school algebra goes unnamed."""
    named = [("algebra",) if len(reason) == 1 and reason[0] in _ALGEBRA else reason for reason in reasons]
    *earlier, last = [reason for reason, _ in groupby(named)]
    if not earlier:
        return ("simplify",) if last == ("algebra",) else last
    return (*listed(earlier, ", "), ", then ", *last)


def fold_steps(steps: Sequence[Step]) -> list[Step]:
    """Return a brief version of the steps, in which each step that cites nothing is merged into the next one.

    A merged step lists the reasons of all its parts, with routine ones called "algebra". A step keeps its line if it
    cites an assumption or a lemma, is marked as a leap, is the last, or comes before a step that is no equation. So
    does an opening equation that is to be solved.
    """
    kept: list[Step] = []
    waiting: list[Step] = []
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        waiting.append(step)
        cites = bool(step.assumptions or step.lemmas or step.leap)
        if cites or following is None or following.sign != Op.EQ or (step.follows and not kept):
            reason = step.reason if len(waiting) == 1 else _folded([each.reason for each in waiting])
            kept.append(replace(step, left=step.left if step.follows else waiting[0].left, reason=reason))
            waiting = []
    return kept


def _in_words(conditions: Sequence[Term]) -> list[Reason]:
    """Return the side conditions, with those on the rank of a design as one sentence, which comes last."""
    formulas: list[Reason] = [(each,) for each in conditions if each.args[0].op != Op.DESIGN]
    return (
        formulas if len(formulas) == len(conditions) else [*formulas, ("the regressors are not perfectly collinear",)]
    )


def _unless_on_the_line(part: Inline, step: Step, reason: Sequence[Inline]) -> Inline:
    """Return a piece of the step's reason. A citation has nothing to recall if the step or its reason says it."""
    match part:
        case Citation(statement=[Term() as stated]):
            is_the_step = {*map(to_text, stated.args)} == {to_text(step.left), to_text(step.right)}
            return replace(part, statement=()) if is_the_step or stated in reason else part
    return part


def _lemma_list(preamble: bool, for_students: bool, names: bool) -> LemmaList:
    if not preamble:
        return "omitted"
    if for_students:
        return "allowed"
    return "named" if names else "plain"


class DerivationLayout:
    """Turns the derivations of one document into paragraphs and chains of equations, with shared citation numbers.

    `detail` is "full", or "brief" to merge routine steps. `blanks` leaves the middle lines empty for students to fill
    in. `handout` omits the line "To show: …". Without `preamble`, the model's assumptions and the cited results are not
    listed. With `names`, each cited result that is listed has its catalogue name beside it.
    """

    def __init__(
        self,
        detail: str = "full",
        blanks: bool = False,
        handout: bool = False,
        *,
        preamble: bool = True,
        names: bool = False,
    ) -> None:
        if detail not in DETAILS:
            raise InputError(f"the detail is {' or '.join(DETAILS)}, not {detail!r}")
        self._detail, self._blanks, self._handout = detail, blanks, handout
        self._states_model = preamble
        self._lemma_list = _lemma_list(preamble, for_students=handout or blanks, names=names)
        self._citations = Citations(lemmas_are_listed=preamble)
        self._preamble = Preamble(self._citations, self._lemma_list)
        self.words = self._citations.words

    def words_in(self, derivation: Derivation, reason: Reason) -> list[Inline]:
        """Return a justification or sentence of this derivation as printable text and maths.

        Each citation becomes its label in brackets, such as (A2), as the derivation's own model names it.
        """
        self._citations.derivation = derivation
        return self.words(reason)

    def steps(self, steps: Sequence[Step]) -> list[Step]:
        """Return the steps to print: all, or for the detail "brief" with those that cite nothing merged away."""
        return fold_steps(steps) if self._detail == "brief" else list(steps)

    def lay_out(self, derivations: Sequence[Derivation]) -> list[Block]:
        """Return the document blocks for these derivations: the assumptions, definitions and steps of each.

        One derivation ends with its side conditions. Several must all be named results of the catalogue, in its order;
        they are numbered, under the headings of their chapters.
        """
        if len(derivations) > 1:
            return list(self._numbered(derivations))
        (alone,) = derivations
        conditions = self.words(listed(_in_words(alone.conditions)))
        ending = [Paragraph(["This holds wherever ", *conditions, "."])] if conditions else []
        return [
            *self._model([alone]),
            *self.definitions_and_givens(alone, self._aim(alone)),
            *self._passages(alone),
            *ending,
        ]

    def setup(self, derivation: Derivation) -> list[Block]:
        """Return the blocks that come before the steps: the model, definitions, givens and cited results."""
        return [*self._model([derivation]), *self.definitions_and_givens(derivation)]

    def _model(self, derivations: Sequence[Derivation]) -> list[Block]:
        return list(self._preamble.model(derivations)) if self._states_model else []

    def definitions_and_givens(self, derivation: Derivation, aim: Iterable[Block] = ()) -> list[Block]:
        """Return the document blocks that state the derivation's definitions, given assumptions and cited results.

        The model's own assumptions are not included, nor are definitions that this layout has already stated. `aim` has
        blocks such as "To show: …", which are put just before the cited results. Any remarks on how the question was
        read come last.
        """
        remarks = [part for each in derivation.remarks for part in (" ", *self.words_in(derivation, each))][1:]
        conditions = [each for each in derivation.conditions if each.args[0].op != Op.DESIGN]
        stated = list(self._preamble.own(derivation, conditions, aim))
        return [*stated, Paragraph(remarks)] if remarks else stated

    def _numbered(self, derivations: Sequence[Derivation]) -> Iterator[Block]:
        """Yield results that cite each other, numbered, under the headings of their chapters."""
        for part, run in groupby(derivations, key=lambda each: _CHAPTER_OF[each.name]):
            members = list(run)
            yield Heading(part.title)
            # Each part can be read, and checked, alone.
            self._preamble = Preamble(self._citations, self._lemma_list)
            yield from self._model(members)
            for derivation in members:
                yield Heading(f"({self._citations.heading(derivation.name)}) {derivation.title}", 2, derivation.name)
                yield from [*self._preamble.own(derivation), *self.working(derivation)]

    def working(self, derivation: Derivation) -> Iterator[Block]:
        """Yield the blocks of the derivation's sentences and steps, without its model, definitions or side conditions.

        A named result opens with "To show:" and its statements, unless this is a handout.
        """
        yield from self._aim(derivation)
        yield from self._passages(derivation)

    def _aim(self, derivation: Derivation) -> Iterator[Block]:
        self._citations.derivation = derivation
        if derivation.about:
            yield Paragraph(self.words(derivation.about))
        if derivation.name and not self._handout:
            statements = self.words(listed((each,) for each in derivation.statements))
            yield Paragraph([Strong("To show:"), " ", *statements, "."], is_the_aim=True)

    def _passages(self, derivation: Derivation) -> Iterator[Block]:
        self._citations.derivation = derivation
        for passage in derivation.passages:
            if passage.words:
                yield Paragraph(self.words(passage.words), passage.leads, _TOPICS.get(passage.topic, ""))
            if passage.steps:
                yield Chain(list(self._lines(self.steps(passage.steps))))

    def _lines(self, steps: Sequence[Step]) -> Iterator[Line]:
        for at, step in enumerate(steps):
            carried = at > 0 and not step.follows and step.left is steps[at - 1].right
            # The student is given the way in, where it is long, and the end to reach.
            blank = self._blanks and (len(steps) > 3) <= at < len(steps) - 1 and not (step.follows and at == 0)
            left = None if carried else step.left
            reason = self.words(step.reason)
            reason = [_unless_on_the_line(part, step, reason) for part in reason]
            yield Line(left, step.right, reason, step.sign, blank, follows=step.follows and at > 0)


def blocks(derivation: Derivation, detail: str = "full", blanks: bool = False) -> list[Block]:
    """Return one derivation as document blocks, with its assumptions and steps but no heading.

    `detail` is "full" or "brief". `blanks` leaves the middle lines empty, for students to fill in.
    """
    return DerivationLayout(detail, blanks).lay_out([derivation])


def document(
    derivations: Sequence[Derivation],
    detail: str = "full",
    blanks: bool = False,
    *,
    preamble: bool = True,
    names: bool = False,
) -> Document:
    """Return a titled `Document` that sets out one derivation, or several catalogue results in the catalogue's order.

    `detail` is "full", or "brief" to merge routine steps. `blanks` leaves the middle lines empty for students to fill
    in. Without `preamble`, the model's assumptions and the cited results are not listed. With `names`, each cited
    result that is listed has its catalogue name beside it.
    """
    sheet = DerivationLayout(detail, blanks, preamble=preamble, names=names)
    title = "Least squares, step by step" if len(derivations) == len(_CHAPTER_OF) else derivations[-1].title
    opening = [_ACTIVITY] if blanks else ([_GUARANTEE] if len(derivations) > 1 else [])
    body = [*map(Paragraph, opening), *sheet.lay_out(derivations)]
    return Document(title, body, running_title=_running_title(derivations[-1]))


def _running_title(derivation: Derivation) -> list[Inline]:
    """Return what was asked, as a title for slides; nothing if its formula is too long for one."""
    parts: list[Inline] = [
        derivation.notation.written(part) if isinstance(part, Term) else str(part) for part in derivation.subject
    ]
    return parts if all(len(to_text(each)) <= _LONGEST_IN_A_TITLE for each in parts if isinstance(each, Term)) else []


def listing(derivations: Sequence[Derivation]) -> Document:
    """Return a document that lists the results' names and statements, by chapter."""
    tables: list[Block] = []
    for part, run in groupby(derivations, key=lambda each: _CHAPTER_OF[each.name]):
        tables += [
            Heading(part.title),
            Table(["name", "result"], [[each.name, each.statement] for each in run], align="ll"),
        ]
    others = [f"{alias} ({name})" for alias, (name, _) in ALIASES.items()]
    return Document("The named results", [*tables, Paragraph(f"Other names: {', '.join(others)}.")])
