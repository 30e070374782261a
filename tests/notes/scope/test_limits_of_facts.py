"""A fact proves a step only where the text leaves it in force, and only as far as the text states it."""

from derivations import check_text
from tests.notes.outcomes import LINE, cases, expect_last

DENSITY = "Let $f(x) = 2x$ for $0 < x < 1$. "
NORMAL = r"Let $\epsilon_i \sim N(0, 1)$ be "
NORMAL_SUM = r" Then $\sum \epsilon_i \sim N(0, n)$."


@cases(
    {
        "otherwise": ("Suppose $a = 3$. Otherwise, $a + 1 = 4$.", "conditional"),
        "if not": ("Suppose $a = b$. If not, $a - b = 0$.", "conditional"),
        "in general": ("Suppose $X$ and $Y$ are independent. In general, $E[XY] = E[X]E[Y]$.", "conditional"),
        "dropped": ("Suppose $a = 3$. Now drop this assumption. Then $a + 1 = 4$.", "conditional"),
        "a second case": ("Case 1: suppose $a > 0$. Case 2: $a < 0$. Then $|a| = a$.", "conditional"),
        "an arbitrary letter": ("Suppose $a = 3$. Now let $a$ be arbitrary. Then $a + 1 = 4$.", "conditional"),
        "a freed definition": ("Let $y = x + c$. Now let $y$ be arbitrary. Then $y - x = c$.", "conditional"),
        "another arbitrary letter": ("Suppose $a = 3$. Let $b$ be arbitrary. Then $a + b = 3 + b$.", "proved"),
        "an earlier supposition": ("Let $a = 3$. Suppose $b = 1$. Otherwise, $a + 1 = 4$.", "proved"),
    }
)
def test_words_end_a_supposition(text, expected):
    expect_last(text, expected)


@cases(
    {
        "a unit": (r"Let $a = 3 \text{ million}$. Then $a + 1 = 4$.", "conditional"),
        "an operation": ("Let $a = b$ minus $c$. Then $a - b = 0$.", "conditional"),
        "a chance": ("Let $X = 1$ with probability $p$. Then $X + 1 = 2$.", "conditional"),
        "a group": (r"Let $w_i = 2a$ for women. Then $\sum w_i = 2na$.", "conditional"),
        "a condition on the data": (r"Let $w_i = 2a$ if $x_i > 0$. Then $\sum w_i = 2na$.", "conditional"),
        "a purpose": (r"Let $w_i = 2a$ for simplicity. Then $\sum w_i = 2na$.", "proved"),
    }
)
def test_words_after_a_formula_may_change_it(text, expected):
    expect_last(text, expected)


@cases(
    {
        "a point outside": (DENSITY + "Then $f(3) = 6$.", "conditional"),
        "a point inside": (DENSITY + "Then $f(1/2) = 1$.", "proved"),
        "a derivative outside": (DENSITY + "Then $f'(3) = 2$.", "conditional"),
        "a letter with a value": (DENSITY + "Let $a = 3$. Then $f(a) = 6$.", "conditional"),
        "through another function": (DENSITY + "Let $g(x) = f(x) + 1$. Then $g(3) = 7$.", "conditional"),
        "an integral beyond": (DENSITY + r"Then $\int_0^2 f(x) dx = 4$.", "conditional"),
        "an integral over the domain": (DENSITY + r"Then $\int_0^1 f(x) dx = 1$.", "proved"),
        "an integral up to a letter": (DENSITY + r"Then $\int_0^x f(t) dt = x^2$.", "proved"),
        "an interval": (r"Let $f(x) = 2x$ for $x \in [0, 1]$. Then $f(3) = 6$.", "conditional"),
        "an end of an interval": ("Let $f(x) = 2x$ on $[0, 1]$. Then $f(1) = 2$.", "proved"),
        "an adjective": ("Let $f(x) = 2x$ for positive $x$. Then $f(-3) = -6$.", "conditional"),
        "the whole line": (r"Let $f(x) = 2x$ for $x \in \mathbb{R}$. Then $f(3) = 6$.", "proved"),
    }
)
def test_a_formula_holds_on_its_domain(text, expected):
    expect_last(text, expected)


@cases(
    {
        "test data": (LINE + r"On test data, the residuals give $\sum x_i e_i = 0$.", "conditional"),
        "the training data again": (
            LINE + r"We keep some test data. On the training data, the residuals give $\sum e_i = 0$.",
            "proved",
        ),
        "uncorrelated normals": (NORMAL + "uncorrelated." + NORMAL_SUM, "conditional"),
        "independent normals": (NORMAL + "independent." + NORMAL_SUM, "proved"),
        "jointly normal": (NORMAL + "uncorrelated and jointly normal." + NORMAL_SUM, "proved"),
        "one normal member": (NORMAL + r"uncorrelated. Then $E[\epsilon_1^4] = 3$.", "proved"),
    }
)
def test_what_is_not_stated_of_the_data_is_a_guess(text, expected):
    expect_last(text, expected)


@cases(
    {
        "a derivative by a subscript": (r"We have $\partial(t y_t)/\partial t = y_t$.", "not-checked"),
        "the same, defined": (r"Let $b_\lambda = 2\lambda$. Then $\frac{d}{d\lambda} b_\lambda = 2$.", "proved"),
        "an entry of numbers": ("We have $(x+y)_1 = x+y$.", "not-checked"),
        "the same among matrices": ("Let $A'A = I$. We have $(x+y)_1 = x+y$.", "not-checked or warning"),
        "an underline": (r"We have $\underline{x} = x$.", "conditional"),
        "underlines throughout": (r"We have $\underline{x} + \underline{x} = 2\underline{x}$.", "proved"),
    }
)
def test_a_mark_is_not_dropped(text, expected):
    expect_last(text, expected)


def test_a_second_formula_for_the_authors_own_function_is_no_error():
    text = "- Squared error loss: $L(t, a) = (t - a)^2$\n- Absolute error loss: $L(t, a) = |t - a|$\n"
    assert check_text(text).steps[1].outcome != "error"
