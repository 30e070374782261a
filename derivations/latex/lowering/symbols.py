"""Lowers one symbol: to an index, a plain symbol, a member of a sequence, a mean or a constant."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import combinations

from derivations.latex.commands import FUNCTION_OF_WORD, GREEK, OPAQUE_FUNCTIONS
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.margins import margin_term
from derivations.latex.names import WrittenSymbol, as_symbol, join_latex, spell
from derivations.latex.tree import EMPTY, SyntaxNode, scripts
from derivations.latex.vocabulary import SPARE_INDICES
from derivations.terms.operators import Op
from derivations.terms.symbol import symbol as spelled
from derivations.terms.term import ONE, ZERO, Term, fresh_index, index, mean, node

# Letters that are data when a sum or a bar stands over them with no index.
_DATA_LETTERS = frozenset([*"xyzuvweXYZUW", r"\varepsilon"])
_MAX_SLOTS = 4


def index_name(cell: SyntaxNode) -> str | None:
    """If the node is a lone letter, perhaps primed, return it as a string such as "i" or "i'"; otherwise None."""
    base, below, above = scripts(cell)
    primes = above.parts("product")
    if base.kind == "letter" and below is EMPTY and all(prime.is_("mark", "'") for prime in primes):
        return base.text + "'" * len(primes)
    return None


def bound_indices(context: LoweringContext, written: SyntaxNode) -> list[Term]:
    """Return the indices of enclosing sums whose letters occur in the node."""
    return [index(name) for name in sorted(context.bound) if any(part.is_("letter", name) for part in written.walk())]


def _hides_an_index(context: LoweringContext, symbol: WrittenSymbol) -> bool:
    """True if the index of an enclosing sum would be lost in the symbol's name, as in x_{i^2} or x^{ij}."""
    formulas = [
        cell
        for cell in subscript_cells(symbol.below)
        if cell.kind in ("frac", "root") or (scripts(cell)[2].kind == "number" and scripts(cell)[1] is EMPTY)
    ]
    is_a_pair = len(symbol.labels) == 2 and all(each.kind == "letter" for each in symbol.labels)
    return any(bound_indices(context, each) for each in (*formulas, *(symbol.labels if is_a_pair else ())))


def compares_indices(relation: SyntaxNode, letters: Collection[str]) -> bool:
    """True if every side of the relation is one of the index `letters`, as in k = l or k < l.

    A side may also be a number, as in k ≠ 1, unless the relation has an equals sign.
    """
    is_value = any(sign.text == "=" for sign in relation.children[1::2])
    sides = [side for side in relation.children[::2] if is_value or side.kind != "number"]
    return all((index_name(side) or " ")[0] in letters for side in sides)


def _is_index(context: LoweringContext, cell: SyntaxNode) -> bool:
    """True if this part of a subscript is surely an index, perhaps with an offset: i, t - 1."""
    if cell.kind == "add":
        if any(part.kind == "letter" and part.text in context.bound for part in cell.walk()):
            return True
        return (
            _is_index(context, cell.children[0])
            and cell.children[0].text not in context.vocabulary.limits - context.bound
        )
    name = index_name(cell)
    return name is not None and (name in context.bound or name.rstrip("'") in context.indices)


def _could_be_position(context: LoweringContext, cell: SyntaxNode) -> bool:
    """True if this part of a subscript could pick a member of a sequence: 1, n, n + 1, k."""
    if cell.kind == "add":
        return all(
            _could_be_position(context, term.children[0] if term.kind == "signed" else term) for term in cell.children
        )
    if cell.kind == "number":
        return cell.text.isdigit()
    return cell.kind == "letter" and (cell.text in context.vocabulary.limits or cell.text in SPARE_INDICES)


