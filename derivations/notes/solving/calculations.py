"""Steps of plain arithmetic, and those that put stated numbers into a formula."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

from derivations.notes.facts import AssumptionFact, DefinitionFact, DocumentFacts, ScopedFact
from derivations.notes.parsing.parsed import ChainLink, ParsedSide
from derivations.notes.parsing.term_forms import has_measured_decimal, is_formula_subject, is_number, is_numeral
from derivations.notes.scope.interpretation import Dependency
from derivations.notes.scope.relations import premises
from derivations.notes.solving import arithmetic, matrix_arithmetic
from derivations.terms.operators import Op
from derivations.terms.setting import Assumption
from derivations.terms.symbol import symbol
from derivations.terms.term import Term, node, substitute

_FROM_BEST_TO_WORST = ("as printed", "within rounding", "differs", "rescaled", "undefined", "too large")
_UNUSUAL = Dependency("its ambiguous notation is read in the less usual way", "guess")
_ONE_SIGN = Dependency("only one sign of its ± is meant", "guess")


@dataclass(frozen=True)
class Calculation:
    """A step of the notes reduced to a relation between plain numbers, so that its arithmetic can be checked.

    `left_tex` and `right_tex` are LaTeX that shows how many digits were printed on each side. `values` are the facts
    used to get the numbers, such as n = 20. `is_approximate` says that the sign is ≈.
    """

    relation: Term
    left_tex: str
    right_tex: str
    values: tuple[Dependency, ...] = ()
    is_approximate: bool = False

    @property
    def may_use_other_numbers(self) -> bool:
        """True if the author may have used other numbers than those put in here, so that a mismatch may be no mistake.

        That is so if one of `values` is a guess, such as a value from an earlier example. A guess does not count if it
        is an assumption that the text once made, or its definition of a word such as MSE, since those seldom change.
        """
        return any(each.source == "guess" and not _is_unlikely_to_have_changed(each.fact) for each in self.values)

    @cached_property
    def finding(self) -> arithmetic.Finding:
        """Whether the relation holds to the digits that are printed, as one of the phrases of `arithmetic.compare`.

        It is "as printed" (right), "within rounding" (right if its inputs were rounded), "rescaled" (right as a
        percentage or to a few figures), "differs" (wrong), "undefined" or "too large".
        """
        return arithmetic.compare(self.relation, self.left_tex, self.right_tex, self.is_approximate)


def _is_unlikely_to_have_changed(fact: ScopedFact | None) -> bool:
    """True if the fact is an assumption, or defines a word such as MSE. A single letter is often reused."""
    is_of_a_word = isinstance(fact, DefinitionFact) and symbol(fact.head.data).is_word
    return is_of_a_word or isinstance(fact, AssumptionFact)


def _worst_entry(relation: Term, left_tex: str, link: ChainLink) -> Calculation | None:
    """Return the entry that agrees least, of an equation between matrices of decimals; None for any other relation."""
    left, right = map(matrix_arithmetic.entries, relation.args)
    if relation.op != Op.EQ or not has_measured_decimal(relation) or not (left and right):
        return None
    if [len(row) for row in left] != [len(row) for row in right]:
        return None
    pairs = [pair for rows in zip(left, right, strict=True) for pair in zip(*rows, strict=True)]
    found = [Calculation(relation.with_args(pair), left_tex, link.right.tex, (), link.sign == "≈") for pair in pairs]
    return max(found, key=_disagreement)


def _between_numbers(relation: Term, left: ParsedSide, link: ChainLink) -> Calculation:
    """Return the calculation for a relation whose sides are plain arithmetic.

    An ambiguous form, such as a mixed number, is taken in the way that is right, if one is. With a ± on both sides,
    each value on the left must match one on the right, and the one that agrees less is returned. With a ± on one side,
    either sign will do, as a guess.
    """
    right, is_approximate = link.right, link.sign == "≈"
    signs = ("+", "-") if left.has_two_signs and right.has_two_signs else (None,)
    guesses = (_ONE_SIGN,) if left.has_two_signs != right.has_two_signs else ()

    def best(sign: str | None) -> Calculation:
        """Return the first way to read the two sides in which they agree, or else the usual way."""
        matches = dict.fromkeys([*_values(right, sign), *_values(right)])
        pairs = list(product(_values(left, sign) or relation.args[:1], matches))
        ways = [
            Calculation(
                relation.with_args(pair), left.tex, right.tex, guesses or ((_UNUSUAL,) if k else ()), is_approximate
            )
            for k, pair in enumerate(pairs)
        ]
        return next((each for each in ways if each.finding != "differs"), ways[0])

    return max(map(best, signs), key=_disagreement)


def _values(side: ParsedSide, sign: str | None = None) -> list[Term]:
    """Return the numbers that a side may stand for, the usual first. With `sign`, a ± is read as that sign alone."""
    return [each.term for each in side.readings if is_number(each.term) and sign in (None, each.choices.get("pm"))]


def _disagreement(calculation: Calculation) -> int:
    """Return a number that is the larger, the less the two sides agree."""
    return _FROM_BEST_TO_WORST.index(calculation.finding)


def as_calculation(facts: DocumentFacts, link: ChainLink, left: ParsedSide | None = None) -> Calculation | None:
    """Return the step `link` as a relation between numbers, with the values that the text gives its letters put in.

    A step with letters must be an equation with a number on one side, and every letter must have a value; otherwise
    return None. It is None too if the other side is one named quantity, as in b = 2. Of an equation between matrices of
    decimals, the entry that agrees least is returned. `left` takes the place of the step's own left side.
    """
    left = left or link.left
    if left.term is None or link.right.term is None or (link.relation is None and link.sign != "≈"):
        return None
    relation = node(link.relation.op if link.relation else Op.EQ, left.term, link.right.term)
    if Op.MATRIX in relation.ops and not relation.names:
        return _worst_entry(relation, left.tex, link)
    lettered = [side for side in relation.args if not is_number(side)]
    if not lettered:
        return _between_numbers(relation, left, link)
    if len(lettered) > 1 or is_formula_subject(lettered[0]) or relation.op != Op.EQ:
        return None
    known = {
        term: found
        for term, found in premises.recent_equations(facts, link).items()
        if is_numeral(found[0].relation.args[1])
    }
    used = {part: known[part] for part in lettered[0].walk() if part in known and part is not lettered[0]}
    relation = substitute(relation, {term: premise.relation.args[1] for term, (premise, _) in used.items()})
    if not all(map(is_number, relation.args)) or (
        link.stands_alone and not all(source == "stated" for _, source in used.values())
    ):
        return None
    printed = " ".join(premise.link.right.tex for premise, _ in used.values() if premise.link)
    dependencies = [
        Dependency(Assumption("constraint", value=premise.relation), source, premise)
        for premise, source in used.values()
    ]
    if left.has_two_signs or link.right.has_two_signs:
        dependencies.append(_ONE_SIGN)
    texts = [f"{side.tex} {printed}" if side.term in lettered else side.tex for side in (left, link.right)]
    return Calculation(relation, texts[0], texts[1], tuple(dependencies), link.sign == "≈")
