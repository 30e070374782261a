"""Tables that say what kind of token each LaTeX command and character is."""

import unicodedata
from typing import Literal, TypeAlias

from derivations.terms.operators import OPERATORS_BY_WORD, Operator

TokenKind: TypeAlias = Literal[
    "letter",  # x, \beta
    "word",  # A name of several letters: SSE, Var.
    "number",
    "text",  # Prose.
    "sign",  # A relation: =, \le, \sim.
    "plus",  # +, -, \pm, \mp
    "mark",  # Any other symbol: \cdot, /, \top, \partial.
    "accent",
    "font",  # A font that takes an argument: \mathbf.
    "switch",  # A font that holds to the end of its group: \bf.
    "open",  # An opening bracket.
    "close",  # A closing bracket. Its text is the opening one.
    "bar",  # | or \|, which may open or close.
    "mid",  # \mid
    "big",  # \sum, \prod
    "joint",  # \Rightarrow, \iff or a colon.
    "dots",
    "frac",
    "over",
    "root",
    "brace",  # \underbrace, \overbrace
    "stack",  # \overset, \underset
    "substack",
    "begin",  # Its text is the environment's name, as is that of "end".
    "end",
    "row",  # \\, or the edge of an alignment.
    "gap",  # A wide space: \quad.
    ",",
    ".",
    "{",
    "}",
    "_",
    "^",
    "&",
    "bad",  # Something that cannot be read. Its text says why.
    "stop",  # The end of the input.
]
# Statistics that have no operator of their own. The reader writes them out in moments.
DerivedStatistic: TypeAlias = Literal["Corr", "sd", "Bias", "MSE"]


def _commands(names: str) -> list[str]:
    r"""Return the names with a backslash before each: "a b" gives \a and \b."""
    return ["\\" + name for name in names.split()]


def _spellings(table: dict[str, str]) -> dict[str, str]:
    """Invert a table from a meaning to its space-separated spellings."""
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


