"""Matrices that are written out with dots, in blocks or in decimals, against their sums and entries."""

from tests.notes.outcomes import MATRIX, cases, expect_last

DESIGN = (
    MATRIX + r"Let $$X = \begin{pmatrix} 1 & x_{11} & \dots & x_{1k} \\ \vdots & \vdots & & \vdots \\"
    r" 1 & x_{n1} & \dots & x_{nk} \end{pmatrix}$$ Then "
)
BLOCKS = r"The model is $y = X_1\beta_1 + X_2\beta_2 + \varepsilon$. Then "
INVERSE = r"So $$\begin{pmatrix} 3 & 6 \\ 6 & 14 \end{pmatrix}^{-1} = "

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
