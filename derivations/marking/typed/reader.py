"""Reading the two sides of a typed sign as a relation, in every way that it can be meant."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from derivations import latex
from derivations.errors import InputError
from derivations.latex.ambiguities import AMBIGUITIES
from derivations.marking.problem import ProofProblem
from derivations.marking.typed.plain_text import as_latex, closing_bracket
from derivations.terms.operators import RELATIONS, Op, Operator
from derivations.terms.term import Term, node

LONGEST_SIDE = 600  # characters
# In an answer a bracket after a letter is a factor, and letters that touch are a product.
_USUAL_CHOICES = {"bracket": "product", "letters": "product"}
# The reader refuses these forms unless it is told how to take them. Each of these sets of choices is tried.
_UNSETTLED = ({"slash": "first"}, {"slash": "all"}, {"moment-power": "outside"}, {"moment-power": "inside"})
_SUM_CALL = re.compile(r"(?:\\sum|\\Sigma|[Σ∑])(?:\s*[_^]\s*(?:\{[^{}]*\}|\w))*\s*(?=[(\[])")
# The arguments of an objective such as Q(b₀, b₁), which say no more than its letter does.
_OBJECTIVE_ARGUMENTS = re.compile(
    r"(?<![A-Za-z])(Q|S|L|J|f|l|SS[ER]|RSS|\\ell)\s*\((?=[^()]*(?:b|\\sigma))(?:[^()+-]|\^2)*\)"
)


def _with_sums_closed(tex: str) -> str:
    r"""Write \sum(a) b as (\sum(a)) b, as one means it who types sum as a function."""
    for call in reversed(list(_SUM_CALL.finditer(tex))):
        if (closing := closing_bracket(tex, call.end())) is not None:
            tex = f"{tex[: call.start()]}({tex[call.start() : closing + 1]}){tex[closing + 1 :]}"
    return tex


def _with_quotients_closed(tex: str) -> str:
    r"""Write a/\sum(b) c as a/(\sum(b)) c, so that what follows a denominator is not summed with it."""
    for call in reversed(list(_SUM_CALL.finditer(tex))):
        closing = closing_bracket(tex, call.end())
        if closing is not None and tex[: call.start()].rstrip().endswith("/"):
            end = closing + 1 + 2 * tex.startswith("^2", closing + 1)
            tex = f"{tex[: call.start()]}({tex[call.start() : end]}){tex[end:]}"
    return tex


class RelationReader:
    """Reads typed relations in one problem's notation, and remembers them, since a class types many alike."""

    def __init__(self, problem: ProofProblem) -> None:
        self._problem = problem
        self._as_latex = cache(self._spelled)
        self.usual = cache(self._usual)
        self.others = cache(self._others)

    def _spelled(self, side: str) -> str:
        if len(side) > LONGEST_SIDE:
            raise InputError(f"a side has more than {LONGEST_SIDE} characters")
        return _OBJECTIVE_ARGUMENTS.sub(r"\1 ", as_latex(side))

    def _read(self, tex: str, sign: Operator, choices: Mapping[str, str]) -> tuple[Term, Mapping[str, str]]:
        """Return the relation, and the option that was taken at each kind of ambiguous form."""
        setting = self._problem.setting
        found = latex.read_together([tex], setting, {**_USUAL_CHOICES, **choices})
        [term], _ = self._problem.notation.in_usual_indices(found.terms, setting)
        if term.op != Op.EQ or any(not RELATIONS.isdisjoint([side.op]) for side in term.args):
            raise InputError("it is not one relation")
        return node(sign, *term.args), found.choices

    def _usual(self, left: str, sign: Operator, right: str) -> Term | str:
        """Return the relation on its usual reading, or the reason why it cannot be read."""
        if sign not in RELATIONS:
            return "only equations and inequalities are checked"
        if not left or not right:
            return "a side is missing, or is in words"
        reasons = []
        for choices in ({}, *_UNSETTLED):
            try:
                return self._read(f"{self._as_latex(left)} = {self._as_latex(right)}", sign, choices)[0]
            except InputError as error:
                reasons.append(error.message if isinstance(error, latex.LatexError) else str(error))
        return reasons[0]

    def _others(self, left: str, sign: Operator, right: str) -> tuple[Term, ...]:
        """Return the other readings of a relation that `usual` can read."""
        found = dict.fromkeys(self._readings(self._as_latex(left), sign, self._as_latex(right)))
        return tuple(term for term in found if term is not self.usual(left, sign, right))

    def _readings(self, left: str, sign: Operator, right: str) -> Iterator[Term]:
        lefts, rights = (
            {side: None, _with_sums_closed(side): None, _with_quotients_closed(side): None} for side in (left, right)
        )
        for tex in [f"{one} = {other}" for one in lefts for other in rights]:
            for start in ({}, *_UNSETTLED):
                with suppress(InputError):
                    term, taken = self._read(tex, sign, start)
                    yield term
                    yield from self._with_other_choices(tex, sign, {**start, **taken})
                    break

    def _with_other_choices(self, tex: str, sign: Operator, taken: Mapping[str, str]) -> Iterator[Term]:
        for kind in sorted(taken.keys() - _USUAL_CHOICES.keys()):
            for option in AMBIGUITIES[kind][0]:
                with suppress(InputError):
                    yield self._read(tex, sign, {**taken, kind: option})[0]
