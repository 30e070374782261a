"""Cutting a document into sentences, blocks and passages, and its formulas into chains."""

import re
from dataclasses import dataclass, field

from derivations.latex import Chain, split
from derivations.notes.reading.cues import last_cues
from derivations.notes.reading.statements import Link, Side, Statement, Stretch
from derivations.notes.sources.document import Directive, Document, Mark, Maths, Prose

_FRAME = 7
_SEQUEL = 24
_LISTING = frozenset({"by definition", "asserting"})
# These only lay text out, so they end no hypothesis.
_LAYOUT = frozenset(
    {"list", "itemize", "enumerate", "description", "center", "minipage", "table", "columns", "column", "quote"}
)
# These carry on the block before them.
_SEQUELS = ("proof", "solution", "answer")
_RUN_IN = re.compile(
    r"\W*(example|exercise|problem|question|theorem|lemma|proposition|corollary|remark|ejemplo|ejercicio|teorema"
    r"|exemple|exercice|théorème|beispiel|aufgabe|satz)\s*(\d|[.:(])|\\question\b",
    re.IGNORECASE,
)
_PART = re.compile(r"[\s*_]*(?i:part )?\(?[a-h]\)|\\part\b")
_DECIMAL_COMMA = re.compile(r"\d,\d")
_BREAK = re.compile(
    r"(\n\s*\n|(?<!\b[a-z]\.[a-z])(?<!\bEq)(?<!\beq)(?<!\bvs)(?<!\bcf)[.!?。](?=\s+[^a-z\s]|\s*$|\s*\n\s*\n))"
)
_AND = re.compile(r"[\s,]*(and|or|y|et|e|und|и)?[\s,]*")
_ARROW = re.compile(r"\s*(⇒|⟹|⇔|=>)\s*")
_FULL_STOP = re.compile(r"\.(\s|\\[,;! ]|\\\\|\\(q?quad|square|blacksquare)|\\(end|label|tag)\{[^}]*\})*$")
STEP_SIGNS = frozenset({"=", ":=", "=:", "≡", "!=", "<", "<=", ">", ">=", "~"})


@dataclass
class Outline:
    statements: list[Statement] = field(default_factory=list)
    sentences: list[Stretch] = field(default_factory=list)
    # Each with the position from which it holds.
    directives: list[tuple[int, Directive]] = field(default_factory=list)
    # For each sentence, the paragraph, block and passage that it lies in.
    around: dict[Stretch, tuple[Stretch, Stretch, Stretch]] = field(default_factory=dict)


