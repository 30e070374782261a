"""The steps of a typed answer as data: each sign with its sides, and what is found of it."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise, takewhile

from derivations.marking.typed.layout import INFERRING, TypedAnswer, TypedChain
from derivations.marking.typed.remarks import takes_on_trust
from derivations.terms.operators import Op, Operator
from derivations.terms.term import Term

# A relation may not be asserted if its sentence has one of the first words, or one of the second stands just before it.
CONDITIONAL = frozenset(
    [
        "if",
        "iff",
        "when",
        "whenever",
        "unless",
        "wlog",
        "generality",
        "case",
        "whether",
        "provided",
        "otherwise",
        "wrong",
    ]
)
DEFINING = frozenset(["let", "define", "defining", "letting", "where", "denote", "write", "set", "put", "call", "with"])
_CHOOSING = DEFINING | {"take", "taking", "try", "choose", "choosing", "pick", "setting", "putting", "example", "at"}
_ASSUMING = frozenset(["assume", "assuming", "suppose", "supposing"])
_SUPPOSING = _ASSUMING | frozenset(["not", "isn't", "don't", "cannot", "can't"])
# After these, "for" names a symbol and not a case, as in "substituting for yᵢ".
_TAKING_FOR = frozenset(
    """substitute substituting substituted sub subbing in solve solving model formula expression equation
    definition""".split()  # noqa: SIM905
)
_UNIVERSAL = frozenset(["all", "any", "each", "every"])
# Dots for terms that are left out, or a dot after a subscript, which in beta1.1 may mean "times".
_DOTS = re.compile(r"\.\.|[…⋯]|\\[lch]?dots|[A-Za-z]_?[0-9]\.[0-9]")
_OPENS_WITH_OPERATOR = re.compile(r"[+*/·×^]|\\(?:cdot|times)(?![a-z])")
_INDEX_SIDE = re.compile(r"[ijlt0-9n]")


class Truth(Enum):
    """Whether a student's step is true, false, unclear, only supposed, or a remark beside the proof."""

    TRUE = auto()
    FALSE = auto()
    # It could not be read or decided, or it fails on a reading that may not be the student's.
    UNCLEAR = auto()
    # It is not claimed for every sample, as in "if x̄ = 0".
    SUPPOSED = auto()
    # A definition, or a remark that the proof cannot rest on, such as Var(aX) = a² Var(X) or Sxx > 0.
    ASIDE = auto()


@dataclass(frozen=True, eq=False)
class TypedStep:
    """One step of a student's answer as text: the relation sign at `position` in a chain, with the sides next to it."""

    chain: TypedChain
    position: int
    # False if a side has dots, or may be only a piece of a formula that a line break or a stop has parted.
    is_whole: bool = True

    @property
    def parts(self) -> tuple[str, Operator, str]:
        """The left side, the sign and the right side."""
        sides = self.chain.sides
        return sides[self.position], self.chain.signs[self.position], sides[self.position + 1]

    @property
    def text(self) -> str:
        """The step as it was typed, with single spaces round its sign."""
        return " ".join(self.parts).strip()

    @property
    def line(self) -> int:
        """The line of the answer on which the sign stands, counting from 1."""
        return self.chain.lines[self.position]

    @property
    def is_restricted(self) -> bool:
        """True if the words beside it may say where it holds, as "for i = j" and "only at c = x̄" do."""
        before = self.chain.before
        after = takewhile(lambda word: word not in ("since", "because", "as"), self.chain.after[:2])
        beside = {*after, *(before[-1:] if _TAKING_FOR.isdisjoint(before[-2:-1]) else ())}
        says_where = not beside.isdisjoint(["for", "at", "only", "except"]) and beside.isdisjoint(_UNIVERSAL)
        return says_where or "equality" in self.chain.before

    @property
    def is_said_of_all(self) -> bool:
        """True if the student asserts this step for all values: "for all", "for each" or the like follows it.

        False if its line also has the likes of "i ≠ j" or "distinct".
        """
        words = self.chain.after
        return words[:1] == ["for"] and not _UNIVERSAL.isdisjoint(words[1:2]) and not self.chain.keeps_indices_apart

    @property
    def is_taken_on_trust(self) -> bool:
        """True if it opens a chain that words such as "we know" or "the book says" bring in."""
        return not self.position and takes_on_trust(self.chain.before)

    @property
    def is_chosen(self) -> bool:
        """True if a word such as "let", "take" or "try" comes earlier in the step's sentence, as in "take c = 0".

        The step may then choose a value or define a symbol, and assert nothing.
        """
        return not _CHOOSING.isdisjoint(self.chain.before)

    @property
    def has_numeric_right_side(self) -> bool:
        """True if the right side has only numbers, as in a worked example."""
        return bool(re.fullmatch(r"[-+*/^().,0-9 ]+", self.parts[2]))

    @property
    def is_cut(self) -> bool:
        """True if a side may be incomplete, as it touches a word that may be part of it: "σ² times the sum"."""
        chain = self.chain
        return self.position in chain.guessed_starts or not chain.cut_sides.isdisjoint(
            [self.position, self.position + 1]
        )


