"""The base of every format's scanner: it collects prose, formulas, marks and directives, and includes files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast

from derivations.errors import InputError
from derivations.notes.sources import directives, limits, project
from derivations.notes.sources.buffers import BufferBuilder, InputStack, TextBuffer
from derivations.notes.sources.conditionals import Conditionals
from derivations.notes.sources.document import (
    Directive,
    FileProblem,
    MarkKind,
    Maths,
    NotesDocument,
    Prose,
    StructureMark,
)
from derivations.notes.sources.files import UnreadableError, read_source
from derivations.notes.sources.formulas import FormulaSyntax, ScannedFormula, read_formula, without_groups
from derivations.notes.sources.macros import Macros
from derivations.notes.sources.places import SourceFile
from derivations.notes.sources.settings import unknown_name_message, validate_setting

CLOSERS = {"$": "$", "$$": "$$", r"\[": r"\]", r"\(": r"\)"}
_CONTINUED = re.compile(r"\((continued|cont\.?|cont['’]?d\.?)\)$", re.IGNORECASE)
_MARKUP = re.compile(r"\\(?:label|footnote)\{[^{}]*\}|\{[#.][^{}]*\}|\\[a-zA-Z]+\*?|[\\{}$*]")
_WORD = re.compile(r"(?<!\S)(?!(?:var|cov|log|exp|min|max|corr?)\b)[^\W\d_A-Z]{3,}[.,;:]?(?!\S)|\s(?:is|to|of|or|so)\s")
_PRICE = re.compile(r"\s?\d[\d,.]*(?:[kKMB]|bn)?(?![\d,.])(?:\s*[-–/]|[\s,.;:)*|]|$)")


@dataclass
class ScanState:
    """The mutable state that is shared while a document, and all the files that it includes, are scanned.

    It has the `document` that is being filled, the `macros` defined so far, the project's `root` folder, and the blocks
    and files that are open. While `definitions_only` is true, as in a preamble, prose and formulas are dropped. `scan`
    is the function that reads a further file into the document.
    """

    document: NotesDocument
    macros: Macros
    root: Path
    scan: Callable[[ScanState, SourceFile], None]
    # True in a preamble or a file of macros, where prose and formulas are dropped.
    definitions_only: bool = False
    # The files that were asked for, by real path. Each is read as it was given, under that name.
    named: Mapping[Path, SourceFile] = field(default_factory=dict)
    # Those of them that this document includes, and all that they include.
    parts: dict[str, None] = field(default_factory=dict)
    # The names of the open blocks, outermost first, and how many are open of each name.
    blocks: list[str] = field(default_factory=list)
    open_blocks: Counter[str] = field(default_factory=Counter)
    # The files that are being read, outermost first.
    including: list[Path] = field(default_factory=list)
    packages: set[Path] = field(default_factory=set)
    included_files: int = 0
    included_characters: int = 0

    def __post_init__(self) -> None:
        self.conditionals = Conditionals(self.macros)


class Scanner:
    """The base class that splits one file of notes into prose, formulas and structure, and adds them to a document.

    A subclass gives the regex `tokens` of its format, and handles each match in `handle_token`. An `origin` is an
    offset in the text of the file.
    """

    tokens: re.Pattern[str]
    # Whether a definition ends with the braces, environment or formula that it is in.
    has_groups = True

    def __init__(self, state: ScanState, source: SourceFile) -> None:
        self.state, self.source = state, source
        self.macros, self.pieces = state.macros, state.document.pieces
        self.input = InputStack(TextBuffer(source.text, range(len(source.text))))
        self.prose = BufferBuilder()
        self.formulas: list[Maths] = []
        self.waivers: list[tuple[str, int, int]] = []

    def handle_token(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        """Handle a match of `tokens`. The buffer's position is already past it."""
        raise NotImplementedError

    def syntax(self, origin: int) -> FormulaSyntax:
        """Return the options for reading a formula at the file offset `origin`: here, those of plain LaTeX."""
        return FormulaSyntax()

    def run(self) -> None:
        """Scan the whole file, and add its prose, formulas, structure and directives to the document."""
        self.read_all()
        self.flush_prose()
        self.state.document.waivers += directives.find_waivers(self.source, self.waivers, self.formulas)

    def read_all(self) -> None:
        """Handle every token of the input. The text between tokens becomes prose."""
        file = self.input.buffers[0]
        while (buffer := self.input.top).position < len(buffer.text):
            if self.input.has_too_many_unclosed:
                message = f"over {limits.UNCLOSED} formulas or braces are never closed; the rest was not read"
                self.report("error", "too-many-faults", message, file.origins[file.position - 1])
                break
            found = self.tokens.search(buffer.text, buffer.position)
            self.add_prose(buffer, buffer.position, found.start() if found else len(buffer.text))
            buffer.position = found.end() if found else len(buffer.text)
            if buffer is file:
                self.macros.renew_allowance()
            if found:
                self.handle_token(buffer, found)

    def add_prose(self, buffer: TextBuffer, start: int, end: int) -> None:
        """Add buffer.text[start:end] to the prose that is being collected."""
        self.prose.copy(buffer, start, end)

    def begin_group(self) -> None:
        """Open a group for macro definitions, if this format has groups."""
        if self.has_groups:
            self.macros.begin_group()

    def end_group(self, keep: bool = False) -> None:
        """Close the innermost TeX group, and undo the macro definitions made in it unless `keep` is true.

        Nothing is done in a format with no groups, such as Markdown.
        """
        if self.has_groups:
            self.macros.end_group(keep)

    def stop(self) -> None:
        """Skip the rest of this file."""
        for buffer in self.input.buffers:
            buffer.position = len(buffer.text)

    def flush_prose(self) -> None:
        """Add the prose collected so far to the document as one piece, and start collecting afresh.

        In a preamble or a file of macros, the prose is discarded.
        """
        if len(self.prose) and not self.state.definitions_only:
            buffer = self.prose.build()
            self.pieces.append(Prose(buffer.text, self.source, buffer.origins))
        self.prose = BufferBuilder()

    def report(self, severity: Literal["error", "warning"], code: str, message: str, origin: int) -> None:
        """Add an error or a warning at this offset to the document."""
        self.state.document.problems.append(FileProblem(severity, code, message, self.source.place(origin)))

    def add_mark(self, kind: MarkKind, origin: int, name: str = "", title: str = "", level: int = 0) -> None:
        """Add a mark for a heading, a block's edge, an item or a cell to the document, after any pending prose."""
        self.flush_prose()
        if not self.state.definitions_only:
            self.pieces.append(StructureMark(kind, self.source.place(origin), name, title, level))

    def add_heading(self, name: str, level: int, title: TextBuffer | None, origin: int) -> None:
        """Add a heading at the file offset `origin` to the document, and queue its title to be scanned as text.

        A title that ends with "(continued)" only repeats an earlier one, so it starts a new paragraph and adds no
        heading.
        """
        if _CONTINUED.search(title_words(title)):
            self.prose.add_generated("\n\n", origin)
            return
        self.add_mark("heading", origin, name=name, title=title_words(title), level=level)
        self.read_title(title, origin)

    def read_title(self, title: TextBuffer | None, origin: int) -> None:
        """Make the title the next text to be scanned, as a paragraph of its own."""
        if title and title.text:
            self.input.push(
                TextBuffer(title.text + "\n\n", [*title.origins, *[title.origins[-1]] * 2], depth=title.depth + 1)
            )

    def begin_block(self, name: str, origin: int, title: TextBuffer | None = None) -> None:
        """Mark in the document the start of a block, such as a theorem or a list, at the file offset `origin`.

        The block stays open until `end_block`. Its title, if any, is queued to be scanned next, as text. Nothing is
        done in a preamble.
        """
        if not self.state.definitions_only:
            self.state.blocks.append(name)
            self.state.open_blocks[name] += 1
            self.add_mark("begin", origin, name=name, title=title_words(title))
            self.read_title(title, origin)

    def end_block(self, name: str, origin: int) -> None:
        """Close the innermost block of this name, and any that were left open inside it."""
        while self.state.open_blocks[name] and not self.state.definitions_only:
            inner = self.state.blocks.pop()
            self.state.open_blocks[inner] -= 1
            self.add_mark("end", origin, name=inner)
            if inner == name:
                break

    def read_opened_formula(self, opener: str, origin: int, environment: str = "") -> None:
        r"""Read the formula after `opener`, such as $ or \[, which was just read, and add it to the document.

        If it never closes, what follows is read as prose, with a warning unless the opener looks like a plain dollar
        sign.
        """
        closer = CLOSERS.get(opener) or opener.replace(r"\begin", r"\end")
        saved, syntax, buffer = self.input.save(), self.syntax(origin), self.input.top
        start = buffer.position
        ahead = buffer.text[start : start + 200].split("\n\n")[0]
        self.begin_group()
        formula = read_formula(self.input, self.macros, closer, syntax)
        # A formula that holds nothing but definitions was written for MathJax, where they last.
        self.end_group(keep=formula is not None and not formula.buffer.text.strip())
        if formula and opener == "$":
            following = buffer.text[buffer.position : buffer.position + 1]
            if _is_prose(formula.buffer.text, buffer.text[max(start - 2, 0) : start - 1], following, syntax):
                self.input.restore(saved)
                formula = None
        if formula:
            self.add_formula(formula, opener not in ("$", r"\(") and environment != "math", environment)
            return
        self.prose.add_generated(opener if opener == "$" else " ", origin)
        is_dollar = opener == "$" and syntax.markdown
        if is_dollar and (_PRICE.match(ahead) or not directives.has_relation(ahead.split("$")[0])):
            return
        self.input.unclosed += 1
        if not self.state.definitions_only:
            self.report("warning", "unclosed", f"this {opener} is never closed by {closer}", origin)

    def read_whole_formula(self, buffer: TextBuffer, display: bool) -> None:
        """Read a buffer that holds exactly one formula, and add it to the document."""
        if formula := read_formula(InputStack(buffer), self.macros, "", FormulaSyntax()):
            self.add_formula(formula, display)
        elif buffer.text:
            self.report("warning", "unclosed", "this formula is too long to read", buffer.origins[0])

    def add_formula(self, formula: ScannedFormula, display: bool, environment: str = "") -> None:
        """Append a formula to the document, after any pending prose, unless it is blank or in a preamble.

        `display` says that it is displayed and not inline, and `environment` names the one that opened it, such as
        "align". Any `betahat:` directives in its comments are recorded. A warning is added for each macro in it whose
        expansion did not end.
        """
        for comment in formula.comments:
            self.read_comment(comment)
        if self.state.definitions_only:
            return
        for name, origin in formula.runaways:
            self.report("warning", "runaway-macro", f"the macro {name} calls itself, or expands past the limit", origin)
        if formula.buffer.text.strip():
            self.flush_prose()
            maths = Maths(formula.buffer.text, self.source, formula.buffer.origins, formula.calls, display, environment)
            self.pieces.append(maths)
            self.formulas.append(maths)

    def read_comment(self, comment: TextBuffer) -> None:
        """If the comment is a directive such as `% betahat: assume ...`, record it, or report what is wrong with it."""
        found = directives.DIRECTIVE.match(comment.text)
        if not found:
            return
        key, start, end = found["key"].lower(), comment.origins[0], comment.origins[-1] + 1
        key = "wrong" if key == "wrong-on-purpose" else key
        if key in directives.WAIVERS:
            self.waivers.append((key, start, end))
        elif key not in directives.STATEMENTS:
            message = unknown_name_message("directive", key, directives.STATEMENTS + directives.WAIVERS)
            self.report("error", "bad-directive", message, start)
        elif value := self._value(comment.cut(*found.span("value")), is_maths=key in ("define", "assume")):
            kind = cast(Literal["define", "assume", "model", "notation"], key)
            try:
                value = validate_setting(kind, value, Path(self.source.path).parent, self.state.root)
            except InputError as error:
                self.report("error", "bad-directive", str(error), start)
            else:
                self.flush_prose()
                self.pieces.append(Directive(kind, value, self.source.place(start, end)))
        else:
            self.report("error", "bad-directive", f"nothing follows {key!r}", start)

    def _value(self, value: TextBuffer, is_maths: bool) -> str:
        """Return a directive's value without quotes or dollars. In maths, macros are expanded."""
        formula = read_formula(InputStack(value), self.macros, "", FormulaSyntax()) if is_maths else None
        return (formula.buffer if formula else value).text.strip().strip("$\"'").strip()

    def include(self, name: str, origin: int, endings: Iterable[str] = ("",), is_package: bool = False) -> None:
        """Scan the named file at this point, trying each of the endings. A failure becomes a warning.

        From a package only the definitions are taken. A missing package is taken to be one of TeX's, and is not
        reported.
        """
        try:
            path = self._find(name, tuple(endings))
            if path is None:
                raise UnreadableError("missing-include", "there is no such file", name)
            if not (is_package and project.real_path(path) in self.state.packages):
                self._read(path, is_package)
        except (project.OutsideProjectError, UnreadableError) as error:
            # What it would have defined may be in the files around.
            may_define_macros = "/" in name if is_package else self.state.definitions_only
            self.macros.uses_neighbours |= may_define_macros
            if isinstance(error, project.OutsideProjectError):
                self.report("warning", "outside-project", f"{name} is outside the project, and was not read", origin)
            elif not is_package or error.problem.code != "missing-include":
                self.report("warning", error.problem.code, f"{name} was not read: {error.problem.message}", origin)

    def _find(self, name: str, endings: tuple[str, ...]) -> Path | None:
        """Return the project's file of this name, or None."""
        # TeX looks from the main file's folder. A chapter checked alone has that somewhere above it.
        own, root = Path(self.source.path).parent, self.state.root
        folders = [Path(self.state.document.path).parent, own]
        if project.real_path(own).is_relative_to(root):
            folders += [
                own.joinpath(*[".."] * (up + 1)) for up in range(len(project.real_path(own).relative_to(root).parts))
            ]
        return project.find(name, endings, dict.fromkeys(folders), root)

    def _read(self, path: Path, is_package: bool) -> None:
        """Scan an included file. Raises UnreadableError for a cycle, past a limit, or if it cannot be read."""
        state, name, target = self.state, path.as_posix(), project.real_path(path)
        if target in state.including:
            raise UnreadableError("include-cycle", "it includes itself", name)
        state.included_files += 1
        if (
            len(state.including) > limits.INCLUDE_DEPTH
            or state.included_files > limits.INCLUDED_FILES
            or state.included_characters > limits.INCLUDED_CHARACTERS
        ):
            raise UnreadableError("include-limit", "the document includes more than the limit", name)
        source = state.named.get(target) or state.document.sources.get(name) or read_source(path)
        if any(each in state.named for each in (*state.including, target)):
            state.parts[source.path] = None
        state.included_characters += len(source.text)
        self.flush_prose()
        was_definitions_only = state.definitions_only
        if is_package:
            state.packages.add(target)
            state.definitions_only = True
        state.scan(state, source)
        if is_package:
            state.definitions_only = was_definitions_only


def title_words(title: TextBuffer | None) -> str:
    """Return the words of a title, without markup."""
    return " ".join(_MARKUP.sub("", title.text).split()) if title else ""


def _is_prose(between: str, before: str, after: str, syntax: FormulaSyntax) -> bool:
    """True if two dollar signs do not enclose a formula.

    They may be prices or R's `$`, or the second may open a formula of its own.
    """
    has_words = _WORD.search(without_groups(between)) is not None
    if has_words and between[-1:] in " \n(" and after.strip(" \n.,;:)"):
        return True
    if not syntax.markdown or ("\\" in between and not has_words):
        return False
    if before.isalnum() and before.isascii() and between[:1].isspace() and not directives.has_relation(between):
        return True
    if _PRICE.match(between):
        return after.isdigit() or (between[-1].isspace() and (has_words or not directives.has_relation(between)))
    return before.isalnum() and after.isalpha() and between[-1:].isalnum() and before.isascii() and after.isascii()
