"""Scripts in R, Stata and Python that reproduce a key's output from the data that students have.

Each script builds every regressor as a column of its own, so that all three give the same coefficients in the same
order. Only the names and labels of a `Handout` reach the code, and those hold no sign that means anything in it.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from derivations.document import Block, Code, Heading, Paragraph
from derivations.keys.handout import Handout, distinct_names, identifier, is_plain_number
from derivations.keys.phrases import in_a_list
from derivations.keys.problem_set import QuestionSpec
from derivations.keys.regression.languages import PYTHON, STATA, R, ScriptLanguage
from derivations.keys.regression.restrictions import Restriction
from numeric.fitting.formula import Factor, Transform, Variable
from numeric.fitting.result import Fit

_WIDTH = 84
# Stands for a space at which a line may not be broken.
_GLUE = "\0"


@dataclass(frozen=True)
class Combination:
    """A request that the key's scripts estimate a linear combination of coefficients, with its standard error.

    `restriction` has the weights and the value to subtract, and `number` is the question that needs it.
    """

    number: int
    restriction: Restriction


@dataclass(frozen=True)
class JointTest:
    """A request that the key's scripts make a joint F test of these linear restrictions, for question `number`."""

    number: int
    restrictions: Sequence[Restriction]


@dataclass(frozen=True)
class Analysis:
    """One regression that the answer key's R, Stata and Python scripts must reproduce.

    `fit` is the regression, and `numbers` are those of the questions about it. `commands` are the linear combinations
    and joint tests to run after it. For a one-way ANOVA, `groups` names the column by which to summarise the response.
    """

    numbers: Sequence[int]
    fit: Fit
    commands: Sequence[Combination | JointTest] = ()
    # For an analysis of variance, the column of the groups.
    groups: str = ""
    # The levels at which the questions need the coefficients' intervals. With none, they are printed at the fit's.
    levels: Sequence[float] = ()


def interval_levels(specs: Iterable[QuestionSpec], fit: Fit) -> list[float]:
    """Return the different levels at which these questions on a fit ask for intervals of its coefficients."""
    asking = [spec for spec in specs if spec.subject in ("interval", "blanks", "output")]
    return list(dict.fromkeys(spec.level or fit.level for spec in asking))


def code_appendix(analyses: Sequence[Analysis], handout: Handout) -> list[Block]:
    """Return the section of a key with scripts in R, Stata and Python that read the handout and run these analyses."""
    note = (
        f"Each script reads {handout.file_name} from the working folder. The p-values of t that they print are "
        "two-sided. R needs the packages car, lmtest and sandwich, and Python needs statsmodels."
    )
    blocks: list[Block] = [Heading("Code that reproduces the output", room=16), Paragraph(note)]
    for language in (R, STATA, PYTHON):
        script = _Script(language, handout, analyses)
        blocks += [Heading(language.name, 2, room=10), Code(language.name.lower(), script.text())]
    return blocks


def _number(value: Fraction | float) -> str:
    return f"{float(value):.10g}"


def _level_fields(level: float) -> dict[str, str]:
    return {"level": _number(level), "percent": _number(100 * level), "alpha": _number(1 - level)}


