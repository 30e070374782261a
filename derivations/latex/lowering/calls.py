r"""Tells a function from a factor: \rho(0) and \Delta y are calls, but n(n - 1) is a product.

A call is opaque: it is an `Op.CALL` term, and nothing is known of its value. The indices of the function, if it has
any, are its first arguments. What follows a bar is one last argument, a call named `|`.
"""

from collections.abc import Sequence

from derivations.latex.commands import FUNCTION_OF_WORD, OPAQUE_FUNCTIONS
from derivations.latex.lowering import lags
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.counting import counted
from derivations.latex.lowering.symbols import index_name, index_term, subscript_cells, subscript_template
from derivations.latex.names import WrittenSymbol, as_symbol, spell
from derivations.latex.tree import EMPTY, SyntaxNode, scripts
from derivations.latex.vocabulary import Vocabulary
from derivations.terms.opaque import KRONECKER
from derivations.terms.operators import Op
from derivations.terms.term import Term

_ALWAYS_FUNCTIONS = frozenset(
    ["f", "g", r"\ell", r"\Phi", r"\Gamma", r"\chi", r"\mathbb{P}", r"\mathcal{L}", r"\mathcal{N}", r"\mathcal{O}"]
)
_USUALLY_FUNCTIONS = frozenset(["F", "G", "O", "o", r"\varphi", r"\psi"])
_COEFFICIENTS = frozenset([r"\beta", "b"])
_FUNCTIONS_OF_A_LAG = frozenset([r"\gamma", r"\rho", r"\phi"])


def function_key(head: WrittenSymbol) -> str:
    r"""Return a string by which to recognise other uses of a symbol as a function: its letter and kinds of script.

    The subscript's content is ignored: M_X and M_Y both give "M_". But \beta, \beta_1 and \beta^2 give three keys.
    """
    is_squared = any(power.kind == "number" for power in head.powers)
    subscript = "" if head.below is EMPTY else "_"
    return head.stem + subscript + ("^" if is_squared else "")


def _is_coefficient(head: WrittenSymbol) -> bool:
    r"""True for a numbered coefficient, such as \beta_1 or b_0."""
    return head.letter in _COEFFICIENTS and head.below.kind == "number"


def has_lone_argument(head: WrittenSymbol, factor: SyntaxNode, vocabulary: Vocabulary) -> bool:
    r"""True if `factor`, written after the symbol `head`, is parentheses around one symbol or number, as in g(x).

    A product would need no parentheses, so this suggests a function call. Two cases do not count: a value put into a
    formula, as in \beta_1(0), and parentheses that keep a power clear of an accent or a script, as in n(\bar x)^2.
    """
    bracket = scripts(factor)[0]
    if not bracket.is_("group", "(") or head.name() in vocabulary.entries:
        return False
    body = bracket.children[0]
    argument = as_symbol(body, vocabulary)
    if body.kind != "number" and (argument is None or (argument.powers and argument.letter != r"\sigma")):
        return False
    if _is_coefficient(head) or head.name(spell(head.below)) == "n":
        return body.kind == "letter" and factor is bracket
    return factor is bracket or body.kind == "letter"


def looks_like_a_derivative(letter: str, factor: SyntaxNode) -> bool:
    """True if the letter, with a prime and then `factor`, is more like F'(2x) than like a transpose in a product.

    The letter must be a usual one for a function, and `factor` parentheses with no capital and nothing bold in them.
    """
    if letter not in _ALWAYS_FUNCTIONS | _USUALLY_FUNCTIONS or not factor.is_("group", "("):
        return False
    return not any(part.kind == "font" or (part.kind == "letter" and part.text.isupper()) for part in factor.walk())


def _plainly_multiplies(head: WrittenSymbol, factor: SyntaxNode, vocabulary: Vocabulary) -> bool:
    r"""True if the symbol must multiply the bracket, as in \beta_1(x_i - \bar x), p(1 - p) or X'(y - Xb)."""
    bracket, _, above = scripts(factor)
    marks = [part for power in (*head.powers, above) for part in power.parts("product")]
    is_function = function_key(head) in vocabulary.called
    is_primed_matrix = vocabulary.matrices and head.letter.isupper() and any(mark.is_("mark", "'") for mark in marks)
    return (
        _is_coefficient(head)
        or head.name() in vocabulary.entries
        or above.is_("signed", "-")
        or any(mark.is_("mark", r"\top") or mark.is_("letter", "T") for mark in marks)
        or (is_primed_matrix and not (is_function and looks_like_a_derivative(head.letter, factor)))
        or any(part.is_("letter", head.letter) for part in bracket.walk())
    )


