r"""Reads what is written on an arrow or beside a \sim: the kind of convergence, "iid", or "approximately"."""

import re
from collections.abc import Sequence

from derivations.latex.syntax.tokens import LatexToken
from derivations.latex.tree import SyntaxNode

IN_PROBABILITY, IN_DISTRIBUTION = "→p", "→d"
# Almost sure convergence, and convergence in mean square or in another mean.
ALMOST_SURELY, IN_MEAN = "→as", "→ms"
LIMIT_SIGNS = (IN_PROBABILITY, IN_DISTRIBUTION, ALMOST_SURELY, IN_MEAN)
# The signs after which a distribution is expected.
LAW_SIGNS = ("~", IN_DISTRIBUTION)
_COMMANDS = re.compile(r"\\(?:text[a-z]*|math[a-z]*|operatorname|rm|cal|[a-z]*arrow|to|infty|[,;! ])")
_GROWING_SIZE = re.compile(r"[nNT]\s*(?:\\to|\\(?:long)?rightarrow|→)\s*\+?\s*(?:\\infty|∞)")
_KIND_OF_LIMIT = {
    **dict.fromkeys(["p", "pr", "prob", "proba"], IN_PROBABILITY),
    **dict.fromkeys(["d", "l", "dist", "law", "loi"], IN_DISTRIBUTION),
    **dict.fromkeys(["as", "ae", "wp", "ps", "cs", "qc", "fs", "пн", "almostsurely"], ALMOST_SURELY),
    **dict.fromkeys(["ms", "qm", "mq", "mc", "ск", "meansquare"], IN_MEAN),
}
_LEBESGUE_SPACE = re.compile(r"L\}*\s*[_^]")
_IID = re.compile(r"i\.?i\.?d\.?|ind(?:ep)?\.?", re.IGNORECASE)
_NORMAL_AND_IID = re.compile("NID|NIID|IIN|IN")
_LONGEST_PREFIX = 6


def arrow_sign(written: str) -> str:
    r"""Return the kind of convergence that a LaTeX arrow with its labels denotes, as a sign such as "→p".

    \xrightarrow{p} gives "→p" (in probability), and \to_d gives "→d" (in distribution). Almost sure convergence gives
    "→as", and convergence in mean square or in L^p gives "→ms". Any other arrow gives "→".
    """
    if r"\rightsquigarrow" in written:
        return IN_DISTRIBUTION
    if _LEBESGUE_SPACE.search(written):
        return IN_MEAN
    letters = "".join(filter(str.isalpha, _COMMANDS.sub("", _GROWING_SIZE.sub("", written)))).lower()
    return _KIND_OF_LIMIT.get(letters, "→")


def pop_sign_labels(left: list[LatexToken], right: list[LatexToken]) -> str:
    r"""Remove from the two sides of a \sim, in place, the tokens that only qualify it; return them as a label, or "".

    They are the dot of \dot\sim, which gives "approx"; a script, as in \sim_{H_0}; and the iid of \sim iid N(0, 1). NID
    is replaced by N, and gives "iid".
    """
    labels = []
    if left and left[-1][:2] == ("accent", r"\dot"):
        labels.append("approx")
        left.pop()
    while len(right) > 1 and right[0].kind in ("_", "^"):
        closing = next((at for at, token in enumerate(right) if token.kind == "}"), 1) if right[1].kind == "{" else 1
        labels.append(_spelled(right[1 : closing + 1]))
        del right[: closing + 1]
    for count in range(min(_LONGEST_PREFIX, len(right) - 1), 0, -1):
        prefix = _spelled(right[:count])
        if _IID.fullmatch(prefix) or _NORMAL_AND_IID.fullmatch(prefix):
            is_normal = _IID.fullmatch(prefix) is None
            right[:count] = [LatexToken("letter", "N", right[0].start, right[count - 1].end)] if is_normal else []
            labels.insert(0, "iid" if is_normal else prefix)
            break
    return " ".join(labels)


def as_law(side: SyntaxNode) -> SyntaxNode:
    r"""Wrap the node after a \sim in a node of kind "law", so that N(0, 1) is later read as a distribution."""
    return side if side.kind == "law" else SyntaxNode("law", "", (side,), side.start, side.end)


def _spelled(tokens: Sequence[LatexToken]) -> str:
    return "".join(token.text for token in tokens if token.kind not in ("{", "}", "font"))
