"""Builds a syntax tree from tokens, by recursive descent."""

from collections.abc import Collection
from itertools import islice

from derivations.latex.commands import CASES, LIMITS, MATRICES, OPTIMA, TokenKind
from derivations.latex.syntax.cursor import MAX_DEPTH, TokenCursor, token_error
from derivations.latex.syntax.tokeniser import tokenise
from derivations.latex.syntax.tokens import LatexToken
from derivations.latex.tree import EMPTY, LatexError, NodeKind, SyntaxNode, joined, scripts

MAX_TOKENS = 4000
MAX_DIGITS = 400

# The tokens that are nodes by themselves, each with the kind of that node.
_LEAVES: dict[TokenKind, NodeKind] = {
    "letter": "letter",
    "word": "word",
    "number": "number",
    "mark": "mark",
    "dots": "dots",
    "text": "text",
}
# The tokens that can start a factor.
_STARTS: frozenset[TokenKind] = frozenset(_LEAVES).union(
    ["accent", "font", "switch", "open", "{", "frac", "root", "big", "brace", "stack", "substack", "begin", "bad"]
)


def _split_after_dots(term: SyntaxNode) -> list[SyntaxNode]:
    r"""Split the term + \cdots x_n into + \cdots and + x_n. Any other term is returned alone."""
    dots, *rest = term.children[0].parts("product") or [EMPTY]
    if dots.kind != "dots" or not rest:
        return [term]
    return [
        term._replace(children=(dots,), end=dots.end),
        term._replace(children=(joined("product", rest),), start=rest[0].start),
    ]