class _Script:
    """Writes the analyses in one language."""

    def __init__(self, language: ScriptLanguage, handout: Handout, analyses: Sequence[Analysis]) -> None:
        self._language, self._handout = language, handout
        self._analyses = sorted(analyses, key=lambda analysis: analysis.numbers[0])
        models = [analysis.fit.model for analysis in self._analyses]
        self._made = {
            each.name: each for model in models for each in (model.response, *model.regressors) if not each.is_plain
        }
        self._levels = {column: levels for model in models for column, levels in model.levels.items()}
        self._names = {**handout.names, **distinct_names(self._made, identifier, list(handout.names.values()))}

    def text(self) -> str:
        """Return the whole script."""
        language = self._language
        lines = language.opening.format(file=self._handout.file_name).split("\n")
        for name, variable in self._made.items():
            lines.append(language.assignment.format(name=self._names[name], value=self._value(variable)))
        for analysis in self._analyses:
            lines += ["", *self._analysis(analysis)]
        return "\n".join(map(self._wrapped, lines))

    def _wrapped(self, line: str) -> str:
        """The statement on several lines if it is long."""
        if len(line) <= _WIDTH or line.startswith(self._language.comment):
            return line
        if self._language is PYTHON and line.startswith("d["):
            name, _, value = line.partition(" = ")
            line = f"{name} = ({value})"
        # A break may follow any space, except that text in quotes is broken only in a formula for Python.
        glued = re.sub(r'"[^"~]*"', lambda quoted: quoted[0].replace(" ", _GLUE), line)
        glued = re.sub(r" (?=[-+*~=<%])", _GLUE, glued) if self._language is R else glued
        pieces = textwrap.wrap(glued, _WIDTH - 4, break_long_words=False, break_on_hyphens=False)
        text = pieces[0]
        for piece in pieces[1:]:
            is_in_quotes = text.count('"') % 2 == 1
            text += f' "\n    "{piece}' if is_in_quotes else f"{self._language.continuation}\n    {piece}"
        return text.replace(_GLUE, " ")

    def _value(self, variable: Variable) -> str:
        return " * ".join(map(self._factor, variable.factors))

    def _factor(self, factor: Factor) -> str:
        language = self._language
        column = language.column.format(name=self._names[factor.column])
        if factor.level:
            label = self._handout.labels.get(factor.level, factor.level)
            is_numeric = all(map(is_plain_number, self._levels[factor.column]))
            return language.indicator.format(column=column, level=label if is_numeric else f'"{label}"')
        if factor.transform is not Transform.NONE:
            column = language.function.format(function=factor.transform.value, argument=column)
        return column if factor.power == 1 else f"{column}{language.power}{factor.power}"

    def _analysis(self, analysis: Analysis) -> Iterator[str]:
        language, fit = self._language, analysis.fit
        names: dict[int | None, str] = {None: language.intercept} if fit.design.intercept else {}
        slopes = [self._names[variable.name] for variable in fit.model.regressors]
        names |= enumerate(slopes)
        ending, options = ("", "") if fit.design.intercept else language.no_intercept
        level, *other_levels = analysis.levels or [fit.level]
        fields = _level_fields(level) | {
            "y": self._names[fit.design.response],
            "xs": language.joint.join(slopes) + ending,
            "options": options,
        }
        noun = "Questions" if analysis.numbers[1:] else "Question"
        yield f"{language.comment} {noun} {in_a_list(map(str, analysis.numbers))}"
        yield from (language.robust_fit if fit.robust else language.fit).format(**fields).split("\n")
        yield from (language.intervals.format(**_level_fields(each)) for each in other_levels)
        if analysis.groups:
            yield language.group_summary.format(y=fields["y"], by=self._names[analysis.groups])
        for command in analysis.commands:
            yield f"{language.comment} Question {command.number}"
            if isinstance(command, Combination):
                parts = _level_fields(fit.level) | _parts(command.restriction, names)
                yield from language.combination.format(**parts).split("\n")
            else:
                each = [language.restriction.format(**_parts(one, names)) for one in command.restrictions]
                yield language.joint_test.format(restrictions=language.restriction_joint.join(each))


def _parts(restriction: Restriction, names: Mapping[int | None, str]) -> dict[str, str]:
    """The ways in which code writes a restriction: its weights, its sum, its value, and "less its value"."""
    summands = [
        ("- " if weight < 0 else "+ ") + ("" if abs(weight) == 1 else f"{_number(abs(weight))}*") + names[place]
        for place, weight in restriction.weights.items()
    ]
    value = restriction.value
    return {
        "weights": ", ".join(_number(restriction.weights.get(place, 0)) for place in names),
        "sum": " ".join(summands).removeprefix("+ "),
        "value": _number(value),
        "less": f" {'-' if value > 0 else '+'} {_number(abs(value))}" if value else "",
    }
