"""Reading a problem set from its TOML file, with an error that names the place of each fault."""

import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

from derivations.errors import InputError
from derivations.keys.calculation.inference import ALTERNATIVES
from derivations.keys.estimators import PROPERTIES
from derivations.keys.line.topics import LINE_TOPICS
from derivations.keys.problem_set import DataSource, ProblemSet, QuestionSpec
from derivations.keys.regression.blanks import BLANKS
from derivations.keys.regression.topics import REGRESSION_TOPICS
from derivations.keys.variants import DataRanges
from derivations.terms.models import MODELS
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
_MODEL_KEYS: _Schema = {"x": _TEXTS, "y": _TEXT, **dict.fromkeys(("intercept", "robust", "by_hand"), _FLAG)}
_DATA_KEYS: _Schema = {
    **_FILE_KEYS,
    **_MODEL_KEYS,
    "sample": _WHOLE,
    **dict.fromkeys(("x_label", "y_label"), _TEXT),
    **dict.fromkeys(("labels", "units"), _TABLE),
    **_RANGE_KEYS,
    "summary": _TABLE,
}
_COMMON_KEYS: _Schema = {"points": _NUMBER, "title": _TEXT, "text": _TEXT, "rubric": _LIST}
_ALGEBRA_KEYS: _Schema = {"given": _TEXTS, "model": _TEXT, "lemmas": _FLAG}
# The keys that only some values of `ask` take: the types of each, and those values.
_TOPIC_KEYS: Mapping[str, tuple[tuple[type, ...], tuple[str, ...]]] = {
    "of": (_TEXTS, ("interpret", "effect", "turning-point", "test", "interval", "f-test", "output")),
    "value": (_NUMBER, ("test",)),
    "alternative": (_TEXT, ("test",)),
    "level": ((float,), ("test", "interval", "f-test", "one-way-anova")),
    "restrictions": (_TEXTS, ("f-test",)),
    "at": ((int, float, dict), ("prediction", "effect")),
    "by": (_TEXT, ("one-way-anova",)),
    "blanks": (_TEXTS, ("blanks",)),
}
_KEYS_BY_KIND: Mapping[str, _Schema] = {
    "ask": {**_MODEL_KEYS, "explain": _FLAG, **{key: types for key, (types, _) in _TOPIC_KEYS.items()}},
    "prove": _ALGEBRA_KEYS,
    "claim": {**_ALGEBRA_KEYS, "in_terms_of": _TEXTS},
    "estimator": {**_ALGEBRA_KEYS, "target": _TEXT, "find": _TEXTS, "in_terms_of": _TEXTS},
    "answer": {},
}
_LISTS_OF_TEXT = ("given", "rubric", "find", "in_terms_of", "x", "of", "restrictions", "blanks")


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
    _check_level(table)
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
    if table.keys() & _FILE_KEYS and "file" not in table:
        raise InputError("sheet and decimal go with a file")
    if table.get("sample", 3) < 3:
        raise InputError("sample must be at least 3")
    for key in table.keys() & {"labels", "units"}:
        _check_texts(key, table[key].values())
    fields = {key: value for key, value in table.items() if key not in _RANGE_KEYS}
    fields["x"] = _texts(table.get("x", []))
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
    fields |= {key: required(table[key], key) for key in ("points", "value") if key in table}
    if "at" in table:
        fields["at"] = _point(table["at"])
    fields |= {key: _texts(table[key]) for key in _LISTS_OF_TEXT if key in table}
    spec = QuestionSpec(kind, table[kind], **fields)
    if not 0 <= (spec.points or 0) <= 1000:
        raise InputError("points must be from 0 to 1000")
    if spec.model not in MODELS:
        raise InputError(
            f"there is no model {spec.model!r}; choose one of {', '.join(MODELS)}. "
            "An equation of your own goes in `given`, as in given = ['y_i = \\beta x_i + \\varepsilon_i']"
        )
    for name in spec.find:
        _require_one_of(PROPERTIES, name, "property")
    if kind == "answer" and not spec.text.strip():
        raise InputError("a question with its own answer needs `text`, which is what the student is asked")
    if kind == "ask":
        _check_numerical_question(spec, table)
    return spec


def _check_numerical_question(spec: QuestionSpec, table: Mapping[str, Any]) -> None:
    topics = dict.fromkeys([*LINE_TOPICS, *REGRESSION_TOPICS, "one-way-anova", "anscombe"])
    _require_one_of(topics, spec.subject, "question")
    for key, (_, takers) in _TOPIC_KEYS.items():
        if key in table and spec.subject not in takers:
            raise InputError(f"{spec.subject!r} takes no `{key}`; that goes with {', '.join(map(repr, takers))}")
    if spec.subject in ("prediction", "effect") and spec.at is None:
        raise InputError(f"{spec.subject!r} needs `at`: the regressor's value, or a table of the columns' values")
    if spec.subject == "one-way-anova" and (not spec.by or table.keys() & _MODEL_KEYS.keys() - {"y"}):
        raise InputError("'one-way-anova' needs `by`, the column of the groups, and takes no model but `y`")
    _check_level(table)
    _require_one_of(ALTERNATIVES, spec.alternative, "alternative")
    for name in spec.blanks:
        _require_one_of(BLANKS, name, "blank")


def _check_level(table: Mapping[str, Any]) -> None:
    if not 0.5 <= table.get("level", 0.95) < 1:
        raise InputError("level must be a confidence level such as 0.95, which makes a test one at 5%")


def _point(at: float | Mapping[str, Any]) -> Mapping[str, str] | tuple[str, ...]:
    if not isinstance(at, Mapping):
        return (str(at),)
    if any(type(value) not in (int, float, str) for value in at.values()):
        raise InputError("each value of `at` must be a number, or a category's level in quotes")
    return {name: str(value) for name, value in at.items()}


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
