"""Turns LaTeX text into tokens: runs the lexer, then the passes that need to see several tokens."""

import re
from collections.abc import Collection

from derivations.latex.commands import ARITY, BLOCK_SPACE, FUNCTION_OF_WORD, OPAQUE_FUNCTIONS
from derivations.latex.syntax.decimal_commas import with_decimal_commas
from derivations.latex.syntax.dotted_subscripts import DOTTED_SUBSCRIPT, with_dotted_subscripts
from derivations.latex.syntax.lexer import OPERAND_ENDS, WIDE_SPACE, Lexer
from derivations.latex.syntax.size_subscripts import without_size_subscripts
from derivations.latex.syntax.tokens import LatexToken

_BARE_COMMA = re.compile("[0-9],[0-9]")
_OPERATOR_BEFORE_A_ROW = re.compile(r"(?:[-+]|\\cdot|\\times)(?:\s|\\nonumber|\\notag|\{\})*+\\\\")
_LAYOUT = ("row", "&", "gap")
_IN_A_BLOCK = frozenset({"letter", "word", "number", "accent", "font", "dots", "gap", "_", "^", "{", "}"})


def _without_redundant_braces(tokens: list[LatexToken]) -> list[LatexToken]:
    r"""Return the tokens without braces that change nothing: a {+ b} is a + b.

    The braces of arguments, of \over and of font switches stay. So do those round what a \sum covers, unless a later
    term in them starts with a sum of its own: in print, that is where the first sum ends.
    """
    idle: set[int] = set()
    opened: list[tuple[int, int]] = []  # Each open brace, and the arguments still owed outside it.
    needed: set[int] = set()
    summands: set[int] = set()  # The open braces that show what a sum covers.
    owed = 0
    for at, (kind, _, _, _) in enumerate(tokens):
        if kind == "big" and opened and tokens[at - 1].kind == "plus":
            summands.discard(opened[-1][0])
        if kind == "{":
            if owed:
                needed.add(at)
            elif _follows_limits(tokens, at):
                summands.add(at)
            opened.append((at, max(owed - 1, 0)))
            owed = 0
        elif kind == "}" and opened:
            first, owed = opened.pop()
            following = tokens[at + 1] if at + 1 < len(tokens) else tokens[at]
            scripted = (following.kind in ("_", "^") or following.text == "'") and at > first + 1
            if first not in needed and first not in summands and not scripted:
                idle.update((first, at))
        elif kind in ("over", "switch") and opened:
            needed.add(opened[-1][0])
        elif kind == "close" and at > 2 and tokens[at - 3].kind == "root":  # \sqrt[3]{x}
            owed = 1
        else:
            owed = max(owed - 1, 0) + ARITY.get(kind, 0)
    return [token for at, token in enumerate(tokens) if at not in idle] if idle else tokens


def _follows_limits(tokens: list[LatexToken], at: int) -> bool:
    r"""True if the token at `at` comes straight after \sum and its limits, where braces show what is summed."""
    for _ in range(3):
        at -= 1
        if at < 0 or tokens[at].kind == "big":
            return at >= 0
        if tokens[at].kind == "}":
            at = next((k for k in range(at, max(at - 12, 0), -1) if tokens[k].kind == "{"), 0)
        at -= 1
        if at < 0 or tokens[at].kind not in ("_", "^"):
            return False
    return False


def _without_repeated_operators(tokens: list[LatexToken]) -> list[LatexToken]:
    r"""Return the tokens without each operator that opens a row only to repeat the one that ends the row before.

    So a - \\ - b is a - b.
    """
    repeats = set()
    for at in (at for at, token in enumerate(tokens) if token.kind == "row"):
        before = next((k for k in range(at - 1, 0, -1) if tokens[k].kind not in _LAYOUT), 0)
        after = next((k for k in range(at + 1, len(tokens)) if tokens[k].kind not in _LAYOUT), 0)
        is_operator = tokens[before].kind == "plus" or tokens[before][:2] == ("mark", r"\cdot")
        follows_an_operand = before > 0 and tokens[before - 1].kind in (*OPERAND_ENDS, "dots")
        if is_operator and follows_an_operand and after and tokens[after][:2] == tokens[before][:2]:
            repeats.add(after)
    return [token for at, token in enumerate(tokens) if at not in repeats]


def _block_spaces(tex: str, tokens: list[LatexToken], opening: int) -> list[int]:
    """Return the positions of the tokens that follow a wide space in the bracket that opens at `opening`.

    There are none unless the bracket holds only symbols side by side.
    """
    found, depth, last = list[int](), 0, tokens[opening]
    for at in range(opening + 1, len(tokens)):
        token = tokens[at]
        if token.kind == "close":
            return found
        if token.kind == "open" or (token.kind not in _IN_A_BLOCK and not depth and token.text not in ("'", r"\top")):
            break
        if token.text != "V" and (
            token.text in FUNCTION_OF_WORD or token.text in OPAQUE_FUNCTIONS or token.text == r"\Delta"
        ):
            break
        if token.kind != "gap":
            follows_operand = last.kind in OPERAND_ENDS or last.kind in ("dots", "mark")
            if (
                not depth
                and follows_operand
                and token.kind not in ("_", "^")
                and WIDE_SPACE.search(tex, last.end, token.start)
            ):
                found.append(at)
            depth, last = depth + (token.kind == "{") - (token.kind == "}"), token
    return []


def _with_block_spaces(tex: str, tokens: list[LatexToken]) -> list[LatexToken]:
    r"""Insert a mark for each wide space in a bracket like [X_1 \; X_2], which may separate blocks of a matrix."""
    openings = [at for at, token in enumerate(tokens) if token.kind == "open" and token.text in "(["]
    for at in sorted({at for opening in openings for at in _block_spaces(tex, tokens, opening)}, reverse=True):
        tokens.insert(at, LatexToken("mark", BLOCK_SPACE, tokens[at].start, tokens[at].start))
    return tokens


def tokenise(tex: str, words: Collection[str] = (), start: int = 0, end: int | None = None) -> list[LatexToken]:
    """Return the tokens of the LaTeX maths tex[start:end]. `words` are runs of letters to read as one name.

    This never raises. What cannot be read becomes a `bad` token, so that only one side of a relation is lost.
    """
    end = len(tex) if end is None else end
    tokens = Lexer(tex, start, end, words).scan()
    tokens = with_dotted_subscripts(tex, tokens, start, end) if DOTTED_SUBSCRIPT.search(tex, start, end) else tokens
    tokens = without_size_subscripts(tex, tokens, start, end)
    tokens = with_decimal_commas(tokens) if _BARE_COMMA.search(tex, start, end) else tokens
    tokens = _without_redundant_braces(tokens) if "{" in tex else tokens
    tokens = _without_repeated_operators(tokens) if _OPERATOR_BEFORE_A_ROW.search(tex, start, end) else tokens
    return _with_block_spaces(tex, tokens) if WIDE_SPACE.search(tex, start, end) else tokens
