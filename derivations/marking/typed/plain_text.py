r"""Maths typed as plain text or Unicode, respelled as LaTeX. What is already LaTeX is left as it is.

>>> as_latex("sum(ki^2)*sigma^2")
'\\sum (k_{i}^2)*\\sigma ^2'
"""

import re
import unicodedata

_GREEK = "alpha|beta|gamma|delta|varepsilon|epsilon|eps|theta|kappa|lambda|mu|sigma|sig|rho|tau"
_GREEK_LETTERS = {"α": "alpha", "β": "beta", "γ": "gamma", "ε": "eps", "ϵ": "eps", "μ": "mu", "µ": "mu", "σ": "sigma"}
_SHORT_GREEK = {"eps": "varepsilon", "epsilon": "varepsilon", "sig": "sigma"}
_ACCENT = "hat|bar|tilde"
_STEM = rf"(?i:{_GREEK})|[A-Za-z]"
_BELOW = r"[0-9]{1,2}|ii|ij|[ij]"
# A name with its accent and its subscript in either order: beta1hat, betahat_1, x_bar, y_hat_i, xi.
_NAME = (
    rf"(?P<stem>{_STEM})(?:[_-]?(?P<accent>(?i:{_ACCENT})))?(?:_?(?P<below>{_BELOW})(?![0-9]))?"
    rf"(?(accent)|(?:[_-]?(?P<late>(?i:{_ACCENT})))?)"
)
_NAMES = re.compile(_NAME)
_ACCENT_FIRST = re.compile(
    rf"(?<![A-Za-z\\_])(?<![A-Za-z][-0-9])(?<![A-Za-z]_[0-9])"
    rf"({_ACCENT})(?:\(({_STEM})(_?[0-9ij])?\)|[_ ]?({_GREEK}|[xyXYub])(?![a-hk-z]))"
)
_ACCENT_APART = re.compile(rf"(?<![A-Za-z\\])((?:{_STEM})(?:_?[0-9ij])?)[ ^]({_ACCENT})(?![a-hk-z])")
_OPERATORS = {
    **dict.fromkeys(["sum", "Sum", "SUM", "Sigma"], r"\sum "),
    **dict.fromkeys(["Var", "var", "VAR"], " Var"),
    **dict.fromkeys(["Cov", "cov", "COV"], " Cov"),
    **dict.fromkeys(["plim", "Plim"], r" \operatorname{plim} "),
    **dict.fromkeys(["Bias", "bias"], " Bias"),
    **dict.fromkeys(["tr", "trace", "Tr"], " tr"),
    **{name: f"\\{name} " for name in ("sqrt", "log", "ln", "exp", "partial", "pi")},
}
_PAIR = "[w-zW-Z]{2}"
_SCATTER = re.compile(rf"(?<![A-Za-z\\])(?:SS?|s(?=_?[w-z]{{2}}))_?(?:({_PAIR})|\{{({_PAIR})\}})(?![A-Za-z])")
_ABBREVIATION = re.compile(rf"[A-Z]?SS[A-Z]{{0,2}}|SS(?:[Rr]e[gs]|[Tt]ot)|RegSS|MS[ER]|[LR]HS|S{_PAIR}|SST?x")
# What is passed over whole: a command with any name that it takes, or a subscript in braces.
_RUN = re.compile(
    r"\\(?:text[a-z]*|mathrm|operatorname|mbox)\s*\{[^{}]*\}|\\[A-Za-z]+|_\{[^{}]*\}"
    rf"|(?P<run>[A-Za-z](?:[A-Za-z0-9]|_(?=[A-Za-z0-9])|-(?=(?:{_ACCENT})(?![a-z])))*)"
)
_SIGNS = {"**": "^", "<>": r"\ne ", "!=": r"\ne ", "==": "=", "–": "-", "—": "-", "’": "'", "′": "'", "ᵀ": "'"}
_SIGNS |= {
    "%*%": " ",
    "½": "(1/2)",
    "⅓": "(1/3)",
    "¼": "(1/4)",
    "¾": "(3/4)",
    "∙": r"\cdot ",
    "•": r"\cdot ",
    "⋅": r"\cdot ",
    "÷": "/",
    "∗": "*",
    "Ʃ": r"\sum ",
    "ɛ": "ε",
    "ß": "β",
    "ₓ": "x",
    "ᵧ": "y",
    "¯": "\u0304",
}
_PRODUCT_WITH_NUMBER = re.compile(
    r"(?<=[A-Za-z0-9}\u0302-\u0305])(?<!\\left)(?<!\\sum)(?<!\\sqrt)\s*(?=\(\s*[01]\s*\))"
)
# Before a small letter or a number, Σ is a sum even if no index follows, as in Σx̄ȳ.
_SIGMA_AS_SUM = re.compile(r"Σ(?= ?[(\[]?[a-zα-ω0-9])")
_LETTER_AS_TIMES = re.compile(r"(?<=[\w)]) x (?=[0-9])")
_EQUAL_TERMS = re.compile(r"(?<![\w\\^])([\w\\^]{1,12})(?: ?\+ ?\1)? ?\+ ?(?:\.\.\.|…|\\[cl]?dots) ?\+ ?\1(?![\w^])")
_SUM_LIMITS = re.compile(r"\\sum\s*_?[(\[]\s*([ij])\s*=\s*1\s*(?:to|\.\.+|:|,)\s*n\s*[)\]]")
_LONG_POWER = re.compile(r"\^\s*(-\s*[0-9]+|[0-9]{2,})")
_ARGUMENT_OPENING = re.compile(r"(\\sqrt|√|\^|_)\s*\(")
# A caret with no exponent after it, as in E(b1^) and y^_i.
_CARET_AS_HAT = re.compile(r"(?<=[\w])\^(?=\s*(?:[])*/,+|]|$|- )|_|\^)|(?<=[01])\^(?= [=a-z])")
# A subscript that is typed on the line: xn for xₙ, and ûi for ûᵢ.
_LAST_MEMBER = re.compile(r"(?<![A-Za-z\\])(?<!bar )(?<!hat )([xyuXY])n(?![A-Za-z0-9_])")
_LAST_WEIGHT = re.compile(r"(?<![A-Za-z\\])([cdekw])n(?![A-Za-z0-9_])")
# The subscript of a new observation, as in Xh, Yhat_h and x_new.
_NEW_OBSERVATION = re.compile(r"(?<![A-Za-z\\])([xyXY](?:_?hat|\u0302)?)(?:_?(h)|ₕ|_(new))(?![A-Za-z0-9])")
_PERIOD = re.compile("ₜ(?:[₊₋][₀-₉])?")
# A star or capitals that label a symbol, as in b_IV and \hat\beta_2^*.
_STAR = re.compile(r"\^\*")
_LABEL = re.compile(r"_([A-Z]{2,3})(?![A-Za-z])(?<!S_[A-Z][A-Z])")
_INDEX_AFTER_ACCENT = re.compile(r"(?<=[\u0302\u0303])([ij])")
# R2, Rsq and s2 are squares, typed without the caret.
_SQUARE_ON_THE_LINE = re.compile(r"(?<![A-Za-z\\_])([Rrs])(?:2|_?sq)(?![A-Za-z0-9_^])")
# Words that could also be spelled from the names of symbols.
_ENGLISH = frozenset(
    """am an as at bc be by do eg eq go he ie if in is it me my no of ok on or so to up us vs we
    what iid kind did sign bind""".split()  # noqa: SIM905
)
_MOST_LETTERS = 4


