"""Reading a number as a student types it: 0.5, 1/2, "0,5", 50%, or any of these with a label and a unit."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from derivations.marking.statements import statement_of

LONGEST_NUMBER = 200  # characters, with its label and unit
_DIGITS = r"(?:[0-9]{1,3}(?:[ '’][0-9]{3})+(?:[.,][0-9]+)?|[0-9][0-9.,]*(?<![.,])|[.,][0-9]+)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?)\s*[$€£¥]?\s*(?P<late_sign>-?)(?:(?P<whole>[0-9]+) (?=[0-9]+/))?(?P<above>{_DIGITS})"
    rf"(?:\s*/\s*(?P<below>-?{_DIGITS}))?"
    r"(?:[eE](?P<exponent>[-+]?[0-9]{1,2})|\s*[x×*·]\s*10\s*\^?\s*[({]?(?P<power>[-+]?[0-9]{1,2})[)}]?)?"
    r"\s*(?P<percent>%|percent\b|per cent\b)?"
)
# Words before the number, such as "the slope is", and words after it, such as "points per hour".
_LABEL = re.compile(r"(?:[^\W\d]\w*[ ,]+)*")
_UNIT = re.compile(r"(?:\.{3}|\.)?(?:\s*[$€£¥°]|(?:\s*[,/]\s*|\s*)[^\W\d_]{2}|\s+[^\W\d_]|$)(?:[^\d=]|(?<=[a-z^])2)*")
_SIGN_OF_A_UNIT = re.compile(r"[$€£¥]|[0-9][ ,(]*[^\W\d_]+(?![0-9])\b")
_REMARK = re.compile(r"\s*\((?:[^\W\d]|[0-9] ?(?:d\.?p|s\.?f|dec|sig))[^()]*\)\.?$")
# Words that may change the number's value or deny it; and the months, into which a spreadsheet turns 1/2.
_DOUBTFUL_WORDS = re.compile(
    r"\b(?:not|or|minus|negative|neg|less|fewer|lower|decreases?|falls?|than|hundred|thousand|million|billion|k|mn|bn"
    r"|squared|root|sqrt|log|ln|exp|pi|times|over|half|twice|sigma|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b",
    re.IGNORECASE,
)
_LATEX = {
    r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}": r"\1/\2",
    r"\\(?:text|mathrm|boxed)\s*\{([^{}]*)\}": r" \1 ",
    r"\^\{([0-9])\}": r"^\1",
    r"\\approx": "=",
    r"\\times|\\cdot": "×",
    r"\{,\}": ",",
    r"\\%": "%",
    r"^\$(.*)\$|\\[()]": r"\1",
    r"\\[,; ]": " ",
}


@dataclass(frozen=True)
class NumberInAnswer:
    """The number that a student typed, as exact fractions.

    `values` has one, or several with the likeliest first if the text is ambiguous: 1,234 may be 1234 or 1.234.
    """

    values: tuple[Fraction, ...]
    # True if it has a percent sign. The values are then shares: 5% is 1/20.
    is_percentage: bool = False
    # True if it has a currency sign or words after it, which may put it on another scale than the key's.
    has_unit: bool = False


def _decimals(digits: str) -> list[Fraction]:
    """Return each value that these digits have, with a point or a comma as the decimal mark."""
    digits, found = re.sub(r"[ '’]", "", digits), []
    for mark, group in (".,", ",."):
        whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:\{group}[0-9]{{3}})+"
        if re.fullmatch(rf"(?:{whole})(?:\{mark}[0-9]+)?", digits):
            found.append(Fraction(digits.replace(group, "").replace(mark, ".")))
    # A lone point is a decimal point: 1.234 is never taken for a thousand and more.
    return found[:1] if digits.count(".") == 1 and "," not in digits else list(dict.fromkeys(found))


def _values(number: re.Match[str]) -> list[Fraction]:
    divisors = _decimals(number["below"].lstrip("-")) if number["below"] else [Fraction(1)]
    minus_signs = (number["sign"] + number["late_sign"] + (number["below"] or "")).count("-")
    scale = (-1) ** minus_signs * Fraction(10) ** int(number["exponent"] or number["power"] or 0)
    scale /= 100 if number["percent"] else 1
    quotients = [above / below for above in _decimals(number["above"]) for below in divisors if below]
    return [scale * (int(number["whole"] or 0) + quotient) for quotient in quotients]


def _plain(typed: str) -> str:
    """Return the text with ordinary digits and signs, and without LaTeX."""
    text = re.sub(r"(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", typed.strip())
    text = re.sub(r"(?<=[0-9])(?=[⁻⁰¹²³⁴-⁹])", "^", text)
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("−–—‐⁄≈~", "----/=="))
    for latex, plain in _LATEX.items():
        text = re.sub(latex, plain, text)
    return text.strip()


def read_number(typed: str, names: Collection[str] = ()) -> NumberInAnswer | None:
    """Return the number in a typed answer, or None unless the answer plainly gives just one for what was asked.

    `names` are what the quantity may be called, in lower case. After working, as in "b1 = 9.75/10 = 0.975", the number
    is what follows the last equals sign. In "t = 2.5, p = 0.03, so reject" it is 2.5.
    """
    if len(typed) > LONGEST_NUMBER or (found := statement_of(_REMARK.sub("", _plain(typed)), names)) is None:
        return None
    statement, other_words = found
    last = re.split(r"(?<![<>!])=|(?<![0-9]):|:(?![0-9])", _REMARK.sub("", statement))[-1].strip()
    label = _LABEL.match(last)
    number = _NUMBER.match(last, label.end() if label else 0)
    if number is None or (
        not _UNIT.fullmatch(last, number.end()) and not _UNIT.fullmatch(last, len(last[: number.end()].rstrip()))
    ):
        return None
    words = f"{last[: number.start()]} {last[number.end() :]} {other_words}"
    if _DOUBTFUL_WORDS.search(words) or not (values := _values(number)):
        return None
    has_unit = _SIGN_OF_A_UNIT.search(_plain(typed)) is not None
    return NumberInAnswer(tuple(values), bool(number["percent"]), has_unit)


def every_number(typed: str) -> list[Fraction]:
    """Return the value of each number anywhere in a typed answer, whatever it stands for."""
    text = _plain(typed)
    numbers = [each for each in _NUMBER.finditer(text) if not re.search(r"[\w^{]$", text[: each.start("above")])]
    return [value for number in numbers for value in _values(number)]
