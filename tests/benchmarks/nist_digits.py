"""Count the correct digits of `fit` on NIST's Statistical Reference Datasets for linear regression.

Run: python tests/benchmarks/nist_digits.py FOLDER, where FOLDER holds NIST's .dat files. Each set is written as a
CSV file, with any powers of x as exact decimal columns, and read back as a user's file would be.
"""

import math
import re
import sys
import tempfile
from decimal import Decimal, localcontext
from pathlib import Path

import numeric

# NIST certifies 15 significant digits.
CERTIFIED = 15


def read(path):
    """The rows (y first), the certified estimates and standard errors, and whether there is an intercept."""
    lines = path.read_text().splitlines()
    certified = [line.split() for line in lines[:60] if re.match(r"\s*B\d+\s+\S+\s+\S+\s*$", line)]
    intercept = certified[0][0] == "B0"
    rows = [[Decimal(cell) for cell in line.split()] for line in lines[60:] if line.strip()]
    if len(rows[0]) == 2:
        with localcontext(prec=300):
            rows = [[y, *[x**power for power in range(1, len(certified) - intercept + 1)]] for y, x in rows]
    return rows, [float(cell) for row in certified for cell in row[1:]], intercept


def correct_digits(found, certified):
    errors = [abs(a - b) / (abs(b) or 1) for a, b in zip(found, certified, strict=True)]
    return max(0, -math.log10(max(*errors, 10**-CERTIFIED)))


def ours(rows, intercept):
    names = ["y", *[f"x{at}" for at in range(1, len(rows[0]))]]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        path.write_text("\n".join(",".join(map(str, row)) for row in [names, *rows]))
        fit = numeric.fit_file(path, "y", names[1:], intercept=intercept)
    return [figure for each in fit.coefficients for figure in (each.estimate, each.se)]


def theirs(rows, intercept):
    from statsmodels.regression.linear_model import OLS

    fit = OLS([float(row[0]) for row in rows], [[1.0] * intercept + list(map(float, row[1:])) for row in rows]).fit()
    return [figure for pair in zip(fit.params, fit.bse, strict=True) for figure in pair]


if __name__ == "__main__":
    print("Fewest correct digits among the estimates and standard errors\nset        betahat  statsmodels")
    for path in sorted(Path(sys.argv[1]).glob("*.dat")):
        rows, certified, intercept = read(path)
        mine, peer = (correct_digits(fit(rows, intercept), certified) for fit in (ours, theirs))
        print(f"{path.stem:<10} {mine:7.1f} {peer:12.1f}")
