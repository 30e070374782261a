"""Scans Markdown (pandoc, R Markdown, Quarto, Jupyter, MyST and GitHub) and plain text.

The dialects disagree on block structure, so text is skipped only where it is plainly code or a comment.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from derivations.notes.sources import directives, fences, site_config, tables
from derivations.notes.sources.buffers import InputStack, TextBuffer
from derivations.notes.sources.document import CODE
from derivations.notes.sources.formulas import FormulaSyntax, without_quote_marks
from derivations.notes.sources.markdown_patterns import (
    BARE_MATHS,
    CONTAINER_LINE,
    DIRECTIVE_OPTIONS,
    END_OF_BLOCK,
    INDENTED_LINES,
    LINE_TOKENS,
    MATHS_OR_TABLE,
    PARAGRAPH_AT_MARGIN,
    quote_depth,
    token_pattern,
)
from derivations.notes.sources.places import SourceFile
from derivations.notes.sources.scanner import ScanState
from derivations.notes.sources.tex import TexScanner

_REST_OF_LINE = re.compile(".*")


class MarkdownScanner(TexScanner):
    """Scans a Markdown file, which may hold LaTeX. A token of kind `x` is handled by the method `_on_x`."""

    tokens = token_pattern()
    # To pandoc and to MathJax, a macro holds from its definition on, wherever that is.
    has_groups = False

    def __init__(self, state: ScanState, source: SourceFile) -> None:
        super().__init__(state, source)
        # The open fences that hold words, each with its bar.
        self.fences: list[tuple[str, fences.Fence]] = []
        self.latex_environments = 0
        # How far the text was searched for a list or the like, and whether one was open there.
        self.searched, self.in_container = 0, False
        self.borders = tables.markdown_borders(source.text)

    def read_all(self) -> None:
        """Scan the file. Each cell of a notebook is scanned alone, so nothing left open in one reaches the next."""
        whole, unclosed = self.input.top, 0
        for start, end in pairwise([*self.source.cell_starts, len(whole.text)]):
            self.input = InputStack(whole.cut(start, end))
            self.input.unclosed, self.searched, self.in_container = unclosed, 0, False
            if start:
                self.add_mark("cell", start, name="notebook")
            else:
                self._read_front_matter()
            super().read_all()
            self._close_fences(0, end - 1)
            unclosed, self.latex_environments = self.input.unclosed, 0
            if self.input.has_too_many_unclosed:
                break

    def _read_front_matter(self) -> None:
        """Read the macros, the title and the abstract in the YAML at the top of the file."""
        file = self.input.top
        if front := self.input.take(site_config.FRONT_MATTER):
            self.read_settings(front[1], front.start(1))
            fields = site_config.printed_fields(file.cut(*front.span(1)))
            title = fields.pop("title", None)
            for field in reversed(fields.values()):
                self.read_title(field, front.start(1))
            if title and title.text:
                self.add_heading("title", 0, title, title.origins[0])

    def read_settings(self, yaml: str, origin: int) -> None:
        """Define the LaTeX macros in YAML front matter or configuration that starts at the file offset `origin`.

        They may be written as LaTeX, listed in a table, or kept in files that the YAML names.
        """
        site_config.read_macros(self.macros, yaml)
        self.flush_prose()
        was_definitions_only, self.state.definitions_only = self.state.definitions_only, True
        latex = re.sub(r'"(\\\\.*)"', lambda quoted: quoted[1].replace("\\\\", "\\").ljust(len(quoted[0])), yaml)
        scanner = TexScanner(self.state, self.source)
        scanner.has_groups = False
        scanner.input.buffers = [TextBuffer(latex, range(origin, origin + len(latex)))]
        scanner.run()
        for name, offset in site_config.named_files(yaml):
            self.include(name, origin + offset, is_package=True)
        self.state.definitions_only = was_definitions_only

    def add_prose(self, buffer: TextBuffer, start: int, end: int) -> None:
        """Add buffer.text[start:end] to the prose, with a mark at each border between the cells of a table."""
        if self.borders and start < end and buffer is self.input.buffers[0]:
            shift = buffer.origins[0]
            for at in range(bisect_left(self.borders, start + shift), bisect_left(self.borders, end + shift)):
                border = self.borders[at] - shift
                super().add_prose(buffer, start, border)
                self.add_mark("cell", border + shift)
                start = border + 1 if buffer.text[border] == "|" else border
        super().add_prose(buffer, start, end)

    def _join_lines(self, origin: int) -> None:
        """Do nothing: in Markdown the start of a line has a meaning."""

    def start_preamble(self) -> None:
        r"""Do nothing, so that prose and formulas are still read after a \documentclass, which Markdown only mentions.

        In a LaTeX file, this method makes the scanner take only macro definitions until \begin{document}.
        """

    def stop(self) -> None:
        r"""Do nothing, so that scanning goes on after \end{document} or \endinput, which Markdown only mentions.

        In a LaTeX file, this method skips the rest of the file.
        """

    def begin_environment(self, environment: str, origin: int, depth: int) -> None:
        r"""Handle \begin{environment} as in LaTeX, but read a bare matrix or `cases` as a formula, as MathJax does."""
        buffer = self.input.top
        if BARE_MATHS.fullmatch(environment) and self._is_closed_later(buffer, closer := rf"\end{{{environment}}}"):
            start = buffer.text.rfind(r"\begin", 0, buffer.position)
            buffer.position = buffer.text.index(closer, buffer.position) + len(closer)
            self.read_whole_formula(buffer.cut(max(start, 0), buffer.position), display=True)
        else:
            blocks = len(self.state.blocks)
            super().begin_environment(environment, origin, depth)
            if len(self.state.blocks) > blocks:
                self.latex_environments += 1

    def end_environment(self, environment: str, origin: int, depth: int) -> None:
        r"""Handle a LaTeX \end{environment} in Markdown: close its block or table, as in a LaTeX file.

        The count of open LaTeX environments, inside which % starts a comment, is lowered to match. `origin` is the
        command's offset in the file, and `depth` is how many macro expansions led to it.
        """
        blocks = len(self.state.blocks)
        super().end_environment(environment, origin, depth)
        self.latex_environments = max(self.latex_environments - (blocks - len(self.state.blocks)), 0)

    def syntax(self, origin: int) -> FormulaSyntax:
        """Return the options for reading a formula at the file offset `origin`: Markdown, and its block-quote depth."""
        return FormulaSyntax(markdown=True, quotes=quote_depth(self._line_before(origin)))

    def _line_before(self, origin: int) -> str:
        """Return the part of the line that lies before this offset."""
        recent = self.source.text[max(origin - 2000, 0) : origin]
        return recent[recent.rfind("\n") + 1 :]

    def handle_token(self, buffer: TextBuffer, found: re.Match[str]) -> None:
        """Act on the Markdown token `found` in `buffer`, such as a heading or a fence, by calling its `_on_` method."""
        kind = found.lastgroup
        if kind == "tex":
            super().handle_token(buffer, found)
        elif kind in LINE_TOKENS and buffer.depth:  # a title or an argument starts no line
            self.prose.copy(buffer, found.start(), found.start() + 1)
            buffer.position = found.start() + 1
        elif kind not in ("dropped", "markup"):
            getattr(self, f"_on_{kind}")(buffer, found, buffer.origins[found.start()])

    def _on_heading(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        self.add_heading("section", len(found["hashes"]), buffer.cut(*found.span("title")), origin)

    def _on_rule(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Handle a horizontal rule. Under a line of words, it makes that line a heading."""
        above = self._line_before(origin - 1) if origin else ""
        words = self.prose.build()
        start = len(words.text) - len(above) - 1
        if above.strip() and "*" not in found[0] and start >= 0 and words.text.startswith(above, start):
            self.prose.truncate(start)
            self.add_heading("section", 1 if "=" in found[0] else 2, words.cut(start, start + len(above)), origin)
        else:
            self.prose.add_generated("\n", origin)

    @cached_property
    def has_percent_comments(self) -> bool:
        """True if a line that starts with % is a comment in this file, as it is in MyST."""
        return site_config.is_myst(Path(self.source.path), self.source.text, self.state.root)

    def _on_percent(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Handle a % at the start of a line. It opens a comment in MyST, in raw LaTeX, and before a directive."""
        start = found.end() - 1
        in_latex = self.latex_environments or (self.fences and self.fences[-1][1].holds == "latex")
        if in_latex or self.has_percent_comments or directives.DIRECTIVE.match(buffer.text[start : start + 40]):
            self.input.take(_REST_OF_LINE)
            self.read_comment(buffer.cut(start, buffer.position))
        else:
            self.prose.copy(buffer, *found.span())

    def _on_indented(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Skip indented lines as code, unless they go on with an item or a block, or are plainly maths or a table."""
        self.prose.copy(buffer, *found.span())
        for paragraph in PARAGRAPH_AT_MARGIN.finditer(buffer.text, self.searched, found.start()):
            self.searched, self.in_container = paragraph.end(), False
        self.in_container |= CONTAINER_LINE.search(buffer.text, self.searched, found.start()) is not None
        self.searched = found.start()
        opening = buffer.text[found.end() : found.end() + 500].split("\n")[:2]
        if not (self.in_container or self.state.blocks or any(map(MATHS_OR_TABLE.search, opening))):
            self.input.take(INDENTED_LINES)

    def _on_rst_math(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Handle reStructuredText's `.. math::`, which MyST allows. It holds the lines that are indented further."""
        self.input.take(DIRECTIVE_OPTIONS)
        start = buffer.position
        self.input.take(re.compile(rf".*(?:\n[ \t]*(?=\n)|\n{found['margin']}[ \t].*)*+"))
        for equation in fences.split_equations(buffer.cut(start, buffer.position)):
            self.read_whole_formula(equation, display=True)

    def _on_item(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        self.add_mark("item", origin)

    def _on_cell(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        if found[0] != "&" or self.tables:
            self.next_cell(origin, starts_row=False)
        else:
            self.prose.copy(buffer, *found.span())

    def _on_comment(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        if self._take_until(buffer, "-->"):
            self.read_comment(buffer.cut(found.start(), buffer.position))

    def _on_raw_html(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Handle <pre>, <code>, <script> and <style>. A script may hold a formula or macros."""
        content = self._take_until(buffer, f"</{found['tag']}>")
        if content and "math/tex" in found[0]:
            self.read_whole_formula(content, display="display" in found[0])
        elif content and found["tag"] == "script":
            site_config.read_macros(self.macros, content.text)
        elif content and found["tag"] == "code":
            self.prose.add_generated(CODE, origin)

    def _is_closed_later(self, buffer: TextBuffer, closer: str) -> bool:
        """True if the closer comes later in the buffer. If not, one more unclosed thing is counted."""
        is_closed = buffer.text.find(closer, buffer.position) >= 0
        if not is_closed:
            self.input.unclosed += 1
        return is_closed

    def _take_until(self, buffer: TextBuffer, closer: str) -> TextBuffer | None:
        """Move past the closer and return the text before it, or return None if it never comes."""
        return self.input.skip_past(re.compile(re.escape(closer))) if self._is_closed_later(buffer, closer) else None

    def _on_role(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Handle inline maths in backticks, as MyST and GitHub write it."""
        content = buffer.cut(*found.span("myst" if found["myst"] else "github"))
        self.read_whole_formula(without_quote_marks(content, self.syntax(origin).quotes), display=False)

    def _on_leanpub(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Handle Leanpub's {$$}...{/$$}. The formula is a display if it has its lines to itself."""
        if content := self._take_until(buffer, "{/$$}"):
            around = self._line_before(origin) + buffer.text[buffer.position : buffer.position + 80].partition("\n")[0]
            self.read_whole_formula(
                without_quote_marks(content, self.syntax(origin).quotes), not around.strip(" \t>.,")
            )
        else:
            self.report("warning", "unclosed", "this {$$} is never closed by {/$$}", origin)

    def _on_code(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Replace inline code by CODE."""
        closer = re.compile(rf"(?<!`){found['ticks']}(?!`)|{END_OF_BLOCK}")
        ending = closer.search(buffer.text, found.end(), found.end() + 2000)
        if ending and ending[0][0] == "`":
            buffer.position = ending.end()
            self.prose.add_generated(CODE, origin)

    def _on_include(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        self.include(found["file"].strip("\"'").lstrip("/"), origin)

    def _on_doubled_delimiter(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        r"""Handle \\( and \\[. Where Markdown runs before MathJax, each backslash is written twice."""
        end = buffer.text.find("\\\\)" if found[0][-1] == "(" else "\\\\]", found.end(), found.end() + 5000)
        if end >= 0:
            content, buffer.position = buffer.cut(found.end(), end), end + 3
            content.text = re.sub(
                r"\\{4}|\\\\(?=[a-zA-Z{},;!|])|\\(?=[_*])",
                lambda escape: ("\\" * (len(escape[0]) // 2)).rjust(len(escape[0])),
                content.text,
            )
            self.read_whole_formula(content, display=found[0][-1] == "[")
        elif self.tables:
            self.next_cell(origin, starts_row=True)

    def _on_fence(self, buffer: TextBuffer, found: re.Match[str], origin: int) -> None:
        """Open or close a fenced block. Code is skipped, and maths is read as formulas."""
        bar, quotes = found["bar"], quote_depth(found[0])
        if not found["info"].strip(": \t"):
            # Any line of colons closes a div. Backticks close a fence that is no longer than they are.
            for at in reversed(range(len(self.fences))[-20:]):
                opening = self.fences[at][0]
                if opening[0] == bar[0] and (bar[0] == ":" or bar >= opening):
                    self._close_fences(at, origin)
                    return
            if bar[0] == ":":
                return
        fence = fences.read_fence(bar, buffer.cut(*found.span("info")))
        if fence.holds != "code":
            self.input.take(DIRECTIVE_OPTIONS)
        if fence.holds in ("text", "latex"):
            self.fences.append((bar, fence))
            self.begin_block(fence.name, origin, fence.title)
        elif (body := self._take_fence_body(buffer, found, origin)) and fence.holds != "code":
            body = without_quote_marks(body, quotes)
            for formula in [fence.title, *(fences.split_equations(body) if fence.holds == "equations" else [body])]:
                if formula:
                    self.read_whole_formula(formula, display=True)
        if fence.file:
            self.include(fence.file, origin)

    def _close_fences(self, first: int, origin: int) -> None:
        """Close the open fences, from the innermost out to fences[first]."""
        while len(self.fences) > first:
            self.end_block(self.fences.pop()[1].name, origin)

    def _take_fence_body(self, buffer: TextBuffer, opening: re.Match[str], origin: int) -> TextBuffer | None:
        """Take and return the content of a fence. Return None, with a warning, if it is never closed."""
        self.prose.add_generated("\n", origin)
        bar, before = opening["bar"], buffer.text[opening.start() : opening.start("bar")]
        # A footnote goes on at an indentation of four, however long its label is.
        column = len(re.sub(r"\[\^.*?\]: *", "    ", before).expandtabs(4))
        ending = fences.closing_pattern(bar, column, quote_depth(before), is_chunk="{" in opening["info"])
        if (found := ending.search(buffer.text, buffer.position)) and not found.lastgroup:
            body, buffer.position = buffer.cut(buffer.position, found.start()), found.end()
            return body
        self.input.unclosed += 1
        if buffer.text[buffer.position :].strip():
            self.report("warning", "unclosed", f"this {bar} is never closed, so what follows was read as text", origin)
        return None


class TextScanner(MarkdownScanner):
    """Scans plain text and HTML. Indentation and backticks do not mark code here, and % starts a comment."""

    tokens = token_pattern("indented", "code")
    has_percent_comments = True
