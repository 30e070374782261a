"""Reading a notation from TOML: one of the presets, or a user's own file."""

import re
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from derivations.errors import InputError
from derivations.terms.notation.assumptions import CLASSICAL_ASSUMPTIONS, AssumptionName, AssumptionNames
from derivations.terms.notation.table import DEVIATIONS, ROLES, SUMS, Notation
from derivations.terms.printing import DEFAULT_STYLE, PrintStyle
from derivations.terms.printing.names import CHARACTERS, canonical_name
from derivations.terms.printing.writer import SAMPLE_SIZES

FORMAT = 1
PRESETS = ("default", "wooldridge", "gujarati", "kutner", "weisberg", "deviations", "conditional")
_KEYS = ("format", "based_on", "residual_is", "condition_on", "indices", "moments", "symbols", "assumptions")
_RESIDUALS = ("observed - fitted", "fitted - observed")
_MOMENTS = ("brackets", "braces")
_LONGEST_LABEL, _LONGEST_TITLE = 24, 80
# Other letters are too often a size, a count of regressors or a coefficient.
_INDICES = "ijlrst"
_LETTER = r"[A-Za-z]+|" + "|".join(re.escape(name) for name, sign in CHARACTERS.items() if sign.isalpha())
_SCRIPT = rf"\{{(?:{_LETTER}|[\d#*, ])++\}}"
_SYMBOL = re.compile(rf"(?:{_LETTER}|\\(?:hat|tilde|check|breve|dot)\{{(?:{_LETTER})\}})(_{_SCRIPT})?(\^{_SCRIPT})?")


def notation(source: str | Path | Notation = "default") -> Notation:
    """Return the preset of this name, or the notation in this TOML file. Raises InputError if it cannot be read.

    A preset's name may be in any case. A `Notation` is returned as it is.
    """
    if isinstance(source, Notation):
        return source
    if str(source).lower() in PRESETS:
        return _preset(str(source).lower())
    path = Path(source)
    if path.suffix.lower() != ".toml" and not path.is_file():
        raise InputError(f"there is no notation {str(source)!r}; give a .toml file or one of {', '.join(PRESETS)}")
    return _read(path)


@cache
def _preset(name: str) -> Notation:
    return _read(Path(__file__).with_name("presets") / f"{name}.toml")


def _read(path: Path) -> Notation:
    try:
        return _notation(path.stem, tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: a TOML file must be saved as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}; put LaTeX in single quotes, as in slope = '\\beta_2'") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _notation(name: str, table: dict[str, Any]) -> Notation:
    """Check the contents of a notation file, and build the notation."""
    if table.get("format") != FORMAT:
        found = f"format {table['format']!r} is not one that this release reads" if "format" in table else "no format"
        raise InputError(f"{found}; the file should begin with format = {FORMAT}")
    for key in table:
        _choose("key", key, _KEYS)
    base = _preset(_choose("preset", table["based_on"], PRESETS)) if "based_on" in table else Notation()
    typed = table.get("symbols", {})
    if not isinstance(typed, dict):
        raise InputError("symbols must be a table, headed [symbols]")
    moments = _choose("moments", table.get("moments", "braces" if base.style.braces else "brackets"), _MOMENTS)
    style = PrintStyle(_indices(table.get("indices", [*base.style.indices])), moments == "braces")
    symbols = {**base.symbols}
    for role, written in typed.items():
        symbols[_choose("role", role, [*ROLES, *DEVIATIONS])] = _symbol(role, written, style.indices)
    _distinct({role: symbols.get(role) or ROLES.get(role, "") for role in [*ROLES, *DEVIATIONS]})
    _choose("sample_size", symbols.get("sample_size", "n"), SAMPLE_SIZES)
    base_residual = _RESIDUALS[1] if base.fitted_minus_observed else _RESIDUALS[0]
    residual = _choose("residual_is", table.get("residual_is", base_residual), _RESIDUALS)
    condition = _symbol("condition_on", table.get("condition_on", base.condition), style.indices)
    names = _assumption_names(table["assumptions"]) if "assumptions" in table else base.assumption_names
    return Notation(name, symbols, residual == _RESIDUALS[1], condition, style, names)


