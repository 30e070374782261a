"""What the tests of the reader share: the openings of their documents, and a way to state the expected outcomes."""

import pytest

from derivations import check_text
from derivations.notes.report import INTERNAL_ERROR, CheckedStep

LINE = r"The model is $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$. "
MATRIX = r"The model is $y = X\beta + \varepsilon$. "
# The line, with every textbook assumption stated.
CLASSICAL = (
    LINE + r"Assume $E[\varepsilon_i] = 0$, $Var(\varepsilon_i) = \sigma^2$, and that the errors are uncorrelated. "
)
OUTCOMES = {"given", "proved", "conditional", "warning", "error", "not-checked"}


def steps_of(text: str, **options) -> list[CheckedStep]:
    """The steps of a Markdown document. An internal error fails the test, where it could pass for "not-checked"."""
    report = check_text(text, **options)
    faults = [step.reason for step in report.steps if step.code == INTERNAL_ERROR]
    faults += [problem.message for problem in report.problems if problem.code == INTERNAL_ERROR]
    assert not faults
    return report.steps


def _compare(steps: list[CheckedStep], expected: str) -> None:
    allowed = [each.split(" or ") for each in expected.split(", ") if each]
    assert OUTCOMES.issuperset(word for words in allowed for word in words)
    if len(steps) != len(allowed) or any(step.outcome not in words for step, words in zip(steps, allowed, strict=True)):
        found = "".join(f"\n  {step.outcome}: {step.text}  {step.reason}" for step in steps)
        pytest.fail(f"expected {expected or 'no step'}; found:{found}", pytrace=False)


def expect(text: str, expected: str, **options) -> list[CheckedStep]:
    """Require an outcome for each relation sign, in order, as in "given, proved, warning or error"."""
    steps = steps_of(text, **options)
    _compare(steps, expected)
    return steps


def expect_last(text: str, expected: str, **options) -> CheckedStep:
    """Require an outcome for the last relation sign."""
    steps = steps_of(text, **options)
    _compare(steps[-1:], expected)
    return steps[-1]


def cases(table: dict[str, tuple[str, str]]) -> pytest.MarkDecorator:
    """Run a test on each text of a table and its expected outcomes, under the name that the table gives it."""
    return pytest.mark.parametrize(("text", "expected"), table.values(), ids=table)
