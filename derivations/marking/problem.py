"""What a typed proof or formula is marked against: the goals, and all that may be taken for granted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derivations import prover
from derivations.steps import Derivation, catalogue
from derivations.steps.algebra.context import parts_of_moment
from derivations.steps.derivation import Lemma
from derivations.terms.givens import assume
from derivations.terms.notation import Notation
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import ZERO, Term, add, equal, mean, node, rewrite, substitute


@dataclass(frozen=True, eq=False)
class ProofProblem:
    """One proof question, in the course's notation."""

    # The relations to be shown, as the sheet or the key prints them.
    statements: tuple[Term, ...]
    setting: Setting
    notation: Notation
    # The earlier results that may be used without proof.
    lemmas: tuple[Lemma, ...] = ()
    # The letters that the key's own answer brings in. A student may use them as the key does, or define them anew.
    own_letters: tuple[Definition, ...] = ()
    # Where an estimate is to be derived: the function that it optimises, and what each variable is called there.
    objective: Term | None = None
    estimates: tuple[tuple[Term, Term], ...] = ()

    @cached_property
    def goals(self) -> tuple[Term, ...]:
        """The statements in the form in which they are compared with a student's lines."""
        return tuple(map(self.plain, self.statements))

    @cached_property
    def goal_names(self) -> frozenset[str]:
        return frozenset[str]().union(*[goal.names for goal in self.goals])

    @cached_property
    def names(self) -> frozenset[str]:
        """Every symbol to which the question gives a meaning."""
        return self.setting.names | self.goal_names

    def plain(self, term: Term) -> Term:
        """Return the term without what is only notation: names such as Bias(b), and conditions on fixed values."""
        return rewrite(term, self._plain_part)

    @cached_property
    def named_sums(self) -> dict[Term, Term]:
        """The symbols that only abbreviate a sum, such as Sxx and SSE, each with its sum."""
        meanings = self.setting.definitions.values()
        return {each.head: each.body for each in meanings if each.body.op == Op.SUM and not each.head.args}

    def with_sums_written_out(self, term: Term) -> Term:
        """Return the term with each of the `named_sums` replaced by its sum."""
        return substitute(term, self.named_sums)

    def _plain_part(self, part: Term) -> Term:
        if part.op == Op.NAMED:
            return part.args[0]
        if part.op in MOMENTS:
            arguments, conditions = parts_of_moment(part)
            kept = [each for each in conditions if not self._is_fixed(each)]
            return part.with_args([*arguments, *kept])
        meaning = self.setting.definitions.get(part.data) if part.op == Op.SYM else None
        is_deviation = meaning is not None and self.notation.written(meaning.body) is meaning.head
        return meaning.at(part.args) if meaning and is_deviation else part

    def _is_fixed(self, condition: Term) -> bool:
        """True if the model fixes all that the condition names. A bare X stands for the regressor."""
        fixed = self.setting.fixed
        return all(not fixed.isdisjoint([name, name.member, name.other_case.member]) for name in condition.names)


def _averaged_model(setting: Setting, statements: Sequence[Term]) -> list[Lemma]:
    """Return ȳ = β₀ + β₁x̄ + ε̄ and its expectation, which courses quote as freely as the model, unless asked for."""

    def averaged(part: Term) -> Term:
        return mean(part, part.args[0], setting.size) if part.op == Op.SYM and len(part.free) == 1 else part

    found = []
    for equation in setting.equations.values():
        data, body = rewrite(equation.head, averaged), rewrite(equation.body, averaged)
        if data.op == Op.MEAN and body.op == Op.ADD:
            *line, error = body.args
            found += [equal(data, body), equal(node(Op.E, data), add(*line)), equal(node(Op.E, error), ZERO)]
    is_asked = any(
        each.args[0] in statement.args for each in found for statement in statements if each.args[0].op == Op.E
    )
    return [] if is_asked else [Lemma("the model", each, home=setting) for each in found if prover.holds(each, setting)]


def problem_of(derivation: Derivation, statements: Sequence[Term], offers_lemmas: bool = True) -> ProofProblem:
    """Return the problem of showing these statements of a derivation.

    A student may cite what the derivation could have cited. Where the lemmas are withheld, that is only the normal
    equations and the formulas for the estimates.
    """
    setting, notation = derivation.setting, derivation.notation
    needed = setting.names_used_by(*statements)
    own = [each for name, each in setting.definitions.items() if each.origin == "stated" and name not in needed]
    lemmas = [each for each in derivation.citable if offers_lemmas or catalogue.entry(each.source).objective]
    lemmas += _averaged_model(setting, statements) if offers_lemmas else []
    free = setting.undefining(*[each.head.data for each in own])
    problem = ProofProblem(tuple(statements), free, notation, tuple(lemmas), tuple(own))
    optimised = catalogue.entry(derivation.name).objective if derivation.name else None
    if optimised is None:
        return problem
    estimates = tuple((notation.term(variable), notation.term(best)) for variable, best in optimised.best.items())
    # The derivation treats the estimates as unknowns, but a student's lines are true or false at their values.
    solved = catalogue.setting_of(derivation.name, notation)
    for statement in derivation.statements:
        if not statement.args[0].names <= solved.names:
            solved = assume(solved, statement)
    return replace(problem, setting=solved, objective=notation.term(optimised.function), estimates=estimates)
