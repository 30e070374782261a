"""How many sides of the relations in a folder of notes are parsed and given a term, and why the rest are not.

Usage: python tests/benchmarks/reach.py FOLDER [-v]
"""

import sys
import time
from collections import Counter

from derivations.latex import LatexError, Vocabulary, learn, readings, split
from derivations.notes.sources.document import Maths
from derivations.notes.sources.loading import load


def main(folder: str, verbose: bool) -> None:
    documents, counts, causes = load([folder]), Counter(), Counter()
    started = time.process_time()
    for document in documents:
        displays = [(piece, split(piece.text)) for piece in document.pieces if isinstance(piece, Maths)]
        sides = [(maths, side) for maths, chains in displays for chain in chains if chain.signs for side in chain.sides]
        vocabulary = learn(Vocabulary(), [side.tree for _, side in sides if side.tree])
        for maths, side in sides:
            if side.empty:
                continue
            counts["sides"] += 1
            try:
                if side.error:
                    raise side.error
                counts["parsed"] += 1
                readings(side.tree, vocabulary)
                counts["lowered"] += 1
            except LatexError as error:
                causes[error.message] += 1
                if verbose:
                    place, text = maths.place(error.start), " ".join(maths.text[side.start : side.end].split())
                    print(f"{error.message} | {place.path.rpartition('/')[2]}:{place.line} | {text[:150]}")
    seconds = time.process_time() - started
    print(f"{counts['sides']} sides in {len(documents)} documents, {seconds / counts['sides'] * 1e3:.2f} ms a side")
    print(f"parsed {counts['parsed'] / counts['sides']:.1%}, given a term {counts['lowered'] / counts['sides']:.1%}")
    for cause, count in causes.most_common(5):
        print(f"{count:5} {cause}")


if __name__ == "__main__":
    main(sys.argv[1], "-v" in sys.argv)