def index_term(context: LoweringContext, cell: SyntaxNode) -> Term:
    """Convert one part of a subscript, such as i, n, 2 or t - 1, to a term.

    A letter becomes an index, unless it is known as an upper limit, as n is, and no enclosing sum runs over it. Such a
    letter, or a number, is converted as an ordinary expression.
    """
    if cell.kind == "add":
        return Term(Op.ADD, (index_term(context, cell.children[0]), *map(context.term, cell.children[1:])))
    name = index_name(cell)
    if name and (name in context.bound or name not in context.vocabulary.limits):
        return index(name)
    return context.term(cell)


def split_digits(cell: SyntaxNode) -> list[SyntaxNode]:
    """Return a two-digit number as its two digits, as for x_{12}. Any other node is returned alone."""
    if cell.kind != "number" or len(cell.text) != 2:
        return [cell]
    return [SyntaxNode("number", digit, (), cell.start + at, cell.start + at + 1) for at, digit in enumerate(cell.text)]


def subscript_cells(below: SyntaxNode) -> Sequence[SyntaxNode]:
    """Return the parts of a subscript: i and j for x_{ij} or x_{i,j}."""
    return [cell for item in below.parts("list") for cell in _cells_of(item)]


def _cells_of(item: SyntaxNode) -> Sequence[SyntaxNode]:
    """Return the letters that stand side by side in a subscript. In it-1, the lag belongs to the t."""
    letters = item.children[0].parts("product") if item.kind == "add" else ()
    if len(letters) > 1 and letters[-1].is_("letter", "t") and all(each.kind == "letter" for each in letters):
        return [*letters[:-1], item._replace(children=(letters[-1], *item.children[1:]), start=letters[-1].start)]
    return item.parts("product")


def _template(below: SyntaxNode, cells: Sequence[SyntaxNode], slots: Sequence[int]) -> str:
    """Return the text of a subscript, with # for each cell whose position is in `slots`."""
    parts = ["#" if at in slots else spell(cell) for at, cell in enumerate(cells)]
    if below.kind == "list" and not slots and any(len(item) > 1 for item in map(spell, below.children)):
        return spell(below)
    return join_latex(parts)


def subscript_template(context: LoweringContext, symbol: WrittenSymbol) -> tuple[str, list[SyntaxNode]]:
    """Return a symbol's subscript with # for each index, and those indices: "#1" and [i] for x_{i1}."""
    below, vocabulary = symbol.below, context.vocabulary
    if below.is_("letter", "o") and symbol.letter in (r"\beta", "b"):
        context.remark("the subscript o is read as 0", below)
        return "0", []
    cells = subscript_cells(below)
    sure = [at for at, cell in enumerate(cells) if _is_index(context, cell)]
    if len(sure) == len(cells):
        return "#" * len(cells), list(cells)
    if below.kind == "product" and len(cells) > max(2, len(sure) + 1) and all(c.kind == "letter" for c in cells):
        return spell(below), []  # A word, such as min.
    if inner := _bracketed_index(context, cells, sure):
        return inner
    if below.kind == "script" and below.children[1].is_("letter", *context.bound) and below.children[2] is EMPTY:
        return spell(below.children[0]) + "_#", [below.children[1]]  # Under a sum over i, σ_{x_i} varies with i.
    plain = _template(below, cells, sure)
    if symbol.name(plain) not in vocabulary.names and len(cells) <= _MAX_SLOTS:
        for parts, slots in _index_placements(context, cells, sure):
            template = _template(below, parts, slots)
            is_entry = len(slots) == len(parts) and _is_entry(context, symbol, parts)
            if (
                symbol.name(template) in vocabulary.sequences
                or is_entry
                or (template, symbol.stem) == ("##", r"\delta")
            ):
                return template, [parts[at] for at in slots]
    return plain, [cells[at] for at in sure]


def _is_entry(context: LoweringContext, symbol: WrittenSymbol, cells: Sequence[SyntaxNode]) -> bool:
    """True if these subscripts select an entry. H_{kl}, h_{11} and e_k are entries; X_1 and X_{11} are blocks."""
    entries, is_lettered = context.vocabulary.entries, any(cell.kind == "letter" for cell in cells)
    if len(cells) == 1:
        return symbol.stem in entries and not symbol.stem.isupper() and cells[0].text in SPARE_INDICES
    return len(cells) == 2 and symbol.stem.upper() in entries and (is_lettered or symbol.stem.islower())


