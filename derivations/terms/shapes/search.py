"""A backtracking search for shapes of the letters that make a term and the setting's assumptions fit."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from derivations.terms.lettering import ALWAYS_NUMBERS, USUALLY_NUMBERS, identity_sizes, is_capital, letter_of, uses_in
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.printing import to_text
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.shapes.errors import ShapeError, describe_misfit
from derivations.terms.shapes.rules import SHAPE_RULES
from derivations.terms.shapes.sizes import ShapeGuess, SizeUnifier
from derivations.terms.term import NUMBER, ONE, ZERO, Shape, Term, equal, node

MAX_STEPS = 5_000
_OF_ANY_SIZE, _PLAIN_NUMBERS = frozenset({Op.IDENTITY, Op.ONES}), frozenset({Op.NUM, Op.INDEX})

# A term with its sizes filled in, its shape, and the guess under which it has that shape.
_Fitted: TypeAlias = tuple[Term, Shape, ShapeGuess]
_AllFitted: TypeAlias = tuple[list[Term], list[Shape], ShapeGuess]


class ShapeSearch:
    """A backtracking search for the (rows, columns) of each letter that make a formula's matrix operations conform.

    It starts from the setting's declared shapes and tries the likeliest choices first, judging by how `terms` use each
    letter. Its methods raise ShapeError after `max_steps` steps in all, or where declared shapes do not conform.
    """

    def __init__(self, setting: Setting, terms: Sequence[Term], max_steps: int = MAX_STEPS) -> None:
        self._setting, self._steps_left = setting, max_steps
        self.unifier = SizeUnifier()
        # Each subterm that failed to fit, with the shapes that its arguments first had.
        self.misfits: dict[Term, Sequence[Shape]] = {}
        sizes = [size.names for shape in setting.shapes.values() for size in shape]
        uses = list(map(uses_in, terms))
        self._scalars = setting.positive.union(*sizes, *[each.sizes for each in uses])
        of_identities = frozenset().union(*map(identity_sizes, terms))
        self.unifier.open_letters = of_identities - self._scalars - setting.size.names - setting.definitions.keys()
        self._entries = frozenset().union(*[each.entries for each in uses])
        self._vectors = frozenset().union(*[each.vectors for each in uses])

    def ways(self, term: Term) -> Iterator[_AllFitted]:
        """Yield each choice of matrix dimensions under which the setting's assumptions and `term` all conform.

        The likeliest comes first. Each is a triple (terms, shapes, guess). `terms` has a term for each assumption and
        then `term`, with the size of every I and column of ones filled in. `shapes` has the (rows, columns) of each of
        those. `guess` is the `ShapeGuess` that holds each letter's shape.
        """
        stated = [_as_relation(fact) for fact in self._setting.assumptions]
        return self._fit_all([*stated, term], ShapeGuess(self._setting.shapes, _numeric_sizes(self._setting), {}))

    def likeliest_shapes(self, term: Term) -> Mapping[str, Shape]:
        """Return each letter's (rows, columns) in the likeliest choice under which the term conforms; {} if none."""
        for _, _, guess in self.ways(term):
            return {name: guess.resolved_shape(shape) for name, shape in guess.shapes.items()}
        return {}

    def _fit_all(self, terms: Sequence[Term], guess: ShapeGuess) -> Iterator[_AllFitted]:
        """Yield each way in which all the terms fit, one after another, with the last varying fastest."""
        if not terms:
            yield [], [], guess
            return
        fitted, shapes = list(terms), [NUMBER] * len(terms)
        stack, at, last = [iter(self.fit(terms[0], guess))], 0, len(terms) - 1
        while at >= 0:
            for fitted[at], shapes[at], partial in stack[-1]:
                if at < last:
                    at += 1
                    stack.append(iter(self.fit(terms[at], partial)))
                    break
                yield fitted.copy(), shapes.copy(), partial
            else:
                stack.pop()
                at -= 1

    def fit(self, term: Term, guess: ShapeGuess) -> Iterable[_Fitted]:
        """Return each way to extend `guess`, a choice of dimensions for letters, so that this term conforms.

        Each is a triple: the term with its sizes filled in, its (rows, columns), and the extended guess. Raises
        ShapeError if the search has run out of steps.
        """
        self._steps_left -= 1
        if self._steps_left < 0:
            raise ShapeError("too many ways to read its letters as matrices or numbers")
        if term.op == Op.SYM:
            return self._fit_symbol(term, guess)
        if term.op in _OF_ANY_SIZE:
            size = term.args[0] if term.args else self.unifier.unknown()
            return [(term.with_args([size]), (size, size if term.op == Op.IDENTITY else ONE), guess)]
        return [(term, NUMBER, guess)] if term.op in _PLAIN_NUMBERS else self._fit_operation(term, guess)

    def _fit_operation(self, term: Term, guess: ShapeGuess) -> Iterator[_Fitted]:
        rule = SHAPE_RULES[term.op.shape_rule]
        for args, unresolved, partial in self._fit_all(term.args, guess):
            shapes, fits = list(map(partial.resolved_shape, unresolved)), False
            for new, shape, whole in rule(term.with_args(args), shapes, partial, self.unifier):
                if whole:
                    fits = True
                    yield new, shape, whole
            if not fits and term not in self.misfits:
                self._note_misfit(term, shapes)

    def _note_misfit(self, term: Term, shapes: Sequence[Shape]) -> None:
        """Record a misfit. One among declared shapes ends the search, since no other guess can mend it."""
        setting = self._setting
        guessed = [
            name for name in setting.names_used_by(term) if name not in setting.shapes and not setting.meaning(name)
        ]
        is_declared = all(letter_of(name) in ALWAYS_NUMBERS or name in setting.positive for name in guessed)
        if is_declared and Op.DIFF not in term.ops and term.op in (Op.MUL, Op.ADD, Op.TRACE, *RELATIONS):
            is_broadcast = term.op == Op.ADD and NUMBER in shapes
            raise ShapeError(f"the shapes do not fit: {describe_misfit(term, shapes)}", certain=not is_broadcast)
        self.misfits[term] = shapes

    def _fit_symbol(self, term: Term, guess: ShapeGuess) -> Iterable[_Fitted]:
        name = term.data
        if name in self._setting.definitions and name not in guess.definitions:
            return self._fit_defined_symbol(term, self._setting.definitions[name], guess)
        if name in guess.shapes:
            return [(term, guess.shapes[name], guess)]
        return ((term, shape, guess.with_shape(name, shape)) for shape in self._candidate_shapes(name))

    def _fit_defined_symbol(self, term: Term, definition: Definition, guess: ShapeGuess) -> Iterator[_Fitted]:
        name = term.data
        for body, shape, partial in self.fit(definition.body, guess):
            if whole := self._agreeing_with_declaration(name, shape, partial):
                definitions = {**whole.definitions, name: definition.with_body(body)}
                yield term, shape, ShapeGuess({**whole.shapes, name: shape}, whole.sizes, definitions)

    def _agreeing_with_declaration(self, name: str, shape: Shape, guess: ShapeGuess | None) -> ShapeGuess | None:
        """Give a definition its symbol's declared shape. If X is n × p, then X = [1 x] gives p the value 2."""
        for declared, found in zip(self._setting.shapes.get(name, ()), shape, strict=False):
            if guess and guess.resolved(declared).op == Op.SYM and guess.resolved(found).op in (Op.NUM, Op.ADD):
                guess = guess.with_size(guess.resolved(declared), found)
            guess = self.unifier.same_size(declared, found, guess)
        return guess

    def _candidate_shapes(self, name: str) -> list[Shape]:
        """Return the shapes that an undeclared letter may have, the likeliest first."""
        letter, array = letter_of(name), (self.unifier.unknown(), ONE)
        is_word = len(letter) > 1 and not letter.startswith("\\")
        if is_word or name in self._scalars or (letter in ALWAYS_NUMBERS and name not in self._vectors):
            return [NUMBER]
        if is_capital(name):
            self.unifier.rows_of_capitals.add(array[0])
            array = (array[0], self.unifier.unknown())
        if name in self._vectors and (not is_capital(name) or letter not in USUALLY_NUMBERS):
            return [array, NUMBER]
        is_entry = "#" in name or (not is_capital(name) and ("_" in name or name in self._entries))
        return [NUMBER, array] if is_entry or letter in USUALLY_NUMBERS else [array, NUMBER]


