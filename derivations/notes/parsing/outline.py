"""Cut a document into sentences, blocks and sections, and join the chains that run over several displays."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derivations import latex
from derivations.notes.sources.document import Directive, Maths, NotesDocument, Prose, StructureMark

_SLIDE_LEVEL = 7
# These environments only lay text out.
_LAYOUT_ENVIRONMENTS = frozenset(
    {"list", "itemize", "enumerate", "description", "center", "minipage", "table", "columns", "column", "quote"}
)
# What these state is meant for the text after them, too.
_LASTING_ENVIRONMENTS = ("defin", "assum", "notation")
# These carry on the block before them.
_SEQUEL_ENVIRONMENTS = ("proof", "solution", "answer")
# One word and a number, as in "Example 2." or "Aufgabe 3.1 (Titel)".
_RUN_IN_TITLE = re.compile(r"\W*[^\W\d]{4,}\s*\d+(\.\d+)*\s*([.:(]|$)|\\question\b")
_EXERCISE_PART = re.compile(r"[\s*_]*(?i:part )?\(?[a-h]\)|\\part\b")
_SENTENCE_BREAK = re.compile(
    r"(\n\s*\n|。|(?<!\b[a-z]\.[a-z])(?<!\bEq)(?<!\beq)(?<!\bvs)(?<!\bcf)[.!?](?=\s+[^a-z\s]|\s*$|\s*\n\s*\n))"
)
# A reason that cites a label, as in "mean zero (A1)", says nothing new.
_CITATION = re.compile(r"\([A-Z]{1,3}\.?\d+[,)]")
_ARROW = re.compile(r"\s*(⇒|⟹|⇔|=>)\s*")
_FULL_STOP = re.compile(r"\.(\s|\\[,;! ]|\\\\|\\(q?quad|square|blacksquare)|\\(end|label|tag)\{[^}]*\})*$")
# How many formulas back a display that opens with a sign looks for its left side.
_LOOK_BACK = 12


@dataclass(eq=False)
class OpenSpan:
    """A mutable range of positions in a document, for a sentence, paragraph or section that is still being read.

    Positions number the sentences and formulas in reading order. `end` is exclusive, and grows as text is added.
    """

    start: int
    end: int = 0


@dataclass(eq=False)
class DraftSentence:
    """A sentence while the document is still being split up: its prose and formulas so far, and what encloses it."""

    # The spans that enclose it, in the order of `EnclosingSpans`.
    spans: tuple[OpenSpan, ...]
    is_heading: bool
    is_set_apart: bool
    opening: DraftSentence | None
    parts: list[str | int] = field(default_factory=list)


@dataclass(eq=False)
class DraftChain:
    """A chain of relations, such as a = b = c, while it is being collected, perhaps from several displays.

    Each side and each sign is kept with the formula that holds it.
    """

    sides: list[tuple[DraftFormula, latex.DisplaySide]] = field(default_factory=list)
    # Each sign with its formula, and whether one of its sides may not be all there.
    signs: list[tuple[DraftFormula, latex.RelationSign, bool]] = field(default_factory=list)

    @property
    def ends_with_a_sign(self) -> bool:
        """True if the chain so far ends in a relation sign with nothing after it, as "a = b =" does."""
        return bool(self.signs) and self.sides[-1][1].empty


@dataclass(eq=False)
class DraftFormula:
    """One formula of a document, with its position, sentence and chain, before its LaTeX is converted to terms."""

    position: int
    maths: Maths
    joint: str
    sentence: DraftSentence
    chain: DraftChain


@dataclass
class Outline:
    """The sentences, formulas and directives of a document, before any side is turned into a term."""

    sentences: list[DraftSentence] = field(default_factory=list)
    formulas: list[DraftFormula] = field(default_factory=list)
    directives: list[tuple[int, Directive]] = field(default_factory=list)


class _OutlineBuilder:
    """Takes the pieces of a document in order, and tracks which sentence, block and section each falls in."""

    def __init__(self) -> None:
        self.outline = Outline()
        self.position = 0
        self.paragraph, self.passage, self.section = OpenSpan(0), OpenSpan(0), OpenSpan(0)
        self.divisions: list[tuple[int, OpenSpan]] = [(_SLIDE_LEVEL, OpenSpan(0))]
        # The first block is the passage's own; a part of an exercise and the environments follow it.
        self.blocks = [OpenSpan(0)]
        self.closed_block = self.blocks[0]
        # For each open environment, whether it is a lasting one.
        self.environments: list[bool] = []
        self.sentence: DraftSentence | None = None
        self.opening: DraftSentence | None = None
        self.in_part = self.in_heading = self.in_run_in = self.after_display = self.after_blank_line = False
        # The prose since the last formula; None once a cell or an item has come between.
        self.between: str | None = None

    def add_part(self, part: str | int) -> DraftSentence:
        """Add prose, or a formula if `part` is a number, to the current sentence or a new one. Return that sentence."""
        if self.sentence is None:
            spans = OpenSpan(self.position), self.paragraph, self.blocks[-1], self.passage, self.section
            is_set_apart = self.in_run_in or len(self.blocks) > 1
            self.sentence = DraftSentence((*spans, self.divisions[-1][1]), self.in_heading, is_set_apart, self.opening)
            self.outline.sentences.append(self.sentence)
            self.position += 1
        if isinstance(part, int):
            self.sentence.parts.append(self.position)
            self.position += 1
        else:
            self.sentence.parts.append(part)
        for span in (*self.sentence.spans, *self.blocks, *[each for _, each in self.divisions]):
            span.end = self.position
        return self.sentence

    @property
    def environment_blocks(self) -> list[OpenSpan]:
        """The blocks of the open environments, without those of the passage and of an exercise's part."""
        return self.blocks[2:] if self.in_part else self.blocks[1:]

    def end_sentence(self) -> None:
        """End the current sentence, if there is one. A heading ends with its first sentence."""
        if self.sentence is not None:
            self.in_heading = False
        self.sentence, self.after_display, self.after_blank_line = None, False, False

    def end_paragraph(self) -> None:
        """End the current sentence, and begin a new paragraph."""
        self.end_sentence()
        self.paragraph = OpenSpan(self.position)

    def add_heading(self, mark: StructureMark) -> None:
        """Begin a new passage and, unless the heading is the title of a slide, a new section."""
        self.end_paragraph()
        here = self.position
        self.passage, self.blocks = OpenSpan(here), [OpenSpan(here), *self.environment_blocks]
        self.in_part = self.in_run_in = False
        self.in_heading = bool(mark.title.strip())
        if mark.level != _SLIDE_LEVEL:
            self.section = OpenSpan(here)
            self.divisions = [*[each for each in self.divisions if each[0] < mark.level], (mark.level, OpenSpan(here))]

    def add_mark(self, mark: StructureMark, written: str) -> None:
        """Take a heading, an item, a cell, or the beginning or end of an environment.

        `written` is how the mark begins in the file, where an item shows its label.
        """
        if mark.name in _LAYOUT_ENVIRONMENTS:
            # A sentence leads up to the items of a list that begins in it, but a title does not.
            self.opening = self.sentence if mark.kind == "begin" and not self.in_heading else None
            if mark.kind == "end" and mark.name == "list":
                self.end_paragraph()
        elif mark.kind in ("begin", "end") and self.track_environment(mark):
            self.end_paragraph()
        elif mark.kind == "item":
            self.add_item(written)
        else:
            self.opening = None
            if mark.kind == "heading":
                self.add_heading(mark)
            else:
                self.add_block_edge(mark)

    def add_item(self, written: str) -> None:
        """Begin an item of a list. Unless it completes a sentence, its label may begin a part of an exercise."""
        if self.opening is None and (self.between or "").rstrip().endswith(":"):
            self.opening = self.sentence
        self.between = None
        self.end_paragraph()
        if self.opening is None:
            self.begin_at_run_in_title(written.removeprefix(r"\item").lstrip("["))

    def add_block_edge(self, mark: StructureMark) -> None:
        """End the paragraph, and open or close a block at an environment. A proof reopens the block just before it."""
        if mark.kind == "cell":
            self.between = None
        elif mark.kind == "begin":
            is_sequel = any(word in f"{mark.name} {mark.title}".lower() for word in _SEQUEL_ENVIRONMENTS)
            is_next = self.closed_block.end == self.position
            self.blocks.append(self.closed_block if is_sequel and is_next else OpenSpan(self.position))
        elif mark.kind == "end" and len(self.blocks) > 1:
            self.closed_block = self.blocks.pop()
        self.end_paragraph()

    def track_environment(self, mark: StructureMark) -> bool:
        """Note that an environment begins or ends. Return True if what it states lasts, as a definition does."""
        if mark.kind == "end":
            return self.environments.pop() if self.environments else False
        words = [mark.name.lower(), *mark.title.lower().split()[:1]]
        self.environments.append(any(word.startswith(_LASTING_ENVIRONMENTS) for word in words))
        return self.environments[-1]

    def begin_at_run_in_title(self, text: str) -> None:
        """Begin a passage if the text opens like "Example 2.", or a block if it opens like "(b)"."""
        if self.environment_blocks:
            return
        if _EXERCISE_PART.match(text):
            self.blocks, self.in_part = [self.blocks[0], OpenSpan(self.position)], True
        elif _RUN_IN_TITLE.match(text):
            self.passage, self.blocks = OpenSpan(self.position), [OpenSpan(self.position)]
            self.in_part, self.in_run_in = False, True

    def add_prose(self, text: str) -> None:
        """Add a stretch of prose, ending a sentence at each full stop."""
        if self.between is not None:
            self.between += text[:200]
        for k, piece in enumerate(_SENTENCE_BREAK.split(text)):
            if k % 2 == 0:
                self.add_words(piece)
            elif piece.strip():
                if self.sentence:
                    self.add_part(piece)
                self.end_sentence()
            else:
                self.after_blank_line = True

    def add_words(self, text: str) -> None:
        """Add prose that has no sentence break. After a blank line or a display, it may begin a new sentence."""
        first = next(filter(str.isalpha, text), "")
        carries_on = self.after_display and first.islower() and not _EXERCISE_PART.match(text)
        if first and self.after_blank_line and not carries_on:
            self.end_paragraph()
            self.begin_at_run_in_title(text)
        elif first.isupper() and self.after_display:
            self.end_sentence()
        if first:
            self.after_display = self.after_blank_line = False
        if first or (self.sentence and text.strip()):
            self.add_part(text)

    def add_maths(self, maths: Maths) -> None:
        """Add each chain of a display or an inline formula, and the words that stand inside it."""
        if self.after_blank_line and (self.in_heading or not (maths.display or self.after_display)):
            self.end_paragraph()
        self.after_blank_line = False
        for chain in latex.split(maths.text):
            for words in chain.before:
                self.add_part(words.text)
            self.add_formula(maths, chain)
            # Words after a row are its reason, and do not lead up to the next.
            if chain.after:
                reason = " ".join(words.text for words in chain.after)
                self.add_part("|" if _CITATION.search(reason) else f"{reason} |")
            self.between = ""
        self.after_display = maths.display
        if _FULL_STOP.search(maths.text[-200:]):
            self.end_sentence()

    def add_formula(self, maths: Maths, written: latex.DisplayChain) -> None:
        """Add one written chain as a formula, joined to an earlier chain if it continues one."""
        joint = "implies" if _ARROW.fullmatch(self.between or "") else written.joint
        is_adjacent = self.between is not None and not self.between.strip()
        earlier = self.continued_chain(maths, written, is_adjacent)
        if is_adjacent and maths.display and not (written.signs or earlier) and joint in ("start", "row"):
            self.mark_last_link_incomplete()
        sentence = self.add_part(self.position)
        formula = DraftFormula(self.position - 1, maths, joint, sentence, earlier or DraftChain())
        self.outline.formulas.append(formula)
        chain, sides = formula.chain, [(formula, side) for side in written.sides]
        if chain.ends_with_a_sign:
            chain.sides.pop()
            if written.sides[0].empty:  # One display ends with the sign, and the next repeats it.
                chain.signs.pop()
        chain.sides += sides[1:] if earlier and written.sides[0].empty else sides
        is_far = bool(earlier) and not is_adjacent
        chain.signs += [(formula, sign, is_far and k == 0) for k, sign in enumerate(written.signs)]

    def mark_last_link_incomplete(self) -> None:
        """Note that the latest chain's last side may go on, in a display with no sign that follows it."""
        if self.outline.formulas and (signs := self.outline.formulas[-1].chain.signs):
            signs[-1] = *signs[-1][:2], True

    def continued_chain(self, maths: Maths, written: latex.DisplayChain, is_adjacent: bool) -> DraftChain | None:
        """Return the earlier chain that `written` continues, because one of them has a sign at its edge; or None."""
        recent = [each for each in self.outline.formulas[-_LOOK_BACK:] if each.position >= self.section.start]
        if not recent or self.between is None:
            return None
        if recent[-1].chain.ends_with_a_sign and is_adjacent:
            return recent[-1].chain
        if not written.sides[0].empty:
            return None
        if is_adjacent and not recent[-1].maths.display:
            return recent[-1].chain
        shown = [each for each in recent if each.maths.display and each.joint in ("start", "row", "implies", "iff")]
        return shown[-1].chain if shown and (maths.display or is_adjacent) else None


def outline(document: NotesDocument) -> Outline:
    """Split a scanned document into sentences, formulas and `betahat:` directives, numbered in reading order.

    A chain such as a = b = c that runs over several displays is joined up. No formula is converted to a term yet.
    """
    builder = _OutlineBuilder()
    for piece in document.pieces:
        match piece:
            case Prose():
                builder.add_prose(piece.text)
            case Maths():
                builder.add_maths(piece)
            case StructureMark():
                builder.add_mark(
                    piece, document.sources[piece.place.path].raw[piece.place.start : piece.place.start + 16]
                )
            case Directive():
                builder.outline.directives.append((builder.position, piece))
    return builder.outline
