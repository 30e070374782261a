"""Put one slip into each of many proved steps of real notes, and count how many are refuted and repaired.

Usage: python tests/benchmarks/slips.py FOLDER [--count 500] [--seed 0] [-v]

A slip is a flipped sign, a changed exponent, a dropped factor, or a hat or bar dropped, in a step's right side. It is
kept only if it changes the value: the exact judge has a counterexample, or the shapes no longer fit, in the reading
under which the step was proved and under the hypotheses that the text has in force. The document is then read afresh
with the slip in it. A repair restores the value if it is proved and edits the side that has the slip.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections import Counter
from itertools import chain
from pathlib import Path

from derivations.latex import LatexError, parse, readings
from derivations.latex.tree import EMPTY
from derivations.notes.checker import Plan
from derivations.notes.judging.proofs import frames
from derivations.notes.judging.verdicts import judge
from derivations.notes.reading.budget import Budget
from derivations.notes.reading.evidence import Evidence
from derivations.notes.reading.solving import supposed
from derivations.notes.repair.habits import factors_of
from derivations.notes.report import Options
from derivations.notes.sources.loading import load
from derivations.terms.shapes import ShapeError, infer
from numeric.judge import find_counterexample


def slips(tex, tree):
    """Each possible slip: its kind, its span and its new text."""
    limits = {inner for part in tree.walk() if part.kind in ("script", "big") for inner in part.kids[-2].walk()}
    for part in (part for part in tree.walk() if part not in limits):
        if part.is_("signed", "+", "-") and tex[part.start] in "+-":
            yield "sign", part.start, part.start + 1, "+" if part.text == "-" else "-"
        elif part.kind == "script" and part.kids[2].kind == "number":
            power = part.kids[2]
            yield "exponent", power.start, power.end, str(int(float(power.text)) + 1)
            if tex[power.start - 1] == "^":
                yield "exponent", power.start - 1, power.end, ""
        elif part.kind == "script" and part.kids[2] is EMPTY and part.kids[0].kind != "word":
            yield "exponent", part.end, part.end, "^2"
        elif part.kind == "product":
            factors = factors_of(part)  # An operator goes with its bracket.
            for factor, following in zip(factors, [*factors[1:], EMPTY], strict=True):
                others = [each for each in factors if each is not factor and each.kind not in ("mark", "big")]
                is_divisor = tex[: factor.start].rstrip().endswith("/")
                if others and factor.kind not in ("mark", "big") and following.kind != "mark" and not is_divisor:
                    yield "factor", factor.start, factor.end, " "
        elif part.is_("accent", r"\hat", r"\bar"):
            yield "hat", part.start, part.end, " " + tex[part.kids[0].start : part.kids[0].end]


def links_of(document):
    evidence = Evidence(Plan(document, Options()).ledger)
    return evidence, [link for statement in evidence.ledger.statements for link in statement.links]


def changes_value(evidence, link, tex):
    choices = evidence.choices(link)
    offered = chain([supposed(evidence.ledger, link)], frames(evidence, link, choices))
    frame = next((frame for frame in offered if evidence.holds(link, choices, frame)), None)
    try:
        slipped = readings(parse(tex), link.right.vocabulary)
        if frame is None or "call" in slipped[0].term.ops:
            return False
        found = evidence.read_sides(link, [link.left.readings, slipped], choices, frame)
        return find_counterexample(*infer(found.terms[0], found.setting), shrink=False) is not None
    except ShapeError:
        return True
    except LatexError:
        return False


def planted(evidence, link, chance):
    """The kind of a slip that changes this step's value, and the edit to its file."""
    side, by_kind, evidence.budget = link.right, {}, Budget(10**9)
    functions = {part.data for part in side.term.walk() if part.op == "call"}
    for kind, start, end, new in slips(side.maths.text, side.tree):
        if side.maths.text[start:end] not in functions:  # The f of f(x) is no factor.
            by_kind.setdefault(kind, []).append((start, end, new))
    for kind in chance.sample(sorted(by_kind), len(by_kind)):
        for start, end, new in chance.sample(by_kind[kind], min(3, len(by_kind[kind]))):
            tex = side.maths.text[side.start : start] + new + side.maths.text[end : side.end]
            edit = side.maths.edit(start, end, new)
            if link.place.start < edit.place.start < edit.place.end and changes_value(evidence, link, tex):
                return kind, edit
    return None


def outcome(document, link, edit):
    """What the checker says of this step, once the edit is in the file."""
    path, source = Path(edit.place.path), document.sources[edit.place.path]
    original = path.read_bytes()
    path.write_bytes((source.raw[: edit.place.start] + edit.new + source.raw[edit.place.end :]).encode())
    try:
        evidence, links = links_of(load([next(iter(document.sources))])[0])
    finally:
        path.write_bytes(original)
    slipped = next((each for each in links if each.place == link.place), None)
    if slipped is None:
        return "lost", None
    step = judge(evidence, slipped).step
    if step.verdict != "refuted" or step.fix is None:
        return step.verdict, step
    side = slipped.right.maths.place(slipped.right.start, slipped.right.end)
    place = step.fix.edits[0].place
    return "repaired" if side.start <= place.end and place.start <= side.end else "refuted", step


def main(folder, count, seed, verbose):
    chance, tally, seconds = random.Random(seed), Counter(), 0.0
    steps = []
    for document in load([folder]):
        evidence, links = links_of(document)
        steps += [
            (document, evidence, link) for link in links if link.sign == "=" and link.right.tree and link.relation
        ]
    chance.shuffle(steps)
    for document, evidence, link in steps:
        if tally.total() == count:
            break
        slip = link.role == "claim" and link.names and planted(evidence, link, chance)
        if slip and judge(evidence, link).step.verdict == "proved":
            started = time.process_time()
            result, step = outcome(document, link, slip[1])
            seconds += time.process_time() - started
            tally[result] += 1
            if verbose and result != "repaired":
                why = step and (step.fix.message if step.fix else f"{step.code}: {step.reason}")
                print(f"{result} [{slip[0]}] {Path(link.place.path).name}:{link.place.line} {why}")
                print(
                    f"    was {' '.join(link.right.tex.split())}\n    now {step and ' '.join(step.text.split())}",
                    flush=True,
                )
    total, refuted = tally.total(), tally["refuted"] + tally["repaired"]
    repaired = tally["repaired"] / total
    print(f"{total} slips: {refuted / total:.1%} refuted, {tally['proved']} proved, {repaired:.1%} repaired")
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