def _index_placements(
    context: LoweringContext, cells: Sequence[SyntaxNode], sure: list[int]
) -> Iterator[tuple[Sequence[SyntaxNode], list[int]]]:
    """Yield each way to take further cells of a subscript as indices, those with the most indices first."""
    for parts in [cells] if len(cells) > 1 else [cells, split_digits(cells[0])]:
        possible = [at for at, cell in enumerate(parts) if at not in sure and _could_be_position(context, cell)]
        for count in range(len(possible), 0, -1):
            yield from ((parts, sorted([*sure, *more])) for more in combinations(possible, count))


def _bracketed_index(
    context: LoweringContext, cells: Sequence[SyntaxNode], sure: list[int]
) -> tuple[str, list[SyntaxNode]] | None:
    """Return the template and the indices of a subscript (i), -i or i(i), and None for any other."""
    last = cells[-1]
    while last.kind in ("group", "signed"):
        last = last.children[0]
    if last is cells[-1] or not _is_index(context, last):
        return None
    template = _template(EMPTY, cells[:-1], sure) + spell(cells[-1]).replace(spell(last), "#")
    return template, [*[cells[at] for at in sure], last]


def _sequence_name(context: LoweringContext, symbol: WrittenSymbol) -> str | None:
    """Return the known sequence that a symbol with no index may mean: x_{#} for x, x_{#1} or x_{1#} for x_1."""
    label = spell(symbol.below)
    for template in ("#" + label, label + "#"):
        if symbol.name(template) in context.vocabulary.sequences:
            return symbol.name(template)
    return None


def named_term(context: LoweringContext, name: str, at: SyntaxNode, *indices: Term) -> Term:
    """Return the term for the symbol `name` at these indices, and record the node `at` if it is the first use.

    A name that the vocabulary reads as another, as N may be read as n, is replaced.
    """
    name = spelled(context.vocabulary.aliases.get(name, name))
    context.seen_symbols.setdefault(name, at)
    return Term(Op.SYM, indices, name)


def _mean(context: LoweringContext, symbol: WrittenSymbol, at: SyntaxNode) -> Term | None:
    r"""Return the mean for \bar{x}, \bar{x}_n, \bar{x}_1 or \bar{y}_{i\cdot}; None if the bar is part of a name."""
    vocabulary, inner, below = context.vocabulary, symbol._replace(accents=symbol.accents[1:]), symbol.below
    if any(cell.is_("mark", r"\cdot") for cell in subscript_cells(below)):
        return _group_mean(context, inner, at)
    if inner.letter == "R" and below is EMPTY:  # The adjusted R², even beside a sequence R_j.
        return None
    over, size = index("i"), None
    name = _sequence_name(context, inner)
    if (
        name is None
        and below is not EMPTY
        and symbol.name("#") in vocabulary.sequences
        and inner.name("##") in vocabulary.sequences
    ):
        return None  # x̄_k beside x̄_j and x_ij is the mean of regressor k, and not that of k observations.
    if name is None and below is not EMPTY:
        first = below.parts("add")[0]
        under_bar = at.kind == "accent" and _is_index(context, below)
        if first.kind == "letter" and first.text in vocabulary.limits and first.text not in context.bound:
            size = context.term(below)
        elif not under_bar:
            return None
    elif name is None:
        is_word = len(inner.letter.lstrip("\\")) > 1 and "\\" not in inner.letter
        if inner.labels or is_word:
            return None
    if name is None and inner.stem in vocabulary.entries:
        return mean(node(Op.ENTRY, named_term(context, inner.stem, at), over, ONE), over, size or vocabulary.size)
    body = named_term(context, name or inner.name("#"), at, over)
    return mean(body, over, size or context.size_of(body, over))


