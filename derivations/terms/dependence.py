"""A quick test that an equation cannot be an identity: one side depends on a letter that the other lacks.

It reads the form of the terms and does no algebra. Searches use it to skip a claim; it never decides a verdict.
"""

from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Setting
from derivations.terms.symbol import Symbol
from derivations.terms.term import ZERO, Term

# These change whenever their first argument does.
_PASS_ON_FIRST = frozenset(
    {Op.NAMED, Op.NEG, Op.SQRT, Op.EXP, Op.LOG, Op.ABS, Op.TRANSPOSE, Op.SUM, Op.MEAN, Op.PROD, Op.COLUMN, Op.DIAG}
    | {Op.INDICATOR, Op.E, Op.VAR}
)
# These change whenever just one of their arguments does.
_PASS_ON_ANY = frozenset({Op.ADD, Op.OPAQUE, Op.EQ, Op.LT, Op.LE, Op.GT, Op.GE})
# These do so too, provided that the other arguments are not zero.
_PASS_ON_UNLESS_ZERO = frozenset({Op.MUL, Op.DIV, Op.POW, Op.COV})
_NEVER_ZERO = frozenset({Op.NUM, Op.PI, Op.EXP, Op.IDENTITY, Op.ONES})


def letters_that_cannot_cancel(claim: Term, setting: Setting) -> list[Symbol]:
    """Return the arbitrary letters on which one side of an equation plainly depends, and that the other side lacks.

    For a + b = a·c they are b and c. If there are any, the equation is no identity; [] shows nothing. A letter that an
    assumption restricts, or that occurs twice in its side, is never listed. A claim that is no equation gives [].
    """
    if claim.op != Op.EQ:
        return []
    left, right = map(setting.names_used_by, claim.args)
    if left == right:
        return []
    dependence = _Dependence(setting, claim)
    return [
        name
        for side, names in zip(claim.args, (left - right, right - left), strict=True)
        for name in sorted(names - dependence.restricted)
        if dependence.varies_with(side, name)
    ]


class _Dependence:
    """Tells from the form of a term that it changes with a letter. An answer of False says nothing."""

    def __init__(self, setting: Setting, claim: Term) -> None:
        self._setting = setting
        meanings = [setting.meaning(name) for name in setting.names_used_by(claim)]
        operators = claim.ops.union(*[each.body.ops for each in meanings if each])
        has_moments = not operators.isdisjoint((*MOMENTS, Op.PLIM, Op.AVAR))
        facts = [each for each in setting.assumptions if has_moments or each.kind == "constraint"]
        sizes = [setting.size, *setting.ranges.values(), *[side for pair in setting.shapes.values() for side in pair]]
        # The letters that are not free to take any value.
        self.restricted = setting.names_used_by(*sizes, *[term for fact in facts for term in fact.terms]).union(
            each.head.data for each in meanings if each
        )
        if Op.TRACE in operators:  # Any letter may turn out to be the size of a matrix, as k does in tr(I) = k.
            self.restricted |= setting.names_used_by(claim)
        self._unfolding: set[Symbol] = set()

    def varies_with(self, term: Term, letter: Symbol) -> bool:
        """True if the letter occurs just once in the term, definitions unfolded, and nothing can make it drop out."""
        if term.op == Op.SYM:
            return term.data == letter or self._definition_varies_with(term.data, letter)
        holders = [arg for arg in term.args if letter in self._setting.names_used_by(arg)]
        if len(holders) != 1 or (term.op in (Op.VAR, Op.COV) and letter not in self._setting.random):
            return False
        if term.op in _PASS_ON_UNLESS_ZERO:
            others = [arg for arg in term.args[: 2 if term.op == Op.COV else None] if arg is not holders[0]]
            is_passed_on = all(self._is_nonzero(arg, must_be_random=term.op == Op.COV) for arg in others)
        else:
            is_passed_on = term.op in _PASS_ON_ANY or (term.op in _PASS_ON_FIRST and holders[0] is term.args[0])
        return is_passed_on and self.varies_with(holders[0], letter)

    def _definition_varies_with(self, name: Symbol, letter: Symbol) -> bool:
        meaning = self._setting.meaning(name)
        if meaning is None or name in self._unfolding:  # A series is defined by its own earlier members.
            return False
        self._unfolding.add(name)
        varies = self.varies_with(meaning.body, letter)
        self._unfolding.remove(name)
        return varies

    def _is_nonzero(self, term: Term, must_be_random: bool) -> bool:
        """True if the term is plainly not identically zero, or with `must_be_random`, not a constant."""
        if not must_be_random and (term is self._setting.size or (term.op in _NEVER_ZERO and term is not ZERO)):
            return True
        letters = self._setting.names_used_by(term) - self.restricted
        return any(
            self.varies_with(term, each) for each in letters if each in self._setting.random or not must_be_random
        )
