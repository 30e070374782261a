"""The recursion over a syntax tree: symbols, sums of terms, scripts and products."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import takewhile

from derivations.latex.commands import BLOCK_SPACE, POSTFIX_MARKS
from derivations.latex.lowering import abbreviations, calls, dots, events, integrals, sums, superscripts, symbols
from derivations.latex.lowering.applications import apply_symbol
from derivations.latex.lowering.brackets import bracket_term
from derivations.latex.lowering.context import LoweringContext
from derivations.latex.lowering.counting import counted
from derivations.latex.lowering.differentiation import leading_derivative
from derivations.latex.lowering.distributions import distribution_term
from derivations.latex.lowering.dot_products import is_vector
from derivations.latex.lowering.fonts import distribute_font, split_font_run
from derivations.latex.lowering.matrices import matrix_term
from derivations.latex.lowering.relations import relation_term
from derivations.latex.lowering.superscripts import apply_scripts, apply_superscript, is_transpose, negated
from derivations.latex.names import WrittenSymbol, as_symbol, spell
from derivations.latex.syntax.decimal_commas import AMBIGUOUS_COMMA
from derivations.latex.tree import EMPTY, SyntaxNode, joined, scripts
from derivations.terms.operators import MATRIX_OPS, Op
from derivations.terms.term import ONE, ZERO, Term, add, mul, node, num

MAX_STEPS = 30_000
MAX_DEPTH = 60
_TIMES = (r"\cdot", "*", BLOCK_SPACE)


class Lowering(LoweringContext):
    """Converts one LaTeX syntax tree to a term.

    Call `term` on the root. The attributes then list the symbols met and the options taken at ambiguous notation.
    """

    steps = depth = 0

    def descend(self, at: SyntaxNode) -> None:
        """Count one step and one level of nesting. Raises LatexError, pointing at `at`, past MAX_STEPS or MAX_DEPTH.

        The caller must lower `depth` again when it leaves that level.
        """
        self.steps += 1
        self.depth += 1
        if self.steps > MAX_STEPS or self.depth > MAX_DEPTH:
            raise at.error("this formula is too long or too deeply nested")

    def term(self, node: SyntaxNode) -> Term:
        """Return the term for a node. Raises LatexError if it cannot be read."""
        self.descend(node)
        symbol = as_symbol(node, self.vocabulary)
        term = self.symbol(symbol, node) if symbol else self.compound_term(node)
        self.depth -= 1
        return term

    def symbol(self, symbol: WrittenSymbol, at: SyntaxNode, is_last: bool = True) -> Term:
        r"""Return the term for a written symbol with its superscripts applied, as powers, transposes or labels.

        e^x is the exponential. `at` is the symbol's node. `is_last` says that no factor follows it; only then may the T
        or t of e^T or \rho^t be read as a power.
        """
        if not symbol.powers:
            return symbols.symbol_term(self, symbol, at)
        first, *powers = symbol.powers
        is_time = is_last and superscripts.has_time_exponent(self, symbol)
        if symbol.stem == "e" and symbol.below is EMPTY and (is_time or self.is_exponent(first)):
            term = node(Op.EXP, self.term(first))
        elif is_time:
            term = symbols.symbol_term(self, symbol, at) ** self.term(first)
        else:
            symbol = symbol if is_transpose(self, first) else superscripts.with_label(self, symbol)
            term, powers = symbols.symbol_term(self, symbol, at), list(symbol.powers)
        for power in powers:
            term = apply_superscript(self, term, power)
        return term

    def is_exponent(self, power: SyntaxNode) -> bool:
        """True if e with the superscript `power` is the exponential, as e^x is, and not a residual, as in e^2 or e'."""
        return power.kind != "number" and not is_transpose(self, power.parts("product")[0])

    def compound_term(self, at: SyntaxNode) -> Term:
        """Convert a syntax node that is not a single symbol, such as a number, sum, fraction or relation, to a term.

        Raises LatexError if the node has no value, as words or stray dots have none.
        """
        kind, text, children = at.kind, at.text, at.children
        match kind:
            case "number":
                return num(Fraction(text) if "." in text else int(text))
            case "product" | "frac" | "big":
                return self.product(at.parts("product"))
            case "add":
                return self.sum_of_terms(children)
            case "signed":
                return self.apply_sign(at, self.term(children[0])) if children[0] is not EMPTY else self.refuse(at)
            case "group":
                return bracket_term(self, at)
            case "script":
                return self.scripted_term(at)
            case "root":
                body = self.term(children[0])
                return node(Op.SQRT, body) if children[1] is EMPTY else body ** (ONE / self.term(children[1]))
            case "accent" if text == r"\bar":
                return symbols.mean_of_expression(self, children[0])
            case "accent":
                return self.accented_term(at)
            case "font":
                return self.constant_vector(at) or self.term(distribute_font(children[0], at))
            case "brace":
                body = self.term(children[0])
                if children[1] is not EMPTY:
                    self.labels.append((body, children[1]))
                return body
            case "matrix":
                matrix = matrix_term(self, [row.children for row in children], at)
                return node(Op.DET, matrix) if text == "vmatrix" else matrix
            case "law":
                return distribution_term(self, children[0])
            case "cases":
                return events.cases_term(self, at)
            # Two infinities could cancel, which no algebra may do.
            case "mark" if text == r"\infty" and text not in self.calls:
                return calls.opaque_call(self, text, at)
            case "relation":
                return relation_term(self, at)
            case "list" if not _may_be_one_number(children):
                return Term(
                    Op.LIST, tuple(Term(Op.DOTS) if item.kind == "dots" else self.term(item) for item in children)
                )
        return self.refuse(at)

    def refuse(self, at: SyntaxNode) -> Term:
        """Raise the LatexError that says why this node has no value."""
        causes = {
            "text": f"the words {at.text!r} stand in a formula",
            "dots": "these dots show no pattern",
            "given": "a condition is read only inside E, Var or Cov",
            "list": AMBIGUOUS_COMMA,
            "mark": f"{at.text} is not read here",
        }
        raise at.error(causes.get(at.kind, "something is missing here"))

    def apply_sign(self, sign: SyntaxNode, term: Term) -> Term:
        r"""Return the term, negated if the node `sign` is a minus.

        For \pm and \mp, the vocabulary's choice for "pm" says which sign is meant. Raises AmbiguityError if it has
        none.
        """
        text = sign.text
        if text not in "+-":
            text = "+" if (self.choose("pm", sign) == "+") == (text == r"\pm") else "-"
        return negated(term) if text == "-" else term

    def sum_of_terms(self, parts: Sequence[SyntaxNode]) -> Term:
        r"""Return the term for the sum of these signed nodes. A run with dots, as in x_1 + … + x_n, becomes one Σ.

        Later summands that use the index of a Σ are by default moved inside it: \sum a_i + b_i is Σ(a_i + b_i).
        """
        bodies = [part.children[0] if part.kind == "signed" else part for part in parts]
        if (at := dots.find_dots(bodies)) is None:
            terms = [self.term(part) for part in parts]
            return add(*sums.absorb_dangling_terms(self, parts, terms))
        signs = [part.text if part.kind == "signed" else "+" for part in parts]
        start = next((k + 1 for k in range(at, -1, -1) if signs[k] != signs[at]), 0)
        stop = next((k for k in range(at, len(parts)) if signs[k] != signs[at]), len(parts))
        dotted = bodies[start:stop], at - start, bodies[at]
        run = (
            dots.pair_progression(self, *dotted)
            or dots.run_before_odd_term(self, *dotted)
            or dots.find_progression(self, *dotted)
        )
        before, after = parts[: start + run.start], parts[start + run.stop :]
        self.descend(bodies[at])
        leading = [self.sum_of_terms(before)] if before else []
        trailing = [self.sum_of_terms(after)] if after else []
        self.depth -= 1
        return add(*leading, self.apply_sign(parts[at], run.bind(Op.SUM)), *trailing)

    def scripted_term(self, at: SyntaxNode) -> Term:
        """Return the term for a subscript or superscript on something other than a symbol: (a + b)², ‖v‖², 1_n."""
        base, below, above = at.children
        if found := events.leading_indicator(self, [at]):
            return found[0]
        if base.is_("group", r"\|"):
            if below is not EMPTY and not below.is_("number", "2"):
                raise below.error("only the Euclidean norm is read")
            norm = self.term(base)
            if above.is_("number", "2"):
                return norm.args[0]
            return norm if above is EMPTY else apply_superscript(self, norm, above)
        if vector := self.constant_vector(at):
            return vector if above is EMPTY else apply_superscript(self, vector, above)
        if base.kind == "font" and base.children[0].kind == "product":  # In \mathbf{Xy}^\top only y is transposed.
            *others, last = distribute_font(base.children[0], base).children
            return self.product([*others, at._replace(children=(last, below, above))])
        if named := self.accented_name(base):
            return self.term(at._replace(children=(named, below, above)))
        if base.is_("group", "{") and base.children[0] is EMPTY:
            raise at.error("this script belongs to nothing")
        return apply_scripts(self, self.term(base), at)

    def entry(self, matrix: Term, below: SyntaxNode) -> Term:
        """Return the entry of a matrix that the subscript `below` selects. A single index means column 1."""
        cells = symbols.subscript_cells(below)
        cells = symbols.split_digits(cells[0]) if len(cells) == 1 else cells
        if len(cells) > 2 or not all(symbols.index_name(c) or c.kind in ("number", "add") for c in cells):
            raise below.error("a subscript on a bracket is read only as a row and a column")
        if not self.vocabulary.matrices and MATRIX_OPS.isdisjoint(matrix.ops):
            members = {name.with_below("#" * len(cells)) for name in matrix.names}
            if members & self.vocabulary.sequences or not any(name.is_capital for name in matrix.names):
                raise below.error("a subscript on a bracket is read only among matrices")
        return node(Op.ENTRY, matrix, *[symbols.index_term(self, cell) for cell in cells], *[ONE] * (2 - len(cells)))

    def constant_vector(self, at: SyntaxNode) -> Term | None:
        r"""Return the vector of ones or zeros for \mathbf{1}, 1_n, \mathbf{0} or 0_n, and None for anything else."""
        base, below, above = scripts(at)
        bold = base.kind == "font" and base.text != r"\mathrm"
        digit = base.children[0] if bold else base
        if digit.kind == "script" and bold and at is base:
            return self.term(digit._replace(children=(base._replace(children=digit.children[:1]), *digit.children[1:])))
        if not digit.is_("number", "0", "1") or not (bold or below is not EMPTY or is_transpose(self, above)):
            return None
        if below.kind in ("relation", "group"):
            raise at.error("an indicator is not read")
        return ZERO if digit.text == "0" else node(Op.ONES, *symbols.size_below(self, below))

    def accented_name(self, accent: SyntaxNode) -> SyntaxNode | None:
        r"""If the node is an accent over letters that form one name, as in \widehat{ATE}, merge them into one word.

        Return the node so changed, or None for any other node.
        """
        if accent.kind == "accent" and (words := accent.children[0]).kind == "text":
            name = "".join(filter(str.isalnum, words.text))
            return accent._replace(children=(words._replace(kind="word", text=name),)) if len(name) > 1 else None
        if accent.kind != "accent" or accent.children[0].kind != "product":
            return None
        factors = abbreviations.merge_letter_runs(self, accent.children[0].children)
        return accent._replace(children=tuple(factors)) if len(factors) == 1 else None

    def accented_term(self, at: SyntaxNode) -> Term:
        r"""Return the term for an accent over several symbols: \widehat{ATE}, or \widehat{\operatorname{Var}(b)}.

        The second is read as \widehat{\operatorname{Var}}(b). Anything else raises LatexError.
        """
        if named := self.accented_name(at):
            return self.term(named)
        first, *rest = abbreviations.merge_letter_runs(self, at.children[0].parts("product"))
        if len(rest) == 1 and first.kind == "word" and rest[0].kind == "group":
            return self.product([at._replace(children=(first,)), *rest])
        raise at.error("an accent over a whole expression has no known meaning")

    def product(self, factors: Sequence[SyntaxNode], *before: Term) -> Term:
        r"""Return the product of the terms `before` and of these factors, among which \cdot and / may stand."""
        self.descend(factors[0])
        depth, terms, at = self.depth, list(before), 0
        kinds = {factor.kind for factor in factors}
        if "letter" in kinds or "word" in kinds:
            factors = abbreviations.merge_letter_runs(self, factors)
        if "mark" in kinds and (kronecker := calls.kronecker_call(self, factors)):
            self.depth -= 1
            return mul(*before, kronecker)
        if "matrix" in kinds and len(factors) > 1:
            for factor in factors:
                if factor.is_("matrix", "array", "matrix"):
                    raise factor.error("an array with no brackets stands beside a formula: it may be a label")
        if "font" in kinds or "dots" in kinds:
            factors = [part for factor in factors for part in split_font_run(factor)]
            if not before and dots.find_dots(factors) is not None:
                self.depth -= 1
                return self.dotted_product(factors)
        if any((factor.children[0] if factor.kind == "script" else factor).text == r"\Sigma" for factor in factors):
            factors = sums.sigmas_as_sums(self, factors)
        while at < len(factors):
            factor = factors[at]
            if factor.is_("mark", "/", *_TIMES):
                if not terms or at + 1 == len(factors) or factors[at + 1].is_("mark", "/", *_TIMES):
                    raise factor.error("this sign needs something on each side")
                if factor.text == r"\cdot" and at and is_vector(factors[at - 1]) and is_vector(factors[at + 1]):
                    terms = [node(Op.TRANSPOSE, mul(*terms))]
                at += 1
                if factor.text == "/":
                    self.descend(factor)
                    below, count = self.denominator(factors[at:], terms)
                    terms, at = [mul(*terms) / below], at + count
                continue
            if factor.kind == "number" and at and factors[at - 1].kind == "number":
                raise factor.error("two numbers stand side by side")
            term, count = self.operand(factors[at:])
            terms.append(term)
            at += count
        self.depth = depth - 1
        return mul(*terms)

    def dotted_product(self, factors: Sequence[SyntaxNode]) -> Term:
        r"""Return the factors x_1 x_2 \cdots x_n as one product over an index.

        Raises LatexError unless all the factors follow one pattern.
        """
        items = [factor for factor in factors if not factor.is_("mark", *_TIMES)]
        at = dots.find_dots(items) or 0
        if (
            at + 1 < len(items)
            and at > 1
            and as_symbol(items[at - 2], self.vocabulary)
            and items[at - 1].kind == "group"
        ):
            raise items[at].error("a product of functions with dots is not read")
        run = dots.find_progression(self, items, at, items[at])
        if (run.start, run.stop) != (0, len(items)):
            raise items[at].error("put the factors that these dots run over in brackets of their own")
        return run.bind(Op.PROD)

    def denominator(self, factors: Sequence[SyntaxNode], above: list[Term]) -> tuple[Term, int]:
        r"""Return what a slash divides by, and how many of the `factors` after the slash that takes.

        It stops at a \cdot or a sum, so 1/n \sum x_i is a mean. `above` has the terms before the slash. For a/bc, the
        vocabulary's choice for "slash" decides; with none, and no usual reading, it raises AmbiguityError.
        """
        first, count = self.operand(factors)
        terms, first_count = [first], count
        while count < len(factors) and factors[count].kind not in ("mark", "big"):
            term, more = self.operand(factors[count:])
            terms.append(term)
            count += more
        if len(terms) > 1:
            apart = (
                terms[1].op in (Op.LOG, Op.E, Op.VAR, Op.COV, Op.SUM)
                or scripts(factors[first_count])[0].kind == "group"
            )
            usual = "first" if apart and (first.op == Op.NUM or above == [ONE]) and first.op != Op.POW else None
            is_over_sigma = factors[0].end == factors[1].start and terms[1].names == {r"\sigma"}
            if first.op == Op.NUM and not apart and is_over_sigma:  # 1/2\sigma^2
                usual = "all"
            if self.choose("slash", joined("product", factors[:count]), usual) == "first":
                return first, first_count
        return mul(*terms), count

    def operand(self, factors: Sequence[SyntaxNode]) -> tuple[Term, int]:
        r"""Convert the first operand among factors written side by side; return its term and how many it used.

        For \log x \cdot y, that is log x and 2. A ! or a % after it belongs to it, so a/b! is a/(b!).
        """
        term, count = self.operand_before_marks(factors)
        while count < len(factors) and (mark := factors[count]).is_("mark", *POSTFIX_MARKS):
            if mark.text == "%":  # Authors write both 0.5 = 50% and 100 r = 50%.
                term, count = calls.opaque_call(self, "percent", mark, term), count + 1
                continue
            step = sum(1 for _ in takewhile(lambda each: each.is_("mark", "!"), factors[count:]))
            if step == 1:
                term = counted("factorial", (term,)) or calls.opaque_call(self, "factorial", mark, term)
            else:  # n!! is n(n - 2)(n - 4)…, and not (n!)!.
                term = calls.opaque_call(self, "multifactorial", mark, term, num(step))
            count += step
        return term, count

    def operand_before_marks(self, factors: Sequence[SyntaxNode]) -> tuple[Term, int]:
        """Return the first operand among the factors, less any ! or % after it, and how many factors it used."""
        first = factors[0]
        if first.kind == "big":
            self.descend(first)
            term, count = integrals.big_operator(self, first, factors[1:])
            self.depth -= 1
            return term, count + 1
        base = scripts(first)[0]
        if (base.kind == "font" or base.text in ("1", "I")) and (found := events.leading_indicator(self, factors)):
            return found
        if (first.kind == "frac" or base.kind == "mark" or base.text in ("d", r"\delta")) and (
            found := leading_derivative(self, factors)
        ):
            return found
        if first.kind == "frac":
            return self.term(first.children[0]) / self.term(first.children[1]), 1
        if len(factors) > 1:
            if first.kind == "number" and self.is_mixed_number(factors):
                return self.term(first) + self.term(factors[1]), 2
            if base.text in ("L", "B", "(", "[") and (found := calls.lag_call(self, factors)):
                return found
        symbol = as_symbol(first, self.vocabulary)
        if symbol is None:
            return self.term(first), 1
        if len(factors) > 1:
            if applied := apply_symbol(self, symbol, first, factors[1:]):
                return applied[0], applied[1] + 1
            if subscripted := self.with_missing_underscore(symbol, first, factors[1]):
                return self.term(subscripted), 2
        return self.symbol(symbol, first, len(factors) == 1), 1

    def is_mixed_number(self, factors: Sequence[SyntaxNode]) -> bool:
        r"""True if the factors start with a whole number and a proper fraction that add, as in 2\frac{1}{3}.

        By default they are a product if another factor follows directly. There must be at least two factors. The choice
        is recorded, and for a sum so is a remark for the user.
        """
        whole, fraction = factors[:2]
        if fraction.kind != "frac" or not all(part.text.isdigit() for part in (whole, *fraction.children)):
            return False
        if not 0 < int(fraction.children[0].text) < int(fraction.children[1].text):
            return False
        is_alone = len(factors) == 2 or factors[2].kind == "mark"
        if self.choose("mixed", fraction, "sum" if is_alone else "product") == "product":
            return False
        self.remark("a whole number and a fraction side by side are read as a mixed number", fraction)
        return True

    def with_missing_underscore(
        self, symbol: WrittenSymbol, first: SyntaxNode, following: SyntaxNode
    ) -> SyntaxNode | None:
        r"""If two touching factors look like a symbol whose _ was forgotten, return the subscripted node; else None.

        So yi gives y_i, and \beta1 gives \beta_1. A remark for the user is recorded.
        """
        base, below, above = scripts(following)
        if first.end != following.start or symbol.below is not EMPTY or below is not EMPTY or symbol.powers:
            return None
        if base.kind == "number":
            if len(base.text) > 1 or is_transpose(self, above) or first.kind == "script":
                return None
        elif not base.is_("letter", "i", "j") or symbol.name("#") not in self.vocabulary.sequences:
            return None
        subscripted = SyntaxNode("script", "", (first, base, above), first.start, following.end)
        self.remark(f"{spell(first)}{base.text} is read as {spell(first)}_{base.text}", subscripted)
        return subscripted


def _may_be_one_number(items: Sequence[SyntaxNode]) -> bool:
    """True if this list could be a number with commas in it, as 1,000 could."""
    if not all(item.kind == "number" for item in items):
        return False
    return items[0].end + 1 >= items[1].start and len(items[1].text) != 1
