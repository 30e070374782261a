"""Finding the models of a document, and which of them a statement may be about."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from derivations.notes.reading import conventions, regressions
from derivations.notes.reading.conventions import Convention, Fit
from derivations.notes.reading.ledger import Columns, Ledger, Stated, after, before, enter
from derivations.notes.reading.regressions import Model
from derivations.notes.reading.statements import Link, Statement
from derivations.notes.reading.symbols import hatted, is_head, member, other_case, parts, unhatted, whole
from derivations.terms.term import ONE, Term, num, sym

_SIGN_OF_A_FIT = re.compile(
    r"(\\hat\{)?\\beta\}?(_\{\d\}.*)?|\\hat\{[yYu]\}(_\{#\})?|b_\{[012]\}|SS[ER]|RSS|S_?\{?[xX][yY]\}?"
)
_SHAPE = re.compile(r"[nN]\s*\\times\s*(?:\\left)?\(?\s*([pkKdD])\s*(\+\s*1)?(?!\s*[-_\w])")
_COEFFICIENTS = re.compile(
    r"\\beta_\{?([01])\b.{0,200}?\\[cl]?dots.{0,20}?\\beta_\{?([pkKdD])\s*(?![-\w]\s*1)", re.DOTALL
)
_OPEN_ENDED = re.compile(r"\\beta.*\\[cl]?dots.*\\beta", re.DOTALL)


def _model_in(link: Link, ledger: Ledger) -> Model | None:
    left, right = link.left.term, link.right.term
    if left is None or link.sign not in ("=", ":=", "≡") or not link.is_first:
        return None
    error = regressions.usual_error(ledger.census)
    if right is None:
        is_response = is_head(left) and parts(left.data).letter in ("y", "Y")
        return (
            Model(parts(left.data).letter, (), (), error)
            if is_response and _OPEN_ENDED.search(link.right.tex)
            else None
        )
    if model := regressions.stated_model(left, right):
        return model
    model = regressions.minimised_model(right, error)
    if model and not model.has_intercept and all(name.startswith("\\") for name in model.parameters):
        return replace(model, parameters=tuple(map(unhatted, model.parameters)))
    model = regressions.implied_model(left, right, error)
    if model is None:
        return None
    # A mean or a fitted line says which model is meant only where it speaks of coefficients that are new.
    coefficients = model.estimates or model.parameters
    known = [each.model for each in before(ledger.stated, link.position)[:3]] or ledger.assumed
    familiar = [{*each.parameters, *each.estimates, *map(hatted, each.parameters)} for each in known]
    is_new = not any(names.issuperset(coefficients) for names in familiar)
    is_first = not ledger.stated and (model.has_intercept or "origin" in link.statement.passage.cues)
    return model if is_new or (is_first and len(coefficients) > 1) or _drops_intercept(model, link) else None


def _drops_intercept(model: Model, link: Link) -> bool:
    return not model.has_intercept and not model.is_matrix and "origin" in link.statement.paragraph.cues


def _find_columns(ledger: Ledger) -> None:
    """From "X is n × (k + 1)", or from coefficients that run from β_0 to β_k."""
    for at in ledger.statements:
        tex = " ".join(side.tex for side in at.sides) if at.links else at.maths.text[:200]
        is_of_design = any("X" in each.names for each in ledger.statements[at.sentence.start : at.sentence.end][:20])
        if shape := _SHAPE.search(tex) if is_of_design else None:
            ledger.columns.append(Columns(sym(shape[1]) + 1 if shape[2] else sym(shape[1]), at.position))
        elif not ledger.columns and (run := _COEFFICIENTS.search(tex)):
            ledger.columns.append(Columns(sym(run[2]) + 1 if run[1] == "0" else sym(run[2]), at.position))


def find_models(ledger: Ledger) -> None:
    census = ledger.census
    if "regression" in ledger.cues or any(_SIGN_OF_A_FIT.fullmatch(name) for name in census):
        ledger.assumed.append(regressions.assumed_line(census, ledger.averaged))
    terms = [side.term for statement in ledger.statements for side in statement.sides if side.term]
    if matrix := regressions.assumed_matrix([term for term in terms if "mul" in term.ops], census):
        ledger.assumed.append(matrix)
    _find_columns(ledger)
    equations: set[Model] = set()
    for statement in ledger.statements:
        for link in statement.links[:1]:
            if model := _model_in(link, ledger):
                model = regressions.with_estimates(model, census)
                # A model governs its whole sentence; the first governs all before it.
                start = statement.position if ledger.stated else statement.sentence.start
                enter(ledger.stated, Stated(model, start, link.place, statement.passage, statement.section))
                ledger.models.update((model, model.shortened()) if len(model.regressors) > 2 else (model,))
                # A mean that restates the model is a claim about it.
                is_consequence = link.left.term is not None and link.left.term.op == "E" and model in equations
                is_consequence = is_consequence or (
                    link.right.term is not None and "sum" in link.right.term.ops and bool(model.regressors)
                )
                link.role = "claim" if is_consequence else "model"
                equations.update([model] * (link.left.term is not None and link.left.term.op == "sym"))


@lru_cache(maxsize=256)
def fit_of(model: Model, size: Term, columns: Term | None = None) -> Fit:
    return Fit(
        model, size, columns or (sym("p") if model.is_matrix or not model.regressors else num(len(model.regressors)))
    )


@lru_cache(maxsize=16384)
def convention_in(model: Model, name: str, size: Term, columns: Term | None = None) -> Convention | None:
    fit = fit_of(model, size, columns)
    return conventions.of_fit(name, fit) or conventions.in_other_case(name, fit)


@lru_cache(maxsize=256)
def own_names(model: Model) -> frozenset[str]:
    """Its parameters and its variables, each as a sequence and as a whole."""
    variables = [model.response, model.error, *map(whole, model.regressor_names)]
    return frozenset([*model.all_parameters, *variables, *model.regressor_names, *map(member, variables[:2])])


@lru_cache(maxsize=4096)
def _fit_score(model: Model, names: frozenset[str], size: Term, has_matrices: bool) -> tuple[int, int]:
    """How many of the names it explains as part of a regression, and how many as mere data."""
    telling = plain = 0
    for name in names:
        convention = convention_in(model, name, size)
        if name in model.all_parameters or whole(name) == model.error:
            telling += 1
        elif name in own_names(model) or other_case(name) in own_names(model):
            plain += 1
            telling += has_matrices or ("#" in name and whole(name).lower() == model.response.lower())
        elif model.is_matrix and whole(name).upper() in model.regressor_names:
            plain += 1
        elif convention and convention.readings[0] is not None:
            telling += 1
        elif not model.is_matrix and "#" not in name and convention_in(model, member(name), size):
            telling += has_matrices and parts(name).accent == "hat"
    return telling, plain


def _is_foreign(model: Model, at: Statement, ledger: Ledger) -> bool:
    """Whether it is a side example from another section, with regressors that neither this one nor the text uses."""
    usual = {name for each in ledger.assumed for name in each.regressor_names}
    names = {twin for name in model.regressor_names for twin in (name, other_case(name), whole(name))}
    is_first = ledger.stated[0].model == model
    return (
        bool(usual and names) and not is_first and not any(name in usual or at.section.census[name] for name in names)
    )


class _Rank(NamedTuple):
    """How well a model suits a statement. Each field outweighs those after it."""

    explains: bool
    has_its_design: bool
    suits_section: bool
    has_come: bool
    names_explained: int
    is_near: bool
    suits_statement: bool
    less_unused: int
    has_not_ended: bool


def _rank(
    ledger: Ledger, at: Statement, names: frozenset[str], has_matrices: bool, model: Model, source: Stated | None
) -> _Rank:
    has_ended = bool(source and source.passage and source.passage.is_part and source.passage is not at.passage)
    is_near = source is not None and source.section is at.section and source.start <= at.position and not has_ended
    if source is None and model.is_matrix:
        source = ledger.first_matrix
    telling, plain = _fit_score(model, names, ledger.size, has_matrices)
    if is_near and not model.regressors and not has_matrices:
        telling = len(names)
    designs = [name for name in model.regressor_names & names if has_matrices and model.is_matrix]
    # X written out as [1 x] is the design of a line.
    blocks = [each for name in designs for each in ledger.definitions(name, at.position)[:1] if each.body]
    has_design = bool(designs) and not any(each.body and each.body.op == "matrix" for each in blocks)
    pairs = zip(model.parameters, model.estimates, strict=True)
    unused = sum(not any(at.section.census[name] for name in pair) for pair in pairs) * (len(model.parameters) > 2)
    return _Rank(
        explains=has_design or telling > 0,
        has_its_design=has_design,
        suits_section=at.section.has_matrices or not model.is_matrix,
        has_come=source is None or source.start <= at.position or source.section is at.section,
        names_explained=telling + plain,
        is_near=is_near,
        suits_statement=model.is_matrix == has_matrices,
        less_unused=-unused,
        has_not_ended=not has_ended,
    )


def models_for(ledger: Ledger, at: Statement, names: frozenset[str], has_matrices: bool) -> list[Model | None]:
    """The models that the statement may be about, the likeliest first. None is no model."""
    stated = before(ledger.stated, at.position) + after(ledger.stated, at.position)[:2]
    sources: dict[Model, Stated | None] = {}
    # One that differs from a stated model only by its letter for the error is no rival to it.
    twins = [replace(each.model, error=other.error) for each in stated for other in ledger.assumed]
    assumed = [each for each in ledger.assumed if each not in twins or each.error in map(whole, names)]
    for model, source in [*[(each.model, each) for each in stated], *[(each, None) for each in assumed]]:
        sources.setdefault(model, source)
    ranks = {}
    for model, source in sources.items():
        rank = _rank(ledger, at, names, has_matrices, model, source)
        is_in_place = has_matrices or rank.suits_section or (bool(stated) and source is stated[0])
        if rank.is_near or (is_in_place and not (source and _is_foreign(model, at, ledger))):
            ranks[model] = rank
    models = sorted(ranks, key=ranks.__getitem__, reverse=True)[:4]
    usable: list[Model | None] = [model for model in models if ranks[model].explains]
    if not usable:
        return [None, *models[:1]]
    is_stated = any(each.passage is at.passage for each in stated)
    # Words that drop the intercept outweigh a model that has one, unless that is stated after them.
    dropped = ledger.departure("intercept", at.position)
    is_dropped = dropped is not None and not any(
        dropped.start < each.start <= at.position and each.model.has_intercept for each in stated
    )
    variants = _with_variants(models[0], at, names, is_stated, is_dropped, usable)
    invented = [each for each in ledger.assumed if is_dropped and each.has_intercept and each not in ledger.models]
    return [each for each in variants if each not in invented or each is variants[0]]


def is_remote(ledger: Ledger, at: Statement, names: frozenset[str], first: Model, rival: Model) -> bool:
    """Whether the passage points so plainly to the first model that the rival may excuse a step, but not prove one."""
    here = {each.model for each in before(ledger.stated, at.position) if each.passage is at.passage}
    if first in here and rival not in here and first.has_intercept != rival.has_intercept:
        return True
    is_written = any(name in names or at.passage.census[name] for name in (*rival.parameters, *rival.estimates))
    return not is_written and not names.isdisjoint(first.estimates)


def _with_variants(
    model: Model, at: Statement, names: frozenset[str], is_stated: bool, is_dropped: bool, models: list[Model | None]
) -> list[Model | None]:
    """Add the regressions that the words of the passage hint at."""
    if model.regressor is not None and model.has_intercept:
        origin = model.through_origin()
        heading = replace(at.passage, words=[]).cues
        is_hinted = "origin" in heading | at.paragraph.cues and not is_stated
        is_hinted = is_hinted and not at.passage.census[model.estimates[0]]
        if (is_hinted or is_dropped) and names.isdisjoint((model.estimates[0], *model.parameters[:1] * is_dropped)):
            models.insert(0, origin)
        elif "origin" in at.passage.cues | at.section.cues or not any(
            at.section.census[name] for name in (*model.estimates[:1], *model.parameters[:1], "mean")
        ):
            models.append(origin)
    if not model.is_matrix and len(model.regressors) > 1 + model.has_intercept and model.regressors[0] is ONE:
        is_short = "omitted" in at.passage.cues and not at.passage.census[model.estimates[-1]]
        models.insert(0 if is_short else 1, model.shortened())
    if "constant only" in at.passage.cues and model.has_intercept:
        models.insert(1, model.constant_only())
    if "reverse" in at.passage.cues:
        models += [each.reversed() for each in models if each]
    return list(dict.fromkeys([*models, None]))
