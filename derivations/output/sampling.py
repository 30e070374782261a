"""Simulated sampling distributions as JSON."""

import json
from collections.abc import Sequence

from derivations.keys.sampling import Experiment, SamplingDistribution, SimulatedMoment
from derivations.terms.printing import to_latex


def _moment(moment: SimulatedMoment) -> dict[str, object]:
    formula = moment.formula and to_latex(moment.formula)
    return {"formula": formula, "proved": moment.proved, "simulated": moment.simulated, "error": moment.error}


def as_json(experiment: Experiment, found: Sequence[SamplingDistribution]) -> str:
    """Return each estimator's simulated and proved mean and variance as JSON."""
    estimators = [
        {"estimator": to_latex(each.name), "mean": _moment(each.mean), "variance": _moment(each.variance)}
        for each in found
    ]
    report = {"n": len(experiment.xs), "samples": experiment.samples, "seed": experiment.seed, "estimators": estimators}
    return json.dumps(report, indent=2)
