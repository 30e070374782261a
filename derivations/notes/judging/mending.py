"""The smallest edit to a false step, or to a definition that it uses, after which it is proved."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from derivations import prover
from derivations.latex import Node, Reading, Vocabulary, readings
from derivations.notes.judging.cautions import listed
from derivations.notes.reading.budget import metered, size_of
from derivations.notes.reading.claims import Frame, interpret, relations
from derivations.notes.reading.defining import head_of
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.interpretation import Choices, Interpretation
from derivations.notes.reading.ledger import Entry
from derivations.notes.reading.statements import Link, Side
from derivations.notes.reading.symbols import at_i, factors, has_moments, has_value
from derivations.notes.repair import Around, Size, Source, repair
from derivations.notes.repair.screen import Screen
from derivations.notes.report import Fix
from derivations.terms.printing import to_latex
from derivations.terms.setting import Definition
from derivations.terms.shapes import ShapeError, infer
from derivations.terms.term import ONE, ZERO, Term, by_key, equal, rewrite

_MAX_DEFINITIONS = 3
_NEAR = 30
_FOR_SHAPES = 8
# How many of the passage's symbols may be the factor that was dropped.
_COMMON = 8


class Mended(NamedTuple):
    fix: Fix
    size: Size


class _Mender:
    def __init__(
        self,
        evidence: Evidence,
        link: Link,
        choices: Choices,
        frame: Frame,
        first: int,
        is_strict: bool,
        keeps: frozenset[str],
    ) -> None:
        self.evidence, self.link, self.frame, self.first = evidence, link, frame, first
        # Where the step is in doubt, the repair is the evidence against it, so it must be no accident.
        self.is_strict, self.keeps = is_strict, keeps
        self.found = evidence.read(link, choices, frame)
        # An edit must not win by changing how the rest is read.
        self.choices = {key: question.taken for key, question in self.found.questions.items()}
        self.entries = [entry for entry in self.found.entries.values() if self._is_editable(entry)][:_MAX_DEFINITIONS]
        self.sides: list[Side] = [link.left, link.right, *[entry.side for entry in self.entries if entry.side]]
        self.screen, self.fits = Screen(), fits(self.found)

    def _is_editable(self, entry: Entry) -> bool:
        """A definition that another step bears out is not the slip."""
        is_near = entry.start in self.link.statement.section or entry.start > self.link.position - _NEAR
        is_near = entry.start in self.link.statement.passage if self.is_strict else is_near
        is_plain = (
            entry.link is not None and entry.side is not None and entry.head.op == "sym" and entry.body is not None
        )
        return is_plain and is_near and not self.evidence.confirms(self.link, entry.name, self.choices)

    def _is_void(self, k: int, found: Interpretation) -> bool:
        """Whether the edit only made both sides zero, where the author wrote no zero."""
        zeros = [claim for claim in found.terms if self.evidence.shows(equal(claim.args[k], ZERO), found.setting)]
        # A lone equation to zero is most likely one to solve, and an edit that solves it shows nothing.
        is_open = self.found.firm.isdisjoint(self.link.names) or "solving" not in self.link.statement.sentence.cues
        if not zeros or (self.is_strict and self.link.stands_alone and is_open and self.fits):
            return bool(zeros)
        was_zero = (self.evidence.shows(equal(old.args[1 - k], ZERO), self.found.setting) for old in self.found.terms)
        return self.sides[1 - k].term is not ZERO and not (k == self.first and any(was_zero))

    def accept(self, k: int, tree: Node) -> bool:
        edited = readings(tree, self.sides[k].vocabulary or Vocabulary())
        self.evidence.budget.pay((k, edited[0].term), size_of(edited[0].term))
        if not has_value(edited[0].term) and self.link.sign != "~":
            return False
        if _cancellations(edited[0].term) > _cancellations(self.sides[k].readings[0].term):
            return False
        found = self._with_side(k, edited) if k < 2 else self._with_definition(self.entries[k - 2], edited)
        if found and self.link.sign in ("<=", ">=") and not found.setting.random and not self.evidence.is_true(found):
            # An inequality such as Cauchy–Schwarz is plain in its own letters, and lost once they are unfolded.
            found = replace(found, setting=found.setting.undefining(*found.setting.definitions))
        if found is None or not self.keeps <= found.setting.reach(*found.terms) or not self._now_fits(found):
            return False
        if _is_random(self.found) and has_moments(found.terms[0]) and not _is_random(found):
            return False  # The mean of a constant is no repair.
        if not self.evidence.is_true(found) or self._is_void(min(k, 1), found):
            return False
        is_proved = all(prover.decide(claim, found.setting).verdict == "proved" for claim in found.terms)
        return is_proved and self._keeps_shapes(found)

    def _now_fits(self, found: Interpretation) -> bool:
        """Where the shapes did not fit, most edits leave it so, and that is quicker to see than to prove."""
        if not self.fits:
            self.evidence.budget.pay((found.terms, "shapes"), _FOR_SHAPES * size_of(found.terms[0]))
        return self.fits or fits(found)

    def largest_in(self, k: int) -> Size:
        """How large an edit of this side, or this definition, could be evidence."""
        if k > 1:
            return Size.NONE if self.keeps else Size.OTHER
        # A side that the link before has borne out is what the author meant.
        is_borne_out = self.is_strict and (k, self.first) == (0, 1) and self.link.previous is not None
        other = self.found.setting.reach(self.found.terms[0].args[1 - k])
        is_kept = not self.keeps or (k == self.first and self.keeps <= other)
        return Size.OTHER if is_kept and not is_borne_out else Size.MARK

    def _keeps_shapes(self, found: Interpretation) -> bool:
        """An edit must not win by making a vector of the step into a number."""
        try:
            shapes = infer(self.found.terms[0], self.found.setting)[1].shapes
        except ShapeError:
            return True
        columns = {name: shape for name, shape in shapes.items() if shape[1] is ONE and shape[0] is not ONE}
        setting = replace(found.setting, shapes={**columns, **found.setting.shapes})
        return not columns or all(prover.holds(claim, setting) for claim in found.terms)

    def _with_side(self, k: int, edited: list[Reading]) -> Interpretation | None:
        sides = [edited if at == k else side.readings for at, side in enumerate(self.sides[:2])]
        if sides[0][0].term is sides[1][0].term or edited[0].term.op == "call" != self.sides[k].readings[0].term.op:
            return None
        if self.link.sign == "~" and k == 1 and len(edited[0].term.args) != 2:
            return None
        written = equal(sides[0][0].term, sides[1][0].term)
        if self.is_strict and len(set(rewrite(written, _in_order).args)) == 1:
            return None
        if self._is_screened(written):
            return None
        found = self.evidence.read_sides(self.link, sides, self.choices, self.frame)
        if found.terms == (written,):
            self.screen.learn(written, found.setting)
        return None if self._is_screened(written) else found

    def _is_screened(self, claim: Term) -> bool:
        is_rejected, work = metered(lambda: self.screen.rejects(claim))
        if work:
            self.evidence.budget.pay((claim, "screen"), work)
        return is_rejected

    def _with_definition(self, entry: Entry, edited: list[Reading]) -> Interpretation | None:
        link, name = self.link, entry.head.data
        head = head_of(_defined(entry).term, edited[0].term)
        if head is None or head[1] is None:
            return None
        found = Interpretation()
        claims = relations(link, link.readings, self.choices, found)
        found = interpret(self.evidence.ledger, link.statement, [*claims, head[1]], self.choices, self.frame, found)
        *claims, body = found.terms
        if name in found.setting.reach(body):
            return None
        found.terms, found.setting = tuple(claims), found.setting.defining(Definition(entry.head, body))
        return found


def fits(found: Interpretation) -> bool:
    """Whether its matrices can have shapes that fit."""
    try:
        for claim in found.terms:
            infer(claim, found.setting)
    except ShapeError:
        return False
    return True


def _is_random(found: Interpretation) -> bool:
    return not found.setting.random.isdisjoint(found.setting.reach(*found.terms))


def _cancellations(term: Term) -> int:
    """How many parts such as (n - n) or s/s it has. An edit that makes one only strikes something out."""
    pairs = [(part.op, *part.args) for part in term.walk() if len(part.args) == 2]
    return sum((op == "add" and b is -a) or (op == "div" and b in factors(a)) for op, a, b in pairs)


def _in_order(term: Term) -> Term:
    return term.with_args(by_key(term.args)) if term.op in ("add", "mul") and "transpose" not in term.ops else term


def _defined(entry: Entry) -> Side:
    """The side of a definition that is not its body."""
    return next(
        side for link in filter(None, [entry.link]) for side in (link.left, link.right) if side is not entry.side
    )


def hides_a_sign(evidence: Evidence, link: Link, usual: tuple[Choices, Frame], other: tuple[Choices, Frame]) -> bool:
    """Whether one sign mends the step as it was read, and makes no difference under the other reading."""
    mender = _Mender(evidence, link, *usual, first=1, is_strict=True, keeps=frozenset())

    def accept(k: int, tree: Node) -> bool:
        sides = [link.left.readings, readings(tree, link.right.vocabulary or Vocabulary())]
        return mender.accept(k, tree) and evidence.seems_true(evidence.read_sides(link, sides, *other))

    left, right = _sources(mender.sides[:2])
    return repair([left._replace(largest=Size.NONE), right._replace(largest=Size.SIGN)], accept) is not None


def _factors_behind(found: Interpretation) -> Sequence[Term]:
    """Those of the customary formula for its left side."""
    left = found.terms[0].args[0]
    is_customary = left.op == "sym" and left.data in found.conventional and left.data in found.setting.definitions
    return factors(found.setting.definitions[left.data].body) if is_customary and found.setting.shapes else ()


def _sources(sides: list[Side]) -> list[Source]:
    return [Source(side.maths.text, side.start, side.end) for side in sides]


def mend(
    evidence: Evidence,
    link: Link,
    choices: Choices,
    frame: Frame,
    largest: Size,
    first: int = 1,
    keeps: frozenset[str] = frozenset(),
) -> Mended | None:
    mender = _Mender(evidence, link, choices, frame, first, largest < Size.OTHER, keeps)
    chain = link.statement.chain
    at = chain.index(link.right) if link.right in chain else 0
    # A factor that was dropped is likely to stand in the sides nearby, or in the formula for a symbol of the step.
    stated = [entry.side for name, entry in mender.found.entries.items() if entry.side and name in link.names]
    earlier = [each for each in evidence.ledger.statements[max(link.position - _NEAR, 0) : link.position] if each.links]
    again = [each.links[-1].right for each in earlier if each.chain[0].term is chain[0].term][-1:]
    nearby = [side for side in (*chain[at + 1 : at + 2], *chain[max(at - 2, 0) : at], *again, *stated[:2]) if side.tree]
    model = mender.found.model
    common = [name for name, _ in link.statement.passage.census.most_common(_COMMON) if name.count("#") < 2]
    following = evidence.ledger.statements[link.position + 1 : link.statement.sentence.end][:_MAX_DEFINITIONS]
    common += [name for each in following for name in sorted(each.names) if "#" not in name][:_COMMON]
    names = dict.fromkeys([*(model.estimates if model else ()), *common, *(model.parameters if model else ())])
    known = [to_latex(at_i(name)) for name in names]
    known += [to_latex(factor) for factor in _factors_behind(mender.found)]
    around = Around(_sources(nearby), known, has_matrices=bool(mender.found.setting.shapes))
    sources = [
        each._replace(largest=min(largest, mender.largest_in(k))) for k, each in enumerate(_sources(mender.sides))
    ]
    found = repair(sources, mender.accept, first=first, around=around)
    if found is None:
        return None
    edit = mender.sides[found.source].maths.edit(found.start, found.end, found.new)
    if found.source < 2:
        sides = [
            found.tex if k == found.source else " ".join(side.tex.split()) for k, side in enumerate(mender.sides[:2])
        ]
        tex, where = f"{sides[0]} {link.sign_tex} {sides[1]}", ""
    else:
        entry = mender.entries[found.source - 2]
        tex, where = f"{_defined(entry).tex} = {found.tex}", f" in the definition of {listed({entry.head.data})}"
    return Mended(Fix(tex, f"{found.message}{where}, the step is proved", (edit,)), found.size)
