"""Making one claim false never changes the model, or the meaning of a symbol, in another step."""

import re
from typing import NamedTuple

import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st

from derivations.notes.checker import DocumentChecker
from derivations.notes.facts import CHECKED_ROLES
from derivations.notes.report import CheckOptions
from derivations.notes.scope import StepScope
from derivations.notes.scope.step_scope import can_be_judged
from derivations.notes.sources.loading import from_text


class Topic(NamedTuple):
    """The ways to open a section, sentences that may follow, and claims that are true there."""

    openings: list[str]
    definitions: list[str]
    claims: list[str]


LINE = Topic(
    [
        r"The model is $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$.",
        r"Let $y_i = \beta_0 + \beta_1 x_i + u_i$, with $E[u_i] = 0$.",
        "We fit a straight line by least squares.",
    ],
    [
        r"Let $e_i = y_i - \hat y_i$.",
        r"Define $k_i = (x_i - \bar x)/S_{xx}$.",
        r"Write $S_{xx} = \sum (x_i - \bar x)^2$.",
        "We call the sum of squared residuals SSR.",
    ],
    [
        r"\hat\beta_1 = S_{xy}/S_{xx}",
        r"\hat\beta_0 = \bar y - \hat\beta_1 \bar x",
        r"\hat y_i = \hat\beta_0 + \hat\beta_1 x_i",
        r"S_{xx} = \sum x_i^2 - n \bar x^2",
        r"SSR = S_{yy} - \hat\beta_1^2 S_{xx}",
        r"E[SSR] = (n - 2) \sigma^2",
        r"E[y_i] = \beta_0 + \beta_1 x_i",
        r"Var(\hat\beta_1) = \sigma^2/S_{xx}",
        r"\sum k_i y_i = \hat\beta_1",
        r"\sum e_i = 0",
        r"R^2 = \hat\beta_1^2 S_{xx}/S_{yy}",
    ],
)
ORIGIN = Topic(
    [r"Now fit $y_i = \beta x_i + \varepsilon_i$.", r"Take the line through the origin, $y_i = \beta_1 x_i + u_i$."],
    [r"Let $e_i = y_i - \hat y_i$.", r"Put $w_i = x_i/\sum x_j^2$."],
    [
        r"\sum x_i \hat y_i = \sum x_i y_i",
        r"\sum e_i^2 = \sum y_i^2 - \sum \hat y_i^2",
        r"E[\sum e_i^2] = (n - 1) \sigma^2",
        r"\sum x_i e_i = 0",
    ],
)
DEVIATIONS = Topic(
    [r"Take $Y_i = \beta_1 + \beta_2 X_i + u_i$."],
    [r"Let $x_i = X_i - \bar X$ and $y_i = Y_i - \bar Y$."],
    [
        r"\hat\beta_2 = \sum x_i y_i / \sum x_i^2",
        r"\hat\beta_1 = \bar Y - \hat\beta_2 \bar X",
        r"\sum x_i^2 = \sum X_i^2 - n \bar X^2",
        r"Var(\hat\beta_2) = \sigma^2 / \sum x_i^2",
    ],
)
MATRIX = Topic(
    [r"The model is $y = X\beta + \varepsilon$.", r"Let $y = X\beta + u$, where $X$ is $n \times k$."],
    ["Define $H = X(X'X)^{-1}X'$.", "Let $M = I - H$.", r"Let $e = y - X\hat\beta$."],
    [
        r"\hat\beta = (X'X)^{-1} X' y",
        r"\hat y = H y",
        "e = (I - H) y",
        r"e'e = y'y - \hat\beta' X' y",
        r"Var(\hat\beta) = \sigma^2 (X'X)^{-1}",
        "X'e = 0",
    ],
)
SAMPLE = Topic(
    [r"Let $x_1, \dots, x_n$ be independent with mean $\mu$ and variance $\sigma^2$."],
    [r"Define $s^2 = \frac{1}{n - 1} \sum (x_i - \bar x)^2$.", r"Let $d_i = x_i - \mu$."],
    [
        r"Var(\bar x) = \sigma^2/n",
        r"E[\bar x^2] = \mu^2 + \sigma^2/n",
        r"E[s^2] = \sigma^2",
        r"\sum d_i = n \bar x - n \mu",
    ],
)
LEADS = ["So $${}$$", "We have ${}$.", "It follows that $${}$$", "Recall that ${}$.", "$${}$$"]
# Each is a pattern in the right side of a claim, and what a slip puts in its place.
SLIPS = {
    "a plus for a minus": (r" - ", " + "),
    "a minus for a plus": (r" \+ ", " - "),
    "a lost square": (r"\^2", ""),
    "a lost inverse": (r"\^\{-1\}", ""),
    "a lost hat": (r"\\hat ?", ""),
    "a lost bar": (r"\\bar (\w)", r"\1_i"),
    "a lost transpose": ("'", ""),
    "a lost factor": (r"\bn (?=\\)", ""),
    "a lost term": (r"^[^(){}]*? [-+] ", ""),
    "y for x": ("x", "y"),
    "a wrong number": (r"(?<=n - )\d", "3"),
    "a stray factor": (r"^(?!0)", "2 "),
    "a stray term": ("$", " + 1"),
}


