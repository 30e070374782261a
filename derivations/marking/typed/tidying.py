"""Tidying a typed answer before it is scanned: decoration is dropped, and maths in words is written in signs."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from derivations.marking.typed.plain_text import closing_bracket, is_maths_word

_DECORATION = re.compile(
    r"\\(?:begin|end)\{(?:align|aligned|eqnarray|equation|gather|gathered|split|multline|proof|flalign)\*?\}"
    r"|\\(?:tag|label|eqref|ref)\*?\{[^{}]*\}|\\(?:qed|square|blacksquare|Box|checkmark|nonumber|notag|item)(?![a-z])"
    r"|(?<=\S)[ \t]{2,}[(\[][A-D][)\]](?=[ \t]*(?:\n|$))"
    r"|(?<=[\w)\]}²])[ \t]+(?:A|(?i:[SM]LR)\.?)[0-9](?: ?[,&] ?(?:A|(?i:[SM]LR)\.?)[0-9])*(?=[ \t]*(?:\n|$))"
    r"|[∎□■✓✔✅☑\ufe0f\U0001f300-\U0001faff]|\bQ\.?E\.?D\b\.?|(?<![\w)])\*\*(?=[A-Za-z])|(?<=[a-z:.])\*\*(?=\s|$)"
)
_LIST_MARK = re.compile(r"(?m)^[ \t]*(?:(?:Step )?\(?(?:[0-9]{1,2}|[a-d]|i{1,3})[.):][ \t]+(?![-+*/^])|[•*>][ \t]+)")
_DASHED_LINE = re.compile(r"(?m)^[ \t]*- ")
_DASH_BEFORE_WORD = re.compile(r"(?<=\S) +[-–] +(?=([A-Za-z]{2,})(?: [A-Za-z]{2,}| *\n| *$))")
# A reason that is set off from its line only by spaces, as in "= σ²H   H idempotent" and "= σ²H    HH = H".
_GAP_BEFORE_REASON = re.compile(
    r"(?<=[\w)\]²'′])(?: {2,}|\t+)(?=[A-Za-z](?:_?i|'s)? (?:is |are |symm|idemp|fixed|const|uncorr|indep|non))"
    r"|(?<=[\w)\]²'′]) {3,}(?=[A-Z][A-Z'′^2²]{0,3} ?= ?[A-Z0]|[A-Za-z][\w', ]{0,60} [a-z]{4,}[ .]*(?:\n|$))"
)
# Words that take back what was just typed. The side before them is then not sure to be meant.
_CORRECTION = re.compile(
    r"[.…,;! ]{0,6}\b(?:(?:sorry\W{1,3})?I meant?|oops|no wait|wait no|scratch that)\b", re.IGNORECASE
)
_STACKED_SIGN = re.compile(r"\\(?:overset|stackrel|underset)\{(?:[^{}]|\{[^{}]*\})*\}\{(=|\\[gl]eq?)\}")
_SUM_NAMED_IN_WORDS = re.compile(r"\b((?:[Ww]rite|[Ll]et) \S+) (?:for|be|denote|stand for) (?=\$?(?:\\?sum|[Σ∑]))")
_SUM_IN_WORDS = re.compile(
    r"\b(?:[Tt]he )?[Ss]um of (?:the )?(?=\(*[a-zA-Z](?:hat)?(?:_?i(?![a-z])|ᵢ)(?!\S* and |['’]s))"
)
_MOMENT_IN_WORDS = re.compile(
    r"\b(?:[Tt]he )?(?:([Vv]ariance)|[Ee]xpectation|[Ee]xpected value) of (\$?)([^\s$=,]{1,24})(\$?)(?= (?:is|=) )"
)
# In "by~(2)" the mark is a space, and in "u~N(0, 1)" it gives a law.
_TILDE_AFTER_NAME = re.compile(r"(\b[A-Za-z]|alpha|beta|theta|mu|sigma|[αβθμσ])(_?[0-9])?~(?! ?(?:N|iid|\(|\\))")
_NAMED_PIECE = re.compile(
    r"(?i)\b((?:first|second|third|last|middle|cross)[ -](?:sum|term|part|piece|bracket)) = ?(?![=>])"
)
# Values that label terms, and are no part of the chain: "(= 0)" after a term, or "= 0   = 1" under two.
_VALUES_OF_TERMS = re.compile(r"(?m)\( ?= ?[01] ?\)|^[ \t]+= ?[01](?:[ \t]{3,}= ?[01])+[ \t]*$")
# Kutner's σ²{Y} and σ{a, b}. Braces that hold no random letter, or a quotient, are brackets round a factor.
_MOMENT_IN_BRACES = re.compile(
    r"(?:\\?sigma|σ)(\^2|\^\{2\}|²)?\s*(?:\\\{|(?<![a-z])\{)((?:[^{}=/]|\{[^{}]*\}){1,80}?)\\?\}(?<!\\\\\})"
)
_RANDOM_LETTER = re.compile(r"(?<![A-Za-z\\])[bYyeu]|[εŶŷȲȳû]|eps|hat")
_STYLED_LETTER = re.compile("[\U0001d400-\U0001d7ff]")
_WHOLE_RANGE = r"[ij] ?= ?1(?:\^| to )[nN]\b"
_LONG_SUM = re.compile(
    rf"(?:\b(?:[Ss]um(?:mation)?|SUM)|[Σ∑])"
    rf"(?:_{_WHOLE_RANGE}|\({_WHOLE_RANGE}\)| from {_WHOLE_RANGE} of| over i of|ᵢ₌₁ⁿ|▒)"
    r"|\bsummation(?= \(| [a-z]_?i\b| [A-Za-z]{1,3}[(\[])"
)


def _unboxed(text: str) -> Iterator[str]:
    r"""Yield the text in pieces, without the \boxed{...} that may stand round a whole equation."""
    at = 0
    for box in re.finditer(r"\\boxed\s*(?=\{)", text):
        if box.start() >= at and (closing := closing_bracket(text, box.end())):
            yield from (text[at : box.start()], text[box.end() + 1 : closing])
            at = closing + 1
    yield text[at:]


def _with_braces_as_brackets(text: str) -> str:
    """Write E{...} as E[...]. After the name of a moment, braces are brackets and no group of LaTeX's."""
    for opening in re.finditer(r"(?<![A-Za-z\\{])(?:E|[Vv]ar|[Cc]ov)(?=\{)", text):
        if closing := closing_bracket(text, opening.end()):
            text = f"{text[: opening.end()]}[{text[opening.end() + 1 : closing]}]{text[closing + 1 :]}"
    return text


