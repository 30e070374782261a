"""A problem set: its data and its questions, and the TOML file that lists them."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path
from typing import Any

from derivations.errors import InputError
from derivations.keys.questions import KINDS
from derivations.keys.variants import Recipe
from numeric.fitting.decimals import required

FORMAT = 1
MOST_QUESTIONS = 100
PROOFS = ("prove", "claim", "estimator")


@dataclass(frozen=True)
class Question:
    """`subject` is the name of a numerical question or of a result, or LaTeX, as the `kind` says."""

    kind: str
    subject: str
    points: Fraction | None = None
    title: str = ""
    text: str = ""
    rubric: tuple[str, ...] = ()
    at: Fraction | None = None
    given: tuple[str, ...] = ()
    model: str = "simple"
    target: str | None = None
    # Whether the sheet offers the earlier results that a proof uses.
    lemmas: bool = True


@dataclass(frozen=True)
class Source:
    """A file, summary statistics, or else the recipe by which a seed makes data."""

    file: Path | None = None
    summary: Mapping[str, Any] | None = None
    recipe: Recipe = field(default_factory=Recipe)
    x: str = ""
    y: str = ""
    x_label: str = ""
    y_label: str = ""
    sheet: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class ProblemSet:
    """With no questions listed, the usual ones are asked."""

    source: Source = field(default_factory=Source)
    questions: tuple[Question, ...] = ()
    title: str = "Simple linear regression"
    course: str = ""
    instructions: str = ""
    notation: str = "default"
    level: float = 0.95
    decimals: int = 3
    seed: int | None = None


_NUMBER = (int, float)
_TOP = {
    "format": int,
    "title": str,
    "course": str,
    "instructions": str,
    "notation": str,
    "level": float,
    "decimals": int,
    "seed": int,
}
_TABLES = {"data": dict, "question": list}
_FILE = {"file": str, "sheet": str, "decimal": str}
_NAMES = dict.fromkeys(("x", "y", "x_label", "y_label"), str)
_RECIPE = {"rows": int, "x_range": list, "slope_range": list, "intercept_range": list}
_COMMON = {"points": _NUMBER, "title": str, "text": str, "rubric": list}
_GIVEN = {"given": (list, str), "model": str, "lemmas": bool}
_FIELDS: dict[str, dict[str, Any]] = {
    "ask": {"at": _NUMBER},
    "prove": _GIVEN,
    "claim": _GIVEN,
    "estimator": _GIVEN | {"target": str},
}
_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a decimal",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}


def _choose(what: str, name: str, choices: Iterable[str]) -> None:
    if name not in (choices := list(choices)):
        near = get_close_matches(name.lower(), choices, 1)
        raise InputError(
            f"unknown {what} {name!r}; "
            + (f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(choices)}")
        )


def _check(table: Mapping[str, Any], fields: Mapping[str, Any]) -> None:
    for key, value in table.items():
        _choose("key", key, fields)
        kinds = fields[key] if isinstance(fields[key], tuple) else (fields[key],)
        if type(value) not in kinds:
            advice = "; each question is headed [[question]]" * (key == "question")
            raise InputError(f"{key} must be {' or '.join(_WORDS[kind] for kind in kinds)}{advice}")
        texts = value if key in ("given", "rubric") and isinstance(value, list) else [value] * isinstance(value, str)
        if not all(isinstance(text, str) for text in texts):
            raise InputError(f"each item of {key} must be text in quotes")
        # In double quotes TOML reads the \b of \beta as a backspace, and the \t of \tilde as a tab.
        if any(sign in text for text in texts for sign in "\b\f\t"):
            raise InputError(f"{key} holds a tab or a control character; put LaTeX in single quotes, as in '\\beta'")


def _question(table: Any) -> Question:
    kinds = [kind for kind in _FIELDS if isinstance(table, dict) and kind in table]
    if len(kinds) != 1:
        raise InputError(f"it needs exactly one of {', '.join(_FIELDS)}")
    (kind,) = kinds
    _check(table, {kind: str} | _COMMON | _FIELDS[kind])
    fields = {key: value for key, value in table.items() if key != kind}
    fields |= {key: required(table[key], key) for key in ("points", "at") if key in table}
    fields |= {
        key: (v,) if isinstance(v := table[key], str) else tuple(v) for key in ("given", "rubric") if key in table
    }
    if not 0 <= fields.get("points", 0) <= 1000:
        raise InputError("points must be from 0 to 1000")
    if kind == "ask":
        _choose("question", table[kind], [*KINDS, "anscombe"])
        if ("at" in table) != (table[kind] == "prediction"):
            raise InputError("a prediction needs `at`, the value of the regressor, and no other question takes it")
    return Question(kind, table[kind], **fields)


def _source(table: Mapping[str, Any], folder: Path) -> Source:
    _check(table, _FILE | _NAMES | _RECIPE | {"summary": dict})
    used = [next(key for key in keys if key in table) for keys in (_FILE, ["summary"], _RECIPE) if table.keys() & keys]
    if len(used) > 1:
        raise InputError(
            f"{used[0]} and {used[1]} do not go together: give a file, a summary, or ranges for seeded data"
        )
    if table.keys() & _FILE and not table.keys() >= {"file", "x", "y"}:
        raise InputError("data from a file needs file, x and y")
    for key in table.keys() & _RECIPE.keys() - {"rows"}:
        ends = table[key]
        if len(ends) != 2 or any(type(end) not in _NUMBER for end in ends) or not -1e4 <= ends[0] <= ends[1] <= 1e4:
            raise InputError(f"{key} must be [lowest, highest], within ±10000")
    if not 4 <= table.get("rows", 5) <= 25:
        raise InputError("rows must be from 4 to 25")
    recipe: dict[str, Any] = {
        key: value if key == "rows" else tuple(value) for key, value in table.items() if key in _RECIPE
    }
    rest = {key: value for key, value in table.items() if key not in _RECIPE and key != "file"}
    return Source(folder / table["file"] if "file" in table else None, recipe=Recipe(**recipe), **rest)


def _problem_set(table: dict[str, Any], folder: Path) -> ProblemSet:
    if table.get("format") != FORMAT:
        found = f"format {table['format']!r} is not one that this release reads" if "format" in table else "no format"
        raise InputError(f"{found}; the file should begin with format = {FORMAT}")
    _check(table, _TOP | _TABLES)
    if not 0.5 <= table.get("level", 0.95) < 1:
        raise InputError("level must be a confidence level such as 0.95")
    if not 2 <= table.get("decimals", 3) <= 10:
        raise InputError("decimals must be from 2 to 10")
    if len(table.get("question", ())) > MOST_QUESTIONS:
        raise InputError(f"there are more than {MOST_QUESTIONS} questions")
    place, questions = "[data]", []
    try:
        source = _source(table.get("data", {}), folder)
        for number, each in enumerate(table.get("question", ()), 1):
            place = f"question {number}"
            questions.append(_question(each))
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
    rest = {key: value for key, value in table.items() if key in _TOP and key != "format"}
    if rest.get("notation", "").lower().endswith(".toml"):
        rest["notation"] = str(folder / rest["notation"])
    return ProblemSet(source, tuple(questions), **rest)


def read_problem_set(path: Path) -> ProblemSet:
    """Files that it names are found beside it."""
    try:
        return _problem_set(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: a TOML file must be saved as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        advice = "; put LaTeX in single quotes" * ("\\" in str(error))
        raise InputError(f"{path}: {error}{advice}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
