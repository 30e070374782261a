"""Inferring which letters are matrices or vectors, and of what shape, from how they are used.

A capital is a matrix and a small letter a column or a number, whichever fits. The sides of a shape are left as
general as the claim allows, so that what is proved holds for every shape in which the claim has a meaning.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, islice, pairwise
from typing import NamedTuple

from derivations.errors import InputError
from derivations.terms.lettering import (
    ALWAYS_NUMBERS,
    BESIDE_A_DESIGN,
    USUALLY_NUMBERS,
    added,
    inverts_matrices,
    is_capital,
    letter_of,
    uses_in,
)
from derivations.terms.operators import MATRIX_OPS, RELATIONS, Op
from derivations.terms.printing import to_text
from derivations.terms.printing.names import member_name
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import NUMBER, ONE, ZERO, Shape, Term, add, equal, node, num, rewrite, rows, sym

MAX_STEPS = 5_000
_MAX_READINGS = 8

_ZEROS = ZERO, -ZERO


class ShapeError(InputError):
    """Shapes cannot fit. `certain` says that no guess about a letter, and no customary abuse, is to blame."""

    def __init__(self, message: str, *, certain: bool = False) -> None:
        super().__init__(message)
        self.certain = certain


class _Reading(NamedTuple):
    """One way to read the letters so far. An unknown side is a `side` term, which `sides` may resolve."""

    shapes: Mapping[str, Shape]
    sides: Mapping[Term, Term]
    definitions: Mapping[str, Definition]

    def with_side(self, unknown: Term, side: Term) -> _Reading:
        return _Reading(self.shapes, {**self.sides, unknown: side}, self.definitions)

    def with_shape(self, name: str, shape: Shape) -> _Reading:
        return _Reading({**self.shapes, name: shape}, self.sides, self.definitions)

    def side(self, side: Term) -> Term:
        while side in self.sides:
            side = self.sides[side]
        return _stacked([self.side(part) for part in side.args]) if side.op == Op.ADD else side

    def shape(self, shape: Shape) -> Shape:
        return shape if shape is NUMBER else (self.side(shape[0]), self.side(shape[1]))


_Fitted = tuple[Term, Shape, _Reading]


def _stacked(sides: Sequence[Term]) -> Term:
    return num(sum(side.data for side in sides)) if all(side.op == Op.NUM for side in sides) else add(*sides)


def among_matrices(size: Term) -> dict[str, Shape]:
    """A shape that no letter has. With any shape in the setting, capitals are matrices, and AB is not BA."""
    return {"": (size, size)}


def infer(claim: Term, setting: Setting, max_steps: int = MAX_STEPS) -> tuple[Term, Setting]:
    """The claim and setting with every shape, and the size of every I and column of ones, filled in.

    Raises ShapeError if no shapes fit, or none are found within so many steps.
    """
    if not setting.has_matrices and MATRIX_OPS.isdisjoint(claim.ops):
        if not inverts_matrices(claim, setting):
            return claim, setting
        setting = replace(setting, shapes=among_matrices(setting.size))
    terms = [claim, *[term for fact in setting.assumptions for term in fact.terms]]
    terms += [meaning.body for name in sorted(setting.reach(*terms)) if (meaning := setting.definitions.get(name))]
    if not setting.shapes and all(MATRIX_OPS.isdisjoint(term.ops) for term in terms):
        return claim, setting
    inference = _Inference(setting, terms, max_steps)
    alone = cache(lambda: [_Inference(setting, terms).shapes_in(side) for side in claim.args])
    for inference.strict in (True, False):
        first = ""
        for found in islice(inference.readings(claim), _MAX_READINGS):
            if not (shrunk := _shrunk(claim, setting, terms, found[0], found[1].shapes, alone)):
                return found
            first = first or shrunk
        if first:
            raise ShapeError(f"its shapes fit only if {first}")
        if not inference.was_too_strict:
            break
    raise ShapeError(f"no shapes of its letters fit: {_misfit(*inference.misfits[0]) if inference.misfits else ''}")


def shape_of(term: Term, setting: Setting) -> Shape:
    """Return the rows and columns of a term, in a setting whose shapes `infer` has filled in.

    Nothing is guessed: a letter with no listed shape is a number. Raises ShapeError if the shapes do not fit.
    """
    numbers: dict[str, Shape] = dict.fromkeys(setting.reach(term) - setting.definitions.keys(), NUMBER)
    sizes = {each.head: each.body for each in setting.definitions.values() if each.body.op == Op.NUM}
    known = _Reading({**numbers, **setting.shapes}, sizes, {})
    for _, shape, reading in _Inference(setting, [term])._fit(term, known):
        return reading.shape(shape)
    raise ShapeError(f"the shapes in {to_text(term)} do not fit")


def _shrunk(
    claim: Term,
    setting: Setting,
    terms: Sequence[Term],
    fitted: Term,
    shapes: Mapping[str, Shape],
    alone: Callable[[], list[Mapping[str, Shape]]],
) -> str:
    """What these shapes make less than it is written to be: x'x and xx' are alike only if x is a number.

    `alone` gives the shapes of the letters in each side on its own.
    """
    shared = setting.reach(claim.args[0]) & setting.reach(claim.args[1]) if claim.op in RELATIONS else frozenset()
    guessed = sorted(name for name in shared if name not in setting.shapes and not setting.meaning(name))
    parts = [part for term in terms for part in term.walk()] if guessed else []
    transposed = {name for part in parts if part.op == Op.TRANSPOSE for name in added(part.args[0])}
    # These have several columns, where any other capital may be a vector.
    wide: set[str] = {name for part in parts if part.op == Op.POW for name in part.args[0].names}
    wide |= set() if BESIDE_A_DESIGN.isdisjoint(shapes) else {"X"}
    for name in guessed:
        shape, is_tall = shapes.get(name, NUMBER), is_capital(name) or any(name in uses_in(term)[1] for term in terms)
        narrow = [axis for axis in (0, 1)[: 1 + (name in wide)] if is_tall and shape[axis] is ONE]
        is_narrowed = any(all(side.get(name, NUMBER)[axis] is not ONE for side in alone()) for axis in narrow)
        if (name in transposed and shape == NUMBER) or is_narrowed:
            kind = "a number" if shape == NUMBER else "a row" if shape[0] is ONE else "a column"
            return f"{member_name(name)} is {kind}"
    unit = node(Op.IDENTITY, ONE)
    return "I is a number" if Op.IDENTITY in claim.ops and unit in fitted.walk() and unit not in claim.walk() else ""


class _Inference:
    def __init__(self, setting: Setting, terms: Sequence[Term], max_steps: int = MAX_STEPS) -> None:
        self._setting, self._max_steps = setting, max_steps
        self._numbers = count()
        self._steps = 0
        # While strict, no capital has a single row: a·A is a multiple of A, not an outer product.
        self.strict, self.was_too_strict = True, False
        self._tall: set[Term] = set()
        self._reported: set[Term] = set()
        self.misfits: list[tuple[Term, Sequence[Shape]]] = []
        self._names = setting.names.union(*[term.names for term in terms])
        sizes = [side.names for shape in setting.shapes.values() for side in shape]
        self._scalars = setting.positive.union(*sizes)
        uses = list(map(uses_in, terms))
        self._entries = frozenset().union(*[entries for entries, _ in uses])
        self._vectors = frozenset().union(*[vectors for _, vectors in uses])

    def readings(self, claim: Term) -> Iterator[tuple[Term, Setting]]:
        return (self._finished(terms, reading) for terms, _, reading in self._with_facts(claim))

    def shapes_in(self, side: Term) -> Mapping[str, Shape]:
        """The shapes that the letters of one side would have without the other."""
        for _, _, reading in self._with_facts(side):
            return {name: reading.shape(shape) for name, shape in reading.shapes.items()}
        return {}

    def _with_facts(self, term: Term) -> Iterator[tuple[list[Term], list[Shape], _Reading]]:
        stated = [_as_relation(fact) for fact in self._setting.assumptions]
        sizes = {each.head: each.body for each in self._setting.definitions.values() if each.body.op == Op.NUM}
        return self._each([*stated, term], _Reading(self._setting.shapes, sizes, {}))

    def _finished(self, terms: Sequence[Term], reading: _Reading) -> tuple[Term, Setting]:
        letters = (name for k in count(1) if (name := f"m_{{{k}}}") not in self._names)
        sizes: dict[Term, Term] = {}

        def named(part: Term) -> Term:
            if part.op != Op.UNKNOWN_SIZE:
                return part
            if (side := reading.side(part)) is not part:
                return rewrite(side, named)
            return sizes.get(part) or sizes.setdefault(part, sym(next(letters)))

        def filled(term: Term) -> Term:
            return rewrite(term, named) if Op.UNKNOWN_SIZE in term.ops else term

        # A column of ones is as long as the sample, unless an arbitrary letter shares its length.
        arbitrary = [shape for name, shape in reading.shapes.items() if name not in self._setting.definitions]
        taken = {reading.side(side) for shape in arbitrary for side in shape}
        written = [*terms, *[each.body for each in reading.definitions.values()]]
        for part in (part for term in written if Op.ONES in term.ops for part in term.walk() if part.op == Op.ONES):
            if (side := reading.side(part.args[0])).op == Op.UNKNOWN_SIZE and side not in taken:
                sizes[side] = self._setting.size
        shapes = {name: (filled(shape[0]), filled(shape[1])) for name, shape in reading.shapes.items()}
        facts = [
            replace(fact, value=filled(term if fact.kind == "constraint" else term.args[1])) if fact.value else fact
            for fact, term in zip(self._setting.assumptions, terms, strict=False)
        ]
        definitions = [old.with_body(filled(old.body)) for old in reading.definitions.values()]
        definitions += [
            Definition(size, filled(side))
            for size, side in reading.sides.items()
            if size.op == Op.SYM and size.data not in self._setting.definitions
        ]
        shapes = {name: shape for name, shape in shapes.items() if shape != NUMBER}
        setting = replace(self._setting, shapes=shapes, assumptions=tuple(facts)).defining(*definitions)
        return filled(terms[-1]), setting.assuming(*_variances_are_semidefinite(setting))

    def _unknown(self) -> Term:
        return Term(Op.UNKNOWN_SIZE, (), next(self._numbers))

    def _same(self, a: Term, b: Term, reading: _Reading | None) -> _Reading | None:
        if reading is None:
            return None
        a, b = reading.side(a), reading.side(b)
        if b.op == Op.UNKNOWN_SIZE and (a.op != Op.UNKNOWN_SIZE or a in self._tall):
            a, b = b, a
        if a is b:
            return reading
        if a.op == Op.UNKNOWN_SIZE:
            if self.strict and b is ONE and a in self._tall:
                self.was_too_strict = True
                return None
            return None if b.args and a in b.walk() else reading.with_side(a, b)
        if Op.ADD not in (a.op, b.op):
            return None
        parts = [
            side.args if side.op == Op.ADD else (ONE,) * min(int(side.data), 99) if side.op == Op.NUM else ()
            for side in (a, b)
        ]
        if len(parts[0]) != len(parts[1]):
            return None
        for one, other in zip(*parts, strict=True):
            reading = self._same(one, other, reading)
        return reading

    def _alike(self, shapes: Sequence[Shape], reading: _Reading | None) -> _Reading | None:
        for a, b in pairwise(shapes):
            if a != b:
                reading = self._same(a[1], b[1], self._same(a[0], b[0], reading))
        return reading

    def _each(self, terms: Sequence[Term], reading: _Reading) -> Iterator[tuple[list[Term], list[Shape], _Reading]]:
        """Each way in which all the terms fit, one after another, with the last varying fastest."""
        fitted: list[Term] = list(terms)
        shapes = [NUMBER] * len(terms)
        ways = [iter(self._fit(term, reading)) for term in terms[:1]]
        if not terms:
            yield [], [], reading
        while ways:
            at, found = len(ways) - 1, next(ways[-1], None)
            if found is None:
                ways.pop()
                continue
            fitted[at], shapes[at], reading = found
            if len(ways) < len(terms):
                ways.append(iter(self._fit(terms[at + 1], reading)))
            else:
                yield fitted.copy(), shapes.copy(), reading

    def _fit(self, term: Term, reading: _Reading) -> Iterable[_Fitted]:
        self._steps += 1
        if self._steps > self._max_steps:
            raise ShapeError("too many ways to read its letters as matrices or numbers")
        if term.op == Op.SYM:
            return self._symbol(term, reading)
        if term.op in (Op.IDENTITY, Op.ONES):
            size = term.args[0] if term.args else self._unknown()
            return [(term.with_args([size]), (size, size if term.op == Op.IDENTITY else ONE), reading)]
        return [(term, NUMBER, reading)] if term.op in (Op.NUM, Op.INDEX) else self._compound(term, reading)

    def _compound(self, term: Term, reading: _Reading) -> Iterator[_Fitted]:
        for args, shapes, partial in self._each(term.args, reading):
            shapes, fits = list(map(partial.shape, shapes)), False
            for new, shape, whole in self._combine(term.with_args(args), shapes, partial):
                if whole:
                    fits = True
                    yield new, shape, whole
            if not fits:
                self._report(term, shapes)

    def _report(self, term: Term, shapes: Sequence[Shape]) -> None:
        """Note the first misfit. One among declared shapes ends the search, since no guess can mend it."""
        if term in self._reported:
            return
        self._reported.add(term)
        setting = self._setting
        guessed = [name for name in setting.reach(term) if name not in setting.shapes and not setting.meaning(name)]
        is_declared = all(letter_of(name) in ALWAYS_NUMBERS or name in setting.positive for name in guessed)
        if is_declared and Op.DIFF not in term.ops and term.op in (Op.MUL, Op.ADD, Op.TRACE, *RELATIONS):
            is_broadcast = term.op == Op.ADD and NUMBER in shapes
            raise ShapeError(f"the shapes do not fit: {_misfit(term, shapes)}", certain=not is_broadcast)
        self.misfits.append((term, shapes))

    def _symbol(self, term: Term, reading: _Reading) -> Iterable[_Fitted]:
        name = term.data
        if name in self._setting.definitions and name not in reading.definitions:
            return self._defined(term, self._setting.definitions[name], reading)
        if name in reading.shapes:
            return [(term, reading.shapes[name], reading)]
        return ((term, shape, reading.with_shape(name, shape)) for shape in self._candidates(name))

    def _defined(self, term: Term, definition: Definition, reading: _Reading) -> Iterator[_Fitted]:
        name = term.data
        for body, shape, partial in self._fit(definition.body, reading):
            if whole := self._declared(name, shape, partial):
                definitions = {**whole.definitions, name: definition.with_body(body)}
                yield term, shape, _Reading({**whole.shapes, name: shape}, whole.sides, definitions)

    def _declared(self, name: str, shape: Shape, reading: _Reading | None) -> _Reading | None:
        """A definition must have its symbol's declared shape. X = [1 x] so gives the size p a value."""
        for declared, side in zip(self._setting.shapes.get(name, ()), shape, strict=False):
            if reading and (size := reading.side(declared)).op == Op.SYM and reading.side(side).op in (Op.NUM, Op.ADD):
                reading = reading.with_side(size, side)
            reading = self._same(declared, side, reading)
        return reading

    def _candidates(self, name: str) -> list[Shape]:
        letter, column = letter_of(name), (self._unknown(), ONE)
        is_word = len(letter) > 1 and not letter.startswith("\\")
        if is_word or name in self._scalars or (letter in ALWAYS_NUMBERS and name not in self._vectors):
            return [NUMBER]
        if is_capital(name):
            self._tall.add(column[0])
            column = (column[0], self._unknown())
        if name in self._vectors and (not is_capital(name) or letter not in USUALLY_NUMBERS):
            return [column, NUMBER]
        is_entry = "#" in name or (not is_capital(name) and ("_" in name or name in self._entries))
        return [NUMBER, column] if is_entry or letter in USUALLY_NUMBERS else [column, NUMBER]

    def _combine(self, term: Term, shapes: list[Shape], reading: _Reading) -> list[tuple[Term, Shape, _Reading | None]]:
        """The shapes that an operation can have, given those of its arguments."""
        op, first = term.op, shapes[0] if shapes else NUMBER
        if op == Op.ADD or op in RELATIONS:
            shapes = [shape for arg, shape in zip(term.args, shapes, strict=True) if arg not in _ZEROS] or [NUMBER]
            fitted = self._alike(shapes, reading)
            return [(term, shapes[0], fitted if op in (Op.ADD, Op.EQ, Op.NE) else self._same(*shapes[0], fitted))]
        match op:
            case "mul":
                return [self._product(term.args, shapes, reading)]
            case "neg" | "named" | "E" | "sum" | "mean":
                return [(term, first, reading)]
            case "transpose":
                return [(term, (first[1], first[0]), reading)]
            case "div":
                return [(term, first, self._alike([shapes[1], NUMBER], reading))]
            case "pow" | "sqrt":
                return [(term, first, self._same(*first, self._alike([*shapes[1:], NUMBER], reading)))]
            case "trace" | "det":
                return [(term, NUMBER, self._same(*first, reading))]
            case "abs" if first[0] is not ONE and first[1] is not ONE:
                return [(node(Op.DET, *term.args), NUMBER, self._same(*first, reading))]
            case "Var" | "Cov":
                second = shapes[op == "Cov"]
                return [(term, (first[0], second[0]), self._same(second[1], ONE, self._same(first[1], ONE, reading)))]
            case "column" | "diag":
                size = term.args[2]
                return [(term, (size, size if op == "diag" else ONE), self._alike([first, NUMBER], reading))]
            case "entry":
                return [(term, NUMBER, reading)]
            case "matrix":
                return [self._blocks(term, shapes, reading)]
            case "diff":
                return [(new, shape, reading) for new, shape in _derivative_layouts(term, *shapes)]
        return [(term, NUMBER, self._alike([*shapes, NUMBER], reading))]

    def _product(
        self, factors: Sequence[Term], shapes: Sequence[Shape], start: _Reading
    ) -> tuple[Term, Shape, _Reading | None]:
        """A run of factors from a row to a column, as in A x'y, is a number: it is bracketed, and fits anywhere."""
        reading: _Reading | None = start
        done: list[tuple[Term, Shape]] = []
        for factor, shape in zip(factors, shapes, strict=True):
            done.append((factor, shape))
            if shape[1] is not ONE or shape[0] is ONE:
                continue
            if openings := [k for k, (_, each) in enumerate(done) if each[0] is ONE and each != NUMBER]:
                run = done[openings[-1] :]
                reading = self._chained([each for _, each in run], reading)
                done[openings[-1] :] = [(Term(Op.MUL, tuple(part for part, _ in run)), NUMBER)]
        matrices = [shape for _, shape in done if shape != NUMBER] or [NUMBER]
        product = Term(Op.MUL, tuple(part for part, _ in done)) if len(done) > 1 else done[0][0]
        return product, (matrices[0][0], matrices[-1][1]), self._chained(matrices, reading)

    def _chained(self, shapes: Sequence[Shape], reading: _Reading | None) -> _Reading | None:
        for a, b in pairwise(shape for shape in shapes if shape != NUMBER):
            reading = self._same(a[1], b[0], reading)
        return reading

    def _blocks(self, term: Term, shapes: Sequence[Shape], start: _Reading) -> tuple[Term, Shape, _Reading | None]:
        reading: _Reading | None = start
        heights, widths = [self._unknown() for _ in rows(term)], [self._unknown() for _ in range(term.data)]
        for k, (block, shape) in enumerate(zip(term.args, shapes, strict=True)):
            if block is not ZERO:
                reading = self._alike([(heights[k // term.data], widths[k % term.data]), shape], reading)
        for side in heights + widths:
            if reading and reading.side(side) is side:  # A row or column of zeros.
                reading = reading.with_side(side, ONE)
        return term, (add(*heights), add(*widths)), reading


def _misfit(term: Term, shapes: Sequence[Shape]) -> str:
    sides = ["×".join("?" if Op.UNKNOWN_SIZE in size.ops else to_text(size) for size in shape) for shape in shapes]
    parts = [f"{to_text(arg)} is {shape}" for arg, shape in zip(term.args, sides, strict=True)]
    is_oblong = term.op == Op.POW and shapes[1] == NUMBER
    return f"in {to_text(term)}, {parts[0] + ', which is not square' if is_oblong else ', '.join(parts)}"


def _derivative_layouts(term: Term, body: Shape, variable: Shape) -> list[tuple[Term, Shape]]:
    """Texts differ on whether a gradient is a column or a row, so either is taken if it fits."""
    function, by = term.args
    if variable == NUMBER:
        return [(term, body)]
    if body == NUMBER:
        return [(term, variable), (node(Op.TRANSPOSE, term), (variable[1], variable[0]))]
    if body[1] is variable[1] is ONE and body[0] is not variable[0]:
        jacobian = node(Op.DIFF, function, node(Op.TRANSPOSE, by))
        return [(node(Op.TRANSPOSE, jacobian), (variable[0], body[0])), (jacobian, (body[0], variable[0]))]
    length, count = (side for shape in (body, variable) for side in shape[shape[0] is ONE :][:1])
    return [(term, (length, count) if variable[0] is ONE else (count, length))]


def _as_relation(fact: Assumption) -> Term:
    if fact.value is None:
        return ZERO
    if fact.kind == "constraint":
        return fact.value
    return equal(node(Op.VAR, *fact.subjects) if fact.kind == "variance" else fact.subjects[0], fact.value)


def _variances_are_semidefinite(setting: Setting) -> list[Assumption]:
    """Var(ε) = σ²V says of V that it is symmetric, and not negative."""
    facts = []
    for fact in setting.assumptions:
        if fact.kind == "variance" and fact.value:
            *scales, matrix = fact.value.args if fact.value.op == Op.MUL else (fact.value,)
            plain = matrix.op == Op.SYM and matrix.data in setting.shapes and not setting.meaning(matrix.data)
            if plain and all(scale.names <= setting.positive and scale.op == Op.POW for scale in scales):
                facts.append(Assumption("constraint", value=node(Op.GE, matrix, 0), origin=fact.origin))
    return [fact for fact in facts if fact not in setting.assumptions]