@dataclass(frozen=True, eq=False)
class JudgedStep:
    """One step of a student's proof with its verdict, `truth`: true, false, unclear, only supposed, or an aside.

    `typed` is the step as text. `relation` is its term in the question's symbols, or None if it is a definition or
    could not be read. `reason` has a counterexample or a doubt, if there is one.
    """

    typed: TypedStep
    truth: Truth
    relation: Term | None = None
    # Why it is unclear, the counterexample that shows it false, or a doubt about a true one or an aside.
    reason: str = ""
    # True if it holds only on some reading other than the usual one, or is only guessed to be a definition.
    is_reinterpreted: bool = False


def typed_steps(answer: TypedAnswer) -> list[TypedStep]:
    """Return a step for each relation sign of the answer, in the order of their lines.

    Remarks on indices, such as i ≠ j, and on distributions, such as ε ~ N(0, σ²), are left out.
    """
    partial = _partial_sides(answer.chains)
    steps = [
        TypedStep(chain, at, is_whole=partial.isdisjoint([(chain, at), (chain, at + 1)]))
        for chain in answer.chains
        for at in range(len(chain.signs))
    ]
    return sorted((step for step in steps if not _is_remark(step)), key=lambda step: step.line)


def _partial_sides(chains: list[TypedChain]) -> set[tuple[TypedChain, int]]:
    """Return the chain and the position of each side that may not have been read whole."""
    partial = {(chain, at) for chain in chains for at, side in enumerate(chain.sides) if _DOTS.search(side)}
    for earlier, later in pairwise(chains):
        if _may_carry_on(later):
            # A later line may have lengthened the earlier chain, so the side is found by its line.
            partial |= {(earlier, sum(line <= later.line for line in earlier.lines)), (later, 0)}
    return partial


def _may_carry_on(chain: TypedChain) -> bool:
    """True if the chain's first side may be the rest of the formula before it."""
    first = chain.sides[0]
    if _OPENS_WITH_OPERATOR.match(first):
        return True
    if chain.lead or chain.is_reason:
        return False
    stands_alone = not chain.signs or chain.lines[0] > chain.line
    return (first.startswith(("-", "−")) and (stands_alone or not chain.before)) or (stands_alone and not chain.after)


def is_supposed(chain: TypedChain) -> bool:
    """True if the words round a student's chain make it conditional or deny it, as "if", "assume" and "not" do.

    The student may then not be claiming that it holds for every sample.
    """
    is_conditional = not CONDITIONAL.isdisjoint([*chain.before, *chain.after[:3]])
    return is_conditional or (not _SUPPOSING.isdisjoint(chain.lead[-4:]) and INFERRING.isdisjoint(chain.lead[-2:]))


def is_assumed(chain: TypedChain) -> bool:
    """True if a word such as "assume" or "suppose" brings in the chain, so that the proof may rest on it."""
    return not _ASSUMING.isdisjoint(chain.lead[-4:])


def _is_remark(step: TypedStep) -> bool:
    left, sign, right = step.parts
    return sign == Op.HAS_LAW or bool(_INDEX_SIDE.fullmatch(left) and left in "ijlt" and _INDEX_SIDE.match(right))
