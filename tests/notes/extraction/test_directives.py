"""What the author says in comments and options, which turns guesses into statements."""

import pytest

from derivations.errors import InputError
from derivations.notes.checker import DocumentChecker
from derivations.notes.report import CheckOptions
from derivations.notes.sources.loading import from_text
from tests.notes.outcomes import LINE, expect, expect_last


def test_the_author_may_define_and_assume_in_comments():
    expect("<!-- betahat: define q = a + b -->\n<!-- betahat: assume a b = 0 -->\n$q^2 = a^2 + b^2$", "proved")


@pytest.mark.parametrize("directive", ["model simple", r"assume E[\varepsilon_i] = 0"])
def test_one_comment_turns_a_conditional_step_into_a_proved_one(directive):
    text = LINE + r"So $E[\hat\beta_1] = \beta_1$."
    expect_last(text, "conditional")
    expect_last(f"<!-- betahat: {directive} -->\n{text}", "proved")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (r"$Var(\hat\beta_1) = \sigma^2/S_{xx}$", {"model": "simple"}),
        (r"$E[s^2] = \sigma^2$", {"model": "iid"}),
        (r"$Var(\bar x) = \sigma^2/n$", {"model": "iid"}),
        (r"$E[SSR] = (n - 2)\sigma^2$", {"model": "simple", "notation": "wooldridge"}),
    ],
)
def test_a_named_model_and_notation_settle_the_reading(text, options):
    expect(text, "proved", **options)


def test_a_directive_that_cannot_be_read_is_a_step_of_its_own():
    assert expect("<!-- betahat: define q = (a -->\n$a = a$", "not-checked, proved")[0].verdict == "unreadable"


def test_an_option_that_cannot_be_read_is_bad_input():
    with pytest.raises(InputError, match="no symbol alone"):
        DocumentChecker(from_text("$a = a$", "notes.md"), CheckOptions(define=("a + b = c",)))


OWN_LETTERS = r"The model is $y_i = \beta_0 + \beta_1 x_i + u_i$. "


def test_a_named_model_completes_one_in_other_letters():
    expect(
        OWN_LETTERS + r"$$Var(\hat\beta_1) = \sigma^2/S_{xx}$$ $$E[\bar u] = 0$$",
        "given, proved, proved",
        model="simple",
    )


def test_a_named_model_yields_to_an_assumption_that_the_text_states():
    opening = OWN_LETTERS + r"Let $Var(u_i) = \sigma^2 x_i^2$. "
    expect_last(opening + r"$$Var(\hat\beta_1) = \sigma^2/S_{xx}$$", "warning or error", model="simple")
    right = r"$$Var(\hat\beta_1) = \sigma^2 \sum (x_i - \bar x)^2 x_i^2 / S_{xx}^2$$"
    expect_last(opening + right, "proved", model="simple")


def test_a_named_model_settles_what_unread_prose_puts_in_doubt():
    text = (
        r"Rozważamy model $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$, gdzie $E(\varepsilon_i) = 0$."
        r" Estymator jest nieobciążony, co łatwo pokazać: $$E[\hat\beta_1] = \beta_1$$"
    )
    expect_last(text, "conditional")
    expect_last(text, "proved", model="simple")


@pytest.mark.parametrize("sign", [r"\leqslant", r"\geqslant", r"\approx", r"\xrightarrow{p}"])
def test_a_skip_ends_at_the_next_formula_whatever_its_sign(sign):
    expect_last(f"<!-- betahat: skip -->\n$$a {sign} b$$\n\n$$2 + 2 = 5$$", "error")


def test_a_skip_passes_over_a_range_in_the_sentence():
    assert expect_last("<!-- betahat: skip -->\nFor $x \\in S$,\n$$2 + 2 = 5$$", "not-checked").code == "skipped"
