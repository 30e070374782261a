"""A document as slides: `pagination` deals it onto slides that fit, and `beamer` and `revealjs` write them."""
