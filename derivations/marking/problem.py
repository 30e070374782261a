"""What a typed proof or formula is marked against: the goals, and all that may be taken for granted."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derivations import prover
from derivations.keys.algebra import is_claim_of
from derivations.steps import Derivation, catalogue
from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.derivation import Lemma
from derivations.terms import models
from derivations.terms.givens import assume
from derivations.terms.notation import Notation
from derivations.terms.operators import LAW_RELATIONS, MOMENTS, Op
from derivations.terms.setting import Definition, Setting
from derivations.terms.term import ZERO, Term, add, equal, mean, node, rename, rewrite, substitute, sym, total

# The sources of lemmas that are not in the catalogue: results that any course quotes, and earlier questions.
CUSTOMARY, EARLIER_CLAIM = "customary", "earlier claim"


@dataclass(frozen=True)
class KeyStep:
    """One step of the answer key's derivation: its `relation`, and the results that it `needs`.

    `needs` are the results that the step cites but that students are not given. A student must have shown them before
    this step is accepted as it stands.
    """

    relation: Term
    needs: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class ProofProblem:
    """What a typed proof or formula is marked against: the claims to show, the setting, and what may be cited.

    It also has the steps of the key's own derivation. All is in the course's notation.
    """

    # The relations to be shown, as the sheet or the key prints them.
    statements: tuple[Term, ...]
    setting: Setting
    notation: Notation
    # The earlier results that may be used without proof.
    lemmas: tuple[Lemma, ...] = ()
    # The letters that the key's own answer brings in. A student may use them as the key does, or define them anew.
    own_letters: tuple[Definition, ...] = ()
    key_steps: tuple[KeyStep, ...] = ()
    # The lemmas that those steps cite.
    cited: tuple[Term, ...] = ()
    # Where an estimate is to be derived: the function that it optimises, and what each variable is called there.
    objective: Term | None = None
    estimates: tuple[tuple[Term, Term], ...] = ()

    @cached_property
    def goals(self) -> tuple[Term, ...]:
        """The statements to be shown, each put through `plain`, so that they can be compared with a student's lines."""
        return tuple(map(self.plain, self.statements))

    @cached_property
    def goal_names(self) -> frozenset[str]:
        """The names of all the symbols that occur in the statements to be proved."""
        return frozenset[str]().union(*[goal.names for goal in self.goals])

    @cached_property
    def names(self) -> frozenset[str]:
        """Every symbol to which the question gives a meaning."""
        return self.setting.names | self.goal_names

    def plain(self, term: Term) -> Term:
        """Return the term without what is only notation, so that two spellings of one formula compare as equal.

        A label such as Bias(b) becomes its formula, a moment loses any condition on what is fixed, as in E[b | x], and
        a notation's own letter for a deviation from the mean is written out.
        """
        return rewrite(term, self._plain_part)

    @cached_property
    def named_sums(self) -> dict[Term, Term]:
        """The symbols that only abbreviate a sum, such as Sxx and SSE, each with its sum."""
        meanings = self.setting.definitions.values()
        return {each.head: each.body for each in meanings if each.body.op == Op.SUM and not each.head.args}

    def with_sums_written_out(self, term: Term) -> Term:
        """Return the term with each of the `named_sums` replaced by its sum."""
        return substitute(term, self.named_sums)

    def unfolded(self, term: Term, is_wanted: Callable[[Term], bool]) -> Term:
        """Return the term with each defined symbol for which `is_wanted(symbol)` is true replaced by its definition.

        The same is done, recursively, inside the definitions that are put in. So eᵢ may become yᵢ − ŷᵢ, and then yᵢ −
        β̂₀ − β̂₁xᵢ.
        """
        definitions = self.setting.definitions

        def meaning(part: Term) -> Term:
            is_unfolded = part.op == Op.SYM and part.data in definitions and is_wanted(part)
            return rewrite(definitions[part.data].at(part.args), meaning) if is_unfolded else part

        return rewrite(term, meaning)

    def with_arbitrary(self, names: Collection[str]) -> Setting:
        """Return a copy of the problem's setting without the definitions of these symbols, so that they are arbitrary.

        A vector or a matrix keeps its shape. The problem itself is not changed.
        """
        setting, algebra = self.setting, Algebra(self.setting)
        heads = [setting.definitions[name].head for name in names if name in setting.definitions]
        shapes = {head.data: algebra.dimensions(head) for head in heads if algebra.is_matrix(head)}
        return replace(setting.undefining(*names), shapes={**setting.shapes, **shapes})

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


