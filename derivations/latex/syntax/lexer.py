"""The lexer: gives each piece of LaTeX one standard spelling, and drops what only decorates."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import takewhile
from string import ascii_letters

from derivations.latex import commands
from derivations.latex.commands import ARITY, CONNECTIVES, FUNCTION_OF_WORD, OPAQUE_FUNCTIONS, OPTIMA, TOKENS, TokenKind
from derivations.latex.syntax.decimal_commas import AMBIGUOUS_COMMA
from derivations.latex.syntax.known_names import is_sum_of_squares, split_letters
from derivations.latex.syntax.tokens import LatexToken

_NEXT_LEXEME = re.compile(
    r"""(?:\s|%[^\n]*|\u200b)*+(?:
      (?P<letters>[A-Za-z]++(?![\u0302-\u0305])|[A-Za-z](?![\u0302-\u0305]))
    | (?P<thousands>[1-9][0-9]{0,2}(?:(?:\{,\}|\\,)[0-9]{3}(?![0-9]))+(?:\.[0-9]+)?)
    | (?P<number>[0-9]+(?:(?:\.|\{,\})[0-9]+)?|\.[0-9]+)
    | (?P<skip>\(\\\#eq:[^)]*\)|\{\#eq-[^}]*\}|\\[][()]|\$)
    | (?P<accented>[^\W\d_][\u0302-\u0305]|[ŷŶȳȲūēêû])
    | (?P<small>[₀-₉ᵢⱼₙ]+|[⁰¹²³⁴-⁹⁻]+)
    | (?P<other>\\[A-Za-z]+|\\.|\.\.\.+|:=|=:|[<>]=|\S)
    )""",
    re.VERBOSE | re.DOTALL,
)
_OPTION = re.compile(r"\*?(?:<[-+0-9,.| ]*>)?(?:\[[A-Za-z]+\])?")
_ROW_OPTION = re.compile(r"\*?(?:\[\s*-?[0-9.]*\s*(?:[a-z]{2}|\\[a-z]+)\s*\])?")
_ARROW_LABEL = re.compile(r"\s*[_^](?:\w|\{[^{}]*\})")
_SECOND_PERP = re.compile(r"(?:\s|\\!)*\\perp\b")
_IN_TWO_FONTS = re.compile(r"\s*(\{[VC]\}|[VC])\s*(?:\\(?:text|mathrm|operatorname)\{(ar|ov|orr)\}|(ar|ov|orr)\b)")
_DECIMAL_POINT = re.compile(r"[0-9]\.[0-9]")
_EXPONENT = re.compile(r"[eE][-+]?[0-9]+")
_AFTER_SWITCH = re.compile(r"\s*([A-Za-z]+)")
_SHORT_ARGUMENT = re.compile(r"\*?\s*(?:\{([^{}]{1,80})\}|([A-Za-z]))")
_ARGUMENT = re.compile(r"\s*(\\[A-Za-z]+|\S)")
_BRACES = re.compile(r"\\.|[{}]", re.DOTALL)
_NAME = re.compile(r"[^\W\d_](?:[^\W_]|\\?_|[.-])*")
_SPACING = re.compile(r"\\[,;:! ]|~")
WIDE_SPACE = re.compile(r"\\[;: ]|~|\\q?quad|\\enspace|\\hspace")
_AFTER_WIDE_SPACE = re.compile(rf"(?:{WIDE_SPACE.pattern})\s*$")
_BEFORE_NUMBER = re.compile(r"(?:\s|\\[,;: ]|~)+[0-9]")
_FIRST_ARGUMENT = re.compile(r"\*?(?:\[[^][]*\])?\s*(?=\{)")
_NEXT_ARGUMENT = re.compile(r"(?=\{)")
_NO_ARGUMENT = re.compile(r"\s*([\^)\]},=<>+-]|$)")
OPERAND_ENDS = frozenset({"letter", "word", "number", "close", "}"})
# Most of a formula is spellings that are one token whatever stands around them.
_CONTEXT_FREE_TOKENS: dict[str, tuple[TokenKind, str]] = {
    **{letter: ("letter", letter) for letter in ascii_letters},
    **{
        spelling: (kind, text)
        for spelling, (kind, text) in TOKENS.items()
        if kind not in ("row", "font", "switch", "bar", "dots") and text not in ("→", "⊥")
    },
}
_VOWELS = frozenset("aeiou")
_BARE_WORD = r"this may be a word of prose: put it in \text{...}"


def _kind_of_name(name: str) -> TokenKind:
    if len(name) == 1:
        return "letter"
    return "text" if name in CONNECTIVES else "word"


class Lexer:
    """Splits the LaTeX maths tex[start:end] into tokens. `at` is the offset of the first unread character.

    Each `read_` method handles what was just matched at `start`, and appends its tokens to `tokens`.
    """

    def __init__(self, tex: str, start: int, end: int, words: Collection[str]) -> None:
        self.tex, self.at, self.end, self.words = tex, start, end, words
        self.tokens: list[LatexToken] = []

    def scan(self) -> list[LatexToken]:
        """Read to the end, and return all the tokens."""
        tokens = self.tokens
        while match := _NEXT_LEXEME.match(self.tex, self.at, self.end):
            group = match.lastgroup or ""
            text, start, self.at = match[group], match.start(group), match.end()
            if plain := _CONTEXT_FREE_TOKENS.get(text):
                tokens.append(LatexToken(plain[0], plain[1], start, self.at))
            elif group == "other":
                self.read_command(text, start)
            elif group == "letters":
                self.read_letters(text, start)
            elif group == "number":
                self.read_number(text.replace("{,}", "."), start)
            elif group == "thousands":
                self.read_thousands(text, start)
            elif group != "skip":
                tokens.extend(LatexToken(kind, part, start, self.at) for kind, part in _unicode_tokens(group, text))
        return tokens

    def add(self, kind: TokenKind, text: str, start: int) -> None:
        """Append a token that runs from `start` to the current offset."""
        self.tokens.append(LatexToken(kind, text, start, self.at))

    def expects_argument(self) -> bool:
        r"""True if the last token read is one that takes an argument, such as ^, _, \frac or \hat.

        Without braces, TeX gives such a command only the next character. False if there is no token yet.
        """
        return bool(self.tokens) and self.tokens[-1].kind in ARITY

    def read_letters(self, run: str, start: int) -> None:
        """Add the tokens of a run of letters: single letters, names, or a word of prose."""
        if len(run) > 1 and self.expects_argument():
            run, self.at = run[0], start + 1
        parts = (run,) if len(run) == 1 or run in self.words else split_letters(run)
        if len(parts) > 1 and parts[-1] in OPTIMA and _NO_ARGUMENT.match(self.tex, start + len(run), self.end):
            parts = (run,)  # xmin is a name.
        if len(parts) == len(run) > 1 and self.is_bare_word(run, start):
            return self.add("text", run, start) if run in CONNECTIVES else self.add("bad", _BARE_WORD, start)
        for part in parts:
            self.tokens.append(LatexToken(_kind_of_name(part), part, start, start + len(part)))
            start += len(part)
        return None

    def is_bare_word(self, run: str, start: int) -> bool:
        r"""True if the letters at `start` look like a word of prose that lacks its \text, and not like a product.

        It must be in small letters and have a vowel, and either stand between spaces or be followed by a space and a
        digit.
        """
        if not run.islower() or _VOWELS.isdisjoint(run):
            return False
        is_apart = _AFTER_WIDE_SPACE.search(self.tex, max(start - 12, 0), start) is not None
        is_apart = is_apart and bool(self.tokens) and self.tokens[-1].kind in (*OPERAND_ENDS, "gap", ",")
        following = self.tex[self.at : self.at + 1]
        return (is_apart and following in " \\~") or _BEFORE_NUMBER.match(self.tex, self.at, self.end) is not None

    def read_number(self, digits: str, start: int) -> None:
        r"""Add the token for the number `digits`. As an argument without braces, as in \frac12, it is one digit.

        The likely slips x^10 and 1.5e3 become tokens of the kind `bad`, which hold an error message.
        """
        if "." in digits and _EXPONENT.match(self.tex, self.at, self.end):
            self.skip(_EXPONENT)
            return self.add("bad", r"write a power of ten as \times 10^{k}", start)
        if self.expects_argument() and len(digits) > 1 and digits[0] != ".":
            if self.tokens[-1].kind in ("_", "^", "root") and digits.isdigit():
                return self.add("bad", f"TeX takes only the first digit here: write {{{digits}}}", start)
            digits, self.at = digits[0], start + 1
        return self.add("number", digits, start)

    def read_thousands(self, digits: str, start: int) -> None:
        r"""Add a number with separators, such as 19\,800.

        1{,}234 is a decimal in much of the world, so it is a `bad` token unless a decimal point is used nearby.
        """
        if digits.count("{,}") == 1 and not _DECIMAL_POINT.search(self.tex, max(start - 500, 0), self.at + 500):
            return self.add("bad", AMBIGUOUS_COMMA, start)
        return self.read_number(re.sub(r"\{,\}|\\,", "", digits), start)

    def skip(self, pattern: re.Pattern[str]) -> None:
        """Move past the pattern, if it matches at the current offset."""
        if match := pattern.match(self.tex, self.at, self.end):
            self.at = match.end()

    def take_argument(self) -> str | None:
        """Move past the next argument, a braced group or one command or character; return its text without braces.

        If there is none, or its brace is never closed, move to the end of the input and return None.
        """
        match = _ARGUMENT.match(self.tex, self.at, self.end)
        if match and match[1] != "{":
            self.at = match.end()
            return match[1]
        depth = 0
        for brace in _BRACES.finditer(self.tex, self.at, self.end):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if match and depth == 0:
                self.at = brace.end()
                return self.tex[match.end() : brace.start()]
        self.at = self.end
        return None

    def read_command(self, text: str, start: int) -> None:
        r"""Append the tokens for the LaTeX command or special character `text`, just matched at offset `start`.

        Any argument that belongs to it, such as that of \text or \begin, is consumed too. A small space or a colour may
        add no token. An unknown command becomes a `bad` token, which holds an error message.
        """
        if known := TOKENS.get("..." if text.startswith("...") else text):
            self.read_known_spelling(*known, text, start)
        elif text in commands.SPACES:
            self.read_space(start)
        elif text in commands.SIZES:
            self.read_sized_delimiter(text, start)
        elif text in commands.DECORATIONS:
            self.skip_decoration(text, start)
        elif text in commands.TEXTS or text in commands.PROSE:
            self.read_text(text, start)
        elif text in (r"\begin", r"\end"):
            self.read_environment("begin" if text == r"\begin" else "end", start)
        elif text in commands.ALIGNING_COMMANDS:
            self.add("row", "", start)
        elif text == r"\_":  # Markdown's escape
            self.add("_", "_", start)
        elif text == "`":
            self.skip(re.compile("[^`]*`"))
            self.add("bad", "this value is computed by code", start)
        elif text == r"\not" and (self.take_argument() or "") == "=":
            self.add("sign", "!=", start)
        elif text[0] == "\\" and is_sum_of_squares(text[1:]):  # A macro such as \SSE, defined where it was not found.
            self.add("word", text[1:], start)
        elif text[0] == "\\":
            self.skip_arguments()
            self.add("bad", f"unknown command {_printable(text)}", start)
        else:
            self.add("bad", f"unknown character {_printable(text)}", start)

    def skip_arguments(self) -> None:
        """Move past the braces after an unknown command, so that a sign inside them is not taken for a step."""
        pattern = _FIRST_ARGUMENT
        while match := pattern.match(self.tex, self.at, self.end):
            before, self.at, pattern = self.at, match.end(), _NEXT_ARGUMENT
            if self.take_argument() is None:
                self.at = before
                return

    def read_known_spelling(self, kind: TokenKind, text: str, written: str, start: int) -> None:
        r"""Append the token for a known command, such as | or \to, whose meaning or extent depends on its neighbours.

        `kind` and `text` are the token's kind and standard spelling, `written` is the author's spelling, and `start` is
        its offset. An arrow's label and a line break's option are skipped. Two touching bars are merged into one \|,
        and \mathrm{SSE} becomes one name.
        """
        if kind == "row":
            self.skip(_ROW_OPTION)
        elif text == "→" and written != r"\xrightarrow":
            self.skip(_ARROW_LABEL)
        elif text == "⊥":
            self.skip(_SECOND_PERP)
        elif written == r"\xrightarrow":
            self.skip(re.compile(r"\[[^]]*\]"))
            self.take_argument()
        elif kind == "font" and (halves := _IN_TWO_FONTS.match(self.tex, self.at, self.end)):
            self.at, kind, text = halves.end(), "word", halves[1].strip("{}") + (halves[2] or halves[3])
        elif text == r"\mathrm" and self.read_upright_name(kind, start):
            return
        elif written == "|" and self.tokens[-1:] == [("bar", "|", start - 1, start)] and not self.closes_bars():
            start, text = self.tokens.pop().start, r"\|"
        self.add(kind, text, start)

    def closes_bars(self) -> bool:
        """True if the last token, a |, closes an absolute value: an odd number of bars precede it on its side.

        A | straight after it then starts something new, as in |a||b|, and the two are not merged into a norm's ||.
        """
        before = takewhile(lambda token: token.kind != "sign", reversed(self.tokens[-60:-1]))
        return sum(token[:2] == ("bar", "|") for token in before) % 2 == 1

    def read_upright_name(self, kind: TokenKind, start: int) -> bool:
        r"""After \mathrm or \rm, add the name that follows, such as SSE, as one token, and return True.

        Return False, and consume nothing, if no name follows.
        """
        found = (_AFTER_SWITCH if kind == "switch" else _SHORT_ARGUMENT).match(self.tex, self.at, self.end)
        name = _SPACING.sub("", found[found.lastindex or 0]).replace(" ", "") if found else ""
        if not found or not _NAME.fullmatch(name) or re.search(r"(?<!\\)_", name):
            return False
        self.at = found.end()
        self.add_name(name, start)
        return True

    def add_name(self, name: str, start: int) -> None:
        r"""Add one token for a name written in \mathrm or \text, such as SSE. "s.e." becomes "se", and "s.d." "sd"."""
        name = {"s.e.": "se", "s.d.": "sd"}.get(name, name)
        self.add(_kind_of_name(name), name, start)

    def read_space(self, start: int) -> None:
        r"""After a small LaTeX space such as "\,", add a `gap` token if a second one follows; otherwise add nothing.

        Two small spaces in a row thus separate things, as \quad does.
        """
        following = _NEXT_LEXEME.match(self.tex, self.at, self.end)
        if following and following["other"] in commands.SPACES:
            self.add("gap", "", start)

    def read_sized_delimiter(self, size: str, start: int) -> None:
        r"""Add the token for the bracket after `size`, such as \left or \bigr, which says whether a bar opens.

        Nothing is added for the invisible bracket of \left. or \right., or if no bracket follows.
        """
        delimiter = _NEXT_LEXEME.match(self.tex, self.at, self.end)
        spelling = (delimiter and delimiter["other"]) or ""
        token = TOKENS.get({"<": r"\langle", ">": r"\rangle"}.get(spelling, spelling))
        if delimiter is None or token is None or token[0] not in ("open", "close", "bar", "."):
            return
        self.at = delimiter.end()
        kind, text = token
        if kind == "bar" and size.endswith((r"\left", "l")):
            kind = "open"
        elif kind == "bar" and size.endswith((r"\right", "r")):
            kind = "close"
        if kind != ".":
            self.add(kind, text, start)

    def skip_decoration(self, command: str, start: int) -> None:
        r"""Move past a command that changes no value, such as \color, its options, and any argument that is no maths.

        The content of \boxed or \textcolor is left to be read. \hspace adds a `gap` token, and an unclosed brace a
        `bad` one.
        """
        if command[1].isalpha():
            self.skip(_OPTION)
        if commands.DECORATIONS[command] and self.take_argument() is None:
            self.add("bad", f"the brace after {command} is never closed", start)
        elif command == r"\hspace":
            self.add("gap", "", start)

    def read_environment(self, kind: TokenKind, start: int) -> None:
        r"""Consume the {name} after \begin or \end, and append a token of this `kind` whose text is that name.

        An alignment, such as `aligned`, gives a `row` token (a line break) instead. A star on the name, a position
        option and an array's column specification are dropped. `start` is the offset of the command.
        """
        name = (self.take_argument() or "").strip().rstrip("*")
        if kind == "begin":
            self.skip(re.compile(r"\[[tbclr]\]"))
            if name in commands.WITH_COLUMNS:
                self.take_argument()
        self.add("row" if name in commands.ALIGNMENTS else kind, name, start)

    def read_text(self, command: str, start: int) -> None:
        r"""Add the argument of \text or the like: a name, as in \text{SSE}, or prose, as in \text{ where }."""
        body = self.take_argument()
        if body is None:
            return self.add("bad", f"the brace after {command} is never closed", start)
        if command in commands.PROSE:
            return self.add("text", f"({body})", start)
        words = _SPACING.sub(" ", body).strip()
        if not words:
            return self.add("gap", "", start)
        if words in ".,;":
            return self.add("." if words == "." else ",", words, start)
        if words.isdigit():
            return self.add("number", words, start) if words.isascii() else self.add("text", words, start)
        if _NAME.fullmatch(words) and not self.is_prose_word(words, padded=words != body):
            return self.add_name(words, start)
        # Without a space, words that follow an operand are multiplied into it.
        attached = body[0].isalpha() and words.split()[0].lower() not in CONNECTIVES and body[-1] != " "
        attached = attached and bool(self.tokens) and self.tokens[-1].kind in OPERAND_ENDS
        if attached:
            return self.add("bad", f"the words {words!r} stand in a formula", start)
        return self.add("text", words, start)

    def is_prose_word(self, word: str, padded: bool) -> bool:
        r"""True if a single word in \text{...} is prose, such as "where", and not the name of a quantity.

        `padded` says that the word has spaces inside its braces.
        """
        if word.lower() in CONNECTIVES:
            return True
        if word in FUNCTION_OF_WORD or word in OPAQUE_FUNCTIONS or not (word.islower() or word.istitle()):
            return False
        before = self.tokens[-1].kind if self.tokens else "row"
        following = _NEXT_LEXEME.match(self.tex, self.at, self.end)
        after = TOKENS.get(following["other"], ("",))[0] if following else "row"
        if before in ("sign", "plus", "{", "open", "_", "^") or after in ("sign", "plus", "_", "^", "&"):
            return False
        return padded or before in ("gap", "&") or after == "gap"


def _printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)


def _unicode_tokens(group: str, text: str) -> Iterator[tuple[TokenKind, str]]:
    """Yield the kind and text of each token in a Unicode form such as β̂, ₁ or ²."""
    if group == "accented":
        letter, accent = list(unicodedata.normalize("NFD", text))[:2]
        yield "accent", commands.COMBINING.get(accent, r"\check")
        yield TOKENS.get(letter, ("letter", letter))
        return
    yield ("^" if "SUPERSCRIPT" in unicodedata.name(text[0]) else "_"), ""
    yield "{", ""
    for part in re.findall(r"[0-9]+|.", unicodedata.normalize("NFKC", text)):
        yield TOKENS.get(part, ("number" if part.isdigit() else "letter", part))
    yield "}", ""
