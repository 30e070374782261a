"""Matrices that are written out with dots, in blocks or in decimals, against their sums and entries."""

from tests.notes.outcomes import LINE, MATRIX, cases, expect_last

DESIGN = (
    MATRIX + r"Let $$X = \begin{pmatrix} 1 & x_{11} & \dots & x_{1k} \\ \vdots & \vdots & & \vdots \\"
    r" 1 & x_{n1} & \dots & x_{nk} \end{pmatrix}$$ Then "
)
BLOCKS = r"The model is $y = X_1\beta_1 + X_2\beta_2 + \varepsilon$. Then "
INVERSE = r"So $$\begin{pmatrix} 3 & 6 \\ 6 & 14 \end{pmatrix}^{-1} = "
LINE_INVERSE = (
    LINE + r"So $$(X'X)^{-1} = \frac{1}{n S_{xx}} \begin{pmatrix} \sum x_i^2 & %s \\ -\sum x_i & n \end{pmatrix}$$"
)
COVARIANCES = (
    MATRIX + r"So $$Var(\varepsilon) = \begin{pmatrix} %s & \cdots & Cov(\varepsilon_1, \varepsilon_n) \\ \vdots & &"
    r" \vdots \\ Cov(\varepsilon_n, \varepsilon_1) & \cdots & Var(\varepsilon_n) \end{pmatrix}$$"
)
TUPLES = r"Let $x = (x_1, \dots, x_n)$ and $a = (a_1, \dots, a_n)$. Then "
UNCONFIRMED = "not-checked or warning or error"

STEPS = {
    "X'y as sums": (
        DESIGN + r"$$X'y = \begin{pmatrix} \sum y_i \\ \sum x_{i1} y_i \\ \vdots \\ \sum x_{ik} y_i \end{pmatrix}$$",
        "proved",
    ),
    "X'y with a wrong first entry": (
        DESIGN + r"$$X'y = \begin{pmatrix} \sum y_i^2 \\ \sum x_{i1} y_i \\ \vdots \\ \sum x_{ik} y_i \end{pmatrix}$$",
        "error or warning",
    ),
    "a step about the whole matrix": (DESIGN + r"$$X'(y - X\hat\beta) = 0$$", "proved"),
    "entries that follow no pattern": (
        r"Then $$A = \begin{pmatrix} a_{11} & \dots & a_{1k} \\ \vdots & & \vdots \\ b_{n1} & \dots & a_{nk}"
        r" \end{pmatrix} A'$$",
        "not-checked",
    ),
    "a vector that starts at 0, with no second entry": (
        r"Then $$(1, x_1, \dots, x_k) (b_0, \dots, b_k)' = b_0 + \sum_{j=1}^k b_j x_j$$",
        "proved",
    ),
    "a last entry that stands apart": (
        r"Then $$(w_1, \dots, w_k, b) (x_1, \dots, x_k, 1)' = \sum_{j=1}^k w_j x_j + b$$",
        "proved",
    ),
    "a last entry that is dropped": (
        r"Then $$(w_1, \dots, w_k, b) (x_1, \dots, x_k, 1)' = \sum_{j=1}^k w_j x_j$$",
        "not-checked",
    ),
    "one entry throughout": (
        r"Then $$\begin{pmatrix} 1/n & \dots & 1/n \\ \vdots & & \vdots \\ 1/n & \dots & 1/n \end{pmatrix}"
        r" (y_1, \dots, y_n)' = \bar y 1_n$$",
        "proved",
    ),
    "sums over n end at N": (r"Then $$(r_1, \dots, r_N) (s_1, \dots, s_N)' = \sum_n r_n s_n$$", "proved"),
    "the inverse for a straight line": (LINE_INVERSE % r"-\sum x_i", "conditional"),
    "that inverse with a wrong sign": (LINE_INVERSE % r"\sum x_i", UNCONFIRMED),
    "the estimates of a line as a vector": (LINE + r"So $(1, c) \hat\beta = \hat\beta_0 + c \hat\beta_1$.", "proved"),
    "that vector in the wrong order": (LINE + r"So $(c, 1) \hat\beta = \hat\beta_0 + c \hat\beta_1$.", UNCONFIRMED),
    "a matrix of covariances": (COVARIANCES % r"Var(\varepsilon_1)", "proved or conditional"),
    "a mean on its diagonal": (COVARIANCES % r"E(\varepsilon_1)", UNCONFIRMED),
    "lists as columns": (TUPLES + r"$a'x = \sum a_i x_i$.", "proved"),
    "lists with a wrong product": (TUPLES + r"$a'x = \sum a_i x_i^2$.", UNCONFIRMED),
    "sizes as subscripts": (
        MATRIX + r"So $\hat\beta_{p \times 1} = (X'X)^{-1}_{p \times p} X'_{p \times n} y$.",
        "proved",
    ),
    "an interaction is no size": (r"So $SS_{T \times M} = SS_{T \times K}$.", "not-checked or given"),
    "a block of the estimate": (BLOCKS + r"$$\hat\beta_2 = (X_2'M_1X_2)^{-1}X_2'M_1y$$", "proved"),
    "the other block": (BLOCKS + r"$$\hat\beta_1 = (X_1'M_2X_1)^{-1}X_1'M_2y$$", "proved"),
    "a block that is not partialled out": (BLOCKS + r"$$\hat\beta_2 = (X_2'X_2)^{-1}X_2'M_1y$$", "error or warning"),
    "an inverse to the digits shown": (
        INVERSE + r"\begin{pmatrix} 2.33 & -1 \\ -1 & 0.50 \end{pmatrix}$$",
        "proved",
    ),
    "one wrong decimal": (
        INVERSE + r"\begin{pmatrix} 2.33 & -1 \\ -1 & 0.75 \end{pmatrix}$$",
        "error",
    ),
}


@cases(STEPS)
def test_a_matrix_is_judged_by_its_entries(text, expected):
    expect_last(text, expected)
