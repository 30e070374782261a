"""Cutting a document into sentences, blocks and sections, and joining the chains that run over several displays."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derivations import latex
from derivations.notes.sources.document import Directive, Document, Mark, Maths, Prose

_SLIDE = 7
# These environments only lay text out.
_LAYOUT = frozenset(
    {"list", "itemize", "enumerate", "description", "center", "minipage", "table", "columns", "column", "quote"}
)
# What these state is meant for the text after them, too.
_LASTING = ("defin", "assum", "notation")
# These carry on the block before them.
_SEQUELS = ("proof", "solution", "answer")
# One word and a number, as in "Example 2." or "Aufgabe 3.1 (Titel)".
_RUN_IN_TITLE = re.compile(r"\W*[^\W\d]{4,}\s*\d+(\.\d+)*\s*([.:(]|$)|\\question\b")
_PART = re.compile(r"[\s*_]*(?i:part )?\(?[a-h]\)|\\part\b")
_BREAK = re.compile(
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
    """A span whose end is not known yet."""

    start: int
    end: int = 0


@dataclass(eq=False)
class DraftSentence:
    # The stretches that it lies in, in the order of `text.Extents`.
    stretches: tuple[OpenSpan, ...]
    is_heading: bool
    is_set_apart: bool
    opening: DraftSentence | None
    parts: list[str | int] = field(default_factory=list)


@dataclass(eq=False)
class DraftChain:
    """The sides of a chain, each with the formula that holds it."""

    sides: list[tuple[DraftFormula, latex.Side]] = field(default_factory=list)
    # Each sign with its formula, and whether one of its sides may not be all there.
    signs: list[tuple[DraftFormula, latex.Sign, bool]] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        """Whether it ends with a sign."""
        return bool(self.signs) and self.sides[-1][1].empty


@dataclass(eq=False)
class DraftFormula:
    position: int
    maths: Maths
    joint: str
    sentence: DraftSentence
    chain: DraftChain


@dataclass
class Outline:
    sentences: list[DraftSentence] = field(default_factory=list)
    formulas: list[DraftFormula] = field(default_factory=list)
    directives: list[tuple[int, Directive]] = field(default_factory=list)


class _Cutter:
    def __init__(self) -> None:
        self.outline = Outline()
        self.position = 0
        self.paragraph, self.passage, self.section = OpenSpan(0), OpenSpan(0), OpenSpan(0)
        self.divisions: list[tuple[int, OpenSpan]] = [(_SLIDE, OpenSpan(0))]
        # The first block is the passage's own; a part of an exercise and the environments follow it.
        self.blocks = [OpenSpan(0)]
        self.closed_block = self.blocks[0]
        # For each open environment, whether it is a lasting one.
        self.environments: list[bool] = []
        self.sentence: DraftSentence | None = None
        self.opening: DraftSentence | None = None
        self.in_part = self.in_heading = self.in_run_in = self.after_display = self.after_blank_line = False
        # The prose since the last formula; None once a cell, an item or a heading has come between.
        self.between: str | None = None

    def add(self, part: str | int) -> DraftSentence:
        if self.sentence is None:
            own = OpenSpan(self.position), self.paragraph, self.blocks[-1], self.passage, self.section
            is_set_apart = self.in_run_in or len(self.blocks) > 1
            self.sentence = DraftSentence((*own, self.divisions[-1][1]), self.in_heading, is_set_apart, self.opening)
            self.outline.sentences.append(self.sentence)
            self.position += 1
        self.sentence.parts.append(self.position if isinstance(part, int) else part)
        self.position += isinstance(part, int)
        for stretch in (*self.sentence.stretches, *self.blocks, *[each for _, each in self.divisions]):
            stretch.end = self.position
        return self.sentence

    def end_sentence(self) -> None:
        self.in_heading &= self.sentence is None
        self.sentence, self.after_display, self.after_blank_line = None, False, False

    def end_paragraph(self) -> None:
        self.end_sentence()
        self.paragraph = OpenSpan(self.position)

    def heading(self, mark: Mark) -> None:
        self.end_paragraph()
        here = self.position
        self.passage, self.blocks = OpenSpan(here), [OpenSpan(here), *self.blocks[1 + self.in_part :]]
        self.in_part = self.in_run_in = False
        self.in_heading = bool(mark.title.strip())
        if mark.level != _SLIDE:
            self.section = OpenSpan(here)
            self.divisions = [*[each for each in self.divisions if each[0] < mark.level], (mark.level, OpenSpan(here))]

    def mark(self, mark: Mark, written: str) -> None:
        """`written` is how the mark begins in the file, where an item shows its label."""
        if mark.name in _LAYOUT:
            # A title does not lead up to the items under it.
            self.opening = self.sentence if mark.kind == "begin" and not self.in_heading else None
            if mark.kind == "end" and mark.name == "list":
                self.end_paragraph()
            return None
        if mark.kind in ("begin", "end") and self.is_lasting(mark):
            return self.end_paragraph()
        if mark.kind == "item" and self.opening is None and (self.between or "").rstrip().endswith(":"):
            self.opening = self.sentence
        self.opening = self.opening if mark.kind == "item" else None
        self.between = None if mark.kind in ("item", "cell") else self.between
        if mark.kind == "heading":
            return self.heading(mark)
        if mark.kind == "begin":
            is_sequel = any(word in f"{mark.name} {mark.title}".lower() for word in _SEQUELS)
            is_next = self.closed_block.end == self.position
            self.blocks.append(self.closed_block if is_sequel and is_next else OpenSpan(self.position))
        elif mark.kind == "end" and len(self.blocks) > 1:
            self.closed_block = self.blocks.pop()
        self.end_paragraph()
        if mark.kind == "item" and self.opening is None:
            self.run_in(written.removeprefix(r"\item").lstrip("["))
        return None

    def is_lasting(self, mark: Mark) -> bool:
        """Whether it begins or ends a definition or an assumption. Only its beginning has the title that may say so."""
        if mark.kind == "end":
            return self.environments.pop() if self.environments else False
        words = [mark.name.lower(), *mark.title.lower().split()[:1]]
        self.environments.append(any(word.startswith(_LASTING) for word in words))
        return self.environments[-1]

    def run_in(self, text: str) -> None:
        """Begin a passage at "Example 2.", and a block at "(b)"."""
        if len(self.blocks) > 1 + self.in_part:
            return
        if _PART.match(text):
            self.blocks, self.in_part = [self.blocks[0], OpenSpan(self.position)], True
        elif _RUN_IN_TITLE.match(text):
            self.passage, self.blocks = OpenSpan(self.position), [OpenSpan(self.position)]
            self.in_part, self.in_run_in = False, True

    def prose(self, text: str) -> None:
        if self.between is not None:
            self.between += text[:200]
        for k, piece in enumerate(_BREAK.split(text)):
            if k % 2 == 0:
                self.words(piece)
            elif piece.strip():
                if self.sentence:
                    self.add(piece)
                self.end_sentence()
            else:
                self.after_blank_line = True

    def words(self, text: str) -> None:
        first = next(filter(str.isalpha, text), "")
        carries_on = self.after_display and first.islower() and not _PART.match(text)
        if first and self.after_blank_line and not carries_on:
            self.end_paragraph()
            self.run_in(text)
        elif first.isupper() and self.after_display:
            self.end_sentence()
        if first:
            self.after_display = self.after_blank_line = False
        if first or (self.sentence and text.strip()):
            self.add(text)

    def maths(self, maths: Maths) -> None:
        if self.after_blank_line and (self.in_heading or not (maths.display or self.after_display)):
            self.end_paragraph()
        self.after_blank_line = False
        for chain in latex.split(maths.text):
            for words in chain.before:
                self.add(words.text)
            self.formula(maths, chain)
            # Words after a row are its reason, and do not lead up to the next.
            if chain.after:
                reason = " ".join(words.text for words in chain.after)
                self.add("|" if _CITATION.search(reason) else f"{reason} |")
            self.between = ""
        self.after_display = maths.display
        if _FULL_STOP.search(maths.text[-200:]):
            self.end_sentence()

    def formula(self, maths: Maths, written: latex.Chain) -> None:
        joint = "implies" if _ARROW.fullmatch(self.between or "") else written.joint
        is_adjacent = self.between is not None and not self.between.strip()
        earlier = self.continued(maths, written, is_adjacent)
        if is_adjacent and maths.display and not (written.signs or earlier) and joint in ("start", "row"):
            self.break_last_link()
        sentence = self.add(self.position)
        formula = DraftFormula(self.position - 1, maths, joint, sentence, earlier or DraftChain())
        self.outline.formulas.append(formula)
        chain, sides = formula.chain, [(formula, side) for side in written.sides]
        if chain.is_open:
            chain.sides.pop()
            if written.sides[0].empty:  # One display ends with the sign, and the next repeats it.
                chain.signs.pop()
        chain.sides += sides[bool(earlier) and written.sides[0].empty :]
        is_far = bool(earlier) and not is_adjacent
        chain.signs += [(formula, sign, is_far and k == 0) for k, sign in enumerate(written.signs)]

    def break_last_link(self) -> None:
        """A display with no sign, straight after a chain, may be the rest of that chain's last side."""
        if self.outline.formulas and (signs := self.outline.formulas[-1].chain.signs):
            signs[-1] = *signs[-1][:2], True

    def continued(self, maths: Maths, written: latex.Chain, is_adjacent: bool) -> DraftChain | None:
        """The chain that this one carries on, because one of the two has a sign at its edge."""
        recent = [each for each in self.outline.formulas[-_LOOK_BACK:] if each.position >= self.section.start]
        if not recent or self.between is None:
            return None
        if recent[-1].chain.is_open and is_adjacent:
            return recent[-1].chain
        if not written.sides[0].empty:
            return None
        if is_adjacent and not recent[-1].maths.display:
            return recent[-1].chain
        shown = [each for each in recent if each.maths.display and each.joint in ("start", "row", "implies", "iff")]
        return shown[-1].chain if shown and (maths.display or is_adjacent) else None


def outline(document: Document) -> Outline:
    cutter = _Cutter()
    for piece in document.pieces:
        match piece:
            case Prose():
                cutter.prose(piece.text)
            case Maths():
                cutter.maths(piece)
            case Mark():
                cutter.mark(piece, document.sources[piece.place.path].raw[piece.place.start : piece.place.start + 16])
            case Directive():
                cutter.outline.directives.append((cutter.position, piece))
    return cutter.outline