def _group_mean(context: LoweringContext, inner: WrittenSymbol, at: SyntaxNode) -> Term:
    r"""Return \bar{y}_{i\cdot}, the mean over the index that the dot replaces. `inner` is the symbol with no bar."""
    cells = subscript_cells(inner.below)
    kept = {k: index_term(context, cell) for k, cell in enumerate(cells) if cell.kind != "mark"}
    if len(kept) != len(cells) - 1:
        raise at.error("a mean over two indices is not read")
    over = fresh_index([index("i"), *kept.values()])
    body = named_term(context, inner.name("#" * len(cells)), at, *[kept.get(k, over) for k in range(len(cells))])
    size = context.size_of(body, over)
    if not size.free <= body.free - {over}:
        raise at.error("the size of this group has an index that its mean lacks")
    return mean(body, over, size)


def mean_of_expression(context: LoweringContext, body: SyntaxNode) -> Term:
    r"""Return the term for the sample mean of `body`, the expression under a bar: Σ x_i y_i / n for \overline{xy}.

    Data letters with no subscript, such as x and y, are given the index. Raises LatexError unless the expression then
    has exactly one free index.
    """
    outer, over = context.implied_index, fresh_index(map(index, context.bound - {"i"}))
    context.implied_index = over, True
    term = context.term(body)
    context.implied_index = outer
    if len(term.free) != 1:
        raise body.error("a bar over this could be a mean, but it holds no sequence with one index")
    [over] = term.free
    return mean(term, over, context.size_of(term, over))


def size_below(context: LoweringContext, below: SyntaxNode) -> list[Term]:
    r"""Given the subscript of I_n, I_{n \times n} or 1_n, return [n]. Return [] if there is no subscript."""
    parts = below.parts("product")
    if len(parts) == 3 and parts[1].is_("mark", r"\cdot"):
        return [context.term(parts[0])]
    return [context.term(below)] if parts else []


def _conventional_term(context: LoweringContext, symbol: WrittenSymbol, at: SyntaxNode) -> Term | None:
    """Return the usual meaning of a symbol that the text does not define: a mean, π, I or a vector of ones.

    Return None if it has none. Raises LatexError for a word such as "beta", or a function with no argument.
    """
    vocabulary, stem = context.vocabulary, symbol.stem
    if symbol.accents[:1] == (r"\bar",):
        return _mean(context, symbol, at)
    if symbol.labels:
        return None
    if stem == r"\pi" and symbol.below is EMPTY:
        return Term(Op.PI)
    if stem in ("I", r"\mathbb{I}", r"\mathbf{I}", r"\iota") and not _is_index(context, symbol.below):
        sized = symbol.below.kind == "letter" and symbol.below.text in vocabulary.limits
        if vocabulary.matrices or symbol.bold or sized:
            return node(Op.ONES if stem == r"\iota" else Op.IDENTITY, *size_below(context, symbol.below))
    if not symbol.accents and symbol.below is EMPTY:
        if "\\" + stem in GREEK or stem == "epsilon":
            raise at.error(f"{stem} lacks its backslash")
        if (
            len(stem) > 1
            and (stem in FUNCTION_OF_WORD or stem in OPAQUE_FUNCTIONS)
            and stem.upper() not in ("MSE", "SD", "SE", "BIAS")
        ):
            raise at.error(f"{stem} is applied to nothing")
    return None


def _entry(context: LoweringContext, symbol: WrittenSymbol, at: SyntaxNode, indices: list[Term]) -> Term | None:
    """Return h_{ij} or e_i as an entry of a known matrix or vector, or None if there is none of that name."""
    entries = context.vocabulary.entries
    whole = symbol.name() if len(indices) == 1 or symbol.name() in entries else symbol.name().upper()
    if whole not in entries or len(indices) > 2 or (len(indices) == 1 and whole.isupper()):
        return None
    return node(Op.ENTRY, named_term(context, whole, at), *indices, *[ONE] * (2 - len(indices)))


