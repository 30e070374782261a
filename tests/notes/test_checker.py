from pathlib import Path

import pytest

from derivations.errors import InputError
from derivations.notes.checker import Plan, check_document
from derivations.notes.report import Findings, Options
from derivations.notes.sources.loading import from_text, load

SHARED = Path(__file__).parents[3] / "shared" / "notes"


def check(text: str, options: Options | None = None) -> Findings:
    return check_document(from_text(text, "notes.md"), options)


def verdicts(findings: Findings) -> list[str]:
    return [step.verdict for step in findings.steps]


def test_a_model_that_is_never_stated_is_reported_with_only_the_assumptions_needed() -> None:
    assumed = [fact.text for fact in check(r"$E[\hat\beta_1] = \beta_1$").assumed]
    assert assumed == ["the model yᵢ = β₀ + β₁ xᵢ + εᵢ", "E[εᵢ] = 0"]


def test_nothing_is_reported_as_assumed_that_the_text_states() -> None:
    text = r"Let $y_i = \alpha + \beta x_i + u_i$ with $E[u_i] = 0$. Then $E[\hat\beta] = \beta$."
    assert check(text).assumed == []


def test_a_hypothesis_is_shown_on_the_step_that_uses_it_and_on_no_other() -> None:
    _, special, general = check(r"If $\bar x = 0$, then $\hat\beta_0 = \bar y$ and $\sum e_i = 0$.").steps
    assert [(fact.kind, fact.text) for fact in special.uses] == [("hypothesis", "x̄ = 0")]
    assert general.uses == ()


def test_an_assumption_that_the_notes_lack_is_named() -> None:
    [step] = check(r"$Var(\sum Z_i) = \sum Var(Z_i)$").steps
    assert (step.code, step.reason) == ("needs-assumption", "it holds if the Zᵢ are uncorrelated")


def test_a_slip_in_a_definition_is_mended_there() -> None:
    step, _ = check("$\\hat\\beta_0 = \\sum g_i y_i$,\nwhere $g_i = 1/n + k_i \\bar x$.").steps
    assert step.fix and step.fix.edits[0].place.line == 2
    assert step.fix.tex == r"g_i = 1/n - k_i \bar x"


def test_each_meaning_comes_with_its_line_or_as_a_convention() -> None:
    meanings = check("Let $g_i = x_i - \\bar x$.\nSo $\\sum g_i^2 = S_{xx}$.").meanings
    assert {each.symbol: each.place and each.place.line for each in meanings} == {"gᵢ": 1, "Sxx": None}


def test_the_author_may_define_and_assume_in_comments() -> None:
    text = "<!-- betahat: define q = a + b -->\n<!-- betahat: assume a b = 0 -->\n$q^2 = a^2 + b^2$"
    assert verdicts(check(text)) == ["proved"]


def test_a_directive_that_cannot_be_read_is_a_step_of_its_own() -> None:
    assert verdicts(check("<!-- betahat: define q = (a -->\n$a = a$")) == ["unreadable", "proved"]


def test_an_option_that_cannot_be_read_is_an_error() -> None:
    with pytest.raises(InputError, match="no symbol alone"):
        check("$a = a$", Options(define=("a + b = c",)))


def test_a_named_model_or_notation_settles_the_reading() -> None:
    assert verdicts(check(r"$E[s^2] = \sigma^2$, $Var(\bar x) = \sigma^2/n$", Options(model="iid"))) == ["proved"] * 2
    assert verdicts(check(r"$E[SSR] = (n - 2)\sigma^2$", Options(notation="wooldridge"))) == ["proved"]


def test_parts_may_be_judged_in_any_order() -> None:
    text = "".join(
        f"# {k}\nLet $g = a + {k}$. $g - a = {k} = a - a + {k}$, $E[\\hat\\beta_1] = \\beta_1$\n" for k in range(30)
    )
    plan = Plan(from_text(text, "notes.md"), Options())
    backwards = {part: plan.judge(part) for part in reversed(range(plan.parts))}
    assert plan.parts > 1
    assert plan.report([backwards[part] for part in range(plan.parts)]) == check(text)


def test_a_step_that_is_too_large_costs_only_itself() -> None:
    assert verdicts(check("$(a+b+c)^{9999} = a + b + c$ and $a + a = 2a$")) == ["undecided", "proved"]


@pytest.mark.skipif(not SHARED.exists(), reason="other people's notes are not part of the project")
def test_two_sets_of_course_notes() -> None:
    properties, moments = (check_document(load([SHARED / f"ols-{name}.txt"])[0]) for name in ("properties", "moments"))
    assert set(verdicts(properties)) == {"proved", "given"}
    unproved = [(step.line, step.verdict) for step in moments.steps if step.verdict not in ("proved", "given")]
    assert unproved == [(27, "refuted"), (41, "undecided")]
