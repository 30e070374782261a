"""Learn the notation of a document, and of each section, from its formulas: sizes, functions and special names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derivations.latex import SyntaxNode, Vocabulary, learn
from derivations.latex.commands import FUNCTION_OF_WORD
from derivations.latex.names import as_symbol, count_primes, spell
from derivations.latex.survey import learn_from_syntax
from derivations.latex.tree import EMPTY, bold_letters, scripts
from derivations.terms.regression import ERROR_LETTERS
from derivations.terms.symbol import BAR, HAT, TILDE, Symbol
from derivations.terms.term import N, Term, sym

_SIZES = ("n", "N", "T", "m")
# These are numbered one by one: β_1 is the slope, even where the text also speaks of β_j.
_COEFFICIENTS = frozenset(
    Symbol(letter, accents, str(k))
    for letter in (r"\beta", "b")
    for accents in ((), (HAT,), (TILDE,))
    for k in range(10)
)
# Convention would take these for an operator or a constant, unless the text defines them.
_RESERVED = ("E", "V", "I", r"\pi", r"\iota")
_OPERATORS = frozenset([*FUNCTION_OF_WORD, "P", "rank", r"\mathbb{E}", r"\mathbb{V}", r"\mathbb{P}"])
_PARAMETERS = (r"\theta", r"\alpha", r"\beta", r"\gamma", r"\lambda", "f", "g", "h", "w")
_WEIGHTS = ("a", "c", "w", r"\alpha", r"\lambda", r"\omega")
_NEW_MARKS = ("0", "n+1", "N+1", "T+1")
_NEW_OBSERVATIONS = frozenset(
    Symbol(letter, accents, mark)
    for letter in (*"xyXY", *ERROR_LETTERS)
    for accents in ((), (HAT,))
    for mark in _NEW_MARKS
)
_OF_TWO_REGRESSORS = frozenset(Symbol(letter, below=a + b) for letter in "Sr" for a in "123" for b in "123yY")
_BLOCKS = (Symbol("X", below="1"), Symbol("X", below="2"))
_PLAIN = Vocabulary()


class NotationUsage:
    """An inventory of some parsed formulas, from which the notation of a document or a section is inferred.

    `trees` are their syntax trees, and `parts` all the nodes of those. `letters` has every letter that occurs, and
    `symbols` every symbol with a script or an accent. `pairs` has every two neighbouring factors of a product.
    `equations` has (a, b) for each chain of relations that opens with a = b.
    """

    def __init__(self, trees: Sequence[SyntaxNode], equations: Sequence[tuple[SyntaxNode, SyntaxNode]]) -> None:
        self.trees, self.equations = trees, equations
        self.parts = [part for tree in trees for part in tree.walk()]
        self.letters = {part.text for part in self.parts if part.kind == "letter"}
        self.symbols = {
            name for part in self.parts if part.kind in ("script", "accent") and (name := written_symbol(part))
        }
        self.pairs = [pair for part in self.parts if part.kind == "product" for pair in pairwise(part.children)]


def written_symbol(part: SyntaxNode) -> Symbol | None:
    """Return the symbol that a piece of parsed LaTeX stands for, or None if the piece is not a single symbol.

    The subscript is kept as it is written, and any power is dropped: x_i^2 gives x_i.
    """
    found = as_symbol(part, _PLAIN)
    return found.name(spell(found.below)) if found else None


def _sample_size(usage: NotationUsage, default: Term) -> Term:
    """Return the letter for the sample size: the commonest upper limit of a sum, or else n, N or T if one occurs.

    It is N where sums run over n.
    """
    limits = Counter(part.children[1].text for part in usage.parts if part.kind == "big")
    if used := [letter for letter in _SIZES if limits[letter]]:
        commonest = max(used, key=limits.__getitem__)
        return default if 2 * limits[default.data] > limits[commonest] else sym(commonest)
    if "N" in usage.letters and any(part.kind == "big" and part.children[0].is_("letter", "n") for part in usage.parts):
        return sym("N")
    periods = ["T"] if "t" in usage.letters and "i" not in usage.letters else []
    return next((sym(each) for each in (default.data, "n", "N", *periods) if each in usage.letters), default)


def _is_not_a_sample_mean(letter: str, body: SyntaxNode) -> bool:
    """True if `body` defines a barred letter as a weighted mean, or as something that is no mean at all."""
    sums = sum(part.kind == "big" for part in body.walk())
    is_weighted = sums == 2 and any(part.is_("letter", "w", "W") for part in body.walk())
    return is_weighted or (letter in _PARAMETERS and not sums)


def _redefined_symbols(usage: NotationUsage, vocabulary: Vocabulary) -> Iterator[Symbol]:
    """Yield the reserved letters and barred letters to which an equation gives a meaning of the text's own."""
    for left, right in usage.equations:
        if (found := as_symbol(left, vocabulary)) is None or found.below is not EMPTY:
            continue
        if found.name() == "E" and any(a.is_("letter", "E") and b.is_("group", "[") for a, b in usage.pairs):
            continue  # Where E[…] is written too, the letter with a bracket is still an expectation.
        if found.name() in _RESERVED or (found.accents == (BAR,) and _is_not_a_sample_mean(found.letter, right)):
            yield found.name()