def _averaged_model(setting: Setting, statements: Sequence[Term]) -> list[Term]:
    """Return ȳ = β₀ + β₁x̄ + ε̄ with its mean and variance, which courses quote like the model, unless asked for."""

    def averaged(part: Term) -> Term:
        return mean(part, part.args[0], setting.size) if part.op == Op.SYM and len(part.free) == 1 else part

    found = []
    for equation in setting.equations.values():
        data, body = rewrite(equation.head, averaged), rewrite(equation.body, averaged)
        if data.op == Op.MEAN and body.op == Op.ADD:
            *line, error = body.args
            found += [equal(data, body), equal(node(Op.E, data), add(*line)), equal(node(Op.E, error), ZERO)]
            variances = [each.value for each in setting.assumptions if each.kind == "variance" and each.value]
            found += [equal(node(Op.VAR, one), each / setting.size) for each in variances for one in (data, error)]
    asked = [side for statement in statements for side in statement.args if side.op in MOMENTS]
    return [] if any(each.args[0] in asked for each in found) else found


def _estimates_in_errors(lemmas: Sequence[Lemma], notation: Notation) -> list[Term]:
    """Return the likes of β̂₁ = β₁ + Σkᵢεᵢ, for each estimate Σkᵢyᵢ that is known to be unbiased.

    Courses show the one on the way to the other.
    """
    response, error = map(notation.term, (models.y, models.error))
    statements = [each.statement.args for each in lemmas if each.statement.op == Op.EQ]
    means = {left.args[0]: right for left, right in statements if left.op == Op.E and right.op == Op.SYM}
    return [
        equal(estimate, means[estimate] + rename(formula, {response.data: error.data}))
        for estimate, formula in statements
        if estimate in means and formula.op == Op.SUM and response in formula.args[0].args
    ]


def _slopes_of_other_regressors(setting: Setting, notation: Notation) -> Iterator[Term]:
    """Yield Σkᵢzᵢ = Sxz/Sxx for each further regressor z of the model: the formula for the slope, with z for y."""
    weight, regressor, sxx = map(notation.term, (models.k, models.x, sym("S_{xx}")))
    members = [part for each in setting.equations.values() for part in each.body.walk() if part.op == Op.SYM]
    for member in dict.fromkeys(members) if weight.data in setting.definitions else ():
        if len(member.args) == 1 and member.data != regressor.data and member.data not in setting.random:
            [at], size = weight.args, setting.size
            one, other = (each - mean(each, at, size) for each in (regressor, member.with_args([at])))
            yield equal(total(weight * member.with_args([at]), at, size), total(one * other, at, size) / sxx)


def _projections(setting: Setting, statements: Sequence[Term], notation: Notation) -> list[Term]:
    """Return ŷ = Hy, e = (I − H)y and e = y − Xβ̂ in a model of matrices, unless a formula for ŷ or e is asked for.

    Textbooks differ on which of these is the definition, so any proof may start from them.
    """
    y, e, hat, identity = sym("y"), sym("e"), sym("H"), node(Op.IDENTITY, setting.size)
    residuals = [equal(e, (identity - hat) * y), equal(e, y - sym("X") * sym(r"\hat{\beta}"))]
    formulas = [equal(sym(r"\hat{y}"), hat * y), *residuals] if setting.shapes else []
    found = [each for each in map(notation.term, formulas) if each.names <= setting.names]
    asked = {side for statement in statements for side in statement.args}
    return found if asked.isdisjoint(each.args[0] for each in found) else []


