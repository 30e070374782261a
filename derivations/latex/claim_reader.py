"""Reads a claim and its givens together, so that a symbol means the same in all of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from derivations.errors import InputError
from derivations.latex.claim_vocabulary import stated_range, vocabulary_for_claim
from derivations.latex.lowering.expressions import Lowering
from derivations.latex.lowering.relations import conjunction
from derivations.latex.lowering.symbols import compares_indices
from derivations.latex.survey import learn, learn_from_terms
from derivations.latex.syntax.chains import DisplayChain, split
from derivations.latex.tree import EMPTY, LatexError, SyntaxNode, bold_letters, joined
from derivations.latex.underlining import symbols_written_both_ways
from derivations.latex.unknown_calls import read_unknown_calls
from derivations.latex.vocabulary import SPARE_INDICES, Vocabulary
from derivations.terms.events import hidden_dependence_in_derivatives
from derivations.terms.givens import DECLARATIONS
from derivations.terms.lettering import is_matrix_letter
from derivations.terms.opaque import KRONECKER, is_function_of_values
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.printing.names import member_name
from derivations.terms.series import with_time_indices
from derivations.terms.setting import Assumption, Setting
from derivations.terms.shapes import capitals_as_matrices
from derivations.terms.symbol import Symbol
from derivations.terms.term import Term, rewrite, substitute, sym

# The end of a given that declares what its letters are: "a, b fixed", "N \text{ is random}".
_DECLARATION = re.compile(
    rf"(?:\s|\\[,; ]|\\text\{{)+(?:(?:is|are)\s+(?:an?\s+)?)?({'|'.join(DECLARATIONS)})\s*\}}?\s*$"
)
_IGNORABLE_WORDS = re.compile(r"(?:and|if|when|for(?: all| every| each| any)?)[ ,]*", re.IGNORECASE)


class ClaimAndGivens(NamedTuple):
    """A claim and the relations given with it, parsed from LaTeX into terms.

    `terms` has the claim first. `setting` is the definitions and assumptions that were passed in, with any index
    ranges, matrix shapes and restrictions that the texts show. `remarks` tell the user how doubtful notation was read.
    """

    terms: list[Term]
    setting: Setting
    remarks: list[str]
    # The option taken at each kind of ambiguous form, and the sequences that have a size of their own.
    choices: Mapping[str, str]
    sizes: Mapping[str, Term]


@contextmanager
def _quoting(text: str) -> Iterator[None]:
    """Make any LatexError that is raised in the block quote this text."""
    try:
        yield
    except LatexError as error:
        raise LatexError(error.message, error.start, error.end, text) from None


def _is_range(chain: DisplayChain) -> bool:
    """True if the chain only says that an index is free: "for all i", or "i = 1, ..., n"."""
    first, last = chain.sides[0].tree, chain.sides[-1].tree
    if first is None or last is None or not all(item.is_("letter", "i", "j") for item in first.parts("list")):
        return False
    items = last.parts("list")
    return not chain.signs or (items[0].text == "1" and items[-1].text == "n" and any(i.kind == "dots" for i in items))


def _is_restriction(tree: SyntaxNode) -> bool:
    """True if the tree says that indices differ, as i != j does."""
    return tree.kind == "relation" and tree.children[1].text == "!=" and compares_indices(tree, {*"ij", *SPARE_INDICES})


def _parse_relations(text: str) -> list[SyntaxNode]:
    """Return the relations of one text, or its one expression. Raises LatexError for an inline condition."""
    chains = split(text)
    if not chains:
        raise LatexError("there is no formula", 0, len(text))
    trees = []
    for at, chain in enumerate(chains):
        for side in chain.sides:
            if side.error:
                raise side.error
        for words in (*chain.before, *chain.after):
            if not _IGNORABLE_WORDS.fullmatch(words.text):
                raise LatexError(f"the words {words.text!r} are not read: state a condition as a given", *words[1:])
        if at and _is_range(chain):
            continue
        parts = [chain.sides[0].tree or EMPTY]
        for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
            if side.tree is None or parts[0] is EMPTY:
                raise LatexError("this sign needs something on each side", sign.start, sign.end)
            parts += [
                SyntaxNode("sign", sign.op, (SyntaxNode("text", sign.label, (), 0, 0),), sign.start, sign.end),
                side.tree,
            ]
        trees.append(joined("relation", parts))
        is_condition = chain.joint in ("implies", "iff", "aside") or any(words.text != "and" for words in chain.before)
        if (
            at
            and (is_condition or not chain.signs)
            and not (_is_restriction(trees[-1]) and chain.joint not in ("implies", "iff"))
        ):
            raise LatexError("state one claim, and each of its conditions as a given", chain.start, chain.end)
    return trees


def _lower_relation(tree: SyntaxNode, vocabulary: Vocabulary) -> tuple[Term, Lowering]:
    """Return the term of one relation, and the state after lowering it.

    The relation is lowered again if the rest of it rules out the usual reading of an ambiguous form.
    """
    context = Lowering(vocabulary)
    term = context.term(tree)
    if context.captured_indices & term.free:  # An index that is free elsewhere in the claim is free here too.
        context = Lowering(replace(vocabulary, choices={**vocabulary.choices, "dangling": "outside", "pairs": "first"}))
        term = context.term(tree)
    if context.choices.get("moment-power") == "inside":
        # An author who writes E[(a + b)^2] in full means something else by E(a + b)^2.
        other = Lowering(replace(context.vocabulary, choices={**context.choices, "moment-power": "outside"}))
        outside = other.term(tree)
        if {part for part in term.walk() if part.op == Op.E} <= set(outside.walk()):
            term, context = outside, other
    return term, context


def _refuse_unknowns(term: Term, context: Lowering, tree: SyntaxNode, defined: frozenset[str]) -> None:
    """Raise LatexError for an operator that is not read, a list, or an index on symbols that the model numbers."""
    vocabulary = context.vocabulary
    for name, at in context.calls.items():
        is_opaque = term.op != Op.HAS_LAW and (name == KRONECKER or is_function_of_values(name))
        if name not in vocabulary.functions and not is_opaque:
            raise at.error(rf"{name} is an unknown function: define it in a given, or write \cdot for a product")
    if Op.LIST in term.ops and term.op != Op.INDEPENDENT:
        raise tree.error("a list has no value")
    for name, at in context.seen_symbols.items():
        if name in vocabulary.names or name in defined:
            continue
        if name.below == "#" and name.with_below("1") in vocabulary.names:
            raise at.error(f"the model numbers these one by one: write {name.with_below('1')} or the like")


def _inline_functions(terms: list[Term]) -> list[Term]:
    """Return the terms with each call replaced by the body that a given defines, and without those givens."""
    functions = {t.args[0].data: t for t in terms[1:] if t.op == Op.EQ and t.args[0].op == Op.CALL}

    def expand(term: Term, waiting: frozenset[str]) -> Term:
        """Return the term with its calls replaced. `waiting` has the functions that are being expanded."""

        def rule(part: Term) -> Term:
            """Return the function's body for a call of a defined function, and any other part unchanged."""
            if part.op not in (Op.CALL, Op.SYM) or part.data not in functions:
                return part
            head, body = functions[part.data].args
            part = head if part.op == Op.SYM else part  # Q alone is Q at its own arguments.
            if part.data in waiting or len(head.args) != len(part.args):
                cause = "is defined by itself" if part.data in waiting else f"takes {len(head.args)} arguments"
                raise LatexError(f"the function {part.data} {cause}", 0, 0)
            return substitute(expand(body, waiting | {part.data}), dict(zip(head.args, part.args, strict=True)))

        return rewrite(term, rule) if functions else term

    return [expand(term, frozenset()) for at, term in enumerate(terms) if not at or term not in functions.values()]


