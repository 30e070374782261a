"""Time `prove`, from LaTeX to a cross-checked verdict, beside plain SymPy on the same claims.

    python tests/benchmarks/claims_speed.py [CLAIMS.jsonl] [SECONDS]

SymPy gets each scalar equality without a constraint, already parsed and with every definition substituted, and runs
`expand`, `doit` and `simplify` on the difference. It has no rule for a moment under these assumptions, so claims with
one are left out. A claim that takes it longer than SECONDS (3) is counted at SECONDS, which flatters SymPy.
"""

import json
import signal
import statistics
import sys
import time
from pathlib import Path

import sympy

from derivations import claims, prove
from derivations.kernel.scalar.least_squares import least_squares
from derivations.terms import models
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.sympy_bridge import to_sympy
from derivations.terms.term import rewrite


class TooSlow(BaseException):
    pass


def unfolded(term, setting):
    def rule(part):
        if part.op == Op.COEF:
            return least_squares(part)[0]
        meaning = setting.definitions.get(part.data) if part.op == Op.SYM else None
        return unfolded(meaning.at(part.args), setting) if meaning else part

    return rewrite(term, rule)


def for_sympy(row):
    reading = claims.read([row["claim"]], row["given"], models.model(row["model"]))
    claim = unfolded(reading.terms[0], reading.setting)
    if row["model"] == "matrix" or claim.op != Op.EQ or reading.setting.constraints or MOMENTS & claim.ops:
        return None
    return to_sympy(claim.args[0] - claim.args[1])


def by_sympy(difference, seconds):
    def stop(*_):
        raise TooSlow

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(seconds)
    try:
        return sympy.simplify(sympy.expand(difference).doit()) == 0
    except (TooSlow, StopIteration):  # simplify raises the second on some sums.
        return False
    finally:
        signal.alarm(0)


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return result, (time.perf_counter() - start) * 1e3


def main(path=Path(__file__).parents[1] / "data" / "claims.jsonl", seconds=3):
    rows = [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
    prove(r"\sum (x_i + 1) = n + \sum x_i")
    ours = [timed(prove, row["claim"], row["given"], row["model"]) for row in rows]
    right = sum(r.verdict == ("proved" if row["true"] else "refuted") for row, (r, _) in zip(rows, ours, strict=True))
    times = [ms for _, ms in ours]
    print(
        f"betahat: {right} of {len(rows)} right; median {statistics.median(times):.1f} ms, slowest {max(times):.0f} ms"
    )

    shared = [(row, ms, each) for row, ms in zip(rows, times, strict=True) if (each := for_sympy(row)) is not None]
    theirs = [timed(by_sympy, difference, int(seconds)) for _, _, difference in shared]
    mine, peer = statistics.median(ms for _, ms, _ in shared), statistics.median(ms for _, ms in theirs)
    print(f"on the {len(shared)} claims that SymPy can state: betahat {mine:.1f} ms, SymPy {peer:.0f} ms at the median")
    print(f"{peer / mine:.0f} times faster")


if __name__ == "__main__":
    main(*sys.argv[1:])
