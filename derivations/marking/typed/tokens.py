"""The tokens of a typed answer, and which words and brackets are prose."""

import re
import unicodedata

from derivations.marking.typed.plain_text import is_maths_word
from derivations.terms.operators import Op

# Operators that are also words of prose, unless maths follows.
_ALSO_WORDS = frozenset(["sum", "Sum", "bias", "Bias", "trace", "partial", "log", "var", "MSE", "a", "A", "I"])
# These follow a formula, and never the pronoun "I" or the article "a".
_AFTER_A_FORMULA = frozenset(["since", "because", "as", "by", "from", "under", "where", "which", "so", "hence", "is"])
# An arrow that points from a remark to its line. In "t <- 2" and "t < -c" there is none.
_COMMENT_ARROW = r"<-+(?=\s+[A-Za-z(]|\s*[A-Za-z]{3})|<--+|←|⟵"
# In c-xbar the dash is a minus sign, and no hyphen.
_NAME_AFTER_MINUS = r"[A-Za-z]{1,2}(?:bar|hat|tilde)|alpha|beta|gamma|delta|theta|lambda|sigma|epsilon"
_SIGN_SPELLINGS = {
    Op.GE: r">=|≥|⩾|\\geq?(?:slant)?(?![a-z])|\\succeq",
    Op.LE: r"<=|≤|⩽|\\leq?(?:slant)?(?![a-z])",
    Op.NE: r"!=|≠|\\neq?(?![a-z])|=/=",
    Op.EQ: r":=|=:|==|=|≡|\\equiv|\\coloneqq",
    Op.GT: r">|\\gt(?![a-z])",
    Op.LT: rf"(?!{_COMMENT_ARROW})<|\\lt(?![a-z])",
    Op.HAS_LAW: r"∼|\\sim(?![a-z])|~(?=\s*(?:N|iid|\())",
    Op.APPROX: r"≈|\\approx",
}
SIGNS = {operator: re.compile(spelling) for operator, spelling in _SIGN_SPELLINGS.items()}
TOKEN = re.compile(
    r"(?P<row>\n|\\\\(?:\[[0-9.]+[a-z]{2}\])?)"
    r"|(?P<arrow><?[=-]{1,2}>|[⇒⇔⟹⟺→∴]|\\(?:(?:Long)?(?:[Ll]eft)?[Rr]ightarrow|implies|iff|therefore|to)(?![a-z]))"
    rf"|(?P<sign>{'|'.join(_SIGN_SPELLINGS.values())})"
    r"|(?P<fence>\$+|\\[][()]|`+)"
    r"|(?P<text>\\(?:text[a-z]*|mbox|intertext|emph)\s*(?=\{))"
    r"|(?P<dots>(?:(?<=[-+*])|(?<=[-+*] ))\.{2,}|\.{2,}(?= ?[+*]))"
    r"|(?P<stop>[,;:?!]|\.(?![0-9])|\\q?quad(?![a-z])|&&|∀|\\forall|∵|\\because|(?<=\s)(?:--+|—|//)(?=\s)|#"
    rf"|{_COMMENT_ARROW})"
    r"|(?P<command>\\[A-Za-z]+|\\.)"
    r"|(?P<word>[A-Za-zÀ-ÖØ-éë-öø-úü-ÿ]+(?:['’](?:s|t|ll|re|ve)(?![A-Za-z_]))?"
    rf"(?:-(?!{_NAME_AFTER_MINUS})[A-Za-z]{{4,}})?)"
    r"|(?P<opening>[([{])|(?P<other>.)",
    re.DOTALL,
)
TAG = re.compile(r"[(\[]\s*(?:[A-Z]{1,3}\.?[0-9]|[0-9]{1,2}|\*+|i{1,3})(?:\s*[-,]\s*[A-Z]{0,3}\.?[0-9])*\s*[)\]]")
# A tag that cannot be a factor: a question or an assumption, by its number.
NAMED_TAG = re.compile(
    r"[(\[]\s*(?:Q|A|(?i:[SM]LR)\.?|GM|L)\s?[0-9]{1,2}[a-z]?(?:\s*[-,&]\s*[A-Z]{0,3}\.?[0-9])*\s*[)\]]"
)


def is_prose(text: str, word: re.Match[str]) -> bool:
    """True if `word`, a run of letters matched in a student's answer `text`, is an ordinary word and not maths.

    "hence" is prose, but "xbar" and "Var" are not. The neighbouring characters count too: a word that touches _, ^ or a
    digit is maths. It is meant for text outside $...$.
    """
    previous, following = text[word.start() - 1 : word.start()], text[word.end() : word.end() + 40]
    if (
        (previous and (previous in "_^" or previous.isalpha() or unicodedata.combining(previous)))
        or (previous.isdigit() and word[0] not in ("st", "nd", "rd", "th"))
        or re.match(r"[_^0-9\u0302-\u0305₀-₉ᵢⱼₕₜ²]", following)
    ):
        return False
    # In y'My and e = My, M is a matrix.
    is_after_maths = bool(re.search(r"[-+*='’ᵀ(] ?$", text[max(word.start() - 2, 0) : word.start()]))
    if word[0] in ("My", "MY", "Me") and (is_after_maths or not re.match(" [a-z]", following)):
        return False
    if len(word[0]) == 2 and word[0][0].isupper() and previous in ("'", "’", "ᵀ"):
        return False
    is_called = re.match(r"[(\[]", following) and not TAG.match(following) and not re.match(r".[a-z]{2,} ", following)
    if word[0] in ("hat", "bar", "tilde") or is_called or (previous == "*" or following.startswith("*")):
        return False
    if word[0] in _ALSO_WORDS:
        next_word = re.match(r" +([A-Za-z]{2,}+)(?![_^0-9(\u0302-\u0305])", following)
        if len(word[0]) == 1 and next_word and next_word[1] in _AFTER_A_FORMULA:
            return False
        is_named = bool(re.search(r"\b(?:[Tt]he|a|this|they|to) $", text[max(word.start() - 6, 0) : word.start()]))
        return not is_maths_word(next_word[1]) if next_word else is_named and not re.match(r"[ \t]*[(\[=]", following)
    return not is_maths_word(word[0])


def is_aside(inside: str, in_dollars: bool) -> bool:
    r"""True if `inside`, the text in a bracket of a student's answer, is a remark and not part of a formula.

    A remark has a relation sign, as (Σkᵢ = 0) does, or a word of prose, as (by A1) does. `in_dollars` says that the
    bracket is in LaTeX maths, where only words in \text count as prose.
    """
    flat = re.sub(r"_\{[^{}]*\}|\\(?:operatorname|mathrm)\{[^{}]*\}|\|.*", "", inside)
    tokens = list(TOKEN.finditer(flat))
    if re.fullmatch(r"\s*[ij]\s*=\s*1\s*(?:to|\.\.+|:|,)\s*n\s*", flat):
        return False
    has_sign = any(token.lastgroup == "sign" for token in tokens) and not re.search(r"(?:sum|Σ)\s*_?\(", flat)
    if in_dollars:
        return has_sign or bool(re.match(r"\s*\\text[a-z]*\{[^{}]*[a-z] ", flat))
    return has_sign or any(
        token.lastgroup == "word" and len(token[0]) > 1 and is_prose(flat, token) for token in tokens
    )
