"""From what a user typed to a derivation: a result's name, an expression, a relation, an estimator or an objective."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from derivations.claims import links, read
from derivations.errors import InputError
from derivations.garbage_collection import collecting_seldom
from derivations.prover.provisos import reason_not_to_judge
from derivations.steps import catalogue
from derivations.steps.algebra.arithmetic import Algebra
from derivations.steps.algebra.context import RuleContext
from derivations.steps.algebra.naming import with_names
from derivations.steps.algebra.randomness import parts_of_moment
from derivations.steps.algebra.school import VAGUE
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import Derivation, EstimatorMoments, Lemma, Reason, listed
from derivations.steps.optimisation.optimise import optimise
from derivations.steps.optimisation.problem import OptimisationProblem
from derivations.steps.proving import NotShownError
from derivations.steps.questions.circularity import borrowed_result, is_rearranged, only_quotes_laws
from derivations.steps.questions.counterexamples import simplest_counterexample
from derivations.steps.questions.lemmas import hints_for, usable_lemmas
from derivations.steps.questions.remarks import letter_case_hint, remarks
from derivations.steps.strategies.consistency import RANDOM_SAMPLE, ready_for_limits
from derivations.steps.strategies.definitions import derive_from_the_definition
from derivations.steps.strategies.estimator import derive_estimator
from derivations.steps.strategies.given_moments import solve_a_given_for
from derivations.steps.strategies.partialling import partial_out
from derivations.steps.strategies.preparation import prepare_for
from derivations.steps.strategies.reduced_form import solve_for_reduced_form, with_endogenous_random
from derivations.steps.strategies.relations import derive_relation
from derivations.terms.givens import assume
from derivations.terms.notation import PRESETS, Notation
from derivations.terms.notation import notation as find_notation
from derivations.terms.operators import LAW_RELATIONS, LIMITS, MOMENTS, RELATIONS, Op
from derivations.terms.printing import to_text
from derivations.terms.printing.names import accented, text_name
from derivations.terms.randomness import with_random_letters
from derivations.terms.sampling import has_limits
from derivations.terms.setting import Setting
from derivations.terms.shapes import infer
from derivations.terms.term import Term, equal, node, rename, rewrite, sym

# Such as slope-variance, or a misspelling of it; not such as SSE or x-y.
_NAME = re.compile(r"[a-z]{3,}(?:[-_ ][a-z]+)*|[a-z](?:[-_ ][a-z]{3,}(?:[-_ ][a-z]+)*)", re.IGNORECASE)
_ACCENTS = (r"\hat", r"\tilde", r"\bar")
# The Q(a, b) = with which an objective is often written.
_FUNCTION_HEAD = re.compile(r"^\s*\\?[A-Za-z]+\s*\([^()]*\)\s*:?=")


@collecting_seldom()
def derive(
    what: Any = None,
    given: Iterable[Any] = (),
    model: str = "simple",
    notation: str | Path | Notation = "default",
    *,
    estimator: Any = None,
    target: Any = None,
    minimize: Any = None,
    maximize: Any = None,
    over: Iterable[Any] = (),
    large_samples: bool = True,
    self_contained: bool = True,
) -> Derivation:
    """Return the step-by-step derivation of a named result, an expression, a relation, an estimator or an optimum.

    Give exactly one of `what`, `estimator`, `minimize` and `maximize`. `what` is a result's name, an expression to work
    out, or a relation to show. For an `estimator`, the mean, bias, variance and mean squared error are derived;
    `target` is what it estimates. An objective needs `over`, the variables to choose. Each formula is LaTeX or SymPy.

    `model` names a built-in model, and `given` adds definitions and assumptions to it. `notation` chooses the symbols.
    Without `large_samples`, an estimator's probability limit is left out. Without `self_contained`, the derivation may
    cite a built-in result that is nearly the question itself.

    A false or undecided question gives a Derivation with that verdict and no steps. Raises InputError for a question
    that cannot be read.
    """
    course = find_notation(notation)
    given, over = ([each] if isinstance(each, str) else list(each) for each in (given, over))
    objective = minimize if maximize is None else maximize
    if sum(each is not None for each in (what, estimator, minimize, maximize)) != 1:
        raise InputError("say what to derive: one name, expression or relation, one estimator, or one objective")
    if bool(over) != (objective is not None):
        raise InputError("an objective needs the variables to choose (--over), and they need an objective")
    if target is not None and estimator is None:
        raise InputError("a target (--target) goes with an estimator")
    if name := _name(what, course.setting(model)):
        return _named(name, given, model, course)
    asked = next(each for each in (what, estimator, objective) if each is not None)
    if isinstance(objective, str):
        asked = _FUNCTION_HEAD.sub("", objective)
    over = [part for each in over for part in (re.split(r",(?![^{]*\})", each) if isinstance(each, str) else [each])]
    others = over if target is None else [*over, target]
    start = course.setting(model)
    claims, others, setting = _read(asked, others, given, start, course)
    if estimator is not None:
        return _of_estimator(claims, others, setting, start, course, large_samples)
    if objective is not None:
        function = claims[0].args[1] if claims[0].op == Op.EQ and claims[0].args[0].op == Op.SYM else claims[0]
        if function.op in RELATIONS:
            raise InputError("an objective is a formula, not an equation or an inequality")
        goal = OptimisationProblem(function, tuple(others), _estimates(others), maximize is not None)
        title = "Maximising an objective" if goal.maximise else "Minimising an objective"
        derivation = _written(title, [function], setting, course, lambda builder: optimise(builder, goal))
        derivation = replace(derivation, subject=("Maximising " if goal.maximise else "Minimising ", function))
        return _with_remarks(derivation, [function], setting, start, others)
    known = None if given else _in_catalogue(claims, model, course)
    if known and not (self_contained and borrowed_result(known)):
        return known
    derivation = _of_formula(claims, setting, course, self_contained)
    return _with_remarks(replace(derivation, subject=_subject(claims[-1])), claims, setting, start)


def _subject(question: Term) -> Reason:
    """Return a few words, with the formula, that say what is asked."""
    if question.op == Op.HAS_LAW:
        return ("A statistic with the law ", question.args[1])
    return ("Showing that " if question.op in RELATIONS | LAW_RELATIONS else "Working out ", question)


def _with_remarks(
    derivation: Derivation, asked: Sequence[Term], setting: Setting, start: Setting, chosen: Sequence[Term] = ()
) -> Derivation:
    if any(map(has_limits, asked)):
        return replace(derivation, remarks=(RANDOM_SAMPLE,))
    return replace(derivation, remarks=remarks(asked, chosen, setting, start))


def _read(
    asked: Any, others: Sequence[Any], given: Sequence[Any], start: Setting, course: Notation
) -> tuple[list[Term], list[Term], Setting]:
    """The links of what is asked, the other terms, and the setting with its shapes and random letters filled in."""
    reading = read([asked, *others], given, start)
    (question, *rest), setting = course.in_usual_indices(reading.terms, reading.setting)
    _check_estimates(question, setting)
    setting = ready_for_limits(setting, question, course) if has_limits(question) else setting
    setting, (question,) = with_names(setting, question)
    claims, setting = [], with_endogenous_random(question, with_random_letters(setting, question))
    for link in links(question):
        if (
            not has_limits(link)
            and link.op not in LAW_RELATIONS
            and (doubt := reason_not_to_judge(link, setting, reading.numbers))
        ):
            raise InputError(doubt)
        if link.op in LAW_RELATIONS:
            claims.append(link)
            continue
        fitted, setting = infer(link if link.op in RELATIONS else equal(link, link), setting)
        claims.append(fitted if link.op in RELATIONS else fitted.args[0])
    return claims, rest, setting


def _estimates(variables: Sequence[Term]) -> tuple[Term, ...]:
    """A Greek letter is a parameter, and its best value is an estimate with a hat. Other variables keep their names."""
    names = [name for variable in variables for name in variable.names]
    if not all(text_name(name)[0] in "αβγδθλμστ" and not name.startswith(_ACCENTS) for name in names):
        return ()
    return tuple(rename(variable, {name: accented(name, r"\hat") for name in names}) for variable in variables)


def _check_estimates(question: Term, setting: Setting) -> None:
    """Raise InputError for an estimate that this notation lacks, which would be taken for an arbitrary number."""
    spoken = frozenset().union(*[term.names for fact in setting.assumptions for term in fact.terms])
    for moment in [part for part in question.walk() if part.op in MOMENTS and setting.equations]:
        for side in parts_of_moment(moment)[0]:
            if side.op == Op.SYM and side.data not in (*setting.definitions, *spoken):
                presets = [name for name in PRESETS if side.data in find_notation(name).setting().definitions]
                if presets or side.data.startswith(r"\hat"):
                    other = f", or try --notation {presets[0]}" if presets else ""
                    raise InputError(f"{to_text(side)} has no meaning in this notation; define it with --given{other}")


def _name(what: object, setting: Setting) -> str:
    """Return the question as a result's name if it looks like one, and otherwise ""."""
    if not isinstance(what, str) or what.strip() in setting.names:
        return ""
    name = re.sub("[_ ]", "-", what.strip().lower())
    return name if name in catalogue.NAMES or (_NAME.fullmatch(what.strip()) and not what.isupper()) else ""


