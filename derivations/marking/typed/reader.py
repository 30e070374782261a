"""Reading the two sides of a typed sign as a relation, in every way that it can be meant."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

from derivations import latex
from derivations.errors import InputError
from derivations.latex.ambiguities import AMBIGUITIES
from derivations.marking.problem import ProofProblem
from derivations.marking.typed.plain_text import as_latex, closing_bracket
from derivations.marking.work import AnswerWork
from derivations.terms.operators import RELATIONS, Op, Operator
from derivations.terms.term import Term, node

LONGEST_SIDE = 600  # characters
_WORK_FOR_A_CHARACTER = 60
# In an answer a bracket after a letter is a factor, and letters that touch are a product.
_USUAL_CHOICES = {"bracket": "product", "letters": "product"}
# The reader refuses these forms unless it is told how to take them. Each of these sets of choices is tried.
_UNSETTLED = ({"slash": "first"}, {"slash": "all"}, {"moment-power": "outside"}, {"moment-power": "inside"})
_SUM_CALL = re.compile(r"(?:\\sum|\\Sigma|[Σ∑])(?:\s*[_^]\s*(?:\{[^{}]*\}|\w))*\s*(?=[(\[])")
# The arguments of an objective such as Q(b₀, b₁), which say no more than its letter does.
_OBJECTIVE_ARGUMENTS = re.compile(
    r"(?<![A-Za-z])(Q|S|L|J|f|l|SS[ER]|RSS|\\ell)\s*\((?=[^()]*(?:b(?!ar)|\\sigma))(?:[^()+-]|\^2)*\)"
)
# In Bias(T) and MSE(T), T estimates the one of these parameters that the claim has.
_MEASURE_WITHOUT_TARGET = re.compile(r"(Bias|MSE)\s*\((?![^()]*\\beta)([^(),]+)\)")
_PARAMETERS = (r"\mu", r"\beta", r"\beta_{0}", r"\beta_{1}", r"\beta_{2}")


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


def _spellings(tex: str) -> list[str]:
    """Return a side as it was typed, with each other way in which its sums may end, and with x as times."""
    return list(dict.fromkeys([tex, _with_sums_closed(tex), _with_quotients_closed(tex), tex.replace(" x ", " * ")]))


class _Reading(NamedTuple):
    relation: Term
    # The option that was taken at each kind of ambiguous form.
    choices: Mapping[str, str]


class RelationReader:
    """Parses the equations and inequalities that students type, in plain text or LaTeX, into terms for one problem.

    It gives the usual reading of ambiguous notation, or the other readings. Each method may raise TooMuchWorkError.
    """

    def __init__(self, problem: ProofProblem, work: AnswerWork) -> None:
        self._problem, self._work = problem, work
        self._as_latex = cache(self._spelled)

    def usual(self, left: str, sign: Operator, right: str) -> Term | str:
        """Parse a student's two typed sides and their sign as a relation, taking any ambiguous form in the usual way.

        If it cannot be read, return the reason as a string.
        """
        if sign not in RELATIONS:
            return "only equations and inequalities are checked"
        if not left or not right:
            return "a side is missing, or is in words"
        if max(len(left), len(right)) > LONGEST_SIDE:
            return f"a side has more than {LONGEST_SIDE} characters"
        found = self._first_reading(f"{self._as_latex(left)} = {self._as_latex(right)}", sign)
        return found if isinstance(found, str) else found.relation

    def others(self, left: str, sign: Operator, right: str) -> Iterator[Term]:
        """Yield each other relation that a student's two typed sides and sign could mean, apart from the usual reading.

        The readings differ at ambiguous notation, such as a/bc or how far a sum extends. Each is yielded once. Call
        this only for a relation that `usual` can read.
        """
        seen = {self.usual(left, sign, right)}
        for found in self._readings(self._as_latex(left), sign, self._as_latex(right)):
            if not isinstance(found, str) and found.relation not in seen:
                seen.add(found.relation)
                yield found.relation

    def _spelled(self, side: str) -> str:
        tex = _OBJECTIVE_ARGUMENTS.sub(r"\1 ", as_latex(side))
        targets = [each for each in _PARAMETERS if each in self._problem.goal_names]
        if len(targets) != 1:
            return tex
        forms = {"Bias": "(E[{}] - {})", "MSE": "E[({} - {})^2]"}
        return _MEASURE_WITHOUT_TARGET.sub(lambda call: forms[call[1]].format(call[2], targets[0]), tex)

    def _first_reading(self, tex: str, sign: Operator) -> _Reading | str:
        usual = self._read(tex, sign, {})
        if not isinstance(usual, str):
            # In aΣeᵢ + xᵢΣeᵢ the index is left loose by mistake, and the first sum is not meant to take in the second.
            has_inner_sum = any(part.op == Op.SUM and Op.SUM in part.args[0].ops for part in usual.relation.walk())
            return (
                self._read(tex, sign, {"dangling": "outside"})
                if has_inner_sum and "dangling" in usual.choices
                else usual
            )
        settled = (self._read(tex, sign, choices) for choices in _UNSETTLED)
        return next((each for each in settled if not isinstance(each, str)), usual)

    def _readings(self, left: str, sign: Operator, right: str) -> Iterator[_Reading | str]:
        for one, other in product(_spellings(left), _spellings(right)):
            tex = f"{one} = {other}"
            yield (first := self._first_reading(tex, sign))
            taken = {} if isinstance(first, str) else first.choices
            for kind in sorted(taken.keys() - _USUAL_CHOICES.keys()):
                yield from (self._read(tex, sign, {**taken, kind: option}) for option in AMBIGUITIES[kind][0])

    def _read(self, tex: str, sign: Operator, choices: Mapping[str, str]) -> _Reading | str:
        return self._work.result_of(self._read_now, tex, sign, frozenset(choices.items()))

    def _read_now(self, tex: str, sign: Operator, choices: frozenset[tuple[str, str]]) -> tuple[_Reading | str, int]:
        setting, work = self._problem.setting, _WORK_FOR_A_CHARACTER * len(tex)
        try:
            found = latex.read_together([tex], setting, {**_USUAL_CHOICES, **dict(choices)})
        except InputError as error:
            return error.message if isinstance(error, latex.LatexError) else str(error), work
        [term], _ = self._problem.notation.in_usual_indices(found.terms, setting)
        if term.op != Op.EQ or any(side.op in RELATIONS for side in term.args):
            return "it is not one relation", work
        if any(
            part.op in (Op.SUM, Op.PROD) and part.args[1] in part.args[2].free | part.args[3].free
            for part in term.walk()
        ):
            return "a sum has its own index as a limit", work
        return _Reading(node(sign, *term.args), {**dict(choices), **found.choices}), work
