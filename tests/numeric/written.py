"""Claims for the judge's tests, written in LaTeX."""

from derivations.claims import read
from derivations.terms.models import MODELS
from derivations.terms.randomness import guess_random
from derivations.terms.shapes import infer


def claim(text, model="simple", *given):
    """A relation or an expression, with its setting."""
    reading = read([text], given, MODELS[model])
    return infer(reading.terms[0], guess_random(reading.setting, reading.terms[0]))
