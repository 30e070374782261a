"""The regular expressions with which Markdown is scanned."""

from __future__ import annotations

import re

_PREFIX = r"^[ \t>]*+"
# Of a list, a footnote or a definition.
_MARKER = (
    r"(?:[-*+•:~]|\(?(?:\d{1,9}|\#|@[\w-]*|[a-z]|[ivx]{2,4})[.)]|\(?[A-Z][IVX]{0,3}[.)](?=[ ]{2})|\[\^[^\]\n]+\]:)"
)
# Backticks after the bar make it inline code, unless they are among a chunk's options.
_BAR = r"`{3,}+(?=[^`\n]*$|[ ]*\{.*\}[ ]*$)|~{3,}+|:{3,}+"
LINE_TOKENS = {
    "fence": _PREFIX + rf"(?:{_MARKER}[ \t][ \t>]*+)*+(?P<bar>{_BAR})(?P<info>.*)",
    "heading": r"^[ >]{0,3}(?P<hashes>\#{1,6})[ \t]+(?P<title>.*)",
    "rule": r"^[ ]{0,3}(?:={3,}|-{3,}|\*{3,})[ \t]*$",
    "percent": r"^[ \t]*%",
    "indented": r"(?<=\n)[ \t]*\n(?=(?:[ ]{4}|\t)[ \t]*[^\s$\\])",
    "rst_math": r"^(?P<margin>[ \t]*+)\.\.[ ]math::",
    "item": _PREFIX + _MARKER + r"(?:[ \t][ \t>]*+|(?<=\]:))",
    # A line marked as the reason for the display above it is no more a claim than a row's \tag is.
    "dropped": r"^\([\w:-]+\)=[ \t]*$|^\[[^\]^$\n]+\]:[ \t]+[^\s$]+(?:[ \t]+[\"'(][^$\n]*)?[ \t]*$|^[ \t]*>[ \t>]*"
    r"|(?<=\$\$\n)\[.*\]\{\.reason\}$",
}
_INLINE_TOKENS = {
    "comment": r"<!--",
    "raw_html": r"<(?P<tag>pre|code|script|style)\b[^<>\n]*>",
    "cell": r"<t[dh]\b[^<>\n]*>|</table>|&(?!\#?\w+;)",
    "role": r"(?:\{math\}|:math:)`(?P<myst>[^`]+)`|\$`(?P<github>[^`]+)`\$",
    "leanpub": r"\{\$\$\}",
    "code": r"(?:\{[\w:-]+\})?(?P<ticks>`++)",
    "include": r"\{\{<\s*include\s+(?P<file>[^\s<>]+)\s*>\}\}",
    "doubled_delimiter": r"\\\\[(\[]",
    "markup": r"\]\((?:[^()$\n]|\([^()$\n]*\))*+\)|\]\(\w[^()\s]*/[^()\s]*\)"
    r"|</?[a-zA-Z][\w-]*(?:\s+[\w-]+=[^<>$\n]*|\s*/)?>|<?https?://[^\s<>$]*>?"
    r"|\{[#.][^{}$\n]*\}|\\@ref\([^()\n]*\)|!?\[|\]|\*+|(?<!\w)_+|_++(?!\w)|&nbsp;",
    "tex": r"\\[a-zA-Z]+|\\[\s\S]|\$\$?|[{}]",
}
# A directive's options. One that has maths, as a caption may, is left to be read.
DIRECTIVE_OPTIONS = re.compile(
    r"\n[ \t>]*---[ \t]*(?:\n[ \t>]*[\w-]+:[^$\n]*)+\n[ \t>]*---[ \t]*$|(?:\n[ \t>]*:[\w-]+:[^$\n]*$)*", re.MULTILINE
)
INDENTED_LINES = re.compile(r"(?:(?:[ ]{4}|\t).*\n?|[ \t]*\n)*+")
PARAGRAPH_AT_MARGIN = re.compile(r"\n[ \t]*\n(?=\S)")
# A line after which indented text is not code: an item, an admonition or tab of MkDocs, HTML, or a table's rule.
CONTAINER_LINE = re.compile(
    rf"^[ \t>]*+(?:(?:{_MARKER}|\(?[A-Z]{{1,4}}[.)])\s|\[\^|!!!|\?\?\?|=== |<[a-zA-Z]|--)", re.MULTILINE
)
MATHS_OR_TABLE = re.compile(r"(?<!\S)\$[^$\n]*\\[a-zA-Z]|\s*:?--+ +--")
_QUOTE_MARKS = re.compile(rf"(?:[ \t>]|{_MARKER}[ \t])*+")
END_OF_BLOCK = rf"\n[ \t>]*+(?:\n|{_MARKER}[ \t]|\#+[ ]|\||```|~~~|:::)"
# MathJax typesets these with no delimiters around them.
BARE_MATHS = re.compile(r"array|[dr]?cases|[pbBvV]?matrix")


def token_pattern(*left_out: str) -> re.Pattern[str]:
    """Return the regex that finds the next Markdown token, of any kind but those named in `left_out`, such as "code".

    The name of the group that matches is the token's kind.
    """

    def either(table: dict[str, str]) -> str:
        """Return a pattern that matches any entry of the table, as a named group."""
        return "|".join(f"(?P<{name}>{pattern})" for name, pattern in table.items() if name not in left_out)

    # The look-ahead spares plain words a trial of each pattern.
    return re.compile(
        rf"^(?:{either(LINE_TOKENS)})|(?=[<{{}}$`\\\]\[!*_&:h])(?:{either(_INLINE_TOKENS)})", re.MULTILINE
    )


def quote_depth(line: str) -> int:
    """Return how many block quotes a line is in."""
    marks = _QUOTE_MARKS.match(line)
    return marks[0].count(">") if marks else 0
