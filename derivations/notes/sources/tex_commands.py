"""Tables of the LaTeX commands and environments that shape a document's text."""

from __future__ import annotations

HEADING_LEVELS = {
    "part": 0,
    "chapter": 0,
    "section": 1,
    "subsection": 2,
    "subsubsection": 3,
    "paragraph": 4,
    "subparagraph": 5,
}
FRAME_LEVEL = 7
# Each has the number of arguments that come before its maths.
MATHS_ENVIRONMENTS = {
    **dict.fromkeys(["equation", "align", "eqnarray", "gather", "multline", "flalign", "displaymath", "math"], 0),
    **dict.fromkeys(["split", "aligned", "gathered", "multlined", "dmath"], 0),
    **dict.fromkeys(["alignat", "xalignat", "xxalignat", "alignedat", "IEEEeqnarray", "empheq"], 1),
}
VERBATIM_ENVIRONMENTS = frozenset(
    "verbatim Verbatim BVerbatim semiverbatim lstlisting minted comment alltt filecontents tikzpicture pspicture "  # noqa: SIM905
    "picture thebibliography Sinput Soutput Scode Highlighting knitrout pycode sagesilent sageblock stlog".split()
)
LIST_ENVIRONMENTS = frozenset(
    {"itemize", "enumerate", "description", "list", "compactitem", "compactenum", "parts", "questions"}
)
# Each has the number of arguments that come before its column specification.
TABLE_ENVIRONMENTS = {
    **dict.fromkeys(["tabular", "longtable", "supertabular", "xtabular", "tabu", "longtabu", "tblr", "longtblr"], 0),
    **dict.fromkeys(["tabular*", "tabularx", "tabulary", "xltabular"], 1),
}
# Scientific Word's macros. They are TeX programs, so those that matter are built in.
SCIENTIFIC_WORD = "tcilatex"
# These only lay text out. Each has the number of its arguments.
LAYOUT_ENVIRONMENTS = {
    **dict.fromkeys(["center", "flushleft", "flushright", "columns", "subequations", "small", "footnotesize"], 0),
    **dict.fromkeys(["onlyenv", "overprint", "visibleenv", "uncoverenv", "samepage", "landscape"], 0),
    **dict.fromkeys(["minipage", "column", "multicols", "spacing", "adjustbox"], 1),
}
TITLED_BLOCKS = frozenset({"block", "exampleblock", "alertblock"})
# Commands whose first arguments are not part of the prose. Each has the number of those arguments.
NON_TEXT_ARGUMENTS = {
    **dict.fromkeys(["label", "ref", "eqref", "cref", "Cref", "autoref", "pageref", "cite", "citep", "citet"], 1),
    **dict.fromkeys(["includegraphics", "vspace", "hspace", "color", "textcolor", "colorbox", "index", "scalebox"], 1),
    **dict.fromkeys(["bibliography", "bibliographystyle", "pagestyle", "thispagestyle", "author", "date", "parbox"], 1),
    **dict.fromkeys(["lstinputlisting", "verbatiminput", "hypersetup", "lstset", "tikzset", "phantom"], 1),
    **dict.fromkeys(["setlength", "addtolength", "setcounter", "rule", "multicolumn", "fontsize"], 2),
    **dict.fromkeys(["inputminted", "fcolorbox"], 2),
    **dict.fromkeys(["definecolor", "addcontentsline"], 3),
}
ITEM_COMMANDS = frozenset({"item", "question", "subpart", "bibitem"})
TEXT_OF_COMMAND = {
    "par": "\n\n",
    "ldots": "…",
    "dots": "…",
    "quad": " ",
    "qquad": " ",
    "newline": "\n",
    "\\": "\n",
    "ss": "ß",
}
TEXT_OF_COMMAND |= {sign: sign for sign in "%&$#_{}"} | dict.fromkeys(" ,;:\n", " ")