def shape_of(term: Term, setting: Setting) -> Shape:
    """Return the rows and columns of a term, in a setting whose shapes `infer` has filled in.

    Nothing is guessed: a letter with no listed shape is a number. Raises ShapeError if the shapes do not fit.
    """
    numbers: dict[str, Shape] = dict.fromkeys(setting.names_used_by(term) - setting.definitions.keys(), NUMBER)
    known = ShapeGuess({**numbers, **setting.shapes}, _numeric_sizes(setting), {})
    for _, shape, guess in ShapeSearch(setting, [term]).fit(term, known):
        return guess.resolved_shape(shape)
    raise ShapeError(f"the shapes in {to_text(term)} do not fit")


def _numeric_sizes(setting: Setting) -> dict[Term, Term]:
    """Return the letters that are defined as numbers, such as p = 2, with their values."""
    return {each.head: each.body for each in setting.definitions.values() if each.body.op == Op.NUM}


def _as_relation(fact: Assumption) -> Term:
    """Return a term that fits just when the assumption does: Var(ε) = V for a variance."""
    if fact.value is None:
        return ZERO
    if fact.kind == "constraint":
        return fact.value
    return equal(node(Op.VAR, *fact.subjects) if fact.kind == "variance" else fact.subjects[0], fact.value)
