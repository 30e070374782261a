"""From what a student typed to terms: `layout` finds the maths, `plain_text` spells it as LaTeX, `reader` reads it."""
