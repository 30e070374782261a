"""Assumptions, side conditions and counterexamples, in words."""

from __future__ import annotations

from collections.abc import Callable

from derivations.terms.operators import Op
from derivations.terms.printing import to_latex, to_text
from derivations.terms.printing.names import text_name
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import Term, equal, node, num, substitute, sym, with_customary_indices
from numeric.judge import Counterexample

# Writes one term, as plain text or as LaTeX.
Writer = Callable[[Term], str]

_PROPERTIES = {
    "uncorrelated": "are uncorrelated",
    "independent": "are independent",
    "identical": "all have one law",
    "normal": "are jointly normal",
}


def assumption(fact: Assumption, write: Writer = to_text) -> str:
    """Return an assumption as a formula or a phrase, such as "E[εᵢ] = 0" or "the εᵢ are uncorrelated"."""
    if fact.value is None:
        subjects = ", ".join(map(write, fact.subjects))
        if len(fact.subjects) > 1 and fact.kind in ("independent", "identical"):
            subjects = f"observations ({subjects})"
        words = (
            f"the {subjects} {_PROPERTIES[fact.kind]}" if fact.kind in _PROPERTIES else f"{subjects} are independent"
        )
        if fact.kind == "apart":
            words = f"{write(fact.subjects[0])} is independent of ({', '.join(map(write, fact.subjects[1:]))})"
        return f"{words} given {', '.join(map(write, fact.given))}" if fact.given else words
    if fact.kind == "constraint":
        return write(fact.value)
    if fact.kind == "law":
        return write(node(Op.HAS_LAW, fact.subjects[0], fact.value))
    moment = {"mean": Op.E, "variance": Op.VAR}.get(fact.kind)
    left = node(moment, *fact.subjects, *fact.given) if moment else fact.subjects[0]
    return write(equal(left, fact.value))


def with_defined_names(condition: Term, setting: Setting) -> Term:
    """Return a side condition with the setting's own names put in, such as S_xx for Σ(x_i - x̄)²."""
    names = {each.body: each.head for each in setting.definitions.values() if not each.head.args and each.body.args}
    return with_customary_indices(substitute(condition, names))


def value(found: object) -> str:
    """Return a value of a sample as text: a number, a column as (1, 2)', or a matrix as [1, 2; 3, 4]."""
    if not isinstance(found, tuple):
        return str(found)
    if all(len(row) == 1 for row in found):
        return "(" + ", ".join(str(row[0]) for row in found) + ")'"
    return "[" + "; ".join(", ".join(map(str, row)) for row in found) + "]"


def sample(example: Counterexample) -> list[tuple[str, str]]:
    """Return the values in a counterexample as (name, value) pairs of text, such as ("x", "(0, 1)").

    The members of a sequence are joined into one tuple. A size such as n is listed only if no such tuple has that
    length. The values of any free indices are listed too.
    """
    members: dict[str, dict[tuple[int, ...], object]] = {}
    for (name, indices), found in example.values.items():
        members.setdefault(name, {})[indices] = found
    shown, lengths = [(name, str(at)) for name, at in example.indices.items()], set()
    for name, values in members.items():
        length = max(
            [size for size in example.sizes.values() if all((k + 1,) in values for k in range(size))], default=0
        )
        if length:
            lengths.add(length)
            bare = name.replace("_{#}", "").replace("#", "")
            bare = name.replace("#", "i") if bare in members else bare
            shown.append((text_name(bare), "(" + ", ".join(value(values.pop((k + 1,))) for k in range(length)) + ")"))
        shown += [(to_text(sym(name, *map(num, at))), value(found)) for at, found in sorted(values.items())]
    return [(text_name(name), str(size)) for name, size in example.sizes.items() if size not in lengths] + shown


def counterexample(example: Counterexample) -> str:
    """Return a counterexample in one line, such as "for x = (0, 1), y = (0, 1): left 0, right -1/2"."""
    parts = [f"{name} = {value}" for name, value in sample(example)] + ([example.law] if example.law else [])
    return (f"for {', '.join(parts)}: " if parts else "") + f"left {value(example.left)}, right {value(example.right)}"


def disagreement(claim: Term, example: Counterexample) -> str:
    """Return the error message for a claim that the proof kernel proves, but that a numerical counterexample refutes.

    It gives the claim in LaTeX and the counterexample. Such a conflict is a bug in betahat.
    """
    return f"the kernel proves {to_latex(claim)}, but {counterexample(example)}"
