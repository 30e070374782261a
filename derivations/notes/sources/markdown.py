"""The scanner for Markdown, in the dialects of pandoc, R Markdown, Quarto, Jupyter, MyST and GitHub, and for text."""

from __future__ import annotations

import re

from derivations.notes.sources.formulas import Syntax
from derivations.notes.sources.macros import read_configured
from derivations.notes.sources.places import Source
from derivations.notes.sources.scanner import Reading
from derivations.notes.sources.tape import Tape
from derivations.notes.sources.tex import TexScanner

# Quarto's and bookdown's short names.
THEOREMS = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
    "rem": "remark",
}
NAMED = frozenset({*THEOREMS.values(), "proof", "assumption", "property", "problem", "answer", "question"})
# Fences that hold words, not code.
SPOKEN = NAMED | frozenset(
    "admonition note tip hint important warning caution attention danger seealso dropdown margin sidebar topic card "  # noqa: SIM905
    "toggle epigraph tab-set tab-item div block block2 asis =latex =tex observation criterion axiom".split()
)
_PREFIX = r"^[ \t>]*+"
_LINES = {
    "fence": _PREFIX + r"(?:(?:[-*+]|\d+[.)])[ \t]+)?(?P<bar>`{3,}+(?=[^`\n]*$)|~{3,}+|:{3,}+)(?P<info>.*)",
    "heading": r"^[ >]{0,3}(?P<hashes>\#{1,6})[ \t]+(?P<title>.*)",
    "rule": r"^[ ]{0,3}(?:={3,}|-{3,}|\*{3,})[ \t]*$",
    "remark": r"^[ \t]*%.*",
    "indented": r"(?<=\n)[ \t]*\n(?=(?:[ ]{4}|\t)[ \t]*[^\s$\\])",
    "item": _PREFIX + r"(?:[-*+•]|\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{2,4})[.)])[ \t]+",
    "dropped": r"^\([\w:-]+\)=[ \t]*$|^\[[^\]^\n]+\]:[ \t].*|^[ \t]*>[ \t>]*",
}
_INLINE = {
    "comment": r"<!--",
    "raw": r"<(?P<tag>pre|code|script|style)\b[^<>\n]*>",
    "role": r"\{math\}`(?P<myst>[^`]+)`|\$`(?P<github>[^`]+)`\$",
    "code": r"(?:\{[\w:-]+\})?(?P<ticks>`++)",
    "include": r"\{\{<\s*include\s+(?P<file>[^\s<>]+)\s*>\}\}",
    "doubled": r"\\\\[(\[]",
    "markup": r"\]\((?:[^()\n]|\([^()\n]*\))*+\)|</?[a-zA-Z][\w-]*(?:\s+[\w-]+=[^<>\n]*|\s*/)?>|<?https?://[^\s<>$]*>?"
    r"|\{[#.][^{}\n]*\}|\\@ref\([^()\n]*\)|!?\[|\]|\*+|(?<!\w)_+|_++(?!\w)|&nbsp;",
    "cell": r"\|",
    "tex": r"\\[a-zA-Z]+|\\[\s\S]|\$\$?|[{}]",
}
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[ \t]*[\w#\"'-])(.*?)\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"""^title:[ \t]*["']?(.*?)["']?[ \t]?$""", re.MULTILINE)
_OPTIONS = re.compile(r"(?:\n[ \t]*:[\w-]+:.*)*")
_INDENTED = re.compile(r"(?:(?:[ ]{4}|\t).*\n?|[ \t]*\n)*+")
_END_OF_COMMENT = re.compile("-->")
_INFO = re.compile(r"\s*(?:\{(?P<inside>[^{}]*)\}|(?P<bare>\S*))\s*(?P<title>.*)")


def _tokens(*left_out: str) -> re.Pattern[str]:
    def either(table: dict[str, str]) -> str:
        return "|".join(f"(?P<{name}>{pattern})" for name, pattern in table.items() if name not in left_out)

    # The look-ahead spares plain words a trial of each pattern.
    return re.compile(rf"^(?:{either(_LINES)})|(?=[<{{}}$`\\\]\[!*_&|h])(?:{either(_INLINE)})", re.MULTILINE)


class MarkdownScanner(TexScanner):
    tokens = _tokens()

    def __init__(self, reading: Reading, source: Source) -> None:
        super().__init__(reading, source)
        # The open fences that hold words: each one's bar and block.
        self.fences: list[tuple[str, str]] = []
        self.last_item = -1

    def run(self) -> None:
        file = self.input.top
        if front := self.input.take(_FRONT_MATTER):
            self.read_settings(front[1], front.start(1))
            if title := _TITLE.search(file.text, *front.span(1)):
                self.heading("title", 0, file.cut(*title.span(1)), title.start())
        super().run()

    def read_settings(self, yaml: str, origin: int) -> None:
        """The macros in front matter or a project's settings: as LaTeX, as a table, or in the files that it names."""
        read_configured(self.macros, yaml)
        self.flush()
        was_silent, self.reading.silent = self.reading.silent, True
        latex = re.sub(r'"(\\\\.*)"', lambda quoted: quoted[1].replace("\\\\", "\\").ljust(len(quoted[0])), yaml)
        scanner = TexScanner(self.reading, self.source)
        scanner.input.tapes = [Tape(latex, range(origin, origin + len(latex)))]
        scanner.run()
        for name in re.finditer(r"(?<![\w./{-])[\w./-]+\.(?:tex|sty)\b", yaml):
            self.include(name[0], origin + name.start(), is_package=True)
        self.reading.silent = was_silent

    def _join_lines(self, origin: int) -> None:
        """Here the start of a line means something."""

    def start_preamble(self) -> None:
        """Here \\documentclass is only spoken of."""

    def syntax(self, origin: int) -> Syntax:
        return Syntax(markdown=True, quoted=self._line_before(origin).lstrip().startswith(">"))

    def _line_before(self, origin: int) -> str:
        recent = self.source.text[max(origin - 2000, 0) : origin]
        return recent[recent.rfind("\n") + 1 :]

    def act(self, tape: Tape, found: re.Match[str]) -> None:
        kind = found.lastgroup
        if kind == "tex":
            super().act(tape, found)
        elif kind in _LINES and tape.depth:  # a title or an argument starts no line
            self.prose.copy(tape, found.start(), found.start() + 1)
            tape.position = found.start() + 1
        elif kind not in ("dropped", "markup"):
            getattr(self, f"_on_{kind}")(tape, found, tape.origins[found.start()])

    def _on_heading(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        self.last_item = -1
        self.heading("section", len(found["hashes"]), tape.cut(*found.span("title")), origin)

    def _on_rule(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        """Under a line of words, it makes them a heading."""
        above = self._line_before(origin - 1) if origin else ""
        words = self.prose.tape()
        start = len(words.text) - len(above) - 1
        if above.strip() and "*" not in found[0] and start >= 0 and words.text.startswith(above, start):
            self.prose.truncate(start)
            self.heading("section", 1 if "=" in found[0] else 2, words.cut(start, start + len(above)), origin)
        else:
            self.prose.supply("\n", origin)

    def _on_remark(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        self.comment(tape.cut(*found.span()))

    def _on_indented(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        """Indented lines are code, unless they go on with an item, or their dollars are plainly maths."""
        self.prose.copy(tape, *found.span())
        since_item = tape.text[self.last_item : origin] if 0 <= origin - self.last_item < 20_000 else "\n\n."
        in_list = self.last_item >= 0 and not re.search(r"\n[ \t]*\n\S", since_item)
        is_maths = re.search(r"(?<!\S)\$[^$\n]*\\[a-zA-Z]", tape.text[found.end() : found.end() + 300].split("\n")[0])
        if not (in_list or self.reading.blocks or is_maths):
            self.input.take(_INDENTED)

    def _on_item(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        self.last_item = origin
        self.mark("item", origin)

    def _on_cell(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        if (self._line_before(origin) + "|").lstrip(" \t>").startswith("|"):
            self.mark("cell", origin)
        else:
            self.prose.supply("|", origin)

    def _on_comment(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        if self._closes(tape, "-->", len(tape.text)):
            self.input.skip_past(_END_OF_COMMENT)
            self.comment(tape.cut(found.start(), tape.position))

    def _on_raw(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        if self._closes(tape, f"</{found['tag']}>", len(tape.text)):
            content = self.input.skip_past(re.compile(f"</{found['tag']}>"))
            if found["tag"] == "script":
                read_configured(self.macros, content.text)

    def _closes(self, tape: Tape, closer: str, end: int) -> bool:
        is_closed = tape.text.find(closer, tape.position, end) >= 0
        self.input.unclosed += not is_closed
        return is_closed

    def _on_role(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        self.whole_formula(tape.cut(*found.span("myst" if found["myst"] else "github")), display=False)

    def _on_code(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        ending = re.compile(rf"(?<!`){found['ticks']}(?!`)|\n[ \t]*\n").search(
            tape.text, found.end(), found.end() + 2000
        )
        if ending and ending[0][0] == "`":
            tape.position = ending.end()

    def _on_include(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        self.include(found["file"].strip("\"'").lstrip("/"), origin)

    def _on_doubled(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        """Where Markdown runs before MathJax, each backslash is written twice."""
        end = tape.text.find("\\\\)" if found[0][-1] == "(" else "\\\\]", found.end(), found.end() + 5000)
        if end >= 0:
            content, tape.position = tape.cut(found.end(), end), end + 3
            content.text = re.sub(
                r"\\{4}|\\\\(?=[a-zA-Z{},;!|])|\\(?=[_*])",
                lambda escape: ("\\" * (len(escape[0]) // 2)).rjust(len(escape[0])),
                content.text,
            )
            self.whole_formula(content, display=found[0][-1] == "[")

    def _on_fence(self, tape: Tape, found: re.Match[str], origin: int) -> None:
        bar, info = found["bar"], _INFO.match(found["info"].rstrip(": \t"))
        if info is None or not info[0].strip():
            if self.fences and bar[0] == self.fences[-1][0][0] and (bar[0] == ":" or bar >= self.fences[-1][0]):
                self.end(self.fences.pop()[1], origin)
            elif bar[0] != ":":
                self._skip_fence(bar, origin)
            return
        attributes = info["inside"] or info["bare"] or ""
        words = re.findall(r"=?[a-z][\w-]*", attributes.lower().replace("prf:", ""))
        kind = words[0] if words else ""
        if kind == "math":
            self.input.take(_OPTIONS)
            body = self._skip_fence(bar, origin)
            title = tape.cut(found.start("info") + info.start("title"), found.end("info"))
            for part in (title, body):
                self.whole_formula(part, display=True)
        elif kind.startswith("code") or kind == "include" or not (bar[0] == ":" or (info["inside"] and kind in SPOKEN)):
            self._skip_fence(bar, origin)
            if child := re.search(r"""\bchild\s*=\s*["']([^"']+)""", attributes):
                self.include(child[1], origin)
            elif kind == "include":
                self.include(info["title"].strip(), origin)
        else:
            start = found.start("info")
            self.input.take(_OPTIONS)
            self.fences.append((bar, _block_name(words, info["title"])))
            self.begin(self.fences[-1][1], origin, tape.cut(start + info.start("title"), start + info.end("title")))

    def _skip_fence(self, bar: str, origin: int) -> Tape:
        tape = self.input.top
        body = self.input.skip_past(re.compile(rf"{_PREFIX}{bar}{bar[0]}*[ \t]*$", re.MULTILINE))
        if body.text and body.origins[-1] == tape.origins[-1]:
            self.report("warning", "unclosed", f"this {bar} is never closed, so the rest was taken as code", origin)
        self.prose.supply("\n", origin)
        return body


class TextScanner(MarkdownScanner):
    """Plain text indents at will, and may quote with backticks."""

    tokens = _tokens("indented", "code")


def _block_name(attributes: list[str], title: str) -> str:
    """What a fenced block is: by its class, its label (#thm-ols), or the first word of its title."""
    candidates = [*attributes, *re.findall(r"^\w+", title.lower())]
    names = [THEOREMS.get(word.split("-")[0], word) for word in candidates]
    return next((name for name in names if name in NAMED), candidates[0] if candidates else "div")
