"""Trying the possible edits of some expressions, the likeliest first, until one is accepted."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derivations.latex import LatexError, SyntaxNode, parse
from derivations.latex.tree import EMPTY, scripts
from derivations.notes.repair.edits import NUMBER, CandidateEdit, EditSize, edits
from derivations.notes.repair.habits import WritingHabits, find_habits, operands_in

MAX_LENGTH = 1500
_PIECES = re.compile(r"\\[A-Za-z]+|[A-Za-z0-9'^-]")
_TOKENS = re.compile(r"\\[A-Za-z]+|.", re.DOTALL)
_SPACING = re.compile(r"[\s{}]")
_COMMAND_END = re.compile(r"\\[A-Za-z]+$")


class EditableText(NamedTuple):
    """A LaTeX expression in which to look for a correction: the part `tex[start:end]` of a formula's text.

    `largest` is the largest kind of edit that may be tried on it, such as a changed sign or a dropped factor.
    """

    tex: str
    start: int
    end: int
    largest: EditSize = EditSize.OTHER


class NearbyMaths(NamedTuple):
    """The surroundings of a false step, from which a suggested correction may take a missing factor.

    `nearby` has the LaTeX expressions around the step. `known` has the LaTeX of the symbols that have a meaning there.
    `has_matrices` says whether the step is about matrices.
    """

    nearby: Sequence[EditableText] = ()
    known: Sequence[str] = ()
    has_matrices: bool = False


_NOTHING = NearbyMaths()


class AcceptedEdit(NamedTuple):
    """An edit that makes a false step provable: the text `new` replaces the characters from `start` to `end`.

    `source` is the index of the edited expression among those given to `search_edits`, and the two offsets count from
    the start of the whole text that holds it. `tex` is that expression alone, after the edit. `message` says the edit
    in words, and `size` says how large it is.
    """

    source: int
    start: int
    end: int
    new: str
    tex: str
    message: str
    size: EditSize


def _tree(source: EditableText) -> SyntaxNode | None:
    try:
        return parse(source.tex, (), source.start, source.end) if source.end - source.start <= MAX_LENGTH else None
    except LatexError:
        return None


def _spaced(source: EditableText, edit: CandidateEdit) -> CandidateEdit:
    """Return the edit with a space wherever a command would run into a letter, or one number into another."""
    before, new, after = source.tex[max(edit.start - 30, 0) : edit.start], edit.new, source.tex[edit.end : edit.end + 1]

    def run_together(left: str, right: str) -> bool:
        return bool(right[:1].isalpha() and _COMMAND_END.search(left)) or (left[-1:].isdigit() and right[:1].isdigit())

    new = " " + new if run_together(before, new) else new
    return edit._replace(new=new + " " if run_together(before + new, after) else new)


def _trimmed(tex: str, edit: CandidateEdit) -> CandidateEdit:
    """Return the edit less the text at its ends that it leaves unchanged, so that the author's macros there survive."""
    old, new = _TOKENS.findall(tex, edit.start, edit.end), _TOKENS.findall(edit.new)
    start, end = edit.start, edit.end
    while old and new and old[0] == new[0]:
        start += len(old.pop(0))
        del new[0]
    while old and new and old[-1] == new[-1]:
        end -= len(old.pop())
        del new[-1]
    if not new and tex[start - 1 : start] == " " and tex[end : end + 1] in " )]}":
        start -= 1
    return edit._replace(start=start, end=end, new="".join(new))


def _bare(tex: str) -> str:
    return _SPACING.sub("", tex)


def _shared_summands(tree: SyntaxNode, other: SyntaxNode) -> list[SyntaxNode]:
    """Return the summands of one side that the other side also has. They cancel, so the slip is not in them."""
    unmatched, shared = list(other.parts("add")), []
    for summand in tree.parts("add"):
        if twin := next((each for each in unmatched if each.same(summand)), None):
            unmatched.remove(twin)
            shared.append(summand)
    return shared if unmatched and len(shared) < len(tree.parts("add")) else []


def _drift(own: Counter[str], other: Counter[str], tex: str, edit: CandidateEdit) -> int:
    """Return how much further apart an edit of `tex` takes the counts of pieces in its `own` side and the `other`."""
    added, removed = _PIECES.findall(edit.new), _PIECES.findall(tex, edit.start, edit.end)
    drift = 0
    for piece in {*added, *removed}:
        gap = own.get(piece, 0) - other.get(piece, 0)
        drift += abs(gap + added.count(piece) - removed.count(piece)) - abs(gap)
    return drift