GREEK = _commands(
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi "
    "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)


def _greek_character(command: str) -> str:
    r"""Return the Unicode letter for a command: β for \beta."""
    name = command[1:].removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    return unicodedata.lookup(f"GREEK {'CAPITAL' if command[1].isupper() else 'SMALL'} LETTER {name}")


_LETTERS = {
    **{command: command for command in [*GREEK, *_commands("ell varphi vartheta varrho")]},
    **{_greek_character(command): command for command in GREEK},
    **_spellings({r"\varepsilon": r"\epsilon ϵ", r"\mu": "µ", r"\ell": "ℓ", "i": r"\imath", "j": r"\jmath"}),
}
SIGNS = _spellings(
    {
        "=": "=",
        ":=": r":= \coloneqq \coloneq \triangleq \defeq \eqdef ≔ ≜",
        "=:": r"=: \eqqcolon",
        "≡": r"\equiv ≡",
        "!=": r"\neq \ne ≠",
        "<": r"< \lt \prec",
        "<=": r"<= \le \leq \leqslant \leqq \preceq ≤",
        ">": r"> \gt \succ",
        ">=": r">= \ge \geq \geqslant \geqq \succeq ≥",
        "~": r"\sim \thicksim ∼",
        "≈": r"\approx \simeq \cong \doteq \approxeq ≈",
        "→": r"\to \rightarrow \longrightarrow \xrightarrow \rightsquigarrow →",
        "∝": r"\propto ∝",
        "∈": r"\in ∈",
        "⊥": r"\perp \bot \indep \independent ⊥ ⫫",
        "?": r"\notin \subset \subseteq \supset \ll \gg \mapsto \leftarrow \gets \nsim",
    }
)
_MARKS = _spellings(
    {
        r"\cdot": r"\cdot \times \cdotp \bullet × · ⋅",
        "*": r"* \ast \star ∗",
        "/": r"/ \div ÷",
        "'": r"' \prime ′ ’",
        r"\top": r"\top \intercal ⊤ ᵀ",
        r"\partial": r"\partial ∂",
        r"\nabla": r"\nabla ∇",
        r"\infty": r"\infty ∞",
        r"\dagger": r"\dagger",
        r"\circ": r"\circ",
        r"\cap": r"\cap \wedge ∩",
        r"\cup": r"\cup \vee \lor ∪",
        r"\neg": r"\neg \lnot ¬",
        r"\complement": r"\complement",
        r"\otimes": r"\otimes ⊗",
        "!": "!",
        "%": r"\%",
    }
)
ACCENTS = _spellings(
    {
        r"\hat": r"\hat \widehat",
        r"\bar": r"\bar \overline \widebar",
        r"\tilde": r"\tilde \widetilde",
        **{name: name for name in _commands("check breve dot ddot acute mathring")},
    }
)
COMBINING = {"\u0302": r"\hat", "\u0304": r"\bar", "\u0305": r"\bar", "\u0303": r"\tilde"}
FONTS = _spellings(
    {
        r"\mathbf": r"\mathbf \boldsymbol \bm \pmb \bold \mathbfit \symbf \vec",
        r"\underline": r"\underline",
        r"\mathbb": r"\mathbb \mathbbm \mathds \Bbb",
        r"\mathcal": r"\mathcal \mathscr \mathfrak",
        r"\mathrm": r"\mathrm \mathit \mathsf \mathtt \operatorname \mathnormal",
    }
)
FONT_SWITCHES = _spellings({r"\mathbf": r"\bf", r"\mathcal": r"\cal", r"\mathrm": r"\rm \it \sf \tt"})
TEXTS = frozenset(_commands("text textrm texttt textit textbf textsf textsc textup textnormal mbox hbox emph"))
PROSE = frozenset(_commands("intertext shortintertext eqref ref"))

_DERIVED_STATISTICS: dict[DerivedStatistic, str] = {
    "Corr": "Corr corr Cor cor",
    "sd": "sd SD Sd",
    "Bias": "Bias bias",
    "MSE": "MSE mse",
}
# Each word that names a function with a known meaning, and that function. An operator's entry declares its own words.
FUNCTION_OF_WORD: dict[str, Operator | DerivedStatistic] = {
    **OPERATORS_BY_WORD,
    **{word: statistic for statistic, words in _DERIVED_STATISTICS.items() for word in words.split()},
}
OPTIMA = frozenset({"min", "max", "argmin", "argmax", "sup", "inf"})
LIMITS = frozenset({"lim", "plim", "limsup", "liminf"})
# Functions that are read, but whose value the term language cannot express.
OPAQUE_FUNCTIONS = LIMITS.union(
    """sin cos tan cot arcsin arccos arctan sinh cosh tanh Pr rank rk dim ker se SE sign sgn arg vec logit
    expit""".split()  # noqa: SIM905
).difference(FUNCTION_OF_WORD)
# The mark that stands for a wide space between two symbols in a bracket, as in [X_1 \; X_2].
BLOCK_SPACE = r"\;"
# The marks that apply to the one factor before them.
POSTFIX_MARKS = ("!", "%")
CONNECTIVES = frozenset(
    """and or where with for if iff when whenever since because as so then thus hence therefore but by is are let
    given otherwise else all each any i.e. e.g. s.t. implies gives also""".split()  # noqa: SIM905
)

# For each kind of token: its spellings, each with the standard one.
_STANDARD_SPELLINGS: dict[TokenKind, dict[str, str]] = {
    "letter": _LETTERS,
    "sign": SIGNS,
    "mark": _MARKS,
    "accent": ACCENTS,
    "font": FONTS,
    "switch": FONT_SWITCHES,
    "plus": _spellings({"+": "+", "-": "- − –", r"\pm": r"\pm ±", r"\mp": r"\mp"}),
    "open": _spellings({"(": r"( \lparen", "[": r"[ \lbrack", r"\{": r"\{ \lbrace", "<": r"\langle"}),
    "close": _spellings({"(": r") \rparen", "[": r"] \rbrack", r"\{": r"\} \rbrace", "<": r"\rangle"}),
    "bar": _spellings({"|": r"| \vert", r"\|": r"\| \Vert ‖"}),
    "big": _spellings({"sum": r"\sum ∑", "prod": r"\prod ∏", "int": r"\int ∫", "iint": r"\iint ∬"}),
    "joint": _spellings(
        {
            "implies": r"\Rightarrow \implies \Longrightarrow \therefore ⇒ ⟹ ∴",
            "iff": r"\Leftrightarrow \iff \Longleftrightarrow \leftrightarrow ⇔ ⟺",
            "colon": r": \colon",
        }
    ),
    "text": _spellings({"for all": r"\forall ∀", "since": r"\because \Leftarrow \impliedby", "and": r"\land"}),
    "word": {
        f"\\{name}": name for name in [*FUNCTION_OF_WORD, *OPTIMA, *OPAQUE_FUNCTIONS] if name not in ("vec", "sqrt")
    },
}
# For each kind of token whose spelling is kept as written: those spellings.
_KEPT_SPELLINGS: dict[TokenKind, str] = {
    "dots": r"... … ⋯ \dots \ldots \cdots \hdots \dotsb \dotsc \dotsm \vdots \ddots",
    "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac \binom \dbinom \tbinom",
    "over": r"\over",
    "root": r"\sqrt √",
    "brace": r"\underbrace \overbrace \underbracket \overbracket",
    "stack": r"\overset \stackrel \underset",
    "substack": r"\substack",
    "mid": r"\mid ∣",
    "row": r"\\ \cr \newline",
    "gap": r"\quad \qquad \hfill",
    ",": ", ;",
    "{": "{",
    "}": "}",
    "_": "_",
    "^": "^",
    "&": "&",
    ".": ".",
}
# Each spelling, with the kind and the text of its token.
TOKENS: dict[str, tuple[TokenKind, str]] = {
    **{spelling: (kind, text) for kind, table in _STANDARD_SPELLINGS.items() for spelling, text in table.items()},
    **{spelling: (kind, spelling) for kind, spellings in _KEPT_SPELLINGS.items() for spelling in spellings.split()},
    r"\lvert": ("open", "|"),
    r"\rvert": ("close", "|"),
    r"\lVert": ("open", r"\|"),
    r"\rVert": ("close", r"\|"),
}

SPACES = frozenset([*_commands(", ; : > enspace thinspace medspace thickspace space"), "\\ ", "\\\n", "~"])
SIZES = frozenset(
    [r"\left", r"\right", r"\middle"]
    + [rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")]
)
# Commands that change no value, and how many of their arguments go with them. Any further argument is maths.
DECORATIONS = {
    **dict.fromkeys(
        _commands(
            """! / displaystyle textstyle scriptstyle limits nolimits nonumber notag pause qed qedhere square Box
            blacksquare checkmark hline small footnotesize scriptsize tiny large Large normalsize allowbreak strut
            mathstrut displaybreak boxed cancel bcancel xcancel alert only onslide uncover visible structure mathop
            mathrel mathbin mathord ensuremath smash mathclap mathllap mathrlap lefteqn shoveleft shoveright
            boldmath negthinspace relax protect"""
        ),
        0,
    ),
    **dict.fromkeys(
        _commands("label tag color textcolor colorbox cancelto phantom hphantom vphantom vspace hspace mspace"), 1
    ),
}
# How many arguments each kind of token takes.
ARITY: dict[TokenKind, int] = {
    "frac": 2,
    "stack": 2,
    "root": 1,
    "accent": 1,
    "font": 1,
    "brace": 1,
    "substack": 1,
    "_": 1,
    "^": 1,
}

ALIGNING_COMMANDS = frozenset(_commands("eqalign eqalignno displaylines"))
ALIGNMENTS = frozenset(
    """align aligned alignat alignedat flalign split gather gathered multline multlined eqnarray equation displaymath
    subequations dmath IEEEeqnarray""".split()  # noqa: SIM905
)
MATRICES = frozenset({"matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "smallmatrix", "array"})
CASES = frozenset({"cases", "dcases"})
# These take one argument that describes their columns.
WITH_COLUMNS = frozenset({"array", "subarray", "alignat", "alignedat", "IEEEeqnarray"})
