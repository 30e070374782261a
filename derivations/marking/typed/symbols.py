"""The symbols of one answer: the student's own definitions, and other names for the question's symbols."""

from collections.abc import Collection, Iterator, Mapping

from derivations.errors import InputError
from derivations.marking.problem import ProofProblem
from derivations.marking.typed.synonyms import (
    LINE_WITHOUT_SUBSCRIPTS,
    likely_meanings,
    sums_of_products,
    usual_meanings,
)
from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.products import size
from derivations.terms.operators import Op
from derivations.terms.setting import Definition, is_definable
from derivations.terms.symbol import Symbol, symbol
from derivations.terms.term import Term, add, index, node, num, rename, rewrite, substitute, sym

LARGEST_RELATION = 400  # signs, once the student's definitions are written out
_MOST_NESTED_DEFINITIONS = 8
_SEQUENCES = ("X", "Y", "u", "U", "e", r"\varepsilon")


def possible_definitions(relation: Term) -> Iterator[Definition]:
    """Yield each `Definition` that comes from solving the equation for one symbol that is a side, or is added in one.

    So aᵢ = kᵢ + dᵢ gives definitions of aᵢ, of kᵢ and of dᵢ, and s² = v gives s = √v. The formula may not have the
    symbol itself, or a free index that the symbol lacks. An inequality gives none.
    """
    if relation.op != Op.EQ:
        return
    for one, other in (relation.args, relation.args[::-1]):
        if (
            one.op == Op.POW
            and is_definable(one.args[0])
            and one.args[1].data == 2
            and one.args[0].data not in other.names
        ):
            yield Definition(one.args[0], Term(Op.SQRT, (other,)))
        parts = one.args if one.op == Op.ADD else (one,)
        for at, head in enumerate(parts):
            body = add(other, *[-part for part in (*parts[:at], *parts[at + 1 :])])
            if is_definable(head) and head.data not in body.names and body.free <= head.free:
                yield Definition(head, body)


