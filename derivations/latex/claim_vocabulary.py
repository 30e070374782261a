"""Builds the vocabulary in which a claim and its givens are read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from derivations.latex.index_ranges import IndexUsage, layout_of, listed_range, with_layout
from derivations.latex.names import as_symbol, spell
from derivations.latex.survey import learn_from_syntax
from derivations.latex.tree import EMPTY, SyntaxNode, scripts
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.layouts import Layout
from derivations.terms.operators import Op
from derivations.terms.setting import Setting
from derivations.terms.term import Term, sym

# In lower case, the functions that a given cannot define: E(x) = x states a fact about E.
_NEVER_DEFINED = frozenset(["e", "v", "var", "cov", "corr", "sd", "tr", "det", "log", r"\mathbb{e}", r"\mathbb{v}"])


def vocabulary_for_claim(setting: Setting, trees: list[list[SyntaxNode]], choices: Mapping[str, str]) -> Vocabulary:
    """Return what the symbols of a claim and its givens stand for: indices, sequences, matrices, functions.

    It starts from `setting`, and adds what the formulas show and the givens define. `trees` has the parsed relations of
    each text, the claim first. `choices` says how to read ambiguous notation. If N is written and n is not, N names the
    sample size.
    """
    everything = [tree for text in trees for tree in text]
    letters = {part.text for tree in everything for part in tree.walk() if part.kind == "letter"}
    is_size = "N" in letters and "n" not in letters and "N" not in setting.names and setting.size.op == Op.SYM
    vectors = frozenset(setting.shapes).union(setting.definitions) if setting.shapes else frozenset()
    aliases = {"N": setting.size.data} if is_size else {}
    vocabulary = replace(Vocabulary.of(setting), aliases=aliases, entries=vectors, choices=choices)
    vocabulary = _with_layout(learn_from_syntax(vocabulary, everything), setting, everything)
    return _with_defined_names(vocabulary, trees[0], everything[len(trees[0]) :])


def stated_range(tree: SyntaxNode) -> dict[str, Term]:
    """Return {"i": a} for the relation i = 1, …, a, and an empty mapping for any other tree."""
    return listed_range(*tree.children[::2]) if tree.kind == "relation" and len(tree.children) == 3 else {}


def _with_layout(vocabulary: Vocabulary, setting: Setting, trees: list[SyntaxNode]) -> Vocabulary:
    """Return the vocabulary with the layout of the model or of the texts, if either has data with several indices."""
    if setting.ranges and any(Op.DESIGN in term.ops for term in setting.terms):
        return vocabulary  # The j of x_ij numbers a regressor, and no group.
    own, usage = Layout.of(setting.ranges, setting.terms), IndexUsage.of(trees)
    ranges = {letter: limit for tree in trees for letter, limit in stated_range(tree).items()}
    if not (own or usage.shows_a_layout or (ranges and usage.subscripts)):
        return vocabulary
    subscripts = usage.subscripts_by_letter() | dict(own.subscripts if own else {})
    aliases = {sym(name): sym(other) for name, other in vocabulary.aliases.items()}
    written = usage.implied_limits(subscripts, usage.limits | ranges) | usage.limits | ranges
    # N is the sample size only if it ends a sum. Otherwise it counts all the observations.
    aliases = {name: other for name, other in aliases.items() if name in written.values()}
    limits = {letter: aliases.get(limit, limit) for letter, limit in written.items()} | dict(own.limits if own else {})
    vocabulary = vocabulary if aliases else replace(vocabulary, aliases={})
    return with_layout(vocabulary, layout_of(subscripts, limits, setting.size))


def _with_defined_names(vocabulary: Vocabulary, claim: list[SyntaxNode], givens: list[SyntaxNode]) -> Vocabulary:
    r"""Return the vocabulary with the functions and symbols that the givens define.

    A symbol is added only where convention would take it for something else, as it would E or \pi.
    """
    names, functions = set[str](), dict[str, SyntaxNode]()
    for given in givens:
        if given.kind != "relation" or given.children[1].text not in ("=", ":=", "≡"):
            continue
        left, right = given.children[0], given.children[2]
        if _is_function_head(left, right, vocabulary) and (head := as_symbol(left.children[0], vocabulary)):
            functions[head.name(spell(head.below))] = left.children[1].children[0]
        elif (symbol := as_symbol(left, vocabulary)) and right.kind != "number":
            is_own_mean = symbol.accents[:1] == (r"\bar",) and any(part.kind == "big" for part in right.walk())
            if (
                (is_own_mean and not vocabulary.layout)
                or symbol.stem in ("E", "V", "I", r"\pi", r"\iota")
                or left.kind == "word"
            ):
                names.add(symbol.name(spell(symbol.below)))
    if not vocabulary.matrices and _has_transpose([*claim, *givens], [given.parts("relation")[0] for given in givens]):
        vocabulary = replace(vocabulary, matrices=True)
    if vocabulary.matrices:
        names.update(_bare_operator_letters([*claim, *givens]))
    if not names and not functions:
        return vocabulary
    return replace(vocabulary, names=vocabulary.names | names, functions=functions)


def _has_transpose(trees: list[SyntaxNode], heads: list[SyntaxNode]) -> bool:
    """True if some prime must be a transpose: it is on a letter with no subscript, or as in x_i x_i'.

    A primed symbol among `heads`, the left sides of the givens, is a name and does not count.
    """
    primed = [part for tree in trees for part in tree.walk() if part.kind == "script" and part.children[2].text == "'"]
    if not primed:
        return False
    pairs = [
        pair for tree in trees for part in tree.walk() if part.kind == "product" for pair in pairwise(part.children)
    ]
    outer = [factor for pair in pairs if _same_base_and_subscript(*pair) for factor in pair if factor in primed]
    bare = outer + [
        part
        for part in primed
        if part.children[1] is EMPTY and part.children[0].text not in ("i", "j", "f", "g", r"\bar")
    ]
    return any(
        not any(scripts(head)[0].same(part.children[0]) and scripts(head)[2].text == "'" for head in heads)
        for part in bare
    )


def _same_base_and_subscript(a: SyntaxNode, b: SyntaxNode) -> bool:
    return all(map(SyntaxNode.same, scripts(a)[:2], scripts(b)[:2]))


def _is_function_head(left: SyntaxNode, right: SyntaxNode, vocabulary: Vocabulary) -> bool:
    """True if `left` is the Q(a, b) of a definition: a symbol applied to arguments that `right` uses."""
    if left.kind != "product" or len(left.children) != 2 or not left.children[1].is_("group", "("):
        return False
    head, arguments = as_symbol(left.children[0], vocabulary), left.children[1].children[0].parts("list")
    if head is None or head.letter.lower() in _NEVER_DEFINED:
        return False
    letters = {part.text for part in right.walk()}
    return all((symbol := as_symbol(argument, vocabulary)) and symbol.letter in letters for argument in arguments)


def _bare_operator_letters(trees: list[SyntaxNode]) -> Iterator[str]:
    """Yield "V" wherever V has no bracket after it. Such a V is a matrix throughout, and not a variance."""
    for tree in trees:
        for part in tree.walk():
            for at, kid in enumerate(part.children):
                following = part.children[at + 1] if part.kind == "product" and at + 1 < len(part.children) else EMPTY
                if kid.is_("letter", "V") and part.kind != "font" and scripts(following)[0].kind != "group":
                    yield "V"