class _Lowered(NamedTuple):
    """One relation: its term, the state after lowering it, and its tree."""

    term: Term
    context: Lowering
    tree: SyntaxNode


def _lower_all(texts: Sequence[str], trees: list[list[SyntaxNode]], vocabulary: Vocabulary) -> list[list[_Lowered]]:
    """Lower every relation of every text."""
    lowered = []
    for text, parts in zip(texts, trees, strict=True):
        with _quoting(text):
            lowered.append([_Lowered(*_lower_relation(tree, vocabulary), tree) for tree in parts])
    return lowered


def _plain_conditions(setting: Setting, lowered: list[_Lowered]) -> set[str]:
    """Return the conditions, such as the X of E(Y | X), that are single variables and not whole sequences.

    Such a letter stands bare elsewhere, or its sequence plays no part in the claim.
    """
    seen = {name for each in lowered for name in each.context.seen_symbols}
    reached = setting.names_used_by(*map(sym, seen))
    is_about_data = bool(setting.assumptions) and any(name.slots and name in setting.names for name in reached)
    in_play = setting.names.union(reached) if is_about_data else reached
    wholes = [pair for each in lowered for pair in each.context.sequence_conditions.items()]
    return {letter for letter, sequence in wholes if letter in seen or sequence not in in_play}


