"""Time numeric.fit beside scipy.stats.linregress, and `betahat fit` on a million rows.

Run: python tests/benchmarks/fit_speed.py. Times are CPU times, the best of five.
"""

import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import linregress
from variants_speed import command_seconds

import numeric


def ours(x, y):
    line = numeric.fit(x, y)
    return line.slope, line.intercept, line.slope_se, line.slope_p


def theirs(x, y):
    line = linregress(x, y)
    return line.slope, line.intercept, line.stderr, line.pvalue


def sample(n):
    random = np.random.default_rng(0)
    x = random.normal(50, 10, n)
    return x, 2 + 0.5 * x + random.normal(0, 5, n)


def seconds(call, repeats):
    return min(timeit.repeat(call, number=repeats, repeat=5, timer=time.process_time)) / repeats


def million_rows(folder):
    path = Path(folder, "million.csv")
    np.savetxt(path, np.column_stack(sample(10**6)), fmt="%.6f", delimiter=",", header="x,y", comments="")
    return command_seconds("fit", path, "--y", "y", "--x", "x")


if __name__ == "__main__":
    for n, repeats in ((100, 300), (10**4, 300), (10**7, 1)):
        x, y = sample(n)
        np.testing.assert_allclose(ours(x, y), theirs(x, y), rtol=1e-8)
        mine, peer = (seconds(partial(function, x, y), repeats) for function in (ours, theirs))
        print(
            f"n = {n:>10,}: fit {mine * 1e3:8.3f} ms, linregress {peer * 1e3:8.3f} ms, {peer / mine:.1f} times faster"
        )
    with tempfile.TemporaryDirectory() as folder:
        print(f"betahat fit on 1,000,000 rows: {million_rows(folder):.2f} s")