class _Cutter:
    def __init__(self) -> None:
        self.outline = Outline()
        self.statements = self.outline.statements
        self.section, self.passage = Stretch(0), Stretch(0)
        self.stem, self.blocks = self.passage, [Stretch(0)]
        self.closed = self.blocks[0]
        self.paragraph, self.sentence = Stretch(0), Stretch(0)
        self.clause = self.lead = ""
        self.last_lead = self.list_lead = ""
        self.after_display = self.blank_line = self.is_list_new = False
        self.open_sign: Link | None = None

    def new_sentence(self) -> None:
        self.sentence, self.clause, self.lead, self.last_lead = Stretch(len(self.statements)), "", "", ""
        self.after_display = self.blank_line = False

    def new_paragraph(self) -> None:
        self.paragraph = Stretch(len(self.statements))
        self.new_sentence()

    def extend(self) -> None:
        """Whatever is open reaches this far."""
        if self.sentence not in self.outline.around:
            self.outline.sentences.append(self.sentence)
            self.outline.around[self.sentence] = self.paragraph, self.blocks[-1], self.passage
        for stretch in (self.sentence, self.paragraph, self.passage, self.section, *self.blocks):
            stretch.end = len(self.statements)

    def mark(self, mark: Mark, written: str) -> None:
        """`written` is how it begins in the file, where an item shows its label."""
        here = len(self.statements)
        if mark.kind == "heading":
            self.blocks = self.blocks[:1] if self.passage.is_part and len(self.blocks) == 2 else self.blocks
            self.passage, self.blocks[0] = Stretch(here, title=mark.title), Stretch(here)
            self.section = self.section if mark.level == _FRAME else Stretch(here, title=mark.title)
        elif mark.name in _LAYOUT:
            self.list_lead, self.is_list_new = "", mark.kind == "begin"
            if mark.kind == "end" and mark.name == "list":
                self.new_paragraph()
            return
        elif mark.kind == "begin":
            is_sequel = any(word in f"{mark.name} {mark.title}".lower() for word in _SEQUELS)
            self.blocks.append(
                self.closed if is_sequel and self.closed.end == here else Stretch(here, title=mark.title)
            )
        elif mark.kind == "end" and len(self.blocks) > 1:
            self.closed = self.blocks.pop()
        # The items of a list may finish the sentence that opens it: "where: ...", "assume that: ...".
        if mark.kind != "item":
            self.list_lead = ""
        elif self.lead.rstrip().endswith(":") or (self.is_list_new and self.lead.rstrip().endswith("that")):
            self.list_lead = self.lead
        self.new_paragraph()
        self.lead, self.is_list_new = self.list_lead, False
        if mark.kind == "item" and not self.list_lead:
            self.run_in(written.removeprefix(r"\item").lstrip("["))

    def prose(self, text: str) -> None:
        for k, piece in enumerate(_BREAK.split(text)):
            if k % 2 == 0:
                self.words(piece)
            elif piece.strip():
                self.words(piece)
                self.new_sentence()
            else:
                self.blank_line = True

    def words(self, text: str) -> None:
        first = next((character for character in text if character.isalpha()), "")
        is_sequel = self.after_display and first.islower() and not _PART.match(text)
        if first and self.statements and len(self.statements[-1].sequel) < _SEQUEL:
            self.statements[-1].sequel += text[:_SEQUEL]
        if first and self.blank_line and not is_sequel:
            self.new_paragraph()
            self.run_in(text)
        elif first.isupper() and self.after_display:
            self.new_sentence()
        if first:
            self.after_display = self.blank_line = False
        self.say(text)

    def run_in(self, text: str) -> None:
        """ "Example 2." begins a passage; "(b)" begins a part of one, which shares the words of its stem."""
        here, is_part = len(self.statements), bool(_PART.match(text))
        if not (is_part or _RUN_IN.match(text)) or len(self.blocks) > 1 + self.passage.is_part:
            return
        self.stem = self.passage if not self.passage.is_part else self.stem
        self.passage = Stretch(here, title=self.section.title, stem=self.stem if is_part else None)
        self.blocks = [self.blocks[0], Stretch(here)] if is_part else [Stretch(here)]

    def say(self, text: str) -> None:
        if self.statements and self.statements[-1].sentence is self.sentence:
            self.statements[-1].after += text
        self.clause += text
        self.lead += text
        for stretch in (self.sentence, self.paragraph):
            stretch.words.append(text)
        self.extend()

    def formula(self, maths: Maths) -> None:
        if self.blank_line and not maths.display and not self.after_display:
            self.new_paragraph()
        self.blank_line = False
        for chain in split(maths.text):
            self.say("".join(f" {words.text} " for words in chain.before))
            self.chain(maths, chain)
            if chain.after:
                reason = "".join(f" {words.text} " for words in chain.after)
                self.statements[-1].after += reason
                self.sentence.words.append(reason)
        self.after_display = maths.display
        if _FULL_STOP.search(maths.text[-200:]):
            self.new_sentence()

    def chain(self, maths: Maths, chain: Chain) -> None:
        # A formula after "and" has the role of the one before it.
        same_role = _AND.fullmatch(self.lead) and chain.joint not in ("implies", "iff")
        joint = "implies" if _ARROW.fullmatch(self.clause) else chain.joint
        stretches = self.sentence, self.paragraph, self.blocks[-1], self.passage, self.section
        statement = Statement(len(self.statements), maths, joint, self.clause, *stretches)
        # After a bare comma, "if A, B" concludes B, but "let A, B" lists it.
        is_listed = chain.joint != "start" or self.lead.strip(" \n,") or last_cues(self.last_lead) & _LISTING
        statement.lead = self.last_lead if same_role and is_listed else self.lead
        statement.sides = [
            Side(maths, start, _closed(maths.text, start, end), tree, error)
            for start, end, tree, error in chain.sides
            if tree or error
        ]
        self.join(statement, chain)
        if (
            self.statements
            and self.statements[-1].links
            and not chain.signs
            and maths.display
            and not self.clause.strip()
        ):
            self.statements[-1].links[-1].may_run_on = chain.joint in ("start", "row")
        self.statements.append(statement)
        self.clause = ""
        if chain.signs:
            self.lead, self.last_lead = "", statement.lead
        else:
            self.lead += " # "
        for stretch in (self.sentence, self.paragraph):
            stretch.words.append(" # " if chain.signs else f" {maths.text[chain.start : chain.end][:40]} ")
        self.extend()

    def join(self, statement: Statement, chain: Chain) -> None:
        """Make its links. A sign at the edge of a display joins it to another."""
        sides, waiting, self.open_sign = list(statement.sides), self.open_sign, None
        text = statement.maths.text
        earlier = (
            waiting.statement if waiting and sides else self.continued(statement) if chain.sides[0].empty else None
        )
        statement.chain = earlier.chain if earlier else []
        left = statement.chain[-1] if statement.chain else None
        statement.chain += sides
        if waiting and earlier and not chain.sides[0].empty:
            waiting.right = sides[0]
        elif waiting and earlier:
            earlier.links.remove(waiting)
        if not chain.sides[0].empty:
            left = sides.pop(0)
        for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
            nothing = Side(statement.maths, sign.start, sign.start)
            right = nothing if side.empty else sides.pop(0)
            place = statement.maths.place(sign.start, sign.end)
            link = Link(statement, left or nothing, right, sign.op, sign.label, place)
            if sign.op in STEP_SIGNS:
                link.may_run_on = any(
                    _DECIMAL_COMMA.match(text, max(0, at)) for at in (right.end - 1, link.left.start - 2)
                )
                link.previous = next(reversed(statement.links or (earlier.links if earlier else [])), None)
                statement.links.append(link)
                self.open_sign = link if side.empty and sign is chain.signs[-1] else None
            left = right

    def continued(self, statement: Statement) -> Statement | None:
        """The chain that a leading sign carries on: the last display, or else the formula just before."""
        recent = [each for each in self.statements[-12:] if each.chain and each.section is statement.section]
        shown = [each for each in recent if each.maths.display and each.joint in ("start", "row", "implies", "iff")]
        if not statement.maths.display and len(statement.clause.split()) > (
            recent[-1].sentence is statement.sentence if recent else 0
        ):
            return None  # What it is equal to is named in words.
        is_adjacent = not statement.clause.strip() or not statement.maths.display
        if recent and is_adjacent and not recent[-1].maths.display and recent[-1].joint != "aside":
            return recent[-1]
        return (shown or recent)[-1] if recent else None


def _closed(tex: str, start: int, end: int) -> int:
    """Where a side ends, with the braces that close it."""
    for _ in range(tex.count("{", start, end) - tex.count("}", start, end)):
        end += tex.startswith("}", end)
    return end


def outline(document: Document) -> Outline:
    cutter = _Cutter()
    for piece in document.pieces:
        match piece:
            case Prose():
                cutter.prose(piece.text)
            case Maths():
                cutter.formula(piece)
            case Mark():
                cutter.mark(piece, document.sources[piece.place.path].raw[piece.place.start : piece.place.start + 16])
            case Directive():
                cutter.outline.directives.append((len(cutter.statements), piece))
    for sentence, (_, block, passage) in cutter.outline.around.items():
        for stretch in (block, passage):
            stretch.words += [*sentence.words, " "]
    return cutter.outline
