"""What the steps around a false one change: whether it is a warning, and where its slip is reported."""

from tests.notes.outcomes import LINE, expect_last, steps_of

SOUND = r"$\sum (x_i - \bar x) = 0$, $\sum (y_i - \bar y) = 0$, $\sum x_i = n \bar x$ and $\sum y_i = n \bar y$. "
FOREIGN = r"$\sum x_i = q$, $\sum y_i = q^2$, $\sum x_i y_i = q^3$ and $\sum x_i^2 = q^4$. "
SLIP = r"$$\sum x_i y_i - n \bar x \bar y = \sum (x_i - \bar x) \sum (y_i^3 + x_i^3)$$"


def test_a_doubtful_step_among_confirmed_ones_is_a_warning():
    expect_last(LINE + SOUND + "Now suppose instead that the data are rescaled. " + SLIP, "warning")


def test_a_doubtful_step_among_unchecked_ones_is_not_checked():
    expect_last(LINE + SOUND + FOREIGN + "Now suppose instead that the data are rescaled. " + SLIP, "not-checked")


def test_a_warning_with_no_evidence_of_its_own_is_withheld_among_unchecked_steps():
    step = r"$$E[(U + V)^2] = E[U^2] + E[U V^3]$$"
    expect_last(step, "warning")
    expect_last(FOREIGN + step, "not-checked")


def test_wrong_arithmetic_with_values_put_in_is_withheld_among_unchecked_steps():
    step = r"With $a = 2.5$ and $b = 3.5$, we get $a b + 1 = 8.25$."
    expect_last(step, "warning")
    expect_last(FOREIGN + "\n\n" + step, "not-checked")


def test_a_warning_with_a_repair_stands_among_unchecked_steps():
    step = expect_last(
        FOREIGN + LINE + r"$$\beta_0 = \bar y - \hat\beta_1 \bar x$$ So $\hat\beta_0$ is known.", "warning"
    )
    assert step.fix.tex.startswith(r"\hat{\beta}_0")


def test_both_links_of_a_faulty_side_have_one_slip():
    text = r"With matrices $A'$ and $B$, $$[A B]_{11} = A^{-1} (A + B) - A B = I + A^{-1} B - A^{-1} B = I$$"
    steps = steps_of(text)
    assert [step.code for step in steps] == ["same-slip", "false-step", ""]
    assert steps[1].fix.message == "with A^{-1} for the third A, the step is proved"
