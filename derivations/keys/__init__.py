"""Question sheets and their worked keys.

`problem_file` reads a problem set, `build.build_papers` turns it into a `Paper` for each student, and `layout` makes
each paper's sheet and key as documents. The questions themselves are written by `line` (one regressor, by hand),
`regression` (any model, from its output) and `algebra` (proofs and formulas); `data_questions` chooses between the
first two. `calculation` puts numbers into formulas and finds their tolerances.
"""