def _named(name: str, given: Sequence[Any], model: str, course: Notation) -> Derivation:
    """Return the derivation of a named result, worked out afresh if there are givens or another model."""
    found = catalogue.entry(name)
    own = catalogue.setting_of(found.name, course)
    meant = (
        own.names_used_by(*catalogue.formulas(name, course))
        & course.setting(catalogue.MODEL_OF[found.name]).definitions.keys()
    )
    if model != "simple" and not meant <= course.setting(model).definitions.keys():
        raise InputError(
            f"{name} is a result of the model {catalogue.MODEL_OF[found.name]}, and has no meaning in {model}"
        )
    lawless = MOMENTS.isdisjoint(catalogue.formula(name, course).ops)
    if not given and (lawless or model in ("simple", catalogue.MODEL_OF[found.name])):
        return catalogue.derived(name, course)
    statement = catalogue.formula(name, course)
    home = course.setting(catalogue.MODEL_OF[found.name] if model == "simple" else model)
    for relation in found.given:
        home = assume(home, course.term(relation))
    claims, _, setting = _read(course.with_own_indices(statement), [], given, home, course)
    derivation = _of_formula(claims, setting, course)
    conditions = next((fact.given for fact in setting.assumptions if fact.given), ())
    if derivation.verdict == "undecided" and conditions and statement.op != Op.EQ:
        known = listed((each,) for each in conditions)
        about = ("Like the assumptions, this is conditional on ", *known, ", so whatever that settles is a constant.")
        conditional = _of_formula([_conditioned(claim, conditions) for claim in claims], setting, course)
        derivation = replace(conditional, about=about) if conditional.verdict == "proved" else derivation
    if derivation.verdict != "proved" and statement.op == Op.EQ and statement.args[0].op in (Op.E, Op.VAR, Op.COV):
        remark = (
            "Here ",
            course.written(statement.args[0]),
            " is not in general ",
            course.written(statement.args[1]),
            ".",
        )
        said = remark if derivation.verdict == "refuted" else ()
        derivation = replace(_of_formula(statement.args[:1], setting, course), about=said)
    else:
        derivation = replace(derivation, title=found.title)
    return _with_remarks(derivation, claims, setting, home)


