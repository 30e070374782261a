"""Finding the chains of maths in a typed answer, and the words round them. Nothing here knows what a symbol means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from derivations.marking.typed.plain_text import (
    closing_bracket,
    is_maths_word,
    with_initials_as_symbols,
    with_named_pieces_as_symbols,
)
from derivations.marking.typed.remarks import Remarks, remarks_in
from derivations.marking.typed.tidying import tidied, with_pieces_in_words, with_plain_characters
from derivations.marking.typed.tokens import NAMED_TAG, SIGNS, TAG, TOKEN, is_aside, is_prose
from derivations.terms.operators import Op, Operator

# Words that bring in a reason. The chain that they interrupt goes on at the next line.
_REASONS = frozenset(
    ["since", "because", "as", "by", "using", "use", "where", "with", "from", "recall", "given", "for", "bc", "note"]
)
INFERRING = frozenset(["so", "then", "thus", "hence", "therefore", "implies", "gives", "giving", "yields"])
_CONNECTIVES = INFERRING | {"and", "but", "or", "ie", "also", "now", "if", "iff", "when", "while", "is", "let"}
# Words that may be part of the formula that they touch, as in "sigma^2 times the sum" or "the variance of b1".
_MATHS_IN_WORDS = frozenset(
    """times plus minus over divided multiplied squared square cubed of root twice half summed expectation expected
    variance covariance mean average derivative inverse transpose all wrt negative value sum hat bar
    symmetric idempotent corrected lim limit corr correlation se sd det determinant rank norm abs""".split()  # noqa: SIM905
)
_PARTS_OF_A_FORMULA = frozenset(["term", "part", "piece", "side", "numerator", "denominator", "product", "bracket"])
_ENDS_WITH_OPERATOR = re.compile(r"(?:[-+/−·×]|(?<!\^)\*|\\cdot|\\times)\s*$")
_SPACING = re.compile(r"(?:\s|\\[,;:! ]|[&~])+")
_INDICES_APART = re.compile(rf"{SIGNS[Op.NE].pattern}|[<>]|\\not|\b(?:not|distinct|differ|other|except)")
# Words on a line of their own that may make the next line differ from the one before.
_OPERATION = re.compile("add|sum$|summing|over$|divid|multiplying|squaring|tak(?:e|ing)$|total|whole|overall")
_LONGEST_PRODUCT = 3  # letters
_LONGEST_SENTENCE = 60  # words
_DEEPEST_ASIDE, _DEEPEST_BRACKET = 4, 40


@dataclass(eq=False)
class TypedChain:
    """A chain such as a = b ≤ c from a student's answer: its sides as raw text, its signs, and the words round it.

    A formula that stands alone is a chain with one side and no sign.
    """

    line: int
    # The words of its sentence that come before it, in lower case.
    before: list[str]
    is_reason: bool = False
    # The words since the last maths or punctuation. An arrow that says "it follows that" is the word "so".
    lead: list[str] = field(default_factory=list)
    sides: list[str] = field(default_factory=lambda: [""])
    signs: list[Operator] = field(default_factory=list)
    # The line of each sign.
    lines: list[int] = field(default_factory=list)
    # The positions of the sides that touch a word which may be part of them.
    cut_sides: set[int] = field(default_factory=set)
    # The positions of the signs that are only guessed to carry on from the side before them.
    guessed_starts: set[int] = field(default_factory=set)
    # For a sign that starts a line, by position: the other sides that it might carry on from.
    other_starts: dict[int, list[str]] = field(default_factory=dict)
    # The words of its sentence that come after it.
    after: list[str] = field(default_factory=list)
    # True if its line of the answer has the likes of "i ≠ j" or "distinct".
    keeps_indices_apart: bool = False
    # For a chain that was not typed, but joins a formula in a sentence to an earlier line: that formula.
    source: "TypedChain | None" = None


@dataclass(frozen=True)
class TypedAnswer:
    """A student's typed answer, split into `chains` of maths such as a = b = c, which are still raw text.

    It also has the number of `words` of prose, in all and after the last relation sign, and the `remarks` that were
    noticed in them, such as citations.
    """

    chains: list[TypedChain]
    words: int
    words_after_last_sign: int
    remarks: Remarks = field(default_factory=Remarks)


class _Scanner:
    """One pass over an answer, which collects its chains."""

    def __init__(self) -> None:
        self.chains: list[TypedChain] = []
        self.words = self.words_after_last_sign = 0
        # The words, and the maths without a sign, since the last sign.
        self.ending: list[str] = []
        self.line = 1
        self._current: TypedChain | None = None
        # The chain that a line starting with a sign carries on, and the chains that have come since.
        self._main: TypedChain | None = None
        self._since_main: list[TypedChain] = []
        self._sentence: list[str] = []
        self._in_sentence: list[TypedChain] = []
        # The words since the last maths or the start of the line, and the last of them if nothing has come after it.
        self._lead: list[str] = []
        self._touching = ""
        self._is_new_line = True
        self._in_reason = False
        self._chains_before_aside = 0
        # The words since the last maths or punctuation, and the chain that the first of them touches.
        self._clause: list[str] = []
        self._interrupted: TypedChain | None = None

    def scan(self, text: str, in_dollars: bool = False, depth: int = 0) -> None:
        at = 0
        while token := TOKEN.match(text, at):
            kind, at = token.lastgroup, token.end()
            if kind == "fence":
                in_dollars = self._fence(token[0], in_dollars)
            elif kind == "text":
                at = self._text(text, at, depth)
            elif kind == "opening":
                at = self._bracket(text, token.start(), in_dollars, depth)
            elif kind == "word" and not in_dollars and is_prose(text, token):
                self._word(token[0])
            elif kind == "sign":
                self._sign(next(sign for sign, spelling in SIGNS.items() if spelling.match(text, token.start())))
            elif kind == "row":
                self._row(token[0], text[at:], in_dollars)
            elif kind in ("stop", "arrow"):
                self._stop(token[0], text[at:], is_arrow=kind == "arrow")
            else:
                self._maths(token[0])

    def _fence(self, fence: str, in_dollars: bool) -> bool:
        """Return whether what follows is in dollars. Backticks hold plain text."""
        if fence[0] == "`":
            return in_dollars
        if in_dollars:
            self._close_unless_unfinished()
        return not in_dollars if fence[0] == "$" else fence[1] in "(["

    def _close_unless_unfinished(self) -> None:
        chain = self._current
        if chain and chain.sides[-1].strip() and not _ENDS_WITH_OPERATOR.search(chain.sides[-1]):
            self._current = None

    def _text(self, text: str, opening: int, depth: int) -> int:
        r"""Read the braces after \text as a name or as prose, and return where they end."""
        closing = closing_bracket(text, opening) or len(text)
        inside = text[opening + 1 : closing]
        if inside.strip().isalpha() and is_maths_word(inside.strip()):
            self._maths(f" {inside.strip()}")
        elif inside.strip():
            self._aside(inside, depth, is_reason=inside.strip()[0] in "([")
        return closing + 1

    def _bracket(self, text: str, opening: int, in_dollars: bool, depth: int) -> int:
        """Read a bracket as a tag, a remark or maths, and return where to go on."""
        closing = closing_bracket(text, opening)
        if closing is None:
            self._maths(text[opening])
            return opening + 1
        whole, chain = text[opening : closing + 1], self._current
        side = chain.sides[-1] if chain else ""
        is_factor = bool(chain) and (not side.strip() or bool(_ENDS_WITH_OPERATOR.search(side)))
        is_apart = not is_factor and (not chain or side.endswith(" "))
        rest = text[closing + 1 :]
        opens_a_remark = re.match(r"[,;:]| [a-z]{2,} " if side.endswith("  ") else r", ?\([0-9]\)", rest)
        is_last = opens_a_remark or re.match(r"[ \t.,$]*(?:\n|\\\\|$)", rest)
        # After one space, (0) or (1) may be a factor.
        is_tag = TAG.fullmatch(whole) and (not chain or is_last) and (side.endswith("  ") or whole != "(0)")
        if is_apart and (is_tag or NAMED_TAG.fullmatch(whole)):
            return closing + 1
        is_argument = whole[0] == "{" or side.endswith(("_", "^", "Var", "Cov"))
        if not is_argument and not is_factor and is_aside(whole[1:-1], in_dollars):
            self._aside(whole[1:-1], depth, is_reason=True, in_dollars=in_dollars)
        else:
            self.line += whole.count("\n")
            self._maths(whole.replace("\n", " "))
        return closing + 1

    def _aside(self, inside: str, depth: int, is_reason: bool, in_dollars: bool = False) -> None:
        interrupted = self._current
        if is_reason:
            self._current, self._lead = None, ["since"]
        self._chains_before_aside = len(self.chains)
        was_in_reason, self._in_reason = self._in_reason, self._in_reason or is_reason
        if depth < _DEEPEST_ASIDE:
            self.scan(inside, in_dollars, depth + 1)
        self._in_reason = was_in_reason
        if is_reason:
            is_waiting = interrupted is not None and not interrupted.sides[-1].strip()
            self._current, self._lead, self._touching = interrupted if is_waiting else None, [], ""

    def _word(self, word: str) -> None:
        word = word.lower()
        if chain := self._current:
            side = chain.sides[-1]
            # A word that is typed against a formula, with no space, may be its last factors.
            is_joined = not side.endswith(" ") and len(word) <= _LONGEST_PRODUCT
            if word in _MATHS_IN_WORDS or is_joined or not side.strip() or _ENDS_WITH_OPERATOR.search(side):
                chain.cut_sides.add(len(chain.signs))
            self._current, self._interrupted = None, chain
        for each in self._in_sentence[-1:]:
            each.after.append(word)
        self._sentence.append(word)
        self._lead.append(word)
        self._clause.append(word)
        self._touching = word
        self.ending.append(f" {word} ")
        self.words += 1
        self.words_after_last_sign += 1

    def _stop(self, mark: str, rest: str, is_arrow: bool) -> None:
        if mark.endswith("quad") and self._current and re.match(r"\s*[-+]", rest):
            return
        if mark == ":" and self._current and not self._current.signs and self._current.before:
            self._current.is_reason = True  # It ends a sentence that brings in the next line.
        self._current, self._touching, self._interrupted = None, "", None
        is_inference = is_arrow and not re.search("[<⇔⟺]|[Ll]eft|iff", mark)
        self._clause = ["so"] if is_inference else [word for word in self._clause[:1] if word in INFERRING]
        if mark in ".?!":
            self._sentence, self._in_sentence, self._lead = [], [], []
        elif is_arrow:
            self._lead = []
        elif mark not in ",;:":
            self._lead.append("since")

    def _row(self, mark: str, rest: str, in_dollars: bool) -> None:
        self.line += mark == "\n"
        following = _SPACING.sub("", rest[:40])
        goes_on = following.startswith(("+", r"\quad+", r"\quad-", r"\qquad+", r"\qquad-", r"\cdot", r"\times"))
        goes_on |= following.startswith(("-", "−")) and "=" not in re.split(r"\n|\\\\", rest.lstrip())[0]
        # In dollars the end of a line is a space, unless another equation plainly starts after it.
        is_space = (
            in_dollars and mark == "\n" and not (self._current and self._current.signs and re.match(r"[^=\n&]+=", rest))
        )
        if not goes_on and not is_space:
            self._close_unless_unfinished()
        if self._current:
            self._maths(" ")
            return
        if not self._sentence or self._in_sentence:
            self._sentence, self._in_sentence = [], []
        self._lead, self._touching, self._is_new_line, self._interrupted = [], "", True, None

    def _begin(self) -> TypedChain:
        is_reason = self._in_reason or (not self._is_new_line and not _REASONS.isdisjoint(self._lead))
        is_reason |= bool(self._in_sentence) and self._in_sentence[-1].is_reason and self._lead in ([], ["and"])
        chain = TypedChain(self.line, self._sentence[-_LONGEST_SENTENCE:], is_reason, self._clause)
        if self._touching in _MATHS_IN_WORDS and "definition" not in self._lead[-4:]:
            chain.cut_sides.add(0)
        # One unknown word between two pieces of maths may be what joins them, as in "σ² mult Σkᵢ²".
        if self._interrupted and len(self._clause) == 1 and self._touching not in _REASONS | _CONNECTIVES:
            chain.cut_sides.add(0)
            self._interrupted.cut_sides.add(len(self._interrupted.signs))
        self._clause, self._interrupted = [], None
        self.chains.append(chain)
        self._in_sentence.append(chain)
        self._lead, self._touching, self._is_new_line = [], "", False
        return chain

    def _maths(self, piece: str) -> None:
        if self._current is None:
            if _SPACING.fullmatch(piece):
                return
            self._current = self._begin()
        if not self._current.signs:
            self.ending.append(piece)
        self._current.sides[-1] += " " if piece == "&" else piece

    def _sign(self, sign: Operator) -> None:
        chain, self.ending = self._current or self._carried_on(), []
        self._current, self.words_after_last_sign, self._clause, self._interrupted = chain, 0, [], None
        if chain.signs[-1:] == [sign] and not chain.sides[-1].strip():
            return  # One line ends with the sign, and the next repeats it.
        chain.signs.append(sign)
        chain.lines.append(self.line)
        chain.sides.append("")
        if chain is not self._main and len(chain.signs) == 1:
            self._since_main.append(chain)
            self._main = self._main if chain.is_reason and self._main else chain

    def _carried_on(self) -> TypedChain:
        """Return the chain to which a sign with nothing before it belongs."""
        last = self.chains[-1] if self.chains else None
        # In "cross term = ...", and under the heading "Numerator:", the words are the left side.
        is_after_words = bool(self._touching) and not (self._is_new_line and self._touching in _CONNECTIVES)
        is_under_heading = not self._in_sentence and not _PARTS_OF_A_FORMULA.isdisjoint(self._sentence[-2:])
        if self._touching in _PARTS_OF_A_FORMULA and not (self._main and self._main.lines[-1] == self.line):
            return self._begin()
        if last and last.signs and self._in_reason and len(self.chains) > self._chains_before_aside:
            return last
        is_in_a_sentence = last is not None and bool(last.before) and bool(self._lead or last.after)
        if last and not last.signs and not last.is_reason and not (self._main and is_in_a_sentence):
            chain = last
        elif self._main:
            chain = self._main
        else:
            return self._begin()
        others = [each.sides[-1] for each in [*self._since_main[-4:], *filter(None, [self._main])] if each is not chain]
        chain.other_starts[len(chain.signs)] = others
        words_between = [*last.before, *last.after] if last and last is not chain and not last.signs else []
        words_between += [] if self._in_sentence else self._sentence
        is_after_an_operation = any(map(_OPERATION.match, words_between))
        # In "E(unknown name) = …" the bracket was taken for a remark, and what is left of the side is passed over.
        passes_over_a_formula = last is not None and last is not chain and last.line == self.line and not last.signs
        if is_under_heading or is_after_words or is_after_an_operation or passes_over_a_formula:
            chain.guessed_starts.add(len(chain.signs))
        self._lead, self._touching, self._is_new_line = [], "", False
        return chain


def _trimmed(side: str) -> str:
    return re.sub(rf"^{_SPACING.pattern}|{_SPACING.pattern}$", "", _SPACING.sub(lambda gap: " ", side))


def _braced_values(text: str) -> Iterator[TypedChain]:
    r"""Yield the equation that each \underbrace{...}_{= ...} states."""
    for brace in re.finditer(r"\\(?:under|over)brace\s*(?=\{)", text):
        closing = closing_bracket(text, brace.end())
        if closing and (value := re.match(r"[_^]\{\s*=((?:[^{}=]|\{[^{}]*\})+)\}", text[closing + 1 :])):
            line, side = text.count("\n", 0, closing) + 1, _trimmed(re.split(r"\\text|\\quad", value[1])[0])
            sides = [_trimmed(text[brace.end() + 1 : closing]), side]
            yield TypedChain(line, [], is_reason=True, sides=sides, signs=[Op.EQ], lines=[line])


def _is_nested_too_deeply(text: str) -> bool:
    depth = 0
    for bracket in re.findall(r"[][(){}]", text):
        depth = max(depth + (1 if bracket in "([{" else -1), 0)
        if depth > _DEEPEST_BRACKET:
            return True
    return False


def split_answer(answer: str) -> TypedAnswer:
    """Split a student's typed answer into chains of maths, such as a = b = c, and note what its prose says.

    The chains are in the order in which they begin. Text whose brackets are nested too deeply has none.
    """
    if _is_nested_too_deeply(answer):
        return TypedAnswer([], 0, 0)
    answer = with_pieces_in_words(with_plain_characters(answer))
    text = tidied(answer)
    scanner = _Scanner()
    scanner.scan(with_initials_as_symbols(with_named_pieces_as_symbols(text)))
    apart = {number for number, line in enumerate(answer.split("\n"), 1) if _INDICES_APART.search(line)}
    for chain in scanner.chains:
        chain.keeps_indices_apart = chain.line in apart
        chain.sides = [_trimmed(side) for side in chain.sides]
        chain.other_starts = {at: [_trimmed(side) for side in sides] for at, sides in chain.other_starts.items()}
    chains = sorted([*scanner.chains, *_braced_values(text)], key=lambda chain: chain.line)
    remarks = remarks_in(answer, " ".join("".join(scanner.ending).split()))
    return TypedAnswer(chains, scanner.words, scanner.words_after_last_sign, remarks)
