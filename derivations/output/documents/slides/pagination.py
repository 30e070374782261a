"""Dealing a document's blocks onto slides, so that each slide fits and a chain is split only where it must be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derivations.document import (
    Block,
    Chain,
    Citation,
    Document,
    Heading,
    Inline,
    Items,
    Line,
    Paragraph,
    Strong,
    Table,
    Text,
    inlines,
)
from derivations.output.documents.latex import text_width
from derivations.output.documents.slides.measuring import NOTE_SIZE, SlideSize, set_chain, text_height
from derivations.terms.operators import Op

# In ems: the space around each kind of block, an item's indent, a further line of a title, and a letter of a title.
_AFTER_PARAGRAPH, _AROUND_LIST, _AFTER_ITEM, _AROUND_CHAIN, _ABOVE_NOTES = 0.5, 0.4, 0.3, 0.8, 1.1
_ITEM_INDENT, _TITLE_LINE, _LETTER_WIDTH = 2.2, 1.8, 0.5
# A slide that is filled to less than this share is not left for the sake of keeping a chain whole.
_NEARLY_EMPTY = 0.2
_CONTINUED = " (continued)"
# A wider left side, in ems, is not repeated: the next slide starts from the last right side instead.
_WIDEST_REPEATED = 20
_REPEATED, _BEFORE = "from the last slide", "before"

SlideBlock = Paragraph | Items | Chain


@dataclass(frozen=True)
class Slide:
    """A title, and the blocks under it."""

    title: Text
    blocks: Sequence[SlideBlock]

    @property
    def notes(self) -> list[Citation]:
        """The assumptions and results that this slide's steps cite, each once, to print at its foot.

        Assumptions come first.
        """
        return _notes(self.blocks)

    def overlays(self) -> list[int]:
        """Return, for each block, the number of the overlay on which it appears, or on which its first line does.

        Each step has an overlay of its own. Text that follows a chain appears with the next step, if there is one.
        """
        numbers: list[int] = []
        current = 1
        for at, block in enumerate(self.blocks):
            opens_the_steps = at > 0 and not any(isinstance(each, Chain) for each in self.blocks[:at])
            if isinstance(block, Chain) and opens_the_steps:
                current += 1
            numbers.append(current)
            if isinstance(block, Chain):
                current += len(block.lines)
        return numbers


@dataclass(frozen=True)
class _Passage:
    """A list or a chain, with the paragraphs that must be on the slide of its start and on that of its end."""

    before: Sequence[Paragraph]
    body: Items | Chain | None
    after: Sequence[Paragraph] = ()

    @property
    def blocks(self) -> list[SlideBlock]:
        return [*self.before, *([self.body] if self.body else []), *self.after]

    @property
    def length(self) -> int:
        """The number of its items or lines."""
        if self.body is None:
            return 0
        return len(self.body.lines if isinstance(self.body, Chain) else self.body.items)

    def split(self, count: int) -> tuple["_Passage", "_Passage"]:
        """Return a passage of the first `count` items or lines, and one that takes up from there."""
        first: Items | Chain
        rest: Items | Chain
        if isinstance(self.body, Chain):
            lines = self.body.lines
            first, rest = Chain(lines[:count]), Chain(_taken_up(lines[:count], lines[count:]))
        else:
            items = self.body.items if self.body else ()
            first, rest = Items(items[:count]), Items(items[count:])
        return _Passage(self.before, first), _Passage((), rest, self.after)


def _taken_up(shown: Sequence[Line], rest: Sequence[Line]) -> list[Line]:
    """Return the rest of a chain for a new slide, after a line that says where the last slide left off."""
    last = shown[-1]
    if rest[0].left is not None and not rest[0].follows:
        return list(rest)
    start = max(at for at, line in enumerate(shown) if line.left is not None)
    subject = shown[start].left
    if rest[0].left is None and not last.blank and subject is not None and text_width(subject) > _WIDEST_REPEATED:
        return [replace(rest[0], left=last.right), *rest[1:]]
    signs = {line.sign for line in shown[start:]} - {Op.EQ}
    # After both ≤ and <, say, no one sign is sure to join the two ends, so the last step is shown again as it was.
    left, sign = (shown[-2].right, last.sign) if len(signs) > 1 else (subject, next(iter(signs), last.sign))
    return [Line(left, last.right, _REPEATED, sign, last.blank), *rest]


def _without_repetition(passage: _Passage) -> _Passage:
    """Return the passage without the line that repeats the last slide, for when there is no room for it."""
    if not isinstance(passage.body, Chain) or passage.body.lines[0].reason != _REPEATED:
        return passage
    repeated, step, *rest = passage.body.lines
    left = step.left or (repeated.left if repeated.sign == Op.EQ or repeated.blank else repeated.right)
    sign = repeated.sign if repeated.blank and step.left is None and step.sign == Op.EQ else step.sign
    return replace(passage, body=Chain([replace(step, left=left, sign=sign), *rest]))


def paginate(document: Document, size: SlideSize) -> Iterator[Heading | Slide]:
    """Yield the document's headings, each followed by the slides of what stands under it.

    A single step or paragraph that is too tall for any slide gets one to itself. Only text, lists, chains and tables
    are shown; a table becomes a list of its rows.
    """
    title: Text = document.title or _subject(document.blocks)
    blocks: list[SlideBlock] = []
    for block in document.blocks:
        if isinstance(block, Heading):
            yield from _slides(title, blocks, size)
            yield block
            title, blocks = block.text, []
        elif isinstance(block, Table):
            blocks.append(Items([_joined(row, ": ") for row in [*block.rows, *block.footer]]))
        elif isinstance(block, SlideBlock):
            blocks.append(block)
    yield from _slides(title, blocks, size)


def _subject(blocks: Sequence[Block]) -> Text:
    """Return a title for a document that has none: what its last chain works out, if that is short."""
    left = next((block.lines[0].left for block in reversed(blocks) if isinstance(block, Chain)), None)
    return ["Working out ", left] if left is not None and text_width(left) < 12 else "Derivation"


def _joined(texts: Sequence[Text], separator: str) -> list[Inline]:
    return [part for text in texts for part in (separator, *inlines(text))][1:]


def _passages(blocks: Sequence[SlideBlock]) -> list[_Passage]:
    """Group the blocks. A list or chain takes the paragraph before it, and any from a bold "To show" onwards."""
    passages: list[_Passage] = []
    waiting: list[Paragraph] = []
    for block in blocks:
        if isinstance(block, Paragraph):
            waiting.append(block)
            continue
        bold = [at for at, each in enumerate(waiting) if any(isinstance(part, Strong) for part in inlines(each.text))]
        start = bold[-1] if bold else max(len(waiting) - 1, 0)
        passages += [*[_Passage([each], None) for each in waiting[:start]], _Passage(waiting[start:], block)]
        waiting = []
    if passages:
        passages[-1] = replace(passages[-1], after=waiting[:1])
        waiting = waiting[1:]
    return [*passages, *[_Passage([each], None) for each in waiting]]


def _slides(title: Text, blocks: Sequence[SlideBlock], size: SlideSize) -> Iterator[Slide]:
    """Yield the slides for the blocks under one heading."""
    title_lines = int(text_width([*inlines(title), _CONTINUED]) / _LETTER_WIDTH // size.title_letters)
    size = replace(size, height=size.height - _TITLE_LINE * title_lines)
    for at, filled in enumerate(_filled(_passages(blocks), size)):
        yield Slide([*inlines(title), _CONTINUED] if at else title, _pointing_back(filled))


def _filled(passages: Sequence[_Passage], size: SlideSize) -> Iterator[list[SlideBlock]]:
    """Yield the blocks of each slide in turn."""
    slide: list[SlideBlock] = []
    waiting = list(reversed(passages))
    while waiting:
        passage = waiting.pop()
        if _fits([*slide, *passage.blocks], size):
            slide += passage.blocks
            continue
        count = _most_that_fit(slide, passage, size)
        nearly_empty = _height(slide, size) < _NEARLY_EMPTY * size.height
        # The steps start on a slide of their own, rather than under the assumptions.
        opens_the_steps = isinstance(passage.body, Chain) and not any(isinstance(each, Chain) for each in slide)
        better_afresh = count < 3 or opens_the_steps or _fits(passage.blocks, size)
        if slide and (count < 2 or (better_afresh and not nearly_empty)):
            waiting.append(passage)
        else:
            if count < 2:
                passage, count = _without_repetition(passage), 1
            first, *rest = passage.split(count) if count < passage.length else (passage,)
            slide += first.blocks
            waiting += rest
        yield slide
        slide = []
    if slide:
        yield slide


def _most_that_fit(slide: Sequence[SlideBlock], passage: _Passage, size: SlideSize) -> int:
    """Return how many of the passage's first items or lines to put on the slide, leaving at least one for the next."""
    count = 0
    while count + 1 < passage.length and _fits([*slide, *passage.split(count + 1)[0].blocks], size):
        count += 1
    leaves_one_alone = count == passage.length - 1 and count > 3
    return count - 1 if leaves_one_alone else count