def _assumption_names(table: object) -> AssumptionNames:
    """Return the names in an [assumptions] table, and in its [assumptions.multiple]."""
    if not isinstance(table, dict) or not isinstance(table.get("multiple", {}), dict):
        raise InputError("assumptions must be a table, headed [assumptions] or [assumptions.multiple]")
    usual = _named_assumptions({key: value for key, value in table.items() if key != "multiple"})
    multiple = _named_assumptions(table.get("multiple", {}))
    return AssumptionNames(usual, multiple)


def _named_assumptions(table: dict[str, Any]) -> dict[str, AssumptionName]:
    return {
        _choose("assumption", key, CLASSICAL_ASSUMPTIONS): _assumption_name(key, written)
        for key, written in table.items()
    }


def _assumption_name(key: str, written: object) -> AssumptionName:
    parts = written if isinstance(written, dict) else {"label": written}
    for part in parts:
        _choose(f"part of {key}", part, ("label", "title"))
    label, title = parts.get("label"), parts.get("title", "")
    if not isinstance(label, str) or not isinstance(title, str) or not label.strip():
        raise InputError(f"{key} must be a label, as in 'SLR.4', or {{ label = 'SLR.4', title = 'zero mean' }}")
    if len(label) > _LONGEST_LABEL or len(title) > _LONGEST_TITLE:
        raise InputError(f"{key}: a label has at most {_LONGEST_LABEL} characters, and a title {_LONGEST_TITLE}")
    if re.fullmatch(r"G?\d+", label.strip()):
        raise InputError(
            f"{key}: labels such as {label!r} number the results and the givens; try 'A{label.strip('G ')}'"
        )
    return AssumptionName(label.strip(), title.strip())


def _indices(letters: object) -> str:
    if not isinstance(letters, list) or len(letters) != 2 or letters[0] == letters[1]:
        raise InputError("indices must be two different letters, as in indices = ['t', 's']")
    return "".join(_choose("index", letter, _INDICES) for letter in letters)


def _choose(what: str, value: object, choices: Iterable[str]) -> str:
    """Return the value if it is one of the choices. Otherwise raise InputError, with the nearest choice."""
    choices = list(choices)
    if isinstance(value, str) and value in choices:
        return value
    near = get_close_matches(str(value).lower(), choices, 1)
    advice = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(map(repr, choices))}"
    raise InputError(f"unknown {what} {value!r}; {advice}")


def _symbol(role: str, written: object, indices: str) -> str:
    """Return the canonical name of the symbol typed for a role, with # for its indices. Raises InputError."""
    if not isinstance(written, str) or not written.isprintable():
        # In double quotes TOML reads the \b of \beta as a backspace.
        raise InputError(f"{role} must be LaTeX in single quotes, as in '\\beta_2'")
    if not written and role in (*SUMS, *DEVIATIONS, "condition_on"):
        return ""
    slots = indices[: ROLES.get(DEVIATIONS.get(role, role), "").count("#")]
    name = canonical_name(written) if len(written) < 100 and written.count("{") == written.count("}") else ""
    if slots:
        typed = "|".join(",?".join(letters[: len(slots)]) for letters in (indices, DEFAULT_STYLE.indices))
        name = re.sub(rf"(_\{{[^}}]*?),?(?:{typed})(?=[\d,]*\}})", rf"\1{'#' * len(slots)}", name, count=1)
    if not _SYMBOL.fullmatch(name) or "#" in written:
        raise InputError(f"{role} = '{written}' is not one symbol, such as b_1, \\hat{{u}}_i or SST_x")
    if name.count("#") != len(slots):
        raise InputError(f"{role} = '{written}' needs the subscript {slots}, as in z_{{{slots}}}")
    if name.endswith("^{2}"):
        raise InputError(f"{role} = '{written}' is a square; give the symbol alone, and it is squared where needed")
    return name


def _distinct(symbols: dict[str, str]) -> None:
    """Raise InputError if two roles share a symbol."""
    roles: dict[str, str] = {}
    for role, name in symbols.items():
        if name and roles.setdefault(name, role) != role:
            raise InputError(f"{roles[name]} and {role} are both {name.replace('#', 'i')}; give one another symbol")
