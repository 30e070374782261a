"""Simulated sampling distributions, set against the mean and variance that are proved for them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from derivations.claims import read
from derivations.document import Block, Document, Figure, Heading, Paragraph, Table, Text, numeral
from derivations.drawing import BLUE, PALE, RED, Drawing, Stroke
from derivations.errors import InputError
from derivations.keys import rounding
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
    """What to simulate: the regressor's values, the true line, the errors' law, and how many samples."""

    xs: Sequence[Fraction]
    intercept: Fraction
    slope: Fraction
    sigma: Fraction
    law: str
    samples: int
    seed: int
    notation: Notation


@dataclass(frozen=True)
class SimulatedMoment:
    """A simulated mean or variance with its standard error, beside the proved formula and its value, if any."""

    of: Term
    formula: Term | None
    proved: float | None
    simulated: float
    error: float


@dataclass(frozen=True)
class SamplingDistribution:
    """One estimator's value in each simulated sample, with their mean and variance."""

    name: Term
    definition: Term
    draws: Array
    mean: SimulatedMoment
    variance: SimulatedMoment


def _fixed_values(experiment: Experiment) -> dict[Term, object]:
    """The values that are the same in every sample."""
    return {
        N: len(experiment.xs),
        models.x: list(experiment.xs),
        models.beta_0: experiment.intercept,
        models.beta_1: experiment.slope,
        models.sigma: experiment.sigma,
    }


def _proved(moment: Term, given: Sequence[str], model: str, experiment: Experiment) -> tuple[Term | None, float | None]:
    """A moment's proved formula and its value, or two Nones if it has no closed form."""
    values = {experiment.notation.term(symbol).data: value for symbol, value in _fixed_values(experiment).items()}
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


def _read_estimators(
    estimators: Sequence[str], given: Sequence[str], start: Setting
) -> tuple[list[tuple[Term, Term]], Setting]:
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


def simulate_estimators(
    experiment: Experiment, estimators: Sequence[str] = (), given: Sequence[str] = ()
) -> list[SamplingDistribution]:
    """Return the simulated sampling distribution of each estimator, beside its proved mean and variance.

    `estimators` and the definitions `given` are LaTeX. With none, the least-squares slope and intercept are simulated.
    """
    course, model = experiment.notation, "normal" if experiment.law == "normal" else "simple"
    named, setting = [(course.term(each),) * 2 for each in (models.slope, models.intercept)], course.setting(model)
    if estimators:
        named, setting = _read_estimators(estimators, given, setting)
    values = {course.term(symbol).data: np.array(value, float) for symbol, value in _fixed_values(experiment).items()}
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
            SimulatedMoment(
                node(op, name), *_proved(node(op, body), given, model, experiment), float(value), float(spread)
            )
            for op, (value, spread) in figures.items()
        )
        found.append(SamplingDistribution(name, body, draws, mean, variance))
    return found


def _histogram(distribution: SamplingDistribution, name: Term) -> Figure:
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
        (0, 0), (330, 150), xs, [0, top], (name if name.op in (Op.SYM, Op.POW) else "estimate", ""), has_y_axis=False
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


def _row(moment: SimulatedMoment, notation: Notation) -> list[Text]:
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


def _description(experiment: Experiment) -> Paragraph:
    course, values = experiment.notation, [rounding.as_typed(x) for x in experiment.xs]
    equation = course.setting().equations[course.term(models.y).data]
    truth = {models.beta_0: experiment.intercept, models.beta_1: experiment.slope, models.sigma: experiment.sigma}
    intercept, slope, sigma = (
        equal(course.term(symbol), numeral(rounding.as_typed(value))) for symbol, value in truth.items()
    )
    listed = values if len(values) <= 12 else [*values[:4], "...", values[-1]]
    return Paragraph(
        [
            f"Each of {experiment.samples:,} samples follows ",
            equal(equation.head, equation.body),
            *(", with ", intercept, " and ", slope),
            f". The errors are independent and {experiment.law}, with mean 0 and ",
            sigma,
            f". The regressor takes {len(values)} values: {', '.join(listed)}.",
        ]
    )


def simulation_report(experiment: Experiment, found: Sequence[SamplingDistribution]) -> Document:
    """Return the report on a simulation: a table and a histogram for each estimator."""
    course = experiment.notation
    blocks: list[Block] = [_description(experiment)]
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
    """Return a copy of the document with its figures left out."""
    return Document(whole.title, [block for block in whole.blocks if not isinstance(block, Figure)], whole.subtitle)
