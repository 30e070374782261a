"""Learns a text's notation from its formulas: its indices, sequences, sample sizes and use of matrices."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, starmap

from derivations.latex.ambiguities import AMBIGUITIES
from derivations.latex.lowering import abbreviations, calls
from derivations.latex.lowering.events import is_potential_outcome
from derivations.latex.lowering.expressions import Lowering
from derivations.latex.lowering.law_subscripts import law_subscripts
from derivations.latex.lowering.symbols import compares_indices, index_name, subscript_cells
from derivations.latex.names import as_symbol, spell
from derivations.latex.tree import BOLD_FONTS, EMPTY, LatexError, SyntaxNode, scripts
from derivations.latex.vocabulary import SPARE_INDICES, Vocabulary
from derivations.terms.operators import Op
from derivations.terms.symbol import Symbol
from derivations.terms.term import ONE, Term

_ANY_READING = {kind: AMBIGUITIES[kind][0][0] for kind in ("pm", "moment-power", "slash")}


def _is_derivative(function: SyntaxNode, following: SyntaxNode) -> bool:
    """True if the primed letter is a derivative, not a transpose: f'(x), F'(2x), or Q'(b) with one small letter."""
    if calls.looks_like_a_derivative(function.text, following):
        return True
    inside = following.children[0] if following.is_("group", "(") else EMPTY
    inside = inside.children[0] if inside.kind == "accent" else inside
    return function.text in "fgh" or (inside.kind == "letter" and inside.text.islower())


def _is_outer_product(first: SyntaxNode, second: SyntaxNode) -> bool:
    """True if two neighbouring factors are like XY' or uu'."""
    base, below, above = scripts(second)
    if not above.is_("mark", "'") or below is not EMPTY or not first.kind == base.kind == "letter":
        return False
    return first.text == base.text or (first.text + base.text).isupper()


def _is_product_of_blocks(first: SyntaxNode, second: SyntaxNode) -> bool:
    """True if two neighbouring factors are like X_1'X_2 or X_2'M_1: numbered capitals, of which the first is primed."""
    (base, below, above), (other, number, marks) = scripts(first), scripts(second)
    are_numbered = below.kind == number.kind == "number" and base.text.isupper() and other.text.isupper()
    return are_numbered and above.is_("mark", "'") and marks is EMPTY


def _called_letters(product: SyntaxNode, vocabulary: Vocabulary) -> Iterator[str]:
    """Yield the key of each symbol in the product that stands before a bracket with one symbol in it.

    φ counts as such wherever Φ is called.
    """
    for first, second in pairwise(product.children):
        head = as_symbol(first, vocabulary) if second.text == "(" else None
        if head and calls.has_lone_argument(head, second, vocabulary) and not is_potential_outcome(head, second):
            yield calls.function_key(head)
        if head and head.letter == r"\Phi" and not second.children[0].is_("letter", "B", "L"):
            yield r"\phi"  # Beside the normal distribution function, it is the density.


def _capitals_apart(part: SyntaxNode, spellings: dict[str, str]) -> Iterator[str]:
    """Yield the capitals among a node's children that must be symbols of their own.

    They are in no run of touching letters, or in a run that is also written in another order. `spellings` records the
    first order seen for each set of letters.
    """
    inside = set[int]()
    runs = abbreviations.letter_runs(part.children) if part.kind == "product" else ()
    for start, stop in runs:
        run = "".join(scripts(kid)[0].text for kid in part.children[start:stop])
        if spellings.setdefault("".join(sorted(run)), run) == run:
            inside.update(range(start, stop))
    for at, kid in enumerate(part.children):
        base = scripts(kid)[0]
        if base.kind == "letter" and base.text.isupper() and at not in inside:
            yield base.text


def _time_indices(subscripted: list[tuple[str, SyntaxNode]], has_lag_operator: bool) -> set[str]:
    """Return t if some subscript is like t - 1, or is t beside a lag operator; and s if it indexes the same series.

    Each pair in `subscripted` is a letter and its subscript.
    """
    dates = [(base, subscript_cells(below)[-1]) for base, below in subscripted if below.children or below.text == "t"]
    series = {base for base, cell in dates if cell.parts("add")[0].is_("letter", "t")}
    shifts = [cell.children[1] for _, cell in dates if cell.kind == "add" and cell.children[0].text == "t"]
    if not (series and (has_lag_operator or any(each.children[0].kind in ("number", "letter") for each in shifts))):
        return set()
    return {"t", *[cell.text for base, cell in subscripted if base in series and cell.text == "s"]}


def _is_lag_operator(first: SyntaxNode, second: SyntaxNode) -> bool:
    """True if the first of two factors has a Δ or an L in it, and the second has the subscript t."""
    return scripts(second)[1].text == "t" and any(part.is_("letter", r"\Delta", "L") for part in first.walk())


def _shows_matrices(part: SyntaxNode) -> bool:
    """True if this node is a transpose, an explicit matrix, a trace or a determinant."""
    if part.kind == "script":
        base, _, above = part.children
        return (
            above.is_("mark", r"\top") or above.is_("letter", "T") or (base.kind == "group" and above.is_("mark", "'"))
        )
    if part.kind == "product":  # X'X, but not f'(x) or x_i' y_i'.
        for first, second in pairwise(part.children):
            base, below, above = scripts(first)
            if above.is_("mark", "'") and below is EMPTY and second.kind != "mark" and not _is_derivative(base, second):
                return True
            if _is_product_of_blocks(first, second):
                return True
            if _is_outer_product(first, second) or (above.is_("mark", "'") and base.is_("font", *BOLD_FONTS)):
                return True
    return part.kind == "matrix" or part.is_("word", "tr", "trace", "det")