def _defined_functions(usage: NotationUsage, vocabulary: Vocabulary) -> dict[str, SyntaxNode]:
    """Return the functions that stand alone on the left of an equation, each with its arguments."""
    functions: dict[str, SyntaxNode] = {}
    # An E that is differentiated is an error function, and no expectation.
    is_loss = any(
        scripts(a)[0].is_("mark", r"\partial") and b.is_("letter", "E") and part.children[-1] is b
        for part in usage.parts
        if part.kind == "product"
        for a, b in [part.children[:2]]
    )
    for left, _ in usage.equations:
        if left.kind == "product" and len(left.children) == 2 and left.children[1].is_("group", "("):
            head, arguments = as_symbol(left.children[0], vocabulary), left.children[1].children[0]
            if head is None or head.powers or count_primes(head):
                continue
            is_free = head.letter not in _OPERATORS or (head.letter == "E" and is_loss)
            # V(a), of a weight that the author is free to choose, is a function and no variance.
            is_free |= (
                head.letter == "V"
                and arguments.is_("letter", *_WEIGHTS)
                and _is_used_as_a_weight(arguments, left, usage)
            )
            if is_free and all((each := as_symbol(a, vocabulary)) and not each.powers for a in arguments.parts("list")):
                functions.setdefault(head.name(spell(head.below)), arguments)
    return functions


def _is_used_as_a_weight(letter: SyntaxNode, side: SyntaxNode, usage: NotationUsage) -> bool:
    """True if the letter multiplies something, and the side is not set equal to a number, as in the rule V(a) = 0."""
    is_rule = any(left is side and right.kind == "number" for left, right in usage.equations)
    return not is_rule and any(scripts(first)[0].is_("letter", letter.text) for first, _ in usage.pairs)


def document_vocabulary(usage: NotationUsage) -> Vocabulary:
    """Infer what the symbols stand for in a whole document: its sample size, indices, sequences and functions."""
    size = _sample_size(usage, sym("?"))
    # A function with a small Latin or Greek letter for its name is defined for its own section alone.
    lasting = {
        name: of for name, of in _defined_functions(usage, _PLAIN).items() if not name.islower() or name == r"\ell"
    }
    names = _COEFFICIENTS | {r"\beta"} | _potential_outcomes(usage)
    return learn(Vocabulary(names, size=size if size.data in ("n", "N", "T") else N, functions=lasting), usage.trees)


def _potential_outcomes(usage: NotationUsage) -> set[str]:
    """Return Y_0 and Y_1 if one has a mean given an event. They are then two variables, and not observations."""
    means = [
        part for part in usage.parts if part.kind == "given" and part.children[1].parts("list")[0].kind == "relation"
    ]
    found = {written_symbol(part) for mean in means for part in mean.children[0].walk() if part.kind == "script"}
    pairs = [{Symbol(letter, below="0"), Symbol(letter, below="1")} for letter in "YyD"]
    return {name for pair in pairs if pair <= usage.symbols and not pair.isdisjoint(found) for name in pair}


def _numbered_regressors(usage: NotationUsage, general: Vocabulary) -> set[str]:
    """Return the names whose subscript numbers a regressor, not an observation: x_1 in β_1 x_1 + β_2 x_2, or S_12."""
    pairs = [
        (written_symbol(a), written_symbol(b))
        for a, b in usage.pairs
        if a.kind in ("script", "accent") and b.kind == "script"
    ]
    numbered = {x for b, x in pairs if b and x and b.letter == r"\beta" and x.bare in ("x", "X") and b.below == x.below}
    names: set[str] = {name for name in numbered if name.below.isdigit() and len(numbered) > 1}
    has_second = any(
        (name.bare in ("x", "X") and name.below in ("2i", "i2", "2,i", "i,2")) or name in ("S_{12}", "S_{22}")
        for name in usage.symbols
    )
    if has_second and not general.matrices:
        names |= _OF_TWO_REGRESSORS
    if has_second:
        names |= {Symbol(x, (BAR,), k) for x in "xX" for k in "123" if Symbol(x, below="##") in general.sequences}
    return names


def _blocks_of_a_design(usage: NotationUsage) -> set[Symbol]:
    """Return X_1 and X_2 if they are blocks of a design and not observations, as X_1'X_1 or M_1 X_2 shows."""
    before = [first for first, second in usage.pairs if second.kind == "script" and written_symbol(second) in _BLOCKS]
    names = [written_symbol(each) for each in before]
    if any(name and name.letter == r"\beta" for name in names):
        return set()  # In β_1 X_1 it is one variable.
    is_transposed = [scripts(each)[2].text in ("'", "T", r"\top") for each in before]
    is_shown = any(name in _BLOCKS and flag for name, flag in zip(names, is_transposed, strict=True))
    return set(_BLOCKS) if is_shown or "M_{1}" in names or "M_{2}" in names else set()


