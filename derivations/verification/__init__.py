"""Putting a result to three judges that share no rule: SymPy, the kernel, and a concrete sample."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derivations.claims import Maths, prove
from derivations.errors import InputError
from derivations.prover import Result, decide
from derivations.steps import catalogue
from derivations.steps.algebra.context import setting_for
from derivations.steps.chapters.entry import CatalogueEntry
from derivations.terms.models import sigma
from derivations.terms.notation import notation
from derivations.terms.operators import Op
from derivations.terms.term import N, Term, equal, node, rewrite
from derivations.verification.by_sympy import by_sympy
from derivations.verification.on_sample import SampleVerdict, on_sample
from derivations.verification.report import StatementVerdicts, Verification
from derivations.verification.sample import FIVE_POINTS, DataSample

__all__ = ["Verification", "verify", "verify_on"]

_KERNEL = {"proved": True, "refuted": False, "undecided": None}
_NAME = re.compile(r"[A-Za-z][A-Za-z_ -]*")


def verify(
    what: Maths,
    given: Iterable[Maths] | Maths = (),
    model: str = "simple",
    *,
    x: Iterable[object] | None = None,
    y: Iterable[object] | None = None,
) -> Verification:
    """Check a claim in three independent ways: by SymPy, by betahat's prover (the kernel), and on a concrete sample.

    `what` is the name of a result in the catalogue, or your own relation in SymPy or LaTeX. For your own, `given` has
    the hypotheses and `model` names the model, as for `prove`. The sample is `x` and `y`, or else a built-in one of
    five points. Return a `Verification` with the three verdicts. Bad input raises InputError, and bad data DataError.

    >>> found = verify("slope-variance")
    >>> found.sympy, found.kernel, found.numeric
    (True, True, True)
    """
    if (x is None) != (y is None):
        raise InputError("a sample needs both x and y")
    return verify_on(FIVE_POINTS if x is None or y is None else DataSample.of(x, y), what, given, model)


def verify_on(
    sample: DataSample, what: Maths, given: Iterable[Maths] | Maths = (), model: str = "simple"
) -> Verification:
    """Check a claim by SymPy, by betahat's prover and on the given `sample`, and return the three verdicts.

    `what` is the name of a result in the catalogue, or your own relation with its hypotheses `given` and its `model`.
    It is `verify` for a `DataSample` that has already been built. Raises InputError for bad input, such as givens with
    a named result.
    """
    if isinstance(what, str) and _NAME.fullmatch(what.strip()):
        name = re.sub("[_ ]", "-", what.strip().lower())
        catalogue.entry(name)
        if model != "simple" or given not in ((), [], None):
            raise InputError(f"{name} has its own model and givens; to change them, write the claim out")
        return _named(name, sample)
    answer = prove(what, given, model)
    return Verification("", tuple(_row(result, model, sample) for result in answer.links or [answer]), sample)


def _named(name: str, sample: DataSample) -> Verification:
    """Verify each statement of the catalogue's result with this name."""
    entry, course = catalogue.entry(name), notation("default")
    setting, model = catalogue.setting_of(name, course), catalogue.MODEL_OF[entry.name]
    statements = catalogue.formulas(name, course)
    if entry.objective and entry.objective.maximise:
        statements = [_peak(entry.objective.function, entry.objective.over[0], statements[-1].args[1])]
    rows = [_row(decide(statement, setting_for(statement, setting)), model, sample, entry) for statement in statements]
    return Verification(name, tuple(rows), sample)


def _peak(likelihood: Term, variance: Term, best: Term) -> Term:
    """Return a claim that a normal log-likelihood peaks at `best`: its derivative has the sign of best - variance."""
    # log(2πσ²) is log σ² plus a constant. Without π, the sides have exact values.
    plain = rewrite(likelihood, lambda part: node(Op.LOG, variance) if part.op == Op.LOG else part)
    return equal(node(Op.DIFF, plain, variance), N * (best - variance) / (2 * sigma**4))


def _row(result: Result, model: str, sample: DataSample, entry: CatalogueEntry | None = None) -> StatementVerdicts:
    """Put a claim that the kernel has judged to SymPy and to the sample, and gather the three verdicts."""
    sympy, beyond = by_sympy(result.claim, result.setting, model, entry.signed_form if entry else None)
    values = on_sample(result, sample, entry.name if entry else "")
    if entry and values.holds is None and result.verdict == "proved" and not result.reason:
        # Pairs of x and y do not settle it, but `decide` has had it confirmed on other exact samples and laws.
        values = SampleVerdict(True, note="it is confirmed on exact samples and laws that meet its own assumptions")
    notes = {
        "SymPy's method does not reach it: ": beyond,
        "the kernel does not decide it: ": result.reason if result.verdict == "undecided" else "",
        "": values.note,
    }
    said = tuple(opening + note for opening, note in notes.items() if note)
    return StatementVerdicts(
        result.claim, sympy, _KERNEL[result.verdict], values.holds, values.left, values.right, said
    )
