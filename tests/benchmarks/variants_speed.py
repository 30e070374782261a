"""Time `betahat key --variants` as LaTeX, with the usual questions and with the example problem sets.

Run: python tests/benchmarks/variants_speed.py. Times are the whole command's CPU time.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def command_seconds(*arguments):
    before = os.times()
    subprocess.run([Path(sys.executable).with_name("betahat"), *arguments], check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    homework = Path(__file__).parents[2] / "docs/examples/homework.toml"
    for name, source in {"the usual questions": [], homework.name: [homework]}.items():
        with tempfile.TemporaryDirectory() as folder:
            seconds = command_seconds(
                "key", *source, "--variants", "200", "--seed", "1", "-o", Path(folder, "quiz.tex")
            )
        print(f"200 sheets and keys, {name}: {seconds:.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        term = homework.with_name("term-homework.toml")
        seconds = command_seconds("key", term, "--variants", "120", "-o", Path(folder, "quiz.tex"))
    print(f"120 sheets and keys, {term.name}: {seconds:.1f} s")