def _conditioned(claim: Term, conditions: Sequence[Term]) -> Term:
    return rewrite(claim, lambda part: part.with_args([*part.args, *conditions]) if part.op in MOMENTS else part)


def _in_catalogue(claims: Sequence[Term], model: str, course: Notation) -> Derivation | None:
    """The catalogue's own derivation, if this is the one thing that an entry shows."""
    context = Algebra(course.setting(model))
    for name, entry in catalogue.ENTRIES.items():
        if catalogue.MODEL_OF[name] == model and len(claims) == len(entry.results) == 1:
            statement = catalogue.formula(name, course)
            own = all(
                relation.args[0].op == Op.SYM and relation.args[0].data not in statement.names
                for relation in entry.given
            )
            if own and context.alike(claims[0], statement):
                return catalogue.derived(name, course)
            if own and statement.args[0].op != Op.SYM and context.alike(claims[0], statement.args[0]):
                derivation = catalogue.derived(name, course)
                return replace(derivation, answer=derivation.statement.args[1])
    return None


def _written(
    title: str,
    claims: Sequence[Term],
    setting: Setting,
    course: Notation,
    write: Callable[[DerivationBuilder], Term | None],
    lemmas: Iterable[Lemma] | None = None,
) -> Derivation:
    """Return the derivation that `write` builds, or one that holds the verdict if there is none.

    It may cite the `lemmas`, by default all that are usable.
    """
    lemmas = usable_lemmas(claims, RuleContext(setting), course) if lemmas is None else lemmas
    try:
        with DerivationBuilder(setting, course, lemmas) as builder:
            return builder.derivation(title, write(builder))
    except NotShownError as error:
        result = simplest_counterexample(error.result)
        statement = result.claim if result.verdict == "refuted" else claims[-1]
        return Derivation(
            title,
            setting,
            course,
            (statement,),
            verdict=result.verdict,
            reason=result.reason,
            counterexample=result.counterexample,
        )


def _of_formula(claims: Sequence[Term], setting: Setting, course: Notation, self_contained: bool = False) -> Derivation:
    """Return the derivation of an expression or of relations.

    With `self_contained`, what would beg the question is derived too, if that can be done with no leap.
    """
    first = _written("", claims, setting, course, partial(_write_formula, claims, None))
    if first.verdict != "proved" or not self_contained:
        return first
    writers: list[Callable[[DerivationBuilder], Term | None]] = []
    if borrowed := borrowed_result(first):
        # A result on any sequences is a step on the way, which the question's own letters may not need. One that is
        # the claim rearranged would only have to be turned round again.
        if borrowed.general or is_rearranged(borrowed, first):
            writers.append(partial(_write_formula, claims, None))
        writers.append(partial(_write_formula, claims, borrowed))
    elif only_quotes_laws(first) and len(claims) == 1 and claims[0].op == Op.EQ:
        writers.append(partial(derive_from_the_definition, claim=claims[0]))
    earlier = list(takewhile(lambda lemma: not borrowed or not _is_a_form_of(lemma, borrowed), first.citable))
    fuller = (_written("", claims, setting, course, write, earlier) for write in writers)
    return next((each for each in fuller if _is_smooth(each) and not _only_passes_the_citation_on(each)), first)


