"""Dealing a document's blocks onto slides, so that each slide fits and a chain is split only where it must be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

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
from derivations.output.documents.slides.measuring import (
    NOTE_SIZE,
    SlideSize,
    formula_height,
    lay_out_chain,
    text_height,
)
from derivations.terms.operators import Op
from derivations.terms.printing import to_latex
from derivations.terms.term import Term

# In ems: the space around each kind of block, an item's indent, a further line of a title, and a letter of a title.
_AFTER_PARAGRAPH, _AROUND_LIST, _ABOVE_NOTES = 0.5, 0.4, 0.9
_ITEM_INDENT, _TITLE_LINE, _LETTER_WIDTH = 2.2, 1.8, 0.5
# What counts against a way to deal the slides, beside each slide and the square of its empty share: a split list, a
# split chain, a slide with one line of a split chain, and steps that start under the assumptions and do not end there.
_EMPTINESS, _SPLIT_LIST, _SPLIT_CHAIN, _LONE_LINE, _SPLIT_AT_THE_START = 1.0, 0.4, 0.55, 1.5, 0.3
# And a conclusion that is not on the slide of its last step.
_PARTED_CONCLUSION = 2.5
_TALLEST_IN_A_TITLE = 1.9
_CONTINUED = " (continued)"
# A wider left side, in ems, is not repeated: the next slide starts from the last right side instead.
_WIDEST_REPEATED = 20
_REPEATED, _BEFORE = "from the last slide", "before"

SlideBlock = Paragraph | Items | Chain
_Place = tuple[int, int]


@dataclass(frozen=True)
class Slide:
    """One slide of a presentation: its title, and the paragraphs, lists and chains of equations under it."""

    title: Text
    blocks: Sequence[SlideBlock]

    @property
    def notes(self) -> list[Citation]:
        """The assumptions and results that this slide's steps cite, each once, to print at its foot.

        Assumptions come first.
        """
        return _notes(self.blocks)

    def overlays(self) -> list[int]:
        """Return, for each block of the slide, the number of the click at which it is first shown, counting from 1.

        A slide is revealed in stages, which beamer calls overlays. Each line of a chain of equations has its own, and
        the chain's number is that of its first line. Text before the first chain is shown from the start. Text after a
        chain appears at the next stage, with the first line of the next chain if there is one.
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


@dataclass(frozen=True, eq=False)
class _Passage:
    """A list or a chain, with the paragraphs that must be on the slide of its start; or a paragraph alone."""

    before: Sequence[Paragraph]
    body: Items | Chain | None

    @property
    def blocks(self) -> list[SlideBlock]:
        return [*self.before, *([self.body] if self.body else [])]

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
        return _Passage(self.before, first), _Passage((), rest)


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
    title: Text = document.running_title or document.title or _subject(document.blocks)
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
    return ["Working out ", left] if left is not None and text_width(left) < 12 and _is_flat(left) else "Derivation"


def _is_flat(formula: Term) -> bool:
    """True if the formula is no taller than a simple fraction, and so fits in the line of a title."""
    return formula_height(to_latex(formula), display=False) <= _TALLEST_IN_A_TITLE


def _joined(texts: Sequence[Text], separator: str) -> list[Inline]:
    return [part for text in texts for part in (separator, *inlines(text))][1:]


def _passages(blocks: Sequence[SlideBlock]) -> list[_Passage]:
    """Group the blocks. A list or chain takes the paragraph before it, and any from one that opens it onwards."""
    passages: list[_Passage] = []
    waiting: list[Paragraph] = []
    for block in blocks:
        if isinstance(block, Paragraph):
            waiting.append(block)
            if block.is_the_aim:
                passages += [_Passage([each], None) for each in waiting]
                waiting = []
            continue
        start = next((at for at, each in enumerate(waiting) if _opens(each)), max(len(waiting) - 1, 0))
        passages += [*[_Passage([each], None) for each in waiting[:start]], _Passage(waiting[start:], block)]
        waiting = []
    return [*passages, *[_Passage([each], None) for each in waiting]]


def _opens(paragraph: Paragraph) -> bool:
    """True if the paragraph belongs with what follows: it says so, or has bold words such as "The model"."""
    return paragraph.leads or any(isinstance(part, Strong) for part in inlines(paragraph.text))