def _candidates(
    sources: Sequence[EditableText], trees: dict[int, SyntaxNode], habits: WritingHabits, first: int
) -> Iterator[tuple[int, CandidateEdit]]:
    """Yield each edit with the number of its source: small edits first, and those that make the two sides more
    alike.
    """
    pieces = [Counter(_PIECES.findall(tex, start, end)) for tex, start, end, _ in sources[:2]]
    factors = {k: {_bare(sources[k].tex[f.start : f.end]) for f in operands_in(trees[k])} for k in trees if k < 2}
    is_left_one_symbol = 0 in trees and [each.kind != "applied" for each in operands_in(trees[0])] == [True]
    ranked = []
    for k, tree in trees.items():
        shared = _shared_summands(tree, trees[1 - k]) if k < 2 and 1 - k in trees else []
        for edit in edits(sources[k].tex, tree, habits) if sources[k].largest else ():
            if edit.size > sources[k].largest or any(it.start <= edit.start and edit.end <= it.end for it in shared):
                continue
            if k >= 2:  # A definition is likeliest to be edited by something that the step itself has.
                drift = -any(edit.new in tex[start:end] for tex, start, end, _ in sources[:2] if len(edit.new) > 1)
            elif is_left_one_symbol and edit.size >= EditSize.FACTOR:
                drift = 0  # A formula for one symbol is no likelier for having that symbol in it.
            else:
                drift = _drift(pieces[k], pieces[1 - k], sources[k].tex, edit)
                if edit.size is EditSize.MARK and "^" in edit.new and _bare(edit.new) in factors.get(1 - k, ()):
                    drift = min(drift, -1)  # It restores a mark that the other side has on the same factor.
            if edit.size is EditSize.MARK and sources[k].tex.startswith(edit.new + "^", edit.start):
                drift -= 2  # To strike a mark out is likelier than to swap it for another.
            delay = 1.5 * (k != first) if k < 2 else 0.25 + 2 * (k - 2)
            rank = max(edit.size, NUMBER) - 0.5 * (edit.size is EditSize.SIGN) + delay - 1.25 * (drift < 0)
            ranked.append(((rank, k != first, drift, k), k, edit))
    return ((k, edit) for _, k, edit in sorted(ranked, key=lambda entry: entry[0]))


def _is_same_or_transposed(factor: SyntaxNode, written: SyntaxNode) -> bool:
    base, below, above = scripts(written)
    is_transposed = below is EMPTY and (above.kind == "mark" or above.is_("letter", "T"))
    return factor.same(written) or (is_transposed and factor.same(base))


def _copies(other: SyntaxNode, old: SyntaxNode, new: SyntaxNode) -> bool:
    """True if the edit made the side into the other one, or brought that in whole as a factor."""
    factors = other.parts("product")

    def holds_it(tree: SyntaxNode) -> bool:
        runs = [tree] if len(factors) == 1 and not other.children else tree.walk()
        return any(
            all(map(_is_same_or_transposed, factors, run[at:]))
            for run in (part.parts("product") for part in runs)
            for at in range(len(run) - len(factors) + 1)
        )

    return new.same(other) or (holds_it(new) and not holds_it(old))


def search_edits(
    sources: Sequence[EditableText],
    accept: Callable[[int, SyntaxNode], bool],
    tries: int,
    first: int = 1,
    around: NearbyMaths = _NOTHING,
    rejected: set[tuple[int, str]] | None = None,
) -> AcceptedEdit | None:
    """Try small corrections of a false step, the likeliest first, and return the first that `accept` approves.

    Return None if none of the first `tries` edits is approved. `sources` are the step's left side, its right side, and
    then the right sides of the definitions that it uses. `accept(k, tree)` says whether the step is proved with `tree`
    in place of source k. `first` is the side that is likelier to hold the mistake: 0 for the left, 1 for the right.
    `around` has nearby maths from which a missing factor may be taken.

    An edit that only copies the other side is never offered. Each edit that fails is added to `rejected`. One that is
    there already is skipped, but counts towards `tries`.
    """
    rejected = set() if rejected is None else rejected
    trees = {k: tree for k, source in enumerate(sources) if (tree := _tree(source))}
    context = [(source.tex, tree) for source in around.nearby if (tree := _tree(source))]
    habits = find_habits(
        [*[(sources[k].tex, tree) for k, tree in trees.items()], *context], around.known, around.has_matrices
    )
    tried: set[tuple[int, str]] = set()
    for k, edit in _candidates(sources, trees, habits, first):
        tex, start, end, _ = sources[k]
        edit = _spaced(sources[k], edit)
        edited = tex[start : edit.start] + edit.new + tex[edit.end : end]
        if (key := (k, edited.replace(" ", ""))) in tried:
            continue
        tried.add(key)
        if len(tried) > tries:
            break
        if key in rejected:
            continue
        try:
            tree = parse(edited)
            is_copy = k < 2 and 1 - k in trees and _copies(trees[1 - k], trees[k], tree)
            if not is_copy and accept(k, tree):
                message = " ".join(edit.message.split())
                _, left, right, new, _ = _trimmed(tex, edit)
                whole = " ".join((tex[start:left] + new + tex[right:end]).split())
                return AcceptedEdit(k, left, right, new, whole, message, edit.size)
        except LatexError:
            pass
        rejected.add(key)
    return None
