"""Tells letters that form one name (FNR, mpg) from letters that form a product (XY, ABC, npq)."""

import re
from collections.abc import Iterator, Sequence

from derivations.latex.commands import FUNCTION_OF_WORD
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.tree import SyntaxNode, scripts

# Constants and variables as they are customarily multiplied, perhaps under an E with no bracket.
_PRODUCT = re.compile(r"E?(?:[A-D]+|[A-DN]?[U-Z]+[A-D]?)|[a-dnpqu-z]+|[a-z]{1,2}")


def letter_runs(factors: Sequence[SyntaxNode]) -> Iterator[tuple[int, int]]:
    """Yield (start, stop) for each slice of a product's factors that is two or more letters with no space between.

    The letters of a run, such as FNR or mpg, are Latin and all of one case. Only the last may have a subscript or a
    superscript. `stop` is exclusive.
    """
    start = 0
    for at in range(1, len(factors) + 1):
        if at == len(factors) or not _touch(factors[at - 1], factors[at]):
            if at - start > 1:
                yield start, at
            start = at


def _touch(first: SyntaxNode, second: SyntaxNode) -> bool:
    """True if the two factors are letters of one case, with no space between them."""
    if first.end != second.start or first.children or first.end - first.start != len(first.text):
        return False
    base = scripts(second)[0]
    both = first.text + base.text
    if base.children or base.end - base.start != len(base.text) or not both.isalpha():
        return False
    return both.isupper() or (both.islower() and len(both) == 2)


def _is_name(context: LoweringContext, run: Sequence[SyntaxNode], following: Sequence[SyntaxNode]) -> bool:
    """True if this run of letters is read as one name. `following` has the factors after it."""
    vocabulary = context.vocabulary
    last, _, above = scripts(run[-1])
    pieces = [*[each.text for each in run[:-1]], last.text]
    text, before = "".join(pieces), "".join(pieces[:-1])
    if text in vocabulary.names:
        return True
    is_applied = last.text in FUNCTION_OF_WORD and any(scripts(each)[0].kind == "group" for each in following[:1])
    if _PRODUCT.fullmatch(text) or (is_applied and (len(before) == 1 or _PRODUCT.fullmatch(before))):
        return False
    are_symbols = all(piece in vocabulary.capitals or piece in vocabulary.names for piece in pieces)
    if vocabulary.matrices and text.isupper():
        if are_symbols or len(text) == 2 or above.kind in ("mark", "signed") or above.text == "T":
            return False
    elif len(text) == 2 and are_symbols:
        return False
    elif len(text) > 2 and text.isupper() and not are_symbols:
        return True
    return context.choose("letters", run[0], "name") == "name"


def merge_letter_runs(context: LoweringContext, factors: Sequence[SyntaxNode]) -> Sequence[SyntaxNode]:
    """Return a product's factors, with touching letters that form a name, such as F, N, R, merged into one word.

    Letters that multiply, as in XY, are left apart.
    """
    for start, stop in reversed(list(letter_runs(factors))):
        run = factors[start:stop]
        if _is_name(context, run, factors[stop:]):
            last = scripts(run[-1])[0]
            word = SyntaxNode("word", "".join(each.text for each in (*run[:-1], last)), (), run[0].start, last.end)
            if run[-1] is not last:
                word = run[-1]._replace(children=(word, *run[-1].children[1:]), start=word.start)
            factors = [*factors[:start], word, *factors[stop:]]
    return factors
