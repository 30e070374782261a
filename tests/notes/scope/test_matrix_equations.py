"""Steps that use a system of equations, the stated size of a matrix, or a letter that has been put to a new use."""

from tests.notes.outcomes import MATRIX, cases, expect_last

UNCONFIRMED = "not-checked or warning or error"


def matrix(entries: str) -> str:
    return r"\begin{pmatrix}" + entries + r"\end{pmatrix}"


NUMBERS, UNKNOWNS, SUMS = matrix(r"1 & 2 \\ 3 & 5"), matrix(r"a \\ b"), matrix(r"4 \\ 7")
SYSTEM = f"We have $${NUMBERS} {UNKNOWNS} = {SUMS}$$ Then "
BORDERED, SOLVED, DATA = matrix(r"X'X & R' \\ R & O"), matrix(r"b \\ w"), matrix(r"X'y \\ r")
HATTED = matrix(r"\hat b \\ \hat w")
IN_BLOCKS = f"We have $${BORDERED} {SOLVED} = {DATA}$$ Then "
INVERSES = "We have $$" + matrix(r"A & B \\ C & D") + matrix(r"F & G \\ J & K") + " = I_m$$ Then "


@cases(
    {
        "a system is solved by the inverse": (SYSTEM + f"$${UNKNOWNS} = {NUMBERS}^{{-1}} {SUMS}$$", "conditional"),
        "the inverse is forgotten": (SYSTEM + f"$${UNKNOWNS} = {NUMBERS} {SUMS}$$", UNCONFIRMED),
        "the inverse is transposed": (SYSTEM + f"$${UNKNOWNS} = ({NUMBERS}')^{{-1}} {SUMS}$$", UNCONFIRMED),
        "a system in blocks is solved": (IN_BLOCKS + f"$${SOLVED} = {BORDERED}^{{-1}} {DATA}$$", "conditional"),
        "its first row": (IN_BLOCKS + "$$X'X b = X'y - R'w$$", "conditional"),
        "its first row with a wrong sign": (IN_BLOCKS + "$$X'X b = X'y + R'w$$", UNCONFIRMED),
        "it holds at its solution": (IN_BLOCKS + f"$$c' {BORDERED} {HATTED} = c' {DATA}$$", "conditional"),
        "a model does not hold at the estimate": (MATRIX + r"Then $c'y = c'X\hat\beta + c'\varepsilon$.", UNCONFIRMED),
        "a block of the identity": (INVERSES + "$$AF + BJ = I_k$$", "conditional"),
        "a block off its diagonal": (INVERSES + r"$$AG + BK = \mathbf{O}$$", "conditional"),
        "a block in the wrong order": (INVERSES + "$$FA + BJ = I_k$$", UNCONFIRMED),
        "a chain is used under an expectation": (
            "We have $a'u = b'v = c'w + d'z$. So $E(a'u) = E(c'w + d'z)$.",
            "conditional",
        ),
        "a term is lost under it": ("We have $a'u = b'v = c'w + d'z$. So $E(a'u) = E(c'w)$.", UNCONFIRMED),
        "an equation is not differentiated": (
            r"We have $A'b = C'b$. So $\frac{\partial}{\partial b} c'A'b = \frac{\partial}{\partial b} c'C'b$.",
            UNCONFIRMED,
        ),
    }
)
def test_a_step_follows_from_an_equation_between_matrices(text, expected):
    expect_last(text, expected)


TRACE = r" Then $\operatorname{tr}((RR')^{-1}RR') = %s$."


@cases(
    {
        "the size follows the matrix": (r"The matrix $R$ is $m \times k$." + TRACE % "m", "proved"),
        "the size comes first": (r"Take an $m \times k$ matrix $R$." + TRACE % "m", "proved"),
        "the size is that of a set": (r"Take $R \in \mathbb{R}^{m \times k}$." + TRACE % "m", "proved"),
        "the columns are counted": (r"The matrix $R$ is $m \times k$." + TRACE % "k", UNCONFIRMED),
        "no size is given": (TRACE % "m", UNCONFIRMED),
        "the size may be another's": (r"Of $Q$ and $R$, one is $m \times k$." + TRACE % "m", UNCONFIRMED),
    }
)
def test_a_matrix_has_the_size_that_the_text_gives_it(text, expected):
    expect_last(text, expected)


ELSEWHERE = MATRIX + "Let $A = X'y$.\n\n# Next\n\nThen "


@cases(
    {
        "a letter is used anew": (ELSEWHERE + r"$\det(I + AB)  + \det(A) = \det(I + BA) + \det(A')$.", "proved"),
        "a false step in such letters": (ELSEWHERE + r"$\det(A + B) = \det(A) + \det(B)$.", UNCONFIRMED),
        "a variance commutes": (MATRIX + "Then $S_R^2 a'(X'X)^{-1}a = a'S_R^2(X'X)^{-1}a$.", "proved"),
        "bold capitals do not": (
            r"With $\mathbf{X}^\top$, $\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}$.",
            UNCONFIRMED,
        ),
        "a vector of capitals": (r"Then $\mathbf{y}'\mathbf{y} = \sum Y_i^2$.", "conditional"),
        "a wrong sum of them": (r"Then $\mathbf{y}'\mathbf{y} = \sum Y_i$.", UNCONFIRMED),
        "an O that multiplies is no zero": (r"Then $\mathbf{O}^\top \mathbf{A} = \mathbf{O}$.", UNCONFIRMED),
    }
)
def test_a_letter_among_matrices_has_the_meaning_that_fits(text, expected):
    expect_last(text, expected)
