"""Time the exact judge on the claims set.

Run: python -m tests.benchmarks.judge_speed. Times are CPU times. Each claim is timed once, since answers are cached.
"""

import json
import statistics
import time
import timeit
from functools import partial
from pathlib import Path

from numeric.judge import cross_check, find_counterexample
from tests.numeric.written import claim

JOBS = {
    "cross-check of a true claim": (cross_check, True),
    "counterexample to a false claim, shrunk": (find_counterexample, False),
    "fruitless search on a true claim": (find_counterexample, True),
}


def main():
    rows = [json.loads(line) for line in (Path(__file__).parents[1] / "data" / "claims.jsonl").read_text().splitlines()]
    print("| job | claims | median, ms | slowest, ms |\n|---|---|---|---|")
    for job, (judge, truth) in JOBS.items():
        claims = [claim(row["claim"], row["model"], *row["given"]) for row in rows if row["true"] is truth]
        times = [timeit.timeit(partial(judge, *each), timer=time.process_time, number=1) for each in claims]
        print(f"| {job} | {len(times)} | {1000 * statistics.median(times):.1f} | {1000 * max(times):.0f} |")


if __name__ == "__main__":
    main()
