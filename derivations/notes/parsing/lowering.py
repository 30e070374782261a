"""Turn each side of each formula into terms, in the notation of its section, and assemble the parsed document."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, starmap

from derivations import latex
from derivations.latex import LatexError, SyntaxNode, Vocabulary
from derivations.latex.index_ranges import with_layout
from derivations.latex.lowering.law_subscripts import law_subscripts
from derivations.latex.syntax.sign_labels import IN_DISTRIBUTION, LAW_SIGNS, LIMIT_SIGNS, as_law
from derivations.latex.tree import EMPTY, bold_letters, joined
from derivations.notes.parsing import vocabulary as notation
from derivations.notes.parsing.layouts import LayoutTracker, defines_a_forward_difference
from derivations.notes.parsing.outline import DraftChain, DraftFormula, DraftSentence, OpenSpan, outline
from derivations.notes.parsing.parsed import (
    EQUALITY_SIGNS,
    ChainLink,
    EnclosingSpans,
    InternalParseError,
    ParsedDocument,
    ParsedFormula,
    ParsedSide,
    SectionNotation,
    Sentence,
    Span,
)
from derivations.notes.parsing.term_forms import has_measured_decimal, is_formula_subject, is_number
from derivations.notes.sources.document import Maths, NotesDocument
from derivations.terms.operators import Op
from derivations.terms.term import ZERO

_STEP_SIGNS = EQUALITY_SIGNS | {"!=", "<", "<=", ">", ">=", "~", *LIMIT_SIGNS}
_DECIMAL_COMMA = re.compile(r"\d,\d")
_SECTION = EnclosingSpans._fields.index("section")


def parse_document(document: NotesDocument) -> ParsedDocument:
    """Parse a scanned document of notes into its sentences, its formulas as terms, and the steps a = b to check.

    Nothing is raised for bad LaTeX: the side of a relation that cannot be read holds its error.
    """
    draft = outline(document)
    by_section: defaultdict[OpenSpan, list[DraftFormula]] = defaultdict(list)
    for formula in draft.formulas:
        by_section[formula.sentence.spans[_SECTION]].append(formula)
    usage = _notation_usage(draft.formulas)
    general = notation.document_vocabulary(usage)
    if r"\Delta" in usage.letters and any(starmap(defines_a_forward_difference, usage.equations)):
        general = replace(general, names=general.names | {r"\Delta"})
    sentences = _finished_sentences(draft.sentences)
    formulas: list[ParsedFormula] = []
    layouts = LayoutTracker(usage.trees, general.size)
    outside_panels = _vocabulary_outside_panels(list(by_section.values()), usage) or general
    for layout, drafts in (run for section in by_section.values() for run in layouts.runs(section)):
        vocabulary = with_layout(general, layout) if layout else general if _has_periods(drafts) else outside_panels
        formulas += _section_formulas(drafts, sentences, vocabulary, sum(len(each.links) for each in formulas))
    terms = [side.term for formula in formulas for side in formula.sides if side.term]
    means = [part for term in terms if Op.MEAN in term.ops for part in term.walk() if part.op == Op.MEAN]
    return ParsedDocument(
        tuple(sentences.values()),
        {formula.position: formula for formula in formulas},
        tuple(link for formula in formulas for link in formula.links),
        tuple(draft.directives),
        general,
        Counter(name for term in terms for name in sorted(term.names)),
        Counter(name for part in means for name in sorted(part.args[0].names)),
    )


def _has_periods(drafts: Sequence[DraftFormula]) -> bool:
    """True if any of these formulas has t in a subscript."""
    trees = (side.tree for chain in _chains(drafts) for _, side in chain.sides if side.tree)
    subscripts = (part.children[1] for tree in trees for part in tree.walk() if part.kind == "script")
    return any(part.is_("letter", "t") for subscript in subscripts for part in subscript.walk())


def _vocabulary_outside_panels(
    sections: Sequence[Sequence[DraftFormula]], usage: notation.NotationUsage
) -> Vocabulary | None:
    """Return the notation of the sections with no periods, or None if the document has no panel.

    In those sections x_{i1} is a regressor, not the x_{it} of the first period, and t may be a statistic.
    """
    if not any(name.bare in ("x", "X") and name.below == "it" for name in usage.symbols):
        return None
    drafts = [formula for section in sections if not _has_periods(section) for formula in section]
    return notation.document_vocabulary(_notation_usage(drafts))


def _finished_sentences(drafts: Sequence[DraftSentence]) -> dict[DraftSentence, Sentence]:
    """Return the `Sentence` for each draft, now that the ends of its spans are known."""
    sentences: dict[DraftSentence, Sentence] = {}
    for draft in drafts:
        extents = EnclosingSpans(*[Span(span.start, span.end) for span in draft.spans])
        opening = sentences.get(draft.opening) if draft.opening else None
        sentences[draft] = Sentence(tuple(draft.parts), extents, draft.is_heading, draft.is_set_apart, opening)
    return sentences


def _chains(formulas: Sequence[DraftFormula]) -> list[DraftChain]:
    """Return the chains that these formulas belong to, each once and in order."""
    return list(dict.fromkeys(formula.chain for formula in formulas))


def _notation_usage(formulas: Sequence[DraftFormula]) -> notation.NotationUsage:
    """Return the syntax trees and the opening equations of these formulas, from which notation is learnt."""
    chains = _chains(formulas)
    trees = {
        of.maths.text[side.start : side.end]: side.tree for chain in chains for of, side in chain.sides if side.tree
    }
    equations = [
        (left, right)
        for chain in chains
        if chain.signs and chain.signs[0][1].op in EQUALITY_SIGNS
        if (left := chain.sides[0][1].tree) and (right := chain.sides[1][1].tree or left)
    ]
    return notation.NotationUsage(list(trees.values()), equations)


def _section_formulas(
    drafts: Sequence[DraftFormula], sentences: dict[DraftSentence, Sentence], general: Vocabulary, first_link: int
) -> Iterator[ParsedFormula]:
    """Yield the parsed formulas of one section. Its links are numbered on from `first_link`."""
    usage = _notation_usage(drafts)
    has_matrices = notation.uses_matrices(usage, general)
    vocabulary = notation.section_vocabulary(usage, general, has_matrices)
    reader, reader_of_laws = _SideReader(replace(vocabulary, law_subscripts=frozenset())), _SideReader(vocabulary)
    sides: defaultdict[DraftFormula, list[ParsedSide]] = defaultdict(list)
    links: defaultdict[DraftFormula, list[ChainLink]] = defaultdict(list)
    for chain in _chains(drafts):
        whole = (reader_of_laws if _has_several_laws(chain, vocabulary) else reader).chain(chain)
        for (formula, written), side in zip(chain.sides, whole, strict=True):
            if not written.empty:
                sides[formula].append(side)
        for chain_index, (formula, sign, may_be_incomplete) in enumerate(chain.signs):
            left, right = whole[chain_index : chain_index + 2]
            if _is_step(sign.op, left, right):
                place, is_cut = formula.maths.place(sign.start, sign.end), _is_cut_at_a_comma(left, right)
                link = ChainLink(
                    0, formula.position, sign.op, sign.label, place, whole, chain_index, may_be_incomplete or is_cut
                )
                links[formula].append(link)
    symbol_counts = Counter[str](
        name for each in sides.values() for side in each if side.term for name in sorted(side.term.names)
    )
    section, numbers = SectionNotation(reader.vocabulary, has_matrices, symbol_counts), count(first_link)
    for draft in drafts:
        own = tuple(replace(link, number=next(numbers)) for link in links[draft])
        extents = sentences[draft.sentence].extents
        yield ParsedFormula(draft.position, draft.maths, draft.joint, tuple(sides[draft]), own, extents, section)


def _has_several_laws(chain: DraftChain, vocabulary: Vocabulary) -> bool:
    """True if the chain takes moments or probabilities under more than one law, as E_0[X] = E_1[X] does."""
    parts = (part for _, side in chain.sides if side.tree for part in side.tree.walk())
    return len(vocabulary.law_subscripts) > 1 and len(law_subscripts(parts)) > 1


def _is_step(sign: str, left: ParsedSide, right: ParsedSide) -> bool:
    """True if a sign between these sides is a step to check. ≈ is one only before a number."""
    if sign == IN_DISTRIBUTION:
        return right.term is not None and Op.LAW in right.term.ops
    if sign != "≈":
        return sign in _STEP_SIGNS
    if left.term is None or right.term is None or not is_number(right.term):
        return False
    return is_number(left.term) or (is_formula_subject(left.term) and has_measured_decimal(right.term))


def _is_cut_at_a_comma(left: ParsedSide, right: ParsedSide) -> bool:
    """True if a comma that was taken to separate two formulas may be a decimal comma."""
    edges = (left.maths.text, left.start - 2), (right.maths.text, right.end - 1)
    return any(_DECIMAL_COMMA.match(text, max(0, at)) for text, at in edges)


def _value_in_label(label: SyntaxNode) -> SyntaxNode:
    """Return what a brace's label gives as a value, less any reason in words: 0 for "= 0 by assumption".

    A label with another sign, or with several, gives none, and the result is then EMPTY.
    """
    if label.kind != "relation":
        return label
    if len(label.children) > 3 or label.children[1].text not in EQUALITY_SIGNS:
        return EMPTY
    parts = label.children[-1].parts("product")
    return joined("product", parts[:-1]) if parts and parts[-1].kind == "text" else label.children[-1]


class _SideReader:
    """Turns written sides into terms under one vocabulary. Each distinct text is read only once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._known: dict[str, ParsedSide] = {}

    def chain(self, chain: DraftChain) -> tuple[ParsedSide, ...]:
        """Return the parsed sides of a chain."""
        signs = [sign.op for _, sign, _ in chain.signs]
        sides: list[ParsedSide] = []
        for k, (formula, written) in enumerate(chain.sides):
            side = self._side(formula.maths, written, is_distributed=k < len(signs) and signs[k] in LAW_SIGNS)
            equals_a_law = k > 0 and signs[k - 1] == "=" and (sides[-1].term or ZERO).op == Op.LAW
            if side.tree and k > 0 and (signs[k - 1] in LAW_SIGNS or equals_a_law):
                side = self._lowered(ParsedSide(side.maths, side.start, side.end, side.tree), as_law(side.tree))
            sides.append(side)
        return tuple(sides)

    def _side(self, maths: Maths, written: latex.DisplaySide, is_distributed: bool) -> ParsedSide:
        """Return one parsed side. `is_distributed` says that a ~ follows it."""
        start, end, tree, error = written
        # Take in the closing braces of any groups that the side has opened.
        for _ in range(maths.text.count("{", start, end) - maths.text.count("}", start, end)):
            if maths.text.startswith("}", end):
                end += 1
        if tree is None:
            return ParsedSide(maths, start, end, error=error)
        if is_distributed and tree.kind == "given":  # y | x ~ N(...) is read as the law of y, with x fixed.
            return self._lowered(ParsedSide(maths, start, end, tree), tree.children[0])
        tex = maths.text[start:end]
        if tex not in self._known:
            self._known[tex] = self._lowered(ParsedSide(maths, start, end, tree), tree)
            return self._known[tex]
        if self._known[tex].error:  # Its span is that of another place.
            return self._lowered(ParsedSide(maths, start, end, tree), tree)
        known = self._known[tex]
        return ParsedSide(maths, start, end, tree, None, known.readings, known.labels, known.bold)

    def _lowered(self, side: ParsedSide, tree: SyntaxNode) -> ParsedSide:
        """Return the side with the readings of `tree` filled in, or with the error that reading it raised."""
        try:
            readings = tuple(latex.readings(tree, self.vocabulary))
        except LatexError as error:
            return replace(side, error=error.with_traceback(None))
        except Exception as error:  # One formula must not cost the others.
            return replace(side, error=InternalParseError(repr(error), side.start, side.end))
        labels = []
        for body, label in readings[0].labels:
            with suppress(LatexError):
                labels.append((body, latex.lower(_value_in_label(label), self.vocabulary)))
        return ParsedSide(
            side.maths, side.start, side.end, side.tree, None, readings, tuple(labels), bold_letters(tree)
        )
