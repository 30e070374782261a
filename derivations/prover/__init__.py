"""Decides claims: it searches for certificates for the kernel, and asks `numeric` for counterexamples."""

from derivations.prover.decision import contradiction, decide, fails_on_a_sample, find_theorem, has_a_sample, holds
from derivations.prover.result import Result, Verdict

__all__ = ["Result", "Verdict", "contradiction", "decide", "fails_on_a_sample", "find_theorem", "has_a_sample", "holds"]