def is_call(context: LoweringContext, head: WrittenSymbol, factor: SyntaxNode) -> bool:
    """True if the symbol `head` and the bracket `factor` after it are read as a function call, as f(x) is.

    False if they are read as a product, as n(n - 1) is. It is a guess from the letter, the bracket's content and the
    vocabulary. A doubtful case is decided by `context.choose`, which records the choice.
    """
    vocabulary, bracket = context.vocabulary, scripts(factor)[0]
    body, name = bracket.children[0], head.name(spell(head.below))
    if name in vocabulary.functions or head.letter in OPAQUE_FUNCTIONS:
        return True
    if head.letter in FUNCTION_OF_WORD and len(head.letter) > 1 and head.accents:  # An estimated variance.
        return True
    if body.kind in ("list", "given", "relation"):
        is_vector = factor is not bracket and any(item.kind == "dots" for item in body.children)
        return not (is_vector and vocabulary.matrices)
    if head.letter in ("s", "S") and bracket.text == r"\{":
        return body.kind != "add"
    is_indexed = index_name(head.below) in context.indices | context.bound
    if has_lone_argument(head, factor, vocabulary):
        # Between two members of sequences, as in k_i(y_i), the bracket may be all that is left of a longer factor.
        return not (is_indexed and body.children) or context.choose("bracket", factor, "call") == "call"
    is_function = head.letter in _ALWAYS_FUNCTIONS and name not in vocabulary.names
    if is_function and not is_indexed and head.name("#") not in vocabulary.sequences:
        return bracket.text == "(" or context.choose("bracket", factor, "call") == "call"
    is_likely = (
        function_key(head) in vocabulary.called
        or (head.letter in _USUALLY_FUNCTIONS and name not in vocabulary.names)
        or (head.letter.isalpha() and not head.letter.isupper() and len(head.letter) > 3)
    )
    if is_likely and not _plainly_multiplies(head, factor, vocabulary):
        return context.choose("bracket", factor, "call") == "call"
    is_negated = (
        body.is_("signed", "-") and body.children[0].kind == "letter" and head.below is EMPTY and not head.powers
    )
    return (
        is_negated
        and context.choose("bracket", factor, "call" if head.letter in _FUNCTIONS_OF_A_LAG else "product") == "call"
    )


def _arguments(context: LoweringContext, items: SyntaxNode) -> list[Term]:
    return [Term(Op.DOTS) if item.kind == "dots" else context.term(item) for item in items.parts("list")]


def call_term(
    context: LoweringContext, head: WrittenSymbol, at: SyntaxNode, bracket: SyntaxNode
) -> tuple[Term, tuple[SyntaxNode, ...]]:
    """Return the term for the unknown function `head` applied to `bracket`, and any powers left to apply to it.

    The 2 of f^2(x) is such a power. The -1 of g^{-1}(x) is part of the function's name. The function's node `at` is
    recorded in `context.calls`. A binomial coefficient of small whole numbers gives its value, and no call.
    """
    powers = head.powers
    if powers and powers[0].kind != "number" and spell(powers[0]) not in ("T", r"\top"):
        head, powers = head._replace(labels=(*head.labels, powers[0])), powers[1:]
    name: str = head.name(spell(head.below))
    cells: list[SyntaxNode] = []
    if head.stem == r"\mathcal{N}":
        name = "N"
    elif head.below is not EMPTY and name not in context.vocabulary.functions:
        template, cells = subscript_template(context, head)
        name = head.name(template)
    body = bracket.children[0]
    body, given = body.children if body.kind == "given" else (body, EMPTY)
    arguments = [*[index_term(context, cell) for cell in cells], *_arguments(context, body)]
    if given is not EMPTY:
        arguments.append(Term(Op.CALL, tuple(_arguments(context, given)), "|"))
    return counted(name, tuple(arguments)) or opaque_call(context, name, at, *arguments), powers


