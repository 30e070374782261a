"""Simulated sampling distributions, set against the mean and variance that are proved for them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from derivations.claims import read
from derivations.document import Block, Document, Figure, Heading, Inline, Paragraph, Table, Text, numeral
from derivations.drawing import BLUE, PALE, RED, Drawing, Stroke
from derivations.errors import InputError
from derivations.keys.calculation import rounding
from derivations.keys.plot import Plot, ticks
from derivations.steps import derive
from derivations.terms import models
from derivations.terms.notation import Notation
from derivations.terms.operators import RELATIONS, Op
from derivations.terms.setting import Setting
from derivations.terms.term import N, Term, equal, node
from numeric.fitting.arrays import Array
from numeric.judge import CannotEvaluateError, UndefinedValueError, evaluate
from numeric.simulation import simulate

_BARS = 48


@dataclass(frozen=True)
class Experiment:
    xs: Sequence[Fraction]
    intercept: Fraction
    slope: Fraction
    sigma: Fraction
    law: str
    samples: int
    seed: int
    notation: Notation


@dataclass(frozen=True)
class Moment:
    """With no `formula`, none was proved. `error` is the standard error of the simulated value."""

    of: Term
    formula: Term | None
    proved: float | None
    simulated: float
    error: float


@dataclass(frozen=True)
class Distribution:
    name: Term
    definition: Term
    draws: Array
    mean: Moment
    variance: Moment


def _fixed(experiment: Experiment) -> dict[Term, object]:
    return {
        N: len(experiment.xs),
        models.x: list(experiment.xs),
        models.beta_0: experiment.intercept,
        models.beta_1: experiment.slope,
        models.sigma: experiment.sigma,
    }


def _proved(moment: Term, given: Sequence[str], model: str, experiment: Experiment) -> tuple[Term | None, float | None]:
    values = {experiment.notation.term(symbol).data: value for symbol, value in _fixed(experiment).items()}
    derivation = derive(moment, given, model, experiment.notation)
    if (
        derivation.verdict != "proved"
        or derivation.answer is None
        or not derivation.answer.ops.isdisjoint({Op.E, Op.VAR, Op.COV})
    ):
        return None, None
    try:
        return derivation.answer, float(evaluate(derivation.answer, derivation.setting, values))  # type: ignore[arg-type]
    except (CannotEvaluateError, UndefinedValueError):
        return None, None


def _typed(estimators: Sequence[str], given: Sequence[str], start: Setting) -> tuple[list[tuple[Term, Term]], Setting]:
    """Each estimator's name and formula; one with no name is its own."""
    reading = read(estimators, given, start)
    if reading.setting.assumptions != start.assumptions:
        raise InputError("a simulation takes only definitions as givens; its options set the data and the errors")
    for term in reading.terms:
        if term.op in (*RELATIONS, Op.AND, Op.HAS_LAW) and (
            term.op != Op.EQ or term.args[0].op not in (Op.SYM, Op.POW)
        ):
            raise InputError("an estimator is a formula, or a name set equal to one, as in \\tilde{\\beta} = ...")
    return [
        (term.args[0], term.args[1]) if term.op == Op.EQ else (term, term) for term in reading.terms
    ], reading.setting


def distributions(
    experiment: Experiment, estimators: Sequence[str] = (), given: Sequence[str] = ()
) -> list[Distribution]:
    """Of the estimators typed, or else of the least-squares slope and intercept."""
    course, model = experiment.notation, "normal" if experiment.law == "normal" else "simple"
    named, setting = [(course.term(each),) * 2 for each in (models.slope, models.intercept)], course.setting(model)
    if estimators:
        named, setting = _typed(estimators, given, setting)
    values = {course.term(symbol).data: np.array(value, float) for symbol, value in _fixed(experiment).items()}
    error, n = course.term(models.error).data, len(experiment.xs)
    bodies = [body for _, body in named]
    drawn = simulate(
        bodies, setting, values, error, float(experiment.sigma), experiment.law, n, experiment.samples, experiment.seed
    )
    found = []
    for number, ((name, body), draws) in enumerate(zip(named, drawn, strict=True), 1):
        if undefined := np.count_nonzero(~(np.abs(draws) < 1e70)):
            raise InputError(
                f"estimator {number} is undefined or out of range in {undefined} of the {len(draws)} samples"
            )
        if not np.ptp(draws):
            raise InputError(f"estimator {number} is {draws[0]:g} in every sample, so it has no sampling distribution")
        squares, root = (draws - draws.mean()) ** 2, math.sqrt(len(draws))
        figures = {Op.E: (draws.mean(), draws.std() / root), Op.VAR: (draws.var(ddof=1), squares.std() / root)}
        mean, variance = (
            Moment(node(op, name), *_proved(node(op, body), given, model, experiment), float(value), float(spread))
            for op, (value, spread) in figures.items()
        )
        found.append(Distribution(name, body, draws, mean, variance))
    return found


