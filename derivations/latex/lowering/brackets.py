"""Lowers brackets: parentheses, bars, norms, inner products and rows of blocks."""

from itertools import pairwise

from derivations.latex.commands import BLOCK_SPACE
from derivations.latex.lowering import symbols
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.matrices import matrix_term
from derivations.latex.names import as_symbol
from derivations.latex.tree import EMPTY, SyntaxNode, joined, scripts
from derivations.terms.operators import Op
from derivations.terms.term import Term, node


def bracket_term(context: LoweringContext, at: SyntaxNode) -> Term:
    """Return the term for the bracketed node `at`, such as (a + b), |a|, ‖v‖, ⟨u, v⟩ or the row [X_1, X_2].

    Bars give an absolute value, a determinant or a length, by what they hold. ⟨x⟩, with one item, is a sample mean.
    Raises LatexError if the bracket holds a relation.
    """
    body = at.children[0]
    if body.kind == "list" and at.text in "([":
        return matrix_term(context, [body.children], at)
    if at.text == "<":
        if body.kind not in ("list", "given", "relation"):
            return symbols.mean_of_expression(context, body)
        if len(body.parts("list")) != 2:
            raise at.error("an inner product has two vectors")
        return node(Op.TRANSPOSE, context.term(body.children[0])) * context.term(body.children[1])
    if body.kind in ("relation", "list"):
        raise at.error(f"a {body.kind} in brackets has no value")
    if at.text in "([" and (blocks := _blocks(context, at)):
        return matrix_term(context, [blocks], at)
    term = context.term(body)
    if at.text == r"\|":
        return _length(term)
    if at.text != "|":
        return term
    return _bars_term(context, at, term)


def _bars_term(context: LoweringContext, bars: SyntaxNode, inside: Term) -> Term:
    """Return |inside| as an absolute value, a determinant or a length, by what stands between the bars."""
    body, vocabulary = bars.children[0], context.vocabulary
    last = as_symbol(body.parts("product")[-1], vocabulary)
    is_capital = last is not None and last.letter.lstrip("\\")[0].isupper() and last.below is EMPTY
    option = "abs"
    if body.kind == "matrix" or (vocabulary.matrices and is_capital):
        option = context.choose("bars", bars, "det")
    elif Op.ONES in inside.ops or (last is not None and last.bold):
        option = context.choose("length", bars, "length")
    elif vocabulary.matrices and inside.names and not inside.free:
        option = context.choose("length", bars, "abs")
    if option == "length":
        return _length(inside)
    return node(Op.DET if option == "det" else Op.ABS, inside)


def _blocks(context: LoweringContext, bracket: SyntaxNode) -> list[SyntaxNode]:
    r"""Return the blocks of [X_1 \; X_2] or [X_1 X_2], or an empty list if the bracket holds a product."""
    factors = bracket.children[0].parts("product")
    cuts = [at for at, factor in enumerate(factors) if factor.is_("mark", BLOCK_SPACE)]
    if cuts:
        cells = [joined("product", factors[a + 1 : b]) for a, b in pairwise([-1, *cuts, len(factors)])]
    elif bracket.text == "[" and len(factors) > 1 and all(scripts(f)[1].kind == "number" for f in factors):
        cells = list(factors)
    else:
        return []
    usual = "row" if bracket.text == "[" or all(cell.kind != "product" for cell in cells) else "product"
    return cells if context.choose("blocks", bracket, usual) == "row" else []


def _length(vector: Term) -> Term:
    """Return the Euclidean length of a column."""
    return node(Op.SQRT, node(Op.TRANSPOSE, vector) * vector)