def _is_a_form_of(lemma: Lemma, cited: Lemma) -> bool:
    """True if `cited` is the lemma, as it stands or made conditional on the regressors."""
    return lemma.source == cited.source and lemma.statement.args[1] is cited.statement.args[1]


def _only_passes_the_citation_on(derivation: Derivation) -> bool:
    """True if it opens with a side calculation that is one step, which just cites another result of the catalogue."""
    first, *rest = [passage.steps for passage in derivation.passages if passage.steps]
    return bool(rest) and len(first) == 1 and first[0].reason[0] == "by"


def _is_smooth(derivation: Derivation) -> bool:
    """True if it has steps, and none is a leap or has a vague reason."""
    return bool(derivation.steps) and not any(step.leap or step.reason in VAGUE for step in derivation.steps)


def _prepare_hints(builder: DerivationBuilder, hints: Sequence[Term]) -> None:
    """Let later steps cite the hints. Only those that are cited are shown."""
    for hint in hints:
        builder.prepare(hint)


def _write_formula(claims: Sequence[Term], needed: Lemma | None, builder: DerivationBuilder) -> Term | None:
    """Derive the `needed` result of the catalogue and then the claims. Return an expression's closed form."""
    if needed:
        statement = builder.context.in_own_names(needed.statement)
        partial_out(builder, statement)
        _prepare_hints(builder, hints_for(statement, builder.context, builder.notation))
        builder.prepare(statement)
    if claims[0].op not in RELATIONS | LAW_RELATIONS:
        if (solved := solve_a_given_for(builder, claims[0])) is not None:
            return solved
        solve_for_reduced_form(builder, claims[0])
        prepare_for(builder, claims[0])
        answer = builder.evaluate(claims[0])
        if answer.ops & (MOMENTS | LIMITS) and builder.context.alike(answer, claims[0]):
            raise builder.undecided(answer, "no shorter form was found under these assumptions")
        return answer
    for claim in claims:
        hints = [] if needed else hints_for(claim, builder.context, builder.notation)
        if hints and not builder.is_easy(claim):
            _prepare_hints(builder, hints)
        derive_relation(builder, claim)
    return None


def _of_estimator(
    claims: Sequence[Term],
    targets: Sequence[Term],
    setting: Setting,
    start: Setting,
    course: Notation,
    large_samples: bool,
) -> Derivation:
    estimator = claims[0]
    if estimator.op == Op.EQ and len(claims) == 1 and estimator.args[0].op in (Op.SYM, Op.POW):
        setting, estimator = assume(setting, estimator), estimator.args[0]
        if claims[0] in setting.constraints:
            raise InputError("the left side of an estimator must be a new name, as in \\tilde{\\beta} = ...")
    elif estimator.op in RELATIONS:
        raise InputError("an estimator is a formula, or a name set equal to one, as in \\tilde{\\beta} = ...")
    target = next(iter(targets), None)
    of_a_population = not any(subject.args for fact in setting.assumptions for subject in fact.subjects)
    if large_samples and of_a_population and not setting.shapes:
        setting = ready_for_limits(setting, node(Op.PLIM, estimator), course)
    used = setting.names_used_by(estimator)
    drawn = {name.whole for name in used} & setting.names if of_a_population and large_samples else set()
    if setting.random.isdisjoint(used | setting.names_used_by(*map(sym, drawn))):
        hint = [to_text(part) if isinstance(part, Term) else str(part) for part in letter_case_hint(claims, start)]
        why = f"{to_text(estimator)} does not depend on anything random, so it is not an estimator"
        raise InputError(f"{why}. {''.join(hint)}" if hint else why)
    asked = [estimator, node(Op.VAR, estimator), node(Op.E, estimator)]
    title = "The mean and variance of an estimator"
    moments = EstimatorMoments()

    def lemmas(question: Term, population: Setting) -> list[Lemma]:
        return usable_lemmas([question], RuleContext(population), course)

    def write(builder: DerivationBuilder) -> None:
        nonlocal moments
        moments = derive_estimator(builder, estimator, target, lemmas if large_samples else None)

    derivation = _written(title, asked, setting, course, write)
    derivation = replace(derivation, moments=moments, subject=("The estimator ", claims[0]))
    if moments.limit is not None and moments.expectation is None:
        return replace(derivation, title="The limit of an estimator")
    return _with_remarks(derivation, [*asked, *targets], setting, start)
