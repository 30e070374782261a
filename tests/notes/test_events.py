"""Steps about events, potential outcomes, densities and opaque pieces."""

from tests.notes.outcomes import cases, expect, expect_last

SWITCH = r"The dummy $D_i$ marks the treated, and $Y_i = D_i Y_{1i} + (1 - D_i) Y_{0i}$. "
EFFECTS = SWITCH + r"Let $p = P(D_i = 1)$, $a = E[Y_{1i} - Y_{0i} | D_i = 1]$ and $b = E[Y_{1i} - Y_{0i} | D_i = 0]$. "
GAP = r"E[Y_i | D_i = 1] - E[Y_i | D_i = 0]"
GIVEN_X = r"Assume $(Y_{0i}, Y_{1i}) \perp D_i \mid X_i$. "


@cases(
    {
        "effects of a typical unit": (EFFECTS + r"Then $$E[Y_{1i} - Y_{0i}] = p a + (1 - p) b$$", "proved"),
        "weights exchanged": (EFFECTS + r"Then $$E[Y_{1i} - Y_{0i}] = (1 - p) a + p b$$", "warning or error"),
        "assignment that is not stated": (SWITCH + rf"Then $${GAP} = E[Y_{{1i}} - Y_{{0i}}]$$", "conditional"),
        "assignment stated in words": (
            SWITCH
            + rf"Suppose $D_i$ is independent of $(Y_{{0i}}, Y_{{1i}})$. Then $${GAP} = E[Y_{{1i}} - Y_{{0i}}]$$",
            "proved",
        ),
        "independence given X is not independence": (
            SWITCH + GIVEN_X + rf"Then $${GAP} = E[Y_{{1i}} - Y_{{0i}}]$$",
            "not-checked",
        ),
        "independence given X": (SWITCH + GIVEN_X + r"Then $$E[Y_i | D_i = 1, X_i] = E[Y_{1i} | X_i]$$", "proved"),
        "a treatment with the letter of a weight": (r"$$E[y_i(1) | w_i = 1] = E[y_i(1)]$$", "conditional"),
        "customary names": (
            r"Thus $$E[Y | T = 1] - E[Y | T = 0] = ATT + E[Y^0 | T = 1] - E[Y^0 | T = 0]$$ for outcomes $Y^1$, $Y^0$.",
            "conditional",
        ),
        "a variable defined by words stays random": (
            r"Let $$z_i = \begin{cases} 1 & \text{if a man} \\ 0 & \text{if a woman} \end{cases}$$ "
            r"Then $$E[w_i | z_i = 1] = E[w_i | z_i = 0]$$",
            "conditional",
        ),
    }
)
def test_a_step_about_a_treatment_rests_on_what_the_text_states(text, expected):
    expect_last(text, expected)


@cases(
    {
        "Bayes": (r"$$P(A | B) = \frac{P(B | A) P(A)}{P(B)}$$", "proved"),
        "Bayes with its bar turned round": (r"$$P(A | B) = \frac{P(A | B) P(A)}{P(B)}$$", "warning or error"),
        "disjoint events": (r"$$P(A \cup B) = P(A) + P(B)$$", "conditional"),
        "a partition": (r"$$P(B) = \sum_{i=1}^k P(B | A_i) P(A_i)$$", "conditional"),
        "an equation for a probability": (r"$$P(A) = P(A)^2$$", "not-checked"),
        "a model for a probability": (r"$$P(y = 1 | x) = \frac{e^{b x}}{1 + e^{b x}}$$", "not-checked"),
        "one event inside another": (r"Since $B \subset A$, $$P(A \cap B^c) = P(A) - P(B)$$", "not-checked"),
        "ties": (r"$$P(X \ge c) = 1 - P(X \le c)$$", "conditional"),
        "symmetry": (r"$$P(\varepsilon > -a) = P(\varepsilon < a)$$", "conditional"),
        "two tails": (r"$$P(|Z| > c) = 2 P(Z > c)$$", "not-checked"),
        "a count": (r"$$P(X \ge 2) = 1 - P(X = 0) - P(X = 1)$$", "not-checked"),
        "a named density": (r"$$E[Y] = \int y f_Y(y) \, dy$$", "proved"),
        "a bare density": (r"$$E[Y] = \int y f(y) \, dy$$", "conditional"),
        "a density on part of the line": (r"$$E[X] = \int_0^\infty x f(x) \, dx$$", "not-checked"),
    }
)
def test_a_step_about_probabilities_names_what_it_needs(text, expected):
    expect(text, expected)


@cases(
    {
        "an optimum": (r"$$\max_b \sum (y_i - b)^2 = \max_b \sum (y_i^2 - 2 b y_i + b^2)$$", "proved"),
        "a slip beside a binomial": (r"$$\binom{n}{k} p (1-p) = \binom{n}{k} p + \binom{n}{k} p^2$$", "warning"),
        "a binomial worked out": (r"$$\binom{n}{2} = \frac{n (n - 1)}{2}$$", "not-checked"),
        "an integral worked out": (r"$$\int_0^\infty t e^{-t} \, dt = 1$$", "not-checked"),
        "an estimate under an integral": (
            r"$$\int_0^1 x \hat f(x) dx = \frac12 \int_0^1 \hat f(x) dx$$",
            "not-checked",
        ),
        "a Kronecker product transposed": (r"$$((A \otimes B) C)' = C' (A \otimes B)'$$", "proved"),
        "a Kronecker product moved": (r"$$C (A \otimes B) = (A \otimes B) C$$", "not-checked"),
    }
)
def test_the_algebra_round_an_opaque_piece_is_checked_and_its_value_is_not(text, expected):
    expect(text, expected)


def test_a_variable_that_is_summed_over_is_random_though_words_have_held_it_fixed():
    text = r"The sample is $X_i$. Here $X$ is fixed. $$E[E[Y \mid X]] = \sum_x E[Y \mid X = x] P(X = x)$$"
    expect(text, "proved")


def test_a_sum_over_a_group_is_a_sum_with_its_dummy():
    expect(r"$$\sum_{i: D_i = 1} Y_i = \sum_i D_i Y_i$$", "conditional")
    expect(r"$$\sum_{i: D_i = 0} Y_i = \sum_i D_i Y_i$$", "not-checked or warning")
