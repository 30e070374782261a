"""What words say of a matrix is used: its factors, orthonormal columns, projections and generalised inverses."""

from tests.notes.outcomes import MATRIX, cases, expect_last

QR = MATRIX + "Factor it as $X = QR$, where $Q$ has orthonormal columns and $R$ is upper triangular and invertible. "


@cases(
    {
        "orthonormal columns": (QR + "Then $X'X = R'R$.", "proved"),
        "a triangular factor is square": (QR + r"Then $\hat\beta = R^{-1}Q'y$.", "proved"),
        "orthonormal columns are not orthonormal rows": (QR + "Then $QQ'y = y$.", "not-checked or warning"),
        "a triangular factor is not guessed to be symmetric": (
            QR + "Then $$(R'R)^{-1} = (R')^{-1}R^{-1}$$",
            "warning or error",
        ),
        "an orthogonal matrix": ("The matrix $V$ is orthogonal. Then $x'V'Vx = x'x$.", "proved"),
        "two matrices orthogonal to each other": (
            "The matrices $U$ and $V$ are orthogonal to each other. Then $x'V'Vx = x'x$.",
            "not-checked or conditional",
        ),
        "a projection in words": ("Let $P$ be the projection onto the columns of $Z$. Then $Z'P = Z'$.", "proved"),
        "a projection by its subscript": ("We have $Z'M_Z = 0$.", "proved"),
        "a generalised inverse": ("Let $G$ be a generalised inverse of $A$. Then $(AGA)' = A'$.", "proved"),
        "a generalised inverse is no inverse": (
            "Let $G$ be a generalised inverse of $A$. Then $x'GAx = x'x$.",
            "not-checked or warning",
        ),
        "a dot product": (
            r"$\vec a\cdot(\vec u + 2\vec v) = \vec u'\vec a + 2\vec a'\vec v$",
            "proved",
        ),
    }
)
def test_what_words_say_of_a_matrix_is_used(text, expected):
    expect_last(text, expected)
