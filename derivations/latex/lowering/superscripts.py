"""Lowers superscripts. One may be a power, a transpose, or a label like the X of P^X."""

from derivations.latex.lowering.context import LoweringContext
from derivations.latex.names import WrittenSymbol
from derivations.latex.tree import EMPTY, SyntaxNode, joined, scripts
from derivations.terms.operators import Op
from derivations.terms.term import ONE, Term, node

# Letters that usually count, or are data that a probability is raised to.
_EXPONENTS = frozenset("abhijklmpqrstxyKMNT")
_STEPS = frozenset("ijkt")
_RATES = frozenset([r"\phi", r"\varphi", r"\rho", r"\gamma", r"\delta", r"\lambda"])


def _usual_reading(symbol: WrittenSymbol, above: SyntaxNode, context: LoweringContext) -> str | None:
    """Return "label" or "power", whichever this superscript more likely is, or None if it is surely a power."""
    if above.is_("number", "0", "1"):
        return "label" if symbol.letter.isupper() or symbol.accents else "power"
    step = above.children[0] if above.is_("group", "(") else above
    if step.kind == "add":  # The next iterate: x^{k+1}, x^{(k+1)}.
        first, *rest = step.children
        is_step = first.text in _STEPS and len(rest) == 1 and rest[0].children[0].kind == "number"
        if not is_step:
            return None
        return "power" if step is above else "label"
    letter = above.children[0] if above.kind in ("font", "accent") else above
    if letter.kind != "letter" or above.text == "n":
        return None
    counts = above.text in _EXPONENTS or above.text in context.bound or above.text in context.vocabulary.limits
    return "power" if above is letter and (counts or letter.text[0] == "\\") else "label"


def with_label(context: LoweringContext, symbol: WrittenSymbol) -> WrittenSymbol:
    """Return the symbol with its first superscript moved into its name if that is a label, as the X of P^X is.

    If the superscript is read as a true power, the symbol is returned unchanged.
    """
    above = symbol.powers[0]
    usual = _usual_reading(symbol, above, context)
    # A label and a true power may share a formula, so each is a kind of its own.
    if usual is None or context.choose("label" if usual == "label" else "exponent", above, usual) == "power":
        return symbol
    return symbol._replace(labels=(*symbol.labels, above), powers=symbol.powers[1:])


def has_time_exponent(context: LoweringContext, symbol: WrittenSymbol) -> bool:
    r"""True if the superscript T or t of a symbol such as e^T or \rho^t is to be read as a power.

    By default it is a transpose. Only a plain e, or a letter that is usual for a rate, can be read otherwise. The
    vocabulary's choice for "time" then decides, and `context` records that the question was asked.
    """
    above, vocabulary = symbol.powers[0], context.vocabulary
    if not above.is_("letter", "T", "t") or symbol.bold or symbol.below is not EMPTY:
        return False
    is_rate = symbol.stem in _RATES and (above.text == "t" or above.text in vocabulary.limits)
    could_be = (is_rate or symbol.stem == "e") and symbol.stem not in vocabulary.entries
    return could_be and context.choose("time", above, "transpose") == "power"


def is_transpose(context: LoweringContext, part: SyntaxNode) -> bool:
    r"""True if this part of a superscript marks a transpose: a prime, \top, T or, in a text with matrices, t.

    A T or t that is the index of an enclosing sum is no transpose.
    """
    while part.kind == "font":
        part = part.children[0]
    if part.kind != "letter":
        return part.is_("mark", "'", r"\top")
    vocabulary = context.vocabulary
    return (part.text == "T" or (part.text == "t" and vocabulary.matrices)) and part.text not in context.bound


def apply_superscript(context: LoweringContext, term: Term, above: SyntaxNode) -> Term:
    """Return `term` raised to a power, transposed, or both, as the written superscript `above` says."""
    negative = above.is_("signed", "-")
    parts = list((above.children[0] if negative else above).parts("product"))
    if negative and parts and is_transpose(context, parts[-1]):
        exponent = context.product(parts[:-1]) if parts[:-1] else ONE
        return node(Op.TRANSPOSE, term ** negated(exponent))
    while not negative and parts and is_transpose(context, parts[0]):
        term = node(Op.TRANSPOSE, term)
        above = joined("product", parts := parts[1:])
    return term if above is EMPTY else term ** context.term(above)


def negated(term: Term) -> Term:
    """Return minus the term. A positive number becomes a negative number."""
    return Term(Op.NUM, (), -term.data) if term.op == Op.NUM and term.data > 0 else -term


def apply_scripts(context: LoweringContext, term: Term, scripted: SyntaxNode) -> Term:
    """Apply the superscript and subscript of the node `scripted` to `term`, as in (X'X)^{-1}_{jj}.

    The superscript is a power or a transpose, and the subscript selects a matrix entry.
    """
    _, below, above = scripts(scripted)
    if above is not EMPTY:
        term = apply_superscript(context, term, above)
    return term if below is EMPTY else context.entry(term, below)