def is_starting_point(lemma: Lemma) -> bool:
    """True for a normal equation or the formula for an estimate, which any proof may cite."""
    return lemma.source in catalogue.NAMES and catalogue.entry(lemma.source).objective is not None


def _lemmas(derivation: Derivation, statements: Sequence[Term], offers_lemmas: bool) -> list[Lemma]:
    setting, notation = derivation.setting, derivation.notation
    customary = _projections(setting, statements, notation)
    if offers_lemmas:
        citable = [each for each in derivation.citable if not is_claim_of(derivation, each.statement)]
        customary += [*_averaged_model(setting, statements), *_estimates_in_errors(derivation.citable, notation)]
        customary += _slopes_of_other_regressors(setting, notation)
    else:
        citable = [each for each in derivation.citable if is_starting_point(each)]
    return [*citable, *[Lemma(CUSTOMARY, each, home=setting) for each in customary if prover.holds(each, setting)]]


def _earlier_claims(derivation: Derivation, claims: Sequence[Term]) -> list[Lemma]:
    setting = derivation.setting
    others = [each for each in claims if each.op == Op.EQ and not is_claim_of(derivation, each)]
    usable = [each for each in others if each.names <= setting.names and prover.holds(each, setting)]
    return [Lemma(EARLIER_CLAIM, each, home=setting) for each in usable]


def _key_steps(derivation: Derivation, problem: ProofProblem) -> Iterator[KeyStep]:
    """Yield the links of the derivation's chains, in the symbols into which a student's lines are put."""
    letters = {each.head.data: each for each in problem.own_letters}

    def written_out(part: Term) -> Term:
        is_own = part.op == Op.SYM and part.data in letters
        return rewrite(letters[part.data].at(part.args), written_out) if is_own else part

    def plain(relation: Term) -> Term:
        return substitute(problem.plain(rewrite(relation, written_out)), dict(problem.estimates))

    for step in derivation.steps:
        if not step.follows:
            needs = [each.statement for each in step.lemmas if each not in problem.lemmas]
            # A remark on a law is not checked, so no step can wait for one.
            yield KeyStep(plain(step.relation), tuple(plain(each) for each in needs if each.op not in LAW_RELATIONS))


def _with_objective(problem: ProofProblem, derivation: Derivation) -> ProofProblem:
    """Return the problem with what it optimises, if it derives estimates."""
    notation = derivation.notation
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


def problem_of(
    derivation: Derivation, statements: Sequence[Term], offers_lemmas: bool = True, earlier: Sequence[Term] = ()
) -> ProofProblem:
    """Return the problem against which students' proofs of these `statements` of the key's derivation are marked.

    A student may cite what the derivation could have cited, and those claims of `earlier` questions that hold here too.
    If `offers_lemmas` is False, only the normal equations and the formulas for the estimates may be cited.
    """
    setting, lemmas = derivation.setting, _lemmas(derivation, statements, offers_lemmas)
    lemmas += _earlier_claims(derivation, earlier if offers_lemmas else ())
    cited = dict.fromkeys(each.statement for step in derivation.steps for each in step.lemmas if each in lemmas)
    on_the_sheet = setting.names_used_by(*statements, *cited)
    own = [each for name, each in setting.definitions.items() if each.origin == "stated" and name not in on_the_sheet]
    free = setting.undefining(*[each.head.data for each in own])
    problem = ProofProblem(tuple(statements), free, derivation.notation, tuple(lemmas), tuple(own), cited=tuple(cited))
    problem = _with_objective(problem, derivation)
    return replace(problem, key_steps=tuple(_key_steps(derivation, problem)))
