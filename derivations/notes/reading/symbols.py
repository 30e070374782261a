"""The parts of a symbol's name, and the shapes of terms that tell a role."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derivations.terms.term import MOMENTS, Term, index, num, sym

_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_NAME = re.compile(rf"(?:\\(hat|tilde|bar|check|dot|ddot|breve){_GROUP}|([^_^]*))(?:_{_GROUP})?(?:\^{_GROUP})?")
_NEW = re.compile(r"[0o*hfp]|[nNT]\+1|h?\(?(?i:new|neu|nuevo|pred|test)\)?|\(0\)")
_MATRIX_OPS = frozenset({"transpose", "trace", "det", "identity", "ones", "matrix", "column", "diag", "entry"})
_ARITHMETIC = frozenset({"num", "pi", "add", "neg", "mul", "div", "pow", "sqrt", "log", "exp", "abs"})
EXTREMA = ("min", "argmin", "max", "argmax")
_OF_ESTIMATORS = ("se", "s", "sd", "ee", "std", "stderr", r"\sigma", "t", "avar", "p", r"\mathbb{p}", "pr", "df")
TWO = num(2)


class Name(NamedTuple):
    accent: str
    letter: str
    below: str = ""
    above: str = ""

    def __str__(self) -> str:
        letter = rf"\{self.accent}{{{self.letter}}}" if self.accent else self.letter
        return letter + (f"_{{{self.below}}}" if self.below else "") + (f"^{{{self.above}}}" if self.above else "")


@lru_cache(maxsize=8192)
def parts(name: str) -> Name:
    match = _NAME.fullmatch(name)
    if match is None:
        return Name("", name)
    return Name(match[1] or "", match[2] or match[3] or "", match[4] or "", match[5] or "")


def hatted(name: str) -> str:
    return str(parts(name)._replace(accent="hat"))


def unhatted(name: str) -> str:
    return str(parts(name)._replace(accent="")) if parts(name).accent == "hat" else name


def whole(name: str) -> str:
    """The name of a sequence taken whole: x for x_{#}, and x_{1} for x_{#1}."""
    return str(parts(name)._replace(below=parts(name).below.replace("#", "").strip(",")))


def member(name: str) -> str:
    """The name of a member of a vector: x_{#} for x."""
    return str(parts(name)._replace(below="#" + parts(name).below))


def other_case(name: str) -> str:
    letter = parts(name).letter
    return str(parts(name)._replace(letter=letter.swapcase())) if len(letter) == 1 else name


def at_i(name: str) -> Term:
    """The symbol, with the index i in each place that its name has for one."""
    return sym(name, *[index("i")] * name.count("#"))


def is_new_observation(name: str) -> bool:
    """Whether its mark is one that sets an observation apart from the sample: y_0, y_{n+1}, y_{new}, y*."""
    return bool(_NEW.fullmatch(parts(name).below + parts(name).above))


def is_head(term: Term) -> bool:
    """Whether it is a symbol with a different index variable in each place."""
    return term.op == "sym" and all(arg.op == "index" for arg in term.args) and len(term.free) == len(term.args)


def has_moments(term: Term) -> bool:
    return not MOMENTS.isdisjoint(term.ops)


def has_matrices(term: Term) -> bool:
    return not _MATRIX_OPS.isdisjoint(term.ops)


def moments_in(*terms: Term) -> list[Term]:
    return [part for term in terms if has_moments(term) for part in term.walk() if part.op in MOMENTS]


def operands(moment: Term) -> tuple[Term, ...]:
    return moment.args[: 1 + (moment.op == "Cov")]


def conditions(moment: Term) -> tuple[Term, ...]:
    return moment.args[1 + (moment.op == "Cov") :]


def summands(term: Term, sign: int = 1) -> Iterator[tuple[int, Term]]:
    """The terms that are added, each with its sign, through any brackets."""
    if term.op == "add":
        for arg in term.args:
            yield from summands(arg, sign)
    elif term.op == "neg":
        yield from summands(term.args[0], -sign)
    else:
        yield sign, term


def factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def bare(name: str) -> str:
    """The letter, as prose speaks of a variable: X for X_{#} and X_{1}."""
    return str(parts(name)._replace(below=""))


def is_number(term: Term) -> bool:
    """Whether it is plain arithmetic, with no letter in it."""
    return term.ops <= _ARITHMETIC


def has_value(term: Term) -> bool:
    """Whether it has a value: a list, or the argument of a minimum, has none."""
    extrema = "call" in term.ops and any(part.op == "call" and part.data in EXTREMA for part in term.walk())
    return term.ops.isdisjoint(("list", "dots", "and", "~")) and not extrema


def variable_in(term: Term) -> Term | None:
    """The variable that X, X_i or the list X_1, ..., X_n speaks of."""
    first = term.args[0] if term.op == "list" and "dots" in term.ops else term
    if first is not term and first.op == "sym" and (len(first.args) == 1 or parts(first.data).below == "1"):
        return sym(first.data if first.args else member(bare(first.data)), index("i"))
    return term if is_head(term) and not parts(term.data).accent else None


def key_of(head: Term) -> str:
    """What a definition is filed under. Q(b) is defined at every b; se(b) only for that estimator."""
    is_statistic = head.op == "call" and (
        parts(head.data).accent or (head.data.lower().replace(".", "") in _OF_ESTIMATORS and head.data not in "ST")
    )
    return head.key if is_statistic else head.data


def outside_moments(term: Term) -> list[Term]:
    return [] if term.op in MOMENTS else [term, *[part for arg in term.args for part in outside_moments(arg)]]


def is_measured(term: Term) -> bool:
    """Whether it has a decimal other than a half or a quarter."""
    return "num" in term.ops and any(part.op == "num" and part.data.denominator > 4 for part in term.walk())
