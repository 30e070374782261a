"""A class whose typed proofs all differ. Run as a script, it prints the CPU time that marking takes."""

import csv
import random
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from derivations.cli import main
from derivations.keys.build import build_papers
from derivations.keys.fields import TextField
from derivations.keys.problem_file import read_problem_set
from derivations.keys.roster import numbered_students
from tests.marking.typed_proofs import labelled_proofs

PROOF_QUESTIONS = ("slope-variance", "slope-unbiased", "sum-of-squares")
OTHER_QUESTIONS = r"""
format = 1
seed = 1
[[question]]
ask = "slope"
[[question]]
ask = "intercept"
[[question]]
ask = "test"
[[question]]
estimator = '\tilde{\beta}_1 = \frac{\sum x_i y_i}{\sum x_i^2}'
"""


def varied(proof: str, number: int, chance: random.Random) -> str:
    """The proof with other spacing, with a line that no one else has, and perhaps with a slip."""
    spaced = re.sub(r" ([-+]) ", lambda sign: chance.choice([sign[0], sign[1], f"  {sign[1]} "]), proof)
    slipped = spaced.replace("^2", f"^2*{number + 2}", 1) if chance.random() < 0.2 else spaced
    return f"{slipped}\nAlso sum {number + 2} k_i (x_i + {number}) = {number + 2}."


def seconds_to_mark(size: int, folder: Path) -> float:
    chance = random.Random(0)
    problems = folder / "set.toml"
    problems.write_text(OTHER_QUESTIONS + "".join(f'[[question]]\nprove = "{name}"\n' for name in PROOF_QUESTIONS))
    papers = build_papers(read_problem_set(problems), numbered_students(size))
    proofs = [
        [each.text for each in labelled_proofs() if each.question == f"prove = {name}"] for name in PROOF_QUESTIONS
    ]
    with (folder / "answers.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["student", *[field.column for field in papers[0].fields]])
        for number, paper in enumerate(papers):
            others = [
                "Words." if isinstance(each, TextField) else each.key_answer for each in paper.fields[: -len(proofs)]
            ]
            writer.writerow([number + 1, *others, *[varied(chance.choice(each), number, chance) for each in proofs]])
    start = time.process_time()
    arguments = ["grade", problems, folder / "answers.csv", "--variants", size, "-o", folder / "marks.csv"]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return time.process_time() - start


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        print(f"{seconds_to_mark(int(sys.argv[1]), Path(temporary)):.1f} s of CPU")