def _histogram(distribution: Distribution, name: Term) -> Figure:
    mean, variance = distribution.mean.proved, distribution.variance.proved
    xs = ticks(np.quantile(distribution.draws, [0.001, 0.999]).tolist(), 8)
    counts, edges = np.histogram(distribution.draws, _BARS, (xs[0], xs[-1]))
    heights = counts / (len(distribution.draws) * (edges[1] - edges[0]))
    curve, words = [], "The simulated values"
    if mean is not None and variance:
        along = np.linspace(xs[0], xs[-1], 121).tolist()
        curve = [(x, math.exp(-((x - mean) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)) for x in along]
        words += ", and the normal curve with the proved mean and variance"
    top = 1.08 * max([heights.max(), *[height for _, height in curve]])
    plot = Plot(
        (0, 0), (330, 150), xs, [0, top], (name if name.op in (Op.SYM, Op.POW) else "estimate", ""), scale=False
    )
    width = 0.92 * (plot.right - plot.left) / _BARS
    middles = (edges[:-1] + edges[1:]) / 2
    plot.marks[:0] = [
        Stroke(plot.place(x, 0), plot.place(x, h), width, PALE) for x, h in zip(middles, heights, strict=True) if h
    ]
    plot.line(curve, 1, BLUE)
    if mean is not None and xs[0] <= mean <= xs[-1]:
        plot.dashes((mean, 0), (mean, top), RED)
        words += ". The dashed line is the proved mean"
    return Figure(Drawing(330, 150, plot.marks), words + ".")


def _row(moment: Moment, notation: Notation) -> list[Text]:
    proved: list[Text] = ["none was found", ""]
    if moment.formula is not None and moment.proved is not None:
        proved = [notation.written(moment.formula), numeral(f"{moment.proved:.5g}")]
    title = "mean" if moment.of.op == Op.E else "variance"
    return [
        title,
        *proved,
        numeral(f"{moment.simulated:.5g}"),
        numeral(rounding.as_typed(rounding.rounded_up(Fraction(moment.error)))),
    ]


def document(experiment: Experiment, found: Sequence[Distribution]) -> Document:
    course, typed = experiment.notation, lambda value: numeral(rounding.as_typed(value))
    xs = [rounding.as_typed(x) for x in experiment.xs]
    equation = course.setting().equations[course.term(models.y).data]
    parameters = [
        equal(course.term(each), typed(_fixed(experiment)[each]))
        for each in (models.beta_0, models.beta_1, models.sigma)
    ]
    opening: list[Inline] = [
        f"Each of {experiment.samples:,} samples follows ",
        equal(equation.head, equation.body),
        *(", with ", parameters[0], " and ", parameters[1]),
        f". The errors are independent and {experiment.law}, with mean 0 and ",
        parameters[2],
        f". The regressor takes {len(xs)} values: {', '.join(xs if len(xs) <= 12 else [*xs[:4], '...', xs[-1]])}.",
    ]
    blocks: list[Block] = [Paragraph(opening)]
    for number, each in enumerate(found, 1):
        name = course.written(each.name)
        blocks.append(Heading(["The estimator ", name] if name.op in (Op.SYM, Op.POW) else f"Estimator {number}", 2))
        if each.name is not each.definition:
            blocks.append(Paragraph(["It is defined by ", equal(name, course.written(each.definition)), "."]))
        elif name.op not in (Op.SYM, Op.POW):
            blocks.append(Paragraph(["It is ", name, "."]))
        header = ["", "Proved formula", "Its value", "Simulated", "Simulation error"]
        blocks += [
            Table(header, [_row(each.mean, course), _row(each.variance, course)], align="ll"),
            _histogram(each, name),
        ]
    return Document("Sampling distributions", blocks, f"Seed {experiment.seed}")


def without_pictures(whole: Document) -> Document:
    return Document(whole.title, [block for block in whole.blocks if not isinstance(block, Figure)], whole.subtitle)