def opaque_call(context: LoweringContext, name: str, at: SyntaxNode, *arguments: Term) -> Term:
    """Return the term name(arguments) for a function of which nothing is known.

    If this is the function's first use, its node `at` is recorded in `context.calls`.
    """
    context.calls.setdefault(name, at)
    return Term(Op.CALL, arguments, name)


def kronecker_call(context: LoweringContext, factors: Sequence[SyntaxNode]) -> Term | None:
    """If ⊗ stands among the factors of a product, return the term (those before) ⊗ (those after); else None.

    The Kronecker product is represented as a call of an unknown function.
    """
    at = next((at for at, factor in enumerate(factors) if factor.is_("mark", KRONECKER)), 0)
    if not 0 < at < len(factors) - 1:
        return None
    return opaque_call(
        context, KRONECKER, factors[at], context.product(factors[:at]), context.product(factors[at + 1 :])
    )


def difference_call(
    context: LoweringContext, head: WrittenSymbol, at: SyntaxNode, factors: Sequence[SyntaxNode]
) -> tuple[Term, int] | None:
    """If the symbol `head` is the difference operator Δ, apply it to the start of `factors`; else return None.

    Return the term and how many factors it used. Δy_t gives y_t − y_{t−1}; on anything but a time series, Δ is an
    unknown function.
    """
    following = scripts(factors[0])[0]
    if head.stem != r"\Delta" or head.bold or following.kind == "mark":
        return None
    if head.name(spell(head.below)) in context.vocabulary.entries:
        return None
    symbol = as_symbol(factors[0], context.vocabulary)
    is_matrix = context.vocabulary.matrices and symbol is not None and symbol.letter.isupper() and symbol.below is EMPTY
    if (is_matrix or following.kind == "frac") and context.choose("bracket", at, "call") == "product":
        return None
    term, count = context.operand(factors)
    return lags.difference(context, head, term) or opaque_call(context, spell(at), at, term), count


def _is_lag_polynomial(factor: SyntaxNode) -> bool:
    r"""True for L or B, a power of one, or a bracket such as (1 - \phi L)."""
    base, below, above = scripts(factor)
    if base.kind != "group":
        return base.is_("letter", *lags.LAG_OPERATORS) and below is EMPTY and above.kind != "mark" and above.text != "T"
    terms = base.children[0].parts("add")
    return (
        len(terms) > 1
        and terms[0].text in ("1", "I")
        and any(part.is_("letter", *lags.LAG_OPERATORS) for part in base.walk())
    )


def _starts_with_a_series(context: LoweringContext, factors: Sequence[SyntaxNode], is_after_a_letter: bool) -> bool:
    """True for x_t, Δx_t or (x_t − μ). After a bare L or B, a bracket is more likely the argument of a call."""
    first = factors[1] if len(factors) > 1 and scripts(factors[0])[0].is_("letter", r"\Delta") else factors[0]
    is_bracket = first.is_("group", "(", "[") and not is_after_a_letter
    symbols = (as_symbol(part, context.vocabulary) for part in (first.walk() if is_bracket else [first]))
    cells = (cell for symbol in symbols if symbol for cell in subscript_cells(symbol.below))
    return any(cell.parts("add")[0].is_("letter", "t") for cell in cells)


def lag_call(context: LoweringContext, factors: Sequence[SyntaxNode]) -> tuple[Term, int] | None:
    """If the factors start with lag operators on a time series, as (1 − φL) y_t does, apply them; else return None.

    Return the term, here y_t − φ y_{t−1}, and how many factors it used. If the lags cannot be written out, the term is
    a call of an unknown function.
    """
    count = next((at for at, factor in enumerate(factors) if not _is_lag_polynomial(factor)), 0)
    if not count or not _starts_with_a_series(context, factors[count:], is_after_a_letter=factors[0].kind == "letter"):
        return None
    could_be_matrix = context.vocabulary.matrices and not any(part.text == "L" for part in factors[0].walk())
    if could_be_matrix and context.choose("bracket", factors[0], "call") == "product":
        return None
    polynomials = [context.term(factor) for factor in factors[:count]]
    is_differenced = scripts(factors[count])[0].is_("letter", r"\Delta")
    series, taken = context.operand(factors[count:]) if is_differenced else (context.term(factors[count]), 1)
    written_out = lags.lag_polynomial_of(context, polynomials, series)
    return written_out or opaque_call(context, "lag", factors[0], *polynomials, series), count + taken