def slips_in(claim: str) -> list[str]:
    left, right = claim.split(" = ")
    edited = (
        right[: found.start()] + found.expand(new) + right[found.end() :]
        for pattern, new in SLIPS.values()
        for found in re.finditer(pattern, right)
    )
    return [f"{left} = {each}" for each in edited]


@st.composite
def documents_with_a_slip(draw):
    """A document, the same with one claim made false, and the line of that claim."""
    lines, claims = [], {}
    for number in range(draw(st.integers(1, 3))):
        topic = draw(st.sampled_from([LINE, ORIGIN, DEVIATIONS, MATRIX, SAMPLE]))
        lines += [f"# Part {number}", "", draw(st.sampled_from(topic.openings)), ""]
        definitions = draw(st.lists(st.sampled_from(topic.definitions), max_size=3, unique=True))
        stated = draw(st.lists(st.sampled_from(topic.claims), min_size=2, max_size=4, unique=True))
        for each in draw(st.permutations(definitions + stated)):
            if each in stated:
                claims[len(lines)] = each
            lines += [
                draw(st.sampled_from(LEADS)).format(each) if each in stated else each,
                *draw(st.sampled_from([[], [""]])),
            ]
    at = draw(st.sampled_from(list(claims)))
    slipped = lines[at].replace(claims[at], draw(st.sampled_from(slips_in(claims[at]))))
    return "\n".join(lines), "\n".join([*lines[:at], slipped, *lines[at + 1 :]]), at + 1


def readings(document: str, but_for_line: int) -> dict:
    """The model and the meanings in each step, by its place."""
    plan = DocumentChecker(from_text(document, "notes.md"), CheckOptions())
    links = [link for link in plan.text.links if link.place.line != but_for_line and can_be_judged(link)]
    plain = {
        (link.place.line, link.place.column): StepScope(plan.text, plan.facts, link).plain_reading for link in links
    }
    return {place: (each.model, dict(each.setting.definitions)) for place, each in plain.items()}


def is_claim(document: str, line: int) -> bool:
    """Where no model is stated, a formula for the mean of the response states one, and is no claim."""
    plan = DocumentChecker(from_text(document, "notes.md"), CheckOptions())
    return all(plan.facts.roles[link.number] in CHECKED_ROLES for link in plan.text.links if link.place.line == line)


@settings(max_examples=5 * settings().max_examples)
@given(documents_with_a_slip())
def test_a_false_claim_changes_the_reading_of_no_other_step(case):
    sound, slipped, line = case
    assume(is_claim(sound, line))
    note(f"{sound}\n\nLine {line} becomes: {slipped.splitlines()[line - 1]}")
    assert readings(slipped, line) == readings(sound, line)


@pytest.mark.parametrize(
    ("old", "new"), [(r"\beta_0 + ", ""), (r"x_i - \bar x", r"x_i + \bar x")], ids=["the model", "a definition"]
)
def test_the_comparison_notices_an_edit_that_does_reach_other_steps(old, new):
    document = LINE.openings[0] + " Let $g_i = x_i - \\bar x$.\nSo $\\sum g_i y_i = \\hat\\beta_1 \\sum g_i^2$."
    assert readings(document.replace(old, new), 1) != readings(document, 1)
