"""Telling the comma of 4,1, which marks decimals, from those of N(0,1), x_{1,2} and i = 1,2."""

from derivations.latex.tree import LatexToken

AMBIGUOUS_COMMA = "a comma in a number could mark decimals or thousands"
_COUNTERS = frozenset("ijklt")


def _joins_digits(tokens: list[LatexToken], at: int) -> bool:
    """Whether this comma touches a whole number on each side, and is not one of a series."""
    if not 0 < at < len(tokens) - 1:
        return False
    whole, comma, part = tokens[at - 1 : at + 2]
    if not (comma.text == "," and whole.text.isdigit() and part.text.isdigit()):
        return False
    before, after = tokens[max(at - 3, 0) : at - 1], tokens[at + 2 : at + 4]
    is_listed = [token.kind for token in after] in ([",", "number"], [",", "dots"]) and after[0].end == after[1].start
    is_listed |= [token.kind for token in after] == [",", "dots"]
    is_listed |= bool(before) and (
        before[-1].kind in "_^" or (before[-1].kind == "," and before[-1].end == whole.start)
    )
    counts = len(before) == 2 and before[0].text in _COUNTERS and before[1].kind == "sign"
    return whole.end == comma.start and comma.end == part.start and not is_listed and not counts


def with_decimal_commas(tokens: list[LatexToken]) -> list[LatexToken]:
    """Outside brackets and scripts such a comma marks decimals. In brackets it does if one outside does."""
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
