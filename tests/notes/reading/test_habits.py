"""Each habit of authors, in a small example: the verdict on every relation sign, in order.

P is proved, R refuted, U undecided, G given and X unreadable.
"""

import pytest

from derivations.notes.checker import check_document
from derivations.notes.sources.loading import from_text

LINE = r"The model is $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$. "
MATRIX = r"The model is $y = X\beta + \varepsilon$. "

ROLES = {
    "a formula for the slope is a claim": (r"The slope is $\hat\beta_1 = S_{xy}/S_{yy}$.", "R"),
    "a definition may follow its use": (r"$\sum g_i = 0$, where $g_i = x_i - \bar x$.", "PG"),
    "a theorem may come before its definitions": (
        "We have $T = A + B$.\n\nDefine $A = u^2$, $B = 2uv + v^2$ and $T = (u + v)^2$.",
        "PGGG",
    ),
    "a restated definition with a slip is refuted": (
        LINE + "Let $e_i = y_i - \\hat y_i$.\n\n# Later\n\nRecall $e_i = y_i + \\hat y_i$.",
        "GGR",
    ),
    "a letter may be defined anew": ("# One\nLet $z = a + b$.\n\n# Two\nLet $z = a - b$. So $z + b = a$.", "GGP"),
    "a hypothesis holds in its sentence": (LINE + r"If $\bar x = 0$, then $\hat\beta_0 = \bar y$.", "GGP"),
    "a hypothesis ends with its section": (
        LINE
        + "If $\\bar x = 0$, the line is centred.\n\n# Next\n\nSo $\\hat\\beta_0 = \\bar y + \\hat\\beta_1 \\bar x$.",
        "GGR",
    ),
    "a null hypothesis is given": (LINE + r"We test $H_0: \beta_1 = 0$ against $H_1: \beta_1 \neq 0$.", "GGG"),
    "constraints hold for the rest of a proof": (
        LINE + r"For unbiasedness we need $\sum c_i = 0$ and $\sum c_i x_i = 1$. So $E[\sum c_i y_i] = \beta_1$.",
        "GGGP",
    ),
    "each item of a list finishes the sentence before it": (
        "Suppose that:\n\n- $\\sum a_i = 0$\n- $\\sum a_i x_i = 1$\n\nSo $\\sum a_i (x_i - \\bar x) = 1$.",
        "GGP",
    ),
    "to take expectations supposes nothing": (r"Taking expectations: $$E[(X + 1)^2] = E[X^2] - 2E[X] + 1$$", "R"),
    "a worked value defines nothing": (
        LINE + r"Here $\hat\beta_1 = 0.975$. Also $\hat y = 0.075 + 0.975 x$. And $\sum e_i = 0$.",
        "GGGP",
    ),
    "a denied formula is not refuted": (r"It is not true that $(a + b)^2 = a^2 + b^2$.", "U"),
    "a condition on the data is not refuted": (r"Both slopes agree. $\sum x_i^2 = \sum y_i^2$.", "U"),
    "a limit is no step": (r"$\hat\beta_1 \to \beta_1$ and $s \approx \sigma$.", ""),
    "an index range is given": (r"$x_i - x_i = 0$ for $i = 1, \dots, n$.", "PG"),
    "a brace may define a symbol": (r"$$a + b + c = \underbrace{a + b}_{g} + c = g + c$$", "PP"),
    "a function is applied": (r"Let $Q(a) = \sum (y_i - a)^2$. Then $Q(\bar y) = \sum y_i^2 - n \bar y^2$.", "GP"),
    "a standard error belongs to its estimator": (
        LINE + r"Let $se(\hat\beta_1) = s/\sqrt{S_{xx}}$ and $se(\hat\beta_0) = s\sqrt{1/n + \bar x^2/S_{xx}}$.",
        "GGG",
    ),
}
CHAINS = {
    "a chain runs on across displays": ("$$(a + b)^2 = (a + b)(a + b)$$\nand so\n$$= a^2 + 2ab + b^2$$", "PP"),
    "a display may end in its sign": ("$$(a + b)^2 =$$\n$$a^2 + 2ab + b^2$$", "P"),
    "one slip gives one diagnostic": (
        r"$$\sum (x_i - \bar x)^2 = \sum x_i^2 + n \bar x^2 = \sum x_i^2 - n \bar x^2 = \sum x_i (x_i - \bar x)$$",
        "RUP",
    ),
    "a slip in a definition is reported once": (
        LINE + r"Put $g_i = x_i + \bar x$. Then $\sum g_i^2 = S_{xx}$, and $\sum g_i y_i = S_{xy}$.",
        "GGRU",
    ),
    "an unreadable side costs only its own links": (r"$$a + a = 2a = \unknown{a} = a \cdot 2 = 2a$$", "PXXP"),
    "both signs of plus or minus are claimed": (r"$$(a \pm b)^2 = (a \pm b)(a \pm b) = a^2 + 2ab + b^2$$", "PR"),
}
ROWS = {
    "rows follow from the derivative": (
        r"Let $S(m) = \sum (y_i - m x_i)^2$. $$\frac{dS}{dm} = -2 \sum x_i (y_i - m x_i) = 0"
        r"\Rightarrow \sum x_i y_i = m \sum x_i^2 \Rightarrow \hat m = \frac{\sum x_i y_i}{\sum x_i^2}$$",
        "GPGPP",
    ),
    "a row that does not follow is refuted": (
        r"Let $S(m) = \sum (y_i - m x_i)^2$. $$\frac{dS}{dm} = -2 \sum x_i (y_i - m x_i) = 0"
        r"\Rightarrow m = \frac{\sum x_i y_i}{\sum x_i}$$",
        "GPGR",
    ),
    "a hat that is dropped between rows is not proved": (
        r"Let $S(m) = \sum (y_i - m x_i)^2$, and set $dS/dm = 0$."
        r"$$\sum x_i (y_i - \hat m x_i) = 0 \\ \sum x_i y_i = m \sum x_i^2$$",
        "GGPU",
    ),
    "normal equations follow from an objective that is never differentiated": (
        r"Minimise $\sum (y_i - a - m x_i)^2$. So $$\sum y_i = n a + m \sum x_i.$$",
        "P",
    ),
    "the first row is taken as given": (r"$$2a + 4 = 6a \Rightarrow 4 = 4a \Rightarrow a = 1$$", "GPP"),
    "a derivative is not proved at the estimates alone": (
        LINE + r"Let $Q = \sum (y_i - \hat\beta_0 - \hat\beta_1 x_i)^2$."
        r"$$\frac{\partial Q}{\partial \hat\beta_0} = -2 \sum (y_i - \hat\beta_0 - \hat\beta_1 x_i)"
        r" = 2 n (\bar y - \hat\beta_0 - \hat\beta_1 \bar x)$$",
        "GGPR",
    ),
    "a ridge estimate is solved for": (
        r"Let $L(\beta) = \sum (y_i - \beta x_i)^2 + \lambda \beta^2$. Setting"
        r" $\frac{dL}{d\beta} = 0$ gives $$\hat\beta = \frac{\sum x_i y_i}{\sum x_i^2 + \lambda}.$$",
        "GGP",
    ),
}
NAMES = {
    "the first coefficient may be the intercept": (r"$\hat\beta_1 = \bar Y - \hat\beta_2 \bar X$", "P"),
    "Latin letters may be the estimates": (r"In regression $b_1 = S_{xy}/S_{xx}$ and $E[b_1] = \beta_1$.", "PP"),
    "a residual may be fitted less observed": (
        LINE + r"The residual is $e_i = \hat y_i - y_i$, so $\sum e_i y_i = -\sum e_i^2$.",
        "GGP",
    ),
    "the words say which sum is SSR": (
        LINE
        + r"With the sum of squared residuals (SSR), $SST - SSR = \hat\beta_1 S_{xy}$ and $E[SSR] = (n - 2)\sigma^2$.",
        "GPP",
    ),
    "other steps say which sum is SSR": (
        LINE + r"So $E[SSR] = (n - 2)\sigma^2$. Also $SST - SSR = \hat\beta_1^2 S_{xx}$.",
        "GPP",
    ),
    "a step does not choose its own reading": (LINE + r"So $E[SSR] = (n - 2)\sigma^2$.", "GU"),
    "small letters may be deviations": (
        r"Take $Y_i = \beta_1 + \beta_2 X_i + u_i$. Then $\hat\beta_2 = \sum x_i y_i / \sum x_i^2$,"
        r" and $\operatorname{Var}(\hat\beta_2) = \sigma^2 / \sum x_i^2$.",
        "GPP",
    ),
    "N may be mixed with n": (r"$\sum_{i=1}^n x_i = N \bar x$ and $\sum_{i=1}^n 1 = n$.", "PP"),
    "a variance may be the sample's": (LINE + r"The slope is $\hat\beta_1 = Cov(x, y)/Var(x)$.", "GP"),
    "a symbol with no meaning stops a refutation": (LINE + r"So $E[\hat\beta_1] = \beta_1 + \delta$.", "GU"),
    "a moment for its estimate is customary": (LINE + r"So $Var(\hat\beta_1) = s^2/S_{xx}$.", "GU"),
    "a weighted mean is not the plain mean": (
        r"Here $\bar x = \sum w_i x_i / \sum w_i$. So $\sum w_i (x_i - \bar x) x_i = \sum w_i (x_i - \bar x)^2$.",
        "GP",
    ),
}
MODELS = {
    "each exercise has its own model": (
        "# One\n" + LINE + "$\\hat\\beta_1 = S_{xy}/S_{xx}$.\n\n"
        "# Two\nTake $y_i = \\beta_1 x_i + \\varepsilon_i$. $\\hat\\beta_1 = \\sum x_i y_i/\\sum x_i^2$.",
        "GPGP",
    ),
    "a variable may be omitted from the fit": (
        r"Suppose $y_i = \beta_0 + \beta_1 x_i + \beta_2 z_i + u_i$, and we omit $z$."
        r" Then $E[\hat\beta_1] = \beta_1 + \beta_2 S_{xz}/S_{xx}$.",
        "GP",
    ),
    "many regressors are not read as one": (
        r"Take $y_i = \beta_0 + \beta_1 x_{i1} + \dots + \beta_k x_{ik} + u_i$. So $E[SSE] = (n - k - 1)\sigma^2$.",
        "GU",
    ),
    "matrices": (MATRIX + r"So $\hat\beta = (X'X)^{-1}X'y$, $X'e = 0$ and $Var(\hat\beta) = \sigma^2 X'X$.", "GPPR"),
    "matrices do not commute": (r"Recall $(AB)' = B'A'$. Then $(AB)^{-1} = A^{-1}B^{-1}$.", "PU"),
    "a stated shape counts the columns": (
        MATRIX + r"Let $X$ be $n \times (k + 1)$. So $tr(M) = n - k - 1$ and $tr(H) = k - 1$.",
        "GPR",
    ),
    "a matrix may be called symmetric": (r"For symmetric $A$, $\nabla_w (w^\top A w) = 2Aw$.", "P"),
    "a fit may have only a constant": (LINE + r"With only an intercept, $e_i = y_i - \bar y$.", "GU"),
    "rows of the design matrix": (MATRIX + r"So $X'X = \sum_{i=1}^n x_i x_i'$.", "GP"),
    "a population line": (
        r"Let $Y = \alpha + \beta X + U$. Then $Cov(X, Y) = \beta Var(X)$ and $Cov(X, Y) = -\beta Var(X)$.",
        "GPR",
    ),
    "a sample follows a regression": (
        LINE + "\n\n# Samples\n\nLet $x_1, \\dots, x_n$ be independent with mean $\\mu$ and variance $\\sigma^2$."
        " Then $Var(\\bar x) = \\sigma^2/n$ and $E[\\bar x^2] = \\mu^2 - \\sigma^2/n$.",
        "GPR",
    ),
}
LAWS = {
    "plain letters are random": (r"$E[XY] = E[X] E[Y]$", "U"),
    "independence in words": (r"If $X$ and $Y$ are independent, $E[XY] = E[X] E[Y]$.", "P"),
    "independence ends with its paragraph": (
        "If $X$ and $Y$ are independent, all is easy.\n\nIn general $Var(X + Y) = Var(X) + Var(Y)$.",
        "U",
    ),
    "a wrong sign is not excused by independence": (r"$Var(X + Y) = Var(X) + Var(Y) - 2 Cov(X, Y)$", "R"),
    "uncorrelated in words": (r"For uncorrelated variables, $Var(\sum u_i) = \sum Var(u_i)$.", "P"),
    "a constant is not squared": (r"$Var(aX + b) = a Var(X)$", "R"),
    "a guess never gives zero equals zero": (r"$Cov(X + Y, w) = Cov(X, w) - Cov(Y, w)$", "R"),
    "letters declared constant": (r"Let $K$ be a constant. Then $Var(KX) = K^2 Var(X)$.", "P"),
    "indices that may be meant to differ": (
        LINE + r"So $E[\varepsilon_i \varepsilon_j] = E[\varepsilon_i] E[\varepsilon_j]$.",
        "GU",
    ),
    "a standard normal is not refuted": (r"For a standard normal $Z$, $E[Z^2] = Var(Z) + E[Z]^2 = Var(Z)$.", "PU"),
    "a bar may be defined as an expectation": (
        r"Write $\bar\theta = E[\hat\theta]$. So $E[(\hat\theta - \bar\theta)^2] = Var(\hat\theta)$.",
        "GP",
    ),
    "unequal variances": (
        LINE + r"Assume $Var(\varepsilon_i) = \sigma_i^2$. Then $Var(\hat\beta_1) = \sum k_i^2 \sigma_i^2$.",
        "GGP",
    ),
    "an assumption does not prove itself": (r"Assume $E[u_i] = 0$. Again, $E[u_i] = 0$.", "GG"),
    "the mean and variance of a normal law": (
        LINE + r"Let $\varepsilon_i \sim N(0, \sigma^2)$. Then $\hat\beta_1 \sim N(\beta_1, \sigma^2/S_{xx})$"
        r" and $\hat\beta_0 \sim N(\beta_0, \sigma^2 (1/n - \bar x^2/S_{xx}))$.",
        "GGPR",
    ),
    "other laws are not checked": (LINE + r"So $SSE/\sigma^2 \sim \chi^2_{n-2}$.", "GU"),
}
CASES = {
    "a later special case does not reach back": (
        MATRIX + "So $X'X = n$.\n\nCorollary 2: In the special case of one column, $X = 1_n$. So $X'X = n$.",
        "GUGP",
    ),
    "a change of meaning ends with its part": (
        LINE + "$\\hat\\beta_1 = S_{xy}/S_{xx}$.\n\n(a) Now $S_{xx} = \\sum x_i^2$.\n\n"
        "(b) Again $Var(\\hat\\beta_1) = \\sigma^2/S_{xx}$.",
        "GPGP",
    ),
    "an objective says that there is no intercept": (
        LINE + "\n\n(a) Minimise $Q = \\sum (y_i - \\beta_1 x_i)^2$. So $E[SSE] = (n - 1)\\sigma^2$.\n\n"
        "(b) As before, $E[SSE] = (n - 2)\\sigma^2$.",
        "GGPP",
    ),
    "two samples have two sizes": (
        r"Take $X_1, \dots, X_n$ and $Y_1, \dots, Y_m$, independent, with common variance $\sigma^2$."
        r" So $Var(\bar X - \bar Y) = \sigma^2 (1/n + 1/m)$, and $Var(\bar Y) = \sigma^2/n$.",
        "PR",
    ),
    "a condition put only in words": (LINE + r"When the points are aligned, $S_{yy} = \hat\beta_1^2 S_{xx}$.", "GU"),
    "a dummy described in words": (r"Let $X$ be 1 for a pass and 0 otherwise. So $E[X^2] = E[X]$.", "U"),
    "a mistake that is then disowned": ("So $$Var(2X) = 2 Var(X)$$\n\nWrong! The factor is squared.", "U"),
    "moments that the text defines by the sample": (
        r"Put $V(x) = \frac1n \sum (x_i - \bar x)^2$. So $V(x) = \frac1n \sum x_i^2 - \bar x^2$.",
        "GP",
    ),
    "weights constrained in passing": (r"No bias means $\sum c_i = 0$. So $\sum c_i (x_i + 1) = \sum c_i x_i$.", "GP"),
}
SPREAD = r"\sigma^2 (1 + 1/n + (%s - \bar x)^2/S_{xx})"
FORECASTS = {
    **{
        f"a new observation marked {mark}": (
            LINE + rf"So $Var(y{mark} - \hat y{mark}) = {SPREAD % ('x' + mark)}$.",
            "GP",
        )
        for mark in ("_0", "_{n+1}", "_{new}", "^*", "_h")
    },
    "a slip in the variance of a forecast": (
        LINE + r"So $Var(y_{new} - \hat y_{new}) = \sigma^2 (1 - 1/n + (x_{new} - \bar x)^2/S_{xx})$.",
        "GR",
    ),
    "a new observation is no new model": (
        MATRIX + r"To predict, let $y_0 = x_0'\beta + \varepsilon_0$."
        r" So $Var(y_0 - x_0'\hat\beta) = \sigma^2 (1 + x_0'(X'X)^{-1}x_0)$.",
        "GGP",
    ),
    "a point on the line defines nothing": (
        LINE + "At $x_* = \\bar x$ we have $Var(\\hat y_*) = \\sigma^2/n$.\n\n"
        r"So $Var(\hat y_*) = \sigma^2 (1/n + (x_* - \bar x)^2/S_{xx})$, and never less.",
        "GGPP",
    ),
}
SLOPES = {
    "a prime on a defined function": (
        r"Let $Q(b) = \sum (y_i - b x_i)^2$. So $Q'(b) = -2 \sum x_i (y_i - b x_i)$ and $Q''(b) = 2 \sum x_i$.",
        "GPR",
    ),
    "a gradient by the function's own argument": (
        r"Let $L(w) = (Xw - y)^\top (Xw - y)$. So $\nabla L = 2 X^\top (Xw - y)$.",
        "GP",
    ),
    "an error function called E": (
        r"Let $E(m, b) = \sum (y_i - m x_i - b)^2$. So $\frac{\partial E}{\partial b} = -2 \sum (y_i - m x_i - b)$.",
        "GP",
    ),
    "a function at its optimum is not defined anew": (
        r"Let $m(k) = k^2 - 2ck$. With $k^* = c$ we get $m(k^*) = -c^2$, and $m'(k) = 2k - 2c$.",
        "GGPP",
    ),
}
WORDS = {
    "a variance of the errors put in words": (
        r"Take $y_i = \beta x_i + \varepsilon_i$, where the errors have variance $\sigma^2/w_i$."
        r" So $Var(\hat\beta) = \sigma^2 \frac{\sum x_i^2/w_i}{(\sum x_i^2)^2}$.",
        "GP",
    ),
    "a covariance matrix put in words": (
        MATRIX
        + r"Let the errors have covariance $\sigma^2 V$. So $Var(\hat\beta) = \sigma^2 (X'X)^{-1}X'VX(X'X)^{-1}$.",
        "GP",
    ),
    "a variance function of the response": (
        LINE + r"The variance is now $Var(Y | X = x_i) = \sigma^2/w_i$. So $Var(\sum w_i y_i) = \sigma^2 \sum w_i$.",
        "GGP",
    ),
    "weights that get a formula only later": (
        "We have $\\sum w_i x_i^2 = \\sum w_i x_i^2 + 0$ and $\\sum w_i x_i = n$.\n\nCounts give $w_i = 1/x_i$.",
        "PUG",
    ),
    "the groups of a dummy": (
        r"Take $y_i = \alpha + \beta D_i + u_i$, with $D_i$ 1 for members and 0 otherwise."
        r" Then $\bar D = n_1/n$, $\hat\beta = \bar y_1 - \bar y_0$, and so $$\hat\alpha = \bar y_1$$",
        "GPPR",
    ),
    "a coding that changes in words": (
        r"Take $y_i = \alpha + \beta D_i + u_i$, with $D_i$ a dummy."
        "\n\nCode the groups by signs instead. So $$\\hat\\beta = (\\bar y_1 - \\bar y_0)/2$$",
        "GU",
    ),
    "other letters for a pair of indices": (LINE + r"So $Cov(y_t, y_s) = 0$ for $t \neq s$.", "GPG"),
    "the sums of two regressors": (
        r"Take $y_i = \beta_0 + \beta_1 x_{1i} + \beta_2 x_{2i} + u_i$."
        r" So $S_{1y} = \hat\beta_1 S_{11} + \hat\beta_2 S_{12}$"
        r" and $Var(\hat\beta_1) = \frac{\sigma^2}{S_{11} (1 - r_{12}^2)}$.",
        "GPP",
    ),
    "a design that shows only by its sums": (
        MATRIX + r"For a line, $$X'X = \begin{pmatrix} n & \sum x_i \\ \sum x_i & \sum x_i^2 \end{pmatrix}$$",
        "GP",
    ),
    "a matrix of ones": (r"Write $J = \mathbf{1}\mathbf{1}'$. So $J^2 = nJ$.", "GP"),
    "a later clause denies nothing": (r"Because $$\sum x_i^2 = S_{xx} + n \bar x$$ we never lose.", "R"),
    "weighted means": (r"So $\sum w_i (x_i - \bar x_w) = 0$.", "P"),
    "moments that are named": (
        r"Let $\mu_X = E(X)$ and $\sigma_X^2 = Var(X)$. Then $E[X^2] = \sigma_X^2 + \mu_X^2$.",
        "GGP",
    ),
    "a correlation with no subscript": (
        r"With their correlation, $Var(X - Y) = \sigma_X^2 + \sigma_Y^2 - 2\rho\sigma_X\sigma_Y$.",
        "P",
    ),
    "estimates may be correlated while the errors are not": (
        LINE + r"The two estimates are correlated: $Cov(\hat\beta_0, \hat\beta_1) = -\bar x \sigma^2/S_{xx}$.",
        "GP",
    ),
    "not to need independence is not to deny it": (
        "Take a random sample $X_1, \\dots, X_n$ with variance $\\sigma^2$.\n\n"
        r"The mean did not need independence. But $Var(\bar X) = \sigma^2/n$ does.",
        "P",
    ),
    "a note is no denial": (r"We note that $\sum (x_i - \bar x)^2 = \sum x_i^2 + n \bar x^2$.", "R"),
    "a denial ends at a semicolon": (
        LINE + r"It is not true of each point; it is the mean that is linear, $E[y_i] = \beta_0 - \beta_1 x_i$.",
        "GR",
    ),
    "a sum that is a whole number": (LINE + r"So $\sum h_{ii} = 2$.", "GP"),
    "a column of ones is as long as the sample": (r"So $\iota (\iota'\iota)^{-1} \iota' = \frac1n \iota\iota'$.", "P"),
}
# True where the text means what it was not understood to say. Each is one edit from an identity.
DOUBTS = {
    "what is said of one letter is not said of the next": (
        r"Let $z$ have covariance matrix $\Sigma$, and $A$ a fixed matrix. $$Var(Az) = A \Sigma A^T$$"
        r" $$\nabla_x (x^T A x) = 2Ax$$",
        "PU",
    ),
    "two slips do not outvote the model just stated": (
        LINE + "\n\n# Next\n\n"
        r"Now fit $y_i = \beta x_i + \varepsilon_i$."
        r" $$\sum e_i = 0$$ $$E[\sum e_i^2] = (n-2)\sigma^2$$ $$E[\sum e_i^2] = (n-1)\sigma^2$$",
        "GGUUP",
    ),
    "bold capitals need not commute": (r"$\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}$", "U"),
    "nor do those called matrices": (r"For square matrices, $(A + B)(A - B) = A^2 - B^2$.", "U"),
    "a chain may use the residual's letter for the error throughout": (
        LINE + r"So $\sum e_i = 0$, $\sum x_i e_i = 0$ and $\sum \hat y_i e_i = 0$."
        r" $$Var(\sum k_i y_i) = Var(\sum k_i (\beta_1 x_i + e_i)) = Var(\sum k_i e_i) = \sigma^2 \sum k_i^2$$",
        "GPPPUPU",
    ),
    "a slip in an exponent of e": (r"$$\frac{1 + e^{a + b x}}{1 + e^{-(a + b x)}} = e^{a + b x^2}$$", "R"),
    "a reading under which the sign is idle does not excuse it": (
        LINE + r"$$Var(y_i - \hat y_i) = Var(y_i + \hat\beta_0 - \hat\beta_1 x_i)$$",
        "GR",
    ),
    "the same reading excuses a term left out": (LINE + r"$$Var(y_i - \hat y_i) = Var(y_i - \hat\beta_1 x_i)$$", "GU"),
    "another model nearby does not excuse a lost square": (
        LINE + "Let $Q(a, b) = \\sum (y_i - a - b x_i)^2$.\n\n# Exercises\n\nFit a line through the origin."
        "\n\nStart from $Q(a, b) = \\sum (y_i - a - b x_i)$.",
        "GGR",
    ),
    "an inner product is not an outer one": (r"We have $x^\top x = x x^\top$.", "U"),
    "no repair strikes a term out": (
        r"A random sample $X_1, \dots, X_n$ has variance $\sigma^2$, and $\rho$ ties each pair."
        r" So $$Var(\bar X) = \frac{n\sigma^2 + n(n-1)\rho\sigma^2}{n^2}$$",
        "U",
    ),
    "no repair takes away a letter that a formula brings in": (
        MATRIX + r"With $V$ as in the last chapter, $$Var(\hat\beta) = \sigma^2 (X'X)^{-1}X'VX(X'X)^{-1}$$",
        "GU",
    ),
    "no repair edits a side that was just proved": (
        r"Each entry is a sign. So $$\frac1n \sum (\sigma z_i)^2 = \frac1n \sum z_i^2 \sigma^2 = \sigma^2$$",
        "PU",
    ),
    "capitals that stand together may be a name": (r"So $$\frac{QT^2}{c} = c \left(\frac{QT}{c}\right)^2$$", "U"),
    "a bar that is no mean": (
        r"Write $\bar\theta$ for its mean. So $$E[(\hat\theta - \bar\theta)^2] = Var(\hat\theta)$$",
        "U",
    ),
    "an autoregression": (
        r"Let $u_t = \rho u_{t-1} + \varepsilon_t$. So $$Var(u_t - u_{t-1}) = 2(1 - \rho) Var(u_t)$$",
        "GU",
    ),
    "a slope given by moments": (
        r"The best line has $$\beta = \frac{Cov(X, Y)}{Var(X)}$$"
        r" so $$Cov(Y - \beta X, X) = Cov(Y, X) - \beta Var(X) = 0$$",
        "UPU",
    ),
    "a mean that is given in words": (
        r"The count has rate $\lambda$. So $$E[(X/\lambda - 1)^2] = Var(X)/\lambda^2 = c$$",
        "UU",
    ),
    "an event": (MATRIX + r"To predict, take the event $$\hat y_0 - \delta \le y_0 \le \hat y_0 + \delta$$", "GUU"),
    "a dropped 2 outweighs an assumption that would make its term idle": (
        r"In general $Var(X + Y) = Var(X) + Var(Y) + Cov(X, Y)$.",
        "R",
    ),
}
U = "The model is $y_i = \\beta_0 + \\beta_1 x_i + u_i$.\n\n"
USUAL_VARIANCE, UNBIASED = "\n\n$$Var(\\hat\\beta_1) = \\sigma^2/S_{xx}$$", "\n\n$$E[\\hat\\beta_1] = \\beta_1$$"
RESIDUALS = "\n\n$$\\sum \\hat u_i = 0$$"
# What is customary is not taken for granted once the text has given it up.
DEPARTURES = {
    "an intercept that is never estimated is known": (
        LINE + "\n\n# One\n\n"
        r"$$\sum x_i (y_i - \beta_0 - \beta_1 x_i) = 0"
        r" \Rightarrow \hat\beta_1 = \frac{\sum x_i y_i - n \bar x \beta_0}{\sum x_i^2}$$"
        "\n\n"
        r"So $\sum x_i e_i = 0$ and $\sum \hat y_i = n \beta_0 + \hat\beta_1 n \bar x$. $$\sum e_i = 0$$"
        "\n\n# Two\n\n"
        r"The model is $y_i = \alpha_0 + \alpha_1 x_i + \varepsilon_i$.",
        "GGPPPUG",
    ),
    "correlated errors": (U + r"Suppose $Cov(u_i, u_j) = \rho\sigma^2$ for $i \ne j$." + USUAL_VARIANCE, "GGGU"),
    "an autoregression of the errors": (U + r"Now $u_i = \rho u_{i-1} + v_i$." + USUAL_VARIANCE, "GUU"),
    "a mean that is not zero": (U + r"Suppose $E[u_i] \neq 0$." + "\n\n$$E[\\hat\\beta_0] = \\beta_0$$", "GGR"),
    "an endogenous regressor": (U + r"Here $Cov(x_i, u_i) \neq 0$." + UNBIASED, "GGU"),
    "a directive that denies a custom": (U + r"<!-- betahat: assume Var(u_i) \neq \sigma^2 -->" + USUAL_VARIANCE, "GU"),
    "heteroskedastic errors": (U + "The errors are heteroskedastic." + UNBIASED + USUAL_VARIANCE, "GPU"),
    "equal variances again": (
        U + "The errors are heteroskedastic.\n\nGo back to a constant variance." + USUAL_VARIANCE,
        "GP",
    ),
    "a departure ends with its passage": (U + "The errors are heteroskedastic.\n\n# Next" + USUAL_VARIANCE, "GP"),
    "a case ends with its paragraph": (U + "If the errors are heteroskedastic, beware.\n\nBut" + USUAL_VARIANCE, "GP"),
    "an estimator named in words": (U + r"Let $\hat\beta_1$ be the ridge estimator." + UNBIASED, "GU"),
    "a fit by weights": (U + "We fit by weighted least squares." + RESIDUALS, "GU"),
    "a fit by absolute deviations": (U + "The line is fitted by least absolute deviations." + RESIDUALS, "GU"),
    "an intercept that is dropped": (U + "We drop the intercept and fit by least squares." + RESIDUALS, "GU"),
    "a design with no intercept": (
        r"The model is $y = X\beta + u$, with no intercept. Let $e = y - X\hat\beta$. So $X'e = 0$. $$\sum e_i = 0$$",
        "GGPU",
    ),
    "an equation for the errors outlasts its passage": (
        U + "Now $u_i = \\rho u_{i-1} + v_i$.\n\n# Next" + USUAL_VARIANCE,
        "GUU",
    ),
    "a known intercept": (U + r"Now $\beta_0$ may be regarded as known." + "\n\n$$E[SSE] = (n-2)\\sigma^2$$", "GU"),
    "an unconditional moment": (U + r"Unconditionally, $$Var(\bar y) = \sigma^2/n$$", "GU"),
    "a matrix that is constrained is not the customary one": (
        MATRIX + r"Take $P$ such that $P'P = V$. So $$X'P'PX = X'X$$",
        "GGU",
    ),
    "a condition in words before a colon": (
        U
        + r"They are related unless the loads are centred: $$Cov(\hat\beta_0, \hat\beta_1) = \sigma^2 \bar x/S_{xx}$$",
        "GR",
    ),
    "a new slope": (U + r"Multiply each $y_i$ by 100. The new slope is $$\hat\beta_1 = 100 S_{xy}/S_{xx}$$", "GU"),
    "errors with a covariance matrix": (
        MATRIX + r"Keep $X$, and let the errors have covariance matrix $\Sigma$."
        r" $$Var(\hat\beta) = (X'X)^{-1}X'\Sigma X(X'X)^{-1}$$",
        "GP",
    ),
    "a starred symbol that is used again": (
        LINE + "Let $b^* = 2\\hat\\beta_1$.\n\nShe takes the gain."
        " $$b^* = \\frac{S_{xy} - S_{xx}}{S_{xx}} = \\hat\\beta_1 - 1$$",
        "GGUP",
    ),
    "a mean in angle brackets": (
        r"$\sum (x_i - \langle x \rangle)^2 = n(\langle x^2 \rangle - \langle x \rangle^2)$",
        "P",
    ),
    "the adjusted R squared": (LINE + r"So $\bar R^2 = 1 - \frac{n - 1}{n + 2}(1 - R^2)$.", "GR"),
}
HABITS = ROLES | CHAINS | ROWS | NAMES | MODELS | LAWS | CASES | FORECASTS | SLOPES | WORDS | DOUBTS | DEPARTURES


@pytest.mark.parametrize("habit", HABITS)
def test_habit(habit: str) -> None:
    text, expected = HABITS[habit]
    steps = check_document(from_text(text, "notes.md")).steps
    found = "".join("X" if step.verdict == "unreadable" else step.verdict[0].upper() for step in steps)
    assert found == expected, "\n".join(f"{step.verdict}: {step.text}: {step.reason}" for step in steps)