class AnswerSymbols:
    """What the symbols in one student's answer mean, and the means to rewrite its terms in the question's own symbols.

    It knows synonyms, such as b₁ for β̂₁, and records the student's own definitions. Those are written out in full, so
    that renaming can neither hide nor shorten a step.
    """

    def __init__(self, problem: ProofProblem, typed: Collection[Symbol], convention: Mapping[str, str]) -> None:
        """`typed` has every name in the answer; `convention` overrides the meaning of some."""
        self._problem, self._algebra = problem, Algebra(problem.setting)
        usual = {name: convention.get(meant, meant) for name, meant in usual_meanings(typed, problem).items()}
        self._synonyms = {**usual, **convention}
        self._likely = likely_meanings(typed, problem)
        self.definitions: dict[str, Definition] = {}
        # What the student may write without defining it: LHS, RHS, and a bare Bias or MSE.
        for name, body in self._abbreviations():
            self.definitions[name] = Definition(sym(name), body)
        # The student's own functions, such as f(c): the variable and the formula, by name.
        self._functions: dict[str, tuple[Term, Term]] = {}
        self._guessed = {symbol(name) for name in convention if name in LINE_WITHOUT_SUBSCRIPTS}
        for name, body in sums_of_products([each for each in typed if each not in self._synonyms], problem):
            self.define(Definition(sym(name), body), is_guess=True)
        self._given = frozenset(self.definitions)
        self._keys_letters = {each.head.data: each for each in problem.own_letters}

    def _abbreviations(self) -> Iterator[tuple[str, Term]]:
        statements = self._problem.statements
        if len(statements) == 1:
            yield from zip(("LHS", "RHS"), statements[0].args, strict=True)
        for subject in [statement.args[0] for statement in statements if statement.args[0].op == Op.NAMED]:
            yield from ((word, subject) for word in ("Bias", "MSE") if word in subject.data)

    def has_meaning(self, name: str) -> bool:
        """True if the question, custom or an earlier definition says what the name stands for."""
        is_whole_sequence = isinstance(name, Symbol) and self._member(name) is not None
        is_member = isinstance(name, Symbol) and self._numbered_member(name) is not None
        is_named = name in self._problem.names or name in self._synonyms or name in self.definitions
        return is_named or is_whole_sequence or is_member

    def guesses_in(self, term: Term) -> set[Symbol]:
        """Return the names that have only a likely meaning, in the term and in the student's definitions that it uses.

        Such are an undefined wᵢ, a y written without its index, and a symbol whose definition is guessed.
        """
        names, waiting = set[Symbol](), list(term.names)
        while waiting:
            if (name := waiting.pop()) not in names:
                names.add(name)
                if name in self.definitions and name not in self._given:
                    waiting += self.definitions[name].body.names
        undefined = names.difference(self.definitions)
        likely = {
            name for name in undefined if name in self._likely or name in self._keys_letters or self._member(name)
        }
        return likely | (names & self._guessed)

    def meant(self, name: str) -> str:
        """Return the question's name for a symbol that the student typed, as β̂₁ for b₁; or else the name itself."""
        return self._synonyms.get(name, name)

    def define(self, definition: Definition, is_guess: bool = False) -> None:
        """Record a student's definition of a symbol, so that `translated` writes the symbol out from now on.

        It replaces any other meaning of that symbol. `is_guess` says that the equation is only guessed to be a
        definition; `guesses_in` then reports the symbol.
        """
        if is_guess:
            self._guessed.add(definition.head.data)
        self.definitions[definition.head.data] = definition

    def define_function(self, relation: Term) -> bool:
        """Record an equation such as f(c) = Σ(xᵢ − c)², if it defines a new function. Return whether it does."""
        match relation:
            case Term(Op.EQ, (Term(Op.OPAQUE, (Term(Op.SYM, ()) as variable,), name), body)):
                is_new = name not in self._functions and "'" not in name
                if is_new and variable.data in body.names and Op.OPAQUE not in body.ops:
                    self._functions[name] = variable, body
                    return True
        return False

    def _called(self, call: Term) -> Term:
        """Return the formula for f, f(x̄), f′(c) or f″(c), where f is the student's own; else the term itself."""
        if call.op == Op.SYM and call.data in self._functions and not self.has_meaning(call.data):
            return self._functions[call.data][1]
        if call.op != Op.OPAQUE or len(call.args) != 1:
            return call
        name, _, primes = call.data.removesuffix("}").partition("^{")
        if name not in self._functions or primes.strip("'"):
            return call
        variable, formula = self._functions[name]
        if not primes:
            return substitute(formula, {variable: call.args[0]})
        if call.args[0] is not variable:
            return call
        for _ in primes:
            formula = node(Op.DIFF, formula, variable)
        return formula

    def translated(self, term: Term) -> Term:
        """Return a student's term rewritten in the question's symbols, with the student's own definitions written out.

        Synonyms are renamed, as b₁ is to β̂₁. Raises InputError if the result is too long, or if the definitions are
        circular or nested too deeply.
        """
        return self._problem.plain(self._written_out(rewrite(term, self._called), 0))

    def _member(self, name: Symbol) -> str | None:
        """Return the sequence that a name without an index stands for, if it does."""
        problem = self._problem
        if name.below or name in problem.names or name in self._synonyms or problem.setting.shapes:
            return None
        is_data = name.letter in ("x", "y", "u", r"\varepsilon")
        return name.member if is_data and name.member in problem.names else None

    def _numbered_member(self, name: Symbol) -> Term | None:
        """Return x₁ for X₁ and εₙ for uₙ, where the question has that sequence only under another name."""
        problem = self._problem
        is_numbered = name.below.isdigit() or name.below == "n"
        if not is_numbered or name.letter not in _SEQUENCES or name in problem.names or name in self.definitions:
            return None
        member = name.with_below("").member
        meant = self._synonyms.get(member) or usual_meanings([member], problem).get(member)
        if meant is None:
            return None
        return sym(meant, num(int(name.below)) if name.below.isdigit() else problem.setting.size)

    def _written_out(self, term: Term, depth: int) -> Term:
        if depth > _MOST_NESTED_DEFINITIONS:
            raise InputError("its definitions refer to each other in a circle, or are nested too deeply")
        meanings = {
            name: self._meaning(name, depth)
            for name in term.names
            if name in self.definitions or name in self._keys_letters
        }

        def replaced(part: Term) -> Term:
            if part.op not in (Op.SYM, Op.ALL):
                return part
            if part.op == Op.SYM and part.data in meanings:
                return meanings[part.data].at(part.args)
            if part.op == Op.SYM and (member := self._member(part.data)):
                return sym(member, index("i"))
            if part.op == Op.SYM and (numbered := self._numbered_member(part.data)):
                return numbered
            return rename(part, {**self._likely, **self._synonyms})

        written = rewrite(term, replaced)
        if size(written) > LARGEST_RELATION:
            raise InputError(f"it has more than {LARGEST_RELATION} signs")
        return written

    def _meaning(self, name: str, depth: int) -> Definition:
        """Return a definition in the question's symbols: as one of them, if it only repeats that one's definition."""
        typed = self.definitions.get(name) or self._keys_letters[name]
        if name in self._given:
            return typed
        body = self._problem.plain(self._written_out(typed.body, depth + 1))
        value = self._algebra.fingerprint(self._unfolded(body))
        for known in self._problem.setting.definitions.values():
            if len(known.head.args) == len(typed.head.args):
                same = known.head.with_args(typed.head.args)
                if self._algebra.fingerprint(self._unfolded(known.at(typed.head.args))) == value:
                    return typed.with_body(same)
        return typed.with_body(body)

    def _unfolded(self, term: Term) -> Term:
        return self._problem.with_sums_written_out(term)
