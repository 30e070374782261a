"""Scans LaTeX files. Markdown may hold LaTeX, so its scanner builds on this one."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PurePath

from derivations.notes.sources.buffers import TextBuffer
from derivations.notes.sources.document import CODE, StructureMark
from derivations.notes.sources.macro_definitions import DEFINING_COMMANDS
from derivations.notes.sources.macros import Macro, RunawayError
from derivations.notes.sources.places import SourceFile
from derivations.notes.sources.scanner import CLOSERS, Scanner, ScanState, title_words
from derivations.notes.sources.tables import LatexTable
from derivations.notes.sources.tex_commands import (
    FRAME_LEVEL,
    HEADING_LEVELS,
    ITEM_COMMANDS,
    LAYOUT_ENVIRONMENTS,
    LIST_ENVIRONMENTS,
    MATHS_ENVIRONMENTS,
    NON_TEXT_ARGUMENTS,
    SCIENTIFIC_WORD,
    TABLE_ENVIRONMENTS,
    TEXT_OF_COMMAND,
    TITLED_BLOCKS,
    VERBATIM_ENVIRONMENTS,
)

_STAR_AND_OVERLAY = re.compile(r"\*?(?:\s*<[\d+.|][^<>$\n]{0,40}>|<[^<>$\n]{0,40}>)?")
_DELIMITED = re.compile(r"\*?(?:\[[^\]\n]{0,200}\])?(?:\{[^}\n]{0,999}\}|([^\s{]).{0,999}?\1)")
# These run an argument, or do not, without making a group of it.
_BRANCHING_COMMANDS = re.compile(r"@?[iI]f.*|At[A-Z].*|mode|only|alt|DeclareOption")
_BEFORE_ARGUMENT = re.compile(r"(?:\s|%.*|\[[^\]\n]*\])*+")
_FILE_NAME = re.compile(r"[ \t]+([^\s{}\\%]+)")
_END_OF_CHUNK = re.compile(r"^@.*", re.MULTILINE)
_REST_OF_LINE = re.compile(r"[ \t]*\n[ \t]*+(?!\n)")


class TexScanner(Scanner):
    """Scans a LaTeX file: expands its macros, follows its inclusions, and finds its formulas and structure."""

    tokens = re.compile(r"\\[a-zA-Z@]+|\\[\s\S]|\$\$?|%.*|[{}~&]|^<<.*>>=", re.MULTILINE)

    def __init__(self, state: ScanState, source: SourceFile) -> None:
        super().__init__(state, source)
        self.tables: list[LatexTable] = []
        # For each open brace, whether it opened an argument that is no group; and how many did.
        self.braces: list[bool] = []
        self.open_arguments = 0
        # Where a brace would open such an argument: the identity of a buffer, and a position on it.
        self.next_argument: tuple[int, int] | None = None

    def handle_token(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        """Handle a command, a dollar sign, a comment, a brace, & or ~, or the start of a Sweave chunk."""
        token, origin = found[0], buffer.origins[found.start()]
        if token in CLOSERS:
            self.read_opened_formula(token, origin)
        elif token[0] == "\\":
            self.read_command(token[1:], origin, buffer.depth)
        elif token[0] == "%":
            self.read_comment(buffer.cut(*found.span()))
            self._join_lines(origin)
        elif token[0] == "<":
            self.input.skip_past(_END_OF_CHUNK)
        elif token == "&":
            self.next_cell(origin, starts_row=False)
        elif token == "~":
            self.prose.add_generated(" ", origin)
        elif token == "{":
            self._open_brace(buffer, found.start())
        elif self.braces:
            self._close_brace()

    def _open_brace(self, buffer: TextBuffer, position: int) -> None:
        is_argument = self.next_argument == (id(buffer), position)
        self.braces.append(is_argument)
        if is_argument:
            self.open_arguments += 1
        else:
            self.begin_group()

    def _close_brace(self) -> None:
        if self.braces.pop():
            self.open_arguments -= 1
            self._expect_argument()
        else:
            self.end_group()

    def _expect_argument(self) -> None:
        """Record that a brace which comes next opens an argument, and not a group."""
        buffer = self.input.top
        gap = _BEFORE_ARGUMENT.match(buffer.text, buffer.position, buffer.position + 500)
        self.next_argument = (id(buffer), gap.end()) if gap else None

    def next_cell(self, origin: int, starts_row: bool) -> None:
        """Mark the start of a table's next cell, and read the cell as a formula if its column is maths."""
        self.add_mark("cell", origin)
        self._read_cell(starts_row)

    def _read_cell(self, starts_row: bool) -> None:
        if self.tables and (maths := self.tables[-1].next_cell(self.input, starts_row)):
            self.read_whole_formula(maths, display=False)

    def read_command(self, name: str, origin: int, depth: int) -> None:
        """Act on the LaTeX command `name`, without its backslash, which was just read at the file offset `origin`.

        Its arguments are consumed from the input. A definition is recorded, a conditional is followed, a macro is
        expanded, and an environment, heading or included file is added to the document. Any other command is dropped,
        or replaced by its text. `depth` is how many macro expansions led to it.
        """
        conditionals = self.state.conditionals
        if name in DEFINING_COMMANDS:
            DEFINING_COMMANDS[name](self.macros, self.input)
        elif conditionals.handles(name) and conditionals.handle(name, self.input, not self.open_arguments):
            self._join_lines(origin)
        elif name in ("begingroup", "bgroup"):
            self.begin_group()
        elif name in ("endgroup", "egroup"):
            self.end_group()
        elif name in ("ensuremath", "boxed"):
            if argument := self.input.argument():
                self.read_whole_formula(argument, display=False)
        elif name == "begin":
            self.begin_environment(self.input.argument_text(), origin, depth)
        elif name == "end":
            self.end_environment(self.input.argument_text(), origin, depth)
        elif not self.state.definitions_only and (macro := self.macros.get(name)):
            self._expand(macro, name, origin, depth)
        else:
            self._built_in(name, origin)

    def _expand(self, macro: Macro, name: str, origin: int, depth: int) -> None:
        """Push the expansion of the author's macro on the input, or warn if it runs away."""
        if macro.final:
            self._built_in(macro.body[1:], origin)
            return
        was_exhausted = self.macros.allowance < 0
        try:
            if expansion := self.macros.expand(macro, self.input, origin, depth):
                self.input.push(expansion)
        except RunawayError:
            if not was_exhausted:
                message = f"the macro \\{name} calls itself, or expands past the limit"
                self.report("warning", "runaway-macro", message, origin)

    def _built_in(self, name: str, origin: int) -> None:
        """Handle a command that the author has not defined."""
        if name in ("\\", "tabularnewline", "cr") and self.tables:
            self.prose.add_generated("\n", origin)
            self.next_cell(origin, starts_row=True)
        elif name in TEXT_OF_COMMAND:
            self.prose.add_generated(TEXT_OF_COMMAND[name], origin)
        elif name in ("verb", "lstinline", "url", "href", "path", "mintinline", "Sexpr"):
            if name == "mintinline":
                self.input.group()  # The language.
            self.input.take(_DELIMITED)
            self.prose.add_generated("" if name == "href" else CODE, origin)
        elif name == "endinput":
            self.stop()
        elif not self._read_inclusion(name, origin) and name.replace("@", "").isalpha():
            self.input.take(_STAR_AND_OVERLAY)
            self._structure(name, origin)
            # In a preamble, a definition in any command's argument is meant to last.
            if self.state.definitions_only or _BRANCHING_COMMANDS.fullmatch(name):
                self._expect_argument()

    def _structure(self, name: str, origin: int) -> None:
        """Handle a heading, a frame or an item, or skip arguments that are not prose."""
        if name in HEADING_LEVELS:
            self.input.option()
            if title := self.input.group():
                self.add_heading(name, HEADING_LEVELS[name], title, origin)
            else:  # the exam class has \part for a part of a question
                self.add_mark("item", origin)
        elif name == "frame":
            self.input.option()
            self.add_heading("frame", FRAME_LEVEL, None, origin)
        elif name == "frametitle":
            self._frame_title(self.input.group(), origin)
        elif name in ITEM_COMMANDS:
            self.add_mark("item", origin)
            if label := self.input.option():
                self.input.push(label)
        elif name in NON_TEXT_ARGUMENTS:
            self._skip_arguments(NON_TEXT_ARGUMENTS[name])
        if name not in (*HEADING_LEVELS, "frametitle"):
            self._join_lines(origin)

    def _join_lines(self, origin: int) -> None:
        """Replace the line break after a comment or a command by a space, so that it makes no blank line."""
        if self.input.take(_REST_OF_LINE):
            self.prose.add_generated(" ", origin)

    def _frame_title(self, title: TextBuffer | None, origin: int) -> None:
        """Give the title to the frame that has just begun."""
        for at in range(len(self.pieces) - 1, max(len(self.pieces) - 5, -1), -1):
            if isinstance(frame := self.pieces[at], StructureMark) and frame.name == "frame":
                self.pieces[at] = replace(frame, title=title_words(title))
                break
        self.read_title(title, origin)

    def _read_inclusion(self, name: str, origin: int) -> bool:
        r"""Handle \input, \usepackage, \documentclass and the like. Return False for any other command."""
        if name in ("input", "include", "subfile", "import", "subimport"):
            bare = self.input.take(_FILE_NAME)
            folder = self.input.argument_text().rstrip("/") + "/" if name.endswith("import") else ""
            file = folder + self._file_name(bare[1] if bare else self.input.argument_text())
            if PurePath(file).stem != SCIENTIFIC_WORD:
                self.include(file, origin, (".tex", ""))
        elif name in ("usepackage", "RequirePackage"):
            self.input.option()
            for package in re.sub("%.*", "", self.input.argument_text()).split(","):
                self.include(package.strip(), origin, (".sty",), is_package=True)
        elif name in ("documentclass", "LoadClass"):
            self.input.option()
            if name == "documentclass":
                self.start_preamble()
            self.include(self.input.argument_text(), origin, (".cls",), is_package=True)
        else:
            return False
        return True

    def start_preamble(self) -> None:
        r"""Start a LaTeX preamble: until \begin{document}, keep macro definitions but drop prose and formulas.

        The prose collected so far is first added to the document.
        """
        self.flush_prose()
        self.state.definitions_only = True

    def _file_name(self, name: str) -> str:
        """Return the name of a file with its macros expanded and its quotes removed."""

        def expanded(found: re.Match[str]) -> str:
            """Return the body of the macro that was matched, or its name if it is not defined."""
            return macro.body if (macro := self.macros.get(found[1])) else found[0]

        return re.sub(r"\\([a-zA-Z]+)\s*", expanded, name[:1000]).strip('"')

    def _skip_arguments(self, count: int) -> None:
        for _ in range(count):
            while self.input.option():
                pass
            self.input.group()

    def begin_environment(self, environment: str, origin: int, depth: int) -> None:
        r"""Handle \begin{environment}: read a formula, skip code, or open a table or a block."""
        name = environment.rstrip("*")
        is_verbatim = name in VERBATIM_ENVIRONMENTS or self.macros.get(f"verbatim{{{environment}}}")
        # The end of these is taken with their content, and so closes no group.
        if not (self.state.definitions_only or name == "document" or is_verbatim or name in MATHS_ENVIRONMENTS):
            self.begin_group()
        if name == "document":
            self.flush_prose()
            self.state.definitions_only = False
        elif is_verbatim:
            self.input.skip_past(re.compile(rf"\\end\s*\{{{re.escape(environment)}\}}"))
        elif name in MATHS_ENVIRONMENTS:
            self._skip_arguments(MATHS_ENVIRONMENTS[name])
            self.read_opened_formula(rf"\begin{{{environment}}}", origin, name)
        elif name == "frame":
            self.input.take(_STAR_AND_OVERLAY)
            while self.input.option():
                pass
            self.add_heading("frame", FRAME_LEVEL, self.input.group(), origin)
        elif name in LAYOUT_ENVIRONMENTS:
            self.input.take(_STAR_AND_OVERLAY)
            self.input.option()
            self._skip_arguments(LAYOUT_ENVIRONMENTS[name])
            self._join_lines(origin)
        elif macro := self.macros.get(f"begin{{{environment}}}"):
            self.begin_block(self._block_name(environment), origin)
            self._expand(macro, f"begin{{{environment}}}", origin, depth)
            self._drop_block_if_maths(macro, environment)
        elif name in TABLE_ENVIRONMENTS:
            self._skip_arguments(TABLE_ENVIRONMENTS.get(environment, 0))
            self.input.option()
            self.tables.append(LatexTable(self.input.group(), self.macros))
            self.begin_block("table", origin)
            self._read_cell(starts_row=True)
        else:
            self.input.take(_STAR_AND_OVERLAY)
            title = self.input.group() if name in TITLED_BLOCKS else self.input.option()
            is_setting = name in LIST_ENVIRONMENTS | {"figure", "table"} or (title and re.match(r"[\w ]+=", title.text))
            self.begin_block(self._block_name(environment), origin, None if is_setting else title)

    def _drop_block_if_maths(self, macro: Macro, environment: str) -> None:
        """Undo the block just opened if the author's environment opens a formula, which will take in its end."""
        if (
            re.search(rf"\\\[|\$\$|\\begin\{{(?:{'|'.join(MATHS_ENVIRONMENTS)})\*?\}}", macro.body)
            and not self.state.definitions_only
        ):
            self.end_group()
            self.pieces.pop()
            self.state.open_blocks[self.state.blocks.pop()] -= 1

    def end_environment(self, environment: str, origin: int, depth: int) -> None:
        r"""Handle \end{environment}: close its block, table and group. After \end{document}, skip the rest of the file.

        `origin` is the command's offset in the file, and `depth` is how many macro expansions led to it.
        """
        if environment.rstrip("*") in TABLE_ENVIRONMENTS:
            del self.tables[-1:]
        if environment == "document":
            self.stop()
        elif environment == "frame":
            self.prose.add_generated("\n\n", origin)
        elif environment.rstrip("*") in LAYOUT_ENVIRONMENTS:
            self._join_lines(origin)
        else:
            if macro := self.macros.get(f"end{{{environment}}}"):
                self._expand(macro, f"end{{{environment}}}", origin, depth)
            self.end_block(self._block_name(environment), origin)
        if not (self.state.definitions_only or environment == "document"):
            self.end_group()

    def _block_name(self, environment: str) -> str:
        """Return the name of an environment's block: "list", "table", a theorem's printed name, or its own name."""
        name = environment.rstrip("*")
        if printed := self.macros.get(f"name{{{environment}}}"):
            return printed.body
        if name in LIST_ENVIRONMENTS or "itemize" in name or "enumerate" in name:
            return "list"
        return "table" if name in TABLE_ENVIRONMENTS else name.lower()