class _Parser(TokenCursor):
    """A parser with one method for each rule of the grammar.

    From the loosest rule to the tightest: formula, items, relation, terms, product, scripted, atom. Each consumes its
    tokens and returns a node, which is EMPTY if there was nothing to read.
    """

    def __init__(self, tokens: list[LatexToken]) -> None:
        super().__init__(tokens)
        self.bar = ""  # The bar that would close the innermost bracket.
        self.in_script = False

    def formula(self) -> SyntaxNode:
        r"""Parse everything up to a closing bracket, including a \over b and a \mid b."""
        body = self.items()
        if self.next.kind == "over":
            self.take()
            below = self.items()
            if EMPTY in (body, below):
                raise self.missing_error()
            return self.node("frac", "", body.start, body, below)
        if self.next.kind == "mid" or (self.next.kind == "bar" and self.next.text == "|" and self.bar != "|"):
            self.take()
            conditions = self.items()
            if EMPTY in (body, conditions):
                raise self.missing_error()
            return self.node("given", "", body.start, body, conditions)
        return body

    def items(self) -> SyntaxNode:
        """Parse relations that are separated by commas."""
        items = [self.relation()]
        while self.next.kind == "," or (self.in_script and self.next.text in ("colon", "\\\\")):
            self.take()
            items.append(self.relation())
        if len(items) > 1 and EMPTY in items:
            raise self.missing_error()
        return joined("list", items)

    def relation(self) -> SyntaxNode:
        """Parse sums that are separated by relation signs."""
        first = self.terms()
        if self.next.kind != "sign":
            return first
        start, parts = (self.next if first is EMPTY else first).start, [first]
        while self.next.kind == "sign":
            sign = self.take()
            parts += [SyntaxNode("sign", sign.text, (), sign.start, sign.end), self.terms()]
            if parts[-1] is EMPTY:
                raise self.missing_error()
        return self.node("relation", "", start, *parts)

    def terms(self) -> SyntaxNode:
        """Parse products that are separated by plus and minus signs."""
        first = self.product()
        terms = [] if first is EMPTY else [first]
        while self.next.kind == "plus" or self.at_brace_over_signed_terms():
            terms += _split_after_dots(self.signed())
        return joined("add", terms)

    def at_brace_over_signed_terms(self) -> bool:
        r"""True if the next tokens are like \underbrace{+ a - b}, with the sign inside the brace."""
        return self.next.kind == "brace" and [t.kind for t in self.tokens[self.at + 1 : self.at + 3]] == ["{", "plus"]

    def signed(self) -> SyntaxNode:
        """Parse one term with its sign."""
        if self.next.kind != "plus":
            return self.node("signed", "+", self.next.start, self.scripted(self.atom()))
        sign = self.take()
        if self.next.kind == "plus" and self.tokens[self.at + 1].kind != "plus":
            return self.node("signed", sign.text, sign.start, self.signed())
        term = self.product(after_sign=True)
        if term is EMPTY and not self.in_script:
            raise self.missing_error()
        return self.node("signed", sign.text, sign.start, term)

    def product(self, after_sign: bool = False) -> SyntaxNode:
        r"""Parse factors that stand side by side. The marks \cdot and / are kept among them."""
        factors: list[SyntaxNode] = []
        if self.next.kind == "mid":  # \mid x \mid, for |x|
            self.mids_to_bars()
        while self.next.kind in _STARTS or (self.next.kind == "bar" and self.bar_opens(bool(factors))):
            if self.next.kind == "brace" and (factors or not after_sign) and self.at_brace_over_signed_terms():
                break
            factor = self.scripted(self.atom())
            factors.append(factor)
            if self.next.kind == "plus" and (factor.kind == "big" or factor.is_("mark", r"\cdot", "*", "/")):
                if self.in_script:
                    break
                sign = self.take()  # a \cdot -b
                factors.append(self.node("signed", sign.text, sign.start, self.scripted(self.atom())))
        return joined("product", factors)

    def mids_to_bars(self) -> None:
        r"""Turn the next two \mid tokens into bars, for authors who write |x| as \mid x \mid."""
        mids = (at for at in range(self.at, len(self.tokens)) if self.tokens[at].kind == "mid")
        for at in islice(mids, 2):
            self.tokens[at] = self.tokens[at]._replace(kind="bar", text="|")
        self.next = self.tokens[self.at]

    def bar_opens(self, after_factor: bool) -> bool:
        """True if the next bar opens |a|. Otherwise it closes one, or starts a condition."""
        if not after_factor:
            return True
        if self.next.text == self.bar:
            return False
        depth = bars = 0
        for at in range(self.at, len(self.tokens)):
            kind, text, _, _ = self.tokens[at]
            if kind in ("open", "{"):
                depth += 1
            elif kind in ("close", "}"):
                depth -= 1
                if depth < 0:
                    break
            elif depth == 0 and kind == "bar" and text == self.next.text:
                bars += 1
        return bars % 2 == 0

    def scripted(self, base: SyntaxNode) -> SyntaxNode:
        """Parse any subscript, superscript and primes that follow `base`, and return the base with them."""
        if self.next.kind not in ("_", "^") and self.next.text != "'":
            return base
        below, above, has_superscript, first = EMPTY, [], False, self.at
        while self.next.kind in ("_", "^") or self.next.text == "'":
            token = self.take()
            if token.text == "'" and sum(each.text == "'" for each in self.tokens[first : self.at]) > MAX_DEPTH:
                raise token_error(f"more than {MAX_DEPTH} primes", token)
            if token.text == "'":
                above.append(SyntaxNode("mark", "'", (), token.start, token.end))
                if has_superscript:  # X^{-1}' is the transpose of the inverse.
                    base = self.node("script", "", base.start, base, below, joined("product", above[:-1]))
                    below, above, has_superscript = EMPTY, above[-1:], False
            elif (token.kind == "_" and below is not EMPTY) or (token.kind == "^" and has_superscript):
                raise token_error(f"a double {'subscript' if token.kind == '_' else 'superscript'}", token)
            elif token.kind == "_":
                below = self.script()
            else:
                has_superscript = True
                script = self.script()
                above += script.parts("product") if above else [script]
        upper = joined("product", above)
        if base.kind == "big":
            return self.node("big", base.text, base.start, below, upper)
        if base.kind == "brace" and base.children[1] is EMPTY:
            return self.node("brace", "", base.start, base.children[0], upper if below is EMPTY else below)
        return self.node("script", "", base.start, base, below, upper)

    def script(self) -> SyntaxNode:
        """Parse what follows _ or ^."""
        outer, self.in_script = self.in_script, True
        if self.next.kind == "sign" and self.next.text == "⊥":
            script = self.node("mark", r"\perp", self.take().start)
        elif self.next.kind == "plus":
            sign = self.take()
            script = self.node("signed", sign.text, sign.start, EMPTY)
        else:
            self.descend(self.next)
            script = self.argument(may_be_empty=True)
            self.depth -= 1
        self.in_script = outer
        return script

    def argument(self, may_be_empty: bool = False) -> SyntaxNode:
        """Parse a command's argument: a group in braces, or one atom."""
        if self.next.kind != "{":
            if self.next.kind not in _STARTS or self.next.kind == "open":
                raise self.missing_error()
            return self.atom()
        opening = self.take()
        body = self.enclosed(opening)
        if body is EMPTY and not may_be_empty:
            raise LatexError("these braces are empty", opening.start, self.tokens[self.at - 1].end)
        return body

    def enclosed(self, opening: LatexToken) -> SyntaxNode:
        """Parse what stands between the bracket `opening`, already consumed, and its closing bracket."""
        outer, self.bar = self.bar, opening.text if opening.kind == "bar" else ""
        body = self.formula()
        self.bar = outer
        closing = {"open": "close", "{": "}", "bar": "bar"}[opening.kind]
        if self.next.kind == closing and (closing == "}" or self.next.text == opening.text):
            self.take()
            return body
        if self.next.kind in ("stop", "close", "}", "row", "&", "end"):
            raise token_error(f"this {'brace' if closing == '}' else 'bracket'} is never closed", opening)
        raise self.unexpected_error()

    def atom(self) -> SyntaxNode:
        """Parse one factor without its scripts."""
        token = self.take()
        kind, text, start, end = token
        if kind in _LEAVES:
            if kind == "number" and len(text) > MAX_DIGITS:
                raise token_error(f"a number of more than {MAX_DIGITS} digits", token)
            return SyntaxNode(_LEAVES[kind], text, (), start, end)
        self.descend(token)
        atom = self.compound(token)
        self.depth -= 1
        return atom

    def compound(self, token: LatexToken) -> SyntaxNode:
        """Parse the rest of the bracket, fraction, root or other construct that `token` starts."""
        kind, text, start, _ = token
        match kind:
            case "open" | "bar" | "{":
                body = self.enclosed(token)
                if body is EMPTY and kind != "{":
                    raise LatexError("these brackets are empty", start, self.tokens[self.at - 1].end)
                if kind == "{" and scripts(body)[0].kind in ("letter", "word", "accent", "font", "frac", "group"):
                    return body._replace(start=start, end=self.tokens[self.at - 1].end) if body.children else body
                return self.node("group", "{" if kind == "{" else text, start, body)
            case "accent" | "font":
                return self.node(kind, text, start, self.argument())
            case "switch":
                return self.node("font", text, start, self.terms())
            case "frac" if text.endswith("binom"):
                name = SyntaxNode("word", "binom", (), start, token.end)
                pair = self.node("group", "(", start, joined("list", [self.argument(), self.argument()]))
                return self.node("group", "{", start, joined("product", [name, pair]))
            case "frac":
                return self.node("frac", "", start, self.argument(), self.argument())
            case "root":
                degree = self.enclosed(self.take()) if self.next[:2] == ("open", "[") else EMPTY
                return self.node("root", "", start, self.atom() if text == "√" else self.argument(), degree)
            case "big":
                return self.node("big", text, start, EMPTY, EMPTY)
            case "brace":
                return self.node("brace", "", start, self.argument(), EMPTY)
            case "substack":
                return self.argument()
            case "stack":
                return self.stacked(token)
            case "begin":
                return self.environment(token)
        raise token_error(text if kind == "bad" else "this is out of place", token)

    def stacked(self, token: LatexToken) -> SyntaxNode:
        r"""Parse \underset or \overset: \underset{b}{\min} is \min_b, and \underset{1}{x} is x_1.

        Under or over a sum, the label is a limit. Any other label under a formula is only a comment.
        """
        label, body = self.script(), self.argument()
        if body.kind == "big":
            below, above = body.children
            is_lower_limit = token.text == r"\underset"
            return self.node("big", body.text, token.start, *((label, above) if is_lower_limit else (below, label)))
        if body.parts("product")[-1].kind == "word" and body.parts("product")[-1].text in OPTIMA | LIMITS:
            name = "".join(part.text for part in body.parts("product"))
            return self.node(
                "script", "", token.start, SyntaxNode("word", name, (), body.start, body.end), label, EMPTY
            )
        if token.text != r"\underset":
            raise token_error("what is set over a symbol has no known meaning", token)
        if body.kind in ("letter", "accent", "font") and label.kind in ("letter", "number", "signed", "mark"):
            return self.node("script", "", token.start, body, label, EMPTY)
        return self.node("brace", "", token.start, body, label)

    def drop_punctuation_of_cases(self) -> None:
        """Drop the commas and stops at the edges of the cells ahead, up to the end of their environment."""
        at = self.at
        while self.tokens[at].kind not in ("end", "stop"):
            is_at_an_edge = not {"&", "row", "end"}.isdisjoint((self.tokens[at - 1].kind, self.tokens[at + 1].kind))
            if self.tokens[at].kind in (",", ".") and is_at_an_edge:
                del self.tokens[at]
            else:
                at += 1
        self.next = self.tokens[self.at]

    def environment(self, opening: LatexToken) -> SyntaxNode:
        r"""Parse the rows of a matrix, or of the stacked limits of a sum, up to their \end."""
        if opening.text in CASES:
            self.drop_punctuation_of_cases()
        elif opening.text not in MATRICES and opening.text != "subarray":
            raise token_error(f"the environment {opening.text} is not read inside a formula", opening)
        outer, self.in_script = self.in_script, False
        rows, cells = [], [self.relation()]
        while True:
            if self.next.kind == "stop":
                raise token_error(f"this {opening.text} is never ended", opening)
            if self.next.kind not in ("&", "row", "end"):
                raise self.unexpected_error()
            separator = self.take()
            if separator.kind != "&":
                if cells != [EMPTY]:
                    rows.append(SyntaxNode("list", "", tuple(cells), cells[0].start, separator.start))
                cells = []
            if separator.kind == "end":
                break
            cells.append(self.relation())
        self.in_script = outer
        if outer and rows and all(row.children[0].kind == "relation" for row in rows):  # The limits of a sum.
            return joined("list", [row.children[0] for row in rows])
        return self.node("cases" if opening.text in CASES else "matrix", opening.text, opening.start, *rows)


def parse_tokens(tokens: list[LatexToken]) -> SyntaxNode:
    """Return the tree of one expression or relation. Raises LatexError if the tokens are not one."""
    if len(tokens) > MAX_TOKENS:
        raise LatexError(f"a formula of more than {MAX_TOKENS} symbols", tokens[0].start, tokens[-1].end)
    parser = _Parser(tokens)
    tree = parser.formula()
    if parser.next.kind != "stop":
        raise parser.unexpected_error()
    if tree is EMPTY:
        raise LatexError("there is no formula", 0, 0)
    return tree


def parse(tex: str, words: Collection[str] = (), start: int = 0, end: int | None = None) -> SyntaxNode:
    """Return the syntax tree of the LaTeX expression or relation in tex[start:end]. Raises LatexError if it is bad.

    `words` are runs of letters to read as one name, and not as a product.
    """
    return parse_tokens(tokenise(tex, words, start, end))
