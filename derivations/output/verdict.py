"""A verdict on one claim, as JSON."""

from derivations.prover import Result, wording
from derivations.terms.printing import to_latex


def as_json(result: Result) -> dict[str, object]:
    """Return the verdict on a claim as the dict that `betahat prove --format json` prints.

    Its keys are "verdict", "claim", "reason", "assumptions", "conditions", "counterexample" and "remarks". The reason
    and the counterexample are None if there is none.
    """
    example = result.counterexample
    return {
        "verdict": result.verdict,
        "claim": result.statement(to_latex),
        "reason": result.reason or None,
        "assumptions": result.hypotheses(),
        "conditions": [to_latex(condition) for condition in result.conditions],
        "counterexample": example
        and {
            "sample": dict(wording.sample(example)),
            "law": example.law or None,
            "left": wording.value(example.left),
            "right": wording.value(example.right),
        },
        "remarks": list(result.remarks),
    }
