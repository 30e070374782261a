"""A scanned document: its prose, maths, structure and directives, in reading order."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from derivations.notes.sources.places import Excerpt, FilePlace, SourceFile
from derivations.notes.sources.settings import ProjectSettings

MarkKind: TypeAlias = Literal["heading", "begin", "end", "item", "cell"]
# What stands in the prose for a piece of inline code.
CODE = "[code]"


@dataclass(eq=False)
class Prose(Excerpt):
    """A stretch of ordinary text between formulas, headings and the like, with its markup removed.

    A blank line ends a paragraph. Inline code is replaced by the placeholder `CODE`.
    """


@dataclass(eq=False)
class Maths(Excerpt):
    r"""One formula, never blank, with its macros expanded and without its comments and outer delimiters.

    `environment` is the one that opened it, without any star: "align", "equation", or "" for `$$`, `\[` and the like.
    """

    display: bool = False
    environment: str = ""


@dataclass(frozen=True)
class StructureMark:
    r"""A point in the structure of a document: a heading, the edge of a block, an item or a cell.

    | kind | name | title | level |
    |---|---|---|---|
    | heading | section, frame, ... | its words, which also follow as prose | 0 (chapter) to 6; a frame is 7 |
    | begin, end | theorem, proof, example, exercise, solution, list, ... | the words of its title, if any | |
    | item | | | |
    | cell | "notebook" between a notebook's cells, and none between a table's | | |

    Every `begin` has its `end`, properly nested. The name is in lower case; an environment made by `\newtheorem` goes
    by its printed name.
    """

    kind: MarkKind
    place: FilePlace
    name: str = ""
    title: str = ""
    level: int = 0


@dataclass(frozen=True)
class Directive:
    """An instruction to betahat in a comment of the notes, such as `% betahat: assume ...`, which holds from there on.

    For the `kind` "define" or "assume", `value` is a relation in LaTeX. For "model" or "notation", it names one.
    `place` is where the comment stands.
    """

    kind: Literal["define", "assume", "model", "notation"]
    value: str
    place: FilePlace


Piece: TypeAlias = Prose | Maths | StructureMark | Directive


@dataclass(frozen=True)
class FileProblem:
    """A fault in reading a file. An `error` makes the command fail; a `warning` loses only the part that it names."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    place: FilePlace


@dataclass(frozen=True)
class Waiver:
    """The author's instruction that the steps in a stretch of a file are to be skipped, or are wrong on purpose."""

    kind: Literal["skip", "wrong"]
    place: FilePlace


@dataclass(eq=False)
class NotesDocument:
    """A file of notes, with all the files that it includes. `sources` has each of those files by path.

    A book may be read only as context for the chapters that were asked for. `parts` then has those chapters and all
    that they include.
    """

    path: str
    pieces: list[Piece] = field(default_factory=list)
    sources: dict[str, SourceFile] = field(default_factory=dict)
    problems: list[FileProblem] = field(default_factory=list)
    waivers: list[Waiver] = field(default_factory=list)
    settings: ProjectSettings = field(default_factory=ProjectSettings)
    parts: tuple[str, ...] = ()

    def reports(self, path: str) -> bool:
        """True if the user asked for the file at `path` to be checked, and it is not read only as context."""
        return not self.parts or path in self.parts
