r"""Lowers the totals and means of data with several indices: y_{i\cdot}, \bar{y}_{\cdot\cdot}, \bar{x}_i."""

from collections.abc import Callable, Sequence

from derivations.latex.lowering.context import LoweringContext
from derivations.latex.names import WrittenSymbol
from derivations.latex.tree import SyntaxNode
from derivations.terms.layouts import Layout
from derivations.terms.symbol import BAR
from derivations.terms.term import Term, sym

# With a dot and no bar, these are means: μ_i· is the mean of the μ_ij.
_PARAMETERS = (r"\mu", r"\alpha", r"\beta", r"\tau", r"\gamma")


def margin_term(
    context: LoweringContext,
    symbol: WrittenSymbol,
    cells: Sequence[SyntaxNode],
    position: Callable[[SyntaxNode], Term],
) -> Term | None:
    """Write out a marginal total or mean of grouped or panel data: Σ_j y_ij for y_i·, and its mean for ȳ_i·.

    Return None if the symbol is neither, or if the text has no such data. `cells` are the parts of the symbol's
    subscript, and `position` gives the term for one of them.
    """
    layout = context.vocabulary.layout
    has_bar, is_dotted = symbol.accents[:1] == (BAR,), any(cell.is_("mark", r"\cdot") for cell in cells)
    if layout is None or not (has_bar or is_dotted):
        return None
    accents = tuple(each for each in symbol.accents if each != BAR)
    if is_dotted and accents and not has_bar:  # An estimate, such as μ̂_i·, is a symbol of its own.
        return None
    if not is_dotted and _is_constant_over_time(context, layout, symbol, cells):
        return sym(symbol._replace(accents=accents).name("#"), position(cells[0]))
    if is_dotted and len(cells) > 1:
        places = [None if cell.kind == "mark" else position(cell) for cell in cells]
    elif is_dotted or has_bar:
        places = _places_of_a_bar(context, layout, symbol, [cell for cell in cells if cell.kind != "mark"], position)
    if not places:
        return None
    is_mean = has_bar or layout.dots_are_means or symbol.letter in _PARAMETERS
    return layout.margin(symbol._replace(accents=accents).name("#" * len(places)), places, is_mean)


def _is_constant_over_time(
    context: LoweringContext, layout: Layout, symbol: WrittenSymbol, cells: Sequence[SyntaxNode]
) -> bool:
    """True for the Z̄_i of a panel that has Z_i and no Z_it. Its mean over time is itself."""
    units = {indices[0] for indices in layout.subscripts.values() if indices[1:] == ("t",)}
    plain, sequences = symbol._replace(accents=()), context.vocabulary.sequences
    is_of_a_unit = len(cells) == 1 and cells[0].text in units and symbol.accents == (BAR,)
    return is_of_a_unit and plain.name("#") in sequences and plain.name("##") not in sequences


def _places_of_a_bar(
    context: LoweringContext,
    layout: Layout,
    symbol: WrittenSymbol,
    cells: Sequence[SyntaxNode],
    position: Callable[[SyntaxNode], Term],
) -> list[Term | None]:
    """Return the positions in a mean that leaves its dots out: (i, None) for ȳ_i. It is empty for no such mean."""
    indices = layout.subscripts.get(symbol.letter, ())
    if len(indices) == len(cells) == 2 and indices[1] == "t" == cells[1].text:
        return [position(cells[0]), None]  # Some authors keep the t that has been averaged away.
    if len(cells) >= len(indices) or not all(_is_position(context, cell) for cell in cells):
        return []
    places: list[Term | None] = [None] * len(indices)
    # Groups come first, unless the size of a group says otherwise, as n_j does.
    outer = sorted(range(len(indices)), key=lambda at: len(layout.limits[indices[at]].free))
    for cell in cells:
        own = [at for at in outer if indices[at] == cell.text and places[at] is None]
        places[next(iter(own or [at for at in outer if places[at] is None]))] = position(cell)
    return places


def _is_position(context: LoweringContext, cell: SyntaxNode) -> bool:
    """True for an index, with or without a prime, or one digit. Any other subscript, such as w, is a label."""
    letter = cell.children[0] if cell.kind == "script" else cell
    is_digit = cell.kind == "number" and len(cell.text) == 1 and cell.text != "0"
    return is_digit or letter.is_("letter", *context.indices, *context.bound, "k", "l")