def is_maths_word(word: str) -> bool:
    """True if a run of letters is a name in maths, such as Var, xbar, Sxx or xiyi, and so not a word of prose."""
    if word in _OPERATORS or _ABBREVIATION.fullmatch(word) or _SCATTER.fullmatch(word):
        return True
    if _SQUARE_ON_THE_LINE.fullmatch(word):
        return True
    if word.lower() in _ENGLISH:
        return False
    if len(word) == 2 or re.fullmatch("[a-z][A-Z][A-Za-z]?|[A-C]{3}", word):
        return word not in ("NB", "PS", "Pf")
    names = list(_NAMES.finditer(word.removeprefix("sum")))
    plain = [name[0] for name in names if len(name[0]) == 1]
    if any(name["below"] and name["stem"].lower() in "fglmnst" for name in names):
        return False  # As in "find" and "six", these letters seldom take an index.
    if not plain or len(word) == 1:
        return all(name[0][0] in "abcdehkuvwxyzXYZB" or len(name["stem"]) > 1 or len(word) == 1 for name in names)
    return set(plain) <= set("nxyXYHMDEbdQSk") and len(plain) <= _MOST_LETTERS


def with_initials_as_symbols(answer: str) -> str:
    """Write initials that the answer defines, as in CP = ..., as one symbol: C_{P}.

    Letters that may be matrices, or that also stand alone in the answer, are left as a product.
    """
    alone = {*re.findall(r"(?<![A-Za-z])[A-Z](?![A-Za-z])", answer), *"HIMXY"}
    for name in dict.fromkeys(re.findall(r"(?<![\w\\{])[A-DF-Z][A-Z]{1,2}(?= ?:?=)", answer)):
        if alone.isdisjoint(name) and not _ABBREVIATION.fullmatch(name) and name not in _OPERATORS:
            answer = re.sub(rf"(?<![A-Za-z_\\]){name}(?![\w])", f"{name[0]}_{{{name[1:]}}}", answer)
    return answer


