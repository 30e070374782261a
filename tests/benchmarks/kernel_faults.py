"""Plant faults in the kernel, one at a time, and see whether the tests notice.

    python tests/benchmarks/kernel_faults.py [COUNT] [SEED] [SUBJECT | FILE ...]

A fault swaps an operator, a comparison, `and` and `or`, `any` and `all`, `min` and `max` or two signs; drops a `not`
or a negation; changes a small number; or removes a `raise`. COUNT (100) of all that can be planted are drawn. Each is
tried in a copy of the packages, so the checkout is not touched. Those that no test notices are listed.

With a SUBJECT of `SUBJECTS`, faults are planted in its files alone, and only its own claims are tried. That is ten
times faster, and notices fewer.
"""

import ast
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
TESTS = ["tests/kernel", "tests/prover"]
# The kernel's files for each subject that has a file of claims in tests/data/verdicts.
SUBJECTS = {
    "events": ["events/*.py"],
    "indices_and_lags": ["scalar/bounds.py", "scalar/geometric.py", "scalar/shifts.py"],
    "laws_and_limits": ["laws/*.py", "*/limits.py"],
    "several_regressors": ["designs.py"],
}
OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
NAMES = {"any": "all", "all": "any", "min": "max", "max": "min", "ANY": "NONNEGATIVE", "NONNEGATIVE": "POSITIVE"}


def faulty(node):
    """Return a syntax node with a fault put in it, or None if no kind of fault applies to it."""
    match node:
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            return ast.BinOp(left, OPERATORS[type(op)](), right)
        case ast.BoolOp(op, values):
            return ast.BoolOp(OPERATORS[type(op)](), values)
        case ast.Compare(left, [op], comparators):
            return ast.Compare(left, [OPERATORS[type(op)]()], comparators)
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            return operand
        case ast.Constant(value) if type(value) is int and value < 4:
            return ast.Constant(value + 1)
        case ast.Name(name, ast.Load()) if name in NAMES:
            return ast.Name(NAMES[name], ast.Load())
        case ast.Raise():
            return ast.Pass()
    return None


def planted(source, node):
    """Return the source, as bytes, with this node replaced by its faulty form."""
    lines = source.encode().splitlines(keepends=True)
    text = ast.unparse(faulty(node))
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    return before + (text if isinstance(node, ast.Raise) else f"({text})").encode() + after


def limit_resources():
    """Limit the time and memory of a test run, since a fault may remove one of the kernel's own limits."""
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


def is_noticed(copy, tests):
    """True if one of these tests, given as arguments to pytest, fails in this copy of the packages."""
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", "--tb=no", *tests]
    return subprocess.run(command, cwd=copy, capture_output=True, preexec_fn=limit_resources).returncode != 0


def files_and_tests(copy, names):
    """Return the files to plant faults in and the tests to run, for a subject, for some files, or for no names."""
    kernel = copy / "derivations" / "kernel"
    if len(names) == 1 and names[0] in SUBJECTS:
        paths = [path for pattern in SUBJECTS[names[0]] for path in sorted(kernel.glob(pattern))]
        return paths, ["tests/prover/test_verdicts.py", "-k", f"{names[0]}.txt"]
    return [copy / name for name in names] or sorted(kernel.rglob("*.py")), TESTS


def main(count=100, seed=0, *names):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in ("derivations", "numeric", "tests"):
            shutil.copytree(ROOT / name, copy / name)
        shutil.copy(ROOT / "pyproject.toml", copy)
        paths, tests = files_and_tests(copy, names)
        if is_noticed(copy, tests):
            sys.exit("the tests fail with no fault planted")
        sources = {path: path.read_text("utf-8") for path in paths}
        places = [(path, node) for path in paths for node in ast.walk(ast.parse(sources[path])) if faulty(node)]
        chosen, missed = random.Random(int(seed)).sample(places, min(int(count), len(places))), 0
        for path, node in chosen:
            path.write_bytes(planted(sources[path], node))
            if not is_noticed(copy, tests):
                missed += 1
                place = f"{path.relative_to(copy)}:{node.lineno}"
                print(f"{place}: {ast.unparse(node)}  ->  {ast.unparse(faulty(node))}", flush=True)
            path.write_text(sources[path], "utf-8")
    print(f"{len(chosen) - missed} of {len(chosen)} faults noticed, drawn from {len(places)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
