"""Put one slip into each of many proved steps of real notes, and count how many are reported and repaired.

Usage: python tests/benchmarks/slips.py FOLDER [--count 500] [--seed 0] [-v]

A slip is a flipped sign, a changed exponent, a dropped factor, or a hat or bar dropped, in a step's right side. It is
kept only if it changes the value: the exact judge has a counterexample, or the shapes no longer fit, in the reading
under which the step was proved. The document is then read afresh with the slip in it. A repair restores the value if
it is proved and edits the side that has the slip.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from derivations.latex import LatexError, parse, readings
from derivations.latex.tree import EMPTY
from derivations.notes.checker import DocumentChecker
from derivations.notes.deciding import decide
from derivations.notes.repair.habits import factors_of
from derivations.notes.report import CheckOptions
from derivations.notes.scope import StepScope
from derivations.notes.solving.proofs import on_samples
from derivations.notes.solving.step_solver import StepSolver
from derivations.notes.sources.loading import load
from derivations.terms.operators import Op


def slips(tex, tree):
    """Each possible slip: its kind, its span and its new text."""
    limits = {inner for part in tree.walk() if part.kind in ("script", "big") for inner in part.children[-2].walk()}
    for part in (part for part in tree.walk() if part not in limits):
        if part.is_("signed", "+", "-") and tex[part.start] in "+-":
            yield "sign", part.start, part.start + 1, "+" if part.text == "-" else "-"
        elif part.kind == "script" and part.children[2].kind == "number":
            power = part.children[2]
            yield "exponent", power.start, power.end, str(int(float(power.text)) + 1)
            if tex[power.start - 1] == "^":
                yield "exponent", power.start - 1, power.end, ""
        elif part.kind == "script" and part.children[2] is EMPTY and part.children[0].kind != "word":
            yield "exponent", part.end, part.end, "^2"
        elif part.kind == "product":
            factors = factors_of(part)  # An operator goes with its bracket.
            for factor, following in zip(factors, [*factors[1:], EMPTY], strict=True):
                others = [each for each in factors if each is not factor and each.kind not in ("mark", "big")]
                is_divisor = tex[: factor.start].rstrip().endswith("/")
                if others and factor.kind not in ("mark", "big") and following.kind != "mark" and not is_divisor:
                    yield "factor", factor.start, factor.end, " "
        elif part.is_("accent", r"\hat", r"\bar"):
            yield "hat", part.start, part.end, " " + tex[part.children[0].start : part.children[0].end]


def changes_value(scope, proved, tex):
    """Whether the step fails with this right side, in the reading that proved it."""
    link = scope.link
    try:
        slipped = readings(parse(tex), scope.text.formulas[link.position].section.vocabulary)
    except LatexError:
        return False
    if Op.CALL in slipped[0].term.ops:
        return False
    return on_samples(scope.read(proved.choices, proved.suppositions, [link.left.readings, slipped])) in (
        "differs",
        "shapes",
    )


def planted(scope, chance):
    """The kind of a slip that changes this step's value, and the edit to its file."""
    link, side, by_kind, proved = scope.link, scope.link.right, {}, StepSolver(scope).proof.reading
    functions = {part.data for part in side.term.walk() if part.op == Op.CALL}
    for kind, start, end, new in slips(side.maths.text, side.tree):
        if side.maths.text[start:end] not in functions:  # The f of f(x) is no factor.
            by_kind.setdefault(kind, []).append((start, end, new))
    for kind in chance.sample(sorted(by_kind), len(by_kind)):
        for start, end, new in chance.sample(by_kind[kind], min(3, len(by_kind[kind]))):
            tex = side.maths.text[side.start : start] + new + side.maths.text[end : side.end]
            edit = side.maths.edit(start, end, new)
            if link.place.start < edit.place.start < edit.place.end and changes_value(scope, proved, tex):
                return kind, edit
    return None


def outcome(document, link, edit):
    """The outcome of this step once the edit is in the file, whether its repair restores the value, and the step."""
    path, source = Path(edit.place.path), document.sources[edit.place.path]
    original = path.read_bytes()
    path.write_bytes((source.raw[: edit.place.start] + edit.new + source.raw[edit.place.end :]).encode())
    try:
        plan = DocumentChecker(load([next(iter(document.sources))])[0], CheckOptions())
    finally:
        path.write_bytes(original)
    slipped = next((each for each in plan.text.links if each.place == link.place), None)
    if slipped is None:
        return "lost", False, None
    step = decide(plan.text, plan.facts, slipped).step
    side = slipped.right.maths.place(slipped.right.start, slipped.right.end)
    place = step.fix and step.fix.edits[0].place
    return step.outcome, bool(place and side.start <= place.end and place.start <= side.end), step


def main(folder, count, seed, verbose):
    chance, tally, repaired, seconds = random.Random(seed), Counter(), 0, 0.0
    steps = []
    for document in load([folder]):
        plan = DocumentChecker(document, CheckOptions())
        steps += [
            (document, plan, link)
            for link in plan.text.links
            if link.sign == "=" and link.right.tree and link.relation and link.names
        ]
    chance.shuffle(steps)
    for document, plan, link in steps:
        if tally.total() == count:
            break
        scope = StepScope(plan.text, plan.facts, link)
        is_proved = decide(plan.text, plan.facts, link).step.outcome == "proved" and StepSolver(scope).proof
        if slip := is_proved and planted(scope, chance):
            started = time.process_time()
            result, is_repaired, step = outcome(document, link, slip[1])
            seconds += time.process_time() - started
            tally[result] += 1
            repaired += is_repaired
            if verbose and not is_repaired:
                why = step and (step.fix.message if step.fix else f"{step.code}: {step.reason}")
                print(f"{result} [{slip[0]}] {Path(link.place.path).name}:{link.place.line} {why}")
                print(
                    f"    was {' '.join(link.right.tex.split())}\n    now {step and ' '.join(step.text.split())}",
                    flush=True,
                )
    total, reported = tally.total(), tally["error"] + tally["warning"]
    shares = f"{reported / total:.1%} reported, {tally['error'] / total:.1%} errors, {repaired / total:.1%} repaired"
    print(f"{total} slips: {shares}; {tally['proved']} proved, {tally['conditional']} conditional")
    print(f"{dict(tally)}; {seconds / total:.2f} s of CPU to read a document and judge its slip")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-v", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in Path(options.folder).rglob("*"):
            if name.is_file():
                copy = Path(scratch, name.relative_to(options.folder))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(name, copy)
        main(scratch, options.count, options.seed, options.v)
