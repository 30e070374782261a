"""CPU time to derive one result in Python, and to write the whole catalogue with the command.

Run: python tests/benchmarks/derive_speed.py
"""

import os
import statistics
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import derivations
from derivations.steps.catalogue import ENTRIES

ESTIMATORS = [
    r"\frac{\sum x_i y_i}{\sum x_i^2}",
    r"\frac{y_n - y_1}{x_n - x_1}",
    r"\bar y / \bar x",
    r"\frac1n \sum y_i / x_i",
    r"S_{zy} / S_{zx}",
    r"\frac{S_{xy}}{S_{xx} + \lambda}",
]
EXPRESSIONS = [
    r"\operatorname{Var}(\hat\beta_0 + 2 \hat\beta_1)",
    r"\operatorname{Cov}(e_i, \hat\beta_1)",
    r"\operatorname{Cov}(\hat\beta_0, \bar y)",
    r"E[SSR]",
    r"\sum \hat y_i^2",
    r"\sum_i \sum_j (x_i - x_j)^2",
]
OBJECTIVES = [
    (r"\sum (y_i - b x_i)^2", "b"),
    (r"\sum (y_i - a - b x_i)^2", "ab"),
    (r"\sum w_i (y_i - a - b x_i)^2", "ab"),
    (r"\sum (y_i - a - b x_i)^2 + \lambda b^2", "ab"),
    (r"\sum (y_i - a - b x_i - c z_i)^2", "abc"),
]
TWO = r"y_i = \beta_0 + \beta_1 x_{i1} + \beta_2 x_{i2} + u_i"
THREE = r"y_i = \beta_0 + \beta_1 x_{i1} + \beta_2 x_{i2} + \beta_3 x_{i3} + u_i"
UNBIASED = [r"\sum a_i = 1", r"\sum a_i x_i = 0"]
LONGER = [
    {"what": "sigma-unbiased", "model": "hetero"},
    {"what": r"\operatorname{Var}(\hat\beta_0)", "model": "hetero"},
    {"what": r"\operatorname{Corr}(\hat\beta_0, \hat\beta_1)"},
    {"what": r"\operatorname{Cov}(SSR, SSE)", "model": "normal"},
    {"what": r"\operatorname{Var}(\hat\beta_1)", "given": TWO},
    {"what": r"\operatorname{Var}(\sum a_i y_i) \ge \operatorname{Var}(\hat\beta_0)", "given": UNBIASED},
    {"estimator": "s^2", "model": "iid"},
    {"estimator": "SSE/n", "model": "normal"},
    {"estimator": r"\hat\beta_1", "given": TWO},
    {"estimator": r"(X'X + \lambda I)^{-1} X'y", "model": "matrix"},
    {"what": r"\operatorname{Var}(\frac{y_n - y_1}{x_n - x_1}) \ge \operatorname{Var}(\hat\beta_1)"},
    {"what": "E[SSE]", "given": TWO},
    {"estimator": r"\hat\beta_1", "given": THREE},
    {"minimize": r"\sum (y_i - a - b x_i - c z_i - d w_i)^2", "over": list("abcd")},
    {"estimator": r"\sum k_i^2 e_i^2", "model": "hetero"},
]
QUESTIONS = {
    "named results": [{"what": name} for name in ENTRIES],
    "expressions": [{"what": expression} for expression in EXPRESSIONS],
    "estimators": [{"estimator": estimator} for estimator in ESTIMATORS],
    "objectives": [{"minimize": objective, "over": list(over)} for objective, over in OBJECTIVES],
    "longer questions": LONGER,
}


def seconds(question):
    start = time.process_time()
    if derivations.derive(**question).verdict != "proved":
        sys.exit(f"not derived: {question}")
    return time.process_time() - start


def main():
    # Imports, SymPy's among them, are not timed.
    derivations.derive(minimize=r"\sum (x_i - m)^2", over=["m"])
    for kind, questions in QUESTIONS.items():
        times = sorted(map(seconds, questions))
        quick = f"{sum(each < 0.3 for each in times)} of {len(times)} under 0.3 s"
        print(f"{kind}: median {statistics.median(times):.2f} s, slowest {times[-1]:.2f} s, {quick}")
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from derivations.cli import main; main()", "derive", "--all", "-o", "all.tex"]
        subprocess.run(command, cwd=folder, check=True)
    used = os.times()
    print(f"betahat derive --all: {used.children_user + used.children_system:.1f} s, start-up included")


if __name__ == "__main__":
    main()
