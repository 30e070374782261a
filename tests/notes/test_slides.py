"""Reading slides: overlays, a frame that is continued, and reminders of what is in force."""

import pytest

from derivations import check_text


def verdicts(text, name="slides.tex"):
    return [step.outcome for step in check_text(text, name=name).steps if step.verdict != "given"]


def test_a_slip_on_a_later_overlay_is_found():
    chain = r"""\begin{align*}
    \uncover<2->{\sum (x_i - \bar{x})^2} &\uncover<2->{{}= \sum (x_i - \bar{x}) x_i} \\
    &\uncover<3->{{}= \sum x_i^2 - \bar{x}^2} \tag*{\uncover<3->{multiply out}}
    \end{align*}"""
    assert verdicts(chain) == ["proved", "error"]


@pytest.mark.parametrize(
    ("title", "outcome"), [("Weights (continued)", "proved"), ("Weights (cont.)", "proved"), ("More", "conditional")]
)
def test_a_supposition_lasts_into_a_continued_frame(title, outcome):
    first = r"\begin{frame}{Weights} Suppose that $\sum a_i = 0$. \end{frame}"
    second = rf"\begin{{frame}}{{{title}}} Then $\sum a_i (x_i - \bar{{x}}) = \sum a_i x_i$. \end{{frame}}"
    assert verdicts(f"{first}\n{second}") == [outcome]


MODEL = r"\section{Model} Assume $y_i = \beta_0 + \beta_1 x_i + u_i$ with $E[u_i] = 0$. The $x_i$ are fixed."


@pytest.mark.parametrize("recalled", [r"y_i = \beta_0 + \beta_1 x_i + u_i", r"E[u_i] = 0"])
def test_a_reminder_does_not_cut_short_what_is_in_force(recalled):
    text = rf"{MODEL} \subsection{{One}} Recall ${recalled}$. \subsection{{Two}} Hence $E[\hat\beta_0] = \beta_0$."
    assert verdicts(text)[-1] == "proved"


def test_a_reminder_of_another_model_replaces_the_one_in_force():
    other = r"y_i = \beta_0 + \beta_1 x_i + \beta_2 z_i + u_i"
    text = rf"{MODEL} \subsection{{One}} Recall ${other}$. Hence $E[y_i] = \beta_0 + \beta_1 x_i$."
    assert verdicts(text)[-1] != "proved"