def _counts_the_sample(setting: Setting, lowered: list[_Lowered]) -> bool:
    """True if N can be the sample size: there is a sample or no moment, and no moment is taken of N itself."""
    terms = [each.term for each in lowered]
    moments = [part for term in terms for part in term.walk() if part.op in MOMENTS]
    has_sample = any(name.slots or name in setting.shapes for name in setting.names_used_by(*terms))
    return (has_sample or not moments) and not any(setting.size in part.args for part in moments)


def _lower_and_relearn(
    texts: Sequence[str], trees: list[list[SyntaxNode]], setting: Setting, first: Vocabulary
) -> list[list[_Lowered]]:
    """Lower the texts, and lower them again if the first pass showed something new about their notation."""
    try:
        lowered = _lower_all(texts, trees, first)
    except LatexError:
        first = learn(first, [tree for text in trees for tree in text])
        lowered = _lower_all(texts, trees, first)
    flat = [each for text in lowered for each in text]
    if first.aliases and not _counts_the_sample(setting, flat):
        return _lower_and_relearn(texts, trees, setting, replace(first, aliases={}))
    second = learn_from_terms(first, [each.context for each in flat])
    if plain := _plain_conditions(setting, flat):
        second = replace(second, names=second.names | plain)
    return lowered if second is first else _lower_all(texts, trees, second)


def _declaration(kind: str, lowered: Sequence[_Lowered]) -> Term:
    """Return the term for a given such as "a, b fixed". Raises LatexError unless it lists only symbols."""
    symbols = [part for each in lowered for part in (each.term.args if each.term.op == Op.LIST else [each.term])]
    if any(symbol.op != Op.SYM for symbol in symbols):
        raise lowered[0].tree.error(f"only symbols can be declared {kind}")
    return Term(Op.DECLARED, tuple(symbols), DECLARATIONS[kind])


def _statement(relations: Sequence[_Lowered], defined: frozenset[str], is_given: bool) -> tuple[Term, list[Term]]:
    """Return what one text states, as one term, and its restrictions such as i != j."""
    restrictions = [each for each in relations[1:] if _is_restriction(each.tree)]
    stated = [each.term for each in relations if each not in restrictions]
    for each in relations:
        _refuse_unknowns(*each, defined)
        if not is_given and each.term.op == Op.INDEPENDENT and (each.term.args[2:] or Op.LIST in each.term.ops):
            raise each.tree.error("independence of a list, or under a condition, is read only in a given")
    # A law such as Cov(u_i, u_j) = 0 is about distinct indices, whether or not it says so.
    if is_given and restrictions and not all(term.ops & MOMENTS for term in stated):
        raise restrictions[0].tree.error("only a given about moments can be limited to distinct indices")
    links = [link for term in stated for link in (term.args if term.op == Op.AND else [term])]
    return conjunction(links), [each.term for each in restrictions]