def _is_variance_matrix(usage: NotationUsage) -> bool:
    """True if V is inverted or transposed, or multiplies σ² with no bracket after it. It then is no variance."""
    is_inverted = any(
        part.kind == "script" and written_symbol(part) == "V" and part.children[2].text in ("-", "T", r"\top", "'")
        for part in usage.parts
    )
    products = (part.children for part in usage.parts if part.kind == "product")
    return is_inverted or any(
        written_symbol(children[-1]) == "V" and written_symbol(children[-2]) == r"\sigma" for children in products
    )


def _is_circle_constant(usage: NotationUsage) -> bool:
    """True if π is ever used as only the number is: after a 2, or under a root."""
    is_doubled = any(a.is_("number", "2") and b.is_("letter", r"\pi") for a, b in usage.pairs)
    roots = (part for part in usage.parts if part.kind == "root")
    return is_doubled or any(
        root.children[0].parts("product")[0].is_("letter", r"\pi") for root in roots if root.children[0].text
    )


def _listed_samples(usage: NotationUsage) -> dict[str, Term]:
    """Return the size of each sample that is listed as X_1, ..., X_m."""
    sizes = {}
    for items in (part.children for part in usage.parts if part.kind == "list" and len(part.children) > 2):
        first, last = written_symbol(items[0]), scripts(items[-1])[1]
        count = written_symbol(last) if last is not EMPTY else None
        if first and first.below == "1" and items[-2].kind == "dots" and count and count.letter in ("m", "n", "M", "N"):
            sizes[str(first.with_below("#"))] = sym(count)
    return sizes


def uses_matrices(usage: NotationUsage, general: Vocabulary) -> bool:
    """True if the formulas in `usage` are in matrix notation: they have a transpose, a bold capital or Xβ.

    Always False if the document's vocabulary, `general`, has no matrices.
    """
    if not general.matrices:
        return False
    has_design = any(
        written_symbol(a) == "X" and (b := written_symbol(second)) and b.with_accent("") == r"\beta"
        for a, second in usage.pairs
    )
    has_bold = any(letter.isupper() for tree in usage.trees for letter in bold_letters(tree))
    return has_design or has_bold or bool(_blocks_of_a_design(usage)) or learn_from_syntax(_PLAIN, usage.trees).matrices


def section_vocabulary(usage: NotationUsage, general: Vocabulary, is_matrix_form: bool) -> Vocabulary:
    """Infer what the symbols stand for in one section, from its formulas and the document's vocabulary, `general`.

    The section may have its own sample size, functions, or meanings for letters such as E, V and π. `is_matrix_form`
    says that it is written in matrix notation.
    """
    names = _numbered_regressors(usage, general) | set(_redefined_symbols(usage, general))
    if general.matrices and _is_variance_matrix(usage):
        names.add("V")
    if r"\pi" in usage.letters and not _is_circle_constant(usage):
        names.add(r"\pi")
    if is_matrix_form:
        names.add("X")
        names |= _blocks_of_a_design(usage)
    # ŷ_0 is one more member of its sequence. A matrix has no such row, so there it is a name of its own.
    is_predicting = any(
        name.accent == HAT and name.letter in "yY" and name.below in _NEW_MARKS for name in usage.symbols
    )
    fitted = {Symbol(y, (HAT,), "#") for y in "yY" if is_predicting and Symbol(y, below="#") in general.sequences}
    if is_matrix_form and is_predicting:
        names |= _NEW_OBSERVATIONS
    identity_sizes = _identity_sizes(usage) if is_matrix_form else set()
    size = _sample_size(usage, general.size)
    return replace(
        general,
        names=general.names | names,
        finds_estimands=True,
        sequences=general.sequences | fitted,
        functions={**general.functions, **_defined_functions(usage, general)},
        size=size,
        sizes=_other_sample_sizes(usage, general, size),
        limits=general.limits | identity_sizes,
        indices=general.indices - identity_sizes,
    )


def _identity_sizes(usage: NotationUsage) -> set[str]:
    """Return the letters that give the size of an identity matrix, as k does in I_k, unless they are summed over."""
    sums = [part for part in usage.parts if part.kind == "big" and part.children[0].children]
    summed_over = {part.children[0].parts("relation")[0].text for part in sums}
    subscripts = {name.below for name in usage.symbols if name.bare == "I"}
    return (subscripts & set("kKpqmr")) - summed_over


def _other_sample_sizes(usage: NotationUsage, general: Vocabulary, size: Term) -> dict[str, Term]:
    """Return the length of each sequence whose length is not the section's sample size, `size`."""
    sizes = {name: other for name, other in general.sizes.items() if other.data not in ("n", "N", size.data)}
    listed = _listed_samples(usage)
    if len(set(listed.values())) > 1:
        sizes |= {name: other for name, other in listed.items() if other is not size}
    return sizes
