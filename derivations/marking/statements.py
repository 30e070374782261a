"""Finding the statement that gives the number asked for, in an answer such as "t = -4.56 with df = 72, so reject"."""

import re
from collections.abc import Collection

# The quantities that are reported beside an answer.
_BESIDE = (
    r"p(?:[- ]?val(?:ue)?)?|prob|sig|d\.?o?f\.?[12]?|degrees of freedom|alpha|α|n|s\.?e\.?"
    r"|(?:[tf][ _]?)?crit(?:ical)?(?: value| [tf])?|cv|[tf]_?c"
)
_DEGREES = r"(?:df|d\.f\.|degrees of freedom)"
_TWO_COUNTS = r"[0-9]+(?:(?:, ?| and )[0-9]+(?![.,]?[0-9]))?"
_CONCLUSION = re.compile(
    r"\b(?:reject\w*|accept\w*|retain\w*|(?:in)?significant\w*|evidence|maximum|minimum)\b", re.IGNORECASE
)
_BREAK = re.compile(
    r"(?:,\s|,(?=[^\W\d])|;|(?<=[0-9])\.\s|\n(?!\s*=)|=>|->|[→⇒∴]"
    r"|\s(?:with|and|so|since|because|hence|thus|therefore|where|which)\s"
    rf"|(?<=[0-9])\s+(?:(?:at|on|for)\s+)?(?=(?:{_BESIDE})\s*[=<>≤≥])"
    r"|(?<=[0-9])\s+(?=(?:we |do not |fail to |cannot )*reject))"
    # A break inside brackets, as in F(3, 72), is none.
    r"(?![^()]*\))",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?:the )?([^\W\d][^=<>≤≥:()]*?)\s*(?:\([^()]*\)\s*)?(?:[=<>≤≥:]|\b(?:is|of) (?=[-.0-9]))")
_HAS_NUMBER = re.compile(r"(?<![\w^{])[0-9]")
_COMPARED = re.compile(r"(.*?=[^=<>≤≥]*[0-9]%?)\s*[<>≤≥].*", re.DOTALL)


def _name(statement: str) -> str:
    """The quantity that a statement is about, in lower case: "f" for "F(3, 72) = 9.8". It is "" if none is named."""
    found = _NAME.match(statement.casefold())
    return found[1].rstrip("*") if found else ""


def _is_conclusion(statement: str) -> bool:
    """True for "do not reject H0 at 5%", but not for "the minimum is at 50.9", which gives a number."""
    found = _CONCLUSION.search(statement)
    if found is None or re.search(r"\bor\b", statement) or _HAS_NUMBER.search(statement, 0, found.start()):
        return False
    return not found[0].lower().endswith("imum") or not _HAS_NUMBER.search(statement)


def statement_of(text: str, names: Collection[str]) -> tuple[str, str] | None:
    """Return the one statement in an answer that gives the quantity with these lower-case `names`, and the other words.

    A conclusion, a comparison with a critical value, and statements about other quantities are left out. The result is
    None if no statement, or more than one, could be the answer.
    """
    text = re.sub(rf"(?:,|\son|\swith)\s+({_TWO_COUNTS})\s*{_DEGREES}", r", df = (\1)", text)
    text = re.sub(rf"(\b{_DEGREES}\s*=\s*)([0-9]+(?:, | and )[0-9]+)(?![.,]?[0-9])", r"\1(\2)", text)
    parts = [part for each in _BREAK.split(text) if (part := each.strip()) and not _is_conclusion(part)]
    statements = [part for part in parts if _HAS_NUMBER.search(part)]
    own = [each for each in statements if _name(each) in names]
    if not own or not all(map(_name, statements)):
        own = [each for each in statements if each in own or not re.fullmatch(_BESIDE, _name(each))]
    if len(own) != 1:
        return None
    compared = _COMPARED.fullmatch(own[0])
    return compared[1] if compared else own[0], " ".join(part for part in parts if part not in statements)