def _margin(context: LoweringContext, symbol: WrittenSymbol) -> Term | None:
    r"""Return the total or the mean that a symbol such as y_{i\cdot} or \bar{y}_i stands for in a layout, or None."""
    if symbol.name(spell(symbol.below)) in context.vocabulary.names:
        return None
    cells = [digit for cell in subscript_cells(symbol.below) for digit in split_digits(cell)]
    return margin_term(context, symbol, cells, partial(index_term, context))


def symbol_term(context: LoweringContext, symbol: WrittenSymbol, at: SyntaxNode) -> Term:
    """Return the term for one written symbol, ignoring its powers. `at` is its node.

    The term may be a plain symbol, an index, a member x_i of a sequence, a matrix entry, a mean x̄, or a constant.
    """
    vocabulary = context.vocabulary
    if vocabulary.layout and (margin := _margin(context, symbol)):
        return margin
    if context.bound and _hides_an_index(context, symbol):
        raise at.error("the index of the sum stands where it is not read")
    template, cells = subscript_template(context, symbol) if symbol.below is not EMPTY else ("", [])
    if symbol.labels:
        last = symbol.labels[-1]
        cell, slot = (last.children[0], "(#)") if last.kind == "group" else (last, "#")
        if _is_index(context, cell) and (cell is not last or len(symbol.labels) == 1):
            name = symbol.name(template, join_latex([*map(spell, symbol.labels[:-1]), slot]))
            return named_term(context, name, at, *[index_term(context, each) for each in [*cells, cell]])
    name = symbol.name(template)
    known = name in vocabulary.names or name in vocabulary.aliases
    if not template and (name in context.bound or (name in "ij" and not known)):
        return index(name)
    if not template and symbol.labels and (primed := index_name(at)) and (primed in context.bound or primed[0] in "ij"):
        return index(primed)
    if not known and (customary := _conventional_term(context, symbol, at)):
        return customary
    indices = [index_term(context, cell) for cell in cells]
    if not indices and context.implied_index and (implied := _implied_member(context, symbol, at, known)):
        return implied
    if not known and template == "##" and symbol.name() == r"\delta":
        return node(Op.DELTA, *indices)
    if not known and indices and vocabulary.entries and set(template) == {"#"}:
        return _entry(context, symbol, at, indices) or named_term(context, name, at, *indices)
    return named_term(context, name, at, *indices)


def _implied_member(context: LoweringContext, symbol: WrittenSymbol, at: SyntaxNode, known: bool) -> Term | None:
    r"""Return x_i for the x of \sum xy, where the index is left out, or None if the letter is a constant."""
    over, any_data = context.implied_index or (ZERO, False)
    name = _sequence_name(context, symbol)
    if name is None and any_data and not known and symbol.letter in _DATA_LETTERS and symbol.below is EMPTY:
        name = symbol.name("#")
    if name is None or (known and symbol.letter not in _DATA_LETTERS) or symbol.accents[:1] == (r"\bar",):
        return None
    # A text may have both σ_i and a common σ.
    usual = "constant" if symbol.letter == r"\sigma" else "member"
    if not any_data and context.choose("unindexed", at, usual) == "constant":
        return None
    return named_term(context, name, at, over)


def whole_sequence(context: LoweringContext, condition: SyntaxNode) -> Term | None:
    """For the X or x in E(y | X), return the term for conditioning on all of x_1, …, x_n.

    That reading is recorded in `context.sequence_conditions`. Return None if `condition` names no known sequence, or is
    a known symbol in its own right.
    """
    symbol, vocabulary = as_symbol(condition, context.vocabulary), context.vocabulary
    if symbol is None or symbol.powers or symbol.name(spell(symbol.below)) in vocabulary.names:
        return None
    if symbol.below is not EMPTY and symbol.name("#") in vocabulary.sequences:
        return None
    for letter in (symbol.letter, symbol.letter.swapcase()):
        if name := _sequence_name(context, symbol._replace(letter=letter)):
            context.sequence_conditions[symbol.name(spell(symbol.below))] = name
            return Term(Op.ALL, (), vocabulary.aliases.get(name, name))
    return None