def _slides(title: Text, blocks: Sequence[SlideBlock], size: SlideSize) -> Iterator[Slide]:
    """Yield the slides for the blocks under one heading.

    A slide after the first has the title up to any colon, and then its topics, or else "(continued)".
    """
    short = title.partition(": ")[0] if isinstance(title, str) else title
    topics = {block.topic for block in blocks if isinstance(block, Paragraph)} - {""}
    ending = f": {', '.join(sorted(topics, key=len)[-3:])}" if topics else _CONTINUED

    def under(heading: Text) -> SlideSize:
        lines = int(text_width(heading) / _LETTER_WIDTH // size.title_letters)
        is_tall = not all(_is_flat(part) for part in inlines(heading) if isinstance(part, Term))
        has_formula = any(isinstance(part, Term) for part in inlines(heading))
        return replace(size, height=size.height - _TITLE_LINE * (lines + is_tall + 0.3 * has_formula))

    topic = ""
    for at, filled in enumerate(_dealt(_passages(blocks), under(title), under([*inlines(short), ending]))):
        carried = [] if isinstance(filled[0], Paragraph) else [topic]
        own = [each for each in (*carried, *[p.topic for p in filled if isinstance(p, Paragraph)]) if each]
        topic = own[-1] if own else topic
        said = f": {', '.join(dict.fromkeys(own))}" if own else _CONTINUED
        yield Slide([*inlines(short), said] if at else title, _pointing_back(filled))


def _dealt(passages: Sequence[_Passage], first: SlideSize, later: SlideSize) -> list[list[SlideBlock]]:
    """Return the blocks of each slide, broken where that leaves the fewest and fullest slides and the fewest splits.

    `first` is the room on the first slide, and `later` that on the others.
    """
    # A place is a passage's number, and how many of its items or lines are on earlier slides.
    places = [(at, done) for at, each in enumerate(passages) for done in range(max(each.length, 1))]
    places.append((len(passages), 0))
    best: dict[_Place, tuple[float, list[list[SlideBlock]]]] = {places[0]: (0.0, [])}
    height_of = cache(lambda part: _height(part.blocks, later))
    for number, start in enumerate(places[:-1]):
        size, (so_far, slides) = later if number else first, best[start]
        for end in places[number + 1 :]:
            parts = _between(passages, start, end)
            slide = [block for part in parts for block in part.blocks]
            share = (sum(map(height_of, parts)) + _height_of_notes(slide, size)) / size.height
            if is_overfull := share > 1:
                if end != places[number + 1]:
                    break
                slide = (alone := _without_repetition(parts[0])).blocks
                share = (height_of(alone) + _height_of_notes(slide, size)) / size.height
            cost = so_far + 1 + (_EMPTINESS * (1 - share) ** 2 if share <= 1 else _LONE_LINE * share)
            cost += _cost_of_break(passages, end, slide)
            if end not in best or cost <= best[end][0]:
                best[end] = cost, [*slides, slide]
            if is_overfull:
                break
    return best[places[-1]][1]


def _between(passages: Sequence[_Passage], start: _Place, end: _Place) -> list[_Passage]:
    """Return the passages, or parts of them, from one place up to another."""
    parts = list(passages[start[0] : end[0]])
    if end[1]:
        parts.append(passages[end[0]].split(end[1])[0])
    if start[1]:
        parts[0] = parts[0].split(start[1])[1]
    return parts


def _cost_of_break(passages: Sequence[_Passage], place: _Place, slide: Sequence[SlideBlock]) -> float:
    """Return how much it counts against a slide with these blocks that it ends at this place."""
    at, done = place
    if not done:
        is_a_comment = at < len(passages) and passages[at].body is None
        follows_steps = any(isinstance(block, Chain) for block in slide)
        return (_PARTED_CONCLUSION if follows_steps else _SPLIT_LIST) if is_a_comment else 0.0
    lone = _LONE_LINE * ((done == 1) + (done == passages[at].length - 1))
    if isinstance(passages[at].body, Items):
        return _SPLIT_LIST + lone
    return _SPLIT_CHAIN + lone + _SPLIT_AT_THE_START * any(isinstance(block, Items) for block in slide)


def _height(blocks: Sequence[SlideBlock], size: SlideSize) -> float:
    """Return an estimate of the height of these blocks."""
    height = 0.0
    for block in blocks:
        if isinstance(block, Paragraph):
            height += text_height(block.text, size.width) + _AFTER_PARAGRAPH
        elif isinstance(block, Items):
            items = [text_height(item, size.width - _ITEM_INDENT) + size.after_item for item in block.items]
            height += sum(items) + _AROUND_LIST
        else:
            height += lay_out_chain(block.lines, size).height + size.around_chain
    return height


def _height_of_notes(blocks: Sequence[SlideBlock], size: SlideSize) -> float:
    """Return an estimate of the height of the notes on what these blocks cite."""
    notes: list[Inline] = [part for note in _notes(blocks) for part in (f"({note.text}) ", *note.statement, ";   ")]
    return _ABOVE_NOTES + text_height(["Recall ", *notes], size.width, NOTE_SIZE) if notes else 0.0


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