def learn_from_syntax(vocabulary: Vocabulary, trees: Iterable[SyntaxNode]) -> Vocabulary:
    """Return a copy of the vocabulary with what these parsed formulas show by their form alone.

    That is which letters are indices, upper limits of sums or functions, which laws are named, and whether matrices
    are in use.
    """
    indices: set[str] = set()
    limits: set[str] = set()
    # In "k ≠ l", letters that stand as subscripts are indices.
    compared: set[str] = set()
    scripted: list[SyntaxNode] = []
    spellings: dict[str, str] = {}
    matrices, called, capitals = vocabulary.matrices, set(vocabulary.called), set(vocabulary.capitals)
    has_lag_operator = "t" in vocabulary.indices
    for tree in trees:
        for part in SyntaxNode("list", "", (tree,), 0, 0).walk():
            if part.kind == "script":
                scripted.append(part)
            elif not part.children:
                matrices = matrices or (part.kind == "word" and _shows_matrices(part))
                continue
            else:
                capitals.update(_capitals_apart(part, spellings))
            if part.kind == "product":
                called.update(_called_letters(part, vocabulary))
                has_lag_operator = has_lag_operator or any(starmap(_is_lag_operator, pairwise(part.children)))
            if part.kind == "big":
                for item in part.children[0].parts("list")[:1]:
                    if not item.is_("letter", "n", "N") or part.children[1] is not EMPTY:
                        indices.add(index_name(item.parts("relation")[0]) or "i")
                limits.update(name for term in part.children[1].parts("add")[:1] if (name := index_name(term)))
            elif part.kind == "relation" and compares_indices(part, SPARE_INDICES):
                compared.update(side.text for side in part.children[::2] if side.kind == "letter")
            elif not matrices:
                matrices = _shows_matrices(part)
    subscripted = [(part.children[0].text, part.children[1]) for part in scripted]
    periods = _time_indices(subscripted, has_lag_operator)
    limits -= vocabulary.indices | periods
    compared.difference_update(*[size.names for size in vocabulary.ranges.values()])
    indices |= compared.intersection(cell.text for _, cell in subscripted) | periods
    indices = {name.rstrip("'") for name in indices} - limits
    return replace(
        vocabulary,
        indices=vocabulary.indices | indices,
        limits=(vocabulary.limits | limits) - indices,
        matrices=matrices,
        called=frozenset(called),
        capitals=frozenset(capitals),
        law_subscripts=vocabulary.law_subscripts | law_subscripts(scripted),
    )


def learn_from_terms(vocabulary: Vocabulary, contexts: Sequence[Lowering]) -> Vocabulary:
    """Return the vocabulary with the sequences, such as x_i, and their lengths met in converting some formulas.

    `contexts` has the state after each formula was converted to a term. A sequence gets a length of its own if it is
    only ever summed to that limit. If nothing is new, the same vocabulary object is returned.
    """
    sequences = {name for context in contexts for name in context.seen_symbols if "#" in name}
    ends: dict[tuple[Symbol, int], set[Term]] = {}
    limits: frozenset[str] = frozenset()
    for total in dict.fromkeys(total for context in contexts for total in context.limited_sums):
        body, over, first, last = total.args[:4]
        limits |= last.names
        for part in body.walk():
            if part.op == Op.SYM and over in part.args:
                ends.setdefault((part.data, part.args.index(over)), set()).add(
                    last if first is ONE else vocabulary.size
                )
    own = {slot: last for slot, (last, *more) in ends.items() if not more and last is not vocabulary.size}
    own = {slot: last for slot, last in own.items() if last.op == Op.SYM and last.data not in vocabulary.indices}
    sizes: dict[str, Term] = {name: last for (name, _), last in own.items() if name.slots == 1 and not last.args}
    slot_sizes: dict[tuple[str, int], Term] = {slot: last for slot, last in own.items() if slot[0].slots > 1}
    if sequences <= vocabulary.sequences and not own and limits <= vocabulary.limits | vocabulary.indices:
        return vocabulary
    return replace(
        vocabulary,
        sequences=vocabulary.sequences | sequences,
        limits=(vocabulary.limits | limits) - vocabulary.indices,
        sizes={**sizes, **vocabulary.sizes},
        slot_sizes={**slot_sizes, **vocabulary.slot_sizes},
    )


def _may_show_a_sequence(part: SyntaxNode) -> bool:
    """True if the node has an accent, a subscript, or a superscript that may be an index, as in x^{(i)}."""
    if part.kind != "script":
        return part.kind == "accent" or part.is_("group", "<")
    return part.children[1] is not EMPTY or part.children[2].kind not in ("number", "mark", "signed")


def _informative_passes(vocabulary: Vocabulary, trees: Iterable[SyntaxNode]) -> Iterator[Lowering]:
    """Lower each tree that has a sum, dots or a new symbol, and yield the state after it."""
    read: set[str] = set()
    for tree in trees:
        parts = [part for part in tree.walk() if part.children or part.kind == "dots"]
        symbols = {spell(part) for part in parts if _may_show_a_sequence(part)}
        if symbols <= read and not any(part.kind in ("big", "dots") for part in parts):
            continue
        context = Lowering(vocabulary)
        with suppress(LatexError):
            context.term(tree)
            if not context.calls:
                read |= symbols
        yield context


def learn(vocabulary: Vocabulary, trees: Iterable[SyntaxNode]) -> Vocabulary:
    """Return the vocabulary, extended by what these parsed formulas show about their symbols.

    That is which are indices, sequences, sample sizes or functions, and whether matrices are in use.
    """
    trees = list(trees)
    vocabulary = learn_from_syntax(vocabulary, trees)
    return learn_from_terms(vocabulary, list(_informative_passes(replace(vocabulary, choices=_ANY_READING), trees)))