def _fits(blocks: Sequence[SlideBlock], size: SlideSize) -> bool:
    return _height(blocks, size) <= size.height


def _height(blocks: Sequence[SlideBlock], size: SlideSize) -> float:
    """Return an estimate of the height of these blocks, with the notes on what they cite."""
    height = 0.0
    for block in blocks:
        if isinstance(block, Paragraph):
            height += text_height(block.text, size.width) + _AFTER_PARAGRAPH
        elif isinstance(block, Items):
            items = [text_height(item, size.width - _ITEM_INDENT) + _AFTER_ITEM for item in block.items]
            height += sum(items) + _AROUND_LIST
        else:
            height += set_chain(block.lines, size).height + _AROUND_CHAIN
    notes: list[Inline] = [part for note in _notes(blocks) for part in (f"({note.text}) ", *note.statement, ";   ")]
    return height + (_ABOVE_NOTES + text_height(["Recall ", *notes], size.width, NOTE_SIZE) if notes else 0.0)


def _pointing_back(blocks: Sequence[SlideBlock]) -> list[SlideBlock]:
    """Return a slide's blocks with "before" for each "above" whose chain does not start on this slide."""
    shown = {line.left for block in blocks if isinstance(block, Chain) for line in block.lines}

    def relabelled(part: Inline) -> Inline:
        is_elsewhere = isinstance(part, Citation) and part.above is not None and part.above not in shown
        return Citation(_BEFORE, part.statement) if isinstance(part, Citation) and is_elsewhere else part

    def of_line(line: Line) -> Line:
        return line if isinstance(line.reason, str) else replace(line, reason=[*map(relabelled, inlines(line.reason))])

    return [Chain([*map(of_line, block.lines)]) if isinstance(block, Chain) else block for block in blocks]


def _notes(blocks: Sequence[SlideBlock]) -> list[Citation]:
    reasons = [line.reason for block in _pointing_back(blocks) if isinstance(block, Chain) for line in block.lines]
    cited = [part for reason in reasons for part in inlines(reason) if isinstance(part, Citation) and part.statement]
    cited = [each for each in cited if each.above is None]
    distinct = {(note.text, *note.statement): note for note in cited}
    return sorted(distinct.values(), key=lambda note: (not note.is_assumption, len(note.text), note.text))