def _as_moment(words: re.Match[str]) -> str:
    """Return Var(b1) for "the variance of b1", and the words as they are if they end in no symbol."""
    is_variance, opening, argument, closing = words.groups()
    if opening != closing or (argument.isalpha() and not is_maths_word(argument)):
        return words[0]
    return f"{opening}{'Var' if is_variance else 'E'}({argument}){closing}"


def _as_variance(braces: re.Match[str]) -> str:
    """Return Var(Y) for σ²{Y} and Cov(a, b) for σ{a, b}, and the text as it is if the braces hold a factor."""
    square, inside = braces.groups()
    if not _RANDOM_LETTER.search(inside) or "frac" in inside or bool(square) == ("," in inside):
        return braces[0]
    return f" {'Var' if square else 'Cov'}({inside})"


def _dash_as_minus(dash: re.Match[str]) -> str:
    """Return "minus" for a long dash that only maths follows, so that the side before it is not taken as whole."""
    is_maths = all(map(is_maths_word, re.findall("[A-Za-z]+", dash[1])))
    return " minus " if is_maths else dash[0]


# Each pattern with what takes its place, in the order in which they are applied.
_REWRITES: tuple[tuple[str | re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (_STACKED_SIGN, r"\1 "),
    (_DECORATION, " "),
    (_LIST_MARK, ""),
    (_VALUES_OF_TERMS, " "),
    (r"\b(?:i\.e|e\.g|w\.r\.t|i\.i\.d|s\.t|eq|def)\.", lambda found: found[0].replace(".", "")),
    (r"\\(?:left|right|[Bb]igg?[lr]?)(?=[][()]|\\[{}])", ""),
    (_MOMENT_IN_BRACES, _as_variance),
    (r"\\([{}])", lambda brace: "[" if brace[1] == "{" else "]"),
    (r"[_^](?:\{(?:\\[a-z]+\{OLS\}|OLS)\}|OLS)", ""),
    (r"\b(?:(?:is|are) equal to|equals)\b(?! (?:its|their|itself)\b)", "="),
    (r"\b((?:[Ff]rom|[Bb]y|[Uu]sing|[Ii]n|and) )Q[0-9]{1,2}\b", r"\1question"),
    (r"\b(is|are|=) zero\b", r"\1 0"),
    (r"\b(is|are|an?) \$?[1npk] ?(?:x|×|\\times) ?[1npk]\b\$?", r"\1 sized"),
    (r"\b([Ft])(?:\^?\*|\^\{\*\})(?= ?=|\$|[.,]| [a-z]{2})", r"\1"),
    # A quotient in words is likely the claim's left side. After "value", a step with it is never called false.
    (r"(?i)\b(?:top ?/ ?bottom|numerator ?/ ?denominator)(?= ?=)", "value LHS"),
    # A bar or dots may lead to a reason: "| by A1", "…(2)".
    (r"(?<=\S)[ \t]{2,}(?:\|(?![^\n]*\|)|(?:…|\.{3,})(?= ?\())", "  -- "),
    (r"(?<=\s)w/(?=\s)", "with"),
    (r"(?<=[\s(])b/c(?=\s+\w)", "because"),
    (_DASH_BEFORE_WORD, lambda dash: dash[0] if is_maths_word(dash[1]) else " -- "),
    (r" — (?=([^\n=]{1,200})(?:\n|$))", _dash_as_minus),
    (r"(?<=[\w)\]²]) \. (?=[\w(])", " times "),
    (_GAP_BEFORE_REASON, " -- "),
    (_CORRECTION, " corrected"),
    (_LONG_SUM, "sum "),
    (_SUM_IN_WORDS, "sum "),
    (_SUM_NAMED_IN_WORDS, r"\1 = "),
    (r"\b[Vv]ariance(?=[(\[])", "Var"),
    (r"\b[Cc]ovariance(?=[(\[])", "Cov"),
    (r"\b(?:[Ee]xpectation|EV)(?=[(\[])", "E"),
    (_MOMENT_IN_WORDS, _as_moment),
    (r"(sigma|σ)(?:[ -]squared|_?sq)\b", r"\1^2"),
    (r"\bbeta (?:hat ([01])|([01]) hat)\b", r"betahat\1\2"),
    (r"\b([xy])_(?:mean|avg)\b|\b([xy])(?:\.bar\b|‾)", r"\1\2bar"),
    (r"(?<![\w\\])([xyeuk]|eps|yhat)\(([ij])\)", r"\1_\2"),
    (_TILDE_AFTER_NAME, r"\1tilde\2"),
)


def with_plain_characters(answer: str) -> str:
    """Return the answer with one kind of line break and of space, and with σ and E for the likes of 𝜎 and 𝔼."""
    text = answer.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)


def with_pieces_in_words(answer: str) -> str:
    """Return a student's answer with the = after a phrase such as "cross term" or "first sum" replaced by "is".

    So "cross term = 0" becomes "cross term is 0", and the words are not taken for the left side of an equation.
    """
    return _NAMED_PIECE.sub(r"\1 is ", answer)


def tidied(answer: str) -> str:
    """Return a student's answer with decoration dropped and maths in words turned into signs, ready to be scanned.

    List marks, tags and "QED" go; "equals" becomes =, and "the variance of b1 is" becomes "Var(b1) is". The lines stay
    the same.
    """
    text = _with_braces_as_brackets("".join(_unboxed(answer)))
    opening, *items = _DASHED_LINE.split(text)
    if len(items) > 1 and ("=" not in opening or all("=" in each.partition("\n")[0] for each in items)):
        text = _DASHED_LINE.sub("", text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text
