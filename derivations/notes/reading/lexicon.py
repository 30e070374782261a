"""Learning a document's notation, and turning each side of each relation into terms under it."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from derivations.latex import LatexError, Node, Reading, Vocabulary, learn, lower, readings
from derivations.latex.commands import OPERATORS
from derivations.latex.names import primes, spell, written
from derivations.latex.survey import from_shape
from derivations.latex.tree import EMPTY
from derivations.notes.reading.ledger import Ledger
from derivations.notes.reading.regressions import ERROR_LETTERS
from derivations.notes.reading.statements import BOLD_CAPITAL, EQUALS, Link, Side, Statement
from derivations.notes.reading.symbols import hatted
from derivations.terms.term import N, Term, sym

_SIZES = ("n", "N", "T", "m")
# These are numbered one by one: β_1 is the slope, even where the text also speaks of β_j.
_COEFFICIENTS = frozenset(
    f"{stem}_{{{k}}}"
    for letter in (r"\beta", "b")
    for stem in (letter, rf"\hat{{{letter}}}", rf"\tilde{{{letter}}}")
    for k in range(10)
)
# Convention would take these for an operator or a constant, unless the text defines them.
_RESERVED = ("E", "V", "I", "e", r"\pi", r"\iota")
_OPERATORS = frozenset([*OPERATORS, "P", "rank", r"\mathbb{E}", r"\mathbb{V}"])
_PARAMETERS = (r"\theta", r"\alpha", r"\beta", r"\gamma", r"\lambda", "f", "g", "h", "w")
_MATRIX_V = re.compile(r"V\}?\s*\^\s*\{\s*-\s*1|\^\s*\{?2\}?\s*(\\\w+\s*\{)?\s*V(?![a-z(\[])")
_NUMBERED_REGRESSOR = re.compile(r"\\beta\}?_\{?([1-9])\}?\s*([xX])_(?:\1|\{\1\})")
_DESIGN = re.compile(r"X\s*(\\hat\s*\{?)?\\beta\}?(?!\}?_)")
_IDENTITY = re.compile(r"I\}?_\{?([kKpqmr])\b")
_SAMPLE = re.compile(r"([A-Za-z])_\{?1\}?\s*,[^=]{0,20}?(?:dots|\.\.\.?)\s*,?\s*\1_\{?([mnMN])(?:_\{?(\w))?")
_BOLD = re.compile(r"\\(?:mathbf|bm|boldsymbol|bf)\s*\{?\s*([A-Za-z])\b")
_NEW_OBSERVATIONS = frozenset(
    f"{letter}_{{{mark}}}"
    for letter in (*"xyXY", r"\hat{y}", r"\hat{Y}", *ERROR_LETTERS)
    for mark in ("0", "n+1", "N+1", "T+1")
)
_OF_TWO_REGRESSORS = frozenset(f"{letter}_{{{a}{b}}}" for letter in "Sr" for a in "123" for b in "123yY")
_SECOND_REGRESSOR = re.compile(r"[xX]_\{(2,?i|i,?2)\}|S_\{(12|22)\}")
_PREDICTED = re.compile(r"hat\s*\{?\s*[yY]\}?_\{?(0|[nNT]\s*\+\s*1)")
_OF_E = re.compile(r"\\(partial|nabla)\s*(_\S+\s*)?E\b")
_LASTING = re.compile(r"[^a-z]*[A-Z][^a-z]*$|\\mathcal|\\ell")
_CIRCLE = re.compile(r"2\s*(\\,)?\s*\\pi|\\pi\s*(\\sigma|/)|\\sqrt\s*\{\s*\\pi|\d\.\d+\s*\\pi")


def _size(trees: Sequence[Node], default: Term) -> Term:
    """The commonest upper limit of a sum; or, where no sum has one, the letter that counts."""
    limits = Counter(part.kids[1].text for tree in trees for part in tree.walk() if part.kind == "big")
    used = [letter for letter in _SIZES if limits[letter]]
    if used:
        return default if limits[default.data] else sym(max(used, key=limits.__getitem__))
    letters = {part.text for tree in trees for part in tree.walk() if part.kind == "letter"}
    counts = [each for each in (default.data, *"nN", *"T" * ("t" in letters and "i" not in letters)) if each in letters]
    return sym(counts[0]) if counts else default


def _is_no_plain_mean(letter: str, link: Link) -> bool:
    """Whether a bar is defined as a weighted mean, or as something that is no mean of a sample at all."""
    parts = list(link.right.tree.walk()) if link.right.tree else []
    is_weighted = sum(part.kind == "big" for part in parts) == 2 and any(part.is_("letter", "w", "W") for part in parts)
    return is_weighted or (letter in _PARAMETERS and bool(parts) and all(part.kind != "big" for part in parts))


def _defined(statements: Sequence[Statement], vocabulary: Vocabulary) -> tuple[set[str], dict[str, Node]]:
    """The reserved letters, and the functions with their arguments, that stand alone on the left of an equation."""
    names, functions = set(), dict[str, Node]()
    # An E that is differentiated is an error function, and no expectation.
    is_loss = "E" in vocabulary.functions or any(_OF_E.search(side.tex) for each in statements for side in each.sides)
    for link in (link for statement in statements for link in statement.links[:1] if link.sign in EQUALS):
        left = link.left.tree
        if left is None:
            continue
        if ((symbol := written(left, vocabulary)) and symbol.name(spell(symbol.below)) in _RESERVED) or (
            symbol and symbol.accents == (r"\bar",) and symbol.below is EMPTY and _is_no_plain_mean(symbol.letter, link)
        ):
            names.add(symbol.name())
        elif left.kind == "product" and len(left.kids) == 2 and left.kids[1].is_("group", "("):
            head, arguments = written(left.kids[0], vocabulary), left.kids[1].kids[0]
            lone = [written(argument, vocabulary) for argument in arguments.parts("list")]
            is_free = head and (head.letter not in _OPERATORS or (head.letter == "E" and is_loss))
            if head and is_free and not head.powers and not primes(head) and all(a and not a.powers for a in lone):
                functions.setdefault(head.name(spell(head.below)), arguments)
    return names - {"e"}, functions


def _of_section(statements: Sequence[Statement], trees: list[Node], general: Vocabulary) -> Vocabulary:
    tex = " ".join(dict.fromkeys(statement.maths.text for statement in statements))
    names = {f"{letter}_{{{k}}}" for k, letter in _NUMBERED_REGRESSOR.findall(tex)}
    names = names if len(names) > 1 else set()
    if _SECOND_REGRESSOR.search(tex) and not general.matrices:
        names |= _OF_TWO_REGRESSORS
        names |= {rf"\bar{{{x}}}_{{{k}}}" for x in "xX" for k in "123" if f"{x}_{{##}}" in general.sequences}
    names |= {"V"} if general.matrices and _MATRIX_V.search(tex) else set()
    names |= {r"\pi"} if not _CIRCLE.search(tex) else set()
    own, functions = _defined(statements, general)
    section = statements[0].section
    section.has_matrices = general.matrices and (
        bool(BOLD_CAPITAL.search(tex) or _DESIGN.search(tex)) or from_shape(Vocabulary(), trees).matrices
    )
    names |= {"X"} if section.has_matrices else set()
    # y_0 is one more member of its sequence, and so is ŷ_0. A matrix has no such row.
    is_predicting = _PREDICTED.search(tex) or any("predicting" in each.passage.cues for each in statements)
    names |= _NEW_OBSERVATIONS if is_predicting and section.has_matrices else set()
    fitted = {hatted(name) for name in general.sequences & {"y_{#}", "Y_{#}"} if is_predicting}
    # I_k is an identity of size k, unless k is summed over.
    counts = {
        letter
        for letter in _IDENTITY.findall(tex)
        if section.has_matrices and not re.search(rf"_\{{\s*{letter}\s*=", tex)
    }
    size = _size(trees, general.size)
    sizes = {name: other for name, other in general.sizes.items() if other.data not in ("n", "N", size.data)}
    listed = {
        f"{letter}_{{#}}": sym(f"{last}_{{{tag}}}" if tag else last) for letter, last, tag in _SAMPLE.findall(tex)
    }
    sizes |= {name: last for name, last in listed.items() if last is not size and len(set(listed.values())) > 1}
    return replace(
        general,
        names=general.names | names | own,
        sequences=general.sequences | fitted,
        functions={**general.functions, **functions},
        size=size,
        sizes=sizes,
        limits=general.limits | counts,
        indices=general.indices - counts,
    )


def lower_side(side: Side, vocabulary: Vocabulary, known: dict[str, tuple[Reading, ...]]) -> None:
    side.vocabulary = vocabulary
    if side.tree is None:
        return
    try:
        if side.tex not in known:
            known[side.tex] = tuple(readings(side.tree, vocabulary))
        side.readings = known[side.tex]
    except LatexError as error:
        side.error = error.with_traceback(None)
        return
    for body, label in side.readings[0].labels:
        with suppress(LatexError):
            side.labels += ((body, lower(label.kids[-1] if label.kind == "relation" else label, vocabulary)),)


def _count(ledger: Ledger, statement: Statement) -> None:
    for term in (side.term for side in statement.sides if side.term):
        averaged = (
            [name for part in term.walk() if part.op == "mean" for name in part.args[0].names]
            if "mean" in term.ops
            else []
        )
        ledger.averaged.update(sorted(averaged))
        for census in (ledger.census, statement.passage.census, statement.section.census):
            census.update([*sorted(term.names), *["mean"] * bool(averaged)])


def lower_all(ledger: Ledger, base: Vocabulary) -> Vocabulary:
    statements = ledger.statements
    for link in (link for statement in statements for link in statement.links):
        if link.sign == "~" and link.left.tree and link.left.tree.kind == "given":
            link.left.tree = link.left.tree.kids[0]  # y | x ~ N(...): the regressors are fixed anyway.
    sides = {side.tex: side.tree for statement in statements for side in statement.sides if side.tree}
    trees = list(sides.values())
    ledger.bold = frozenset(letter for side in sides for letter in _BOLD.findall(side))
    ledger.size = _size(trees, sym("?"))
    ledger.size = ledger.size if ledger.size.data in ("n", "N", "T") else N
    functions = {name: of for name, of in _defined(statements, base)[1].items() if _LASTING.match(name)}
    general = replace(base, names=base.names | _COEFFICIENTS | {r"\beta"}, size=ledger.size, functions=functions)
    general = learn(general, trees)
    for _, group in groupby(statements, key=lambda statement: statement.section):
        section, known = list(group), dict[str, tuple[Reading, ...]]()
        vocabulary = _of_section(section, [side.tree for each in section for side in each.sides if side.tree], general)
        for statement in section:
            for side in statement.sides:
                lower_side(side, vocabulary, known)
            _count(ledger, statement)
    return general
