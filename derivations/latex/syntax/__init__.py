"""From LaTeX text to syntax trees. Nothing in this package depends on what a symbol means."""