def read_together(texts: Sequence[str], setting: Setting, choices: Mapping[str, str] | None = None) -> ClaimAndGivens:
    """Parse LaTeX `texts`, a claim and then its givens, into terms in which each symbol has one meaning.

    `setting` has the symbols that are already defined, and `choices` the option to take at a kind of ambiguous
    notation. Several relations in one text are joined by `Op.AND`. A given that defines a function, or a layout's range
    i = 1, …, a, is applied and has no term of its own. Raises LatexError if a text cannot be read, and
    InputError if the texts may give one symbol two meanings or hide a dependence in a subscript.
    """
    endings = [_DECLARATION.search(text[-100:]) if at else None for at, text in enumerate(texts)]
    trees = []
    for text, ending in zip(texts, endings, strict=True):
        with _quoting(text):
            trees.append(_parse_relations(text.removesuffix(ending[0]) if ending else text))
    if not trees:
        return ClaimAndGivens([], setting, [], {}, {})
    if written := symbols_written_both_ways(tree for text in trees for tree in text):
        raise InputError(f"{written[0]} is written with and without an underline: use one spelling, or two letters")
    vocabulary = vocabulary_for_claim(setting, trees, choices or {})
    if vocabulary.layout:  # A given such as i = 1, …, a has done its work.
        kept = [at for at, text in enumerate(trees) if not at or not all(map(stated_range, text))]
        texts, trees, endings = [texts[at] for at in kept], [trees[at] for at in kept], [endings[at] for at in kept]
    declared = [part for text, ending in zip(trees, endings, strict=True) if ending for part in text[0].parts("list")]
    if any(part.is_("letter", "N") for part in declared):
        vocabulary = replace(vocabulary, aliases={})
    lowered = _lower_and_relearn(texts, trees, setting, vocabulary)
    defined = frozenset().union(*[each.term.names for text in lowered[1:] for each in text])
    terms: list[Term] = []
    for text, results, ending in zip(texts, lowered, endings, strict=True):
        if ending:
            with _quoting(text):
                terms.append(_declaration(ending[1], results))
            continue
        with _quoting(text):
            statement, restrictions = _statement(results, defined, is_given=bool(terms))
        if not terms and restrictions:
            setting = setting.assuming(*[Assumption("constraint", value=each, origin="given") for each in restrictions])
        terms.append(statement)
    has_kronecker = any(KRONECKER in each.context.calls for text in lowered for each in text)
    if not setting.shapes and (has_kronecker or _has_bold_matrices(trees[0])):
        setting = replace(setting, shapes=capitals_as_matrices(setting.size))
    remarks = dict.fromkeys(remark.text for text in lowered for each in text for remark in each.context.remarks)
    taken = {kind: option for text in lowered for each in text for kind, option in each.context.choices.items()}
    sizes = lowered[0][0].context.vocabulary.sizes
    subjects = {each.args[0].data for each in terms[1:] if each.op == Op.EQ and each.args[0].op == Op.SYM}
    if (name := hidden_dependence_in_derivatives(terms[0], setting)) and name not in subjects:
        raise InputError(f"{member_name(name)} may vary with the variable of the derivative: define it in a given")
    terms = with_time_indices(terms)
    if layout := vocabulary.layout:
        setting = replace(setting, ranges={**setting.ranges, **layout.limits, **layout.ranges(terms[:1])})
    read, on_calls = read_unknown_calls(_inline_functions(terms))
    return ClaimAndGivens(read, _with_ranges(setting, terms, sizes), [*remarks, *on_calls], taken, sizes)


def _has_bold_matrices(claim: Sequence[SyntaxNode]) -> bool:
    """True if the claim has several bold capitals of the kind that name matrices."""
    bold = {letter for tree in claim for letter in bold_letters(tree)}
    return sum(is_matrix_letter(Symbol(letter)) for letter in bold) > 1


def _with_ranges(setting: Setting, terms: list[Term], sizes: Mapping[str, Term]) -> Setting:
    """Return the setting with a range for each free index that does not run over the sample.

    Such an index is on a sequence of another size, or on the vector of coefficients.
    """
    ranges = {}
    for term in terms:
        if not term.free or not (sizes or Op.ENTRY in term.ops):
            continue
        for part in term.walk():
            if part.op == Op.SYM and part.data in sizes and part.args[0] in term.free:
                ranges[part.args[0].data] = sizes[part.data]
            elif part.op == Op.ENTRY and part.args[0].op == Op.SYM and part.args[1] in term.free:
                estimated = part.args[0].data.with_accent("")
                if estimated in setting.shapes and setting.shapes[estimated][0] is not setting.size:
                    ranges[part.args[1].data] = setting.shapes[estimated][0]
    return replace(setting, ranges={**ranges, **setting.ranges}) if ranges else setting


def read(texts: Sequence[str], setting: Setting) -> list[Term]:
    """Parse LaTeX `texts`, a claim and then its givens, and return just their terms, the claim first.

    `setting` has the symbols that are already defined. A given that defines a function is substituted into the others,
    so there may be fewer terms than texts. Raises LatexError if a text cannot be read.
    """
    return read_together(texts, setting).terms