def with_named_pieces_as_symbols(answer: str) -> str:
    """Return a student's answer with each word that is used as a variable replaced by one symbol: num by W_{NUM}.

    Such a word is defined by an equation, as in "num = ...", and is also calculated with, as in "num/den". An N that is
    defined as a sum or a bracket becomes W_{NUM} too, so that it is not read as the sample size.
    """
    for word in dict.fromkeys(
        re.findall(r"(?m)(?:^|[,.;] |\b(?:[Ll]et|and|where) )[ \t]*([A-Za-z]{3,12}) ?:?=", answer)
    ):
        is_calculated_with = re.search(rf"[-+*/] ?{word}\b|\b{word} ?[-+*/^]|[0-9] ?{word}\b(?! [a-z])", answer)
        if is_calculated_with and not is_maths_word(word):
            answer = re.sub(rf"(?<![A-Za-z_\\{{]){word}(?![\w])", f"W_{{{word.upper()}}}", answer)
    # Otherwise N is read as the sample size.
    if re.search(r"(?<![\w\\])N ?:?= ?\$?(?:\\?sum|[Σ∑S(])", answer):
        answer = re.sub(r"(?<![A-Za-z_\\])N(?![\w(])", "W_{NUM}", answer)
    return answer


def _spelled(name: re.Match[str]) -> str:
    stem, accent, below = name["stem"], (name["accent"] or name["late"] or "").lower(), name["below"]
    if len(stem) > 1:
        stem = "\\" + _SHORT_GREEK.get(stem.lower(), stem.lower()) + " "
    if stem == r"\sigma " and below == "2":
        return (rf"\{accent}{{\sigma}}" if accent else r"\sigma") + "^2 "
    return (rf"\{accent}{{{stem.strip()}}}" if accent else stem) + (f"_{{{below}}}" if below else "")


def _respelled_run(match: re.Match[str]) -> str:
    run = match["run"]
    if run is None:
        return match[0]
    if _ABBREVIATION.fullmatch(run.partition("_")[0]):
        return {"SSTx": "SST_x", "SSx": "SS_x", "LHS": r"\text{LHS}", "RHS": r"\text{RHS}"}.get(run, run)
    for word in sorted(_OPERATORS, key=len, reverse=True):
        before, found, after = run.partition(word)
        if found and len(before) <= 2 and (word.lower() == "sum" or not after) and (len(word) > 2 or not before):
            return _NAMES.sub(_spelled, before) + _OPERATORS[word] + _NAMES.sub(_spelled, after)
    return _NAMES.sub(_spelled, run)


def closing_bracket(text: str, opening: int) -> int | None:
    """Return the index of the bracket that closes the one at index `opening`, or None if none does.

    Round, square and curly brackets all count, and their kinds need not match.
    """
    depth = 0
    for at in range(opening, len(text)):
        depth += (text[at] in "([{") - (text[at] in ")]}")
        if depth == 0:
            return at
    return None


