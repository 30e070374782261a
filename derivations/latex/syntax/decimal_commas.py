"""Tells a decimal comma, as in 4,1, from the commas of N(0,1), x_{1,2} and i = 1,2."""

from derivations.latex.syntax.tokens import LatexToken

AMBIGUOUS_COMMA = "a comma in a number could mark decimals or thousands"
_COUNTERS = frozenset("ijklt")


def _joins_digits(tokens: list[LatexToken], at: int) -> bool:
    """True if the comma at `at` touches a whole number on each side, and is not part of a longer list."""
    if not 0 < at < len(tokens) - 1:
        return False
    whole, comma, part = tokens[at - 1 : at + 2]
    if not (comma.text == "," and whole.text.isdigit() and part.text.isdigit()):
        return False
    before, after = tokens[max(at - 3, 0) : at - 1], tokens[at + 2 : at + 4]
    kinds_after = [token.kind for token in after]
    list_goes_on = kinds_after == [",", "dots"] or (kinds_after == [",", "number"] and after[0].end == after[1].start)
    is_list_item = bool(before) and (
        before[-1].kind in ("_", "^") or (before[-1].kind == "," and before[-1].end == whole.start)
    )
    is_range = len(before) == 2 and before[0].text in _COUNTERS and before[1].kind == "sign"
    touches = whole.end == comma.start and comma.end == part.start
    return touches and not (list_goes_on or is_list_item or is_range)


def with_decimal_commas(tokens: list[LatexToken]) -> list[LatexToken]:
    """Return the tokens, with each number that has a decimal comma merged into one token.

    A comma between digits is decimal outside brackets and scripts. In brackets it is decimal only if one outside is. If
    every such comma could mark thousands, each number becomes a `bad` token.
    """
    outside: list[int] = []
    bracketed: list[int] = []
    holders: list[str] = []
    for at, token in enumerate(tokens):
        if token.kind in ("{", "open"):
            previous = tokens[at - 1].kind if at else ""
            is_arguments = previous in ("_", "^") or (token.kind == "open" and previous in ("letter", "word", "}"))
            holders.append("list" if is_arguments or token.text == r"\{" else token.kind)
        elif token.kind in ("}", "close"):
            del holders[-1:]
        elif token.kind == "," and "list" not in holders[-10:] and _joins_digits(tokens, at):
            (bracketed if "open" in holders[-10:] else outside).append(at)
    commas = {*outside, *bracketed} if outside else set()
    # Three digits may be thousands, unless another comma in the formula cannot be.
    unsure = {at for at in commas if len(tokens[at + 1].text) == 3 and tokens[at - 1].text != "0"}
    merged = []
    for at, token in enumerate(tokens):
        if at in commas:
            whole, part = tokens[at - 1], tokens[at + 1]
            number = LatexToken("number", f"{whole.text}.{part.text}", whole.start, part.end)
            merged.append(number._replace(kind="bad", text=AMBIGUOUS_COMMA) if unsure == commas else number)
        elif at - 1 not in commas and at + 1 not in commas:
            merged.append(token)
    return merged
