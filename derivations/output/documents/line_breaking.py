"""Estimating how wide TeX will set a formula, and breaking one that is too wide. Widths are in ems, and err high."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|\S")
# In a paragraph, a wider fraction is written with a slash.
_WIDEST_FRACTION = 30
_WIDTHS = {
    **dict.fromkeys("+-", 1.25),
    **dict.fromkeys(["=", "<", ">", r"\leq", r"\geq", r"\neq", r"\approx", r"\times"], 1.35),
    **dict.fromkeys([r"\sum", r"\prod", r"\log", r"\exp", r"\det", r"\dots"], 1.8),
    **dict.fromkeys([r"\left", r"\right", r"\Biggl", r"\Biggr"], 0.55),
    **dict.fromkeys("()[]|.,'ijl", 0.4),
    **dict.fromkeys("0123456789", 0.5),
    **dict.fromkeys([r"\hat", r"\bar", r"\tilde", r"\mathrm", r"\operatorname", r"\mathbf", r"\substack"], 0.05),
    r"\sqrt": 1.0,
    r"\quad": 1.0,
    r"\qquad": 2.0,
    r"\Rightarrow": 1.3,
    r"\mid": 0.85,
    r"\cdot": 0.75,
}


@lru_cache(maxsize=4096)
def width_in_ems(tex: str) -> float:
    """Return an estimate of the width of a LaTeX formula."""
    return _width_of_group(iter(TOKEN.findall(tex)))


def _width_of_group(tokens: Iterator[str]) -> float:
    """Return the width of the tokens up to the end of this group.

    In a matrix, each column is as wide as its widest entry.
    """
    columns, at, run, script = [0.0], 0, 0.0, 0.0
    for token in tokens:
        if token == "}" or token.startswith(r"\end"):
            break
        if token in ("&", "\\\\"):
            columns[at], run = max(columns[at], run), 0.0
            at = at + 1 if token == "&" else 0
            columns += [0.0] * (at + 1 - len(columns))
        elif token in "_^":
            # A subscript and a superscript stand one above the other, as do a sum and its limits.
            size = 0.72 * _width_of_token(next(tokens, ""), tokens)
            run, script = run + max(size - script, 0), max(size, script)
        else:
            run, script = run + _width_of_token(token, tokens), 1.5 if token in (r"\sum", r"\prod") else 0.0
    columns[at] = max(columns[at], run)
    return sum(columns) + len(columns) - 1


def _width_of_token(token: str, tokens: Iterator[str]) -> float:
    """Return the width of one token, with any arguments that it takes from `tokens`."""
    if token == "{":
        return _width_of_group(tokens)
    if token.startswith(r"\begin"):
        return 2 + _width_of_group(tokens)
    if token == r"\hspace":
        return float("".join(iter(tokens.__next__, "}")).removeprefix("{").removesuffix("em"))
    if token == r"\frac":
        return 0.3 + max(_width_of_token(next(tokens), tokens), _width_of_token(next(tokens), tokens))
    return _WIDTHS.get(token, 0.85 if token.isupper() else 0.6)


def _split_before(tex: str, places: tuple[str, ...]) -> list[str]:
    """Split the formula before each of these signs that stands outside all braces and brackets."""
    pieces, start, depth = [], 0, 0
    for token in TOKEN.finditer(tex):
        if depth == 0 and token[0] in places and tex[token.start() - 1 : token.start()] == " ":
            pieces.append(tex[start : token.start()].rstrip())
            start = token.start()
        depth += token[0] in ("{", "(", "[", r"\{") or token[0].startswith(r"\begin")
        depth -= token[0] in ("}", ")", "]", r"\}") or token[0].startswith(r"\end")
    return [*pieces, tex[start:]]


def _fraction(tex: str) -> tuple[str, str, str] | None:
    """Return the sign, numerator and denominator if the formula is one fraction and no more, and otherwise None."""
    sign, fraction, rest = tex.partition(r"\frac")
    ends = list(accumulate((letter == "{") - (letter == "}") for letter in rest))
    if not fraction or sign.strip() not in ("", "+", "-", "=") or ends.count(0) != 2 or not rest.endswith("}"):
        return None
    return sign, rest[1 : ends.index(0)], rest[ends.index(0) + 2 : -1]


def _as_product(tex: str) -> str:
    """Rewrite (a + b)/c as (1/c)[a + b], which can be broken across rows. Return any other formula unchanged."""
    sign, above, below = _fraction(tex) or ("", "", "")
    return rf"{sign}\frac{{1}}{{{below}}} \left[ {above} \right]" if len(_split_before(above, ("+", "-"))) > 1 else tex


def _with_slash(tex: str) -> str:
    """Rewrite a very wide fraction as (a)/(b). Return any other formula unchanged."""
    parts = _fraction(tex) if width_in_ems(tex) > _WIDEST_FRACTION else None
    return rf"{parts[0]}\left( {parts[1]} \right) / \left( {parts[2]} \right)" if parts else tex


def breakable_inline(tex: str) -> str:
    r"""Return a LaTeX formula in a form that TeX can break inside a paragraph. A short one is unchanged.

    In a long one, \left and \right become brackets of a fixed size, and a very wide fraction becomes (a)/(b).
    """
    if width_in_ems(tex) <= 14:
        return tex
    tex = " ".join(map(_with_slash, _split_before(tex, ("=", "+", "-"))))
    return re.sub(r"\\(left|right)\b", lambda side: r"\big" + side[1][0], tex)


def _unbreakable_pieces(tex: str, room: float) -> list[str]:
    """Split the formula at plus and minus signs, going inside brackets where a piece is wider than `room`."""
    pieces = _split_before(tex, ("+", "-"))
    if len(pieces) > 1:
        return [
            part
            for piece in pieces
            for part in (_unbreakable_pieces(piece, room) if width_in_ems(piece) > room else [piece])
        ]
    if tex != (product := _as_product(tex)):
        first, *rest = _unbreakable_pieces(product, room)
        factor, bracket, opening = first.partition(r" \Biggl[")
        return (
            [factor, rf"\times{bracket}{opening}", *rest] if bracket and width_in_ems(first) > room else [first, *rest]
        )
    # One product is left, so the break must come inside its brackets, which are given a fixed size.
    hidden = {"(": "⦅", ")": "⦆", "[": "⟦", "]": "⟧", "{": "⦃", "}": "⦄"}
    opened, depth, braces = "", 0, 0
    for token in re.findall(r"\\(?:left|right)(?:[()\[\]]|\\[{}])|\\(?:begin|end)|\\.|.", tex):
        braces += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        bracket = token[-1] if not braces and token != "}" and token[-1] in hidden else ""
        depth -= bracket in (")", "]", "}")
        if bracket and depth == 0:
            token = token[:-1].replace(r"\left", r"\Biggl").replace(r"\right", r"\Biggr") + hidden[bracket]
        depth += bracket in ("(", "[", "{")
        opened += token
    if r"\left|" in tex:
        return [tex]
    if opened == tex:  # All that is left is to break between the arguments of a function.
        first, *rest = _split_before(tex.replace(", ", " , "), (",",))
        arguments = [first, *[each.removeprefix(", ") for each in rest]]
        return [each.replace(" , ", ", ") + ("," if at < len(rest) else "") for at, each in enumerate(arguments)]
    return [
        piece.translate({ord(new): old for old, new in hidden.items()}) for piece in _unbreakable_pieces(opened, room)
    ]


def broken_into_rows(tex: str, room: float, scale: bool = True) -> list[str]:
    """Break a LaTeX formula, mostly at + and −, into rows that are each at most `room` ems wide.

    With `scale`, a row that cannot be broken, such as a long denominator, is scaled down.
    """
    if width_in_ems(tex) <= room:
        return [tex]
    room -= 2
    found = [""]
    for piece in _unbreakable_pieces(tex, room):
        if found[-1] and width_in_ems(f"{found[-1]} {piece}") > room:
            found.append("")
        found[-1] = f"{found[-1]} {piece}".lstrip()
    shrink = rf"\resizebox{{{room:.0f}em}}{{!}}"
    return [
        rf"{shrink}{{\ensuremath{{\displaystyle {row}}}}}" if scale and width_in_ems(row) > room else row
        for row in found
    ]