def _with_braced_arguments(text: str) -> str:
    """Write sqrt(a + b) and x^(a + b) with braces, as LaTeX has them."""
    for match in list(_ARGUMENT_OPENING.finditer(text)):
        opening = match.end() - 1
        if (closing := closing_bracket(text, opening)) is not None:
            text = f"{text[:opening]}{{{text[opening + 1 : closing]}}}{text[closing + 1 :]}"
    return text


def _with_functions_as_signs(text: str) -> str:
    """Write inv(A) and R's solve(A) as (A)^{-1}, R's t(A) as A', and mean(x) as xbar."""
    text = re.sub(r"(?<![A-Za-z])(?:mean|avg)\(([A-Za-z])(?:_?i)?\)", r" \1bar ", text)
    text = re.sub(r"(?<![\w\\])t\(([A-Za-z])\)", r" \1'", text)
    for call in reversed(list(re.finditer(r"(?<![A-Za-z])(?:inv|solve)(?=\()", text))):
        if (closing := closing_bracket(text, call.end())) is not None:
            text = f"{text[: call.start()]}{text[call.end() : closing + 1]}^{{-1}}{text[closing + 1 :]}"
    return text


def _with_greek_spelled_out(text: str) -> str:
    """Write β1hat and βhat_1 with the letter's name, so that they are read as beta1hat is."""
    letters = "".join(_GREEK_LETTERS)
    text = re.sub(r"(?<=[^\W\d_])(_?[0-9ij]|[₀-₉ᵢ])([\u0302-\u0305])", r"\2\1", text)
    text = re.sub(rf"([{letters}])\^(?=_?[01](?![0-9]))", "\\1\u0302", text)
    return re.sub(rf"[{letters}](?![\u0302-\u0305])", lambda letter: f" {_GREEK_LETTERS[letter[0]]}", text)


def as_latex(typed: str) -> str:
    r"""Convert one expression that a student typed in plain text or Unicode to LaTeX, and return it.

    So "sum(ki^2)" becomes "\sum (k_{i}^2)", and "beta1hat" becomes "\hat{\beta}_{1}". What is already LaTeX is kept.
    """
    text = "".join(unicodedata.normalize("NFD", each) if each.isalpha() else each for each in typed)
    for old, new in _SIGNS.items():
        text = text.replace(old, new)
    text = _EQUAL_TERMS.sub(r" n \1", _LETTER_AS_TIMES.sub(" * ", text))
    text = _LAST_WEIGHT.sub(r"\1_n", text) if re.search(r"\.\.\.|…", text) else text
    text = _SIGMA_AS_SUM.sub("∑", text)
    text = _PERIOD.sub(lambda found: f"_{{{unicodedata.normalize('NFKC', found[0]).replace('−', '-')}}}", text)
    text = _LABEL.sub(r"_{\1}", _STAR.sub("^{*}", text))
    text = _NEW_OBSERVATION.sub(lambda found: f"{found[1]}_{{{found[3] or 'h'}}}", text)
    text = _with_functions_as_signs(_with_greek_spelled_out(_CARET_AS_HAT.sub("hat", text)))
    text = _INDEX_AFTER_ACCENT.sub(r"_{\1}", _LAST_MEMBER.sub(r"\1_n", text))
    text = re.sub(r"(?<=[_^]) (?=[a-z])", "", _SQUARE_ON_THE_LINE.sub(r"\1^2 ", text))
    text = _ACCENT_FIRST.sub(lambda found: (found[2] or found[4]) + found[1] + (found[3] or ""), text)
    text = _ACCENT_APART.sub(r"\1\2", text)
    text = _SCATTER.sub(lambda found: f" S_{{{''.join(sorted((found[1] or found[2]).lower()))}}}", text)
    text = re.sub(r"(?<=[A-Za-z])\[([ij])\]", r"_\1", text)
    text = _RUN.sub(_respelled_run, text)
    text = _SUM_LIMITS.sub(r"\\sum_{\1=1}^n ", text)
    text = (
        _PRODUCT_WITH_NUMBER.sub(lambda _: r" \cdot ", text) if not re.search(r"(?:E|Var)\s*\([01]\)", text) else text
    )
    return _with_braced_arguments(_LONG_POWER.sub(r"^{\1}", text)).strip()
