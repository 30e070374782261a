"""Reading a problem set from its TOML file, with an error that names the place of each fault."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

from derivations.errors import InputError
from derivations.keys.estimators import PROPERTIES
from derivations.keys.line.topics import LINE_TOPICS
from derivations.keys.problem_set import DataSource, ProblemSet, QuestionSpec
from derivations.keys.variants import DataRanges
from numeric.data.typed_numbers import required

FORMAT = 1
MOST_QUESTIONS = 100

# For each key of a table, the types that its value may have.
_Schema: TypeAlias = Mapping[str, tuple[type, ...]]

_TEXT, _WHOLE, _NUMBER, _FLAG, _LIST, _TABLE = (str,), (int,), (int, float), (bool,), (list,), (dict,)
_TEXTS = (list, str)
_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a decimal",
    str: "text in quotes",
    list: "a list",
    dict: "a table",
}
_SETTINGS: _Schema = {
    **dict.fromkeys(("title", "course", "instructions", "notation"), _TEXT),
    "level": (float,),
    "decimals": _WHOLE,
    "seed": _WHOLE,
}
_TOP_KEYS: _Schema = {"format": _WHOLE, **_SETTINGS, "data": _TABLE, "question": _LIST}
_FILE_KEYS: _Schema = dict.fromkeys(("file", "sheet", "decimal"), _TEXT)
_RANGE_KEYS: _Schema = {"rows": _WHOLE, **dict.fromkeys(("x_range", "slope_range", "intercept_range"), _LIST)}
_DATA_KEYS: _Schema = {
    **_FILE_KEYS,
    **dict.fromkeys(("x", "y", "x_label", "y_label"), _TEXT),
    **_RANGE_KEYS,
    "summary": _TABLE,
}
_COMMON_KEYS: _Schema = {"points": _NUMBER, "title": _TEXT, "text": _TEXT, "rubric": _LIST}
_ALGEBRA_KEYS: _Schema = {"given": _TEXTS, "model": _TEXT, "lemmas": _FLAG}
_KEYS_BY_KIND: Mapping[str, _Schema] = {
    "ask": {"at": _NUMBER},
    "prove": _ALGEBRA_KEYS,
    "claim": {**_ALGEBRA_KEYS, "in_terms_of": _TEXTS},
    "estimator": {**_ALGEBRA_KEYS, "target": _TEXT, "find": _TEXTS, "in_terms_of": _TEXTS},
    "answer": {},
}
_LISTS_OF_TEXT = ("given", "rubric", "find", "in_terms_of")


def read_problem_set(path: Path) -> ProblemSet:
    """Return the problem set in a TOML file. Files that it names are found beside it. Raises InputError."""
    try:
        return _problem_set(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: a TOML file must be saved as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        advice = "; put LaTeX in single quotes" if "\\" in str(error) else ""
        raise InputError(f"{path}: {error}{advice}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _problem_set(table: dict[str, Any], folder: Path) -> ProblemSet:
    if table.get("format") != FORMAT:
        found = f"format {table['format']!r} is not one that this release reads" if "format" in table else "no format"
        raise InputError(f"{found}; the file should begin with format = {FORMAT}")
    _check_keys(table, _TOP_KEYS)
    if not 0.5 <= table.get("level", 0.95) < 1:
        raise InputError("level must be a confidence level such as 0.95")
    if not 2 <= table.get("decimals", 3) <= 10:
        raise InputError("decimals must be from 2 to 10")
    if len(table.get("question", ())) > MOST_QUESTIONS:
        raise InputError(f"there are more than {MOST_QUESTIONS} questions")
    place, questions = "[data]", []
    try:
        source = _data_source(table.get("data", {}), folder)
        for number, each in enumerate(table.get("question", ()), 1):
            place = f"question {number}"
            questions.append(_question(each))
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
    settings = {key: value for key, value in table.items() if key in _SETTINGS}
    if settings.get("notation", "").lower().endswith(".toml"):
        settings["notation"] = str(folder / settings["notation"])
    return ProblemSet(source, tuple(questions), **settings)


def _data_source(table: Mapping[str, Any], folder: Path) -> DataSource:
    _check_keys(table, _DATA_KEYS)
    groups = [[key for key in keys if key in table] for keys in (_FILE_KEYS, ["summary"], _RANGE_KEYS)]
    used = [keys[0] for keys in groups if keys]
    if len(used) > 1:
        raise InputError(
            f"{used[0]} and {used[1]} do not go together: give a file, a summary, or ranges for seeded data"
        )
    if table.keys() & _FILE_KEYS and not table.keys() >= {"file", "x", "y"}:
        raise InputError("data from a file needs file, x and y")
    fields = {key: value for key, value in table.items() if key not in _RANGE_KEYS}
    if "file" in fields:
        fields["file"] = folder / fields["file"]
    return DataSource(ranges=_data_ranges(table), **fields)


def _data_ranges(table: Mapping[str, Any]) -> DataRanges:
    rows = table.get("rows", DataRanges.rows)
    if not 4 <= rows <= 25:
        raise InputError("rows must be from 4 to 25")
    ranges = {key: tuple(table[key]) for key in _RANGE_KEYS if key in table and key != "rows"}
    for key, ends in ranges.items():
        if len(ends) != 2 or any(type(end) not in _NUMBER for end in ends) or not -1e4 <= ends[0] <= ends[1] <= 1e4:
            raise InputError(f"{key} must be [lowest, highest], within ±10000")
    return DataRanges(rows, **ranges)


def _question(table: Any) -> QuestionSpec:
    kinds = [kind for kind in _KEYS_BY_KIND if isinstance(table, dict) and kind in table]
    if len(kinds) != 1:
        raise InputError(f"it needs exactly one of {', '.join(_KEYS_BY_KIND)}")
    (kind,) = kinds
    _check_keys(table, {kind: _TEXT, **_COMMON_KEYS, **_KEYS_BY_KIND[kind]})
    fields = {key: value for key, value in table.items() if key != kind}
    fields |= {key: required(table[key], key) for key in ("points", "at") if key in table}
    fields |= {key: _texts(table[key]) for key in _LISTS_OF_TEXT if key in table}
    spec = QuestionSpec(kind, table[kind], **fields)
    if not 0 <= (spec.points or 0) <= 1000:
        raise InputError("points must be from 0 to 1000")
    for name in spec.find:
        _require_one_of(PROPERTIES, name, "property")
    if kind == "answer" and not spec.text.strip():
        raise InputError("a question with its own answer needs `text`, which is what the student is asked")
    if kind == "ask":
        _require_one_of([*LINE_TOPICS, "anscombe"], spec.subject, "question")
        if (spec.at is not None) != (spec.subject == "prediction"):
            raise InputError("a prediction needs `at`, the value of the regressor, and no other question takes it")
    return spec


def _texts(value: str | list[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _require_one_of(choices: Iterable[str], name: str, what: str) -> None:
    choices = list(choices)
    if name not in choices:
        near = get_close_matches(name.lower(), choices, 1)
        advice = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(choices)}"
        raise InputError(f"unknown {what} {name!r}; {advice}")


def _check_keys(table: Mapping[str, Any], schema: _Schema) -> None:
    """Raise InputError for an unknown key, or for a value of the wrong type."""
    for key, value in table.items():
        _require_one_of(schema, key, "key")
        if type(value) not in schema[key]:
            advice = "; each question is headed [[question]]" if key == "question" else ""
            raise InputError(f"{key} must be {' or '.join(_TYPE_NAMES[kind] for kind in schema[key])}{advice}")
        if key in _LISTS_OF_TEXT or isinstance(value, str):
            _check_texts(key, _texts(value))


def _check_texts(key: str, texts: Iterable[object]) -> None:
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"each item of {key} must be text in quotes")
        # In double quotes TOML reads the \b of \beta as a backspace, and the \t of \tilde as a tab.
        if any(sign in text for sign in "\b\f\t"):
            raise InputError(f"{key} holds a tab or a control character; put LaTeX in single quotes, as in '\\beta'")
