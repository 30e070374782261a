"""A verdict on one claim, as JSON."""

from derivations.prover import Result, wording
from derivations.terms.printing import to_latex


def as_json(result: Result) -> dict[str, object]:
    """Return the data that `betahat prove --format json` prints for a result."""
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
